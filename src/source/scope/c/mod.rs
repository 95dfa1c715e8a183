//! The scope of a task in C.

pub mod link;
mod linked;
mod names;
mod text;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::linked::Linked;
use super::assembly::assemble;
use super::{Evidence, Meaning, Reader, Reading};
use crate::model::code::{FunctionCode, Role};
use crate::model::scope::{Contract, ContractPurpose, Scope, Setting};
use crate::source::c::preprocess::{KnownBuild, Preprocessor};
use crate::source::{Body, FunctionId, Program, SourceFile};

/// Without checks or coverage to go by, a larger program is known by the hashes of its files alone.
const MAX_BYTES_TO_FOLLOW: usize = 300_000;

/// Answers that were worked out before.
type Memo<Question, Answer> = RefCell<FxHashMap<Question, Answer>>;

struct CReader<'a> {
    program: &'a Program,
    evidence: &'a Evidence,
    preprocessor: Preprocessor<'a>,
    linked: Linked,
    /// The functions whose contracts are proved, as the sources name them.
    proved: BTreeSet<&'a str>,
    /// What each name stands for, by the file that mentions it.
    meanings: Memo<(usize, String), Arc<Meaning<FunctionId>>>,
    declared: Memo<(usize, usize, String), Arc<names::Declared>>,
    functions: Memo<(usize, String), Option<FunctionId>>,
}

pub(super) fn read(evidence: &mut Evidence, program: &Program) -> Scope {
    let files = program.files().iter().map(|file| file.code()).collect();
    let size: usize = program.files().iter().map(|file| file.text.len()).sum();
    let is_guided =
        evidence.lists_checks || evidence.premises.has_coverage || evidence.earlier.is_some();
    if size > MAX_BYTES_TO_FOLLOW && !is_guided {
        return Scope { files, ..Scope::default() };
    }
    let is_attested = |file: &SourceFile, lines| evidence.attests(&file.path, lines);
    let build = KnownBuild {
        command: &evidence.premises.constants,
        is_command_known: evidence.build.is_recorded,
        is_attested: &is_attested,
        dropped_lines: evidence.compiled.as_ref().and_then(|compiled| compiled.files.as_ref()),
        conditions: &evidence.build.conditions,
    };
    let reader = CReader {
        program,
        evidence,
        preprocessor: Preprocessor::new(program.files(), build),
        linked: match (&evidence.compiled, &evidence.earlier) {
            (Some(compiled), _) => Linked::of_compiled(compiled, program),
            (None, Some(earlier)) => Linked::like(earlier, program),
            (None, None) => Linked::default(),
        },
        proved: proved_contracts(program, evidence),
        meanings: RefCell::default(),
        declared: RefCell::default(),
        functions: RefCell::default(),
    };
    let scope = Scope { files, ..assemble(&reader, evidence) };
    let mut conditions = reader.preprocessor.into_learned_conditions();
    evidence.build.conditions.append(&mut conditions);
    evidence.build.program = evidence.compiled.as_ref().map(|compiled| compiled.program.clone());
    scope
}

/// A macro may give a function another name than the source's, so its lines tell which it is.
fn proved_contracts<'a>(program: &'a Program, evidence: &'a Evidence) -> BTreeSet<&'a str> {
    let mut proved: BTreeSet<&str> =
        evidence.premises.proved_contracts.iter().map(String::as_str).collect();
    for (path, lines) in &evidence.lines {
        let Some(file) = program.file_index(path) else { continue };
        for (line, _) in lines.iter().filter(|(_, known)| known.proves_contract) {
            let defined = program.function_at(file, *line).map(|id| program.name(id));
            let declared = program.files()[file].contract_at(*line).first();
            proved.extend(defined.or(declared.map(|clause| &*clause.function)));
        }
    }
    proved
}

impl CReader<'_> {
    fn is_attested(&self, id: FunctionId) -> bool {
        let function = self.program.function(id);
        let file = self.program.file_of(id);
        let lines = file.line_at(function.braces.start)..=function.last_line;
        self.linked.functions.contains_key(&id) || self.evidence.attests(&file.path, lines)
    }

    fn purpose(&self, name: &str, function: Option<FunctionId>) -> Option<ContractPurpose> {
        let premises = &self.evidence.premises;
        let is_named = |used: &String| used == name || used.ends_with(&format!("_{name}"));
        if self.proved.contains(name) {
            Some(ContractPurpose::Proved)
        } else if self.proved.is_empty() && premises.used_contracts.is_empty()
            || function.is_some_and(|function| self.is_attested(function))
        {
            None
        } else if function.is_none_or(|function| self.is_left_out(function))
            || premises.has_coverage
            || premises.used_contracts.iter().any(is_named)
        {
            Some(ContractPurpose::Trusted)
        } else {
            Some(ContractPurpose::Unknown)
        }
    }
}

impl Reader for CReader<'_> {
    type Id = FunctionId;

    fn entries(&self) -> Vec<FunctionId> {
        if let Some(entry) = self.linked.entry {
            return vec![entry];
        }
        let files = self.evidence.files.iter().filter_map(|path| self.program.file_index(path));
        let mut entries: Vec<FunctionId> =
            files.flat_map(|file| self.program.entries(file)).collect();
        entries.retain(|id| {
            self.preprocessor.is_compiled(id.file(), self.program.function(*id).head.start)
        });
        // A harness takes the place of the program's own `main`.
        if entries.iter().any(|id| self.program.code(*id).role > Role::Product) {
            entries.retain(|id| self.program.code(*id).role > Role::Product);
        }
        entries
    }

    fn functions_on(&self, file: &str, line: u32) -> Vec<FunctionId> {
        let file = self.program.file_index(file).into_iter();
        file.flat_map(|file| self.program.functions_on(file, line)).collect()
    }

    fn body(&self, function: FunctionId) -> Option<&Body> {
        Some(self.program.body(function))
    }

    fn code(&self, function: FunctionId) -> Arc<FunctionCode> {
        self.program.code(function)
    }

    fn read(&self, function: FunctionId) -> Arc<Reading<FunctionId>> {
        Arc::new(self.read_function(function))
    }

    fn contract(
        &self,
        name: &str,
        function: Option<FunctionId>,
    ) -> Option<(Contract, Reading<FunctionId>)> {
        let purpose = self.purpose(name, function)?;
        let defined = function.map(|id| (id.file(), self.program.function(id).head.start));
        let mut heads = defined.into_iter().chain(self.prototypes(name));
        heads.find_map(|(file, offset)| {
            let reading = self.read_contract(file, offset)?;
            let (file, syntax) =
                (self.program.files()[file].path.clone(), reading.lowered.whole.clone());
            Some((Contract { function: name.to_owned(), file, purpose, syntax }, reading))
        })
    }

    fn settings(&self) -> Vec<Setting> {
        Vec::new()
    }

    fn linked(&self) -> BTreeMap<FunctionId, Option<u64>> {
        self.linked.functions.clone()
    }

    fn is_left_out(&self, function: FunctionId) -> bool {
        self.linked.leaves_out(function, self.program) && !self.is_attested(function)
    }
}
