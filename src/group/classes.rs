//! The classes of equivalent traces in one task. The result does not depend on the traces' order.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::signature::Signature;
use crate::locate::LocatedTrace;
use crate::locate::cbmc_graphml::FailingInstructions;
use crate::locate::criteria::CompiledCriteria;
use crate::model::criteria::Comparison;
use crate::model::finding::{Finding, TraceAddress};
use crate::model::only;
use crate::model::paths;

#[derive(Default)]
pub struct Classes(FxHashMap<Signature, Class>);

struct Class {
    /// The finding that the class's representative trace makes.
    finding: Finding,
    rank: Rank,
    /// A file is here once for each of its traces, unless the class comes from a shard.
    witnesses: Vec<String>,
    traces: usize,
    sparse_traces: usize,
}

/// The trace with the lowest rank represents its class. Short traces rank low, unless they are
/// short because the verifier sliced steps away.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    unseen_calls: usize,
    length: usize,
    address: TraceAddress,
}

impl Classes {
    pub fn add(&mut self, located: &LocatedTrace<'_>, address: TraceAddress) {
        let signature = located.signature(&address);
        let witness = address.witness.clone();
        let rank = Rank {
            unseen_calls: located.unseen_calls(),
            length: located.trace.steps.len(),
            address,
        };
        let class = self.0.entry(signature).or_insert_with(|| Class {
            finding: located.finding(),
            rank: rank.clone(),
            witnesses: Vec::new(),
            traces: 0,
            sparse_traces: 0,
        });
        // Two runs of one task may fail one check in different ways.
        let checks = class.finding.description.check.iter().chain(&located.trace.failed);
        let faults: BTreeSet<String> = checks.flat_map(|check| &check.faults).cloned().collect();
        if rank < class.rank {
            (class.finding, class.rank) = (located.finding(), rank);
        }
        if let Some(check) = &mut class.finding.description.check {
            check.faults = faults.into_iter().collect();
        }
        class.witnesses.push(witness);
        class.traces += 1;
    }

    /// The findings of a shard, whose traces are gone. Only equal descriptions are one class.
    pub fn of_findings(findings: Vec<Finding>) -> Self {
        let mut classes = FxHashMap::default();
        for mut finding in findings.into_iter().filter(|finding| !finding.is_bare()) {
            // Findings that a shard kept apart stay apart.
            let mut twins = (0..).map(|twin| Signature::of_description(&finding.description, twin));
            let Some(signature) = twins.find(|twin| !classes.contains_key(twin)) else { continue };
            let address = finding.representative.clone().unwrap_or_default();
            let class = Class {
                rank: Rank { unseen_calls: 0, length: finding.length, address },
                witnesses: std::mem::take(&mut finding.witnesses),
                traces: finding.traces,
                sparse_traces: finding.sparse_traces,
                finding,
            };
            classes.insert(signature, class);
        }
        Self(classes)
    }

    pub fn absorb(&mut self, other: Self) {
        for (signature, class) in other.0 {
            let class = self.0.remove(&signature).into_iter().fold(class, Class::joined);
            self.0.insert(signature, class);
        }
    }

    /// Joins the classes that differ only by the failing instruction, within one statement.
    fn by_statement(self) -> Vec<(Signature, Class)> {
        let mut by_guess: FxHashMap<Signature, Vec<_>> = FxHashMap::default();
        for (mut signature, class) in self.0 {
            let failure = signature.failure.take();
            by_guess.entry(signature).or_default().push((failure, class));
        }
        let mut all = Vec::new();
        for (guess, mut classes) in by_guess {
            classes.sort_by_key(|class| class.0);
            let mut classes = classes.into_iter();
            let Some((mut failure, mut class)) = classes.next() else { continue };
            for (next_failure, next) in classes {
                if may_be_one_statement(failure, next_failure) {
                    failure = failure.into_iter().chain(next_failure).reduce(|a, b| a.joined(b));
                    class = class.joined(next);
                } else {
                    all.push((Signature { failure, ..guess.clone() }, class));
                    (failure, class) = (next_failure, next);
                }
            }
            all.push((Signature { failure, ..guess }, class));
        }
        all
    }

