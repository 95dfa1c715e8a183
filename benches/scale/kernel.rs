//! Drivers with many traces for each of a few bugs. The counts are those that CV's authors report
//! for memory safety of Linux drivers; the length of the traces is our assumption.

use std::path::Path;

use anyhow::Result;

use crate::graphml::{Function, Source, Witness};

const HELPERS: usize = 24;
const HELPER_STATEMENTS: usize = 8;

pub struct Driver {
    pub source: Source,
    pub main: Function,
    helpers: Vec<Function>,
    bugs: Vec<Function>,
}

impl Driver {
    /// `bug` gives the name and the faulty line of each function that has one.
    pub fn new(task: usize, bugs: usize, bug: impl Fn(usize) -> (String, String)) -> Self {
        let mut source = Source::new(format!("src/driver{task}.c"));
        let body = || {
            (0..HELPER_STATEMENTS)
                .map(|number| format!("device->state = device->state & {number};"))
        };
        let helpers: Vec<_> =
            (0..HELPERS).map(|number| source.function(format!("helper{number}"), body())).collect();
        let faulty =
            |(name, line)| source.function(name, ["free(device->buffer);".to_owned(), line]);
        let bugs: Vec<_> = (0..bugs).map(bug).map(faulty).collect();
        let calls = helpers.iter().chain(&bugs).map(|callee| format!("{}(device);", callee.name));
        let main = source.function("main".to_owned(), calls);
        Self { source, main, helpers, bugs }
    }

    pub fn plain(task: usize, bugs: usize) -> Self {
        Self::new(task, bugs, |number| {
            (format!("probe{number}"), format!("device->buffer[{number}] = 0;"))
        })
    }

    /// A trace that makes `calls` irrelevant calls, chosen by its number, and then fails.
    pub fn trace(&self, checkout: &Path, number: usize, calls: usize) -> Result<()> {
        let path = checkout
            .join("results")
            .join(&self.source.name[4..])
            .join(format!("witness.{number}.graphml"));
        let mut witness = Witness::start(&path, &self.source, "violation")?;
        witness.enter(self.main.head, &self.main)?;
        for helper in (0..calls).map(|call| (number * 7 + call * (1 + number % 5)) % HELPERS) {
            witness.pass(self.main.head + 1 + helper, &self.helpers[helper])?;
        }
        let index = number % self.bugs.len();
        let bug = &self.bugs[index];
        witness.enter(self.main.head + 1 + HELPERS + index, bug)?;
        witness.step(bug.head + 1, &[("note", "Memory is freed")])?;
        witness.fail(bug.head + 2)
    }
}

/// 952 bugs in 400 tasks, with 28,096 traces of about 300 edges. Version 1 replaces a few bugs.
pub fn write(checkout: &Path, version: usize) -> Result<()> {
    for task in 0..400 {
        let index = |bug: usize| if task % 50 == 0 { bug + 10 * version } else { bug };
        let bug =
            |number| (format!("probe{number}"), format!("device->buffer[{}] = 0;", index(number)));
        let driver = Driver::new(task, 2 + usize::from(task < 152), bug);
        driver.source.save(checkout)?;
        for number in 0..70 + usize::from(task < 96) {
            driver.trace(checkout, number, 10 + number % 41)?;
        }
    }
    Ok(())
}
