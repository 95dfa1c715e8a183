//! `--json-ui`. Each step is converted as it is read, and no tree of the document is built.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, bail};
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::check::{ListedCheck, Location};
use super::memory::literal::{self, Lvalue};
use super::places::Places;
use super::results::Results;
use super::trace::{Action, Event, Path};
use crate::model::trace::memory::Member;
use crate::model::value::Literal;
use crate::read::scalar::JsonText;

pub fn read<'a>(text: &'a str, results: &mut Results<'a, '_>) -> Result<()> {
    results.begin_run();
    match List(results).deserialize(&mut serde_json::Deserializer::from_str(text)) {
        // A run that was killed still says what it found until then.
        Err(error) if !error.is_eof() => bail!(
            "not valid JSON from CBMC ({error}); check that CBMC accepts its options, and keep its standard error out of this file"
        ),
        _ => Ok(()),
    }
}

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "camelCase")]
enum Key {
    Program,
    MessageText,
    MessageType,
    CProverStatus,
    Result,
    Property,
    Description,
    Status,
    SourceLocation,
    Trace,
    Goals,
    #[serde(alias = "loops", alias = "functions", alias = "symbolTable")]
    Properties,
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct JsonLocation<'a> {
    file: JsonText<'a>,
    working_directory: JsonText<'a>,
    function: JsonText<'a>,
    line: JsonText<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct JsonStep<'a> {
    step_type: JsonText<'a>,
    assignment_type: JsonText<'a>,
    hidden: bool,
    thread: JsonText<'a>,
    /// CBMC 5.12 writes `null` for none.
    source_location: Option<JsonLocation<'a>>,
    function: Function<'a>,
    lhs: JsonText<'a>,
    value: JsonValue<'a>,
    property: JsonText<'a>,
    reason: JsonText<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Function<'a> {
    display_name: JsonText<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct JsonValue<'a> {
    #[serde(rename = "name")]
    kind: JsonText<'a>,
    data: JsonText<'a>,
    #[serde(rename = "type")]
    c_type: JsonText<'a>,
    members: Vec<JsonPart<'a>>,
    /// The member that a union holds.
    member: Option<Box<JsonPart<'a>>>,
    elements: Vec<JsonPart<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct JsonPart<'a> {
    name: JsonText<'a>,
    index: Option<u64>,
    value: JsonValue<'a>,
}

impl<'a> JsonValue<'a> {
    fn into_literal(mut self) -> Literal<'a> {
        self.members.extend(self.member.map(|member| *member));
        if self.members.is_empty() && self.elements.is_empty() {
            let (data, c_type) = (self.data.0, self.c_type.0);
            let is_address = self.kind.0 == "pointer" && !matches!(&*data, "NULL" | "null");
            return match data {
                data if data.is_empty() => Literal::Missing,
                // Only its type tells whether a pointer sees the object as what it is.
                data if is_address
                    && c_type.ends_with('*')
                    && !c_type.contains("::")
                    && !data.contains("NULL") =>
                {
                    let c_type = if c_type.contains(['[', '(', '{']) { "void *" } else { &c_type };
                    Literal::Scalar(format!("({c_type}){data}").into())
                }
                data => Literal::Scalar(data),
            };
        }
        let mut parts = Vec::new();
        for member in self.members {
            literal::add_field(&mut parts, &member.name.0, member.value.into_literal());
        }
        let elements = (0..).zip(self.elements).map(|(position, element)| {
            (Member::Element(element.index.unwrap_or(position)), element.value.into_literal())
        });
        parts.extend(elements);
        Literal::Parts(parts)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct JsonGoal<'a> {
    status: JsonText<'a>,
    source_location: JsonLocation<'a>,
    /// Such as `36-39,41`, by file and by function.
    basic_block_lines: BTreeMap<String, BTreeMap<String, JsonText<'a>>>,
}

impl JsonGoal<'_> {
    fn add_to(self, results: &mut Results<'_, '_>) {
        let start = Location::from(self.source_location);
        for (file, functions) in self.basic_block_lines {
            let place = Location { file: file.into(), ..start.clone() };
            functions.values().for_each(|lines| results.add_goal(&place, &lines.0, &self.status.0));
        }
    }
}

impl<'a> From<JsonLocation<'a>> for Location<'a> {
    fn from(location: JsonLocation<'a>) -> Self {
        Self {
            file: location.file.0,
            folder: location.working_directory.0,
            function: location.function.0,
            line: location.line.0.parse().ok(),
        }
    }
}

