//! Large changes in a task's time or memory.

use super::section::{Kind, MAX_SINGLE_TASKS, Note, Row, Section};
use crate::model::diff::TaskChange;
use crate::model::task::Verdict;
use crate::output::words;

/// A change is large if it is this many times, and more than the floors below.
const LARGE_FACTOR: f64 = 2.0;
const MIN_SECONDS: f64 = 10.0;
const MIN_BYTES: f64 = 200e6;

#[derive(Clone, Copy)]
pub struct ResourceChange {
    is_of_time: bool,
    before: f64,
    now: f64,
}

impl ResourceChange {
    fn of(task: &TaskChange) -> Vec<Self> {
        let runs = task.previous.as_ref().zip(task.run());
        let decided =
            runs.filter(|(before, now)| ![before.verdict, now.verdict].contains(&Verdict::Unknown));
        let Some((before, now)) = decided.map(|(before, now)| (before.resources, now.resources))
        else {
            return Vec::new();
        };
        let time =
            before.cpu_seconds.zip(now.cpu_seconds).or(before.wall_seconds.zip(now.wall_seconds));
        let memory = before
            .memory_bytes
            .zip(now.memory_bytes)
            .map(|(before, now)| (before as f64, now as f64));
        let changes = [(true, time), (false, memory)].into_iter();
        let changes = changes.filter_map(|(is_of_time, sizes)| {
            sizes.map(|(before, now)| Self { is_of_time, before, now })
        });
        changes.filter(Self::is_large).collect()
    }

    fn is_large(&self) -> bool {
        let floor = if self.is_of_time { MIN_SECONDS } else { MIN_BYTES };
        self.before.max(self.now) >= self.before.min(self.now) * LARGE_FACTOR
            && self.size() >= floor
    }

    fn size(&self) -> f64 {
        (self.now - self.before).abs()
    }

    /// Such as `takes 90 s; it took 12 s`.
    pub fn clause(&self) -> String {
        let bytes = |size: f64| words::bytes(size as u64);
        if self.is_of_time {
            format!("takes {}; it took {}", words::seconds(self.now), words::seconds(self.before))
        } else {
            format!("needs {}; it needed {}", bytes(self.now), bytes(self.before))
        }
    }

    pub fn trend(&self) -> &'static str {
        match (self.is_of_time, self.now > self.before) {
            (true, true) => "takes at least twice as long",
            (true, false) => "takes at most half as long",
            (false, true) => "needs at least twice the memory",
            (false, false) => "needs at most half the memory",
        }
    }
}

/// Another machine changes all tasks alike, so many with one trend share a row.
pub fn section(tasks: &[TaskChange]) -> Section<'_> {
    let of_task = |task| ResourceChange::of(task).into_iter().map(move |change| (task, change));
    let mut changes: Vec<(&TaskChange, ResourceChange)> = tasks.iter().flat_map(of_task).collect();
    let trend = |(_, change): &(&TaskChange, ResourceChange)| {
        (!change.is_of_time, change.now < change.before)
    };
    changes.sort_by(|one, other| {
        trend(one).cmp(&trend(other)).then(other.1.size().total_cmp(&one.1.size()))
    });
    let alike = changes.chunk_by(|one, other| trend(one) == trend(other));
    let groups = alike.flat_map(|alike| {
        alike.chunks(if alike.len() > MAX_SINGLE_TASKS { alike.len() } else { 1 })
    });
    let rows = groups.map(|group| {
        Row::Tasks(group.iter().map(|(task, _)| *task).collect(), Note::Resources(group[0].1))
    });
    Section { kind: Kind::Resources, count: changes.len(), rows: rows.collect() }
}
