//! One `[mark.NAME]` table, key by key.

use jiff::civil::Date;
use serde::{Deserialize, Deserializer, Serialize, de};

use super::words::words_of;
use crate::model::finding_name::{FindingName, ID_LENGTH, SiteWords};
use crate::model::mark::{AppliedMark, Glob, Mark, MarkScope, Pattern};
use crate::model::property::Property;
use crate::read::settings::KnownProperty;
use crate::store::Convert;
use crate::store::v1::mark::{Word, digest_of_finding};
use crate::store::v3::{self, Comparison, MarkStatus, MarkVerdict};

const ONE_OR_MANY: &str = "a mark is for one finding or for a pattern; make two marks";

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
    /// With an id, the keys that follow name that one finding, and are no pattern.
    pub id: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tasks: Vec<WrittenGlob>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<WrittenGlob>,
    pub property: Option<KnownProperty>,
    pub function: Option<String>,
    pub expression: Option<String>,
    pub statement: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub through: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<WrittenGlob>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<WrittenGlob>,
    pub comparison: Option<Comparison>,
    /// Version 1 described a finding by these two keys. The first was only for people.
    pub what: Option<String>,
    #[serde(skip_serializing)]
    pub finding: Option<Word>,
}

/// The keys that say what a mark covers.
pub const SCOPE_KEYS: [&str; 14] = [
    "id",
    "tasks",
    "paths",
    "property",
    "function",
    "expression",
    "statement",
    "faults",
    "through",
    "calls",
    "hints",
    "comparison",
    "what",
    "finding",
];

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
        let is_web_address =
            |link: &String| link.starts_with("https://") || link.starts_with("http://");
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
        let scope = self.scope(&says)?;
        let mut mark = Mark { scope, says, expires: self.expires, digest: String::new() };
        mark.digest = match &self.finding {
            Some(word) => digest_of_finding(&mark, word),
            None => v3::mark::digest(&mark),
        };
        Ok(mark)
    }

    /// Makes this the mark of the one finding that has `name`.
    pub fn cover(&mut self, name: FindingName) -> Result<(), globset::Error> {
        let SiteWords { function, expression, statement, faults, through } = name.words;
        (self.function, self.expression, self.statement) = (function, expression, statement);
        (self.faults, self.through) = (faults, through);
        self.id = Some(name.id);
        self.tasks = vec![name.task.try_into()?];
        self.property = name.property.and_then(|property| String::from(property).try_into().ok());
        Ok(())
    }

    /// Whether any key but `finding` says what it covers.
    pub fn has_plain_scope(&self) -> bool {
        self.names_findings() || !self.tasks.is_empty() || self.property.is_some()
    }

    fn names_findings(&self) -> bool {
        self.id.is_some()
            || self.has_steps()
            || !self.paths.is_empty()
            || self.words() != SiteWords::default()
    }

    fn has_steps(&self) -> bool {
        !self.calls.is_empty() || !self.hints.is_empty()
    }

    fn words(&self) -> SiteWords {
        SiteWords {
            function: self.function.clone(),
            expression: self.expression.clone(),
            statement: self.statement.clone(),
            faults: self.faults.clone(),
            through: self.through.clone(),
        }
    }

    fn scope(&self, says: &AppliedMark) -> Result<MarkScope, &'static str> {
        let words = self.words();
        let property = self.property.clone().map(Into::into);
        if says.verdict.is_for_tasks()
            && (self.tasks.is_empty() || self.names_findings() || self.finding.is_some())
        {
            return Err("this verdict is for tasks: give their names, and at most a property");
        }
        if self.comparison.is_some_and(|kind| kind == Comparison::None || !self.has_steps()) {
            return Err("`comparison` needs calls or hints, and cannot be `none`");
        }
        match (&self.finding, &self.id, &self.tasks[..]) {
            (Some(_), ..) if self.has_plain_scope() => Err(ONE_OR_MANY),
            (Some(word), ..) => Ok(MarkScope::Named(migrated(word, &says.name))),
            (None, Some(_), _) if self.has_steps() || !self.paths.is_empty() => Err(ONE_OR_MANY),
            (None, Some(id), _) if !is_whole_id(id) => {
                Err("beside a task or other words, the `id` needs all its 12 digits")
            }
            (None, Some(id), [task]) if !task.0.has_wildcard() => {
                Ok(MarkScope::Named(FindingName {
                    id: id.clone(),
                    task: task.0.to_string(),
                    property,
                    words,
                    is_for_whole_statement: false,
                }))
            }
            (None, Some(_), _) => Err("a mark with an `id` needs the one task of that finding"),
            _ if !words.through.is_empty() => Err("`through` needs an id; a pattern has `calls`"),
            _ if !self.has_plain_scope() => Err(
                "it covers nothing; give a finding, or tasks, paths, a property, calls or hints",
            ),
            _ => Ok(MarkScope::Pattern(Pattern {
                tasks: self.tasks.convert(),
                paths: self.paths.convert(),
                property,
                words,
                calls: self.calls.convert(),
                hints: self.hints.convert(),
                comparison: self.comparison.unwrap_or(Comparison::PartialIncludeOrdered).convert(),
            })),
        }
    }
}

/// Version 1 named a mark after its finding's id, with a number after it if that was taken.
fn migrated(word: &Word, mark_name: &str) -> FindingName {
    FindingName {
        id: mark_name.split('-').next().unwrap_or_default().to_owned(),
        task: globset::escape(&word.task.name),
        property: (!matches!(word.property, Property::Other(_))).then(|| word.property.clone()),
        words: words_of(&word.description),
        is_for_whole_statement: true,
    }
}

fn is_whole_id(id: &str) -> bool {
    id.len() == ID_LENGTH && id.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Reads a date, with or without quotes.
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
