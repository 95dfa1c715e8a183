//! One of CBMC's checks, and what its failure means.

use std::borrow::Cow;

use crate::model::check::MISSING_BODY;
use crate::model::check::{CheckClass, CheckStatus, FailedCheck};
use crate::model::code::ClauseKind;
use crate::model::property::Property;
use crate::source::c::{spelling, tokens};

const NULL_POINTER: &str = "null pointer";
const INVALID_POINTER: &str = "invalid pointer";
/// The first of the checks on `free`. A later one says what exactly is wrong.
pub const VAGUE_FREE: &str = "free argument must be NULL or valid";

#[derive(Default)]
pub struct ListedCheck<'a> {
    /// Such as `box_at.pointer_dereference.7`. Its number changes with every edit.
    pub id: Cow<'a, str>,
    pub description: Cow<'a, str>,
    pub status: Cow<'a, str>,
    pub location: Location<'a>,
}

/// What CBMC does not give is empty.
#[derive(Clone, Default)]
pub struct Location<'a> {
    pub file: Cow<'a, str>,
    /// Where the compiler ran.
    pub folder: Cow<'a, str>,
    pub function: Cow<'a, str>,
    pub line: Option<u32>,
}

#[derive(PartialEq, Eq)]
pub enum ListedStatus {
    Passed,
    Failed,
    /// No counterexample exists, but the check comes after a failure with undefined behaviour.
    Moot,
    Open,
}

impl Location<'_> {
    /// In CBMC's start-up code or its model of the C library.
    pub fn is_built_in(&self) -> bool {
        self.file.starts_with('<')
    }
}

