//! The `#define`, `#if` and `#pragma` lines of one file, whatever the build makes of them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::source::c::tokens::{self, TokenKind};

#[derive(Default)]
pub struct Directives {
    /// Each name's `#define` and `#undef` lines, in order.
    pub macros: FxHashMap<String, Vec<Macro>>,
    /// In the order of their directives.
    pub arms: Vec<Arm>,
    /// Those that are addressed to a verifier, each with its offset.
    pub pragmas: Vec<(usize, String)>,
    /// Each entry has an offset, and the innermost arm of an `#if` from there on.
    innermost: Vec<(usize, Option<usize>)>,
}

pub struct Macro {
    pub offset: usize,
    pub parameters: Option<Vec<String>>,
    /// An `#undef` has none.
    pub replacement: Option<Vec<String>>,
    /// The replacement as it is written.
    pub text: Range<usize>,
    pub arm: Option<usize>,
}

/// From an `#if`, `#elif` or `#else` to the next such line.
pub struct Arm {
    /// `#ifdef X` reads as `defined X`, and `#else` as `1`.
    pub condition: Vec<String>,
    pub range: Range<usize>,
    /// The arm before it in its `#if`.
    pub previous: Option<usize>,
    pub parent: Option<usize>,
}

impl Directives {
    pub fn of(text: &str) -> Self {
        let mut directives = Self::default();
        let mut current: Option<usize> = None;
        for token in tokens::tokens(text).filter(|token| token.kind == TokenKind::Directive) {
            let (line, start) = (&token.text[1..], token.offset);
            let words = words_of(line);
            let Some((keyword, rest)) = words.split_first() else { continue };
            match keyword.as_str() {
                "define" | "undef" => directives.add_macro(line, start + 1, current),
                "pragma" if rest.first().is_some_and(|tool| tool == "CPROVER") => {
                    directives.pragmas.push((start, rest.join(" ")));
                }
                "if" | "ifdef" | "ifndef" => {
                    current =
                        Some(directives.open(keyword, rest, start..text.len(), current, None));
                }
                "elif" | "else" | "endif" => {
                    let Some(previous) = current else { continue };
                    directives.arms[previous].range.end = start;
                    current = directives.arms[previous].parent;
                    if keyword == "endif" {
                        directives.innermost.push((start, current));
                    } else {
                        let range = start..text.len();
                        current =
                            Some(directives.open(keyword, rest, range, current, Some(previous)));
                    }
                }
                _ => {}
            }
        }
        directives
    }

    pub fn arm_at(&self, offset: usize) -> Option<usize> {
        let after = self.innermost.partition_point(|(start, _)| *start <= offset);
        self.innermost[after.checked_sub(1)?].1
    }

    /// The numbers of the arms that start in `range`.
    pub fn arms_in(&self, range: &Range<usize>) -> Range<usize> {
        let before = |offset| self.arms.partition_point(|arm| arm.range.start < offset);
        before(range.start)..before(range.end)
    }

    fn open(
        &mut self,
        keyword: &str,
        rest: &[String],
        range: Range<usize>,
        parent: Option<usize>,
        previous: Option<usize>,
    ) -> usize {
        let prefix: &[&str] = match keyword {
            "ifdef" => &["defined"],
            "ifndef" => &["!", "defined"],
            "else" => &["1"],
            _ => &[],
        };
        let condition = prefix.iter().map(|word| (*word).to_owned()).chain(rest.to_vec()).collect();
        let number = self.arms.len();
        self.innermost.push((range.start, Some(number)));
        self.arms.push(Arm { condition, range, previous, parent });
        number
    }

    /// `line` starts after the `#`, at `offset`.
    fn add_macro(&mut self, line: &str, offset: usize, arm: Option<usize>) {
        let mut words = tokens::tokens(line);
        let (Some(keyword), Some(name)) = (words.next(), words.next()) else { return };
        let mut start = name.offset + name.text.len();
        let mut parameters = None;
        // Only a parenthesis right after the name opens a list of parameters.
        if let Some((list, _)) =
            line[start..].strip_prefix('(').and_then(|rest| rest.split_once(')'))
        {
            let names = list.split(',').map(tokens::split).filter_map(|words| match words[..] {
                ["..."] => Some("__VA_ARGS__".to_owned()),
                _ => words.first().map(|name| (*name).to_owned()),
            });
            parameters = Some(names.collect());
            start += list.len() + 2;
        }
        self.macros.entry(name.text.to_owned()).or_default().push(Macro {
            offset,
            parameters,
            replacement: (keyword.text == "define").then(|| words_of(&line[start..])),
            text: offset + start..offset + line.len(),
            arm,
        });
    }
}

/// The lexer would take a `#` at the start of a continued line for another directive.
fn words_of(text: &str) -> Vec<String> {
    let joined = format!("_ {}", text.replace("\\\r\n", " ").replace("\\\n", " "));
    tokens::tokens(&joined).skip(1).map(|token| token.text.to_owned()).collect()
}
