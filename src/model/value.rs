//! What a verifier states about the program's variables at one step.

use std::borrow::Cow;

/// C text, as witness formats give it: conditions or assignments, each ended by `;`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Assumption<'a>(pub Cow<'a, str>);

impl<'a> From<Cow<'a, str>> for Assumption<'a> {
    fn from(text: Cow<'a, str>) -> Self {
        Self(text)
    }
}

impl From<String> for Assumption<'_> {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}

impl std::ops::Deref for Assumption<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}
