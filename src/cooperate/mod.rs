//! The product of a C program with an automaton, written out as plain C: for handing on what is
//! unverified, and for having a second verifier check a witness.

pub mod guide;
mod instrument;
pub mod invariants;
pub mod reduce;
