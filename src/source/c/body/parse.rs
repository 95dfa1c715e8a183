//! From tree-sitter's syntax tree to statements and the control flow between them.

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::{Body, Branch, Statement, StatementKind, conditionals};
use crate::model::description::StatementHash;
use crate::source::c::expression::Evaluation;
use crate::source::c::node::CNode;
use crate::source::c::tokens;
use crate::source::file::SourceFile;
use crate::source::outline::{Function, Language};

/// Stands in for the real head, where most of the macros are that the parser cannot know.
const HEAD: &str = "void f()";
/// Anything nested deeper counts as one statement.
const MAX_NESTING: usize = 100;

impl Body {
    pub(in crate::source) fn parse(file: &SourceFile, function: &Function) -> Self {
        let text = conditionals::simplify(format!("{HEAD}{}", &file.text[function.braces.clone()]));
        let locals = parameter_names(&file.text[function.head.clone()], &function.name);
        let mut builder = Builder {
            text: &text,
            first_line: file.line_at(function.braces.start),
            ..Builder::default()
        };
        let parameters = locals.len();
        builder.locals = locals;

        let entry = builder.push(
            StatementKind::Entry,
            (function.first_line, builder.first_line),
            String::new(),
            Vec::new(),
        );
        let mut open = vec![(entry, None)];
        if let Some(tree) = Language::C.parse(&text) {
            let root = tree.root_node();
            let whole = if root.child_count() == 1 { root.child(0) } else { None };
            open =
                builder.sequence(whole.and_then(|whole| whole.field("body")).unwrap_or(root), open);
        }
        open.append(&mut builder.returns);
        builder.push(
            StatementKind::Exit,
            (function.last_line, function.last_line),
            String::new(),
            open,
        );
        builder.finish(parameters)
    }
}

fn parameter_names(head: &str, name: &str) -> Vec<String> {
    let head = tokens::split(head);
    let name_in = |parameter: &[&str]| {
        let pointer_to_function =
            parameter.windows(3).find(|words| words[..2] == ["(", "*"]).map(|words| words[2]);
        let before_size = parameter.split(|token| *token == "[").next()?;
        let last = || before_size.iter().copied().rfind(|token| tokens::is_identifier(token));
        pointer_to_function.or_else(last).map(str::to_owned)
    };
    tokens::arguments(&head, name).into_iter().flatten().filter_map(name_in).collect()
}

#[derive(Default)]
struct Builder<'a> {
    text: &'a str,
    first_line: u32,
    statements: Vec<Statement>,
    locals: Vec<String>,
    arrays: Vec<String>,
    guard: Option<(u32, bool)>,
    nesting: usize,
    returns: Vec<Branch>,
    breaks: Vec<Branch>,
    continues: Vec<Branch>,
    gotos: Vec<(u32, &'a str)>,
    labels: FxHashMap<&'a str, u32>,
    switch: Switch,
}

/// A `switch` is a chain of tests, one for each `case`.
#[derive(Default)]
struct Switch {
    unmatched: Vec<Branch>,
    default: Option<u32>,
}

/// Each method takes the branches that lead into a piece of syntax, and returns those that leave it.
impl<'a> Builder<'a> {
    fn statement(&mut self, node: Node<'_>, open: Vec<Branch>) -> Vec<Branch> {
        if self.nesting == MAX_NESTING {
            return self.plain(node, open);
        }
        self.nesting += 1;
        let open = match node.kind_name() {
            "comment"
            | "preproc_call"
            | "preproc_def"
            | "preproc_function_def"
            | "preproc_include"
            | "type_definition"
            | "struct_specifier"
            | "enum_specifier"
            | "statement_identifier" => open,
            "compound_statement" | "else_clause" | "attributed_statement" => {
                self.sequence(node, open)
            }
            "declaration" => self.declaration(node, open),
            "if_statement" => self.choice(node, open),
            "while_statement" | "for_statement" | "do_statement" => self.repetition(node, open),
            "switch_statement" => self.switch(node, open),
            "case_statement" => self.case(node, open),
            "labeled_statement" => self.label(node, open),
            "return_statement" | "break_statement" | "continue_statement" | "goto_statement" => {
                self.jump(node, open);
                Vec::new()
            }
            "preproc_if" | "preproc_ifdef" | "preproc_elif" | "preproc_else" => {
                self.conditional_code(node, open)
            }
            "function_definition" => self.macro_with_block(node, open),
            "ERROR"
                if children(node).iter().any(|child| child.kind_name().ends_with("_statement")) =>
            {
                self.sequence(node, open)
            }
            _ => self.plain(node, open),
        };
        self.nesting -= 1;
        open
    }

    fn sequence(&mut self, node: Node<'_>, open: Vec<Branch>) -> Vec<Branch> {
        children(node).into_iter().fold(open, |open, child| self.statement(child, open))
    }

