//! Rust's expressions, types and names.

use tree_sitter::Node;

use super::Lowering;
use crate::model::expression::{Expression, Operator, integer_range};
use crate::source::c::tokens;
use crate::source::rust::children;
use crate::source::rust::crates::ItemId;
use crate::source::rust::items::ItemKind;
use crate::source::rust::resolve::{Resolved, segments};

/// How many constants may lie between a name and its number.
const MAX_CONSTANTS: usize = 4;

/// The methods that operators call.
const OPERATOR_METHODS: [(&str, &str); 8] = [
    ("+", "add"),
    ("-", "sub"),
    ("*", "mul"),
    ("/", "div"),
    ("%", "rem"),
    ("==", "eq"),
    ("+=", "add_assign"),
    ("-=", "sub_assign"),
];

impl Lowering<'_> {
    pub(super) fn expression(&mut self, node: Node<'_>, type_: Option<&Expression>) -> Expression {
        let first = node.child(0).map_or("", |first| first.kind());
        match (node.kind(), &children(node)[..]) {
            ("identifier" | "self" | "shorthand_field_identifier", _)
                if let Some(variable) = self.locals.find(self.source(node)) =>
            {
                Expression::Variable(variable)
            }
            (
                "identifier" | "scoped_identifier" | "type_identifier" | "scoped_type_identifier",
                _,
            ) => {
                let text = self.text.clone();
                self.name_of(&segments(&text[node.byte_range()]))
            }
            ("integer_literal" | "float_literal", _) => number(self.source(node)),
            ("boolean_literal", _) => Expression::Number(i128::from(self.source(node) == "true")),
            ("string_literal" | "raw_string_literal" | "char_literal", _) => {
                Expression::literal(self.source(node))
            }
            ("parenthesized_expression", [inner]) => self.lower_as(*inner, type_),
            ("binary_expression" | "compound_assignment_expr", _) => self.binary(node),
            ("assignment_expression", _) => {
                Operator::Assign.of([self.field(node, "left"), self.field(node, "right")])
            }
            ("let_chain", parts) => Expression::Operation(Operator::And, self.all(parts)),
            ("unary_expression", [operand]) if first == "!" => {
                Operator::Not.of([self.lower(*operand)])
            }
            ("unary_expression" | "negative_literal", [operand]) if first == "-" => {
                self.lower(*operand).negative()
            }
            // A shared reference is as good as its value.
            ("unary_expression" | "reference_expression" | "reference_type", [operand]) => {
                self.lower_as(*operand, type_)
            }
            ("reference_expression", [_, operand]) => {
                Operator::Address.of([self.lower_as(*operand, type_)])
            }
            ("reference_type", [.., operand]) => self.lower(*operand),
            ("field_expression", _) => {
                Operator::Member.of([self.field(node, "value"), self.field(node, "field")])
            }
            ("type_cast_expression", _) => {
                Operator::Cast.of([self.field(node, "type"), self.field(node, "value")])
            }
            ("struct_expression", [name, fields]) => self.struct_(*name, &children(*fields)),
            ("tuple_expression" | "array_expression", values) => {
                let length = node.child_by_field_name("length");
                let shape = Expression::other(node.kind(), length.map(|length| self.lower(length)));
                let values = values.iter().filter(|value| Some(**value) != length);
                let values = values.map(|value| self.lower(*value));
                Expression::Operation(Operator::Record, [shape].into_iter().chain(values).collect())
            }
            ("call_expression", _) => self.call(node, type_),
            ("macro_invocation", _) => self.macro_(node),
            _ => self.opaque(node),
        }
    }

    /// `Point { x: x }` and `Point { x }` are the same.
    fn struct_(&mut self, name: Node<'_>, fields: &[Node<'_>]) -> Expression {
        let (mut shape, mut values) = (vec![self.lower(name)], Vec::new());
        for field in fields {
            let value = field.child_by_field_name("value").or(children(*field).pop());
            let label = match field.kind() {
                "base_field_initializer" => None,
                _ => field.child_by_field_name("field").or(value),
            };
            shape.push(Expression::literal(label.map_or("..", |label| self.source(label))));
            values.push(self.lower(value.unwrap_or(*field)));
        }
        values.insert(0, Expression::other("struct", shape));
        Expression::Operation(Operator::Record, values)
    }

    /// Syntax that no rule looks into keeps all its tokens, so that no edit of it goes unseen.
    pub(super) fn opaque(&mut self, node: Node<'_>) -> Expression {
        if node.child_count() == 0 {
            return Expression::name(self.source(node));
        }
        let is_telling =
            |child: &Node<'_>| !child.is_extra() && !matches!(child.kind(), "," | ";" | "(" | ")");
        let telling: Vec<Node<'_>> = node.children(&mut node.walk()).filter(is_telling).collect();
        Expression::other(node.kind(), self.all(&telling))
    }

    /// Keeps all tokens of a text that is no expression, such as the arguments of some macros.
    pub(super) fn words(&mut self, text: &str) -> Expression {
        let telling = tokens::split(text).into_iter().filter(|word| *word != ",");
        let lowered = telling.map(|word| match self.locals.find(word) {
            Some(variable) => Expression::Variable(variable),
            None if tokens::is_identifier(word) => self.name_of(&[word]),
            None => Expression::literal(word),
        });
        Expression::other("tokens", lowered.collect::<Vec<_>>())
    }

    fn binary(&mut self, node: Node<'_>) -> Expression {
        let sign = node.child_by_field_name("operator").map_or("", |operator| operator.kind());
        let (left, right) = (self.field(node, "left"), self.field(node, "right"));
        let is_number = |operand: &Expression| {
            operand.constant().is_some()
                || self.type_name(operand).and_then(integer_range).is_some()
        };
        if let Some((_, method)) = OPERATOR_METHODS.iter().find(|(own, _)| *own == sign)
            && !is_number(&left)
        {
            self.implied.push((
                self.line_of(node),
                self.resolver.method(self.item, self.type_name(&left), method),
            ));
        }
        Expression::binary(sign, left, right)
    }

    /// The name of a variable's type, if the source gives it.
    pub(super) fn type_name(&self, value: &Expression) -> Option<&str> {
        let Expression::Variable(variable) = value else { return None };
        match self.locals.type_of(*variable) {
            Expression::Name(name) => Some(name),
            _ => None,
        }
    }

    /// What stands for a path in the tree: its number, or a name that is the same for every way to
    /// write the path.
    pub(super) fn name_of(&mut self, path: &[&str]) -> Expression {
        if let [.., type_, end @ ("MIN" | "MAX")] = *path
            && let Some((least, greatest)) = integer_range(type_)
        {
            return Expression::Number(if end == "MIN" { least } else { greatest });
        }
        let resolved = self.resolver.path(self.item, path);
        let name = match (&resolved.items[..], path) {
            ([only], _) if resolved.is_certain => match self.value_of(*only) {
                Some(value) => return value,
                None => self.resolver.entry(*only).item().full_name(),
            },
            (_, ["Self"]) => self.resolver.entry(self.item).item().owner.clone(),
            (_, [.., owner, name])
                if owner.starts_with(char::is_uppercase) || owner.contains(char::is_numeric) =>
            {
                format!("{owner}::{name}")
            }
            (_, path) => path.last().map_or_else(String::new, |last| (*last).to_owned()),
        };
        self.named(name, resolved)
    }

    pub(super) fn named(&mut self, name: String, resolved: Resolved) -> Expression {
        let known =
            self.resolved.entry(name.clone()).or_insert(Resolved { items: Vec::new(), ..resolved });
        let unseen: Vec<ItemId> =
            resolved.items.into_iter().filter(|id| !known.items.contains(id)).collect();
        known.items.extend(unseen);
        known.is_certain &= known.items.len() == 1;
        Expression::Name(name)
    }

    /// The value of a constant that is a number.
    fn value_of(&mut self, id: ItemId) -> Option<Expression> {
        if self.resolver.entry(id).item().kind != ItemKind::Constant
            || self.constants == MAX_CONSTANTS
        {
            return None;
        }
        let mut inner =
            Lowering { constants: self.constants + 1, ..Lowering::new(self.resolver, id) };
        let mut text = String::new();
        let (_, value) = inner.with_item(|inner, item| {
            text.extend(item.child_by_field_name("value").map(|value| inner.source(value)));
            inner.field(item, "value")
        });
        let is_float = value.operator() == Some(Operator::Float);
        let value = if is_float { value } else { Expression::Number(value.constant()?) };
        self.expanded.push(self.resolver.definition(id, Some(&text)));
        self.expanded.append(&mut inner.expanded);
        Some(value)
    }
}

fn number(literal: &str) -> Expression {
    let plain = literal.replace('_', "");
    let (digits, radix) = match plain.get(..2) {
        Some("0x") => (&plain[2..], 16),
        Some("0o") => (&plain[2..], 8),
        Some("0b") => (&plain[2..], 2),
        _ => (&plain[..], 10),
    };
    let integer = i128::from_str_radix(digits.split(['u', 'i']).next().unwrap_or_default(), radix);
    let float = || digits.split('f').next().unwrap_or_default().parse().map(Expression::float);
    integer
        .map(Expression::Number)
        .or_else(|_| float())
        .unwrap_or_else(|_| Expression::literal(literal))
}
