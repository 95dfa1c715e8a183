//! The files that go into a C program, and which of their lines do.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use regex::Regex;

use super::checkout::{Checkout, sha256_of_file};
use super::output_of;
use crate::model::command::{self, Argument};
use crate::model::digest::sha256;
use crate::model::lines::Lines;
use crate::model::text::pattern;
use crate::source::SourceTree;
use crate::store::record::Inputs;

/// The preprocessor then follows `#include` and `#if`, and copies all other text as it is.
const ONLY_DIRECTIVES: [&str; 3] = ["-E", "-fdirectives-only", "-dD"];

/// As in `# 12 "src/buf.h" 2`. The flag 3 marks a system header.
static MARKER: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^# (\d+) "(.*)"((?: \d)*)$"#));
static CONDITIONAL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\s*#\s*(if|ifn?def|elif|elifn?def|else|endif)\b"));
static INCLUDE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)^\s*#\s*include\s*["<]([^">\n]+)[">]"#));

/// For the sources that a command of `goto-cc` compiles.
#[cfg(unix)]
pub fn of_goto_cc(words: &[String], checkout: &Checkout) -> Inputs {
    let mut preprocessor = Command::new(&words[0]);
    let mut rest = words[1..].iter();
    while let Some(word) = rest.next() {
        // None of the build's files may be written again.
        if matches!(word.as_str(), "-o" | "-MF" | "-MT" | "-MQ" | "--function") {
            rest.next();
        } else if !["-o", "-M", "-Wp,-M", "-Werror"].iter().any(|flag| word.starts_with(flag))
            && !matches!(word.as_str(), "-c" | "-S")
            && !super::checkout::is_goto_binary(word)
        {
            preprocessor.arg(word);
        }
    }
    by_preprocessor(preprocessor, words, checkout)
}

/// For the sources that CBMC compiles itself, with the C compiler's preprocessor.
pub fn of_cbmc(words: &[String], checkout: &Checkout) -> Inputs {
    let mut preprocessor = Command::new("gcc");
    preprocessor.arg("-D__CPROVER__");
    for argument in command::arguments(&words[1..]) {
        match argument {
            Argument::Source(file) => preprocessor.arg(file),
            Argument::Other("--32" | "--ILP32") => preprocessor.arg("-m32"),
            Argument::Other("--unsigned-char") => preprocessor.arg("-funsigned-char"),
            Argument::Other("--c89") => preprocessor.arg("-std=gnu89"),
            Argument::Other("--c99") => preprocessor.arg("-std=gnu99"),
            other => preprocessor.args(other.for_preprocessor(str::to_owned)),
        };
    }
    by_preprocessor(preprocessor, words, checkout)
}

fn by_preprocessor(mut preprocessor: Command, words: &[String], checkout: &Checkout) -> Inputs {
    let arguments = command::arguments(&words[1..]);
    let source = |argument: &Argument<'_>| match argument {
        Argument::Source(file) => Some(PathBuf::from(file)),
        _ => None,
    };
    let sources: Vec<PathBuf> = arguments.iter().filter_map(source).collect();
    if sources.is_empty() {
        return Inputs::default();
    }
    let Some(output) = output_of(preprocessor.args(ONLY_DIRECTIVES), None) else {
        return by_includes(sources, words, checkout);
    };
    // Two spellings of a path may lead to one file.
    let mut kept: BTreeMap<String, BTreeSet<u32>> = BTreeMap::new();
    for (file, lines) in kept_lines(&String::from_utf8_lossy(&output)) {
        kept.entry(checkout.name_of(file)).or_default().extend(lines);
    }
    let mut inputs = Inputs::default();
    for (name, kept) in kept {
        let Ok(bytes) = std::fs::read(checkout.path_of(&name)) else { continue };
        let dropped = dropped_lines(&String::from_utf8_lossy(&bytes), &kept);
        if dropped != Lines::default() {
            inputs.dropped_lines.insert(name.clone(), dropped.to_string());
        }
        inputs.sources.insert(name, sha256(bytes));
    }
    // A `.i` file is not preprocessed again.
    let hashed = |file: &PathBuf| Some((checkout.name_of(file), sha256_of_file(file)?));
    inputs.sources.extend(sources.iter().filter_map(hashed));
    inputs
}

/// For each file but the system's headers, the lines of it that a preprocessor's output has.
fn kept_lines(output: &str) -> BTreeMap<&str, BTreeSet<u32>> {
    let mut kept: BTreeMap<&str, BTreeSet<u32>> = BTreeMap::new();
    let (mut file, mut number) = (None, 0);
    for line in output.lines() {
        if let Some(marker) = line.starts_with("# ").then(|| MARKER.captures(line)).flatten() {
            let (_, [first, name, flags]) = marker.extract();
            // The `#include` that leads into a header is on the line that was next.
            if let Some(includer) = file
                && flags.starts_with(" 1")
            {
                kept.entry(includer).or_default().insert(number);
            }
            let is_system = flags.contains('3') && name.starts_with('/') || name.starts_with('<');
            file = (!is_system).then_some(name);
            number = first.parse().unwrap_or_default();
            if !is_system {
                kept.entry(name).or_default();
            }
            continue;
        }
        if let Some(file) = file
            && !line.trim().is_empty()
        {
            kept.entry(file).or_default().insert(number);
        }
        number += 1;
    }
    kept
}

