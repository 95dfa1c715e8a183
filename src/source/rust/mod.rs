//! What is particular to Rust: its outline, its statements and Kani's harnesses.

pub(super) mod attributes;
mod body;
mod crates;
mod harnesses;
mod items;
mod live_types;
mod lower;
mod macros;
mod resolve;

use tree_sitter::{Node, Point, Tree};

pub(super) use self::body::body;
pub use self::crates::Crates;
pub(super) use self::crates::ItemId;
pub use self::harnesses::{Harness, Harnesses, call_that_fits, input_names};
pub(super) use self::items::{Items, declared_names, outline};
pub(super) use self::live_types::LiveTypes;
pub(super) use self::resolve::{Resolver, segments};
use super::c::spelling;
use super::{Language, SourceFile};
use crate::model::check::CheckClass;

/// Anything nested deeper is not looked into.
const MAX_NESTING: usize = 100;
/// The text in a macro is parsed once for each macro around it.
const MAX_NESTED_MACROS: usize = 8;

fn parse(text: &str) -> Option<Tree> {
    Language::Rust.parse(text)
}

/// The tree of `node`, if it is a block among a macro's arguments, as in `each!(item, { … })`.
fn block_in_macro(node: Node<'_>, text: &str) -> Option<Tree> {
    let is_in_braces = node.kind() == "token_tree" && text[node.byte_range()].starts_with('{');
    if !is_in_braces {
        return None;
    }
    Language::Rust.parse_parts(text, &[node.range()]).filter(|tree| !tree.root_node().has_error())
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

/// `node` and all below it, in order. What `enters` refuses is given, but not what is below it.
fn descendants<'t>(node: Node<'t>, enters: impl Fn(Node<'t>) -> bool) -> Vec<Node<'t>> {
    let (mut pending, mut found) = (vec![node], Vec::new());
    while let Some(next) = pending.pop() {
        found.push(next);
        if next == node || enters(next) {
            let below: Vec<Node<'t>> =
                next.children(&mut next.walk()).filter(|child| !child.is_extra()).collect();
            pending.extend(below.into_iter().rev());
        }
    }
    found
}

/// The innermost expression that starts at a position and can fail a check of `class`.
pub fn expression_at(
    file: &SourceFile,
    line: u32,
    column: u32,
    class: CheckClass,
) -> Option<String> {
    let outline = file.outline();
    let function = &outline.functions[outline.function_at(line, None)?];
    let text = format!("fn f(){}", &file.text[function.braces.clone()]);
    let row = line.checked_sub(file.line_at(function.braces.start))? as usize;
    let mut byte = file.line(line)?.char_indices().nth(column.checked_sub(1)? as usize)?.0;
    if row == 0 {
        let line_start = file.text[..function.braces.start].rfind('\n').map_or(0, |end| end + 1);
        byte = (byte + "fn f()".len()).checked_sub(function.braces.start - line_start)?;
    }
    let (mut tree, start) = (parse(&text)?, Point::new(row, byte));
    let end = Point::new(row, byte + 1);
    for _ in 0..MAX_NESTED_MACROS {
        let first = tree.root_node().descendant_for_point_range(start, end);
        let around: Vec<Node<'_>> = std::iter::successors(first, Node::parent).collect();
        match around.into_iter().rev().find_map(|node| block_in_macro(node, &text)) {
            Some(block) => tree = block,
            None => break,
        }
    }
    let first = tree.root_node().descendant_for_point_range(start, end)?;
    let can_fail = |node: &Node<'_>| match class {
        CheckClass::Bounds => node.kind() == "index_expression",
        CheckClass::Overflow | CheckClass::Division => {
            matches!(
                node.kind(),
                "binary_expression" | "compound_assignment_expr" | "unary_expression"
            )
        }
        _ => matches!(node.kind(), "call_expression" | "macro_invocation" | "unary_expression"),
    };
    let mut outwards = std::iter::successors(Some(first), Node::parent)
        .take_while(|node| node.start_position() == start);
    Some(spelling::tidy(&body::words(outwards.find(can_fail)?, &text, |_| false).0))
}
