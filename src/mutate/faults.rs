//! The small faults that can be put into a line of C or Rust.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use tree_sitter::Node;

use crate::source::Language;

use crate::model::text::shorten;

const MAX_PER_LINE: usize = 5;
const MAX_SHOWN_CHARS: usize = 120;
const MAX_CHARS_BEFORE: usize = 70;
/// A call with one of these in its name speaks to the verifier, and is the proof's own text.
const PROOF_WORDS: [&str; 10] = [
    "assert",
    "assume",
    "__cprover",
    "__verifier",
    "kani",
    "invariant",
    "precondition",
    "postcondition",
    "__contract__",
    "__loop__",
];
/// What these hold is a type, a label or an attribute, and no computation.
const WITHOUT_BEHAVIOUR: [&str; 9] = [
    "array_declarator",
    "array_type",
    "attribute_item",
    "attribute_specifier",
    "match_pattern",
    "preproc_def",
    "sizeof_expression",
    "type_arguments",
    "macro_invocation",
];

#[derive(Clone, Debug)]
pub struct Fault {
    pub line: u32,
    /// The bytes that `text` takes the place of.
    range: Range<usize>,
    text: String,
    /// The expression or statement around the fault, which the comment shows.
    context: Range<usize>,
    kind: Kind,
    /// If the fault drops a guard, this is the first line that the guard protected.
    pub guarded_line: Option<u32>,
}

/// In the order in which they are tried: the subtle ones tell most about a proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Boundary,
    Constant,
    DroppedGuard,
    Operator,
    DroppedStatement,
}

impl Fault {
    /// The whole file with the fault. Every line keeps its number.
    pub fn applied_to(&self, source: &[u8]) -> Vec<u8> {
        let breaks: Vec<u8> =
            source[self.range.clone()].iter().copied().filter(|byte| *byte == b'\n').collect();
        [&source[..self.range.start], self.text.as_bytes(), &breaks, &source[self.range.end..]]
            .concat()
    }

    /// The code around it, before and after.
    pub fn shown(&self, source: &[u8]) -> (String, String) {
        let before = one_line(&source[self.context.start..self.range.start]);
        let after = one_line(&source[self.range.end..self.context.end]);
        // In a long expression, the fault itself must stay in sight.
        let before = match before.char_indices().rev().nth(MAX_CHARS_BEFORE) {
            Some((start, _)) => format!("…{}", &before[start..]),
            None => before,
        };
        let shown = |middle: &str| shorten(&format!("{before}{middle}{after}"), MAX_SHOWN_CHARS);
        (shown(&one_line(&source[self.range.clone()])), shown(&self.text))
    }
}

/// Each stretch of white space becomes one space.
fn one_line(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes).replace(char::is_whitespace, " ");
    let mut letters: Vec<char> = text.chars().collect();
    letters.dedup_by(|next, first| *next == ' ' && *first == ' ');
    letters.into_iter().collect()
}

/// A few faults for each of the `lines` of the file `path`, with the most telling ones first.
pub fn in_lines(path: &str, source: &[u8], lines: &BTreeSet<u32>) -> BTreeMap<u32, Vec<Fault>> {
    let is_rust = path.ends_with(".rs");
    let tree = if is_rust { Language::Rust } else { Language::C }.parse(source);
    let mut finder = Finder { source, is_rust, faults: Vec::new() };
    let mut pending: Vec<Node<'_>> = tree.iter().map(|tree| tree.root_node()).collect();
    while let Some(node) = pending.pop() {
        let rows = line_of(node)..=node.end_position().row as u32 + 1;
        if lines.range(rows).next().is_some() && !finder.is_off_limits(node) {
            finder.visit(node);
            pending.extend(node.named_children(&mut node.walk()));
        }
    }
    let mut by_line: BTreeMap<u32, Vec<Fault>> = BTreeMap::new();
    for fault in finder.faults {
        if lines.contains(&fault.line) {
            by_line.entry(fault.line).or_default().push(fault);
        }
    }
    by_line.values_mut().for_each(keep_a_few);
    by_line
}

