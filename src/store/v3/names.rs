//! The names in a source file.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::names as model;
use crate::store::Convert;
use crate::store::convert::same_fields;

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Names {
    pub identifiers: NameSet,
    /// Its functions, variables, types, fields and macros. Only such a name can be the new name of
    /// something.
    pub declared: NameSet,
}

/// Sorted 32-bit hashes of identifiers, stored as base64.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String")]
pub struct NameSet(Vec<u32>);

impl From<NameSet> for String {
    fn from(names: NameSet) -> Self {
        let bytes: Vec<u8> = names.0.iter().flat_map(|hash| hash.to_be_bytes()).collect();
        STANDARD_NO_PAD.encode(bytes)
    }
}

impl TryFrom<String> for NameSet {
    type Error = base64::DecodeError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let bytes = STANDARD_NO_PAD.decode(text)?;
        Ok(Self(bytes.as_chunks().0.iter().map(|word| u32::from_be_bytes(*word)).collect()))
    }
}

impl Convert<model::NameSet> for NameSet {
    fn convert(&self) -> model::NameSet {
        model::NameSet::of_hashes(self.0.clone())
    }
}

impl Convert<NameSet> for model::NameSet {
    fn convert(&self) -> NameSet {
        NameSet(self.hashes().to_vec())
    }
}

same_fields!(Names, model::Names { identifiers, declared });
