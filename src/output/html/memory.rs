//! A trace's memory, for the page's pane of values. Times are given as rows of the trace.

use serde::Serialize;

use crate::model::is_default;
use crate::model::trace::memory::{
    Member, Memory, Object, ObjectKind, PartId, Scalar, Time, Verbosity, Write,
};

/// A row after the last.
const NEVER: usize = u32::MAX as usize;

#[derive(Default, Serialize)]
pub struct MemoryData {
    calls: Vec<CallData>,
    objects: Vec<ObjectData>,
    parts: Vec<PartData>,
}

#[derive(Serialize)]
struct CallData {
    function: String,
    caller: Option<usize>,
}

#[derive(Serialize)]
struct ObjectData {
    name: String,
    kind: &'static str,
    /// An index into the calls. Globals and blocks have none.
    call: Option<usize>,
    /// It exists from this row on, and no longer in row `until`.
    from: usize,
    until: usize,
    part: PartId,
}

#[derive(Default, Serialize)]
struct PartData {
    #[serde(skip_serializing_if = "is_default")]
    parent: Option<(PartId, Member)>,
    #[serde(skip_serializing_if = "is_default")]
    members: Vec<PartId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    writes: Vec<WriteData>,
}

#[derive(Serialize)]
struct WriteData {
    row: usize,
    /// None if it is unknown from here on.
    value: Option<String>,
    /// The part that `*pointer` is.
    #[serde(skip_serializing_if = "is_default")]
    target: Option<PartId>,
    #[serde(skip_serializing_if = "is_default")]
    is_input: bool,
}

impl MemoryData {
    /// `rows` has the row of each of the trace's steps.
    pub fn new(memory: &Memory, rows: &[usize]) -> Self {
        let row_at = |time: Time| rows.get(memory.step_at(time)).copied().unwrap_or(NEVER);
        let is_shown =
            |object: &Object| !memory.is_internal(object) && object.kind != ObjectKind::Result;
        let object = |object: &Object| ObjectData {
            name: memory.object_in_words(object, Verbosity::Full),
            kind: match object.kind {
                ObjectKind::Block { .. } => "block",
                _ if object.call.is_none() => "global",
                _ => "local",
            },
            call: object.call,
            from: row_at(object.born),
            until: row_at(object.dies),
            part: object.whole,
        };
        let write = |write: &Write| WriteData {
            row: row_at(write.time),
            value: memory.scalar_in_words(&write.value, Verbosity::Full),
            target: match write.value {
                Scalar::Address(address) if address.is_typed => Some(address.part),
                _ => None,
            },
            is_input: write.is_chosen,
        };
        let parts = memory.parts.iter().map(|part| {
            if !is_shown(&memory.objects[part.object]) {
                return PartData::default();
            }
            // If one row has several writes to a part, the last counts.
            let mut writes: Vec<WriteData> = part.writes.iter().rev().map(write).collect();
            writes.dedup_by_key(|write| write.row);
            writes.reverse();
            PartData { parent: part.parent.clone(), members: part.members.clone(), writes }
        });
        let calls = memory
            .calls
            .iter()
            .map(|call| CallData { function: call.function.to_string(), caller: call.caller });
        Self {
            calls: calls.collect(),
            objects: memory.objects.iter().filter(|object| is_shown(object)).map(object).collect(),
            parts: parts.collect(),
        }
    }
}