    /// Several traces show that the verifier does not stop at its first counterexample.
    pub fn has_many_traces(&self) -> bool {
        // One counterexample may be written in two formats, and be kept compressed as well.
        let mut latest_of_format = FxHashMap::default();
        self.0.values().flat_map(|class| &class.witnesses).any(|name| {
            let plain = paths::uncompressed(name);
            let other = latest_of_format.insert(plain.rsplit('.').next(), name);
            other.is_some_and(|other| other == name || paths::uncompressed(other) != plain)
        })
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_one_trace(&self) -> bool {
        self.0.len() == 1 && self.0.values().all(|class| class.traces == 1)
    }

    pub fn into_findings(self, criteria: &CompiledCriteria) -> Vec<Finding> {
        let (signatures, mut classes): (Vec<Signature>, Vec<Class>) = {
            let mut all = self.by_statement();
            let size = |signature: &Signature| {
                signature.projection.iter().flatten().map(Vec::len).sum::<usize>()
            };
            all.sort_by_cached_key(|(signature, class)| {
                (Reverse(size(signature)), class.rank.clone())
            });
            all.into_iter().unzip()
        };
        for (sparse, host) in hosts(&signatures, criteria).into_iter().enumerate() {
            if let Some(host) = host {
                let mut witnesses = std::mem::take(&mut classes[sparse].witnesses);
                let traces = classes[sparse].traces;
                classes[host].sparse_traces += traces;
                classes[host].traces += traces;
                classes[host].witnesses.append(&mut witnesses);
            }
        }
        classes
            .into_iter()
            .filter(|class| !class.witnesses.is_empty())
            .map(Class::into_finding)
            .collect()
    }
}

impl Class {
    fn joined(mut self, mut other: Self) -> Self {
        if other.rank < self.rank {
            std::mem::swap(&mut self, &mut other);
        }
        self.witnesses.append(&mut other.witnesses);
        self.traces += other.traces;
        self.sparse_traces += other.sparse_traces;
        self
    }

    fn into_finding(mut self) -> Finding {
        self.witnesses.sort_unstable();
        self.witnesses.dedup();
        Finding {
            witnesses: self.witnesses,
            traces: self.traces,
            sparse_traces: self.sparse_traces,
            representative: Some(self.rank.address),
            ..self.finding
        }
    }
}

/// For each class, the class that it is merged into, if any. A class that takes others in is never
/// merged itself.
fn hosts(signatures: &[Signature], criteria: &CompiledCriteria) -> Vec<Option<usize>> {
    let mut by_place: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    for (index, signature) in signatures.iter().enumerate() {
        for place in [Some(signature.site), signature.path].into_iter().flatten() {
            by_place.entry(place).or_default().push(index);
        }
    }
    let richer = |sparse: &Signature| -> Vec<usize> {
        let mut places = sparse.rivals.clone();
        places.push(sparse.path.unwrap_or(sparse.site));
        let nearby = places.iter().filter_map(|place| by_place.get(place)).flatten().copied();
        nearby.filter(|other| says_less(sparse, &signatures[*other])).collect()
    };
    let candidates: Vec<Vec<usize>> = signatures.iter().map(richer).collect();
    let mut hosts: Vec<Option<usize>> = Vec::new();
    for (index, signature) in signatures.iter().enumerate() {
        let criteria = &criteria.of(&signature.property).criteria;
        hosts.push(match &signature.projection {
            _ if criteria.comparison == Comparison::None => None,
            Some(_)
                if criteria.comparison == Comparison::Equal
                    && criteria.thread_similarity == 100 =>
            {
                None
            }
            // Longer projections come first, so a shorter one finds those that include it.
            Some(pattern) => {
                by_place[&signature.site].iter().copied().take_while(|other| *other < index).find(
                    |other| {
                        let whole = &signatures[*other];
                        hosts[*other].is_none()
                            && whole.property == signature.property
                            && whole
                                .projection
                                .as_ref()
                                .is_some_and(|whole| criteria.finds(pattern, whole))
                    },
                )
            }
            None => {
                let richest =
                    candidates[index].iter().filter(|other| candidates[**other].is_empty());
                only(richest).copied()
            }
        });
    }
    hosts
}

/// Whether `sparse` is `rich` with something left out, and nothing different.
fn says_less(sparse: &Signature, rich: &Signature) -> bool {
    let fits_path = match (sparse.path, rich.path) {
        (None, _) => sparse.site == rich.site,
        (Some(own), other) => {
            other.is_some_and(|other| other == own || sparse.rivals.contains(&other))
        }
    };
    sparse != rich
        && (sparse.check.is_none() || sparse.check == rich.check)
        && rich.projection.is_none()
        && fits_path
        && may_be_one_statement(sparse.failure, rich.failure)
        && (rich.rivals.is_empty() || rich.rivals == sparse.rivals && rich.path == sparse.path)
        && sparse.property.narrowed_by(&rich.property) == rich.property
        && (sparse.hints.is_none() || sparse.hints == rich.hints)
}

/// If one trace does not say where it fails, it may fail where the other does.
fn may_be_one_statement(a: Option<FailingInstructions>, b: Option<FailingInstructions>) -> bool {
    a.zip(b).is_none_or(|(a, b)| a.joined(b).fit_in_one_statement())
}

impl LocatedTrace<'_> {
    /// How many of the calls on the way to the site have no step in the witness.
    fn unseen_calls(&self) -> usize {
        let calls =
            self.sites.points.iter().flat_map(|site| self.call_tree.outwards(*site).skip(1));
        let is_seen = |call: &crate::locate::stack::Point| {
            call.step.is_some()
                || self.call_tree.points.iter().rev().any(|point| {
                    point.frame == call.frame && point.position.statement == call.position.statement
                })
        };
        calls.filter(|call| !is_seen(call)).count()
    }
}
