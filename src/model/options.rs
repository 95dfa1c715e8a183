//! The options of a verifier that bear on its verdict, in a form that may be published.
//!
//! A command may hold a secret anywhere. So a value is shown only if it is a number or belongs to
//! an option that we know. Any other becomes a digest such as `#1a2b3c4d`, which tells that it
//! changed.

use std::sync::LazyLock;

use regex::Regex;

use super::command::{self, Argument, Tool};
use super::diff::{Diff, Presence};
use super::digest;
use super::text::pattern;

/// These say how the result is written, how fast the work goes or which harnesses run.
const WITHOUT_BEARING: [&str; 38] = [
    "-c",
    "-j",
    "-o",
    "-p",
    "-q",
    "-v",
    "--color",
    "--compact-trace",
    "--concrete-playback",
    "--exact",
    "--exclude",
    "--export-json",
    "--flush",
    "--graphml-witness",
    "--harness",
    "--jobs",
    "--json-ui",
    "--log-file",
    "--manifest-path",
    "--output-format",
    "--output-into-files",
    "--output-path",
    "--package",
    "--quiet",
    "--sarif",
    "--sarif-result",
    "--show-stacktrace",
    "--stack-trace",
    "--target-dir",
    "--timestamp",
    "--trace",
    "--trace-hex",
    "--trace-json-extended",
    "--verbose",
    "--verbosity",
    "--witness-output",
    "--workspace",
    "--xml-ui",
];
/// The values of these name a part of the program or of the verifier.
const WITH_PLAIN_VALUE: [&str; 31] = [
    "Z",
    "arch",
    "architecture",
    "config",
    "cover",
    "data-model",
    "dfcc",
    "enforce-contract",
    "enforce-contract-rec",
    "error-label",
    "features",
    "function",
    "generate-function-body",
    "generate-function-body-options",
    "incremental-loop",
    "mm",
    "nondet-static-exclude",
    "os",
    "paths",
    "property",
    "propertyfile",
    "remove-function-body",
    "replace-call-with-contract",
    "replace-calls",
    "restrict-function-pointer",
    "sat-solver",
    "solver",
    "spec",
    "unstable",
    "unwindset",
    "unwindsetname",
];
const PROGRAM_EXTENSIONS: [&str; 6] = [".gb", ".goto", ".rs", ".jar", ".class", ".o"];

static FLAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"^--?[A-Za-z0-9][A-Za-z0-9_.+-]*$"));
/// A number, perhaps with a unit or as a sum such as `(4*8)`; a truth value; a data model; a digest.
static PLAIN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)^(
            [-+~(]* ( (0[xX][0-9a-fA-F]{1,16} | [0-9]{1,20}(\.[0-9]+)?) [uUlL]{0,3} ([-+*/%<>|&()]+|$) )+
            | [0-9]+(s|m|min|h|[kKmMgG]B?|bit) | true | false | ILP32 | LP64 | \#[0-9a-f]{8} |
        )$",
    )
});

/// Each option of a tool that bears on a verdict, with its value, as in `--unwind 10`.
pub fn bearing(words: &[String]) -> Vec<String> {
    let mut options: Vec<String> = Vec::new();
    // The flag that the next word may be the value of.
    let mut open_flag = None;
    for argument in command::arguments(words) {
        match (argument, open_flag.take()) {
            (Argument::Define { name, value: None }, _) => {
                options.push(format!("-D{}", joined(name)));
            }
            (Argument::Define { name, value: Some(value) }, _) => {
                options.push(format!("-D{}={}", joined(name), shown(name, value)));
            }
            (Argument::Undefine(name), _) => options.push(format!("-U{name}")),
            (Argument::Standard(word), _) => options.push(word.to_owned()),
            (Argument::Other(word), _) if word.starts_with('-') => {
                let (flag, value) = word.split_once('=').unzip();
                let flag = flag.unwrap_or(word);
                let is_warning = flag.starts_with("-W");
                if FLAG.is_match(flag) && !WITHOUT_BEARING.contains(&flag) && !is_warning {
                    options.push(match value {
                        Some(value) if !is_file(value) => {
                            format!("{flag} {}", value_of(flag, value))
                        }
                        _ => flag.to_owned(),
                    });
                    open_flag = value.is_none().then_some(flag);
                }
            }
            (Argument::Other(word), Some(flag)) if !is_file(word) => {
                options.pop();
                options.push(format!("{flag} {}", value_of(flag, word)));
            }
            _ => {}
        }
    }
    options
}

/// Makes a text of options fit to be published, if it was stored or comes from BenchExec. Doing so
/// twice changes nothing.
pub fn public(options: &str) -> String {
    let words: Vec<String> = options.split_whitespace().map(str::to_owned).collect();
    match Tool::in_command(&words) {
        // A witness states no options, but its data model stands in their place.
        _ if matches!(options, "32bit" | "64bit" | "ILP32" | "LP64") => options.to_owned(),
        // Old snapshots have a wrapper's arguments before the verifier, as in `TOKEN=x cbmc`.
        Some((_, arguments)) if !options.starts_with('-') => bearing(arguments).join(" "),
        _ => bearing(&words).join(" "),
    }
}

/// Older releases stored whole commands, and a baseline's tasks are carried into new snapshots.
pub fn make_public(stored: &mut Diff) {
    for task in &mut stored.tasks {
        task.key.variant = public_variant(&task.key.variant);
        let current = match &mut task.presence {
            Presence::Ran(run) => Some(&mut **run),
            _ => None,
        };
        for run in current.into_iter().chain(&mut task.previous) {
            run.verifier.options = public(&run.verifier.options);
        }
    }
    stored.tasks.sort_by(|a, b| a.key.cmp(&b.key));
}

