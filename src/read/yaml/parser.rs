//! serde-saphyr, with our limits and our words for its errors.

use anyhow::{Error, Result, anyhow};
use serde::Deserialize;
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{Budget, Options};

use crate::read::limits::{Limits, exceeded};

/// An alias of a long text is one value, but costs its length each time.
const BYTES_PER_ALIASED_VALUE: usize = 20;

pub fn parse<'a, T: Deserialize<'a>>(text: &'a str, limits: &Limits) -> Result<T> {
    serde_saphyr::from_str_with_options(text, options(text, limits))
        .map_err(|error| explain(&error, limits))
}

/// The items of the lists that are the file's documents.
pub fn documents<'a, T: Deserialize<'a>>(text: &'a str, limits: &Limits) -> Result<Vec<T>> {
    let lists: Vec<Vec<T>> =
        serde_saphyr::from_str_multiple_with_options(text, options(text, limits))
            .map_err(|error| explain(&error, limits))?;
    Ok(lists.into_iter().flatten().collect())
}

/// What the file spells out is bounded by its size, so only nesting and aliases need limits.
fn options(text: &str, limits: &Limits) -> Options {
    let aliased_bytes = limits.yaml_aliases.saturating_mul(BYTES_PER_ALIASED_VALUE);
    let mut budget = Budget::default();
    budget.max_depth = limits.yaml_nesting.into();
    budget.max_total_scalar_bytes = text.len().saturating_mul(2).saturating_add(aliased_bytes);
    budget.enforce_alias_anchor_ratio = false;
    for unbounded in [
        &mut budget.max_events,
        &mut budget.max_nodes,
        &mut budget.max_documents,
        &mut budget.max_aliases,
        &mut budget.max_anchors,
        &mut budget.max_merge_keys,
    ] {
        *unbounded = usize::MAX;
    }
    // What an anchor holds is kept in memory.
    budget.max_recorded_anchor_events = limits.yaml_aliases / 10;
    budget.max_recorded_anchor_bytes = aliased_bytes;
    let mut options = Options::default();
    options.budget = Some(budget);
    options.alias_limits.max_total_replayed_events = limits.yaml_aliases;
    options.with_snippet = false;
    options
}

fn explain(error: &serde_saphyr::Error, limits: &Limits) -> Error {
    use serde_saphyr::Error::{AliasReplayLimitExceeded, AliasReplayStackDepthExceeded};

    let aliases = || exceeded("its aliases stand for too much", "yaml-aliases");
    match (error.budget_breach(), error.original_error()) {
        (Some(BudgetBreach::Depth { .. }), _) => {
            exceeded(&format!("nested over {} deep", limits.yaml_nesting), "yaml-nesting")
        }
        (Some(_), _)
        | (_, AliasReplayLimitExceeded { .. } | AliasReplayStackDepthExceeded { .. }) => aliases(),
        _ => anyhow!(
            "not valid YAML for a witness ({error}); the file is cut short or damaged, so run the verifier again"
        ),
    }
}
