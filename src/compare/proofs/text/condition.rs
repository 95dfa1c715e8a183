//! Conditions as conjuncts, disjuncts and ranges, and the one routine that tells whether some of
//! them imply another. Terms that differ count as independent.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::digest::Hasher;
use crate::model::joined_ranges;

/// A question that needs more cases or more conditions than these gets no answer.
const MAX_CASES: usize = 500;
const MAX_CONDITIONS: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Condition {
    /// The term, which is known by its digest, has one of these values.
    Within(u64, Values),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

/// Ascending ranges that do not touch, each with its least and its greatest value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Values(Vec<(i128, i128)>);

/// Conditions that hold, ready for many questions.
#[derive(Default)]
pub struct Facts<'a> {
    values: FxHashMap<u64, Values>,
    /// The disjunctions, under each of their terms.
    choices: FxHashMap<u64, Vec<&'a Condition>>,
    are_contradictory: bool,
}

impl Values {
    pub fn between(least: i128, greatest: i128) -> Self {
        Self(vec![(least, greatest)])
    }

    pub fn complement(&self) -> Self {
        let (mut gaps, mut next) = (Vec::new(), Some(i128::MIN));
        for &(least, greatest) in &self.0 {
            gaps.extend(next.filter(|next| *next < least).map(|next| (next, least - 1)));
            next = greatest.checked_add(1);
        }
        gaps.extend(next.map(|next| (next, i128::MAX)));
        Self(gaps)
    }

    fn union(all: impl IntoIterator<Item = Self>) -> Self {
        Self(joined_ranges(all.into_iter().flat_map(|values| values.0).collect()))
    }

    fn intersection(all: impl IntoIterator<Item = Self>) -> Self {
        Self::union(all.into_iter().map(|values| values.complement())).complement()
    }

    /// Its values that are in `few`, found without going through all its ranges.
    fn within(&self, few: &Self) -> Self {
        let overlapping = |&(least, greatest): &(i128, i128)| {
            let rest = &self.0[self.0.partition_point(|range| range.1 < least)..];
            let touched = rest.iter().take_while(move |range| range.0 <= greatest);
            touched.map(move |range| (range.0.max(least), range.1.min(greatest)))
        };
        Self(few.0.iter().flat_map(overlapping).collect())
    }
}

impl Condition {
    pub const TRUE: Self = Self::All(Vec::new());
    pub const FALSE: Self = Self::Any(Vec::new());

    pub fn of(holds: bool) -> Self {
        if holds { Self::TRUE } else { Self::FALSE }
    }

    pub fn within(term: u64, values: Values) -> Self {
        match values.0[..] {
            [] => Self::FALSE,
            [(i128::MIN, i128::MAX)] => Self::TRUE,
            _ => Self::Within(term, values),
        }
    }

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let parts: Vec<Self> = parts.into_iter().flat_map(Self::into_conjuncts).collect();
        if parts.contains(&Self::FALSE) { Self::FALSE } else { Self::joined(parts, Self::All) }
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        let disjuncts = |part: Self| if let Self::Any(inner) = part { inner } else { vec![part] };
        let parts: Vec<Self> = parts.into_iter().flat_map(disjuncts).collect();
        if parts.contains(&Self::TRUE) { Self::TRUE } else { Self::joined(parts, Self::Any) }
    }

    /// `then` if `test` holds, and else `otherwise`.
    pub fn choice(test: &Self, then: Self, otherwise: Self) -> Self {
        if then == Self::TRUE {
            Self::any([test.clone(), otherwise])
        } else if otherwise == Self::TRUE {
            Self::any([test.negated(), then])
        } else {
            Self::any([Self::all([test.clone(), then]), Self::all([test.negated(), otherwise])])
        }
    }

    fn joined(mut parts: Vec<Self>, join: fn(Vec<Self>) -> Self) -> Self {
        parts.sort_unstable();
        parts.dedup();
        if parts.len() == 1 { parts.remove(0) } else { join(parts) }
    }

    pub fn negated(&self) -> Self {
        match self {
            Self::Within(term, values) => Self::within(*term, values.complement()),
            Self::All(parts) => Self::any(parts.iter().map(Self::negated)),
            Self::Any(parts) => Self::all(parts.iter().map(Self::negated)),
        }
    }

    pub fn into_conjuncts(self) -> Vec<Self> {
        if let Self::All(parts) = self { parts } else { vec![self] }
    }

    pub fn digest(&self) -> u64 {
        match self {
            Self::Within(term, values) => {
                let ends = values.0.iter().flat_map(|(least, greatest)| [*least, *greatest]);
                ends.fold(Hasher::new("within").number(*term), Hasher::wide_number).finish()
            }
            Self::All(parts) => {
                parts.iter().map(Self::digest).fold(Hasher::new("all"), Hasher::number).finish()
            }
            Self::Any(parts) => {
                parts.iter().map(Self::digest).fold(Hasher::new("any"), Hasher::number).finish()
            }
        }
    }

    pub fn terms(&self) -> Vec<u64> {
        match self {
            Self::Within(term, _) => vec![*term],
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::terms).collect(),
        }
    }
}

