//! How a mark names one finding: by its id, and in the words of the sources.

use super::property::Property;

pub const ID_LENGTH: usize = 12;

#[derive(Clone)]
pub struct FindingName {
    /// The id tells apart two findings that the other fields describe alike.
    pub id: String,
    /// The task's name, as a glob that fits nothing else.
    pub task: String,
    pub property: Option<Property>,
    pub words: SiteWords,
    /// Marks of version 1 could not tell the checks of one statement apart, so they cover them all.
    pub is_for_whole_statement: bool,
}

/// What fails, without any position.
#[derive(Clone, Default, PartialEq)]
pub struct SiteWords {
    pub function: Option<String>,
    /// The checked expression or clause; the whole statement if the verifier names no check.
    pub expression: Option<String>,
    /// The statement around a checked expression. It tells `r = a[n]` from `a[n] = 7`.
    pub statement: Option<String>,
    /// The kinds of fault, such as `null pointer`.
    pub faults: Vec<String>,
    /// The last calls on the way, as in `main: take(4)`. A named check is the same by any path.
    pub through: Vec<String>,
}

impl FindingName {
    /// Such as `invalid free in free(b->data) in release, through main: release(&b), task push`.
    pub fn in_words(&self) -> String {
        let mut words = self.words.clone();
        if words.faults.is_empty() {
            words.faults.push(self.property.clone().unwrap_or_default().fault());
        }
        format!("{}, task {}", words.in_words(), self.task)
    }
}

impl SiteWords {
    /// Such as `null pointer in p->next in parse`.
    pub fn in_words(&self) -> String {
        let faults = Some(self.faults.join(" or ")).filter(|faults| !faults.is_empty());
        let parts =
            [faults, self.expression.clone(), self.statement.clone(), self.function.clone()];
        let place = parts.into_iter().flatten().collect::<Vec<_>>().join(" in ");
        if self.through.is_empty() {
            return place;
        }
        format!("{place}, through {}", self.through.join(" > "))
    }
}
