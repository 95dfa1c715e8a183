//! The real binary, run as a user would. All tests are linked as one program, since linking is slow.

mod check;
#[cfg(unix)]
mod cooperate;
mod forge;
mod inputs;
#[cfg(unix)]
mod record;
mod replay;
mod report;
mod support;
