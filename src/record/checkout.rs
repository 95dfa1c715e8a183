//! Paths of this machine, as a record spells them.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::model::digest::sha256;
use crate::model::paths;
use crate::store::record::Step;

pub struct Checkout {
    root: PathBuf,
}

impl Checkout {
    pub fn open(root: &Path) -> Result<Self> {
        let root =
            root.canonicalize().with_context(|| format!("cannot read {}", root.display()))?;
        Ok(Self { root })
    }

    /// From the root for a path inside it, and absolute for any other.
    pub fn name_of(&self, path: impl AsRef<Path>) -> String {
        let path = path.as_ref();
        let real = path.canonicalize().or_else(|_| std::path::absolute(path));
        let real = real.as_deref().unwrap_or(path);
        paths::normalize(&real.strip_prefix(&self.root).unwrap_or(real).to_string_lossy())
    }

    pub fn path_of(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    /// A `command` that runs in the current folder.
    pub fn step(&self, command: Vec<String>) -> Step {
        Step { command, folder: self.name_of(".") }
    }
}

/// `None` for what is no regular file, since reading a pipe would take its content away.
pub fn sha256_of_file(path: impl AsRef<Path>) -> Option<String> {
    let path = path.as_ref();
    path.is_file().then(|| std::fs::read(path).ok())?.map(sha256)
}

pub fn is_goto_binary(path: &str) -> bool {
    let mut start = [0; 4];
    Path::new(path).is_file()
        && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *b"\x7fGBF"
}
