//! From a Rust function to the trees that proofs are compared by, with its names resolved.

mod calls;
mod expressions;
mod statements;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::attributes::split;
use super::crates::ItemId;
use super::resolve::{Resolved, Resolver, segments};
use super::{children, parse};
use crate::model::code::{ClauseKind, Definition, Role, Syntax};
use crate::model::expression::{Expression, Operator};
use crate::source::scope::{Locals, Lowered, Mention, MentionedIn, Reading, written};

struct Lowering<'a> {
    resolver: Resolver<'a>,
    item: ItemId,
    /// What the current nodes are of: the item, or the arguments of a macro in it.
    text: Arc<str>,
    first_line: u32,
    locals: Locals,
    /// The variables that are declared with `mut`.
    mutable: FxHashSet<usize>,
    /// What each name in the tree stands for.
    resolved: BTreeMap<String, Resolved>,
    /// Functions that run although the tree has no name for them, such as `Add::add`.
    implied: Vec<(u32, Resolved)>,
    expanded: Vec<Arc<Definition>>,
    /// How many constants are being expanded.
    constants: usize,
}

pub(in crate::source) fn function(resolver: Resolver<'_>, id: ItemId) -> Reading<ItemId> {
    let mut lowering = Lowering::new(resolver, id);
    let (parameters, body) = lowering.with_item(|lowering, item| lowering.field(item, "body"));
    let item = resolver.entry(id).item();
    for attribute in &item.attributes.for_kani {
        let path = match attribute.name.as_str() {
            "stub" => split(&attribute.arguments).get(1).copied(),
            "proof_for_contract" | "stub_verified" => Some(attribute.arguments.as_str()),
            _ => None,
        };
        lowering
            .implied
            .extend(path.map(|path| (attribute.line, resolver.path(id, &segments(path)))));
    }
    lowering.finish(parameters, body)
}

/// `None` if the function has no contract.
pub(in crate::source) fn contract(resolver: Resolver<'_>, id: ItemId) -> Option<Reading<ItemId>> {
    let attributes = resolver.entry(id).item().attributes.for_kani.iter();
    let clauses: Vec<_> = attributes
        .filter_map(|attribute| Some((clause_named(&attribute.name)?, attribute)))
        .collect();
    if clauses.is_empty() {
        return None;
    }
    let mut lowering = Lowering::new(resolver, id);
    let (parameters, body) = lowering.with_item(|lowering, _| {
        let clauses = clauses
            .iter()
            .map(|(kind, clause)| lowering.clause(*kind, &clause.arguments, clause.line));
        Expression::Operation(Operator::Block, clauses.collect())
    });
    Some(lowering.finish(parameters, body))
}

fn clause_named(attribute: &str) -> Option<ClauseKind> {
    match attribute {
        "requires" => Some(ClauseKind::Requires),
        "ensures" => Some(ClauseKind::Ensures),
        "modifies" | "loop_modifies" => Some(ClauseKind::Assigns),
        "loop_invariant" => Some(ClauseKind::Invariant),
        "loop_decreases" => Some(ClauseKind::Decreases),
        _ => None,
    }
}

impl<'a> Lowering<'a> {
    fn new(resolver: Resolver<'a>, item: ItemId) -> Self {
        let entry = resolver.entry(item);
        Self {
            resolver,
            item,
            text: entry.text().into(),
            first_line: entry.item().line,
            locals: Locals::default(),
            mutable: FxHashSet::default(),
            resolved: BTreeMap::new(),
            implied: Vec::new(),
            expanded: Vec::new(),
            constants: 0,
        }
    }

