//! Which function of a task each function of its baseline is.

use rustc_hash::FxHashMap;

use crate::compare::code_change::{self, Alignment, CodeChange, Successor};
use crate::model::code::{Call, FunctionCode};
use crate::model::scope::{FunctionScope, Scope, Usage};

pub struct Functions<'a> {
    /// One for each function of the old scope, in its order.
    pub pairs: Vec<FunctionPair<'a>>,
    /// The new scope's functions that are in no pair.
    pub added: Vec<&'a FunctionScope>,
    /// The new name of each function that has one.
    pub renamed: FxHashMap<&'a str, &'a str>,
    /// The indices of the pairs, by their old names.
    by_name: FxHashMap<&'a str, Vec<usize>>,
}

pub struct FunctionPair<'a> {
    pub old: &'a FunctionScope,
    /// `None` if it has left the task.
    pub new: Option<&'a FunctionScope>,
    successor: Option<Link<'a>>,
    /// It does something else than before, whatever its clauses say.
    pub has_changed: bool,
}

enum Link<'a> {
    OfRun(&'a Successor),
    OfTask(Successor),
}

impl<'a> Functions<'a> {
    pub fn new(old: &'a Scope, new: &'a Scope, code: &'a CodeChange) -> Self {
        let place = |code: &'a FunctionCode| (code_change::key(code), code.line());
        let mut free: FxHashMap<_, &FunctionScope> =
            new.functions.iter().map(|function| (place(&function.code), function)).collect();
        let pair = |old: &'a FunctionScope| {
            let successor = code.successor(&old.code);
            let new = successor.and_then(|successor| free.remove(&place(&successor.code)));
            FunctionPair { old, new, successor: successor.map(Link::OfRun), has_changed: true }
        };
        let mut pairs: Vec<FunctionPair<'a>> = old.functions.iter().map(pair).collect();
        let mut added: Vec<&FunctionScope> = new
            .functions
            .iter()
            .filter(|function| free.contains_key(&place(&function.code)))
            .collect();
        pair_entries(&mut pairs, &mut added);
        let mut functions =
            Self { pairs, added, renamed: FxHashMap::default(), by_name: FxHashMap::default() };
        for (index, pair) in functions.pairs.iter().enumerate() {
            let name = pair.old.code.name.as_str();
            functions.by_name.entry(name).or_default().push(index);
            functions.renamed.extend(
                pair.new.map(|new| (name, &*new.code.name)).filter(|(old, new)| old != new),
            );
        }
        for index in 0..functions.pairs.len() {
            functions.pairs[index].has_changed =
                functions.has_changed(&functions.pairs[index], old.is_outline_only);
        }
        functions
    }

    pub fn indices_of(&self, old_name: &str) -> &[usize] {
        self.by_name.get(old_name).map_or(&[], Vec::as_slice)
    }

    pub fn named(&self, old_name: &str) -> impl Iterator<Item = &FunctionPair<'a>> {
        self.indices_of(old_name).iter().map(|index| &self.pairs[*index])
    }

    pub fn new_name<'n>(&self, old_name: &'n str) -> &'n str
    where
        'a: 'n,
    {
        self.renamed.get(old_name).copied().unwrap_or(old_name)
    }

    fn has_changed(&self, pair: &FunctionPair<'_>, is_outline_only: bool) -> bool {
        let (Some(new), false) = (pair.new, is_outline_only) else {
            return !pair.alignment().is_some_and(Alignment::is_respelling);
        };
        let in_code = |call: &&Call| !call.is_in_clause;
        let before =
            pair.old.text.calls.iter().filter(in_code).map(|call| self.new_name(&call.name));
        pair.old.text.behaviour != new.text.behaviour
            || before.ne(new.text.calls.iter().filter(in_code).map(|call| &*call.name))
    }
}

/// A task has one harness, whatever it is called and wherever it lies.
fn pair_entries<'a>(pairs: &mut [FunctionPair<'a>], added: &mut Vec<&'a FunctionScope>) {
    let mut lost =
        pairs.iter_mut().filter(|pair| pair.old.usage == Usage::Entry && pair.new.is_none());
    let entries: Vec<usize> =
        (0..added.len()).filter(|index| added[*index].usage == Usage::Entry).collect();
    if let (Some(pair), None, &[index]) = (lost.next(), lost.next(), &entries[..]) {
        let new = added.remove(index);
        let alignment = Alignment::new(&pair.old.code.statements, &new.code.statements);
        pair.successor = Some(Link::OfTask(Successor { code: new.code.clone(), alignment }));
        pair.new = Some(new);
    }
}

impl FunctionPair<'_> {
    /// The function as the sources have it now, in the task or not.
    pub fn code(&self) -> Option<&FunctionCode> {
        self.successor().map(|successor| &*successor.code)
    }

    pub fn alignment(&self) -> Option<&Alignment> {
        self.successor().map(|successor| &successor.alignment)
    }

    /// The new statement that does what the old one at `index` did.
    pub fn same_statement(&self, index: usize) -> Option<usize> {
        self.alignment()?.same(index)
    }

    pub fn has_other_parameters(&self) -> bool {
        let before = || self.old.text.syntax.parameter_types();
        self.new.is_some_and(|new| new.text.syntax.parameter_types().ne(before()))
    }

    fn successor(&self) -> Option<&Successor> {
        self.successor.as_ref().map(|link| match link {
            Link::OfRun(successor) => *successor,
            Link::OfTask(successor) => successor,
        })
    }
}
