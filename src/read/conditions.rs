//! The assumption automaton that a conditional model checker writes when it gives up.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::FxHashMap;

use super::format::is_prose;
use crate::model::digest;

pub const VERIFIED: &str = "__TRUE";
pub const UNVERIFIED: &str = "__FALSE";

#[derive(Default)]
pub struct Conditions<'a> {
    pub initial: &'a str,
    /// Without the transitions that an earlier one always takes the place of.
    pub states: FxHashMap<&'a str, Vec<Transition<'a>>>,
}

pub struct Transition<'a> {
    /// The source text of the operation, with a branch's in brackets. `None` takes any operation.
    pub operation: Option<String>,
    /// It also depends on the automaton's own variables.
    pub is_guarded: bool,
    pub assumption: Option<String>,
    pub target: &'a str,
}

impl Conditions<'_> {
    /// A hash of all states and transitions.
    pub fn digest(&self) -> String {
        let mut parts = vec![self.initial];
        for (state, transitions) in self.states.iter().collect::<BTreeMap<_, _>>() {
            for transition in transitions {
                let [operation, assumption] = [&transition.operation, &transition.assumption]
                    .map(|text| text.as_deref().unwrap_or("TRUE"));
                let action = if transition.is_guarded { "DO" } else { "GOTO" };
                parts.extend([*state, operation, assumption, action, transition.target]);
            }
        }
        digest::sha256_of(parts)
    }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
}

/// A specification is an automaton too, but has neither this name nor these states.
pub fn recognizes(name: &str, start: &str) -> bool {
    let mut parser = Parser { text: start, rest: start };
    let words = [(); 3].map(|()| parser.word().ok().flatten().unwrap_or_default());
    let has_end_states =
        || [VERIFIED, UNVERIFIED].iter().any(|state| start.contains(&format!("STATE {state}")));
    !is_prose(name)
        && matches!(words, ["OBSERVER" | "CONTROL", "AUTOMATON", title] if title == "AssumptionAutomaton" || has_end_states())
}

pub fn read(text: &str) -> Result<Conditions<'_>> {
    let mut parser = Parser { text, rest: text };
    parser.automaton().with_context(|| {
        let line = parser.text[..text.len() - parser.rest.len()].matches('\n').count() + 1;
        format!("the assumption automaton is damaged at line {line}; run the verifier again or remove the file")
    })
}

impl<'a> Parser<'a> {
    fn automaton(&mut self) -> Result<Conditions<'a>> {
        let mut conditions = Conditions::default();
        let mut state = None;
        while self.next()? != "AUTOMATON" {}
        self.next()?;
        loop {
            match self.next()? {
                "END" => break,
                "STATE" => {
                    let head = self.until(":")?;
                    let name = *head.last().context("a state has no name")?;
                    conditions.states.entry(name).or_default();
                    state = Some((name, !head.contains(&"USEALL")));
                }
                "INITIAL" => conditions.initial = self.until(";")?.pop().unwrap_or_default(),
                "LOCAL" => drop(self.until(";")?),
                first => {
                    let (name, takes_first) = state.context("a transition is outside any state")?;
                    let transition = transition(&[vec![first], self.until(";")?].concat())?;
                    let known = conditions.states.entry(name).or_default();
                    let is_catch_all = |transition: &Transition<'_>| {
                        transition.operation.is_none() && !transition.is_guarded
                    };
                    if !(takes_first && known.last().is_some_and(is_catch_all)) {
                        known.push(transition);
                    }
                }
            }
        }
        ensure!(!conditions.initial.is_empty(), "it has no initial state");
        Ok(conditions)
    }

    fn until(&mut self, end: &str) -> Result<Vec<&'a str>> {
        let mut words = Vec::new();
        loop {
            match self.next()? {
                word if word == end => return Ok(words),
                word => words.push(word),
            }
        }
    }

    fn next(&mut self) -> Result<&'a str> {
        self.word()?.context("it ends before END AUTOMATON")
    }

    /// A name, a string, a block in braces or a sign.
    fn word(&mut self) -> Result<Option<&'a str>> {
        loop {
            self.rest = self.rest.trim_start();
            self.rest = match self.rest.as_bytes() {
                [b'/', b'/', ..] => self.rest.split_once('\n').unwrap_or_default().1,
                [b'/', b'*', ..] => self.rest[2..].split_once("*/").unwrap_or_default().1,
                _ => break,
            };
        }
        let is_in_name = |sign: char| sign.is_ascii_alphanumeric() || sign == '_';
        let length = match self.rest.chars().next() {
            None => return Ok(None),
            Some('"') => string_length(self.rest).context("a string is not closed")?,
            Some('{') => block_length(self.rest).context("a brace is not closed")?,
            Some(first) if is_in_name(first) => {
                self.rest.find(|sign| !is_in_name(sign)).unwrap_or(self.rest.len())
            }
            Some(_) if self.rest.starts_with("->") => 2,
            Some(first) => first.len_utf8(),
        };
        let (word, rest) = self.rest.split_at(length);
        self.rest = rest;
        Ok(Some(word))
    }
}

fn transition<'a>(words: &[&'a str]) -> Result<Transition<'a>> {
    let arrow = words.iter().position(|word| *word == "->").context("a transition has no `->`")?;
    let (trigger, effect) = words.split_at(arrow);
    let [.., "GOTO", target] = effect else {
        bail!("a transition does not end in GOTO and a state")
    };
    let inside = |words: &[&'a str], keyword, marks: [char; 2]| {
        let word = words.windows(2).find(|pair| pair[0] == keyword)?[1];
        word.strip_prefix(marks[0])?.strip_suffix(marks[1])
    };
    let assumption =
        inside(effect, "ASSUME", ['{', '}']).map(|text| text.trim().trim_end_matches(';'));
    Ok(Transition {
        operation: inside(trigger, "MATCH", ['"', '"']).map(unescaped),
        is_guarded: !matches!(trigger, ["TRUE"] | ["MATCH", _]),
        // What is verified only where `false` holds is not verified.
        target: if matches!(assumption, Some("false" | "0")) { UNVERIFIED } else { target },
        assumption: assumption
            .filter(|text| !matches!(*text, "" | "true" | "1" | "false" | "0"))
            .map(unescaped),
    })
}

fn string_length(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    let end = text.bytes().skip(1).position(|byte| {
        let ends = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        ends
    })?;
    Some(end + 2)
}

fn block_length(text: &str) -> Option<usize> {
    let mut depth = 0;
    let end = text.bytes().position(|byte| {
        depth += i64::from(byte == b'{') - i64::from(byte == b'}');
        depth == 0
    })?;
    Some(end + 1)
}

/// The text without its escapes, on one line.
fn unescaped(text: &str) -> String {
    let mut characters = text.chars();
    let plain = std::iter::from_fn(|| match characters.next()? {
        '\\' => characters.next().map(|sign| if matches!(sign, 'n' | 'r') { ' ' } else { sign }),
        other => Some(other),
    });
    plain.collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}
