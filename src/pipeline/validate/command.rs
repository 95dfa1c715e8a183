//! Has an installed validator check a witness.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use super::scratch::Scratch;
use crate::model::paths;
use crate::model::task::Verdict;
use crate::model::text::decode;
use crate::model::validation::Validation;

/// `words` are not empty. No shell is involved, so a file's name stays one word.
pub fn validate(
    words: &[String],
    witness: &Path,
    program: &Path,
    claimed: Verdict,
    deadline: Instant,
) -> Result<Validation, String> {
    // A full path cannot be taken for an option.
    let witness = witness
        .canonicalize()
        .map_err(|_| "a validator cannot open a witness inside an archive")?;
    let fill = |word: &String| {
        let parts = word
            .split("{witness}")
            .map(|part| part.replace("{program}", &program.to_string_lossy()));
        parts.collect::<Vec<_>>().join(&witness.to_string_lossy())
    };
    let scratch = Scratch::new(None)?;
    let mut command = Command::new(&words[0]);
    scratch.run(command.args(words[1..].iter().map(fill)), deadline, "check --validator")?;
    let answered = decode(&scratch.output()).lines().rev().find_map(verdict_in);
    Ok(Validation::of_answer(paths::file_name(&words[0]), claimed, answered.unwrap_or_default()))
}

/// CPAchecker ends with `Verification result: FALSE. …`, and Ultimate with a line `FALSE`.
fn verdict_in(line: &str) -> Option<Verdict> {
    let answer = line.strip_prefix("Verification result: ").unwrap_or(line);
    match answer.trim().split(['.', '(', ',']).next()? {
        "TRUE" => Some(Verdict::True),
        "FALSE" => Some(Verdict::False),
        "UNKNOWN" => Some(Verdict::Unknown),
        _ => None,
    }
}
