//! `proofwatch init`. The rigs lint and run the workflows that it writes.

use regex::Regex;

use crate::forge::job::Job;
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
    use std::os::unix::fs::PermissionsExt;

    use crate::forge::job::Run;

    let job = checkout();
    job.run(&["init", "esbmc"]).exits(0);
    let verify = |path: &str| Run::of(job.command("/bin/sh").arg(SCRIPT).env("PATH", path));
    verify("nowhere").exits(2).says("esbmc is not installed");

    job.write("tools/esbmc", "#!/bin/sh\necho \"$1\"\nexit 1\n");
    std::fs::set_permissions(job.path("tools/esbmc"), PermissionsExt::from_mode(0o755)).unwrap();
    let own_folder = std::path::Path::new(env!("CARGO_BIN_EXE_proofwatch")).parent().unwrap();
    let path = format!("tools:{}:{}", own_folder.display(), std::env::var("PATH").unwrap());
    verify(&path).exits(2).says("No file matches proofs/*.c");

    job.write("proofs/a b.c", "");
    job.write("verifier-results/stale.graphml", "");
    verify(&path).exits(0);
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
