//! What evaluating a piece of syntax does.

use tree_sitter::Node;

use super::node::CNode;
use super::tokens;

/// If an access is longer, only its end is kept.
const MAX_ACCESS_BYTES: usize = 64;

#[derive(Clone, Copy, Debug, Default)]
pub struct Effects {
    /// How many times it reads or writes through a pointer or an index.
    pub dereferences: u32,
    /// How many operations in it can overflow.
    pub calculations: u32,
    /// How many tests it makes on its way, as `?` and `&&` do.
    pub tests: u32,
}

/// A call as written. Without a name, it goes through a pointer.
pub type Callee = Option<String>;

#[derive(Default)]
pub struct Evaluation {
    pub effects: Effects,
    /// The effects outside the arguments of calls, which may come after those calls.
    pub late_effects: Effects,
    /// In the order of evaluation.
    pub callees: Vec<Callee>,
    /// Operands come before their operators.
    pub operations: Vec<RiskyOperation>,
    /// How many assignments and increments are operands, as in `cells[count++]`.
    pub inner_updates: u32,
}

/// Something that can go wrong.
pub struct RiskyOperation {
    pub kind: Risk,
    /// How many lines into the statement it is.
    pub row: u32,
    /// It is part of a call or of an inner update, which are evaluated first.
    pub is_early: bool,
}

#[derive(PartialEq, Eq)]
pub enum Risk {
    Calculation,
    /// `*operand`, `operand->part` or `operand[part]`, without spaces.
    Access {
        operand: String,
        part: String,
        is_index: bool,
    },
}

/// What the walk is inside of.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    is_argument: bool,
    is_early: bool,
    /// Its value is used.
    is_operand: bool,
    /// Only its address is taken.
    is_address: bool,
}

impl Evaluation {
    pub fn of(root: Node<'_>, text: &str) -> Self {
        let mut evaluation = Self::default();
        let mut cursor = root.walk();
        let mut outer: Vec<Surroundings> = Vec::new();
        let mut here = Surroundings::default();
        loop {
            let node = cursor.node();
            if node.kind_name() != "sizeof_expression" && cursor.goto_first_child() {
                outer.push(here);
                here = here.inside(node);
                continue;
            }
            loop {
                evaluation.record(cursor.node(), text, here, root.start_position().row);
                if cursor.goto_next_sibling() {
                    break;
                }
                let Some(surroundings) = outer.pop() else { return evaluation };
                cursor.goto_parent();
                here = surroundings;
            }
        }
    }

    fn record(&mut self, node: Node<'_>, text: &str, here: Surroundings, first_row: usize) {
        let mut effects = Effects::default();
        if node.kind_name() == "call_expression" {
            let function =
                node.field("function").filter(|callee| callee.kind_name() == "identifier");
            self.callees.push(function.map(|name| text[name.byte_range()].to_owned()));
        }
        self.inner_updates += u32::from(here.is_operand && is_update(node));
        effects.tests = u32::from(matches!(node.kind_name(), "?" | "&&" | "||"));
        let access = if here.is_address { None } else { access(node, text) };
        if let Some(kind) = access.or(calculates(node, text).then_some(Risk::Calculation)) {
            match kind {
                Risk::Calculation => effects.calculations = 1,
                Risk::Access { .. } => effects.dereferences = 1,
            }
            let place = node.field("operator").unwrap_or(node);
            let row = (place.start_position().row - first_row) as u32;
            self.operations.push(RiskyOperation { kind, row, is_early: here.is_early });
        }
        self.effects.add(effects);
        if !here.is_argument {
            self.late_effects.add(effects);
        }
    }
}

impl Surroundings {
    fn inside(self, node: Node<'_>) -> Self {
        let is_transparent = matches!(
            node.kind_name(),
            "expression_statement" | "parenthesized_expression" | "comma_expression"
        );
        let keeps_address = node.kind_name() == "parenthesized_expression" || operator(node) == ".";
        Self {
            is_argument: self.is_argument || node.kind_name() == "argument_list",
            is_early: self.is_early
                || node.kind_name() == "call_expression"
                || self.is_operand && is_update(node),
            is_operand: self.is_operand || !is_transparent,
            is_address: node.kind_name() == "pointer_expression" && operator(node) == "&"
                || self.is_address && keeps_address,
        }
    }
}

impl Effects {
    /// A guess from the tokens alone, since a macro's replacement need not parse.
    pub fn of_macro(replacement: &[&str]) -> Self {
        let count = |wanted: fn(&str) -> bool| {
            replacement.iter().filter(|word| wanted(word)).count() as u32
        };
        Self {
            dereferences: count(|token| matches!(token, "->" | "[")),
            calculations: count(|token| {
                matches!(token, "++" | "--") || can_overflow(token.trim_end_matches('='))
            }),
            tests: count(|token| matches!(token, "if" | "?" | "&&" | "||")),
        }
    }

    pub fn add(&mut self, other: Self) {
        self.dereferences += other.dereferences;
        self.calculations += other.calculations;
        self.tests += other.tests;
    }
}

fn operator(node: Node<'_>) -> &str {
    node.field("operator").map_or("", |operator| operator.kind_name())
}

fn is_update(node: Node<'_>) -> bool {
    matches!(node.kind_name(), "update_expression" | "assignment_expression")
}

fn access(node: Node<'_>, text: &str) -> Option<Risk> {
    let part = match node.kind_name() {
        "subscript_expression" => "index",
        "field_expression" | "pointer_expression" if matches!(operator(node), "->" | "*") => {
            "field"
        }
        _ => return None,
    };
    let source = |field: &str| {
        let whole = node.field(field).map_or("", |child| &text[child.byte_range()]);
        let start = whole.len().saturating_sub(MAX_ACCESS_BYTES);
        whole.get(start..).unwrap_or_default().split_whitespace().collect()
    };
    Some(Risk::Access {
        operand: source("argument"),
        part: source(part),
        is_index: part == "index",
    })
}

fn calculates(node: Node<'_>, text: &str) -> bool {
    let is_literal =
        |field| node.field(field).is_some_and(|operand| operand.kind_name() == "number_literal");
    match node.kind_name() {
        "binary_expression" if matches!(operator(node), "/" | "%") => !is_literal("right"),
        "binary_expression" => {
            can_overflow(operator(node)) && !(is_literal("left") && is_literal("right"))
        }
        "unary_expression" => operator(node) == "-" && !is_constant(&text[node.byte_range()]),
        "update_expression" => true,
        "assignment_expression" => can_overflow(operator(node).trim_end_matches('=')),
        _ => false,
    }
}

fn can_overflow(operator: &str) -> bool {
    matches!(operator, "+" | "-" | "*" | "/" | "%" | "<<")
}

/// By convention, names in capitals are constants: `-EINVAL` does not overflow.
pub fn is_constant(expression: &str) -> bool {
    !tokens::split(expression).iter().any(|word| {
        tokens::is_identifier(word) && word.bytes().any(|byte| byte.is_ascii_lowercase())
    })
}
