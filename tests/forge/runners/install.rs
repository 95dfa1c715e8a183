//! The ways in which the Action gets a binary, other than a good download.

use super::{ROOT, serve_release, shell};
use crate::forge::fake::Fake;
use crate::forge::fake::github::GitHub;
use crate::forge::job::{Job, Run};

pub fn archive_path() -> String {
    let (version, processor) = (env!("CARGO_PKG_VERSION"), std::env::consts::ARCH);
    format!("/v{version}/proofwatch-{processor}-unknown-linux-musl.tar.gz")
}

/// Runs one step of the installer, with a `cargo` that installs a script.
fn step(job: &Job, step: &str, variables: &[(&str, &str)]) -> Run {
    let cargo = r#"#!/bin/sh
mkdir -p "$6/bin"; printf '#!/bin/sh\necho built from %s\n' "$4" >"$6/bin/proofwatch"; chmod +x "$6"/bin/*"#;
    job.write("tools/cargo", cargo);
    shell(job, "chmod +x tools/cargo");
    let mut command = job.command("bash");
    command
        .args([&format!("{ROOT}/templates/action/install.sh"), step])
        .env("PATH", format!("{}:/usr/bin:/bin", job.path("tools").display()))
        .env("RUNNER_OS", "Linux")
        .env("RUNNER_ARCH", if cfg!(target_arch = "aarch64") { "ARM64" } else { "X64" })
        .env("RUNNER_TEMP", job.path(""))
        .env("GITHUB_OUTPUT", job.path("outputs"))
        .envs(variables.iter().copied());
    Run::of(&mut command)
}

fn install(releases: &str, binary: &str) -> (Job, Run) {
    let job = Job::laptop();
    let run = step(&job, "find", &[("PROOFWATCH_RELEASES", releases), ("INPUT_BINARY", binary)]);
    (job, run)
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn a_missing_release_is_built_but_a_tampered_one_is_an_error() {
    let fake = Fake::<GitHub>::start();
    let releases = serve_release(&fake);
    let (job, run) = install(&format!("{releases}/none"), "");
    run.exits(0);
    let outputs = job.read("outputs").unwrap();
    let cache = outputs.lines().find_map(|line| line.strip_prefix("cache-path=")).unwrap();
    step(&job, "build", &[("CACHE_PATH", cache)]).exits(0).says("built from source");
    // The second time, the binary is where the cache would put it.
    step(&job, "build", &[("CACHE_PATH", cache)]).exits(0).says(&format!("built from {ROOT}"));
    assert_eq!(job.read("outputs").unwrap(), format!("{outputs}built=true\n"));

    fake.store(&archive_path(), b"tampered".to_vec());
    let (job, run) = install(&releases, "");
    run.exits(2).says("does not match its checksum");
    assert_eq!(job.read("outputs"), None);
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn the_users_own_binary_wins() {
    let releases = serve_release(&Fake::<GitHub>::start());
    let binary = env!("CARGO_BIN_EXE_proofwatch");
    let (job, run) = install(&releases, binary);
    run.exits(0);
    assert_eq!(job.read("outputs").unwrap(), format!("binary={binary}\n"));
    install(&releases, "./no-such-file").1.exits(2).says("does not name a program");
}
