//! What an execution did, from the probe's events and AddressSanitizer's reports. What the
//! program prints is never read, so it can neither fake a violation nor get into a report.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::build_dir::TEST;
use super::case::StatementLines;
use super::symbols::{Frame, Symbols};
use super::verdict::Blocked;
use crate::model::property::Property;
use crate::model::replay::ReplayObstacle;
use crate::process::End;

const MAX_FAULTS: usize = 1000;
/// The probe's words: its own two, and UndefinedBehaviorSanitizer's.
const PROBE_FAULTS: [(&str, Property, &str); 7] = [
    ("error", Property::UnreachCall, "a call of the error function"),
    ("assert", Property::UnreachCall, FAILED_ASSERTION),
    ("signed-integer-overflow", Property::NoOverflow, "a signed integer overflow"),
    ("invalid-shift-base", Property::NoOverflow, "a shift that overflows"),
    ("invalid-shift-exponent", Property::DefBehavior, "a shift by too many bits"),
    ("integer-divide-by-zero", Property::NoDivisionByZero, "a division by zero"),
    ("out-of-bounds-index", Property::ValidDeref, "an index out of bounds"),
];
/// What the first line of one of AddressSanitizer's reports holds.
const ADDRESS_FAULTS: [(&str, Property, &str); 12] = [
    ("attempting double-free", Property::ValidFree, "a double free"),
    ("attempting free", Property::ValidFree, "a free of what was not allocated"),
    ("heap-use-after-free", Property::ValidDeref, "a use after free"),
    ("stack-use-after-", Property::ValidDeref, "a use of a variable after its end"),
    ("heap-buffer-overflow", Property::ValidDeref, "an access outside a heap block"),
    ("-buffer-overflow", Property::ValidDeref, "an access outside a variable"),
    ("-buffer-underflow", Property::ValidDeref, "an access outside a variable"),
    ("negative-size-param", Property::ValidDeref, "an access with a negative size"),
    ("unknown-crash", Property::ValidDeref, "an invalid access"),
    ("SEGV on unknown address", Property::ValidDeref, "an access through a null or wild pointer"),
    ("Direct leak of", Property::ValidMemtrack, LEAK),
    ("Indirect leak of", Property::ValidMemtrack, LEAK),
];
pub const FAILED_ASSERTION: &str = "a failed assertion";
const LEAK: &str = "a leak of the block allocated";
const SANITIZER_FAILURES: [&str; 3] =
    ["has encountered a fatal error", "Shadow memory range", "ReserveShadowMemoryRange failed"];
const OUT_OF_MEMORY: [&str; 3] =
    ["rss limit exhausted", "allocation-size-too-big", "out-of-memory"];

pub struct Execution {
    pub end: End,
    pub is_out_of_memory: bool,
    /// The compiler evaluates the last argument of a call first.
    pub is_right_to_left: bool,
    pub calls: Vec<AnsweredCall>,
    pub faults: Vec<Fault>,
    /// The stack of the assumption that did not hold, and so ended the test.
    pub failed_assumption: Option<Vec<Frame>>,
}

/// A call that the harness answered.
pub struct AnsweredCall {
    pub function: String,
    pub place: Option<StatementLines>,
    pub address: u64,
}

pub struct Fault {
    pub property: Property,
    /// Such as `a double free`.
    pub what: &'static str,
    /// The program's own frames, innermost first.
    pub stack: Vec<Frame>,
}

impl Execution {
    pub fn read(end: End, events: &Path, reports: &Path, symbols: &Symbols<'_>) -> Result<Self> {
        let mut execution = Self {
            end,
            is_out_of_memory: false,
            is_right_to_left: false,
            calls: Vec::new(),
            faults: Vec::new(),
            failed_assumption: None,
        };
        text_of(events).lines().for_each(|line| execution.add_event(line, symbols));
        let mut files: Vec<_> = fs::read_dir(reports)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect();
        files.sort();
        for report in files.iter().take(MAX_FAULTS).map(|file| text_of(file)) {
            execution.is_out_of_memory |= OUT_OF_MEMORY.iter().any(|words| report.contains(words));
            execution.add_reports(&report, symbols);
            if execution.faults.is_empty()
                && SANITIZER_FAILURES.iter().any(|words| report.contains(words))
            {
                let detail = "The sanitizer cannot work on this machine. It needs unlimited address space, and ptrace to find leaks.";
                return Err(Blocked::new(ReplayObstacle::NoSanitizer, detail).into());
            }
        }
        Ok(execution)
    }

    fn add_event(&mut self, line: &str, symbols: &Symbols<'_>) {
        let mut words = line.split(' ');
        let kind = words.next().unwrap_or_default();
        let addresses: Vec<u64> =
            words.filter_map(|word| u64::from_str_radix(word, 16).ok()).collect();
        self.is_right_to_left |= kind == "right-to-left";
        if let ("call", [function, caller]) = (kind, &addresses[..]) {
            let frame = symbols.frames(*caller).into_iter().next();
            self.calls.extend(symbols.name(*function).map(|name| AnsweredCall {
                function: name.trim_start_matches("__wrap_").to_owned(),
                address: *caller,
                place: frame.map(|frame| frame.place),
            }));
        } else if kind == "assume" {
            self.failed_assumption = Some(symbols.stack(&addresses));
        } else if let Some(known) = PROBE_FAULTS.iter().find(|(word, ..)| *word == kind) {
            self.add_fault(known, &addresses, symbols);
        }
    }

    fn add_reports(&mut self, text: &str, symbols: &Symbols<'_>) {
        let mut lines = text.lines().map(str::trim_start);
        while let Some(line) = lines.next() {
            let is_heading = line.contains("ERROR: AddressSanitizer") || line.contains(" leak of ");
            let Some(known) =
                ADDRESS_FAULTS.iter().find(|(words, ..)| is_heading && line.contains(words))
            else {
                continue;
            };
            let is_frame = |line: &&str| line.starts_with('#');
            let frames: Vec<&str> =
                lines.by_ref().skip_while(|line| !is_frame(line)).take_while(is_frame).collect();
            // The C library keeps buffers of its own to the end.
            if known.2 == LEAK
                && !frames.get(1).is_some_and(|frame| frame.contains(&format!("/{TEST}+0x")))
            {
                continue;
            }
            let address = |frame: &&str| {
                u64::from_str_radix(frame.split(' ').nth(1)?.strip_prefix("0x")?, 16).ok()
            };
            self.add_fault(known, &frames.iter().filter_map(address).collect::<Vec<_>>(), symbols);
        }
    }

    fn add_fault(
        &mut self,
        known: &(&str, Property, &'static str),
        stack: &[u64],
        symbols: &Symbols<'_>,
    ) {
        if self.faults.len() < MAX_FAULTS {
            let stack = symbols.stack(stack);
            self.faults.push(Fault { property: known.1.clone(), what: known.2, stack });
        }
    }
}

/// The program may have removed the file, or put a pipe in its place.
fn text_of(file: &Path) -> String {
    let is_plain = fs::symlink_metadata(file).is_ok_and(|metadata| metadata.is_file());
    let bytes = is_plain.then(|| fs::read(file).ok()).flatten().unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}
