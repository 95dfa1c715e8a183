//! The verifier's options, from its command, from attributes and from manifests.

use std::collections::BTreeMap;

use super::Versions;
use crate::model::code::Place;
use crate::model::scope::Scope;
use crate::model::scope_change::{Direction, OptionEdit, ScopeChange};
use crate::model::task::Verifier;

/// What an option does to a proof.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    /// It changes how the verdict is found or written, and not what it is about.
    None,
    /// Its value limits the length of paths. That cuts some off only without unwinding assertions.
    Bound,
    /// It turns checks on, or off if its name starts with `no`.
    Checks,
    /// It leaves out executions or checks.
    Cuts,
    Unknown,
}

/// Where each option is set, by its name without the dashes and its value.
type Options = BTreeMap<(String, String), Option<Place>>;

/// An option's value and place in the old and in the new version, where it differs.
type Given<'a> = [Option<(&'a str, &'a Option<Place>)>; 2];

fn effect(name: &str) -> Effect {
    const HARMLESS: [&str; 32] = [
        "bitwuzla",
        "boolector",
        "cvc4",
        "cvc5",
        "drop-unused-functions",
        "external-sat-solver",
        "flush",
        "function",
        "graphml-witness",
        "harness",
        "exact",
        "harness-timeout",
        "j",
        "jobs",
        "mathsat",
        "memlimit",
        "object-bits",
        "output-format",
        "reachability-slice",
        "refine",
        "sat-solver",
        "slice-formula",
        "slice-global-inits",
        "smt2",
        "solver",
        "stop-on-fail",
        "timelimit",
        "timeout",
        "verbosity",
        "yices",
        "z3",
        "Z",
    ];
    // The scope has what these do: to the code that is compiled, to its bodies and to its bounds.
    const SHOWN_ELSEWHERE: [&str; 15] = [
        "D",
        "I",
        "U",
        "include",
        "stub",
        "remove-function-body",
        "dfcc",
        "enforce-contract",
        "replace-call-with-contract",
        "unwinding-assertions",
        "no-unwinding-assertions",
        "no-unwinding-checks",
        "malloc-may-fail",
        "malloc-fail-null",
        "export-file-local-symbols",
    ];
    match name {
        _ if HARMLESS.contains(&name) || SHOWN_ELSEWHERE.contains(&name) => Effect::None,
        "unwind" | "default-unwind" | "depth" | "unwindset" => Effect::Bound,
        "property"
        | "should_panic"
        | "no-malloc-may-fail"
        | "force-malloc-success"
        | "no-assertions" => Effect::Cuts,
        _ if name.ends_with("-check") || name.ends_with("-checks") => Effect::Checks,
        _ => Effect::Unknown,
    }
}

pub fn changes(versions: &Versions<'_>) -> Vec<ScopeChange> {
    let (old, new) = (&versions.runs.old_verifier, &versions.runs.new_verifier);
    // A run without a record has no options, and another verifier has others.
    let has_commands =
        !old.options.is_empty() && !new.options.is_empty() && old.program() == new.program();
    let has_settings = !versions.old.is_outline_only;
    let options =
        |verifier: &Verifier, scope: &Scope| {
            let mut all = if has_commands { of_command(&verifier.options) } else { Options::new() };
            let settings = if has_settings { &scope.settings[..] } else { &[] };
            all.extend(settings.iter().map(|setting| {
                ((setting.name.clone(), setting.value.clone()), setting.place.clone())
            }));
            all
        };
    let (old, new) = (options(old, versions.old), options(new, versions.new));
    let mut by_subject: BTreeMap<(&str, &str), Given<'_>> = BTreeMap::new();
    for (side, (own, other)) in [(&old, &new), (&new, &old)].into_iter().enumerate() {
        for ((name, value), place) in own.iter().filter(|(option, _)| !other.contains_key(option)) {
            // Each loop of `--unwindset f.0:4` has a bound of its own.
            let subject = value.rsplit_once(':').map_or("", |(subject, _)| subject);
            by_subject.entry((name, subject)).or_default()[side] = Some((value, place));
        }
    }
    let change = |((name, _), [before, after]): ((&str, &str), Given<'_>)| {
        let values = [before, after].map(|side| side.map(|(value, _)| value));
        let was_given = old.keys().any(|(other, _)| other == name);
        let is_given = new.keys().any(|(other, _)| other == name);
        let direction = direction(versions, name, values, (was_given, is_given))?;
        let dashes = if name.len() == 1 { "-" } else { "--" };
        let [before_text, after_text] =
            values.map(|value| Some(format!("{dashes}{name} {}", value?).trim_end().to_owned()));
        let option = OptionEdit {
            before: before_text,
            after: after_text,
            place: after.and_then(|(_, place)| place.clone()),
        };
        Some(match direction {
            Direction::Weaker => ScopeChange::OptionCutsMore { option },
            Direction::Edited => ScopeChange::OptionEdited { option },
            Direction::Stronger => ScopeChange::OptionCutsLess { option },
        })
    };
    by_subject.into_iter().filter_map(change).collect()
}

