//! The project's words as plain types. No I/O.

pub mod change;
pub mod check;
pub mod code;
pub mod command;
pub mod compiled;
pub mod coverage;
pub mod criteria;
pub mod description;
pub mod diff;
pub mod digest;
pub mod explanation;
pub mod expression;
pub mod finding;
pub mod finding_name;
pub mod gate;
pub mod inventory;
pub mod lines;
pub mod mark;
pub mod mutant;
pub mod names;
pub mod options;
pub mod output;
pub mod pairing;
pub mod paths;
pub mod property;
pub mod replay;
pub mod run;
pub mod scope;
pub mod scope_change;
pub mod state;
pub mod task;
pub mod text;
pub mod trace;
pub mod unverified;
pub mod validation;
pub mod value;
pub mod warning;

/// Keeps the report's data small: a field with its default value is left out.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The item, if there is exactly one.
pub fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    match (items.next(), items.next()) {
        (first, None) => first,
        _ => None,
    }
}

/// Sorts inclusive ranges, and joins those that overlap or touch, as `1-3` and `4-6` do.
pub fn joined_ranges<T: Copy + Ord + Into<i128>>(mut ranges: Vec<(T, T)>) -> Vec<(T, T)> {
    ranges.sort_unstable();
    ranges.dedup_by(|next, kept| {
        let touches = next.0.into() <= kept.1.into().saturating_add(1);
        if touches {
            kept.1 = kept.1.max(next.1);
        }
        touches
    });
    ranges
}
