//! When two traces count as one bug.

use std::collections::BTreeMap;

use super::pairing;
use super::property::Property;

/// What is kept of a trace, besides its property and site.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Conversion {
    /// The call paths to the site and to each hint
    #[default]
    CallPaths,
    /// Calls of model functions, and the calls around them, in order
    ModelFunctions,
    /// All calls and returns
    CallTree,
    /// Conditions and how they came out
    Conditions,
    /// Assignments
    Assignments,
    /// Notes and warnings
    Hints,
    /// Calls, conditions, assignments and hints
    Full,
}

/// How two converted traces are compared, thread by thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Comparison {
    /// They are the same
    #[default]
    Equal,
    /// One is an unbroken run in the other
    Include,
    /// One is the end of the other
    IncludeWithError,
    /// Each element of one is somewhere in the other
    PartialInclude,
    /// Each element of one is in the other, in the same order
    PartialIncludeOrdered,
    /// No filtering: each trace is a finding
    None,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Criteria {
    pub conversion: Conversion,
    pub comparison: Comparison,
    /// The share of threads that must agree, in percent.
    pub thread_similarity: u8,
    /// Regular expressions for functions whose calls count as hints.
    pub model_functions: Vec<String>,
    /// Regular expressions for functions whose calls are left out, with all that they do.
    pub ignored_functions: Vec<String>,
    /// Regular expressions for functions that only report a failed check.
    pub assert_functions: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CriteriaByProperty {
    pub default: Criteria,
    pub properties: BTreeMap<Property, Criteria>,
}

impl Default for Criteria {
    fn default() -> Self {
        Self {
            conversion: Conversion::default(),
            comparison: Comparison::default(),
            thread_similarity: 100,
            model_functions: Vec::new(),
            ignored_functions: Vec::new(),
            assert_functions: Vec::new(),
        }
    }
}

impl Criteria {
    /// Whether traces are compared by a projection, in place of their call paths.
    pub fn uses_projection(&self) -> bool {
        self.conversion != Conversion::CallPaths
            || !matches!(self.comparison, Comparison::Equal | Comparison::None)
            || self.thread_similarity < 100
    }

    /// Whether enough threads of the projection `pattern` are found in threads of `whole`.
    pub fn finds(&self, pattern: &[Vec<u32>], whole: &[Vec<u32>]) -> bool {
        let fits =
            |a: usize, b: usize| self.comparison.holds(&pattern[a], &whole[b], PartialEq::eq);
        let pairs = pairing::most_pairs(pattern.len(), whole.len(), fits);
        let threads = pattern.len() + whole.len() - pairs;
        threads == 0 || pairs > 0 && pairs * 100 >= threads * usize::from(self.thread_similarity)
    }
}

impl CriteriaByProperty {
    pub fn of(&self, property: &Property) -> &Criteria {
        let own = self.properties.get(property);
        own.or_else(|| self.properties.get(&property.family())).unwrap_or(&self.default)
    }
}

impl Comparison {
    /// Whether `pattern` is found in `whole`.
    pub fn holds<P, T>(self, pattern: &[P], whole: &[T], same: impl Fn(&P, &T) -> bool) -> bool {
        let equals = |run: &[T]| {
            run.len() == pattern.len() && pattern.iter().zip(run).all(|(a, b)| same(a, b))
        };
        match self {
            Self::Equal | Self::None => equals(whole),
            // An empty pattern would be found in everything, and so hide everything.
            _ if pattern.is_empty() => whole.is_empty(),
            Self::Include => whole.windows(pattern.len()).any(equals),
            Self::IncludeWithError => equals(&whole[whole.len().saturating_sub(pattern.len())..]),
            Self::PartialInclude => pattern.iter().all(|a| whole.iter().any(|b| same(a, b))),
            Self::PartialIncludeOrdered => {
                let mut rest = whole.iter();
                pattern.iter().all(|a| rest.any(|b| same(a, b)))
            }
        }
    }
}
