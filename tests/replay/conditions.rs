//! What an unfinished run left unverified.

use insta::assert_snapshot;
use serde_json::Value;

use crate::replay::witness::{REACH, at, graphml};
use crate::support::Folder;

const PROGRAM: &str = "\
int main(void) {
  int level = read_level();
  log_value(level > 8);
  if (level > 8) {
    if (!ready)
      drain();
    if (open) stop();
  }
  while (level-- && open)
    pump();
}
";

const STATES: &str = r#"
STATE USEFIRST ARG0 :
    MATCH "" -> GOTO ARG1;
    TRUE -> GOTO __TRUE;
STATE USEFIRST ARG1 :
    MATCH "int level = read_level();" -> GOTO ARG2;
    TRUE -> GOTO ARG1;
STATE USEFIRST ARG2 :
    MATCH "[level > 8]" -> GOTO ARG3;
    MATCH "[!(level > 8)]" -> ASSUME {capacity < 100} GOTO __TRUE;
    TRUE -> GOTO __TRUE;
    MATCH "[never]" -> GOTO __FALSE;
STATE USEFIRST ARG3 :
    MATCH "[ready]" -> GOTO ARG4;
    MATCH "[!(ready)]" -> GOTO ARG3M1;
STATE USEFIRST ARG3M1 :
    MATCH "drain();" -> GOTO __FALSE;
STATE USEFIRST ARG4 :
    MATCH "[open]" -> GOTO ARG5;
    MATCH "[!(open)]" -> GOTO __TRUE;
    MATCH "again();" -> GOTO ARG2;
"#;

fn automaton(states: &str) -> String {
    format!(
        "// A comment.\nOBSERVER AUTOMATON AssumptionAutomaton\nLOCAL int branchingCount = 0;\n\
         INITIAL STATE ARG0;\nSTATE __TRUE :\n TRUE -> GOTO __TRUE;\n\
         STATE __FALSE :\n TRUE -> ASSUME {{false}} GOTO __FALSE;\n{states}\nEND AUTOMATON\n"
    )
}

fn project(states: &str) -> Folder {
    let folder = Folder::new();
    folder.write("p.c", PROGRAM).write("output/AssumptionAutomaton.txt", automaton(states));
    folder
}

fn unverified(folder: &Folder, out: &str) -> Value {
    folder.json(&format!("{out}/snapshot.json"))["tasks"][0]["unverified"].clone()
}

#[test]
fn each_way_is_a_shortest_path_on_the_lines_that_alone_have_its_text() {
    let folder = project(STATES);
    let outcome = folder.run("check output --out out").exits(0);
    assert_snapshot!(outcome.stdout + &folder.read("out/summary.md"));
    assert_eq!(folder.json("out/diff.json")["verdicts"]["unknown"], 1);
}

#[test]
fn a_change_is_reported_once_and_layout_or_state_numbers_are_none() {
    let folder = project(STATES);
    folder.run("check output --out base").exits(0);
    folder.write("p.c", format!("\n\n{PROGRAM}"));
    let respelt = STATES.replace("ARG4", "ARG77").replace("level > 8", "level>8");
    folder.write("output/AssumptionAutomaton.txt", automaton(&respelt));
    assert!(
        folder.run("check output --baseline base --out same").exits(0).stdout.contains("No change")
    );

    let other = STATES
        .replace("\"drain();\" -> GOTO __FALSE", "\"drain();\" -> GOTO __TRUE")
        .replace("< 100", "< 50");
    folder.write("output/AssumptionAutomaton.txt", automaton(&other));
    let outcome = folder.run("check output --baseline same --out head").exits(0);
    assert_snapshot!(outcome.stdout + &folder.read("head/summary.md"));
    assert!(
        folder.run("check output --baseline head --out next").exits(0).stdout.contains("No change")
    );
    assert!(
        folder.run("merge head --baseline head --out merged").exits(0).stdout.contains("No change")
    );
    assert_eq!(unverified(&folder, "merged"), unverified(&folder, "next"));
}

#[test]
fn a_bug_whose_task_now_gives_up_is_undecided() {
    let folder = project(STATES);
    folder.write("before/witness.graphml", graphml(REACH, &[at(6)]));
    folder.run("check before --out base").exits(1);
    folder.run("check output --baseline base --out head").exits(1);
    assert_eq!(folder.json("head/diff.json")["findings"][0]["reason"], "no-verdict");
    assert!(folder.read("head/summary.md").contains("Not verified: after"));
    folder.run("check before output --out both").exits(1);
    assert_eq!(folder.json("both/diff.json")["verdicts"]["unknown"], 0);
}

#[test]
fn all_or_nothing_may_be_verified() {
    for (states, extent) in [
        ("STATE USEFIRST ARG0 : TRUE -> GOTO __TRUE;", "nothing"),
        ("STATE USEALL ARG0 : TRUE -> GOTO __FALSE;", "everything"),
        ("", "everything"),
        (
            "STATE USEFIRST ARG0 : branchingCount == 5 -> GOTO __FALSE; MATCH \"pump();\" -> DO branchingCount = 0 GOTO __TRUE;",
            "part",
        ),
    ] {
        let folder = project(states);
        folder.run("check output --out out").exits(0);
        assert_eq!(unverified(&folder, "out")["extent"], extent, "{states}");
        assert_eq!(folder.json("out/diff.json")["verdicts"]["true"], 0);
    }
}

#[test]
fn benchexecs_task_gets_the_automaton_in_its_folder() {
    let folder = Folder::new();
    let run = r#"<run name="p.c" files="[p.c]" properties="unreach-call"><column title="status" value="TIMEOUT"/></run>"#;
    folder.write("p.c", PROGRAM).write("twin.c", PROGRAM);
    folder.write(
        "r/b.results.ci.xml",
        format!(r#"<result benchmarkname="b" name="ci" tool="T">{run}</result>"#),
    );
    folder.write("r/b.files/ci/p.c/output/AssumptionAutomaton.txt", automaton(STATES));
    folder.run("check r --out out").exits(0);
    assert_eq!(folder.json("out/diff.json")["verdicts"]["unknown"], 1);
    assert_eq!(unverified(&folder, "out")["ways"][0]["steps"][0]["line"], 4);
}

#[test]
fn a_huge_automaton_gives_a_short_list() {
    let state = |n| {
        format!(
            "STATE USEFIRST ARG{n} : MATCH \"[i < {n}]\" -> GOTO ARG{}; MATCH \"[!(i < {n})]\" -> GOTO __FALSE;\n",
            n + 1
        )
    };
    let folder = project(&(0..5000).map(state).collect::<String>());
    folder.run("check output --out out").exits(0);
    assert_eq!(unverified(&folder, "out")["omitted"], 4951);
    assert!(folder.read("out/summary.md").contains("4993 more paths"));
}

#[test]
fn its_text_stays_text() {
    let folder = project(&STATES.replace("[ready]", r#"[a` <img src=x> \"\n# @all]"#));
    folder.run("check output --out out").exits(0);
    assert!(folder.read("out/summary.md").contains("`` a` <img src=x> \" # @all ``"));
}

#[test]
fn a_damaged_automaton_is_a_problem() {
    let folder = project(STATES);
    let whole = automaton(STATES);
    for length in (0..whole.len() - "END AUTOMATON\n".len()).step_by(41) {
        folder.write("output/AssumptionAutomaton.txt", &whole[..length]);
        folder.run("check output").refuses(&["AssumptionAutomaton.txt", "run the verifier again"]);
    }
}
