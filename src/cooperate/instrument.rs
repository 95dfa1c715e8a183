//! The places in a C file where a monitor can listen, and a copy of the file with text put there.
//!
//! Nothing that is put in has a line break, so the copy keeps the original's lines.

use std::ops::Range;

use tree_sitter::{Node, Parser};

use crate::source::SourceFile;
use crate::source::c::tokens;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SpotKind {
    /// A condition, or an operand of `&&` or `||`, without the negations around it.
    Test,
    /// The whole condition of an `if` or a loop.
    Condition,
    Statement,
    /// Unlike a statement, it cannot be put in braces.
    Declaration,
    /// From a `while` or `for` to the end of its head.
    LoopHead,
    /// An operation that nothing can be put before, such as the start of a `for`.
    Unheard,
}

pub struct Spot {
    pub kind: SpotKind,
    pub bytes: Range<usize>,
    pub line: u32,
    /// Its tokens.
    pub text: String,
}

/// A copy of a file, and the text that is still to be put in.
pub struct Copy<'a> {
    file: &'a SourceFile,
    insertions: Vec<Insertion>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Insertion {
    offset: usize,
    /// At one offset, what closes comes first, inner before outer; then what opens, outer first.
    order: (bool, isize, isize),
    text: String,
}

/// The statements and tests that can be instrumented, in the order of the file.
pub fn spots(file: &SourceFile) -> Vec<Spot> {
    let mut parser = Parser::new();
    let mut spots = Vec::new();
    if parser.set_language(&tree_sitter_c::LANGUAGE.into()).is_err() {
        return spots;
    }
    for braces in file.function_bodies() {
        // Only bodies are parsed, since functions' heads have most of the extensions that the
        // parser lacks.
        const HEAD: &str = "void f()";
        let Some(tree) = parser.parse(format!("{HEAD}{}", &file.text[braces.clone()]), None) else {
            continue;
        };
        let mut add = |kind, bytes: Range<usize>| {
            let in_file = |offset: usize| {
                (offset + braces.start).saturating_sub(HEAD.len()).max(braces.start)
            };
            let bytes = in_file(bytes.start)..in_file(bytes.end);
            let (line, text) =
                (file.line_at(bytes.start), tokens::normalize(&file.text[bytes.clone()]));
            spots.push(Spot { kind, bytes, line, text });
        };
        let mut pending = vec![(tree.root_node(), "")];
        while let Some((node, parent)) = pending.pop() {
            visit(node, parent, &mut add);
            // What is in there is constant, or is not evaluated.
            if !matches!(
                node.kind(),
                "sizeof_expression" | "array_declarator" | "enumerator" | "ERROR"
            ) {
                let is_code = |child: &Node<'_>| {
                    !node.kind().starts_with("preproc") || !child.kind().ends_with("_expression")
                };
                let below: Vec<Node<'_>> =
                    node.named_children(&mut node.walk()).filter(is_code).collect();
                // The last statement in `({ ... })` is its value.
                let kind = if parent == "parenthesized_expression"
                    && node.kind() == "compound_statement"
                {
                    "value"
                } else {
                    node.kind()
                };
                pending.extend(below.into_iter().rev().map(|child| (child, kind)));
            }
        }
    }
    spots
}

fn visit(node: Node<'_>, parent: &str, add: &mut impl FnMut(SpotKind, Range<usize>)) {
    let part = |name| node.child_by_field_name(name);
    match node.kind() {
        "if_statement"
        | "while_statement"
        | "do_statement"
        | "for_statement"
        | "conditional_expression" => {
            if let Some(body) = part("body")
                && node.kind() != "do_statement"
            {
                add(SpotKind::LoopHead, node.start_byte()..body.start_byte());
            }
            part("initializer")
                .into_iter()
                .chain(part("update"))
                .for_each(|node| add(SpotKind::Unheard, node.byte_range()));
            if let Some(condition) =
                part("condition").filter(|node| !node.has_error()).map(unparenthesized)
            {
                if node.kind() != "conditional_expression" {
                    add(SpotKind::Condition, condition.byte_range());
                }
                add_test(condition, add);
            }
        }
        "binary_expression" if is_junction(node) && !node.has_error() => {
            part("left")
                .into_iter()
                .chain(part("right"))
                .for_each(|operand| add_test(operand, add));
        }
        "expression_statement" | "return_statement" | "declaration"
            if node.has_error() || parent == "value" =>
        {
            add(SpotKind::Unheard, node.byte_range());
        }
        "expression_statement" | "return_statement" => add(SpotKind::Statement, node.byte_range()),
        "declaration" if parent == "compound_statement" => {
            add(SpotKind::Declaration, node.byte_range());
        }
        _ => {}
    }
}

