//! The source root. Paths from witnesses resolve into it, or to nothing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use walkdir::WalkDir;

use super::c::copy::is_copy;
use super::c::known_functions::without_file_prefix;
use super::cache::Cache;
use super::definitions::Definitions;
use super::file::SourceFile;
use super::program::Program;
use super::roles::Roles;
use super::rust::{Crates, Harnesses};
use crate::model::code::{FunctionCode, Role};
use crate::model::only;
use crate::model::paths;

/// Files under these belong to the verifier's machine, whatever their names.
const SYSTEM_FOLDERS: [&str; 4] =
    ["/usr/include/", "/usr/lib/", "/usr/local/include/", "/usr/local/lib/"];

pub struct SourceTree {
    root: PathBuf,
    pub roles: Roles,
    by_file_name: OnceLock<FxHashMap<String, Vec<String>>>,
    c_definitions: OnceLock<Definitions>,
    crates: OnceLock<Crates>,
    harnesses: OnceLock<Harnesses>,
    existing: Cache<String, bool>,
    folders: Cache<String, Option<String>>,
    /// For each file name, the one file of the code under proof that has it.
    products: Cache<String, Option<String>>,
    originals: Cache<String, Option<String>>,
    files: Cache<String, Option<Arc<SourceFile>>>,
    programs: Cache<Vec<String>, Arc<Program>>,
    /// The files that were forgotten once. If one is read again, it is shared, and stays.
    forgotten: Mutex<FxHashSet<String>>,
}

