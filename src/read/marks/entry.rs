//! One `[mark.NAME]` table, key by key.

use jiff::civil::Date;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::model::mark::{AppliedMark, CheckPattern, Glob, Mark, MarkScope, Pattern};
use crate::model::mark_target::MarkTarget;
use crate::read::settings::KnownProperty;
use crate::store::Convert;
use crate::store::v1::{Comparison, MarkStatus};
use crate::store::v2::{self, MarkVerdict};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    #[serde(rename = "as")]
    pub verdict: MarkVerdict,
    pub reason: String,
    pub status: Option<MarkStatus>,
    pub link: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(default, deserialize_with = "date")]
    pub expires: Option<Date>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tasks: Vec<WrittenGlob>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<WrittenGlob>,
    pub property: Option<KnownProperty>,
    pub function: Option<String>,
    pub expression: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<WrittenGlob>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<WrittenGlob>,
    pub comparison: Option<Comparison>,
    /// The finding in words, for those who review the file. Nothing is matched by it.
    pub what: Option<String>,
    #[serde(default, deserialize_with = "target", serialize_with = "word")]
    pub finding: Option<MarkTarget>,
}

/// A glob as the file and the command line spell it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct WrittenGlob(pub Glob);

impl TryFrom<String> for WrittenGlob {
    type Error = globset::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse().map(Self)
    }
}

impl From<WrittenGlob> for String {
    fn from(glob: WrittenGlob) -> Self {
        glob.0.to_string()
    }
}

impl Convert<Glob> for WrittenGlob {
    fn convert(&self) -> Glob {
        self.0.clone()
    }
}

impl Entry {
    /// An error names keys, which are the flags' names too.
    pub fn to_mark(&self, name: &str) -> Result<Mark, &'static str> {
        if self.reason.trim().is_empty() {
            return Err("`reason` is empty; say why, for the next reader");
        }
        let is_web_address = |it: &String| it.starts_with("https://") || it.starts_with("http://");
        if !self.link.as_ref().is_none_or(is_web_address) {
            return Err("`link` must start with https:// or http://");
        }
        let says = AppliedMark {
            name: name.to_owned(),
            verdict: self.verdict.convert(),
            reason: self.reason.clone(),
            status: self.status.convert(),
            link: self.link.clone(),
            tags: self.tags.clone(),
        };
        Ok(Mark { scope: self.scope(&says)?, says, expires: self.expires })
    }

    fn scope(&self, says: &AppliedMark) -> Result<MarkScope, &'static str> {
        let has_steps = !self.calls.is_empty() || !self.hints.is_empty();
        let is_for_findings = has_steps
            || self.function.is_some()
            || !self.paths.is_empty()
            || self.finding.is_some();
        let is_pattern = has_steps
            || !self.paths.is_empty()
            || !self.tasks.is_empty()
            || self.function.is_some()
            || self.property.is_some();
        if self.function.is_none() && (self.expression.is_some() || !self.faults.is_empty()) {
            return Err("`expression` and `faults` name a check of a `function`; give that too");
        }
        if says.verdict.is_for_tasks() && (self.tasks.is_empty() || is_for_findings) {
            return Err("this verdict is for tasks: give their names, and at most a property");
        }
        if self.comparison.is_some_and(|it| it == Comparison::None || !has_steps) {
            return Err("`comparison` needs calls or hints, and cannot be `none`");
        }
        match (&self.finding, is_pattern) {
            (Some(target), false) => Ok(MarkScope::Finding(Box::new(target.clone()))),
            (Some(_), true) => Err("a mark is for one finding or for a pattern; make two marks"),
            (None, false) => Err(
                "it covers nothing; give a finding, or tasks, paths, a property, calls or hints",
            ),
            (None, true) => Ok(MarkScope::Pattern(Pattern {
                tasks: self.tasks.convert(),
                paths: self.paths.convert(),
                property: self.property.clone().map(Into::into),
                check: self.function.clone().map(|function| CheckPattern {
                    function,
                    expression: self.expression.clone(),
                    faults: self.faults.clone(),
                }),
                calls: self.calls.convert(),
                hints: self.hints.convert(),
                comparison: self.comparison.unwrap_or(Comparison::PartialIncludeOrdered).convert(),
            })),
        }
    }
}

/// With or without quotes.
fn date<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Date>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a date such as 2031-05-31")]
    enum Written {
        Text(String),
        Native(toml_edit::Datetime),
    }
    let text = match Written::deserialize(deserializer)? {
        Written::Text(text) => text,
        Written::Native(date) => date.to_string(),
    };
    text.parse().map(Some).map_err(|_| de::Error::custom("expected a date such as 2031-05-31"))
}

fn target<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<MarkTarget>, D::Error> {
    v2::mark::decode(&String::deserialize(deserializer)?).map(Some).map_err(de::Error::custom)
}

fn word<S: Serializer>(target: &Option<MarkTarget>, serializer: S) -> Result<S::Ok, S::Error> {
    target.as_ref().map(v2::mark::encode).serialize(serializer)
}
