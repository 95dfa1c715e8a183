//! Keeps text from users and verifiers as text, wherever it goes.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// One line that neither a terminal nor a CI runner takes for a command.
pub fn terminal(text: &str) -> String {
    let line = one_line(text);
    if line.trim_start().starts_with("::") { line.replacen("::", ": :", 1) } else { line }
}

/// Without line breaks, control characters, changes of writing direction and GitHub's `##[`.
pub fn one_line(text: &str) -> String {
    let plain = text.chars().map(|character| match character {
        '\n' | '\r' | '\t' | '\u{2028}' | '\u{2029}' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => {
            char::REPLACEMENT_CHARACTER
        }
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    });
    plain.collect::<String>().replace("##[", "## [")
}

/// Markdown that shows `text` as it is, and mentions or links to nobody.
pub fn markdown(text: &str) -> String {
    let mut escaped = String::new();
    let line = one_line(text);
    let mut characters = line.chars().peekable();
    while let Some(character) = characters.next() {
        let next = characters.peek().copied().unwrap_or(' ');
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '/' if escaped.trim_start().is_empty() => escaped.push_str("&#47;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' | '{' | '}' => {
                escaped.extend(['\\', character]);
            }
            _ => escaped.push(character),
        }
        // Forges look for these in the rendered text, so a backslash does not stop them.
        if matches!(character, '@' | '#' | '!' | '%') && next.is_alphanumeric()
            || character == ':' && next == '/'
        {
            escaped.push('\u{200b}');
        }
    }
    escaped
}

/// An inline code span that `text` cannot end.
pub fn code_span(text: &str) -> String {
    let line = one_line(text);
    let fence = "`".repeat(longest_backtick_run(&line) + 1);
    let padding = if line.contains('`') || line.is_empty() { " " } else { "" };
    format!("{fence}{padding}{line}{padding}{fence}")
}

/// A fenced code block that no line can end.
pub fn code_block(lines: &[String], language: &str) -> String {
    // A space in front keeps GitLab from reading a quick action, should it miss the fence.
    let guard = |line: String| if line.starts_with('/') { format!(" {line}") } else { line };
    let body = lines.iter().map(|line| guard(terminal(line))).collect::<Vec<_>>().join("\n");
    let fence = "`".repeat(longest_backtick_run(&body).max(2) + 1);
    format!("{fence}{language}\n{body}\n{fence}")
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

/// A path as a relative URI.
pub fn uri(path: &str) -> String {
    const RESERVED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(path, RESERVED).to_string()
}
