//! Zip and tar archives, read in place. Nothing is unpacked, so a member's name is only a name,
//! and links are passed over.

use std::cell::Cell;
use std::io::{self, BufReader, Read, Seek};

use anyhow::{Context, Error, Result};
use zip::result::ZipError;

use super::limits::{Limits, exceeded};
use super::load::{Content, Counting, Entry, spool};
use crate::model::paths;
use crate::model::text::decode;

const BAD_ZIP: &str = "a damaged zip archive; make or download it again";
const ODD_ZIP: &str = "an encrypted or unusually compressed zip archive; unpack it first";
const BAD_TAR: &str = "a tar archive that is cut short or damaged; make or download it again";
/// For a tar member's header, long name and attributes, which are kept in memory.
const MAX_HEADER_BYTES: u64 = 1_000_000;

pub fn is_zip(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04")
}

fn is_tar(start: &[u8]) -> bool {
    start.get(257..263).is_some_and(|magic| magic == b"ustar\0" || magic == b"ustar ")
}

/// The walk through one input file, and what it has cost so far.
pub struct Unpacking<'a> {
    limits: &'a Limits,
    visit: &'a mut dyn FnMut(Entry<'_>),
    entries: u64,
    bytes: u64,
}

impl<'a> Unpacking<'a> {
    pub fn new(limits: &'a Limits, visit: &'a mut dyn FnMut(Entry<'_>)) -> Self {
        Self { limits, visit, entries: 0, bytes: 0 }
    }

    /// `depth` is the number of archives around the content.
    pub fn take(&mut self, name: &str, content: Content<'_>, depth: usize) -> Result<()> {
        if is_tar(&content.start) {
            self.tar(name, content, depth + 1)
        } else if is_zip(&content.start) {
            let limit = self.limits.file_bytes();
            let (spooled, size) = spool(content.into_reader(), limit.saturating_add(1))?;
            if size > limit {
                return Err(self.limits.file_too_large());
            }
            self.zip(name, BufReader::new(spooled), depth + 1)
        } else {
            // An archive's index says nothing about a file that is compressed on its own.
            let inflated = Cell::new(0);
            (self.visit)(Entry::new(name, Ok(content.counting(&inflated)), self.limits));
            if depth > 0 { self.count(0, inflated.get()) } else { Ok(()) }
        }
    }

    pub fn zip(&mut self, name: &str, content: impl Read + Seek, depth: usize) -> Result<()> {
        self.check_depth(depth)?;
        let mut archive = zip::ZipArchive::new(content).context(BAD_ZIP)?;
        self.count(archive.len() as u64, 0)?;
        for index in 0..archive.len() {
            let member = archive.by_index(index).map_err(|error| match error {
                ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
                    Error::new(error).context(ODD_ZIP)
                }
                _ => Error::new(error).context(BAD_ZIP),
            })?;
            if member.is_file() {
                let (own_name, size) = (member.name_raw().to_vec(), member.size());
                self.count(0, size)?;
                self.member(name, own_name, member.take(size.saturating_add(1)), size, depth)?;
            }
        }
        Ok(())
    }

    fn tar(&mut self, name: &str, content: Content<'_>, depth: usize) -> Result<()> {
        self.check_depth(depth)?;
        let (read, allowed) = (Cell::new(0), Cell::new(MAX_HEADER_BYTES));
        let reader = Counting { inner: content.into_reader(), count: &read };
        let mut archive = tar::Archive::new(Bounded { reader, allowed: &allowed });
        for member in archive.entries().context(BAD_TAR)? {
            let member = member.context(BAD_TAR)?;
            let size = member.size();
            self.count(1, size)?;
            allowed.set(read.get().saturating_add(size).saturating_add(MAX_HEADER_BYTES));
            if member.header().entry_type().is_file() {
                self.member(name, member.path_bytes().into_owned(), member, size, depth)?;
            }
        }
        // An archive that was cut between two members lacks its last block of zeros.
        let mut rest = archive.into_inner().take(MAX_HEADER_BYTES / 2);
        let padding = io::copy(&mut rest, &mut io::sink()).context(BAD_TAR)?;
        (padding > 0).then_some(()).context(BAD_TAR)
    }

    fn member(
        &mut self,
        archive: &str,
        own_name: Vec<u8>,
        stored: impl Read,
        size: u64,
        depth: usize,
    ) -> Result<()> {
        let own_name = paths::without_parents(&decode(&own_name));
        // macOS adds a `._` twin with each file's attributes.
        if paths::file_name(&own_name).starts_with("._") {
            return Ok(());
        }
        let name = format!("{archive}/{}", own_name.trim_start_matches('/'));
        let outcome =
            Content::open(stored, Some(size)).and_then(|content| self.take(&name, content, depth));
        self.count(0, 0)?;
        if let Err(error) = outcome {
            (self.visit)(Entry::new(&name, Err(error), self.limits));
        }
        Ok(())
    }

    fn check_depth(&self, depth: usize) -> Result<()> {
        let limit = self.limits.archive_nesting;
        if depth > limit {
            return Err(exceeded(&format!("archives nested over {limit} deep"), "archive-nesting"));
        }
        Ok(())
    }

    fn count(&mut self, entries: u64, bytes: u64) -> Result<()> {
        self.entries = self.entries.saturating_add(entries);
        self.bytes = self.bytes.saturating_add(bytes);
        let Limits { archive_entries, archive_megabytes, .. } = *self.limits;
        if self.entries > archive_entries {
            Err(exceeded(&format!("more than {archive_entries} entries"), "archive-entries"))
        } else if self.bytes > self.limits.archive_bytes() {
            Err(exceeded(&format!("unpacks to over {archive_megabytes} MB"), "archive-megabytes"))
        } else {
            Ok(())
        }
    }
}

/// Fails once more has been read than is allowed.
struct Bounded<'a, R> {
    reader: Counting<'a, R>,
    allowed: &'a Cell<u64>,
}

impl<R: Read> Read for Bounded<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.reader.count.get() > self.allowed.get() {
            return Err(io::Error::other("a header is too long"));
        }
        self.reader.read(buffer)
    }
}
