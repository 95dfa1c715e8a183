//! Data in the page. As base64, no text from a verifier is ever parsed as HTML.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::Result;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use serde::Serialize;

/// JSON, deflated and then encoded.
#[derive(Serialize)]
pub struct Chunk(String);

/// The chunk of one trace or proof, and the source files that it is shown on.
pub struct PagePart {
    pub(super) chunk: Chunk,
    pub(super) files: BTreeSet<String>,
}

impl Chunk {
    pub fn of(value: &impl Serialize) -> Result<Self> {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
        encoder.write_all(&serde_json::to_vec(value)?)?;
        Ok(Self(STANDARD.encode(encoder.finish()?)))
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }
}
