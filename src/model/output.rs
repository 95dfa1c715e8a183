//! What every reader yields. Text borrows from the file's contents where it can.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;

use super::check::Check;
use super::command::Tool;
use super::compiled::Compiled;
use super::finding::TraceAddress;
use super::property::Property;
use super::task::{Resources, Thoroughness, Verdict};
use super::text::SharedText;
use super::trace::{Step, Trace};
use super::warning::WarningKind;

/// What one file says about one task.
#[derive(Debug, Default, PartialEq)]
pub struct VerifierOutput<'a> {
    pub header: Header,
    /// `False` for a violation witness, `True` for a correctness witness.
    pub verdict: Verdict,
    /// The verifier's own words for the verdict, such as why there is none.
    pub status: Option<String>,
    pub thoroughness: Thoroughness,
    /// The end of what the verifier printed, if it gives no verdict.
    pub log_tail: Option<String>,
    /// Every check with its status, if the verifier lists them.
    pub checks: Option<Vec<Check<'a>>>,
    pub premises: Premises,
    pub resources: Resources,
    /// The source files that steps and facts refer to by index, as the verifier spelled them.
    pub files: Vec<String>,
    pub traces: Vec<Trace<'a>>,
    pub invariants: Vec<Invariant>,
    /// The invariants again, each with when it is meant to hold, so that they can be checked.
    pub claims: Vec<Claim>,
    /// A proof's other parts: contracts, ranking functions, lemmas and ghost variables.
    pub annotations: Vec<Invariant>,
    /// The operations that a correctness witness covers, in no order.
    pub explored: Vec<Step<'a>>,
    /// It does not say that it is a proof, so its verdict counts only beside another one.
    pub is_unconfirmed: bool,
    /// Set by a verifier that writes one result in several forms. Only the fullest counts.
    pub detail: Option<Detail>,
    /// It is a log, so any other file about the same violation says more.
    pub is_log: bool,
    /// What makes the result less exact.
    pub caveats: Vec<WarningKind>,
    /// Empty unless the file is an automaton.
    pub automaton: Automaton<'a>,
}

/// How much a file says of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// It was found in a benchmark's log, and counts only if the verifier left no file.
    Salvaged,
    /// Lines, without their files.
    Lines,
    /// The file and line of the failure.
    Place,
    /// Lines, with their functions.
    Functions,
    Log,
}

/// What a file says about a task without giving a verdict: coverage, standard error, or the record
/// of a job.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Companion {
    /// The result file that it belongs to, if that is not one beside it.
    pub result_file: Option<String>,
    /// Whether some execution gets there, by the file as the verifier spelled it and the line.
    pub reach: BTreeMap<String, BTreeMap<u32, bool>>,
    /// The lines that have code which no execution gets to, whatever else they have.
    pub missed: BTreeMap<String, BTreeSet<u32>>,
    pub premises: Premises,
    pub job: Option<Job>,
    pub compiled: Option<Arc<Compiled>>,
    /// The files of the sources that went into the program, headers included where they are known.
    pub inputs: Vec<String>,
    /// Where the compiler looked for headers, in its order and as the command spelled them.
    pub include_folders: Vec<String>,
}

/// How a verifier was run, and how that ended.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Job {
    /// The folder whose results all come from it. litani's jobs have none.
    pub folder: Option<String>,
    /// The last program of the job that we know.
    pub tool: Option<Tool>,
    /// Those that bear on the verdict, in the form that may be published.
    pub options: String,
    pub resources: Resources,
    /// Why there is no result to rely on, such as `TIMEOUT`.
    pub failure: Option<String>,
    /// Set for an exit code other than 0, which a verifier also gives for a bug.
    pub exit_error: Option<String>,
    /// The end of what a compiler printed when it failed.
    pub log_tail: Option<String>,
    /// The sources have changed since, so the result says nothing about them.
    pub is_stale: bool,
}

/// What a verifier says of the limits of its verdict.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Premises {
    /// It cut paths off at a bound, and did not test whether they go on.
    pub cuts_paths: bool,
    /// It lists an unwinding assertion, which a part of a split proof may have as its only check.
    pub checks_bounds: bool,
    /// The functions that ran as a stub or without a body.
    pub stubs: BTreeSet<String>,
    /// Its own warnings about soundness, such as of an ignored quantifier, without positions.
    pub warnings: BTreeSet<String>,
    /// The functions whose contracts it proves.
    pub proved_contracts: BTreeSet<String>,
    /// The functions whose contracts it takes on trust.
    pub used_contracts: BTreeSet<String>,
    /// The numbers that the command or the proof code gives to macros, such as an input's size.
    pub constants: BTreeMap<String, String>,
    /// A run for coverage says which statements are reached.
    pub has_coverage: bool,
    /// From an output that counts its checks and does not list them.
    pub tally: Option<CheckTally>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct CheckTally {
    pub checks: u32,
    pub unreachable: u32,
    pub covers: u32,
    pub unsatisfied_covers: u32,
}

