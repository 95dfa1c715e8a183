//! The functions of a Rust file: in modules, `impl` blocks and traits.

use tree_sitter::Node;

use super::{MAX_NESTING, children, descendants, parse};
use crate::model::code::{Clause, ClauseKind};
use crate::model::names::NameSet;
use crate::source::SourceFile;
use crate::source::c::tokens;
use crate::source::outline::{Function, Outline};

/// What the items around a function say about it.
#[derive(Clone, Default)]
struct Surroundings {
    /// Such as `proofs::`.
    modules: String,
    /// Such as `Buffer::`.
    owner: String,
    is_proof_code: bool,
    depth: usize,
}

pub fn outline(file: &SourceFile) -> Outline {
    let mut outline = Outline::default();
    if let Some(tree) = parse(&file.text) {
        add_items(file, tree.root_node(), &Surroundings::default(), &mut outline);
    }
    outline
}

fn add_items(file: &SourceFile, list: Node<'_>, around: &Surroundings, outline: &mut Outline) {
    let text = |node: Node<'_>| &file.text[node.byte_range()];
    let mut attributes = Vec::new();
    let mut is_proof_code = around.is_proof_code;
    for item in children(list) {
        let is_for_kani =
            |attribute: &Node<'_>| text(*attribute).replace(' ', "").ends_with("[cfg(kani)]");
        match item.kind() {
            "attribute_item" => {
                attributes.push(item);
                continue;
            }
            "inner_attribute_item" => is_proof_code |= is_for_kani(&item),
            _ => {}
        }
        let attributes = std::mem::take(&mut attributes);
        let mut inside = Surroundings {
            is_proof_code: is_proof_code || attributes.iter().any(is_for_kani),
            depth: around.depth + 1,
            ..around.clone()
        };
        let name = item
            .child_by_field_name("name")
            .or_else(|| type_name(item.child_by_field_name("type")?));
        match (item.kind(), name, item.child_by_field_name("body")) {
            ("function_item", Some(name), Some(body)) => {
                outline.add(function(file, name, body, &attributes, &inside));
            }
            (kind @ ("mod_item" | "impl_item" | "trait_item"), _, Some(body))
                if around.depth < MAX_NESTING =>
            {
                let path = if kind == "mod_item" { &mut inside.modules } else { &mut inside.owner };
                path.extend(name.into_iter().flat_map(|name| [text(name), "::"]));
                add_items(file, body, &inside, outline);
            }
            ("ERROR", ..) if around.depth < MAX_NESTING => add_items(file, item, &inside, outline),
            _ => {}
        }
    }
}

/// `Buffer` for `&'a mut io::Buffer<T>`.
fn type_name(node: Node<'_>) -> Option<Node<'_>> {
    let parts = descendants(node, |it| it.kind() != "type_arguments");
    parts.into_iter().find(|it| matches!(it.kind(), "type_identifier" | "primitive_type"))
}

fn function(
    file: &SourceFile,
    name: Node<'_>,
    body: Node<'_>,
    attributes: &[Node<'_>],
    around: &Surroundings,
) -> Function {
    let last_name = &file.text[name.byte_range()];
    let mut function = Function {
        name: format!("{}{last_name}", around.owner),
        first_line: file.line_at(name.start_byte()),
        last_line: file.line_at(body.end_byte().saturating_sub(1)),
        head: name.start_byte()..body.start_byte(),
        braces: body.byte_range(),
        is_proof_code: around.is_proof_code,
        ..Function::default()
    };
    for attribute in attributes {
        // Without its `#`, which would make it a directive of C.
        let words = tokens::split(&file.text[attribute.byte_range()][1..]);
        let uses = words.windows(4).filter(|it| it[..3] == ["kani", ":", ":"]).map(|it| it[3]);
        for word in uses {
            let arguments = tokens::arguments(&words, word).unwrap_or_default();
            let first = arguments.first().map(|argument| argument.join(" ")).unwrap_or_default();
            let (kind, text) = match word {
                "proof" | "proof_for_contract" => {
                    let proved =
                        arguments.first().and_then(|path| path.last()).map(|it| (*it).to_owned());
                    function.harness = Some((format!("{}{last_name}", around.modules), proved));
                    function.is_proof_code = true;
                    continue;
                }
                "requires" => (ClauseKind::Requires, arguments.join(&",").join(" ")),
                "ensures" => (ClauseKind::Ensures, arguments.join(&",").join(" ")),
                "stub" => (ClauseKind::Stub, first),
                "unwind" => (ClauseKind::Bound, first),
                _ => continue,
            };
            let (line, file) = (file.line_at(attribute.start_byte()), file.path.clone());
            function.clauses.push(Clause {
                function: function.name.clone(),
                kind,
                text,
                file,
                line,
            });
        }
    }
    function
}

/// The names of its items, fields and variants.
pub fn declared_names(file: &SourceFile) -> NameSet {
    let Some(tree) = parse(&file.text) else { return NameSet::default() };
    let nodes = descendants(tree.root_node(), |node| node.kind() != "block");
    let declares = |node: &Node<'_>| {
        node.kind().ends_with("_item")
            || matches!(node.kind(), "field_declaration" | "enum_variant" | "macro_definition")
    };
    let names =
        nodes.into_iter().filter(declares).filter_map(|node| node.child_by_field_name("name"));
    names.map(|name| &file.text[name.byte_range()]).collect()
}
