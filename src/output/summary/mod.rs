//! `summary.md`: the pull-request comment.

mod builder;
mod view;

use std::path::Path;

use anyhow::{Context, Result};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value};

use self::builder::Budget;
use self::view::View;
use super::changes::Row;
use super::{Outputs, text};
use crate::model::text::decode;

/// A comment may have 65,536 characters. Publishing adds a marker and a link.
const MAX_BYTES: usize = 64_000;
/// About as much text as a reviewer will read about one cause.
const BYTES_FOR_A_CAUSE: usize = 11_500;
/// More rows than this never fit.
const MAX_ROWS: usize = 1000;
const MIN_BRIEF_BUGS: usize = 20;
const CUT: &str = "\n\n*The rest did not fit. `diff.json` has everything.*\n";

pub struct Template {
    name: String,
    source: String,
}

impl Default for Template {
    fn default() -> Self {
        Self {
            name: "summary.md".to_owned(),
            source: include_str!("../../../templates/summary.md.j2").to_owned(),
        }
    }
}

impl Template {
    pub fn load(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let source = std::fs::read(path)
            .with_context(|| format!("cannot read the template {name}; check its path"))?;
        let template = Self { name, source: decode(&source).replace("\r\n", "\n") };
        template.environment()?;
        Ok(template)
    }

    /// Every value is escaped as Markdown unless a filter has made it code.
    fn environment(&self) -> Result<Environment<'_>> {
        let mut environment = Environment::new();
        environment
            .set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_formatter(|out, _, value| {
            let plain = if value.is_none() { String::new() } else { value.to_string() };
            Ok(out.write_str(&if value.is_safe() { plain } else { text::markdown(&plain) })?)
        });
        environment
            .add_filter("code", |text: String| Value::from_safe_string(text::code_span(&text)));
        environment.add_filter("codes", |items: Vec<String>, separator: String| {
            Value::from_safe_string(
                items.iter().map(|item| text::code_span(item)).collect::<Vec<_>>().join(&separator),
            )
        });
        environment.add_filter("block", |lines: Vec<String>, language: String| {
            Value::from_safe_string(text::code_block(&lines, &language))
        });
        environment.add_template(&self.name, &self.source).with_context(|| self.advice())?;
        Ok(environment)
    }

    fn advice(&self) -> String {
        format!("the template {} has a mistake; docs/outputs.md lists what it may use", self.name)
    }
}

/// Drops traces first and then rows, until the comment fits.
pub fn render(Outputs { report, changes }: &Outputs<'_>) -> Result<Vec<u8>> {
    let template = &report.presentation.template;
    let environment = template.environment()?;
    let render = |budget: Budget| -> Result<String> {
        let view = View::new(report, changes, budget);
        let text = environment
            .get_template(&template.name)?
            .render(Value::from(Serde(&view)))
            .with_context(|| template.advice())?;
        Ok(format!("{}\n", text.trim()))
    };
    let new_rows = changes.sections.iter().flat_map(|section| &section.rows);
    let causes: Vec<_> = new_rows
        .filter_map(|row| if let Row::NewBugs(cause, _) = row { Some(cause) } else { None })
        .collect();
    let mut budget = Budget { traces: causes.len().min(64), rows: MAX_ROWS, brief_bugs: None };
    // Bugs whose cause is unknown may all have the same one. In a first run, nothing has a cause.
    if report.baseline.is_some() && !causes.is_empty() {
        let known = causes.iter().copied().flatten().count();
        let distinct = known + usize::from(known < causes.len());
        while render(budget)?.len() > distinct * BYTES_FOR_A_CAUSE {
            budget = match budget.brief_bugs {
                None => Budget { brief_bugs: Some(causes.len().min(MAX_ROWS)), ..budget },
                Some(_) if budget.traces > distinct => {
                    Budget { traces: (budget.traces / 2).max(distinct), ..budget }
                }
                Some(brief) if brief > MIN_BRIEF_BUGS => {
                    Budget { brief_bugs: Some(brief * 3 / 4), ..budget }
                }
                Some(_) => break,
            };
        }
    }
    loop {
        let mut text = render(budget)?;
        if text.len() > MAX_BYTES && budget.traces + budget.rows > 0 {
            let rows_alone_fit =
                || render(Budget { traces: 0, ..budget }).map(|text| text.len() <= MAX_BYTES);
            budget = match budget.traces {
                0 => Budget { rows: budget.rows * 3 / 4, ..budget },
                traces if rows_alone_fit()? => Budget { traces: traces * 3 / 4, ..budget },
                _ => Budget { traces: 0, ..budget },
            };
            continue;
        }
        if text.len() > MAX_BYTES {
            text.truncate(text.floor_char_boundary(MAX_BYTES - CUT.len()));
            text.push_str(CUT);
        }
        return Ok(text.into_bytes());
    }
}
