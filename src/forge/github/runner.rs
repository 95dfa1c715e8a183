//! What a step tells the Actions runner without a token: summary, annotations and outputs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::OpenOptions;
use std::io::Write;

use anyhow::Context;

use crate::forge::outcome::{Finding, Location, Outcome};
use crate::forge::{log, variable};
use crate::output::text::terminal;
use crate::output::words::count;

/// The runner drops a step's further annotations of one level.
const ANNOTATIONS_PER_LEVEL: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Error,
    Warning,
    Notice,
}

pub fn is_present() -> bool {
    variable("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

pub fn report(outcome: &Outcome, summary: &str) -> anyhow::Result<()> {
    append("GITHUB_OUTPUT", &outputs(outcome))?;
    append("GITHUB_STEP_SUMMARY", &format!("{summary}\n"))?;
    for annotation in annotations(outcome) {
        log::output(&annotation);
    }
    Ok(())
}

/// A workflow command that shows `message` as an annotation.
pub fn command(level: Level, properties: &[(&str, &str)], message: &str) -> String {
    let escape = |text: &str| terminal(text).replace('%', "%25");
    let properties: Vec<_> = properties
        .iter()
        .map(|(name, value)| {
            format!("{name}={}", escape(value).replace(':', "%3A").replace(',', "%2C"))
        })
        .collect();
    let level = match level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Notice => "notice",
    };
    format!("::{level} {}::{}", properties.join(","), escape(message))
}

fn outputs(outcome: &Outcome) -> String {
    let counts = &outcome.counts;
    format!(
        "new={}\nabsent={}\nundecided={}\nproofs-lost={}\nproofs-weakened={}\nchanged={}\nfailed={}\ncomplete={}\n",
        counts.new,
        counts.absent,
        counts.undecided,
        counts.proofs_lost,
        counts.proofs_weakened,
        outcome.changed,
        outcome.failed,
        outcome.complete
    )
}

struct Annotation<'a> {
    level: Level,
    place: Option<(&'a str, u64)>,
    title: String,
    message: String,
}

/// One for each cause, since that line is the one in the diff. Then one for each other faulty line,
/// however many tasks reach it, and one for each weaker proof, unreached change and missed mutant.
fn annotations(outcome: &Outcome) -> Vec<String> {
    let of_new = if outcome.failed { Level::Error } else { Level::Warning };
    let highlighted = outcome.findings.iter().filter(|finding| finding.highlight);
    let mut unexplained: BTreeMap<&str, &Finding> =
        highlighted.map(|finding| (&*finding.id, finding)).collect();
    let mut all = Vec::new();
    for cause in &outcome.causes {
        let Some(place) = cause.location.as_ref().and_then(Location::place) else { continue };
        let caused: Vec<&Finding> =
            cause.findings.iter().filter_map(|id| unexplained.remove(&**id)).collect();
        let Some(first) = caused.first() else { continue };
        let site =
            first.place().map(|(file, line)| format!(" at {file}:{line}")).unwrap_or_default();
        let title = format!("proofwatch: this change breaks {}", count(caused.len(), "check"));
        let message = format!("{}{site}, task {} (id {})", first.title, first.task, first.id);
        all.push(Annotation { level: of_new, place: Some(place), title, message });
    }
    let mut others: Vec<_> = outcome
        .findings
        .iter()
        .filter(|finding| finding.highlight && unexplained.contains_key(&*finding.id))
        .collect();
    others.sort_by_key(|finding| !finding.is_new());
    let mut seen = BTreeSet::new();
    others.retain(|finding| {
        finding.place().is_none() || seen.insert((finding.place(), &finding.title, &finding.state))
    });
    all.extend(others.into_iter().map(|finding| Annotation {
        level: if finding.is_new() { of_new } else { Level::Warning },
        place: finding.place(),
        title: format!("proofwatch: {} finding", finding.state),
        message: format!("{}, task {} (id {})", finding.title, finding.task, finding.id),
    }));
    let weakened = outcome.proofs.iter().filter_map(|proof| Some((proof, proof.weakened.first()?)));
    all.extend(weakened.map(|(proof, weakening)| Annotation {
        level: Level::Warning,
        place: weakening.location.as_ref().and_then(Location::place),
        title: "proofwatch: weaker proof".to_owned(),
        message: format!("{} {}", proof.task, weakening.message),
    }));
    let unreached = outcome.change.unreached.iter().filter(|statement| statement.highlight);
    all.extend(unreached.map(|statement| Annotation {
        level: Level::Notice,
        place: statement.location.place(),
        title: "proofwatch: unreached change".to_owned(),
        message: format!("No proof reaches this changed line of {}", statement.function),
    }));
    let mut missed: Vec<_> =
        outcome.mutants.iter().filter(|mutant| mutant.outcome == "missed").collect();
    missed.dedup_by_key(|mutant| mutant.location.place());
    all.extend(missed.into_iter().map(|mutant| Annotation {
        level: Level::Notice,
        place: mutant.location.place(),
        title: "proofwatch: missed mutant".to_owned(),
        message: format!(
            "No proof notices if `{}` becomes `{}`",
            mutant.original, mutant.replacement
        ),
    }));
    let of_level = |level: Level| {
        all.iter().filter(move |annotation| annotation.level == level).take(ANNOTATIONS_PER_LEVEL)
    };
    [Level::Error, Level::Warning, Level::Notice]
        .into_iter()
        .flat_map(of_level)
        .map(Annotation::command)
        .collect()
}

impl Annotation<'_> {
    fn command(&self) -> String {
        let place = self.place.map(|(file, line)| (file, line.to_string()));
        let mut properties = Vec::new();
        if let Some((file, line)) = &place {
            properties.extend([("file", *file), ("line", line)]);
        }
        properties.push(("title", &self.title));
        command(self.level, &properties, &self.message)
    }
}

fn append(name: &str, text: &str) -> anyhow::Result<()> {
    let Some(path) = variable(name) else {
        return Ok(());
    };
    let file = OpenOptions::new().create(true).append(true).open(&path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {name}, {path}"))
}
