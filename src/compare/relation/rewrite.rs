//! The ways in which a statement can be rewritten and stay the same statement.

use rustc_hash::FxHashMap;

use super::Matcher;
use super::placement;
use crate::model::description::{Anchor, Context};
use crate::source::c::tokens::{self, is_identifier, is_member};
use crate::source::c::{canonical, known_functions};

/// Whether two texts differ only by names that were really changed, and not merely swapped for
/// others.
pub fn is_renaming(matcher: &Matcher<'_>, old: (&Anchor, &str), new: (&Anchor, &str)) -> bool {
    let contexts = old.0.context.as_ref().zip(new.0.context.as_ref());
    contexts.is_some_and(|contexts| {
        renames(matcher, contexts, &tokens::split(old.1), &tokens::split(new.1))
    })
}

fn renames(
    matcher: &Matcher<'_>,
    (before, after): (&Context, &Context),
    old: &[&str],
    new: &[&str],
) -> bool {
    let place =
        |context: &Context, name: &str| context.locals.iter().position(|local| local == name);
    let (mut forward, mut backward) = (FxHashMap::default(), FxHashMap::default());
    let mut globals = FxHashMap::default();
    let mut is_renamed = |index: usize| {
        let (a, b) = (old[index], new[index]);
        if !is_identifier(a) || !is_identifier(b) {
            return a == b;
        }
        match place(before, a) {
            Some(declared) if !is_member(old, index) => {
                let took_its_place =
                    place(after, b) == Some(declared) && before.locals.len() == after.locals.len();
                let is_fresh = place(after, a).is_none()
                    && place(after, b).is_some()
                    && place(before, b).is_none();
                let is_consistent =
                    *forward.entry(a).or_insert(b) == b && *backward.entry(b).or_insert(a) == a;
                is_consistent && (a == b || took_its_place || is_fresh)
            }
            _ => a == b || matcher.is_renamed(a, b) && *globals.entry(a).or_insert(b) == b,
        }
    };
    old.len() == new.len() && (0..old.len()).all(&mut is_renamed)
}

/// Whether both compute the same thing, and differ only in spelling or in where the value goes.
pub fn has_same_core(matcher: &Matcher<'_>, old: &Anchor, new: &Anchor) -> bool {
    let (a, b) = (tokens::split(&old.text), tokens::split(&new.text));
    let contexts = old.context.as_ref().zip(new.context.as_ref());
    contexts.is_some_and(|contexts| renames(matcher, contexts, core(&a), core(&b)))
        || canonical::form(&a) == canonical::form(&b)
        || canonical::form(core(&a)) == canonical::form(core(&b))
        || is_resized(&a, &b)
}

/// An allocation leaks whatever its size, and nothing in a constant size can fail.
fn is_resized<'t>(old: &[&'t str], new: &[&'t str]) -> bool {
    let around_size = |words: &[&'t str]| {
        let open = words.iter().position(|word| known_functions::allocates(word))? + 1;
        let close = tokens::closing_bracket(words, open)?;
        let is_number = |word: &&str| word.starts_with(|first: char| first.is_ascii_digit());
        let is_constant = words[open..close]
            .iter()
            .all(|word| is_number(word) || matches!(*word, "(" | "," | "*" | "+"));
        is_constant.then(|| [&words[..open], &words[close..]].concat())
    };
    around_size(old).is_some_and(|rest| Some(rest) == around_size(new))
}

/// The statement without `return`, or without the plain variable that it assigns.
fn core<'a, 't>(words: &'a [&'t str]) -> &'a [&'t str] {
    match words {
        ["return", value @ ..] | [_, "=", value @ ..] => tokens::unparenthesized(value),
        whole => whole,
    }
}

