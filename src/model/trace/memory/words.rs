//! Names and values in the words of the sources.

use std::fmt;

use super::{Address, Member, Memory, Object, ObjectKind, PartId, Scalar, View};

const MAX_SHOWN_MEMBERS: usize = 12;
const MAX_VALUE_CHARS: usize = 120;
/// A name such as `list->head->next->value` goes through this many pointers.
const MAX_POINTERS_IN_NAME: usize = 3;
/// To name an object, this many of the first and of the last pointers to it are tried.
const HOLDERS_TRIED: usize = 6;

/// Such as `acct->balance = -1`.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Fact {
    pub name: String,
    pub value: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verbosity {
    Full,
    /// Without the places where blocks were allocated.
    Short,
}

impl fmt::Display for Fact {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} = {}", self.name, self.value)
    }
}

impl View<'_> {
    pub fn fact(self, part: PartId, verbosity: Verbosity) -> Option<Fact> {
        Some(Fact { value: self.value(part, verbosity)?, name: self.name(part)? })
    }

    /// An expression that means the part here. Failing that, a variable has its own name.
    pub fn name(self, part: PartId) -> Option<String> {
        let object = self.memory.object_of(part);
        if self.memory.is_internal(object) {
            return None;
        }
        let path = || text_of(&self.memory.path(object.whole, part));
        match object.kind {
            ObjectKind::Result => Some(format!("{}(){}", object.name, path())),
            ObjectKind::Block { .. } => {
                let callers =
                    std::iter::successors(self.call, |call| self.memory.calls[*call].caller);
                callers
                    .take(HOLDERS_TRIED)
                    .find_map(|call| Self { call: Some(call), ..self }.expression(part, 0))
            }
            _ if self.variable(&object.name).is_none() => {
                Some(format!("{}{}", object.name, path()))
            }
            _ => self.expression(part, 0).or_else(|| Some(format!("{}{}", object.name, path()))),
        }
    }

    fn expression(self, part: PartId, pointers: usize) -> Option<String> {
        let (memory, object) = (self.memory, self.memory.object_of(part));
        if self.is_in_scope(part) {
            return Some(format!("{}{}", object.name, text_of(&memory.path(object.whole, part))));
        }
        if pointers == MAX_POINTERS_IN_NAME {
            return None;
        }
        let (first, last) = object.holders.split_at(object.holders.len().min(HOLDERS_TRIED));
        let mut holders: Vec<PartId> =
            last.iter().rev().take(HOLDERS_TRIED).chain(first.iter().rev()).copied().collect();
        holders.retain(|holder| {
            let owner = memory.object_of(*holder);
            owner.kind != ObjectKind::Result && owner.dies > self.time
        });
        holders.sort_by_key(|holder| !self.is_in_scope(*holder));
        holders.into_iter().find_map(|holder| {
            let (index, path) = self.way_from(holder, part)?;
            let pointer = self.expression(holder, pointers + 1)?;
            let pointer = if pointer.starts_with('*') { format!("({pointer})") } else { pointer };
            Some(match (index, &path[..]) {
                (Some(index), path) => format!("{pointer}[{index}]{}", text_of(path)),
                (None, [Member::Field(field), rest @ ..]) => {
                    let arrow = if memory.has_references { "." } else { "->" };
                    format!("{pointer}{arrow}{field}{}", text_of(rest))
                }
                (None, []) => format!("*{pointer}"),
                (None, path) => format!("(*{pointer}){}", text_of(path)),
            })
        })
    }

    fn is_in_scope(self, part: PartId) -> bool {
        let object = self.memory.object_of(part);
        !object.is_block() && self.variable(&object.name) == Some(self.memory.parts[part].object)
    }

    /// The index, if the `pointer` points into an array, and the members that then lead to `part`.
    fn way_from(&self, pointer: PartId, part: PartId) -> Option<(Option<u64>, Vec<&Member>)> {
        let memory = self.memory;
        let target = self.address(pointer).filter(|to| to.is_typed && to.offset == Some(0))?.part;
        let is_inside = |outer: PartId| memory.outwards(part).any(|around| around == outer);
        match &memory.parts[target].parent {
            Some((array, Member::Element(first))) if is_inside(*array) => {
                match &memory.path(*array, part)[..] {
                    [Member::Element(index), rest @ ..] => {
                        Some((Some(index.checked_sub(*first)?), rest.to_vec()))
                    }
                    _ => None,
                }
            }
            _ => is_inside(target).then(|| (None, memory.path(target, part))),
        }
    }

    /// A scalar, or the first few scalars of a structure or an array. No number is ever cut.
    pub fn value(self, part: PartId, verbosity: Verbosity) -> Option<String> {
        let memory = self.memory;
        if memory.parts[part].members.is_empty() {
            return memory.scalar_in_words(self.scalar(part)?, verbosity);
        }
        let leaves = memory.leaves(part);
        leaves.iter().find(|leaf| self.scalar(**leaf).is_some())?;
        let (mut shown, mut length) = (Vec::new(), 0);
        for (position, leaf) in leaves.into_iter().enumerate() {
            if position == MAX_SHOWN_MEMBERS || length > MAX_VALUE_CHARS {
                shown.push("…".to_owned());
                break;
            }
            let value = self.value(leaf, Verbosity::Short).unwrap_or_else(|| "?".to_owned());
            let member = match &memory.path(part, leaf)[..] {
                [Member::Element(index)] if *index == position as u64 => value,
                path => format!("{} = {value}", text_of(path).trim_start_matches('.')),
            };
            length += member.len() + 2;
            shown.push(member);
        }
        Some(format!("{{{}}}", shown.join(", ")))
    }
}

