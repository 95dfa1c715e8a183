//! C's statements and declarations.

use tree_sitter::Node;

use super::{Lowering, children, dialect};
use crate::model::expression::{Expression, Operator};
use crate::source::c::node::CNode;
use crate::source::scope::too_deep;

/// Words that say nothing of a variable's values.
const IDLE_WORDS: [&str; 5] = ["const", "register", "auto", "restrict", "__restrict"];

impl Lowering<'_> {
    pub(super) fn lower(&mut self, node: Node<'_>) -> Expression {
        if !self.locals.descend() {
            return too_deep(self.source(node));
        }
        let lowered = match self.statement(node) {
            Some(statement) if self.is_undecided(node) => Operator::Undecided.of([statement]),
            Some(statement) => statement,
            None => self.expression(node),
        };
        self.locals.ascend();
        lowered
    }

    fn is_undecided(&self, node: Node<'_>) -> bool {
        let is_in = |range: &std::ops::Range<usize>| range.contains(&self.origin(node).start);
        self.undecided.iter().any(is_in)
    }

    fn statement(&mut self, node: Node<'_>) -> Option<Expression> {
        let simple = match node.kind_name() {
            "compound_statement" | "else_clause" => return Some(self.block(&children(node))),
            "declaration" => return Some(self.declaration(node)),
            "if_statement" => {
                let condition = self.condition(node);
                let branches = [self.field(node, "consequence"), self.field(node, "alternative")];
                let [then, otherwise] = branches;
                return Some(Operator::If.of([condition, then, otherwise]));
            }
            "while_statement" | "do_statement" | "for_statement" => {
                return Some(self.repetition(node));
            }
            "switch_statement" => return Some(self.switch(node)),
            "labeled_statement" => return Some(self.block(&children(node))),
            "expression_statement" => match node.named_child(0) {
                Some(expression) => self.lower(expression),
                None => Expression::NOTHING,
            },
            "return_statement" => {
                let value = node.named_child(0).map(|value| self.lower(value));
                Expression::Operation(Operator::Return, Vec::from_iter(value))
            }
            "break_statement" => Operator::Leave.of([Expression::name("break")]),
            "continue_statement" => Operator::Leave.of([Expression::name("continue")]),
            "goto_statement" | "statement_identifier" => self.opaque(node),
            _ => return None,
        };
        Some(match simple {
            Expression::Placed(_) => simple,
            _ if simple == Expression::NOTHING => simple,
            _ => self.place(simple, node),
        })
    }

    fn block(&mut self, statements: &[Node<'_>]) -> Expression {
        let outer = self.locals.open_scope();
        let mut lowered = Vec::new();
        for statement in statements {
            // Braces around statements mean nothing once each variable has its number.
            match self.lower(*statement) {
                Expression::Operation(Operator::Block, inner) => lowered.extend(inner),
                other => lowered.push(other),
            }
        }
        self.locals.close_scope(outer);
        match lowered.len() {
            1 => lowered.remove(0),
            _ => Expression::Operation(Operator::Block, lowered),
        }
    }

    fn condition(&mut self, node: Node<'_>) -> Expression {
        let Some(condition) = node.field("condition") else {
            return Expression::Number(1);
        };
        let is_enclosed = condition.kind_name() == "parenthesized_expression";
        let inner =
            if is_enclosed { condition.named_child(0).unwrap_or(condition) } else { condition };
        match self.lower(inner) {
            placed @ Expression::Placed(_) => placed,
            lowered => self.place(lowered, inner),
        }
    }

    fn repetition(&mut self, node: Node<'_>) -> Expression {
        let outer = self.locals.open_scope();
        let first = self.placed_field(node, "initializer");
        let condition = self.condition(node);
        let (body, update) = (self.field(node, "body"), self.placed_field(node, "update"));
        self.locals.close_scope(outer);
        let runs_once = node.kind_name() == "do_statement" && condition.constant() == Some(0);
        match condition.operator() {
            Some(Operator::Clause(kind)) if dialect::is_of_loop(&kind) => {
                Operator::Block.of([condition, body])
            }
            _ if runs_once && !body.has(Operator::Leave) => body,
            _ if node.kind_name() == "do_statement" => {
                let leave = Operator::Leave.of([Expression::name("break")]);
                let test = Operator::If.of([condition, Expression::NOTHING, leave]);
                Operator::Loop.of([Expression::Number(1), Operator::Block.of([body, test])])
            }
            _ => {
                let repeated = Operator::Loop.of([condition, Operator::Block.of([body, update])]);
                Operator::Block.of([first, repeated])
            }
        }
    }

    fn placed_field(&mut self, node: Node<'_>, name: &str) -> Expression {
        match node.field(name) {
            Some(child) if child.kind_name() != "declaration" => {
                let lowered = self.lower(child);
                self.place(lowered, child)
            }
            _ => self.field(node, name),
        }
    }

    /// A `switch` is a loop of one round, which `break` leaves, with an `if` for each case.
    fn switch(&mut self, node: Node<'_>) -> Expression {
        let value = self.condition(node);
        let selector = Expression::Variable(self.locals.declare("switch", Expression::NOTHING));
        let mut statements = Vec::new();
        let (mut labels, cases) = (Vec::new(), node.field("body").map(children));
        for case in cases.unwrap_or_default() {
            if case.kind_name() != "case_statement" {
                statements.push(self.lower(case));
                continue;
            }
            let label = case.field("value");
            let test = match label {
                Some(label) => Operator::Equal.of([selector.clone(), self.lower(label)]),
                None => Expression::Number(1),
            };
            labels.push(test);
            let mut own = children(case);
            own.retain(|child| Some(*child) != label);
            if !own.is_empty() {
                let any = Expression::Operation(Operator::Or, std::mem::take(&mut labels));
                let condition = self.place(any, label.or(case.child(0)).unwrap_or(case));
                statements.push(Operator::If.of([
                    condition,
                    self.block(&own),
                    Expression::NOTHING,
                ]));
            }
        }
        let once = Operator::Loop
            .of([Expression::Number(0), Expression::Operation(Operator::Block, statements)]);
        Operator::Block.of([Operator::Declare.of([selector, value]), once])
    }

    fn declaration(&mut self, node: Node<'_>) -> Expression {
        let mut statements = Vec::new();
        let declarators: Vec<_> =
            node.children_by_field_name("declarator", &mut node.walk()).collect();
        let is_lasting =
            ["static ", "extern "].iter().any(|word| self.source(node).starts_with(word));
        for declarator in declarators {
            let has_value = declarator.kind_name() == "init_declarator";
            let inner = if has_value { declarator.field("declarator") } else { None };
            let variable = Expression::Variable(self.declare(node, inner.unwrap_or(declarator)));
            let mut value = has_value.then(|| self.field(declarator, "value"));
            // Such a variable is no input, and keeps what earlier calls left in it.
            if is_lasting {
                value = Some(Expression::other("static", value));
            }
            let operands = [variable].into_iter().chain(value).collect();
            statements.push(self.place(Expression::Operation(Operator::Declare, operands), node));
        }
        Expression::Operation(Operator::Block, statements)
    }

    /// Adds the variable that `declarator` names, and gives its number.
    pub(super) fn declare(&mut self, declaration: Node<'_>, declarator: Node<'_>) -> usize {
        let (name, type_) = self.declared(declaration, Some(declarator));
        self.locals.declare(&name, type_)
    }

    pub(super) fn declared(
        &mut self,
        declaration: Node<'_>,
        mut declarator: Option<Node<'_>>,
    ) -> (String, Expression) {
        let base = declaration.field("type").map_or("", |base| self.source(base));
        let words = base.split(' ').filter(|word| !IDLE_WORDS.contains(word));
        let words: Vec<&str> =
            words.filter(|word| !matches!(*word, "struct" | "union" | "enum")).collect();
        let mut parts = vec![Expression::Name(words.join(" "))];
        let mut name = String::new();
        while let Some(node) = declarator {
            match node.kind_name().trim_start_matches("abstract_") {
                "identifier" => self.source(node).clone_into(&mut name),
                "array_declarator" => parts.push(self.field(node, "size")),
                "parenthesized_declarator" => {}
                kind => parts.push(Expression::other(kind, [])),
            }
            let is_enclosed = node.kind_name().ends_with("parenthesized_declarator");
            declarator =
                node.field("declarator").or(if is_enclosed { node.named_child(0) } else { None });
        }
        (name, if parts.len() == 1 { parts.remove(0) } else { Expression::other("type", parts) })
    }
}
