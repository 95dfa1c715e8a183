//! A C lexer that accepts any text. Comparing tokens is what makes reformatting invisible.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    Literal,
    Punctuation,
    /// A whole preprocessor line, with its continuations.
    Directive,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub offset: usize,
}

impl<'a> Token<'a> {
    /// What follows the `#`, if it is a directive.
    pub fn directive(&self) -> Option<&'a str> {
        (self.kind == TokenKind::Directive).then(|| &self.text[1..])
    }
}

const OPERATORS: [&str; 22] = [
    "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=",
    "-=", "*=", "/=", "%=", "&=", "|=", "^=",
];

const KEYWORDS: [&str; 36] = [
    "_Bool", "auto", "bool", "break", "case", "char", "const", "continue", "default", "do",
    "double", "else", "enum", "extern", "float", "for", "goto", "if", "inline", "int", "long",
    "register", "restrict", "return", "short", "signed", "sizeof", "static", "struct", "switch",
    "typedef", "union", "unsigned", "void", "volatile", "while",
];

/// The tokens of `text`, without comments.
pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> + Clone {
    Lexer { text, offset: 0, at_line_start: true }
}

/// The tokens of `text` as strings, without preprocessor lines.
pub fn split(text: &str) -> Vec<&str> {
    tokens(text)
        .filter(|token| token.kind != TokenKind::Directive)
        .map(|token| token.text)
        .collect()
}

/// One spelling for a statement: single spaces, no final `;`, no outer parentheses.
pub fn normalize(text: &str) -> String {
    let all = split(text);
    match all.strip_suffix(&[";"]).unwrap_or(&all) {
        ["return", value @ ..] if !value.is_empty() => {
            format!("return {}", unparenthesized(value).join(" "))
        }
        statement => unparenthesized(statement).join(" "),
    }
}

/// Removes the parentheses around the whole expression. It takes one pass, however many there are.
pub fn unparenthesized<'a, 't>(tokens: &'a [&'t str]) -> &'a [&'t str] {
    let ends = tokens.iter().zip(tokens.iter().rev());
    let layers = ends.take_while(|(first, last)| **first == "(" && **last == ")").count();
    if layers == 0 {
        return tokens;
    }
    // In `((a) + (b))` the middle, `a) + (b`, closes one of the two layers.
    let (mut depth, mut lowest) = (0, 0);
    for token in &tokens[layers..tokens.len() - layers] {
        depth += bracket_depth_change(token);
        lowest = lowest.min(depth);
    }
    let whole = if depth == 0 { layers.saturating_sub(lowest.unsigned_abs() as usize) } else { 0 };
    &tokens[whole..tokens.len() - whole]
}

/// For each opening bracket, the index of the one that closes it.
pub fn closing_brackets(tokens: &[&str]) -> Vec<Option<usize>> {
    let (mut closing, mut open) = (vec![None; tokens.len()], Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        match bracket_depth_change(token) {
            1 => open.push(index),
            -1 => open.pop().into_iter().for_each(|start| closing[start] = Some(index)),
            _ => {}
        }
    }
    closing
}

/// The index of the bracket that closes the one at `open`.
pub fn closing_bracket(tokens: &[&str], open: usize) -> Option<usize> {
    let mut depth = 0;
    let length = tokens.get(open..)?.iter().position(|token| {
        depth += bracket_depth_change(token);
        depth == 0
    })?;
    Some(open + length)
}

/// Whether `part` has tokens, and `whole` has them in a row.
pub fn contains(whole: &[&str], part: &[&str]) -> bool {
    !part.is_empty() && whole.windows(part.len()).any(|window| window == part)
}

/// Splits at each `separator` that is outside brackets.
pub fn split_at_top<'a, 't>(tokens: &'a [&'t str], separator: &str) -> Vec<&'a [&'t str]> {
    let mut depth = 0;
    tokens
        .split(|token| {
            depth += bracket_depth_change(token);
            depth == 0 && *token == separator
        })
        .collect()
}

/// The arguments of the first call of `callee`.
pub fn arguments<'a, 't>(tokens: &'a [&'t str], callee: &str) -> Option<Vec<&'a [&'t str]>> {
    let open = tokens.windows(2).position(|pair| pair == [callee, "("])? + 1;
    Some(split_at_top(&tokens[open + 1..closing_bracket(tokens, open)?], ","))
}

pub fn bracket_depth_change(token: &str) -> i32 {
    match token {
        "(" | "[" | "{" => 1,
        ")" | "]" | "}" => -1,
        _ => 0,
    }
}