impl SourceTree {
    pub fn open(root: &Path) -> Result<Self> {
        let advice = || {
            format!(
                "cannot use {} as the source root; pass the checkout's folder to --source-root",
                root.display()
            )
        };
        let root = root.canonicalize().with_context(advice)?;
        ensure!(root.is_dir(), advice());
        Ok(Self {
            root,
            roles: Roles::default(),
            by_file_name: OnceLock::new(),
            c_definitions: OnceLock::new(),
            crates: OnceLock::new(),
            harnesses: OnceLock::new(),
            existing: Cache::default(),
            folders: Cache::default(),
            products: Cache::default(),
            originals: Cache::default(),
            files: Cache::default(),
            programs: Cache::default(),
            forgotten: Mutex::default(),
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether `path`, relative to the root, is a regular file inside it.
    pub fn contains(&self, path: &str) -> bool {
        self.existing.get(path.to_owned(), || self.on_disk(path).is_some())
    }

    fn on_disk(&self, path: &str) -> Option<PathBuf> {
        if paths::is_absolute(path) || path.starts_with("../") {
            return None;
        }
        // A symlink must not lead out of the root.
        let real = self.root.join(path).canonicalize().ok()?;
        (real.starts_with(&self.root) && real.is_file()).then_some(real)
    }

    /// A folder of this machine, relative to the root if it is inside.
    pub fn relative(&self, folder: &str) -> Option<String> {
        self.folders.get(folder.to_owned(), || {
            let real = Path::new(".").join(folder).canonicalize().ok()?;
            Some(paths::normalize(&real.strip_prefix(&self.root).ok()?.to_string_lossy()))
        })
    }

    /// The file in the root that ends most like `path`, which may be from another machine.
    /// Files in `preferred` win a tie.
    pub fn resolve(&self, path: &str, preferred: &[String]) -> Option<String> {
        let path = paths::without_parents(path);
        let is_system = SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder));
        if path.is_empty() || is_system && !Path::new(&path).starts_with(&self.root) {
            return None;
        }
        if let Some(file) = only(preferred.iter().filter(|file| paths::ends_with(file, &path))) {
            return Some(file.clone());
        }
        if self.contains(&path) {
            return Some(path);
        }
        let tails = path.match_indices('/').map(|(slash, _)| &path[slash + 1..]);
        let tail = tails.into_iter().find(|tail| self.contains(tail));
        // The verifier may have run in a subfolder, and then its paths are too short.
        let longer = || only(self.named_like(&path).filter(|file| paths::ends_with(file, &path)));
        match tail {
            Some(tail) if paths::is_absolute(&path) => Some(tail.to_owned()),
            _ => longer().cloned().or(tail.map(str::to_owned)),
        }
    }

    /// Like [`Self::resolve`], but first tries `path` as relative to `folder` in the root.
    pub fn resolve_from(
        &self,
        folder: Option<&str>,
        path: &str,
        preferred: &[String],
    ) -> Option<String> {
        let beside = folder.map(|folder| paths::join(folder, path));
        beside.filter(|file| self.contains(file)).or_else(|| self.resolve(path, preferred))
    }

    /// Like [`Self::resolve`], but a file beside the witness, in `folder`, is a candidate too.
    pub fn resolve_for_witness(
        &self,
        path: &str,
        preferred: &[String],
        folder: Option<&str>,
    ) -> Option<String> {
        let beside = |path| {
            folder.map(|folder| paths::join(folder, path)).filter(|file| self.contains(file))
        };
        let is_open = preferred.is_empty() && !self.contains(&paths::normalize(path));
        let as_written = if is_open { beside(path) } else { None };
        as_written
            .or_else(|| self.resolve(path, preferred))
            .or_else(|| beside(paths::file_name(path)))
    }

    /// The files whose names `wanted` accepts, sorted.
    pub fn files_named(&self, wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let index = self.by_file_name.get_or_init(|| self.index());
        let named = index.iter().filter(|entry| wanted(entry.0)).flat_map(|entry| entry.1);
        let mut files: Vec<String> = named.cloned().collect();
        files.sort_unstable();
        files
    }

    pub(super) fn named_like(&self, path: &str) -> impl Iterator<Item = &String> {
        let index = self.by_file_name.get_or_init(|| self.index());
        index.get(paths::file_name(path)).into_iter().flatten()
    }

    fn index(&self) -> FxHashMap<String, Vec<String>> {
        let mut index: FxHashMap<String, Vec<String>> = FxHashMap::default();
        let walk = WalkDir::new(&self.root).same_file_system(true).into_iter();
        let visible = walk.filter_entry(|entry| {
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            entry.depth() == 0 || !is_hidden && !is_replay_test(entry.path())
        });
        for entry in visible.flatten().filter(|entry| entry.file_type().is_file()) {
            if let Ok(relative) = entry.path().strip_prefix(&self.root) {
                let name = entry.file_name().to_string_lossy().into_owned();
                index.entry(name).or_default().push(paths::normalize(&relative.to_string_lossy()));
            }
        }
        index
    }

    /// Reads a file of the root, once.
    pub fn file(&self, path: &str) -> Option<Arc<SourceFile>> {
        self.files.get(path.to_owned(), || {
            let mut file = SourceFile::new(path, self.read(path)?);
            file.role = self.roles.of_file(path);
            // Lines get quoted in comments, and `.git/config` or `.env` may hold a token.
            let is_hidden = path.split('/').any(|part| part.starts_with('.'));
            (file.is_c() || !is_hidden).then(|| Arc::new(file))
        })
    }

    /// Reads a file of the root without keeping it.
    pub fn read(&self, path: &str) -> Option<Vec<u8>> {
        std::fs::read(self.on_disk(path)?).ok()
    }

    pub fn crates(&self) -> &Crates {
        self.crates.get_or_init(|| Crates::new(self))
    }

    /// The functions called `name` in a file.
    pub fn functions_named(&self, path: &str, name: &str) -> Vec<Arc<FunctionCode>> {
        let Some(file) = self.file(path) else { return Vec::new() };
        let Some(crate_) = (!file.is_c()).then(|| self.crates().of_file(path)).flatten() else {
            let outline = file.outline();
            let indices = outline.namesakes.get(without_file_prefix(name)).into_iter().flatten();
            let functions = indices.map(|index| &outline.functions[*index as usize]);
            return functions
                .filter(|function| function.name == name)
                .map(|function| function.code(&file))
                .collect();
        };
        self.crates().all[crate_]
            .contents(self)
            .functions_in(path)
            .filter(|entry| entry.item().full_name() == name)
            .map(|entry| entry.code())
            .collect()
    }

    /// All functions of a file.
    pub fn functions_in(&self, path: &str) -> Vec<Arc<FunctionCode>> {
        let Some(file) = self.file(path) else { return Vec::new() };
        let Some(crate_) = (!file.is_c()).then(|| self.crates().of_file(path)).flatten() else {
            return file.outline().functions.iter().map(|function| function.code(&file)).collect();
        };
        self.crates().all[crate_]
            .contents(self)
            .functions_in(path)
            .map(|entry| entry.code())
            .collect()
    }

    pub fn harnesses(&self) -> &Harnesses {
        self.harnesses.get_or_init(|| Harnesses::new(self))
    }

    /// The one C file of the code under proof that defines `function`.
    pub fn file_defining(&self, function: &str) -> Option<&String> {
        only(
            self.files_defining(function)
                .iter()
                .filter(|path| self.roles.of_file(path) == Role::Product),
        )
    }

    pub fn files_defining(&self, function: &str) -> &[String] {
        self.c_definitions.get_or_init(|| Definitions::new(self)).files_of(function)
    }

    /// The file of the code under proof that a proof's build copied to `path`, line by line.
    pub fn original_of(&self, path: &str) -> Option<String> {
        let is_product = |path: &str| self.roles.of_file(path) == Role::Product;
        let find = || {
            // Thousands of proofs may each have a `harness.c`, so each name is searched for once.
            let search = || only(self.named_like(path).filter(|other| is_product(other))).cloned();
            let original = self.products.get(paths::file_name(path).to_owned(), search)?;
            is_copy(&*self.file(path)?, &*self.file(&original)?).then_some(original)
        };
        if is_product(path) { None } else { self.originals.get(path.to_owned(), find) }
    }

    /// Frees the program of `files`, which a task is done with. A parsed file takes 25 times its
    /// size.
    pub fn forget(&self, files: &BTreeSet<String>) {
        self.programs.remove(&files.iter().cloned().collect());
        for path in files.iter().filter(|path| self.forgotten.lock().insert((*path).clone())) {
            self.files.remove(path);
        }
    }

    /// The program made of `files` and the files of the root that they include.
    pub fn program(&self, files: BTreeSet<String>) -> Arc<Program> {
        self.programs.get(files.iter().cloned().collect(), || {
            let mut seen = files.clone();
            let mut pending: Vec<String> = files.iter().cloned().collect();
            while let Some(path) = pending.pop() {
                let Some(file) = self.file(&path) else { continue };
                for include in &file.outline().includes {
                    let included = self.resolve_from(Some(paths::folder(&path)), include, &[]);
                    pending.extend(included.filter(|included| seen.insert(included.clone())));
                }
            }
            Arc::new(self.program_of_exactly(&seen))
        })
    }

    pub fn program_of_exactly(&self, files: &BTreeSet<String>) -> Program {
        Program::new(files.iter().filter_map(|path| self.file(path)).collect())
    }
}

/// Whether it is `replay/ID` in an earlier check's output folder. The C files there are ours.
fn is_replay_test(folder: &Path) -> bool {
    folder.parent().is_some_and(|tests| {
        tests.ends_with("replay")
            && tests.with_file_name("snapshot.json").exists()
            && folder.join("harness.c").exists()
    })
}
