//! Reads a trace's memory from the page's data, as the page's pane of values does.

use std::collections::BTreeMap;

use regex::Regex;
use serde_json::Value;

use super::{PAGE, Page, items};
use crate::support::Folder;

pub struct Shown {
    pub sentence: String,
    pub trace: Value,
}

fn index(number: &Value) -> Option<usize> {
    Some(number.as_u64()? as usize)
}

impl Shown {
    /// The finding of a result that has the longest trace.
    pub fn of(folder: &Folder, result: &str) -> Self {
        folder.run(&format!("check {result} --html")).exits(1);
        let page = Page::of(&folder.read(PAGE));
        let trace =
            |finding: &Value| &page.0[&format!("finding/{}", finding["id"].as_str().unwrap())];
        let findings = items(&page.the("index")["tasks"][0]["findings"]);
        let finding = findings.max_by_key(|finding| index(&trace(finding)["length"])).unwrap();
        Self {
            sentence: finding["sentence"].as_str().unwrap_or_default().to_owned(),
            trace: trace(finding).clone(),
        }
    }

    pub fn steps(&self) -> &[Value] {
        self.trace["steps"].as_array().unwrap()
    }

    fn part(&self, part: usize) -> &Value {
        &self.trace["memory"]["parts"][part]
    }

    fn latest_write(&self, part: usize, row: usize) -> Option<&Value> {
        self.part(part)["writes"]
            .as_array()?
            .iter()
            .rfind(|write| index(&write["row"]) <= Some(row))
    }

    fn member(&self, part: usize, name: &Value) -> Option<usize> {
        let mut members = self.part(part)["members"].as_array()?.iter().filter_map(index);
        members.find(|member| self.part(*member)["parent"][1] == *name)
    }

    fn variable(&self, name: &str, row: usize) -> Option<usize> {
        let is_alive = |object: &&Value| {
            (index(&object["from"])..index(&object["until"])).contains(&Some(row))
        };
        let namesakes =
            items(&self.trace["memory"]["objects"]).filter(|object| object["name"] == name);
        let alive: Vec<&Value> = namesakes.filter(is_alive).collect();
        let of_call = |call: &Value| alive.iter().rfind(|object| object["call"] == *call);
        index(&of_call(&self.steps()[row]["call"]).or(of_call(&Value::Null))?["part"])
    }

    /// The value of such as `*p` or `a->next->slot[2].len` after a row, if the page has one.
    pub fn value(&self, expression: &str, row: usize) -> Option<&str> {
        let target = |pointer: usize| index(&self.latest_write(pointer, row)?["target"]);
        let spaced =
            expression.trim_start_matches('*').replace("->", " > ").replace(['.', '[', ']'], " ");
        let mut words = spaced.split_whitespace();
        let mut part = self.variable(words.next()?, row)?;
        for word in words {
            part = match word.parse::<u64>() {
                _ if word == ">" => target(part)?,
                Ok(element) => self.member(part, &element.into())?,
                Err(_) => self.member(part, &word.into())?,
            };
        }
        let part = if expression.starts_with('*') { target(part)? } else { part };
        self.latest_write(part, row)?["value"].as_str()
    }

    /// Holds each number that the page has for each variable, in order, against CBMC's XML. Returns
    /// how many there were.
    pub fn assert_writes_are_in(&self, xml: &str) -> usize {
        let assignment =
            Regex::new(r"<full_lhs>([^<]*)</full_lhs>\s*<full_lhs_value[^>]*>([^<]*)<").unwrap();
        let spelling = Regex::new(r"^\w+\$\$.*\$\$|dynamic_object(\$\d+)?|l(\])").unwrap();
        let number = Regex::new(r"-?\b\d+").unwrap();
        let mut stated: Vec<(String, Vec<&str>)> = Vec::new();
        for found in assignment.captures_iter(xml) {
            let numbers =
                number.find_iter(found.get(2).unwrap().as_str()).map(|digits| digits.as_str());
            stated.push((spelling.replace_all(&found[1], "$2").into_owned(), numbers.collect()));
        }
        let mut names = BTreeMap::new();
        for object in items(&self.trace["memory"]["objects"]) {
            let name =
                if object["kind"] == "block" { "" } else { object["name"].as_str().unwrap() };
            names.insert(index(&object["part"]).unwrap(), name.to_owned());
        }
        let mut count = 0;
        for (id, part) in items(&self.trace["memory"]["parts"]).enumerate() {
            if let Some(parent) = index(&part["parent"][0]) {
                let member = match &part["parent"][1] {
                    Value::String(field) => format!(".{field}"),
                    element => format!("[{element}]"),
                };
                names.insert(id, format!("{}{member}", names[&parent]));
            }
            let values = part["writes"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(|write| write["value"].as_str());
            let mut later = stated.iter();
            for value in values.filter(|value| value.parse::<i128>().is_ok()) {
                let name = &names[&id];
                let is_stated = |(target, numbers): &(String, Vec<&str>)| {
                    let is_around = name
                        .strip_prefix(target)
                        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']));
                    is_around && numbers.contains(&value)
                };
                assert!(later.any(is_stated), "CBMC never gives {name} the value {value} there");
                count += 1;
            }
        }
        count
    }
}
