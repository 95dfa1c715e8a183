//! The fingerprint `proofwatch/v1`, from which a finding takes its id when it is first seen.

use std::fmt::Write;

use crate::model::description::{Description, Goal, Route};
use crate::model::digest::sha256_of;
use crate::model::task::TaskKey;

/// Goes into every fingerprint, and names its key in SARIF.
pub const VERSION: &str = "proofwatch/v1";

pub fn of_finding(description: &Description, task: &TaskKey) -> String {
    let property = description.property.name();
    sha256_of([VERSION, &task.name, &task.variant, property, &of_routes(description)])
}

pub fn of_proof(task: &TaskKey) -> String {
    sha256_of([VERSION, &task.name, &task.variant, task.property.name()])
}

/// A hash of the routes and the projection. No line number goes into it.
pub fn of_routes(description: &Description) -> String {
    let routes = description.routes.iter();
    let mut parts: Vec<String> = routes.map(|route| route_text(description, route)).collect();
    parts.sort_unstable();
    for thread in description.projection.iter().flatten() {
        parts.push(thread.iter().map(|element| format!("{element:08x}")).collect());
    }
    sha256_of(parts.iter().map(String::as_str))
}

fn route_text(description: &Description, route: &Route) -> String {
    let goal = match route.to {
        Goal::Site => 0,
        Goal::Warning => 1,
        Goal::Note => 2,
    };
    let mut text = format!("{goal}\n{}", route.text);
    for anchor in description.anchors_of(route) {
        let (file, function) = (&anchor.file, &anchor.function);
        let _ = write!(text, "\n{file}{function}\0{}\0{}", anchor.text, anchor.offset);
        if let Some(context) = &anchor.context {
            let _ = write!(text, "\0{}", context.twins_before());
            for (shape, branch) in &context.guards {
                let _ = write!(text, "\0{shape}{branch}");
            }
        }
    }
    text
}
