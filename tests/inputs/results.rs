//! Sample inputs, and what a check made of them.

use std::fs::File;
use std::io::{BufReader, Read};
use std::sync::LazyLock;

use serde_json::Value;

use crate::support::{Folder, fixture};

pub fn sample(path: &str) -> String {
    std::fs::read_to_string(fixture("inputs").join(path)).unwrap()
}

/// Real results of CBMC, with their sources, in `base` and `head`.
pub fn cbmc() -> Folder {
    // Decompressing is slow in a debug build, so it is done once.
    static TAR: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let (packed, mut tar) = (File::open(fixture("inputs/cbmc/results.tar.xz")), Vec::new());
        lzma_rust2::XzReader::new(BufReader::new(packed.unwrap()), true)
            .read_to_end(&mut tar)
            .unwrap();
        tar
    });
    let folder = Folder::new();
    tar::Archive::new(TAR.as_slice()).unpack(folder.path()).unwrap();
    folder
}

/// A checkout with the programs of all samples.
pub fn checkout() -> Folder {
    let folder = Folder::copy_of(&fixture("inputs/cbmc/program"));
    for program in ["yaml/tank.c", "yaml/count.c", "svlib/pump.svlib"] {
        folder.write(program.rsplit('/').next().unwrap(), sample(program));
    }
    folder
}

/// One file of each format that reports a bug, by the name that its verifier gives it.
pub fn violations() -> Vec<(&'static str, String)> {
    let cbmc = cbmc();
    vec![
        ("witness.graphml", sample("yaml/violation.graphml")),
        ("witness.yml", sample("yaml/violation.yml")),
        ("witness.svlib", sample("svlib/violation.svlib")),
        ("kani.log", sample("kani/kani.log")),
        ("esbmc.log", sample("esbmc/esbmc.log")),
        ("vvt.log", sample("vvt/bug.log")),
        ("ci.results.xml", sample("benchexec/ci.results.xml")),
        ("result.json", cbmc.read("base/first/walk/result.json")),
        ("result.xml", cbmc.read("base/proofs/race/logs/result.xml")),
        ("cbmc.log", cbmc.read("base/log/walk/cbmc.log")),
    ]
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A line for each task of the snapshot in `out`, and an indented one for each of its findings.
pub fn outline(folder: &Folder, out: &str) -> String {
    let snapshot = folder.json(&format!("{out}/snapshot.json"));
    let mut lines = Vec::new();
    for task in items(&snapshot["tasks"]) {
        let run = &task["run"];
        let parts = [&task["key"]["name"], &run["verdict"], &run["status"]].map(text);
        lines.push(parts.join(" ").trim_end().to_owned());
        for finding in items(&task["findings"]) {
            let site = &finding["site"];
            let anchors = items(&finding["description"]["anchors"]);
            let calls: Vec<&str> = anchors.map(|anchor| text(&anchor["function"])).collect();
            let line = format!(
                "  {} {} {}:{} {}",
                state(&finding["state"]),
                text(&finding["property"]),
                text(&site["file"]),
                site["line"],
                calls.join(">"),
            );
            lines.push(line.trim_end().to_owned());
        }
    }
    lines.join("\n")
}

/// Such as `absent/proved`.
pub fn state(state: &Value) -> String {
    format!("{}/{}", text(&state["is"]), text(&state["reason"])).trim_end_matches('/').to_owned()
}

/// The tasks without the names of the files that they came from.
pub fn substance(folder: &Folder, out: &str) -> Value {
    let mut tasks = folder.json(&format!("{out}/snapshot.json"))["tasks"].take();
    for task in tasks.as_array_mut().unwrap() {
        for finding in task.get_mut("findings").and_then(Value::as_array_mut).into_iter().flatten()
        {
            finding["witnesses"].take();
            finding["representative"].take();
        }
        if let Some(proof) = task.get_mut("proof") {
            proof["witnesses"].take();
        }
    }
    tasks
}

pub fn inspect(folder: &Folder, file: &str) -> Value {
    serde_json::from_str(&folder.run_with(&["inspect", file, "--json"]).exits(0).stdout).unwrap()
}
