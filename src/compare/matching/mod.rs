//! Pairs the findings of one task across two runs: one to one, from strict tiers to loose.

mod candidates;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use self::candidates::Candidates;
use super::relation::Matcher;
use super::relation::{placement, same_check};
use super::unique::unique_on_both_sides;
use crate::model::check::CheckClass;
use crate::model::description::{Description, Tier};
use crate::model::digest;
use crate::source::c::tokens::is_identifier;
use crate::store::v1::fingerprint;

/// More pairs than this are first split by `TRAITS`, which settles a sweeping rename in linear time.
const MAX_PAIRS: usize = 40_000;
/// A pair that is settled may leave another one without rivals.
const ROUNDS: usize = 2;
/// What no rename changes.
const TRAITS: [fn(&Description) -> Vec<u32>; 2] = [site_without_names, places_in_functions];

/// Indices into the old and the new findings.
type Group = (Vec<usize>, Vec<usize>);

#[derive(Clone, Copy)]
pub struct Match {
    pub old: usize,
    pub tier: Tier,
}

struct Pairing<'a> {
    matcher: &'a Matcher<'a>,
    old: &'a [&'a Description],
    new: &'a [&'a Description],
    matches: Vec<Option<Match>>,
    is_taken: Vec<bool>,
}

/// For each of `new`, its match among `old`.
pub fn pair(
    matcher: &Matcher<'_>,
    old: &[&Description],
    new: &[&Description],
) -> Vec<Option<Match>> {
    let mut pairing = Pairing {
        matcher,
        old,
        new,
        matches: vec![None; new.len()],
        is_taken: vec![false; old.len()],
    };
    let lines = |finding: &Description| {
        finding.anchors.iter().map(|anchor| anchor.line).collect::<Vec<_>>()
    };
    for (old, new) in pairing.groups(|finding| (identity(finding), lines(finding))) {
        pairing.in_order(&old, &new);
    }
    for (old, new) in pairing.groups(identity) {
        if old.len() == new.len() {
            pairing.in_order(&old, &new);
        }
    }
    for group in pairing.groups(|finding| finding.call_path()) {
        pairing.loosely(&group, &TRAITS);
    }
    let rest = pairing.unmatched();
    if is_large(&rest) {
        pairing.loosely(&rest, &TRAITS);
    }
    // However many are left, all are tried: a known bug must not turn new for their number.
    let (old, new) = pairing.unmatched();
    pairing.unambiguous(&old, &new);
    pairing.matches
}

/// An older baseline may hold as one finding what is several today, and the reverse. So this tells,
/// for each new finding without a match, the old one that it is a part of; and the old ones without
/// a match that live on in a new one. Of the parts of an old one without a match, the first becomes
/// its match, and so keeps its id.
pub fn regrouped(
    matcher: &Matcher<'_>,
    old: &[&Description],
    new: &[&Description],
    matches: &mut [Option<Match>],
) -> (Vec<Option<usize>>, Vec<usize>) {
    let coarse: Vec<usize> = (0..old.len()).filter(|from| may_be_several(old[*from])).collect();
    let mut successors = vec![None; old.len()];
    for (to, found) in matches.iter().enumerate() {
        if let Some(found) = found {
            successors[found.old] = Some(to);
        }
    }
    let is_one = |from: usize, to: usize| {
        (is_finer(new[to], old[from]) || same_check::was_split_from(old[from], new[to]))
            && matcher.relate(old[from], new[to]).is_some()
    };
    let statement = |to: usize| {
        let site = new[to].site()?;
        Some((&site.function, &site.text, site.context.as_ref().map(|context| context.index)))
    };
    let whole = |to: usize| {
        if matches[to].is_some() {
            return None;
        }
        // Copies of a statement fit each other too, so a part must share its statement with a match.
        let is_beside = |from: &usize| {
            successors[*from].is_none_or(|other| statement(other) == statement(to))
                || same_check::was_split_from(old[*from], new[to])
        };
        coarse.iter().copied().find(|from| is_one(*from, to)).filter(is_beside)
    };
    let mut parts: Vec<Option<usize>> = (0..new.len()).map(whole).collect();
    for (to, part) in parts.iter_mut().enumerate() {
        if let Some(from) = part.take_if(|from| successors[*from].is_none()) {
            successors[from] = Some(to);
            matches[to] = Some(Match { old: from, tier: Tier::Sparser });
        }
    }
    let lives_on =
        |from: &usize| successors[*from].is_none() && (0..new.len()).any(|to| is_one(*from, to));
    (parts, coarse.iter().copied().filter(lives_on).collect())
}

/// Snapshots of version 1 name no checks. Those of version 2 join the assertions of a macro, the
/// clauses of a loop, and all that fails in a macro's block.
fn may_be_several(old: &Description) -> bool {
    same_check::is_macro_with_block(old)
        || old.check.as_ref().is_none_or(|check| {
            check.class == CheckClass::Assertion && check.twin.is_none()
                || check.is_told_by_fault() && check.faults.len() > 1
        })
}

fn is_finer(new: &Description, old: &Description) -> bool {
    match (&new.check, &old.check) {
        (None, _) => false,
        (Some(_), None) => true,
        (Some(new), Some(old)) => {
            new.twin.is_some_and(|twin| twin.count > 1) || new.faults.len() < old.faults.len()
        }
    }
}

