//! From a file to text, through any compression.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, Write};

use anyhow::{Context, Result};
use tempfile::SpooledTempFile;

use super::archive::{self, Unpacking};
use super::discover::InputFile;
use super::limits::Limits;
use crate::model::text::decode;

/// How much of a file tells its format.
const START_BYTES: u64 = 64 * 1024;
/// More than this waits on disk while its size is not known to be within the limit.
const MAX_UNCHECKED_BYTES: usize = 32_000_000;
/// Four times what `xz -9` needs.
const MAX_XZ_MEMORY_KB: u32 = 270_000;
const CUT_SHORT: &str = "cannot be read to its end; it is cut short or damaged, so make it again";

/// A file, or a file in an archive, of which only the start has been read.
pub struct Entry<'a> {
    name: &'a str,
    /// A damaged file in an archive does not keep the others from being read.
    content: Result<Content<'a>>,
    limits: &'a Limits,
}

/// A stream without its compression, and with its first bytes at hand.
pub struct Content<'a> {
    pub start: Vec<u8>,
    rest: Box<dyn Read + 'a>,
    /// Unknown for what is compressed.
    size: Option<u64>,
}

pub struct Counting<'a, R> {
    pub inner: R,
    pub count: &'a Cell<u64>,
}

impl<R: Read> Read for Counting<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|read| self.count.update(|count| count + *read as u64))
    }
}

impl InputFile {
    /// Visits the file, or each file in it if it is an archive. An error is the archive's own.
    pub fn for_each_entry(&self, limits: &Limits, visit: &mut dyn FnMut(Entry<'_>)) -> Result<()> {
        let advice = "cannot be read; check its path and permissions";
        let file = File::open(&self.path).context(advice)?;
        let metadata = file.metadata().context(advice)?;
        let content = Content::open(&file, metadata.is_file().then_some(metadata.len()))?;
        let mut unpacking = Unpacking::new(limits, visit);
        // The index of a zip file is at its end.
        if content.size.is_some() && archive::is_zip(&content.start) {
            return unpacking.zip(&self.name, BufReader::new(&file), 1);
        }
        unpacking.take(&self.name, content, 0)
    }

    /// Visits the entry called `name`: the file itself, or one in it.
    pub(super) fn with_entry<T>(
        &self,
        name: &str,
        limits: &Limits,
        visit: impl FnOnce(Entry<'_>) -> T,
    ) -> Option<T> {
        let (mut visit, mut result) = (Some(visit), None);
        // A pipe gives its bytes once, and would keep us waiting for more.
        self.path.is_file().then_some(())?;
        // The archive's own faults were reported when it was first read.
        let _ = self.for_each_entry(limits, &mut |entry| {
            if let Some(visit) = visit.take_if(|_| entry.name() == name) {
                result = Some(visit(entry));
            }
        });
        result
    }
}

impl<'a> Content<'a> {
    pub fn open(stored: impl Read + 'a, size: Option<u64>) -> Result<Self> {
        let content = Self::plain(Box::new(stored), size)?;
        let decoder: fn(Box<dyn BufRead + 'a>) -> Box<dyn Read + 'a> = match content.start[..] {
            [0x1f, 0x8b, ..] => |packed| Box::new(flate2::bufread::MultiGzDecoder::new(packed)),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => {
                |packed| Box::new(bzip2::bufread::MultiBzDecoder::new(packed))
            }
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => |packed| {
                Box::new(lzma_rust2::XzReader::new_mem_limit(packed, true, MAX_XZ_MEMORY_KB))
            },
            _ => return Ok(content),
        };
        Self::plain(decoder(Box::new(BufReader::new(content.into_reader()))), None)
    }

    fn plain(mut rest: Box<dyn Read + 'a>, size: Option<u64>) -> Result<Self> {
        let mut start = Vec::with_capacity(size.unwrap_or(START_BYTES).min(START_BYTES) as usize);
        rest.by_ref().take(START_BYTES).read_to_end(&mut start).context(CUT_SHORT)?;
        Ok(Self { start, rest, size })
    }

    /// Adds to `count` what is read of it, if its size is unknown.
    pub fn counting<'c>(self, count: &'c Cell<u64>) -> Content<'c>
    where
        'a: 'c,
    {
        let rest = match self.size {
            Some(_) => self.rest,
            None => Box::new(Counting { inner: self.rest, count }) as Box<dyn Read>,
        };
        Content { rest, start: self.start, size: self.size }
    }

    pub fn into_reader(self) -> impl Read + 'a {
        Cursor::new(self.start).chain(self.rest)
    }

    fn into_bytes(self, limits: &Limits) -> Result<Vec<u8>> {
        let (mut bytes, mut rest) = (self.start, self.rest);
        let size = match self.size {
            Some(size) => size,
            None => {
                let room = limits.file_bytes().saturating_add(1).saturating_sub(bytes.len() as u64);
                let (spooled, copied) = spool(rest, room)?;
                rest = Box::new(spooled);
                copied + bytes.len() as u64
            }
        };
        if size > limits.file_bytes() {
            return Err(limits.file_too_large());
        }
        let missing = size.saturating_sub(bytes.len() as u64);
        bytes.try_reserve_exact(missing as usize).context("too large for this machine's memory")?;
        rest.by_ref().take(missing).read_to_end(&mut bytes).context(CUT_SHORT)?;
        // Reading on has a zip file's checksum tested, and shows a size that was a lie.
        let is_whole = rest.read(&mut [0]).context(CUT_SHORT)? == 0 && bytes.len() as u64 == size;
        is_whole.then_some(bytes).context(CUT_SHORT)
    }
}

impl<'a> Entry<'a> {
    pub(super) fn new(name: &'a str, content: Result<Content<'a>>, limits: &'a Limits) -> Self {
        Self { name, content, limits }
    }

    /// The file's name; for a file in an archive, the archive's, a slash and its own.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// All its bytes, unless `wanted` refuses the text that it starts with.
    pub fn bytes_if(self, wanted: impl FnOnce(&str) -> bool) -> Result<Option<Vec<u8>>> {
        let content = self.content?;
        wanted(&decode(&content.start)).then(|| content.into_bytes(self.limits)).transpose()
    }
}

/// Sets up to `limit` bytes aside, on disk if they are many, and tells how many there were.
pub fn spool(source: impl Read, limit: u64) -> Result<(SpooledTempFile, u64)> {
    let no_room = || {
        let folder = std::env::temp_dir();
        format!(
            "cannot be unpacked into the temporary folder {}; make room there, or set TMPDIR",
            folder.display()
        )
    };
    let mut source = BufReader::with_capacity(START_BYTES as usize, source.take(limit));
    let mut spool = SpooledTempFile::new(MAX_UNCHECKED_BYTES);
    let mut size = 0;
    while let piece @ [_, ..] = source.fill_buf().context(CUT_SHORT)? {
        spool.write_all(piece).with_context(no_room)?;
        let length = piece.len();
        source.consume(length);
        size += length as u64;
    }
    spool.rewind().with_context(no_room)?;
    Ok((spool, size))
}
