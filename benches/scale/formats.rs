//! The same kind of trace in the formats other than GraphML.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use crate::graphml::{Function, Source, create};

const FILES: usize = 500;
const STEPS: usize = 300;

type Writer = fn(&Path) -> Result<()>;

pub const ALL: [(&str, Writer); 2] = [("yaml", yaml), ("cbmc-json", cbmc_json)];

fn program(checkout: &Path) -> Result<Function> {
    let mut source = Source::new("src/long.c".to_owned());
    let main = source
        .function("main".to_owned(), (0..STEPS).map(|step| format!("device->state = {step};")));
    source.save(checkout)?;
    Ok(main)
}

fn yaml(checkout: &Path) -> Result<()> {
    let main = program(checkout)?;
    for number in 0..FILES {
        let mut out = create(&checkout.join(format!("results/{number}.yml")))?;
        writeln!(
            out,
            "- entry_type: violation_sequence\n  metadata:\n    format_version: \"2.0\"\n    task:\n      \
             input_files: [src/long.c]\n      specification: G valid-deref\n  content:"
        )?;
        for step in 1..=STEPS {
            let kind = match step {
                STEPS => "target",
                _ => {
                    "assumption\n        constraint:\n          value: device != 0\n          format: c_expression"
                }
            };
            writeln!(
                out,
                "  - segment:\n    - waypoint:\n        action: follow\n        type: {kind}\n        location:\n          \
                 file_name: src/long.c\n          line: {}\n          column: 1\n          function: main",
                main.head + step
            )?;
        }
    }
    Ok(())
}

fn cbmc_json(checkout: &Path) -> Result<()> {
    let main = program(checkout)?;
    let at = |step: usize| json!({"file": "src/long.c", "function": "main", "line": (main.head + step).to_string()});
    let assignment = |step: usize| {
        json!({
            "stepType": "assignment", "assignmentType": "variable", "hidden": false, "internal": false,
            "lhs": "device->state", "mode": "C", "thread": 0, "sourceLocation": at(step),
            "value": {"name": "integer", "type": "int", "width": 32, "data": step.to_string(), "binary": format!("{step:032b}")},
        })
    };
    let (property, description) =
        ("main.pointer_dereference.1", "dereference failure: pointer NULL");
    let failure = json!({"stepType": "failure", "property": property, "reason": description, "thread": 0, "sourceLocation": at(STEPS)});
    let trace: Vec<_> = (1..STEPS).map(assignment).chain([failure]).collect();
    let result = json!({"property": property, "description": description, "status": "FAILURE", "sourceLocation": at(STEPS), "trace": trace});
    let text = serde_json::to_vec_pretty(
        &json!([{"program": "CBMC 6.6.0"}, {"result": [result]}, {"cProverStatus": "failure"}]),
    )?;
    for number in 0..FILES {
        create(&checkout.join(format!("results/{number}/cbmc.json")))?.write_all(&text)?;
    }
    Ok(())
}
