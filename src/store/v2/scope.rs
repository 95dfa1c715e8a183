//! What a task's verdict is about.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CheckClass, Clause, CodeWriter, SharedCode};
use crate::model::scope::{self as model, Reach, StatementScope};
use crate::model::{check, output};
use crate::store::convert::{same_fields, same_variants};
use crate::store::{Convert, is_default};

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Scope {
    /// Indices into the snapshot's files.
    pub files: Vec<usize>,
    pub functions: Vec<FunctionScope>,
    /// The clauses of the contracts that it proves.
    #[serde(skip_serializing_if = "is_default")]
    pub contracts: Vec<Clause>,
    /// If the verifier lists its checks.
    #[serde(skip_serializing_if = "is_default")]
    pub classes: Option<Vec<CheckClass>>,
    /// Assertions and covers that are reached, from a verifier that tells.
    #[serde(skip_serializing_if = "is_default")]
    pub live_checks: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub dead_checks: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub has_only_dead_checks: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub premises: Premises,
}

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FunctionScope {
    /// An index into the snapshot's functions.
    pub code: usize,
    /// The numbers of the statements that have a check of each class.
    #[serde(skip_serializing_if = "is_default")]
    pub checks: BTreeMap<CheckClass, Vec<usize>>,
    /// A character for each statement: `+` is reached, `-` is not, and `?` is unknown.
    #[serde(skip_serializing_if = "is_default")]
    pub reach: String,
}

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Premises {
    #[serde(skip_serializing_if = "is_default")]
    pub cuts_paths: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub stubs: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub proved_contracts: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub used_contracts: Vec<String>,
    /// The numbers that the command or the proof code gives to macros.
    #[serde(skip_serializing_if = "is_default")]
    pub constants: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "is_default")]
    pub has_coverage: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub tally: Option<CheckTally>,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CheckTally {
    pub checks: u32,
    pub unreachable: u32,
    pub covers: u32,
    pub unsatisfied_covers: u32,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ScopeChange {
    pub kind: ScopeChangeKind,
    pub subject: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub detail: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub place: Option<(String, u32)>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ScopeChangeKind {
    AssumptionAdded,
    AssertionRemoved,
    Stubbed,
    NotCalled,
    ContractUnchecked,
    ChecksOff,
    BoundAdded,
    BoundLowered,
    WarningAdded,
    CheckUnreachable,
    ReachLost,
    BugAvoided,
    AssumptionChanged,
    AssertionChanged,
    AssumptionRemoved,
    AssertionAdded,
    ChecksOn,
    BoundLifted,
    ReachGained,
}

const REACH_SIGNS: [(Reach, char); 3] =
    [(Reach::Reached, '+'), (Reach::Unreached, '-'), (Reach::Unknown, '?')];

impl Scope {
    pub fn new<'a>(scope: &'a model::Scope, code: &mut CodeWriter<'a>) -> Self {
        Self {
            files: scope.files.iter().map(|file| code.file(file)).collect(),
            functions: scope.functions.iter().map(|it| FunctionScope::new(it, code)).collect(),
            contracts: scope.contracts.convert(),
            classes: scope.classes.map(|classes| classes.iter().map(|it| it.convert()).collect()),
            live_checks: scope.live_checks.convert(),
            dead_checks: scope.dead_checks.convert(),
            has_only_dead_checks: scope.has_only_dead_checks,
            premises: scope.premises.convert(),
        }
    }

    /// `None` if it refers to code that the snapshot does not have.
    pub fn to_model(&self, code: &SharedCode) -> Option<model::Scope> {
        let class = |class: &CheckClass| -> check::CheckClass { class.convert() };
        Some(model::Scope {
            files: self
                .files
                .iter()
                .map(|it| code.files.get(*it).cloned())
                .collect::<Option<_>>()?,
            functions: self.functions.iter().map(|it| it.to_model(code)).collect::<Option<_>>()?,
            contracts: self.contracts.convert(),
            classes: self.classes.as_ref().map(|classes| classes.iter().map(class).collect()),
            live_checks: self.live_checks.convert(),
            dead_checks: self.dead_checks.convert(),
            has_only_dead_checks: self.has_only_dead_checks,
            premises: self.premises.convert(),
        })
    }
}

impl FunctionScope {
    fn new<'a>(function: &'a model::FunctionScope, code: &mut CodeWriter<'a>) -> Self {
        let mut stored = Self { code: code.function(&function.code), ..Self::default() };
        for (index, statement) in function.statements.iter().enumerate() {
            for class in statement.checks.iter() {
                stored.checks.entry(class.convert()).or_default().push(index);
            }
            stored
                .reach
                .extend(REACH_SIGNS.iter().find(|it| it.0 == statement.reach).map(|it| it.1));
        }
        stored.reach.truncate(stored.reach.trim_end_matches('?').len());
        stored
    }

    fn to_model(&self, code: &SharedCode) -> Option<model::FunctionScope> {
        let code = code.functions.get(self.code)?.clone();
        // A condition comes before the statements that it guards.
        let mut numbered = code.statements.iter().zip(0..);
        numbered.all(|(it, number)| it.guard.is_none_or(|guard| guard < number)).then_some(())?;
        let mut statements = vec![StatementScope::default(); code.statements.len()];
        for (class, indices) in &self.checks {
            for index in indices {
                statements.get_mut(*index)?.checks.insert(class.convert());
            }
        }
        for (statement, sign) in statements.iter_mut().zip(self.reach.chars()) {
            statement.reach = REACH_SIGNS.iter().find(|it| it.1 == sign)?.0;
        }
        Some(model::FunctionScope { code, statements })
    }
}

same_fields!(
    Premises,
    output::Premises {
        cuts_paths,
        stubs,
        warnings,
        proved_contracts,
        used_contracts,
        constants,
        has_coverage,
        tally
    }
);
same_fields!(CheckTally, output::CheckTally { checks, unreachable, covers, unsatisfied_covers });
same_fields!(ScopeChange, model::ScopeChange { kind, subject, detail, place });
same_variants!(
    ScopeChangeKind,
    model::ScopeChangeKind {
        AssumptionAdded,
        AssertionRemoved,
        Stubbed,
        NotCalled,
        ContractUnchecked,
        ChecksOff,
        BoundAdded,
        BoundLowered,
        WarningAdded,
        CheckUnreachable,
        ReachLost,
        BugAvoided,
        AssumptionChanged,
        AssertionChanged,
        AssumptionRemoved,
        AssertionAdded,
        ChecksOn,
        BoundLifted,
        ReachGained
    }
);
