//! The flags that a checkout's Kani harnesses need in order to compile.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use tree_sitter::Parser;

use crate::model::paths;
use crate::model::text::decode;
use crate::source::SourceTree;

const HARNESS: &str = "kani::proof";
/// Kani refuses each of these unless `-Z` names its feature.
const UNSTABLE: [(&str, &[&str]); 7] = [
    ("async-lib", &["kani::block_on", "kani::spawn"]),
    ("float-lib", &["kani::float::"]),
    (
        "function-contracts",
        &["kani::proof_for_contract", "kani::stub_verified", "kani::requires", "kani::ensures"],
    ),
    ("loop-contracts", &["kani::loop_invariant"]),
    ("mem-predicates", &["kani::mem::"]),
    ("quantifiers", &["kani::forall", "kani::exists"]),
    ("stubbing", &["kani::stub(", "kani::stub_verified"]),
];

#[derive(Default, Serialize)]
pub struct KaniCrates {
    /// For `-Z`. A crate is compiled with those that depend on it, so all get the same.
    unstable: BTreeSet<&'static str>,
    /// The further flags of each crate with a harness, by its folder. Both are quoted for the shell.
    pub crates: BTreeMap<String, String>,
}

/// The attributes that decide whether a crate's code is compiled, without spaces.
#[derive(Default)]
struct Conditions {
    /// Those on its harnesses, and on the modules around them.
    of_harnesses: BTreeSet<String>,
    /// Those on each `mod NAME;`.
    of_modules: BTreeMap<String, BTreeSet<String>>,
    /// The names of the files with harnesses, and of their folders.
    modules_with_harnesses: BTreeSet<String>,
    has_harness_in_tests: bool,
}

impl KaniCrates {
    pub fn in_checkout(tree: &SourceTree) -> Self {
        let mut found = Self::default();
        let mut crates: BTreeMap<&str, Conditions> = BTreeMap::new();
        let files = tree.files_named(|name| name.ends_with(".rs"));
        for file in files.iter().filter(|file| !file.split('/').any(|part| part == "target")) {
            let (Some(folder), Some(bytes)) = (crate_of(file, tree), tree.read(file)) else {
                continue;
            };
            let text = decode(&bytes);
            if text.contains("kani::") {
                let code = || text.lines().filter(|line| !line.trim_start().starts_with("//"));
                let uses = |sign: &&str| code().any(|line| line.contains(sign));
                let needed = UNSTABLE.iter().filter(|(_, signs)| signs.iter().any(uses));
                found.unstable.extend(needed.map(|(feature, _)| feature));
            }
            if text.contains(HARNESS) || text.contains("#[cfg(") && text.contains("mod ") {
                let inside = file[folder.len()..].trim_start_matches('/');
                crates.entry(folder).or_default().add_file(inside, &text);
            }
        }
        crates.retain(|_, conditions| !conditions.modules_with_harnesses.is_empty());
        let in_tests = tree.harnesses().iter().filter(|harness| harness.is_in_test());
        let folders: BTreeSet<&str> = in_tests.map(|harness| &*harness.folder).collect();
        for (folder, mut conditions) in crates {
            conditions.has_harness_in_tests = folders.contains(folder);
            let folder = if folder.is_empty() { ".".to_owned() } else { format!("./{folder}") };
            found.crates.extend(super::quoted(&folder).zip(conditions.flags()));
        }
        found
    }
}

fn crate_of<'a>(file: &'a str, tree: &SourceTree) -> Option<&'a str> {
    let parent = |folder: &&'a str| (!folder.is_empty()).then(|| paths::folder(folder));
    std::iter::successors(Some(paths::folder(file)), parent)
        .find(|folder| tree.contains(&paths::join(folder, "Cargo.toml")))
}

