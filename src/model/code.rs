//! What a snapshot keeps of the sources: enough to tell what a change touched, without the old
//! sources.

use std::sync::Arc;

use super::digest::Hasher;
use super::expression::{Expression, Operator, Placed};
use super::names::NameSet;

/// How surely code belongs to the proofs. Of a task's code, that with the least role is what is
/// under proof, so a task that is one whole program has no proof code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    #[default]
    Product,
    /// It lies in a folder such as `proofs`.
    BesideProofs,
    /// A harness or a stub, by its name, its attributes or the configuration.
    Proof,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub file: String,
    pub line: u32,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct FileCode {
    pub path: String,
    pub role: Role,
    /// A digest of all its tokens. A baseline of version 2 has none.
    pub digest: Option<u64>,
}

/// A function as its file has it, whatever the build makes of it.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct FunctionCode {
    /// As the source spells it.
    pub name: String,
    /// What tells it from the others of its name in its file: its modules and its trait.
    pub qualifier: String,
    pub file: String,
    pub role: Role,
    /// From the entry to the exit, which are the first and the last.
    pub statements: Vec<StatementCode>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StatementCode {
    pub line: u32,
    pub text: u32,
    /// A hash of the text without names and casts, so that renaming changes nothing.
    pub skeleton: u32,
    /// The innermost condition around it.
    pub guard: Option<u32>,
}

/// A function as the verifier sees it in one task, with macros expanded and `#if` decided.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FunctionText {
    /// All of it if it is part of a proof's own text, and else only its clauses.
    pub syntax: Arc<Syntax>,
    /// A digest of what it does besides its clauses, with the types and globals that it uses.
    /// The names of its callees are left out, so that renaming one changes nothing.
    pub behaviour: u64,
    /// A digest of the types, globals and macros that it uses. They decide which checks it gets.
    pub declarations: u64,
    /// In the order of the source.
    pub calls: Vec<Call>,
    pub has_loop: bool,
    /// A digest of its compiled instructions, if they are known and all of its syntax is kept.
    pub compiled: Option<u64>,
}

/// A call of a function, or any other use of its name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub name: String,
    pub line: u32,
    pub is_in_clause: bool,
}

#[derive(Debug)]
pub struct Syntax {
    /// The parameters come first.
    pub variables: Vec<Variable>,
    pub parameters: usize,
    pub body: Expression,
    /// A digest of the whole tree, with its lines and texts. Thousands of tasks may share one tree.
    identity: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    pub name: String,
    /// [`Expression::NOTHING`] if the source does not say.
    pub type_: Expression,
}

/// A macro, a constant, a global or a type.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Definition {
    pub name: String,
    /// It has no place if the verifier's command defines it.
    pub place: Option<Place>,
    pub role: Role,
    pub kind: DefinitionKind,
    /// The start of its value or of its declaration, for people.
    pub text: String,
    pub digest: u64,
    /// For a type, these are the identifiers in it, which include its fields.
    pub names: NameSet,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DefinitionKind {
    /// A macro or a constant, whose value stands in the trees in place of its name.
    Expanded,
    /// A global, an enumerator, or a macro that could not be expanded.
    Value,
    Type,
}

/// A clause of a contract, as the source spells it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Clause {
    /// The function that it belongs to. Its body may be in another file.
    pub function: String,
    pub kind: ClauseKind,
    /// The tokens between its parentheses, separated by single spaces.
    pub text: String,
    pub file: String,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ClauseKind {
    Assumes,
    Asserts,
    Requires,
    Ensures,
    /// What a function or a loop may write or free.
    Assigns,
    Invariant,
    Decreases,
    Covers,
}

impl Place {
    pub fn new(file: &str, line: u32) -> Self {
        Self { file: file.to_owned(), line }
    }
}

impl FunctionCode {
    pub fn line(&self) -> u32 {
        self.statements.first().map_or(0, |entry| entry.line)
    }

    pub fn place(&self) -> Place {
        Place::new(&self.file, self.line())
    }

    pub fn place_of(&self, statement: usize) -> Place {
        Place::new(&self.file, self.statements[statement].line)
    }

    /// The numbers of its statements, without the entry and the exit.
    pub fn inner_statements(&self) -> std::ops::Range<usize> {
        1..self.statements.len().saturating_sub(1)
    }

    /// The indices of the statement and of its neighbours on the same line. A verifier names only
    /// lines.
    pub fn on_line_of(&self, statement: usize) -> std::ops::Range<usize> {
        let line = self.statements[statement].line;
        let is_on_line = |other: &&StatementCode| other.line == line;
        let (before, after) = self.statements.split_at(statement);
        statement - before.iter().rev().take_while(is_on_line).count()
            ..statement + after.iter().take_while(is_on_line).count()
    }
}

impl Syntax {
    pub fn new(variables: Vec<Variable>, parameters: usize, body: Expression) -> Self {
        let mut identity = Hasher::new("syntax").number(parameters as u64).number(body.digest());
        for variable in &variables {
            identity = identity.word(&variable.name).number(variable.type_.digest());
        }
        for part in body.parts() {
            if let Expression::Placed(placed) = part {
                identity = identity.number(placed.line.into()).word(&placed.text);
            }
        }
        Self { variables, parameters, body, identity: identity.finish() }
    }

    /// A digest without lines, layout or the names of variables.
    pub fn meaning(&self) -> u64 {
        let types = self.variables.iter().map(|variable| variable.type_.digest());
        types.fold(Hasher::new("meaning").number(self.body.digest()), Hasher::number).finish()
    }

    pub fn parameter_types(&self) -> impl Iterator<Item = u64> {
        self.variables.iter().take(self.parameters).map(|parameter| parameter.type_.digest())
    }

    /// Each of its clauses, in the order of the source.
    pub fn clauses(&self) -> impl Iterator<Item = (ClauseKind, &Placed)> {
        self.body.parts().filter_map(|part| match part {
            Expression::Placed(placed) => match placed.expression {
                Expression::Operation(Operator::Clause(kind), _) => Some((kind, &**placed)),
                _ => None,
            },
            _ => None,
        })
    }
}

impl Default for Syntax {
    fn default() -> Self {
        Self::new(Vec::new(), 0, Expression::NOTHING)
    }
}

impl PartialEq for Syntax {
    fn eq(&self, other: &Self) -> bool {
        self.identity == other.identity
    }
}

impl Eq for Syntax {}

impl std::hash::Hash for Syntax {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.identity.hash(state);
    }
}
