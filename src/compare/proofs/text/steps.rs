//! A piece of a proof's text as one list of steps.

use crate::model::code::{Place, Syntax};
use crate::model::expression::{Expression, Operator};
use crate::model::scope::{Contract, FunctionScope, Reach};

/// A function or a contract.
#[derive(Clone, Copy)]
pub struct Routine<'a> {
    pub name: &'a str,
    pub file: &'a str,
    pub syntax: &'a Syntax,
    pub scope: Option<&'a FunctionScope>,
}

/// The variables in its expressions are indices into `locals`.
#[derive(Default)]
pub struct Unfolded<'a> {
    pub steps: Vec<Step<'a>>,
    pub locals: Vec<Local<'a>>,
    pub guards: Vec<Guard<'a>>,
    /// The routine itself, and each call of a helper that was written out.
    pub routines: Vec<Routine<'a>>,
}

pub struct Step<'a> {
    pub kind: StepKind,
    pub expression: Expression,
    /// The innermost condition under which it runs.
    pub guard: Option<usize>,
    pub origin: Origin<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepKind {
    Assumption,
    Assertion,
    /// A clause that neither limits the inputs nor asks something of the code, such as an invariant.
    Annotation,
    /// Its expression is the variable.
    Declaration,
    /// A call of the code under proof, or a stub's return to it.
    Call,
    /// An assignment, any other call, or syntax that is not understood.
    Action,
}

pub struct Guard<'a> {
    pub condition: Expression,
    pub parent: Option<usize>,
    /// How many steps come before it.
    pub position: usize,
    pub origin: Origin<'a>,
}

pub struct Local<'a> {
    pub name: &'a str,
    pub function: &'a str,
    pub type_: Expression,
    pub start: Start,
    /// The text asks for any value, as `kani::any()` does, and does not merely leave it unset.
    pub is_chosen: bool,
}

#[derive(Clone, PartialEq)]
pub enum Start {
    /// The verifier chooses its value.
    Free,
    /// Its value comes from outside the text, as a parameter's does.
    Given,
    Value(Expression),
}

/// Where the source has a step or a condition.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub function: &'a str,
    pub file: &'a str,
    pub line: u32,
    pub text: &'a str,
    /// The text is a statement that limits a value, such as `n = 3`, and no condition.
    pub is_statement: bool,
    /// The text is the condition of a loop.
    pub is_loop: bool,
    /// The condition is the opposite of the text, as in an `else`.
    pub is_negated: bool,
    pub reach: Reach,
    /// Nothing tells whether it is compiled.
    pub is_undecided: bool,
}

impl<'a> Unfolded<'a> {
    pub fn insert(&mut self, position: usize, step: Step<'a>) {
        for guard in self.guards.iter_mut().filter(|guard| guard.position >= position) {
            guard.position += 1;
        }
        self.steps.insert(position, step);
    }

    pub fn loops(&self) -> usize {
        self.guards.iter().filter(|guard| guard.origin.is_loop).count()
    }

    pub fn expressions_mut(&mut self) -> impl Iterator<Item = &mut Expression> {
        let values = self.locals.iter_mut().filter_map(|local| match &mut local.start {
            Start::Value(value) => Some(value),
            Start::Free | Start::Given => None,
        });
        let steps = self.steps.iter_mut().map(|step| &mut step.expression);
        steps.chain(self.guards.iter_mut().map(|guard| &mut guard.condition)).chain(values)
    }
}

impl<'a> Routine<'a> {
    pub fn of(function: &'a FunctionScope) -> Self {
        Self {
            name: &function.code.name,
            file: &function.code.file,
            syntax: &function.text.syntax,
            scope: Some(function),
        }
    }

    pub fn of_contract(contract: &'a Contract) -> Self {
        Self {
            name: &contract.function,
            file: &contract.file,
            syntax: &contract.syntax,
            scope: None,
        }
    }

    pub fn changes_variable(self, variable: usize) -> bool {
        self.syntax.body.parts().any(|part| changed_variable(part) == Some(variable))
    }
}

impl Local<'_> {
    /// The name of a value that the verifier chooses in the middle of an expression.
    pub const ANONYMOUS: &'static str = "input";

    pub fn value(&self) -> Option<&Expression> {
        if let Start::Value(value) = &self.start { Some(value) } else { None }
    }

    pub fn is_anonymous_input(&self) -> bool {
        self.name == Self::ANONYMOUS && self.start == Start::Free
    }
}

impl<'a> Origin<'a> {
    pub fn start_of(routine: Routine<'a>) -> Self {
        Self {
            function: routine.name,
            file: routine.file,
            line: routine.scope.map_or(0, |scope| scope.code.line()),
            text: routine.name,
            is_statement: false,
            is_loop: false,
            is_negated: false,
            reach: Reach::Unknown,
            is_undecided: false,
        }
    }

    pub fn place(self) -> Place {
        Place::new(self.file, self.line)
    }

    pub fn condition(self) -> String {
        if self.is_negated { format!("!({})", self.text) } else { self.text.to_owned() }
    }
}

/// The variable that an expression assigns to or takes the address of, in whole or in part.
pub fn changed_variable(expression: &Expression) -> Option<usize> {
    let Expression::Operation(Operator::Assign | Operator::Address, operands) = expression else {
        return None;
    };
    let mut place = operands.first()?.unplaced();
    while let Some((Operator::Member, [object, _])) = place.operation() {
        place = object.unplaced();
    }
    if let Expression::Variable(variable) = place { Some(*variable) } else { None }
}
