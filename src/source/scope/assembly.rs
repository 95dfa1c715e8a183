//! Follows the calls from a task's entry, and puts the verifier's evidence on the statements.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Evidence, LineEvidence, Meaning, MentionedIn, Reader, Reading};
use crate::model::code::{Call, Definition, DefinitionKind, FunctionText, Role};
use crate::model::digest::Hasher;
use crate::model::scope::{
    CheckKey, Contract, ContractPurpose, FunctionScope, Reach, Scope, Usage, UsedDefinition,
};
use crate::source::Body;
use crate::source::c::known_functions::always_fails;

type UsedFunction<Id> = (Usage, Arc<Reading<Id>>);
type UsedContract<Id> = (Contract, Reading<Id>);

struct Assembly<'a, R: Reader> {
    reader: &'a R,
    attested: BTreeMap<R::Id, Vec<(u32, &'a LineEvidence)>>,
    linked: BTreeMap<R::Id, Option<u64>>,
    functions: BTreeMap<R::Id, UsedFunction<R::Id>>,
    /// The contract of each function that is called, by its name. Most have none.
    contracts: BTreeMap<String, Option<UsedContract<R::Id>>>,
    pending: Vec<(R::Id, Usage)>,
}

pub(super) fn assemble<R: Reader>(reader: &R, evidence: &Evidence) -> Scope {
    let mut attested: BTreeMap<R::Id, Vec<_>> = BTreeMap::new();
    for (file, lines) in &evidence.lines {
        for (line, known) in lines {
            for function in reader.functions_on(file, *line) {
                attested.entry(function).or_default().push((*line, known));
            }
        }
    }
    let entries = reader.entries();
    let starts = attested.iter().map(|(function, lines)| {
        // Without coverage, CBMC lists the checks of all that is linked, whether it is called or
        // not.
        let runs =
            |(_, line): &(u32, &LineEvidence)| line.reach == Reach::Reached || line.is_on_trace;
        let is_called = entries.is_empty() || lines.iter().any(runs);
        (*function, if is_called { Usage::Called } else { Usage::Unused })
    });
    let linked = reader.linked();
    // No name leads to a function that is called through a pointer.
    let candidates = linked.keys().map(|function| (*function, Usage::PerhapsCalled));
    let known = starts.chain(entries.iter().map(|entry| (*entry, Usage::Entry)));
    let pending = candidates.chain(known).collect();
    let (functions, contracts) = Default::default();
    let mut assembly = Assembly { reader, attested, linked, functions, contracts, pending };
    while let Some((function, usage)) = assembly.pending.pop() {
        assembly.visit(function, usage);
    }
    assembly.finish()
}

impl<R: Reader> Assembly<'_, R> {
    fn visit(&mut self, function: R::Id, usage: Usage) {
        let reading = match self.functions.get(&function) {
            Some((known, _)) if *known >= usage => return,
            Some((_, reading)) => reading.clone(),
            None => self.reader.read(function),
        };
        self.functions.insert(function, (usage, reading.clone()));
        if usage != Usage::Unused {
            self.follow(&reading, usage);
        }
    }

    fn follow(&mut self, reading: &Reading<R::Id>, usage: Usage) {
        for (mention, meaning) in &reading.uses {
            let usage = match usage {
                _ if mention.context == MentionedIn::Assumption => Usage::Assumed,
                Usage::Assumed => Usage::Assumed,
                _ if !meaning.is_certain => Usage::PerhapsCalled,
                _ => usage.min(Usage::Called),
            };
            if mention.is_called && meaning.functions.is_empty() {
                self.is_replaced_by_contract(&mention.name, None);
            }
            for function in &meaning.functions {
                let name = &self.reader.code(*function).name;
                let is_replaced =
                    meaning.is_certain && self.is_replaced_by_contract(name, Some(*function));
                if !is_replaced && !self.reader.is_left_out(*function) {
                    self.pending.push((*function, usage));
                }
            }
        }
    }

    /// Also takes note of the contract, if there is one.
    fn is_replaced_by_contract(&mut self, name: &str, function: Option<R::Id>) -> bool {
        if !self.contracts.contains_key(name) {
            self.contracts.insert(name.to_owned(), None);
            let contract = self.reader.contract(name, function);
            contract.iter().for_each(|(_, reading)| self.follow(reading, Usage::Assumed));
            self.contracts.insert(name.to_owned(), contract);
        }
        let contract = self.contracts[name].as_ref();
        contract.is_some_and(|(contract, _)| contract.purpose == ContractPurpose::Trusted)
    }

    fn finish(self) -> Scope {
        let functions: Vec<FunctionScope> = self
            .functions
            .iter()
            .map(|(id, (usage, reading))| self.function(*id, *usage, reading))
            .collect();
        let mut scope = Scope { functions, settings: self.reader.settings(), ..Scope::default() };
        let (subject, mut definitions) = (scope.subject_role(), Definitions::default());
        for (function, (usage, reading)) in scope.functions.iter().zip(self.functions.values()) {
            if *usage != Usage::Unused {
                definitions.add(reading, function.is_proof_text(subject));
            }
        }
        for (contract, reading) in self.contracts.into_values().flatten() {
            definitions.add(&reading, true);
            let names = match contract.purpose {
                ContractPurpose::Proved => Some(&mut scope.premises.proved_contracts),
                ContractPurpose::Trusted => Some(&mut scope.premises.used_contracts),
                ContractPurpose::Unknown => None,
            };
            names.into_iter().for_each(|names| names.extend([contract.function.clone()]));
            scope.contracts.push(contract);
        }
        Scope { definitions: definitions.used.into_values().collect(), ..scope }
    }

    fn function(&self, id: R::Id, usage: Usage, reading: &Reading<R::Id>) -> FunctionScope {
        let code = self.reader.code(id);
        let is_kept_whole = code.role > Role::Product || usage == Usage::Assumed;
        let mut text = self.text(reading, is_kept_whole);
        if is_kept_whole {
            text.compiled = self.linked.get(&id).copied().flatten();
        }
        let mut function = FunctionScope {
            text: Arc::new(text),
            reach: vec![Reach::Unknown; code.statements.len()],
            checks: BTreeMap::new(),
            partly_reached: BTreeSet::new(),
            code,
            usage,
        };
        if let Some((body, lines)) = self.reader.body(id).zip(self.attested.get(&id)) {
            add_evidence(&mut function, body, lines);
        }
        function
    }

    fn text(&self, reading: &Reading<R::Id>, is_kept_whole: bool) -> FunctionText {
        let (lowered, mut calls) = (&reading.lowered, Vec::new());
        // Sums, so that the order of first use does not count.
        let (mut in_code, mut in_all) = (0u64, 0u64);
        let mut seen = FxHashSet::default();
        for (mention, meaning) in &reading.uses {
            let is_in_clause = mention.context != MentionedIn::Code;
            let call =
                |name: &str| Call { name: name.to_owned(), line: mention.line, is_in_clause };
            calls.extend(meaning.functions.iter().map(|id| call(&self.reader.code(*id).name)));
            if mention.is_called && meaning.functions.is_empty() {
                calls.push(call(&mention.name));
            }
            if seen.insert((Arc::as_ptr(meaning), is_in_clause)) {
                let digest = sum(&meaning.definitions);
                in_code = in_code.wrapping_add(if is_in_clause { 0 } else { digest });
                in_all = in_all.wrapping_add(digest);
            }
        }
        let types = lowered.whole.variables.iter().map(|variable| variable.type_.digest());
        let left_in_place =
            reading.expanded.iter().filter(|macro_| macro_.kind != DefinitionKind::Expanded);
        let behaviour = [lowered.behaviour, in_code, reading.undecided, sum(left_in_place)];
        FunctionText {
            syntax: if is_kept_whole { &lowered.whole } else { &lowered.clauses }.clone(),
            behaviour: behaviour.into_iter().fold(Hasher::new(""), Hasher::number).finish(),
            declarations: types.chain([in_all, sum(&reading.expanded)]).fold(0, u64::wrapping_add),
            has_loop: lowered.has_loop,
            compiled: None,
            calls,
        }
    }
}

