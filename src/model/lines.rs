//! A set of line numbers, written as `1-2,40`.

use std::fmt;
use std::str::FromStr;

use super::joined_ranges;

/// The first and the last line of each range. They ascend, with gaps between them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lines(Vec<(u32, u32)>);

impl Lines {
    fn joined(ranges: Vec<(u32, u32)>) -> Self {
        Self(joined_ranges(ranges))
    }

    pub fn ranges(&self) -> &[(u32, u32)] {
        &self.0
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(|(first, last)| u64::from(last - first) + 1).sum()
    }

    pub fn add(&mut self, mut other: Self) {
        other.0.append(&mut self.0);
        *self = Self::joined(other.0);
    }

    pub fn contains(&self, line: u32) -> bool {
        let index = self.0.partition_point(|(_, last)| *last < line);
        self.0.get(index).is_some_and(|(first, _)| *first <= line)
    }

    pub fn shared_with(&self, other: &Self) -> Self {
        let all = self.0.iter().flat_map(|(first, last)| *first..=*last);
        all.filter(|line| other.contains(*line)).collect()
    }
}

impl FromIterator<u32> for Lines {
    fn from_iter<I: IntoIterator<Item = u32>>(lines: I) -> Self {
        Self::joined(lines.into_iter().map(|line| (line, line)).collect())
    }
}

impl FromStr for Lines {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let range = |part: &str| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            Some((first.parse().ok()?, last.parse().ok()?)).filter(|(first, last)| first <= last)
        };
        let ranges = text.split_terminator(',').map(range).collect::<Option<_>>();
        ranges.map(Self::joined).ok_or("expected line ranges such as `3-7,12`")
    }
}

impl fmt::Display for Lines {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = |&(first, last): &(u32, u32)| {
            if first == last { first.to_string() } else { format!("{first}-{last}") }
        };
        formatter.write_str(&self.0.iter().map(part).collect::<Vec<_>>().join(","))
    }
}
