//! GitLab's Code Quality report. GitLab does its own comparison, so it gets every open finding.

use anyhow::Result;
use serde_json::json;

use super::{Report, alert, json, questions, text, words};
use crate::model::code::Place;
use crate::model::digest;

pub fn render(report: &Report) -> Result<Vec<u8>> {
    let open = report
        .diff
        .findings()
        .filter(|(_, finding)| !finding.state.is_absent() && !finding.is_hidden());
    let items = open.map(|(task, finding)| {
        let (path, line) = words::location(task, finding);
        json!({
            "description": text::one_line(&alert::message(task, finding)),
            "check_name": finding.property,
            "fingerprint": format!("{}:{}", report.presentation.category, finding.id),
            "severity": if task.expects(finding) { "info" } else { "critical" },
            "location": { "path": path, "lines": { "begin": line } },
        })
    });
    let questions = questions::all(&report.diff, str::to_owned).into_iter().map(|question| {
        let Place { file, line } = question.place;
        let digest = digest::sha256_of([file.as_str(), &line.to_string(), &question.text]);
        json!({
            "description": text::one_line(&question.text),
            "check_name": question.topic.id(),
            "fingerprint": format!("{}:{}", report.presentation.category, &digest[..12]),
            "severity": "info",
            "location": { "path": file, "lines": { "begin": line } },
        })
    });
    json::pretty(&items.chain(questions).collect::<Vec<_>>())
}
