//! `--sarif-output`, which has the failed check's place and kind, and no trace.

use anyhow::{Context, Result};
use serde_sarif::sarif::Sarif;

use super::{header, is_bound, kind};
use crate::model::output::{Detail, VerifierOutput};
use crate::model::task::Verdict;
use crate::model::trace::{Calls, Step, Trace};
use crate::read::numbering::Files;

pub fn recognizes(start: &str) -> bool {
    start.trim_start().starts_with('{')
        && start.contains("\"runs\"")
        && start.contains("\"https://esbmc.org\"")
}

/// A file without a failure is no proof, and gives `None`.
pub fn read(text: &str) -> Result<Option<VerifierOutput<'static>>> {
    let log: Sarif = serde_json::from_str(text)
        .context("ESBMC's SARIF is cut short or damaged; run ESBMC again")?;
    let mut output = VerifierOutput {
        header: header(None, None),
        detail: Some(Detail::Place),
        ..VerifierOutput::default()
    };
    let mut files = Files::default();
    for run in log.runs {
        output.header.producer = run.tool.driver.version.map(|version| format!("ESBMC {version}"));
        for result in run.results.into_iter().flatten() {
            let message = result.message.text.unwrap_or_default();
            if is_bound(&message) {
                output.status = Some(format!("bound too small: {message}"));
                continue;
            }
            let place = result
                .locations
                .iter()
                .flatten()
                .find_map(|place| place.physical_location.as_ref());
            let file = place.and_then(|place| place.artifact_location.as_ref()?.uri.clone());
            let site = Step {
                file: file.as_deref().map(|file| files.number(file)),
                line: place.and_then(|place| place.region.as_ref()?.start_line?.try_into().ok()),
                is_violation: true,
                ..Step::default()
            };
            output.header.program_file = file;
            output.verdict = Verdict::False;
            let property = kind(&message).1;
            output.traces.push(Trace {
                steps: vec![site],
                calls: Calls::None,
                property,
                message: Some(message),
                ..Trace::default()
            });
        }
    }
    output.files = files.names;
    Ok(Some(output).filter(|result| result.status.is_some() || !result.traces.is_empty()))
}
