//! CBMC's own results: `--json-ui`, `--xml-ui` and the ordinary log. JBMC writes the same.

mod check;
mod choices;
mod explanation;
mod faults;
mod goals;
mod java;
mod json;
mod log;
mod memory;
mod places;
mod results;
mod sarif;
mod trace;
pub mod warnings;
mod xml;

use std::borrow::Cow;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use self::results::Results;
use super::origin::Origin;
use super::{Document, is_prose};
use crate::model::text::pattern;

static JSON_START: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)^[ \t]*\[\s*\{\s*"program"\s*:\s*"[CJ]BMC"#));
static XML_START: LazyLock<Regex> = LazyLock::new(|| pattern(r"<cprover>"));

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OutputFormat {
    Json,
    Xml,
    Log,
    Sarif,
    StandardError,
}

pub fn recognize(name: &str, start: &str) -> Option<OutputFormat> {
    let is_early = |at: usize| at == 0 || !is_prose(name) && is_preamble(&start[..at]);
    let starts = |pattern: &Regex| pattern.find(start).is_some_and(|found| is_early(found.start()));
    let is_stump = |extension: &str, beginning: &str| {
        let is_named = matches!(name.strip_suffix(extension), Some("cbmc" | "result"));
        is_named && beginning.starts_with(&start.split_whitespace().collect::<String>())
    };
    // A run that is killed early leaves next to nothing, and then only the name tells.
    if starts(&JSON_START) || is_stump(".json", r#"[{"program":"CBMC"#) {
        Some(OutputFormat::Json)
    } else if starts(&XML_START)
        || is_stump(".xml", r#"<?xmlversion="1.0"encoding="UTF-8"?><cprover>"#)
    {
        Some(OutputFormat::Xml)
    } else if sarif::recognizes(start) {
        Some(OutputFormat::Sarif)
    } else if !is_prose(name) && log::recognizes(start) {
        Some(OutputFormat::Log)
    } else {
        warnings::is_standard_error(name).then_some(OutputFormat::StandardError)
    }
}

/// Chatter or an XML declaration, and not the start of a document that quotes CBMC's output.
fn is_preamble(text: &str) -> bool {
    let is_own_line = text.trim_end_matches([' ', '\t']).ends_with(['\n', '>']);
    let is_document = text.trim_start().starts_with(['{', '[']) && text.contains("\":");
    text.trim().is_empty() || is_own_line && !is_document
}

pub fn read<'a>(text: &'a str, syntax: OutputFormat, origin: Origin<'_>) -> Result<Document<'a>> {
    let mut results = Results::new(origin);
    match syntax {
        OutputFormat::Json => {
            runs(text, &JSON_START).try_for_each(|run| json::read(run, &mut results))?;
        }
        OutputFormat::Xml => {
            runs(text, &XML_START).try_for_each(|run| xml::read(run, &mut results))?;
        }
        OutputFormat::Log => log::read(text, &mut results),
        OutputFormat::Sarif => sarif::read(text, &mut results)?,
        OutputFormat::StandardError => return Ok(Document::Companions(vec![warnings::read(text)])),
    }
    results.finish(matches!(syntax, OutputFormat::Log | OutputFormat::Sarif))
}

/// CBMC copies the control characters of a message into its JSON, where they are not allowed.
pub fn without_control_characters(json: &str) -> Cow<'_, str> {
    static CONTROL: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\x00-\x08\x0b\x0c\x0e-\x1f]"));
    CONTROL.replace_all(json, "\u{fffd}")
}

/// A script may append one run to another.
fn runs<'a>(text: &'a str, start: &Regex) -> impl Iterator<Item = &'a str> {
    let mut starts = start.find_iter(text).map(|found| found.start()).peekable();
    std::iter::from_fn(move || {
        let from = starts.next()?;
        Some(&text[from..starts.peek().copied().unwrap_or(text.len())])
    })
}
