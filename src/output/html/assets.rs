//! The page around the data.

use std::collections::BTreeMap;

use anyhow::Result;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use minijinja::Environment;
use minijinja::value::Serde;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::chunk::Chunk;

const PAGE: &str = include_str!("../../../templates/report/page.html");
// `templates/report/build.sh` writes these, so that building the binary needs no Node.js.
const STYLE: &str = include_str!("../../../templates/report/bundle/main.css");
const SCRIPT: &str = include_str!("../../../templates/report/bundle/main.js");

#[derive(Serialize)]
struct Page<'a> {
    version: &'static str,
    title: &'a str,
    style_hash: String,
    script_hash: String,
    style: &'static str,
    script: &'static str,
    chunks: Vec<(&'a String, &'a Chunk)>,
}

pub fn page(title: &str, chunks: &BTreeMap<String, Chunk>) -> Result<Vec<u8>> {
    let hash = |text: &str| STANDARD.encode(Sha256::digest(text));
    let page = Page {
        version: env!("CARGO_PKG_VERSION"),
        title,
        style_hash: hash(STYLE),
        script_hash: hash(SCRIPT),
        style: STYLE,
        script: SCRIPT,
        chunks: chunks.iter().collect(),
    };
    // The name turns HTML escaping on.
    Ok(Environment::new().render_named_str("page.html", PAGE, Serde(&page))?.into_bytes())
}