impl<'a> Facts<'a> {
    pub fn new(conditions: impl IntoIterator<Item = &'a Condition>) -> Self {
        let (mut facts, mut ranges) = (Self::default(), FxHashMap::<u64, Vec<Values>>::default());
        let mut pending: Vec<&Condition> = conditions.into_iter().collect();
        while let Some(condition) = pending.pop() {
            match condition {
                Condition::Within(term, values) => {
                    ranges.entry(*term).or_default().push(values.clone());
                }
                Condition::All(parts) => pending.extend(parts),
                Condition::Any(parts) => {
                    facts.are_contradictory |= parts.is_empty();
                    condition
                        .terms()
                        .into_iter()
                        .for_each(|term| facts.choices.entry(term).or_default().push(condition));
                }
            }
        }
        facts.values =
            ranges.into_iter().map(|(term, all)| (term, Values::intersection(all))).collect();
        facts.are_contradictory |= facts.values.values().any(|values| values.0.is_empty());
        facts
    }

    /// `Some(false)` means that some values satisfy the facts and not the `goal`.
    pub fn imply(&self, goal: &Condition) -> Option<bool> {
        if self.are_contradictory {
            return Some(true);
        }
        let opposite = goal.negated();
        let (mut related, mut terms) = (vec![&opposite], opposite.terms());
        let (mut seen_terms, mut seen) = (FxHashSet::default(), FxHashSet::default());
        while let Some(term) = terms.pop() {
            if !seen_terms.insert(term) {
                continue;
            }
            let choices = self.choices.get(&term);
            for choice in choices
                .into_iter()
                .flatten()
                .filter(|choice| seen.insert(std::ptr::from_ref(**choice)))
            {
                if related.len() == MAX_CONDITIONS {
                    return None;
                }
                related.push(choice);
                terms.extend(choice.terms());
            }
        }
        let mut cases = MAX_CASES;
        self.can_hold(related, FxHashMap::default(), &mut cases).map(|can_fail| !can_fail)
    }

    /// `chosen` narrows the facts' values in this case.
    fn can_hold(
        &self,
        mut pending: Vec<&Condition>,
        mut chosen: FxHashMap<u64, Values>,
        cases: &mut usize,
    ) -> Option<bool> {
        *cases = cases.checked_sub(1)?;
        let mut choices = Vec::new();
        while let Some(condition) = pending.pop() {
            match condition {
                Condition::Within(term, values) => {
                    let left = self.left(*term, values, &chosen);
                    if left.0.is_empty() {
                        return Some(false);
                    }
                    chosen.insert(*term, left);
                }
                Condition::All(parts) => pending.extend(parts),
                Condition::Any(parts) => choices.push((condition, parts)),
            }
        }
        choices.retain(|(choice, _)| !self.is_sure(choice, &chosen));
        let possible = |parts: &'_ [Condition]| {
            parts.iter().filter(|part| self.is_possible(part, &chosen)).count()
        };
        let Some(narrowest) = (0..choices.len()).min_by_key(|index| possible(choices[*index].1))
        else {
            return Some(true);
        };
        let (_, parts) = choices.swap_remove(narrowest);
        for part in parts.iter().filter(|part| self.is_possible(part, &chosen)) {
            let rest = choices.iter().map(|(choice, _)| *choice).chain([part]).collect();
            if self.can_hold(rest, chosen.clone(), cases)? {
                return Some(true);
            }
        }
        Some(false)
    }

    fn left(&self, term: u64, values: &Values, chosen: &FxHashMap<u64, Values>) -> Values {
        let known = chosen.get(&term).or(self.values.get(&term));
        known.map_or_else(|| values.clone(), |known| known.within(values))
    }

    fn is_possible(&self, condition: &Condition, chosen: &FxHashMap<u64, Values>) -> bool {
        match condition {
            Condition::Within(term, values) => !self.left(*term, values, chosen).0.is_empty(),
            Condition::All(parts) => parts.iter().all(|part| self.is_possible(part, chosen)),
            Condition::Any(parts) => parts.iter().any(|part| self.is_possible(part, chosen)),
        }
    }

    fn is_sure(&self, condition: &Condition, chosen: &FxHashMap<u64, Values>) -> bool {
        match condition {
            Condition::Within(term, values) => {
                self.left(*term, &values.complement(), chosen).0.is_empty()
            }
            Condition::All(parts) => parts.iter().all(|part| self.is_sure(part, chosen)),
            Condition::Any(parts) => parts.iter().any(|part| self.is_sure(part, chosen)),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Conditions on three terms, whose ends lie between 0 and 3.
    fn condition() -> impl Strategy<Value = Condition> {
        let atom =
            (0..3u64, 0..4i128, 0..4i128, any::<bool>()).prop_map(|(term, a, b, is_negated)| {
                let atom = Condition::within(term, Values::between(a.min(b), a.max(b)));
                if is_negated { atom.negated() } else { atom }
            });
        atom.prop_recursive(3, 12, 3, |inner| {
            let parts = || prop::collection::vec(inner.clone(), 0..4);
            prop_oneof![parts().prop_map(Condition::all), parts().prop_map(Condition::any)]
        })
    }

    fn holds(condition: &Condition, point: [i128; 3]) -> bool {
        match condition {
            Condition::Within(term, values) => values
                .0
                .iter()
                .any(|(least, greatest)| (least..=greatest).contains(&&point[*term as usize])),
            Condition::All(parts) => parts.iter().all(|part| holds(part, point)),
            Condition::Any(parts) => parts.iter().any(|part| holds(part, point)),
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn implication_agrees_with_trying_all_values(fact in condition(), goal in condition()) {
            let points = || (0..125).map(|n| [n % 5, n / 5 % 5, n / 25]);
            prop_assume!(points().any(|point| holds(&fact, point)));
            let expected = points().all(|point| !holds(&fact, point) || holds(&goal, point));
            prop_assert_eq!(Facts::new([&fact]).imply(&goal), Some(expected));
        }
    }
}
