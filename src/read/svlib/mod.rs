//! SV-LIB 1.0: witnesses, the responses that come before them, and scripts with a trace in them.

mod script;
mod syntax;
mod trace;

use std::sync::LazyLock;

use anyhow::{Result, bail};
use regex::Regex;

use self::script::{Clues, Script, spell};
use self::syntax::{Forest, Term, Terms};
use super::is_prose;
use super::origin::Origin;
use crate::model::output::{Header, Invariant, VerifierOutput};
use crate::model::paths;
use crate::model::property::Property;
use crate::model::task::Verdict;
use crate::model::text::pattern;
use crate::model::warning::WarningKind;

const MAX_STATUS_CHARS: usize = 300;

/// The commands of a witness have one more pair of parentheses around them than a script's.
static WITNESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\A(?:\s|;.*|(?:success|correct|incorrect|unknown|unsupported)\b)*",
        r"\((?:\s|;.*\n)*\(\s*(?:select-trace|annotate-tag|set-info|set-logic|declare-|define-)",
    ))
});
static VERDICT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\A(?:\s|;.*\n|success\b)*(?:in)?correct[ \t]*(?:\z|\n\s*(?:\z|\(|;|success\b|(?:in)?correct\b))",
    )
});

pub fn recognizes(name: &str, start: &str) -> bool {
    let is_named = name.ends_with(".svlib") || name.contains(".svlib.");
    let is_answer = || VERDICT.is_match(start) && !name.contains("expect");
    is_named && !is_stump(start) && !start.contains('\0')
        || !is_prose(name) && (WITNESS.is_match(start) || is_answer())
}

/// Whether there is nothing but comments.
pub fn is_stump(start: &str) -> bool {
    start.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with(';'))
}

/// A script with no trace in it is no result, and gives `None`.
pub fn read<'a>(text: &str, origin: Origin<'_>) -> Result<Option<VerifierOutput<'a>>> {
    let forest = Forest::parse(text, origin.limits)?;
    let commands = || forest.roots().filter_map(Term::command);
    let is_script = commands().any(|command| command.0.starts_with("define-proc"));
    let answer = forest.roots().filter_map(response).max_by_key(|answer| answer.0);
    let mut parts: Vec<(&str, Terms<'_, '_>)> = Vec::new();
    let script = if is_script {
        parts.extend(commands().filter(|command| command.0 == "select-trace"));
        if parts.is_empty() {
            return Ok(None);
        }
        let path = origin.find(origin.name).unwrap_or_else(|| paths::file_name(origin.name).into());
        Some(Script::new(path, &forest))
    } else {
        let wrapped = forest.roots().filter(|root| root.is_list() && root.command().is_none());
        if wrapped.clone().next().is_none() && answer.is_none() {
            return Ok(None);
        }
        parts.extend(wrapped.flat_map(Term::items).filter_map(Term::command));
        Script::find(&clues(&parts), origin)
    };
    build(&parts, script, answer).map(Some)
}

/// What `verify-call` printed.
fn response(term: Term<'_, '_>) -> Option<(Verdict, String)> {
    let verdict = match term.atom().or_else(|| Some(term.command()?.0))? {
        "correct" => Verdict::True,
        "incorrect" => Verdict::False,
        "unknown" | "unsupported" | "error" => Verdict::Unknown,
        _ => return None,
    };
    Some((verdict, term.spelled()))
}

fn clues<'a>(parts: &[(&str, Terms<'_, 'a>)]) -> Clues<'a> {
    let mut clues = Clues::default();
    let name =
        |mut rest: Terms<'_, 'a>| rest.next().filter(|term| term.keyword().is_none())?.atom();
    for (command, rest) in parts.iter().cloned() {
        match command {
            "annotate-tag" => clues.tags.extend(name(rest)),
            "set-info" => {
                let files = rest.attributes().filter(|(keyword, _)| *keyword == ":input-files");
                let files = files.filter_map(|(_, value)| value).flat_map(Term::descendants);
                clues.input_files.extend(files.filter_map(Term::atom));
            }
            "select-trace" => {
                for (part, rest) in rest.filter_map(Term::command) {
                    match part {
                        "entry-proc" => clues.procedures.extend(name(rest)),
                        "incorrect-annotation" => clues.tags.extend(name(rest)),
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
    clues
}

fn build<'a>(
    parts: &[(&str, Terms<'_, '_>)],
    script: Option<Script>,
    answer: Option<(Verdict, String)>,
) -> Result<VerifierOutput<'a>> {
    let program_file = script.as_ref().map(|script| script.path.clone());
    let mut witness = VerifierOutput {
        files: program_file.iter().cloned().collect(),
        header: Header {
            specification: Property::CorrectAnnotations,
            is_named_by_file: true,
            program_file: program_file
                .or_else(|| clues(parts).input_files.first().map(|file| (*file).into())),
            ..Header::default()
        },
        ..VerifierOutput::default()
    };
    let script = script.unwrap_or_default();
    for (command, rest) in parts.iter().cloned() {
        match command {
            "select-trace" => witness.traces.push(trace::read(rest, &script)?),
            "annotate-tag" => annotate(rest, &script, &mut witness),
            "set-info" => {
                let producer = rest
                    .attributes()
                    .find(|(keyword, _)| *keyword == ":producer")
                    .and_then(|(_, value)| value);
                if let Some(producer) = producer {
                    witness.header.producer =
                        Some(producer.atom().map_or_else(|| producer.spelled(), str::to_owned));
                }
            }
            _ => {}
        }
    }
    let is_proof = parts.iter().any(|part| part.0 == "annotate-tag");
    let (verdict, status) = match (witness.traces.first(), answer) {
        (Some(_), Some((Verdict::True, _))) => bail!(
            "the answer is `correct`, but the witness has a trace; keep each run's output in a file of its own"
        ),
        _ if witness.traces.iter().any(|trace| !trace.is_inconclusive) => (Verdict::False, None),
        (Some(inconclusive), _) => (Verdict::Unknown, inconclusive.message.clone()),
        (None, Some((verdict, word))) => (verdict, Some(word)),
        (None, None) if is_proof => (Verdict::True, None),
        (None, None) => bail!(
            "a witness with neither `select-trace` nor `annotate-tag` may mean either verdict; keep the verifier's `correct` or `incorrect` before it"
        ),
    };
    witness.verdict = verdict;
    witness.status = status.map(|status| status.chars().take(MAX_STATUS_CHARS).collect());
    if script.path.is_empty() && verdict == Verdict::False && !witness.traces.is_empty() {
        witness.caveats.push(WarningKind::NoScript);
    }
    Ok(witness)
}

fn annotate(mut rest: Terms<'_, '_>, script: &Script, witness: &mut VerifierOutput<'_>) {
    let Some(tag) = rest.next().and_then(Term::atom) else { return };
    let place = script.tags.get(tag);
    let located = |text| Invariant {
        scope: Some(place.map_or(tag, |place| &place.procedure).to_owned()),
        file: place.map(|_| script.path.clone()),
        line: place.map(|place| place.line),
        text,
    };
    for (keyword, value) in rest.attributes() {
        match value {
            Some(invariant) if keyword == ":invariant" => {
                witness.invariants.push(located(invariant.spelled()));
            }
            _ => witness.annotations.push(located(spell(keyword, value))),
        }
    }
}
