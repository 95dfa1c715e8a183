//! Expands the `macro_rules!` that write harnesses. Repetitions may be nested in no other.

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::{children, parse};

/// A macro may invoke itself, so those that are nested deeper are not expanded.
pub const MAX_NESTING: usize = 8;
const MAX_BYTES: usize = 1 << 20;

/// Each metavariable's values: one, or one for each round of its repetition.
type Bindings<'a> = FxHashMap<&'a str, Vec<String>>;

struct Macro<'a> {
    definition: &'a str,
    invocation: &'a str,
}

/// What the macro expands to for `arguments`, which have their brackets, and how many lines of the
/// definition come before that. Each line of the rule stays one line.
pub fn expand(definition: &str, arguments: &str) -> Option<(String, u32)> {
    let invocation = format!("m!{arguments};");
    let (defined, invoked) = (parse(definition)?, parse(&invocation)?);
    let call = invoked.root_node().descendant_for_byte_range(0, invocation.len() - 1)?;
    let input = inside(children(call).pop()?);
    let expander = Macro { definition, invocation: &invocation };
    children(defined.root_node().named_child(0)?).into_iter().find_map(|rule| {
        let (pattern, body) =
            rule.child_by_field_name("left").zip(rule.child_by_field_name("right"))?;
        let mut bindings = Bindings::default();
        let used = expander.bind(&inside(pattern), &input, None, &mut bindings)?;
        let range = body.start_byte() + 1..body.end_byte() - 1;
        let text = expander.write(&inside(body), range, &bindings, None);
        (used == input.len() && text.len() < MAX_BYTES)
            .then(|| (text, body.start_position().row as u32))
    })
}

