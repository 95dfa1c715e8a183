//! Cuts a proof's text into the pieces that are compared one by one: the harness, each contract,
//! the clauses in each function under proof, and each stub.

use rustc_hash::{FxHashMap, FxHashSet};

use super::normal::Vocabulary;
use super::steps::{Origin, Routine, StepKind, Unfolded};
use super::unfold::{Surroundings, Unfolder};
use super::{fixed_values, inputs};
use crate::compare::proofs::{FunctionPair, Versions};
use crate::model::code::{ClauseKind, DefinitionKind, Role};
use crate::model::expression::{Expression, Operator};
use crate::model::only;
use crate::model::scope::{Contract, ContractPurpose, FunctionScope, Scope, Usage};

pub struct Piece<'a> {
    pub kind: PieceKind,
    pub versions: [Unfolded<'a>; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PieceKind {
    Harness,
    /// A stub, a generator of inputs, or a contract.
    Model,
    /// The clauses in a function under proof.
    Clauses {
        has_code_changed: bool,
    },
    /// Nothing tells how the proof uses it.
    Unclear,
}

/// One version of a task.
pub struct TaskVersion<'a, 'v> {
    versions: &'v Versions<'a>,
    is_old: bool,
    /// The functions by the last part of their names, such as `push` for `Queue::push`.
    functions: FxHashMap<&'a str, Vec<&'a FunctionScope>>,
}

pub struct VersionNames<'a, 's> {
    pub side: &'s TaskVersion<'a, 's>,
    pub shares_all_variables: bool,
}

pub fn all<'a>(versions: &Versions<'a>, sides: &[TaskVersion<'a, '_>; 2]) -> Vec<Piece<'a>> {
    let subject = versions.subject;
    let both = |pair: &FunctionPair<'a>| {
        Some([pair.old, pair.new?]).filter(|both| both.iter().all(|function| function.is_used()))
    };
    let piece = |kind, functions: [&'a FunctionScope; 2]| {
        let has_result = matches!(kind, PieceKind::Model | PieceKind::Unclear);
        let versions = [0, 1].map(|side| sides[side].unfold(functions[side], has_result));
        let mut piece = Piece { kind, versions };
        if !piece.is_same() {
            fixed_values::assume(&mut piece.versions, [&sides[0], &sides[1]]);
        }
        piece
    };
    let (mut pieces, mut helpers) = (contracts(versions, sides), Vec::new());
    for (pair, functions) in
        versions.functions.pairs.iter().filter_map(|pair| Some((pair, both(pair)?)))
    {
        match functions.map(|function| function.is_proof_text(subject)) {
            [true, true] if pair.old.usage == Usage::Entry => {
                pieces.push(piece(PieceKind::Harness, functions));
            }
            [true, true] => helpers.push(functions),
            // An assumption that starts or stops to name a function is a difference by itself.
            [true, false] | [false, true] => {}
            [false, false]
                if functions
                    .iter()
                    .all(|function| function.text.syntax.body == Expression::NOTHING) => {}
            [false, false] => pieces
                .push(piece(PieceKind::Clauses { has_code_changed: pair.has_changed }, functions)),
        }
    }
    let under_proof = versions
        .new
        .functions
        .iter()
        .filter(|function| function.is_used() && function.code.role <= subject);
    let called: FxHashSet<&str> = under_proof
        .flat_map(|function| &function.text.calls)
        .filter(|call| !call.is_in_clause)
        .map(|call| &*call.name)
        .collect();
    let is_stub = |function: &FunctionScope| {
        function.code.role > subject
            && function.usage != Usage::PerhapsCalled
            && called.contains(&*function.code.name)
    };
    let (stubs, helpers): (Vec<_>, Vec<_>) = helpers.into_iter().partition(|[_, new]| is_stub(new));
    pieces.extend(stubs.into_iter().map(|functions| piece(PieceKind::Model, functions)));
    let mut covered: FxHashSet<*const FunctionScope> =
        pieces.iter().flat_map(Piece::functions).map(std::ptr::from_ref).collect();
    for functions in helpers {
        if functions.iter().all(|function| covered.contains(&std::ptr::from_ref(*function))) {
            continue;
        }
        let [_, new] = functions;
        let is_model = new.usage != Usage::PerhapsCalled
            && (new.code.name.ends_with("::any")
                || new.code.role > subject && new.usage == Usage::Called);
        pieces.push(piece(if is_model { PieceKind::Model } else { PieceKind::Unclear }, functions));
        covered
            .extend(pieces.last().into_iter().flat_map(Piece::functions).map(std::ptr::from_ref));
    }
    pieces
}

