//! From expanded C to the trees that proofs are compared by.

mod dialect;
mod expressions;
mod statements;

use std::ops::Range;

use tree_sitter::Node;

pub use self::dialect::closers;
use super::preprocess::Piece;
use crate::model::code::Syntax;
use crate::model::expression::Expression;
use crate::source::c::node::CNode;
use crate::source::scope::{Locals, written};
use crate::source::{Language, SourceFile};

/// A function's parts, each expanded.
pub struct Parts<'p, 'a> {
    pub file: &'p SourceFile,
    /// The parameter list, with its parentheses.
    pub parameters: &'p [Piece<'a>],
    /// The body, with its braces.
    pub body: &'p [Piece<'a>],
    /// The names in it that have no body in the task. Only such a one can mean something to the
    /// verifier by its sound, as `nondet_int` does.
    pub is_bodiless: &'p dyn Fn(&str) -> bool,
    /// The bytes of the file of which nothing tells whether they are compiled.
    pub undecided: &'p [Range<usize>],
}

struct Lowering<'p> {
    text: String,
    /// Each piece's start in `text`, and its origin.
    origins: Vec<(usize, Range<usize>)>,
    file: Option<&'p SourceFile>,
    is_bodiless: &'p dyn Fn(&str) -> bool,
    undecided: &'p [Range<usize>],
    locals: Locals,
}

pub fn function(parts: &Parts<'_, '_>) -> Syntax {
    let pieces = [parts.parameters, &dialect::plain_c(parts.body)].concat();
    let mut lowering = Lowering {
        file: Some(parts.file),
        is_bodiless: parts.is_bodiless,
        undecided: parts.undecided,
        ..Lowering::new("void f", &pieces, "")
    };
    let Some(tree) = Language::C.parse(&lowering.text) else { return Syntax::default() };
    let root = tree.root_node();
    let whole = root.child(0).filter(|first| first.kind_name() == "function_definition");
    let declarator = whole.and_then(|whole| whole.field("declarator"));
    let list = declarator.and_then(|declarator| declarator.field("parameters"));
    for parameter in list.map(children).unwrap_or_default() {
        if let Some(declarator) = parameter.field("declarator") {
            lowering.declare(parameter, declarator);
        }
    }
    let parameters = lowering.locals.count();
    let body = match whole {
        Some(whole) if root.child_count() == 1 => whole.field("body"),
        _ => None,
    };
    let body = lowering.lower(body.unwrap_or(root));
    Syntax::new(lowering.locals.into_variables(), parameters, body)
}

/// The value of the condition of an `#if`, once it has only numbers.
pub fn constant(pieces: &[Piece<'_>]) -> Option<i128> {
    match pieces {
        [number] => return expressions::number(&number.text).constant(),
        [not, number] if not.text == "!" => {
            return expressions::number(&number.text)
                .constant()
                .map(|value| i128::from(value == 0));
        }
        _ => {}
    }
    let mut lowering = Lowering::new("int x = (", pieces, ");");
    let tree = Language::C.parse(&lowering.text)?;
    let declarator = tree.root_node().child(0)?.field("declarator")?;
    lowering.lower(declarator.field("value")?).constant()
}

impl Lowering<'_> {
    fn new(before: &str, pieces: &[Piece<'_>], after: &str) -> Self {
        let (mut text, mut origins) = (before.to_owned(), Vec::with_capacity(pieces.len()));
        for piece in pieces {
            text.push(' ');
            origins.push((text.len(), piece.origin.clone()));
            text.push_str(&piece.text);
        }
        text.push_str(after);
        let locals = Locals::default();
        Self { text, origins, file: None, is_bodiless: &|_| false, undecided: &[], locals }
    }

    fn source(&self, node: Node<'_>) -> &str {
        &self.text[node.byte_range()]
    }

    fn field(&mut self, node: Node<'_>, name: &str) -> Expression {
        node.field(name).map_or(Expression::NOTHING, |child| self.lower(child))
    }

    /// The bytes of the file that `node` was expanded from.
    fn origin(&self, node: Node<'_>) -> Range<usize> {
        let before = |offset| self.origins.partition_point(|(start, _)| *start < offset);
        let origins = &self.origins[before(node.start_byte())..before(node.end_byte())];
        let ranges = origins.iter().map(|(_, origin)| origin.clone());
        ranges.reduce(|all, one| all.start.min(one.start)..all.end.max(one.end)).unwrap_or(0..0)
    }

    /// Gives `expression` the line and the text of `node`.
    fn place(&self, expression: Expression, node: Node<'_>) -> Expression {
        let Some(file) = self.file else { return expression };
        let origin = self.origin(node);
        expression.at(file.line_at(origin.start), written(&file.text[origin]))
    }
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}
