//! JUnit XML for GitLab's test widget: a case for each task, and one for each open finding.

use std::io;

use anyhow::Result;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::text::one_line;
use super::{Report, alert, scope, words};
use crate::model::diff::FindingChange;
use crate::model::diff::TaskChange;
use crate::model::mark::MarkVerdict;
use crate::model::scope_change::Direction;
use crate::model::task::Verdict;

const OUTPUT: &str = "system-out";

struct Case<'a> {
    task: &'a TaskChange,
    name: String,
    /// The element that says why it did not pass, and its lines.
    outcome: Option<(&'static str, Vec<String>)>,
}

pub fn render(report: &Report) -> Result<Vec<u8>> {
    let cases: Vec<Case<'_>> = report.diff.tasks.iter().flat_map(cases).collect();
    let with = |element| {
        cases
            .iter()
            .filter(|case| case.outcome.as_ref().is_some_and(|outcome| outcome.0 == element))
            .count()
            .to_string()
    };
    let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    writer.create_element("testsuites").write_inner_content(|writer| {
        let name = one_line(&format!("proofwatch/{}", report.presentation.category));
        let counts = [
            ("tests", cases.len().to_string()),
            ("failures", with("failure")),
            ("errors", with("error")),
            ("skipped", with("skipped")),
        ];
        let suite = writer.create_element("testsuite").with_attribute(("name", name.as_str()));
        let suite =
            suite.with_attributes(counts.iter().map(|(name, value)| (*name, value.as_str())));
        suite
            .write_inner_content(|writer| cases.iter().try_for_each(|case| case.write(writer)))
            .map(drop)
    })?;
    let mut bytes = writer.into_inner();
    bytes.push(b'\n');
    Ok(bytes)
}

fn cases(task: &TaskChange) -> Vec<Case<'_>> {
    let name = format!("{} {}", task.key.property, task.key.variant).trim_end().to_owned();
    let open: Vec<&FindingChange> =
        task.findings.iter().filter(|finding| !finding.state.is_absent()).collect();
    let is_open_proof = task.proof.as_ref().is_some_and(|proof| !proof.state.is_absent());
    let doubt = if task.is_excused() || task.is_left_out() { "skipped" } else { "error" };
    let own = match task.run() {
        Some(run) if run.verdict == Verdict::True => Some(shortfall(task)),
        Some(run) if run.verdict == Verdict::Unknown => {
            Some(Some((doubt, vec![words::no_verdict(task, run, str::to_owned)])))
        }
        _ if task.is_weakened() => Some(shortfall(task)),
        None if let Some(reason) = &task.affected => {
            let reason = super::affected::reason(reason, str::to_owned);
            Some(Some(("skipped", vec![format!("the task was not verified, although {reason}")])))
        }
        None if is_open_proof && task.is_left_out() => {
            Some(Some((doubt, vec!["the task was left out, and is not affected".to_owned()])))
        }
        None if is_open_proof => Some(Some((doubt, vec!["the task left no result".to_owned()]))),
        _ => None,
    };
    let of_findings = open.into_iter().filter(|finding| !finding.is_hidden()).map(|finding| {
        let lines = std::iter::once(alert::message(task, finding))
            .chain(words::listing(&finding.steps))
            .collect();
        let element = if task.expects(finding) { "skipped" } else { "failure" };
        // The id outlasts renames, so GitLab does not take an old failure for a new one.
        Case { task, name: format!("{name} {}", finding.id), outcome: Some((element, lines)) }
    });
    own.map(|outcome| Case { task, name: name.clone(), outcome })
        .into_iter()
        .chain(of_findings)
        .collect()
}

/// Why a task that passes is no full proof.
fn shortfall(task: &TaskChange) -> Option<(&'static str, Vec<String>)> {
    let mut lines = Vec::new();
    if let Some(proof) = &task.proof
        && task.is_vacuous()
    {
        lines.push(words::why(task, &proof.state, str::to_owned));
    }
    let weaker = |change| format!("the proof {}", scope::clause(change, str::to_owned));
    lines.extend(task.proof_changes(Direction::Weaker).map(weaker));
    let is_accepted = task.is_excused() || task.is_marked(MarkVerdict::Weaker);
    let element = match (lines.is_empty(), is_accepted) {
        // A proof that is only edited passes, and the edit goes into the case's output.
        (true, _) => OUTPUT,
        (false, true) => "skipped",
        (false, false) => "failure",
    };
    let edited =
        |change| format!("the proof was edited: it {}", scope::clause(change, str::to_owned));
    lines.extend(task.proof_changes(Direction::Edited).map(edited));
    if task.is_proved_up_to_bound() {
        lines.push("the task is proved only up to its bound".to_owned());
    }
    (!lines.is_empty()).then_some((element, lines))
}

impl Case<'_> {
    fn write(&self, writer: &mut Writer<Vec<u8>>) -> io::Result<()> {
        let seconds =
            self.task.run().and_then(|run| run.resources.seconds()).unwrap_or(0.0).to_string();
        let (class, name) = (one_line(&self.task.key.name), one_line(&self.name));
        let attributes =
            [("classname", class.as_str()), ("name", &name), ("file", &class), ("time", &seconds)];
        let case = writer.create_element("testcase").with_attributes(attributes);
        let Some((element, lines)) = &self.outcome else { return case.write_empty().map(drop) };
        let lines: Vec<String> = lines.iter().map(|line| one_line(line)).collect();
        case.write_inner_content(|writer| {
            let message = (*element != OUTPUT).then(|| ("message", lines[0].as_str()));
            let outcome = writer.create_element(*element).with_attributes(message);
            outcome.write_text_content(BytesText::new(&lines.join("\n"))).map(drop)
        })
        .map(drop)
    }
}
