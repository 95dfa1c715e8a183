//! The text of a comment. The summary may come from a user's template or from a fork, so
//! nothing in it is trusted to be harmless or short.

use std::sync::LazyLock;

use regex::Regex;
use reqwest::Url;

use super::outcome::Category;
use super::short;
use crate::model::text::WORD_JOINER;

/// GitHub takes 65,536 characters. This many bytes fit however it counts them.
const LIMIT: usize = 65_000;
const CUT: &str = "\n\n*The rest does not fit into a comment.*";

/// An at sign, in each spelling that Markdown decodes before the forges look for mentions.
static AT_SIGN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("@|&#0*64;?|&#[xX]0*40;?|&commat;").expect("the pattern is valid"));

pub struct Comment<'a> {
    pub category: &'a Category,
    /// A line of our own above the summary, where the summary cannot hide it.
    pub preface: Option<String>,
    pub summary: &'a str,
    pub report: Option<&'a Url>,
}

impl Comment<'_> {
    /// The first line of every comment of this category.
    pub fn marker(&self) -> String {
        format!("<!-- proofwatch: {} -->", self.category)
    }

    /// Names the `commit` that was verified, because a later run that crashes leaves the comment
    /// as it is.
    pub fn body(&self, commit: Option<&str>) -> String {
        let mut head = self.marker() + "\n";
        if let Some(preface) = &self.preface {
            head += &format!("> {preface}\n\n");
        }
        let commit = commit.map(|commit| format!("Results for {}.", short(commit)));
        let link = self.report.map(|url| format!("[Open the full report](<{url}>)"));
        let mut foot = commit.into_iter().chain(link).collect::<Vec<_>>().join(" ");
        if !foot.is_empty() {
            foot.insert_str(0, "\n\n");
        }
        let room = LIMIT.saturating_sub(head.len() + foot.len());
        head + &shorten(defuse(self.summary.trim_end()), room) + &foot
    }
}

/// Keeps `markdown` from running a GitLab quick action or notifying anyone. Code blocks get no
/// exemption, because the forges' idea of where one ends differs from any parser's.
fn defuse(markdown: &str) -> String {
    let mut printable = String::with_capacity(markdown.len());
    let mut at_line_start = true;
    for character in markdown.chars() {
        if character.is_control() && !matches!(character, '\n' | '\t') {
            continue;
        }
        if character == '/' && at_line_start {
            printable.push(WORD_JOINER);
        }
        printable.push(character);
        at_line_start = character == '\n' || (at_line_start && character.is_whitespace());
    }
    let broken = format!("${{0}}{WORD_JOINER}");
    AT_SIGN.replace_all(&printable, broken).into_owned()
}

fn shorten(mut text: String, room: usize) -> String {
    if text.len() > room {
        text.truncate(text.floor_char_boundary(room.saturating_sub(CUT.len())));
        text.truncate(text.rfind('\n').unwrap_or(text.len()));
        text += CUT;
    }
    text
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

        #[test]
        fn any_summary_gives_a_harmless_comment_that_fits(
            piece in "(/close|@all|&#64;all|```|é|a|[ \t\r\n\u{0}]){1,30}",
            copies in prop::sample::select(vec![1, 3_000]),
        ) {
            let report = "https://example.org/report".parse().unwrap();
            let comment = Comment {
                category: &"default".parse().unwrap(),
                preface: None,
                summary: &piece.repeat(copies),
                report: Some(&report),
            };
            let body = comment.body(Some("4be1c0d"));
            prop_assert!(body.len() <= LIMIT);
            prop_assert!(body.starts_with(&comment.marker()));
            prop_assert!(body.ends_with("(<https://example.org/report>)"));
            let as_gitlab_reads_it = body.replace(['\r', '\0'], "").replace("&#64;", "@");
            prop_assert!(!as_gitlab_reads_it.contains("@a"));
            prop_assert!(as_gitlab_reads_it.lines().all(|line| !line.trim().starts_with('/')));
        }
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        let text = "### 1 new bug\n\n```c\n\tx = a / b; // &y\n```\n[a/b.c](https://example.org/a)";
        assert_eq!(defuse(text), text);
    }
}
