//! `check`, `merge`, `explain` and the marks, through the real binary.

mod cbmc;
mod checks;
mod criteria;
mod demo;
mod determinism;
mod edits;
mod formats;
mod guesses;
mod manual;
mod marks;
mod marks_file;
mod program;
mod project;
mod sarif;
mod scenarios;
mod shards;
mod sources;
mod states;
mod summary;
