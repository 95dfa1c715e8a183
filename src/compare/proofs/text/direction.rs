//! Whether one normal form provably admits fewer inputs than the other, or asks less.

use rustc_hash::{FxHashMap, FxHashSet};

use super::condition::{Condition, Facts};
use super::normal::{Conjunct, Normal};
use super::steps::Origin;

/// Assumptions are compared at no more calls and assertions than these.
const MAX_POINTS: usize = 64;
pub const OLD: usize = 0;
pub const NEW: usize = 1;

/// A condition that one version has, and that does not follow from the other.
#[derive(Clone, Copy)]
pub struct Excess<'a> {
    pub origin: Origin<'a>,
    /// The other version's condition on the same term.
    pub counterpart: Option<Origin<'a>>,
    pub is_guard: bool,
}

pub enum Difference<'a> {
    Same,
    /// The version on this side says all that the other does, and more.
    More(usize, Vec<Excess<'a>>),
    Different,
}

#[derive(Clone, Copy)]
struct Stated<'n, 'a> {
    condition: &'n Condition,
    origin: Origin<'a>,
    is_guard: bool,
}

impl Difference<'_> {
    /// A loop that is put around some statements may run them for every input, so its condition
    /// shows nothing.
    pub fn without_loops(self) -> Self {
        let Self::More(side, mut excess) = self else { return self };
        excess.retain(|own| {
            !own.counterpart.iter().chain([&own.origin]).any(|origin| origin.is_loop)
        });
        if excess.is_empty() { Self::Different } else { Self::More(side, excess) }
    }
}

/// Where a version calls the code under proof or asserts something: its step, and a call's guard.
type Point = (usize, Option<usize>);

/// Compares what holds at each call and assertion that both versions have. `matters_at_end` is for
/// a stub, whose assumptions limit its caller.
pub fn of_assumptions<'a>(forms: &[Normal<'a>; 2], matters_at_end: bool) -> Difference<'a> {
    let mut points = shared_points(forms);
    let has_own_call = forms
        .iter()
        .flat_map(|form| &form.effects)
        .any(|effect| effect.callee.is_some() && !effect.is_shared);
    if matters_at_end || points.is_empty() && !has_own_call {
        points.push([(usize::MAX, None); 2]);
    }
    let mut outcome = if have_same(forms, |form| &form.assumptions) {
        Difference::Same
    } else {
        Difference::Different
    };
    let mut seen = FxHashSet::default();
    let count = |side: usize, step: usize| {
        forms[side].assumptions.partition_point(|claim| claim.step < step)
    };
    points.retain(|point| {
        seen.insert([OLD, NEW].map(|side| (count(side, point[side].0), point[side].1)))
    });
    // The first and the last tell most: between them, assumptions only add up.
    if points.len() > MAX_POINTS {
        points.drain(MAX_POINTS / 2..points.len() - MAX_POINTS / 2);
    }
    for point in points {
        let stated = [OLD, NEW].map(|side| {
            let (form, (step, guard)) = (&forms[side], point[side]);
            let guards = form.branches(guard).map(|branch| Stated {
                condition: &branch.own,
                origin: branch.origin,
                is_guard: true,
            });
            form.assumptions[..count(side, step)].iter().map(Stated::of).chain(guards).collect()
        });
        match (compare(forms, &stated), &mut outcome) {
            (Difference::More(NEW, found), Difference::More(NEW, known)) => known.extend(found),
            (_, Difference::More(NEW, _)) | (Difference::Same, _) => {}
            (Difference::More(OLD, found), Difference::More(OLD, known)) => known.extend(found),
            (found, _) => outcome = found,
        }
    }
    outcome
}

pub fn of_assertions<'a>(forms: &[Normal<'a>; 2]) -> Difference<'a> {
    if have_same(forms, |form| &form.assertions) {
        return Difference::Same;
    }
    match compare(
        forms,
        &forms.each_ref().map(|form| form.assertions.iter().map(Stated::of).collect()),
    ) {
        Difference::Same => Difference::Different,
        Difference::More(side, excess) => Difference::More(
            side,
            excess.into_iter().map(|excess| blame_guard(forms, side, excess)).collect(),
        ),
        other => other,
    }
}

/// The old assertions that the new version may not make.
pub fn lost_assertions<'a>([old, new]: &[Normal<'a>; 2]) -> Vec<Origin<'a>> {
    let counts =
        [old, new].map(|form| counts(form.assertions.iter().map(|claim| claim.condition.digest())));
    let facts = Facts::new(new.assertions.iter().map(|claim| &claim.condition));
    let is_lost = |claim: &&Conjunct<'_>| match counts[NEW].get(&claim.condition.digest()) {
        Some(left) => *left < counts[OLD][&claim.condition.digest()],
        None => facts.imply(&claim.condition) != Some(true),
    };
    old.assertions.iter().filter(is_lost).map(|claim| claim.origin).collect()
}

