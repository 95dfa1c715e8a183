//! Whether two descriptions can be one bug, and how much must be forgiven for that.

pub mod placement;
mod rewrite;
pub mod same_check;

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

pub use self::same_check::AddedCalls;
use crate::model::criteria::Criteria;
use crate::model::description::{Anchor, Description, Goal, Route, Tier};
use crate::model::names::{NameSet, Names};
use crate::model::pairing::most_pairs;
use crate::source::c::known_functions::is_generated;
use crate::store::v1::fingerprint;

/// How many layers of helpers one edit may put in, or take out, at one place.
const MAX_HELPER_LAYERS: usize = 3;
const TIERS: [Tier; 6] = [
    Tier::Fingerprint,
    Tier::Context,
    Tier::Renamed,
    Tier::Edited,
    Tier::Restructured,
    Tier::Sparser,
];

#[derive(Default)]
pub struct Matcher<'a> {
    /// The names in the program of the newer description. Without sources, nothing counts as
    /// renamed.
    pub names: Vec<&'a Names>,
    /// What the program of the older description declares, as far as that is known.
    pub declared_before: Vec<&'a NameSet>,
    /// The criteria that both descriptions were made with, if they are the same.
    pub criteria: Option<&'a Criteria>,
    pub added_calls: AddedCalls<'a>,
}

