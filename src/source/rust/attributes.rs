//! What the attributes of an item or a statement say to Kani, and whether Kani compiles it.

use crate::source::c::tokens::{self, Token};

/// Such as `#[kani::unwind(9)]`, also inside `cfg_attr`.
#[derive(Clone, Debug, PartialEq)]
pub struct KaniAttribute {
    pub name: String,
    /// What stands between its parentheses.
    pub arguments: String,
    pub line: u32,
}

/// Whether some code is compiled. `None` means that a feature or the target decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CompiledBy {
    pub by_kani: Option<bool>,
    /// In a build that is neither Kani's nor a test.
    pub normally: Option<bool>,
}

#[derive(Clone, Default)]
pub struct Attributes {
    pub for_kani: Vec<KaniAttribute>,
    pub compiled: CompiledBy,
}

const CONTRACT_WORDS: [&str; 3] = ["requires", "ensures", "loop_invariant"];
const MAX_NESTING: usize = 16;

impl CompiledBy {
    pub fn within(self, outer: Self) -> Self {
        Self {
            by_kani: all([self.by_kani, outer.by_kani]),
            normally: all([self.normally, outer.normally]),
        }
    }

    pub fn is_for_proofs(self) -> bool {
        self.normally == Some(false) && self.by_kani != Some(false)
    }

    pub fn is_hidden_from_kani(self) -> bool {
        self.by_kani == Some(false)
    }
}

impl Default for CompiledBy {
    fn default() -> Self {
        Self { by_kani: Some(true), normally: Some(true) }
    }
}

impl Attributes {
    /// `text` is a whole attribute, which starts on `line`.
    pub fn add(&mut self, text: &str, line: u32) {
        let inside = text.trim_start_matches(['#', '!', '[']).strip_suffix(']').unwrap_or_default();
        self.add_inside(inside, line, 0);
    }

    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a KaniAttribute> {
        self.for_kani.iter().filter(move |attribute| attribute.name == name)
    }

    pub fn marks_harness(&self) -> bool {
        self.named("proof").chain(self.named("proof_for_contract")).next().is_some()
    }

    fn add_inside(&mut self, text: &str, line: u32, nesting: usize) {
        let (path, arguments) = call(text);
        match path[..] {
            _ if nesting == MAX_NESTING => {}
            ["cfg"] => {
                let holds = |is_kani| holds(arguments, is_kani, 0);
                self.compiled = self
                    .compiled
                    .within(CompiledBy { by_kani: holds(true), normally: holds(false) });
            }
            ["cfg_attr"] => {
                let parts = split(arguments);
                if parts.first().is_some_and(|condition| holds(condition, true, 0) != Some(false)) {
                    for part in &parts[1..] {
                        let before = &text[..part.as_ptr().addr() - text.as_ptr().addr()];
                        self.add_inside(
                            part,
                            line + before.matches('\n').count() as u32,
                            nesting + 1,
                        );
                    }
                }
            }
            [.., name] if path.contains(&"kani") || CONTRACT_WORDS.contains(&name) => {
                self.for_kani.push(KaniAttribute {
                    name: name.to_owned(),
                    arguments: arguments.to_owned(),
                    line,
                });
            }
            _ => {}
        }
    }
}

/// The words of the path, and the text between the parentheses after it.
fn call(text: &str) -> (Vec<&str>, &str) {
    let (path, rest) = text.split_once('(').unwrap_or((text, ""));
    let words = tokens::split(path).into_iter().filter(|word| *word != ":").collect();
    (words, rest.trim_end().strip_suffix(')').unwrap_or(rest))
}

/// The parts of a list, without the space around them.
pub fn split(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let words: Vec<Token<'_>> = tokens::tokens(list).collect();
    let parts = words.split(|word| {
        depth += tokens::bracket_depth_change(word.text);
        depth == 0 && word.text == ","
    });
    let text = |part: &[Token<'_>]| {
        Some(&list[part.first()?.offset..part.last().map(|last| last.offset + last.text.len())?])
    };
    parts.filter_map(text).collect()
}

fn holds(condition: &str, is_kani: bool, nesting: usize) -> Option<bool> {
    let (path, arguments) = call(condition);
    let parts = || split(arguments).into_iter().map(|part| holds(part, is_kani, nesting + 1));
    let not = |part: Option<bool>| part.map(|holds| !holds);
    match path[..] {
        _ if nesting == MAX_NESTING => None,
        ["kani"] => Some(is_kani),
        ["test"] if !is_kani => Some(false),
        ["not"] => not(all(parts())),
        ["all"] => all(parts()),
        ["any"] => not(all(parts().map(not))),
        _ => None,
    }
}

fn all(parts: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let parts: Vec<Option<bool>> = parts.into_iter().collect();
    if parts.contains(&Some(false)) {
        Some(false)
    } else {
        (!parts.contains(&None)).then_some(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Attributes {
        let mut attributes = Attributes::default();
        attributes.add(text, 1);
        attributes
    }

    #[test]
    fn cfg_tells_who_compiles_the_code() {
        for (text, by_kani, normally) in [
            ("#[cfg(kani)]", Some(true), Some(false)),
            ("#![cfg(any(test, kani))]", Some(true), Some(false)),
            ("#[cfg(not(kani))]", Some(false), Some(true)),
            ("#[cfg(all(kani, target_arch = \"aarch64\"))]", None, Some(false)),
            ("#[cfg(feature = \"kani\")]", None, None),
            ("#[inline]", Some(true), Some(true)),
        ] {
            assert_eq!(read(text).compiled, CompiledBy { by_kani, normally }, "{text}");
        }
    }

    #[test]
    fn each_attribute_inside_cfg_attr_counts() {
        let all = read("#[cfg_attr(kani, kani::requires(f(a, b)),\n kani::requires(c), inline)]");
        let found: Vec<_> = all.named("requires").map(|one| (&*one.arguments, one.line)).collect();
        assert_eq!(found, [("f(a, b)", 1), ("c", 2)]);
        assert!(read("#[cfg_attr(not(kani), kani::proof)]").for_kani.is_empty());
    }
}
