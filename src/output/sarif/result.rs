//! A SARIF result for a finding or a proof.

use std::collections::BTreeMap;

use serde_json::json;
use serde_sarif::sarif::{
    self, ArtifactContent, ArtifactLocation, Attachment, Location, PropertyBag, ResultKind,
    ResultLevel, Suppression,
};

use super::{AlertIdentity, Flavour, flow, message};
use crate::model::code::Place;
use crate::model::diff::FindingChange;
use crate::model::diff::{ProofChange, TaskChange};
use crate::model::property::Property;
use crate::model::scope_change::Direction;
use crate::model::state::State;
use crate::output::questions::{Question, QuestionKind};
use crate::output::replay::{self, OutputLink};
use crate::output::{alert, scope, words};
use crate::store::v1::fingerprint;

pub struct Results<'a> {
    /// Sorted; the rules are in the same order.
    pub properties: &'a [&'a Property],
    pub flavour: Flavour,
    pub identity: AlertIdentity,
    pub output_link: &'a OutputLink,
}

impl Results<'_> {
    pub fn of_finding(&self, task: &TaskChange, finding: &FindingChange) -> sarif::Result {
        let mut result =
            self.base(task, &finding.property, &finding.state, &alert::message(task, finding));
        result.level =
            Some(if task.expects(finding) { ResultLevel::Note } else { ResultLevel::Error });
        result.locations = Some(vec![site(task, finding)]);
        result.related_locations = finding
            .cause()
            .map(|line| vec![related(1, &line.file, line.line, &scope::edit(line, "This line"))]);
        result.partial_fingerprints = Some(BTreeMap::from([
            ("primaryLocationLineHash".to_owned(), self.alert_hash(finding)),
            (fingerprint::VERSION.to_owned(), finding.fingerprint.clone()),
            ("proofwatchId/v1".to_owned(), finding.id.clone()),
        ]));
        // The steps of a finding that this run does not have are on the lines of an older commit.
        if self.flavour != Flavour::UploadWithoutFlows
            && (finding.state.is_live() || self.flavour == Flavour::Everything)
        {
            result.code_flows = flow::of(finding).map(|flow| vec![flow]);
        }
        if let Some((replay, bag)) = finding.replay.as_ref().zip(result.properties.as_mut()) {
            bag.additional_properties.insert("replay".to_owned(), json!(replay.outcome));
        }
        if let Some((validation, bag)) = finding.validation.as_ref().zip(result.properties.as_mut())
        {
            bag.additional_properties.insert("validation".to_owned(), json!(validation.outcome));
        }
        result.attachments = replay::harness_path(finding).map(|path| {
            let harness = ArtifactLocation::builder().uri(self.output_link.to(&path)).build();
            let description = message("The harness that runs this finding as a test.");
            vec![Attachment::builder().artifact_location(harness).description(description).build()]
        });
        if let Some(mark) = finding.mark.as_ref().filter(|mark| mark.verdict.hides()) {
            let justification = format!("{}: {}", mark.verdict.name(), mark.reason);
            let suppression = Suppression::builder()
                .kind(json!("external"))
                .status(json!("accepted"))
                .justification(justification);
            result.suppressions = Some(vec![suppression.build()]);
        }
        result
    }

    pub fn of_proof(&self, task: &TaskChange, proof: &ProofChange) -> sarif::Result {
        let (property, name) = (&task.key.property, words::task_label(task));
        let text = match &proof.state {
            _ if task.is_proved_up_to_bound() => {
                format!("Task {name} is proved to keep {property}, but only up to its bound.")
            }
            State::New | State::Unchanged => format!("Task {name} is proved to keep {property}."),
            lost => format!(
                "The proof of {property} for task {name} is {}: {}.",
                lost.name(),
                words::why(task, lost, str::to_owned)
            ),
        };
        let sentence = |(direction, word)| {
            let clauses = scope::clauses(task, direction, str::to_owned);
            (!clauses.is_empty()).then(|| format!(" It is {word}: it {clauses}."))
        };
        let sentences = [(Direction::Weaker, "weaker"), (Direction::Edited, "edited")]
            .into_iter()
            .filter_map(sentence);
        let text = text + &sentences.collect::<String>();
        let mut result = self.base(task, property, &proof.state, &text);
        result.kind = Some(match proof.state {
            State::Undecided { .. } => ResultKind::Open,
            _ if task.is_weakened() || task.is_edited() => ResultKind::Review,
            _ => ResultKind::Pass,
        });
        let changes =
            task.proof_changes(Direction::Weaker).chain(task.proof_changes(Direction::Edited));
        let places = changes.zip(1..).filter_map(|(change, id)| {
            let Place { file, line } = change.place()?;
            Some(related(
                id,
                file,
                *line,
                &format!("The proof {}.", scope::clause(change, str::to_owned)),
            ))
        });
        result.related_locations =
            Some(places.collect::<Vec<_>>()).filter(|places| !places.is_empty());
        result.level = Some(ResultLevel::None);
        result.locations = Some(vec![flow::location(words::task_file(task), 1)]);
        let fingerprint = fingerprint::of_proof(&task.key);
        result.partial_fingerprints = Some(BTreeMap::from([
            ("primaryLocationLineHash".to_owned(), format!("{}:1", &fingerprint[..16])),
            (fingerprint::VERSION.to_owned(), fingerprint),
        ]));
        result
    }

    /// The rules of the `topics` follow those of the properties.
    pub fn of_question(&self, question: &Question<'_>, topics: &[QuestionKind]) -> sarif::Result {
        let index = topics.iter().position(|topic| *topic == question.topic).unwrap_or(0);
        let mut result = sarif::Result::builder()
            .rule_id(question.topic.id())
            .rule_index((self.properties.len() + index) as i64)
            .message(message(&question.text))
            .level(ResultLevel::Note)
            .locations(vec![flow::location(&question.place.file, question.place.line)])
            .build();
        if self.flavour == Flavour::Everything {
            result.baseline_state = Some(json!("new"));
            result.suppressions = Some(Vec::new());
        }
        result
    }

    fn base(
        &self,
        task: &TaskChange,
        property: &Property,
        state: &State,
        text: &str,
    ) -> sarif::Result {
        let facts = [
            ("task", json!(task.key.name)),
            ("state", json!(state.name())),
            ("reason", json!(state.reason())),
        ];
        let facts = facts
            .into_iter()
            .filter(|fact| !fact.1.is_null())
            .map(|(key, value)| (key.to_owned(), value));
        let mut result = sarif::Result::builder()
            .rule_id(super::rule::id(property))
            .rule_index(self.properties.binary_search(&property).unwrap_or(0) as i64)
            .message(message(text))
            .properties(
                PropertyBag::builder()
                    .additional_properties(facts.collect::<BTreeMap<_, _>>())
                    .build(),
            )
            .build();
        if self.flavour == Flavour::Everything {
            // SARIF has no word for undecided, and such a result must not look resolved.
            result.baseline_state =
                Some(json!(if state.is_undecided() { "unchanged" } else { state.name() }));
            result.suppressions = Some(Vec::new());
        }
        result
    }

    fn alert_hash(&self, finding: &FindingChange) -> String {
        match finding.site.as_ref().and_then(|site| site.line_hash.clone()) {
            Some(hash) if self.identity == AlertIdentity::LineHash && !finding.shares_line => hash,
            _ => format!("{}:1", finding.id),
        }
    }
}

fn related(id: i64, file: &str, line: u32, text: &str) -> Location {
    Location { id: Some(id), message: Some(message(text)), ..flow::location(file, line) }
}

fn site(task: &TaskChange, finding: &FindingChange) -> Location {
    let (file, line) = words::location(task, finding);
    let mut location = flow::location(file, line);
    let snippet = finding
        .site
        .iter()
        .filter(|site| site.file.as_deref() == Some(file))
        .flat_map(|site| &site.snippet)
        .find(|numbered| numbered.0 == line);
    if let Some(region) =
        location.physical_location.as_mut().and_then(|place| place.region.as_mut())
    {
        region.snippet =
            snippet.map(|line| ArtifactContent::builder().text(line.1.clone()).build());
    }
    location
}
