//! From a violation sequence's waypoints to a trace.

use std::borrow::Cow;

use anyhow::{Result, ensure};

use super::calls::{self, Mention, Mentioned};
use super::schema::{Waypoint, position, text};
use crate::model::output::Header;
use crate::model::property::Property;
use crate::model::trace::{Calls, Hint, HintLevel, Step, Trace};
use crate::model::value::Assumption;
use crate::read::numbering::{Files, Threads};
use crate::read::origin::Origin;

#[derive(Default)]
pub struct Sequence<'a> {
    /// Their threads are not numbered yet.
    steps: Vec<Step<'a>>,
    files: Files,
    mentions: Vec<Mention>,
    has_cycle: bool,
    /// It says `content: []`, or has its target in line 0. A file that was cut short does neither.
    pub states_no_place: bool,
}

impl<'a> Sequence<'a> {
    pub fn add(&mut self, waypoint: Waypoint<'a>) {
        let action = text(&waypoint.action);
        if action == Some("avoid") {
            return;
        }
        let location = waypoint.location.unwrap_or_default();
        let column = position(&location.column);
        let mut step = Step {
            file: text(&location.file_name).map(|name| self.files.number(name)),
            line: position(&location.line),
            thread: text(&waypoint.thread_id).and_then(|id| id.parse().ok()).unwrap_or(0),
            scope: location
                .function
                .map(|name| uncloned(name.0))
                .filter(|name| !name.is_empty())
                .map(Into::into),
            loop_head: action == Some("cycle") && !std::mem::replace(&mut self.has_cycle, true),
            ..Step::default()
        };
        let value =
            waypoint.constraint.and_then(|constraint| constraint.value).map(|value| value.0);
        let mut mention =
            |what| self.mentions.push(Mention { step: self.steps.len(), column, what });
        match text(&waypoint.r#type).unwrap_or_default() {
            "assumption" => {
                step.assumption = value
                    .filter(|text| !matches!(text.trim(), "" | "1" | "true"))
                    .map(facts)
                    .map(Assumption::Text)
                    .map(Box::new);
                step.assumes_before = step.assumption.is_some();
            }
            "branching" => {
                step.branch =
                    value.as_ref().and_then(|text| text.to_ascii_lowercase().parse().ok());
                match value {
                    _ if step.branch.is_some() => mention(Mentioned::Condition),
                    Some(label) if label == "default" => step.hints.push(detail(label)),
                    Some(label) => step.hints.push(detail(format!("case {label}").into())),
                    None => mention(Mentioned::Condition),
                }
            }
            "function_enter" => mention(Mentioned::Call),
            "function_return" => {
                // Version 0.1 calls it `\return`.
                let renamed = |text: Cow<'a, str>| match text.contains("\\return") {
                    true => text.replace("\\return", "\\result").into(),
                    false => text,
                };
                step.assumption = value.map(renamed).map(facts).map(Assumption::Text).map(Box::new);
                mention(Mentioned::Return);
            }
            "target" => {
                step.is_violation = true;
                self.states_no_place |= text(&location.line) == Some("0");
            }
            _ => {}
        }
        self.steps.push(step);
    }

    /// `files` are those of the whole witness.
    pub fn into_trace(
        mut self,
        files: &mut Files,
        header: &Header,
        origin: Origin<'_>,
    ) -> Result<Trace<'a>> {
        let has_target = self.steps.iter().any(|step| step.is_violation && step.line.is_some());
        ensure!(
            has_target || self.has_cycle || self.states_no_place,
            "a violation sequence with neither a target line nor a cycle; the witness is cut short or damaged, so run the verifier again"
        );
        calls::look_up(&self.mentions, &mut self.steps, &self.files.names, header, origin);
        let numbers: Vec<u32> = self.files.names.iter().map(|name| files.number(name)).collect();
        let mut threads = Threads::default();
        for step in &mut self.steps {
            step.file = step.file.map(|file| numbers[file as usize]);
            step.thread = threads.number(step.thread.into());
            step.starts_thread = step.starts_thread.map(|child| threads.number(child.into()));
        }
        Ok(Trace {
            steps: self.steps,
            property: if self.has_cycle && !has_target {
                Property::Termination
            } else {
                Property::Unknown
            },
            calls: Calls::None,
            ..Trace::default()
        })
    }
}

pub fn detail(text: Cow<'_, str>) -> Hint<'_> {
    Hint { level: HintLevel::Detail, text }
}

/// `(a == 1) && (b == 2)` as GraphML has it: `a == 1; b == 2`.
fn facts(condition: Cow<'_, str>) -> Cow<'_, str> {
    if !condition.contains(['(', '&']) || condition.contains(['|', '?', '"', '\'']) {
        return condition;
    }
    let whole = unwrapped(&condition);
    let (mut facts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (index, byte) in whole.bytes().enumerate() {
        depth += nesting(byte);
        if depth == 0 && index >= start && whole.as_bytes()[index..].starts_with(b"&&") {
            facts.push(unwrapped(&whole[start..index]));
            start = index + 2;
        }
    }
    facts.push(unwrapped(&whole[start..]));
    facts.join("; ").into()
}

/// The text without a pair of parentheses around all of it.
fn unwrapped(expression: &str) -> &str {
    let expression = expression.trim();
    let inner = expression.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let stays_inside = |inner: &&str| {
        let deeper = |depth: i64, byte| Some(depth + nesting(byte)).filter(|depth| *depth >= 0);
        inner.bytes().try_fold(0, deeper).is_some()
    };
    inner.filter(stays_inside).map_or(expression, str::trim)
}

fn nesting(byte: u8) -> i64 {
    i64::from(byte == b'(') - i64::from(byte == b')')
}

/// CPAchecker copies a function for each thread that runs it.
fn uncloned(function: Cow<'_, str>) -> Cow<'_, str> {
    match function.split_once("__cloned_function__") {
        Some((original, _)) => original.to_owned().into(),
        None => function,
    }
}
