//! What a verdict is about: the code, the proof's own text, and what the verifier made of both.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::check::{CheckClass, ClassSet};
use super::code::{Definition, FileCode, FunctionCode, FunctionText, Place, Role, Syntax};
use super::compiled::ProgramDigest;
use super::digest::Hasher;
use super::output::Premises;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    /// Sorted by path. Tasks share them.
    pub files: Vec<Arc<FileCode>>,
    /// The functions that have checks, are reached, or can be called from those.
    pub functions: Vec<FunctionScope>,
    /// Those that the functions and contracts use; sorted by name.
    pub definitions: Vec<UsedDefinition>,
    pub contracts: Vec<Contract>,
    /// The options that attributes and manifests give the verifier.
    pub settings: Vec<Setting>,
    /// What it takes to read this scope from another version of the sources.
    pub build: Build,
    /// Its functions have no text but their clauses' words, as in a baseline of version 2.
    pub is_outline_only: bool,
    /// The classes of the checks outside the verifier's library, if the verifier lists its checks.
    pub classes: Option<ClassSet>,
    /// Assertions and covers by function and message, from a verifier that tells which of them no
    /// execution gets to. These it does get to.
    pub live_checks: BTreeSet<String>,
    pub dead_checks: BTreeSet<String>,
    /// The checks that fail although the task passes, as under `#[kani::should_panic]`.
    pub expected_failures: BTreeSet<String>,
    /// The verifier made checks, and says that no execution gets to any of them.
    pub has_only_dead_checks: bool,
    pub premises: Premises,
    /// A digest of the files and the evidence that it was read from. A later run that has the same
    /// takes this scope, and does not parse the files again.
    pub read_from: Option<u64>,
}

/// What is known of how a task's program was put together.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Build {
    /// The harness's path in its crate, from a verifier that runs many of one program.
    pub harness: Option<String>,
    /// Where the compiler looked for headers, in its order.
    pub include_folders: Vec<String>,
    /// The compiler's command was recorded, so a macro that nothing defines is undefined.
    pub is_recorded: bool,
    /// The preprocessor listed the scope's files, so no other file of the checkout went in.
    pub has_all_files: bool,
    /// With one, the scope's functions are those of the compiled program.
    pub program: Option<ProgramDigest>,
    /// How the compiler decided each `#if` that the sources and the command leave open, as they do
    /// `defined __linux__`.
    pub conditions: BTreeMap<String, bool>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FunctionScope {
    pub code: Arc<FunctionCode>,
    pub text: Arc<FunctionText>,
    pub usage: Usage,
    /// How many checks the verifier made with each key.
    pub checks: BTreeMap<CheckKey, u32>,
    /// It has one entry for each statement.
    pub reach: Vec<Reach>,
    /// The reached statements whose lines also have unreached code, such as a macro's error branch.
    /// They are only shown, and never compared.
    pub partly_reached: BTreeSet<usize>,
}

/// Why a function is in a scope. Ordered so that the greater one wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    /// The verifier lists it, but nothing leads there from the entry.
    Unused,
    /// A name that several functions have may mean it.
    PerhapsCalled,
    #[default]
    Called,
    /// An assumption or a contract names it, however indirectly, so it is part of the proof's text.
    Assumed,
    Entry,
}

/// What a check of a function is known by, whether it passes or fails. Verifiers number their checks
/// anew after each edit, and CBMC's XML describes only those that fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CheckKey {
    /// The first statement on the check's line.
    pub statement: usize,
    pub class: CheckClass,
}

/// Ordered so that the greater one wins when two results speak of one statement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reach {
    #[default]
    Unknown,
    Unreached,
    Reached,
}

#[derive(Clone, Debug, PartialEq)]
pub struct UsedDefinition {
    pub definition: Arc<Definition>,
    /// The code under proof uses it.
    pub is_in_code: bool,
    /// The proof's own text uses it.
    pub is_in_proof: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Contract {
    pub function: String,
    pub file: String,
    pub purpose: ContractPurpose,
    /// Its body is a block of the clauses.
    pub syntax: Arc<Syntax>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContractPurpose {
    Proved,
    /// It stands in for the function's body.
    Trusted,
    /// The function is called, and nothing tells whether its contract counts.
    Unknown,
}

/// An option in the sources, such as `#[kani::unwind(9)]`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Setting {
    /// As on a command line, without the dashes: `unwind`.
    pub name: String,
    pub value: String,
    pub place: Option<Place>,
}

impl Scope {
    /// The role of the code under proof. Code with a greater one is proof code.
    pub fn subject_role(&self) -> Role {
        let of_functions = self.functions.iter().map(|function| function.code.role).min();
        of_functions.or(self.files.iter().map(|file| file.role).min()).unwrap_or_default()
    }