impl ListedCheck<'_> {
    pub fn outcome(&self) -> ListedStatus {
        match &*self.status {
            "SUCCESS" | "OK" | "UNREACHABLE" => ListedStatus::Passed,
            "FAILURE" | "FAILED" | "failed" => ListedStatus::Failed,
            "UNKNOWN" => ListedStatus::Moot,
            _ => ListedStatus::Open,
        }
    }

    pub fn status(&self) -> CheckStatus {
        match self.outcome() {
            ListedStatus::Passed if self.status == "UNREACHABLE" => CheckStatus::Unreachable,
            ListedStatus::Passed => CheckStatus::Passed,
            ListedStatus::Failed => CheckStatus::Failed,
            ListedStatus::Moot | ListedStatus::Open => CheckStatus::Open,
        }
    }

    /// Empty for old versions, whose ids were such as `main.1`.
    fn class_in_id(&self) -> &str {
        let mut parts = self.id.rsplit('.').filter(|part| part.parse::<u32>().is_err());
        match (parts.next(), parts.next()) {
            (Some(class), Some(_function)) => class,
            _ => "",
        }
    }

    /// What tells it from the other checks on its line. The checks of one access have that access
    /// in common, as in `dereference failure: pointer NULL in p->next`.
    pub fn subject(&self) -> String {
        if self.id.starts_with("java::") {
            // JBMC's descriptions hold positions.
            return String::new();
        }
        if let Some(function) = self.missing_function() {
            return format!("{}()", function_name(function.into()));
        }
        let expression = match self.class() {
            CheckClass::Assertion => {
                let Some(condition) = self.description.strip_prefix("assertion ") else {
                    return self.description.trim().to_owned();
                };
                condition
            }
            CheckClass::Frame => {
                let target = self.description.strip_prefix("Check that ");
                target.and_then(|rest| rest.strip_suffix(" is assignable")).unwrap_or_default()
            }
            CheckClass::Clause => "",
            _ => self.description.split_once(" in ").unwrap_or_default().1,
        };
        let words = spelling::without_casts(expression);
        let words = match tokens::split_at_top(&words, "+")[..] {
            // CBMC checks `p + 3` on its way to `p[3]`.
            [base, ref offset @ ..]
                if self.class_in_id() == "pointer_arithmetic" && !offset.is_empty() =>
            {
                let offset = offset.join(&"+");
                [base, &["["], tokens::unparenthesized(&offset), &["]"]].concat()
            }
            _ => words,
        };
        spelling::tidy(&words.join(" "))
    }

    /// The kind of fault, if the class has several.
    fn fault(&self) -> Option<String> {
        const KINDS: [(&str, &str); 9] = [
            ("no body for callee", MISSING_BODY),
            ("pointer NULL", NULL_POINTER),
            ("pointer invalid", INVALID_POINTER),
            ("invalid integer address", INVALID_POINTER),
            ("deallocated dynamic object", "freed memory"),
            ("dead object", "variable out of scope"),
            ("lower bound", "negative index"),
            ("upper bound", "out of bounds"),
            ("outside", "out of bounds"),
        ];
        let is_plain = matches!(self.class(), CheckClass::Assertion | CheckClass::Frame);
        if is_plain || self.clause().is_some() || self.description.is_empty() {
            return None;
        }
        let words = self.description.split(" in ").next().unwrap_or_default();
        let known = KINDS.iter().find(|kind| words.contains(kind.0)).map(|kind| kind.1);
        // What follows `for` or `of` is a name, as in `Check invariant after step for loop f.0`.
        let general = || words.split(" for ").next().and_then(|words| words.split(" of ").next());
        known.or_else(general).map(str::to_owned)
    }

    /// The kind of clause that it checks, and its number among the function's checks of that kind.
    pub fn clause(&self) -> Option<(ClauseKind, usize)> {
        let kind = match self.class_in_id() {
            "postcondition" => ClauseKind::Ensures,
            "precondition" if !self.location.is_built_in() => ClauseKind::Requires,
            _ => return None,
        };
        Some((kind, self.id.rsplit('.').next()?.parse().ok()?))
    }

    /// It is made only where the function's own contract is proved.
    pub fn proves_contract(&self) -> bool {
        matches!(self.class_in_id(), "postcondition" | "single_top_level_call")
    }

    /// The function that it says has no body.
    pub fn missing_function(&self) -> Option<&str> {
        self.id.split_once(".no-body.").map(|parts| parts.1)
    }

    pub fn class(&self) -> CheckClass {
        match (self.class_in_id(), self.property()) {
            ("assigns" | "frees" | "loop_assigns" | "single_top_level_call", _) => {
                CheckClass::Frame
            }
            ("array_bounds", _) => CheckClass::Bounds,
            ("pointer_arithmetic" | "pointer_primitives" | "pointer", _) => {
                CheckClass::PointerArithmetic
            }
            ("overflow", _) => CheckClass::Overflow,
            ("undefined-shift", _) => CheckClass::Shift,
            ("precondition", _) if !self.location.is_built_in() => CheckClass::Clause,
            // XML describes only the checks that fail, and a check must keep its class when it
            // passes.
            ("precondition_instance", _) => CheckClass::LibraryCall,
            (_, Property::UnreachCall | Property::UnreachLabel) => CheckClass::Assertion,
            (_, Property::CorrectAnnotations) => CheckClass::Clause,
            (_, Property::ValidDeref | Property::ValidFree) => CheckClass::Pointer,
            (_, Property::ValidMemtrack) => CheckClass::Leak,
            (_, Property::NoOverflow) => CheckClass::Overflow,
            (_, Property::NoDivisionByZero) => CheckClass::Division,
            _ => CheckClass::Other,
        }
    }

    pub fn failed(&self) -> FailedCheck {
        FailedCheck {
            class: self.class(),
            faults: Vec::from_iter(self.fault()),
            subject: self.subject(),
            function: function_name(self.location.function.clone()).into_owned(),
            ..FailedCheck::default()
        }
    }

    /// For an assertion of the sources, the 2 of `f.assertion.2`.
    pub fn assertion_number(&self) -> Option<u32> {
        if self.class_in_id() != "assertion" || self.location.is_built_in() {
            return None;
        }
        self.id.rsplit('.').next()?.parse().ok()
    }

    /// It tests that loops or recursion were unwound far enough, and not the program.
    pub fn is_bound(&self) -> bool {
        matches!(self.class_in_id(), "unwind" | "recursion")
            || self.description.starts_with("unwinding assertion loop")
            || self.description == "recursion unwinding assertion"
    }

    pub fn property(&self) -> Property {
        match self.class_in_id() {
            "assertion" if !self.location.is_built_in() => Property::UnreachCall,
            "error_label" => Property::UnreachLabel,
            "pointer_dereference"
            | "pointer_arithmetic"
            | "pointer_primitives"
            | "pointer"
            | "array_bounds" => Property::ValidDeref,
            "memory-leak" => Property::ValidMemtrack,
            "overflow" if self.description.contains("floating-point") => Property::CbmcChecks,
            "overflow" => Property::NoOverflow,
            "null-pointer-exception"
            | "array-index-out-of-bounds-high"
            | "array-index-out-of-bounds-low" => Property::ValidDeref,
            _ if self.is_uncaught_exception() => Property::NoRuntimeException,
            "division-by-zero" | "integer-divide-by-zero" => Property::NoDivisionByZero,
            "undefined-shift" | "enum-range-check" => Property::DefBehavior,
            "postcondition"
            | "assigns"
            | "frees"
            | "loop_invariant_base"
            | "loop_invariant_step"
            | "loop_assigns"
            | "loop_decreases" => Property::CorrectAnnotations,
            _ => self.property_by_description(),
        }
    }

    /// JBMC has one such check for a whole method, and puts it on the method's first line.
    pub fn is_uncaught_exception(&self) -> bool {
        self.description == "no uncaught exception"
    }

    /// The library's preconditions all have one class.
    fn property_by_description(&self) -> Property {
        const PHRASES: [(Property, &[&str]); 7] = [
            (Property::CorrectAnnotations, &["requires clause", "ensures clause"]),
            (Property::ValidFree, &["double free", "free argument", "free called", "delete "]),
            (
                Property::ValidDeref,
                &["dereference failure", "readable", "writeable", "lower bound", "upper bound"],
            ),
            (Property::ValidMemtrack, &["never freed"]),
            (Property::NoOverflow, &["arithmetic overflow"]),
            (Property::NoDivisionByZero, &["division by zero"]),
            (Property::UnreachCall, &["assertion "]),
        ];
        let says =
            |phrases: &[&str]| phrases.iter().any(|phrase| self.description.contains(phrase));
        PHRASES
            .into_iter()
            .find(|entry| says(entry.1))
            .map_or(Property::CbmcChecks, |entry| entry.0)
    }
}

