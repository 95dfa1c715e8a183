//! One thing that a verifier tried to prove.

use std::borrow::Cow;

use serde::Serialize;

use super::code::ClauseKind;
use super::property::Property;

/// The fault of a call whose function may return anything, and so fail later checks too.
pub const MISSING_BODY: &str = "call of a function without a body";

#[derive(Clone, Debug, PartialEq)]
pub struct Check<'a> {
    pub class: CheckClass,
    /// What a failure of it would violate.
    pub property: Property,
    /// The verifier's words, such as `dereference failure: pointer NULL in p->next`. May be empty.
    pub description: Cow<'a, str>,
    pub function: Cow<'a, str>,
    /// An index into the output's files.
    pub file: Option<u32>,
    pub line: Option<u32>,
    pub status: CheckStatus,
    /// It lies in the verifier's library or the language's, and not in the project's code.
    pub is_built_in: bool,
    /// If it checks a clause of a contract: the kind of that clause.
    pub clause: Option<ClauseKind>,
}

/// What a check looks at. One option of a verifier turns a class on or off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CheckClass {
    /// An assertion or a panic that the sources spell out.
    Assertion,
    /// A precondition, a postcondition or a loop invariant.
    Clause,
    /// That a function or a loop writes only what its contract lets it.
    Frame,
    Pointer,
    PointerArithmetic,
    Bounds,
    Overflow,
    Division,
    Shift,
    Leak,
    /// What a function of the verifier's C library, such as `memcpy`, asks of its caller.
    LibraryCall,
    /// That some execution gets there. It passes if one does, and is unreachable if none does.
    Cover,
    #[default]
    Other,
}

/// Ordered so that the greater one wins when two results speak of one check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CheckStatus {
    /// It holds only because no execution gets there.
    Unreachable,
    Passed,
    /// The verifier did not decide it.
    Open,
    Failed,
}

/// The check that a trace fails, from a verifier that gives one trace for each check. With the
/// statement at the trace's end, it is the bug's identity.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FailedCheck {
    pub class: CheckClass,
    /// The kinds of fault, sorted, each in a few words that hold no name or value of the program:
    /// `null pointer`, `attempt to add with overflow`. Another kind of fault is another bug.
    pub faults: Vec<String>,
    /// The checked expression, clause or message, such as `p->next`. Empty if it is not known.
    pub subject: String,
    /// The function that has the check, as the source spells it where that is known.
    pub function: String,
    /// It lies in a library, and nothing tells which call led there. So its site is a guess, and no
    /// part of its identity.
    pub is_in_library: bool,
    /// Only an assertion has one, and only if the verifier numbers its checks.
    pub twin: Option<Twin>,
}

/// An assertion's place among those that have its line and its message, as when one macro expands
/// to two. One that is alone is the first of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Twin {
    /// The first has the index 0.
    pub index: usize,
    pub count: usize,
}

impl FailedCheck {
    pub fn lacks_body(&self) -> bool {
        self.faults.iter().any(|fault| fault == MISSING_BODY)
    }

    /// The checks of one access share its expression, and are one bug. A loop's invariant and its
    /// `decreases` share only their line, so each fault is a bug of its own.
    pub fn is_told_by_fault(&self) -> bool {
        self.subject.is_empty() && matches!(self.class, CheckClass::Clause | CheckClass::Other)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ClassSet(u16);

impl CheckClass {
    pub const ALL: [Self; 13] = [
        Self::Assertion,
        Self::Clause,
        Self::Frame,
        Self::Pointer,
        Self::PointerArithmetic,
        Self::Bounds,
        Self::Overflow,
        Self::Division,
        Self::Shift,
        Self::Leak,
        Self::LibraryCall,
        Self::Cover,
        Self::Other,
    ];

    /// What follows `checks` in a sentence.
    pub fn object(self) -> &'static str {
        match self {
            Self::Assertion => "assertions",
            Self::Clause => "contracts",
            Self::Frame => "what functions may write",
            Self::Pointer => "pointers",
            Self::PointerArithmetic => "pointer arithmetic",
            Self::Bounds => "array bounds",
            Self::Overflow => "overflow",
            Self::Division => "division by zero",
            Self::Shift => "shifts",
            Self::Leak => "memory leaks",
            Self::LibraryCall => "calls of the C library",
            Self::Cover => "covers",
            Self::Other => "other faults",
        }
    }
}

impl ClassSet {
    pub fn insert(&mut self, class: CheckClass) {
        self.0 |= 1 << class as u16;
    }

    pub fn contains(self, class: CheckClass) -> bool {
        self.0 & 1 << class as u16 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn iter(self) -> impl Iterator<Item = CheckClass> {
        CheckClass::ALL.into_iter().filter(move |class| self.contains(*class))
    }
}

impl FromIterator<CheckClass> for ClassSet {
    fn from_iter<I: IntoIterator<Item = CheckClass>>(classes: I) -> Self {
        let mut set = Self::default();
        classes.into_iter().for_each(|class| set.insert(class));
        set
    }
}