/// The conditional directives of `text`, and each stretch between two of them of which no line
/// was `kept`.
fn dropped_lines(text: &str, kept: &BTreeSet<u32>) -> Lines {
    let mut dropped = Vec::new();
    let mut stretch_start = None;
    let mut lines = text.lines().zip(1..);
    while let Some((line, number)) = lines.next() {
        // A `#line` makes the output's numbers those of another file.
        if line.trim_start().starts_with("#line") || MARKER.is_match(line) {
            return Lines::default();
        }
        // What looks like a directive inside a comment is kept.
        if !CONDITIONAL.is_match(line) || kept.contains(&number) {
            continue;
        }
        if let Some(start) = stretch_start
            && kept.range(start..number).next().is_none()
        {
            dropped.extend(start..number);
        }
        let (mut directive, mut last) = (line.to_owned(), number);
        while (directive.ends_with('\\') || directive.rfind("/*") > directive.rfind("*/"))
            && let Some((more, number)) = lines.next()
        {
            (directive, last) = (directive + " " + more, number);
        }
        dropped.extend(number..=last);
        stretch_start = Some(last + 1);
    }
    dropped.into_iter().collect()
}

/// Without a preprocessor: the files that a command names, `more` of them, and each header that
/// an `#include` in those leads to, in any branch.
pub fn by_includes(more: Vec<PathBuf>, words: &[String], checkout: &Checkout) -> Inputs {
    let (mut pending, mut folders) = (more, Vec::new());
    for argument in command::arguments(&words[1..]) {
        match argument {
            Argument::Source(path) | Argument::Other(path) => pending.push(path.into()),
            Argument::Path { flag: "-include", path } => pending.push(path.into()),
            Argument::Path { path, .. } => folders.push(Path::new(path)),
            _ => {}
        }
    }
    let mut inputs = Inputs { is_guessed: true, ..Inputs::default() };
    while let Some(path) = pending.pop() {
        let name = checkout.name_of(&path);
        if inputs.sources.contains_key(&name) || !path.is_file() {
            continue;
        }
        let Ok(bytes) = std::fs::read(&path) else { continue };
        for include in INCLUDE.captures_iter(&String::from_utf8_lossy(&bytes)) {
            let searched = path.parent().into_iter().chain(folders.iter().copied());
            pending.extend(
                searched.map(|folder| folder.join(&include[1])).find(|file| file.is_file()),
            );
        }
        inputs.sources.insert(name, sha256(bytes));
    }
    inputs
}

/// A build may compile a copy of a source, to make its static functions visible. The result is then
/// about the original too, and is stale once that changes.
pub fn add_originals(inputs: &mut Inputs, tree: &SourceTree) {
    let sources = inputs.sources.keys().filter(|name| command::is_source(name));
    let copies: Vec<(String, String)> =
        sources.filter_map(|copy| Some((copy.clone(), tree.original_of(copy)?))).collect();
    for (copy, original) in copies {
        let Some(hash) = sha256_of_file(tree.root().join(&original)) else { continue };
        let dropped = inputs.dropped_lines.get(&copy).cloned();
        inputs.dropped_lines.extend(dropped.map(|lines| (original.clone(), lines)));
        inputs.sources.entry(original).or_insert(hash);
    }
}

/// Adds what went into another part of the program. A line counts if either part has it.
pub fn merge(inputs: &mut Inputs, mut other: Inputs) {
    for (name, hash) in other.sources {
        let dropped = other.dropped_lines.remove(&name);
        let dropped = match (inputs.sources.contains_key(&name), inputs.dropped_lines.remove(&name))
        {
            (true, Some(known)) => dropped.map(|dropped| {
                let lines = |text: &str| text.parse::<Lines>().unwrap_or_default();
                lines(&known).shared_with(&lines(&dropped)).to_string()
            }),
            (true, None) => None,
            (false, _) => dropped,
        };
        inputs.dropped_lines.extend(dropped.map(|dropped| (name.clone(), dropped)));
        // If a file was compiled in two states, at least one result is stale. An empty hash fits
        // neither state.
        let known = inputs.sources.entry(name).or_insert_with(|| hash.clone());
        if *known != hash {
            known.clear();
        }
    }
    inputs.is_guessed |= other.is_guessed;
    other.build.retain(|step| !inputs.build.contains(step));
    inputs.build.append(&mut other.build);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dropped(text: &str, output: &str) -> String {
        dropped_lines(text, &kept_lines(&format!("# 1 \"a.c\"\n{output}"))["a.c"]).to_string()
    }

    #[test]
    fn directives_and_the_branches_that_were_not_taken_are_dropped() {
        for (text, output, lines) in [
            ("a\n#ifdef X\nb\n#else\nc\n#endif\nd\n", "a\n\n\n\nc\n\nd\n", "2-4,6"),
            (
                "#if A && \\\n B\nb\n#endif /* A &&\n B */\nd\n",
                "# 3 \"a.c\"\nb\n\n\nd\n",
                "1-2,4-5",
            ),
            ("#if 1\n#define M \\\n 4\n#endif\n", "\n#define M 4\n", "1,4"),
            ("#if 1\n#include \"h.h\"\n#endif\n", "\n# 1 \"h.h\" 1\n# 3 \"a.c\" 2\n", "1,3"),
            ("/*\n#if 0\n*/\na\n", "/*\n#if 0\n*/\na\n", ""),
            ("#if 1\n#line 90\na\n#endif\n", "# 90 \"a.c\"\na\n", ""),
        ] {
            assert_eq!(dropped(text, output), lines, "{text}");
        }
    }

    #[test]
    fn a_line_counts_if_any_source_compiled_it() {
        let header = |dropped: &str| Inputs {
            sources: [("h.h".to_owned(), "00".to_owned())].into(),
            dropped_lines: [("h.h".to_owned(), dropped.to_owned())].into(),
            ..Inputs::default()
        };
        let mut inputs = header("1-3,5");
        merge(&mut inputs, header("1,3-5"));
        assert_eq!(inputs.dropped_lines["h.h"], "1,3,5");
    }
}
