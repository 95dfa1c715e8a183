//! The program's memory along a trace: frames, globals and blocks, field by field.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::trace::literal;
use crate::model::text::shorten;
use crate::source::c::{initializer, spelling, tokens};

const BLOCK: &str = "dynamic_object";
/// Of a larger array or structure, only the first parts are followed and shown.
const MAX_PARTS: usize = 256;
const MAX_SHOWN_PARTS: usize = 12;
const MAX_VALUE_CHARS: usize = 120;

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

/// Where a pointer points.
struct Address<'t> {
    object: &'t str,
    /// Such as `.len`.
    part: String,
    /// From the start of the part.
    offset: i64,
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
        if let Some(local) =
            value.split_once('!').and_then(|it| it.0.rsplit(|it: char| !is_in_name(it)).next())
        {
            let holder = self.frames.iter_mut().rfind(|frame| frame.variables.contains_key(local));
            holder
                .into_iter()
                .filter(|it| !it.shared.iter().any(|it| it == local))
                .for_each(|it| it.shared.push(local.to_owned()));
        }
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
            *index == innermost || self.frames[*index].shared.iter().any(|it| it == name)
        };
        (0..=innermost)
            .rev()
            .find(|index| is_visible(index) && self.frames[*index].variables.contains_key(name))
    }

    fn hidden_owner(&self, name: &str) -> Option<usize> {
        let outer = self.frames.split_last()?.1;
        outer.iter().rposition(|frame| frame.shared.iter().any(|it| it == name))
    }

    /// Whether `lvalue` may mean the innermost frame's variable, or another that a pointer leads to.
    pub fn is_ambiguous(&self, lvalue: &str) -> bool {
        let root = split(lvalue).0;
        self.frames.last().is_some_and(|frame| frame.variables.contains_key(root))
            && (self.hidden_owner(root).is_some() || self.lasting.contains_key(root))
    }

    /// Whether the innermost frame's variable is a pointer, and this assignment is none to a pointer.
    pub fn misfits(&self, lvalue: &str, value: &str) -> bool {
        let (root, part) = split(lvalue);
        let is_number =
            literal(value).starts_with(|it: char| it.is_ascii_digit() || "-'{".contains(it));
        self.scalar(root, "").and_then(address).is_some() && (is_number || !part.is_empty())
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

    fn cells(&self, object: &str) -> Option<&Cells> {
        self.owner(object)
            .map(|index| &self.frames[index].variables[object])
            .or_else(|| self.lasting.get(object))
    }

    /// The object and the part that an expression such as `v->items[i]` names.
    pub fn locate(&self, words: &[&str]) -> Option<(String, String)> {
        let (mut object, mut part, mut rest) = match words {
            ["*", pointer @ ..] => {
                return self
                    .target(pointer)
                    .filter(|it| it.offset == 0)
                    .map(|it| (it.object.to_owned(), it.part));
            }
            [name, rest @ ..] => ((*name).to_owned(), String::new(), rest),
            [] => return None,
        };
        loop {
            rest = match rest {
                [] => return Some((object, part)),
                [".", field, rest @ ..] => {
                    part = format!("{part}.{field}");
                    rest
                }
                ["->", field, rest @ ..] => {
                    let target =
                        address(self.scalar(&object, &part)?).filter(|it| it.offset == 0)?;
                    let whole =
                        self.enclosing(target.object, &target.part, &format!(".{field}"))?;
                    (object, part) = (target.object.to_owned(), format!("{whole}.{field}"));
                    rest
                }
                ["[", ..] => {
                    let close = tokens::closing_bracket(rest, 0)?;
                    let index = self.integer(&rest[1..close])?;
                    if let Some(pointer) = self.scalar(&object, &part) {
                        let target = address(pointer).filter(|it| it.offset == 0)?;
                        (object, part) = (
                            target.object.to_owned(),
                            target.part.trim_end_matches("[0]").to_owned(),
                        );
                    }
                    part = format!("{part}[{index}]");
                    &rest[close + 1..]
                }
                _ => return None,
            };
        }
    }

    /// CBMC writes a structure's address as that of its first field, so `part` may say too much.
    fn enclosing<'p>(&self, object: &str, part: &'p str, field: &str) -> Option<&'p str> {
        let cuts = part.match_indices(['.', '[']).map(|(at, _)| at).chain([part.len()]);
        let has_field = |whole: &&str| {
            self.cells(object).is_some_and(|cells| {
                cells.iter().any(|it| is_within(&it.0, &format!("{whole}{field}")))
            })
        };
        cuts.map(|cut| &part[..cut]).rfind(has_field)
    }

    fn scalar(&self, object: &str, part: &str) -> Option<&str> {
        Some(&self.cells(object)?.iter().find(|cell| cell.0 == part)?.1)
    }

    fn integer(&self, words: &[&str]) -> Option<i64> {
        let stored =
            || self.locate(words).and_then(|(object, part)| number(self.scalar(&object, &part)?));
        number(&words.concat()).or_else(stored)
    }

    fn target(&self, pointer: &[&str]) -> Option<Address<'_>> {
        let (object, part) = self.locate(pointer)?;
        address(self.scalar(&object, &part)?)
    }

    /// The value of an expression that names a variable or a part of one.
    pub fn value(&self, words: &[&str]) -> Option<String> {
        let (object, part) = self.locate(words)?;
        self.shown(&object, &part)
    }

    pub fn shown(&self, object: &str, part: &str) -> Option<String> {
        if let Some(scalar) = self.scalar(object, part) {
            return self.in_words(scalar);
        }
        let mut inside =
            self.cells(object)?.iter().filter(|cell| is_within(&cell.0, part)).peekable();
        inside.peek()?;
        let one = |(path, value): &(String, String)| {
            let value = self.in_words(value).unwrap_or("?".to_owned());
            match &path[part.len()..] {
                index if index.rfind(['[', '.']) == Some(0) && index.starts_with('[') => value,
                field => format!("{} = {value}", field.trim_start_matches('.')),
            }
        };
        let mut parts: Vec<String> = inside.by_ref().take(MAX_SHOWN_PARTS).map(one).collect();
        parts.extend(inside.next().map(|_| "…".to_owned()));
        Some(format!("{{{}}}", shorten(&parts.join(", "), MAX_VALUE_CHARS)))
    }

    /// A literal without CBMC's own names. `None` if nothing else is left of it.
    pub fn in_words(&self, literal: &str) -> Option<String> {
        let Some(target) = address(literal) else {
            let plain = literal.rsplit("*/").next().unwrap_or(literal);
            let is_internal = plain.contains(['$', '@']) && !plain.starts_with(['\'', '"'])
                || plain.contains("INVALID");
            let is_number = plain.starts_with(|it: char| it.is_ascii_digit() || it == '-');
            let plain = if is_number { plain.trim_end_matches(['u', 'l', 'f']) } else { plain };
            return (!is_internal).then(|| plain.to_owned());
        };
        let object = self.object_in_words(target.object);
        Some(match (is_block(target.object), target.offset) {
            (false, 0) => format!("&{}{}", target.object, target.part),
            // The part may be the block's first, or any other.
            (true, 0) if !target.part.is_empty() => format!("an address in {object}"),
            (_, offset) if target.part.is_empty() => format!("byte {offset} of {object}"),
            _ => format!("an address in {object}"),
        })
    }

    fn object_in_words(&self, object: &str) -> String {
        match self.blocks.get(object) {
            Some(Block { bytes: Some(bytes), place }) => format!(
                "the {bytes} byte{} allocated at {place}",
                if *bytes == 1 { "" } else { "s" }
            ),
            Some(Block { place, .. }) => format!("the block allocated at {place}"),
            None if is_block(object) => "a block".to_owned(),
            None => object.to_owned(),
        }
    }

    /// The block or the array that an expression points into or is.
    pub fn object_behind(&self, words: &[&str]) -> Option<String> {
        let (object, part) = match self.target(words) {
            Some(target) => (target.object.to_owned(), String::new()),
            None => self.locate(words)?,
        };
        if is_block(&object) && part.is_empty() {
            return Some(self.object_in_words(&object));
        }
        let cells = self.cells(&object).filter(|cells| cells.len() < MAX_PARTS)?;
        let indices = cells.iter().filter_map(|it| {
            it.0.strip_prefix(&part)?.strip_prefix('[')?.split_once(']')?.0.parse::<usize>().ok()
        });
        let name = if is_block(&object) { words.concat() } else { format!("{object}{part}") };
        Some(
            indices
                .max()
                .map_or(name.clone(), |last| format!("the {} elements of {name}", last + 1)),
        )
    }

    /// What the sources call a part of a block: `v->size` for `dynamic_object.size`.
    pub fn name_in_source(&self, lvalue: &str) -> Option<String> {
        let (root, part) = split(lvalue);
        if !is_block(root) {
            return (!lvalue.contains('$')).then(|| format!("{root}{part}"));
        }
        let points_there = |value: &str| {
            address(value)
                .is_some_and(|it| it.object == root && it.offset == 0 && it.part.is_empty())
        };
        let variables = self
            .frames
            .last()?
            .variables
            .iter()
            .filter(|it| !it.0.contains('$') && !it.0.starts_with("return_value"));
        let mut holders = variables.flat_map(|(name, cells)| {
            cells.iter().filter(|it| points_there(&it.1)).map(move |it| format!("{name}{}", it.0))
        });
        let holder = holders.next()?;
        Some(match part.strip_prefix('.') {
            Some(field) => format!("{holder}->{field}"),
            None if part.is_empty() => format!("*{holder}"),
            None => format!("{holder}{part}"),
        })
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

/// Reads `(int *)((char *)&dynamic_object$3 + 4l)` or `&level!0@1`.
fn address(literal: &str) -> Option<Address<'_>> {
    if !literal.contains(['&', '!']) && !literal.contains(BLOCK)
        || literal.starts_with(['\'', '"', '{'])
    {
        return None;
    }
    let words = spelling::bare(literal);
    let (place, offset) = match words.iter().position(|word| matches!(*word, "+" | "-")) {
        // Without a cast to `char *`, the offset counts elements of an unknown size.
        Some(at) if literal.contains("char *)") => {
            (&words[..at], number(&words[at..].concat().replace("+-", "-"))?)
        }
        Some(at) => {
            return Some(Address {
                object: words[..at].iter().find(|it| tokens::is_identifier(it))?,
                part: "[?]".to_owned(),
                offset: 1,
            });
        }
        None => (&words[..], 0),
    };
    let start = place.iter().position(|word| tokens::is_identifier(word))?;
    let part = place[start + 1..]
        .iter()
        .skip_while(|word| !matches!(**word, "." | "["))
        .copied()
        .collect::<String>();
    Some(Address { object: place[start], part: split(&format!("_{part}")).1, offset })
}
