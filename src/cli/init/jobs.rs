//! The CI jobs that run a project's proofs already, and the lines of them that must change.

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::Value;
use walkdir::{DirEntry, WalkDir};

use super::script::proof_commands;
use super::{GITHUB_WORKFLOW, GITLAB_JOBS, GITLAB_PIPELINE, Kind, RESULTS, VerifierChoice};
use crate::model::paths;
use crate::model::text::decode;
use crate::source::SourceTree;

/// Actions that run proofs. Each has an input for its command, with this default.
const ACTIONS: [(&str, &str, &str, VerifierChoice); 2] = [
    ("model-checking/kani-github-action@", "command", "cargo kani", VerifierChoice::Kani),
    ("/run_cbmc@", "run_cbmc_proofs_command", "./run-cbmc-proofs.py", VerifierChoice::Cbmc),
];
/// How many local actions, or jobs that extend each other, are followed.
const MAX_DEPTH: usize = 5;
/// A category has at most 64 letters: half for the job, and half for the leg of its matrix.
const MAX_PART_CHARS: usize = 32;

#[derive(Default, Serialize)]
pub struct CiJob {
    file: String,
    name: String,
    pub edits: Vec<CommandToWrap>,
    /// The `--category` that tells this job's results from those of the other jobs.
    category: String,
    /// What follows the category, to tell the legs of its matrix apart.
    leg: String,
    has_matrix: bool,
    /// Other workflows call its workflow.
    is_reusable: bool,
    /// Those of `push` and `pull_request` that do not start its workflow.
    missing_triggers: Vec<&'static str>,
    is_attached: bool,
}

/// A command that `proofwatch run` must be put before.
#[derive(Serialize)]
pub struct CommandToWrap {
    /// The file, and the line if it was found.
    place: String,
    /// None for an input that the step does not set yet.
    old: Option<String>,
    new: String,
    pub verifier: VerifierChoice,
}

struct CiFile {
    path: String,
    text: String,
    yaml: Value,
}

/// Goes through a file's text in step with its jobs, since the parsed YAML has no lines.
struct Editor<'a> {
    file: &'a CiFile,
    tree: &'a SourceTree,
    forge: Kind,
    offset: usize,
    /// Some command of the job may run in another folder than the checkout's.
    leaves_root: bool,
}

pub fn find(tree: &SourceTree, forge: Kind) -> Result<Vec<CiJob>> {
    let mut jobs = Vec::new();
    for path in &pipeline_files(tree, forge) {
        let Some(file) = CiFile::read(path, tree)? else { continue };
        let all = if forge == Kind::Github { &file.yaml["jobs"] } else { &file.yaml };
        for (name, job) in all.as_object().into_iter().flatten() {
            let offset = file.text.find(&format!("{name}:\n")).unwrap_or(0);
            let leaves_root = file.text.contains("working-directory:");
            let mut editor = Editor { file: &file, tree, forge, offset, leaves_root };
            jobs.push(match forge {
                Kind::Github => editor.github_job(name, job)?,
                Kind::Gitlab => editor.gitlab_job(name, job),
            });
        }
    }
    jobs.retain(|job| job.is_attached || !job.edits.is_empty());
    // Jobs of one name in two workflows would share their baseline.
    let categories: Vec<String> = jobs.iter().map(|job| job.category.clone()).collect();
    for job in &mut jobs {
        if categories.iter().filter(|other| **other == job.category).count() > 1 {
            job.category = category_word(&format!("{}-{}", job.name, paths::stem(&job.file)));
        }
    }
    Ok(jobs)
}

fn pipeline_files(tree: &SourceTree, forge: Kind) -> Vec<String> {
    let (folder, depth, main) = match forge {
        Kind::Github => (".github/workflows", 1, None),
        Kind::Gitlab => (".gitlab", usize::MAX, Some(GITLAB_PIPELINE.to_owned())),
    };
    let walk = WalkDir::new(tree.root().join(folder)).max_depth(depth).sort_by_file_name();
    let relative = |entry: DirEntry| {
        Some(paths::normalize(entry.path().strip_prefix(tree.root()).ok()?.to_str()?))
    };
    let is_projects = |path: &String| ![GITHUB_WORKFLOW, GITLAB_JOBS].contains(&path.as_str());
    let files = walk.into_iter().flatten().filter_map(relative).filter(is_projects);
    main.into_iter()
        .chain(files.filter(|path| path.ends_with(".yml") || path.ends_with(".yaml")))
        .collect()
}

impl CiJob {
    pub fn runs(&self, verifier: Option<VerifierChoice>) -> bool {
        self.is_attached
            || self.edits.iter().any(|edit| verifier.is_none_or(|named| named == edit.verifier))
    }
}

