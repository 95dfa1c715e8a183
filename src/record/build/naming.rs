//! The names of the tasks of a build. A name depends on the proof alone, so it stays when other
//! proofs come, go or are left out.

use std::collections::BTreeSet;

use crate::model::command::is_source;
use crate::model::{digest, paths};
use crate::record::cbmc::CbmcCommand;
use crate::record::checkout::Checkout;
use crate::record::kani;
use crate::store::record::{Record, Step};

/// A folder with one of these is one proof of the CBMC starter kit or of its forerunner.
const MARKERS: [&str; 2] = ["cbmc-proof.txt", "cbmc-batch.yaml"];
const MAX_LABEL_CHARS: usize = 80;

/// The proof's folder, else its harness without `.c`, else its goto binary.
pub fn of_proof(record: &Record, binaries: &[String], checkout: &Checkout) -> String {
    if let Some(folder) = proof_folder(record, binaries, checkout) {
        return folder;
    }
    let first_source = || record.step.command.iter().find(|word| is_source(word));
    let file = record.harness.clone().or_else(|| harness_among(record));
    let file = file.or_else(|| Some(checkout.name_of(first_source().or(binaries.first())?)));
    of_harness(&file.unwrap_or_default(), entry(record))
}

/// `None` if nothing tells which proof the step was for.
pub fn of_failed_step(record: &Record, outputs: &[String], checkout: &Checkout) -> Option<String> {
    proof_folder(record, outputs, checkout)
        .or_else(|| Some(of_harness(&harness_among(record)?, entry(record))))
}

/// Harnesses name themselves, so this is only the folder of one call's log.
pub fn of_kani(step: &Step) -> String {
    let selecting = ["-p", "--package", "--manifest-path", "--features", "--harness"];
    let selected = selecting.iter().flat_map(|flag| kani::values(&step.command, flag));
    let files = step.command.iter().filter(|word| word.ends_with(".rs")).map(String::as_str);
    let words = ["kani", &step.folder].into_iter().chain(selected).chain(files);
    label(words.filter(|word| !word.is_empty()))
}

fn proof_folder(record: &Record, binaries: &[String], checkout: &Checkout) -> Option<String> {
    let is_marked =
        |folder: &str| MARKERS.iter().any(|marker| checkout.path_of(folder).join(marker).is_file());
    let binaries: Vec<String> = binaries.iter().map(|binary| checkout.name_of(binary)).collect();
    let folders = binaries.iter().map(|binary| paths::folder(binary));
    // The starter kit builds in `PROOF/gotos`, also where a project has no markers.
    let of_kit =
        folders.clone().filter_map(|folder| folder.strip_suffix("/gotos")).filter(|proof| {
            is_marked(proof)
                || checkout.path_of(paths::folder(proof)).join("Makefile.common").is_file()
        });
    let others = folders
        .chain([record.step.folder.as_str()])
        .chain(record.harness.as_deref().map(paths::folder));
    let mut proofs = of_kit.chain(others.filter(|folder| is_marked(folder)));
    proofs.find(|folder| !folder.is_empty() && !paths::is_absolute(folder)).map(str::to_owned)
}

fn harness_among(record: &Record) -> Option<String> {
    let mut harnesses = record.inputs.sources.keys().filter(|file| file.ends_with("harness.c"));
    harnesses.next().cloned()
}

fn entry(record: &Record) -> Option<&str> {
    record.steps().flat_map(|step| CbmcCommand(&step.command).values("--function")).last()
}

/// A file may hold several harnesses, so an `entry` with a name of its own is a part of the name.
fn of_harness(file: &str, entry: Option<&str>) -> String {
    let (folder, stem) = (paths::folder(file), paths::stem(file));
    let subject = stem.trim_end_matches("_harness");
    let name = if paths::is_absolute(file) || folder.is_empty() {
        label([stem])
    } else if stem == "harness" || subject == paths::file_name(folder) && subject != stem {
        folder.to_owned()
    } else {
        paths::join(folder, stem)
    };
    match entry {
        Some(entry) if !["main", "harness", stem, subject].contains(&entry) => {
            paths::join(&name, &label([entry]))
        }
        _ => name,
    }
}

/// The names of proofs that all have the name `shared`. Each has several lists of traits, and the
/// first kind of trait that tells them all apart is added, without what they have in common.
pub fn told_apart<const KINDS: usize>(
    shared: &str,
    proofs: &[[Vec<String>; KINDS]],
) -> Vec<String> {
    let by_kind = |kind: usize| -> Vec<String> {
        let is_telling = |word: &&String| !proofs.iter().all(|traits| traits[kind].contains(word));
        let name = |traits: &[Vec<String>; KINDS]| {
            let label = label(traits[kind].iter().filter(is_telling).map(String::as_str));
            if label.is_empty() { shared.to_owned() } else { format!("{shared}@{label}") }
        };
        proofs.iter().map(name).collect()
    };
    let are_distinct =
        |names: &Vec<String>| names.iter().collect::<BTreeSet<_>>().len() == proofs.len();
    let numbered = || (1..=proofs.len()).map(|number| format!("{shared}@{number}")).collect();
    (0..KINDS).map(by_kind).find(are_distinct).unwrap_or_else(numbered)
}

/// One part of a path, as in `N=4,unwind-5` for `-DN=4` and `--unwind 5`.
fn label<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let plain = |word: &str| {
        let word = word.strip_prefix("-D").unwrap_or(word).trim_start_matches(['-', '.', '/']);
        word.replace(|letter: char| !letter.is_alphanumeric() && !"_=.+".contains(letter), "-")
    };
    let whole = words.into_iter().map(plain).collect::<Vec<_>>().join(",");
    if whole.chars().count() <= MAX_LABEL_CHARS {
        return whole;
    }
    format!(
        "{}-{:08x}",
        whole.chars().take(MAX_LABEL_CHARS).collect::<String>(),
        digest::short(&whole)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proof_is_named_after_its_harness() {
        for (file, entry, name) in [
            ("proofs/get_harness.c", "harness", "proofs/get_harness"),
            ("proofs/get/get_harness.c", "get_harness", "proofs/get"),
            ("proofs/get/harness.c", "main", "proofs/get"),
            ("proofs/all.c", "check_get", "proofs/all/check_get"),
            ("/tmp/build/get.c", "main", "get"),
        ] {
            assert_eq!(of_harness(file, Some(entry)), name);
        }
    }

    #[test]
    fn namesakes_get_the_first_kind_of_trait_that_tells_them_apart() {
        let proof = |binary: &str, options: &str| {
            [vec![binary.to_owned()], options.split(',').map(str::to_owned).collect()]
        };
        for (proofs, names) in [
            ([proof("small", "-DN=1"), proof("large", "-DN=9")], ["p@small", "p@large"]),
            ([proof("a", "--32"), proof("a", "--32,-DN=9,--unwind 2")], ["p", "p@N=9,unwind-2"]),
            ([proof("a", "--32"), proof("a", "--32")], ["p@1", "p@2"]),
        ] {
            assert_eq!(told_apart("p", &proofs), names);
        }
    }
}