impl Matcher<'_> {
    pub fn relate(&self, old: &Description, new: &Description) -> Option<Tier> {
        if !old.property.agrees_with(&new.property) || self.are_other_checks(old, new) {
            return None;
        }
        let tier = match (self.criteria, &old.projection, &new.projection) {
            (Some(criteria), Some(a), Some(b)) => {
                self.relate_projections(old, new, criteria, (a, b))?
            }
            _ => self
                .relate_routes(old, new)
                .or_else(|| self.is_same_check(old, new).then_some(Tier::Check))?,
        };
        let is_identical = || {
            old.property == new.property
                && fingerprint::of_routes(old) == fingerprint::of_routes(new)
        };
        Some(if tier == Tier::Fingerprint && !is_identical() { Tier::Context } else { tier })
    }

    fn relate_projections(
        &self,
        old: &Description,
        new: &Description,
        criteria: &Criteria,
        (a, b): (&Vec<Vec<u32>>, &Vec<Vec<u32>>),
    ) -> Option<Tier> {
        let site = match (old.site(), new.site()) {
            (Some(old), Some(new)) => self.same_step(old, new, true)?,
            (None, None) => Tier::Fingerprint,
            _ => return None,
        };
        if a == b {
            Some(site)
        } else {
            (criteria.finds(a, b) || criteria.finds(b, a)).then_some(Tier::Sparser)
        }
    }

    /// Routes pair one to one. One side may lack a race's second site, or all hints of a kind.
    fn relate_routes(&self, old: &Description, new: &Description) -> Option<Tier> {
        let mut tier = Tier::Fingerprint;
        let mut sizes = BTreeSet::new();
        for goal in [Goal::Site, Goal::Warning, Goal::Note] {
            let (olds, news): (Vec<&Route>, Vec<&Route>) =
                (routes_to(old, goal), routes_to(new, goal));
            let needed = olds.len().min(news.len());
            let may_differ_in_number = match goal {
                Goal::Site => needed > 0,
                Goal::Warning | Goal::Note => needed == 0,
            };
            if olds.len() != news.len() && !may_differ_in_number {
                return None;
            }
            sizes.insert(olds.len().cmp(&news.len()));
            let pairs_at = |limit: Tier| {
                most_pairs(olds.len(), news.len(), |a, b| {
                    self.same_route((old, olds[a]), (new, news[b]))
                        .is_some_and(|tier| tier <= limit)
                })
            };
            if pairs_at(Tier::Sparser) < needed {
                return None;
            }
            tier = TIERS.into_iter().find(|limit| *limit >= tier && pairs_at(*limit) == needed)?;
        }
        sizes.remove(&std::cmp::Ordering::Equal);
        match sizes.len() {
            0 => Some(tier),
            1 => Some(Tier::Sparser),
            _ => None,
        }
    }

    fn same_route(&self, old: (&Description, &Route), new: (&Description, &Route)) -> Option<Tier> {
        let (olds, news) = (steps_of(old.0, old.1), steps_of(new.0, new.1));
        let (old_goal, new_goal) = (*olds.last()?, *news.last()?);
        let text = match (old.1.text.as_str(), new.1.text.as_str()) {
            (a, b) if a == b => Tier::Fingerprint,
            ("", _) | (_, "") => Tier::Sparser,
            (a, b) => {
                rewrite::is_renaming(self, (old_goal, a), (new_goal, b)).then_some(Tier::Renamed)?
            }
        };
        // As from a log, which names just the site.
        let lacks_calls = |own: &[&Anchor], other: &[&Anchor]| {
            own.len() == 1
                && other.len() > 1
                && (own[0].function.is_empty()
                    || own[0].function == other[other.len() - 1].function)
        };
        if lacks_calls(&olds, &news) || lacks_calls(&news, &olds) {
            return self.same_step(old_goal, new_goal, true).map(|_| Tier::Sparser);
        }
        Some(self.align(&olds, &news)?.max(text))
    }

    /// The strictest way through both routes, where a step of one may be several of the other.
    fn align(&self, old: &[&Anchor], new: &[&Anchor]) -> Option<Tier> {
        let mut queue = BinaryHeap::from([(Reverse(Tier::Fingerprint), 0, 0)]);
        let mut seen = BTreeSet::new();
        while let Some((Reverse(tier), a, b)) = queue.pop() {
            if (a, b) == (old.len(), new.len()) {
                return Some(tier);
            }
            if !seen.insert((a, b)) {
                continue;
            }
            let layers =
                (1..=MAX_HELPER_LAYERS).flat_map(|layers| [(1, 1 + layers), (1 + layers, 1)]);
            for (next_a, next_b) in
                [(1, 1)].into_iter().chain(layers).map(|steps| (a + steps.0, b + steps.1))
            {
                let is_goal = next_a == old.len();
                if next_a > old.len() || next_b > new.len() || is_goal != (next_b == new.len()) {
                    continue;
                }
                let step = match (&old[a..next_a], &new[b..next_b]) {
                    ([from], [to])
                        if a > 0
                            && self.is_callee_renamed([old[a - 1], from], [new[b - 1], to]) =>
                    {
                        self.same_statement(from, to, is_goal).map(|tier| tier.max(Tier::Renamed))
                    }
                    ([old], [new]) => self.same_step(old, new, is_goal),
                    ([flat], nested) | (nested, [flat]) => {
                        let function = self.same_function(old[a], new[b]);
                        let is_extracted = next_a == a + 1;
                        let has_moved = function.is_some()
                            && (rewrite::is_moved_into_helper(flat, nested, is_goal)
                                || self.is_moved_into_handler(flat, nested, is_extracted));
                        if has_moved { function.max(Some(Tier::Restructured)) } else { None }
                    }
                    _ => None,
                };
                queue.extend(step.map(|step| (Reverse(step.max(tier)), next_a, next_b)));
            }
        }
        None
    }

    /// A static function's old name may live on in another file. Then the call must show the rename.
    fn is_callee_renamed(&self, old: [&Anchor; 2], new: [&Anchor; 2]) -> bool {
        let (from, to) = (&old[1].function, &new[1].function);
        let length = |callee: &Anchor| callee.context.as_ref().map(|context| context.body.0.len());
        let renamed = old[0].text.split(' ').map(|word| if word == from { to } else { word });
        from != to
            && old[0].text != new[0].text
            && renamed.eq(new[0].text.split(' '))
            && length(old[1]) == length(new[1])
            && self.is_added(to)
    }

    /// A call through a pointer stays when a handler comes or goes, so the handler's name must do
    /// so.
    fn is_moved_into_handler(&self, flat: &Anchor, nested: &[&Anchor], is_extracted: bool) -> bool {
        let [call, moved] = nested else { return false };
        let handler = &moved.function;
        let came_or_went =
            if is_extracted { self.is_added(handler) } else { self.is_gone(handler) };
        let has_left = |contexts: (_, _)| placement::is_rarer_in(contexts.0, contexts.1);
        came_or_went
            && flat.text == moved.text
            && !call.text.split(' ').any(|word| word == handler)
            && flat.context.as_ref().zip(call.context.as_ref()).is_some_and(has_left)
    }

    fn same_step(&self, old: &Anchor, new: &Anchor, is_goal: bool) -> Option<Tier> {
        Some(self.same_function(old, new)?.max(self.same_statement(old, new, is_goal)?))
    }

    fn same_function(&self, old: &Anchor, new: &Anchor) -> Option<Tier> {
        if old.function == new.function {
            Some(Tier::Fingerprint)
        } else if is_same_generated(&old.function, &new.function)
            || is_renumbered(&old.function, &new.function)
        {
            Some(Tier::Renamed)
        } else if old.function.is_empty() || new.function.is_empty() {
            Some(Tier::Sparser)
        } else {
            (old.context.is_some() && self.is_renamed(&old.function, &new.function))
                .then_some(Tier::Renamed)
        }
    }

    fn same_statement(&self, old: &Anchor, new: &Anchor, is_goal: bool) -> Option<Tier> {
        if !is_goal && old.text != new.text && is_same_generated(&old.function, &new.function) {
            return Some(Tier::Edited);
        }
        let (Some(before), Some(after)) = (&old.context, &new.context) else {
            return same_without_outline(old, new, is_goal);
        };
        let tier = if old.text == new.text {
            Tier::Fingerprint
        } else if rewrite::is_renaming(self, (old, &old.text), (new, &new.text)) {
            Tier::Renamed
        } else if placement::replaces(before, after)
            && (!is_goal || rewrite::has_same_core(self, old, new))
        {
            Tier::Edited
        } else {
            return None;
        };
        (placement::is_same_twin(before, after) && !placement::changed_branch(before, after))
            .then_some(tier)
    }

    /// For names outside functions. The old one must be gone, and the new one new and the program's
    /// own.
    pub fn is_renamed(&self, old: &str, new: &str) -> bool {
        self.is_gone(old) && self.is_added(new)
    }

    pub(super) fn is_gone(&self, name: &str) -> bool {
        !self.names.is_empty() && !self.names.iter().any(|names| names.identifiers.contains(name))
    }

    pub(super) fn is_added(&self, name: &str) -> bool {
        self.names.iter().any(|names| names.declared.contains(name))
            && !self.declared_before.iter().any(|declared| declared.contains(name))
    }
}

