//! The files that people write by hand: the configuration and the marks.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toml_edit::DocumentMut;

use crate::model::property::Property;
use crate::model::text::decode;

/// A misspelt property is an error here, where in a verifier's output it is just another property.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String")]
pub struct KnownProperty(Property);

pub fn read_text(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| {
        format!("cannot read {}; check its path and permissions", path.display())
    })?;
    Ok(decode(&bytes).into_owned())
}

/// An error shows the line that has the mistake.
pub fn read_toml<T: DeserializeOwned>(text: &str, newest_version: u32) -> Result<T> {
    let document: DocumentMut = text.parse()?;
    let version = document.get("version").and_then(toml_edit::Item::as_integer).unwrap_or(1);
    ensure!(
        version <= i64::from(newest_version),
        "it is in format version {version}, and this proofwatch reads up to {newest_version}; upgrade proofwatch"
    );
    Ok(toml_edit::de::from_str(text)?)
}

impl TryFrom<String> for KnownProperty {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        match Property::from_name(&name) {
            Property::Other(_) => Err(format!(
                "unknown property `{name}`, expected one of {}",
                Property::known_names().collect::<Vec<_>>().join(", ")
            )),
            known => Ok(Self(known)),
        }
    }
}

impl From<KnownProperty> for String {
    fn from(known: KnownProperty) -> Self {
        known.0.into()
    }
}

impl From<KnownProperty> for Property {
    fn from(known: KnownProperty) -> Self {
        known.0
    }
}