impl Conditions {
    /// `file` is relative to the crate.
    fn add_file(&mut self, file: &str, text: &str) -> Option<()> {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_rust::LANGUAGE.into()).ok()?;
        let syntax = parser.parse(text, None)?;
        let mut pending = vec![(syntax.root_node(), BTreeSet::new())];
        while let Some((module, mut around)) = pending.pop() {
            let mut attributes = BTreeSet::new();
            for item in module.named_children(&mut module.walk()) {
                let words = &text[item.byte_range()];
                let compact = || words.split_whitespace().collect::<String>().replace("#!", "#");
                match item.kind() {
                    "line_comment" | "block_comment" => continue,
                    "inner_attribute_item" => drop(around.insert(compact())),
                    "attribute_item" => {
                        attributes.insert(compact());
                        continue;
                    }
                    "mod_item" => match item.child_by_field_name("body") {
                        Some(body) => pending.push((body, &around | &attributes)),
                        None => {
                            let name = &text[item.child_by_field_name("name")?.byte_range()];
                            let known = self.of_modules.entry(name.to_owned()).or_default();
                            known.extend(&around | &attributes);
                        }
                    },
                    // The attribute may also stand inside of a macro or a function.
                    _ if words.contains(HARNESS)
                        || attributes.iter().any(|attribute| attribute.contains(HARNESS)) =>
                    {
                        self.of_harnesses.extend(&around | &attributes);
                        let modules = file.trim_end_matches(".rs").split('/').map(str::to_owned);
                        self.modules_with_harnesses.extend(modules);
                    }
                    _ => {}
                }
                attributes.clear();
            }
        }
        Some(())
    }

    fn flags(&self) -> Option<String> {
        static TEST: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"[\[(,]test[\]),]").expect("the pattern is valid"));
        let modules = self.modules_with_harnesses.iter();
        let outer = modules.filter_map(|name| self.of_modules.get(name)).flatten();
        // `any(test, kani)` holds under Kani as it is, and `not(…)` holds by default.
        let is_needed = |attribute: &&String| {
            let holds = attribute.starts_with("#[cfg(not(")
                || attribute.starts_with("#[cfg(any(") && attribute.contains("kani");
            !holds && (attribute.starts_with("#[cfg(") || *attribute == "#[test]")
        };
        let needed: Vec<&String> =
            self.of_harnesses.iter().chain(outer).filter(is_needed).collect();
        let mut flags = Vec::new();
        if self.has_harness_in_tests || needed.iter().any(|attribute| TEST.is_match(attribute)) {
            flags.push("--tests");
        }
        let features: BTreeSet<&str> = needed.iter().flat_map(|cfg| features_in(cfg)).collect();
        flags.extend(features.into_iter().flat_map(|feature| ["--features", feature]));
        shlex::try_join(flags).ok()
    }
}

fn features_in(attribute: &str) -> impl Iterator<Item = &str> {
    const KEY: &str = "feature=\"";
    attribute
        .match_indices(KEY)
        .filter(|(at, _)| attribute[..*at].ends_with(['(', ',']))
        .filter(|(at, _)| !attribute[..*at].ends_with("not("))
        .filter_map(|(at, _)| attribute[at + KEY.len()..].split('"').next())
}

#[cfg(test)]
mod tests {
    use super::Conditions;

    #[test]
    fn the_conditions_around_a_harness_become_flags() {
        let harness = "#[kani::proof] fn h() {}";
        for (root, expected) in [
            ("#[cfg(kani)] mod a { H } #[cfg(test)] mod tests {}", ""),
            ("#[cfg(any(test, kani))] mod a { H }", ""),
            ("#[cfg(test)] mod a { mod b { H } }", "--tests"),
            ("#[test] // Also under bolero.\n H", "--tests"),
            (r#"#[cfg(all(kani, feature = "a", not(feature = "b")))] H"#, "--features a"),
            (r#"#[cfg(all(test, kani))] mod proofs; #[cfg(feature = "a")] mod other;"#, "--tests"),
        ] {
            let mut conditions = Conditions::default();
            conditions.add_file("src/lib.rs", &root.replace('H', harness));
            conditions.add_file("src/proofs.rs", harness);
            assert_eq!(conditions.flags().unwrap(), expected, "{root}");
        }
    }
}
