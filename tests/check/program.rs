//! Random C programs in which every assertion can fail, and a verifier for them.

use std::collections::BTreeMap;

use proptest::prelude::*;

use crate::check::project::{data, graphml};
use crate::support::Folder;

const FUNCTIONS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Assign(u8),
    Loop(u8),
    Assert(u8),
    Call(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Statement {
    /// Stays the same through edits, and names the witnesses.
    pub id: usize,
    pub kind: Kind,
}

/// Function 0 is `main`. A function calls only later ones.
#[derive(Clone, Debug)]
pub struct Program(pub Vec<Vec<Statement>>);

/// All that may change without a change in behaviour.
#[derive(Clone, Debug)]
pub struct Style {
    blank_lines: usize,
    has_comments: bool,
    is_tight: bool,
    order: Vec<usize>,
    local: &'static str,
    prefix: &'static str,
    file: &'static str,
    checkout: &'static str,
    rounds: usize,
    states_calls: bool,
    is_reversed: bool,
}

pub fn programs() -> impl Strategy<Value = Program> {
    let body = |function: usize| {
        let statement = (0..4, 0..3u8, function + 1..=FUNCTIONS).prop_map(|choice| match choice {
            (0, number, _) => Kind::Assert(number),
            (1, number, _) => Kind::Loop(number),
            (2, _, callee) if callee < FUNCTIONS => Kind::Call(callee),
            (_, number, _) => Kind::Assign(number),
        });
        prop::collection::vec(statement, 1..6)
    };
    (0..FUNCTIONS).map(body).collect::<Vec<_>>().prop_map(|mut bodies| {
        bodies[0].push(Kind::Call(1));
        bodies[1].push(Kind::Assert(0));
        let mut ids = 0..;
        let mut number = |kind| Statement { id: ids.next().unwrap(), kind };
        Program(
            bodies.into_iter().map(|body| body.into_iter().map(&mut number).collect()).collect(),
        )
    })
}

prop_compose! {
    pub fn styles()(
        (blank_lines, rounds) in (0..3usize, 0..4usize),
        [has_comments, is_tight, states_calls, is_reversed] in any::<[bool; 4]>(),
        order in Just((0..FUNCTIONS).collect::<Vec<_>>()).prop_shuffle(),
        local in prop::sample::select(&["n", "level"][..]),
        prefix in prop::sample::select(&["step", "stage"][..]),
        file in prop::sample::select(&["a.c", "lib/a.c", "core.c"][..]),
        checkout in prop::sample::select(&["", "/ci/1/", "/home/build/"][..]),
    ) -> Style {
        Style { blank_lines, has_comments, is_tight, order, local, prefix, file, checkout, rounds, states_calls, is_reversed }
    }
}

/// The lines of statements by id, and of each function's head and end.
#[derive(Default)]
struct Lines {
    statements: BTreeMap<usize, usize>,
    functions: BTreeMap<usize, (usize, usize)>,
}

struct Verifier<'a> {
    program: &'a Program,
    style: &'a Style,
    lines: Lines,
    edges: Vec<String>,
    witnesses: Vec<(String, Vec<String>)>,
}

impl Style {
    fn name(&self, function: usize) -> String {
        if function == 0 { "main".to_owned() } else { format!("{}{function}", self.prefix) }
    }
}

impl Program {
    /// Writes the source, and a witness for each way to each assertion, named after that way.
    pub fn verify(&self, folder: &Folder, style: &Style) {
        for old in ["results", "a.c", "lib", "core.c"]
            .into_iter()
            .filter(|name| folder.join(name).exists())
        {
            folder.remove(old);
        }
        let (source, lines) = self.source(style);
        folder.write(style.file, source);
        let mut verifier =
            Verifier { program: self, style, lines, edges: Vec::new(), witnesses: Vec::new() };
        verifier.step(verifier.lines.functions[&0].0, Some(("enterFunction", 0)));
        verifier.run(0, "");
        for (name, edges) in verifier.witnesses {
            let text = graphml(&format!("{}{}", style.checkout, style.file), &edges);
            let mut lines: Vec<&str> = text.lines().collect();
            if style.is_reversed {
                let end = lines.len() - 1;
                lines[1..end].reverse();
            }
            folder.write(&format!("results/{name}"), lines.join("\n"));
        }
    }

    fn source(&self, style: &Style) -> (String, Lines) {
        let (mut text, mut lines) = (vec!["int total;".to_owned()], Lines::default());
        let n = style.local;
        for &function in &style.order {
            text.push(format!("int {}(int {n})", style.name(function)));
            let head = text.len();
            text.push("{".to_owned());
            for statement in &self.0[function] {
                text.extend(vec![String::new(); style.blank_lines]);
                text.extend(style.has_comments.then(|| "  /* assert(0); */".to_owned()));
                let code = match statement.kind {
                    Kind::Assign(number) => format!("total = {n} + {number};"),
                    Kind::Loop(number) => {
                        format!("while (more({number})) {{\n  {n} = {n} - 1;\n}}")
                    }
                    Kind::Assert(number) => format!("assert({n} != {number});"),
                    Kind::Call(callee) => format!("{}({n});", style.name(callee)),
                };
                lines.statements.insert(statement.id, text.len() + 1);
                let code = if style.is_tight { code.replace(' ', "") } else { code };
                text.extend(code.lines().map(|line| format!("  {line}")));
            }
            text.extend(["  return 0;".to_owned(), "}".to_owned()]);
            lines.functions.insert(function, (head, text.len() - 1));
        }
        (text.join("\n"), lines)
    }
}

impl Verifier<'_> {
    fn step(&mut self, line: usize, call: Option<(&str, usize)>) {
        let call = if self.style.states_calls { call } else { None };
        let call = call.map(|(key, function)| data(key, self.style.name(function)));
        self.edges.push(data("startline", line) + &call.unwrap_or_default());
    }

    fn run(&mut self, function: usize, way: &str) {
        for statement in &self.program.0[function] {
            let (line, way) =
                (self.lines.statements[&statement.id], format!("{way}-{}", statement.id));
            match statement.kind {
                Kind::Assign(_) => self.step(line, None),
                Kind::Loop(_) => {
                    (0..=2 * self.style.rounds).for_each(|half| self.step(line + half % 2, None));
                }
                Kind::Assert(_) => {
                    self.step(line, None);
                    self.witnesses.push((way, self.edges.clone()));
                }
                Kind::Call(callee) => {
                    self.step(line, Some(("enterFunction", callee)));
                    self.run(callee, &way);
                    self.step(self.lines.functions[&callee].1, Some(("returnFrom", callee)));
                }
            }
        }
    }
}
