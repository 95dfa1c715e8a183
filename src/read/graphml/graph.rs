//! The witness automaton, as the file has it.

use std::borrow::Cow;
use std::hash::BuildHasher;

use anyhow::{Result, ensure};
use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::keys::Key;
use crate::model::output::Header;
use crate::model::property::Property;
use crate::model::text::SharedText;
use crate::model::trace::{Hint, HintLevel, Step};
use crate::model::value::Assumption;
use crate::read::specification;
use crate::read::xml::{Tag, Xml};

#[derive(Debug, Default, PartialEq)]
pub struct Graph<'a> {
    pub witness_type: Option<Cow<'a, str>>,
    pub header: Header,
    pub files: Vec<String>,
    pub nodes: Vec<Node<'a>>,
    /// A step's threads are numbered in file order here.
    pub edges: Vec<Step<'a>>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Node<'a> {
    pub id: Cow<'a, str>,
    pub is_entry: bool,
    pub is_sink: bool,
    pub is_violation: bool,
    pub is_cycle_head: bool,
    pub facts: Option<Box<NodeFacts<'a>>>,
}

#[derive(Debug, Default, PartialEq)]
pub struct NodeFacts<'a> {
    pub invariant: Option<Cow<'a, str>>,
    pub invariant_scope: Option<Cow<'a, str>>,
    pub violated_property: Option<Cow<'a, str>>,
}

/// The `<data>` of one node or edge.
type Data<'a> = Vec<(Key, Cow<'a, str>)>;

const LONG_TRACE: usize = 10_000;

/// The thread of an edge that names none.
pub const NO_THREAD: u32 = u32::MAX;

/// The nodes that an edge leads from and to.
pub fn ends(edge: &Step<'_>) -> (usize, usize) {
    let (source, target) = edge.transition.unwrap_or_default();
    (source as usize, target as usize)
}

impl Node<'_> {
    pub fn is_goal(&self) -> bool {
        self.is_violation || self.is_cycle_head
    }

    pub fn is_dead_end(&self) -> bool {
        self.is_sink && !self.is_goal()
    }
}

impl<'a> Graph<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let pass = |aliases| Parser::new(text, aliases).run();
        let first = pass(FxHashMap::default())?;
        // Keys may be declared after their use. That is rare, and costs a second pass.
        let parser = if first.missed_a_key { pass(first.aliases)? } else { first };
        Ok(parser.finish())
    }
}