/// Leaves out the faults that only follow from another: a null pointer fails every check.
pub fn root_faults(mut faults: Vec<String>) -> Vec<String> {
    faults.sort_unstable();
    faults.dedup();
    if let Some(root) = [NULL_POINTER, INVALID_POINTER]
        .into_iter()
        .find(|root| faults.iter().any(|fault| fault == root))
    {
        return vec![root.to_owned()];
    }
    if faults.len() > 1 {
        faults.retain(|fault| !fault.starts_with(VAGUE_FREE));
    }
    faults
}

/// A static function that `goto-cc --export-file-local-symbols` renamed, and a function that a
/// contract wraps, under the name that the sources give it.
pub fn function_name(name: Cow<'_, str>) -> Cow<'_, str> {
    fn plain(name: &str) -> &str {
        // JBMC's `java::shop.Cart.total:(I)V` and `shop.Cart.total(int)` are `shop.Cart.total`.
        let name = name.strip_prefix("java::").unwrap_or(name);
        let name = name.split_once('(').map_or(name, |parts| parts.0.trim_end_matches(':'));
        let name = name.strip_suffix("_wrapped_for_contract_checking").unwrap_or(name);
        let name = name.strip_prefix("__CPROVER_contracts_original_").unwrap_or(name);
        let name = name.split_once("$link").map_or(name, |parts| parts.0);
        let Some(rest) = name.strip_prefix("__CPROVER_file_local_") else { return name };
        let file_ends = ["_c_", "_h_", "_i_", "_inl_", "_cpp_"]
            .into_iter()
            .filter_map(|extension| Some(rest.find(extension)? + extension.len()));
        &rest[file_ends.min().unwrap_or(0)..]
    }
    match name {
        Cow::Borrowed(name) => plain(name).into(),
        Cow::Owned(name) => plain(&name).to_owned().into(),
    }
}
