//! What the `key` of a `<data>` element means.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Key {
    WitnessType,
    Producer,
    Specification,
    ProgramFile,
    ProgramHash,
    Architecture,
    Entry,
    Sink,
    Violation,
    CycleHead,
    Invariant,
    InvariantScope,
    ViolatedProperty,
    Weaknesses,
    Line,
    Offset,
    File,
    Text,
    Control,
    Enter,
    Return,
    LoopHead,
    Assumption,
    AssumptionScope,
    ResultFunction,
    Thread,
    CreateThread,
    Note,
    Warning,
    /// A standard key that says nothing that we use.
    Unused,
}

impl Key {
    /// The meaning of a key's id or, for producers that generate ids, of its `attr.name`.
    #[inline]
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "witness-type" | "type" => Self::WitnessType,
            "producer" => Self::Producer,
            "specification" => Self::Specification,
            "programfile" | "programFile" => Self::ProgramFile,
            "programhash" | "programHash" => Self::ProgramHash,
            "architecture" => Self::Architecture,
            "entry" | "isEntryNode" => Self::Entry,
            "sink" | "isSinkNode" => Self::Sink,
            "violation" | "isViolationNode" => Self::Violation,
            "cyclehead" | "isCycleHead" => Self::CycleHead,
            "invariant" => Self::Invariant,
            "invariant.scope" => Self::InvariantScope,
            "violatedProperty" => Self::ViolatedProperty,
            "cwe" => Self::Weaknesses,
            "startline" | "originline" | "lineNumberInOrigin" => Self::Line,
            "originfile" | "originFileName" => Self::File,
            "sourcecode" => Self::Text,
            "control" => Self::Control,
            "enterFunction" => Self::Enter,
            "returnFrom" | "returnFromFunction" | "returnFunction" => Self::Return,
            "enterLoopHead" => Self::LoopHead,
            "assumption" => Self::Assumption,
            "assumption.scope" => Self::AssumptionScope,
            "assumption.resultfunction" => Self::ResultFunction,
            "threadId" => Self::Thread,
            "createThread" => Self::CreateThread,
            "note" => Self::Note,
            "warning" => Self::Warning,
            "startoffset" => Self::Offset,
            "endline" | "endoffset" | "sourcecodelang" | "creationtime" => Self::Unused,
            _ => return None,
        })
    }
}
