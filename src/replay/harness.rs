//! `harness.c`. It is made of a template, checked names and numbers that are printed anew.

use anyhow::Result;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value};
use serde::Serialize;

use super::case::TestCase;
use super::inputs::{Input, Origin};
use super::interface::ERROR_FUNCTIONS;
use super::number::Number;

const TEMPLATE: &str = include_str!("../../templates/replay/harness.c.j2");
/// The function of the harness through which each failed check goes.
pub const FAILED_CHECK: &str = "proofwatch_failed_check";
/// The same for assumptions.
pub const FAILED_ASSUMPTION: &str = "proofwatch_failed_assumption";
/// Each allocator with its parameters, and the arguments that pass them on.
const ALLOCATORS: [[&str; 3]; 4] = [
    ["malloc", "size_t size", "size"],
    ["calloc", "size_t count, size_t size", "count, size"],
    ["realloc", "void *block, size_t size", "block, size"],
    ["strdup", "const char *text", "text"],
];

#[derive(Serialize)]
struct HarnessView<'a> {
    title: String,
    inputs: Vec<InputFunction<'a>>,
    allocators: Vec<Allocator>,
    built_ins: Vec<&'a str>,
    error_functions: Vec<&'a str>,
    entry: Option<&'a str>,
    leak_options: Option<String>,
}

#[derive(Serialize)]
struct InputFunction<'a> {
    name: &'a str,
    returns: String,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Allocator {
    name: &'static str,
    parameters: &'static str,
    arguments: &'static str,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    literal: String,
    comment: String,
}

/// `answers` are in the order of the calls.
pub fn render(case: &TestCase, answers: &[Input]) -> Result<String> {
    let interface = &case.interface;
    let input_function = |(name, scalar): (_, &super::scalar::ScalarType)| {
        let name = String::as_str(name);
        let literal =
            |value| scalar.literal(interface.value_of(name, value).unwrap_or(Number::ZERO));
        InputFunction { name, returns: scalar.spelling(), rows: rows(answers, name, literal) }
    };
    let allocator = |[name, parameters, arguments]: [&'static str; 3]| {
        let literal = |value| if value == Number::ZERO { "FAILS" } else { "WORKS" }.to_owned();
        Allocator { name, parameters, arguments, rows: rows(answers, name, literal) }
    };
    let failing = failing_allocators(answers);
    let (error_functions, built_ins): (_, Vec<&str>) =
        interface.built_ins.iter().partition(|name| ERROR_FUNCTIONS.contains(name));
    let view = HarnessView {
        title: in_comment(&case.title()),
        inputs: interface.inputs.iter().map(input_function).collect(),
        allocators: ALLOCATORS
            .into_iter()
            .filter(|allocator| failing.contains(&allocator[0]))
            .map(allocator)
            .collect(),
        built_ins: [built_ins, interface.empty_functions.iter().map(String::as_str).collect()]
            .concat(),
        error_functions,
        entry: interface.entry.as_deref(),
        leak_options: super::recipe::leak_options(case),
    };
    let mut environment = Environment::new();
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    Ok(environment.render_str(TEMPLATE, Value::from(Serde(&view)))?.trim_end().to_owned() + "\n")
}

/// The allocators that the linker must send through the harness.
pub fn failing_allocators(answers: &[Input]) -> Vec<&'static str> {
    let fails = |name: &&str| {
        answers.iter().any(|input| input.function == *name && input.is_failed_allocation())
    };
    ALLOCATORS.into_iter().map(|allocator| allocator[0]).filter(fails).collect()
}

fn rows(answers: &[Input], function: &str, literal: impl Fn(Number) -> String) -> Vec<Row> {
    let own: Vec<&Input> = answers.iter().filter(|input| input.function == function).collect();
    // Calls after the table's end get the value that a missing one has.
    let length =
        own.iter().rposition(|input| input.origin != Origin::Missing).map_or(0, |index| index + 1);
    let row = |input: &&Input| {
        let origin = match input.origin {
            Origin::Stated => None,
            Origin::Allowed => Some("one of the values that the witness allows"),
            Origin::Missing | Origin::Undecided => Some("not in the witness"),
        };
        let place = input.place.as_ref().map(|place| in_comment(&place.position()));
        let parts: Vec<&str> = place.as_deref().into_iter().chain(origin).collect();
        Row { literal: literal(input.value), comment: parts.join(", ") }
    };
    own[..length].iter().map(row).collect()
}

/// Without anything that could end a comment or a line.
fn in_comment(text: &str) -> String {
    let is_harmless = |letter: char| letter.is_ascii_alphanumeric() || " _-+./:,".contains(letter);
    text.chars().take(200).map(|letter| if is_harmless(letter) { letter } else { '_' }).collect()
}
