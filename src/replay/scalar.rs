//! The C types that an input can have, and their literals.

use clap::ValueEnum;
use serde::Serialize;

use super::number::Number;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(rename_all = "UPPERCASE")]
#[value(rename_all = "UPPER")]
pub enum DataModel {
    /// `long` and pointers have 32 bits
    Ilp32,
    /// `long` and pointers have 64 bits
    #[default]
    Lp64,
}

impl DataModel {
    /// Reads what witnesses, task definitions and verifiers' options say.
    pub fn named_in(text: &str) -> Option<Self> {
        text.split_whitespace().find_map(|word| match word.trim_start_matches('-') {
            "ILP32" | "32bit" => Some(Self::Ilp32),
            "LP64" | "64bit" => Some(Self::Lp64),
            "32" if word.starts_with('-') => Some(Self::Ilp32),
            "64" if word.starts_with('-') => Some(Self::Lp64),
            _ => None,
        })
    }

    pub fn bits(self) -> u32 {
        if self == Self::Ilp32 { 32 } else { 64 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarType {
    Bool,
    Integer { rank: Rank, is_signed: bool },
    Float,
    Double,
    LongDouble,
    Pointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rank {
    Char,
    Short,
    Int,
    Long,
    LongLong,
    Int128,
}

impl ScalarType {
    pub const INT: Self = Self::Integer { rank: Rank::Int, is_signed: true };

    /// The type that C's keywords among `words` spell.
    pub fn from_keywords(words: &[&str]) -> Option<Self> {
        let has = |keyword| words.contains(&keyword);
        let longs = words.iter().filter(|word| **word == "long").count();
        let rank = match longs {
            _ if has("*") => return Some(Self::Pointer),
            _ if has("_Bool") => return Some(Self::Bool),
            _ if has("float") => return Some(Self::Float),
            0 if has("double") => return Some(Self::Double),
            _ if has("double") => return Some(Self::LongDouble),
            _ if has("char") => Rank::Char,
            _ if has("short") => Rank::Short,
            _ if has("__int128") => Rank::Int128,
            0 if ["int", "signed", "unsigned", "enum"].into_iter().any(has) => Rank::Int,
            0 => return None,
            1 => Rank::Long,
            _ => Rank::LongLong,
        };
        Some(Self::Integer { rank, is_signed: !has("unsigned") })
    }

    /// The type behind a common typedef, or behind the `X` of `__VERIFIER_nondet_X`.
    pub fn from_name(name: &str) -> Option<Self> {
        let name = name.trim_start_matches('_').to_ascii_lowercase();
        let name = name.strip_suffix("_t").unwrap_or(&name);
        let unsigned = name.strip_prefix("unsigned").or(name.strip_prefix('u'));
        let (rank, is_signed) = match unsigned.unwrap_or(name).trim_start_matches('_') {
            "bool" => return Some(Self::Bool),
            "float" => return Some(Self::Float),
            "double" => return Some(Self::Double),
            "longdouble" | "long_double" => return Some(Self::LongDouble),
            "pointer" | "pchar" | "charp" | "ptr" => return Some(Self::Pointer),
            "size" | "pthread" => (Rank::Long, false),
            "sector" => (Rank::LongLong, false),
            "char" | "schar" | "8" | "s8" | "int8" => (Rank::Char, true),
            "short" | "16" | "s16" | "int16" => (Rank::Short, true),
            "" | "int" | "32" | "s32" | "int32" => (Rank::Int, true),
            "long" | "ssize" | "intptr" | "ptrdiff" => (Rank::Long, true),
            "longlong" | "long_long" | "loff" | "64" | "s64" | "int64" => (Rank::LongLong, true),
            "int128" | "128" => (Rank::Int128, true),
            _ => return None,
        };
        Some(Self::Integer { rank, is_signed: is_signed && unsigned.is_none() })
    }

    pub fn spelling(self) -> String {
        let (rank, is_signed) = match self {
            Self::Integer { rank, is_signed } => (rank, is_signed),
            Self::Bool => return "_Bool".to_owned(),
            Self::Float => return "float".to_owned(),
            Self::Double => return "double".to_owned(),
            Self::LongDouble => return "long double".to_owned(),
            Self::Pointer => return "void *".to_owned(),
        };
        let name = match rank {
            Rank::Char if is_signed => "signed char",
            Rank::Char => "char",
            Rank::Short => "short",
            Rank::Int => "int",
            Rank::Long => "long",
            Rank::LongLong => "long long",
            Rank::Int128 => "__int128",
        };
        format!("{}{name}", if is_signed { "" } else { "unsigned " })
    }

    /// `number` as a value of this type, if it has the bits for it. The sign may differ, since a
    /// witness often gives the value of the variable that an input was assigned to.
    pub fn holding(self, number: Number, model: DataModel) -> Option<Number> {
        let (bits, is_signed) = match self {
            Self::Float => return Some(Number::Real(f64::from(number.as_real() as f32))),
            Self::Double | Self::LongDouble => return Some(Number::Real(number.as_real())),
            Self::Bool => (1, false),
            Self::Pointer => (model.bits(), false),
            Self::Integer { rank, is_signed } => (rank.bits(model), is_signed),
        };
        let spare = 128 - bits;
        let pattern = match number {
            Number::Real(value) if value.fract() == 0.0 && value.abs() < 1e38 => {
                return self.holding(Number::Integer(value as i128), model);
            }
            Number::Integer(value @ ..0) if bits > 1 && value >= i128::MIN >> spare => {
                value.cast_unsigned()
            }
            Number::Integer(value @ 0..) if value.leading_zeros() >= spare => value.cast_unsigned(),
            Number::Huge(value) if spare == 0 => value,
            _ => return None,
        };
        let unsigned = pattern << spare >> spare;
        Some(if is_signed {
            Number::Integer((pattern << spare).cast_signed() >> spare)
        } else {
            i128::try_from(unsigned).map_or(Number::Huge(unsigned), Number::Integer)
        })
    }

    /// C for a value that [`Self::holding`] gave.
    pub fn literal(self, value: Number) -> String {
        let pattern = match value {
            Number::Real(real) => return self.real_literal(real),
            Number::Integer(0) => return "0".to_owned(),
            Number::Integer(it) if self == Self::Pointer => return format!("(void *){it:#x}UL"),
            Number::Integer(it) if it.unsigned_abs() <= i32::MAX as u128 => return it.to_string(),
            Number::Integer(it) if it.unsigned_abs() <= i64::MAX as u128 => {
                return format!("{it}LL");
            }
            Number::Integer(it) if it == i64::MIN.into() => return format!("{}LL - 1", it + 1),
            Number::Integer(it) if u64::try_from(it).is_ok() => return format!("{it}ULL"),
            Number::Integer(it) => it.cast_unsigned(),
            Number::Huge(it) => it,
        };
        format!("(unsigned __int128){:#x}ULL << 64 | {:#x}ULL", pattern >> 64, pattern as u64)
    }

    fn real_literal(self, value: f64) -> String {
        let sign = if value.is_sign_negative() { "-" } else { "" };
        match self {
            _ if value.is_nan() => format!("{sign}__builtin_nan(\"\")"),
            _ if value.is_infinite() => format!("{sign}__builtin_inf()"),
            Self::Float => format!("{:?}f", value as f32),
            _ => format!("{value:?}"),
        }
    }

    /// The same value without C's decorations.
    pub fn plain(self, value: Number) -> String {
        match value {
            Number::Integer(value) => value.to_string(),
            Number::Huge(value) => value.to_string(),
            Number::Real(value) if self == Self::Float => format!("{:?}", value as f32),
            Number::Real(value) => format!("{value:?}"),
        }
    }
}

impl Rank {
    fn bits(self, model: DataModel) -> u32 {
        match self {
            Self::Char => 8,
            Self::Short => 16,
            Self::Int => 32,
            Self::Long => model.bits(),
            Self::LongLong => 64,
            Self::Int128 => 128,
        }
    }
}
