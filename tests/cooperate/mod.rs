//! Residual programs and witness validation.

mod reduce;
mod validate;
