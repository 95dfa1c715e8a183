//! A syntax node's kind and fields, from tables. tree-sitter's own calls search and validate a C
//! string each time, which took an eighth of the time for reading a function.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use tree_sitter::{Language, Node};

static LANGUAGE: LazyLock<Language> = LazyLock::new(|| tree_sitter_c::LANGUAGE.into());

static KINDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let ids = 0..LANGUAGE.node_kind_count() as u16;
    ids.map(|id| LANGUAGE.node_kind_for_id(id).unwrap_or_default()).collect()
});

static FIELDS: LazyLock<FxHashMap<&str, u16>> = LazyLock::new(|| {
    let ids = 1..=LANGUAGE.field_count() as u16;
    ids.filter_map(|id| Some((LANGUAGE.field_name_for_id(id)?, id))).collect()
});

pub trait CNode: Sized {
    fn kind_name(&self) -> &'static str;

    fn field(&self, name: &str) -> Option<Self>;
}

impl CNode for Node<'_> {
    fn kind_name(&self) -> &'static str {
        // The id of an error is outside the grammar's table.
        KINDS.get(usize::from(self.kind_id())).copied().unwrap_or("ERROR")
    }

    fn field(&self, name: &str) -> Option<Self> {
        self.child_by_field_id(*FIELDS.get(name)?)
    }
}
