//! The compiled program, from what CBMC prints for `--show-goto-functions` and `--show-symbol-table`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::checkout::Checkout;
use crate::model::{digest, paths};
use crate::store::record::{Function, Record};

const START: &str = "__CPROVER__start";
const DIGEST_CHARS: usize = 32;

static VERSION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^CBMC version (\S+)"));
/// As in `twice /* __CPROVER_file_local_buf_c_twice */`.
static HEADING: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\S.* /\* (\S+) \*/$"));
static POSITION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^// \d+ file (.+?) line (\d+)"));
/// A string that was made from `__FILE__`, and perhaps from `__LINE__`.
static PLACE_IN_STRING: LazyLock<Regex> = LazyLock::new(|| pattern(r#"[^"\s]*\.[ch]\b(:\d+)?""#));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

pub struct Program {
    version: String,
    /// Their files are as the compiler spelled them.
    functions: BTreeMap<String, Function>,
    entry: Option<String>,
}

#[derive(Default)]
struct Body<'a> {
    instructions: Vec<&'a str>,
    /// The last one, which is that of the closing brace.
    position: Option<(&'a str, u32)>,
}

/// `None` if `functions` is no such listing. `symbols` is only asked for if it is one.
pub fn read(functions: &str, symbols: impl FnOnce() -> Option<String>) -> Option<Program> {
    let version = VERSION.captures(functions)?[1].to_owned();
    let bodies = bodies(functions);
    // The start calls `__CPROVER_initialize`, and then the harness.
    let last_call = bodies.get(START)?.instructions.iter().rev().find_map(|line| callee(line));
    let symbols = symbols()?;
    let types = types(&symbols);
    let function = |(name, body): (&&str, &Body<'_>)| {
        let text = PLACE_IN_STRING.replace_all(&body.instructions.join("\n"), "\"").into_owned();
        let used = used_types([*name].into_iter().chain(names_in(&text)), &types);
        let mut digest = digest::sha256_of([text.as_str()].into_iter().chain(used));
        digest.truncate(DIGEST_CHARS);
        let is_generated = |file: &str| file.starts_with('<') || *name == START;
        let (file, line) = body.position.filter(|(file, _)| !is_generated(file)).unzip();
        let function = Function { file: file.map(str::to_owned), line: line.unwrap_or(0), digest };
        ((*name).to_owned(), function)
    };
    let functions = bodies.iter().map(function).collect();
    Some(Program { version, functions, entry: last_call.map(str::to_owned) })
}

fn bodies(listing: &str) -> BTreeMap<&str, Body<'_>> {
    let mut bodies: Vec<(&str, Body<'_>)> = Vec::new();
    for line in listing.lines() {
        if !line.starts_with(' ')
            && let Some(heading) = HEADING.captures(line)
        {
            bodies.push((heading.extract::<1>().1[0], Body::default()));
        }
        let Some((_, body)) = bodies.last_mut() else { continue };
        let text = line.trim();
        if text.starts_with("// ") {
            let position = POSITION.captures(text).map(|position| position.extract().1);
            body.position = position.and_then(|[file, line]| Some((file, line.parse().ok()?)));
        } else if text.contains("ASSERT ") {
            // A check's message follows it, and may hold a line number.
            body.instructions.extend(text.split(" // ").next());
        } else if !text.is_empty() && !text.starts_with("^^^") {
            body.instructions.push(text);
        }
    }
    bodies.into_iter().collect()
}

/// `harness` for `CALL return' := harness(argc)`.
fn callee(instruction: &str) -> Option<&str> {
    instruction.split_once("CALL ")?.1.split('(').next()?.rsplit(' ').next()
}

/// The type of each symbol, by the symbol's name. That of `struct buf` has the name `tag-buf`.
fn types(symbols: &str) -> FxHashMap<&str, &str> {
    let mut types = FxHashMap::default();
    let mut symbol = "";
    for line in symbols.lines() {
        if let Some(name) = line.strip_prefix("Symbol......: ") {
            symbol = name;
        } else if let Some(text) = line.strip_prefix("Type........: ") {
            types.insert(symbol, text);
        }
    }
    types
}

fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let is_in_name = |letter: char| letter.is_alphanumeric() || "_:$-".contains(letter);
    text.split(move |letter| !is_in_name(letter)).filter(|name| !name.is_empty())
}

/// The types of `names`, and those that they are made of. A new field changes no instruction.
fn used_types<'a>(
    names: impl Iterator<Item = &'a str>,
    types: &FxHashMap<&'a str, &'a str>,
) -> Vec<&'a str> {
    let mut pending: Vec<&str> = names.collect();
    let (mut seen, mut used) = (BTreeSet::new(), Vec::new());
    while let Some(name) = pending.pop() {
        if !seen.insert(name) {
            continue;
        }
        for text in
            [types.get(name), types.get(format!("tag-{name}").as_str())].into_iter().flatten()
        {
            used.push(*text);
            pending.extend(names_in(text));
        }
    }
    used
}

