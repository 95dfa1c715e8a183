//! The crates of a checkout, and the items in each.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use toml_edit::{DocumentMut, Item as TomlItem, TableLike};

use super::attributes::CompiledBy;
use super::items::{Import, Item, ItemKind};
use crate::model::code::{FunctionCode, Place, Role, StatementCode};
use crate::model::only;
use crate::model::paths;
use crate::model::scope::Setting;
use crate::model::text::decode;
use crate::source::scope::{Meaning, Reading};
use crate::source::{SourceFile, SourceTree, code};

#[derive(Default)]
pub struct Crates {
    pub all: Vec<Crate>,
    by_folder: BTreeMap<String, usize>,
}

pub struct Crate {
    /// The crate's name as Rust spells it, such as `my_crate`.
    pub name: String,
    /// The name as Cargo spells it, such as `my-crate`.
    pub package: String,
    /// Its library may have another name than the package.
    pub library: Option<String>,
    pub folder: String,
    /// The checkout's crates that it depends on directly, by the name that it calls them.
    pub dependencies: BTreeMap<String, usize>,
    pub files: Vec<String>,
    /// What its manifest and its workspace's tell Kani.
    pub settings: Vec<Setting>,
    around: OnceLock<Vec<usize>>,
    contents: OnceLock<Contents>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ItemId {
    pub crate_: usize,
    pub index: usize,
}

#[derive(Default)]
pub struct Contents {
    pub entries: Vec<Entry>,
    /// The items by the last part of their names.
    pub by_name: FxHashMap<String, Vec<usize>>,
    /// The methods that implement a trait, by the name of their type.
    pub of_traits: FxHashMap<String, Vec<usize>>,
    pub by_path: FxHashMap<Vec<String>, Vec<usize>>,
    pub by_file: FxHashMap<String, std::ops::Range<usize>>,
    /// By the path of their module. Each is a file and a number there.
    imports: FxHashMap<Vec<String>, Vec<(Arc<SourceFile>, usize)>>,
}

/// An item, with what only its crate tells.
pub struct Entry {
    pub file: Arc<SourceFile>,
    number: usize,
    /// The path of its module in the crate.
    pub module: Vec<String>,
    pub compiled: CompiledBy,
    code: OnceLock<Arc<FunctionCode>>,
    /// The types, constants and macros that its text names.
    pub(super) named: OnceLock<Vec<ItemId>>,
    pub(in crate::source) contract: OnceLock<Option<Arc<Reading<ItemId>>>>,
    pub(in crate::source) reading: OnceLock<Arc<Reading<ItemId>>>,
    pub(in crate::source) meaning: OnceLock<Arc<Meaning<ItemId>>>,
}

impl Crates {
    pub fn new(tree: &SourceTree) -> Self {
        let is_source = |path: &String| !path.split('/').any(|part| part == "target");
        let read =
            |path: String| Some((decode(&tree.read(&path)?).parse::<DocumentMut>().ok()?, path));
        let manifests = tree.files_named(|name| name == "Cargo.toml").into_iter().filter(is_source);
        let manifests: Vec<(DocumentMut, String)> = manifests.filter_map(read).collect();
        let mut crates = Self::default();
        let mut wanted = Vec::new();
        for (document, path) in &manifests {
            let Some(mut found) = Crate::new(document, path) else { continue };
            let is_above = |(_, other): &&(DocumentMut, String)| {
                std::path::Path::new(&found.folder).starts_with(paths::folder(other))
            };
            let of_workspace = manifests
                .iter()
                .filter(is_above)
                .flat_map(|(above, path)| settings(above, "workspace", path));
            found.settings = of_workspace.chain(settings(document, "package", path)).collect();
            crates.by_folder.insert(found.folder.clone(), crates.all.len());
            crates.all.push(found);
            wanted.push(dependencies(document));
        }
        let by_name: BTreeMap<String, usize> =
            crates.all.iter().map(|found| found.name.clone()).zip(0..).collect();
        for (found, wanted) in crates.all.iter_mut().zip(wanted) {
            let local = wanted
                .into_iter()
                .filter_map(|(alias, package)| Some((alias, *by_name.get(&package)?)));
            found.dependencies = local.collect();
        }
        for file in tree.files_named(|name| name.ends_with(".rs")).into_iter().filter(is_source) {
            // A file without a manifest is verified by `kani FILE`.
            let owner = crates.of_file(&file).unwrap_or_else(|| {
                crates.by_folder.insert(file.clone(), crates.all.len());
                crates.all.push(Crate::without_manifest(&file));
                crates.all.len() - 1
            });
            crates.all[owner].files.push(file);
        }
        crates
    }

