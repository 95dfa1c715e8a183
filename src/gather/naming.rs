//! The names of tasks that BenchExec does not account for. Moving or packing the results must
//! rename nothing.

use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use rustc_hash::FxHashMap;

use crate::model::output::Header;
use crate::model::paths;
use crate::read::InputFile;
use crate::source::SourceTree;

/// The task of witnesses that name no program and lie directly in the folder that was given.
const UNNAMED_TASK: &str = "main";
/// Words in a file's name that say what it is, and not what it is about.
const PLAIN_WORDS: [&str; 29] = [
    "AssumptionAutomaton",
    "cbmc",
    "esbmc",
    "jbmc",
    "kani",
    "vvt",
    "svlib",
    "bmc",
    "verify",
    "verification",
    "result",
    "results",
    "output",
    "out",
    "stdout",
    "log",
    "run",
    "trace",
    "traces",
    "witness",
    "counterexample",
    "proof",
    "report",
    "json",
    "xml",
    "txt",
    "text",
    "ui",
    "",
];

static TIME_STAMP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[._-]?[0-9]{4}-[0-9]{2}-[0-9]{2}[_T][0-9]{2}[-:]?[0-9]{2}([-:]?[0-9]{2})?Z?")
        .expect("the pattern is valid")
});

pub struct Naming<'a> {
    tree: &'a SourceTree,
    /// The folder that holds all arguments. Tasks are named from there, so it can move.
    results_folder: String,
    /// The folders of proofs, by the last part of their paths.
    proof_folders: OnceLock<FxHashMap<String, Vec<String>>>,
}

impl<'a> Naming<'a> {
    pub fn new(tree: &'a SourceTree, arguments: &[PathBuf]) -> Self {
        let folder_of = |argument: &PathBuf| {
            let name = paths::normalize(&InputFile::new(argument).name);
            let is_folder = argument.is_dir() || unpacked(&name).is_some();
            if is_folder { name } else { paths::folder(&name).to_owned() }
        };
        let common = |mut shared: String, other: String| {
            while !Path::new(&other).starts_with(&shared) {
                shared.truncate(paths::folder(&shared).len());
            }
            shared
        };
        let results_folder = arguments.iter().map(folder_of).reduce(common).unwrap_or_default();
        Self { tree, results_folder, proof_folders: OnceLock::new() }
    }

    /// The name of the task that the file `witness` is about, and whether that is in the sources.
    /// `folder` is the file's own there.
    pub fn task_of(&self, witness: &str, header: &Header, folder: Option<&str>) -> (String, bool) {
        if let Some(name) = &header.task {
            return (name.clone(), self.tree.has_task(name));
        }
        let below = self.below_results(witness);
        let own_name = if header.is_named_by_file { own_name(witness) } else { None };
        let own_name =
            own_name.filter(|name| !header.names_last_file_only() || !is_numbered_witness(name));
        let is_told_apart =
            header.names_last_file_only() && (own_name.is_some() || !below.is_empty());
        if let Some(program) = &header.program_file
            && !is_told_apart
        {
            let found = self.tree.resolve_for_witness(program, &[], folder);
            return found.map_or_else(|| self.unplaced(program, witness), |file| (file, true));
        }
        let around =
            folder.map(paths::without_logs).filter(|folder| self.tree.is_proof_folder(folder));
        // The folder that was given may be that of one proof.
        let own_folder = if below.is_empty() {
            paths::file_name(paths::without_logs(&self.results_folder))
        } else {
            &below
        };
        let proof = around.map(str::to_owned).or_else(|| self.proof_folder_like(own_folder));
        let folder = proof.as_ref().unwrap_or(&below);
        let name = match own_name {
            Some(own) if own.trim_end_matches("_harness") != paths::file_name(folder) => {
                paths::join(folder, &own)
            }
            _ if proof.is_some() => return (folder.clone(), true),
            _ if folder.is_empty() => return self.task_of_results_folder(),
            _ => folder.clone(),
        };
        let in_sources = self.tree.has_program(&name);
        (name, in_sources)
    }

