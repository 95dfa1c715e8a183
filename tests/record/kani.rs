//! `run -- cargo kani`, with a script that answers as Kani's source says that Kani does.

use crate::support::{Folder, Outcome};

/// It proves `first`, and then does what the file `second` says.
const CARGO: &str = r#"
test "$1" = kani || exit 99
case "$*" in *--help*) echo "  --output-into-files"; exit ;; esac
echo "$*" >arguments
echo "Kani Rust Verifier 0.68.0 (cargo plugin)
Thread 0: Checking harness first...
Thread 1: Checking harness second..."
prove() {
  verdict=' ** 0 of 1 failed

VERIFICATION:- SUCCESSFUL
Verification Time: 0.5s'
  printf 'Thread %s: \nVERIFICATION RESULT:\n%s\n\n' "$1" "$verdict"
  case "$(cat arguments)" in *"-Z unstable-options --output-into-files"*)
    mkdir -p result_output_dir
    echo "
RESULTS:
Check 1: $2.assertion.1
	 - Status: SUCCESS
	 - Description: \"$2 holds\"
	 - Location: src/lib.rs:$3:5 in function $2


SUMMARY:
$verdict" >"result_output_dir/$2" ;;
  esac
}
prove 0 first 3
. ./second
"#;
const SOURCE: &str = "#[kani::proof]\nfn first() {\n    assert!(true);\n}\n\
    #[kani::proof]\nfn second() {\n    assert!(true);\n}\n";
const PROVES: &str =
    "prove 1 second 7; echo 'Complete - 2 successfully verified harnesses, 0 failures, 2 total.'";

fn project(second: &str) -> Folder {
    let folder = Folder::new();
    folder.install("cargo", CARGO).write("second", second);
    folder.write("Cargo.toml", "[package]\nname = \"demo\"\n").write("src/lib.rs", SOURCE);
    folder
}

#[test]
fn every_harness_gets_the_options_and_its_passing_checks_from_a_terse_job() {
    for task in ["", "--task all"] {
        let folder = project(PROVES);
        let command = "cargo kani -j --output-format terse -Z stubbing --cbmc-args --object-bits 9";
        let outcome = folder.record(&format!("{task} -- {command}")).exits(0);
        assert!(!outcome.stdout.contains("Check 1") && !folder.join("result_output_dir").exists());
        assert!(
            folder.read("arguments").ends_with("--output-into-files --cbmc-args --object-bits 9\n")
        );
        assert_eq!(folder.verdicts(), ["demo::first true", "demo::second true"]);
        for task in folder.checked_tasks() {
            assert_eq!(
                task["run"]["verifier"]["options"],
                "-Z stubbing --cbmc-args --object-bits 9"
            );
            assert!(task["run"]["checks"].is_object(), "{task}");
        }
    }
}

#[test]
fn a_time_limit_strikes_only_the_harness_that_was_not_finished() {
    let folder = project("sleep 600");
    folder.record("--timeout 2 -- cargo kani -j").exits(124);
    assert_eq!(folder.verdicts(), ["demo::first true", "demo::second unknown TIMEOUT"]);
}

#[test]
fn a_job_that_fails_after_its_harnesses_passed_is_not_green() {
    let folder = project(&format!("{PROVES}; exit 101"));
    folder.record("-- cargo kani").exits(101);
    assert_eq!(folder.verdicts()[2], "kani unknown error: cargo exits with 101");
}

#[test]
fn its_results_are_stale_once_the_crate_changes() {
    let folder = project(PROVES);
    folder.record("-- cargo kani").exits(0);
    folder.write("src/lib.rs", SOURCE.replace("true", "false"));
    assert_eq!(folder.verdicts()[0], "demo::first unknown a result older than src/lib.rs");
}

/// It notices `n <= 9`, and no other fault. It refuses to verify more than one harness of a copy.
const CARGO_FOR_MUTANTS: &str = r#"
case "$PWD $*" in
  *"/checkout kani -Z stubbing --harness check --exact --cbmc-args --z3") ;;
  */checkout\ *) echo "error: unexpected arguments: $*"; exit 2 ;;
esac
if grep -q 'n <= 9' src/lib.rs; then status=FAILURE failed=1 verdict=FAILED; else status=SUCCESS failed=0 verdict=SUCCESSFUL; fi
echo "Kani Rust Verifier 0.68.0 (cargo plugin)
Checking harness check...

RESULTS:
Check 1: check.assertion.1
	 - Status: $status
	 - Description: \"assertion failed: !is_digit(9)\"
	 - Location: src/lib.rs:6:5 in function check

SUMMARY:
 ** $failed of 1 failed

VERIFICATION:- $verdict
Verification Time: 0.5s"
exit $failed
"#;

#[test]
fn mutate_asks_kani_for_one_harness_at_a_time() {
    let folder = project("");
    let source = "fn is_digit(n: u8) -> bool {\n    n < 9\n}\n\
        #[kani::proof]\nfn check() {\n    assert!(!is_digit(9));\n}\n";
    folder.install("cargo", CARGO_FOR_MUTANTS).write("src/lib.rs", source);
    let command = "-- cargo kani -Z stubbing --cbmc-args --z3";
    folder.record(command).exits(0);
    let mut mutate = folder.command();
    let path = format!("{}:{}", folder.join("bin").display(), std::env::var("PATH").unwrap());
    mutate
        .env("PATH", path)
        .args(format!("mutate results --function is_digit {command}").split(' '));
    Outcome::of(&mut mutate).exits(0);
    assert_eq!(super::change_with_cbmc::mutants(&folder), ["n < 8: missed", "n <= 9: caught"]);
}