/// Whether `flat` gave way to a call, and went into the helper. `nested` is that call, any calls
/// below it, and the statement. The same test serves for inlining.
pub fn is_moved_into_helper(flat: &Anchor, nested: &[&Anchor], is_goal: bool) -> bool {
    let [call, .., moved] = nested else { return false };
    let (Some(with_statement), Some(with_call), Some(helper)) =
        (&flat.context, &call.context, &moved.context)
    else {
        return false;
    };
    // If the statement is still where it was, it was copied and not moved.
    if !placement::is_rarer_in(with_statement, with_call)
        || !placement::is_rarer_in(with_call, with_statement)
    {
        return false;
    }
    let call_words = tokens::split(&call.text);
    let (inner, outer) = (tokens::split(&moved.text), tokens::split(&flat.text));
    let fits = |host_locals: &[String]| {
        let arguments = tokens::arguments(&call_words, &moved.function).unwrap_or_default();
        Template { helper, host_locals, arguments }.fits(&inner, &outer)
    };
    // Statements that differ only in their variables may move together. The arguments tell them
    // apart.
    placement::gave_way(with_statement, with_call, helper)
        && (!is_goal || fits(&with_statement.locals))
        || nested.len() == 2
            && placement::is_same_literal_twin(with_statement, with_call)
            && placement::is_same_literal_twin(with_statement, helper)
            && fits(&[])
}

/// A helper's statement, in which a parameter stands for its argument and any local for a local.
struct Template<'a> {
    helper: &'a Context,
    host_locals: &'a [String],
    arguments: Vec<&'a [&'a str]>,
}

impl Template<'_> {
    fn fits(&self, inner: &[&str], outer: &[&str]) -> bool {
        let is_whole =
            |pattern: &[&str], text: &[&str]| self.length_at(pattern, text) == Some(text.len());
        // The value that a helper returns may be a part of the statement that called it.
        let is_part = || {
            inner[0] == "return"
                && core(inner).len() > 1
                && (0..outer.len())
                    .any(|start| self.length_at(core(inner), &outer[start..]).is_some())
        };
        !inner.is_empty()
            && (is_whole(inner, outer) || is_whole(core(inner), core(outer)) || is_part())
    }

    /// How many tokens at the start of `text` fit `pattern`.
    fn length_at(&self, pattern: &[&str], text: &[&str]) -> Option<usize> {
        let mut bound = FxHashMap::default();
        let (mut index, mut rest) = (0, text);
        while let Some(word) = pattern.get(index) {
            let local = |at: usize| {
                if is_member(pattern, at) {
                    return None;
                }
                self.helper.locals.iter().position(|local| Some(&local.as_str()) == pattern.get(at))
            };
            let argument = |at: usize| {
                local(at)
                    .filter(|number| *number < self.helper.parameters)
                    .and_then(|number| self.arguments.get(number).copied())
            };
            // What was passed by address is `*p` and `p->x` in the helper, and `v` and `v.x`
            // outside.
            let by_address = |at: usize| {
                argument(at)?.strip_prefix(&["&"]).filter(|variable| rest.starts_with(variable))
            };
            let (used, length) = if *word == "*"
                && let Some(variable) = by_address(index + 1)
            {
                (2, variable.len())
            } else if let Some(variable) = by_address(index).filter(|variable| {
                pattern.get(index + 1) == Some(&"->") && rest.get(variable.len()) == Some(&".")
            }) {
                (2, variable.len() + 1)
            } else if let Some(length) =
                argument(index).and_then(|argument| length_of(argument, rest))
            {
                (1, length)
            } else if local(index).is_some() {
                let name = rest
                    .first()
                    .filter(|name| self.host_locals.iter().any(|local| local == *name))?;
                (*bound.entry(*word).or_insert(*name) == *name).then_some((1, 1))?
            } else {
                (rest.first() == Some(word)).then_some((1, 1))?
            };
            (index, rest) = (index + used, &rest[length..]);
        }
        Some(text.len() - rest.len())
    }
}

/// How many tokens at the start of `text` are `argument`, with or without parentheses.
fn length_of(argument: &[&str], text: &[&str]) -> Option<usize> {
    let is_enclosed = text.first() == Some(&"(")
        && text[1..].starts_with(argument)
        && text.get(argument.len() + 1) == Some(&")");
    if is_enclosed {
        Some(argument.len() + 2)
    } else {
        text.starts_with(argument).then_some(argument.len())
    }
}
