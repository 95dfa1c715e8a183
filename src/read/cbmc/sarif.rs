//! `--sarif-result`, which lists the checks as the log does, and has no traces.

use anyhow::{Context, Result};
use percent_encoding::percent_decode_str;
use serde_sarif::sarif::{self, Sarif};

use super::check::{ListedCheck, ListedStatus, Location};
use super::results::Results;
use super::trace::Path;

/// The tool is named after the results, and so may lie beyond the `start`.
pub fn recognizes(start: &str) -> bool {
    start.trim_start().starts_with('{')
        && ["\"runs\"", "\"propertyId\"", "\"ruleIndex\""].iter().all(|key| start.contains(key))
}

pub fn read(text: &str, results: &mut Results<'_, '_>) -> Result<()> {
    let log: Sarif = serde_json::from_str(text)
        .context("CBMC's SARIF is cut short or damaged; run CBMC again")?;
    for run in log.runs {
        let driver = run.tool.driver;
        results.begin_run();
        results.name_producer(&format!(
            "{} {}",
            driver.name.to_uppercase(),
            driver.version.unwrap_or_default()
        ));
        results.begin_list();
        let checks: Vec<ListedCheck<'_>> = run.results.iter().flatten().map(check).collect();
        let has = |outcome| checks.iter().any(|check| check.outcome() == outcome);
        let last_word =
            match (has(ListedStatus::Failed), has(ListedStatus::Open) || has(ListedStatus::Moot)) {
                (true, _) => "FAILED",
                (false, true) => "INCONCLUSIVE",
                (false, false) => "SUCCESSFUL",
            };
        checks.into_iter().for_each(|check| results.add_check(check, Path::default()));
        results.end_run(last_word);
    }
    Ok(())
}

/// A message reads like `assertion n > 0 (FAILURE)`.
fn check(result: &sarif::Result) -> ListedCheck<'static> {
    let message = result.message.text.as_deref().unwrap_or_default();
    let (description, status) =
        message.trim_end_matches(')').rsplit_once(" (").unwrap_or((message, ""));
    let id = result
        .properties
        .as_ref()
        .and_then(|bag| bag.additional_properties.get("propertyId")?.as_str());
    ListedCheck {
        id: id.unwrap_or_default().to_owned().into(),
        description: description.to_owned().into(),
        status: status.to_owned().into(),
        location: result.locations.iter().flatten().next().map(location).unwrap_or_default(),
    }
}

fn location(place: &sarif::Location) -> Location<'static> {
    let physical = place.physical_location.as_ref();
    let uri = physical.and_then(|physical| physical.artifact_location.as_ref()?.uri.as_deref());
    // CBMC leaves out the files of its own library.
    let file = percent_decode_str(uri.unwrap_or("<builtin-library>").trim_start_matches("file://"));
    let function = place
        .logical_locations
        .iter()
        .flatten()
        .find_map(|logical| logical.fully_qualified_name.clone());
    Location {
        file: file.decode_utf8_lossy().into_owned().into(),
        function: function.unwrap_or_default().into(),
        line: physical.and_then(|physical| physical.region.as_ref()?.start_line?.try_into().ok()),
        ..Location::default()
    }
}
