//! Expands macros, and keeps track of where each token comes from.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Expansion, Found, Piece, Position, Preprocessor};
use crate::model::code::DefinitionKind;
use crate::source::c::tokens;

/// Past these limits a macro's name stays in the code, and its definition is compared as it is.
const MAX_NESTING: usize = 48;
const MAX_PIECES: usize = 400_000;

struct Expander<'p, 'a> {
    preprocessor: &'p Preprocessor<'a>,
    file: usize,
    is_function: &'p dyn Fn(&str) -> bool,
    /// The macros that are being expanded.
    active: Vec<String>,
    nesting: usize,
    made: usize,
    seen: FxHashSet<String>,
    expansion: Expansion<'a>,
}

impl<'a> Preprocessor<'a> {
    /// A function keeps the name that the source gives it, even if a macro adds a prefix to it.
    pub fn expand(
        &self,
        file: usize,
        pieces: Vec<Piece<'a>>,
        is_function: &dyn Fn(&str) -> bool,
    ) -> Expansion<'a> {
        let mut expander = Expander {
            preprocessor: self,
            file,
            is_function,
            active: Vec::new(),
            nesting: 0,
            made: 0,
            seen: FxHashSet::default(),
            expansion: Expansion::default(),
        };
        let pieces = expander.expand(&pieces);
        Expansion { pieces, ..expander.expansion }
    }
}

impl<'a> Expander<'_, 'a> {
    fn expand(&mut self, input: &[Piece<'a>]) -> Vec<Piece<'a>> {
        let (mut output, mut rest) = (Vec::new(), input);
        self.nesting += 1;
        while let Some((first, after)) = rest.split_first() {
            rest = after;
            output.push(first.clone());
            // A replacement may end in the name of a macro whose arguments follow it.
            let mut is_first = true;
            while (is_first || rest.first().is_some_and(|next| next.text == "("))
                && let Some((replacement, used)) =
                    output.last().and_then(|name| self.invoke(name, rest))
            {
                output.pop();
                let is_empty = replacement.is_empty();
                output.extend(replacement);
                rest = &rest[used..];
                if is_empty || used == 0 && !is_first {
                    break;
                }
                is_first = false;
            }
        }
        self.nesting -= 1;
        output
    }

    /// What the macro `name` stands for, and how many of the pieces after it that takes.
    fn invoke(&mut self, name: &Piece<'a>, after: &[Piece<'a>]) -> Option<(Vec<Piece<'a>>, usize)> {
        let is_word = name.text.starts_with(|first: char| first.is_alphabetic() || first == '_');
        if !is_word || self.active.iter().any(|active| *active == name.text) {
            return None;
        }
        let at = Position { file: self.file, offset: name.origin.start };
        let found = self.preprocessor.find(&name.text, at);
        if found.is_some() && (self.is_function)(&name.text) {
            return None;
        }
        let is_over_limit = self.nesting >= MAX_NESTING || self.made > MAX_PIECES;
        self.note(&name.text, found, is_over_limit);
        if is_over_limit {
            return None;
        }
        let (substituted, used) = match found? {
            Found::InCommand(value) => (command_value(value, &name.origin), 0),
            Found::InFile(_, definition) => {
                let (arguments, used) = match &definition.parameters {
                    Some(parameters) => arguments(after, parameters.len())?,
                    None => (Vec::new(), 0),
                };
                let end = after[..used].last().map_or(name.origin.end, |last| last.origin.end);
                let invocation = Invocation {
                    parameters: definition.parameters.as_deref().unwrap_or_default(),
                    arguments,
                    origin: name.origin.start..end.max(name.origin.end),
                };
                (self.substitute(definition.replacement.as_deref()?, &invocation), used)
            }
        };
        self.made += substituted.len() + 1;
        self.active.push(name.text.to_string());
        let replacement = self.expand(&substituted);
        self.active.pop();
        Some((replacement, used))
    }

    fn note(&mut self, name: &str, found: Option<Found<'_>>, is_left_in_place: bool) {
        if !self.seen.contains(name) {
            self.seen.insert(name.to_owned());
            let kind =
                if is_left_in_place { DefinitionKind::Value } else { DefinitionKind::Expanded };
            let macros = &mut self.expansion.macros;
            macros.extend(found.map(|found| self.preprocessor.definition(name, found, kind)));
            macros.extend(self.preprocessor.passed_over(name));
        }
    }

    fn substitute(
        &mut self,
        replacement: &'a [String],
        call: &Invocation<'_, 'a>,
    ) -> Vec<Piece<'a>> {
        let own = |text: &'a str| Piece { text: text.into(), origin: call.origin.clone() };
        let is_paste = |rest: &[String]| matches!(rest, [a, b, ..] if a == "#" && b == "#");
        let mut expanded: Vec<Option<Vec<Piece<'a>>>> = vec![None; call.parameters.len()];
        let (mut output, mut rest, mut follows_paste) = (Vec::new(), replacement, false);
        while let Some((word, after)) = rest.split_first() {
            if is_paste(rest) {
                (rest, follows_paste) = (&after[1..], true);
                continue;
            }
            rest = after;
            let parameter = call.parameters.iter().position(|parameter| parameter == word);
            let pieces = match parameter {
                Some(index) if follows_paste || is_paste(rest) => call.argument(index).to_vec(),
                Some(index) => {
                    expanded[index].get_or_insert_with(|| self.expand(call.argument(index))).clone()
                }
                // What a message says of the code is no part of the code.
                None if word == "#" && !rest.is_empty() => {
                    rest = &rest[1..];
                    vec![own("\"\"")]
                }
                None => vec![own(word)],
            };
            if std::mem::take(&mut follows_paste) {
                paste(&mut output, pieces);
            } else {
                output.extend(pieces);
            }
        }
        output
    }
}

