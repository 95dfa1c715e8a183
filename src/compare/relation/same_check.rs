//! Identity by check: the function, the kind of fault and the checked expression. The path to the
//! check is only evidence, since a solver may take another one each time.

use super::placement;
use super::{Matcher, is_renumbered};
use crate::compare::causes::Edits;
use crate::model::check::{CheckClass, FailedCheck};
use crate::model::description::{Anchor, Description};
use crate::model::text::last_name;
use crate::source::c::spelling::{self, bare};
use crate::source::c::tokens::{contains, is_identifier};

/// An edited statement keeps at least this many percent of its tokens.
const MIN_LIKENESS: usize = 50;

impl Matcher<'_> {
    /// Whether both name their checks, and these cannot be one.
    pub(super) fn are_other_checks(&self, old: &Description, new: &Description) -> bool {
        let Some((before, after)) = old.check.as_ref().zip(new.check.as_ref()) else {
            return false;
        };
        let has_new_fault = !before.faults.is_empty()
            && after.faults.iter().any(|fault| !before.faults.contains(fault));
        // Once twins come or go, their places say nothing.
        let is_other_twin = before
            .twin
            .zip(after.twin)
            .is_some_and(|(old, new)| old.count == new.count && old.index != new.index);
        has_new_fault || is_other_twin || self.is_other_subject((old, before), (new, after))
    }

    fn is_other_subject(
        &self,
        old: (&Description, &FailedCheck),
        new: (&Description, &FailedCheck),
    ) -> bool {
        let (before, after) = (bare(&old.1.subject), bare(&new.1.subject));
        if before == after || before.is_empty() || after.is_empty() {
            return false;
        }
        let (from, to) = (statement(old.0), statement(new.0));
        if old.1.class == CheckClass::Clause || new.1.class == CheckClass::Clause {
            return !self.is_respelled(old.0, new.0, (&old.1.subject, &new.1.subject));
        }
        let (has_old, had_new) = (contains(&to, &before), contains(&from, &after));
        if from != to && (has_old || had_new) {
            // One expression may have grown around the other, as `a + b` does to `a + b + 1`.
            return !contains(&before, &after) && !contains(&after, &before);
        } else if has_old && had_new {
            return true;
        }
        // If the statement is a macro, it shows neither expression. They are then different checks
        // if each has a name that the other lacks, and that was not renamed.
        let has_own_name = |own: &[&str], other: &[&str]| {
            own.iter()
                .any(|word| is_identifier(word) && !other.contains(word) && !self.is_gone(word))
        };
        from == to && has_own_name(&before, &after) && has_own_name(&after, &before)
    }

    /// Whether the `new` finding fails the check of the `old` one, whatever its path.
    pub(super) fn is_same_check(&self, old: &Description, new: &Description) -> bool {
        let (Some(check), Some(from), Some(to)) = (&new.check, old.site(), new.site()) else {
            return false;
        };
        let function = checked_function(old);
        let is_same_function = function == check.function
            || from.function == to.function
            || is_renumbered(function, &check.function)
            || self.is_renamed(function, &check.function)
            || self.new_name(function) == Some(&check.function);
        let is_of_contract =
            check.class == CheckClass::Clause && from.text.is_empty() | to.text.is_empty();
        let is_same_place = is_of_contract
            || check.is_in_library
                && old.check.as_ref().is_some_and(|known| known.subject == check.subject)
            || check.class == CheckClass::Clause && from.context.is_none() | to.context.is_none()
            || self.is_same_statement(old, new);
        (is_same_function && is_same_place || self.was_extracted(old, new))
            && !self.goes_through_added_call(old, new)
    }

    /// The name that today's sources have for a function, if it has another.
    pub fn new_name(&self, old: &str) -> Option<&str> {
        let AddedCalls::Known(edits) = self.added_calls else { return None };
        edits.renamed.get(old).map(String::as_str)
    }

    /// Whether the failing statement left its function for a new one. Kani gives no call path that
    /// would show this.
    fn was_extracted(&self, old: &Description, new: &Description) -> bool {
        let (AddedCalls::Known(edits), Some(from), Some(to)) =
            (self.added_calls, old.site(), new.site())
        else {
            return false;
        };
        let mut removed = edits.removed.get(checked_function(old)).into_iter().flatten();
        !from.text.is_empty()
            && from.text == to.text
            && self.is_added(last_name(checked_function(new)))
            && removed.any(|lines| lines.contains(&from.line))
    }

    fn is_same_statement(&self, old: &Description, new: &Description) -> bool {
        let Some((from, to)) = old.site().zip(new.site()) else { return false };
        let Some((before, after)) = from.context.as_ref().zip(to.context.as_ref()) else {
            return from.text == to.text && (!from.text.is_empty() || from.line == to.line);
        };
        if from.text == to.text {
            return placement::is_same_twin(before, after);
        }
        let is_gone = placement::is_rarer_text_in(before, after)
            && placement::is_rarer_text_in(after, before);
        if is_gone && was_split_from(old, new) || was_placed_beside(old, new) {
            return true;
        }
        let likeness = likeness(from, to);
        let has_same_subject = match (&old.check, &new.check) {
            (Some(a), Some(b)) if !a.subject.is_empty() && !b.subject.is_empty() => {
                self.is_respelled(old, new, (&a.subject, &b.subject))
                    || updates_same_variable(&a.subject, &b.subject)
                        && placement::is_in_same_gap(before, after)
            }
            (None, Some(b)) if !b.subject.is_empty() => {
                contains(&statement(old), &bare(&b.subject))
            }
            _ => likeness >= MIN_LIKENESS && placement::replaces(before, after),
        };
        // Where a copy of either stands in the other version, only the place tells them apart.
        let is_likest = likeness >= MIN_LIKENESS
            && placement::is_absent_from(before, after)
            && placement::is_absent_from(after, before);
        is_gone && has_same_subject && (is_likest || placement::is_in_same_gap(before, after))
    }

    /// Whether two texts differ only by casts, and by names that this change brought in.
    fn is_respelled(&self, old: &Description, new: &Description, (a, b): (&str, &str)) -> bool {
        let is_local = |description: &Description, name: &str| {
            let context = description.site().and_then(|site| site.context.as_ref());
            context.is_some_and(|context| context.locals.iter().any(|local| local == name))
        };
        let stands_for = |(a, b): (&str, &str)| {
            a == b || is_local(new, b) && !is_local(old, b) || self.is_renamed(a, b)
        };
        spelling::skeleton(a).eq(spelling::skeleton(b))
            && bare(a).into_iter().zip(bare(b)).all(stands_for)
    }

    fn goes_through_added_call(&self, old: &Description, new: &Description) -> bool {
        let Some(route) = new.routes.first() else { return false };
        let anchors: Vec<&Anchor> = new.anchors_of(route).collect();
        let was_on_path = |call: &Anchor| old.anchors.iter().any(|known| known.text == call.text);
        let mut calls = anchors[..anchors.len().saturating_sub(1)].iter();
        calls.any(|call| match self.added_calls {
            AddedCalls::Known(edits) => edits.added.contains(&(call.function.clone(), call.line)),
            AddedCalls::Unknown => {
                !was_on_path(call)
                    && !self.declared_before.is_empty()
                    && self.is_added(&call.function)
            }
        })
    }
}