struct Parser<'a> {
    xml: Xml<'a>,
    graph: Graph<'a>,
    /// The meanings of generated key ids, such as `d3`.
    aliases: FxHashMap<Cow<'a, str>, Key>,
    missed_a_key: bool,
    /// The key of each `<data>` tag, by its attributes. A file has millions of tags, but only a
    /// dozen spellings.
    keys: FxHashMap<&'a str, Key>,
    texts: FxHashMap<Cow<'a, str>, SharedText<'a>>,
    /// Hashed by the nodes' ids.
    node_indices: HashTable<u32>,
    file_indices: FxHashMap<Cow<'a, str>, u32>,
    thread_indices: FxHashMap<Cow<'a, str>, u32>,
    default_file: Option<Cow<'a, str>>,
    default_thread: Option<Cow<'a, str>>,
    specification: String,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, aliases: FxHashMap<Cow<'a, str>, Key>) -> Self {
        // A list that grows is copied, and for a while takes its room twice.
        let edges = memchr::memmem::find_iter(text.as_bytes(), "<edge ").count();
        Self {
            xml: Xml::new(text),
            graph: Graph {
                nodes: Vec::with_capacity(edges + 1),
                edges: Vec::with_capacity(edges + 1),
                ..Graph::default()
            },
            aliases,
            missed_a_key: false,
            keys: FxHashMap::default(),
            texts: FxHashMap::default(),
            node_indices: HashTable::with_capacity(edges + 1),
            file_indices: FxHashMap::default(),
            thread_indices: FxHashMap::default(),
            default_file: None,
            default_thread: None,
            specification: String::new(),
        }
    }

    fn run(mut self) -> Result<Self> {
        let mut open = vec![self.xml.root()?];
        let mut data = Data::new();
        while let Some(parent) = open.last() {
            match self.xml.child_of(parent)? {
                None => drop(open.pop()),
                Some(tag) => match tag.name {
                    "node" => {
                        let [id] = self.required(&tag, ["id"])?;
                        self.read_children(&tag, &mut data)?;
                        self.node(id, &mut data);
                    }
                    "edge" => {
                        let [source, target] = self.required(&tag, ["source", "target"])?;
                        self.read_children(&tag, &mut data)?;
                        self.edge(source, target, &mut data);
                    }
                    "key" => self.declaration(&tag)?,
                    "data" => self.graph_data(&tag)?,
                    "graph" => open.push(tag),
                    _ => self.xml.skip(&tag)?,
                },
            }
        }
        ensure!(
            !self.xml.rest().contains("<graphml"),
            "a second witness follows the first; give each run a file of its own"
        );
        Ok(self)
    }

    fn finish(mut self) -> Graph<'a> {
        specification::read_into(&mut self.graph.header, &self.specification);
        let file = self.default_file.take().and_then(|name| self.file(name));
        let thread = self.default_thread.take().map(|name| self.thread(name));
        for step in &mut self.graph.edges {
            step.file = step.file.or(file);
            if step.thread == NO_THREAD {
                step.thread = thread.unwrap_or(NO_THREAD);
            }
        }
        self.graph
    }

    /// Other defaults are ignored: producers declare `createThread` = 0 and `invariant` = true.
    fn declaration(&mut self, tag: &Tag<'a>) -> Result<()> {
        let id = tag.attribute("id").unwrap_or_default();
        let mut key = Key::named(&id);
        if key.is_none() {
            key = tag.attribute("attr.name").and_then(|name| Key::named(&name));
            if let Some(key) = key {
                self.keys.clear();
                self.missed_a_key |=
                    self.aliases.insert(id, key).is_none() && !self.graph.nodes.is_empty();
            }
        }
        while let Some(child) = self.xml.child_of(tag)? {
            let default = (child.name == "default").then_some(self.xml.text(&child)?);
            match key {
                Some(Key::File) if default.is_some() => self.default_file = default,
                Some(Key::Thread) if default.is_some() => self.default_thread = default,
                _ => {}
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn key(&mut self, tag: &Tag<'a>) -> Key {
        if tag.name != "data" {
            return Key::Unused;
        }
        *self.keys.entry(tag.attributes).or_insert_with(|| {
            let id = tag.attribute("key").unwrap_or_default();
            Key::named(&id).or_else(|| self.aliases.get(&id).copied()).unwrap_or(Key::Unused)
        })
    }

    fn read_children(&mut self, tag: &Tag<'a>, data: &mut Data<'a>) -> Result<()> {
        data.clear();
        while let Some(child) = self.xml.child_of(tag)? {
            match self.key(&child) {
                Key::Unused => self.xml.skip(&child)?,
                key => data.push((key, self.xml.text(&child)?)),
            }
        }
        Ok(())
    }

    fn required<const N: usize>(
        &self,
        tag: &Tag<'a>,
        names: [&str; N],
    ) -> Result<[Cow<'a, str>; N]> {
        let values = tag.attributes_named(names);
        match values.iter().position(Option::is_none) {
            Some(missing) => {
                Err(self.xml.error(&format!("<{}> has no `{}`", tag.name, names[missing])))
            }
            None => Ok(values.map(Option::unwrap_or_default)),
        }
    }

    fn graph_data(&mut self, tag: &Tag<'a>) -> Result<()> {
        let (key, value) = (self.key(tag), self.xml.text(tag)?);
        let header = &mut self.graph.header;
        let owned = || Some(value.to_string()).filter(|value| !value.is_empty());
        match key {
            Key::Producer => header.producer = owned(),
            Key::ProgramFile => header.program_file = header.program_file.take().or_else(owned),
            Key::ProgramHash => header.program_hash = header.program_hash.take().or_else(owned),
            Key::Architecture => header.architecture = owned(),
            Key::Specification => self.specification.extend([&value, "\n"]),
            Key::WitnessType => self.graph.witness_type = Some(value),
            _ => {}
        }
        Ok(())
    }

    fn node(&mut self, id: Cow<'a, str>, data: &mut Data<'a>) {
        let index = self.node_index(id);
        for (key, value) in data.drain(..) {
            let node = &mut self.graph.nodes[index as usize];
            match key {
                Key::Entry => node.is_entry = is_true(&value),
                Key::Sink => node.is_sink = is_true(&value),
                Key::Violation => node.is_violation = is_true(&value),
                Key::CycleHead => node.is_cycle_head = is_true(&value),
                Key::Invariant => node.facts.get_or_insert_default().invariant = Some(value),
                Key::InvariantScope => {
                    node.facts.get_or_insert_default().invariant_scope = Some(value);
                }
                Key::Weaknesses => {
                    let named = Property::of_weaknesses(&value)
                        .map(|property| property.name().to_owned().into());
                    let facts = node.facts.get_or_insert_default();
                    facts.violated_property = facts.violated_property.take().or(named);
                }
                Key::ViolatedProperty => {
                    node.facts.get_or_insert_default().violated_property = Some(value);
                }
                _ => {}
            }
        }
    }

    fn edge(&mut self, source: Cow<'a, str>, target: Cow<'a, str>, data: &mut Data<'a>) {
        let transition = Some((self.node_index(source), self.node_index(target)));
        let mut step = Step { thread: NO_THREAD, transition, ..Step::default() };
        for (key, value) in data.drain(..) {
            match key {
                _ if value.is_empty() => {}
                Key::Line => step.line = value.parse().ok().filter(|line| *line > 0),
                Key::Offset => step.offset = value.parse().ok(),
                Key::File => step.file = self.file(value),
                Key::Text => step.text = Some(self.shared(value)),
                Key::Control => step.branch = branch(&value),
                Key::Enter => step.enters = Some(self.shared(value)),
                Key::Return => step.leaves = Some(self.shared(value)),
                Key::LoopHead => step.loop_head = is_true(&value),
                Key::Assumption => step.assumption = Some(Assumption::Text(value).into()),
                Key::AssumptionScope => step.scope = Some(self.shared(value)),
                Key::ResultFunction => step.result_of = Some(value.into()),
                Key::Thread => step.thread = self.thread(value),
                Key::CreateThread => step.starts_thread = Some(self.thread(value)),
                Key::Note => step.hints.push(hint(value, HintLevel::Note)),
                Key::Warning => step.hints.push(hint(value, HintLevel::Warning)),
                _ => {}
            }
        }
        self.graph.edges.push(step);
    }

    /// A long trace passes the same lines again and again.
    fn shared(&mut self, text: Cow<'a, str>) -> SharedText<'a> {
        if self.graph.edges.len() < LONG_TRACE {
            return text.into();
        }
        self.texts.entry(text).or_insert_with_key(|text| text.clone().into()).clone()
    }

    fn node_index(&mut self, id: Cow<'a, str>) -> u32 {
        let nodes = &mut self.graph.nodes;
        let id_of = |index: &u32| &*nodes[*index as usize].id;
        let hash = |id: &str| FxBuildHasher.hash_one(id);
        let entry = self.node_indices.entry(
            hash(&id),
            |index| id_of(index) == id,
            |index| hash(id_of(index)),
        );
        let add = || {
            nodes.push(Node { id, ..Node::default() });
            nodes.len() as u32 - 1
        };
        *entry.or_insert_with(add).get()
    }

    /// Names such as `<command-line>` and `<builtin-library-malloc>` are kept: their lines are not
    /// the program's.
    fn file(&mut self, name: Cow<'a, str>) -> Option<u32> {
        if name.is_empty() || name == "<command-line>" {
            return None;
        }
        let files = &mut self.graph.files;
        Some(*self.file_indices.entry(name).or_insert_with_key(|name| {
            files.push(name.to_string());
            files.len() as u32 - 1
        }))
    }

    fn thread(&mut self, name: Cow<'a, str>) -> u32 {
        let next = self.thread_indices.len() as u32;
        *self.thread_indices.entry(name).or_insert(next)
    }
}

fn is_true(value: &str) -> bool {
    value.eq_ignore_ascii_case("true") || value == "1"
}

fn branch(control: &str) -> Option<bool> {
    control.strip_prefix("condition-").unwrap_or(control).parse().ok()
}

/// Plain text, or Klever's `level="1" hide="false" value="lock taken"`.
fn hint(value: Cow<'_, str>, plain: HintLevel) -> Hint<'_> {
    let parts = value.strip_prefix("level=\"").and_then(|rest| {
        let (level, rest) = rest.split_once('"')?;
        Some((level, rest.split_once("value=\"")?.1.strip_suffix('"')?))
    });
    let Some((level, text)) = parts else {
        return Hint { level: plain, text: value };
    };
    let level = match level {
        "0" => HintLevel::Warning,
        "1" => plain,
        _ => HintLevel::Detail,
    };
    Hint { level, text: Cow::Owned(text.to_owned()) }
}
