//! Format version 2 of the snapshot. It reuses the types of version 1 that it leaves as they are.

mod finding;
mod replay;
mod snapshot;
mod state;
mod task;

pub use self::finding::*;
pub use self::replay::*;
pub use self::snapshot::*;
pub use self::state::*;
pub use self::task::*;