/// Which calls this change added.
#[derive(Clone, Copy, Default)]
pub enum AddedCalls<'a> {
    Known(&'a Edits),
    /// The baseline has no functions to compare with, so only the calls in a new function are known
    /// to be added.
    #[default]
    Unknown,
}

/// Whether both are `total += …` for one `total`. It is the variable that overflows, whatever is
/// added.
fn updates_same_variable(old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|subject| {
        let words = bare(subject);
        let sign = words.iter().position(|word| matches!(*word, "+=" | "-=" | "*="))?;
        Some(words[..=sign].to_vec())
    });
    old.is_some() && old == new
}

/// Whether the `new` finding lies in a macro's block, where the `old` one has the whole macro for
/// its statement. Snapshots of version 2 have such findings.
pub fn was_split_from(old: &Description, new: &Description) -> bool {
    let (Some(whole), Some(part), Some(check)) = (old.site(), new.site(), &new.check) else {
        return false;
    };
    // A label such as `'outer` reads as the start of a literal, so these are not split into tokens.
    let has = |text: &str| {
        !text.is_empty() && whole.text.replace(' ', "").contains(&text.replace(' ', ""))
    };
    let value = part.text.rsplit(" = ").next().unwrap_or_default();
    is_macro_with_block(old) && whole.text != part.text && (has(&check.subject) || has(value))
}

/// Today a block is statements of its own, and leaves only `{ }` in the macro's text.
pub fn is_macro_with_block(description: &Description) -> bool {
    let text = description.site().map_or("", |site| &site.text);
    let arguments = text.split_once(" ! ").map_or("", |(_, arguments)| arguments);
    arguments.split("{ ").skip(1).any(|block| !block.starts_with('}'))
}

/// Whether the `old` finding has another statement of the `new` one's line, which lacks the checked
/// expression. Snapshots of version 2 have the pattern `Some(i)` for `Some(i) => slots[i]`.
fn was_placed_beside(old: &Description, new: &Description) -> bool {
    let [Some(before), Some(after)] = [old, new].map(|own| own.site()?.context.as_ref()) else {
        return false;
    };
    let [was_checked, checked] =
        [old, new].map(|own| own.check.as_ref().map(|own| bare(&own.subject)));
    let lacks =
        |description| !checked.iter().any(|subject| contains(&statement(description), subject));
    was_checked == checked && lacks(old) && !lacks(new) && placement::stands_beside(before, after)
}

/// The function that has the check, as the sources name it. A function that is declared inside
/// another counts as a part of that.
fn checked_function(description: &Description) -> &str {
    let of_site = description.site().map_or("", |site| &site.function);
    description.check.as_ref().map_or(of_site, |check| &check.function)
}

fn statement(description: &Description) -> Vec<&str> {
    description.site().map(|site| bare(&site.text)).unwrap_or_default()
}

/// How many percent of their tokens two statements share.
pub fn likeness(old: &Anchor, new: &Anchor) -> usize {
    let (old, mut new) = (bare(&old.text), bare(&new.text));
    let total = old.len() + new.len();
    let mut take =
        |word: &str| new.iter().position(|other| *other == word).map(|at| new.swap_remove(at));
    200 * old.iter().filter_map(|word| take(word)).count() / total.max(1)
}
