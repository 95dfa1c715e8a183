//! Kani's results: its log in any form, its exported JSON and its SARIF. A task is a harness.

mod check;
mod harness;
mod json;
mod log;
mod playback;

use std::borrow::Cow;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::is_prose;
use super::origin::Origin;
use crate::model::output::VerifierOutput;
use crate::model::text::pattern;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OutputFormat {
    Log,
    Json,
    Sarif,
}

pub fn recognize(name: &str, start: &str) -> Option<OutputFormat> {
    static SARIF: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#""name"\s*:\s*"Kani"|"kani\.cbmc\."#));
    if start.trim_start().starts_with('{') && start.contains("\":") && !name.ends_with(".log") {
        let is_export =
            start.contains("\"harness_metadata\"") || start.contains("\"kani_version\"");
        let is_sarif = start.contains("\"runs\"")
            && SARIF.is_match(start)
            && !start.contains("\"proofwatch\"");
        return is_sarif.then_some(OutputFormat::Sarif).or(is_export.then_some(OutputFormat::Json));
    }
    (!is_prose(name) && log::recognizes(&without_colours(start))).then_some(OutputFormat::Log)
}

pub fn without_colours(log: &str) -> Cow<'_, str> {
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;]*[A-Za-z]"));
    COLOUR.replace_all(log, "")
}

pub fn read<'a>(
    text: &'a str,
    syntax: OutputFormat,
    origin: Origin<'_>,
) -> Result<Vec<VerifierOutput<'a>>> {
    let results = match syntax {
        OutputFormat::Log => log::read(text, origin.name),
        OutputFormat::Json => json::read_export(text)?,
        OutputFormat::Sarif => json::read_sarif(text)?,
    };
    Ok(results.into_iter().map(|result| result.into_output(origin)).collect())
}
