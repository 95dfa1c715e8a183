//! The goals of a coverage run, and the lines that they reach.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::output::Companion;

const MAX_LINES_IN_BLOCK: usize = 100_000;

#[derive(Default)]
pub struct Goals {
    /// Whether a goal of a coverage run is met, by the number of the file and the line.
    reach: BTreeMap<(u32, u32), bool>,
    /// The lines of the goals that are not met.
    missed: BTreeSet<(u32, u32)>,
    /// The last line of the goal before, if that goal was not met.
    end_of_unreached: Option<(u32, u32)>,
}

impl Goals {
    /// `lines` are such as `4,7-9`.
    pub fn add(&mut self, file: u32, lines: &str, is_reached: bool) {
        // The way out of a loop without braces bears the line of its body, and does not reach it.
        let borrowed = self.end_of_unreached.take();
        for range in lines.split(',') {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            if let (Ok(first), Ok(last)) = (first.trim().parse::<u32>(), last.trim().parse()) {
                for line in (first..=last).take(MAX_LINES_IN_BLOCK) {
                    *self.reach.entry((file, line)).or_default() |=
                        is_reached && borrowed != Some((file, line));
                    if !is_reached {
                        self.missed.insert((file, line));
                    }
                }
                self.end_of_unreached = (!is_reached).then_some((file, last));
            }
        }
    }

    pub fn is_any_met(&self) -> bool {
        self.reach.values().any(|is_reached| *is_reached)
    }

    pub fn into_companion(self, files: &[String]) -> Companion {
        let mut companion = Companion::default();
        companion.premises.has_coverage = true;
        for ((file, line), is_reached) in self.reach {
            let name = files[file as usize].clone();
            companion.reach.entry(name).or_default().insert(line, is_reached);
        }
        for (file, line) in self.missed {
            companion.missed.entry(files[file as usize].clone()).or_default().insert(line);
        }
        companion
    }
}
