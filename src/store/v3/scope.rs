//! What a task's verdict is about.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CheckClass, CodeWriter, Place, SharedCode};
use crate::model::scope::{self as model, CheckKey, Reach};
use crate::model::{check, compiled, output};
use crate::store::convert::{same_fields, same_variants};
use crate::store::{Convert, is_default};

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Scope {
    /// Indices into the snapshot's files.
    pub files: Vec<usize>,
    pub functions: Vec<FunctionScope>,
    /// Indices into the snapshot's definitions: those that the code under proof uses.
    #[serde(skip_serializing_if = "is_default")]
    pub in_code: Vec<usize>,
    /// The definitions that the proof's own text uses.
    #[serde(skip_serializing_if = "is_default")]
    pub in_proof: Vec<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub contracts: Vec<Contract>,
    /// The options that attributes and manifests give the verifier.
    #[serde(skip_serializing_if = "is_default")]
    pub settings: Vec<Setting>,
    #[serde(skip_serializing_if = "is_default")]
    pub build: Build,
    /// It was migrated from version 2, and has no trees to compare.
    #[serde(skip_serializing_if = "is_default")]
    pub is_outline_only: bool,
    /// The checks that fail in a task that passes, as under `#[kani::should_panic]`.
    #[serde(skip_serializing_if = "is_default")]
    pub expected_failures: Vec<String>,
    /// The classes of its checks, if the verifier lists them.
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
    /// A digest of the files and the evidence that it was read from.
    #[serde(skip_serializing_if = "is_default")]
    pub read_from: Option<u64>,
}

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FunctionScope {
    /// An index into the snapshot's functions.
    pub code: usize,
    /// An index into the snapshot's texts.
    pub text: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub usage: Usage,
    /// For each class, the number of each statement that has checks of it, and how many.
    #[serde(skip_serializing_if = "is_default")]
    pub checks: BTreeMap<CheckClass, Vec<(usize, u32)>>,
    /// A character for each statement: `+` is reached, `-` is not, and `?` is unknown.
    #[serde(skip_serializing_if = "is_default")]
    pub reach: String,
    /// The numbers of the reached statements whose lines also have unreached code.
    #[serde(skip_serializing_if = "is_default")]
    pub partly_reached: BTreeSet<usize>,
}

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Premises {
    #[serde(skip_serializing_if = "is_default")]
    pub cuts_paths: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub checks_bounds: bool,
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

/// Why a function is in a scope.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Usage {
    Unused,
    PerhapsCalled,
    #[default]
    Called,
    Assumed,
    Entry,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Contract {
    pub function: String,
    pub file: String,
    pub purpose: ContractPurpose,
    /// An index into the snapshot's trees.
    pub tree: usize,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ContractPurpose {
    Proved,
    Trusted,
    Unknown,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Setting {
    pub name: String,
    pub value: String,
    pub place: Option<Place>,
}

/// What is known of how a task's program was put together.
#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Build {
    #[serde(skip_serializing_if = "is_default")]
    pub harness: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub include_folders: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub is_recorded: bool,
    /// The preprocessor listed the scope's files.
    #[serde(skip_serializing_if = "is_default")]
    pub has_all_files: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub program: Option<ProgramDigest>,
    /// How the compiler decided each `#if` that the sources and the command leave open.
    #[serde(skip_serializing_if = "is_default")]
    pub conditions: BTreeMap<String, bool>,
}

/// The compiled program, and the version of CBMC that made it.
#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ProgramDigest {
    pub version: String,
    pub digest: String,
}

const REACH_SIGNS: [(Reach, char); 3] =
    [(Reach::Reached, '+'), (Reach::Unreached, '-'), (Reach::Unknown, '?')];

impl Scope {
    pub fn new<'a>(scope: &'a model::Scope, code: &mut CodeWriter<'a>) -> Self {
        let mut definitions = |is_wanted: fn(&model::UsedDefinition) -> bool| {
            let wanted = scope.definitions.iter().filter(|used| is_wanted(used));
            wanted.map(|used| code.definition(&used.definition)).collect()
        };
        let (in_code, in_proof) =
            (definitions(|used| used.is_in_code), definitions(|used| used.is_in_proof));
        Self {
            files: scope.files.iter().map(|file| code.file(file)).collect(),
            functions: scope
                .functions
                .iter()
                .map(|function| FunctionScope::new(function, code))
                .collect(),
            in_code,
            in_proof,
            contracts: scope
                .contracts
                .iter()
                .map(|contract| Contract::new(contract, code))
                .collect(),
            settings: scope.settings.convert(),
            build: scope.build.convert(),
            is_outline_only: scope.is_outline_only,
            expected_failures: scope.expected_failures.convert(),
            classes: scope
                .classes
                .map(|classes| classes.iter().map(|class| class.convert()).collect()),
            live_checks: scope.live_checks.convert(),
            dead_checks: scope.dead_checks.convert(),
            has_only_dead_checks: scope.has_only_dead_checks,
            premises: scope.premises.convert(),
            read_from: scope.read_from,
        }
    }

    /// `None` if it refers to code that the snapshot does not have.
    pub fn to_model(&self, code: &SharedCode) -> Option<model::Scope> {
        let class = |class: &CheckClass| -> check::CheckClass { class.convert() };
        Some(model::Scope {
            files: self
                .files
                .iter()
                .map(|file| code.files.get(*file).cloned())
                .collect::<Option<_>>()?,
            functions: self
                .functions
                .iter()
                .map(|function| function.to_model(code))
                .collect::<Option<_>>()?,
            definitions: self.definitions(code)?,
            contracts: self
                .contracts
                .iter()
                .map(|contract| contract.to_model(code))
                .collect::<Option<_>>()?,
            settings: self.settings.convert(),
            build: self.build.convert(),
            is_outline_only: self.is_outline_only,
            expected_failures: self.expected_failures.convert(),
            classes: self.classes.as_ref().map(|classes| classes.iter().map(class).collect()),
            live_checks: self.live_checks.convert(),
            dead_checks: self.dead_checks.convert(),
            has_only_dead_checks: self.has_only_dead_checks,
            premises: self.premises.convert(),
            read_from: self.read_from,
        })
    }

    fn definitions(&self, code: &SharedCode) -> Option<Vec<model::UsedDefinition>> {
        let mut used = BTreeMap::new();
        for (indices, is_in_proof) in [(&self.in_code, false), (&self.in_proof, true)] {
            for index in indices {
                let definition = code.definitions.get(*index)?;
                let unused = || model::UsedDefinition {
                    definition: definition.clone(),
                    is_in_code: false,
                    is_in_proof: false,
                };
                let known =
                    used.entry((&definition.name, definition.digest)).or_insert_with(unused);
                known.is_in_proof |= is_in_proof;
                known.is_in_code |= !is_in_proof;
            }
        }
        Some(used.into_values().collect())
    }
}