/// The tokens and trees between a tree's brackets.
fn inside(tree: Node<'_>) -> Vec<Node<'_>> {
    let all: Vec<Node<'_>> =
        tree.children(&mut tree.walk()).filter(|node| !node.is_extra()).collect();
    all.get(1..all.len().saturating_sub(1)).unwrap_or_default().to_vec()
}

impl<'a> Macro<'a> {
    fn own(&self, node: Node<'_>) -> &'a str {
        &self.definition[node.byte_range()]
    }

    fn given(&self, nodes: &[Node<'_>]) -> &'a str {
        let ends = nodes.first().zip(nodes.last());
        ends.map_or("", |(first, last)| &self.invocation[first.start_byte()..last.end_byte()])
    }

    /// The nodes in the parentheses of `$( … ),*`, and what separates its rounds.
    fn repeated<'t>(&self, repetition: Node<'t>) -> (Vec<Node<'t>>, &'a str) {
        let all: Vec<Node<'t>> = repetition.children(&mut repetition.walk()).collect();
        let close = all.iter().rposition(|node| node.kind() == ")").unwrap_or(0);
        let separator = self.definition[all[close].end_byte()..repetition.end_byte() - 1].trim();
        (all.get(2..close).unwrap_or_default().to_vec(), separator)
    }

    /// How many of the `input` fit the `pattern`. A fragment runs up to the pattern's next token,
    /// or else to `stop`.
    fn bind(
        &self,
        pattern: &[Node<'_>],
        input: &[Node<'_>],
        stop: Option<&str>,
        found: &mut Bindings<'a>,
    ) -> Option<usize> {
        let mut at = 0;
        for (index, part) in pattern.iter().enumerate() {
            let rest = &input[at..];
            at += match part.kind() {
                "token_binding_pattern" => {
                    let next = pattern.get(index + 1).map(|next| self.own(*next)).or(stop);
                    let is_next =
                        |node: &Node<'_>| next.is_some_and(|next| self.given(&[*node]) == next);
                    let length = match self.own(part.child_by_field_name("type")?) {
                        "ident" | "tt" | "block" => 1,
                        _ => rest.iter().position(is_next).unwrap_or(rest.len()),
                    };
                    let value = self
                        .given(rest.get(..length).filter(|value| !value.is_empty())?)
                        .replace('\n', " ");
                    let is_expression = length > 1 && self.own(*part).ends_with("expr");
                    let name = self.own(part.child_by_field_name("name")?);
                    found.entry(name).or_default().push(if is_expression {
                        format!("({value})")
                    } else {
                        value
                    });
                    length
                }
                "token_repetition_pattern" => self.bind_rounds(*part, rest, found),
                "token_tree_pattern" => {
                    let inner = inside(*rest.first()?);
                    (self.bind(&inside(*part), &inner, None, found)? == inner.len()).then_some(1)?
                }
                _ => (self.given(rest.get(..1)?) == self.own(*part)).then_some(1)?,
            };
        }
        Some(at)
    }

    fn bind_rounds(
        &self,
        repetition: Node<'_>,
        input: &[Node<'_>],
        found: &mut Bindings<'a>,
    ) -> usize {
        let ((pattern, separator), mut at) = (self.repeated(repetition), 0);
        while let Some(length @ 1..) = self.bind(&pattern, &input[at..], Some(separator), found) {
            at += length;
            at += usize::from(input.get(at).is_some_and(|next| self.given(&[*next]) == separator));
        }
        at
    }

    /// The text in `range`, which has the `nodes`, with each metavariable replaced.
    fn write(
        &self,
        nodes: &[Node<'_>],
        range: std::ops::Range<usize>,
        found: &Bindings<'a>,
        round: Option<usize>,
    ) -> String {
        let (mut text, mut done) = (String::new(), range.start);
        let mut pending: Vec<Node<'_>> = nodes.iter().rev().copied().collect();
        while let Some(node) = pending.pop() {
            let replacement = match node.kind() {
                "metavariable" => {
                    let values = found.get(self.own(node)).map_or(&[][..], Vec::as_slice);
                    values
                        .get(round.unwrap_or(0))
                        .or(values.first())
                        .cloned()
                        .unwrap_or("crate".to_owned())
                }
                "token_repetition" if round.is_none() => self.write_rounds(node, found),
                _ => {
                    pending.extend(
                        node.children(&mut node.walk()).collect::<Vec<_>>().into_iter().rev(),
                    );
                    continue;
                }
            };
            text += &self.definition[done..node.start_byte()];
            text += &replacement;
            done = node.end_byte();
        }
        text + &self.definition[done..range.end]
    }

    fn write_rounds(&self, repetition: Node<'_>, found: &Bindings<'a>) -> String {
        let (nodes, separator) = self.repeated(repetition);
        let Some((first, last)) = nodes.first().zip(nodes.last()) else { return String::new() };
        let is_used = |name: &&&str| self.own(repetition).contains(**name);
        let rounds = found.keys().filter(is_used).map(|name| found[name].len()).max().unwrap_or(0);
        let range = first.start_byte()..last.end_byte();
        let texts: Vec<String> = (0..rounds)
            .map(|round| self.write(&nodes, range.clone(), found, Some(round)))
            .collect();
        texts.join(&format!("{separator} "))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_first_rule_that_fits_is_written_out() {
        for (rules, arguments, expected) in [
            (
                "($n:ident, $m:expr) => { fn $n() { f($m * 2) } }",
                "(a, 1 + 2)",
                Some("fn a() { f((1 + 2) * 2) }"),
            ),
            (
                "($t:ty => $n:ident) => { fn $n(x: $t) {} }",
                "{Vec<u8> => a}",
                Some("fn a(x: Vec<u8>) {}"),
            ),
            ("(one) => { 1 }; ([$x:expr]) => { $x }", "([7])", Some("7")),
            (
                "($($n:ident: $t:ty),*) => { $(fn $n($t);)* }",
                "(a: u8, b: u16)",
                Some("fn a(u8); fn b(u16);"),
            ),
            ("($n:ident) => { $n }", "(a, b)", None),
        ] {
            let expanded = super::expand(&format!("macro_rules! m {{ {rules} }}"), arguments);
            assert_eq!(expanded.as_ref().map(|(text, _)| text.trim()), expected, "{rules}");
        }
    }
}