    fn field(&mut self, node: Node<'_>, name: &str, open: Vec<Branch>) -> Vec<Branch> {
        match node.field(name) {
            Some(child) => self.statement(child, open),
            None => open,
        }
    }

    fn guarded(&mut self, node: Node<'_>, name: &str, guard: (u32, bool)) -> Vec<Branch> {
        let outer = self.guard.replace(guard);
        let open = self.field(node, name, vec![(guard.0, Some(guard.1))]);
        self.guard = outer;
        open
    }

    fn plain(&mut self, node: Node<'_>, open: Vec<Branch>) -> Vec<Branch> {
        if self.source(node) == ";" {
            return open;
        }
        vec![(self.add(StatementKind::Plain, node, open), None)]
    }

    fn declaration(&mut self, node: Node<'_>, mut open: Vec<Branch>) -> Vec<Branch> {
        for declarator in node.children_by_field_name("declarator", &mut node.walk()) {
            let inner = |node: &Node<'_>| node.kind_name() != "identifier";
            let (mut name, mut is_array) = (declarator, false);
            while let Some(child) = name.field("declarator").or(name.named_child(0))
                && inner(&name)
            {
                is_array = name.kind_name() == "array_declarator";
                name = child;
            }
            let name = self.source(name);
            self.arrays.extend(is_array.then(|| name.to_owned()));
            self.locals.push(name.to_owned());
            if let Some(value) = declarator.field("value") {
                let index = self.add(StatementKind::Plain, declarator, open);
                self.statements[index as usize].text =
                    format!("{name} = {}", tokens::split(self.source(value)).join(" "));
                open = vec![(index, None)];
            }
        }
        open
    }

    /// Walks `else if` chains in a loop: generated code has thousands of links.
    fn choice(&mut self, mut node: Node<'_>, mut open: Vec<Branch>) -> Vec<Branch> {
        let outer = self.guard;
        let mut done = Vec::new();
        loop {
            let test = self.test(node, open);
            done.extend(self.guarded(node, "consequence", (test, true)));
            let otherwise = node.field("alternative").map(children).unwrap_or_default();
            match otherwise.into_iter().find(|child| child.kind_name() != "comment") {
                Some(next) if next.kind_name() == "if_statement" => {
                    (node, open) = (next, vec![(test, Some(false))]);
                }
                _ => {
                    done.extend(self.guarded(node, "alternative", (test, false)));
                    self.guard = outer;
                    return done;
                }
            }
        }
    }

    fn repetition(&mut self, node: Node<'_>, open: Vec<Branch>) -> Vec<Branch> {
        let outer = (std::mem::take(&mut self.breaks), std::mem::take(&mut self.continues));
        let open = self.field(node, "initializer", open);
        let start = self.statements.len() as u32;
        let test = if node.kind_name() == "do_statement" {
            let mut open = self.field(node, "body", open);
            open.append(&mut self.continues);
            let test = self.test(node, open);
            self.connect(vec![(test, Some(true))], start);
            test
        } else {
            let test = self.test(node, open);
            let update = self.field(node, "update", Vec::new());
            let again = update.first().map_or(test, |update| update.0);
            self.connect(update, test);
            let mut open = self.guarded(node, "body", (test, true));
            open.append(&mut self.continues);
            self.connect(open, again);
            test
        };
        self.statements[test as usize].repeats = true;
        let mut done = std::mem::replace(&mut self.breaks, outer.0);
        self.continues = outer.1;
        done.push((test, Some(false)));
        done
    }

    fn test(&mut self, node: Node<'_>, open: Vec<Branch>) -> u32 {
        match node.field("condition") {
            Some(condition) => self.add(StatementKind::Condition, condition, open),
            None => {
                let line = self.lines(node).0;
                self.push(StatementKind::Condition, (line, line), "1".to_owned(), open)
            }
        }
    }

    fn switch(&mut self, node: Node<'_>, open: Vec<Branch>) -> Vec<Branch> {
        let unmatched = self.field(node, "condition", open);
        let outer_switch = std::mem::replace(&mut self.switch, Switch { unmatched, default: None });
        let outer_breaks = std::mem::take(&mut self.breaks);
        let mut done = self.field(node, "body", Vec::new());
        done.extend(std::mem::replace(&mut self.breaks, outer_breaks));
        let switch = std::mem::replace(&mut self.switch, outer_switch);
        match switch.default {
            Some(default) => self.connect(switch.unmatched, default),
            None => done.extend(switch.unmatched),
        }
        done
    }

