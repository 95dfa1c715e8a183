//! Residual programs and witness validation.

mod check;
mod reduce;
mod validate;
