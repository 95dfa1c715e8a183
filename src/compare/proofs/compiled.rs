//! What the compiled programs say, where one version of CBMC made both.

use super::{FunctionPair, Versions};
use crate::model::expression::Expression;
use crate::model::options::OptionChanges;
use crate::model::scope::FunctionScope;
use crate::model::scope_change::{TextEdit, TextPart};

impl Versions<'_> {
    /// Whatever was edited then, it has no effect on the proof.
    pub fn has_same_compiled_program(&self) -> bool {
        self.old.build.program.is_some() && self.old.build.program == self.new.build.program
    }

    /// The proof's own functions that compile to something else, although their sources read the
    /// same. A header that the build generates outside the checkout may have lowered a bound.
    pub fn recompiled_functions(&self) -> Vec<TextEdit> {
        if !self.has_same_compiler() {
            return Vec::new();
        }
        let edit = |pair: &FunctionPair<'_>| {
            let new = pair.new?;
            let (before, now) = pair.old.text.compiled.zip(new.text.compiled)?;
            let is_recompiled =
                before != now && new.is_proof_text(self.subject) && !self.is_explained(pair, new);
            is_recompiled.then(|| TextEdit {
                place: Some(new.code.place()),
                part: TextPart::Compiled { function: new.code.name.clone() },
                before: None,
                after: None,
            })
        };
        self.functions.pairs.iter().filter_map(edit).collect()
    }

    /// Options add checks and unwind loops, and their changes are told as such.
    fn has_same_compiler(&self) -> bool {
        let programs = self.old.build.program.as_ref().zip(self.new.build.program.as_ref());
        let (old, new) = (&self.runs.old_verifier, &self.runs.new_verifier);
        let options = OptionChanges::between(&old.options, &new.options);
        let mut changed = options.added.iter().chain(&options.dropped);
        programs.is_some_and(|(old, new)| old.version == new.version)
            && changed.all(|option| option.starts_with("-D") || option.starts_with("-U"))
    }

    /// Whether an edit of the sources explains why the function compiles differently. That edit is
    /// then judged as part of the proof's text.
    fn is_explained(&self, pair: &FunctionPair<'_>, new: &FunctionScope) -> bool {
        let has_other_types = |pair: &FunctionPair<'_>| {
            pair.new.is_none_or(|new| {
                new.text.declarations != pair.old.text.declarations
                    || new.code.statements.first().map(|head| head.text)
                        != pair.old.code.statements.first().map(|head| head.text)
            })
        };
        let mut callees =
            pair.old.text.calls.iter().flat_map(|call| self.functions.named(&call.name));
        pair.has_changed
            || pair.old.text.syntax.meaning() != new.text.syntax.meaning()
            || has_other_types(pair)
            || callees.any(has_other_types)
            || new.text.syntax.body.parts().any(|part| *part == Expression::name("__LINE__"))
    }
}
