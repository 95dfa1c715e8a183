//! proofwatch tells a pull request which verifier findings are new, which are gone and which
//! proofs changed. The command line is the interface; this library only holds its code.

mod cli;
mod compare;
mod cooperate;
mod forge;
mod gather;
mod group;
mod locate;
mod model;
#[cfg(unix)]
mod mutate;
mod output;
mod pipeline;
mod process;
mod read;
mod record;
mod replay;
mod source;
mod store;

pub use cli::run;
