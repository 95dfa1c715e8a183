//! What the verifier's own files say about one task, gathered in any order.

use std::collections::BTreeSet;

use super::scope::ScopeBuilder;
use super::traces::Traces;
use super::verdicts::Verdicts;
use crate::model::output::{Invariant, MAX_INVARIANTS};
use crate::model::task::{Proof, Verdict};
use crate::model::warning::WarningKind;

#[derive(Default)]
pub struct Outputs {
    pub verdicts: Verdicts,
    pub traces: Traces,
    pub proof: ProofBuilder,
    pub scope: ScopeBuilder,
    /// The files of the program that its traces run through.
    pub sources: BTreeSet<String>,
    /// What makes its result less exact, each with the source file that it is about, if any.
    pub caveats: BTreeSet<(WarningKind, Option<String>)>,
}

#[derive(Default)]
pub struct ProofBuilder {
    witnesses: BTreeSet<String>,
    /// The first few in their order, so that the order of the files does not count.
    invariants: BTreeSet<Invariant>,
}

impl Outputs {
    pub fn has_verdict(&self) -> bool {
        self.verdicts.stated.iter().any(|run| run.verdict != Verdict::Unknown)
    }

    /// Adds other outputs about the same program. Of their scope, only the files count.
    pub fn absorb(&mut self, mut other: Self) {
        self.traces.add_logged();
        other.traces.add_logged();
        // A verifier that lists its checks may also write one witness, with no producer, for a
        // failure on its list. The list names the site, where the witness only lets us guess it.
        let repeats_the_list = self.verdicts.stated.iter().any(|run| run.checks.is_some())
            && self.traces.has_own()
            && other.traces.has_one()
            && other.verdicts.stated.iter().all(|run| run.verifier.name.is_empty());
        self.proof.add(other.proof.finish());
        self.caveats.append(&mut other.caveats);
        self.sources.append(&mut other.sources);
        self.scope.files.append(&mut other.scope.files);
        self.verdicts.unconfirmed = self.verdicts.unconfirmed.take().or(other.verdicts.unconfirmed);
        other.verdicts.stated.into_iter().for_each(|run| self.verdicts.add(run));
        if !repeats_the_list {
            self.traces.absorb(other.traces.into_plain_classes());
        }
    }
}

impl ProofBuilder {
    pub fn add(&mut self, proof: Proof) {
        self.witnesses.extend(proof.witnesses);
        for invariant in proof.invariants {
            self.invariants.insert(invariant);
            if self.invariants.len() > MAX_INVARIANTS {
                self.invariants.pop_last();
            }
        }
    }

    pub fn finish(self) -> Proof {
        Proof {
            witnesses: self.witnesses.into_iter().collect(),
            invariants: self.invariants.into_iter().collect(),
        }
    }
}