fn contracts<'a>(versions: &Versions<'a>, sides: &[TaskVersion<'a, '_>; 2]) -> Vec<Piece<'a>> {
    let by_name: FxHashMap<&str, &Contract> =
        versions.new.contracts.iter().map(|contract| (&*contract.function, contract)).collect();
    let piece = |old: &'a Contract| {
        let new = *by_name.get(versions.functions.new_name(&old.function))?;
        // The task that proves a contract tells which way it went.
        let is_proved_elsewhere = new.purpose != ContractPurpose::Proved
            && versions.runs.proved_contracts.contains(&*new.function);
        let is_clear = old.purpose == new.purpose
            && new.purpose != ContractPurpose::Unknown
            && !is_proved_elsewhere;
        let is_proved = new.purpose != ContractPurpose::Trusted;
        Some(Piece {
            kind: if is_clear { PieceKind::Model } else { PieceKind::Unclear },
            versions: [
                sides[0].unfold_contract(old, is_proved),
                sides[1].unfold_contract(new, is_proved),
            ],
        })
    };
    versions.old.contracts.iter().filter_map(piece).collect()
}

impl<'a> Piece<'a> {
    /// The functions that either version of the piece has unfolded.
    pub fn functions(&self) -> impl Iterator<Item = &'a FunctionScope> {
        self.versions
            .iter()
            .flat_map(|version| &version.routines)
            .filter_map(|routine| routine.scope)
    }

    pub fn is_same(&self) -> bool {
        let [old, new] = self
            .versions
            .each_ref()
            .map(|version| version.routines.iter().map(|routine| routine.syntax.meaning()));
        old.eq(new)
    }
}

fn last_name(path: &str) -> &str {
    path.rsplit([':', '.']).next().unwrap_or(path)
}

impl<'a, 'v> TaskVersion<'a, 'v> {
    pub fn new(versions: &'v Versions<'a>, is_old: bool) -> Self {
        let mut side = Self { versions, is_old, functions: FxHashMap::default() };
        for function in side.scopes()[0].used_functions() {
            side.functions.entry(last_name(&function.code.name)).or_default().push(function);
        }
        side
    }

    /// The scope of this version, and then that of the other.
    fn scopes(&self) -> [&'a Scope; 2] {
        let (old, new) = (self.versions.old, self.versions.new);
        if self.is_old { [old, new] } else { [new, old] }
    }

