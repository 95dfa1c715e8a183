//! Edits of the marks file that leave every other line as it is.
//!
//! Git merges two insertions if a line stands between them. So marks are sorted by name, which is
//! a hash, and a new file comes with a divider for each first digit.

use std::ops::Range;

use anyhow::{Context, Result};
use toml_edit::{Document, DocumentMut, Item, Key, Table};

use super::entry::{Entry, SCOPE_KEYS};

const DIVIDER: &str = "# -- ";

pub fn blank(version: u32) -> String {
    let dividers: String = (0..16).map(|digit| format!("\n{DIVIDER}{digit:x}\n")).collect();
    format!(
        "# Verdicts on what the verifier reports. Written by `proofwatch mark`; you may edit it too.\n\
         # The dividers keep marks apart that two branches add, so that git can merge them.\n\
         version = {version}\n{dividers}"
    )
}

pub fn insert(text: &str, name: &str, entry: &Entry) -> Result<String> {
    let tables = tables(text)?;
    let later_marks =
        tables.iter().filter(|(other, _)| other.as_str() > name).map(|(_, lines)| lines.start);
    let later_dividers = lines(text).filter(|(start, line)| {
        line.strip_prefix(DIVIDER).is_some_and(|digit| digit.trim().len() == 1 && digit > name)
            && !tables.iter().any(|table| table.1.contains(start))
    });
    let table = format!("[mark.{}]\n{}", Key::new(name), toml_edit::ser::to_document(entry)?);
    Ok(match later_marks.chain(later_dividers.map(|(start, _)| start)).min() {
        Some(at) => format!("{}{table}\n{}", &text[..at], &text[at..]),
        None => format!("{}\n\n{table}", text.trim_end()).trim_start().to_owned(),
    })
}

/// What the mark covers is replaced. Other keys that `entry` lacks stay, and so do the comments.
pub fn update(text: &str, name: &str, entry: &Entry) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    let table = document["mark"][name].as_table_like_mut().context("the mark is not a table")?;
    let keys = toml_edit::ser::to_document(entry)?;
    for key in SCOPE_KEYS.into_iter().filter(|key| !keys.contains_key(key)) {
        table.remove(key);
    }
    for (key, item) in keys.iter() {
        match (table.get_mut(key).and_then(Item::as_value_mut), item.as_value()) {
            (Some(old), Some(new)) => {
                let decor = old.decor().clone();
                *old = new.clone();
                *old.decor_mut() = decor;
            }
            _ => drop(table.insert(key, item.clone())),
        }
    }
    Ok(document.to_string())
}

pub fn remove(text: &str, name: &str) -> Result<String> {
    let found = tables(text)?.into_iter().find(|table| table.0 == name);
    let range = found.context("the mark has no table of its own")?.1;
    let (before, after) = (&text[..range.start], &text[range.end..]);
    Ok(match after.strip_prefix('\n') {
        Some(after) => format!("{before}{after}"),
        None if after.is_empty() => format!("{}\n", before.trim_end()),
        None => format!("{before}{after}"),
    })
}

/// The lines of each mark, with the comment that stands right above it.
fn tables(text: &str) -> Result<Vec<(String, Range<usize>)>> {
    let document = Document::parse(text)?;
    let extent = |table: &Table| {
        let header = if table.is_dotted() { return None } else { table.span()? };
        let last = table.iter().filter_map(|(_, item)| item.span()).map(|span| span.end).max()?;
        let end = text[last..].find('\n').map_or(text.len(), |length| last + length + 1);
        let start = text[..header.start].rfind('\n').map_or(0, |at| at + 1);
        let is_comment = |line: &&str| line.starts_with('#') && !line.starts_with(DIVIDER);
        let comment = text[..start].split_inclusive('\n').rev().take_while(is_comment);
        Some(start - comment.map(str::len).sum::<usize>()..end)
    };
    let marks = document.get("mark").and_then(Item::as_table).into_iter().flatten();
    Ok(marks
        .filter_map(|(name, item)| Some((name.to_owned(), extent(item.as_table()?)?)))
        .collect())
}

fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n')
        .scan(0, |next, line| Some((std::mem::replace(next, *next + line.len()), line)))
}
