//! The sources: finding files, `#line` mapping and the outlines of C and Rust.

pub mod c;
mod cache;
mod call_graph;
mod code;
mod definitions;
mod file;
mod line_hash;
mod outline;
mod program;
mod roles;
pub mod rust;
pub mod scope;
mod syntax_tree;
mod tasks;
mod text_index;
mod tree;

pub use c::body::{Body, Statement, StatementKind};
pub use c::expression::{Risk, RiskyOperation, is_constant};
pub use cache::Cache;
pub use file::SourceFile;
pub use outline::Language;
pub use program::{FunctionId, LinkedCall, Program, Target};
pub use roles::Roles;
pub use text_index::TextIndex;
pub use tree::SourceTree;