    /// The folder that was given may mirror one program, as `results/proofs/parse` does.
    fn task_of_results_folder(&self) -> (String, bool) {
        let folder = &self.results_folder;
        let mut tails = folder.match_indices('/').map(|(slash, _)| &folder[slash + 1..]);
        let program = tails.find(|tail| self.tree.has_program(tail));
        (program.unwrap_or(UNNAMED_TASK).to_owned(), program.is_some())
    }

    /// Many programs are called `main.c`, so the witness's folder must tell which one is meant.
    fn unplaced(&self, program: &str, witness: &str) -> (String, bool) {
        let program = paths::without_parents(program);
        // Klever gives every module's file one name, often in a folder that says nothing either.
        if paths::file_name(&program) == "cil.i"
            && !program.contains(".ko/")
            && !self.below_results(witness).is_empty()
        {
            return (paths::join(&self.below_results(witness), "cil.i"), false);
        }
        if program.contains('/') {
            return (program, false);
        }
        let name = paths::join(&self.below_results(witness), &program);
        self.tree.resolve(&name, &[]).map_or((name, false), |file| (file, true))
    }

    /// The folder of `witness` below the arguments, with archives as if they were unpacked.
    fn below_results(&self, witness: &str) -> String {
        let witness = paths::normalize(witness);
        let folder = paths::folder(&witness);
        let below = folder.strip_prefix(&self.results_folder).unwrap_or(folder);
        let parts: Vec<&str> =
            below.split('/').map(|part| unpacked(part).unwrap_or(part)).collect();
        let name =
            paths::normalize(TIME_STAMP.replace_all(&parts.join("/"), "").trim_start_matches('/'));
        match name.rsplit('/').collect::<Vec<_>>()[..] {
            // The starter kit's dashboard has a copy of each result.
            ["test", proof, "artifacts", ..] => proof.to_owned(),
            _ => paths::without_logs(&name).to_owned(),
        }
    }

    /// The one proof of the sources whose folder ends most like `folder`.
    fn proof_folder_like(&self, folder: &str) -> Option<String> {
        let index = || {
            let mut index: FxHashMap<String, Vec<String>> = FxHashMap::default();
            for proof in self.tree.proof_folders() {
                index.entry(paths::file_name(&proof).to_owned()).or_default().push(proof);
            }
            index
        };
        let name = Some(paths::file_name(folder)).filter(|name| !name.is_empty())?;
        let proofs = self.proof_folders.get_or_init(index).get(name)?;
        // An archive of the checkout has a folder of its own around it.
        let mut fitting = proofs.iter().filter(|proof| {
            paths::ends_with(proof, folder)
                || proof.contains('/') && paths::ends_with(folder, proof)
        });
        match (fitting.next(), fitting.next()) {
            (Some(only), None) => Some(only.clone()),
            _ => None,
        }
    }
}

/// ESBMC numbers the witnesses of one run, as in `0-witness.yml`.
fn is_numbered_witness(name: &str) -> bool {
    name.split_once('-')
        .is_some_and(|(number, rest)| number.parse::<u32>().is_ok() && own_name(rest).is_none())
}

/// The folder that an archive becomes.
fn unpacked(name: &str) -> Option<&str> {
    let name = paths::uncompressed(name);
    [".zip", ".tar", ".tgz", ".tbz2", ".txz"].iter().find_map(|suffix| name.strip_suffix(suffix))
}

/// What a file's name says about its task: `parse` for `parse.cbmc.json`, nothing for `result.xml`.
pub fn own_name(file: &str) -> Option<String> {
    const SEPARATORS: [char; 4] = ['.', '-', '_', ' '];
    // A pipe's name, such as `/dev/fd/63`, differs from run to run.
    if file == "/dev/stdin" || paths::folder(file).ends_with("/fd") && paths::is_absolute(file) {
        return None;
    }
    let stem = TIME_STAMP.replace_all(paths::stem(paths::uncompressed(file)), "");
    let is_plain = |word: &str| PLAIN_WORDS.iter().any(|plain| plain.eq_ignore_ascii_case(word));
    // `parse_json` and `parse_xml` are two tasks, so only whole parts between dots go.
    let is_telling = |part: &&str| !part.split(SEPARATORS).all(is_plain);
    let parts: Vec<&str> = stem.split('.').filter(is_telling).collect();
    Some(parts.join(".")).filter(|name| !name.is_empty())
}
