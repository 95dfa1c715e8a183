//! The statements of a Rust function.
//!
//! In Rust, blocks lie inside expressions. Each becomes statements of its own and leaves a `{}`
//! behind, so an edit inside a closure, a `match` arm or a macro's block does not change the
//! statement around it.

use tree_sitter::Node;

use super::{MAX_NESTED_MACROS, MAX_NESTING, block_in_macro, children, descendants, parse};
use crate::model::description::StatementHash;
use crate::source::c::expression::Evaluation;
use crate::source::c::tokens;
use crate::source::outline::Function;
use crate::source::{Body, SourceFile, Statement, StatementKind};

const HEAD: &str = "fn ";

#[derive(Default)]
struct Builder<'a> {
    text: &'a str,
    first_line: u32,
    statements: Vec<Statement>,
    by_line: Vec<(u32, u32)>,
    guard: Option<(u32, bool)>,
    nesting: usize,
    /// How many macros are around the current statement.
    macros: usize,
    locals_in_macros: Vec<String>,
}

pub fn body(file: &SourceFile, function: &Function) -> Body {
    let text = format!("{HEAD}{}", &file.text[function.head.start..function.braces.end]);
    let mut builder =
        Builder { text: &text, first_line: function.first_line, ..Builder::default() };
    let head_lines = function.first_line..=file.line_at(function.braces.start);
    builder.push(StatementKind::Entry, String::new(), head_lines.collect());
    let tree = parse(&text);
    let item = tree.as_ref().and_then(|tree| tree.root_node().named_child(0));
    let part = |name| item.and_then(|item| item.child_by_field_name(name));
    let mut locals: Vec<String> =
        part("parameters").map(|list| bound_names(list, &text)).unwrap_or_default();
    let parameters = locals.len();
    if let Some(block) = part("body") {
        builder.statement(block);
        locals.extend(bound_names(block, &text));
        locals.append(&mut builder.locals_in_macros);
    }
    builder.push(StatementKind::Exit, String::new(), vec![function.last_line]);
    let exit = builder.statements.len() as u32 - 1;
    for (statement, next) in builder.statements.iter_mut().zip(1..=exit) {
        statement.next.push((next, None));
    }
    Body::new(builder.statements, locals, parameters, builder.by_line)
}

/// The variables that the patterns in `node` bind, in order.
fn bound_names(node: Node<'_>, text: &str) -> Vec<String> {
    let patterns = descendants(node, |_| true).into_iter().filter_map(|node| match node.kind() {
        "closure_parameters" => Some(node),
        _ => node.child_by_field_name("pattern"),
    });
    let names = patterns
        .flat_map(|pattern| descendants(pattern, |part| !part.kind().ends_with("_expression")));
    let names =
        names.filter(|name| matches!(name.kind(), "identifier" | "shorthand_field_identifier"));
    let mut seen = rustc_hash::FxHashSet::default();
    let names = names.map(|name| &text[name.byte_range()]);
    names
        .filter(|name| !name.starts_with(char::is_uppercase) && seen.insert(*name))
        .map(str::to_owned)
        .collect()
}

/// Whether `node` has statements of its own. rustfmt adds and drops the braces of a closure.
fn is_nested(node: Node<'_>) -> bool {
    let is_closure_body = || {
        node.parent().is_some_and(|parent| {
            parent.kind() == "closure_expression"
                && parent.child_by_field_name("body") == Some(node)
        })
    };
    matches!(
        node.kind(),
        "block"
            | "if_expression"
            | "match_expression"
            | "while_expression"
            | "for_expression"
            | "loop_expression"
    ) || node.is_named() && is_closure_body()
}

/// The tokens of `node` outside what is nested in it, the rows that they are on, and the nested.
/// `is_block` tells which of a macro's arguments are blocks.
pub(super) fn words<'t>(
    node: Node<'t>,
    text: &str,
    is_block: impl Fn(Node<'t>) -> bool,
) -> (String, Vec<usize>, Vec<Node<'t>>) {
    let is_nested = |part: Node<'t>| is_nested(part) || is_block(part);
    let is_leaf = |part: Node<'_>| part.child_count() == 0 || part.kind().ends_with("_literal");
    let (mut words, mut rows, mut nested) = (Vec::new(), Vec::new(), Vec::new());
    for part in descendants(node, |part| !is_leaf(part) && !is_nested(part)) {
        if part != node && is_nested(part) {
            words.extend(["{", "}"]);
            nested.push(part);
        } else if is_leaf(part) && (part != node || part.child_count() == 0) {
            let word = &text[part.byte_range()];
            // rustfmt adds a last comma when it breaks a list into lines.
            words.pop_if(|last: &mut &str| *last == "," && matches!(word, ")" | "]" | "}"));
            words.push(word);
            rows.push(part.start_position().row);
        }
    }
    words.pop_if(|last| *last == ";");
    (tokens::split(&words.join(" ")).join(" "), rows, nested)
}

