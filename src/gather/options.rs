//! All that it takes to read and place a verifier's output.

use std::path::Path;

use anyhow::Result;

use crate::locate::{CompiledCriteria, TaskContext};
use crate::model::finding::TraceAddress;
use crate::model::output::{Header, VerifierOutput};
use crate::model::paths;
use crate::model::property::Property;
use crate::read::{self, InputFile, Limits};
use crate::source::SourceTree;

pub struct ReadOptions {
    pub tree: SourceTree,
    pub criteria: CompiledCriteria,
    pub limits: Limits,
    /// For witnesses that do not say what was checked.
    pub property: Property,
}

impl ReadOptions {
    /// These options, for a copy of the checkout at `root`.
    #[cfg(unix)]
    pub fn for_copy_at(&self, root: &Path) -> Result<Self> {
        let mut tree = SourceTree::open(root)?;
        tree.roles = self.tree.roles.clone();
        let criteria = CompiledCriteria::new(self.criteria.by_property.clone())?;
        Ok(Self { tree, criteria, limits: self.limits, property: self.property.clone() })
    }

    /// The folder of the sources that an input file lies in, if it does.
    pub fn folder_in_sources(&self, name: &str) -> Option<String> {
        self.tree.relative(paths::folder(name))
    }

    /// What an output of a task with the property `checked` is about.
    pub fn specification(&self, checked: &Property, output: &VerifierOutput<'_>) -> Property {
        match (checked, &output.header.specification) {
            (Property::Unknown, _) => self.specification_in(&output.header),
            (Property::Other(_), stated) if *stated != Property::Unknown => stated.clone(),
            (checked, stated) => checked.narrowed_by(stated),
        }
    }

    /// What a file is about, by its own word or else the user's.
    pub fn specification_in(&self, header: &Header) -> Property {
        match &header.specification {
            Property::Unknown => self.property.clone(),
            stated => stated.clone(),
        }
    }

    /// Reads the output at `address` again, and hands it to `visit` with its file's name.
    pub fn reopen<T>(
        &self,
        address: &TraceAddress,
        visit: impl FnOnce(&str, VerifierOutput<'_>) -> T,
    ) -> Option<T> {
        let mut address = address.clone();
        if container(&address.witness).is_none() {
            // From a subfolder, the name is likely relative to the source root.
            address.witness = InputFile::new(&self.tree.root().join(&address.witness)).name;
        }
        let visit = |output: VerifierOutput<'_>| visit(&address.witness, output);
        read::reopen(container(&address.witness)?, &address, &self.tree, &self.limits, visit)
    }

    /// The context for locating an output that was read from `file`.
    pub fn task<'a>(
        &'a self,
        file: &'a str,
        inputs: &'a [String],
        specification: Property,
    ) -> TaskContext<'a> {
        TaskContext { tree: &self.tree, criteria: &self.criteria, file, inputs, specification }
    }
}

/// The witness's file, or the archive that holds it.
fn container(name: &str) -> Option<&Path> {
    Path::new(name).ancestors().find(|path| path.is_file())
}
