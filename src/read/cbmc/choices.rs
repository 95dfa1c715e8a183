//! What CBMC chose for variables without an initializer and for fresh blocks.

use std::borrow::Cow;

use super::check::function_name;
use super::memory::{self, ALLOCATORS, Recorder};
use super::trace::{Action, Event, result_function};
use crate::model::value::{Choice, Chosen, Literal};

const MAX_CHOICES: usize = 10_000;

#[derive(Default)]
pub struct Choices<'a> {
    pub all: Vec<Choice<'a>>,
    /// The variables and lines of the declarations, which a loop may pass again.
    declarations: Vec<(Cow<'a, str>, Option<u32>)>,
    /// `T`, if the latest argument was `sizeof(T)` or a multiple of it.
    measured_type: Option<String>,
}

impl<'a> Choices<'a> {
    /// `memory` is as it was before the `event`.
    pub fn follow(&mut self, event: &Event<'a>, memory: &Recorder<'a>) {
        let (name, value) = match &event.action {
            Action::Argument(_, Literal::Scalar(size)) if size.contains("sizeof(") => {
                self.measured_type = measured_type(size);
                return;
            }
            Action::Call(_) => return self.measured_type = None,
            Action::Assignment(lvalue, value) if !lvalue.text.contains(['.', '[', '(']) => {
                (&lvalue.text, value)
            }
            _ => return,
        };
        let choice = if memory::is_block(name) {
            self.block(name, event, memory)
        } else {
            self.variable(name, event, memory)
        };
        if let Some((function, object)) = choice
            && self.all.len() < MAX_CHOICES
        {
            self.all.push(Choice { function, object, value: value.clone() });
        }
    }

    fn block(
        &self,
        name: &str,
        event: &Event<'a>,
        memory: &Recorder<'a>,
    ) -> Option<(String, Chosen<'a>)> {
        if memory.knows(name) || !ALLOCATORS.contains(&&*event.location.function) {
            return None;
        }
        let function = memory
            .callers()
            .find(|caller| *caller != "malloc" && !caller.starts_with("__CPROVER_"))?;
        let stated = self.measured_type.as_deref().unwrap_or(&event.c_type);
        let element = stated.split('[').next().unwrap_or_default();
        Some((function.to_owned(), Chosen::Block(element.trim().to_owned())))
    }

    /// CBMC hides the declaration of a variable that has an initializer, and shows any other.
    fn variable(
        &mut self,
        name: &Cow<'a, str>,
        event: &Event<'a>,
        memory: &Recorder<'a>,
    ) -> Option<(String, Chosen<'a>)> {
        let place = &event.location;
        if event.is_hidden
            || place.is_built_in()
            || name.contains('$')
            || result_function(name).is_some()
            || name.starts_with("tmp_if_expr")
            || place.function.is_empty()
        {
            return None;
        }
        let declaration = (name.clone(), place.line);
        if !self.declarations.contains(&declaration) {
            if memory.knows(name) || self.all.len() >= MAX_CHOICES {
                return None;
            }
            self.declarations.push(declaration);
        }
        Some((function_name(place.function.clone()).into_owned(), Chosen::Variable(name.clone())))
    }
}

fn measured_type(size: &str) -> Option<String> {
    Some(size.split_once("sizeof(")?.1.split_once(')')?.0.to_owned())
}