impl CiFile {
    /// None if it is missing, or is damaged and names no verifier.
    fn read(path: &str, tree: &SourceTree) -> Result<Option<Self>> {
        let Some(bytes) = tree.read(path) else { return Ok(None) };
        let text = decode(&bytes).replace("\r\n", "\n");
        let lower = text.to_ascii_lowercase();
        // A GitLab file with inputs has them in a first document.
        let yaml = match serde_saphyr::from_multiple::<Value>(&text) {
            Err(_) if !lower.contains("kani") && !lower.contains("cbmc") => return Ok(None),
            documents => documents.with_context(|| {
                format!("cannot read {path}, which may run your proofs; mend it, or pass --new-job")
            })?,
        };
        Ok(yaml.into_iter().next_back().map(|yaml| Self { path: path.to_owned(), text, yaml }))
    }
}

impl Editor<'_> {
    fn github_job(&mut self, name: &str, job: &Value) -> Result<CiJob> {
        let triggers = &self.file.yaml["on"];
        let has = |event: &str| texts(triggers).contains(&event) || triggers.get(event).is_some();
        let is_reusable = has("workflow_call");
        let is_missing = |event: &&str| !is_reusable && !has(event);
        let matrix = &job["strategy"]["matrix"];
        let is_ours =
            |step: &Value| step["uses"].as_str().is_some_and(|uses| uses.contains("proofwatch"));
        let is_attached = items(&job["steps"]).iter().any(is_ours);
        Ok(CiJob {
            file: self.file.path.clone(),
            name: name.to_owned(),
            category: category_word(name),
            leg: leg_of(matrix),
            has_matrix: !matrix.is_null(),
            missing_triggers: ["push", "pull_request"].into_iter().filter(is_missing).collect(),
            edits: if is_attached { Vec::new() } else { self.steps(&job["steps"], MAX_DEPTH)? },
            is_reusable,
            is_attached,
        })
    }

    fn steps(&mut self, steps: &Value, depth: usize) -> Result<Vec<CommandToWrap>> {
        let mut edits = Vec::new();
        for step in items(steps) {
            let uses = step["uses"].as_str().unwrap_or_default();
            if let Some(script) = step["run"].as_str() {
                edits.extend(self.script(script));
            } else if let Some(&(_, input, default, verifier)) =
                ACTIONS.iter().find(|(name, ..)| uses.contains(name))
            {
                let with = |key: &str| step["with"][key].as_str();
                let command = with(input).unwrap_or(default);
                let whole = format!("{command} {}", with("args").unwrap_or_default());
                if proof_commands(&whole, self.tree).is_empty() {
                    continue;
                }
                self.leaves_root |= with("proofs_dir").is_some();
                let place = self.next_line_with(uses).map(|(place, ..)| place);
                edits.push(match with(input) {
                    Some(command) => self.edit(command, verifier),
                    None => CommandToWrap {
                        place: place.unwrap_or_else(|| self.file.path.clone()),
                        old: None,
                        new: format!("{input}: {}{command}", self.wrapper("\"")),
                        verifier,
                    },
                });
            } else if let Some(folder) = uses.strip_prefix("./")
                && depth > 0
            {
                for name in ["action.yml", "action.yaml"] {
                    if let Some(file) = &CiFile::read(&paths::join(folder, name), self.tree)? {
                        let mut editor = Editor { file, offset: 0, leaves_root: true, ..*self };
                        edits.extend(editor.steps(&file.yaml["runs"]["steps"], depth - 1)?);
                    }
                }
            }
        }
        Ok(edits)
    }

    /// A job whose name starts with a dot only serves to be extended.
    fn gitlab_job(&mut self, name: &str, job: &Value) -> CiJob {
        let file = self.file;
        let parent = |job: &&Value| file.yaml.get(*texts(&job["extends"]).last()?);
        let lineage = || std::iter::successors(Some(job), parent).take(MAX_DEPTH);
        let inherited = |key: &str| lineage().find_map(|job| job.get(key));
        if name.starts_with('.') {
            return CiJob::default();
        }
        if job.get("script").is_none() {
            self.offset = 0;
        }
        let script = inherited("script").map(texts).unwrap_or_default().join("\n");
        let before = inherited("before_script").map(texts).unwrap_or_default().join("\n");
        self.leaves_root |= before.contains("cd ");
        let is_attached = script.contains("proofwatch");
        let has_matrix = inherited("parallel").is_some();
        // The legs' artifacts are unpacked into one folder.
        self.leaves_root |= has_matrix;
        let mut edits = if is_attached { Vec::new() } else { self.script(&script) };
        if has_matrix {
            for edit in &mut edits {
                edit.new = edit.new.replacen(RESULTS, &format!("{RESULTS}/$CI_JOB_NAME_SLUG"), 1);
            }
        }
        CiJob {
            file: file.path.clone(),
            name: name.to_owned(),
            category: category_word(name),
            edits,
            has_matrix,
            is_attached,
            ..CiJob::default()
        }
    }

    fn script(&mut self, script: &str) -> Vec<CommandToWrap> {
        self.leaves_root |= script.contains("cd ") || script.contains("pushd ");
        let commands = proof_commands(script, self.tree);
        commands.iter().map(|command| self.edit(command.text, command.verifier)).collect()
    }

    fn edit(&mut self, command: &str, verifier: VerifierChoice) -> CommandToWrap {
        let first_line = command.lines().next().unwrap_or_default();
        // YAML may fold a command over several lines, so that only its start is on one.
        let ends = first_line.rmatch_indices(' ').map(|(end, _)| &first_line[..end]);
        let found =
            [first_line].into_iter().chain(ends).find_map(|start| self.next_line_with(start));
        let (place, before, after) =
            found.unwrap_or_else(|| (self.file.path.clone(), String::new(), first_line.to_owned()));
        let quote = if before.matches('"').count() % 2 == 1 { "" } else { "\"" };
        let new = format!("{before}{}{after}", self.wrapper(quote));
        CommandToWrap { place, old: Some(before + &after), new, verifier }
    }

    /// The next line of code that has `words`: its place, and its text before and from them.
    fn next_line_with(&mut self, words: &str) -> Option<(String, String, String)> {
        let text = &self.file.text;
        let start_of_line = |at: usize| text[..at].rfind('\n').map_or(0, |end| end + 1);
        let is_code = |at: &usize| {
            let before = &text[start_of_line(*at)..*at];
            !["#", "name:", "echo "].iter().any(|sign| before.contains(sign))
                && !text[at + words.len()..].starts_with(" setup")
        };
        let at = text[self.offset..]
            .match_indices(words)
            .map(|(at, _)| self.offset + at)
            .find(is_code)?;
        self.offset = at + words.len();
        let place = format!("{}:{}", self.file.path, text[..at].matches('\n').count() + 1);
        let before = text[start_of_line(at)..at].trim_start();
        Some((place, before.to_owned(), text[at..].lines().next()?.to_owned()))
    }

    fn wrapper(&self, quote: &str) -> String {
        let (program, root) = match self.forge {
            Kind::Github => ("proofwatch", "$GITHUB_WORKSPACE"),
            Kind::Gitlab => ("$proofwatch", "$CI_PROJECT_DIR"),
        };
        if self.leaves_root {
            format!("{program} run --results {quote}{root}/{RESULTS}{quote} -- ")
        } else {
            format!("{program} run -- ")
        }
    }
}

