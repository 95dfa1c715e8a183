//! What a verifier states about the program's variables at one step.

use std::borrow::Cow;

use super::trace::memory::Member;

/// Stands for the value that a call gives back.
pub const RESULT: &str = "\\result";

#[derive(Clone, Debug, PartialEq)]
pub enum Assumption<'a> {
    /// From a verifier that names each variable and its value.
    Values(Vec<Value<'a>>),
    /// C text, as witness formats give it: conditions or assignments, each ended by `;`.
    Text(Cow<'a, str>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Value<'a> {
    /// A variable, a part of one such as `header.len`, or [`RESULT`].
    pub subject: Cow<'a, str>,
    /// In C's notation.
    pub literal: Cow<'a, str>,
}

/// A value as a verifier wrote it, with its structure.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Literal<'a> {
    /// The verifier left it out.
    #[default]
    Missing,
    /// In C's notation.
    Scalar(Cow<'a, str>),
    /// The fields of a structure or the elements of an array, without padding.
    Parts(Vec<(Member, Literal<'a>)>),
}

/// What CBMC writes before the name of an enumerator.
pub const ENUMERATOR: &str = "/*enum*/";

impl Literal<'_> {
    pub fn scalar(&self) -> Option<&str> {
        match self {
            Self::Scalar(text) => Some(text),
            Self::Missing | Self::Parts(_) => None,
        }
    }

    /// Each scalar with what follows the variable's name: `.b[3]` and `2` for `{ .b={ [3]=2 } }`.
    pub fn scalars(&self) -> Vec<(String, Option<&str>)> {
        let Self::Parts(parts) = self else { return vec![(String::new(), self.scalar())] };
        let mut scalars = Vec::new();
        for (member, part) in parts {
            let inner = part.scalars().into_iter();
            scalars.extend(inner.map(|(path, scalar)| (format!("{member}{path}"), scalar)));
        }
        scalars
    }
}

/// What a verifier chose for memory that the program has not set.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice<'a> {
    /// The function that declares the variable or allocates the block, as the compiler names it.
    pub function: String,
    pub object: Chosen<'a>,
    pub value: Literal<'a>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Chosen<'a> {
    Variable(Cow<'a, str>),
    /// An allocated block, with its type or that of its elements. The type is empty if the verifier
    /// does not say.
    Block(String),
}

impl Assumption<'_> {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Values(_) => None,
            Self::Text(text) => Some(text),
        }
    }

    /// The variable that it speaks of first.
    pub fn first_subject(&self) -> Option<&str> {
        match self {
            Self::Values(values) => values.first().map(|value| &*value.subject),
            Self::Text(text) => text.split(' ').next(),
        }
    }
}
