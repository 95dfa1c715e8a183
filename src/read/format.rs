//! Which format a file has. Its content decides; its name only tells that a file is damaged.

use anyhow::{Result, bail};

use super::{cbmc, conditions, esbmc, kani, lcov, litani, svlib, vvt, xml, yaml};
use crate::model::paths;
use crate::store::{mutants, record};

#[derive(Clone, Copy)]
pub enum Format {
    GraphMl,
    Yaml,
    SvLib,
    Vvt,
    BenchExec,
    Cbmc(cbmc::OutputFormat),
    Kani(kani::OutputFormat),
    EsbmcLog,
    EsbmcSarif,
    Record,
    Mutants,
    Litani,
    Lcov,
    Conditions,
}

impl Format {
    /// `None` for a file that is no verifier output.
    pub fn of(name: &str, start: &str) -> Result<Option<Self>> {
        let name = paths::file_name(paths::uncompressed(name)).to_ascii_lowercase();
        let format = Self::of_xml(start)
            .or_else(|| (name == record::FILE_NAME).then_some(Self::Record))
            .or_else(|| (name == mutants::FILE_NAME).then_some(Self::Mutants))
            .or_else(|| lcov::recognizes(start).then_some(Self::Lcov))
            .or_else(|| conditions::recognizes(&name, start).then_some(Self::Conditions))
            .or_else(|| litani::recognizes(&name, start).then_some(Self::Litani))
            .or_else(|| Self::of_verifier(&name, start))
            .or_else(|| yaml::recognizes(&name, start).then_some(Self::Yaml))
            .or_else(|| svlib::recognizes(&name, start).then_some(Self::SvLib))
            .or_else(|| vvt::recognizes(&name, start).then_some(Self::Vvt));
        // A witness that was cut short must not pass for an unrelated file.
        match format {
            None if start.contains('\0') && is_named_like_text(&name) => bail!(
                "named like text, but full of zero bytes; if the verifier was not killed, save it as UTF-8, or as UTF-16 with a byte-order mark"
            ),
            None if name.ends_with(".graphml") => bail!(
                "named like a witness, but empty, cut short or not GraphML; run the verifier again or remove the file"
            ),
            None if is_stump_of_witness(&name, start) => bail!(
                "named like a witness, but empty or cut short; run the verifier again or remove the file"
            ),
            None if name == "assumptionautomaton.txt" => bail!(
                "named like an assumption automaton, but empty or cut short; run the verifier again or remove the file"
            ),
            None if name.ends_with(".xml") && name.contains(".results.") => bail!(
                "named like BenchExec results, but empty, cut short or not XML; run BenchExec again or remove the file"
            ),
            None if is_foreign_archive(&name) => bail!(
                "named like results, but packed in a way that proofwatch cannot read; use gzip, bzip2, xz, zip or tar"
            ),
            _ => Ok(format),
        }
    }

    /// The format of a file whose start was taken for `by_start`, now that all of it is at hand.
    pub fn of_whole(name: &str, text: &str, by_start: Option<Self>) -> Option<Self> {
        let name = paths::file_name(paths::uncompressed(name)).to_ascii_lowercase();
        by_start.or_else(|| if text.is_empty() { None } else { Self::of_verifier(&name, text) })
    }

    /// Kani's log holds CBMC's banner, so it must be asked first.
    fn of_verifier(name: &str, text: &str) -> Option<Self> {
        kani::recognize(name, text)
            .map(Self::Kani)
            .or_else(|| esbmc::is_log(name, text).then_some(Self::EsbmcLog))
            .or_else(|| esbmc::is_sarif(text).then_some(Self::EsbmcSarif))
            .or_else(|| cbmc::recognize(name, text).map(Self::Cbmc))
    }

    fn of_xml(start: &str) -> Option<Self> {
        let root = xml::root_tag(start)?;
        let has = |attribute| root.attribute(attribute).is_some();
        match root.name {
            "graphml" => Some(Self::GraphMl),
            "result" | "test" if has("benchmarkname") || has("tool") => Some(Self::BenchExec),
            _ => None,
        }
    }
}

pub fn may_hold_log(name: &str) -> bool {
    [".log", ".txt", ".out"].iter().any(|extension| paths::uncompressed(name).ends_with(extension))
}

/// Task definitions, workflows and scripts may have `witness` in their names too.
fn is_stump_of_witness(name: &str, start: &str) -> bool {
    let is_named = name.contains("witness") || name.starts_with("counterexample");
    let is_stump = match name.rsplit_once('.').unwrap_or_default().1 {
        "yml" | "yaml" => yaml::is_stump(start),
        "svlib" => svlib::is_stump(start),
        _ => false,
    };
    is_named && is_stump
}

/// Such a file may be a result that cannot be read, and its task must not go missing in silence.
fn is_named_like_text(name: &str) -> bool {
    const EXTENSIONS: [&str; 9] =
        ["graphml", "json", "xml", "yml", "yaml", "svlib", "log", "txt", "info"];
    name.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
}

fn is_foreign_archive(name: &str) -> bool {
    [".zst", ".7z", ".lz4", ".rar"].iter().any(|extension| name.ends_with(extension))
        && ["witness", "result", ".graphml"].iter().any(|word| name.contains(word))
}

/// Documents and programs quote verifier output, and results often lie among them.
pub fn is_prose(name: &str) -> bool {
    const EXTENSIONS: [&str; 14] = [
        "md", "rst", "adoc", "tex", "html", "htm", "c", "h", "cpp", "rs", "py", "sh", "desc",
        "snap",
    ];
    name.starts_with("readme")
        || name.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
}
