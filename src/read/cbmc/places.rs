//! The files and lines that CBMC names, and what the sources say there.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::check::Location;
use crate::model::paths;
use crate::model::trace::Step;
use crate::read::numbering::Files;
use crate::read::origin::Origin;
use crate::source::SourceFile;
use crate::source::c::scopes::{Declaration, Declarations};
use crate::source::c::{spelling, tokens};

const MAX_STATEMENT_LINES: usize = 12;

/// Numbers files, which CBMC spells relative to wherever the compiler ran.
pub struct Places<'o> {
    pub origin: Origin<'o>,
    pub files: Files,
    /// By file, and then by folder.
    known: FxHashMap<String, Vec<(String, u32)>>,
    /// By the number of the file and a line.
    words: FxHashMap<(u32, u32), Option<Rc<[String]>>>,
    declarations: FxHashMap<(u32, u32), Option<Rc<Declarations>>>,
    /// By the number of the file and where the function's body starts.
    functions: FxHashMap<(u32, usize), Rc<Declarations>>,
}

impl<'o> Places<'o> {
    pub fn new(origin: Origin<'o>) -> Self {
        Self {
            origin,
            files: Files::default(),
            known: FxHashMap::default(),
            words: FxHashMap::default(),
            declarations: FxHashMap::default(),
            functions: FxHashMap::default(),
        }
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
        for line in (step.line?..).take(MAX_STATEMENT_LINES).map_while(|line| source.line(line)) {
            text.extend([line, "\n"]);
            if text.matches('(').count() <= text.matches(')').count() {
                break;
            }
        }
        Some(tokens::normalize(&text))
    }

    fn own_line(&mut self, location: &Location<'_>) -> Option<(Step<'static>, (u32, u32))> {
        if location.is_built_in() {
            return None;
        }
        let step = self.step(location);
        let key = step.file.zip(step.line)?;
        Some((step, key))
    }

    /// The tokens of the statement at a location, without casts.
    pub fn words_at(&mut self, location: &Location<'_>) -> Option<Rc<[String]>> {
        let (step, key) = self.own_line(location)?;
        if !self.words.contains_key(&key) {
            let split = |text: String| {
                spelling::without_casts(&text).into_iter().map(str::to_owned).collect()
            };
            self.words.insert(key, self.statement_at(&step).map(split));
        }
        self.words[&key].clone()
    }

    /// The declaration of a local variable, if the sources have one at the location.
    pub fn declaration(&mut self, name: &str, location: &Location<'_>) -> Option<Declaration> {
        let (step, key @ (file, line)) = self.own_line(location)?;
        if !self.declarations.contains_key(&key) {
            let declarations = self.source_of(&step).and_then(|source| {
                let braces = source.braces_at(line)?;
                let known = self.functions.entry((file, braces.start));
                Some(known.or_insert_with(|| Declarations::new(&source, braces).into()).clone())
            });
            self.declarations.insert(key, declarations);
        }
        self.declarations[&key].as_ref()?.on_line(name, line).cloned()
    }

    fn number(&mut self, location: &Location<'_>) -> u32 {
        let Location { file, folder, .. } = location;
        if let Some(known) =
            self.known.get(&**file).into_iter().flatten().find(|(known, _)| known == folder)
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
        let copy = match &found {
            None if !location.is_built_in() => self.origin.find(file),
            found => found.clone(),
        };
        let original = copy.and_then(|copy| self.origin.tree.original_of(&copy));
        let number = self.files.number(original.or(found).as_deref().unwrap_or(file));
        self.known.entry(file.to_string()).or_default().push((folder.to_string(), number));
        number
    }
}
