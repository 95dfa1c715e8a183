//! Ids, and the hashes by which GitHub tells alerts apart.

use rustc_hash::{FxHashMap, FxHashSet};

use super::task::PairedTask;
use crate::model::diff::TaskChange;
use crate::model::digest;
use crate::model::finding::Finding;
use crate::model::finding_name::ID_LENGTH;
use crate::model::state::State;
use crate::model::task::TaskKey;
use crate::store::v1::fingerprint;

/// Thousands of twins would take quadratic time if they all tried the same ids. So after this many
/// tries, the name of a twin's witness goes into the next.
const MAX_SHARED_TRIES: usize = 8;

/// For each task, the ids of its findings that match none of the `earlier` tasks'. Findings come in
/// a fixed order, so twins are told apart the same way every time.
pub fn for_new_findings(tasks: &[PairedTask<'_>], earlier: &[&TaskChange]) -> Vec<Vec<String>> {
    let known = earlier.iter().flat_map(|task| task.open_findings());
    let taken = known.map(|finding| finding.id.clone()).collect();
    let mut ids = Ids { taken, last_tries: FxHashMap::default() };
    let ids_of = |task: &PairedTask<'_>| {
        let findings = task.result.findings.iter().zip(&task.matches);
        let new = findings.filter(|(_, found)| found.is_none());
        new.map(|(finding, _)| ids.take(finding, &task.result.key)).collect()
    };
    tasks.iter().map(ids_of).collect()
}

struct Ids {
    taken: FxHashSet<String>,
    /// The last number that was tried for each fingerprint and witness. An identical finding goes
    /// on counting from there.
    last_tries: FxHashMap<(String, String), (String, usize)>,
}

impl Ids {
    fn take(&mut self, finding: &Finding, task: &TaskKey) -> String {
        let witness = finding.representative.as_ref().map_or("", |address| &address.witness);
        let fingerprint = fingerprint::of_finding(&finding.description, task);
        let key = (fingerprint.clone(), witness.to_owned());
        let (candidate, tries) = self.last_tries.entry(key).or_insert((fingerprint, 0));
        while !self.taken.insert(candidate[..ID_LENGTH].to_owned()) {
            *tries += 1;
            let salt = if *tries > MAX_SHARED_TRIES { witness } else { "" };
            *candidate = digest::sha256_of([candidate.as_str(), salt]);
        }
        candidate[..ID_LENGTH].to_owned()
    }
}

/// Of the findings on one line, the one that was there first keeps GitHub's own hash.
pub fn separate_alerts(tasks: &mut [TaskChange]) {
    let findings = tasks.iter_mut().flat_map(|task| &mut task.findings);
    let mut open: Vec<_> =
        findings.filter(|finding| !finding.state.is_absent() && !finding.shares_line).collect();
    open.sort_by_key(|finding| finding.state == State::New);
    let mut taken = FxHashSet::default();
    for finding in open {
        if let Some(site) = &finding.site {
            let alert = (finding.property.clone(), site.file.clone(), site.line_hash.clone());
            finding.shares_line = !taken.insert(alert);
        }
    }
}