fn sum<'a>(definitions: impl IntoIterator<Item = &'a Arc<Definition>>) -> u64 {
    definitions.into_iter().map(|definition| definition.digest).fold(0, u64::wrapping_add)
}

fn add_evidence(function: &mut FunctionScope, body: &Body, lines: &[(u32, &LineEvidence)]) {
    for (line, evidence) in lines {
        let covers_line = |index: &u32| body.statement(*index).first_line <= *line;
        let statements: Vec<usize> =
            body.statements_at(*line).filter(covers_line).map(|index| index as usize).collect();
        for statement in &statements {
            function.reach[*statement] = function.reach[*statement].max(evidence.reach);
            if evidence.has_missed_code && evidence.reach == Reach::Reached {
                function.partly_reached.insert(*statement);
            }
        }
        let is_inner = |index: &&usize| function.code.inner_statements().contains(index);
        let Some(&statement) = statements.iter().find(is_inner).or(statements.first()) else {
            continue;
        };
        for (&class, count) in &evidence.checks {
            *function.checks.entry(CheckKey { statement, class }).or_default() += count;
        }
    }
    // A check such as `assert(0)` passes by being unreached, so its condition stands for it.
    for (index, statement) in body.statements.iter().enumerate() {
        if function.reach[index] == Reach::Unreached && always_fails(&statement.text) {
            let guard = statement.guard.map(|(guard, _)| function.reach[guard as usize]);
            function.reach[index] = guard.unwrap_or(Reach::Unknown);
        }
    }
}

#[derive(Default)]
struct Definitions {
    /// The definitions by their name and digest.
    used: BTreeMap<(String, u64), UsedDefinition>,
    /// The meanings that were added, each with whether a proof's text has it.
    seen: FxHashSet<(*const (), bool)>,
}

impl Definitions {
    fn add<Id>(&mut self, reading: &Reading<Id>, is_proof_text: bool) {
        for (mention, meaning) in &reading.uses {
            let is_in_proof = is_proof_text || mention.context == MentionedIn::Assumption;
            let address = Arc::<Meaning<Id>>::as_ptr(meaning).cast();
            if self.seen.insert((address, is_in_proof)) {
                meaning
                    .definitions
                    .iter()
                    .for_each(|definition| self.note(definition, is_in_proof));
            }
        }
        reading.expanded.iter().for_each(|definition| self.note(definition, is_proof_text));
    }

    fn note(&mut self, definition: &Arc<Definition>, is_in_proof: bool) {
        let unused = || UsedDefinition {
            definition: definition.clone(),
            is_in_code: false,
            is_in_proof: false,
        };
        let used =
            self.used.entry((definition.name.clone(), definition.digest)).or_insert_with(unused);
        used.is_in_proof |= is_in_proof;
        used.is_in_code |= !is_in_proof;
    }
}