    pub fn used_functions(&self) -> impl Iterator<Item = &FunctionScope> {
        self.functions.iter().filter(|function| function.is_used())
    }

    pub fn entry(&self) -> Option<&FunctionScope> {
        self.functions.iter().find(|function| function.usage == Usage::Entry)
    }

    pub fn file(&self, path: &str) -> Option<&FileCode> {
        let index = self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()?;
        Some(&self.files[index])
    }

    /// Whether nothing of the code with the role `subject` is checked, or nothing of it is reached.
    pub fn is_vacuous(&self, subject: Role) -> bool {
        let has_no_check =
            self.classes.is_some_and(ClassSet::is_empty) && !self.premises.checks_bounds;
        if has_no_check || self.has_only_dead_checks {
            return true;
        }
        if !self.premises.has_coverage || self.functions.is_empty() {
            return false;
        }
        let mut checks = self.functions.iter().flat_map(FunctionScope::reach_of_checks).peekable();
        let reaches_no_check =
            checks.peek().is_some() && checks.all(|reach| reach == Reach::Unreached);
        let mut under_proof =
            self.functions.iter().filter(|function| function.code.role <= subject);
        reaches_no_check || !under_proof.any(FunctionScope::may_run)
    }

    /// A digest of its code and its text, whatever their layout. `None` if it has no sources.
    pub fn digest(&self) -> Option<u64> {
        let of_functions = self.functions.iter().flat_map(|function| {
            let callees = function.text.calls.iter().map(|call| &*call.name);
            [function.text.behaviour, function.text.syntax.meaning(), Hasher::of(callees)]
        });
        let of_contracts = self.contracts.iter().map(|contract| contract.syntax.meaning());
        let unread = if self.functions.is_empty() { &self.files[..] } else { &[] };
        let of_files = unread.iter().filter_map(|file| file.digest);
        of_functions.chain(of_contracts).chain(of_files).reduce(u64::wrapping_add)
    }

    pub fn checks(&self, class: CheckClass) -> bool {
        self.classes.is_some_and(|classes| classes.contains(class))
    }
}

impl FunctionScope {
    /// Whether anything may lead to it from the entry.
    pub fn is_used(&self) -> bool {
        self.usage != Usage::Unused
    }

    /// Whether it is part of the proof's own text, where code of the role `subject` is under proof.
    pub fn is_proof_text(&self, subject: Role) -> bool {
        self.is_used() && (self.code.role > subject || self.usage == Usage::Assumed)
    }

    /// How many of its statements have this reach.
    pub fn count(&self, reach: Reach) -> usize {
        self.code.inner_statements().filter(|index| self.reach[*index] == reach).count()
    }

    /// Whether the verifier's output names it. Otherwise only the sources say that it is called.
    pub fn is_attested(&self) -> bool {
        !self.checks.is_empty() || self.reach.iter().any(|reach| *reach != Reach::Unknown)
    }

    /// The classes of the checks on a statement's line.
    pub fn classes_at(&self, statement: usize) -> ClassSet {
        let first = |statement| CheckKey { statement, class: CheckClass::ALL[0] };
        let on_line = self.code.on_line_of(statement);
        self.checks
            .range(first(on_line.start)..first(on_line.end))
            .map(|(key, _)| key.class)
            .collect()
    }

    pub fn count_checks(&self, class: CheckClass) -> u32 {
        self.checks.iter().filter(|(key, _)| key.class == class).map(|(_, count)| count).sum()
    }

    /// What is known of the statement that has a part of `line`.
    pub fn reach_at(&self, line: u32) -> Reach {
        let after = self.code.statements.partition_point(|statement| statement.line <= line);
        after.checked_sub(1).map_or(Reach::Unknown, |statement| self.reach[statement])
    }

    fn reach_of_checks(&self) -> impl Iterator<Item = Reach> {
        self.checks.keys().map(|key| self.reach[key.statement])
    }

    fn may_run(&self) -> bool {
        self.count(Reach::Reached) > 0 || self.is_attested() && self.count(Reach::Unreached) == 0
    }
}
