//! When two traces count as one bug. The flags and `proofwatch.toml` use these names too.

use std::collections::BTreeMap;

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::criteria as model;
use crate::store::convert::{same_fields, same_variants};
use crate::store::is_default;

/// What is kept of a trace, besides its property and site.
#[derive(Clone, Copy, Default, PartialEq, ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Conversion {
    /// The call paths to the site and to each hint
    #[default]
    CallPaths,
    /// Calls of model functions, and the calls around them, in order
    ModelFunctions,
    /// All calls and returns
    CallTree,
    /// Conditions and how they came out
    Conditions,
    /// Assignments
    Assignments,
    /// Notes and warnings
    Hints,
    /// Calls, conditions, assignments and hints
    Full,
}

/// How two converted traces are compared, thread by thread.
#[derive(Clone, Copy, Default, PartialEq, ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Comparison {
    /// They are the same
    #[default]
    Equal,
    /// One is an unbroken run in the other
    Include,
    /// One is the end of the other
    IncludeWithError,
    /// Each element of one is somewhere in the other
    PartialInclude,
    /// Each element of one is in the other, in the same order
    PartialIncludeOrdered,
    /// No filtering: each trace is a finding
    None,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Criteria {
    pub conversion: Conversion,
    pub comparison: Comparison,
    /// The share of threads that must agree, in percent.
    pub thread_similarity: u8,
    /// Regular expressions for functions whose calls count as hints.
    #[serde(skip_serializing_if = "is_default")]
    pub model_functions: Vec<String>,
    /// Regular expressions for functions whose calls are left out, with all that they do.
    #[serde(skip_serializing_if = "is_default")]
    pub ignored_functions: Vec<String>,
    /// Regular expressions for functions that only report a failed check.
    #[serde(skip_serializing_if = "is_default")]
    pub assert_functions: Vec<String>,
}

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CriteriaByProperty {
    pub default: Criteria,
    #[serde(skip_serializing_if = "is_default")]
    pub properties: BTreeMap<String, Criteria>,
}

impl Default for Criteria {
    fn default() -> Self {
        Self {
            conversion: Conversion::CallPaths,
            comparison: Comparison::Equal,
            thread_similarity: 100,
            model_functions: Vec::new(),
            ignored_functions: Vec::new(),
            assert_functions: Vec::new(),
        }
    }
}

same_variants!(
    Conversion,
    model::Conversion { CallPaths, ModelFunctions, CallTree, Conditions, Assignments, Hints, Full }
);
same_variants!(
    Comparison,
    model::Comparison {
        Equal,
        Include,
        IncludeWithError,
        PartialInclude,
        PartialIncludeOrdered,
        None
    }
);
same_fields!(
    Criteria,
    model::Criteria {
        conversion,
        comparison,
        thread_similarity,
        model_functions,
        ignored_functions,
        assert_functions
    }
);
same_fields!(CriteriaByProperty, model::CriteriaByProperty { default, properties });