    pub fn of_file(&self, file: &str) -> Option<usize> {
        let mut upwards = std::iter::once(file).chain(paths::folders_above(file));
        upwards.find_map(|path| self.by_folder.get(path)).copied()
    }

    /// The files of the crate that has `file`, and of the checkout's crates that it depends on.
    pub fn files_around(&self, file: &str) -> impl Iterator<Item = &String> {
        let around = self.of_file(file).into_iter().flat_map(|own| self.around(own)).copied();
        around.flat_map(|crate_| &self.all[crate_].files)
    }

    /// The crate, and then all those of the checkout that it depends on.
    pub fn around(&self, crate_: usize) -> &[usize] {
        self.all[crate_].around.get_or_init(|| self.with_dependencies(crate_))
    }

    fn with_dependencies(&self, crate_: usize) -> Vec<usize> {
        let (mut found, mut next) = (vec![crate_], 0);
        while let Some(user) = found.get(next) {
            let unseen: BTreeSet<usize> = self.all[*user].dependencies.values().copied().collect();
            found.extend(
                unseen.into_iter().filter(|used| !found.contains(used)).collect::<Vec<_>>(),
            );
            next += 1;
        }
        found
    }
}

impl Crate {
    fn new(manifest: &DocumentMut, path: &str) -> Option<Self> {
        let package = manifest.get("package")?.get("name")?.as_str()?.to_owned();
        let name = package.replace('-', "_");
        let library =
            manifest.get("lib").and_then(|lib| lib.get("name")?.as_str()).map(str::to_owned);
        Some(Self { name, package, library, ..Self::without_manifest(path) })
    }

    fn without_manifest(file: &str) -> Self {
        Self {
            name: String::new(),
            package: String::new(),
            library: None,
            folder: paths::folder(file).to_owned(),
            dependencies: BTreeMap::new(),
            files: Vec::new(),
            settings: Vec::new(),
            around: OnceLock::new(),
            contents: OnceLock::new(),
        }
    }

    /// `a::b` for `src/a/b.rs`. A file directly in `tests` is a crate's root.
    pub fn module_of(&self, file: &str) -> Vec<String> {
        let inside = file[self.folder.len()..].trim_start_matches('/').trim_end_matches(".rs");
        let mut parts: Vec<&str> = inside.split('/').collect();
        parts.drain(..parts.len().min(if parts[0] == "src" { 1 } else { 2 }));
        parts.pop_if(|last| matches!(*last, "lib" | "main" | "mod"));
        parts.into_iter().map(str::to_owned).collect()
    }

    pub fn contents(&self, tree: &SourceTree) -> &Contents {
        self.contents.get_or_init(|| {
            let mut contents = Contents::default();
            for file in self.files.iter().filter_map(|path| tree.file(path)) {
                contents.add_file(&file, &self.module_of(&file.path));
            }
            contents.inherit_from_modules();
            contents
        })
    }
}

impl Contents {
    pub fn functions_in(&self, file: &str) -> impl Iterator<Item = &Entry> + use<'_> {
        let entries = &self.entries[self.by_file.get(file).cloned().unwrap_or_default()];
        entries.iter().filter(|entry| entry.item().kind == ItemKind::Function)
    }

    pub fn imports(&self, module: &[String]) -> impl Iterator<Item = &Import> {
        let all = self.imports.get(module).into_iter().flatten();
        all.map(|(file, number)| &file.outline().rust.imports[*number])
    }

