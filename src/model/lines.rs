//! A set of line numbers, written as `1-2,40`.

use std::fmt;
use std::ops::RangeInclusive;

/// Ranges in ascending order, with gaps between them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lines(Vec<RangeInclusive<u32>>);

impl Lines {
    /// A part that is no number and no range is passed over.
    pub fn parse(text: &str) -> Self {
        let range = |part: &str| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            Some(first.parse().ok()?..=last.parse().ok()?)
        };
        Self(text.split(',').filter_map(range).collect())
    }

    pub fn contains(&self, line: u32) -> bool {
        let index = self.0.partition_point(|range| *range.end() < line);
        self.0.get(index).is_some_and(|range| range.contains(&line))
    }

    pub fn shared_with(&self, other: &Self) -> Self {
        self.0.iter().cloned().flatten().filter(|line| other.contains(*line)).collect()
    }
}

/// The lines must come in ascending order.
impl FromIterator<u32> for Lines {
    fn from_iter<T: IntoIterator<Item = u32>>(lines: T) -> Self {
        let mut ranges: Vec<RangeInclusive<u32>> = Vec::new();
        for line in lines {
            match ranges.last_mut() {
                Some(last) if last.end() + 1 == line => *last = *last.start()..=line,
                _ => ranges.push(line..=line),
            }
        }
        Self(ranges)
    }
}

impl fmt::Display for Lines {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = |range: &RangeInclusive<u32>| match (range.start(), range.end()) {
            (first, last) if first == last => first.to_string(),
            (first, last) => format!("{first}-{last}"),
        };
        formatter.write_str(&self.0.iter().map(part).collect::<Vec<_>>().join(","))
    }
}
