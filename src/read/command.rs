//! What the commands that built and verified a task say about it.

use std::collections::BTreeMap;

use super::origin::Origin;
use crate::model::command::{self, Argument, Tool};
use crate::model::output::{Companion, Job};
use crate::model::{options, paths};

/// Each command comes with the folder that it ran in. Those of unknown programs say nothing, since
/// a wrapper's arguments may be anything.
pub fn companion_of<'a>(
    commands: impl IntoIterator<Item = (&'a str, &'a [String])>,
    mut job: Job,
    origin: Origin<'_>,
) -> Companion {
    let mut companion = Companion::default();
    let mut options: Vec<String> = Vec::new();
    let mut definitions = BTreeMap::new();
    for (folder, command) in commands {
        let Some((tool, arguments)) = Tool::in_command(command) else { continue };
        job.tool = Some(tool);
        options.extend(options::bearing(arguments));
        companion.premises.cuts_paths |= cuts_paths(arguments);
        for argument in command::arguments(arguments) {
            match argument {
                Argument::Define { name, value } => {
                    definitions.insert(name, value.unwrap_or("1"));
                }
                Argument::Undefine(name) => drop(definitions.remove(name)),
                Argument::Path { flag: "-include", path } => {
                    companion.inputs.extend(origin.find(&paths::join(folder, path)));
                }
                Argument::Path { path, .. } => {
                    companion
                        .include_folders
                        .push(paths::without_parents(&paths::join(folder, path)));
                }
                _ => {}
            }
        }
    }
    for (name, value) in &definitions {
        // `-DMAX=2*N` hides nothing if `N` is defined too.
        let mut words = value.split(|letter: char| " ()+-*/<>|&".contains(letter));
        let is_open =
            words.all(|word| definitions.contains_key(word) || options::shown(name, word) == word);
        let value = if is_open { (*value).to_owned() } else { options::shown(name, value) };
        companion.premises.constants.insert((*name).to_owned(), value);
    }
    // A build gives the same definitions to each of its files.
    let mut seen = rustc_hash::FxHashSet::default();
    options.retain(|option| seen.insert(option.clone()));
    job.options = options.join(" ");
    Companion { job: Some(job), ..companion }
}

/// Whether CBMC or ESBMC was told to cut paths off without testing that they end there.
fn cuts_paths(arguments: &[String]) -> bool {
    let has = |option: &str| arguments.iter().any(|word| word == option);
    has("--depth") || has("--partial-loops") || has("--no-unwinding-assertions") && has("--unwind")
}
