//! The normal form of a piece of text: what it assumes, asserts and does, in terms that its two
//! versions share.

use rustc_hash::FxHashSet;
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::condition::{Condition, Values};
use super::steps::{Local, Origin, Start, Step, StepKind, Unfolded};
use super::values::{FoldedValue, Terms};
use super::variables::{self, Identity};
use crate::model::digest::Hasher;
use crate::model::expression::{Expression, Operator};
use crate::model::scope::Reach;

/// More conditions than these around one step count as one term.
const MAX_GUARDS: usize = 64;

/// What the names of one version mean in the other.
pub trait Vocabulary {
    /// What the new version calls the function or variable `name`.
    fn current<'n>(&'n self, name: &'n str) -> &'n str;
    /// The other version lacks this function, or gives it other parameters.
    fn is_own_function(&self, name: &str) -> bool;
    fn is_own_field(&self, name: &str) -> bool;
    /// Whether a variable that only this version mentions may still be in the other.
    fn shares_all_variables(&self) -> bool;
}

#[derive(Default)]
pub struct Normal<'a> {
    /// An assumption such as `a && b` gives two entries.
    pub assumptions: Vec<Conjunct<'a>>,
    pub assertions: Vec<Conjunct<'a>>,
    pub effects: Vec<Effect<'a>>,
    /// The digests of its declarations and annotations.
    pub rest: Vec<u64>,
    pub guards: Vec<Branch<'a>>,
    pub terms: Terms,
}

pub struct Conjunct<'a> {
    /// With its guards: either they do not hold, or it does.
    pub condition: Condition,
    /// A digest without its guards.
    pub key: u64,
    pub step: usize,
    pub guard: Option<usize>,
    pub origin: Origin<'a>,
}

pub struct Effect<'a> {
    pub digest: u64,
    pub step: usize,
    pub guard: Option<usize>,
    /// The function under proof that it calls.
    pub callee: Option<&'a str>,
    /// The other version has it too.
    pub is_shared: bool,
}

pub struct Branch<'a> {
    pub own: Condition,
    /// Its own condition, and those around it.
    pub whole: Condition,
    pub parent: Option<usize>,
    pub origin: Origin<'a>,
}

struct Normalizer<'a, 'r> {
    version: &'a Unfolded<'a>,
    other: &'a Unfolded<'a>,
    identities: &'r [Identity],
    names: &'r dyn Vocabulary,
    /// The steps with an effect that both versions have.
    shared: &'r FxHashSet<usize>,
    /// The variables that an effect of only one version may change.
    disturbed: &'r FxHashSet<u64>,
    abbreviations: &'r FxHashSet<usize>,
    values: Vec<Option<FoldedValue>>,
    /// How many shared effects have happened.
    time: u64,
    normal: Normal<'a>,
}

/// The first pass finds the effects that both versions have. They are the clock of the second.
pub fn forms<'a>(versions: [&'a Unfolded<'a>; 2], names: [&dyn Vocabulary; 2]) -> [Normal<'a>; 2] {
    let identities = variables::identities(versions);
    let abbreviations = [0, 1].map(|side| abbreviations(versions[side], versions[1 - side]));
    let pass = |shared: &[FxHashSet<usize>; 2], disturbed: &FxHashSet<u64>| {
        [0, 1].map(|side| {
            let (version, other, values) =
                (versions[side], versions[1 - side], vec![None; versions[side].locals.len()]);
            let (identities, names, shared) = (&identities[side][..], names[side], &shared[side]);
            Normalizer {
                version,
                other,
                identities,
                names,
                shared,
                disturbed,
                abbreviations: &abbreviations[side],
                values,
                time: 0,
                normal: Normal::default(),
            }
            .run()
        })
    };
    let (mut shared, mut disturbed) = Default::default();
    let timeless = pass(&shared, &disturbed);
    let [old, new] = timeless
        .each_ref()
        .map(|form| form.effects.iter().map(|effect| effect.digest).collect::<Vec<_>>());
    for difference in capture_diff_slices(Algorithm::Patience, &old, &new) {
        for (side, range) in
            [difference.old_range(), difference.new_range()].into_iter().enumerate()
        {
            let steps = timeless[side].effects[range].iter().map(|effect| effect.step);
            if matches!(difference, DiffOp::Equal { .. }) {
                shared[side].extend(steps);
            } else {
                let changed = steps.flat_map(|step| {
                    may_change(versions[side], &versions[side].steps[step].expression)
                });
                disturbed.extend(changed.map(|local| identities[side][local].id));
            }
        }
    }
    pass(&shared, &disturbed)
}

