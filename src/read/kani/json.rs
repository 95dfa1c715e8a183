//! `--export-json` and `--sarif`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::check::{ListedCheck, split_name};
use super::harness::{Ending, HarnessResult};
use crate::model::warning::WarningKind;
use crate::read::scalar::JsonText;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Export<'a> {
    metadata: Metadata<'a>,
    harness_metadata: Vec<Declared>,
    verification_results: Option<Results<'a>>,
    error_details: Vec<ErrorDetail>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Metadata<'a> {
    kani_version: Option<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Declared {
    pretty_name: String,
    attributes: Attributes,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Attributes {
    should_panic: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Results<'a> {
    results: Vec<JsonResult<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct JsonResult<'a> {
    harness_id: String,
    status: String,
    duration_ms: Option<f64>,
    checks: Vec<ExportedCheck<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct ExportedCheck<'a> {
    function: JsonText<'a>,
    status: JsonText<'a>,
    description: JsonText<'a>,
    category: JsonText<'a>,
    location: Option<Location<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Location<'a> {
    file: JsonText<'a>,
    line: JsonText<'a>,
    column: JsonText<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ErrorDetail {
    harness_id: String,
    exit_status: Option<String>,
}

pub fn read_export(text: &str) -> Result<Vec<HarnessResult<'_>>> {
    let export: Export<'_> = serde_json::from_str(text)
        .context("Kani's JSON is cut short or damaged; run Kani again")?;
    let results = export.verification_results.context(
        "Kani's JSON has a layout that this proofwatch does not know; keep Kani's log in its place",
    )?;
    let troubles: FxHashMap<&str, &str> = export
        .error_details
        .iter()
        .filter_map(|detail| Some((&*detail.harness_id, detail.exit_status.as_deref()?)))
        .collect();
    let expects_panic: FxHashMap<&str, bool> = export
        .harness_metadata
        .iter()
        .map(|harness| (&*harness.pretty_name, harness.attributes.should_panic))
        .collect();
    let mut seen: FxHashMap<String, usize> = FxHashMap::default();
    let mut all = Vec::new();
    for outcome in results.results {
        let checks: Vec<ListedCheck<'_>> = outcome.checks.into_iter().map(Into::into).collect();
        let has_failure = checks.iter().any(|check| check.status.eq_ignore_ascii_case("failure"));
        let trouble = match troubles.get(&*outcome.harness_id).copied() {
            Some("timeout") => Some("TIMEOUT".to_owned()),
            Some("out_of_memory") => Some("OUT OF MEMORY".to_owned()),
            other => checks.is_empty().then(|| format!("error: {}", other.unwrap_or("no checks"))),
        };
        let namesakes =
            seen.entry(outcome.harness_id.clone()).and_modify(|count| *count += 1).or_default();
        all.push(HarnessResult {
            ending: match expects_panic.get(&*outcome.harness_id) {
                _ if outcome.status.eq_ignore_ascii_case("success") => Ending::Successful,
                Some(true) if has_failure => Ending::OtherFailure,
                Some(true) if trouble.is_none() => Ending::NoPanic,
                _ => Ending::Failed,
            },
            name: outcome.harness_id,
            namesakes: *namesakes,
            version: export.metadata.kani_version,
            seconds: outcome.duration_ms.map(|milliseconds| milliseconds / 1000.0),
            lists_every_check: !checks.is_empty(),
            checks,
            trouble,
            ..HarnessResult::default()
        });
    }
    // `--fail-fast` drops the results of the others.
    let dropped =
        export.harness_metadata.iter().filter(|harness| !seen.contains_key(&harness.pretty_name));
    all.extend(dropped.map(|harness| HarnessResult {
        name: harness.pretty_name.clone(),
        ..HarnessResult::default()
    }));
    Ok(all)
}

impl<'a> From<ExportedCheck<'a>> for ListedCheck<'a> {
    fn from(check: ExportedCheck<'a>) -> Self {
        let location = check.location.unwrap_or_default();
        Self {
            class: check.category.0,
            status: check.status.0,
            description: check.description.0,
            line: location.line.0.parse().ok(),
            column: location.column.0.parse().ok(),
            file: if location.file.0 == "unknown" { "".into() } else { location.file.0 },
            function: check.function.0,
            ..Self::default()
        }
    }
}

pub fn read_sarif(text: &str) -> Result<Vec<HarnessResult<'_>>> {
    let log: serde_sarif::sarif::Sarif = serde_json::from_str(text)
        .context("Kani's SARIF is cut short or damaged; run Kani again")?;
    let mut harnesses: BTreeMap<String, HarnessResult<'_>> = BTreeMap::new();
    for result in log.runs.into_iter().flat_map(|run| run.results).flatten() {
        let property =
            |name: &str| result.properties.as_ref()?.additional_properties.get(name)?.as_str();
        let name = property("harness").unwrap_or_default();
        ensure!(
            !name.is_empty(),
            "a result in Kani's SARIF names no harness; keep Kani's log in its place"
        );
        let harness = harnesses.entry(name.to_owned()).or_insert_with(|| HarnessResult {
            name: name.to_owned(),
            ending: Ending::Failed,
            caveat: Some(WarningKind::OnlyKaniSarif),
            ..HarnessResult::default()
        });
        let class = result.rule_id.as_deref().unwrap_or_default().trim_start_matches("kani.cbmc.");
        let place =
            result.locations.iter().flatten().find_map(|place| place.physical_location.as_ref());
        let region = place.and_then(|place| place.region.as_ref());
        let message = result.message.text.as_deref().unwrap_or_default();
        let is_error = result.level.as_ref().is_none_or(|level| level.to_string() == "error");
        match class {
            "timeout" => harness.trouble = Some("TIMEOUT".to_owned()),
            "oom" => harness.trouble = Some("OUT OF MEMORY".to_owned()),
            "failed" => harness.trouble = Some("error: CBMC failed".to_owned()),
            _ => harness.checks.push(ListedCheck {
                class: class.to_owned().into(),
                status: if is_error { "FAILURE" } else { "UNDETERMINED" }.into(),
                description: message
                    .strip_prefix(&format!("[{name}] "))
                    .unwrap_or(message)
                    .to_owned()
                    .into(),
                file: place
                    .and_then(|place| place.artifact_location.as_ref()?.uri.clone())
                    .unwrap_or_default()
                    .into(),
                line: region.and_then(|region| region.start_line?.try_into().ok()),
                column: region.and_then(|region| region.start_column?.try_into().ok()),
                function: split_name(property("propertyName").unwrap_or_default())
                    .0
                    .to_owned()
                    .into(),
                ..ListedCheck::default()
            }),
        }
    }
    Ok(harnesses.into_values().collect())
}
