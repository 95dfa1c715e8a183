//! Which findings of two runs are worth comparing, so that thousands need not be tried in pairs.
//!
//! Two findings can be one only if the function of one's site is on the other's path, or if that
//! function may have another name in the other run.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::compare::relation::Matcher;
use crate::model::description::Description;
use crate::model::text::last_name;
use crate::source::c::known_functions::is_generated;

/// Some of the new findings, by their indices.
pub struct Candidates<'a> {
    matcher: &'a Matcher<'a>,
    all: &'a [usize],
    by_site: FxHashMap<&'a str, Vec<usize>>,
    by_path: FxHashMap<&'a str, Vec<usize>>,
    maybe_renamed: Vec<usize>,
}

impl<'a> Candidates<'a> {
    pub fn new(matcher: &'a Matcher<'a>, findings: &[&'a Description], all: &'a [usize]) -> Self {
        let (by_site, by_path, maybe_renamed) = Default::default();
        let mut candidates = Self { matcher, all, by_site, by_path, maybe_renamed };
        for &index in all {
            for function in site_functions(findings[index]) {
                candidates.by_site.entry(function).or_default().push(index);
                if is_unreliable(function) || matcher.is_added(last_name(function)) {
                    candidates.maybe_renamed.push(index);
                }
            }
            for anchor in &findings[index].anchors {
                candidates.by_path.entry(&anchor.function).or_default().push(index);
            }
        }
        candidates
    }

    pub fn of(&self, old: &Description) -> BTreeSet<usize> {
        let may_be_renamed = |function| is_unreliable(function) || self.matcher.is_gone(function);
        if site_functions(old).any(may_be_renamed) {
            return self.all.iter().copied().collect();
        }
        let path = old.anchors.iter().map(|anchor| &*anchor.function).chain(site_functions(old));
        let new_names = site_functions(old).filter_map(|function| self.matcher.new_name(function));
        let at_site = path.chain(new_names).filter_map(|function| self.by_site.get(function));
        let on_path = site_functions(old).filter_map(|function| self.by_path.get(function));
        at_site.chain(on_path).flatten().chain(&self.maybe_renamed).copied().collect()
    }
}

/// A contract's clause belongs to another function than the call that fails it.
fn site_functions(finding: &Description) -> impl Iterator<Item = &str> {
    let of_site = finding.site().map_or("", |site| &site.function);
    let of_check = finding.check.as_ref().map(|check| &*check.function);
    [of_site].into_iter().chain(of_check.filter(|function| *function != of_site))
}

/// The name is unknown, or has a number that a compiler or a generator gives it.
fn is_unreliable(function: &str) -> bool {
    function.is_empty() || function.contains('$') || is_generated(function)
}
