//! The compiled program, from what CBMC prints for `--show-goto-functions` and
//! `--show-symbol-table`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use rustc_hash::FxHashMap;

use super::checkout::Checkout;
use super::dispatch::{self, Dispatch};
use crate::model::text::pattern;
use crate::model::{digest, paths};
use crate::store::record::{Function, Record};

const START: &str = "__CPROVER__start";
/// With contracts, the harness starts by entering every function of the program into this array.
const LIST_OF_FUNCTIONS: &str = "__dfcc_instrumented_functions";
const DIGEST_CHARS: usize = 32;

static VERSION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^CBMC version (\S+)"));
/// As in `twice /* __CPROVER_file_local_buf_c_twice */`.
static HEADING: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(\S.*) /\* (\S+) \*/$"));
/// The end of a string that was made from `__FILE__` and perhaps `__LINE__`, and what the linker
/// adds to the name of a static function.
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?-u)[\w./+-]*\.[ch](:\d+)?"|__CPROVER_file_local_\w+?_[ch]_|\$link\d+"#)
});
/// As in `harness::1::len`.
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)[\w$]+(::[\w$]+)+"));

pub struct Program {
    version: String,
    /// Their files are as the compiler spelled them.
    functions: BTreeMap<String, Function>,
    /// A digest of the types that the functions use.
    types: String,
}

#[derive(Default)]
struct Body<'a> {
    instructions: Vec<&'a str>,
    dispatches: Vec<Dispatch>,
    /// The last one, which is that of the closing brace.
    position: Option<(&'a str, u32)>,
}

#[derive(Default)]
struct Listing<'a> {
    bodies: BTreeMap<&'a str, Body<'a>>,
    /// The last position in each function of the sources that has no body of its own.
    inlined: BTreeMap<&'a str, (&'a str, u32)>,
}

/// `None` if `functions` is no such listing. `symbols` is only asked for if it is one.
pub fn read(functions: &str, symbols: impl FnOnce() -> Option<String>) -> Option<Program> {
    let version = VERSION.captures(functions)?[1].to_owned();
    let Listing { bodies, inlined } = Listing::parse(functions);
    // The start calls `__CPROVER_initialize`, and then the harness.
    let entry = bodies.get(START)?.instructions.iter().rev().find_map(|line| callee(line));
    let symbols = symbols()?;
    let function = |name: &str, position: Option<(&str, u32)>, digest: String| {
        let (file, line) =
            position.filter(|(file, _)| !file.starts_with('<') && name != START).unzip();
        let (file, line) = (file.map(str::to_owned), line.unwrap_or(0));
        (name.to_owned(), Function { file, line, is_entry: entry == Some(name), digest })
    };
    let with_body = bodies.iter().map(|(name, body)| function(name, body.position, body.digest()));
    let without = inlined.iter().map(|(name, last)| function(name, Some(*last), String::new()));
    let instructions = bodies.values().flat_map(|body| &body.instructions);
    let names = bodies.keys().copied().chain(instructions.flat_map(|line| names_in(line)));
    let types = short_digest(used_types(names, &types(&symbols)));
    Some(Program { version, functions: without.chain(with_body).collect(), types })
}

impl<'a> Listing<'a> {
    fn parse(text: &'a str) -> Self {
        let mut listing = Self::default();
        let (mut current, mut source_names) = (None, Vec::new());
        for line in text.lines() {
            if !line.starts_with(' ')
                && let Some(heading) = HEADING.captures(line)
            {
                let (_, [source_name, name]) = heading.extract();
                source_names.extend([source_name, name]);
                current = Some(listing.bodies.entry(name).or_default());
                continue;
            }
            let Some(body) = &mut current else { continue };
            let text = line.trim();
            if text.starts_with("// ") {
                body.position = position_in(text);
                if let Some((position, (_, function))) =
                    body.position.zip(text.rsplit_once(" function "))
                {
                    let last = listing.inlined.entry(function).or_insert(position);
                    *last = position.max(*last);
                }
            } else if text.contains("ASSERT ") {
                body.dispatches.extend(Dispatch::at(body.instructions.len(), text));
                // A check's message follows it, and may hold a line number.
                body.instructions.extend(text.split(" // ").next());
            } else if !text.is_empty() && !text.starts_with("^^^") {
                body.instructions.push(text);
            }
        }
        for body in listing.bodies.values_mut() {
            dispatch::sort(&body.dispatches, &mut body.instructions);
        }
        for name in source_names {
            listing.inlined.remove(name);
        }
        listing
    }
}