/// Keeps the first fault of each kind before the second of any.
fn keep_a_few(faults: &mut Vec<Fault>) {
    faults.sort_by_key(|fault| (fault.kind, fault.range.start));
    let of_kinds = faults.chunk_by(|a, b| a.kind == b.kind);
    let mut ranked: Vec<(usize, Fault)> =
        of_kinds.flat_map(|kind| kind.iter().cloned().enumerate()).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    *faults = ranked.into_iter().map(|(_, fault)| fault).take(MAX_PER_LINE).collect();
}

fn line_of(node: Node<'_>) -> u32 {
    node.start_position().row as u32 + 1
}

fn first_statement(block: Node<'_>) -> Option<Node<'_>> {
    block.named_children(&mut block.walk()).find(|child| !child.is_extra())
}

struct Finder<'a> {
    source: &'a [u8],
    is_rust: bool,
    faults: Vec<Fault>,
}

impl Finder<'_> {
    fn text(&self, node: Node<'_>) -> &str {
        node.utf8_text(self.source).unwrap_or_default()
    }

    fn is_off_limits(&self, node: Node<'_>) -> bool {
        let is_for_verifier = |callee: Node<'_>| {
            let name = self.text(callee).to_lowercase();
            PROOF_WORDS.iter().any(|word| name.contains(word))
        };
        let is_label = node.parent().is_some_and(|parent| {
            let field = match parent.kind() {
                "case_statement" => "value",
                "preproc_if" | "preproc_elif" => "condition",
                _ => return false,
            };
            parent.child_by_field_name(field) == Some(node)
        });
        is_label
            || WITHOUT_BEHAVIOUR.contains(&node.kind())
            || node.kind() == "call_expression"
                && node.child_by_field_name("function").is_some_and(is_for_verifier)
    }

    fn add(&mut self, kind: Kind, node: Node<'_>, text: &str, context: Node<'_>) {
        let (range, context) = (node.byte_range(), context.byte_range());
        self.faults.push(Fault {
            line: line_of(node),
            range,
            text: text.to_owned(),
            context,
            kind,
            guarded_line: None,
        });
    }

    fn visit(&mut self, node: Node<'_>) -> Option<()> {
        match node.kind() {
            "binary_expression" | "assignment_expression" | "compound_assignment_expr" => {
                let operator = node.child_by_field_name("operator")?;
                let (kind, other) = other_operator(self.text(operator))?;
                self.add(kind, operator, other, node);
            }
            "number_literal" | "integer_literal" => {
                let context = node.parent().filter(|parent| !parent.kind().ends_with("block"))?;
                // In Rust's `pair.0`, the number names a field.
                if context.kind() != "field_expression" {
                    let neighbour = neighbour(self.text(node), self.is_rust)?;
                    self.add(Kind::Constant, node, &neighbour, context);
                }
            }
            "if_statement" | "if_expression"
                if node.child_by_field_name("alternative").is_none() =>
            {
                let condition = node.child_by_field_name("condition")?;
                // The names that `if let` binds are needed in its block.
                if !condition.kind().starts_with("let_") {
                    self.add(
                        Kind::DroppedGuard,
                        condition,
                        if self.is_rust { "false" } else { "(0)" },
                        condition,
                    );
                    let fault = self.faults.last_mut()?;
                    fault.context.start = node.start_byte();
                    let body = node.child_by_field_name("consequence")?;
                    let is_block = matches!(body.kind(), "block" | "compound_statement");
                    let first = if is_block { first_statement(body)? } else { body };
                    fault.guarded_line = Some(line_of(first));
                }
            }
            "expression_statement" => {
                let has_effect = [
                    "call_expression",
                    "assignment_expression",
                    "compound_assignment_expr",
                    "update_expression",
                ];
                let expression = node.named_child(0)?;
                if has_effect.contains(&expression.kind()) && !self.is_off_limits(expression) {
                    self.add(Kind::DroppedStatement, node, "{}", node);
                }
            }
            _ => {}
        }
        Some(())
    }
}

