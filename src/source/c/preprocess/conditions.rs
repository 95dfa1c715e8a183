//! Which arms of an `#if` the compiler took.

use super::{Piece, Position, Preprocessor};
use crate::source::c::{lower, tokens};

/// Verifiers and the builds of proofs define these.
const VERIFIER_MACROS: [&str; 5] = ["CBMC", "ESBMC", "__CPROVER", "__CPROVER__", "__ESBMC__"];
/// Conditions that depend on more others than this, one after the other, count as undecided.
const MAX_PENDING: usize = 64;

#[derive(Clone, Copy, Default)]
pub struct Decision {
    pub is_taken: bool,
    /// It or an earlier arm of its `#if` is taken.
    is_settled: bool,
    /// It rests on a macro that the command or the system may define.
    pub is_guess: bool,
    pub is_for_verifier: bool,
}

impl Preprocessor<'_> {
    pub(super) fn is_arm_compiled(&self, file: usize, arm: Option<usize>) -> bool {
        self.is_compiled_within(file, arm, None)
    }

    /// Whether `arm` is compiled, given that `outer` is.
    pub(super) fn is_compiled_within(
        &self,
        file: usize,
        arm: Option<usize>,
        outer: Option<usize>,
    ) -> bool {
        let mut inner = self.outwards(file, arm).take_while(|arm| Some(*arm) != outer);
        inner.all(|arm| self.decide(file, arm).is_some_and(|decision| decision.is_taken))
    }

    pub(super) fn is_left_out_by_guess(&self, file: usize, arm: Option<usize>) -> bool {
        let decisions = self.outwards(file, arm).filter_map(|arm| self.decide(file, arm));
        let mut not_taken = decisions.filter(|decision| !decision.is_taken).peekable();
        not_taken.peek().is_some() && not_taken.all(|decision| decision.is_guess)
    }

    fn outwards(&self, file: usize, arm: Option<usize>) -> impl Iterator<Item = usize> {
        let arms = &self.files[file].directives().arms;
        std::iter::successors(arm, |arm| arms[*arm].parent)
    }

    /// `None` while it is being decided. So the `#define` inside `#ifndef N` does not count for
    /// that condition, which makes include guards and defaults come out right.
    pub(super) fn decide(&self, file: usize, arm: usize) -> Option<Decision> {
        if let Some(known) = self.decisions.borrow().get(&(file, arm)) {
            return *known;
        }
        let arms = &self.files[file].directives().arms;
        let is_open = |arm: &usize| !self.decisions.borrow().contains_key(&(file, *arm));
        let open: Vec<usize> = std::iter::successors(Some(arm), |arm| arms[*arm].previous)
            .take_while(is_open)
            .collect();
        if self.pending.get() == MAX_PENDING {
            return None;
        }
        self.pending.set(self.pending.get() + 1);
        self.decisions.borrow_mut().extend(open.iter().map(|arm| ((file, *arm), None)));
        for arm in open.into_iter().rev() {
            let decision = self.decide_in_turn(file, arm);
            self.decisions.borrow_mut().insert((file, arm), Some(decision));
        }
        self.pending.set(self.pending.get() - 1);
        self.decisions.borrow()[&(file, arm)]
    }

    fn decide_in_turn(&self, file: usize, number: usize) -> Decision {
        let source = &self.files[file];
        let arm = &source.directives().arms[number];
        let before = arm.previous.and_then(|arm| self.decisions.borrow()[&(file, arm)]);
        let before = before.unwrap_or_default();
        let mut own = match before.is_settled {
            true => Decision::default(),
            false => {
                self.evaluate(&arm.condition, Position { file, offset: arm.range.start }, number)
            }
        };
        let condition = arm.condition.join(" ");
        if let Some(is_taken) = self.was_compiled(file, number) {
            // Two sources may each have compiled another arm of a header. The first one counts.
            let is_ambiguous = is_taken && before.is_settled;
            if own.is_guess {
                self.learned_conditions.borrow_mut().insert(condition, is_taken);
            }
            (own.is_taken, own.is_guess) = (is_taken && !is_ambiguous, is_ambiguous);
        } else if own.is_guess
            && let Some(is_taken) = self.build.conditions.get(&condition)
        {
            (own.is_taken, own.is_guess) = (*is_taken, false);
        }
        let mut decision = Decision {
            is_taken: own.is_taken,
            is_settled: before.is_settled || own.is_taken,
            is_guess: before.is_guess || own.is_guess,
            is_for_verifier: before.is_for_verifier || own.is_for_verifier,
        };
        // What the verifier says beats a guess.
        if decision.is_guess && !before.is_settled {
            let is_attested = |range: &std::ops::Range<usize>| {
                (self.build.is_attested)(
                    source,
                    source.line_at(range.start)..=source.line_at(range.end),
                )
            };
            let arms = &source.directives().arms;
            let next = source.directives().arm_at(arm.range.end).map(|next| &arms[next]);
            let next = next.filter(|next| next.previous == Some(number));
            if is_attested(&arm.range) {
                (decision.is_taken, decision.is_settled) = (true, true);
            } else if next.is_some_and(|next| is_attested(&next.range)) {
                (decision.is_taken, decision.is_settled) = (false, false);
            }
        }
        decision
    }

    /// `None` if the real preprocessor was not seen to decide the arm.
    fn was_compiled(&self, file: usize, arm: usize) -> Option<bool> {
        let source = &self.files[file];
        let dropped = self.build.dropped_lines?.get(&source.path)?;
        let range = &source.directives().arms[arm].range;
        let mut lines = source.line_at(range.start)..source.line_at(range.end);
        // Its own directive is dropped whether it is taken or not.
        dropped.contains(lines.next()?).then(|| lines.any(|line| !dropped.contains(line)))
    }

    fn evaluate(&self, condition: &[String], at: Position, arm: usize) -> Decision {
        let mut decision = Decision::default();
        let piece =
            |text: &str| Piece { text: text.to_owned().into(), origin: at.offset..at.offset };
        let (mut pieces, mut words) = (Vec::new(), condition.iter().map(String::as_str));
        while let Some(word) = words.next() {
            if word != "defined" {
                decision.is_for_verifier |= VERIFIER_MACROS.contains(&word);
                pieces.push(piece(word));
                continue;
            }
            let mut name = words.next().unwrap_or_default();
            if name == "(" {
                name = words.next().unwrap_or_default();
                words.next();
            }
            decision.is_for_verifier |= VERIFIER_MACROS.contains(&name);
            let is_defined =
                self.find(name, at).is_some() || self.assume_defined(name, at, arm, &mut decision);
            pieces.push(piece(if is_defined { "1" } else { "0" }));
        }
        let mut expanded = self.expand(at.file, pieces, &|_| false).pieces;
        for piece in expanded.iter_mut().filter(|piece| tokens::is_identifier(&piece.text)) {
            let is_defined = self.assume_defined(&piece.text, at, arm, &mut decision);
            piece.text = if is_defined { "1" } else { "0" }.into();
        }
        let value = lower::constant(&expanded);
        decision.is_taken = value.is_some_and(|value| value != 0);
        decision.is_guess |= value.is_none();
        decision
    }

    /// Whether a name that neither the sources nor the command define is defined all the same.
    fn assume_defined(
        &self,
        name: &str,
        at: Position,
        arm: usize,
        decision: &mut Decision,
    ) -> bool {
        if VERIFIER_MACROS.contains(&name) {
            let is_built_in = name.starts_with("__CPROVER");
            return is_built_in || name == "CBMC" && !self.build.is_command_known;
        }
        let definitions = self.files[at.file].directives().macros.get(name).into_iter().flatten();
        let is_guard_or_default = definitions.into_iter().any(|line| line.arm == Some(arm));
        let may_be_the_systems = name.starts_with('_') && name != "__cplusplus";
        decision.is_guess |=
            !is_guard_or_default && (may_be_the_systems || !self.build.is_command_known);
        false
    }
}
