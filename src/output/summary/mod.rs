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
use super::changes::Changes;
use super::{Report, text};
use crate::model::text::decode;

/// A comment may have 65,536 characters. Publishing adds a marker and a link.
const MAX_BYTES: usize = 64_000;
/// More rows than this never fit.
const MAX_ROWS: usize = 1000;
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
                items.iter().map(|it| text::code_span(it)).collect::<Vec<_>>().join(&separator),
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
pub fn render(report: &Report) -> Result<Vec<u8>> {
    let template = &report.presentation.template;
    let environment = template.environment()?;
    let changes = Changes::new(&report.diff);
    let render = |budget: Budget| -> Result<String> {
        let view = View::new(report, &changes, budget);
        let text = environment
            .get_template(&template.name)?
            .render(Value::from(Serde(&view)))
            .with_context(|| template.advice())?;
        Ok(format!("{}\n", text.trim()))
    };
    let mut budget = Budget { traces: changes.new.len().min(64), rows: MAX_ROWS };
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
