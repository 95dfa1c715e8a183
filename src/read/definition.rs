//! BenchExec's task definitions, for what older results files leave out.

use anyhow::Result;
use serde::Deserialize;

use super::{Limits, yaml};
use crate::model::paths;
use crate::model::property::Property;
use crate::model::task::{Expected, Verdict};

#[derive(Deserialize)]
pub struct TaskDefinition {
    input_files: Option<OneOrMany>,
    #[serde(default)]
    properties: Vec<Checked>,
    /// They are not typed, since each tool has its own options.
    #[serde(default)]
    options: serde_json::Value,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

#[derive(Deserialize)]
struct Checked {
    property_file: String,
    expected_verdict: Option<bool>,
    subproperty: Option<String>,
}

impl TaskDefinition {
    pub fn read(text: &str, limits: &Limits) -> Result<Self> {
        yaml::parse(text, limits)
    }

    /// Relative to the definition.
    pub fn input_files(&self) -> &[String] {
        match &self.input_files {
            Some(OneOrMany::One(file)) => std::slice::from_ref(file),
            Some(OneOrMany::Many(files)) => files,
            None => &[],
        }
    }

    /// Relative to the definition.
    pub fn property_files(&self) -> impl Iterator<Item = &str> {
        self.properties.iter().map(|checked| checked.property_file.as_str())
    }

    pub fn data_model(&self) -> Option<&str> {
        self.options["data_model"].as_str()
    }

    /// What is expected for the property that BenchExec calls `checked`.
    pub fn expected(&self, checked: &Property) -> Option<Expected> {
        let names = |entry: &&Checked| {
            Property::from_name(paths::stem(&entry.property_file)).family() == *checked
        };
        let entry = self.properties.iter().find(names)?;
        Some(Expected {
            verdict: if entry.expected_verdict? { Verdict::True } else { Verdict::False },
            property: Property::from_name(entry.subproperty.as_deref().unwrap_or_default()),
        })
    }
}
