//! The functions and lines at the addresses of a built test.

use std::path::Path;

use addr2line::Context;
use addr2line::gimli::{Dwarf, EndianSlice, NativeEndian, SectionId};
use anyhow::Result;
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};

use super::case::StatementLines;
use crate::model::paths;

pub struct Symbols<'a> {
    lines: Context<EndianSlice<'a, NativeEndian>>,
    functions: Vec<(&'a str, u64)>,
    root: String,
    scratch: String,
}

pub struct Frame {
    pub function: String,
    pub place: StatementLines,
}

impl<'a> Symbols<'a> {
    /// `scratch` holds the harness and the probe.
    pub fn read(executable: &'a [u8], root: &Path, scratch: &Path) -> Result<Self> {
        let file = object::File::parse(executable)?;
        let section = |id: SectionId| {
            let bytes =
                file.section_by_name(id.name()).map_or(Ok(&[][..]), |section| section.data());
            bytes.map(|bytes| EndianSlice::new(bytes, NativeEndian))
        };
        let functions = file
            .symbols()
            .filter(|symbol| symbol.is_definition() && symbol.kind() == SymbolKind::Text);
        Ok(Self {
            lines: Context::from_dwarf(Dwarf::load(section)?)?,
            functions: functions
                .filter_map(|symbol| Some((symbol.name().ok()?, symbol.address())))
                .collect(),
            root: format!("{}/", root.display()),
            scratch: format!("{}/", scratch.display()),
        })
    }

    /// For the probe. Several files may each have a static function of one name.
    pub fn addresses(&self, names: impl IntoIterator<Item = String>) -> String {
        let names: Vec<String> = names.into_iter().collect();
        let found = self.functions.iter().filter(|function| names.contains(&function.0.to_owned()));
        found.map(|function| format!("{:x}", function.1)).collect::<Vec<_>>().join(" ")
    }

    pub fn name(&self, address: u64) -> Option<&str> {
        self.functions.iter().find(|function| function.1 == address).map(|function| function.0)
    }

    pub fn stack(&self, addresses: &[u64]) -> Vec<Frame> {
        addresses.iter().flat_map(|address| self.frames(*address)).collect()
    }

    /// The program's own functions at an address: several where one is inlined into another.
    pub fn frames(&self, address: u64) -> Vec<Frame> {
        // addr2line overflows on the last address, which is where a stack ends.
        let address = address.min(u64::MAX - 1);
        let Ok(mut found) = self.lines.find_frames(address).skip_all_loads() else {
            return Vec::new();
        };
        let own = |frame: addr2line::Frame<'_, _>| {
            let location = frame.location?;
            let (file, line) = (location.file?, location.line?);
            let foreign = ["/compiler-rt/", "/libsanitizer/", "/sysdeps/", &self.scratch];
            let file = paths::normalize(
                Some(file).filter(|path| !foreign.iter().any(|part| path.contains(part)))?,
            );
            Some(Frame {
                function: frame.function?.raw_name().ok()?.into_owned(),
                place: StatementLines {
                    file: file.strip_prefix(&self.root).unwrap_or(&file).to_owned(),
                    lines: line..=line,
                },
            })
        };
        std::iter::from_fn(|| found.next().ok().flatten()).filter_map(own).collect()
    }
}