/// `was_given` and `is_given` say whether the option is there with any value.
fn direction(
    versions: &Versions<'_>,
    name: &str,
    values: [Option<&str>; 2],
    (was_given, is_given): (bool, bool),
) -> Option<Direction> {
    let weaker_if =
        |is_weaker| Some(if is_weaker { Direction::Weaker } else { Direction::Stronger });
    let lists_checks = versions.old.classes.is_some() && versions.new.classes.is_some();
    let cuts_paths = versions.old.premises.cuts_paths && versions.new.premises.cuts_paths;
    let number = |value: Option<&str>| value?.rsplit(':').next()?.parse::<u64>().ok();
    match effect(name) {
        Effect::None => None,
        Effect::Bound if !cuts_paths => None,
        Effect::Bound => match values.map(number) {
            [Some(before), Some(now)] => weaker_if(now < before),
            _ => Some(Direction::Edited),
        },
        // The lists say exactly what was lost, and a verifier may have the check on by default.
        Effect::Checks if lists_checks => None,
        Effect::Checks if name.starts_with("no-") => weaker_if(is_given),
        Effect::Cuts if name.contains("malloc") && !allocates(versions.new) => None,
        Effect::Cuts if was_given != is_given => weaker_if(is_given),
        // A stub that comes or goes is told as that.
        Effect::Unknown if name == "stub-body" && values.contains(&None) => None,
        Effect::Checks | Effect::Cuts | Effect::Unknown => Some(Direction::Edited),
    }
}

fn allocates(scope: &Scope) -> bool {
    let mut calls = scope.functions.iter().flat_map(|function| &function.text.calls);
    scope.functions.is_empty()
        || calls.any(|call| crate::source::c::known_functions::allocates(&call.name))
}

fn of_command(options: &str) -> Options {
    let words: Vec<&str> = options.split_whitespace().collect();
    let mut found = Options::new();
    for option in words.chunk_by(|_, next| !next.starts_with('-')) {
        let word = option[0].trim_start_matches('-');
        let is_joined = !option[0].starts_with("--") && word.starts_with(['D', 'I', 'U', 'Z', 'j']);
        let (name, joined) =
            if is_joined { word.split_at(1) } else { word.split_once('=').unwrap_or((word, "")) };
        let value = [&[joined], &option[1..]].concat().join(" ");
        let values: Vec<&str> =
            if name == "unwindset" { value.split(',').collect() } else { vec![&value] };
        found.extend(
            values.into_iter().map(|value| ((name.to_owned(), value.trim().to_owned()), None)),
        );
    }
    found
}

#[cfg(test)]
mod tests {
    use crate::compare::proofs::testing::Task;

    #[test]
    fn an_option_counts_by_what_it_cuts() {
        for (before, after, cuts_paths, expected) in [
            ("--unwind 10", "--unwind 2", true, "OptionCutsMore"),
            ("--unwind 10", "--unwind 2", false, ""),
            ("--unwind 2", "--unwind 10", true, "OptionCutsLess"),
            ("--unwindset f.0:4,g.0:4", "--unwindset g.0:4,f.0:3", true, "OptionCutsMore"),
            ("--unwind 2", "--unwind 2 --property get.1", false, "OptionCutsMore"),
            ("--unwind 2", "--unwind 2 --no-malloc-may-fail", false, ""),
            ("--unwind 2 --z3", "--sat-solver cadical --unwind 2 -DUNUSED=1", false, ""),
            ("--unwind 2", "--unwind 2 --big-endian", false, "OptionEdited"),
        ] {
            let [old, new] = [before, after].map(|options| {
                let mut task = Task::new();
                task.options = options.to_owned();
                if cuts_paths {
                    task.adjust = |scope| scope.premises.cuts_paths = true;
                }
                task
            });
            assert_eq!(old.changes_to(&new), expected, "{before} to {after}");
        }
    }
}
