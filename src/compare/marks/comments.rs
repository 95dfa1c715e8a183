//! Marks in the sources: `// proofwatch: accepted, REASON` on a statement's line or just above it.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::model::diff::{Diff, FindingChange};
use crate::model::digest::sha256_of;
use crate::model::finding::Site;
use crate::model::mark::{AppliedMark, MarkRecord, MarkVerdict, Standing};
use crate::model::property::Property;
use crate::model::state::State;

const SIGN: &str = "proofwatch:";
const VERDICTS: [MarkVerdict; 3] =
    [MarkVerdict::Bug, MarkVerdict::Accepted, MarkVerdict::FalseAlarm];

/// Marks the findings that the marks file leaves alone, and records each comment like a mark.
pub fn apply(diff: &mut Diff, baseline: Option<&Diff>) {
    let known: FxHashSet<&str> = baseline
        .iter()
        .flat_map(|baseline| &baseline.marks)
        .map(|record| &*record.digest)
        .collect();
    let covered = baseline.iter().flat_map(|baseline| baseline.findings());
    let accepted: FxHashSet<_> = covered
        .filter_map(|(_, finding)| Some((&finding.mark.as_ref()?.name, kind_of(finding))))
        .collect();
    let mut records: BTreeMap<String, MarkRecord> = BTreeMap::new();
    for finding in diff.tasks.iter_mut().flat_map(|task| &mut task.findings) {
        if finding.mark.is_some() || finding.state.is_absent() {
            continue;
        }
        let site = finding.site.as_ref();
        let Some((site, (verdict, reason))) = site.zip(site.and_then(comment_at)) else { continue };
        let function = site.function.as_deref().unwrap_or_default();
        let digest = sha256_of([SIGN, function, verdict.name(), &reason])[..16].to_owned();
        let name = format!("comment-{}", &digest[..8]);
        // An old comment was written for the faults that the line had then.
        let is_new_fault = !accepted.contains(&(&name, kind_of(finding)));
        if known.contains(&*digest) && is_new_fault && finding.state == State::New {
            continue;
        }
        let says =
            AppliedMark { name, verdict, reason, status: None, link: None, tags: Vec::new() };
        let record = records.entry(digest.clone()).or_insert_with(|| MarkRecord {
            says: says.clone(),
            scope: site.position(),
            added: !known.contains(&*digest),
            standing: Standing::Applies,
            expires: None,
            covers: 0,
            digest,
        });
        record.covers += 1;
        finding.mark = Some(says);
    }
    diff.marks.extend(records.into_values());
}

fn kind_of(finding: &FindingChange) -> (Property, Vec<String>) {
    let faults = finding.description.check.iter().flat_map(|check| &check.faults);
    (finding.property.clone(), faults.map(ToString::to_string).collect())
}

fn comment_at(site: &Site) -> Option<(MarkVerdict, String)> {
    let comment = |(number, text): &(u32, String)| {
        let (code, rest) = text.split_once(SIGN)?;
        let code = code.trim_end().strip_suffix("//").or(code.trim_end().strip_suffix("/*"))?;
        // A comment after the statement above is about that statement.
        (*number == site.line || *number + 1 == site.line && code.trim().is_empty())
            .then_some(())?;
        let (word, reason) = rest.split("*/").next()?.split_once(',')?;
        let verdict = VERDICTS.into_iter().find(|verdict| verdict.name() == word.trim())?;
        Some((verdict, reason.trim().to_owned())).filter(|parsed| !parsed.1.is_empty())
    };
    site.snippet.iter().rev().find_map(comment)
}
