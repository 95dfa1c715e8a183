//! `proofwatch.toml`. A flag wins over it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::compare::FailOn;
use crate::model::criteria::{Criteria, CriteriaByProperty};
use crate::model::gate::GateSettings;
use crate::model::property::Property;
use crate::output::AlertIdentity;
use crate::read::marks::WrittenGlob;
use crate::read::{KnownProperty, Limits, read_text, read_toml};
use crate::source::Roles;
use crate::store::Convert;
use crate::store::v3::{Comparison, Conversion};

pub const FILE_NAME: &str = "proofwatch.toml";
const VERSION: u32 = 1;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    /// The version of this format. Without it, 1 is meant.
    #[serde(rename = "version")]
    _version: Option<u32>,
    /// What makes a check fail.
    pub fail_on: Option<Vec<FailOn>>,
    /// What was checked, for witnesses that do not say.
    property: Option<KnownProperty>,
    /// What GitHub recognizes an alert by.
    pub alert_identity: Option<AlertIdentity>,
    /// A minijinja template for summary.md, relative to this file.
    pub summary_template: Option<PathBuf>,
    /// When two traces count as one bug.
    criteria: CriteriaSettings,
    /// Other criteria for single properties.
    criteria_for: BTreeMap<KnownProperty, CriteriaSettings>,
    /// Globs of the files that are harnesses, stubs or models, where their names do not say so.
    #[schemars(with = "Vec<String>")]
    proof_code: Vec<WrittenGlob>,
    /// Globs of the files that are under proof, although they lie in a folder such as `proofs`.
    #[schemars(with = "Vec<String>")]
    code_under_proof: Vec<WrittenGlob>,
    pub limits: Limits,
}

#[derive(Args, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct CriteriaSettings {
    /// What is kept of a trace, besides its property and site [default: call-paths]
    #[arg(long, value_name = "NAME")]
    conversion: Option<Conversion>,
    /// How two converted traces are compared [default: equal]
    #[arg(long, value_name = "NAME")]
    comparison: Option<Comparison>,
    /// The share of threads that must agree, from 1 to 100 [default: 100]
    #[arg(long, value_name = "PERCENT")]
    thread_similarity: Option<Percent>,
    /// Functions whose calls count as hints; a name or a regular expression
    #[arg(long = "model-function", value_name = "PATTERN")]
    model_functions: Vec<String>,
    /// Functions whose calls are left out, with all that they do
    #[arg(long = "ignored-function", value_name = "PATTERN")]
    ignored_functions: Vec<String>,
    /// Functions that only report a failed check, so that their caller is the site
    #[arg(long = "assert-function", value_name = "PATTERN")]
    assert_functions: Vec<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "i64")]
#[schemars(with = "u8")]
struct Percent(u8);

impl Config {
    pub fn roles(&self) -> Roles {
        Roles {
            proof_code: self.proof_code.convert(),
            code_under_proof: self.code_under_proof.convert(),
        }
    }

    pub fn gate(&self) -> GateSettings {
        let conditions =
            self.fail_on.as_deref().unwrap_or(&FailOn::DEFAULT).iter().flat_map(FailOn::parts);
        let texts =
            |globs: &[WrittenGlob]| globs.iter().map(|glob| glob.0.as_str().to_owned()).collect();
        GateSettings {
            fail_on: conditions.map(|condition| condition.name()).collect(),
            proof_code: texts(&self.proof_code),
            code_under_proof: texts(&self.code_under_proof),
        }
    }

    pub fn load(named: Option<&Path>, root: &Path) -> Result<Self> {
        let path = named.map_or_else(|| root.join(FILE_NAME), Path::to_owned);
        if named.is_none() && !path.exists() {
            return Ok(Self::default());
        }
        let mut config: Self = read_toml(&read_text(&path)?, VERSION).with_context(|| {
            format!("cannot use {}; docs/commands.md lists its keys", path.display())
        })?;
        if let Some(template) = &mut config.summary_template {
            // A pull request can edit this file, and the template's text ends up in a comment.
            let folder = path.with_file_name(".");
            let real = |path: &Path| path.canonicalize().ok();
            *template = folder.join(&*template);
            let is_inside = |folder: &Path| {
                real(template).zip(real(folder)).is_none_or(|real| real.0.starts_with(real.1))
            };
            ensure!(
                is_inside(root) || is_inside(&folder),
                "summary-template in {} is outside the source root; move it, or pass --summary-template",
                path.display()
            );
        }
        Ok(config)
    }

    pub fn property(&self) -> Option<Property> {
        self.property.clone().map(Into::into)
    }

    pub fn criteria(&self, flags: &CriteriaSettings) -> CriteriaByProperty {
        let layered = |own: Option<&CriteriaSettings>| {
            [Some(&self.criteria), own, Some(flags)]
                .into_iter()
                .flatten()
                .fold(Criteria::default(), |below, layer| layer.over(below))
        };
        CriteriaByProperty {
            default: layered(None),
            properties: self
                .criteria_for
                .iter()
                .map(|(property, own)| (property.clone().into(), layered(Some(own))))
                .collect(),
        }
    }
}

impl CriteriaSettings {
    /// A setting of `self` replaces the one `below`, except that lists are joined.
    fn over(&self, below: Criteria) -> Criteria {
        Criteria {
            conversion: self.conversion.map_or(below.conversion, |conversion| conversion.convert()),
            comparison: self.comparison.map_or(below.comparison, |comparison| comparison.convert()),
            thread_similarity: self
                .thread_similarity
                .map_or(below.thread_similarity, |percent| percent.0),
            model_functions: [below.model_functions, self.model_functions.clone()].concat(),
            ignored_functions: [below.ignored_functions, self.ignored_functions.clone()].concat(),
            assert_functions: [below.assert_functions, self.assert_functions.clone()].concat(),
        }
    }
}

const NOT_A_PERCENTAGE: &str = "expected a whole number from 1 to 100";

impl TryFrom<i64> for Percent {
    type Error = &'static str;

    fn try_from(number: i64) -> Result<Self, Self::Error> {
        u8::try_from(number)
            .ok()
            .filter(|percent| (1..=100).contains(percent))
            .map(Self)
            .ok_or(NOT_A_PERCENTAGE)
    }
}

impl std::str::FromStr for Percent {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse::<i64>().map_err(|_| NOT_A_PERCENTAGE)?.try_into()
    }
}
