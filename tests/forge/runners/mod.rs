//! The real action.yml and GitLab files, run by local stand-ins for the two CI systems. The
//! pipelines are those of the manual. These tests need `tests/rigs/run`, and so are ignored.

mod act;
mod gitlab_ci_local;
mod install;

use std::fs;
use std::path::Path;

use crate::forge::fake::{Fake, Forge};
use crate::forge::job::{Job, Run};
use crate::forge::project::{Revision, check_out};
use crate::inputs::kani;
use crate::inputs::results::sample;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// The stand-in for Kani says what it was given, and whose tokens it could read.
const TELLS_CALL: &str =
    r#"echo "called with [$*] and tokens [${PROOFWATCH_TOKEN:+ours}${CI_JOB_TOKEN:+job}]""#;

/// Serves the packaged binary as a release, and returns the value for `PROOFWATCH_RELEASES`.
fn serve_release<F: Forge>(fake: &Fake<F>) -> String {
    let folder = std::env::var("RIG_RELEASE").expect("start this test with tests/rigs/run");
    let mut url = String::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let path = format!("/v{}/{}", env!("CARGO_PKG_VERSION"), entry.file_name().display());
        url = fake.store(&path, fs::read(entry.path()).unwrap());
    }
    url
}

fn shell(job: &Job, script: &str) -> String {
    Run::of(job.command("bash").args(["-ec", script])).exits(0).stdout.trim().to_owned()
}

/// A git repository with the project and the `verify.sh` of the recipes.
fn repository(revision: Revision) -> Job {
    let job = Job::laptop();
    check_out(&job, revision);
    let script = r#"case $2 in all) part= ;; quick) part=2 ;; *) part=$2 ;; esac
cp -R "verified/$part" "$1""#;
    job.write("verify.sh", format!("#!/bin/sh\n{script}\n"));
    shell(
        &job,
        "chmod +x verify.sh
         git init -q -b main
         git config user.name test
         git config user.email test@example.invalid
         git remote add origin http://127.0.0.1/acme/widget.git",
    );
    job
}

/// Runs `proofwatch init`, and fills in its script as a user would.
fn init(project: &Job, forge: &str) {
    project.run(&["init", "other", "--forge", forge]).exits(0);
    let script = project.read("proofwatch-verify.sh").unwrap();
    let (filled, _) = script.split_once("fail \"Replace this line").unwrap();
    project.write("proofwatch-verify.sh", format!("{filled}cp -R verified/. verifier-results\n"));
}

/// Gives the project a crate, and a `tools/cargo` that prints `log` and exits as Kani would.
fn play_kani(project: &Job, log: &str) {
    project.write("Cargo.toml", "[package]\nname = \"middle\"\n");
    project.write("src/lib.rs", sample("kani/lib.rs"));
    let status = i32::from(log.contains("FAILED"));
    project.write(
        "tools/cargo",
        format!("#!/bin/sh\n{TELLS_CALL}\ncat <<'END'\n{log}END\nexit {status}\n"),
    );
    shell(project, "chmod +x tools/cargo");
}

/// Gives the project a second crate, which no edit of the first affects.
fn add_crate(project: &Job) {
    project.write("other/Cargo.toml", "[package]\nname = \"other\"\n");
    project.write("other/src/lib.rs", "#[kani::proof]\nfn idle() {}\n");
    let log = kani::passing()
        + "Checking harness idle...\n ** 0 of 1 failed\nVERIFICATION:- SUCCESSFUL\n";
    play_kani(project, &log);
}

/// Commits everything, and returns the commit.
fn commit(job: &Job) -> String {
    shell(
        job,
        "git add -A
         git commit -q --allow-empty -m change
         git update-ref refs/remotes/origin/main HEAD
         git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main
         git rev-parse HEAD",
    )
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}
