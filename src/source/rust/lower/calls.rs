//! Rust's calls and macros, among them Kani's inputs, assumptions and assertions.

use tree_sitter::Node;

use super::Lowering;
use crate::model::code::{ClauseKind, Role};
use crate::model::expression::{Expression, Operator};
use crate::source::rust::children;
use crate::source::rust::resolve::{Resolved, segments};

impl Lowering<'_> {
    pub(super) fn call(&mut self, node: Node<'_>, type_: Option<&Expression>) -> Expression {
        if let Some((variable, declaration)) = self.input(node, None, type_) {
            return Operator::Block.of([declaration, Expression::Variable(variable)]);
        }
        let Some((function, generics, arguments)) = parts(node) else { return self.opaque(node) };
        let kind = match self.kani_function(function) {
            Some("assume") => Some(ClauseKind::Assumes),
            Some("assert") => Some(ClauseKind::Asserts),
            Some("cover") => Some(ClauseKind::Covers),
            _ => None,
        };
        if let Some((kind, condition)) = kind.zip(arguments.first()) {
            let clause = Operator::Clause(kind).of([self.lower(*condition)]);
            return self.place(clause, *condition);
        }
        if function.kind() == "field_expression" {
            return self.method_call(function, &arguments, &generics);
        }
        let callee = self.lower(function);
        if is_variant(&segments(self.source(function))) {
            // Which variant it is counts as one of its values.
            let operands = [vec![Expression::other("variant", []), callee], self.all(&arguments)];
            return Expression::Operation(Operator::Record, operands.concat());
        }
        let types = self.parameter_types(&callee, &arguments);
        let mut operands = vec![callee];
        for (index, argument) in arguments.iter().enumerate() {
            operands.push(self.lower_as(*argument, types.get(index)));
        }
        operands.extend(self.type_arguments(&generics));
        Expression::Operation(Operator::Call, operands)
    }

    fn method_call(
        &mut self,
        function: Node<'_>,
        arguments: &[Node<'_>],
        generics: &[Node<'_>],
    ) -> Expression {
        let name =
            function.child_by_field_name("field").map_or("", |name| self.source(name)).to_owned();
        let range =
            function.child_by_field_name("value").and_then(|receiver| receiver.named_child(0));
        if let (Some(range), "contains", [value]) = (range, &*name, arguments)
            && let ("range_expression", [low, high]) = (range.kind(), &children(range)[..])
        {
            let sign =
                if range.child(1).is_some_and(|dots| dots.kind() == "..=") { "<=" } else { "<" };
            let above = Expression::binary("<=", self.lower(*low), self.lower(*value));
            return Operator::And
                .of([above, Expression::binary(sign, self.lower(*value), self.lower(*high))]);
        }
        let mut receiver = self.field(function, "value");
        let resolved = match &*name {
            "into" => self.resolver.method(self.item, None, "from"),
            name => self.resolver.method(self.item, self.type_name(&receiver), name),
        };
        // Only the methods of proof code are followed by name, so only they need their type's.
        let name = match resolved.items[..] {
            [only] if resolved.is_certain && self.resolver.entry(only).role() > Role::Product => {
                self.resolver.entry(only).item().full_name()
            }
            _ => format!(".{name}"),
        };
        if matches!(receiver, Expression::Variable(variable) if self.mutable.contains(&variable)) {
            receiver = Operator::Address.of([receiver]);
        }
        let mut operands = vec![self.named(name, resolved), receiver];
        operands.extend(self.all(arguments));
        operands.extend(self.type_arguments(generics));
        Expression::Operation(Operator::Call, operands)
    }

    /// They are wrapped, so that no rule takes a type's name for a constant.
    fn type_arguments(&mut self, generics: &[Node<'_>]) -> Vec<Expression> {
        generics.iter().map(|type_| Expression::other("type", [self.lower(*type_)])).collect()
    }

    /// The types that tell what a `kani::any()` among the arguments makes.
    fn parameter_types(&self, callee: &Expression, arguments: &[Node<'_>]) -> Vec<Expression> {
        let Expression::Name(name) = callee else { return Vec::new() };
        let has_input = arguments.iter().any(|argument| self.source(*argument).contains("any"));
        let (Some(Resolved { items, is_certain: true }), true) =
            (self.resolved.get(name), has_input)
        else {
            return Vec::new();
        };
        let mut callee = Lowering::new(self.resolver, items[0]);
        let (count, _) = callee.with_item(|_, _| Expression::NOTHING);
        (0..count).map(|parameter| callee.locals.type_of(parameter).clone()).collect()
    }

    /// `any` for `kani::any`, and for `any` where the project has nothing of that name.
    fn kani_function(&self, function: Node<'_>) -> Option<&str> {
        let is_path = matches!(function.kind(), "identifier" | "scoped_identifier");
        match segments(self.source(function))[..] {
            ["kani", .., name] if is_path => Some(name),
            [name] if is_path && self.is_in_proof_code() && self.locals.find(name).is_none() => {
                self.resolver.path(self.item, &[name]).items.is_empty().then_some(name)
            }
            _ => None,
        }
    }

    /// If `node` lets the verifier choose a value: a variable for it, and the statements that
    /// declare it and assume what limits it.
    pub(super) fn input(
        &mut self,
        node: Node<'_>,
        name: Option<&str>,
        type_: Option<&Expression>,
    ) -> Option<(usize, Expression)> {
        let (function, generics, arguments) = parts(node)?;
        let function = self.kani_function(function)?.to_owned();
        let is_vector = matches!(&*function, "any_vec" | "exact_vec");
        if !is_vector && !matches!(&*function, "any" | "any_where") {
            return None;
        }
        let mut generics = self.all(&generics).into_iter();
        let own_type = generics.next().filter(|type_| *type_ != Expression::name("_"));
        let own_type =
            own_type.map(|own| if is_vector { Expression::other("vector", [own]) } else { own });
        let type_ = own_type.or(type_.cloned());
        let names = |type_: &Expression| {
            let names = type_.parts().filter_map(|part| {
                if let Expression::Name(name) = part { Some(name) } else { None }
            });
            names.filter(|name| name.starts_with(char::is_uppercase)).cloned().collect()
        };
        self.implied.push((
            self.line_of(node),
            self.resolver.arbitrary(self.item, type_.as_ref().map(names)),
        ));
        let type_ = type_.unwrap_or(Expression::NOTHING);
        let variable = self.locals.reserve(name.unwrap_or("input"), type_.clone());
        let declaration =
            Operator::Declare.of([Expression::Variable(variable), Operator::Any.of([type_])]);
        let limit = match (arguments.first(), generics.next()) {
            (Some(closure), _) => Some((
                self.predicate(*closure, variable),
                closure.child_by_field_name("body").unwrap_or(*closure),
            )),
            (_, Some(limit)) if is_vector => {
                let length = Expression::other("length", [Expression::Variable(variable)]);
                Some((
                    Expression::binary(
                        if function == "any_vec" { "<=" } else { "==" },
                        length,
                        limit,
                    ),
                    node,
                ))
            }
            _ => None,
        };
        name.into_iter().for_each(|name| self.locals.show(name, variable));
        let assumption = limit.map(|(limit, node)| {
            self.place(Operator::Clause(ClauseKind::Assumes).of([limit]), node)
        });
        Some((
            variable,
            Expression::Operation(
                Operator::Block,
                [declaration].into_iter().chain(assumption).collect(),
            ),
        ))
    }

    /// What a closure of one parameter says of `variable`.
    pub(super) fn predicate(&mut self, closure: Node<'_>, variable: usize) -> Expression {
        let parameter =
            closure.child_by_field_name("parameters").and_then(|list| list.named_child(0));
        let pattern = parameter
            .map(|parameter| parameter.child_by_field_name("pattern").unwrap_or(parameter));
        let name = pattern.map(|pattern| self.source(pattern).trim_start_matches('&').to_owned());
        let Some(name) = name.filter(|name| segments(name) == [name.as_str()]) else {
            return Operator::Call.of([self.lower(closure), Expression::Variable(variable)]);
        };
        let outer = self.locals.open_scope();
        self.locals.show(&name, variable);
        let body = self.field(closure, "body");
        self.locals.close_scope(outer);
        body
    }

    pub(super) fn macro_(&mut self, node: Node<'_>) -> Expression {
        let text = self.text.clone();
        let path = node.child_by_field_name("macro").map_or("", |path| &text[path.byte_range()]);
        let name = segments(path).pop().unwrap_or_default();
        let Some(brackets) =
            children(node).pop().filter(|brackets| brackets.byte_range().len() >= 2)
        else {
            return self.opaque(node);
        };
        let (inside, line) = (
            text.get(brackets.start_byte() + 1..brackets.end_byte() - 1).unwrap_or_default(),
            self.line_of(brackets),
        );
        let asserts = |condition| Operator::Clause(ClauseKind::Asserts).of([condition]);
        let clause = match name.trim_start_matches("debug_") {
            "assert" => self
                .with_list(inside, line, |lowering, arguments| {
                    let condition = *arguments.first()?;
                    let clause = asserts(lowering.lower(condition));
                    Some(lowering.place(clause, condition))
                })
                .flatten(),
            word @ ("assert_eq" | "assert_ne") => self
                .with_list(inside, line, |lowering, arguments| {
                    let [left, right] = lowering.all(arguments.get(..2)?).try_into().ok()?;
                    Some(asserts(Expression::binary(
                        if word == "assert_eq" { "==" } else { "!=" },
                        left,
                        right,
                    )))
                })
                .flatten(),
            "panic" | "unreachable" if self.is_in_proof_code() => {
                Some(asserts(Expression::Number(0)))
            }
            "cover" => Some(Operator::Clause(ClauseKind::Covers).of([self.words(inside)])),
            "cfg" if inside.contains("kani") => Some(Operator::Aside.of([self.words(inside)])),
            _ => None,
        };
        match clause {
            Some(placed @ Expression::Placed(_)) => placed,
            Some(clause) => self.place(clause, node),
            None => {
                let arguments = self
                    .with_list(inside, line, Lowering::all)
                    .unwrap_or_else(|| vec![self.words(inside)]);
                let name = self.named(format!("{name}!"), self.resolver.path(self.item, &[name]));
                Expression::Operation(Operator::Call, [vec![name], arguments].concat())
            }
        }
    }
}

/// Whether a path that is called names one variant of an enum, as `Some` and `Mode::Fast` do.
fn is_variant(path: &[&str]) -> bool {
    match path {
        ["Some" | "Ok" | "Err"] => true,
        [.., owner, name] => [owner, name].iter().all(|word| word.starts_with(char::is_uppercase)),
        _ => false,
    }
}

/// A call's function, its generic arguments and its arguments.
fn parts(call: Node<'_>) -> Option<(Node<'_>, Vec<Node<'_>>, Vec<Node<'_>>)> {
    let (function, arguments) =
        call.child_by_field_name("function").zip(call.child_by_field_name("arguments"))?;
    let generics = function.child_by_field_name("type_arguments").map(children).unwrap_or_default();
    let plain = if function.kind() == "generic_function" {
        function.child_by_field_name("function")
    } else {
        None
    };
    Some((plain.unwrap_or(function), generics, children(arguments)))
}
