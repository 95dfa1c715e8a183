//! The script that a witness is about. A witness names only tags and procedures; the script has
//! their lines.

use std::collections::{BTreeMap, BTreeSet};

use super::syntax::{Forest, Term, Terms};
use crate::model::paths;
use crate::read::TaskDefinition;
use crate::read::origin::Origin;

const EXTENSION: &str = ".svlib";
/// `(! (! statement ...) ...)` is one statement.
const MAX_WRAPPINGS: usize = 16;
/// Attributes may hold attributes, so keeping the text of all would take quadratic memory.
const MAX_ATTRIBUTE_TERMS: usize = 300;
/// With more scripts than this in the sources, a witness must name its own or lie beside it.
const MAX_SCRIPTS_SEARCHED: usize = 200;

#[derive(Default)]
pub struct Script {
    /// The script's path in the sources.
    pub path: String,
    pub procedures: BTreeMap<String, u32>,
    /// One tag may mark several statements, and then the first counts.
    pub tags: BTreeMap<String, ScriptPlace>,
    /// The statements that have each attribute, such as `:check-true false`.
    annotated: BTreeMap<String, BTreeSet<ScriptPlace>>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ScriptPlace {
    pub line: u32,
    pub procedure: String,
}

/// What a witness says about its script.
#[derive(Default)]
pub struct Clues<'a> {
    pub input_files: Vec<&'a str>,
    pub procedures: BTreeSet<&'a str>,
    pub tags: BTreeSet<&'a str>,
}

impl Script {
    pub fn new(path: String, forest: &Forest<'_>) -> Self {
        let mut script = Self { path, ..Self::default() };
        for (command, mut rest) in forest.roots().filter_map(Term::command) {
            match command {
                "define-proc" => {
                    if let Some(name) = rest.next() {
                        script.add_procedure(name, rest);
                    }
                }
                "define-procs-rec" => {
                    let [signatures, bodies] =
                        [rest.next(), rest.next()].map(|list| list.map(Term::items));
                    let names = signatures.into_iter().flatten().filter_map(|signature| {
                        if signature.is_list() { signature.items().next() } else { Some(signature) }
                    });
                    for (name, body) in
                        names.filter(|name| !name.is_list()).zip(bodies.into_iter().flatten())
                    {
                        script.add_procedure(name, std::iter::once(body));
                    }
                }
                _ => {}
            }
        }
        let commands = forest.roots().filter_map(Term::command);
        for (_, mut rest) in commands.filter(|command| command.0 == "annotate-tag") {
            if let Some(place) = rest.next().and_then(|tag| script.tags.get(tag.atom()?)).cloned() {
                script.annotate(&place, rest);
            }
        }
        script
    }

    fn add_procedure<'f, 'a: 'f>(
        &mut self,
        name: Term<'f, 'a>,
        body: impl Iterator<Item = Term<'f, 'a>>,
    ) {
        let procedure = name.atom().unwrap_or_default();
        self.procedures.insert(procedure.to_owned(), name.line());
        let commands = body.flat_map(Term::descendants).filter_map(Term::command);
        for (_, mut rest) in commands.filter(|command| command.0 == "!") {
            let inner =
                |term: &Term<'f, 'a>| term.command().filter(|(name, _)| *name == "!")?.1.next();
            let statement = std::iter::successors(rest.next(), inner).take(MAX_WRAPPINGS).last();
            if let Some(statement) = statement {
                self.annotate(
                    &ScriptPlace { line: statement.line(), procedure: procedure.to_owned() },
                    rest,
                );
            }
        }
    }

    fn annotate(&mut self, place: &ScriptPlace, attributes: Terms<'_, '_>) {
        for (keyword, value) in attributes.attributes() {
            match value.and_then(Term::atom) {
                Some(tag) if keyword == ":tag" => {
                    self.tags.entry(tag.to_owned()).or_insert_with(|| place.clone());
                }
                _ if value.is_some_and(|term| term.descendants().len() > MAX_ATTRIBUTE_TERMS) => {}
                _ => {
                    let places = self.annotated.entry(spell(keyword, value)).or_default();
                    places.insert(place.clone());
                }
            }
        }
    }

    /// The one statement that has the first of `attributes`. CPAchecker may leave out the tag.
    pub fn place_with(&self, attributes: Terms<'_, '_>) -> Option<&ScriptPlace> {
        let (keyword, value) = attributes.attributes().next()?;
        self.annotated.get(&spell(keyword, value)).filter(|places| places.len() == 1)?.first()
    }

    /// The script that the witness names, that its path names, or else the only one that fits.
    pub fn find(clues: &Clues<'_>, origin: Origin<'_>) -> Option<Self> {
        let load = |path: String| {
            let source = origin.tree.file(&path)?;
            let text = source.text.as_str();
            let script = Self::new(path, &Forest::parse(text, origin.limits).ok()?);
            Some(script).filter(|script| !script.procedures.is_empty())
        };
        let named = clues.input_files.iter().map(|file| (*file).to_owned());
        let mut named = named.chain(named_by_path(origin)).filter_map(|file| origin.find(&file));
        if let Some(script) = named.find_map(load) {
            return Some(script);
        }
        if clues.procedures.is_empty() && clues.tags.is_empty() {
            return None;
        }
        let all = origin.tree.files_named(|name| name.ends_with(EXTENSION));
        let own = origin.find(origin.name).filter(|own| paths::ends_with(origin.name, own));
        let is_beside =
            |file: &&String| Some(paths::folder(file)) == own.as_deref().map(paths::folder);
        let only = |files: Vec<&String>| {
            let files = files.into_iter().cloned();
            let mut fitting = files.filter_map(load).filter(|script| script.fits(clues));
            match (fitting.next(), fitting.next()) {
                (only, None) => only,
                _ => None,
            }
        };
        [all.iter().filter(is_beside).collect::<Vec<_>>(), all.iter().collect()]
            .into_iter()
            .filter(|files| files.len() <= MAX_SCRIPTS_SEARCHED)
            .find_map(only)
    }

    fn fits(&self, clues: &Clues<'_>) -> bool {
        clues.procedures.iter().all(|name| self.procedures.contains_key(*name))
            && clues.tags.iter().all(|tag| self.tags.contains_key(*tag))
    }
}

pub fn spell(keyword: &str, value: Option<Term<'_, '_>>) -> String {
    value.map_or_else(|| keyword.to_owned(), |value| format!("{keyword} {}", value.spelled()))
}

/// `add.svlib` for `add.witness.svlib`, `add.out` and `add/witness.svlib`. BenchExec names the
/// folder after the task's definition.
fn named_by_path(origin: Origin<'_>) -> Vec<String> {
    let stem = paths::stem(paths::uncompressed(origin.name));
    let stem = stem.trim_end_matches("witness").trim_end_matches(['.', '-', '_']);
    let mut names = vec![format!("{}{EXTENSION}", stem.trim_end_matches(EXTENSION))];
    let folders = paths::folder(origin.name).rsplit('/');
    for (depth, folder) in folders.enumerate() {
        if folder.ends_with(EXTENSION) {
            names.push(folder.to_owned());
        } else if folder.ends_with(".yml") {
            names.extend(input_of_task(folder, origin));
        } else if depth == 0 {
            names.push(format!("{folder}{EXTENSION}"));
        }
    }
    names
}

fn input_of_task(definition: &str, origin: Origin<'_>) -> Option<String> {
    let path = origin.find(definition)?;
    let source = origin.tree.file(&path)?;
    let task = TaskDefinition::read(&source.text, origin.limits).ok()?;
    Some(paths::join(paths::folder(&path), task.input_files().first()?))
}