impl Contract {
    fn new<'a>(contract: &'a model::Contract, code: &mut CodeWriter<'a>) -> Self {
        let model::Contract { function, file, purpose, syntax } = contract;
        Self {
            function: function.clone(),
            file: file.clone(),
            purpose: purpose.convert(),
            tree: code.tree(syntax),
        }
    }

    fn to_model(&self, code: &SharedCode) -> Option<model::Contract> {
        let (function, file, purpose) =
            (self.function.clone(), self.file.clone(), self.purpose.convert());
        Some(model::Contract {
            function,
            file,
            purpose,
            syntax: code.trees.get(self.tree)?.clone(),
        })
    }
}

impl FunctionScope {
    fn new<'a>(function: &'a model::FunctionScope, code: &mut CodeWriter<'a>) -> Self {
        let mut checks: BTreeMap<CheckClass, Vec<_>> = BTreeMap::new();
        for (key, count) in &function.checks {
            checks.entry(key.class.convert()).or_default().push((key.statement, *count));
        }
        let sign =
            |reach: &Reach| REACH_SIGNS.iter().find(|(own, _)| own == reach).map(|(_, sign)| sign);
        let reach: String = function.reach.iter().filter_map(sign).collect();
        Self {
            code: code.function(&function.code),
            text: code.text(&function.text),
            usage: function.usage.convert(),
            reach: reach.trim_end_matches('?').to_owned(),
            partly_reached: function.partly_reached.clone(),
            checks,
        }
    }

    fn to_model(&self, shared: &SharedCode) -> Option<model::FunctionScope> {
        let (code, text) =
            (shared.functions.get(self.code)?.clone(), shared.texts.get(self.text)?.clone());
        let (mut checks, mut reach) =
            (BTreeMap::new(), vec![Reach::Unknown; code.statements.len()]);
        for (class, statements) in &self.checks {
            for &(statement, count) in statements {
                code.statements.get(statement)?;
                checks.insert(CheckKey { statement, class: class.convert() }, count);
            }
        }
        for (statement, sign) in reach.iter_mut().zip(self.reach.chars()) {
            (*statement, _) = *REACH_SIGNS.iter().find(|(_, own)| *own == sign)?;
        }
        Some(model::FunctionScope {
            code,
            text,
            usage: self.usage.convert(),
            checks,
            reach,
            partly_reached: self.partly_reached.clone(),
        })
    }
}

same_fields!(
    Premises,
    output::Premises {
        cuts_paths,
        checks_bounds,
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
same_fields!(Setting, model::Setting { name, value, place });
same_fields!(
    Build,
    model::Build { harness, include_folders, is_recorded, has_all_files, program, conditions }
);
same_fields!(ProgramDigest, compiled::ProgramDigest { version, digest });
same_variants!(Usage, model::Usage { Unused, PerhapsCalled, Called, Assumed, Entry });
same_variants!(ContractPurpose, model::ContractPurpose { Proved, Trusted, Unknown });
