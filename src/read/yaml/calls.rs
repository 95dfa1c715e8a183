//! What waypoints point at. They name no callee, so it is read from the program.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::sequence::detail;
use crate::model::output::Header;
use crate::model::trace::Step;
use crate::read::origin::Origin;
use crate::source::SourceFile;
use crate::source::c::tokens;

/// How far up a call may begin.
const MAX_CALL_LINES: u32 = 40;
const THREAD_STARTERS: [&str; 2] = ["pthread_create", "thrd_create"];
const NOT_FUNCTIONS: [&str; 13] = [
    "if",
    "while",
    "for",
    "switch",
    "return",
    "sizeof",
    "else",
    "do",
    "case",
    "typeof",
    "__attribute__",
    "__extension__",
    "void",
];

pub struct Mention {
    pub step: usize,
    pub column: Option<u32>,
    pub what: Mentioned,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mentioned {
    Call,
    Return,
    Condition,
}

pub fn look_up(
    mentions: &[Mention],
    steps: &mut [Step<'_>],
    files: &[String],
    header: &Header,
    origin: Origin<'_>,
) {
    let mut sources = FxHashMap::default();
    let mut callees = FxHashMap::default();
    let has_threads = steps.iter().any(|step| step.thread != 0);
    let mut started = 0;
    for &Mention { step, column, what } in mentions {
        let step = &mut steps[step];
        let file = step.file.map(|file| &files[file as usize]).or(header.program_file.as_ref());
        let source = sources.entry(step.file).or_insert_with(|| verified(file?, header, origin));
        let Some((source, line)) = source.as_deref().zip(step.line) else { continue };
        if what == Mentioned::Condition {
            // The outcome of a `?` is not that of an `if` around it.
            let at = || source.line(line)?.as_bytes().get(column? as usize - 1);
            if let Some(outcome) = step.branch.take_if(|_| at() == Some(&b'?')) {
                step.hints.push(detail(format!("?: is {outcome}").into()));
            }
            continue;
        }
        let callee = callees.entry((step.file, line, column));
        let Some(callee) = callee.or_insert_with(|| callee_at(source, line, column)) else {
            continue;
        };
        if what == Mentioned::Return {
            step.result_of = Some(callee.clone().into());
            step.leaves.clone_from(&step.result_of);
        } else if has_threads && THREAD_STARTERS.contains(&callee.as_str()) {
            started += 1;
            step.starts_thread = Some(started);
        } else {
            step.enters = Some(callee.clone().into());
        }
    }
}

/// The file, unless it is known to differ from the one that was verified.
fn verified(file: &str, header: &Header, origin: Origin<'_>) -> Option<Arc<SourceFile>> {
    let path = origin.find(file)?;
    let program = header.program_file.as_deref().and_then(|program| origin.find(program));
    let hash = if program.as_ref() == Some(&path) { header.real_program_hash() } else { None };
    origin.tree.file(&path).filter(|source| hash.is_none_or(|hash| source.has_hash(hash)))
}

/// The function whose call ends at `column`. Some producers point at its name or statement instead,
/// and then it is the call that ends next; with no column, the first one on the line.
fn callee_at(source: &SourceFile, line: u32, column: Option<u32>) -> Option<String> {
    let above =
        (line.saturating_sub(MAX_CALL_LINES)..line).filter_map(|number| source.line(number));
    let mut code: String = above.flat_map(|line| [line, "\n"]).collect();
    let line_start = code.len();
    code.push_str(source.line(line)?);
    let wanted = line_start + column.map_or(0, |column| column as usize - 1);

    let (mut open, mut previous) = (Vec::new(), "");
    let mut last_on_line = None;
    for word in tokens::tokens(&code).map(|token| token.text) {
        let offset = word.as_ptr().addr() - code.as_ptr().addr();
        if word == "(" {
            open.push(previous);
        } else if word == ")"
            && let Some(name) = open.pop()
            && offset >= line_start
        {
            let is_named = tokens::is_identifier(name) && !NOT_FUNCTIONS.contains(&name);
            if is_named && offset >= wanted {
                return Some(name.to_owned());
            } else if is_named {
                last_on_line = Some(name);
            } else if offset == wanted && matches!(name, ")" | "]") {
                // A call through a pointer.
                return None;
            }
        }
        previous = word;
    }
    last_on_line.map(str::to_owned)
}
