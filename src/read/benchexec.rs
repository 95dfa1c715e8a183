//! BenchExec's results XML. Its `<environment>` can hold secrets, and is never looked at.

use anyhow::Result;

use super::xml::{Tag, Xml};
use crate::model::property::Property;
use crate::model::task::{Category, Expected, Resources, Verdict, Verifier, VerifierRun};

pub struct Benchmark {
    pub name: String,
    pub run_definition: String,
    /// Sorts by time.
    pub started: String,
    /// BenchExec did not finish, so runs may lack results.
    pub is_incomplete: bool,
    pub runs: Vec<BenchRun>,
}

pub struct BenchRun {
    /// The task definition or program, relative to the XML file.
    pub name: String,
    pub files: Vec<String>,
    pub property: Property,
    pub property_file: Option<String>,
    pub log_file: Option<String>,
    pub run: VerifierRun,
}

pub fn read(text: &str) -> Result<Benchmark> {
    let mut xml = Xml::new(text);
    let root = xml.root()?;
    let attribute = |name| root.attribute(name).unwrap_or_default().into_owned();
    let verifier = Verifier {
        name: attribute("tool"),
        version: attribute("version"),
        options: attribute("options"),
    };
    let mut benchmark = Benchmark {
        name: attribute("benchmarkname"),
        run_definition: run_definition(&attribute("name"), &attribute("block")),
        started: attribute("date"),
        is_incomplete: root.attribute("error").is_some(),
        runs: Vec::new(),
    };
    while let Some(tag) = xml.child_of(&root)? {
        match tag.name {
            "run" | "sourcefile" => benchmark.runs.push(read_run(&mut xml, &tag, &verifier)?),
            _ => xml.skip(&tag)?,
        }
    }
    Ok(benchmark)
}

/// A file for one block of tasks is named `<run definition>.<block>`.
fn run_definition(name: &str, block: &str) -> String {
    match name.strip_suffix(block) {
        Some(rest) if !block.is_empty() && (rest.is_empty() || rest.ends_with('.')) => {
            rest.strip_suffix('.').unwrap_or(rest)
        }
        _ => name,
    }
    .to_owned()
}

fn read_run(xml: &mut Xml<'_>, tag: &Tag<'_>, verifier: &Verifier) -> Result<BenchRun> {
    let attribute = |name| tag.attribute(name).map(|value| value.into_owned());
    let name = attribute("name").ok_or_else(|| xml.error("a run has no name"))?;
    let mut run = VerifierRun { verifier: verifier.clone(), ..VerifierRun::default() };
    if let Some(options) = attribute("options") {
        run.verifier.options = format!("{} {options}", verifier.options).trim().to_owned();
    }
    let mut category = String::new();
    while let Some(column) = xml.child_of(tag)? {
        let value = column.attribute("value").unwrap_or_default();
        match column.attribute("title").as_deref() {
            Some("status") => run.status = value.trim().to_owned(),
            Some("category") => value.trim().clone_into(&mut category),
            Some(title) => measure(&mut run.resources, title, &value),
            None => {}
        }
        xml.skip(&column)?;
    }
    run.verdict = verdict(&run.status);
    run.category = match category.as_str() {
        "" => None,
        "correct" => Some(Category::Correct),
        "wrong" => Some(Category::Wrong),
        _ => Some(Category::Unscored),
    };
    let property = property(&attribute("properties").unwrap_or_default());
    run.expected = attribute("expectedVerdict")
        .and_then(|status| expected(&status))
        .or_else(|| expected_by_name(&name, &property))
        .or_else(|| expected_by_category(&category, &run));
    let files = attribute("files").unwrap_or_default();
    Ok(BenchRun {
        files: files
            .trim_matches(['[', ']'])
            .split(", ")
            .filter(|file| !file.is_empty())
            .map(str::to_owned)
            .collect(),
        property,
        property_file: attribute("propertyFile"),
        log_file: attribute("logfile"),
        name,
        run,
    })
}

/// `TIMEOUT (true)` is an answer that came too late, and no verdict.
fn verdict(status: &str) -> Verdict {
    match status {
        "true" => Verdict::True,
        "false" => Verdict::False,
        _ if status.starts_with("false(") && status.ends_with(')') => Verdict::False,
        _ => Verdict::Unknown,
    }
}

fn expected(status: &str) -> Option<Expected> {
    let run = VerifierRun { status: status.to_owned(), ..VerifierRun::default() };
    Some(Expected { verdict: verdict(status), property: run.violated() })
        .filter(|expected| expected.verdict != Verdict::Unknown)
}

/// Before BenchExec 3 the expectation was in the file's name, as in `x_false-unreach-call.c`.
/// A name may have one for each of several properties, and the one that was `checked` counts.
fn expected_by_name(name: &str, checked: &Property) -> Option<Expected> {
    let expectation = |part: &str| {
        let (verdict, property) = part.split_once('-')?;
        let (verdict, property) = (self::verdict(verdict), Property::from_name(property));
        let is_known = verdict != Verdict::Unknown && !matches!(property, Property::Other(_));
        let applies = property.agrees_with(checked) || matches!(checked, Property::Other(_));
        (is_known && applies).then_some(Expected { verdict, property })
    };
    let parts = crate::model::paths::file_name(name).split(['_', '.']).skip(1);
    let mut found: Vec<Expected> = parts.filter_map(expectation).collect();
    // Memory safety fails if one of its parts does.
    found.sort_by_key(|expected| expected.verdict);
    let gravest = found.pop()?;
    let is_one_property = |other: &Expected| other.property.family() == gravest.property.family();
    found.iter().all(is_one_property).then_some(gravest)
}

/// BenchExec 2 kept the expectation in the task's definition, which need not be at hand.
fn expected_by_category(category: &str, run: &VerifierRun) -> Option<Expected> {
    let verdict = match (category, run.verdict) {
        (_, Verdict::Unknown) => return None,
        ("correct" | "correct-unconfirmed", verdict) => verdict,
        ("wrong", Verdict::True) => Verdict::False,
        ("wrong", Verdict::False) => Verdict::True,
        _ => return None,
    };
    Some(Expected { verdict, property: Property::Unknown })
}

/// Old files list the parts of memory safety, separated by spaces.
fn property(names: &str) -> Property {
    let mut parts = names.split_whitespace().map(|name| Property::from_name(name).family());
    let first = parts.next().unwrap_or_default();
    if parts.all(|other| other == first) { first } else { Property::from_name(names) }
}

fn measure(resources: &mut Resources, title: &str, value: &str) {
    let number =
        value.trim_end_matches(|letter: char| letter.is_ascii_alphabetic() || letter == ' ');
    let Some(amount) =
        number.parse::<f64>().ok().filter(|amount| amount.is_finite() && *amount >= 0.0)
    else {
        return;
    };
    let scale = match value[number.len()..].trim() {
        "kB" => 1e3,
        "MB" => 1e6,
        "GB" => 1e9,
        _ => 1.0,
    };
    // Milliseconds are exact enough, and survive a round trip through JSON.
    let seconds = Some((amount * 1e3).round() / 1e3).filter(|seconds| seconds.is_finite());
    let bytes = (amount * scale) as u64;
    match title {
        "cputime" => resources.cpu_seconds = seconds,
        "walltime" => resources.wall_seconds = seconds,
        "memory" | "memUsage" => resources.memory_bytes = Some(bytes),
        "blkio-read" | "blkio-write" => {
            resources.disk_bytes = Some(bytes.saturating_add(resources.disk_bytes.unwrap_or(0)));
        }
        _ => {}
    }
}
