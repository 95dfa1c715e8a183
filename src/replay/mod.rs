//! Tests from witnesses. This is the only code that runs a compiler, or the project's own code.

mod align;
mod attempt;
mod build_dir;
mod case;
mod copy;
mod facts;
mod harness;
mod inputs;
mod interface;
mod number;
mod observe;
mod project;
mod receiver;
mod recipe;
mod route;
mod scalar;
mod symbols;
mod testcomp;
mod unset;
mod verdict;

use anyhow::Result;
use serde::Serialize;

pub use self::build_dir::{BuildDir, Limits};
pub use self::case::{Analysed, Source, TestCase};
use self::inputs::{Input, Origin};
use self::number::Number;
pub use self::project::CompilerInput;
pub use self::recipe::Compiler;
pub use self::scalar::DataModel;
pub use self::verdict::Blocked;
use crate::model::replay::{Replay, Test};

/// A case with the answers of its harness and, if that is known, what comes of running it.
pub struct TestRun {
    pub case: TestCase,
    answers: Vec<Input>,
    pub replay: Option<Replay>,
}

/// One answer of a harness, as people and scripts see it.
#[derive(Serialize)]
pub struct Answer<'a> {
    pub function: &'a str,
    /// An allocation that fails has `NULL`.
    pub value: String,
    pub position: Option<String>,
    /// The witness does not give this value.
    pub chosen: bool,
}

impl TestRun {
    /// Makes the case's copies of the sources and, if it `runs`, runs it.
    pub fn new(mut case: TestCase, build_dir: &mut BuildDir<'_>, runs: bool) -> Result<Self> {
        let mut obstacle = verdict::obstacle(&case);
        if obstacle.is_none()
            && let Err(error) = build_dir.copy_sources(&mut case)
        {
            obstacle = Some(error.downcast()?);
        }
        if obstacle.is_some() || !runs {
            let replay = obstacle.map(Replay::from);
            return Ok(Self { answers: case.inputs.clone(), replay, case });
        }
        let attempt = attempt::run(&case, build_dir)?;
        Ok(Self { case, answers: attempt.answers, replay: Some(attempt.replay) })
    }

    /// `root` is where the script looks for the sources.
    pub fn test(&self, compiler: &Compiler, root: &str) -> Result<Test> {
        Ok(Test {
            harness: harness::render(&self.case, &self.answers)?,
            script: recipe::script(&self.case, &self.answers, compiler, root)?,
            copies: self.case.copies.clone(),
        })
    }

    /// The files of a Test-Comp suite, by name.
    pub fn suite(&self) -> Result<[(&'static str, String); 2]> {
        Ok([
            ("metadata.xml", testcomp::metadata(&self.case)?),
            ("testcase-1.xml", testcomp::test_case(&self.case, &self.answers)?),
        ])
    }

    /// In the order of the calls, without the allocations that succeed.
    pub fn answers(&self) -> Vec<Answer<'_>> {
        let interface = &self.case.interface;
        let mut answers = Vec::new();
        for input in &self.answers {
            let fitting = interface.value_of(&input.function, input.value);
            let value = match interface.inputs.get(&input.function) {
                Some(scalar) => scalar.plain(fitting.unwrap_or(Number::ZERO)),
                None if input.is_failed_allocation() => "NULL".to_owned(),
                None => continue,
            };
            answers.push(Answer {
                function: &input.function,
                value,
                position: input.place.as_ref().map(case::StatementLines::position),
                chosen: input.origin != Origin::Stated || fitting.is_none(),
            });
        }
        answers
    }
}
