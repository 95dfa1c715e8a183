//! From `select-trace` to a trace. Its steps only resolve nondeterminism, so most have no line.

use anyhow::{Context, Result};

use super::script::{Script, ScriptPlace};
use super::syntax::{Term, Terms};
use crate::model::trace::{Calls, Hint, HintLevel, Step, Trace};
use crate::model::value::Assumption;

struct Builder<'s> {
    script: &'s Script,
    steps: Vec<Step<'static>>,
    /// The tag of the latest `leap`.
    leap: Option<String>,
}

/// An inconclusive trace's message says what it shows instead of a bug.
pub fn read(parts: Terms<'_, '_>, script: &Script) -> Result<Trace<'static>> {
    let mut builder = Builder { script, steps: Vec::new(), leap: None };
    let mut ending = None;
    for part in parts {
        match part.command() {
            Some(("model", definitions)) => {
                let constants = definitions
                    .filter_map(Term::command)
                    .filter_map(|(_, mut rest)| Some((rest.next()?, rest.last()?)));
                builder.add_values("model", constants);
            }
            Some(("init-global-vars", values)) => {
                builder.add_values("init-global-vars", pairs(values));
            }
            Some(("steps", steps)) => steps.for_each(|step| builder.add_step(step)),
            Some(("incorrect-annotation", rest)) => ending = Some(builder.add_violation(rest)),
            Some(("invalid-step", rest)) => {
                let step = rest.spelled();
                builder.steps.push(described(format!("(invalid-step {step})"), None));
                ending =
                    Some((format!("invalid witness: the step {step} cannot be executed"), true));
            }
            Some(("using-annotation", rest)) => {
                let text = format!("using {}", rest.spelled()).into();
                if let Some(last) = builder.steps.last_mut() {
                    last.hints.push(Hint { level: HintLevel::Detail, text });
                }
            }
            _ => {}
        }
    }
    let (message, is_inconclusive) = ending.context(
        "a trace ends in neither `incorrect-annotation` nor `invalid-step`; run the verifier again, or report it to its authors",
    )?;
    Ok(Trace {
        steps: builder.steps,
        message: Some(message),
        calls: Calls::None,
        is_inconclusive,
        ..Trace::default()
    })
}

impl Builder<'_> {
    fn add_values<'f, 'a: 'f>(&mut self, label: &str, values: impl Iterator<Item = Pair<'f, 'a>>) {
        if let Some(facts) = facts(values) {
            self.steps.push(Step {
                assumption: Some(Assumption::Text(facts.into()).into()),
                ..described(label.into(), None)
            });
        }
    }

    fn add_step(&mut self, step: Term<'_, '_>) {
        let Some((kind, mut rest)) = step.command() else { return };
        let name = matches!(kind, "init-proc-vars" | "leap").then(|| rest.next()?.atom()).flatten();
        let (text, place) = match (kind, name) {
            ("init-proc-vars", Some(name)) => {
                let place = |line: &u32| ScriptPlace { line: *line, procedure: name.to_owned() };
                (format!("call of {name}"), self.script.procedures.get(name).map(place))
            }
            ("leap", Some(tag)) => {
                self.leap = Some(tag.to_owned());
                (format!("leap at {tag}"), self.script.tags.get(tag).cloned())
            }
            ("havoc", _) => (kind.to_owned(), None),
            _ => (step.spelled(), None),
        };
        let assumption = facts(pairs(rest)).map(|text| Assumption::Text(text.into()));
        self.steps
            .push(Step { assumption: assumption.map(Box::new), ..described(text, place.as_ref()) });
    }

    /// Gives the message, and whether the trace is inconclusive.
    fn add_violation(&mut self, rest: Terms<'_, '_>) -> (String, bool) {
        let tag = rest.clone().next().filter(|term| term.keyword().is_none()).and_then(Term::atom);
        let mut attributes = rest;
        let place = match tag {
            Some(tag) => attributes.next().and(self.script.tags.get(tag)),
            None => self.script.place_with(attributes.clone()),
        };
        let attributes = attributes.spelled();
        let text = tag.map_or(attributes.clone(), |tag| format!("{attributes} at {tag}"));
        self.steps.push(Step { is_violation: true, ..described(text.clone(), place) });
        match &self.leap {
            Some(leap) => (
                format!(
                    "annotation too weak, perhaps no bug: what is annotated at {leap} does not establish {text}"
                ),
                true,
            ),
            None => (format!("violates {text}"), false),
        }
    }
}

fn described(text: String, place: Option<&ScriptPlace>) -> Step<'static> {
    Step {
        text: Some(text.into()),
        file: place.map(|_| 0),
        line: place.map(|place| place.line),
        scope: place.map(|place| place.procedure.clone().into()),
        ..Step::default()
    }
}

/// A variable and its value.
type Pair<'f, 'a> = (Term<'f, 'a>, Term<'f, 'a>);

fn pairs<'f, 'a>(terms: Terms<'f, 'a>) -> impl Iterator<Item = Pair<'f, 'a>> {
    terms.filter_map(|pair| Some((pair.items().next()?, pair.items().nth(1)?)))
}

fn facts<'f, 'a: 'f>(values: impl Iterator<Item = Pair<'f, 'a>>) -> Option<String> {
    let fact = |(variable, value): Pair<'_, '_>| {
        let value = match value.command() {
            Some(("-", number)) if number.clone().count() == 1 => format!("-{}", number.spelled()),
            _ => value.spelled(),
        };
        Some(format!("{} == {value};", variable.atom()?))
    };
    Some(values.filter_map(fact).collect::<Vec<_>>().join(" ")).filter(|facts| !facts.is_empty())
}
