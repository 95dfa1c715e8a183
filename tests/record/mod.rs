//! `proofwatch run`. Only `with_cbmc` meets a real verifier; the others have scripts in its place.

mod affected_with_cbmc;
mod build;
mod change_with_cbmc;
mod kani;
mod task;
mod with_cbmc;

use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::{Folder, Outcome};

/// Notes its arguments in `calls`, and proves any file but one with `BUG` in it.
const CBMC: &str = r#"
echo "$*" >>"$(dirname "$0")/../calls"
case "$*" in *--show-* | *--cover*) exit 0 ;; *slow*) echo $$ >pid~; mv pid~ pid; exec sleep 600 ;; esac
if grep -q BUG "$1"; then status=FAILURE verdict=FAILED code=10; else status=SUCCESS verdict=SUCCESSFUL code=0; fi
echo "CBMC version 6.6.0 (cbmc-6.6.0) 64-bit x86_64 linux

** Results:
$1 function main
[main.assertion.1] line 1 assertion 1: $status

** $((code / 10)) of 1 failed (1 iterations)
VERIFICATION $verdict"
echo "a remark" >&2
exit $code
"#;
const PROGRAM: &str = "int main(void) { assert(1); }\n";

fn with_fake_cbmc() -> Folder {
    let folder = Folder::new();
    folder.install("cbmc", CBMC).write("a.c", PROGRAM);
    folder
}

impl Folder {
    fn install(&self, program: &str, script: &str) -> &Self {
        // A file that this process had open for writing could be busy, if another test forked then.
        let (source, path) = (format!("bin/{program}.sh"), self.join(&format!("bin/{program}")));
        self.write(&source, format!("#!/bin/sh\n{script}"));
        assert!(Command::new("cp").arg(self.join(&source)).arg(&path).status().unwrap().success());
        std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
        self
    }

    /// `proofwatch run` with `words`, which are quoted as for a shell.
    fn recorder(&self, words: &str) -> Command {
        let mut command = self.command();
        let path = format!("{}:{}", self.join("bin").display(), std::env::var("PATH").unwrap());
        command.env("PATH", path).args(["run", "--results", "results"]);
        command.args(shlex::split(words).unwrap());
        command
    }

    fn record(&self, words: &str) -> Outcome {
        Outcome::of(&mut self.recorder(words))
    }

    /// Checks the results on their own, and gives each task's name, verdict and status.
    fn verdicts(&self) -> Vec<String> {
        let describe = |task: &Value| {
            let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
            let parts = [&task["key"]["name"], &task["run"]["verdict"], &task["run"]["status"]];
            parts.map(text).join(" ").trim().to_owned()
        };
        self.checked_tasks().iter().map(describe).collect()
    }

    fn checked_tasks(&self) -> Vec<Value> {
        let outcome = self.run("check results --out alone");
        assert!(outcome.code < 2, "{}", outcome.stderr);
        self.json("alone/snapshot.json")["tasks"].as_array().unwrap().clone()
    }

    /// Waits for a script to write the id of its process to `pid`.
    fn started_process(&self) -> String {
        wait_until(|| self.join("pid").exists());
        self.read("pid").trim().to_owned()
    }
}

fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "waited in vain");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn signal(name: &str, process: impl std::fmt::Display) -> bool {
    let script = format!("kill -{name} {process} 2>/dev/null");
    Command::new("sh").args(["-c", &script]).status().unwrap().success()
}
