//! For findings that matched nothing: the other run's nearest candidate, and how it differs.

use crate::model::description::{Description, Goal};
use crate::model::diff::FindingChange;
use crate::model::diff::TaskChange;
use crate::model::state::{Matching, State};

/// Candidates beyond this many are not looked at, so that the time stays linear.
const MAX_CANDIDATES: usize = 100;

pub fn record(mut task: TaskChange) -> TaskChange {
    let is_new = |finding: &&FindingChange| finding.state == State::New;
    let new: Vec<&FindingChange> =
        task.findings.iter().filter(is_new).take(MAX_CANDIDATES).collect();
    let old: Vec<&FindingChange> =
        task.findings.iter().filter(|finding| !is_new(finding)).take(MAX_CANDIDATES).collect();
    let nearest = |finding: &FindingChange| {
        let candidates = match finding.state {
            State::New => &old,
            State::Unchanged => return finding.matching.clone(),
            _ => &new,
        };
        let other = candidates
            .iter()
            .rev()
            .max_by_key(|other| closeness(&finding.description, &other.description))?;
        Some(Matching::Nearest {
            id: other.id.clone(),
            difference: difference(&finding.description, other),
        })
    };
    let matchings: Vec<_> = task.findings.iter().map(nearest).collect();
    for (finding, matching) in task.findings.iter_mut().zip(matchings) {
        finding.matching = matching;
    }
    task
}

fn closeness(a: &Description, b: &Description) -> (bool, bool, usize) {
    let sites = a.site().zip(b.site());
    let shared_calls =
        a.call_path().into_iter().zip(b.call_path()).take_while(|names| names.0 == names.1).count();
    (
        sites.is_some_and(|sites| sites.0.text == sites.1.text),
        sites.is_some_and(|sites| sites.0.function == sites.1.function),
        shared_calls,
    )
}

fn difference(own: &Description, finding: &FindingChange) -> String {
    let other = &finding.description;
    let Some((site, other_site)) = own.site().zip(other.site()) else {
        return "one of the two has no position".to_owned();
    };
    let hints = |description: &Description| {
        description
            .routes
            .iter()
            .map(|route| (route.to, route.text.clone()))
            .filter(|route| route.0 != Goal::Site || !route.1.is_empty())
            .collect::<Vec<_>>()
    };
    if !own.property.agrees_with(&other.property) {
        format!("it violates {}", other.property)
    } else if site.text != other_site.text {
        format!("its site is `{}`", other_site.text)
    } else if own.call_path() != other.call_path() {
        format!("it is reached by {}", other.call_path().join(" > "))
    } else if hints(own) != hints(other) {
        "it has other hints".to_owned()
    } else if own.projection != other.projection {
        "its converted trace differs".to_owned()
    } else if finding.state == State::Unchanged {
        "it reads the same, but another finding fits it better".to_owned()
    } else {
        "it reads the same, but its site, a call or a hint is at another place in its function"
            .to_owned()
    }
}
