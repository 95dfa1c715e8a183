//! Puts one of CBMC's values into an object.

use super::address::{self, WrittenAddress};
use super::literal::{self, UpdatedPart};
use super::{Assignment, Recorder, is_block};
use crate::model::trace::memory::{Address, Member, ObjectId, ObjectKind, PartId, Scalar, Time};
use crate::model::value::{ENUMERATOR, Literal};
use crate::read::cbmc::places::Places;
use crate::read::cbmc::trace::{Action, Event};
use crate::source::c::{access, tokens};

/// In a larger object, only the first members and those that are assigned singly are followed.
const MAX_MEMBERS: usize = 4096;

impl<'a> Recorder<'a> {
    /// Returns the part that was written.
    pub(super) fn store(
        &mut self,
        object: ObjectId,
        assignment: &Assignment<'_, 'a>,
        is_chosen: bool,
        places: &mut Places<'_>,
    ) -> PartId {
        let Assignment { event, target, value, .. } = assignment;
        let (part, unions) = self.part_at(object, &target.path);
        // CBMC 6 goes on to write a union's other members anew, and CBMC 5 does not.
        for union in unions {
            self.memory.forget_before(union, self.line_since);
        }
        let start = self.memory.now() + 1;
        if **value == Literal::Missing
            && let Some(address) = self.address_in_source(object, assignment, places)
        {
            self.traits[self.memory.parts[address.part].object].is_shared = true;
            self.memory.write(part, Scalar::Address(address), false);
            return part;
        }
        match target.extent {
            UpdatedPart::Whole => self.put(part, value, is_chosen, event, places),
            UpdatedPart::BytesFrom(offset) => {
                let is_bytes =
                    target.path.is_empty() && address::is_byte(&self.traits[object].element_type);
                let has_bytes = address::is_byte(address::element_type(&event.c_type));
                if let Some(array) = value.scalar().and_then(literal::array_behind) {
                    self.put(part, &array, is_chosen, event, places);
                } else if let Literal::Parts(bytes) = value
                    && is_bytes
                    && has_bytes
                {
                    for (position, (_, byte)) in (offset..u64::MAX).zip(bytes).take(MAX_MEMBERS) {
                        let element = self.memory.add_member(part, &Member::Element(position));
                        self.put(element, byte, is_chosen, event, places);
                    }
                    if bytes.len() <= MAX_MEMBERS && !bytes.is_empty() {
                        return part;
                    }
                }
            }
            UpdatedPart::Unknown => {}
        }
        self.memory.forget_before(part, start);
        part
    }

    /// An address that the JSON leaves out, where the statement is as plain as `p = &q->slot[i]`.
    fn address_in_source(
        &self,
        pointer: ObjectId,
        assignment: &Assignment<'_, 'a>,
        places: &mut Places<'_>,
    ) -> Option<Address> {
        let words = places.words_at(&assignment.event.location)?;
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let (view, variable) = (self.view(), &self.memory.objects[pointer]);
        if !assignment.is_whole() || self.memory.has_threads {
            return None;
        }
        let source = match (&assignment.event.action, &variable.kind, variable.call) {
            (Action::Argument(..), ObjectKind::Parameter(position), Some(call)) => {
                let function = &*self.memory.calls[call].function;
                let is_only_call = words.iter().filter(|word| **word == function).count() == 1;
                is_only_call.then_some(*tokens::arguments(&words, function)?.get(*position)?)?
            }
            _ => match tokens::split_at_top(&words, "=")[..] {
                [[.., name], source]
                    if view.variable(name) == Some(pointer) && !words.starts_with(&["*"]) =>
                {
                    source
                }
                _ => return None,
            },
        };
        let ["&", place @ ..] = source else { return view.address(access::locate(view, source)?) };
        let part = access::locate(view, place)?;
        // The pointer's type is unknown, but a field of a structure is known by its name.
        let first = self.memory.parts[part].members.first().map(|first| &self.memory.parts[*first]);
        let is_typed =
            first.is_some_and(|first| matches!(first.parent, Some((_, Member::Field(_)))));
        Some(Address { part, offset: Some(0), is_typed })
    }

    /// The part that a path leads to, and the unions on the way.
    pub(super) fn part_at(&mut self, object: ObjectId, path: &[Member]) -> (PartId, Vec<PartId>) {
        let (mut part, mut unions) = (self.memory.objects[object].whole, Vec::new());
        // A global gets its fields one by one. Any other structure has had all of them at once.
        let is_complete = self.traits[object].members > 0;
        for member in path {
            let is_new_field =
                matches!(member, Member::Field(_)) && self.memory.member(part, member).is_none();
            if is_complete && is_new_field && !self.memory.parts[part].members.is_empty() {
                self.unions.insert(part);
            }
            unions.extend(self.unions.get(&part));
            part = self.memory.add_member(part, member);
        }
        (part, unions)
    }