/// The file and the line in `// 12 file buf.c line 7 function get`.
fn position_in(comment: &str) -> Option<(&str, u32)> {
    let (file, rest) = comment.split_once(" file ")?.1.rsplit_once(" line ")?;
    Some((file, rest.split(' ').next()?.parse().ok()?))
}

impl Body<'_> {
    /// Variables are numbered in the order of their first use, so that their names do not count.
    fn digest(&self) -> String {
        let own = self.instructions.iter().filter(|line| !line.contains(LIST_OF_FUNCTIONS));
        let text = own.copied().collect::<Vec<_>>().join("\n");
        let text = PLACE.replace_all(&text, "");
        let mut numbers: FxHashMap<String, usize> = FxHashMap::default();
        let numbered = VARIABLE.replace_all(&text, |variable: &Captures<'_>| {
            let next = numbers.len();
            format!("#{}", numbers.entry(variable[0].to_owned()).or_insert(next))
        });
        short_digest([&*numbered])
    }
}

fn short_digest<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    digest::sha256_of(parts)[..DIGEST_CHARS].to_owned()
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

/// The types of `names`, and those that they are made of.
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
        let entry = self.functions.values().find(|function| function.is_entry);
        record.harness = entry.and_then(|entry| entry.file.clone());
        record.verifier_version = Some(self.version);
        (record.functions, record.types) = (self.functions, self.types);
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
        // 7 file get.c line 2 function length
        ASSERT *harness::1::b.len ≤ 8 // fails on line 7
        // 8 file get.c line 9 function harness
        END_FUNCTION
"#;
    const SYMBOLS: &str = "Symbol......: tag-buf\nType........: struct buf { count_t len; }\n\
        Symbol......: count_t\nType........: unsigned int\n\
        Symbol......: tag-other\nType........: struct other { char unused; }\n";

    fn digest_after(old: &str, new: &str) -> (String, String) {
        let program =
            read(&FUNCTIONS.replace(old, new), || Some(SYMBOLS.replace(old, new))).unwrap();
        (program.functions["harness"].digest.clone(), program.types)
    }

    #[test]
    fn a_digest_follows_the_instructions_and_their_types_and_nothing_else() {
        let original = digest_after("nothing", "");
        for (old, new, is_same) in [
            ("7", "17", true),
            ("/work/", "/home/ci/", true),
            ("::1::b", "::1::buffer", true),
            ("char unused", "long unused", true),
            ("≤ 8", "≤ 4", false),
            ("count_t len;", "count_t len; char more;", false),
            ("unsigned int", "unsigned char", false),
        ] {
            assert_eq!(digest_after(old, new) == original, is_same, "{old}");
        }
    }

    #[test]
    fn the_order_of_a_function_pointers_targets_does_not_count() {
        let digest = |[first, second]: [&str; 2], after: [&str; 2]| {
            let instructions = [
                &format!("IF p = address_of({first}) THEN GOTO 1"),
                &format!("IF p = address_of({second}) THEN GOTO 2"),
                &format!(
                    "ASSERT false // dereferenced function pointer must be one of [{first}, {second}]"
                ),
                "ASSUME false",
                &format!("1: CALL harness::{first}_result := {first}()"),
                "GOTO 3",
                &format!("2: CALL harness::{second}_result := {second}()"),
                &format!("3: {}", after[0]),
                after[1],
            ];
            digest_after("DECL harness::1::b : struct tag-buf*", &instructions.join("\n  "))
        };
        let original = digest(["send", "drop"], ["ASSUME x", "ASSERT x"]);
        assert_eq!(digest(["drop", "send"], ["ASSUME x", "ASSERT x"]), original);
        assert_ne!(digest(["send", "keep"], ["ASSUME x", "ASSERT x"]), original);
        assert_ne!(digest(["send", "drop"], ["ASSERT x", "ASSUME x"]), original);
    }

    #[test]
    fn the_harness_is_what_the_start_calls_last() {
        let program = read(FUNCTIONS, || Some(String::new())).unwrap();
        assert!(program.functions["harness"].is_entry && !program.functions[START].is_entry);
        assert_eq!(program.functions["length"].line, 2, "it is inlined");
        assert_eq!(program.functions["harness"].line, 9);
        assert!(read("[]", || unreachable!()).is_none());
    }
}
