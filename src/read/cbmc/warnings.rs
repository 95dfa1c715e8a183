//! What CBMC says about the limits of its own verdict, in a result or on its standard error.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::output::{Companion, Premises};
use crate::model::text::{pattern, shorten};

pub const LOOP_CUT_OFF: &str = "bound too small: a loop was cut off without an unwinding assertion";
pub const LOST_START: &str = "error: the log lacks its start; keep the verifier's whole output";
const MAX_WARNING_CHARS: usize = 120;

pub fn note(message: &str, premises: &mut Premises) {
    let line = message.lines().next().unwrap_or_default();
    if let Some((_, function)) = line.split_once("no body for function ") {
        let function = function.trim().trim_matches('\'');
        // Such a function is meant to give any value.
        premises.stubs.extend((!function.contains("nondet")).then(|| function.to_owned()));
    }
    note_unsoundness(line, premises);
}

/// Takes one line of CBMC's, or of a verifier that is built on it.
pub fn note_unsoundness(line: &str, premises: &mut Premises) {
    // The verb keeps out a file or a function that has the word in its name.
    static UNSOUND: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\b(?:is|are|be|yields?) (?:unsound|not sound)\b"));
    static POSITION: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^[* ]*(?:file .*? line [0-9]+[^:]*: )?(?i:warning: )?"));
    if line.contains("WARNING: Use --unwinding-assertions")
        || line.contains("WARNING: Depth-bounded analysis")
    {
        premises.cuts_paths = true;
    } else if let Some((_, ignored)) = line.split_once("warning: ignoring ") {
        let warning = format!("ignoring {}", shorten(ignored.trim(), MAX_WARNING_CHARS));
        premises.warnings.insert(warning);
    } else if line.contains("sound") && UNSOUND.is_match(line) {
        let words = POSITION.replace(line, "");
        let sentence = words.split(". See ").next().unwrap_or_default();
        premises.warnings.insert(shorten(sentence.trim(), MAX_WARNING_CHARS));
    }
}

/// CBMC says this with or without an unwinding assertion at the loop.
pub fn cuts_loop_off(message: &str) -> bool {
    message.starts_with("Not unwinding ")
}

/// The starter kit and `proofwatch run` keep standard error beside the result, under these names.
pub fn is_standard_error(name: &str) -> bool {
    matches!(name, "result-err-log.txt" | "stderr.txt")
}

pub fn read(text: &str) -> Companion {
    let mut companion = Companion::default();
    text.lines().for_each(|line| note(line, &mut companion.premises));
    companion
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_warning_of_unsoundness_is_kept_without_its_position() {
        for (line, kept) in [
            (
                "**** WARNING: --partial-loops may yield unsound verification results",
                Some("--partial-loops may yield unsound verification results"),
            ),
            (
                "**** WARNING: Experimental option --full-slice, analysis results may be unsound. See x",
                Some("Experimental option --full-slice, analysis results may be unsound"),
            ),
            (
                "file a.c line 3 function f: 'g' is not supported, analysis may be unsound",
                Some("'g' is not supported, analysis may be unsound"),
            ),
            ("warning: ignoring forall", Some("ignoring forall")),
            ("Type-checking unsound", None),
            ("unsound.c function is_unsound", None),
        ] {
            let warnings = super::read(line).premises.warnings;
            assert_eq!(warnings.first().map(String::as_str), kept, "{line}");
        }
    }
}
