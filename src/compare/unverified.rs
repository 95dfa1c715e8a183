//! Whether a task that is still without a verdict leaves something else unverified.

use crate::model::unverified::{Change, Unverified, Way};
use crate::source::c::tokens;

pub fn compare(mut now: Unverified, before: Option<&Unverified>) -> Unverified {
    let is_same =
        before.is_some_and(|before| before.extent == now.extent && before.digest == now.digest);
    let earlier: Vec<&Way> =
        before.iter().flat_map(|before| before.ways.iter().chain(&before.assumptions)).collect();
    let mut gone = earlier.clone();
    for way in now.ways.iter_mut().chain(&mut now.assumptions) {
        way.is_new =
            before.is_some() && !is_same && earlier.iter().all(|known| words(known) != words(way));
        gone.retain(|other| words(other) != words(way));
    }
    let gone = gone.into_iter().map(|way| Way { is_new: false, ..way.clone() }).collect();
    now.change = (!is_same).then_some(Change { gone });
    now
}

fn words(way: &Way) -> Vec<Vec<&str>> {
    way.steps
        .iter()
        .map(|step| &step.text)
        .chain(&way.assumption)
        .map(|step| tokens::split(step))
        .collect()
}
