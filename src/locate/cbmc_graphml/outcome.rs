//! How the condition at which a witness stops came out, going by the values that it states.

use crate::model::trace::Step;
use crate::source::c::operators::{Outermost, compares, outermost};
use crate::source::c::tokens::{self, closing_bracket, is_identifier};

/// The outcome of a condition that tests one value against a number. The last of `steps` is on that
/// condition.
pub fn of_condition(condition: &str, steps: &[Step<'_>]) -> Option<bool> {
    holds(&tokens::split(condition), steps)
}

fn holds(words: &[&str], steps: &[Step<'_>]) -> Option<bool> {
    match outermost(words) {
        Outermost::Binary(left, operator, right) => {
            compares(operator, value_of(left, steps)?.cmp(&tokens::integer(&right.concat())?))
        }
        Outermost::Not(operand) => holds(operand, steps).map(|outcome| !outcome),
        Outermost::Operand(operand) => value_of(operand, steps).map(|value| value != 0),
    }
}

/// The value must have been set by the last step or the one before it.
fn value_of(operand: &[&str], steps: &[Step<'_>]) -> Option<i128> {
    let is_path =
        |words: &[&str]| words.iter().all(|word| is_identifier(word) || ["->", "."].contains(word));
    let (name, steps_back) = match operand {
        [variable] => ((*variable).to_owned(), 2),
        [function, "(", ..] if closing_bracket(operand, 1) == Some(operand.len() - 1) => {
            (format!("return_value_{function}"), 1)
        }
        [variable @ .., "++" | "--"] if is_path(variable) => ("tmp_post".to_owned(), 1),
        _ => return None,
    };
    let mut stated = steps.iter().rev().enumerate().filter_map(|(back, step)| {
        let (variable, value) = step.assumption_text()?.strip_suffix(';')?.split_once(" = ")?;
        (variable.split('$').next() == Some(&name)).then_some((back, value))
    });
    let (back, value) = stated.next()?;
    // When CBMC states a variable again, it may repeat the earlier value by mistake.
    let is_suspect = stated.any(|earlier| earlier.1 == value);
    if back < steps_back && !is_suspect { tokens::integer(value) } else { None }
}

#[cfg(test)]
mod tests {
    use crate::model::trace::Step;

    #[test]
    fn only_fresh_values_of_simple_tests_decide() {
        for (condition, assumptions, expected) in [
            ("err", &["err = -5;", ""][..], Some(true)),
            ("!(err)", &["err = -5;"], Some(false)),
            ("err < -4", &["err = -5;"], Some(true)),
            ("poll(a < 1)", &["return_value_poll$0 = 0;"], Some(false)),
            ("poll(dev) >= 1u", &["return_value_poll$0 = 0ul;"], Some(false)),
            ("p->count++ == 0", &["tmp_post = 0;"], Some(true)),
            ("err", &["err = -5;", "", ""], None),
            ("err", &["err = 0;", "err = 0;"], None),
            ("err && ready == 1", &["ready = 1;"], None),
            ("err == LIMIT", &["err = 0;"], None),
        ] {
            let step = |text: &&'static str| Step {
                assumption: Some(Box::new(crate::model::value::Assumption::Text((*text).into()))),
                ..Step::default()
            };
            let steps: Vec<_> = assumptions.iter().map(step).collect();
            assert_eq!(super::of_condition(condition, &steps), expected, "{condition}");
        }
    }
}
