//! One rule for each property, and for each kind of question about a change.

use std::collections::BTreeMap;

use serde_json::json;
use serde_sarif::sarif::{
    MultiformatMessageString, PropertyBag, ReportingConfiguration, ReportingDescriptor,
};

use crate::model::property::Property;
use crate::model::text::shorten;
use crate::output::questions::{self, QuestionKind};
use crate::output::{text, words};

const ADVICE: &str = "Follow the path from its start: it shows the calls, branches and values that lead there. \
    If the path cannot happen, tighten the harness's assumptions, or record that with `proofwatch mark`.";

pub fn id(property: &Property) -> String {
    text::uri(&shorten(property.name(), 80))
}

pub fn of(property: &Property) -> ReportingDescriptor {
    let (cwe, severity, meaning) = facts(property);
    let plain = |text: String| MultiformatMessageString::builder().text(text).build();
    let title = match property {
        Property::Other(_) => "Violation of a custom property".to_owned(),
        known => words::capitalized(&known.fault()),
    };
    let mut tags = vec!["correctness".to_owned()];
    let mut properties = BTreeMap::from([
        ("precision".to_owned(), json!("very-high")),
        ("problem.severity".to_owned(), json!("error")),
    ]);
    tags.extend(cwe.map(|cwe| format!("external/cwe/cwe-{cwe}")));
    if let Some(severity) = severity {
        tags.push("security".to_owned());
        properties.insert("security-severity".to_owned(), json!(severity));
    }
    let reference = cwe
        .map(|cwe| {
            format!("\n\nSee [CWE-{cwe}](https://cwe.mitre.org/data/definitions/{cwe}.html).")
        })
        .unwrap_or_default();
    let help = MultiformatMessageString::builder()
        .text(format!("{meaning} {ADVICE}"))
        .markdown(format!("{meaning}\n\n{ADVICE}{reference}"));
    ReportingDescriptor::builder()
        .id(id(property))
        .name(title.split([' ', '-']).map(words::capitalized).collect::<String>())
        .short_description(plain(title))
        .full_description(plain(meaning.to_owned()))
        .help(help.build())
        .default_configuration(ReportingConfiguration::builder().level(json!("error")).build())
        .properties(PropertyBag::builder().tags(tags).additional_properties(properties).build())
        .build()
}

pub fn of_topic(topic: QuestionKind) -> ReportingDescriptor {
    let plain = |text: &str| MultiformatMessageString::builder().text(text).build();
    let help = format!(
        "Extend a proof so that it covers the line, or write `{}` there.",
        questions::ADVICE
    );
    ReportingDescriptor::builder()
        .id(topic.id())
        .name(topic.id().split('-').map(words::capitalized).collect::<String>())
        .short_description(plain(topic.title()))
        .full_description(plain(topic.title()))
        .help(plain(&help))
        .default_configuration(ReportingConfiguration::builder().level(json!("note")).build())
        .build()
}

/// The CWE, GitHub's security severity, and what a violation means.
fn facts(property: &Property) -> (Option<u32>, Option<&'static str>, &'static str) {
    match property {
        Property::UnreachCall => {
            (Some(617), None, "An execution fails an assertion, or calls the error function.")
        }
        Property::UnreachLabel => (Some(617), None, "An execution reaches the error label."),
        Property::ValidDeref => (
            Some(119),
            Some("8.8"),
            "An execution reads or writes through a pointer that is null, dangling or out of bounds.",
        ),
        Property::ValidFree => (
            Some(763),
            Some("8.1"),
            "An execution frees memory twice, or frees what was not allocated.",
        ),
        Property::ValidMemtrack => {
            (Some(401), Some("5.5"), "An execution loses the last pointer to allocated memory.")
        }
        Property::ValidMemcleanup => {
            (Some(401), Some("5.5"), "An execution ends while memory is still allocated.")
        }
        Property::ValidMemsafety => (
            Some(119),
            Some("8.1"),
            "An execution uses an invalid pointer, frees one, or leaks memory.",
        ),
        Property::NoOverflow => (
            Some(190),
            Some("7.5"),
            "An execution computes a signed integer that its type cannot hold.",
        ),
        Property::Termination => (Some(835), None, "An execution never ends."),
        Property::NoDataRace => (
            Some(362),
            Some("7.0"),
            "Two threads use the same memory without synchronization, and one of them writes.",
        ),
        Property::NoDeadlock => (Some(833), None, "Threads wait for each other for ever."),
        Property::DefBehavior => (
            Some(758),
            Some("6.5"),
            "An execution does something whose behaviour the language leaves undefined.",
        ),
        Property::NoRuntimeException => {
            (Some(248), None, "An execution throws an exception that nothing catches.")
        }
        Property::CorrectAnnotations => (
            Some(617),
            None,
            "An execution breaks a check, contract or invariant that the script states.",
        ),
        Property::NoDivisionByZero => (Some(369), Some("6.5"), "An execution divides by zero."),
        Property::ValidIndex => (
            Some(129),
            Some("5.3"),
            "An execution panics on an index or a range that is out of bounds.",
        ),
        Property::ValidUnwrap => (Some(248), None, "An execution unwraps a `None` or an `Err`."),
        Property::NoPanic => (Some(248), None, "An execution panics."),
        Property::CbmcChecks
        | Property::KaniChecks
        | Property::EsbmcChecks
        | Property::Other(_)
        | Property::Unknown => {
            (None, None, "An execution violates the specification that the verifier was given.")
        }
    }
}
