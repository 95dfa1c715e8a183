//! A small program with a GraphML witness, and what replaying it gives.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

use quick_xml::escape::escape;
use serde_json::Value;

use crate::support::Folder;

pub const REACH: &str = "G ! call(reach_error())";

/// Fails if the first input is 7 and the second 35.
pub const SUM: &str = "\
extern int __VERIFIER_nondet_int(void);
extern void reach_error(void);
int main(void) {
  int a = __VERIFIER_nondet_int();
  int b = __VERIFIER_nondet_int();
  if (a == 7 && b == 35)
    reach_error();
  return 0;
}
";

pub struct Edge(u32, Vec<(&'static str, String)>);

pub fn at(line: u32) -> Edge {
    Edge(line, Vec::new())
}

impl Edge {
    pub fn with(mut self, key: &'static str, value: &str) -> Self {
        self.1.push((key, value.to_owned()));
        self
    }

    pub fn assuming(self, assumption: &str) -> Self {
        self.with("assumption", assumption)
    }

    pub fn returning(self, function: &str, value: &str) -> Self {
        self.assuming(&format!("\\result == {value}")).with("assumption.resultfunction", function)
    }

    pub fn taking(self, outcome: bool) -> Self {
        self.with("control", &format!("condition-{outcome}"))
    }
}

pub fn graphml(formula: &str, edges: &[Edge]) -> String {
    let data = |key: &str, value: &str| format!(r#"<data key="{key}">{}</data>"#, escape(value));
    let mut text = r#"<graphml><graph edgedefault="directed">"#.to_owned();
    text += &data("witness-type", "violation_witness");
    text += &data("specification", &format!("CHECK( init(main()), LTL({formula}) )"));
    text += &data("programfile", "p.c");
    text += &format!(r#"<node id="n0">{}</node>"#, data("entry", "true"));
    for (index, Edge(line, facts)) in edges.iter().enumerate() {
        let target = index + 1;
        let flag = data("violation", &(target == edges.len()).to_string());
        text += &format!(
            r#"<node id="n{target}">{flag}</node><edge source="n{index}" target="n{target}">"#
        );
        text += &data("startline", &line.to_string());
        text.extend(facts.iter().map(|(key, value)| data(key, value)));
        text += "</edge>\n";
    }
    text + "</graph></graphml>"
}

/// A folder with `p.c` and `w.graphml`.
pub fn project(program: &str, formula: &str, edges: &[Edge]) -> Folder {
    let folder = Folder::new();
    folder.write("p.c", program).write("w.graphml", graphml(formula, edges));
    folder
}

pub fn sum(a: &str, b: &str) -> Folder {
    project(
        SUM,
        REACH,
        &[at(4).assuming(&format!("a == {a};")), at(5).assuming(&format!("b == {b};")), at(7)],
    )
}

pub struct Replayed(pub Value);

pub fn replay(folder: &Folder, flags: &str) -> Replayed {
    let fixed = ["w.graphml", "--out", "out"];
    Replayed::of(folder, &fixed.into_iter().chain(flags.split_whitespace()).collect::<Vec<_>>())
}

impl Replayed {
    pub fn of(folder: &Folder, arguments: &[&str]) -> Self {
        let outcome = folder.run_with(&[&["replay", "--json"], arguments].concat()).exits(0);
        Self(serde_json::from_str(&outcome.stdout).unwrap())
    }

    pub fn values(&self) -> Vec<&str> {
        self.0["inputs"]
            .as_array()
            .unwrap()
            .iter()
            .map(|input| input["value"].as_str().unwrap())
            .collect()
    }

    /// `result` is the reason if there is one, else the outcome.
    #[track_caller]
    pub fn is(self, result: &str, in_detail: &str) -> Self {
        let found = self.0["reason"].as_str().or(self.0["outcome"].as_str());
        assert_eq!(found, Some(result), "{:#}", self.0);
        assert_eq!(self.0["reason"].is_string(), self.0["outcome"] == "not-replayable");
        assert!(self.0["detail"].as_str().unwrap().contains(in_detail), "{:#}", self.0);
        self
    }
}
