//! Which commands of a CI job's shell script run proofs.

use super::VerifierChoice;
use crate::model::paths;
use crate::model::text::decode;
use crate::source::SourceTree;

/// How many scripts or recipes may lie between a job and its verifier.
const MAX_DEPTH: usize = 3;
/// The words that may stand before a command without being one.
const PREFIXES: [&str; 12] =
    ["if", "then", "else", "elif", "do", "!", "{", "time", "exec", "env", "nice", "timeout"];
const INTERPRETERS: [&str; 4] = ["sh", "bash", "python", "python3"];
const BUILD_TOOLS: [&str; 7] = ["make", "gmake", "just", "task", "ninja", "ctest", "cmake"];

pub struct ProofCommand<'a> {
    /// The command, from the program's name on.
    pub text: &'a str,
    pub verifier: VerifierChoice,
}

pub fn proof_commands<'a>(script: &'a str, tree: &SourceTree) -> Vec<ProofCommand<'a>> {
    commands_within(script, tree, MAX_DEPTH)
}

fn commands_within<'a>(script: &'a str, tree: &SourceTree, depth: usize) -> Vec<ProofCommand<'a>> {
    let proof = |text| Some(ProofCommand { text, verifier: verifier_of(text, tree, depth)? });
    simple_commands(script).into_iter().map(without_prefixes).filter_map(proof).collect()
}

/// Splits at line ends, pipes, `;`, `&&` and parentheses, unless they are quoted or in GitHub's
/// `${{ … }}`.
fn simple_commands(script: &str) -> Vec<&str> {
    let (mut commands, mut start, mut index) = (Vec::new(), 0, 0);
    let bytes = script.as_bytes();
    while index < bytes.len() {
        let through = |end: &str| {
            let rest = memchr::memmem::find(&bytes[index + 1..], end.as_bytes());
            rest.map_or(bytes.len(), |length| index + length + end.len())
        };
        match bytes[index..] {
            [b'\\', ..] => index += 1,
            [b'$', b'{', b'{', ..] => index = through("}}"),
            [b'"', ..] => index = through("\""),
            [b'\'', ..] => index = through("'"),
            [b'#', ..] if index == 0 || bytes[index - 1].is_ascii_whitespace() => {
                commands.push(&script[start..index]);
                index = through("\n");
                start = (index + 1).min(bytes.len());
            }
            [b'\n' | b';' | b'|' | b'&' | b'(' | b')', ..] => {
                commands.push(&script[start..index]);
                start = index + 1;
            }
            _ => {}
        }
        index += 1;
    }
    commands.push(&script[start..]);
    commands
}

/// `cargo kani` for `RUSTFLAGS="-A a" timeout 10m cargo kani`.
fn without_prefixes(mut command: &str) -> &str {
    loop {
        command =
            command.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '\\');
        let mut is_quoted = false;
        let ends_word = |letter: char| {
            is_quoted ^= matches!(letter, '"' | '\'');
            letter.is_whitespace() && !is_quoted
        };
        let word = command.split(ends_word).next().unwrap_or_default();
        let is_prefix = PREFIXES.contains(&word)
            || word.contains('=')
            || word.starts_with(|letter: char| letter.is_ascii_digit() || letter == '-');
        if !is_prefix {
            return command.trim_end();
        }
        command = &command[word.len()..];
    }
}

fn verifier_of(command: &str, tree: &SourceTree, depth: usize) -> Option<VerifierChoice> {
    let words = command.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
    let mut words: Vec<&str> = words.filter(|word| !word.starts_with(['+', '\\'])).collect();
    if INTERPRETERS.contains(words.first()?) {
        words.drain(..words.iter().skip(1).position(|word| !word.starts_with('-'))? + 1);
    }
    let only_prepares = |word: &&str| {
        matches!(*word, "--version" | "-V" | "--help" | "--only-codegen" | "--no-codegen")
    };
    if words.iter().any(only_prepares) {
        return None;
    }
    match (paths::file_name(words[0]), &words[1..]) {
        ("cargo", ["kani", rest @ ..]) | ("cargo-kani", rest) | ("kani", rest @ [_, ..]) => {
            let verifies = !matches!(rest.first(), Some(&("setup" | "list" | "playback")));
            verifies.then_some(VerifierChoice::Kani)
        }
        ("cbmc" | "jbmc", [_, ..]) | ("run-cbmc-proofs.py", _) => Some(VerifierChoice::Cbmc),
        // The starter kit's workflow takes its command from a file of settings.
        ("${{", ["env.RUN_CBMC_PROOFS_COMMAND", ..]) => Some(VerifierChoice::Cbmc),
        ("cargo", ["xtask" | "make", targets @ ..]) => named_in(targets),
        (tool, targets) if BUILD_TOOLS.contains(&tool) => {
            named_in(targets).or_else(|| in_recipe(targets, tree, depth.checked_sub(1)?))
        }
        _ => in_script(&words, tree, depth.checked_sub(1)?),
    }
}

