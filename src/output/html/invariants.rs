//! A proof's invariants: gathered by scope, and compared with the baseline's.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::logic::{self, Conjunction, Proposition};
use crate::model::diff::ProofChange;
use crate::model::output::{Invariant, MAX_INVARIANTS};
use crate::model::text::shorten;

/// Pulling out common parts is quadratic in the length of an invariant.
const MAX_INVARIANT_CHARS: usize = 50_000;

/// At each place of the scope that has an invariant, all of `common` and one alternative hold.
#[derive(Serialize)]
pub struct InvariantsInScope {
    name: Option<String>,
    common: Vec<String>,
    alternatives: Vec<String>,
}

#[derive(Serialize)]
pub struct InvariantChange<'a> {
    /// The invariants that the snapshot keeps.
    invariants: Vec<&'a Invariant>,
    scopes: Vec<InvariantsInScope>,
    /// Both runs have a witness of this proof.
    is_compared: bool,
    added: Vec<&'a Invariant>,
    removed: Vec<&'a Invariant>,
}

/// `true`, however it is spelled, says nothing.
pub fn is_trivial(invariant: &Invariant) -> bool {
    invariant.text.len() < 32 && Proposition::parse(&invariant.text).is_true()
}

/// An automaton's states at one place are alternatives, but YAML's entries at one place all hold.
pub fn by_scope<'a>(
    invariants: impl IntoIterator<Item = &'a Invariant>,
    are_states: bool,
) -> Vec<InvariantsInScope> {
    let mut places: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    for (number, invariant) in invariants.into_iter().enumerate() {
        let place =
            (&invariant.scope, are_states.then_some(number), &invariant.file, invariant.line);
        places.entry(place).or_default().push(&invariant.text);
    }
    let mut scopes: BTreeMap<&Option<String>, Vec<Conjunction>> = BTreeMap::new();
    for ((scope, ..), texts) in places {
        let text = shorten(&format!("({})", texts.join(") && (")), MAX_INVARIANT_CHARS);
        scopes.entry(scope).or_default().extend(logic::alternatives(&text));
    }
    scopes.into_iter().map(|(name, terms)| InvariantsInScope::new(name.clone(), terms)).collect()
}

impl InvariantsInScope {
    fn new(name: Option<String>, mut terms: Vec<Conjunction>) -> Self {
        let mut seen = BTreeSet::new();
        terms.retain(|term| seen.insert(term.iter().cloned().collect::<BTreeSet<_>>()));
        let common = logic::pull_out_common(&mut terms);
        // An alternative with nothing left is `true`, so the others say nothing more.
        if terms.len() == 1 || terms.iter().any(Vec::is_empty) {
            terms.clear();
        }
        Self {
            name,
            common: common.iter().map(Proposition::to_string).collect(),
            alternatives: terms.iter().map(|term| logic::conjunction_text(term)).collect(),
        }
    }
}

impl<'a> InvariantChange<'a> {
    pub fn new(proof: &'a ProofChange, earlier: Option<&'a ProofChange>) -> Self {
        let telling = |proof: &'a ProofChange| {
            // A snapshot keeps a witness's ghost variables among its invariants.
            proof
                .invariants
                .iter()
                .filter(|invariant| !is_trivial(invariant) && !invariant.text.starts_with("ghost "))
        };
        // An invariant that only moved, or is spaced differently, has not changed.
        let key = |invariant: &'a Invariant| {
            (&invariant.scope, invariant.text.split_whitespace().collect::<String>())
        };
        let only_in = |one: &'a ProofChange, other: &'a ProofChange| {
            let mut known: BTreeSet<_> = telling(other).map(key).collect();
            let mut compared: Vec<_> = telling(one).collect();
            // A snapshot keeps only the first invariants. One that comes after the last common one
            // may just have been cut off there, so it is not called added or removed.
            if other.invariants.len() >= MAX_INVARIANTS {
                let last_common =
                    compared.iter().rposition(|invariant| known.contains(&key(invariant)));
                compared.truncate(last_common.unwrap_or(compared.len()));
            }
            compared.into_iter().filter(|invariant| known.insert(key(invariant))).collect()
        };
        let earlier = earlier.filter(|earlier| {
            proof.state.is_live() && !proof.witnesses.is_empty() && !earlier.witnesses.is_empty()
        });
        Self {
            invariants: telling(proof).collect(),
            scopes: by_scope(
                telling(proof),
                proof.witnesses.iter().any(|name| name.contains(".graphml")),
            ),
            is_compared: earlier.is_some(),
            added: earlier.map(|earlier| only_in(proof, earlier)).unwrap_or_default(),
            removed: earlier.map(|earlier| only_in(earlier, proof)).unwrap_or_default(),
        }
    }
}