/// Whether both versions make the same calls and assignments, under the same conditions.
pub fn have_same_effects(forms: &[Normal<'_>; 2]) -> bool {
    let [old, new] = forms.each_ref().map(|form| {
        let effects =
            form.effects.iter().map(|effect| (effect.digest, form.condition_under(effect.guard)));
        (effects.collect::<Vec<_>>(), counts(form.rest.iter().copied()))
    });
    old == new
}

fn counts(digests: impl Iterator<Item = u64>) -> FxHashMap<u64, usize> {
    let mut counts = FxHashMap::default();
    digests.for_each(|digest| *counts.entry(digest).or_default() += 1);
    counts
}

fn have_same<'a>(
    forms: &[Normal<'a>; 2],
    claims: impl for<'n> Fn(&'n Normal<'a>) -> &'n [Conjunct<'a>],
) -> bool {
    let [old, new] = forms
        .each_ref()
        .map(|form| counts(claims(form).iter().map(|claim| claim.condition.digest())));
    old == new
}

fn shared_points(forms: &[Normal<'_>; 2]) -> Vec<[Point; 2]> {
    let [old, new] =
        forms.each_ref().map(|form| form.effects.iter().filter(|effect| effect.is_shared));
    // A call that one version has twice may be there for the inputs that the first one lost.
    let unshared: FxHashSet<&str> = forms
        .iter()
        .flat_map(|form| &form.effects)
        .filter(|effect| !effect.is_shared)
        .filter_map(|effect| effect.callee)
        .collect();
    let calls =
        old.zip(new).filter(|(_, new)| new.callee.is_some_and(|callee| !unshared.contains(callee)));
    let mut points: Vec<[Point; 2]> =
        calls.map(|(old, new)| [(old.step, old.guard), (new.step, new.guard)]).collect();
    let mut steps: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    forms[OLD]
        .assertions
        .iter()
        .rev()
        .for_each(|claim| steps.entry(claim.key).or_default().push(claim.step));
    let assertions = forms[NEW]
        .assertions
        .iter()
        .filter_map(|claim| Some([(steps.get_mut(&claim.key)?.pop()?, None), (claim.step, None)]));
    points.extend(assertions);
    points.sort_unstable();
    points
}

fn compare<'a>(forms: &[Normal<'a>; 2], stated: &[Vec<Stated<'_, 'a>>; 2]) -> Difference<'a> {
    let own = [OLD, NEW].map(|side| {
        let others: FxHashSet<u64> =
            stated[1 - side].iter().map(|other| other.condition.digest()).collect();
        stated[side]
            .iter()
            .filter(|own| !others.contains(&own.condition.digest()))
            .collect::<Vec<_>>()
    });
    // For each side, its conditions that do not follow from the other's, and whether that is sure.
    let unproved = [OLD, NEW].map(|side| {
        if own[side].is_empty() {
            return Vec::new();
        }
        let ranges = forms.iter().flat_map(|form| form.terms.ranges.values());
        let facts = Facts::new(stated[1 - side].iter().map(|other| other.condition).chain(ranges));
        let answers = own[side].iter().map(|own| (*own, facts.imply(own.condition)));
        answers
            .filter(|(_, answer)| *answer != Some(true))
            .map(|(own, answer)| (own, answer.is_some()))
            .collect()
    });
    let side = match unproved.each_ref().map(Vec::is_empty) {
        [true, true] => return Difference::Same,
        [false, false] => return Difference::Different,
        [true, false] => NEW,
        [false, true] => OLD,
    };
    let mut by_term: FxHashMap<u64, Origin<'a>> = FxHashMap::default();
    for other in &own[1 - side] {
        by_term.extend(other.condition.terms().into_iter().map(|term| (term, other.origin)));
    }
    let evidence = unproved[side]
        .iter()
        .filter(|(own, is_sure)| *is_sure && forms[side].is_evidence(own.condition, own.origin));
    let excess = |(own, _): &(&Stated<'_, 'a>, bool)| Excess {
        origin: own.origin,
        counterpart: own.condition.terms().iter().find_map(|term| by_term.get(term)).copied(),
        is_guard: own.is_guard,
    };
    let excess: Vec<Excess<'a>> = evidence.map(excess).collect();
    if excess.is_empty() { Difference::Different } else { Difference::More(side, excess) }
}

/// An assertion that reads the same in both versions may differ in the conditions around it.
fn blame_guard<'a>(forms: &[Normal<'a>; 2], side: usize, excess: Excess<'a>) -> Excess<'a> {
    let Some(counterpart) = excess.counterpart.filter(|other| other.text == excess.origin.text)
    else {
        return excess;
    };
    let branches = |side: usize, origin: Origin<'_>| {
        let claim = forms[side]
            .assertions
            .iter()
            .find(|claim| (claim.origin.line, claim.origin.text) == (origin.line, origin.text));
        forms[side].branches(claim.and_then(|claim| claim.guard)).collect::<Vec<_>>()
    };
    let (own, others) = (branches(side, excess.origin), branches(1 - side, counterpart));
    let Some(narrower) = others.iter().find(|other| own.iter().all(|own| own.own != other.own))
    else {
        return excess;
    };
    match own.iter().find(|own| others.iter().all(|other| own.own != other.own)) {
        Some(wider) => {
            Excess { origin: wider.origin, counterpart: Some(narrower.origin), is_guard: true }
        }
        None => Excess {
            origin: Origin { text: "", ..excess.origin },
            counterpart: Some(narrower.origin),
            is_guard: true,
        },
    }
}

impl<'n, 'a> Stated<'n, 'a> {
    fn of(claim: &'n Conjunct<'a>) -> Self {
        Self { condition: &claim.condition, origin: claim.origin, is_guard: false }
    }
}
