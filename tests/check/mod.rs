//! `check`, `merge`, `explain` and the marks, through the real binary.

mod affected;
mod build;
mod cbmc;
mod checks;
mod criteria;
mod demo;
mod determinism;
mod edits;
#[cfg(unix)]
mod files;
mod formats;
mod guesses;
mod klever;
pub mod manual;
mod marks;
mod marks_file;
mod program;
pub mod project;
#[cfg(unix)]
mod run;
mod sarif;
mod scenarios;
mod shards;
mod sources;
mod states;
mod summary;
mod values;
mod weakening;
