//! The files and flags with which the project built a task.

use serde::Deserialize;

use super::build_dir::BuildDir;
use crate::model::command::{self, Argument};
use crate::model::paths;
use crate::model::text::decode;
use crate::source::SourceTree;
use crate::store::record::{self, Record};

const DATABASES: [&str; 2] = ["compile_commands.json", "build/compile_commands.json"];
/// The variables that the starter kit's `Makefile.common` passes to `goto-cc`.
const PRINT_BUILD: &str = "proofwatch-build: ; @printf '%s\\n' \
    $(COMPILE_FLAGS) $(INCLUDES) $(DEFINES) $(PROOF_SOURCES) $(PROJECT_SOURCES)";

/// All paths are as the compiler finds them from the source root.
#[derive(Default)]
pub struct CompilerInput {
    pub files: Vec<String>,
    /// Only the preprocessor's flags are kept. The others are for the verifier, or would optimize.
    pub flags: Vec<String>,
}

/// What `compile_commands.json` says, for each file that it names.
#[derive(Deserialize)]
struct Entry {
    directory: String,
    file: String,
    #[serde(default)]
    arguments: Vec<String>,
    #[serde(default)]
    command: String,
}

impl CompilerInput {
    /// What `proofwatch run` recorded beside the `result`.
    pub fn recorded(result: &str, tree: &SourceTree) -> Option<Self> {
        let bytes = std::fs::read(paths::join(paths::folder(result), record::FILE_NAME)).ok()?;
        let record: Record = serde_json::from_str(&decode(&bytes)).ok()?;
        let mut whole = Self::default();
        for step in record.steps() {
            let part = Self::of_words(step.command.get(1..)?, &step.folder, tree);
            whole.files.extend(part.files);
            whole.flags.extend(part.flags);
        }
        Some(whole)
    }

    /// Asks the Makefile beside a `harness` of the CBMC starter kit. That runs the project's code.
    pub fn of_starter_kit(harness: &str, tree: &SourceTree, runner: &BuildDir<'_>) -> Option<Self> {
        let folder = paths::folder(harness);
        let makefile = tree.read(&paths::join(folder, "Makefile"))?;
        if !decode(&makefile).contains("PROOF_SOURCES") {
            return None;
        }
        let directory = format!("--directory=./{folder}");
        let arguments = ["--silent", &directory, "--eval", PRINT_BUILD, "proofwatch-build"];
        let words: Vec<String> =
            runner.output_of("make", &arguments)?.lines().map(Into::into).collect();
        Some(Self::of_words(&words, folder, tree))
    }

    /// The flags of the first of the `files` that a compilation database has.
    pub fn of_database(files: &[String], tree: &SourceTree) -> Option<Self> {
        let bytes = DATABASES.iter().find_map(|name| tree.read(name))?;
        let entries: Vec<Entry> = serde_json::from_str(&decode(&bytes)).ok()?;
        let is_about = |entry: &Entry, file| {
            paths::ends_with(&paths::join(&entry.directory, &entry.file), file)
        };
        let entry =
            files.iter().find_map(|file| entries.iter().find(|entry| is_about(entry, file)))?;
        let words = [entry.arguments.clone(), shlex::split(&entry.command)?].concat();
        Some(Self { files: Vec::new(), ..Self::of_words(&words, &entry.directory, tree) })
    }

    /// `folder` is where the command ran.
    fn of_words(words: &[String], folder: &str, tree: &SourceTree) -> Self {
        let root = format!("{}/", tree.root().display());
        let in_root = |path: &str| {
            let path = paths::join(folder, path);
            let relative = format!("{path}/").strip_prefix(&root).map(paths::normalize);
            Some(relative.unwrap_or(path)).filter(|path| !path.is_empty()).unwrap_or(".".to_owned())
        };
        let mut build = Self::default();
        for argument in command::arguments(words) {
            build.flags.extend(argument.for_preprocessor(in_root));
            if let Argument::Source(file) = argument {
                build.files.extend(tree.resolve(&in_root(file), &[]));
            }
        }
        build
    }
}
