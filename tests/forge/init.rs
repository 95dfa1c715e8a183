//! `proofwatch init`. The rigs lint and run the workflows that it writes.

use regex::Regex;

use crate::forge::job::Job;
#[cfg(unix)]
use crate::forge::job::Run;
use crate::forge::project::{Revision, check_out};

const WORKFLOW: &str = ".github/workflows/proofwatch.yml";
const SCRIPT: &str = "proofwatch-verify.sh";

/// The least that git accepts as a repository.
fn checkout() -> Job {
    let job = Job::laptop();
    job.write(".git/HEAD", "ref: refs/heads/topic\n");
    job.write(".git/objects/.keep", "");
    job.write(".git/refs/.keep", "");
    job
}

/// What `init` said and wrote, without the address and version that a release changes.
fn transcript(job: &Job, arguments: &[&str]) -> String {
    let said = job.run(arguments).exits(0).stdout;
    let written = said.lines().filter_map(|line| line.strip_prefix("Wrote "));
    let files = written.filter(|name| *name != "proofwatch.toml");
    let files: String =
        files.map(|name| format!("\n==> {name}\n{}", job.read(name).unwrap())).collect();
    let name = env!("CARGO_PKG_REPOSITORY").trim_start_matches("https://github.com/");
    (said + &files)
        .replace(name, "OWNER/NAME")
        .replace(concat!("v", env!("CARGO_PKG_VERSION")), "vVERSION")
}

#[test]
fn cbmc_on_github() {
    insta::assert_snapshot!(transcript(&checkout(), &["init", "CBMC"]));
}

#[test]
fn benchexec_beside_a_gitlab_pipeline() {
    let job = checkout();
    job.write(".gitlab-ci.yml", "build:\n  script: make\n");
    insta::assert_snapshot!(transcript(&job, &["init", "benchexec"]));
}

#[test]
fn overwrites_nothing() {
    let job = checkout();
    let names = ["proofwatch.toml", SCRIPT, WORKFLOW, ".gitlab/proofwatch.yml", ".gitlab-ci.yml"];
    names.iter().for_each(|name| job.write(name, "mine"));
    for forge in ["--forge=github", "--forge=gitlab"] {
        let run = job.run(&["init", "esbmc", forge]).exits(0).says("Left proofwatch.toml alone");
        assert!(!run.stdout.contains("Wrote"), "{}", run.stdout);
    }
    assert_eq!(names.map(|name| job.read(name).unwrap()), ["mine"; 5]);
}

#[cfg(unix)]
#[test]
fn does_not_write_through_a_broken_link() {
    let job = checkout();
    std::os::unix::fs::symlink("elsewhere", job.path("proofwatch.toml")).unwrap();
    job.run(&["init", "cbmc"]).exits(0).says("Left proofwatch.toml alone");
    assert_eq!(job.read("elsewhere"), None);
}

