//! The program's memory along a trace: frames, globals and blocks, field by field.

mod address;
mod lookup;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::trace::literal;
use crate::source::c::initializer;

const BLOCK: &str = "dynamic_object";
/// Of a larger array or structure, only the first parts are followed and shown.
const MAX_PARTS: usize = 256;

/// A variable's or a block's scalars, by what follows its name, such as `.items[2]`.
type Cells = Vec<(String, String)>;

#[derive(Default)]
pub struct Memory {
    frames: Vec<Frame>,
    /// Globals and blocks.
    lasting: FxHashMap<String, Cells>,
    blocks: FxHashMap<String, Block>,
    /// The size that the latest call of `malloc` or `calloc` asked for.
    requested_bytes: Option<u64>,
    has_unknown_pointer: bool,
}

#[derive(Default)]
struct Frame {
    function: String,
    variables: BTreeMap<String, Cells>,
    /// The variables that a pointer has held, and that a callee may therefore write.
    shared: Vec<String>,
}

impl Frame {
    fn shares(&self, name: &str) -> bool {
        self.shared.iter().any(|it| it == name)
    }
}

struct Block {
    bytes: Option<u64>,
    /// Such as `harness.c:9`.
    place: String,
}

/// How an assignment came about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Write {
    /// A parameter, or the start of a variable's life.
    Declaration,
    Plain,
    /// By CBMC's library, which reaches the program's variables only through pointers.
    Library,
    /// To a variable that is hidden by one of the same name in the innermost frame.
    Behind,
}

impl Memory {
    pub fn enter(&mut self, function: &str) {
        self.frames.push(Frame { function: function.to_owned(), ..Frame::default() });
    }

    pub fn leave(&mut self) {
        self.frames.pop();
    }

    /// The functions whose calls are open, innermost first.
    pub fn callers(&self) -> impl Iterator<Item = &str> {
        self.frames.iter().rev().map(|frame| &*frame.function)
    }

    pub fn knows(&self, lvalue: &str) -> bool {
        let root = split(lvalue).0;
        self.owner(root).is_some() || self.lasting.contains_key(root)
    }

    /// Stores a value. `place` is the latest line of the program's own code.
    pub fn write(
        &mut self,
        lvalue: &str,
        value: &str,
        kind: Write,
        place: impl FnOnce() -> String,
    ) {
        let (root, part) = split(lvalue);
        if matches!(root, "malloc_size" | "alloc_size") {
            self.requested_bytes = number(literal(value)).and_then(|it| it.try_into().ok());
        }
        if is_block(root) && !self.blocks.contains_key(root) {
            self.blocks.insert(
                root.to_owned(),
                Block { bytes: self.requested_bytes.take(), place: place() },
            );
        }
        self.note_addresses_in(value);
        // CBMC's JSON leaves out some pointers' values, so any variable may be behind one.
        self.has_unknown_pointer |= value.is_empty();
        let outer = self.frames.iter().rposition(|frame| frame.variables.contains_key(root));
        if let Some(outer) = outer.filter(|_| {
            kind != Write::Declaration
                && self.owner(root).is_none()
                && !self.lasting.contains_key(root)
        }) {
            if kind == Write::Library || !part.is_empty() {
                self.frames[outer].shared.push(root.to_owned());
            } else if self.has_unknown_pointer {
                self.frames[outer].variables.insert(root.to_owned(), Cells::new());
            }
        }
        let is_lasting = is_block(root)
            || self.frames.is_empty()
            || kind != Write::Declaration && self.lasting.contains_key(root);
        let innermost = self.frames.len().checked_sub(1).filter(|_| !is_lasting);
        let frame = match kind {
            Write::Declaration => innermost,
            Write::Plain | Write::Library => self.owner(root).or(innermost),
            Write::Behind => self.hidden_owner(root),
        };
        let is_by_name = kind == Write::Declaration || kind == Write::Plain && self.is_own(root);
        if !is_by_name && self.forget_namesakes(root) {
            return;
        }
        let cells = match frame {
            Some(index) => self.frames[index].variables.entry(root.to_owned()).or_default(),
            None => self.lasting.entry(root.to_owned()).or_default(),
        };
        let cell = |(path, scalar)| (format!("{part}{path}"), literal(scalar).to_owned());
        let written: Cells =
            initializer::scalars(value, MAX_PARTS * 16).into_iter().map(cell).collect();
        match (cells.iter_mut().find(|cell| cell.0 == part), &written[..]) {
            (Some(cell), [only]) if only.0 == part => cell.1.clone_from(&only.1),
            _ => {
                cells.retain(|cell| !is_within(&cell.0, &part));
                cells.extend(written.into_iter().take(MAX_PARTS.saturating_sub(cells.len())));
            }
        }
    }

