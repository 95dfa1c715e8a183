//! What a C file declares outside its functions: types, globals, enumerators and prototypes.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::contracts::is_contract_word;
use super::tokens::{self, Token, TokenKind, is_identifier};
use crate::source::SourceFile;

/// The declarations of each name. A name may be declared in each arm of an `#if`.
pub type Declarations = FxHashMap<String, Vec<Declaration>>;

pub struct Declaration {
    pub kind: DeclarationKind,
    /// The bytes of the declaration. For a prototype they start at the function's name.
    pub range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeclarationKind {
    Type,
    Global,
    /// Its value is `steps` more than that of the expression in its range, or than 0 without one.
    Enumerator {
        offset: usize,
        steps: u64,
    },
    Prototype,
}

pub fn of(file: &SourceFile) -> Declarations {
    let mut declarations = Declarations::default();
    let mut bodies = file.function_bodies().peekable();
    let (mut item, mut depth): (Vec<Token<'_>>, u32) = (Vec::new(), 0);
    for token in tokens::tokens(&file.text).filter(|token| token.kind != TokenKind::Directive) {
        while bodies.next_if(|body| body.end <= token.offset).is_some() {}
        let follows_literal = item.last().is_some_and(|last| last.kind == TokenKind::Literal);
        match token.text {
            _ if bodies.peek().is_some_and(|body| body.contains(&token.offset)) => {
                (item, depth) = (Vec::new(), 0);
            }
            // The braces of `extern "C" { … }` open no scope.
            "{" if depth == 0 && follows_literal => item.clear(),
            "}" if depth == 0 => item.clear(),
            ";" if depth == 0 => add_item(&std::mem::take(&mut item), &mut declarations),
            text => {
                depth = depth.saturating_add_signed(tokens::bracket_depth_change(text));
                item.push(token);
            }
        }
    }
    declarations
}

fn add_item(item: &[Token<'_>], declarations: &mut Declarations) {
    let Some((first, last)) = item.first().zip(item.last()) else { return };
    let whole = first.offset..last.offset + last.text.len();
    let mut add = |name: &str, kind, range| {
        declarations.entry(name.to_owned()).or_default().push(Declaration { kind, range });
    };
    let is_typedef = item.iter().any(|token| token.text == "typedef");
    let text = |index: usize| item.get(index).map_or(";", |token| token.text);
    let (mut depth, mut is_in_value) = (0, false);
    for (index, token) in item.iter().enumerate() {
        let before = |distance: usize| index.checked_sub(distance).map_or("", text);
        let is_name = is_identifier(token.text) && !is_in_value;
        let is_pointer_to_function = depth == 1 && (before(2), before(1)) == ("(", "*");
        let opens_parameters = text(index + 1) == "(" && text(index + 2) != "*";
        if token.text == "{" && [before(1), before(2)].contains(&"enum") {
            for (name, kind, range) in enumerators(&item[index + 1..]) {
                add(name, kind, range);
            }
        } else if is_name && matches!(before(1), "struct" | "union" | "enum") {
            if text(index + 1) == "{" {
                add(token.text, DeclarationKind::Type, whole.clone());
            }
        } else if is_name && depth == 0 && opens_parameters && !is_typedef {
            if index > 0 && !is_contract_word(token.text) && !token.text.starts_with("__attribute")
            {
                add(token.text, DeclarationKind::Prototype, token.offset..whole.end);
            }
        } else if is_name
            && (is_pointer_to_function
                || depth == 0
                    && (opens_parameters || matches!(text(index + 1), ";" | "," | "=" | "[")))
        {
            let kind = if is_typedef { DeclarationKind::Type } else { DeclarationKind::Global };
            add(token.text, kind, whole.clone());
        }
        depth += tokens::bracket_depth_change(token.text);
        if depth == 0 && matches!(token.text, "=" | ",") {
            is_in_value = token.text == "=";
        }
    }
}

/// `inside` starts after the opening brace of an `enum`.
fn enumerators<'t>(inside: &[Token<'t>]) -> Vec<(&'t str, DeclarationKind, Range<usize>)> {
    let mut depth = 0;
    let length = inside.iter().position(|token| token.text == "}").unwrap_or(inside.len());
    let entries = inside[..length].split(|token| {
        depth += tokens::bracket_depth_change(token.text);
        depth == 0 && token.text == ","
    });
    let (mut found, mut base, mut steps) = (Vec::new(), None, 0);
    for entry in entries {
        let Some((name, rest)) = entry.split_first() else { continue };
        if let Some((first, last)) = rest.get(1).zip(rest.last()) {
            (base, steps) = (Some(first.offset..last.offset + last.text.len()), 0);
        }
        let kind = DeclarationKind::Enumerator { offset: name.offset, steps };
        found.push((name.text, kind, base.clone().unwrap_or(name.offset..name.offset)));
        steps += 1;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_has_its_kind() {
        for (text, expected) in [
            ("struct a { int n; struct b *next; };", "a:Type"),
            ("typedef struct { int n; } a, *b;", "a:Type b:Type"),
            ("typedef int (*a)(int n); typedef int b(int n);", "a:Type b:Type"),
            ("static const int a[N] = { x, y }, b = z;", "a:Global b:Global"),
            ("int (*a)(void) = f;", "a:Global"),
            ("struct s *a(int n) REQUIRES(n > 0);", "a:Prototype"),
            ("extern \"C\" { int a(void); } int f(void) { int n; } int b;", "a:Prototype b:Global"),
            ("enum { a, b = 4, c };", "a:0 b:0 c:1"),
        ] {
            let declarations = of(&SourceFile::new("a.c", text.into()));
            let describe = |(name, all): (&String, &Vec<Declaration>)| match all[0].kind {
                DeclarationKind::Enumerator { steps, .. } => format!("{name}:{steps}"),
                kind => format!("{name}:{kind:?}"),
            };
            let mut found: Vec<String> = declarations.iter().map(describe).collect();
            found.sort();
            assert_eq!(found.join(" "), expected, "{text}");
        }
    }
}
