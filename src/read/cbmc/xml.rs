//! `--xml-ui`.

use std::borrow::Cow;

use anyhow::Result;

use super::check::{ListedCheck, Location};
use super::memory::literal::Lvalue;
use super::places::Places;
use super::results::Results;
use super::trace::{Action, Event, Path};
use crate::model::value::Literal;
use crate::read::xml::{Tag, Xml};

pub fn read<'a>(text: &'a str, results: &mut Results<'a, '_>) -> Result<()> {
    results.begin_run();
    let outcome = document(&mut Xml::new(text), results);
    // A run that was killed still says what it found until then.
    if text.contains("</cprover>") { outcome } else { Ok(()) }
}

fn document<'a>(xml: &mut Xml<'a>, results: &mut Results<'a, '_>) -> Result<()> {
    let root = xml.root()?;
    let mut has_result = false;
    while let Some(tag) = xml.child_of(&root)? {
        match tag.name {
            "program" => results.name_producer(&xml.text(&tag)?),
            "message" => {
                let is_error = attribute(&tag, "type") == "ERROR";
                results.add_message(&xml.text(&tag)?, is_error);
            }
            "cprover-status" => results.end_run(&xml.text(&tag)?),
            "result" => {
                // `--stop-on-fail` gives just one.
                if std::mem::replace(&mut has_result, true) {
                    results.begin_list();
                }
                check(xml, &tag, results)?;
            }
            // CBMC 5 with `--stop-on-fail`.
            "goto_trace" => {
                let path = trace(xml, &tag, &mut results.places)?;
                results.add_check(ListedCheck::default(), path);
            }
            "goal" => goal(xml, &tag, results)?,
            "property" | "claim" | "loop" | "loops" | "functions" => {
                results.note_other_job();
                xml.skip(&tag)?;
            }
            _ => xml.skip(&tag)?,
        }
    }
    results.end_coverage();
    Ok(())
}

fn goal<'a>(xml: &mut Xml<'a>, tag: &Tag<'a>, results: &mut Results<'a, '_>) -> Result<()> {
    results.note_other_job();
    let (status, mut start) = (attribute(tag, "status"), Location::default());
    while let Some(child) = xml.child_of(tag)? {
        match child.name {
            "location" => start = location(xml, &child)?,
            "basic_block_lines" => {
                while let Some(line) = xml.child_of(&child)? {
                    let place = Location { file: attribute(&line, "file"), ..start.clone() };
                    results.add_goal(&place, &xml.text(&line)?, &status);
                }
            }
            _ => xml.skip(&child)?,
        }
    }
    Ok(())
}

fn check<'a>(xml: &mut Xml<'a>, tag: &Tag<'a>, results: &mut Results<'a, '_>) -> Result<()> {
    let (id, status) = (attribute(tag, "property"), attribute(tag, "status"));
    let (mut check, mut path) =
        (ListedCheck { id, status, ..ListedCheck::default() }, Path::default());
    let mut read_children = || {
        while let Some(child) = xml.child_of(tag)? {
            match child.name {
                "goto_trace" => path = trace(xml, &child, &mut results.places)?,
                "location" => check.location = location(xml, &child)?,
                _ => xml.skip(&child)?,
            }
        }
        Ok(())
    };
    let outcome = read_children();
    // A file that ends inside a trace has still stated the failure.
    results.add_check(check, path);
    outcome
}

fn trace<'a>(xml: &mut Xml<'a>, tag: &Tag<'a>, places: &mut Places<'_>) -> Result<Path<'a>> {
    let mut path = Path::default();
    while let Some(step) = xml.child_of(tag)? {
        path.add(event(xml, &step)?, places);
    }
    Ok(path)
}

fn event<'a>(xml: &mut Xml<'a>, tag: &Tag<'a>) -> Result<Event<'a>> {
    let (mut place, mut name, mut value) =
        (Location::default(), Cow::<str>::default(), Cow::<str>::default());
    let mut c_type = Cow::default();
    while let Some(child) = xml.child_of(tag)? {
        match child.name {
            "full_lhs_type" => c_type = xml.text(&child)?,
            "location" => place = location(xml, &child)?,
            "full_lhs" => name = xml.text(&child)?,
            "full_lhs_value" => value = xml.text(&child)?,
            "function" => {
                name = attribute(&child, "display_name");
                xml.skip(&child)?;
            }
            _ => xml.skip(&child)?,
        }
    }
    let lvalue = |text| Lvalue { text, symbol: attribute(tag, "identifier") };
    let action = match tag.name {
        "function_call" => Action::Call(name),
        "function_return" => Action::Return(name),
        "assignment" if attribute(tag, "assignment_type") == "actual_parameter" => {
            Action::Argument(lvalue(name), value.into())
        }
        // The tables that check contracts are large, and are written out again at each change.
        "assignment" if name.starts_with("__dfcc_") => {
            Action::Assignment(lvalue(name), Literal::Missing)
        }
        "assignment" => Action::Assignment(lvalue(name), value.into()),
        "failure" => Action::Failure(attribute(tag, "property"), attribute(tag, "reason")),
        "loop-head" => Action::LoopHead,
        _ => Action::Pass,
    };
    Ok(Event {
        action,
        location: place,
        c_type,
        thread: attribute(tag, "thread").parse().unwrap_or(0),
        is_hidden: attribute(tag, "hidden") == "true",
    })
}

fn location<'a>(xml: &mut Xml<'a>, tag: &Tag<'a>) -> Result<Location<'a>> {
    xml.skip(tag)?;
    Ok(Location {
        file: attribute(tag, "file"),
        folder: attribute(tag, "working-directory"),
        function: attribute(tag, "function"),
        line: attribute(tag, "line").parse().ok(),
    })
}

fn attribute<'a>(tag: &Tag<'a>, name: &str) -> Cow<'a, str> {
    tag.attribute(name).unwrap_or_default()
}