impl<'a> From<JsonStep<'a>> for Event<'a> {
    fn from(step: JsonStep<'a>) -> Self {
        let element = step.value.elements.first().map_or(&step.value, |first| &first.value);
        let lvalue = Lvalue { text: step.lhs.0, ..Lvalue::default() };
        let c_type = element.c_type.0.clone();
        let action = match &*step.step_type.0 {
            "function-call" => Action::Call(step.function.display_name.0),
            "function-return" => Action::Return(step.function.display_name.0),
            "assignment" if step.assignment_type.0 == "actual-parameter" => {
                Action::Argument(lvalue, step.value.into_literal())
            }
            "assignment" => Action::Assignment(lvalue, step.value.into_literal()),
            "failure" => Action::Failure(step.property.0, step.reason.0),
            "loop-head" => Action::LoopHead,
            _ => Action::Pass,
        };
        let location = step.source_location.unwrap_or_default().into();
        let thread = step.thread.0.parse().unwrap_or(0);
        Self { action, location, thread, is_hidden: step.hidden, c_type }
    }
}

/// The document, or its list of checks.
struct List<'r, 'a, 'o>(&'r mut Results<'a, 'o>);
/// A message or a check. With `--stop-on-fail` the check stands among the messages.
struct Item<'r, 'a, 'o>(&'r mut Results<'a, 'o>);
struct Steps<'r, 'o>(&'r mut Places<'o>);

impl<'a> DeserializeSeed<'a> for List<'_, 'a, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'a> Visitor<'a> for List<'_, 'a, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of messages or checks")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(Item(self.0))?.is_some() {}
        Ok(())
    }
}

impl<'a> DeserializeSeed<'a> for Item<'_, 'a, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'a> Visitor<'a> for Item<'_, 'a, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a message or a check")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<(), A::Error> {
        let results = self.0;
        let text = |map: &mut A| map.next_value::<JsonText<'a>>().map(|text| text.0);
        let (mut check, mut path) = (ListedCheck::default(), Path::default());
        let (mut message, mut is_error) = (None, false);
        while let Some(key) = map.next_key()? {
            match key {
                Key::Program => results.name_producer(&text(&mut map)?),
                Key::MessageText => message = Some(text(&mut map)?),
                Key::MessageType => is_error = text(&mut map)? == "ERROR",
                Key::CProverStatus => results.end_run(&text(&mut map)?),
                Key::Result => {
                    results.begin_list();
                    map.next_value_seed(List(results))?;
                }
                Key::Property => check.id = text(&mut map)?,
                Key::Description => check.description = text(&mut map)?,
                Key::Status => check.status = text(&mut map)?,
                Key::SourceLocation => {
                    check.location =
                        map.next_value::<Option<JsonLocation>>()?.unwrap_or_default().into();
                }
                Key::Trace => match map.next_value_seed(Steps(&mut results.places)) {
                    Ok(steps) => path = steps,
                    // A file that ends inside a trace has still stated the failure.
                    Err(error) => {
                        results.add_check(ListedCheck { status: "FAILURE".into(), ..check }, path);
                        return Err(error);
                    }
                },
                Key::Goals => {
                    results.note_other_job();
                    map.next_value::<Vec<JsonGoal>>()?
                        .into_iter()
                        .for_each(|goal| goal.add_to(results));
                    results.end_coverage();
                }
                Key::Properties => {
                    results.note_other_job();
                    map.next_value::<IgnoredAny>()?;
                }
                Key::Other => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        if let Some(message) = message {
            match check.location.line {
                Some(line) if is_error => {
                    results
                        .add_message(&format!("{}:{line}: {message}", check.location.file), true);
                }
                _ => results.add_message(&message, is_error),
            }
        } else if !check.status.is_empty() || path.failure.is_some() {
            results.add_check(check, path);
        }
        Ok(())
    }
}

impl<'a> DeserializeSeed<'a> for Steps<'_, '_> {
    type Value = Path<'a>;

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<Path<'a>, D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'a> Visitor<'a> for Steps<'_, '_> {
    type Value = Path<'a>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of steps")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut steps: A) -> Result<Path<'a>, A::Error> {
        let mut path = Path::default();
        while let Some(step) = steps.next_element::<JsonStep<'a>>()? {
            path.add(step.into(), self.0);
        }
        Ok(path)
    }
}
