//! What a verdict is about, and how a change made that less or more.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;

use super::check::{CheckClass, ClassSet};
use super::code::{Clause, FileCode, FunctionCode, Role};
use super::output::Premises;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    /// Sorted by path. Tasks share them.
    pub files: Vec<Arc<FileCode>>,
    /// The functions that have checks, are reached, or can be called from those.
    pub functions: Vec<FunctionScope>,
    /// The clauses of the contracts that this task proves.
    pub contracts: Vec<Clause>,
    /// The classes of the checks outside the verifier's library, if the verifier lists its checks.
    pub classes: Option<ClassSet>,
    /// Assertions and covers by function and message, from a verifier that tells which of them no
    /// execution gets to. These it does get to.
    pub live_checks: BTreeSet<String>,
    pub dead_checks: BTreeSet<String>,
    /// The verifier made checks, and says that no execution gets to any of them.
    pub has_only_dead_checks: bool,
    pub premises: Premises,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FunctionScope {
    pub code: Arc<FunctionCode>,
    /// One for each statement.
    pub statements: Vec<StatementScope>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StatementScope {
    pub checks: ClassSet,
    pub reach: Reach,
}

/// Ordered so that the greater one wins when two results speak of one statement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    #[default]
    Unknown,
    Unreached,
    Reached,
}

/// One way in which a task's scope differs from the baseline's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ScopeChange {
    pub kind: ScopeChangeKind,
    /// The condition, the function or the class of checks that it is about.
    pub subject: String,
    /// What the subject was before, or the lines that are meant. May be empty.
    pub detail: String,
    /// The file and line that show it best.
    pub place: Option<(String, u32)>,
}

/// Ordered so that a cause comes before what follows from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ScopeChangeKind {
    AssumptionAdded,
    AssertionRemoved,
    Stubbed,
    NotCalled,
    ContractUnchecked,
    ChecksOff,
    BoundAdded,
    BoundLowered,
    WarningAdded,
    CheckUnreachable,
    ReachLost,
    /// A known bug is gone, although the code under proof is as it was.
    BugAvoided,
    /// Nothing tells whether the new condition says less or more than the old one.
    AssumptionChanged,
    AssertionChanged,
    AssumptionRemoved,
    AssertionAdded,
    ChecksOn,
    BoundLifted,
    ReachGained,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Weaker,
    Different,
    Stronger,
}

impl Scope {
    /// The role of the code under proof. Code with a greater one is proof code.
    pub fn subject_role(&self) -> Role {
        let of_functions = self.functions.iter().map(|function| function.code.role).min();
        of_functions.or(self.files.iter().map(|file| file.role).min()).unwrap_or_default()
    }

    pub fn file(&self, path: &str) -> Option<&FileCode> {
        let index = self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()?;
        Some(&self.files[index])
    }

    /// Whether nothing of the code with the role `subject` is checked, or nothing of it is reached.
    pub fn is_vacuous(&self, subject: Role) -> bool {
        if self.classes.is_some_and(ClassSet::is_empty) || self.has_only_dead_checks {
            return true;
        }
        if !self.premises.has_coverage || self.functions.is_empty() {
            return false;
        }
        let mut under_proof = self.functions.iter().filter(|it| it.code.role <= subject);
        let statements = self.functions.iter().flat_map(|function| &function.statements);
        let mut checked = statements.filter(|it| !it.checks.is_empty()).peekable();
        let reaches_no_check = checked.peek().is_some()
            && checked.all(|statement| statement.reach == Reach::Unreached);
        reaches_no_check || !under_proof.any(FunctionScope::may_run)
    }

    pub fn checks(&self, class: CheckClass) -> bool {
        self.classes.is_some_and(|classes| classes.contains(class))
    }
}

impl FunctionScope {
    pub fn size(&self) -> usize {
        self.code.inner_statements().len()
    }

    /// How many of its statements have this reach.
    pub fn count(&self, reach: Reach) -> usize {
        self.code.inner_statements().filter(|index| self.statements[*index].reach == reach).count()
    }

    /// Whether the verifier's output names it. Otherwise only the sources say that it is called.
    pub fn is_attested(&self) -> bool {
        self.statements.iter().any(|statement| *statement != StatementScope::default())
    }

    fn may_run(&self) -> bool {
        self.count(Reach::Reached) > 0 || self.is_attested() && self.count(Reach::Unreached) == 0
    }
}

impl ScopeChange {
    pub fn new(kind: ScopeChangeKind, subject: impl Into<String>) -> Self {
        Self { kind, subject: subject.into(), detail: String::new(), place: None }
    }

    pub fn at(self, file: &str, line: u32) -> Self {
        Self { place: Some((file.to_owned(), line)), ..self }
    }

    pub fn with_detail(self, detail: String) -> Self {
        Self { detail, ..self }
    }
}

impl ScopeChangeKind {
    pub fn direction(self) -> Direction {
        match self {
            kind if kind <= Self::BugAvoided => Direction::Weaker,
            Self::AssumptionChanged | Self::AssertionChanged => Direction::Different,
            _ => Direction::Stronger,
        }
    }
}