/// What tells the legs of a matrix apart in a category: their values where a category can hold
/// them, since those outlast a new leg, and else their number.
fn leg_of(matrix: &Value) -> String {
    let all = matrix.as_object().into_iter().flatten();
    let axes: Vec<_> =
        all.filter(|(key, _)| !matches!(key.as_str(), "include" | "exclude")).collect();
    let is_plain = |value: &Value| {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        !value.is_null()
            && text == category_word(&text)
            && text.len() < MAX_PART_CHARS / axes.len().max(1)
    };
    let legs = items(&matrix["include"]);
    let keys: Vec<&String> = if axes.is_empty() {
        let tells_apart = |key: &&String| {
            let is_alone =
                |leg: &Value| legs.iter().filter(|other| other[*key] == leg[*key]).count() == 1;
            legs.iter().all(|leg| is_plain(&leg[*key]) && is_alone(leg))
        };
        let first = legs.first().and_then(Value::as_object);
        Vec::from_iter(first.and_then(|leg| leg.keys().find(tells_apart)))
    } else if axes
        .iter()
        .all(|(_, values)| values.as_array().is_some_and(|all| all.iter().all(is_plain)))
    {
        axes.iter().map(|(key, _)| *key).collect()
    } else {
        Vec::new()
    };
    if keys.is_empty() && !matrix.is_null() {
        return "-${{ strategy.job-index }}".to_owned();
    }
    keys.iter().map(|key| format!("-${{{{ matrix.{key} }}}}")).collect()
}

/// Puts a dash in place of each letter that a category may not have.
fn category_word(name: &str) -> String {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "._-".contains(letter);
    name.chars()
        .map(|letter| if is_allowed(letter) { letter } else { '-' })
        .take(MAX_PART_CHARS)
        .collect()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// One text, or those of a list and of the lists in it.
fn texts(value: &Value) -> Vec<&str> {
    value.as_str().into_iter().chain(items(value).iter().flat_map(texts)).collect()
}
