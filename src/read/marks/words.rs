//! The words of the sources in which a mark names a finding.

use crate::model::check::CheckClass;
use crate::model::description::{Anchor, Description};
use crate::model::finding_name::SiteWords;
use crate::model::text::shorten;
use crate::source::c::known_functions::is_generated;
use crate::source::c::spelling::{bare, tidy, without_casts};

/// These limits keep the command in a comment short. If they make two findings look alike, the id
/// tells them apart.
const MAX_CALLS: usize = 5;
const MAX_STATEMENT_CHARS: usize = 100;

pub fn words_of(description: &Description) -> SiteWords {
    let whole_statement = statement_of(description);
    let Some(check) = &description.check else {
        return SiteWords {
            function: description.site().and_then(|site| given(&site.function)),
            expression: whole_statement,
            through: last_calls(description),
            ..SiteWords::default()
        };
    };
    let expression = given(&check.subject).or_else(|| whole_statement.clone());
    // A condition says all, and the caller of a library is only inferred.
    let says_more = !matches!(check.class, CheckClass::Assertion | CheckClass::Clause)
        && !check.is_in_library
        && !is_same_expression(whole_statement.as_deref(), expression.as_deref());
    SiteWords {
        function: given(&check.function),
        statement: if says_more { whole_statement } else { None },
        expression,
        faults: check.faults.clone(),
        through: Vec::new(),
    }
}

/// The whole statement that fails.
pub fn statement_of(description: &Description) -> Option<String> {
    given(&statement(description.site()?))
}

/// Verifiers print one expression with other casts and parentheses, so those do not count.
pub fn is_same_expression(one: Option<&str>, other: Option<&str>) -> bool {
    one.map(bare) == other.map(bare)
}

/// Each is a caller and its statement, as in `main: take(4)`.
fn last_calls(description: &Description) -> Vec<String> {
    let route = description.routes.first();
    let mut calls: Vec<_> = route.iter().flat_map(|route| description.anchors_of(route)).collect();
    calls.pop();
    calls.retain(|call| !is_generated(&call.function));
    let in_words = |call: &&Anchor| {
        let parts = [given(&call.function), given(&statement(call))];
        parts.into_iter().flatten().collect::<Vec<_>>().join(": ")
    };
    let last = &calls[calls.len().saturating_sub(MAX_CALLS)..];
    last.iter().map(in_words).filter(|call| !call.is_empty()).collect()
}

fn statement(anchor: &Anchor) -> String {
    shorten(&tidy(&without_casts(&anchor.text).join(" ")), MAX_STATEMENT_CHARS)
}

/// A tab or a line break would not survive being copied from a comment.
fn given(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.replace(char::is_control, " "))
}
