//! `proofwatch explain`: why a finding's traces are one finding, and why it has its state.

use clap::ValueEnum;

use super::terminal::{BLUE, BOLD, DIM, Screen};
use super::words;
use crate::model::criteria::{Comparison, Criteria};
use crate::model::description::{Description, Goal, Route, Tier};
use crate::model::diff::Diff;
use crate::model::diff::FindingChange;
use crate::model::diff::TaskChange;
use crate::model::state::{Matching, State};

use crate::store::{Convert, v3};

const MAX_WITNESSES: usize = 10;

pub fn render(diff: &Diff, task: &TaskChange, finding: &FindingChange) -> String {
    let mut screen = Screen::default();
    screen.row(
        BOLD,
        &format!("{}:", finding.id),
        &format!("{}, in task {} ({})", finding.title(), task.key.name, finding.property),
    );
    if let Some(line) = &finding.changed_line {
        let label = if finding.cause().is_some() { "  cause:" } else { "  touched:" };
        screen.row(
            BLUE,
            label,
            &format!("{}: {}", super::scope::edit(line, &line.position()), line.text),
        );
    }
    if let Some(site) = &finding.site {
        screen.site(site);
    }
    if let Some(sentence) = words::sentence(finding, |code| format!("`{code}`"), str::to_owned) {
        screen.row(BLUE, "      =", &sentence);
    }
    if let Some(mark) = &finding.mark {
        screen.row(
            BLUE,
            "      =",
            &format!("marked as {} by {}: {}", mark.verdict.name(), mark.name, mark.reason),
        );
    }
    screen.gap();
    grouping(&mut screen, finding, diff.criteria.of(&finding.description.property));
    screen.gap();
    matching(&mut screen, task, finding);
    if !finding.steps.is_empty() {
        screen.gap();
        screen.line(
            BOLD,
            &format!(
                "Its trace, {} of {}",
                finding.steps.len(),
                words::count(finding.length, "step")
            ),
        );
        words::listing(&finding.steps).iter().for_each(|line| screen.row(DIM, " ", line));
    }
    screen.into_text()
}

fn grouping(screen: &mut Screen, finding: &FindingChange, criteria: &Criteria) {
    screen
        .line(BOLD, &format!("Why it is one finding ({})", words::count(finding.traces, "trace")));
    let description = &finding.description;
    let basis = if description.routes.is_empty() {
        format!("It stands for the task's verdict: {}.", words::unlocated(finding))
    } else if criteria.comparison == Comparison::None {
        "Filtering is off, so each trace is a finding.".to_owned()
    } else if criteria.uses_projection() {
        format!(
            "Its traces have one site, and their conversions ({}) agree by `{}`.",
            value_name::<v3::Conversion>(criteria.conversion.convert()),
            value_name::<v3::Comparison>(criteria.comparison.convert())
        )
    } else if description.check.is_some() {
        "It is one check: one kind of fault, in one expression of one function. The path is only evidence.".to_owned()
    } else {
        "Its traces agree in the property and in these call paths. Values, loop counts, thread order and calls that returned do not count.".to_owned()
    };
    screen.row(DIM, " ", &basis);
    description.routes.iter().for_each(|taken| route(screen, description, taken));
    if finding.sparse_traces > 0 {
        screen.row(
            DIM,
            " ",
            &format!(
                "{} said less, and fit no other finding.",
                words::count(finding.sparse_traces, "trace")
            ),
        );
    }
    let representative = finding.representative.as_ref().map(|trace| &trace.witness);
    for witness in finding.witnesses.iter().take(MAX_WITNESSES) {
        screen.row(
            DIM,
            "  -",
            &format!(
                "{witness}{}",
                if Some(witness) == representative { " (shown below)" } else { "" }
            ),
        );
    }
    if finding.witnesses.len() > MAX_WITNESSES {
        screen.row(
            DIM,
            "  -",
            &format!("and {} more, which diff.json lists", finding.witnesses.len() - MAX_WITNESSES),
        );
    }
}

fn route(screen: &mut Screen, description: &Description, route: &Route) {
    let label = match route.to {
        Goal::Site => "  site",
        Goal::Warning => "  warning",
        Goal::Note => "  note",
    };
    screen.row(BLUE, label, &route.text);
    for anchor in description.anchors_of(route) {
        let function =
            if anchor.function.is_empty() { "unknown function" } else { &anchor.function };
        screen.row(DIM, &format!("    {function}, line {}:", anchor.line), &anchor.text);
    }
}

fn matching(screen: &mut Screen, task: &TaskChange, finding: &FindingChange) {
    screen.line(BOLD, &format!("Why it is {}", finding.state.name()));
    let reason = match (&finding.state, &finding.matching) {
        (_, Some(Matching::Matched { tier })) => {
            format!("It matches a finding of the baseline: {}.", tier_meaning(*tier))
        }
        (State::New, None) if task.previous.is_none() => {
            "The baseline does not have its task, or there is no baseline.".to_owned()
        }
        (State::New, None) => "Its task had no finding in the baseline.".to_owned(),
        (State::New, _) => "No finding of the baseline matches it alone.".to_owned(),
        (state, _) => format!(
            "No finding of this run matches it, and {}.",
            words::why(task, state, str::to_owned)
        ),
    };
    screen.row(DIM, " ", &reason);
    if let State::Undecided { since: Some(commit), .. } = &finding.state {
        screen.row(
            DIM,
            " ",
            &format!("It has been undecided since {}.", words::short_commit(commit)),
        );
    }
    if let Some(Matching::Nearest { id, difference }) = &finding.matching {
        screen.row(DIM, " ", &format!("The nearest is {id}, but {difference}."));
    }
}

fn tier_meaning(tier: Tier) -> &'static str {
    match tier {
        Tier::Fingerprint => "the same statements on the same call paths (tier: fingerprint)",
        Tier::Context => "the same statements, in changed surroundings (tier: context)",
        Tier::Renamed => {
            "the same statements once names that are gone are replaced (tier: renamed)"
        }
        Tier::Edited => {
            "a call on its path was rewritten, or the faulty value goes elsewhere (tier: edited)"
        }
        Tier::Restructured => "a helper was extracted or inlined (tier: restructured)",
        Tier::Check => {
            "the same check fails, in an edited statement or by another path (tier: check)"
        }
        Tier::Sparser => {
            "one of the two runs says less about it, and nothing different (tier: sparser)"
        }
    }
}

fn value_name<T: ValueEnum>(value: T) -> String {
    value.to_possible_value().map(|possible| possible.get_name().to_owned()).unwrap_or_default()
}
