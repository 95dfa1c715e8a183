//! Each step's place in the call tree: as the witness states it, or inferred from the sources.

pub(super) mod inferred;
mod stated;

pub use stated::{CallTree, FrameId, Point};
