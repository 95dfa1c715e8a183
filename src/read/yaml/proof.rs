//! The entries of a correctness witness.

use super::schema::{Claim, Entry, Expression, Location, position, text};
use crate::model::output::{ClaimKind, Invariant, VerifierOutput};

pub fn add(entry: Entry<'_>, witness: &mut VerifierOutput<'_>) {
    if let Some(invariant) = value(&entry.loop_invariant) {
        let claim = match value(&entry.precondition) {
            Some(precondition) => format!("{invariant}, if {precondition} on entry"),
            None => invariant.to_owned(),
        };
        let invariant = located(&entry.location, claim);
        // An invariant that holds only under a precondition is no claim about the loop as such.
        if entry.precondition.is_none() {
            witness.claims.push(invariant.claim(ClaimKind::Loop));
        }
        witness.invariants.push(invariant);
    }
    let content = entry.content.unwrap_or_default();
    for claim in &content.claims {
        let Some(value) = text(&claim.value) else {
            witness.annotations.extend(contract(claim));
            continue;
        };
        let invariant = located(&claim.location, value.trim().to_owned());
        match text(&claim.r#type) {
            Some("loop_invariant") => witness.claims.push(invariant.claim(ClaimKind::Loop)),
            Some("location_invariant") => witness.claims.push(invariant.claim(ClaimKind::Location)),
            _ => {}
        }
        witness.invariants.push(invariant);
    }
    let mut annotate = |location, text| witness.annotations.push(located(location, text));
    for lemma in content.lemmas.iter().filter_map(|lemma| text(&lemma.value)) {
        annotate(&None, format!("lemma {lemma}"));
    }
    let ghost = |name: Option<&str>, value: Option<&str>| {
        format!("ghost {} = {}", name.unwrap_or("?"), value.unwrap_or("?"))
    };
    for variable in content.ghosts.ghost_variables.iter().flatten() {
        annotate(&None, ghost(text(&variable.name), value(&variable.initial)));
    }
    for place in content.ghosts.ghost_updates.iter().flatten() {
        for update in place.updates.iter().flatten() {
            annotate(&place.location, ghost(text(&update.variable), text(&update.value)));
        }
    }
}

fn contract(claim: &Claim<'_>) -> Option<Invariant> {
    let clauses: Vec<String> = [("requires", &claim.requires), ("ensures", &claim.ensures)]
        .into_iter()
        .flat_map(|(keyword, clauses)| {
            clauses.texts().map(move |clause| format!("{keyword} {clause}"))
        })
        .collect();
    (!clauses.is_empty()).then(|| located(&claim.location, clauses.join("; ")))
}

fn value<'t>(expression: &'t Option<Expression<'_>>) -> Option<&'t str> {
    text(&expression.as_ref()?.value)
}

fn located(location: &Option<Location<'_>>, claim: String) -> Invariant {
    let location = location.as_ref();
    Invariant {
        scope: location.and_then(|location| text(&location.function)).map(str::to_owned),
        file: location.and_then(|location| text(&location.file_name)).map(str::to_owned),
        line: location.and_then(|location| position(&location.line)),
        text: claim,
    }
}
