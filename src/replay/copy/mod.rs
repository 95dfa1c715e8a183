//! A copy of a source that a C compiler can build, and that starts from the trace's values.
//!
//! It is made of the preprocessor's output, so macros and headers need no care, and the line
//! markers there keep each statement at its place in the original.

mod choices;
mod dialect;
mod rewrite;

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::model::value::Choice;
use crate::source::c::tokens;
use crate::source::{Program, SourceFile, SourceTree};

const PRELUDE: &str = include_str!("../../../templates/replay/prelude.c");
const PREFIX: &str = "__CPROVER_";

/// What the copies of one program's sources are made from.
pub struct Plan {
    choices: Vec<choices::Sequence>,
    /// The functions whose contracts the task proves. Their preconditions make their inputs.
    contracts: BTreeSet<String>,
    /// CBMC's own names that the program mentions.
    names: BTreeSet<String>,
    /// Each file that the proof's build copied, and the original that the trace speaks of.
    originals: Vec<(String, String)>,
}

impl Plan {
    pub fn new(
        tree: &SourceTree,
        program: &Program,
        choices: &[Choice<'_>],
        contracts: &BTreeSet<String>,
    ) -> Self {
        let words = program.files().iter().flat_map(|file| {
            let starts = file.text.match_indices(PREFIX);
            starts.filter_map(|(start, _)| tokens::tokens(&file.text[start..]).next())
        });
        let with_original =
            |file: &Arc<SourceFile>| Some((file.path.clone(), tree.original_of(&file.path)?));
        Self {
            originals: program.files().iter().filter_map(with_original).collect(),
            choices: choices::sequences(choices),
            contracts: contracts.clone(),
            names: words.map(|word| word.text.to_owned()).collect(),
        }
    }

    /// Whether the sources need edits to be built. Otherwise they are built as they are.
    pub fn is_needed(&self) -> bool {
        let is_in_harness = |name: &String| matches!(&name[PREFIX.len()..], "assume" | "assert");
        self.has_choices() || !self.originals.is_empty() || !self.names.iter().all(is_in_harness)
    }

    pub fn has_choices(&self) -> bool {
        !self.choices.is_empty()
    }

    /// Only AddressSanitizer can tell where an object starts and ends.
    pub fn asks_about_objects(&self) -> bool {
        let questions =
            ["_ok", "_same_object", "_POINTER_OBJECT", "_POINTER_OFFSET", "_OBJECT_SIZE"];
        self.names.iter().any(|name| questions.iter().any(|question| name.ends_with(question)))
    }

    /// The copy of the file at `path`, and what in it could not be given the trace's value.
    pub fn apply(&self, path: &str, preprocessed: &str) -> (String, Vec<String>) {
        let renamed =
            self.originals.iter().fold(preprocessed.to_owned(), |text, (copy, original)| {
                text.replace(&format!("{copy}\""), &format!("{original}\""))
            });
        let plain = dialect::to_plain_c(&renamed, &self.contracts);
        let (filled, unset) = choices::put_into(&plain, &self.choices);
        let aliases = dialect::aliases(path, &plain, &self.names);
        (format!("{PRELUDE}{filled}{aliases}"), unset)
    }
}