struct Invocation<'i, 'a> {
    parameters: &'a [String],
    arguments: Vec<&'i [Piece<'a>]>,
    origin: Range<usize>,
}

impl<'a> Invocation<'_, 'a> {
    fn argument(&self, index: usize) -> &[Piece<'a>] {
        self.arguments.get(index).copied().unwrap_or_default()
    }
}

/// The arguments at the start of `pieces`, and how many pieces they take. The last of `count`
/// takes all that are left, as `...` does.
fn arguments<'i, 'a>(
    pieces: &'i [Piece<'a>],
    count: usize,
) -> Option<(Vec<&'i [Piece<'a>]>, usize)> {
    pieces.first().filter(|first| first.text == "(")?;
    let (mut found, mut start, mut depth) = (Vec::new(), 1, 0);
    for (index, piece) in pieces.iter().enumerate() {
        match &*piece.text {
            "(" => depth += 1,
            ")" if depth == 1 => {
                found.push(&pieces[start..index]);
                return Some((found, index + 1));
            }
            ")" => depth -= 1,
            "," if depth == 1 && found.len() + 1 < count => {
                found.push(&pieces[start..index]);
                start = index + 1;
            }
            _ => {}
        }
    }
    None
}

fn paste<'a>(output: &mut Vec<Piece<'a>>, right: Vec<Piece<'a>>) {
    let mut right = right.into_iter().peekable();
    let is_word = |piece: &Piece<'_>| {
        piece.text.ends_with(|last: char| last.is_alphanumeric() || last == '_')
    };
    match output.last_mut() {
        // In `f(a, ##__VA_ARGS__)`, the comma goes if there are no further arguments.
        Some(left) if left.text == "," && right.peek().is_none() => drop(output.pop()),
        Some(left) if is_word(left) => {
            right
                .next_if(is_word)
                .into_iter()
                .for_each(|first| left.text.to_mut().push_str(&first.text));
        }
        _ => {}
    }
    output.extend(right);
}

/// A value that is no number is recorded as `#` and a digest, and so stands for some name.
fn command_value<'a>(value: &'a str, origin: &Range<usize>) -> Vec<Piece<'a>> {
    let texts = match value.strip_prefix('#') {
        Some(digest) => vec![format!("__defined_as_{digest}").into()],
        None => tokens::split(value).into_iter().map(Into::into).collect(),
    };
    texts.into_iter().map(|text| Piece { text, origin: origin.clone() }).collect()
}