    /// Declares the item's parameters, and gives their number with what `lower` makes of the item.
    fn with_item(
        &mut self,
        lower: impl FnOnce(&mut Self, Node<'_>) -> Expression,
    ) -> (usize, Expression) {
        let tree = parse(&self.text);
        let Some(item) = tree.as_ref().and_then(|tree| tree.root_node().named_child(0)) else {
            return (0, Expression::NOTHING);
        };
        for parameter in item.child_by_field_name("parameters").map(children).unwrap_or_default() {
            match parameter.child_by_field_name("pattern") {
                Some(pattern) => {
                    let (name, type_) =
                        (self.source(pattern).to_owned(), self.field(parameter, "type"));
                    self.locals.declare(&name, type_);
                }
                None if parameter.kind() == "self_parameter" => {
                    let owner = self.name_of(&["Self"]);
                    self.locals.declare("self", owner);
                }
                None => {}
            }
        }
        (self.locals.count(), lower(self, item))
    }

    fn finish(self, parameters: usize, body: Expression) -> Reading<ItemId> {
        let lowered =
            Arc::new(Lowered::new(Syntax::new(self.locals.into_variables(), parameters, body)));
        let meanings: BTreeMap<&String, _> = self
            .resolved
            .iter()
            .map(|(name, resolved)| (name, self.resolver.meaning(resolved)))
            .collect();
        let nothing = Arc::default();
        let named = lowered.mentions.iter().map(|mention| {
            (mention.clone(), Arc::clone(meanings.get(&mention.name).unwrap_or(&nothing)))
        });
        let implied = self.implied.iter().map(|(line, resolved)| {
            let mention = Mention {
                name: String::new(),
                line: *line,
                context: MentionedIn::Code,
                is_called: false,
            };
            (mention, self.resolver.meaning(resolved))
        });
        Reading {
            uses: named.chain(implied).collect(),
            expanded: self.expanded,
            undecided: 0,
            lowered,
        }
    }

    fn is_in_proof_code(&self) -> bool {
        self.resolver.entry(self.item).role() > Role::Product
    }

    fn source(&self, node: Node<'_>) -> &str {
        &self.text[node.byte_range()]
    }

    fn line_of(&self, node: Node<'_>) -> u32 {
        self.first_line + node.start_position().row as u32
    }

    fn field(&mut self, node: Node<'_>, name: &str) -> Expression {
        node.child_by_field_name(name).map_or(Expression::NOTHING, |child| self.lower(child))
    }

    fn place(&self, expression: Expression, node: Node<'_>) -> Expression {
        expression.at(self.line_of(node), written(self.source(node)))
    }

    /// Parses `list`, which starts on `line`, as expressions with commas between them.
    fn with_list<T>(
        &mut self,
        list: &str,
        line: u32,
        lower: impl FnOnce(&mut Self, &[Node<'_>]) -> T,
    ) -> Option<T> {
        let text: Arc<str> = format!("const _: _ = f({list}\n);").into();
        let tree = parse(&text).filter(|tree| !tree.root_node().has_error())?;
        let call = tree.root_node().named_child(0)?.child_by_field_name("value")?;
        let arguments = children(call.child_by_field_name("arguments")?);
        let outer = (
            std::mem::replace(&mut self.text, text),
            std::mem::replace(&mut self.first_line, line),
        );
        let lowered = lower(self, &arguments);
        (self.text, self.first_line) = outer;
        Some(lowered)
    }

    fn clause(&mut self, kind: ClauseKind, text: &str, line: u32) -> Expression {
        let condition = self.with_list(text, line, |lowering, arguments| match (kind, arguments) {
            (ClauseKind::Ensures, [closure]) if closure.kind() == "closure_expression" => {
                let result = lowering.locals.declare("return value", Expression::NOTHING);
                lowering.predicate(*closure, result)
            }
            (ClauseKind::Assigns, _) => {
                Expression::Operation(Operator::Or, lowering.all(arguments))
            }
            (_, [condition]) => lowering.lower(*condition),
            _ => Expression::other("list", lowering.all(arguments)),
        });
        let condition = condition.unwrap_or_else(|| self.words(text));
        Operator::Clause(kind).of([condition]).at(line, written(text))
    }

    fn all(&mut self, nodes: &[Node<'_>]) -> Vec<Expression> {
        nodes.iter().map(|node| self.lower(*node)).collect()
    }
}
