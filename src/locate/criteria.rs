//! The criteria with their patterns compiled, which tell what part a function plays in a trace.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use regex::RegexSet;

use crate::model::criteria::{Criteria, CriteriaByProperty};
use crate::model::property::Property;
use crate::source::c::known_functions::is_error_function;

/// The criteria of every property, with their patterns compiled.
pub struct CompiledCriteria {
    pub by_property: CriteriaByProperty,
    default: FunctionPatterns,
    properties: BTreeMap<Property, FunctionPatterns>,
}

pub struct FunctionPatterns {
    pub criteria: Criteria,
    model: RegexSet,
    ignored: RegexSet,
    asserts: RegexSet,
}

impl CompiledCriteria {
    pub fn new(criteria: CriteriaByProperty) -> Result<Self> {
        let compile = |(property, own): (&Property, &Criteria)| {
            Ok((property.clone(), FunctionPatterns::new(own)?))
        };
        Ok(Self {
            default: FunctionPatterns::new(&criteria.default)?,
            properties: criteria.properties.iter().map(compile).collect::<Result<_>>()?,
            by_property: criteria,
        })
    }

    pub fn of(&self, property: &Property) -> &FunctionPatterns {
        let own = self.properties.get(property);
        own.or_else(|| self.properties.get(&property.family())).unwrap_or(&self.default)
    }
}

impl FunctionPatterns {
    fn new(criteria: &Criteria) -> Result<Self> {
        let whole_names = |patterns: &[String]| {
            RegexSet::new(patterns.iter().map(|pattern| format!("^(?:{pattern})$"))).with_context(
                || format!("expected function names or regular expressions, but got {patterns:?}"),
            )
        };
        Ok(Self {
            model: whole_names(&criteria.model_functions)?,
            ignored: whole_names(&criteria.ignored_functions)?,
            asserts: whole_names(&criteria.assert_functions)?,
            criteria: criteria.clone(),
        })
    }

    pub fn is_model(&self, name: &str) -> bool {
        !self.model.is_empty() && self.model.is_match(name)
    }

    pub fn is_ignored(&self, name: &str) -> bool {
        !self.ignored.is_empty() && self.ignored.is_match(name)
    }

    /// Whether a call of `name` does nothing but report a failed check, by the user's word or by
    /// convention.
    pub fn is_known_assert(&self, name: &str) -> bool {
        is_error_function(name)
            || matches!(name, "assert" | "__VERIFIER_assert" | "__CPROVER_assert" | "ldv_assert")
            || !self.asserts.is_empty() && self.asserts.is_match(name)
    }
}
