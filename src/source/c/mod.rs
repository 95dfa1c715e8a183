//! What is particular to C: its tokens, outline, statements and well-known functions.

pub mod access;
pub(super) mod arrays;
pub(super) mod body;
pub mod build;
pub mod canonical;
pub(super) mod contracts;
pub(super) mod copy;
pub(super) mod declarations;
pub(super) mod expression;
pub mod includes;
pub mod known_functions;
pub(super) mod line_map;
pub(super) mod lower;
mod node;
pub mod operators;
pub mod parts;
pub(super) mod preprocess;
pub mod residual;
pub(super) mod scan;
pub mod scopes;
pub mod spelling;
pub mod tokens;
