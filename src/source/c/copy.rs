//! Tells a build's copy of a source from a stub that has the same name.

use super::tokens;
use crate::source::SourceFile;

const LINKAGE: [&str; 3] = ["extern", "inline", "static"];

/// Proofs' builds drop `static`, add an `#include` to a line, and rename a function to make room
/// for its stub. They keep every line in its place, and never edit what a function does.
pub fn is_copy(copy: &SourceFile, original: &SourceFile) -> bool {
    let is_code = |number: u32| {
        let outline = original.outline();
        let function = outline.function_at(number, None).map(|index| &outline.functions[index]);
        function.is_some_and(|function| original.line_at(function.braces.start) < number)
            || function.is_some_and(|function| original.line_at(function.braces.end - 1) == number)
    };
    (1..=copy.line_count().max(original.line_count())).all(|number| {
        let [now, before] = [copy, original].map(|file| file.line(number).unwrap_or_default());
        now == before
            || words(now) == words(before)
            || !is_code(number) && only_adds(&words(now), &words(before))
    })
}

fn words(line: &str) -> Vec<&str> {
    tokens::split(line).into_iter().filter(|word| !LINKAGE.contains(word)).collect()
}

/// Whether `now` is `before` with an `#include`, or with longer names.
fn only_adds(now: &[&str], before: &[&str]) -> bool {
    let is_kept = |(now, before): (&&str, &&str)| {
        now == before || tokens::is_identifier(before) && now.starts_with(before)
    };
    matches!((now, before), ([directive], []) if directive.starts_with("#include"))
        || now.len() == before.len() && now.iter().zip(before).all(is_kept)
}
