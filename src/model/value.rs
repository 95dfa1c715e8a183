//! What a verifier states about the program's variables at one step.

use std::borrow::Cow;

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
    /// The whole of it in the words of the sources, where the verifier's are its own. Empty if
    /// there are no such words.
    pub in_words: Option<Box<str>>,
}

/// What a verifier chose for memory that the program has not set.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice<'a> {
    /// The function that declares the variable or allocates the block, as the compiler names it.
    pub function: String,
    pub object: Chosen<'a>,
    /// In the notation of C's initializers, such as `{ .kind=0, .data={ 1, 2 } }`.
    pub value: Cow<'a, str>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Chosen<'a> {
    Variable(Cow<'a, str>),
    /// With its type, or that of its elements. Empty if the verifier does not say.
    Block(String),
}

impl Assumption<'_> {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Values(_) => None,
            Self::Text(text) => Some(text),
        }
    }

    pub fn values(&self) -> &[Value<'_>] {
        match self {
            Self::Values(values) => values,
            Self::Text(_) => &[],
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
