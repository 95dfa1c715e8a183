//! Format version 1: the snapshot, the mark word, the mark digest and the fingerprint.
//!
//! It is released, so no name, default or hash in this folder may change. Later versions reuse the
//! types that they leave as they are.

mod coverage;
mod criteria;
mod description;
mod finding;
pub mod fingerprint;
pub mod mark;
mod names;
mod snapshot;
mod task;
mod unverified;

pub use self::coverage::*;
pub use self::criteria::*;
pub use self::description::*;
pub use self::finding::*;
pub use self::mark::{AppliedMark, MarkRecord, MarkStatus};
pub use self::names::*;
pub use self::snapshot::*;
pub use self::task::*;
pub use self::unverified::*;