fn identity(description: &Description) -> (String, Option<&str>) {
    (fingerprint::of_routes(description), description.check.as_ref().map(|check| &*check.subject))
}

fn is_large((old, new): &Group) -> bool {
    old.len() * new.len() > MAX_PAIRS
}

/// Whether the checks are about one expression, how alike the functions and the sites are, and
/// whether the checks have one place among their twins.
type Likeness = (bool, usize, usize, bool);

fn likeness(old: &Description, new: &Description) -> Likeness {
    let checks = old.check.as_ref().zip(new.check.as_ref());
    let sites = if new.check.is_some() { old.site().zip(new.site()) } else { None };
    (
        checks.is_some_and(|(old, new)| old.subject == new.subject),
        placement::statements_in_common(old, new),
        sites.map_or(0, |(old, new)| same_check::likeness(old, new)),
        checks
            .and_then(|(old, new)| old.twin.zip(new.twin))
            .is_some_and(|(old, new)| old.index == new.index),
    )
}

fn site_without_names(description: &Description) -> Vec<u32> {
    let words = description.site().into_iter().flat_map(|site| site.text.split(' '));
    words.map(|word| if is_identifier(word) { 0 } else { digest::short(word) }).collect()
}

fn places_in_functions(description: &Description) -> Vec<u32> {
    let contexts = description.anchors.iter().filter_map(|anchor| anchor.context.as_ref());
    contexts.flat_map(|context| [context.index as u32, context.body.0.len() as u32]).collect()
}

impl<'a> Pairing<'a> {
    fn unmatched(&self) -> Group {
        let old = (0..self.old.len()).filter(|index| !self.is_taken[*index]).collect();
        (old, (0..self.new.len()).filter(|index| self.matches[*index].is_none()).collect())
    }

    fn groups<K: Ord>(&self, key: impl Fn(&'a Description) -> K) -> Vec<Group> {
        self.split(&self.unmatched(), key)
    }

    /// Only keys that both runs have give a group.
    fn split<K: Ord>(&self, whole: &Group, key: impl Fn(&'a Description) -> K) -> Vec<Group> {
        let mut groups: BTreeMap<K, Group> = BTreeMap::new();
        for &index in &whole.0 {
            groups.entry(key(self.old[index])).or_default().0.push(index);
        }
        for &index in &whole.1 {
            if let Some(group) = groups.get_mut(&key(self.new[index])) {
                group.1.push(index);
            }
        }
        groups.into_values().filter(|group| !group.1.is_empty()).collect()
    }

    /// Pairs within the parts that `traits` split a large group into. A part that stays large waits.
    fn loosely(&mut self, group: &Group, traits: &[fn(&Description) -> Vec<u32>]) {
        if !is_large(group) {
            self.unambiguous(&group.0, &group.1);
        } else if let [first, rest @ ..] = traits {
            self.split(group, first).iter().for_each(|part| self.loosely(part, rest));
        }
    }

    /// Duplicates are counted: what is left over on the new side is new.
    fn in_order(&mut self, old: &[usize], new: &[usize]) {
        for (&old, &new) in old.iter().zip(new) {
            if self.matcher.relate(self.old[old], self.new[new]) == Some(Tier::Fingerprint) {
                self.link(old, new, Tier::Fingerprint);
            }
        }
    }

    fn unambiguous(&mut self, old: &[usize], new: &[usize]) {
        let candidates = Candidates::new(self.matcher, self.new, new);
        let mut tiers = BTreeMap::new();
        for &from in old {
            for to in candidates.of(self.old[from]) {
                let tier = self.matcher.relate(self.old[from], self.new[to]);
                tiers.extend(tier.map(|tier| ((from, to), tier)));
            }
        }
        let mut loosest: Vec<Tier> = tiers.values().copied().collect();
        loosest.sort_unstable();
        loosest.dedup();
        for limit in loosest.into_iter().flat_map(|limit| [limit; ROUNDS]) {
            let is_open =
                |&(old, new): &(usize, usize)| !self.is_taken[old] && self.matches[new].is_none();
            let candidates: Vec<_> = tiers
                .iter()
                .filter(|pair| *pair.1 <= limit)
                .map(|pair| *pair.0)
                .filter(is_open)
                .collect();
            for (old, new) in unique_on_both_sides(&self.most_alike(candidates)) {
                self.link(old, new, tiers[&(old, new)]);
            }
        }
    }

    /// When two similar functions are both renamed, the rest of their bodies tells which is which.
    fn most_alike(&self, mut pairs: Vec<(usize, usize)>) -> Vec<(usize, usize)> {
        let mut best: [FxHashMap<usize, Likeness>; 2] = Default::default();
        let scores: Vec<Likeness> =
            pairs.iter().map(|pair| likeness(self.old[pair.0], self.new[pair.1])).collect();
        for (&(old, new), &score) in pairs.iter().zip(&scores) {
            for (side, index) in best.iter_mut().zip([old, new]) {
                side.entry(index).and_modify(|best| *best = score.max(*best)).or_insert(score);
            }
        }
        let mut scores = scores.into_iter();
        pairs.retain(|(old, new)| {
            scores.next().is_some_and(|score| score == best[0][old] && score == best[1][new])
        });
        pairs
    }

    fn link(&mut self, old: usize, new: usize, tier: Tier) {
        self.matches[new] = Some(Match { old, tier });
        self.is_taken[old] = true;
    }
}
