//! A program's memory along a trace: its objects, their members, and every write to them.
//!
//! A reader records it once. A bug's sentence, its steps and the report then ask a [`View`] what
//! held at a step, so they cannot disagree.

mod view;
mod words;

use std::fmt;
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use self::view::View;
pub use self::words::{Fact, Verbosity};

/// Rises with everything that happens to the memory. One step of a trace may take many ticks.
pub type Time = u32;
pub type ObjectId = usize;
pub type PartId = usize;
pub type CallId = usize;

#[derive(Debug, Default, PartialEq)]
pub struct Memory {
    pub objects: Vec<Object>,
    pub parts: Vec<Part>,
    pub calls: Vec<Activation>,
    /// What the failing check reads.
    pub read_by_failure: Vec<PartId>,
    /// The language has references to whole objects, as Java does, and no addresses.
    pub has_references: bool,
    pub has_threads: bool,
    now: Time,
    members: FxHashMap<(PartId, Member), PartId>,
    /// The variables of a name, in a call or outside all, in the order of their birth.
    variables: FxHashMap<(Option<CallId>, Rc<str>), Vec<ObjectId>>,
    /// How many blocks there are of each place and size.
    block_counts: FxHashMap<(Rc<str>, Option<u64>), usize>,
    /// For each step, when it ended and which call was running.
    steps: Vec<(Time, Option<CallId>)>,
    /// The parts that the trace assigns, as opposed to those that merely come to exist.
    assignments: Vec<(Time, PartId)>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Activation {
    pub function: Rc<str>,
    pub caller: Option<CallId>,
    pub thread: u32,
    /// The verifier's own model of a function, whose variables mean nothing to a reader.
    pub is_library: bool,
}

/// One life of a variable, or one allocated block.
#[derive(Debug, PartialEq)]
pub struct Object {
    pub kind: ObjectKind,
    /// A variable's name in the sources, the function of a result, or where a block was allocated.
    pub name: Rc<str>,
    /// The call that it belongs to. Globals and blocks have none.
    pub call: Option<CallId>,
    pub whole: PartId,
    pub born: Time,
    pub dies: Time,
    /// Its name may mean another variable, as when the sources that tell its scope are missing.
    pub has_unclear_scope: bool,
    /// It is an array of bytes.
    pub has_bytes: bool,
    /// It has more members than are recorded.
    pub is_cut: bool,
    /// The variable of its name that was in scope when it was declared.
    hides: Option<ObjectId>,
    /// The pointers that have pointed into it.
    holders: Vec<PartId>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ObjectKind {
    Variable,
    /// The number is its position among the parameters.
    Parameter(usize),
    /// A static variable, with the function that declares it.
    Static(Rc<str>),
    /// What a call gave back.
    Result,
    /// `number` counts the blocks of its place and size, from 1.
    Block {
        bytes: Option<u64>,
        number: usize,
    },
}

/// An object, or a field or an element of one at any depth.
#[derive(Debug, PartialEq)]
pub struct Part {
    pub object: ObjectId,
    /// The part that it is a member of, and which member it is.
    pub parent: Option<(PartId, Member)>,
    pub members: Vec<PartId>,
    /// Only a part without members is written to.
    pub writes: Vec<Write>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(untagged)]
pub enum Member {
    Field(Rc<str>),
    Element(u64),
}

#[derive(Debug, PartialEq)]
pub struct Write {
    pub time: Time,
    pub value: Scalar,
    /// The verifier chose the value freely, so it is an input.
    pub is_chosen: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Scalar {
    /// The trace does not say, or may mean another variable.
    Unknown,
    Integer(i128),
    Null,
    Address(Address),
    /// A character, a float, an enumerator, a string or a function, in C's notation.
    Other(Box<str>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Address {
    pub part: PartId,
    /// In bytes from the start of the part, if that can be told.
    pub offset: Option<i64>,
    /// The pointer has the part's own type, so `*pointer` is that part.
    pub is_typed: bool,
}

impl Memory {
    pub fn now(&self) -> Time {
        self.now
    }

    fn tick(&mut self) -> Time {
        self.now += 1;
        self.now
    }

    pub fn add_call(&mut self, call: Activation) -> CallId {
        self.calls.push(call);
        self.calls.len() - 1
    }

    pub fn add_object(&mut self, kind: ObjectKind, name: &str, call: Option<CallId>) -> ObjectId {
        let (object, whole, born) = (self.objects.len(), self.parts.len(), self.tick());
        let name: Rc<str> = name.into();
        let mut hides = None;
        if !matches!(kind, ObjectKind::Block { .. }) {
            let namesakes = self.variables.entry((call, name.clone())).or_default();
            let earlier = std::iter::successors(namesakes.last().copied(), |earlier| {
                self.objects[*earlier].hides
            });
            hides = earlier.into_iter().find(|earlier| self.objects[*earlier].dies > born);
            namesakes.push(object);
        }
        self.parts.push(Part { object, parent: None, members: Vec::new(), writes: Vec::new() });
        self.objects.push(Object {
            kind,
            name,
            call,
            whole,
            born,
            dies: Time::MAX,
            has_unclear_scope: false,
            has_bytes: false,
            is_cut: false,
            hides,
            holders: Vec::new(),
        });
        object
    }

    /// `place` is such as `harness.c:9`.
    pub fn add_block(&mut self, place: &str, bytes: Option<u64>) -> ObjectId {
        let count = self.block_counts.entry((place.into(), bytes)).or_default();
        *count += 1;
        let kind = ObjectKind::Block { bytes, number: *count };
        self.add_object(kind, place, None)
    }

    pub fn end(&mut self, object: ObjectId) {
        self.objects[object].dies = self.tick();
    }

    pub fn member(&self, parent: PartId, member: &Member) -> Option<PartId> {
        self.members.get(&(parent, member.clone())).copied()
    }

    /// The member, which comes to exist if it is new.
    pub fn add_member(&mut self, parent: PartId, member: &Member) -> PartId {
        *self.members.entry((parent, member.clone())).or_insert_with(|| {
            let (part, object) = (self.parts.len(), self.parts[parent].object);
            self.parts[parent].members.push(part);
            let parent = Some((parent, member.clone()));
            self.parts.push(Part { object, parent, members: Vec::new(), writes: Vec::new() });
            part
        })
    }

    pub fn write(&mut self, part: PartId, value: Scalar, is_chosen: bool) {
        if let Scalar::Address(address) = value {
            let holders = &mut self.objects[self.parts[address.part].object].holders;
            if holders.last() != Some(&part) {
                holders.push(part);
            }
        }
        let time = self.tick();
        self.parts[part].writes.push(Write { time, value, is_chosen });
    }

    /// Makes unknown all that the part has held since before `time`.
    pub fn forget_before(&mut self, part: PartId, time: Time) {
        for leaf in self.leaves(part) {
            let latest = self.parts[leaf].writes.last();
            if latest.is_some_and(|write| write.time < time && write.value != Scalar::Unknown) {
                self.write(leaf, Scalar::Unknown, false);
            }
        }
    }

    /// Says that the current step assigns the part.
    pub fn note_assignment(&mut self, part: PartId) {
        let time = self.tick();
        self.assignments.push((time, part));
    }

    /// Says that a step of the trace ends now. The steps since the last such one changed nothing.
    pub fn end_step(&mut self, step: usize, call: Option<CallId>) {
        self.steps.resize(step, self.steps.last().copied().unwrap_or_default());
        self.steps.push((self.now, call));
    }

    /// The memory after a step.
    pub fn after(&self, step: usize) -> View<'_> {
        let (time, call) = self.steps.get(step).or(self.steps.last()).copied().unwrap_or_default();
        View { memory: self, time, call }
    }

    /// The memory before a step, with the names that the step can use.
    pub fn before(&self, step: usize) -> View<'_> {
        let time = step.checked_sub(1).map_or(0, |earlier| self.after(earlier).time);
        View { time, ..self.after(step) }
    }

    /// The step in which something happened.
    pub fn step_at(&self, time: Time) -> usize {
        self.steps.partition_point(|(end, _)| *end < time)
    }

    /// The parts that a step assigns, in order.
    pub fn assigned_by(&self, step: usize) -> impl Iterator<Item = PartId> {
        let until = |view: View<'_>| self.assignments.partition_point(|(at, _)| *at <= view.time);
        let during = &self.assignments[until(self.before(step))..until(self.after(step))];
        // CBMC assigns a whole array and then its elements, which say the same.
        let is_repeated = move |index: usize| {
            let mut around_next = during
                .get(index + 1)
                .into_iter()
                .flat_map(|(_, next)| self.outwards(*next).skip(1));
            around_next.any(|outer| outer == during[index].1)
        };
        (0..during.len())
            .filter(move |index| !is_repeated(*index))
            .map(move |index| during[index].1)
    }

    pub fn has_assignment_since(&self, step: usize) -> bool {
        self.assignments.last().is_some_and(|(time, _)| *time > self.after(step).time)
    }

    pub fn object_of(&self, part: PartId) -> &Object {
        &self.objects[self.parts[part].object]
    }

    /// Whether the object is one of the verifier's library.
    pub fn is_internal(&self, object: &Object) -> bool {
        object.call.is_some_and(|call| self.calls[call].is_library)
    }

    /// The part, then what it is a member of, and so on.
    pub fn outwards(&self, part: PartId) -> impl Iterator<Item = PartId> {
        std::iter::successors(Some(part), |part| Some(self.parts[*part].parent.as_ref()?.0))
    }

    /// The members that lead from `outer` to `part`.
    pub fn path(&self, outer: PartId, part: PartId) -> Vec<&Member> {
        let inner = self.outwards(part).take_while(|inner| *inner != outer);
        let parents = inner.filter_map(|inner| self.parts[inner].parent.as_ref());
        let mut path: Vec<&Member> = parents.map(|(_, member)| member).collect();
        path.reverse();
        path
    }

    /// The scalars in a part, in order.
    pub fn leaves(&self, part: PartId) -> Vec<PartId> {
        let (mut leaves, mut pending) = (Vec::new(), vec![part]);
        while let Some(part) = pending.pop() {
            match &self.parts[part].members[..] {
                [] => leaves.push(part),
                members => pending.extend(members.iter().rev()),
            }
        }
        leaves
    }

    /// How many elements an array has, if all of them are known.
    pub fn length_of(&self, array: PartId) -> Option<usize> {
        let length = self.parts[array].members.len();
        let last = Member::Element((length as u64).checked_sub(1)?);
        (!self.object_of(array).is_cut && self.member(array, &last).is_some()).then_some(length)
    }

    /// Whether the part starts where the one around it does.
    fn is_first(&self, part: PartId) -> bool {
        match &self.parts[part].parent {
            Some((_, Member::Element(index))) => *index == 0,
            Some((parent, Member::Field(_))) => self.parts[*parent].members[0] == part,
            None => false,
        }
    }
}

impl Object {
    pub fn is_block(&self) -> bool {
        matches!(self.kind, ObjectKind::Block { .. })
    }
}

impl fmt::Display for Member {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(name) => write!(formatter, ".{name}"),
            Self::Element(index) => write!(formatter, "[{index}]"),
        }
    }
}
