//! The items of a Rust file: in modules, `impl` blocks, traits, functions and macros.

use std::ops::Range;

use tree_sitter::Node;

use super::attributes::{Attributes, CompiledBy};
use super::{MAX_NESTING, children, descendants, macros, parse};
use crate::model::names::NameSet;
use crate::source::SourceFile;
use crate::source::outline::{Function, Outline};

#[derive(Default)]
pub struct Items {
    pub all: Vec<Item>,
    pub imports: Vec<Import>,
}

pub struct Item {
    pub name: String,
    pub kind: ItemKind,
    /// The modules around it in its file. A function counts as a module for what is inside it.
    pub modules: Vec<String>,
    /// The type of its `impl`, or its trait.
    pub owner: String,
    /// The trait that its `impl` is of, such as `From<u8>`.
    pub trait_: String,
    pub attributes: Attributes,
    pub line: u32,
    text: Text,
    /// Its number among the outline's functions, unless it lies inside another or in a macro.
    pub outlined: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Function,
    Constant,
    Static,
    Type,
    Macro,
    Module,
}

enum Text {
    InFile(Range<usize>),
    Expanded(String),
}

/// One name that a `use` brings in. Without a name it is a `*`.
pub struct Import {
    pub modules: Vec<String>,
    pub name: Option<String>,
    pub path: Vec<String>,
}

/// What the items around an item say about it.
#[derive(Clone, Default)]
struct Surroundings {
    modules: Vec<String>,
    owner: String,
    trait_: String,
    compiled: CompiledBy,
    is_in_function: bool,
    depth: usize,
}

/// The file itself, or what a macro in it expands to.
#[derive(Clone, Copy)]
struct Source<'a> {
    file: &'a SourceFile,
    text: &'a str,
    first_line: u32,
    is_expanded: bool,
}

impl Item {
    pub fn text<'a>(&'a self, file: &'a SourceFile) -> &'a str {
        match &self.text {
            Text::InFile(range) => &file.text[range.clone()],
            Text::Expanded(text) => text,
        }
    }

    /// Such as `Buffer::push`.
    pub fn full_name(&self) -> String {
        if self.owner.is_empty() {
            self.name.clone()
        } else {
            format!("{}::{}", self.owner, self.name)
        }
    }

    /// Its path in its file, such as `proofs::push_is_safe`.
    pub fn path(&self) -> String {
        self.modules.iter().flat_map(|module| [module, "::"]).chain([&*self.name]).collect()
    }

    pub fn qualifier(&self) -> String {
        format!("{} {}", self.modules.join("::"), self.trait_).trim().to_owned()
    }

    pub fn is_harness(&self) -> bool {
        self.attributes.marks_harness() && !self.attributes.compiled.is_hidden_from_kani()
    }

    pub fn is_proof_code(&self) -> bool {
        self.attributes.marks_harness() || self.attributes.compiled.is_for_proofs()
    }
}

pub fn outline(file: &SourceFile) -> Outline {
    let mut outline = Outline::default();
    let source = Source { file, text: &file.text, first_line: 1, is_expanded: false };
    if let Some(tree) = parse(&file.text) {
        source.add_items(tree.root_node(), &Surroundings::default(), &mut outline);
    }
    outline
}

