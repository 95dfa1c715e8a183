//! The memory at one moment, as one call sees it.

use super::{Address, CallId, Member, Memory, ObjectId, ObjectKind, PartId, Scalar, Time, Write};

#[derive(Clone, Copy)]
pub struct View<'m> {
    pub memory: &'m Memory,
    pub time: Time,
    /// The call whose variables can be named.
    pub call: Option<CallId>,
}

impl<'m> View<'m> {
    /// The write that gave a scalar its value.
    pub fn latest_write(self, part: PartId) -> Option<&'m Write> {
        let writes = &self.memory.parts[part].writes;
        writes[..writes.partition_point(|write| write.time <= self.time)].last()
    }

    pub fn scalar(self, part: PartId) -> Option<&'m Scalar> {
        self.latest_write(part).map(|write| &write.value).filter(|value| **value != Scalar::Unknown)
    }

    pub fn address(self, pointer: PartId) -> Option<Address> {
        match self.scalar(pointer)? {
            Scalar::Address(address) => Some(*address),
            _ => None,
        }
    }

    /// The variables of a name that are alive in a call, or outside all, innermost first.
    fn namesakes(self, call: Option<CallId>, name: &str) -> impl Iterator<Item = ObjectId> {
        let objects = &self.memory.objects;
        let all = self.memory.variables.get(&(call, name.into())).map_or(&[][..], Vec::as_slice);
        let born = &all[..all.partition_point(|object| objects[*object].born <= self.time)];
        std::iter::successors(born.last().copied(), |object| objects[*object].hides)
            .filter(move |object| objects[*object].dies > self.time)
    }

    /// What a name means here. `None` if it may mean several variables.
    pub fn variable(self, name: &str) -> Option<ObjectId> {
        let objects = &self.memory.objects;
        let function = self.call.map(|call| &self.memory.calls[call].function);
        let locals = self.call.into_iter().flat_map(|call| self.namesakes(Some(call), name));
        let statics = self.namesakes(None, name).filter(
            |object| matches!(&objects[*object].kind, ObjectKind::Static(owner) if Some(owner) == function),
        );
        let globals = self
            .namesakes(None, name)
            .filter(|object| objects[*object].kind == ObjectKind::Variable);
        let locals = locals.filter(|object| objects[*object].kind != ObjectKind::Result);
        let mut meanings = locals.chain(statics).chain(globals);
        let first = meanings.next()?;
        // Two files may each have a global of one name.
        let is_unclear = objects[first].has_unclear_scope
            || objects[first].call.is_none() && objects[first].kind == ObjectKind::Variable;
        (!is_unclear || meanings.next().is_none()).then_some(first)
    }

    /// What the latest call of `function` gave back to this one.
    pub fn result(self, function: &str) -> Option<ObjectId> {
        let mut namesakes = self.namesakes(self.call, function);
        namesakes.find(|object| self.memory.objects[*object].kind == ObjectKind::Result)
    }

    /// `pointer[index]`, or the element of an array.
    pub fn element(self, part: PartId, index: i128) -> Option<PartId> {
        let element = |array: PartId, index: i128| {
            self.memory.member(array, &Member::Element(index.try_into().ok()?))
        };
        if !self.memory.parts[part].members.is_empty() {
            return element(part, index);
        }
        let target = self.address(part).filter(|to| to.is_typed && to.offset == Some(0))?.part;
        match &self.memory.parts[target].parent {
            Some((array, Member::Element(first))) => {
                element(*array, index.checked_add((*first).into())?)
            }
            _ => (index == 0).then_some(target),
        }
    }

    /// `pointer->name`. The address of a structure may be written as that of its first member.
    pub fn field_behind(self, pointer: PartId, name: &str) -> Option<PartId> {
        let (memory, field) = (self.memory, Member::Field(name.into()));
        let Some(address) = self.address(pointer) else {
            return memory.member(self.element(pointer, 0)?, &field);
        };
        if address.offset != Some(0) {
            return None;
        }
        let around = |part: &PartId| {
            let (parent, _) = memory.parts[*part].parent.as_ref()?;
            memory.is_first(*part).then_some(*parent)
        };
        std::iter::successors(Some(address.part), around)
            .find_map(|part| memory.member(part, &field))
    }
}