#[test]
fn takes_the_forge_and_the_default_branch_from_the_remote() {
    let job = checkout();
    if job.command("git").arg("--version").output().is_err() {
        return;
    }
    job.write(".git/config", "[remote \"origin\"]\nurl = git@gitlab.example.org:acme/widget\n");
    job.write(".git/refs/remotes/origin/HEAD", "ref: refs/remotes/origin/dev/1,2\n");
    job.run(&["init", "other"]).exits(0).says("Wrote .gitlab-ci.yml");
    job.run(&["init", "other", "--forge=github"]).exits(0);
    assert!(job.read(WORKFLOW).unwrap().contains(r#"branches: ["dev/1,2"]"#));
}

#[test]
fn mistakes_are_explained() {
    let job = checkout();
    job.run(&["init", "klee"]).exits(2).says("cbmc, kani, cpachecker, esbmc, benchexec, other");
    job.run(&["init", "cbmc", "--source-root=nowhere"]).exits(2).says("nowhere is not a folder");
    job.write(".github", "a file");
    job.run(&["init", "cbmc"]).exits(2).says("cannot write").says("proofwatch.yml");
}

#[test]
fn the_configuration_loads_as_written_and_with_every_key_set() {
    let job = checkout();
    check_out(&job, Revision::Base);
    job.run(&["init", "cbmc"]).exits(0);
    job.run(&["check", "verified"]).exits(1);

    let written = job.read("proofwatch.toml").unwrap();
    job.write("proofwatch.toml", written.replace("\n# ", "\n"));
    job.write("summary.md.j2", "mine");
    job.run(&["check", "verified"]).exits(1);
    assert_eq!(job.read("proofwatch-out/summary.md").unwrap(), "mine\n");
}

/// The error for an unknown key lists the known ones.
#[test]
fn the_configuration_shows_every_key() {
    let job = checkout();
    job.run(&["init", "cbmc"]).exits(0);
    let written = job.read("proofwatch.toml").unwrap();
    let tables = written.lines().filter_map(|line| line.strip_prefix("# "));
    for table in tables.filter(|line| line.starts_with('[')).chain([""]) {
        job.write("proofwatch.toml", format!("{table}\nunheard-of = 1\n"));
        let error = job.run(&["check", "."]).exits(2).stderr;
        let (_, known) = error.split_once("`unheard-of`, expected").expect(&error);
        for key in known.split('`').skip(1).step_by(2) {
            let shown = Regex::new(&format!(r"(?m)^(# )?(\[{key}[\].]|{key} =)")).unwrap();
            assert!(shown.is_match(&written), "add {key} to templates/init/proofwatch.toml");
        }
    }
}

#[cfg(unix)]
#[test]
fn the_script_says_what_is_missing_and_survives_a_bug() {
    let job = checkout();
    job.run(&["init", "esbmc"]).exits(0);
    Run::of(job.command("/bin/sh").arg(SCRIPT).env("PATH", "nowhere"))
        .exits(2)
        .says("esbmc is not installed");

    job.write_program("tools/esbmc", "echo \"$1\"; exit 1");
    run_script(&job).exits(2).says("No file matches proofs/*.c");

    job.write("proofs/a b.c", "");
    job.write("verifier-results/stale.graphml", "");
    run_script(&job).exits(0);
    assert_eq!(job.read("verifier-results/proofs/a b/esbmc.log").unwrap(), "proofs/a b.c\n");
    assert_eq!(job.read("verifier-results/stale.graphml"), None);
}

#[test]
fn a_loose_harness_gets_its_entry_its_sources_and_its_include_folders() {
    let job = checkout();
    job.write("include/lib/api.h", "int parse(int);\n");
    job.write("src/parse.c", "#include \"lib/api.h\"\nint parse(int n) { return scale(n); }\n");
    job.write("src/my scale.c", "int scale(int n) { return 2 * n; }\n");
    job.write("src/unused.c", "int unused(void) { return 0; }\n");
    job.write("proofs/parse_harness.c", "void parse_harness(void) { int n; parse(n); }\n");
    job.write("proofs/scale_harness.c", "int main(void) { int n; return scale(n); }\n");
    job.write("-x_harness.c", "int any(void) { int n; return n; }\nvoid prove(void) { any(); }\n");
    job.run(&["init"]).exits(0).says("Check each harness's files");
    let script = job.read(SCRIPT).unwrap();
    assert_eq!(
        script.lines().filter(|line| line.starts_with("verify ")).collect::<Vec<_>>(),
        [
            "verify -x_harness ./-x_harness.c --function prove",
            "verify proofs/parse_harness proofs/parse_harness.c 'src/my scale.c' src/parse.c -I include --function parse_harness",
            "verify proofs/scale_harness proofs/scale_harness.c 'src/my scale.c'",
        ]
    );
}

/// The lines that `init` asks to have changed, without their indentation.
fn asked_for(job: &Job) -> Vec<String> {
    let said = job.run(&["init"]).exits(0).stdout;
    let is_edit = |line: &&str| {
        ["new: ", ".git", "category: ", "Run the"].iter().any(|start| line.starts_with(start))
    };
    said.lines().map(str::trim).filter(is_edit).map(str::to_owned).collect()
}

#[test]
fn a_job_that_runs_the_proofs_is_kept_and_no_other_is_written() {
    let workflow = "\
on: [push]
jobs:
  build:
    steps:
      - uses: model-checking/kani-github-action@v1
        with: {args: --only-codegen}
  kani:
    strategy:
      matrix:
        crate: [ring, tool]
    steps:
      - name: cargo kani
        run: cargo install kani-verifier && cargo kani setup
      - run: >-
          cargo kani
          -p ${{ matrix.crate }}
  older:
    steps:
      - uses: model-checking/kani-github-action@v1.1
        with: {kani-version: 0.62.0}
      - uses: ./.github/actions/prove
";
    let job = checkout();
    job.write(".github/workflows/ci.yml", workflow.replace('\n', "\r\n"));
    job.write(".github/actions/prove/action.yml", "runs:\n  steps:\n    - run: \"make cbmc\"\n");
    let trigger = "Run the workflow on `pull_request` too, or no pull request gets a comment.";
    assert_eq!(
        asked_for(&job),
        [
            ".github/workflows/ci.yml:15",
            "new: proofwatch run -- cargo kani",
            "category: kani-${{ matrix.crate }}",
            trigger,
            ".github/workflows/ci.yml:19, under `with:`",
            "new: command: proofwatch run -- cargo kani",
            ".github/actions/prove/action.yml:3",
            "new: - run: \"proofwatch run --results $GITHUB_WORKSPACE/verifier-results -- make cbmc\"",
            "category: older",
            trigger,
        ]
    );
    assert_eq!([WORKFLOW, SCRIPT].map(|name| job.read(name)), [None, None]);
    job.run(&["init", "kani", "--new-job"]).exits(0).says(&format!("Wrote {WORKFLOW}"));
    job.write(".github/workflows/ci.yml", job.read(WORKFLOW).unwrap());
    job.run(&["init"]).exits(0).says("ci.yml uses proofwatch already");

    job.write(".github/workflows/ci.yml", "jobs: [kani");
    job.run(&["init"]).exits(2).says("cannot read .github/workflows/ci.yml").says("--new-job");
}

#[test]
fn a_gitlab_job_is_joined_through_the_job_that_it_extends() {
    let pipeline = "\
.setup:
  script: [apt-get install cbmc]
.prove:
  script:
    - !reference [.setup, script]
    - cd proofs && ./run-cbmc-proofs.py -j 4
proofs:
  extends: .prove
lint:
  script: make lint
";
    let job = checkout();
    job.write(".gitlab-ci.yml", pipeline);
    insta::assert_snapshot!(transcript(&job, &["init"]));
}

#[cfg(unix)]
#[test]
fn kani_runs_in_each_crate_with_the_flags_that_its_harnesses_need() {
    let job = checkout();
    let write_crate = |folder: &str, source: &str| {
        job.write(&format!("{folder}/Cargo.toml"), "[package]\nname = 'a'\n");
        job.write(&format!("{folder}/src/lib.rs"), source);
    };
    job.write("Cargo.toml", "[workspace]\n");
    write_crate(
        "src/my ring",
        "#[cfg(test)]\nmod tests { #[kani::proof] #[kani::stub(a, b)] fn h() {} }",
    );
    write_crate("tool", "// kani::loop_invariant\nfn main() {}");
    job.run(&["init"]).exits(0);
    write_crate("later", "#[kani::proof] fn h() {}");
    for tool in ["cargo", "cargo-kani"] {
        job.write_program(&format!("tools/{tool}"), "echo \"$*\"; exit 1");
    }
    run_script(&job).exits(0);
    let logs = ["src/my ring", "later", "tool", "."];
    let flags = "-Z stubbing -Z unstable-options --harness-timeout 15m\n";
    assert_eq!(
        logs.map(|folder| job.read(&format!("verifier-results/{folder}/kani.log"))),
        [Some(format!("kani --tests {flags}")), Some(format!("kani {flags}")), None, None]
    );
}

#[cfg(unix)]
#[test]
fn a_harness_that_is_added_later_is_verified_too() {
    let job = checkout();
    job.write("a_harness.c", "int main(void) {}\n");
    job.run(&["init", "esbmc"]).exits(0);
    job.write("b/new harness.c", "void prove(void) {}\n");
    job.write_program("tools/esbmc", "echo \"$*\"");
    run_script(&job).exits(0);
    let log = job.read("verifier-results/b/new harness/esbmc.log").unwrap();
    assert!(log.starts_with("b/new harness.c --function prove"), "{log}");
}

#[cfg(unix)]
impl Job {
    fn write_program(&self, name: &str, script: &str) {
        use std::os::unix::fs::PermissionsExt;

        self.write(name, format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(self.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
}

/// Runs the script with the programs in `tools`.
#[cfg(unix)]
fn run_script(job: &Job) -> Run {
    let path = format!("{}:{}", job.path("tools").display(), std::env::var("PATH").unwrap());
    let mut command = job.command("/bin/sh");
    command.arg(SCRIPT).env("PATH", path);
    Run::of(command.env("PROOFWATCH_BINARY", env!("CARGO_BIN_EXE_proofwatch")))
}