fn is_same_generated(old: &str, new: &str) -> bool {
    let letters = |name| str::chars(name).filter(|letter| !letter.is_numeric());
    is_generated(old) && letters(old).eq(letters(new))
}

/// javac numbers lambdas and anonymous classes in their order, so `Shop$1.apply` becomes
/// `Shop$2.apply` when another is added above it.
pub fn is_renumbered(old: &str, new: &str) -> bool {
    fn unnumbered(name: &str) -> impl Iterator<Item = &str> {
        name.split('$').map(|part| part.trim_start_matches(|digit: char| digit.is_ascii_digit()))
    }
    old.contains('$') && unnumbered(old).eq(unnumbered(new))
}

/// A trace may enter a function that has no body, and fail there at the line of the call. That
/// last step only repeats the call.
fn steps_of<'a>(description: &'a Description, route: &'a Route) -> Vec<&'a Anchor> {
    let mut steps: Vec<&Anchor> = description.anchors_of(route).collect();
    if let [.., call, last] = steps[..]
        && call.context.is_some()
        && call.function != last.function
        && (call.line, &call.text, &call.context) == (last.line, &last.text, &last.context)
    {
        steps.pop();
    }
    steps
}

fn routes_to(description: &Description, goal: Goal) -> Vec<&Route> {
    description.routes.iter().filter(|route| route.to == goal).collect()
}

fn same_without_outline(old: &Anchor, new: &Anchor, is_goal: bool) -> Option<Tier> {
    let is_alike = old.context.is_none()
        && new.context.is_none()
        && old.text.is_empty() == new.text.is_empty();
    let is_same = match (old.text.as_str(), new.text.as_str()) {
        // The first step in a function could be any of its statements.
        ("", "") if is_alike => {
            old.line == new.line || old.offset == new.offset && (old.offset != 0 || !is_goal)
        }
        ("", _) | (_, "") => old.line == new.line || !is_goal,
        (a, b) if is_alike => a == b,
        // A witness quotes `int x = f()` where the outline has `x = f()`.
        (a, b) => {
            a.ends_with(b)
                || b.ends_with(a)
                || old.line == new.line && (a.contains(b) || b.contains(a) || !is_goal)
        }
    };
    let is_same_file = old.file == new.file || old.file.is_empty() || new.file.is_empty();
    (is_same && is_same_file).then_some(if is_alike { Tier::Fingerprint } else { Tier::Sparser })
}
