//! The word in which a mark of version 1 describes its finding, and the digest that tells whether a
//! mark was edited.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::read::ZlibDecoder;
use serde::Deserialize;

use super::fingerprint;
use crate::model::criteria::Comparison;
use crate::model::description::Description;
use crate::model::digest::sha256_of;
use crate::model::mark::{self as model, Glob, Mark};
use crate::model::property::Property;
use crate::model::task::TaskKey;
use crate::store::{Convert, v3};

const WORD_PREFIX: &str = "v1.";
const MAX_WORD_BYTES: u64 = 16 << 20;

/// The finding of a mark. The file has it as compressed JSON, in Base64.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Word {
    pub task: TaskKey,
    pub property: Property,
    pub description: Description,
}

impl TryFrom<String> for Word {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        decode(&text).ok_or("the finding's description is cut short or changed; mark it again")
    }
}

fn decode(word: &str) -> Option<Word> {
    #[derive(Deserialize)]
    struct Stored {
        task: v3::TaskKey,
        property: String,
        description: v3::Description,
    }
    let bytes = URL_SAFE_NO_PAD.decode(word.strip_prefix(WORD_PREFIX)?).ok()?;
    let mut json = Vec::new();
    ZlibDecoder::new(&bytes[..]).take(MAX_WORD_BYTES).read_to_end(&mut json).ok()?;
    let Stored { task, property, description } = serde_json::from_slice(&json).ok()?;
    Some(Word {
        task: task.convert(),
        property: property.convert(),
        description: description.convert(),
    })
}

pub fn digest_of_finding(mark: &Mark, word: &Word) -> String {
    digest(mark, &finding_text(word), &fingerprint::of_finding(&word.description, &word.task))
}

pub fn digest_of_pattern(mark: &Mark, pattern: &model::Pattern) -> String {
    digest(mark, &pattern_text(pattern), &comparison_number(pattern.comparison).to_string())
}

/// Changes when a mark is edited so that it may silence something else. The reason, status, link
/// and tags silence nothing, so they are left out.
pub fn digest(mark: &Mark, scope: &str, exact_scope: &str) -> String {
    let expires = mark.expires.map(|date| date.to_string()).unwrap_or_default();
    let parts = [&mark.says.name, mark.says.verdict.name(), scope, exact_scope, &expires];
    sha256_of(parts)[..16].to_owned()
}

/// The digest hashes this wording, so it stays whatever the outputs come to say.
fn finding_text(word: &Word) -> String {
    let path = word.description.call_path();
    let mut text = fault_text(&word.property);
    text.extend(path.last().map(|function| format!(" in {function}")));
    if path.len() > 1 {
        text += &format!(", by {}", path.join(" > "));
    }
    format!("{text}, task {}", word.task.name)
}

fn fault_text(property: &Property) -> String {
    let text = match property.name() {
        "unreach-call" => "failed assertion",
        "unreach-label" => "reachable error label",
        "valid-deref" => "invalid memory access",
        "valid-free" => "invalid free",
        "valid-memtrack" | "valid-memcleanup" => "memory leak",
        "valid-memsafety" => "memory error",
        "no-overflow" => "integer overflow",
        "termination" => "non-termination",
        "no-data-race" => "data race",
        "no-deadlock" => "deadlock",
        "def-behavior" => "undefined behaviour",
        "no-runtime-exception" => "uncaught exception",
        "correct-annotations" => "violated annotation",
        "no-division-by-zero" => "division by zero",
        "cbmc-checks" => "failed check",
        "unknown" => "violation",
        other => return format!("violation of {other}"),
    };
    text.to_owned()
}

fn pattern_text(pattern: &model::Pattern) -> String {
    let texts = |globs: &[Glob]| globs.iter().map(ToString::to_string).collect::<Vec<_>>();
    let parts = [
        ("tasks", texts(&pattern.tasks), " or "),
        ("paths", texts(&pattern.paths), " or "),
        ("property", pattern.property.iter().map(ToString::to_string).collect(), ""),
        ("calls", texts(&pattern.calls), " > "),
        ("hints", texts(&pattern.hints), " > "),
    ];
    let given = parts.into_iter().filter(|(_, texts, _)| !texts.is_empty());
    let spelled = given.map(|(label, texts, joint)| format!("{label} {}", texts.join(joint)));
    spelled.collect::<Vec<_>>().join(", ")
}

fn comparison_number(comparison: Comparison) -> u8 {
    match comparison {
        Comparison::Equal => 0,
        Comparison::Include => 1,
        Comparison::IncludeWithError => 2,
        Comparison::PartialInclude => 3,
        Comparison::PartialIncludeOrdered => 4,
        Comparison::None => 5,
    }
}
