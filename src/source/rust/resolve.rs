//! Which item a path or a method means, as far as the syntax tells.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::crates::{Contents, Crates, Entry, ItemId};
use super::items::ItemKind;
use super::lower;
use crate::model::code::{Definition, DefinitionKind, Place};
use crate::model::digest::Hasher;
use crate::model::expression::integer_range;
use crate::source::c::tokens;
use crate::source::scope::{Meaning, Reading, written};
use crate::source::{SourceTree, code};

/// How many `use` declarations one path may lead through.
const MAX_HOPS: usize = 200;

#[derive(Clone, Copy)]
pub struct Resolver<'a> {
    pub tree: &'a SourceTree,
    pub crates: &'a Crates,
}

#[derive(Default)]
pub struct Resolved {
    pub items: Vec<ItemId>,
    /// Otherwise the items are all the candidates.
    pub is_certain: bool,
}

/// Where a path led.
enum Lookup {
    Found(Vec<ItemId>),
    /// A `use` leads to a crate outside the checkout.
    Outside,
    Unknown,
}

impl<'a> Resolver<'a> {
    pub fn contents(self, crate_: usize) -> &'a Contents {
        self.crates.all[crate_].contents(self.tree)
    }

    pub fn entry(self, id: ItemId) -> &'a Entry {
        &self.contents(id.crate_).entries[id.index]
    }

    pub(in crate::source) fn reading(self, function: ItemId) -> &'a Arc<Reading<ItemId>> {
        self.entry(function).reading.get_or_init(|| Arc::new(lower::function(self, function)))
    }

    pub(in crate::source) fn contract(self, function: ItemId) -> Option<&'a Arc<Reading<ItemId>>> {
        self.entry(function)
            .contract
            .get_or_init(|| lower::contract(self, function).map(Arc::new))
            .as_ref()
    }

    pub fn path(self, from: ItemId, path: &[&str]) -> Resolved {
        let is_type =
            |name: &str| name.starts_with(char::is_uppercase) || integer_range(name).is_some();
        match *path {
            [] => Resolved::default(),
            ["Self"] => self.path(from, &[&self.entry(from).item().owner]),
            [.., "Self", name] => self.member(from, &self.entry(from).item().owner, name),
            [.., owner, name] if is_type(owner) => self.member(from, owner, name),
            [.., name] => match self.in_scope(from, path) {
                Lookup::Found(items) => Resolved { is_certain: items.len() == 1, items },
                Lookup::Outside => Resolved::default(),
                Lookup::Unknown => {
                    self.candidates(from, name, |entry| entry.item().owner.is_empty())
                }
            },
        }
    }

    /// `receiver` is the name of the type that it is called on, if that is known.
    pub fn method(self, from: ItemId, receiver: Option<&str>, name: &str) -> Resolved {
        match receiver {
            Some(owner) => self.member(from, owner, name),
            None => self.candidates(from, name, |entry| !entry.item().owner.is_empty()),
        }
    }

    /// The implementations of `Arbitrary` that a value of these types is made by.
    pub fn arbitrary(self, from: ItemId, types: Option<Vec<String>>) -> Resolved {
        let is_arbitrary = |entry: &Entry| entry.item().trait_.ends_with("Arbitrary");
        let Some(mut pending) = types else { return self.candidates(from, "any", is_arbitrary) };
        let mut seen: FxHashSet<String> = pending.iter().cloned().collect();
        let mut found = Resolved { items: Vec::new(), is_certain: true };
        while let Some(name) = pending.pop() {
            let mut own = self.member(from, &name, "any");
            own.items.retain(|id| is_arbitrary(self.entry(*id)));
            found.is_certain &= own.is_certain || own.items.is_empty();
            // A derived implementation makes each field by the implementation for its type.
            if own.items.is_empty() {
                let types = self.path(from, &[&name]).items.into_iter();
                let words = types.flat_map(|id| tokens::split(self.entry(id).text()));
                let names =
                    words.filter(|word| word.starts_with(char::is_uppercase)).map(str::to_owned);
                pending.extend(names.filter(|name| seen.insert(name.clone())));
            }
            found.items.extend(own.items);
        }
        found
    }

    fn member(self, from: ItemId, owner: &str, name: &str) -> Resolved {
        let mut found = self.candidates(from, name, |entry| entry.item().owner == owner);
        if found.items.len() > 1 {
            // Two modules may each have a type of this name.
            let types = self.path(from, &[owner]).items;
            let is_beside = |id: &ItemId| {
                types.iter().any(|type_| {
                    type_.crate_ == id.crate_
                        && self.entry(*id).module.starts_with(&self.entry(*type_).module)
                })
            };
            if found.items.iter().any(is_beside) {
                found.items.retain(is_beside);
            }
        }
        // It may be a trait's default, or `owner` may be a trait or a parameter.
        let is_open = |entry: &Entry| {
            let item = entry.item();
            !item.trait_.is_empty()
                && (item.trait_ == item.owner || owner.len() == 1 || item.trait_.starts_with(owner))
        };
        match found.items.len() {
            0 => self.candidates(from, name, is_open),
            count => Resolved { is_certain: count == 1, ..found },
        }
    }

    fn candidates(self, from: ItemId, name: &str, fits: impl Fn(&Entry) -> bool) -> Resolved {
        let in_crate = |crate_: usize| {
            let named = self.contents(crate_).by_name.get(name).into_iter().flatten();
            named.map(move |index| ItemId { crate_, index: *index })
        };
        let all = self.crates.around(from.crate_).iter().copied().flat_map(in_crate);
        let items = all.filter(|id| is_usable(self.entry(*id)) && fits(self.entry(*id))).collect();
        Resolved { items, is_certain: false }
    }

    fn in_scope(self, from: ItemId, path: &[&str]) -> Lookup {
        let entry = self.entry(from);
        let path: Vec<String> = path.iter().map(|segment| (*segment).to_owned()).collect();
        let mut module = [&entry.module[..], std::slice::from_ref(&entry.item().name)].concat();
        let is_relative = matches!(&*path[0], "self" | "super");
        loop {
            let is_function =
                module.len() > entry.module.len() || self.is_function(from.crate_, &module);
            if !is_function || !is_relative {
                let found = self.in_module(from.crate_, &module, &path, &mut FxHashSet::default());
                if !is_function || !matches!(found, Lookup::Unknown) {
                    return found;
                }
            }
            // What stands inside a function sees all that the function sees.
            module.pop();
        }
    }

    fn is_function(self, crate_: usize, path: &[String]) -> bool {
        let contents = self.contents(crate_);
        let mut named = contents.by_path.get(path).into_iter().flatten().peekable();
        named.peek().is_some()
            && named.all(|index| contents.entries[*index].item().kind == ItemKind::Function)
    }

    fn in_module(
        self,
        crate_: usize,
        module: &[String],
        path: &[String],
        seen: &mut FxHashSet<(usize, Vec<String>, usize)>,
    ) -> Lookup {
        let Some((first, rest)) = path.split_first() else { return Lookup::Unknown };
        if seen.len() == MAX_HOPS || !seen.insert((crate_, [module, path].concat(), module.len())) {
            return Lookup::Unknown;
        }
        match first.as_str() {
            "crate" => return self.in_module(crate_, &[], rest, seen),
            "self" => return self.in_module(crate_, module, rest, seen),
            "super" => {
                return self.in_module(
                    crate_,
                    &module[..module.len().saturating_sub(1)],
                    rest,
                    seen,
                );
            }
            "std" | "core" | "alloc" | "kani" if !rest.is_empty() => return Lookup::Outside,
            _ => {}
        }
        let (contents, inner) = (self.contents(crate_), [module, &path[..1]].concat());
        let own = contents
            .by_path
            .get(&inner)
            .into_iter()
            .flatten()
            .map(|index| ItemId { crate_, index: *index });
        if rest.is_empty() {
            let items: Vec<ItemId> = own.filter(|id| is_usable(self.entry(*id))).collect();
            if !items.is_empty() {
                return Lookup::Found(items);
            }
        } else if own.into_iter().any(|id| self.entry(id).item().kind == ItemKind::Module) {
            return self.in_module(crate_, &inner, rest, seen);
        }
        if let Some(import) = contents
            .imports(module)
            .find(|import| import.name.as_ref() == Some(first) && import.path != path[..1])
        {
            return self.in_module(crate_, module, &[&import.path[..], rest].concat(), seen);
        }
        if !rest.is_empty()
            && let Some(dependency) = self.crates.all[crate_].dependencies.get(first)
        {
            return self.in_module(*dependency, &[], rest, seen);
        }
        let globs = contents
            .imports(module)
            .filter(|import| import.name.is_none() && import.path.first() != Some(first));
        let mut found = globs
            .map(|glob| self.in_module(crate_, module, &[&glob.path[..], path].concat(), seen));
        found.find(|found| matches!(found, Lookup::Found(_))).unwrap_or(Lookup::Unknown)
    }

    /// The functions among the items, and all that the others name in turn.
    pub(in crate::source) fn meaning(self, resolved: &Resolved) -> Arc<Meaning<ItemId>> {
        match resolved.items[..] {
            [only] if resolved.is_certain => {
                self.entry(only).meaning.get_or_init(|| self.gather(resolved)).clone()
            }
            _ => self.gather(resolved),
        }
    }

    fn gather(self, resolved: &Resolved) -> Arc<Meaning<ItemId>> {
        let mut meaning = Meaning { is_certain: resolved.is_certain, ..Meaning::default() };
        let mut seen: FxHashSet<ItemId> = resolved.items.iter().copied().collect();
        let mut pending = resolved.items.clone();
        while let Some(id) = pending.pop() {
            let (entry, kind) = (self.entry(id), self.entry(id).item().kind);
            if kind == ItemKind::Function {
                meaning.functions.push(id);
                continue;
            }
            meaning.definitions.push(self.definition(id, None));
            let named =
                paths_in(entry.text()).into_iter().flat_map(|path| self.path(id, &path).items);
            // The fields of a type may share their names with functions.
            let leads_on = |other: &ItemId| {
                kind != ItemKind::Type || self.entry(*other).item().kind != ItemKind::Function
            };
            pending.extend(named.filter(|other| leads_on(other) && seen.insert(*other)));
        }
        meaning.functions.sort_unstable();
        Arc::new(meaning)
    }

    /// With a `value`, it is a constant that was expanded to that.
    pub fn definition(self, id: ItemId, value: Option<&str>) -> Arc<Definition> {
        let (entry, item) = (self.entry(id), self.entry(id).item());
        let words =
            || code::words(entry.text()).filter(|word| *word != item.name && *word != "pub");
        let is_type = item.kind == ItemKind::Type;
        Arc::new(Definition {
            name: item.full_name(),
            place: Some(Place::new(&entry.file.path, item.line)),
            role: entry.role(),
            kind: match value {
                Some(_) => DefinitionKind::Expanded,
                None if is_type => DefinitionKind::Type,
                None => DefinitionKind::Value,
            },
            text: written(value.unwrap_or(entry.text())),
            // rustfmt adds and drops commas.
            digest: Hasher::of(words().filter(|word| *word != ",")),
            names: if is_type {
                words().filter(|word| is_name(word)).collect()
            } else {
                Default::default()
            },
        })
    }
}

