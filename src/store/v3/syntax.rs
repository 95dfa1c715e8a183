//! Expression trees as flat lists, each node before its operands. A parser's limit on nesting
//! therefore does not apply to them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::code as model;
use crate::model::expression::{Expression, MAX_DEPTH, Operator};
use crate::store::is_default;

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Syntax {
    /// The name and the type of each. The parameters come first.
    #[serde(skip_serializing_if = "is_default")]
    pub variables: Vec<(String, Vec<Node>)>,
    #[serde(skip_serializing_if = "is_default")]
    pub parameters: usize,
    pub body: Vec<Node>,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Node {
    Name(String),
    /// An index into the variables.
    Variable(usize),
    /// The operator, and the number of its operands.
    Operation(String, usize),
    /// The line and the text of the node that follows.
    Placed(u32, String),
    /// In decimal digits, since it may have 128 bits.
    Number {
        n: String,
    },
}

impl Syntax {
    pub fn new(syntax: &model::Syntax) -> Self {
        let variables =
            syntax.variables.iter().map(|variable| (variable.name.clone(), nodes(&variable.type_)));
        Self {
            variables: variables.collect(),
            parameters: syntax.parameters,
            body: nodes(&syntax.body),
        }
    }

    pub fn to_model(&self) -> Option<model::Syntax> {
        let variable = |(name, type_): &(String, Vec<Node>)| {
            Some(model::Variable { name: name.clone(), type_: tree(&mut type_.iter(), 0)? })
        };
        let variables: Vec<_> = self.variables.iter().map(variable).collect::<Option<_>>()?;
        let body = tree(&mut self.body.iter(), 0)?;
        (self.parameters <= variables.len())
            .then(|| model::Syntax::new(variables, self.parameters, body))
    }
}

fn nodes(expression: &Expression) -> Vec<Node> {
    let node = |part: &Expression| match part {
        Expression::Number(number) => Node::Number { n: number.to_string() },
        Expression::Name(name) => Node::Name(name.clone()),
        Expression::Variable(index) => Node::Variable(*index),
        Expression::Operation(operator, operands) => {
            Node::Operation(operator.name().to_owned(), operands.len())
        }
        Expression::Placed(placed) => Node::Placed(placed.line, placed.text.clone()),
    };
    expression.parts().map(node).collect()
}

fn tree(nodes: &mut std::slice::Iter<'_, Node>, depth: usize) -> Option<Expression> {
    if depth > MAX_DEPTH {
        return None;
    }
    Some(match nodes.next()? {
        Node::Number { n } => Expression::Number(n.parse().ok()?),
        Node::Name(name) => Expression::Name(name.clone()),
        Node::Variable(index) => Expression::Variable(*index),
        Node::Placed(line, text) => tree(nodes, depth + 1)?.at(*line, text.clone()),
        Node::Operation(operator, count) => {
            let operands = (0..*count).map(|_| tree(nodes, depth + 1)).collect::<Option<_>>()?;
            Expression::Operation(Operator::named(operator)?, operands)
        }
    })
}