/// As in `make cbmc` or `ctest -L cbmc`, but not in `make install-kani` or `cmake -DCBMC=ON`.
fn named_in(words: &[&str]) -> Option<VerifierChoice> {
    let words = words.iter().filter(|word| !word.starts_with('-') && !word.contains('='));
    let text = words.copied().collect::<Vec<_>>().join(" ").to_ascii_lowercase();
    if ["install", "setup", "clean"].iter().any(|word| text.contains(word)) {
        return None;
    }
    let signs = [("kani", VerifierChoice::Kani), ("cbmc", VerifierChoice::Cbmc)];
    signs.into_iter().find(|(name, _)| text.contains(name)).map(|(_, verifier)| verifier)
}

fn in_recipe(targets: &[&str], tree: &SourceTree, depth: usize) -> Option<VerifierChoice> {
    let starts_recipe = |line: &str| {
        line.contains(':')
            && line.split([':', ' ']).next().is_some_and(|name| targets.contains(&name))
    };
    let in_file = |file: &String| {
        let text = decode(&tree.read(file)?).into_owned();
        let lines = text.lines().skip_while(|line| !starts_recipe(line)).skip(1);
        let recipe = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t']));
        let recipe: Vec<&str> =
            recipe.map(|line| line.trim_start().trim_start_matches(['@', '-'])).collect();
        let recipe = recipe.join("\n").replace("$(CBMC)", "cbmc").replace("$(CARGO)", "cargo");
        Some(commands_within(&recipe.replace("$(MAKE)", "make"), tree, depth).first()?.verifier)
    };
    tree.files_named(|name| matches!(name, "Makefile" | "justfile" | "Justfile"))
        .iter()
        .find_map(in_file)
}

/// A script with arguments may have other jobs too, as `tests lint` has beside `tests cbmc`.
fn in_script(words: &[&str], tree: &SourceTree, depth: usize) -> Option<VerifierChoice> {
    let is_about_proofs = |word: &&str| ["proof", "verif"].iter().any(|sign| word.contains(sign));
    if words.len() > 1 && named_in(words).is_none() && !words.iter().any(is_about_proofs) {
        return None;
    }
    let in_file = |file: &String| {
        let text = decode(&tree.read(file)?).into_owned();
        if !file.ends_with(".py") && !text.lines().next()?.contains("python") {
            return Some(commands_within(&text, tree, depth).first()?.verifier);
        }
        let text = text.replace('\'', "\"");
        let signs = [
            (r#""cargo", "kani""#, VerifierChoice::Kani),
            ("run-cbmc-proofs.py", VerifierChoice::Cbmc),
            (r#"["cbmc""#, VerifierChoice::Cbmc),
        ];
        signs.into_iter().find(|(sign, _)| text.contains(sign)).map(|(_, verifier)| verifier)
    };
    // The job may have changed its folder, or put the script on its PATH.
    let namesakes = || tree.files_named(|name| name == paths::file_name(words[0]));
    let path = paths::normalize(words[0]);
    if tree.contains(&path) { in_file(&path) } else { namesakes().iter().find_map(in_file) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_commands_that_run_proofs_are_found() {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in [
            ("Makefile", "lint:\n\ttidy\nprove: all\n\t@$(CBMC) a.c\n"),
            ("check.sh", "#!/bin/sh\n# It's quick.\ncargo kani\n"),
            ("tests", "#!/usr/bin/env python3\nrun(['./run-cbmc-proofs.py'])\n"),
            ("loop.sh", "./loop.sh\n"),
        ] {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let tree = SourceTree::open(folder.path()).unwrap();
        for (script, expected) in [
            ("cargo install kani-verifier && cargo kani setup; cargo kani --version", &[][..]),
            ("cargo kani --only-codegen\necho 'a; cargo kani' # cbmc a.c", &[]),
            (
                "cd a && A=\"b c\" timeout 9m cargo +stable kani -p b | tee log",
                &["cargo +stable kani -p b"],
            ),
            (
                "for h in a b; do cargo kani \\\n --harness $h; done",
                &["cargo kani \\\n --harness $h"],
            ),
            (
                "cargo kani ${{ a || b }}\n(cd p; python3 run-cbmc-proofs.py)",
                &["cargo kani ${{ a || b }}", "python3 run-cbmc-proofs.py"],
            ),
            ("make lint; make install-cbmc; cmake -DCBMC=ON .; make prove", &["make prove"]),
            (
                "./loop.sh; tests lint; tests cbmc; bash ./check.sh",
                &["tests cbmc", "bash ./check.sh"],
            ),
            ("echo \"é\\é '", &[]),
        ] {
            let found = proof_commands(script, &tree);
            assert_eq!(found.iter().map(|command| command.text).collect::<Vec<_>>(), expected);
        }
    }
}