fn is_usable(entry: &Entry) -> bool {
    entry.item().kind != ItemKind::Module && !entry.compiled.is_hidden_from_kani()
}

/// Each path in some code, without generic arguments: `Buffer`, `new` for `Buffer::<u8>::new`.
pub fn paths_in(text: &str) -> Vec<Vec<&str>> {
    let (mut found, mut before): (Vec<Vec<&str>>, [&str; 2]) = (Vec::new(), [""; 2]);
    for word in tokens::split(text) {
        match found.last_mut() {
            _ if !is_name(word) || before[1] == "." => {}
            Some(path) if before == [":", ":"] => path.push(word),
            _ => found.push(vec![word]),
        }
        before = [before[1], word];
    }
    found
}

/// The segments of one path. `<Buffer<T> as Default>::default` has `Buffer` and `default`.
pub fn segments(path: &str) -> Vec<&str> {
    let (mut found, mut depth) = (Vec::new(), 0);
    for word in tokens::split(path) {
        match word {
            "<" | "<<" => depth += word.len(),
            ">" | ">>" => depth = depth.saturating_sub(word.len()),
            _ if (depth == 0 || found.is_empty()) && is_name(word) => found.push(word),
            _ => {}
        }
    }
    found
}

/// Keywords of C, such as `default` and `union`, are names in Rust.
fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_alphabetic() || first == '_')
}
