//! The addresses that CBMC prints as the values of pointers.

use super::literal::{members, plain, split_name};
use crate::model::trace::memory::Member;
use crate::source::c::{spelling, tokens};

/// Such as `(char *)&dynamic_object$3 + 4l`, `buffer!0@1 + 2l` or `&level!0@1.depth`.
#[derive(Debug, PartialEq)]
pub struct WrittenAddress<'t> {
    pub root: &'t str,
    /// CBMC numbers the lives of a local variable, as in `level!0@1`. Empty for any other object.
    pub instance: &'t str,
    pub path: Vec<Member>,
    /// Without `&`, an array stands for its first element.
    pub has_ampersand: bool,
    /// The types that the casts point to, outermost first.
    pub casts: Vec<&'t str>,
    /// What is added, in units of the innermost cast or else of elements. `None` if it is no number.
    pub added: Option<i64>,
}

impl<'t> WrittenAddress<'t> {
    pub fn parse(text: &'t str) -> Option<Self> {
        if text.starts_with(['\'', '"']) {
            return None;
        }
        let root =
            spelling::without_casts(text).into_iter().find(|word| tokens::is_identifier(word))?;
        let (before, named) = text.split_at(root.as_ptr().addr() - text.as_ptr().addr());
        let (root, rest) = split_name(named);
        let is_in_instance =
            |character: char| character.is_ascii_digit() || "!@".contains(character);
        let (instance, rest) =
            rest.split_at(rest.len() - rest.trim_start_matches(is_in_instance).len());
        let (path, rest) = members(rest)?;
        let sum = rest.trim().trim_end_matches(')');
        let added = match sum.split_at_checked(1) {
            None => Some(0),
            Some(("+", number)) => tokens::integer(plain(number)),
            Some(("-", number)) => tokens::integer(plain(number)).map(|number| -number),
            Some(_) => None,
        };
        let casts = before.split('(').filter_map(|cast| pointee(cast.split_once(')')?.0));
        Some(Self {
            root,
            instance,
            path,
            has_ampersand: before.contains('&'),
            casts: casts.collect(),
            added: added.and_then(|added| added.try_into().ok()),
        })
    }
}

/// `char` for `const char *`.
pub fn pointee(pointer_type: &str) -> Option<&str> {
    Some(element_type(pointer_type.trim_end().strip_suffix('*')?))
}

/// `char` for `const char [4l]`.
pub fn element_type(c_type: &str) -> &str {
    c_type.split('[').next().unwrap_or_default().trim().trim_start_matches("const ")
}

pub fn is_byte(c_type: &str) -> bool {
    matches!(c_type, "char" | "unsigned char" | "signed char" | "uint8_t" | "int8_t")
}
