//! Styled lines for a terminal. Colours are taken out again where they are not wanted.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::text::terminal as plain;
use super::words;
use crate::model::finding::Site;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default().bold();
pub const BLUE: Style = AnsiColor::Blue.on_default().bold();

/// How many rows of one kind are shown.
const MAX_ROWS: usize = 10;

/// Lines of styled text. Whatever is added is made harmless first.
#[derive(Default)]
pub struct Screen(String);

impl Screen {
    pub fn line(&mut self, style: Style, text: &str) {
        self.row(style, text, "");
    }

    /// A styled label, and plain text after it.
    pub fn row(&mut self, style: Style, label: &str, text: &str) {
        let gap = if text.is_empty() { "" } else { " " };
        let _ = writeln!(self.0, "{style}{}{style:#}{gap}{}", plain(label), plain(text).trim_end());
    }

    pub fn gap(&mut self) {
        if !self.0.is_empty() && !self.0.ends_with("\n\n") {
            self.0.push('\n');
        }
    }

    pub fn site(&mut self, site: &Site) {
        self.row(
            BLUE,
            "    -->",
            &(words::short_position(site) + if site.inferred { " (inferred)" } else { "" }),
        );
        for (number, text) in &site.snippet {
            let (style, marker) = if *number == site.line { (RED, '>') } else { (BLUE, '|') };
            self.row(style, &format!("{number:5} {marker}"), &text.replace('\t', "    "));
        }
    }

    pub fn each<T>(&mut self, items: &[T], mut show: impl FnMut(&mut Self, &T)) {
        items.iter().take(MAX_ROWS).for_each(|item| show(self, item));
        if items.len() > MAX_ROWS {
            self.line(DIM, &format!("and {} more like these", items.len() - MAX_ROWS));
        }
    }

    pub fn into_text(self) -> String {
        self.0
    }
}
