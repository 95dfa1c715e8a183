//! A small task for the tables of tests, written as sources with what a verifier would say of them.

use std::collections::BTreeSet;

use super::{Runs, ScopeDiff};
use crate::compare::code_change::CodeChange;
use crate::model::check::CheckClass;
use crate::model::scope::{Reach, Scope};
use crate::model::scope_change::ScopeChange;
use crate::model::task::Verifier;
use crate::source::SourceTree;
use crate::source::scope::{self, Evidence, KnownScopes};

pub const CODE: &str = "\
#define CAPACITY 8
struct buffer { int *items; unsigned size; };
int valid(struct buffer *b) { return b->items != 0 && b->size <= CAPACITY; }
int scale(int x) {
  return x * 2; // overflow
}
int get(struct buffer *b, unsigned i) {
  if (i >= b->size) // pointer
    return -1;
  return scale(b->items[i]); // pointer
}
";

pub const HARNESS: &str = "\
#include \"../src/buffer.c\"
void harness(void) {
  struct buffer b;
  unsigned i;
  __CPROVER_assume(valid(&b));
  __CPROVER_assume(i < 100);
  int r = get(&b, i);
  assert(r >= -1 && r < 50); // assertion
}
";

/// A comment such as `// pointer` stands for a check on its line, and `// unreached` for coverage.
#[derive(Clone)]
pub struct Task {
    pub files: Vec<(String, String)>,
    pub options: String,
    pub version: String,
    pub has_coverage: bool,
    pub proved_contract: Option<&'static str>,
    pub adjust: fn(&mut Scope),
}

impl Task {
    pub fn new() -> Self {
        let (options, version) = ("cbmc".to_owned(), "6.6.0".to_owned());
        Self {
            files: Vec::new(),
            options,
            version,
            has_coverage: false,
            proved_contract: None,
            adjust: |_| {},
        }
        .with_file("src/buffer.c", CODE)
        .with_file("proofs/get_harness.c", HARNESS)
    }

    /// A crate with the harness `check`, whose body is `harness`.
    pub fn in_rust(code: &str, harness: &str) -> Self {
        let library = format!("{code}\n#[kani::proof]\nfn check() {{\n{harness}\n}}\n");
        Self { files: Vec::new(), ..Self::new() }
            .with_file("Cargo.toml", "[package]\nname = \"sample\"\n")
            .with_file("src/lib.rs", &library)
    }

    pub fn covered() -> Self {
        Self { has_coverage: true, ..Self::new() }
    }

    pub fn with_file(mut self, path: &str, text: &str) -> Self {
        self.files.retain(|(other, _)| other != path);
        self.files.push((path.to_owned(), text.to_owned()));
        self
    }

    /// Makes each replacement in all files.
    pub fn edited(&self, edits: &[(&str, &str)]) -> Self {
        let mut task = self.clone();
        for (from, to) in edits {
            assert!(task.files.iter().any(|(_, text)| text.contains(from)), "no `{from}`");
            task.files.iter_mut().for_each(|(_, text)| *text = text.replace(from, to));
        }
        task
    }

    fn read<T>(&self, visit: impl FnOnce(Scope, &SourceTree) -> T) -> T {
        let folder = tempfile::tempdir().unwrap();
        let mut evidence = Evidence { lists_checks: true, ..Evidence::default() };
        (evidence.premises.has_coverage, evidence.build.is_recorded) = (self.has_coverage, true);
        evidence.premises.proved_contracts.extend(self.proved_contract.map(str::to_owned));
        let mut classes = Vec::new();
        for (path, text) in &self.files {
            std::fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
            std::fs::write(folder.path().join(path), text).unwrap();
            if path.ends_with(".rs") {
                evidence.build.harness = Some("check".to_owned());
            }
            let lines = evidence.lines.entry(path.clone()).or_default();
            for (text, number) in text.lines().zip(1..) {
                let remark = text.split_once("// ").map_or("", |(_, remark)| remark);
                let is_named = |class: &CheckClass| {
                    remark.split(' ').any(|word| word.eq_ignore_ascii_case(&format!("{class:?}")))
                };
                for class in CheckClass::ALL.into_iter().filter(is_named) {
                    lines.entry(number).or_default().checks.insert(class, 1);
                    classes.push(class);
                }
                if self.has_coverage && text.starts_with(' ') && !remark.contains("absent") {
                    lines.entry(number).or_default().reach = if remark.contains("unreached") {
                        Reach::Unreached
                    } else {
                        Reach::Reached
                    };
                }
            }
        }
        let tree = SourceTree::open(folder.path()).unwrap();
        let classes = Some(classes.into_iter().collect());
        let mut scope =
            Scope { classes, ..scope::read(&mut evidence, &tree, &KnownScopes::default()) };
        (self.adjust)(&mut scope);
        visit(scope, &tree)
    }

    pub fn compare<T>(
        &self,
        new: &Self,
        visit: impl FnOnce(&ScopeDiff<'_>, &CodeChange) -> T,
    ) -> T {
        let verifier = |task: &Self| Verifier {
            name: "CBMC".to_owned(),
            version: task.version.clone(),
            options: task.options.clone(),
        };
        let (old_verifier, new_verifier) = (verifier(self), verifier(new));
        let proved_contracts = &BTreeSet::new();
        let runs = Runs { old_verifier, new_verifier, was_proved: true, proved_contracts };
        let old = self.read(|scope, _| scope);
        new.read(|new, tree| {
            let code = CodeChange::new([&old].into_iter(), [&new].into_iter(), tree);
            visit(&ScopeDiff::new(&old, &new, &code, runs), &code)
        })
    }

    /// The kinds of change from this task to the `new` one, such as `AssumesMore ReachLost`.
    pub fn changes_to(&self, new: &Self) -> String {
        self.compare(new, |diff, _| kinds(&diff.changes))
    }

    /// Each row has some edits, and the kinds of change that they must give.
    pub fn assert_table(&self, rows: &[(&[(&str, &str)], &str)]) {
        let wrong = rows.iter().filter_map(|(edits, expected)| {
            let found = self.changes_to(&self.edited(edits));
            (found != *expected).then(|| format!("{edits:?} gives `{found}`, not `{expected}`"))
        });
        let wrong: Vec<String> = wrong.collect();
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }
}

pub fn kinds(changes: &[ScopeChange]) -> String {
    let kind = |change| format!("{change:?}").split(' ').next().unwrap().to_owned();
    let mut kinds: Vec<String> = changes.iter().map(kind).collect();
    kinds.dedup();
    kinds.join(" ")
}