impl Program {
    /// A relative path starts where its file was compiled, which is one of the record's folders.
    pub fn add_to(mut self, record: &mut Record, checkout: &Checkout) {
        let folders: BTreeSet<&str> = record.steps().map(|step| step.folder.as_str()).collect();
        let mut found: BTreeMap<String, Option<String>> = BTreeMap::new();
        let find = |file: &String| {
            let paths = folders.iter().map(|folder| checkout.path_of(folder).join(file));
            let names: Vec<String> = paths
                .filter(|path| Path::is_file(path))
                .map(|path| checkout.name_of(path))
                .collect();
            let known = names.iter().find(|name| record.inputs.sources.contains_key(*name));
            known.or(names.iter().find(|name| !paths::is_absolute(name))).cloned()
        };
        for function in self.functions.values_mut() {
            let file = function.file.take();
            function.file =
                file.and_then(|file| found.entry(file).or_insert_with_key(find).clone());
        }
        let entry = self.entry.and_then(|entry| self.functions.get(&entry));
        record.harness = entry.and_then(|entry| entry.file.clone());
        record.verifier_version = Some(self.version);
        record.functions = self.functions;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FUNCTIONS: &str = r#"CBMC version 6.6.0 (cbmc-6.6.0) 64-bit x86_64 linux
^^^^^^^^^^^^

__CPROVER__start /* __CPROVER__start */
        // 2 file <built-in-additions> line 24
        CALL __CPROVER_initialize()
        // 3 file get.c line 6
        CALL harness()
        // 4 no location
        END_FUNCTION

^^^^^^^^^^^^

harness /* harness */
        // 5 file get.c line 7 function harness
        DECL harness::1::b : struct tag-buf*
        // 6 file get.c line 7 function harness
        ASSIGN place := address_of("at /work/get.c:7"[0])
        // 7 file get.c line 7 function harness
        ASSERT *harness::1::b.len ≤ 8 // fails on line 7
        // 8 file get.c line 9 function harness
        END_FUNCTION
"#;
    const SYMBOLS: &str = "Symbol......: tag-buf\nType........: struct buf { count_t len; }\n\
        Symbol......: count_t\nType........: unsigned int\n\
        Symbol......: tag-other\nType........: struct other { char unused; }\n";

    fn digest_after(old: &str, new: &str) -> String {
        let program = read(&FUNCTIONS.replace(old, new), || Some(SYMBOLS.replace(old, new)));
        program.unwrap().functions["harness"].digest.clone()
    }

    #[test]
    fn a_digest_follows_the_instructions_and_their_types_and_nothing_else() {
        let original = digest_after("nothing", "");
        for (old, new, is_same) in [
            ("7", "17", true),
            ("/work/", "/home/ci/", true),
            ("char unused", "long unused", true),
            ("≤ 8", "≤ 4", false),
            ("count_t len;", "count_t len; char more;", false),
            ("unsigned int", "unsigned char", false),
        ] {
            assert_eq!(digest_after(old, new) == original, is_same, "{old}");
        }
    }

    #[test]
    fn the_harness_is_what_the_start_calls_last() {
        let program = read(FUNCTIONS, || Some(String::new())).unwrap();
        assert_eq!(program.entry.as_deref(), Some("harness"));
        assert_eq!(program.functions["harness"].line, 9);
        assert!(read("[]", || unreachable!()).is_none());
    }
}
