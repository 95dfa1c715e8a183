//! The addresses that CBMC prints as the values of pointers.

use super::{BLOCK, number, split};
use crate::source::c::{spelling, tokens};

/// Where a pointer points.
pub struct Address<'t> {
    pub object: &'t str,
    /// CBMC numbers the instances of a local variable, as in `level!0@1`.
    pub is_local: bool,
    /// Such as `.len`.
    pub part: String,
    /// From the start of the part.
    pub offset: i64,
}

/// Reads `(int *)((char *)&dynamic_object$3 + 4l)` or `&level!0@1`.
pub fn address(literal: &str) -> Option<Address<'_>> {
    if !literal.contains(['&', '!']) && !literal.contains(BLOCK)
        || literal.starts_with(['\'', '"', '{'])
    {
        return None;
    }
    let (words, is_local) = (spelling::bare(literal), literal.contains('@'));
    let (place, offset) = match words.iter().position(|word| matches!(*word, "+" | "-")) {
        // Without a cast to `char *`, the offset counts elements of an unknown size.
        Some(at) if literal.contains("char *)") => {
            (&words[..at], number(&words[at..].concat().replace("+-", "-"))?)
        }
        Some(at) => {
            return Some(Address {
                object: words[..at].iter().find(|it| tokens::is_identifier(it))?,
                is_local,
                part: "[?]".to_owned(),
                offset: 1,
            });
        }
        None => (&words[..], 0),
    };
    let start = place.iter().position(|word| tokens::is_identifier(word))?;
    let part = place[start + 1..]
        .iter()
        .skip_while(|word| !matches!(**word, "." | "["))
        .copied()
        .collect::<String>();
    Some(Address { object: place[start], is_local, part: split(&format!("_{part}")).1, offset })
}
