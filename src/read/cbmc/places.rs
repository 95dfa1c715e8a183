//! The files and lines that CBMC names, and what the sources say there.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::check::Location;
use crate::model::paths;
use crate::model::trace::Step;
use crate::read::numbering::Files;
use crate::read::origin::Origin;
use crate::source::SourceFile;
use crate::source::c::tokens;

const MAX_STATEMENT_LINES: usize = 12;

/// Numbers files, which CBMC spells relative to wherever the compiler ran.
pub struct Places<'o> {
    pub origin: Origin<'o>,
    pub files: Files,
    /// By file, and then by folder.
    known: FxHashMap<String, Vec<(String, u32)>>,
}

impl<'o> Places<'o> {
    pub fn new(origin: Origin<'o>) -> Self {
        Self { origin, files: Files::default(), known: FxHashMap::default() }
    }

    pub fn step<'a>(&mut self, location: &Location<'_>) -> Step<'a> {
        let line = location.line.filter(|line| *line > 0 && !location.file.is_empty());
        Step { file: line.map(|_| self.number(location)), line, ..Step::default() }
    }

    fn source_of(&self, step: &Step<'_>) -> Option<Arc<SourceFile>> {
        self.origin.tree.file(&self.origin.find(&self.files.names[step.file? as usize])?)
    }

    /// The tokens of a step's line.
    pub fn text_at(&self, step: &Step<'_>) -> Option<String> {
        Some(tokens::normalize(self.source_of(step)?.line(step.line?)?))
    }

    /// The same, with the next lines as long as a parenthesis is open.
    pub fn statement_at(&self, step: &Step<'_>) -> Option<String> {
        let (source, mut text) = (self.source_of(step)?, String::new());
        for line in (step.line?..).take(MAX_STATEMENT_LINES).map_while(|it| source.line(it)) {
            text.extend([line, "\n"]);
            if text.matches('(').count() <= text.matches(')').count() {
                break;
            }
        }
        Some(tokens::normalize(&text))
    }

    pub fn function_at(&self, step: &Step<'_>) -> Option<String> {
        self.source_of(step)?.function_name_at(step.line?).map(str::to_owned)
    }

    fn text_of(&mut self, location: &Location<'_>) -> Option<String> {
        let step = self.step(location);
        self.text_at(&step)
    }

    /// Under contracts, a trace may not show that a variable was declared before it got its value.
    pub fn is_initialized(&mut self, variable: &str, location: &Location<'_>) -> bool {
        self.text_of(location).is_some_and(|line| line.contains(&format!(" {variable} = ")))
    }

    pub fn is_written_through_pointer(&mut self, variable: &str, location: &Location<'_>) -> bool {
        self.text_of(location).is_some_and(|line| writes_elsewhere(&line, variable))
    }

    fn number(&mut self, location: &Location<'_>) -> u32 {
        let Location { file, folder, .. } = location;
        if let Some(known) =
            self.known.get(&**file).into_iter().flatten().find(|it| it.0 == *folder)
        {
            return known.1;
        }
        // Every proof has a `harness.c`, and only the folder tells them apart. A log names no
        // folder, but lies in one that is called like it.
        let in_folder = |folder| self.origin.find(&paths::join(folder, file));
        let own_folder = paths::file_name(paths::without_logs(paths::folder(self.origin.name)));
        let found = match &**folder {
            _ if location.is_built_in() => None,
            "" => self.origin.find(file).or_else(|| in_folder(own_folder)),
            folder => in_folder(folder),
        };
        let found = found.filter(|found| paths::ends_with(found, &paths::without_parents(file)));
        // A change is made to the original, so that is where its findings belong.
        let copy =
            found.clone().or_else(|| self.origin.find(file).filter(|_| !location.is_built_in()));
        let original = copy.and_then(|copy| self.origin.tree.original_of(&copy));
        let number = self.files.number(original.or(found).as_deref().unwrap_or(file));
        self.known.entry(file.to_string()).or_default().push((folder.to_string(), number));
        number
    }
}

/// Whether the `line` writes through a pointer, and not to the `variable` by its name.
fn writes_elsewhere(line: &str, variable: &str) -> bool {
    let words = tokens::split(line);
    let is_writing = |word: &&str| {
        matches!(*word, "++" | "--")
            || word.ends_with('=') && !matches!(*word, "==" | "!=" | "<=" | ">=")
    };
    let mut statements = words.split(|word| matches!(*word, ";" | "{" | "}"));
    let names_it = |statement: &[&str]| {
        let target = &statement[..statement.iter().rposition(is_writing).unwrap_or(0)];
        let is_dereference = matches!(target, ["*", ..] | ["(", "*", ..]);
        target.contains(&variable) && !is_dereference
            || matches!(statement, ["++" | "--", name, ..] if *name == variable)
    };
    words.iter().any(is_writing)
        && words.iter().any(|word| matches!(*word, "*" | "->" | "["))
        && !statements.any(names_it)
}
