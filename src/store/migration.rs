//! Turns an older snapshot into one of version 3.
//!
//! Version 1 says in two flags how far a verifier looked. Version 2 has no trees, so its functions
//! are outlines, and its clauses only their words.

use serde_json::{Value, json};

const WEAKER: [&str; 12] = [
    "assumption-added",
    "assertion-removed",
    "stubbed",
    "not-called",
    "contract-unchecked",
    "checks-off",
    "bound-added",
    "bound-lowered",
    "warning-added",
    "check-unreachable",
    "reach-lost",
    "bug-avoided",
];

/// `None` if it does not have the shape of its `version`.
pub fn to_version_3(snapshot: Value, version: u32) -> Option<Value> {
    from_version_2(if version == 1 { from_version_1(snapshot)? } else { snapshot })
}

fn from_version_1(mut snapshot: Value) -> Option<Value> {
    for task in snapshot.get_mut("tasks")?.as_array_mut()? {
        let whole = if task["gives_many_traces"] == true { "every-bug" } else { "first-bug" };
        for key in ["run", "previous"] {
            if let Some(run) = task.get_mut(key).filter(|run| run.is_object()) {
                let is_incomplete = run["is_incomplete"] == true;
                run["thoroughness"] = if is_incomplete { "unfinished" } else { whole }.into();
            }
        }
    }
    Some(snapshot)
}

fn from_version_2(mut snapshot: Value) -> Option<Value> {
    let mut trees: Vec<Value> = list(&snapshot["code"]["functions"])
        .map(|function| tree(list(&function["clauses"])))
        .collect();
    let texts: Vec<Value> = (0..trees.len()).map(|tree| json!({ "tree": tree })).collect();
    for task in snapshot.get_mut("tasks")?.as_array_mut()? {
        if let Some(changes) = task.get_mut("scope_changes") {
            *changes = list(changes).map(scope_change).collect::<Option<_>>()?;
        }
        if let Some(scope) = task.get_mut("scope").filter(|scope| scope.is_object()) {
            migrate_scope(scope, &mut trees)?;
        }
    }
    if let Some(code) = snapshot.get_mut("code").and_then(Value::as_object_mut) {
        code.extend([("trees".to_owned(), trees.into()), ("texts".to_owned(), texts.into())]);
    }
    Some(snapshot)
}

fn migrate_scope(scope: &mut Value, trees: &mut Vec<Value>) -> Option<()> {
    let clauses: Vec<&Value> = list(&scope["contracts"]).collect();
    let contract = |clauses: &[&Value]| {
        trees.push(tree(clauses.iter().copied()));
        json!({ "function": clauses[0]["function"], "file": clauses[0]["file"], "purpose": "proved", "tree": trees.len() - 1 })
    };
    scope["contracts"] =
        clauses.chunk_by(|one, next| one["function"] == next["function"]).map(contract).collect();
    scope["is_outline_only"] = true.into();
    for function in scope.get_mut("functions").and_then(Value::as_array_mut).into_iter().flatten() {
        let function = function.as_object_mut()?;
        function.insert("text".to_owned(), function.get("code").cloned().unwrap_or(0.into()));
        for statements in function
            .get_mut("checks")
            .and_then(Value::as_object_mut)
            .into_iter()
            .flat_map(|checks| checks.values_mut())
        {
            *statements = list(statements).map(|statement| json!([statement, 1])).collect();
        }
    }
    Some(())
}

/// A block of clauses, each of which is one name.
fn tree<'a>(clauses: impl Iterator<Item = &'a Value>) -> Value {
    let clauses: Vec<&Value> = clauses
        .filter(|clause| !matches!(clause["kind"].as_str(), Some("stub" | "bound")))
        .collect();
    let nodes = clauses.iter().flat_map(|clause| {
        [
            json!([clause["line"], clause["text"]]),
            json!([clause["kind"], 1]),
            clause["text"].clone(),
        ]
    });
    let body: Value = [json!(["block", clauses.len()])].into_iter().chain(nodes).collect();
    json!({ "body": body })
}

fn scope_change(change: &Value) -> Option<Value> {
    let kind = change["kind"].as_str()?;
    let direction = match kind {
        _ if WEAKER.contains(&kind) => "weaker",
        "assumption-changed" | "assertion-changed" => "edited",
        _ => "stronger",
    };
    let words = [Some(kind), change["subject"].as_str(), change["detail"].as_str()];
    let text =
        words.into_iter().flatten().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(": ");
    Some(
        json!({ "is": "recorded", "direction": direction, "text": text, "place": change["place"] }),
    )
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
