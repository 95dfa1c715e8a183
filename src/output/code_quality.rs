//! GitLab's Code Quality report. GitLab does its own comparison, so it gets every open finding.

use anyhow::Result;
use serde_json::json;

use super::{Report, alert, json, text, words};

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
    json::pretty(&items.collect::<Vec<_>>())
}
