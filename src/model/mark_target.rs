//! All that a mark of version 1 knows of its finding.

use super::criteria::Criteria;
use super::description::Description;
use super::names::NameSet;
use super::property::Property;
use super::task::TaskKey;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MarkTarget {
    pub task: TaskKey,
    pub in_sources: bool,
    pub inputs: Vec<String>,
    pub criteria: Criteria,
    /// The narrowest property, for people.
    pub property: Property,
    pub description: Description,
    /// Other findings of the task that an edit could make look like this one. They compete with
    /// it for each match, as they would in a baseline.
    pub lookalikes: Vec<Description>,
    /// How many of the lookalikes came before it.
    pub rank: usize,
    /// The tasks that were there already, so that this one did not move to them; unless too many.
    pub other_tasks: Option<NameSet>,
    /// The names that were there already, so that none was renamed to them; unless too many.
    pub declared: Option<NameSet>,
}

impl MarkTarget {
    /// Such as `invalid free in buf_resize, by main > buf_resize, task tasks/read.yml`.
    pub fn in_words(&self) -> String {
        let fault = self.property.fault();
        let place = match self.description.call_path().as_slice() {
            [] => String::new(),
            [function] => format!(" in {function}"),
            path @ [.., function] => format!(" in {function}, by {}", path.join(" > ")),
        };
        format!("{fault}{place}, task {}", self.task.name)
    }
}