    /// Makes the members of a value exist, without their values.
    pub(super) fn add_members(&mut self, part: PartId, value: &Literal<'_>) {
        let Literal::Parts(members) = value else { return };
        for (member, value) in members {
            if let Some(inner) = self.member_within_limit(part, member) {
                self.add_members(inner, value);
            }
        }
    }

    fn member_within_limit(&mut self, part: PartId, member: &Member) -> Option<PartId> {
        self.memory.member(part, member).or_else(|| {
            let object = self.memory.parts[part].object;
            self.traits[object].members += 1;
            self.memory.objects[object].is_cut = self.traits[object].members > MAX_MEMBERS;
            (!self.memory.objects[object].is_cut).then(|| self.memory.add_member(part, member))
        })
    }

    fn put(
        &mut self,
        part: PartId,
        value: &Literal<'_>,
        is_chosen: bool,
        event: &Event<'a>,
        places: &mut Places<'_>,
    ) {
        match value {
            Literal::Parts(members) => {
                for (member, value) in members {
                    if let Some(inner) = self.member_within_limit(part, member) {
                        self.put(inner, value, is_chosen, event, places);
                    }
                }
            }
            Literal::Scalar(text) if self.memory.parts[part].members.is_empty() => {
                let scalar = self.scalar(literal::plain(text), part, event, places);
                self.memory.write(part, scalar, is_chosen);
            }
            Literal::Scalar(_) => self.memory.forget_before(part, Time::MAX),
            // CBMC's JSON leaves out every address but that of a whole object.
            Literal::Missing => {
                for variable in self.addresses_taken(&event.location, places) {
                    self.traits[variable].is_shared = true;
                }
                if self.memory.parts[part].members.is_empty() {
                    self.memory.write(part, Scalar::Unknown, false);
                }
            }
        }
    }

    /// `part` is what gets the value.
    fn scalar(
        &mut self,
        text: &str,
        part: PartId,
        event: &Event<'a>,
        places: &mut Places<'_>,
    ) -> Scalar {
        let other = |text: &str| Scalar::Other(text.into());
        if text.starts_with(['\'', '"']) {
            return other(text);
        }
        if let Some(number) = tokens::integer(text) {
            return Scalar::Integer(number);
        }
        if let Some(enumerator) = text.strip_prefix(ENUMERATOR) {
            return other(enumerator);
        }
        if text.trim_start_matches(['-', '+']).starts_with(|first: char| first.is_ascii_digit()) {
            return other(text.trim_end_matches(['f', 'l']));
        }
        let Some(written) = WrittenAddress::parse(text) else { return Scalar::Unknown };
        if matches!(written.root, "NULL" | "null") && written.added == Some(0) {
            return Scalar::Null;
        }
        let is_variable = !written.instance.is_empty() || self.alive.contains_key(written.root);
        match self.object_at(&written, part, &event.location, places) {
            Some(object) => Scalar::Address(self.address(object, &written)),
            None if text.contains(['$', '(']) && !is_variable
                || text.contains("INVALID")
                || is_block(written.root) =>
            {
                Scalar::Unknown
            }
            None if is_variable && written.added == Some(0) => {
                let path: String = written.path.iter().map(Member::to_string).collect();
                other(&format!("&{}{path}", written.root))
            }
            None if is_variable || text.contains('@') => Scalar::Unknown,
            // A function, or a float such as `-INFINITY`.
            None => other(text),
        }
    }

    fn address(&mut self, object: ObjectId, written: &WrittenAddress<'_>) -> Address {
        let whole = self.memory.objects[object].whole;
        let part =
            written.path.iter().fold(whole, |part, member| self.memory.add_member(part, member));
        let traits = &self.traits[object];
        let first = self.memory.parts[part]
            .members
            .first()
            .and_then(|first| self.memory.parts[*first].parent.as_ref());
        let is_array =
            matches!(first, Some((_, Member::Element(_)))) || part == whole && traits.is_array;
        let own_type = if part == whole { traits.element_type.as_str() } else { "?" };
        // The JSON gives no type for a structure, and only a pointer to one can have its type.
        let is_own_type = |pointee: &&str| match own_type {
            "" => !address::is_byte(pointee) && *pointee != "void",
            own => own == *pointee || address::is_byte(own) && address::is_byte(pointee),
        };
        let is_typed = written.casts.iter().all(is_own_type);
        let counts_bytes = address::is_byte(written.casts.last().unwrap_or(&own_type));
        let decays = !written.has_ampersand || !written.casts.is_empty();
        if is_array && decays && is_typed {
            let element = match written.added.and_then(|added| u64::try_from(added).ok()) {
                Some(0) => Some(self.memory.add_member(part, &Member::Element(0))),
                index => index.and_then(|index| self.memory.member(part, &Member::Element(index))),
            };
            if let Some(part) = element {
                return Address { part, offset: Some(0), is_typed };
            }
        }
        let offset = written.added.filter(|added| *added == 0 || counts_bytes);
        Address { part, offset, is_typed: is_typed && offset == Some(0) }
    }
}
