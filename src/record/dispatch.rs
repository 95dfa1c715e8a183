//! Before version 6.9, CBMC lists the targets of a function pointer in an order that even an edited
//! comment can change. So a digest takes the instructions of such a call in an order of its own.
//!
//! ```text
//!    IF callback = address_of(send) THEN GOTO 1
//!    IF callback = address_of(drop) THEN GOTO 2
//!    ASSERT false // dereferenced function pointer must be one of [send, drop]
//!    ASSUME false
//! 1: CALL send()
//!    GOTO 3
//! 2: CALL drop()
//! 3: …
//! ```

use std::ops::Range;

/// A call through a pointer that has several targets.
pub struct Dispatch {
    /// Where its assertion is among the function's instructions.
    assertion: usize,
    targets: usize,
}

impl Dispatch {
    /// `None` if `instruction`, which is at `index`, is not the assertion of such a call.
    pub fn at(index: usize, instruction: &str) -> Option<Self> {
        let (_, list) =
            instruction.split_once("// dereferenced function pointer must be one of [")?;
        Some(Self { assertion: index, targets: list.split(", ").count() })
    }

    fn range(&self, instructions: &[&str]) -> Option<Range<usize>> {
        let is_test = |index: &usize| split_label(instructions[*index]).1.starts_with("IF ");
        let start = (0..self.assertion).rev().filter(is_test).nth(self.targets - 1)?;
        let rest = &instructions[self.assertion..];
        let end_label = rest.iter().find_map(|line| line.strip_prefix("GOTO "))?;
        let length = rest.iter().position(|line| split_label(line).0 == Some(end_label))?;
        Some(start..self.assertion + length)
    }
}

/// Sorts the instructions of each of the `dispatches`, and leaves out the jumps among them.
pub fn sort(dispatches: &[Dispatch], instructions: &mut Vec<&str>) {
    let ranges: Vec<Range<usize>> =
        dispatches.iter().filter_map(|dispatch| dispatch.range(instructions)).collect();
    // Going backwards keeps the earlier ranges true.
    let mut done = instructions.len();
    for range in ranges.into_iter().rev() {
        if range.end > done {
            continue;
        }
        done = range.start;
        let own = instructions[range.clone()].iter().map(|line| without_jumps(line));
        let mut own: Vec<&str> = own.filter(|line| !line.starts_with("GOTO ")).collect();
        own.sort_unstable();
        // Other code may jump to the call.
        let label = split_label(instructions[range.start]).0;
        instructions.splice(range, label.into_iter().chain(own));
    }
}

fn split_label(instruction: &str) -> (Option<&str>, &str) {
    match instruction.split_once(": ") {
        Some((label, rest)) if label.parse::<u32>().is_ok() => (Some(label), rest),
        _ => (None, instruction),
    }
}

fn without_jumps(instruction: &str) -> &str {
    let (_, text) = split_label(instruction);
    text.rsplit_once(" THEN GOTO ").map_or(text, |(test, _)| test)
}