    /// The functions that a call may mean. Rust spells a call by any part of a path, or as a method.
    fn called_by(&self, path: &str) -> impl Iterator<Item = &'a FunctionScope> {
        let is_meant = move |function: &&FunctionScope| {
            let name = &function.code.name;
            path.ends_with(&**name) || path.starts_with(['.']) || path.starts_with("Self::")
        };
        self.functions.get(last_name(path)).into_iter().flatten().copied().filter(is_meant)
    }

    fn unfold(&self, function: &'a FunctionScope, has_result: bool) -> Unfolded<'a> {
        let mut unfolded = Unfolder::new(Routine::of(function), self).body(has_result);
        inputs::assume_stored_constants(&mut unfolded);
        unfolded
    }

    /// The proof of a contract assumes what it requires, and a caller what it promises.
    fn unfold_contract(&self, contract: &'a Contract, is_proved: bool) -> Unfolded<'a> {
        let routine = Routine::of_contract(contract);
        let (before, after) = if is_proved {
            (StepKind::Assumption, StepKind::Assertion)
        } else {
            (StepKind::Assertion, StepKind::Assumption)
        };
        let mut unfolder = Unfolder::new(routine, self);
        let clauses = |wanted: ClauseKind| {
            contract.syntax.clauses().filter(move |(kind, _)| *kind == wanted).map(|(_, clause)| {
                (
                    clause.expression.operands(),
                    Origin { line: clause.line, text: &clause.text, ..Origin::start_of(routine) },
                )
            })
        };
        let add = |kind, clause: ClauseKind, unfolder: &mut Unfolder<'a, '_>| {
            clauses(clause).for_each(|(operands, origin)| {
                unfolder.clause(kind, &Vec::from_iter(operands), origin);
            });
        };
        add(before, ClauseKind::Requires, &mut unfolder);
        unfolder.push(StepKind::Call, Expression::NOTHING);
        add(after, ClauseKind::Ensures, &mut unfolder);
        add(StepKind::Annotation, ClauseKind::Decreases, &mut unfolder);
        // What is written is one of the targets, or nothing. So one more target asks less.
        static NO_TARGET: Expression = Expression::Name(String::new());
        let targets: Vec<&Expression> = clauses(ClauseKind::Assigns)
            .flat_map(|(operands, _)| operands)
            .chain([&NO_TARGET])
            .collect();
        let first = contract.syntax.clauses().next().map_or(0, |(_, clause)| clause.line);
        let nowhere = Origin { line: first, text: "", ..Origin::start_of(routine) };
        unfolder.clause(
            after,
            &targets,
            clauses(ClauseKind::Assigns).last().map_or(nowhere, |(_, origin)| origin),
        );
        for aside in contract
            .syntax
            .body
            .parts()
            .filter(|part| matches!(part, Expression::Operation(Operator::Aside, _)))
        {
            unfolder.push(StepKind::Annotation, aside.clone());
        }
        unfolder.unfolded
    }
}

impl<'a> Surroundings<'a> for TaskVersion<'a, '_> {
    fn helper(&self, name: &str) -> Option<Routine<'a>> {
        let only = only(self.called_by(name))?;
        let is_whole = only.code.role > Role::Product || only.usage == Usage::Assumed;
        (only.is_proof_text(self.versions.subject)
            && is_whole
            && only.usage != Usage::PerhapsCalled)
            .then(|| Routine::of(only))
    }

    fn is_under_proof(&self, name: &str) -> bool {
        let has_contract = self.scopes()[0]
            .contracts
            .iter()
            .any(|contract| last_name(&contract.function) == last_name(name));
        has_contract
            || self.called_by(name).any(|function| function.code.role <= self.versions.subject)
    }

    /// A function of C that has no body returns any value. Rust's library is called by paths.
    fn has_definite_result(&self, name: &str) -> bool {
        self.called_by(name).next().is_some() || name.contains(['.', ':', '!'])
    }
}

impl Vocabulary for VersionNames<'_, '_> {
    fn current<'n>(&'n self, name: &'n str) -> &'n str {
        let meant = self.side.called_by(name).next().map_or(name, |function| &function.code.name);
        if self.side.is_old { self.side.versions.functions.new_name(meant) } else { meant }
    }

    fn is_own_function(&self, name: &str) -> bool {
        let functions = &self.side.versions.functions;
        let is_own = |function: &FunctionScope| {
            functions
                .named(&function.code.name)
                .any(|pair| pair.code().is_none() || pair.has_other_parameters())
        };
        self.side.called_by(name).any(is_own)
    }

    fn is_own_field(&self, name: &str) -> bool {
        let [own, other] = self.side.scopes().map(|scope| {
            let mut types = scope
                .definitions
                .iter()
                .filter(|used| used.definition.kind == DefinitionKind::Type);
            types.any(|used| used.definition.names.contains(name))
        });
        own && !other
    }

    fn shares_all_variables(&self) -> bool {
        self.shares_all_variables
    }
}
