//! One-to-one pairing of two small sets, such as the threads of two traces.

use pathfinding::directed::edmonds_karp::{SparseCapacity, edmonds_karp};

/// The size of a largest pairing in which each pair `fits`.
pub fn most_pairs(left: usize, right: usize, fits: impl Fn(usize, usize) -> bool) -> usize {
    // Sets mostly come in the same order, and then nothing need be searched.
    let fewer = left.min(right);
    if (0..fewer).all(|index| fits(index, index)) {
        return fewer;
    }
    let pairs = (0..left).flat_map(|a| (0..right).map(move |b| (a, b)));
    let pairs: Vec<_> = pairs.filter(|&(a, b)| fits(a, b)).map(|(a, b)| (a, left + b)).collect();
    if pairs.len() < 2 {
        return pairs.len();
    }
    // It is the greatest flow from a source before the left set to a sink behind the right one.
    let (source, sink) = (left + right, left + right + 1);
    let ends = (0..left).map(|a| (source, a)).chain((left..source).map(|b| (b, sink)));
    let capacities = ends.chain(pairs).map(|edge| (edge, 1));
    let vertices: Vec<usize> = (0..=sink).collect();
    edmonds_karp::<_, isize, _, SparseCapacity<_>>(&vertices, &source, &sink, capacities).1 as usize
}

#[cfg(test)]
mod tests {
    #[test]
    fn gives_up_a_partner_that_another_needs() {
        let fits = |a, b| [(0, 0), (0, 1), (1, 0), (2, 0)].contains(&(a, b));
        assert_eq!(super::most_pairs(3, 2, fits), 2);
    }
}