/// Reads `12ul`, `-3`, `0x1f`, `0b101`, `017` and `','`.
pub fn integer(literal: &str) -> Option<i128> {
    let digits = literal.trim().trim_end_matches(['u', 'l', 'U', 'L']);
    match digits.as_bytes() {
        [b'\'', character, b'\''] => Some((*character).into()),
        [b'0', b'x' | b'X', ..] => i128::from_str_radix(&digits[2..], 16).ok(),
        [b'0', b'b' | b'B', ..] => i128::from_str_radix(&digits[2..], 2).ok(),
        [b'0', ..] => i128::from_str_radix(digits, 8).ok(),
        _ => digits.parse().ok(),
    }
}

/// Whether the token names something: a word that is not a keyword.
pub fn is_identifier(token: &str) -> bool {
    token.bytes().next().is_some_and(starts_word) && KEYWORDS.binary_search(&token).is_err()
}

/// Whether the token at `index` follows `.` or `->`.
pub fn is_member(tokens: &[&str], index: usize) -> bool {
    index > 0 && matches!(tokens[index - 1], "." | "->")
}

fn starts_word(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

#[derive(Clone)]
struct Lexer<'a> {
    text: &'a str,
    offset: usize,
    at_line_start: bool,
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let rest = &self.text.as_bytes()[self.offset..];
            let (kind, length) = match rest {
                [] => return None,
                [b'\n', ..] => {
                    self.at_line_start = true;
                    (None, 1)
                }
                [b' ' | b'\t' | b'\r' | 0x0b | 0x0c, ..] | [b'\\', b'\n' | b'\r', ..] => (None, 1),
                [b'/', b'/', ..] => (None, memchr::memchr(b'\n', rest).unwrap_or(rest.len())),
                [b'/', b'*', ..] => (None, comment_length(rest)),
                [b'#', ..] if self.at_line_start => {
                    (Some(TokenKind::Directive), directive_length(rest))
                }
                // A lifetime or a label of Rust, whose statements are split by this lexer too.
                [b'\'', first, ..] if starts_word(*first) && is_unclosed_name(&rest[1..]) => {
                    (Some(TokenKind::Punctuation), 1)
                }
                [b'"' | b'\'', ..] => (Some(TokenKind::Literal), quoted_length(rest)),
                [b'0'..=b'9', ..] => (Some(TokenKind::Literal), word_length(rest, true)),
                [first, ..] if starts_word(*first) => {
                    (Some(TokenKind::Word), word_length(rest, false))
                }
                _ => (Some(TokenKind::Punctuation), operator_length(rest)),
            };
            let offset = self.offset;
            self.offset += length;
            if let Some(kind) = kind {
                self.at_line_start = false;
                return Some(Token { kind, text: &self.text[offset..self.offset], offset });
            }
        }
    }
}

fn word_length(rest: &[u8], is_number: bool) -> usize {
    let continues =
        |byte: u8| starts_word(byte) || byte.is_ascii_digit() || is_number && byte == b'.';
    rest.iter().position(|byte| !continues(*byte)).unwrap_or(rest.len())
}

fn is_unclosed_name(rest: &[u8]) -> bool {
    rest.get(word_length(rest, false)) != Some(&b'\'')
}

fn operator_length(rest: &[u8]) -> usize {
    if matches!(rest[0], b'(' | b')' | b'{' | b'}' | b'[' | b']' | b';' | b',') {
        return 1;
    }
    OPERATORS
        .iter()
        .find(|operator| operator.as_bytes()[0] == rest[0] && rest.starts_with(operator.as_bytes()))
        .map_or(1, |operator| operator.len())
}

fn comment_length(rest: &[u8]) -> usize {
    memchr::memmem::find(&rest[2..], b"*/").map_or(rest.len(), |end| end + 4)
}

/// An unclosed quote ends with its line, so that it cannot swallow the file.
fn quoted_length(rest: &[u8]) -> usize {
    let mut index = 1;
    while let Some(&byte) = rest.get(index) {
        match byte {
            b'\\' => index += 2,
            b'\n' => return index,
            _ if byte == rest[0] => return index + 1,
            _ => index += 1,
        }
    }
    rest.len()
}

fn directive_length(rest: &[u8]) -> usize {
    let mut index = 0;
    loop {
        index += match &rest[index..] {
            [] | [b'\n', ..] => return index,
            [b'\\', b'\n', ..] => 2,
            [b'\\', b'\r', b'\n', ..] => 3,
            tail @ [b'/', b'*', ..] => comment_length(tail),
            tail @ [b'/', b'/', ..] => memchr::memchr(b'\n', tail).unwrap_or(tail.len()),
            tail @ [b'"', ..] => quoted_length(tail),
            _ => 1,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_parentheses_around_the_whole_go() {
        for (text, expected) in [
            ("(((a)))", "a"),
            ("((a) + (b))", "( a ) + ( b )"),
            ("(a)(b)", "( a ) ( b )"),
            ("((a)", "( ( a )"),
            ("(a))", "( a ) )"),
            ("(())", ""),
        ] {
            assert_eq!(unparenthesized(&split(text)).join(" "), expected);
        }
    }
}