/// What it takes, besides the steps of the traces and the explored ones, to draw an automaton.
#[derive(Debug, Default, PartialEq)]
pub struct Automaton<'a> {
    pub states: Vec<AutomatonState<'a>>,
    /// The transitions off the traces. It may repeat those on them.
    pub detours: Vec<Step<'a>>,
}

#[derive(Debug, Default, PartialEq)]
pub struct AutomatonState<'a> {
    pub name: Cow<'a, str>,
    pub is_entry: bool,
    pub is_sink: bool,
    pub is_goal: bool,
    pub invariant: Option<SharedText<'a>>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Header {
    /// The name of the task, if the file gives one, as it must when it holds several.
    pub task: Option<String>,
    pub producer: Option<String>,
    /// Set by the readers of the formats that only one verifier writes.
    pub tool: Option<Tool>,
    pub specification: Property,
    pub entry_function: Option<String>,
    /// The harness that it is about, from a verifier that runs many of one program.
    pub harness: Option<String>,
    /// Functions that the specification watches.
    pub model_functions: Vec<String>,
    pub program_file: Option<String>,
    /// The files that the verifier says it compiled, perhaps without their folders.
    pub compiled_files: Vec<String>,
    /// SHA-1 or SHA-256 of the program file, in hex.
    pub program_hash: Option<String>,
    pub architecture: Option<String>,
    /// The verifier has already applied `#line` directives.
    pub lines_are_mapped: bool,
    /// The format has one file for a whole run, so two files in a folder may be two tasks.
    pub is_named_by_file: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Invariant {
    /// The function whose variables it uses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    pub text: String,
}

/// An invariant, with when it is meant to hold.
#[derive(Debug, PartialEq)]
pub struct Claim {
    pub kind: ClaimKind,
    pub line: Option<u32>,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClaimKind {
    /// Whenever a loop's condition is about to be tested.
    Loop,
    /// Whenever a statement is about to run.
    Location,
    /// In one state of an automaton, of which a line may have several.
    State,
}

impl Invariant {
    pub fn claim(&self, kind: ClaimKind) -> Claim {
        Claim { kind, line: self.line, text: self.text.clone() }
    }
}

impl VerifierOutput<'_> {
    /// Ends the trace at `address` with the site that its log gives, unless it states one itself.
    pub fn with_logged_site(mut self, address: &TraceAddress) -> Self {
        let (Some(site), Some(trace)) = (&address.logged_site, self.traces.get_mut(address.index))
        else {
            return self;
        };
        if !trace.states_site() {
            let file = site.file.clone().map(|file| {
                self.files.push(file);
                self.files.len() as u32 - 1
            });
            trace.state_site(file, site.line);
        }
        self
    }
}

impl Premises {
    /// Adds what another output says of the same task.
    pub fn add(&mut self, other: &Self) {
        self.cuts_paths |= other.cuts_paths;
        self.checks_bounds |= other.checks_bounds;
        self.has_coverage |= other.has_coverage;
        self.stubs.extend(other.stubs.iter().cloned());
        self.warnings.extend(other.warnings.iter().cloned());
        self.proved_contracts.extend(other.proved_contracts.iter().cloned());
        self.used_contracts.extend(other.used_contracts.iter().cloned());
        self.constants.extend(other.constants.clone());
        self.tally = self.tally.max(other.tally);
    }
}

impl Header {
    /// Whether a check that passes is also reached, since the verifier calls the others unreachable.
    pub fn tells_reach(&self) -> bool {
        self.tool == Some(Tool::Kani)
    }

    /// Whether the program may have more files, so that other tasks end in the same one.
    pub fn names_last_file_only(&self) -> bool {
        self.tool == Some(Tool::Esbmc)
    }

    /// Witnesses also say `UNUSED`, or give all zeros.
    pub fn real_program_hash(&self) -> Option<&str> {
        self.program_hash.as_deref().filter(|hash| {
            matches!(hash.len(), 40 | 64)
                && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
                && hash.bytes().any(|byte| byte != b'0')
        })
    }
}

/// How many of a proof's invariants a snapshot keeps.
pub const MAX_INVARIANTS: usize = 40;