impl Memory {
    pub fn scalar_in_words(&self, scalar: &Scalar, verbosity: Verbosity) -> Option<String> {
        Some(match scalar {
            Scalar::Unknown => return None,
            Scalar::Integer(number) => number.to_string(),
            Scalar::Null if self.has_references => "null".to_owned(),
            Scalar::Null => "NULL".to_owned(),
            Scalar::Other(text) => text.to_string(),
            Scalar::Address(address) => {
                let object = self.object_in_words(self.object_of(address.part), verbosity);
                self.address_in_words(*address, &object)
            }
        })
    }

    /// `object` is what to call the object that the address is in.
    pub fn address_in_words(&self, address: Address, object: &str) -> String {
        let owner = self.object_of(address.part);
        let path = self.path(owner.whole, address.part);
        match (owner.is_block(), &path[..], address.offset) {
            _ if self.has_references => object.to_owned(),
            (_, _, None) => format!("an address in {object}"),
            (false, path, Some(0)) => format!("&{object}{}", text_of(path)),
            (false, path, Some(offset)) => format!("byte {offset} of {object}{}", text_of(path)),
            (true, [] | [Member::Element(0)], Some(offset)) => format!("byte {offset} of {object}"),
            (true, [Member::Element(index)], Some(0)) if owner.has_bytes => {
                format!("byte {index} of {object}")
            }
            (true, [Member::Element(index)], Some(0)) => format!("element {index} of {object}"),
            (true, path, Some(0)) => {
                format!("member {} of {object}", text_of(path).trim_start_matches('.'))
            }
            (true, ..) => format!("an address in {object}"),
        }
    }

    /// A variable's name, or such as `the 8 bytes allocated at harness.c:9`.
    pub fn object_in_words(&self, object: &Object, verbosity: Verbosity) -> String {
        let ObjectKind::Block { bytes, number } = object.kind else {
            return object.name.to_string();
        };
        let size = bytes.map(|bytes| format!("{bytes} byte{}", if bytes == 1 { "" } else { "s" }));
        let has_twin = self.block_counts[&(object.name.clone(), bytes)] > 1;
        let which = if has_twin { format!("the {}", ordinal(number)) } else { "the".to_owned() };
        let block = match size {
            _ if self.has_references => return format!("{which} object made at {}", object.name),
            Some(size) if has_twin => format!("{which} block of {size}"),
            Some(size) => format!("the {size}"),
            None => format!("{which} block"),
        };
        match verbosity {
            Verbosity::Full => format!("{block} allocated at {}", object.name),
            Verbosity::Short => block,
        }
    }
}

fn text_of(path: &[&Member]) -> String {
    path.iter().map(ToString::to_string).collect()
}

fn ordinal(number: usize) -> String {
    let ending = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{number}{ending}")
}
