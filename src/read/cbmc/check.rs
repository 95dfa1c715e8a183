//! One of CBMC's checks, and what its failure means.

use std::borrow::Cow;

use crate::model::check::{CheckClass, CheckStatus, FailedCheck};
use crate::model::property::Property;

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
pub enum Outcome {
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
    pub fn outcome(&self) -> Outcome {
        match &*self.status {
            "SUCCESS" | "OK" | "UNREACHABLE" => Outcome::Passed,
            "FAILURE" | "FAILED" | "failed" => Outcome::Failed,
            "UNKNOWN" => Outcome::Moot,
            _ => Outcome::Open,
        }
    }

    pub fn status(&self) -> CheckStatus {
        match self.outcome() {
            Outcome::Passed if self.status == "UNREACHABLE" => CheckStatus::Unreachable,
            Outcome::Passed => CheckStatus::Passed,
            Outcome::Failed => CheckStatus::Failed,
            Outcome::Moot | Outcome::Open => CheckStatus::Open,
        }
    }

    /// Empty for old versions, whose ids were such as `main.1`.
    fn class_in_id(&self) -> &str {
        let mut parts = self.id.rsplit('.').filter(|part| part.parse::<u32>().is_err());
        parts.next().filter(|_| parts.next().is_some()).unwrap_or_default()
    }

    /// What tells it from the checks of other statements on its line. The checks of one access
    /// have that access in common, as in `dereference failure: pointer NULL in p->next`.
    pub fn subject(&self) -> &str {
        match self.property() {
            Property::UnreachCall => &self.description,
            _ => self.description.split_once(" in ").unwrap_or_default().1,
        }
    }

    pub fn class(&self) -> CheckClass {
        match (self.class_in_id(), self.property()) {
            ("assigns" | "frees" | "loop_assigns", _) => CheckClass::Frame,
            ("array_bounds", _) => CheckClass::Bounds,
            ("pointer_arithmetic" | "pointer_primitives" | "pointer", _) => {
                CheckClass::PointerArithmetic
            }
            ("undefined-shift", _) => CheckClass::Shift,
            ("precondition", _) if !self.location.is_built_in() => CheckClass::Clause,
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
            fault: String::new(),
            subject: self.subject().to_owned(),
        }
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
            "overflow" => Property::NoOverflow,
            "division-by-zero" => Property::NoDivisionByZero,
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
        let says = |phrases: &[&str]| phrases.iter().any(|it| self.description.contains(it));
        PHRASES.into_iter().find(|it| says(it.1)).map_or(Property::CbmcChecks, |it| it.0)
    }
}

/// A static function that `goto-cc --export-file-local-symbols` renamed, and a function that a
/// contract wraps, under the name that the sources give it.
pub fn function_name(name: Cow<'_, str>) -> Cow<'_, str> {
    fn plain(name: &str) -> &str {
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
