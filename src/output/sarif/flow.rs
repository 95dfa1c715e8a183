//! A finding's trace as a code flow.

use std::collections::BTreeMap;

use serde_json::json;
use serde_sarif::sarif::{
    ArtifactLocation, CodeFlow, Location, PhysicalLocation, Region, ThreadFlow, ThreadFlowLocation,
};

use super::message;
use crate::model::diff::FindingChange;
use crate::model::finding::TraceStep;
use crate::output::{text, words};

/// One thread flow for each thread. A step that is in no file of the repository is left out.
pub fn of(finding: &FindingChange) -> Option<CodeFlow> {
    let mut threads: BTreeMap<u32, Vec<ThreadFlowLocation>> = BTreeMap::new();
    for (order, step) in (0..).zip(&finding.steps) {
        if let Some((file, line)) =
            step.file.as_deref().filter(|file| words::is_relative(file)).zip(step.line)
        {
            threads.entry(step.thread).or_default().push(flow_location(
                step,
                location(file, line),
                order,
            ));
        }
    }
    let flows = threads.into_iter().map(|(thread, steps)| {
        ThreadFlow::builder().id(format!("thread {thread}")).locations(steps).build()
    });
    let flows: Vec<ThreadFlow> = flows.collect();
    (!flows.is_empty()).then(|| CodeFlow::builder().thread_flows(flows).build())
}

fn flow_location(step: &TraceStep, mut location: Location, order: i64) -> ThreadFlowLocation {
    // GitHub shows a step's message, and ignores its `state`.
    let remarks = words::remarks(step).join("; ");
    let action = words::action(step);
    location.message =
        Some(message(&if remarks.is_empty() { action } else { format!("{action} // {remarks}") }));
    let kinds = [
        step.calls.as_ref().map(|_| "call"),
        step.returns.then_some("return"),
        step.branch.map(|_| "branch"),
        step.branch.map(|branch| if branch { "true" } else { "false" }),
        step.violation.then_some("danger"),
    ];
    let kinds: Vec<String> = kinds.into_iter().flatten().map(str::to_owned).collect();
    let mut flow_location = ThreadFlowLocation::builder()
        .location(location)
        .nesting_level(i64::from(step.depth))
        .execution_order(order)
        .importance(json!(if step.essential { "essential" } else { "important" }))
        .build();
    flow_location.kinds = Some(kinds).filter(|kinds| !kinds.is_empty());
    flow_location
}

pub fn location(file: &str, line: u32) -> Location {
    let physical = PhysicalLocation::builder()
        .artifact_location(ArtifactLocation::builder().uri(text::uri(file)).build())
        .region(Region::builder().start_line(i64::from(line)).build());
    Location::builder().physical_location(physical.build()).build()
}
