//! The scope of a Kani harness.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::assembly::assemble;
use super::{Evidence, Reader, Reading};
use crate::model::code::{FunctionCode, Place};
use crate::model::scope::{Contract, ContractPurpose, Scope, Setting};
use crate::source::rust::attributes::{self, KaniAttribute};
use crate::source::rust::{ItemId, LiveTypes, Resolver, segments};
use crate::source::{Body, SourceTree};

struct RustReader<'a> {
    resolver: Resolver<'a>,
    harness: Option<ItemId>,
    live_types: LiveTypes<'a>,
}

pub(super) fn read(evidence: &Evidence, tree: &SourceTree) -> Scope {
    let resolver = Resolver { tree, crates: tree.crates() };
    let named = evidence.build.harness.as_deref();
    let files = evidence.files.iter().map(String::as_str).collect();
    let harness = named.and_then(|name| tree.harnesses().find(name, None, &files)?.item(resolver));
    let lines =
        evidence.lines.iter().flat_map(|(file, lines)| lines.keys().map(move |line| (file, *line)));
    let attested = lines.filter_map(|(file, line)| function_on(resolver, file, line));
    let live_types = LiveTypes::new(&Vec::from_iter(attested.chain(harness)), resolver);
    assemble(&RustReader { resolver, harness, live_types }, evidence)
}

fn function_on(resolver: Resolver<'_>, file: &str, line: u32) -> Option<ItemId> {
    let crate_ = resolver.crates.of_file(file)?;
    let contents = resolver.contents(crate_);
    let mut indices = contents.by_file.get(file)?.clone();
    let outlined = contents.entries.get(indices.start)?.file.outline().function_at(line, None)?;
    let index = indices.find(|index| contents.entries[*index].item().outlined == Some(outlined))?;
    Some(ItemId { crate_, index })
}

impl RustReader<'_> {
    fn attributes(&self) -> impl Iterator<Item = (ItemId, &KaniAttribute)> {
        let of_harness = |id| {
            self.resolver.entry(id).item().attributes.for_kani.iter().map(move |found| (id, found))
        };
        self.harness.into_iter().flat_map(of_harness)
    }

    fn is_named_by(&self, attribute: &str, function: ItemId) -> bool {
        let mut named = self.attributes().filter(|(_, found)| found.name == attribute);
        named.any(|(harness, found)| {
            self.resolver.path(harness, &segments(&found.arguments)).items.contains(&function)
        })
    }

    /// A name that is the same for every way to write the path.
    fn name_of(&self, harness: ItemId, path: &str) -> String {
        let segments = segments(path);
        match self.resolver.path(harness, &segments).items[..] {
            [only] => self.resolver.entry(only).item().full_name(),
            _ => segments[segments.len().saturating_sub(2)..].join("::"),
        }
    }
}

impl Reader for RustReader<'_> {
    type Id = ItemId;

    fn entries(&self) -> Vec<ItemId> {
        Vec::from_iter(self.harness)
    }

    fn functions_on(&self, file: &str, line: u32) -> Vec<ItemId> {
        Vec::from_iter(function_on(self.resolver, file, line))
    }

    fn body(&self, function: ItemId) -> Option<&Body> {
        let entry = self.resolver.entry(function);
        Some(entry.file.outline().functions[entry.item().outlined?].body(&entry.file))
    }

    fn code(&self, function: ItemId) -> Arc<FunctionCode> {
        self.resolver.entry(function).code()
    }

    fn read(&self, function: ItemId) -> Arc<Reading<ItemId>> {
        self.resolver.reading(function).clone()
    }

    fn linked(&self) -> BTreeMap<ItemId, Option<u64>> {
        self.live_types.callbacks.iter().map(|callback| (*callback, None)).collect()
    }

    fn is_left_out(&self, function: ItemId) -> bool {
        self.live_types.rule_out(function)
    }

    fn contract(
        &self,
        name: &str,
        function: Option<ItemId>,
    ) -> Option<(Contract, Reading<ItemId>)> {
        let function = function?;
        let reading = Reading::clone(self.resolver.contract(function)?);
        let purpose = if self.is_named_by("proof_for_contract", function) {
            ContractPurpose::Proved
        } else if self.is_named_by("stub_verified", function) {
            ContractPurpose::Trusted
        } else {
            ContractPurpose::Unknown
        };
        let (file, syntax) =
            (self.resolver.entry(function).file.path.clone(), reading.lowered.whole.clone());
        Some((Contract { function: name.to_owned(), file, purpose, syntax }, reading))
    }

    fn settings(&self) -> Vec<Setting> {
        let of_crate =
            self.harness.iter().flat_map(|id| &self.resolver.crates.all[id.crate_].settings);
        let mut settings: Vec<Setting> = of_crate.cloned().collect();
        for (harness, attribute) in self.attributes() {
            let place = Some(Place::new(&self.resolver.entry(harness).file.path, attribute.line));
            let mut add = |name: &str, value| {
                settings.push(Setting { name: name.to_owned(), value, place: place.clone() });
            };
            match (attribute.name.as_str(), &attributes::split(&attribute.arguments)[..]) {
                ("proof" | "proof_for_contract" | "stub_verified", _) => {}
                ("stub", [original, stub]) => {
                    let original = self.name_of(harness, original);
                    add("stub-body", format!("{original}: {}", self.name_of(harness, stub)));
                    add("stub", original);
                }
                (name, arguments) => add(name, arguments.join(", ")),
            }
        }
        settings
    }
}