impl Builder<'_> {
    fn statement(&mut self, node: Node<'_>) {
        if self.nesting == MAX_NESTING {
            return;
        }
        self.nesting += 1;
        let part = |name| node.child_by_field_name(name);
        match node.kind() {
            "block"
            | "else_clause"
            | "unsafe_block"
            | "match_block"
            | "expression_statement"
            | "ERROR" => {
                children(node).into_iter().for_each(|child| self.statement(child));
            }
            "token_tree" if let Some(tree) = block_in_macro(node, self.text) => {
                self.macros += 1;
                children(tree.root_node()).into_iter().for_each(|block| self.statement(block));
                self.locals_in_macros.extend(bound_names(tree.root_node(), self.text));
                self.macros -= 1;
            }
            "attribute_item" | "use_declaration" | "label" | "empty_statement" => {}
            "if_expression" | "while_expression" => {
                let test = part("condition")
                    .map(|condition| self.add(StatementKind::Condition, condition));
                self.guarded(test, true, part("consequence").or(part("body")));
                self.guarded(test, false, part("alternative"));
            }
            "for_expression" => {
                let test = part("value").map(|value| self.add(StatementKind::Condition, value));
                self.guarded(test, true, part("body"));
            }
            "match_arm" => {
                let test =
                    part("pattern").map(|pattern| self.add(StatementKind::Condition, pattern));
                self.guarded(test, true, part("value"));
            }
            "match_expression" | "loop_expression" => {
                part("value")
                    .into_iter()
                    .chain(part("body"))
                    .for_each(|child| self.statement(child));
            }
            "return_expression" => drop(self.add(StatementKind::Return, node)),
            "break_expression" | "continue_expression" => drop(self.add(StatementKind::Jump, node)),
            _ => drop(self.add(StatementKind::Plain, node)),
        }
        self.nesting -= 1;
    }

    fn guarded(&mut self, test: Option<u32>, branch: bool, node: Option<Node<'_>>) {
        let outer = self.guard;
        self.guard = test.map(|test| (test, branch)).or(outer);
        node.into_iter().for_each(|node| self.statement(node));
        self.guard = outer;
    }

    fn add(&mut self, kind: StatementKind, node: Node<'_>) -> u32 {
        let is_block =
            |part| self.macros < MAX_NESTED_MACROS && block_in_macro(part, self.text).is_some();
        let (mut text, rows, nested) = words(node, self.text, is_block);
        // As in C, a declaration reads as the assignment that it makes.
        let pattern = if node.kind() == "let_declaration" {
            node.child_by_field_name("pattern")
        } else {
            None
        };
        if let Some((pattern, value)) = pattern.zip(text.split_once(" = ")) {
            text = format!("{} = {}", words(pattern, self.text, |_| false).0, value.1);
        }
        let mut lines: Vec<u32> =
            rows.into_iter().map(|row| self.first_line + row as u32).collect();
        lines.insert(0, self.first_line + node.start_position().row as u32);
        let index = self.push(kind, text, lines);
        nested.into_iter().for_each(|inner| self.statement(inner));
        index
    }

    /// `lines` are in order.
    fn push(&mut self, kind: StatementKind, text: String, lines: Vec<u32>) -> u32 {
        let index = self.statements.len() as u32;
        let words = tokens::split(&text);
        let calls =
            (1..words.len()).filter(|at| words[*at] == "(" && tokens::is_identifier(words[at - 1]));
        let callee = |open: usize| match words[..open] {
            [.., owner, ":", ":", name]
                if owner != "Self" && owner.starts_with(char::is_uppercase) =>
            {
                Some(format!("{owner}::{name}"))
            }
            _ => Some(words[open - 1].to_owned()),
        };
        let evaluation =
            Evaluation { callees: calls.map(callee).collect(), ..Evaluation::default() };
        self.by_line.extend(lines.iter().map(|line| (*line, index)));
        self.statements.push(Statement {
            kind,
            first_line: lines.first().copied().unwrap_or(self.first_line),
            last_line: lines.last().copied().unwrap_or(self.first_line),
            hash: StatementHash::default(),
            next: Vec::new(),
            guard: self.guard,
            repeats: false,
            evaluation,
            text,
        });
        index
    }
}