fn other_operator(operator: &str) -> Option<(Kind, &'static str)> {
    const BOUNDARIES: [(&str, &str); 2] = [("<", "<="), (">", ">=")];
    const OPPOSITES: [(&str, &str); 9] = [
        ("==", "!="),
        ("&&", "||"),
        ("+", "-"),
        ("*", "/"),
        ("&", "|"),
        ("<<", ">>"),
        ("+=", "-="),
        ("&=", "|="),
        ("<<=", ">>="),
    ];
    let partner = |pairs: &[(&'static str, &'static str)]| {
        pairs
            .iter()
            .flat_map(|(a, b)| [(a, b), (b, a)])
            .find(|(own, _)| **own == operator)
            .map(|(_, other)| *other)
    };
    let boundary = partner(&BOUNDARIES).map(|other| (Kind::Boundary, other));
    boundary.or_else(|| Some((Kind::Operator, partner(&OPPOSITES)?)))
}

/// The whole number that is one less, or 1 for 0, in the same base and with the same suffix.
fn neighbour(literal: &str, is_rust: bool) -> Option<String> {
    let (prefix, radix) = match literal.get(..2) {
        Some(prefix @ ("0x" | "0X")) => (prefix, 16),
        _ => ("", 10),
    };
    let rest = &literal[prefix.len()..];
    let (digits, suffix) = rest.split_at(
        rest.find(|letter: char| !letter.is_digit(radix) && letter != '_').unwrap_or(rest.len()),
    );
    let is_octal = !is_rust && radix == 10 && digits.len() > 1 && digits.starts_with('0');
    if is_octal || !(suffix.is_empty() || suffix.starts_with(['u', 'U', 'l', 'L', 'i'])) {
        return None;
    }
    let value =
        u128::from_str_radix(&digits.replace('_', ""), radix).ok()?.checked_sub(1).unwrap_or(1);
    let width = digits.len();
    Some(if radix == 16 {
        format!("{prefix}{value:0width$X}{suffix}")
    } else {
        format!("{value}{suffix}")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replacements(path: &str, line: &str) -> Vec<String> {
        let head = if path.ends_with(".rs") { "fn f()" } else { "void f(void)" };
        let source = format!("{head} {{\n{line}\n}}\n").into_bytes();
        let faults = in_lines(path, &source, &[2].into()).remove(&2).unwrap_or_default();
        for fault in &faults {
            let count = |bytes: &[u8]| bytes.iter().filter(|byte| **byte == b'\n').count();
            assert_eq!(count(&fault.applied_to(&source)), count(&source));
        }
        faults.iter().map(|fault| fault.shown(&source).1).collect()
    }

    #[test]
    fn each_kind_of_fault_is_made_in_c_and_in_rust() {
        for (path, line, expected) in [
            ("a.c", "if (len < cap) return;", &["len <= cap", "if (0)"][..]),
            ("a.c", "*u = d[0] << 8;", &["d[1]", "d[0] >> 8", "{}", "d[0] << 7"]),
            (
                "a.c",
                "return a == b && c & 0xFFu;",
                &["c & 0xFEu", "a != b", "a == b || c & 0xFFu", "c | 0xFFu"],
            ),
            ("a.c", "put(a,\n b);", &["{}"]),
            (
                "a.rs",
                "if n >= 1_000usize { return; }",
                &["n > 1_000usize", "n >= 999usize", "if false"],
            ),
            ("a.rs", "total += pair.0;", &["total -= pair.0", "{}"]),
        ] {
            assert_eq!(replacements(path, line), expected, "{line}");
        }
    }

    #[test]
    fn a_fault_at_the_end_of_a_long_expression_is_shown() {
        let shown = replacements("a.c", &format!("return {} == b;", "a".repeat(200)));
        assert!(shown[0].starts_with('…') && shown[0].ends_with("a != b"), "{shown:?}");
    }

    #[test]
    fn the_proofs_text_and_types_are_left_alone() {
        for (path, line) in [
            ("a.c", "__CPROVER_assume(n < 8);"),
            ("a.c", "configASSERT(n < 8);"),
            ("a.c", "char buffer[8 + 1];"),
            ("a.c", "return 1.5e3f;"),
            ("a.c", "switch (n) { case 3: break; }"),
            ("a.rs", "kani::assume(n < 8);"),
            ("a.rs", "assert!(n < 8);"),
            ("a.rs", "if let Some(x) = y { }"),
        ] {
            assert_eq!(replacements(path, line), [""; 0], "{line}");
        }
    }
}
