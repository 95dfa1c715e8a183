//! Format version 3 of the snapshot. It reuses the types of version 1 that it leaves as they are.

mod code;
mod description;
mod finding;
pub mod mark;
mod replay;
mod scope;
mod scope_change;
mod snapshot;
mod state;
mod syntax;
mod task;
mod validation;

pub use self::code::*;
pub use self::description::*;
pub use self::finding::*;
pub use self::mark::{AppliedMark, MarkRecord, MarkVerdict};
pub use self::replay::*;
pub use self::scope::*;
pub use self::scope_change::*;
pub use self::snapshot::*;
pub use self::state::*;
pub use self::syntax::*;
pub use self::task::*;
pub use self::validation::*;
