//! An ambiguous match is no match.

use rustc_hash::FxHashMap;

/// The pairs whose members are in no other pair.
pub fn unique_on_both_sides(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let mut counts: [FxHashMap<usize, usize>; 2] = Default::default();
    for (left, right) in pairs {
        *counts[0].entry(*left).or_default() += 1;
        *counts[1].entry(*right).or_default() += 1;
    }
    pairs
        .iter()
        .copied()
        .filter(|(left, right)| counts[0][left] == 1 && counts[1][right] == 1)
        .collect()
}
