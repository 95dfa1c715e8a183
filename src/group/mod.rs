//! Equivalent trace filtering: which located traces are one bug, and the finding that they make.

mod check;
mod classes;
mod describe;
mod excerpt;
mod explanation;
mod inputs;
mod projection;
mod signature;

pub use classes::Classes;
