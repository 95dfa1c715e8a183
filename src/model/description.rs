//! What a finding is, said so that it can be recognized in another version of the sources.

use serde::Serialize;

use super::check::FailedCheck;
use super::property::Property;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Description {
    /// The property as the verifier stated it. What is only inferred is no part of identity.
    pub property: Property,
    /// The statements that routes refer to by index.
    pub anchors: Vec<Anchor>,
    /// The sites first. A `false` verdict with no usable trace has no route.
    pub routes: Vec<Route>,
    /// With other than the default criteria: the converted trace, as hashes, thread by thread.
    pub projection: Option<Vec<Vec<u32>>>,
    /// The check that fails, from a verifier that names its checks.
    pub check: Option<FailedCheck>,
}

/// The calls that lead to a site or a hint, and then that statement itself.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Route {
    pub to: Goal,
    pub anchors: Vec<usize>,
    /// The hint's words, without numbers.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Goal {
    Site,
    Warning,
    Note,
}

/// A statement, and enough of its surroundings to tell it from one that reads the same.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Anchor {
    pub function: String,
    /// The file's name without its folder, where no function is known.
    pub file: String,
    /// Its tokens; empty if neither the witness nor the sources have them.
    pub text: String,
    /// For messages, and the last resort where there is no text. Never in the fingerprint.
    pub line: u32,
    /// Without an outline: the lines from the first step in this call of the function.
    pub offset: i64,
    pub context: Option<Context>,
}

/// What the outline knows about a statement's function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Context {
    /// The statements around it, itself included.
    pub body: Sketch,
    /// Its place in `body`.
    pub index: usize,
    /// The shapes of the enclosing conditions, innermost first, and which branch it is in.
    pub guards: Vec<(u16, bool)>,
    /// Parameters first, then variables in order of declaration.
    pub locals: Vec<String>,
    pub parameters: usize,
}

/// Statements as hashes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sketch(pub Vec<StatementHash>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct StatementHash {
    pub text: u16,
    /// A hash of the text with local variables numbered, so that renaming them changes nothing.
    pub shape: u16,
}

/// How much had to be forgiven to match two findings, from strict to loose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tier {
    Fingerprint,
    /// The same statements in other surroundings.
    Context,
    Renamed,
    /// A call was rewritten, or the faulty expression's value goes elsewhere.
    Edited,
    /// A helper was extracted or inlined.
    Restructured,
    /// The same check, in an edited statement or by another path.
    Check,
    /// One run says less than the other, and nothing different.
    Sparser,
}

impl Description {
    pub fn anchors_of<'a>(&'a self, route: &'a Route) -> impl Iterator<Item = &'a Anchor> {
        route.anchors.iter().filter_map(|index| self.anchors.get(*index))
    }

    /// The statement at the end of the first route.
    pub fn site(&self) -> Option<&Anchor> {
        self.anchors_of(self.routes.first()?).last()
    }

    /// The functions from the entry point down to the site.
    pub fn call_path(&self) -> Vec<&str> {
        self.routes.first().map_or_else(Vec::new, |route| self.functions_of(route))
    }

    pub fn functions_of<'a>(&'a self, route: &'a Route) -> Vec<&'a str> {
        let names = self.anchors_of(route).map(|anchor| anchor.function.as_str());
        names.filter(|name| !name.is_empty()).collect()
    }
}

impl Context {
    /// How many statements on each side of its own are kept.
    pub const RADIUS: usize = 120;

    /// Whether it surely has all statements of its function.
    pub fn is_whole(&self) -> bool {
        self.index < Self::RADIUS && self.body.0.len() <= self.index + Self::RADIUS
    }

    pub fn own(&self) -> StatementHash {
        self.body.0.get(self.index).copied().unwrap_or_default()
    }

    /// How many statements before it read the same.
    pub fn twins_before(&self) -> usize {
        self.body
            .0
            .iter()
            .take(self.index)
            .filter(|statement| statement.text == self.own().text)
            .count()
    }
}