/// The name of a variant, which may end with the options that set it apart. No word is left out,
/// so that two variants stay two.
pub fn public_variant(variant: &str) -> String {
    let mut flag = None;
    let word_shown = |word: &'_ str, flag: Option<&str>| match (word.split_once('='), flag) {
        (Some((name, value)), _) if FLAG.is_match(name) => {
            format!("{name}={}", value_of(name, value))
        }
        (_, Some(flag)) if !FLAG.is_match(word) => value_of(flag, word),
        _ => word.to_owned(),
    };
    let mut words = Vec::new();
    for word in variant.split(' ') {
        words.push(word_shown(word, flag));
        if word.starts_with('-') {
            flag = Some(word);
        }
    }
    words.join(" ")
}

/// The value that `name` is defined as, or its digest.
pub fn shown(name: &str, value: &str) -> String {
    let number = joined(value);
    if PLAIN.is_match(&number) {
        number
    } else {
        format!("#{}", &digest::sha256_of([name, value])[..8])
    }
}

fn value_of(flag: &str, value: &str) -> String {
    if WITH_PLAIN_VALUE.contains(&flag.trim_start_matches('-')) {
        return joined(value);
    }
    // CPAchecker's options are such as `--option cpa.predicate.blk.threshold=1`.
    let is_name = |name: &str| name.contains('.') && FLAG.is_match(&format!("-{name}"));
    match value.split_once('=') {
        Some((name, value)) if is_name(name) => format!("{name}={}", shown(name, value)),
        _ => shown(flag, value),
    }
}

/// Spaces separate options, so none may stand inside one.
fn joined(text: &str) -> String {
    text.split_whitespace().collect()
}

/// An absolute path differs between machines.
fn is_file(word: &str) -> bool {
    word.starts_with('/') || PROGRAM_EXTENSIONS.iter().any(|extension| word.ends_with(extension))
}

/// Each option with its values, such as `--unwind 10`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct OptionChanges {
    pub dropped: Vec<String>,
    pub added: Vec<String>,
}

impl OptionChanges {
    /// A run without a record has no options, and that is no change of them.
    pub fn between(old: &str, new: &str) -> Self {
        if old.is_empty() || new.is_empty() {
            return Self::default();
        }
        let (old, new) = (split(old), split(new));
        let only_in = |own: &[String], other: &[String]| {
            own.iter().filter(|option| !other.contains(option)).cloned().collect()
        };
        Self { dropped: only_in(&old, &new), added: only_in(&new, &old) }
    }
}

fn split(options: &str) -> Vec<String> {
    let words: Vec<&str> = options.split_whitespace().collect();
    words.chunk_by(|_, next| !next.starts_with('-')).map(|option| option.join(" ")).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn of(command: &str) -> String {
        let words = shlex::split(command).unwrap();
        let options = Tool::in_command(&words).map(|(_, arguments)| bearing(arguments).join(" "));
        pattern("#[0-9a-f]{8}").replace_all(&options.unwrap_or_default(), "#").into_owned()
    }

    #[test]
    fn only_what_bears_on_a_verdict_is_kept() {
        for (command, options) in [
            ("cbmc a.c -I src --unwind 10 --trace --verbosity 8", "--unwind 10"),
            ("cbmc --no-pointer-check gotos/a.goto", "--no-pointer-check"),
            (
                "cbmc --function harness --unwindset f.0:3,g.1:4",
                "--function harness --unwindset f.0:3,g.1:4",
            ),
            (
                "cbmc -D N=4 '-DM=(4 * 8)' -DK=0x10u -DQUICK -DE=",
                "-DN=4 -DM=(4*8) -DK=0x10u -DQUICK -DE=",
            ),
            (
                r#"cbmc '-DTOKEN="a b"' -DKEY=4f3a --key abc --key=abc"#,
                "-DTOKEN=# -DKEY=# --key # --key #",
            ),
            ("env TOKEN=abc timeout 90 /opt/bin/cbmc --32", "--32"),
            ("./verify.sh --token 12345", ""),
            ("make -C tests/cbmc -j 8", ""),
            (
                "cargo kani -p a --harness h -j 4 -Z stubbing --default-unwind=3",
                "-Z stubbing --default-unwind 3",
            ),
            (
                "cpachecker --heap 2000M --option a.b=true --option c.d=abc",
                "--heap 2000M --option a.b=true --option c.d=#",
            ),
        ] {
            assert_eq!(of(command), options, "{command}");
        }
    }

    #[test]
    fn a_digest_tells_that_a_value_changed() {
        assert_ne!(public("-DNAME=one"), public("-DNAME=two"));
        assert_ne!(public_variant("a -key one"), public_variant("a -key two"));
        assert_eq!(public_variant("run32 cbmc --unwind 3"), "run32 cbmc --unwind 3");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_stored_text_keeps_a_secret_and_cleaning_it_again_changes_nothing(
            words in prop::collection::vec(prop::sample::select(vec![
                "cbmc", "--unwind 3", "-DT=SECRET", "-D T=SECRET", r#"-DT="a SECRET""#, "T=SECRET",
                "--key SECRET", "--key=SECRET", "-setprop a.b=SECRET", "SECRET", "--trace", "-I",
                "--bounds-check", "a.c", "/a/SECRET", "--function f",
            ]), 0..8)
        ) {
            let options = public(&words.join(" "));
            prop_assert!(!options.contains("SECRET"), "{options}");
            prop_assert_eq!(public(&options), options);
        }
    }
}
