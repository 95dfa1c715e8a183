//! Rust's blocks, bindings and control flow.

use tree_sitter::Node;

use super::{Lowering, clause_named};
use crate::model::expression::{Expression, Operator};
use crate::source::rust::attributes::Attributes;
use crate::source::rust::{children, descendants};
use crate::source::scope::{too_deep, written};

impl Lowering<'_> {
    pub(super) fn lower(&mut self, node: Node<'_>) -> Expression {
        self.lower_as(node, None)
    }

    /// `type_` is what the surroundings say its type is.
    pub(super) fn lower_as(&mut self, node: Node<'_>, type_: Option<&Expression>) -> Expression {
        if !self.locals.descend() {
            return too_deep(self.source(node));
        }
        let lowered = self.control_flow(node).unwrap_or_else(|| self.expression(node, type_));
        self.locals.ascend();
        lowered
    }

    fn control_flow(&mut self, node: Node<'_>) -> Option<Expression> {
        let outer = self.locals.open_scope();
        let lowered = match node.kind() {
            "block" => self.block(node),
            "unsafe_block" | "else_clause" | "expression_statement" => {
                children(node).pop().map_or(Expression::NOTHING, |inner| self.lower(inner))
            }
            "if_expression" => {
                let (condition, then) =
                    (self.placed(node, "condition"), self.field(node, "consequence"));
                self.locals.close_scope(outer);
                Operator::If.of([condition, then, self.field(node, "alternative")])
            }
            "while_expression" => {
                Operator::Loop.of([self.placed(node, "condition"), self.field(node, "body")])
            }
            "loop_expression" => {
                Operator::Loop.of([Expression::Number(1), self.field(node, "body")])
            }
            "for_expression" => {
                let values =
                    Expression::other("for", [self.field(node, "value"), self.pattern(node)]);
                let values = self.place(values, node.child_by_field_name("value")?);
                Operator::Loop.of([values, self.field(node, "body")])
            }
            "match_expression" => self.match_(node),
            "closure_expression" => {
                let parameters =
                    node.child_by_field_name("parameters").map(children).unwrap_or_default();
                let mut parts: Vec<Expression> =
                    parameters.into_iter().map(|pattern| self.bind(pattern)).collect();
                parts.push(self.field(node, "body"));
                Expression::Operation(Operator::Closure, parts)
            }
            "return_expression" => {
                Expression::Operation(Operator::Return, self.all(&children(node)))
            }
            "break_expression" | "continue_expression" if node.named_child_count() == 0 => {
                Operator::Leave.of([Expression::name(self.source(node))])
            }
            // What it binds is visible after it.
            "let_condition" => {
                return Some(Expression::other(
                    "matches",
                    [self.field(node, "value"), self.pattern(node)],
                ));
            }
            _ => return None,
        };
        self.locals.close_scope(outer);
        Some(lowered)
    }

    fn placed(&mut self, node: Node<'_>, name: &str) -> Expression {
        let Some(child) = node.child_by_field_name(name) else { return Expression::NOTHING };
        let lowered = self.lower(child);
        self.place(lowered, child)
    }

    fn block(&mut self, node: Node<'_>) -> Expression {
        let (mut statements, mut attributes) = (Vec::new(), Attributes::default());
        for child in children(node) {
            if child.kind() == "attribute_item" {
                attributes.add(self.source(child), self.line_of(child));
                continue;
            }
            let Attributes { for_kani, compiled } = std::mem::take(&mut attributes);
            if child.kind().ends_with("_item")
                || matches!(
                    child.kind(),
                    "use_declaration" | "macro_definition" | "empty_statement"
                )
            {
                continue;
            }
            for attribute in for_kani {
                let kind = clause_named(&attribute.name);
                statements.extend(
                    kind.map(|kind| self.clause(kind, &attribute.arguments, attribute.line)),
                );
            }
            if (compiled.is_hidden_from_kani() || compiled.is_for_proofs())
                && !self.is_in_proof_code()
            {
                let cfg = if compiled.is_hidden_from_kani() { "not(kani)" } else { "kani" };
                let text = written(&format!("cfg({cfg}) {}", self.source(child)));
                statements
                    .push(Operator::Aside.of([too_deep(&text)]).at(self.line_of(child), text));
            }
            if !compiled.is_hidden_from_kani() {
                let statement = self.statement(child);
                statements.push(if compiled.by_kani.is_none() {
                    Operator::Undecided.of([statement])
                } else {
                    statement
                });
            }
        }
        // A final `;` gives the block no value, but what it holds is done either way.
        match statements.len() {
            1 => statements.remove(0),
            _ => Expression::Operation(Operator::Block, statements),
        }
    }

    fn statement(&mut self, node: Node<'_>) -> Expression {
        let lowered =
            if node.kind() == "let_declaration" { self.binding(node) } else { self.lower(node) };
        let is_compound =
            matches!(lowered.operator(), Some(Operator::Block | Operator::If | Operator::Loop));
        if is_compound || matches!(lowered, Expression::Placed(_)) {
            lowered
        } else {
            self.place(lowered, node)
        }
    }

    fn binding(&mut self, node: Node<'_>) -> Expression {
        let Some(pattern) = node.child_by_field_name("pattern") else { return self.opaque(node) };
        let written_type =
            node.child_by_field_name("type").or_else(|| pattern.child_by_field_name("type"));
        let type_ = written_type.map(|type_| self.lower(type_));
        let value = node.child_by_field_name("value");
        if pattern.kind() != "identifier" {
            let value =
                value.map_or(Expression::NOTHING, |value| self.lower_as(value, type_.as_ref()));
            let otherwise = self.field(node, "alternative");
            if self.source(pattern) == "_" {
                return value;
            }
            let matches = self.place(Expression::other("matches", [value]), node);
            return Expression::other(
                "let",
                [Operator::If.of([matches, Expression::NOTHING, otherwise]), self.bind(pattern)],
            );
        }
        let name = self.source(pattern).to_owned();
        let declared = value.and_then(|value| self.input(value, Some(&name), type_.as_ref()));
        let (variable, lowered) = declared.unwrap_or_else(|| {
            let value = value.map_or(Expression::other("unset", []), |value| {
                self.lower_as(value, type_.as_ref())
            });
            let variable = self.locals.declare(&name, type_.unwrap_or(Expression::NOTHING));
            (variable, Operator::Declare.of([Expression::Variable(variable), value]))
        });
        if children(node).iter().any(|child| child.kind() == "mutable_specifier") {
            self.mutable.insert(variable);
        }
        self.place(lowered, node)
    }

    fn match_(&mut self, node: Node<'_>) -> Expression {
        let value = self.placed(node, "value");
        let selector = Expression::Variable(self.locals.declare("match", Expression::NOTHING));
        let mut arms = vec![Operator::Declare.of([selector.clone(), value])];
        for arm in node.child_by_field_name("body").map(children).unwrap_or_default() {
            let Some((pattern, body)) =
                arm.child_by_field_name("pattern").zip(arm.child_by_field_name("value"))
            else {
                continue;
            };
            let outer = self.locals.open_scope();
            let test = Expression::other("matches", [selector.clone(), self.bind(pattern)]);
            let test = self.place(test, pattern);
            arms.push(Operator::If.of([test, self.statement(body), Expression::NOTHING]));
            self.locals.close_scope(outer);
        }
        Expression::other("match", arms)
    }

    fn pattern(&mut self, node: Node<'_>) -> Expression {
        node.child_by_field_name("pattern")
            .map_or(Expression::NOTHING, |pattern| self.bind(pattern))
    }

    /// Declares the variables of a pattern.
    fn bind(&mut self, pattern: Node<'_>) -> Expression {
        let is_pattern = |part: Node<'_>| {
            !part.kind().ends_with("_expression") && !part.kind().starts_with("scoped_")
        };
        let guard = pattern.child_by_field_name("condition");
        for part in descendants(pattern, is_pattern).into_iter().filter(|part| Some(*part) != guard)
        {
            let name = self.source(part).to_owned();
            if matches!(part.kind(), "identifier" | "shorthand_field_identifier")
                && !name.starts_with(char::is_uppercase)
            {
                self.locals.declare(&name, Expression::NOTHING);
            }
        }
        self.lower(pattern)
    }
}
