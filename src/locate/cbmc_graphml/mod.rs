//! Guesses at the failing statement of CBMC's GraphML witnesses, which stop short of it.
//!
//! They model the code generator of one CBMC version, and CBMC's JSON and XML need none of them.
//! So they are frozen: mend a crash, but tune nothing and add no rule.

mod clues;
mod layout;
pub(super) mod outcome;

pub use clues::FailingInstructions;
pub(super) use clues::{Clues, MAX_STEPS_TO_FAIL};