    fn case(&mut self, node: Node<'_>, mut open: Vec<Branch>) -> Vec<Branch> {
        let line = self.lines(node).0;
        let value = node.field("value");
        let label = if let Some(value) = value {
            let text = format!("case {}", tokens::normalize(self.source(value)));
            let unmatched = std::mem::take(&mut self.switch.unmatched);
            let test = self.push(StatementKind::Condition, (line, line), text, unmatched);
            self.switch.unmatched.push((test, Some(false)));
            test
        } else {
            let default =
                self.push(StatementKind::Jump, (line, line), "default".to_owned(), Vec::new());
            *self.switch.default.insert(default)
        };
        open.push((label, value.map(|_| true)));
        let outer = self.guard.replace((label, true));
        for child in children(node).into_iter().filter(|child| Some(*child) != value) {
            open = self.statement(child, open);
        }
        self.guard = outer;
        open
    }

    fn label(&mut self, node: Node<'_>, open: Vec<Branch>) -> Vec<Branch> {
        let Some(name) = node.field("label") else { return open };
        let label = self.push(
            StatementKind::Jump,
            self.lines(name),
            format!("{} :", self.source(name)),
            open,
        );
        self.labels.insert(self.source(name), label);
        self.sequence(node, vec![(label, None)])
    }

    fn jump(&mut self, node: Node<'_>, open: Vec<Branch>) {
        let kind = if node.kind_name() == "return_statement" {
            StatementKind::Return
        } else {
            StatementKind::Jump
        };
        let index = self.add(kind, node, open);
        match node.kind_name() {
            "return_statement" => self.returns.push((index, None)),
            "break_statement" => self.breaks.push((index, None)),
            "continue_statement" => self.continues.push((index, None)),
            _ => {
                self.gotos
                    .push((index, node.field("label").map_or("", |label| self.source(label))));
            }
        }
    }

    /// Which branch of an `#if` was compiled is unknown, so any may run.
    fn conditional_code(&mut self, node: Node<'_>, open: Vec<Branch>) -> Vec<Branch> {
        let head = ["condition", "name", "alternative"].map(|field| node.field(field));
        let own = children(node).into_iter().filter(|child| !head.contains(&Some(*child)));
        let unmatched = self.switch.unmatched.clone();
        let mut done = own.fold(open.clone(), |open, child| self.statement(child, open));
        // A `case` in there may not have been tested.
        if let Some(&before) = unmatched.first()
            && self.switch.unmatched != unmatched
        {
            self.switch.unmatched.insert(0, before);
        }
        if node.kind_name() != "preproc_else" {
            done.extend(self.field(node, "alternative", open));
        }
        done.sort_unstable();
        done.dedup();
        done
    }

    /// `for_each(item, list) { ... }` parses as a nested function. It is taken for a loop.
    fn macro_with_block(&mut self, node: Node<'_>, open: Vec<Branch>) -> Vec<Branch> {
        let Some(block) = node.field("body") else { return self.plain(node, open) };
        let text = tokens::normalize(&self.text[node.start_byte()..block.start_byte()]);
        let line = self.lines(node).0;
        let test = self.push(StatementKind::Condition, (line, line), text, open);
        let open = self.guarded(node, "body", (test, true));
        self.connect(open, test);
        vec![(test, Some(false))]
    }

    fn add(&mut self, kind: StatementKind, node: Node<'_>, open: Vec<Branch>) -> u32 {
        let index = self.push(kind, self.lines(node), tokens::normalize(self.source(node)), open);
        self.statements[index as usize].evaluation = Evaluation::of(node, self.text);
        index
    }

    fn push(
        &mut self,
        kind: StatementKind,
        lines: (u32, u32),
        text: String,
        open: Vec<Branch>,
    ) -> u32 {
        let index = self.statements.len() as u32;
        self.statements.push(Statement {
            kind,
            first_line: lines.0,
            last_line: lines.1,
            text,
            hash: StatementHash::default(),
            evaluation: Evaluation::default(),
            next: Vec::new(),
            guard: self.guard,
            repeats: false,
        });
        self.connect(open, index);
        index
    }

    fn connect(&mut self, open: Vec<Branch>, to: u32) {
        for (from, outcome) in open {
            self.statements[from as usize].next.push((to, outcome));
        }
    }

    fn source(&self, node: Node<'_>) -> &'a str {
        &self.text[node.byte_range()]
    }

    fn lines(&self, node: Node<'_>) -> (u32, u32) {
        (
            self.first_line + node.start_position().row as u32,
            self.first_line + node.end_position().row as u32,
        )
    }

    fn finish(mut self, parameters: usize) -> Body {
        for (from, label) in std::mem::take(&mut self.gotos) {
            if let Some(&to) = self.labels.get(label) {
                self.connect(vec![(from, None)], to);
            }
        }
        let spans = (0..)
            .zip(&self.statements)
            .map(|(index, statement)| (statement.first_line..=statement.last_line, index));
        let by_line =
            spans.flat_map(|(lines, index)| lines.map(move |line| (line, index))).collect();
        Body { arrays: self.arrays, ..Body::new(self.statements, self.locals, parameters, by_line) }
    }
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}
