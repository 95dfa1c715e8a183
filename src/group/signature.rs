//! What makes two traces of one run the same bug. Positions are exact within a run, so they are
//! used.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::locate::LocatedTrace;
use crate::locate::cbmc_graphml::FailingInstructions;
use crate::locate::stack::Point;
use crate::model::criteria::Comparison;
use crate::model::description::{Description, Goal};
use crate::model::finding::TraceAddress;
use crate::model::property::Property;

/// Its hashes are never stored, and nothing is ordered by them.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    pub property: Property,
    pub site: u64,
    /// A hash of the expression or the clause that is checked at the site, if the verifier names
    /// it.
    pub check: Option<u64>,
    /// A hash of the call paths to the sites. It is `None` if the trace says nothing about calls.
    pub path: Option<u64>,
    /// A hash of the hints and the call paths to them.
    pub hints: Option<u64>,
    /// The call paths that fit the trace as well as `path` does.
    pub rivals: Vec<u64>,
    /// Keeps apart traces that got the same guess although they fail at different statements.
    pub failure: Option<FailingInstructions>,
    pub projection: Option<Vec<Vec<u32>>>,
    /// Keeps apart traces that must not be merged although all of the above is equal.
    pub distinction: Option<u64>,
}

impl Signature {
    /// The signature of a shard's finding, whose traces are no longer at hand. `twin` is the number
    /// of earlier findings with the same description, which keeps them apart.
    pub fn of_description(description: &Description, twin: usize) -> Self {
        let site = hash((description, twin));
        Self { property: description.property.clone(), site, path: Some(site), ..Self::default() }
    }
}

impl LocatedTrace<'_> {
    pub fn signature(&self, address: &TraceAddress) -> Signature {
        let sites = &self.sites.points;
        let named = self.trace.failed.as_ref().and_then(|check| {
            let twin = check.twin.map_or(0, |twin| twin.index);
            let faults = if check.is_told_by_fault() { &check.faults[..] } else { &[] };
            let is_named = !check.subject.is_empty()
                || self.trace.clause.is_some()
                || !faults.is_empty()
                || twin > 0;
            is_named.then(|| hash((&check.subject, self.trace.clause, faults, twin)))
        });
        let mut signature = Signature {
            property: self.stated_property.clone(),
            site: hash_set(
                sites
                    .iter()
                    .filter_map(|site| self.route_to(*site).pop())
                    .map(|point| self.hash_position(point)),
            ),
            check: named,
            ..Signature::default()
        };
        if self.patterns.criteria.comparison == Comparison::None {
            signature.distinction = Some(hash((&address.witness, address.index)));
        }
        if self.patterns.criteria.uses_projection() {
            signature.projection = Some(self.projection());
            return signature;
        }
        signature.failure = self.sites.failure;
        let knows_calls = sites.iter().any(|site| {
            !self.call_tree.name_at(*site).is_empty()
                || self.call_tree.frames[site.frame].call.is_some()
        });
        signature.path =
            knows_calls.then(|| hash_set(sites.iter().map(|site| self.hash_route(*site))));
        let mut hints = self
            .landmarks
            .iter()
            .filter(|landmark| landmark.goal != Goal::Site || !landmark.text.is_empty())
            .peekable();
        signature.hints = hints.peek().is_some().then(|| {
            hash_set(hints.map(|hint| {
                hash((hint.goal, self.hash_route(hint.point), without_numbers(hint.text)))
            }))
        });
        signature.rivals =
            self.sites.rivals.iter().map(|rival| hash_set([self.hash_route(*rival)])).collect();
        signature.rivals.retain(|rival| Some(*rival) != signature.path);
        signature.rivals.sort_unstable();
        signature.rivals.dedup();
        signature
    }

    fn hash_route(&self, point: Point) -> u64 {
        let route = self.route_to(point).into_iter();
        hash(
            route
                .map(|point| (self.call_tree.name_at(point), self.hash_position(point)))
                .collect::<Vec<_>>(),
        )
    }

    fn hash_position(&self, point: Point) -> u64 {
        let position = point.position;
        let place = match self.files.statement(position) {
            Some(statement) => (Some(statement.first_line), position.statement),
            None => (position.line, None),
        };
        let text = match position.line {
            Some(_) => None,
            None => point.step.map(|step| &self.trace.steps[step].text),
        };
        hash((self.files.file_name(position), place, text))
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn hash_set(members: impl IntoIterator<Item = u64>) -> u64 {
    let mut members: Vec<u64> = members.into_iter().collect();
    members.sort_unstable();
    members.dedup();
    hash(members)
}

/// Hints hold values, lines and ids such as `malloc_ID4`, which differ from trace to trace. A
/// number that ends a lower-case word, as in `lock2`, is part of a name that a person chose.
pub fn without_numbers(text: &str) -> String {
    let mut masked = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        if !character.is_ascii_digit() {
            masked.push(character);
        } else if masked.ends_with(char::is_lowercase) {
            masked.push(character);
            masked.extend(std::iter::from_fn(|| characters.next_if(char::is_ascii_digit)));
        } else {
            masked.push('0');
            while characters.next_if(|digit| digit.is_ascii_hexdigit() || *digit == 'x').is_some() {
            }
        }
    }
    masked
}
