//! Constants in a witness. They are parsed and printed anew, so no text of theirs reaches C code.

use std::cmp::Ordering;

use crate::source::c::tokens;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(i128),
    /// Too large for the variant above.
    Huge(u128),
    Real(f64),
}

impl Number {
    pub const ZERO: Self = Self::Integer(0);
    pub const ONE: Self = Self::Integer(1);

    /// Reads a constant with its casts, sign, parentheses and suffix.
    pub fn parse(mut words: &[&str]) -> Option<Self> {
        let mut is_negative = false;
        loop {
            words = match without_casts(words) {
                ["+", rest @ ..] => rest,
                // A type's least value is spelled as in `-2147483647 - 1`.
                ["-", magnitude, "-", one] if Self::unsigned(&[one]) == Some(Self::ONE) => {
                    let least = Self::unsigned(&[magnitude])?.negated()?.plus(-1)?;
                    return if is_negative { least.negated() } else { Some(least) };
                }
                ["-", rest @ ..] => {
                    is_negative = !is_negative;
                    rest
                }
                bare if is_negative => return Self::unsigned(bare)?.negated(),
                bare => return Self::unsigned(bare),
            };
        }
    }

    fn unsigned(words: &[&str]) -> Option<Self> {
        let text = match words {
            [word] if word.starts_with('\'') => return character(word),
            [_] | [".", _] => words.concat(),
            // The lexer splits an exponent at its sign.
            [mantissa, "+" | "-", _] if mantissa.ends_with(['e', 'E', 'p', 'P']) => words.concat(),
            _ => return None,
        };
        match text.as_str() {
            "NULL" | "false" | "FALSE" => Some(Self::ZERO),
            "true" | "TRUE" => Some(Self::ONE),
            "NAN" | "NaN" => Some(Self::Real(f64::NAN)),
            "INFINITY" | "Infinity" | "INF" => Some(Self::Real(f64::INFINITY)),
            _ if text.starts_with(|first: char| first.is_ascii_digit() || first == '.') => {
                let text = text.to_ascii_lowercase();
                integer(&text).or_else(|| real(&text).map(Self::Real))
            }
            _ => None,
        }
    }

    fn negated(self) -> Option<Self> {
        match self {
            Self::Integer(value) => value.checked_neg().map(Self::Integer),
            Self::Huge(value) => 0i128.checked_sub_unsigned(value).map(Self::Integer),
            Self::Real(value) => Some(Self::Real(-value)),
        }
    }

    pub fn plus(self, step: i8) -> Option<Self> {
        match self {
            Self::Integer(value) => value.checked_add(step.into()).map(Self::Integer),
            Self::Huge(value) => value.checked_add_signed(step.into()).map(Self::Huge),
            Self::Real(value) => Some(Self::Real(value + f64::from(step))),
        }
    }

    pub fn as_real(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Huge(value) => value as f64,
            Self::Real(value) => value,
        }
    }

    /// Unlike `==`, this holds of two NaNs.
    pub fn is(self, other: Self) -> bool {
        self == other || self.as_real().is_nan() && other.as_real().is_nan()
    }

    pub fn compare(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => Some(a.cmp(&b)),
            (Self::Huge(a), Self::Huge(b)) => Some(a.cmp(&b)),
            _ => self.as_real().partial_cmp(&other.as_real()),
        }
    }
}

/// An expression without the parentheses around it and the casts before it.
pub fn without_casts<'a, 't>(mut words: &'a [&'t str]) -> &'a [&'t str] {
    loop {
        words = tokens::unparenthesized(words);
        let Some(["(", inside @ ..]) = Some(words) else { return words };
        let is_in_type = |word: &&&str| {
            **word == "*"
                || word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        };
        match inside.split_at(inside.iter().take_while(is_in_type).count()) {
            ([first, ..], [")", rest @ ..]) if *first != "*" && starts_operand(rest) => {
                words = rest;
            }
            _ => return words,
        }
    }
}

fn starts_operand(words: &[&str]) -> bool {
    let starts = |letter: char| letter.is_ascii_alphanumeric() || "_('\\".contains(letter);
    words.first().is_some_and(|word| word.starts_with(starts) || matches!(*word, "-" | "+"))
}

fn integer(text: &str) -> Option<Number> {
    let digits = text.trim_end_matches(['u', 'l']);
    let (digits, radix) = match digits.as_bytes() {
        [b'0', b'x', ..] => (&digits[2..], 16),
        [b'0', b'b', ..] => (&digits[2..], 2),
        [b'0', ..] => (digits, 8),
        _ => (digits, 10),
    };
    let value = u128::from_str_radix(digits, radix).ok()?;
    Some(i128::try_from(value).map_or(Number::Huge(value), Number::Integer))
}

fn real(text: &str) -> Option<f64> {
    let text = text.strip_suffix(['f', 'l']).unwrap_or(text);
    let Some(hex) = text.strip_prefix("0x") else { return text.parse().ok() };
    let (mantissa, exponent) = hex.split_once('p')?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent = i32::from(exponent.parse::<i16>().ok()?) - 4 * fraction.len().min(99) as i32;
    // In two steps, since the whole power may be out of range when the result is not.
    Some(digits as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

fn character(word: &str) -> Option<Number> {
    let inside = word.strip_prefix('\'')?.strip_suffix('\'')?;
    let code = match inside.as_bytes() {
        [plain] | [b'\\', plain @ (b'\\' | b'\'' | b'"' | b'?')] => *plain,
        [b'\\', b'x', ..] => u8::from_str_radix(&inside[2..], 16).ok()?,
        [b'\\', b'0'..=b'7', ..] => u8::from_str_radix(&inside[1..], 8).ok()?,
        [b'\\', letter] => 7 + b"abtnvfr".iter().position(|escape| escape == letter)? as u8,
        _ => return None,
    };
    Some(Number::Integer(code.into()))
}
