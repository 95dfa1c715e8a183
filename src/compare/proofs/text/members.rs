//! Parts of a proof's text that have no trees to compare: what comes or goes whole, and what is
//! known only by a digest.

use rustc_hash::FxHashSet;

use super::lines;
use super::steps::Routine;
use crate::compare::proofs::{FunctionPair, Versions};
use crate::model::code::{DefinitionKind, FileCode, Place};
use crate::model::scope::{ContractPurpose, FunctionScope, Scope, Usage, UsedDefinition};
use crate::model::scope_change::{TextEdit, TextPart};

/// For a baseline of version 2, and for sources in a language that is not parsed.
pub fn without_trees(versions: &Versions<'_>) -> Vec<TextEdit> {
    let is_edited = |pair: &&FunctionPair<'_>| {
        pair.has_changed
            && pair.old.code.role > versions.subject
            && pair.new.is_some_and(|new| new.code.role > versions.subject)
    };
    let in_function = |pair: &FunctionPair<'_>| {
        let (code, alignment) = (pair.code()?, pair.alignment()?);
        let first = alignment
            .backward
            .iter()
            .position(|origin| !origin.is_some_and(|(_, fate)| fate.is_same()));
        Some(whole(
            TextPart::Statement { function: code.name.clone() },
            code.place_of(first.unwrap_or(0)),
        ))
    };
    let is_edited_file = |file: &&FileCode| {
        let before = versions.old.file(&file.path).and_then(|old| old.digest);
        file.role > versions.subject && before.is_some_and(|before| Some(before) != file.digest)
    };
    let files = versions.new.files.iter().map(|file| &**file).filter(is_edited_file);
    let of_files = files.map(|file| whole(TextPart::File, Place::new(&file.path, 1)));
    versions
        .functions
        .pairs
        .iter()
        .filter(is_edited)
        .filter_map(in_function)
        .chain(of_files)
        .collect()
}

/// The trees have the value of a macro or a constant, but not that of a global or a type.
pub fn of_definitions(
    versions: &Versions<'_>,
    changed: &[(&UsedDefinition, TextEdit)],
) -> Vec<TextEdit> {
    let is_text = |used: &UsedDefinition| match used.definition.kind {
        DefinitionKind::Expanded => false,
        DefinitionKind::Value => {
            used.definition.role > versions.subject || used.is_in_proof && !used.is_in_code
        }
        DefinitionKind::Type => used.definition.role > versions.subject,
    };
    changed.iter().filter(|(used, _)| is_text(used)).map(|(_, edit)| edit.clone()).collect()
}

/// Stubs and contracts that only one version has. A helper that is `written_out` shows in its
/// caller.
pub fn added_and_removed(
    versions: &Versions<'_>,
    written_out: &FxHashSet<*const FunctionScope>,
) -> Vec<TextEdit> {
    let (old, new, functions) = (versions.old, versions.new, &versions.functions);
    let is_model = |function: &FunctionScope| {
        function.code.role > versions.subject
            && function.usage >= Usage::Called
            && !written_out.contains(&std::ptr::from_ref(function))
    };
    let (was_called, is_called) = (called(old), called(new));
    let is_fresh = |function: &&FunctionScope| {
        let digest = |scope: &Scope| scope.file(&function.code.file).map(|file| file.digest);
        // One that takes the place of a body is told as that.
        let replaces_code =
            functions.named(&function.code.name).any(|pair| pair.old.code.role <= versions.subject);
        is_model(function)
            && !replaces_code
            && digest(old) != digest(new)
            && was_called.contains(&*function.code.name)
    };
    let added = functions.added.iter().copied().filter(is_fresh);
    let mut edits: Vec<TextEdit> = added
        .map(|function| {
            whole(
                TextPart::Model { function: function.code.name.clone(), is_added: true },
                function.code.place(),
            )
        })
        .collect();
    let removed = functions.pairs.iter().filter(|pair| {
        pair.new.is_none() && is_model(pair.old) && is_called.contains(&*pair.old.code.name)
    });
    for pair in removed {
        let part = TextPart::Model { function: pair.old.code.name.clone(), is_added: false };
        edits.push(TextEdit {
            place: pair.code().map(|code| code.place()),
            part,
            before: None,
            after: None,
        });
    }
    let has_contract = |scope: &Scope, name: &str| {
        scope.contracts.iter().any(|contract| functions.new_name(&contract.function) == name)
    };
    for contract in
        old.contracts.iter().filter(|contract| contract.purpose != ContractPurpose::Proved)
    {
        let name = functions.new_name(&contract.function);
        if is_called.contains(name)
            && !has_contract(new, name)
            && !functions.added.iter().any(|added| added.code.name == name)
        {
            edits.extend(lines::edits(Some(Routine::of_contract(contract)), None));
        }
    }
    for contract in new.contracts.iter().filter(|contract| was_called.contains(&*contract.function))
    {
        let had_body = functions.named(&contract.function).next().is_some()
            && contract.purpose == ContractPurpose::Trusted;
        if !had_body && !has_contract(old, &contract.function) {
            edits.extend(lines::edits(None, Some(Routine::of_contract(contract))));
        }
    }
    edits
}

fn called(scope: &Scope) -> FxHashSet<&str> {
    let running = scope.used_functions();
    running.flat_map(|function| &function.text.calls).map(|call| &*call.name).collect()
}

fn whole(part: TextPart, place: Place) -> TextEdit {
    TextEdit { place: Some(place), part, before: None, after: None }
}
