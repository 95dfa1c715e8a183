//! The lines and functions that coverage files say were visited.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::coverage as model;
use crate::model::lines;
use crate::store::convert::same_fields;
use crate::store::{Convert, is_default};

/// The coverage of each file for each property. A file that lies in the sources has its path there.
#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Coverage(pub BTreeMap<String, BTreeMap<String, FileCoverage>>);

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FileCoverage {
    /// The lines that have code, reached or not.
    pub code: Lines,
    /// The lines of code that some run reached.
    pub reached: Lines,
    #[serde(skip_serializing_if = "is_default")]
    pub functions: BTreeMap<String, FunctionCoverage>,
}

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FunctionCoverage {
    pub line: u32,
    pub reached: bool,
}

/// Line numbers, stored as ascending ranges such as `3-7,12`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String")]
pub struct Lines(lines::Lines);

impl From<Lines> for String {
    fn from(lines: Lines) -> Self {
        lines.0.to_string()
    }
}

impl TryFrom<String> for Lines {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse().map(Self)
    }
}

impl Convert<lines::Lines> for Lines {
    fn convert(&self) -> lines::Lines {
        self.0.clone()
    }
}

impl Convert<Lines> for lines::Lines {
    fn convert(&self) -> Lines {
        Lines(self.clone())
    }
}

impl Convert<model::Coverage> for Coverage {
    fn convert(&self) -> model::Coverage {
        model::Coverage(self.0.convert())
    }
}

impl Convert<Coverage> for model::Coverage {
    fn convert(&self) -> Coverage {
        Coverage(self.0.convert())
    }
}

same_fields!(FileCoverage, model::FileCoverage { code, reached, functions });
same_fields!(FunctionCoverage, model::FunctionCoverage { line, reached });