/// The variables that only assumptions read, and that hold the result of a function under proof
/// which the `other` version calls too. `a = parse(n); assume(a.ok)` says `assume(parse(n).ok)`.
fn abbreviations(version: &Unfolded<'_>, other: &Unfolded<'_>) -> FxHashSet<usize> {
    fn callee(call: &Expression) -> Option<&Expression> {
        let (Operator::Call, operands) = call.operation()? else { return None };
        operands.first()
    }
    let in_other: FxHashSet<&Expression> =
        other.steps.iter().flat_map(|step| step.expression.parts()).filter_map(callee).collect();
    let calls = version.steps.iter().filter(|step| step.kind == StepKind::Call);
    let mut known: FxHashSet<&Expression> =
        calls.filter_map(|step| callee(&step.expression)).collect();
    known.retain(|function| in_other.contains(function));
    let is_other_use =
        |step: &&Step<'_>| !matches!(step.kind, StepKind::Assumption | StepKind::Declaration);
    let steps = version.steps.iter().filter(is_other_use).map(|step| &step.expression);
    let values = version.locals.iter().filter_map(|local| local.value());
    let guards = version.guards.iter().map(|guard| &guard.condition);
    let used: FxHashSet<&Expression> = (steps.chain(values).chain(guards))
        .flat_map(Expression::parts)
        .filter(|part| matches!(part, Expression::Variable(_)))
        .collect();
    let is_abbreviation = |local: &usize| {
        let function = version.locals[*local].value().and_then(callee);
        function.is_some_and(|function| known.contains(function))
            && !used.contains(&Expression::Variable(*local))
    };
    (0..version.locals.len()).filter(is_abbreviation).collect()
}

/// The variables that an effect may change, or change something behind.
fn may_change(version: &Unfolded<'_>, effect: &Expression) -> Vec<usize> {
    let variable = |part: &Expression| {
        if let Expression::Variable(local) = part { Some(*local) } else { None }
    };
    if let Some((Operator::Assign, [place, _])) = effect.operation() {
        return Vec::from_iter(place.parts().find_map(variable));
    }
    let pointers = effect
        .parts()
        .filter_map(variable)
        .filter(|local| version.locals[*local].type_.range().is_none());
    pointers.chain(effect.parts().filter_map(super::steps::changed_variable)).collect()
}

impl<'a> Normal<'a> {
    pub fn condition_under(&self, guard: Option<usize>) -> &Condition {
        const ALWAYS: &Condition = &Condition::TRUE;
        guard.map_or(ALWAYS, |guard| &self.guards[guard].whole)
    }

    /// The conditions around a step, from the innermost to the outermost.
    pub fn branches(&self, guard: Option<usize>) -> impl Iterator<Item = &Branch<'a>> {
        let first = guard.map(|guard| &self.guards[guard]);
        std::iter::successors(first, |branch| branch.parent.map(|parent| &self.guards[parent]))
    }

    /// Whether a condition that only this version has is evidence of a difference.
    pub fn is_evidence(&self, condition: &Condition, origin: Origin<'_>) -> bool {
        let is_sure = !origin.is_undecided && origin.reach != Reach::Unreached;
        is_sure && !condition.terms().iter().any(|term| self.terms.doubtful.contains(term))
    }
}

