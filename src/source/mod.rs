//! The sources: finding files, `#line` mapping and the C outline.

pub mod c;
mod call_graph;
mod clause;
mod file;
mod line_hash;
mod program;
mod tasks;
mod text_index;
mod tree;

pub use c::body::{Body, Statement, StatementKind};
pub use c::expression::{Operation, OperationKind, is_constant};
pub use clause::{Clause, ClauseKind};
pub use file::SourceFile;
pub use program::{Call, FunctionId, Program, Target};
pub use text_index::TextIndex;
pub use tree::SourceTree;
