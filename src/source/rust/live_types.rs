//! The types that a harness can have values of.
//!
//! The syntax seldom tells whose method `x.len()` is, so every `len` is a candidate, and with them
//! soon the whole crate. But a value of one of the project's types exists only if some function
//! that runs names that type, or names another type that holds it. The methods of all others are
//! left out.

use rustc_hash::{FxHashMap, FxHashSet};

use super::crates::ItemId;
use super::items::ItemKind;
use super::resolve::{Resolver, paths_in};
use crate::model::code::Role;
use crate::source::c::tokens;

pub struct LiveTypes<'a> {
    /// What the proof's own types do for traits. A library may call these, so no name leads to them.
    pub callbacks: Vec<ItemId>,
    resolver: Resolver<'a>,
    crates: Vec<usize>,
    names: FxHashSet<&'a str>,
    seen: FxHashSet<ItemId>,
    pending: Vec<ItemId>,
    /// The candidates that were passed over so far, by the name of their type.
    waiting: FxHashMap<&'a str, Vec<ItemId>>,
}

impl<'a> LiveTypes<'a> {
    /// `roots` are the functions that are known to run.
    pub fn new(roots: &[ItemId], resolver: Resolver<'a>) -> Self {
        let own: FxHashSet<usize> = roots.iter().map(|root| root.crate_).collect();
        let around: FxHashSet<usize> =
            own.into_iter().flat_map(|crate_| resolver.crates.around(crate_)).copied().collect();
        let (callbacks, names, seen, waiting) = Default::default();
        let (crates, pending) = (Vec::from_iter(around), roots.to_vec());
        let mut live = Self { callbacks, resolver, crates, names, seen, pending, waiting };
        while let Some(item) = live.pending.pop() {
            if live.seen.insert(item) {
                live.visit(item);
            }
        }
        live
    }

    /// Whether an item belongs to a type that has no values.
    pub fn rule_out(&self, member: ItemId) -> bool {
        let owner = &self.resolver.entry(member).item().owner;
        // Anything may stand behind an alias, a trait, a parameter or another project's type.
        let is_own_type = |item: ItemId| {
            let entry = self.resolver.entry(item);
            let mut words = tokens::tokens(entry.text()).map(|word| word.text);
            let keyword =
                words.find(|word| matches!(*word, "struct" | "enum" | "union" | "type" | "trait"));
            entry.item().kind == ItemKind::Type
                && matches!(keyword, Some("struct" | "enum" | "union"))
        };
        if self.names.contains(owner.as_str()) {
            return false;
        }
        let mut namesakes = self
            .items_named(owner)
            .filter(|item| self.resolver.entry(*item).item().owner.is_empty())
            .peekable();
        namesakes.peek().is_some() && namesakes.all(is_own_type)
    }

    fn items_named<'s>(&'s self, name: &'s str) -> impl Iterator<Item = ItemId> + 's {
        self.crates.iter().flat_map(move |&crate_| {
            let indices = self.resolver.contents(crate_).by_name.get(name).into_iter().flatten();
            indices.map(move |&index| ItemId { crate_, index })
        })
    }

    fn visit(&mut self, id: ItemId) {
        let (resolver, item) = (self.resolver, self.resolver.entry(id).item());
        let type_ = if item.kind == ItemKind::Type && item.owner.is_empty() {
            &item.name
        } else {
            &item.owner
        };
        if self.names.insert(type_) {
            self.pending.extend(self.waiting.remove(type_.as_str()).unwrap_or_default());
        }
        for &named in resolver.entry(id).named.get_or_init(|| named_by(id, resolver)) {
            self.add_candidate(named);
        }
        if item.kind == ItemKind::Type && resolver.entry(id).role() > Role::Product {
            self.add_callbacks(id);
        }
        if item.kind == ItemKind::Function {
            let readings = [Some(resolver.reading(id)), resolver.contract(id)];
            for (_, meaning) in readings.into_iter().flatten().flat_map(|reading| &reading.uses) {
                if meaning.is_certain {
                    self.pending.extend(&meaning.functions);
                } else {
                    meaning.functions.iter().for_each(|function| self.add_candidate(*function));
                }
            }
        }
    }

    fn add_callbacks(&mut self, type_: ItemId) {
        let (resolver, entry) = (self.resolver, self.resolver.entry(type_));
        let indices = resolver.contents(type_.crate_).of_traits.get(&entry.item().name);
        for method in indices.into_iter().flatten().map(|&index| ItemId { index, ..type_ }) {
            let own = resolver.entry(method);
            // Only `kani::any` calls `Arbitrary`, and another module may have a type of this name.
            if !own.item().trait_.ends_with("Arbitrary") && own.module.starts_with(&entry.module) {
                self.callbacks.push(method);
                self.pending.push(method);
            }
        }
    }

    fn add_candidate(&mut self, id: ItemId) {
        if self.rule_out(id) {
            self.waiting.entry(&self.resolver.entry(id).item().owner).or_default().push(id);
        } else {
            self.pending.push(id);
        }
    }
}

/// The types, constants and macros in an item's text. `Ring::new` names `Ring`.
fn named_by(id: ItemId, resolver: Resolver<'_>) -> Vec<ItemId> {
    let mut paths: FxHashSet<Vec<&str>> = FxHashSet::default();
    let text = resolver.entry(id).text();
    let words = tokens::split(text);
    paths.extend(words.windows(2).filter(|pair| pair[1] == "!").map(|pair| vec![pair[0]]));
    paths.insert(vec!["Self"]);
    for path in paths_in(text) {
        let ends = (0..path.len()).filter(|end| path[*end].starts_with(char::is_uppercase));
        paths.extend(ends.map(|end| path[..=end].to_vec()));
    }
    let items = paths.iter().flat_map(|path| resolver.path(id, path).items);
    items.filter(|item| resolver.entry(*item).item().kind != ItemKind::Function).collect()
}
