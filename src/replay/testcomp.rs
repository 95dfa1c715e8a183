//! A test suite in the format of the Competition on Software Testing (Test-Comp), version 1.1.

use std::io;

use anyhow::Result;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::case::TestCase;
use super::inputs::Input;
use super::number::Number;
use crate::model::property::Property;
use crate::output::text::one_line;

/// The format demands a time, and the same witness must give the same bytes.
const CREATION_TIME: &str = "1970-01-01T00:00:00Z";

pub fn metadata(case: &TestCase) -> Result<String> {
    let program = case.sources.first();
    let fields = [
        ("sourcecodelang", "C".to_owned()),
        ("producer", format!("proofwatch {}", env!("CARGO_PKG_VERSION"))),
        ("specification", specification(case)),
        ("programfile", program.map(|file| file.path.clone()).unwrap_or_default()),
        ("programhash", program.map(|file| file.sha256.clone()).unwrap_or_default()),
        ("entryfunction", case.entry.clone()),
        ("architecture", format!("{}bit", case.interface.model.bits())),
        ("creationtime", CREATION_TIME.to_owned()),
    ];
    document("test-metadata", None, |writer| {
        for (name, text) in &fields {
            writer.create_element(*name).write_text_content(BytesText::new(&one_line(text)))?;
        }
        Ok(())
    })
}

/// The format has no way to make an allocation fail.
pub fn test_case(case: &TestCase, answers: &[Input]) -> Result<String> {
    document("testcase", Some(("coversError", "true")), |writer| {
        for input in answers {
            let Some(scalar) = case.interface.inputs.get(&input.function) else { continue };
            let value = case.interface.value_of(&input.function, input.value);
            writer
                .create_element("input")
                .with_attribute(("type", scalar.spelling().as_str()))
                .write_text_content(BytesText::new(&scalar.plain(value.unwrap_or(Number::ZERO))))?;
        }
        Ok(())
    })
}

fn document(
    root: &str,
    attribute: Option<(&str, &str)>,
    content: impl FnOnce(&mut Writer<Vec<u8>>) -> io::Result<()>,
) -> Result<String> {
    let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), Some("no"))))?;
    writer.write_event(Event::DocType(BytesText::from_escaped(format!(
        r#"{root} PUBLIC "+//IDN sosy-lab.org//DTD test-format {root} 1.1//EN" "https://sosy-lab.org/test-format/{root}-1.1.dtd""#
    ))))?;
    writer.create_element(root).with_attributes(attribute).write_inner_content(content)?;
    Ok(String::from_utf8(writer.into_inner())? + "\n")
}

fn specification(case: &TestCase) -> String {
    let entry = &case.entry;
    match (&case.goal.property, case.interface.error_functions.first()) {
        (Property::UnreachCall | Property::Unknown, Some(function)) => {
            format!("COVER( init({entry}()), FQL(COVER EDGES(@CALL({function}))) )")
        }
        (Property::NoOverflow, _) => format!("CHECK( init({entry}()), LTL(G ! overflow) )"),
        (property, _) if property.name().starts_with("valid-") => {
            format!("CHECK( init({entry}()), LTL(G {property}) )")
        }
        (property, _) => property.to_string(),
    }
}