    fn note_addresses_in(&mut self, value: &str) {
        for (end, _) in value.match_indices('!').take(MAX_PARTS) {
            let local = value[..end].rsplit(|it| !is_in_name(it)).next().unwrap_or_default();
            let holder = self.frames.iter_mut().rfind(|frame| frame.variables.contains_key(local));
            if let Some(holder) = holder.filter(|it| !it.shares(local)) {
                holder.shared.push(local.to_owned());
            }
        }
    }

    /// A write through a pointer names only the variable. If several have that name, any of them
    /// may have changed. Returns whether that is so.
    fn forget_namesakes(&mut self, name: &str) -> bool {
        let outer = self.frames.iter_mut().rev().skip(1).filter(|frame| frame.shares(name));
        let locals = outer.filter_map(|frame| frame.variables.get_mut(name));
        let namesakes: Vec<&mut Cells> = locals.chain(self.lasting.get_mut(name)).collect();
        let is_unclear = namesakes.len() > 1;
        namesakes.into_iter().filter(|_| is_unclear).for_each(Cells::clear);
        is_unclear
    }

    fn is_own(&self, name: &str) -> bool {
        self.frames.last().is_some_and(|frame| frame.variables.contains_key(name))
    }

    /// Some bytes of an object change, as in `byte_extract_little_endian(h, 0l, char [8])`.
    pub fn forget(&mut self, lvalue: &str) {
        let Some(object) = lvalue.split_once('(').map(|parts| split(parts.1).0) else { return };
        let local = self.frames.iter_mut().rev().find_map(|frame| frame.variables.get_mut(object));
        local.or(self.lasting.get_mut(object)).into_iter().for_each(Cells::clear);
    }

    /// The frame that has the variable which the innermost one means by `name`.
    fn owner(&self, name: &str) -> Option<usize> {
        let innermost = self.frames.len().checked_sub(1)?;
        let is_visible = |index: &usize| {
            *index == innermost
                || self.frames[*index].shares(name) && !self.lasting.contains_key(name)
        };
        (0..=innermost)
            .rev()
            .find(|index| is_visible(index) && self.frames[*index].variables.contains_key(name))
    }

    fn hidden_owner(&self, name: &str) -> Option<usize> {
        let outer = self.frames.split_last()?.1;
        outer.iter().rposition(|frame| frame.shares(name))
    }

    /// Whether `lvalue` may mean the innermost frame's variable, or another that a pointer leads to.
    pub fn is_ambiguous(&self, lvalue: &str) -> bool {
        let root = split(lvalue).0;
        self.is_own(root) && (self.hidden_owner(root).is_some() || self.lasting.contains_key(root))
    }

    /// Whether the innermost frame's variable is a pointer, and this assignment is none to a pointer.
    pub fn misfits(&self, lvalue: &str, value: &str) -> bool {
        let (root, part) = split(lvalue);
        let is_number =
            literal(value).starts_with(|it: char| it.is_ascii_digit() || "-'{".contains(it));
        self.holds_pointer(root) && (is_number || !part.is_empty())
    }

    /// The function that has the hidden variable. A global has none.
    pub fn function_behind(&self, lvalue: &str) -> Option<&str> {
        Some(&self.frames[self.hidden_owner(split(lvalue).0)?].function)
    }

    /// The function whose variable `lvalue` is a part of.
    pub fn function_of(&self, lvalue: &str) -> Option<&str> {
        Some(&self.frames[self.owner(split(lvalue).0)?].function)
    }

    /// Leaves the calls that were made after the innermost one of `function`.
    pub fn return_to(&mut self, function: &str) {
        let index = self.frames.iter().rposition(|frame| frame.function == function);
        self.frames.truncate(index.map_or(self.frames.len(), |index| index + 1));
    }
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

pub fn is_block(name: &str) -> bool {
    name.strip_prefix(BLOCK).is_some_and(|rest| {
        rest.is_empty() || rest.starts_with(|it: char| it == '$' || it.is_numeric())
    })
}

fn is_within(path: &str, part: &str) -> bool {
    path.strip_prefix(part).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

fn number(text: &str) -> Option<i64> {
    text.trim().trim_end_matches(['u', 'l', 'U', 'L']).parse().ok()
}

/// `a` and `.b[2]` for `a.b[2l]`.
pub fn split(lvalue: &str) -> (&str, String) {
    let (root, part) = lvalue.split_at(lvalue.find(|it| !is_in_name(it)).unwrap_or(lvalue.len()));
    let indexed = |piece: &str| match piece.split_once(']') {
        Some((index, rest)) => {
            format!("{}]{rest}", number(index).map_or(index.to_owned(), |it| it.to_string()))
        }
        None => piece.to_owned(),
    };
    (root, part.split('[').map(indexed).collect::<Vec<_>>().join("["))
}