    fn add_file(&mut self, file: &Arc<SourceFile>, module: &[String]) {
        let (items, first) = (&file.outline().rust, self.entries.len());
        for (number, item) in items.all.iter().enumerate() {
            let module = [module, &item.modules].concat();
            self.by_name.entry(item.name.clone()).or_default().push(self.entries.len());
            if item.owner.is_empty() {
                let path = [&module[..], std::slice::from_ref(&item.name)].concat();
                self.by_path.entry(path).or_default().push(self.entries.len());
            } else if item.kind == ItemKind::Function && !item.trait_.is_empty() {
                self.of_traits.entry(item.owner.clone()).or_default().push(self.entries.len());
            }
            let (code, named, contract, reading, meaning) = Default::default();
            let compiled = item.attributes.compiled;
            self.entries.push(Entry {
                file: file.clone(),
                number,
                module,
                compiled,
                code,
                named,
                contract,
                reading,
                meaning,
            });
        }
        self.by_file.insert(file.path.clone(), first..self.entries.len());
        for (number, import) in items.imports.iter().enumerate() {
            self.imports
                .entry([module, &import.modules].concat())
                .or_default()
                .push((file.clone(), number));
        }
    }

    /// `#[cfg(kani)] mod proofs;` makes all of another file proof code.
    fn inherit_from_modules(&mut self) {
        for index in 0..self.entries.len() {
            let module = &self.entries[index].module;
            let of_module = |length: usize| {
                let named =
                    self.by_path.get(&module[..length])?.iter().map(|index| &self.entries[*index]);
                let declarations = named.filter(|entry| entry.item().kind == ItemKind::Module);
                Some(only(declarations)?.item().attributes.compiled)
            };
            let outer = (1..=module.len()).filter_map(of_module);
            self.entries[index].compiled =
                outer.fold(self.entries[index].compiled, CompiledBy::within);
        }
    }
}

impl Entry {
    pub fn item(&self) -> &Item {
        &self.file.outline().rust.all[self.number]
    }

    pub fn text(&self) -> &str {
        self.item().text(&self.file)
    }

    pub fn role(&self) -> Role {
        if self.item().is_proof_code() || self.compiled.is_for_proofs() {
            Role::Proof
        } else {
            self.file.role
        }
    }

    pub fn code(&self) -> Arc<FunctionCode> {
        let item = self.item();
        let make = || match item.outlined {
            Some(index) => code::of_function(&self.file, &self.file.outline().functions[index]),
            None => FunctionCode {
                name: item.full_name(),
                qualifier: item.qualifier(),
                file: self.file.path.clone(),
                role: Role::default(),
                statements: vec![
                    StatementCode {
                        line: item.line,
                        text: 0,
                        skeleton: 0,
                        guard: None
                    };
                    2
                ],
            },
        };
        self.code.get_or_init(|| Arc::new(FunctionCode { role: self.role(), ..make() })).clone()
    }
}

/// Each dependency's name in the code, and its package's.
fn dependencies(manifest: &DocumentMut) -> Vec<(String, String)> {
    let targets = manifest
        .get("target")
        .and_then(TomlItem::as_table_like)
        .into_iter()
        .flat_map(TableLike::iter);
    let sections = targets.map(|(_, section)| section).chain([manifest.as_item()]);
    let tables = sections
        .flat_map(|section| ["dependencies", "dev-dependencies"].map(|key| section.get(key)));
    let entries = tables.flatten().filter_map(TomlItem::as_table_like).flat_map(TableLike::iter);
    let named = |(alias, entry): (&str, &TomlItem)| {
        let package = entry.get("package").and_then(TomlItem::as_str).unwrap_or(alias);
        (alias.replace('-', "_"), package.replace('-', "_"))
    };
    entries.map(named).collect()
}

fn settings(manifest: &DocumentMut, section: &str, path: &str) -> Vec<Setting> {
    let flags = manifest
        .get(section)
        .and_then(|section| section.get("metadata")?.get("kani")?.get("flags")?.as_table_like());
    let text = flags.map(|_| manifest.to_string()).unwrap_or_default();
    let setting = |(name, value): (&str, &TomlItem)| {
        let value = match (value.as_bool(), value.as_str()) {
            (Some(false), _) => return None,
            (Some(true), _) => String::new(),
            (_, Some(text)) => text.to_owned(),
            _ => value.as_value()?.clone().decorated("", "").to_string(),
        };
        let line = text.lines().position(|line| line.contains(name)).unwrap_or(0) as u32 + 1;
        Some(Setting { name: name.to_owned(), value, place: Some(Place::new(path, line)) })
    };
    flags.into_iter().flat_map(TableLike::iter).filter_map(setting).collect()
}
