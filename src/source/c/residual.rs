//! The first line of a residual program, which says what it was made from.

use crate::model::digest;
use crate::source::SourceFile;

const START: &str = "/* proofwatch residual ";

/// `automaton` is the digest of the conditions that `program` is reduced by.
pub fn label(automaton: &str, program: &SourceFile) -> String {
    format!("{START}{} */", digest::sha256_of(program.text.lines().chain([automaton])))
}

pub fn label_in(file: &SourceFile) -> Option<&str> {
    file.line(1).filter(|line| line.starts_with(START))
}