fn unparenthesized(mut node: Node<'_>) -> Node<'_> {
    while node.kind() == "parenthesized_expression"
        && let Some(inner) = node
            .named_children(&mut node.walk())
            .find(|child| !child.is_extra() && child.kind() != "compound_statement")
    {
        node = inner;
    }
    node
}

fn is_junction(node: Node<'_>) -> bool {
    node.child_by_field_name("operator")
        .is_some_and(|operator| matches!(operator.kind(), "&&" | "||"))
}

fn add_test(mut node: Node<'_>, add: &mut impl FnMut(SpotKind, Range<usize>)) {
    let negated = |node: Node<'_>| {
        node.kind() == "unary_expression"
            && node.child(0).is_some_and(|operator| operator.kind() == "!")
    };
    node = unparenthesized(node);
    while negated(node)
        && let Some(operand) = node.child_by_field_name("argument")
    {
        node = unparenthesized(operand);
    }
    if !is_junction(node) {
        add(SpotKind::Test, node.byte_range());
    }
}

/// What a test is about, and whether it holds if that is true: `x` and false for `!(x != 0)`.
pub fn core_of_test(text: &str) -> (String, bool) {
    let words = tokens::split(text);
    let (mut rest, mut holds) = (&words[..], true);
    let is_operand =
        |words: &[&str]| words.len() == 1 || tokens::unparenthesized(words).len() < words.len();
    loop {
        rest = match tokens::unparenthesized(rest) {
            ["!", operand @ ..] if is_operand(operand) => {
                holds = !holds;
                operand
            }
            [operand @ .., sign @ ("==" | "!="), "0"] if is_operand(operand) => {
                holds ^= *sign == "==";
                operand
            }
            core => return (core.join(" "), holds),
        };
    }
}

impl<'a> Copy<'a> {
    pub fn new(file: &'a SourceFile) -> Self {
        Self { file, insertions: Vec::new() }
    }

    /// If one spot is wrapped twice, the later text goes outside.
    pub fn surround(&mut self, spot: &Spot, before: String, after: String) {
        let (size, number) = (spot.bytes.len() as isize, self.insertions.len() as isize);
        self.insertions.push(Insertion {
            offset: spot.bytes.start,
            order: (true, -size, -number),
            text: before,
        });
        self.insertions.push(Insertion {
            offset: spot.bytes.end,
            order: (false, size, number),
            text: after,
        });
    }

    /// Puts statements before and after a statement or a declaration.
    pub fn frame(&mut self, spot: &Spot, before: &str, after: &str) {
        let (open, close) =
            if spot.kind == SpotKind::Declaration { ("", "") } else { ("{ ", " }") };
        self.surround(spot, format!("{open}{before} "), format!(" {after}{close}"));
    }

    /// The `monitor`'s code, and then the program under its own name.
    pub fn finish(mut self, monitor: &str) -> String {
        self.insertions.sort();
        let name: String = self
            .file
            .path
            .chars()
            .map(
                |letter| {
                    if letter.is_control() || matches!(letter, '"' | '\\') { '_' } else { letter }
                },
            )
            .collect();
        let (mut text, mut copied) = (format!("{monitor}#line 1 \"{name}\"\n"), 0);
        for insertion in &self.insertions {
            text.extend([&self.file.text[copied..insertion.offset], &insertion.text]);
            copied = insertion.offset;
        }
        text + &self.file.text[copied..]
    }
}
