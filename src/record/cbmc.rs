//! What a command of CBMC is for, and the commands that we derive from it.

use std::time::Duration;

use super::checkout::{Checkout, is_goto_binary};
use super::{command_of, inputs, listing, output_of};
use crate::model::command::is_source;
use crate::model::text::decode;
use crate::store::record::{Ending, Record};

/// With one of these, CBMC prints or writes something and verifies nothing.
#[cfg(unix)]
const NO_VERIFICATION: [&str; 14] = [
    "--dimacs",
    "--export-symex-ready-goto",
    "--help",
    "--list-goto-functions",
    "--outfile",
    "--preprocess",
    "--program-only",
    "--show-goto-functions",
    "--show-loops",
    "--show-parse-tree",
    "--show-properties",
    "--show-symbol-table",
    "--show-vcc",
    "--version",
];
const FORMATS: [&str; 3] = ["--json-ui", "--xml-ui", "--trace"];
/// A run of our own must not write over the files that the user's run wrote.
const FILE_OUTPUTS: [&str; 5] = [
    "--dump-smt-formula",
    "--graphml-witness",
    "--sarif-result",
    "--symex-coverage-report",
    "--write-solver-stats-to",
];
/// At a lower one, CBMC may leave out its verdict.
const DEFAULT_VERBOSITY: u32 = 6;

#[cfg(unix)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Proof,
    Coverage,
    Other,
}

/// A command of CBMC or JBMC, with the program as its first word.
#[derive(Clone, Copy)]
pub struct CbmcCommand<'a>(pub &'a [String]);

impl<'a> CbmcCommand<'a> {
    #[cfg(unix)]
    pub fn purpose(self) -> Purpose {
        let has_program = self.0[1..].iter().any(|word| is_source(word) || is_goto_binary(word));
        if !has_program || NO_VERIFICATION.iter().any(|flag| self.has(flag)) {
            return Purpose::Other;
        }
        match self.values("--cover").next() {
            None => Purpose::Proof,
            // With `--paths`, CBMC reports the blocks of a single path.
            Some("location") if !self.has("--paths") => Purpose::Coverage,
            Some(_) => Purpose::Other,
        }
    }

    #[cfg(unix)]
    pub fn has(self, flag: &str) -> bool {
        self.0.iter().any(|word| word == flag)
    }

    pub fn values(self, flag: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.windows(2).filter(move |pair| pair[0] == flag).map(|pair| pair[1].as_str())
    }

    pub fn is_quiet(self) -> bool {
        let mut levels = self.values("--verbosity").filter_map(|level| level.parse::<u32>().ok());
        levels.any(|level| level < DEFAULT_VERBOSITY)
    }

    /// The command for the same proof, with the output format that tells most.
    pub fn for_result(self) -> Vec<String> {
        let quiet: &[&str] = if self.is_quiet() { &["--verbosity"] } else { &[] };
        self.changed(&FORMATS, quiet, &["--trace", "--json-ui"])
    }

    /// Coverage is of the whole program: `--paths` would report one path, and `--property` names
    /// a check that such a run does not have.
    pub fn for_coverage(self) -> Vec<String> {
        let flags = [&FORMATS[..], &["--unwinding-assertions", "--stop-on-fail"]].concat();
        let options = [&FILE_OUTPUTS[..], &["--paths", "--property", "--verbosity"]].concat();
        self.changed(&flags, &options, &["--json-ui", "--cover", "location"])
    }

    /// What CBMC prints for the flag `show`, for the part of the program that the proof uses.
    fn shown(self, show: &str, time: Option<Duration>) -> Option<String> {
        let flags = [&FORMATS[..], &["--drop-unused-functions"]].concat();
        let options = [&FILE_OUTPUTS[..], &["--property", "--verbosity"]].concat();
        let words = self.changed(&flags, &options, &["--drop-unused-functions", show]);
        output_of(&mut command_of(&words), time).map(|bytes| decode(&bytes).into_owned())
    }

    /// The command without `flags`, without `options` and their values, and with `added`.
    fn changed(self, flags: &[&str], options: &[&str], added: &[&str]) -> Vec<String> {
        let mut kept = Vec::new();
        let mut words = self.0.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if options.contains(&word) {
                words.next();
            } else if !flags.contains(&word) {
                kept.push(word);
            }
        }
        kept.iter().chain(added).map(|word| (*word).to_owned()).collect()
    }

    /// Adds the compiled program and the files that the command names to `record`, which already
    /// has what went into its goto binaries, if that is known.
    pub fn describe(self, record: &mut Record, checkout: &Checkout, time: Option<Duration>) {
        let program = self.shown("--show-goto-functions", time).and_then(|functions| {
            listing::read(&functions, || self.shown("--show-symbol-table", time))
        });
        let is_build_known = !record.inputs.build.is_empty();
        inputs::merge(&mut record.inputs, inputs::of_cbmc(self.0, checkout));
        if let Some(program) = program {
            program.add_to(record, checkout);
        }
        if !is_build_known && self.0.iter().any(|word| is_goto_binary(word)) {
            let files = record.functions.values().filter_map(|function| function.file.as_deref());
            let files = files.map(|file| checkout.path_of(file)).collect();
            inputs::merge(&mut record.inputs, inputs::by_includes(files, self.0, checkout));
        }
    }
}

/// Whether CBMC got to a verdict. It exits with 10 when a check fails.
pub fn has_verdict(ending: Ending) -> bool {
    matches!(ending, Ending::Exited(0 | 10))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn coverage_is_of_all_paths_and_all_checks_and_writes_no_file() {
        let words = "cbmc a.c --paths lifo --property f.1 --unwind 3 --unwinding-assertions \
            --graphml-witness w --xml-ui --verbosity 2";
        let words = shlex::split(words).unwrap();
        assert_eq!(
            CbmcCommand(&words).for_coverage().join(" "),
            "cbmc a.c --unwind 3 --json-ui --cover location"
        );
        assert!(
            CbmcCommand(&words).for_result().join(" ").ends_with("witness w --trace --json-ui")
        );
    }
}