impl Source<'_> {
    fn text_of(&self, node: Node<'_>) -> &str {
        &self.text[node.byte_range()]
    }

    fn line_of(&self, node: Node<'_>) -> u32 {
        self.first_line + node.start_position().row as u32
    }

    fn add_items(self, list: Node<'_>, around: &Surroundings, outline: &mut Outline) {
        if around.depth == MAX_NESTING {
            return;
        }
        let mut around = Surroundings { depth: around.depth + 1, ..around.clone() };
        let mut attributes = Attributes::default();
        for node in children(list) {
            match node.kind() {
                "attribute_item" => attributes.add(self.text_of(node), self.line_of(node)),
                "inner_attribute_item" => {
                    let mut inner = Attributes::default();
                    inner.add(self.text_of(node), self.line_of(node));
                    around.compiled = around.compiled.within(inner.compiled);
                }
                _ => {
                    attributes.compiled = attributes.compiled.within(around.compiled);
                    self.add_item(node, std::mem::take(&mut attributes), &around, outline);
                }
            }
        }
    }

    fn add_item(
        self,
        node: Node<'_>,
        attributes: Attributes,
        around: &Surroundings,
        outline: &mut Outline,
    ) {
        let part = |name: &str| node.child_by_field_name(name);
        let name =
            part("name").or_else(|| type_name(part("type")?)).map_or("", |name| self.text_of(name));
        let mut inside = Surroundings { compiled: attributes.compiled, ..around.clone() };
        let kind = match node.kind() {
            "function_item" => Some(ItemKind::Function),
            "const_item" => Some(ItemKind::Constant),
            "static_item" => Some(ItemKind::Static),
            "struct_item" | "enum_item" | "union_item" | "type_item" => Some(ItemKind::Type),
            "macro_definition" => Some(ItemKind::Macro),
            "mod_item" => Some(ItemKind::Module),
            _ => None,
        };
        if let Some(kind) = kind {
            self.add(node, name, kind, attributes, around, outline);
        }
        match node.kind() {
            "function_item" => {
                (inside.owner, inside.trait_) = Default::default();
                inside.is_in_function = true;
                inside.modules.push(name.to_owned());
            }
            "mod_item" => inside.modules.push(name.to_owned()),
            "impl_item" | "trait_item" => {
                let trait_ = part("trait").map_or("", |trait_| self.text_of(trait_));
                let trait_ = if node.kind() == "trait_item" { name } else { trait_ };
                (inside.owner, inside.trait_) =
                    (name.to_owned(), trait_.split_whitespace().collect());
            }
            "use_declaration" => {
                let imports = &mut outline.rust.imports;
                return part("argument")
                    .into_iter()
                    .for_each(|tree| self.import(tree, Vec::new(), around, imports));
            }
            "macro_invocation" => return self.add_expanded(node, &inside, outline),
            "ERROR" | "expression_statement" => return self.add_items(node, &inside, outline),
            _ => return,
        }
        part("body").into_iter().for_each(|body| self.add_items(body, &inside, outline));
    }

    fn add(
        self,
        node: Node<'_>,
        name: &str,
        kind: ItemKind,
        attributes: Attributes,
        around: &Surroundings,
        outline: &mut Outline,
    ) {
        let mut item = Item {
            name: name.to_owned(),
            kind,
            modules: around.modules.clone(),
            owner: around.owner.clone(),
            trait_: around.trait_.clone(),
            attributes,
            line: self.line_of(node),
            text: match self.is_expanded {
                true => Text::Expanded(self.text_of(node).to_owned()),
                false => Text::InFile(node.byte_range()),
            },
            outlined: None,
        };
        let parts = node.child_by_field_name("name").zip(node.child_by_field_name("body"));
        if let Some((name, body)) = parts
            && kind == ItemKind::Function
            && !self.is_expanded
            && !around.is_in_function
        {
            item.outlined = Some(outline.functions.len());
            outline.add(Function {
                name: item.full_name(),
                qualifier: item.qualifier(),
                first_line: self.line_of(name),
                last_line: self.file.line_at(body.end_byte().saturating_sub(1)),
                head: name.start_byte()..body.start_byte(),
                braces: body.byte_range(),
                is_proof_code: item.is_proof_code(),
                ..Function::default()
            });
        }
        outline.rust.all.push(item);
    }

    /// Adds the harnesses that a macro of this file writes.
    fn add_expanded(self, invocation: Node<'_>, around: &Surroundings, outline: &mut Outline) {
        let name = invocation.child_by_field_name("macro").map_or("", |name| self.text_of(name));
        let is_defined = |item: &&Item| item.kind == ItemKind::Macro && item.name == name;
        let arguments = children(invocation).pop().map_or("", |arguments| self.text_of(arguments));
        let may_write_harness = !around.is_in_function && around.depth < macros::MAX_NESTING;
        let definition =
            may_write_harness.then(|| outline.rust.all.iter().rfind(is_defined)).flatten();
        let Some(definition) =
            definition.filter(|item| item.text(self.file).contains("kani::proof"))
        else {
            return;
        };
        let Some((text, lines_before)) = macros::expand(definition.text(self.file), arguments)
        else {
            return;
        };
        let source = Source {
            text: &text,
            first_line: definition.line + lines_before,
            is_expanded: true,
            ..self
        };
        if let Some(tree) = parse(&text) {
            source.add_items(tree.root_node(), around, outline);
        }
    }

    fn import(
        self,
        tree: Node<'_>,
        mut path: Vec<String>,
        around: &Surroundings,
        found: &mut Vec<Import>,
    ) {
        let own = match tree.kind() {
            "use_list" => None,
            "use_wildcard" => tree.named_child(0),
            "use_as_clause" | "scoped_use_list" => tree.child_by_field_name("path"),
            _ => Some(tree),
        };
        let segments = own.map_or("", |own| self.text_of(own)).split("::").map(str::trim);
        path.extend(segments.filter(|segment| !segment.is_empty()).map(str::to_owned));
        if path.len() > 1 {
            path.pop_if(|last| last == "self");
        }
        let name = match tree.kind() {
            "use_list" | "scoped_use_list" => {
                let list = tree.child_by_field_name("list").unwrap_or(tree);
                let inner = Surroundings { depth: around.depth + 1, ..around.clone() };
                if around.depth < MAX_NESTING {
                    children(list)
                        .into_iter()
                        .for_each(|tree| self.import(tree, path.clone(), &inner, found));
                }
                return;
            }
            "use_wildcard" => None,
            "use_as_clause" => {
                tree.child_by_field_name("alias").map(|alias| self.text_of(alias).to_owned())
            }
            _ => path.last().cloned(),
        };
        found.push(Import { modules: around.modules.clone(), name, path });
    }
}

/// `Buffer` for `&'a mut io::Buffer<T>`.
pub fn type_name(node: Node<'_>) -> Option<Node<'_>> {
    let parts = descendants(node, |part| part.kind() != "type_arguments");
    parts.into_iter().find(|part| matches!(part.kind(), "type_identifier" | "primitive_type"))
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
