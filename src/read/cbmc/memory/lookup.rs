//! What an expression of the sources is in the memory, and its value in words.

use super::address::address;
use super::{Block, Cells, Frame, MAX_PARTS, Memory, is_block, is_within, number, split};
use crate::model::text::shorten;
use crate::source::c::tokens;

const MAX_SHOWN_PARTS: usize = 12;
const MAX_VALUE_CHARS: usize = 120;

/// A variable or a block, or a part of one.
struct Place<'m> {
    object: &'m str,
    /// All of the object's. Frames may each have a variable of its name.
    cells: Option<&'m Cells>,
    /// Such as `.items[2]`.
    part: String,
}

impl<'m> Place<'m> {
    fn scalar(&self) -> Option<&'m str> {
        Some(&self.cells?.iter().find(|cell| cell.0 == self.part)?.1)
    }

    fn inside(&self) -> impl Iterator<Item = &'m (String, String)> {
        self.cells.into_iter().flatten().filter(|cell| is_within(&cell.0, &self.part))
    }

    /// CBMC writes a structure's address as that of its first field, so the part may say too much.
    fn field(self, name: &str) -> Option<Self> {
        let cuts = self.part.match_indices(['.', '[']).map(|(at, _)| at).chain([self.part.len()]);
        let fields = cuts.map(|cut| Self { part: format!("{}.{name}", &self.part[..cut]), ..self });
        fields.rev().find(|field| field.inside().next().is_some())
    }
}

impl Memory {
    fn named<'m>(&'m self, object: &'m str, part: &str) -> Place<'m> {
        let local = self.owner(object).map(|index| &self.frames[index].variables[object]);
        Place { object, cells: local.or(self.lasting.get(object)), part: part.to_owned() }
    }

    /// What the pointer in `holder` points to, and how many bytes into that.
    fn behind<'m>(&'m self, holder: &Place<'m>) -> Option<(Place<'m>, i64)> {
        let target = address(holder.scalar()?)?;
        let cells = match target.is_local {
            true => self.local_behind(target.object, holder),
            false => self.lasting.get(target.object),
        };
        Some((Place { object: target.object, cells, part: target.part }, target.offset))
    }

    /// An address does not name its function, so among namesakes only elimination tells.
    fn local_behind<'m>(&'m self, name: &str, holder: &Place<'m>) -> Option<&'m Cells> {
        // After `f(&count)`, the callee's own `count` is not the one whose address was taken.
        let is_holder = |cells: &Cells| {
            holder.part.is_empty() && holder.cells.is_some_and(|it| std::ptr::eq(it, cells))
        };
        let has_other = |frame: &&Frame| frame.variables.get(name).is_some_and(|it| !is_holder(it));
        let mut owners: Vec<&Frame> = self.frames.iter().filter(has_other).collect();
        if owners.len() > 1 {
            owners.retain(|frame| frame.shares(name));
        }
        owners.first().filter(|_| owners.len() == 1).map(|frame| &frame.variables[name])
    }

    fn start_behind<'m>(&'m self, holder: &Place<'m>) -> Option<Place<'m>> {
        self.behind(holder).filter(|(_, offset)| *offset == 0).map(|(place, _)| place)
    }

    /// The place that an expression such as `v->items[i]` names.
    fn locate<'m>(&'m self, words: &[&'m str]) -> Option<Place<'m>> {
        let (mut place, mut rest) = match words {
            ["*", pointer @ ..] => return self.start_behind(&self.locate(pointer)?),
            [name, rest @ ..] => (self.named(name, ""), rest),
            [] => return None,
        };
        loop {
            rest = match rest {
                [] => return Some(place),
                [".", field, rest @ ..] => {
                    place.part = format!("{}.{field}", place.part);
                    rest
                }
                ["->", field, rest @ ..] => {
                    place = self.start_behind(&place)?.field(field)?;
                    rest
                }
                ["[", ..] => {
                    let close = tokens::closing_bracket(rest, 0)?;
                    let index = self.integer(&rest[1..close])?;
                    if place.scalar().is_some() {
                        place = self.start_behind(&place)?;
                        place.part = place.part.trim_end_matches("[0]").to_owned();
                    }
                    place.part = format!("{}[{index}]", place.part);
                    &rest[close + 1..]
                }
                _ => return None,
            };
        }
    }

    fn integer(&self, words: &[&str]) -> Option<i64> {
        number(&words.concat()).or_else(|| number(self.locate(words)?.scalar()?))
    }

    pub(super) fn holds_pointer(&self, variable: &str) -> bool {
        self.named(variable, "").scalar().and_then(address).is_some()
    }

    /// The value of an expression that names a variable or a part of one.
    pub fn value(&self, words: &[&str]) -> Option<String> {
        self.value_at(&self.locate(words)?)
    }

    pub fn shown(&self, object: &str, part: &str) -> Option<String> {
        self.value_at(&self.named(object, part))
    }

    fn value_at(&self, place: &Place<'_>) -> Option<String> {
        if let Some(scalar) = place.scalar() {
            return self.in_words(scalar);
        }
        let mut inside = place.inside().peekable();
        inside.peek()?;
        let one = |(path, value): &(String, String)| {
            let value = self.in_words(value).unwrap_or("?".to_owned());
            match &path[place.part.len()..] {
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
        let place = self.locate(words)?;
        let Place { object, cells, part } = match self.behind(&place) {
            Some((target, _)) => Place { part: String::new(), ..target },
            None => place,
        };
        if is_block(object) && part.is_empty() {
            return Some(self.object_in_words(object));
        }
        let cells = cells.filter(|cells| cells.len() < MAX_PARTS)?;
        let indices = cells.iter().filter_map(|it| {
            it.0.strip_prefix(&part)?.strip_prefix('[')?.split_once(']')?.0.parse::<usize>().ok()
        });
        let name = if is_block(object) { words.concat() } else { format!("{object}{part}") };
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
