//! C's expressions.

use tree_sitter::Node;

use super::{Lowering, children, dialect};
use crate::model::code::ClauseKind;
use crate::model::expression::{Expression, Operator, integer_range};
use crate::source::c::node::CNode;
use crate::source::c::{known_functions, tokens};

impl Lowering<'_> {
    pub(super) fn expression(&mut self, node: Node<'_>) -> Expression {
        let sign = node.field("operator").map_or("", |operator| operator.kind_name());
        match (node.kind_name(), sign) {
            ("identifier", _) => self.identifier(node),
            ("number_literal", _) => number(self.source(node)),
            ("true", _) => Expression::Number(1),
            ("false" | "null", _) => Expression::Number(0),
            ("char_literal", _) if let Some(code) = tokens::integer(self.source(node)) => {
                Expression::Number(code)
            }
            ("string_literal" | "concatenated_string" | "char_literal", _) => {
                Expression::literal(self.source(node))
            }
            ("parenthesized_expression", _) if let [inner] = children(node)[..] => {
                self.lower(inner)
            }
            ("binary_expression" | "assignment_expression", _) => {
                Expression::binary(sign, self.field(node, "left"), self.field(node, "right"))
            }
            ("unary_expression", "!") => Operator::Not.of([self.field(node, "argument")]),
            ("unary_expression", "-") => self.field(node, "argument").negative(),
            ("pointer_expression", "*") => Operator::Dereference.of([self.field(node, "argument")]),
            ("pointer_expression", _) => Operator::Address.of([self.field(node, "argument")]),
            ("update_expression", _) => {
                let sign = if sign == "++" { "+=" } else { "-=" };
                let update =
                    Expression::binary(sign, self.field(node, "argument"), Expression::Number(1));
                let gives_old_value = node.child(0).is_some_and(|first| first.is_named());
                let is_operand =
                    node.parent().is_some_and(|parent| !parent.kind_name().ends_with("_statement"));
                if gives_old_value && is_operand {
                    Expression::other("before", [update])
                } else {
                    update
                }
            }
            ("field_expression", _) => {
                let mut object = self.field(node, "argument");
                if sign == "->" {
                    object = Operator::Dereference.of([object]);
                }
                Operator::Member.of([object, self.field(node, "field")])
            }
            ("subscript_expression", _) => {
                let address =
                    Operator::Add.of([self.field(node, "argument"), self.field(node, "index")]);
                Operator::Dereference.of([address])
            }
            ("conditional_expression", _) => {
                let (condition, then) =
                    (self.field(node, "condition"), self.field(node, "consequence"));
                let otherwise = self.field(node, "alternative");
                match then == Expression::name(dialect::IMPLIES) {
                    true => Operator::Or.of([Operator::Not.of([condition]), otherwise]),
                    false => Operator::If.of([condition, then, otherwise]),
                }
            }
            ("cast_expression", _) => match (self.field(node, "type"), self.field(node, "value")) {
                (Expression::Name(name), value) if name == "void" => value,
                (type_, value) => Operator::Cast.of([type_, value]),
            },
            ("type_descriptor", _) => self.declared(node, node.field("declarator")).1,
            ("call_expression", _) => self.call(node),
            _ => self.opaque(node),
        }
    }

    /// Syntax that no rule looks into keeps all its tokens, so that no edit of it goes unseen.
    pub(super) fn opaque(&mut self, node: Node<'_>) -> Expression {
        if node.child_count() == 0 {
            return Expression::name(self.source(node));
        }
        let all: Vec<Node<'_>> = node.children(&mut node.walk()).collect();
        let telling =
            all.into_iter().filter(|child| !matches!(child.kind_name(), "," | ";" | "(" | ")"));
        Expression::other(
            node.kind_name(),
            telling.map(|child| self.lower(child)).collect::<Vec<_>>(),
        )
    }

    fn identifier(&self, node: Node<'_>) -> Expression {
        let name = self.source(node);
        match self.locals.find(name) {
            Some(variable) => Expression::Variable(variable),
            None => limit(name).map_or_else(|| Expression::name(name), Expression::Number),
        }
    }

    fn call(&mut self, node: Node<'_>) -> Expression {
        let function = self.field(node, "function");
        let nodes = node.field("arguments").map(children).unwrap_or_default();
        let name = if let Expression::Name(name) = &function { name.as_str() } else { "" };
        if let ([inside], true) = (&nodes[..], dialect::is_quantifier(name)) {
            return self.quantified(name, *inside);
        }
        let mut arguments: Vec<Expression> = nodes.iter().map(|node| self.lower(*node)).collect();
        let is_bodiless = !name.is_empty() && (self.is_bodiless)(name);
        let by_sound = || is_bodiless.then(|| known_functions::clause_by_sound(name)).flatten();
        if let Some(kind) = known_functions::clause_named(name).or_else(by_sound) {
            return self.clause(kind, arguments, &nodes, node);
        }
        match name {
            "__builtin_expect" if !arguments.is_empty() => arguments.remove(0),
            _ if known_functions::is_error_function(name) => {
                self.place(Operator::Clause(ClauseKind::Asserts).of([Expression::Number(0)]), node)
            }
            _ if is_bodiless && name.contains("nondet") && arguments.is_empty() => {
                Operator::Any.of([Expression::Name(known_functions::type_of_nondet(name))])
            }
            _ => Expression::Operation(
                Operator::Call,
                [function].into_iter().chain(arguments).collect(),
            ),
        }
    }

    fn clause(
        &self,
        kind: ClauseKind,
        mut arguments: Vec<Expression>,
        nodes: &[Node<'_>],
        call: Node<'_>,
    ) -> Expression {
        let is_message =
            |node: &&Node<'_>| matches!(node.kind_name(), "string_literal" | "concatenated_string");
        let messages = nodes.iter().skip(1).rev().take_while(is_message).count();
        arguments.truncate(arguments.len() - messages);
        match (kind, arguments.len()) {
            (ClauseKind::Assigns, _) => self.place(
                Operator::Clause(kind).of([Expression::Operation(Operator::Or, arguments)]),
                call,
            ),
            (_, 1) => {
                self.place(Expression::Operation(Operator::Clause(kind), arguments), nodes[0])
            }
            _ => {
                let name = call.field("function").map_or("", |name| self.source(name));
                self.place(Operator::Clause(kind).of([Expression::other(name, arguments)]), call)
            }
        }
    }

    /// `inside` is `({ int i; body; })`.
    fn quantified(&mut self, quantifier: &str, inside: Node<'_>) -> Expression {
        let statements = inside.named_child(0).map(children).unwrap_or_default();
        let [declaration, body] = statements[..] else { return self.opaque(inside) };
        let Some(declarator) = declaration.field("declarator") else {
            return self.opaque(inside);
        };
        let outer = self.locals.open_scope();
        let variable = Expression::Variable(self.declare(declaration, declarator));
        let body = self.lower(body.named_child(0).unwrap_or(body));
        self.locals.close_scope(outer);
        Operator::Quantified.of([Expression::name(quantifier), variable, body])
    }
}

pub fn number(literal: &str) -> Expression {
    let (digits, is_negative) =
        literal.strip_prefix('-').map_or((literal, false), |rest| (rest, true));
    let float = || digits.trim_end_matches(['f', 'F', 'l', 'L']).parse().map(Expression::float);
    let value = tokens::integer(digits).map(Expression::Number).or_else(|| float().ok());
    let value = value.unwrap_or_else(|| Expression::literal(digits));
    if is_negative { value.negative() } else { value }
}

/// The value of a limit from the system's headers, such as `UINT8_MAX`.
fn limit(name: &str) -> Option<i128> {
    let (prefix, end) = name.rsplit_once('_').filter(|(_, end)| matches!(*end, "MIN" | "MAX"))?;
    let (least, greatest) = integer_range(&match prefix {
        "INT" => "int".to_owned(),
        "UINT" => "unsigned".to_owned(),
        _ => format!("{}_t", prefix.to_ascii_lowercase()),
    })?;
    Some(if end == "MIN" { least } else { greatest })
}
