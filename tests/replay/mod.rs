//! `proofwatch replay`, `check --replay` and assumption automata.
//!
//! The ignored tests need sanitizers, make and 32-bit libraries: `cargo test replay:: -- --ignored`.

mod conditions;
mod harness;
mod witness;

#[cfg(target_os = "linux")]
mod check;
#[cfg(target_os = "linux")]
mod formats;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(target_os = "linux")]
mod outcomes;
#[cfg(target_os = "linux")]
mod projects;
#[cfg(target_os = "linux")]
mod sanitizers;
#[cfg(target_os = "linux")]
mod scenarios;
#[cfg(target_os = "linux")]
mod unset;