impl<'a> Normalizer<'a, '_> {
    fn run(mut self) -> Normal<'a> {
        let mut guards = self.version.guards.iter().peekable();
        for (index, step) in self.version.steps.iter().enumerate() {
            while let Some(guard) = guards.next_if(|guard| guard.position <= index) {
                let own = self.condition(&guard.condition);
                let mut whole = Condition::all([
                    self.normal.condition_under(guard.parent).clone(),
                    own.clone(),
                ]);
                if whole.terms().len() > MAX_GUARDS {
                    whole = self.normal.terms.truth(&FoldedValue {
                        is_doubtful: true,
                        ..FoldedValue::opaque(whole.digest())
                    });
                }
                self.normal.guards.push(Branch {
                    own,
                    whole,
                    parent: guard.parent,
                    origin: guard.origin,
                });
            }
            match (step.kind, &step.expression) {
                (StepKind::Declaration, Expression::Variable(local)) => {
                    self.declaration(*local, index, step);
                }
                (StepKind::Assumption | StepKind::Assertion, expression) => {
                    let condition = self.condition(expression);
                    self.claim(condition, index, step);
                }
                (StepKind::Annotation | StepKind::Declaration, expression) => {
                    let digest = Hasher::new("annotation").number(self.value(expression).digest);
                    self.normal.rest.push(
                        digest.number(self.normal.condition_under(step.guard).digest()).finish(),
                    );
                }
                (StepKind::Call | StepKind::Action, _) => self.effect(index, step),
            }
        }
        self.normal
    }

    fn effect(&mut self, index: usize, step: &'a Step<'a>) {
        let (digest, is_shared) =
            (self.value(&step.expression).digest, self.shared.contains(&index));
        let callee = (step.kind == StepKind::Call).then(|| match step.expression.operation() {
            Some((Operator::Call, [Expression::Name(function), ..])) => function.as_str(),
            _ => "",
        });
        self.normal.effects.push(Effect {
            digest,
            step: index,
            guard: step.guard,
            callee,
            is_shared,
        });
        self.time += u64::from(is_shared);
    }

    fn claim(&mut self, condition: Condition, index: usize, step: &Step<'a>) {
        let unless = self.normal.condition_under(step.guard).negated();
        for conjunct in condition.into_conjuncts() {
            let key = conjunct.digest();
            let mut condition = Condition::any([unless.clone(), conjunct]);
            let claims = if step.kind == StepKind::Assertion {
                &mut self.normal.assertions
            } else {
                &mut self.normal.assumptions
            };
            if step.kind == StepKind::Assertion && condition == Condition::FALSE {
                // It says that nothing gets here, and not that every other assertion follows.
                condition = Condition::within(key, Values::between(0, 0));
            }
            if condition != Condition::TRUE {
                claims.push(Conjunct {
                    condition,
                    key,
                    step: index,
                    guard: step.guard,
                    origin: step.origin,
                });
            }
        }
    }

    /// A variable that never changes stands for its value. If one version has `n = any()` and the
    /// other `n = 3`, the latter counts as assuming `n == 3`.
    fn declaration(&mut self, index: usize, position: usize, step: &Step<'a>) {
        let (local, identity) = (&self.version.locals[index], self.identities[index]);
        let partner = identity.partner.map(|partner| &self.other.locals[partner]);
        let first = local.value().map(|value| self.value(value));
        let first = first.map(|value| {
            if local.type_.range().is_some() { value.converted_to(&local.type_) } else { value }
        });
        let is_input = |start: &Start| {
            *start == Start::Free
                || matches!(start, Start::Value(value) if value.constant().is_some())
        };
        let is_limited_input = partner.is_some_and(|partner| {
            let is_free = [&local.start, &partner.start].contains(&&Start::Free);
            // What a stub returns has no type of its own.
            let is_bare_constant =
                |local: &Local<'_>| local.type_ == Expression::NOTHING && local.value().is_some();
            let has_same_kind = local.type_ == partner.type_
                || is_bare_constant(local)
                || is_bare_constant(partner)
                || local.type_.range().and(partner.type_.range()).is_some();
            is_free
                && has_same_kind
                && is_input(&local.start)
                && is_input(&partner.start)
                && !identity.is_mutable
        });
        let own = FoldedValue::opaque(Hasher::new("local").number(identity.id).finish());
        let is_new = partner.is_none() && !self.names.shares_all_variables();
        if is_limited_input {
            let limits = first.as_ref().map_or(local.type_.range(), |first| first.range);
            let condition = limits.map(|(least, greatest)| {
                Condition::within(own.digest, Values::between(least, greatest))
            });
            self.normal.terms.doubtful.extend((!identity.is_read).then_some(own.digest));
            let origin = Origin { is_statement: true, ..step.origin };
            let step = Step { origin, expression: Expression::NOTHING, ..*step };
            condition.into_iter().for_each(|condition| self.claim(condition, position, &step));
            self.values[index] = Some(own);
            return;
        }
        if partner.is_some()
            || identity.is_mutable
            || local.start == Start::Free && !local.is_anonymous_input()
        {
            let type_ = self.value(&local.type_).digest;
            let start = first.as_ref().map_or(0, |first| first.digest);
            self.normal.rest.push(
                Hasher::new("declaration").number(own.digest).number(type_).number(start).finish(),
            );
        }
        self.values[index] = Some(match if identity.is_mutable { None } else { first } {
            Some(first)
                if is_new
                    && local.value().is_some_and(|value| value.has(Operator::Call))
                    && !self.abbreviations.contains(&index) =>
            {
                FoldedValue { is_doubtful: true, ..first }
            }
            Some(first) => first,
            None => FoldedValue { range: local.type_.range(), is_doubtful: is_new, ..own },
        });
    }

    fn condition(&mut self, expression: &Expression) -> Condition {
        let value = self.value(expression);
        self.normal.terms.truth(&value)
    }

    fn value(&mut self, expression: &Expression) -> FoldedValue {
        match expression {
            Expression::Number(number) => FoldedValue::number(*number),
            Expression::Name(name) => self.name(name).at_time(self.time),
            Expression::Placed(placed) => self.value(&placed.expression),
            Expression::Variable(local) => {
                let identity = self.identities[*local];
                let mut value =
                    self.values[*local].clone().unwrap_or_else(|| FoldedValue::opaque(identity.id));
                value.is_doubtful |= self.disturbed.contains(&identity.id);
                if identity.is_mutable { value.at_time(self.time) } else { value }
            }
            Expression::Operation(operator, operands) => self.operation(*operator, operands),
        }
    }

    fn operation(&mut self, operator: Operator, operands: &[Expression]) -> FoldedValue {
        let values: Vec<FoldedValue> = match (operator, operands) {
            (Operator::Cast, [type_, value]) => return self.value(value).converted_to(type_),
            (Operator::Dereference, [Expression::Operation(Operator::Address, inner)])
                if inner.len() == 1 =>
            {
                return self.value(&inner[0]);
            }
            (Operator::Member, [object, Expression::Name(field)]) => {
                vec![
                    self.value(object),
                    FoldedValue {
                        is_doubtful: self.names.is_own_field(field),
                        ..FoldedValue::opaque(Hasher::of([&**field]))
                    },
                ]
            }
            (Operator::Other, [Expression::Name(label), rest @ ..]) => [self.name(label)]
                .into_iter()
                .chain(rest.iter().map(|operand| self.value(operand)))
                .collect(),
            _ => operands.iter().map(|operand| self.value(operand)).collect(),
        };
        let value = self.normal.terms.operation(operator, &values);
        if operator == Operator::Dereference { value.at_time(self.time) } else { value }
    }

    fn name(&self, name: &str) -> FoldedValue {
        FoldedValue {
            is_doubtful: self.names.is_own_function(name),
            ..FoldedValue::opaque(Hasher::of([self.names.current(name)]))
        }
    }
}
