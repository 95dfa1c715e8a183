//! ESBMC's log and SARIF, and where its witnesses differ from what their formats say.

mod log;
mod sarif;
mod witness;

pub use self::log::{read as read_log, recognizes as is_log};
pub use self::sarif::{read as read_sarif, recognizes as is_sarif};
pub use self::witness::mended;
use crate::model::check::CheckClass;
use crate::model::command::Tool;
use crate::model::output::Header;
use crate::model::property::Property;

fn header(producer: Option<String>, program_file: Option<String>) -> Header {
    Header {
        producer,
        program_file,
        specification: Property::EsbmcChecks,
        is_named_by_file: true,
        tool: Some(Tool::Esbmc),
        ..Header::default()
    }
}

/// What a failed check with this description is about.
fn kind(description: &str) -> (CheckClass, Property) {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| description.contains(phrase));
    if description.starts_with("assertion") {
        (CheckClass::Assertion, Property::UnreachCall)
    } else if says(&["forgotten memory"]) {
        (CheckClass::Leak, Property::ValidMemtrack)
    } else if says(&[" freed", "free()", "of free", "Operand of free"]) {
        (CheckClass::Pointer, Property::ValidFree)
    } else if says(&["dereference failure", "array bounds violated"]) {
        (CheckClass::Pointer, Property::ValidDeref)
    } else if says(&["floating-point", "NaN on"]) {
        (CheckClass::Other, Property::EsbmcChecks)
    } else if says(&["arithmetic overflow"]) {
        (CheckClass::Overflow, Property::NoOverflow)
    } else if says(&["division by zero"]) {
        (CheckClass::Division, Property::NoDivisionByZero)
    } else if says(&["data race"]) {
        (CheckClass::Other, Property::NoDataRace)
    } else if says(&["Deadlock", "deadlock"]) {
        (CheckClass::Other, Property::NoDeadlock)
    } else if says(&["undefined behavior"]) {
        (CheckClass::Shift, Property::DefBehavior)
    } else {
        // An assertion's description is its message, if it has one.
        (CheckClass::Assertion, Property::UnreachCall)
    }
}

/// It tests that loops or recursion were unwound far enough, and not the program.
fn is_bound(description: &str) -> bool {
    description.contains("unwinding assertion")
}
