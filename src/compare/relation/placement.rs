//! Whether two statements stand at the same place in their function. This is what tells a faulty
//! line from its copy.

use rustc_hash::FxHashSet;

use crate::model::description::{Context, Description, StatementHash};

/// How many statements on each side count as neighbours.
const NEIGHBOURS: usize = 6;
const MAX_ON_LINE: usize = 2;

/// Whether, of all statements that read like these two, each is the other's best fit.
pub fn is_same_twin(old: &Context, new: &Context) -> bool {
    is_best_fit(old, new, old.own().text == new.own().text)
}

/// The same, where the names in the statements are known to agree.
pub fn is_same_literal_twin(old: &Context, new: &Context) -> bool {
    is_best_fit(old, new, true)
}

fn is_best_fit(old: &Context, new: &Context, by_text: bool) -> bool {
    let twins = |context: &Context| -> Vec<usize> {
        let own = context.own();
        positions(context, |statement| {
            if by_text { statement.text == own.text } else { statement.shape == own.shape }
        })
    };
    let (old_twins, new_twins) = (twins(old), twins(new));
    let rank = |twins: &[usize], index| twins.iter().position(|twin| *twin == index);
    let is_in_step = old_twins.len() == new_twins.len()
        && rank(&old_twins, old.index) == rank(&new_twins, new.index);
    // When a function is too long to keep whole, the same surroundings still mean the same place.
    let wins_ties = is_in_step || old.body == new.body && old.index == new.index;
    beats_rivals(old, new, &old_twins, &new_twins, wins_ties)
}

/// Whether the statement of `flat` stood where `call` is, and so can be the one in `helper`.
pub fn gave_way(flat: &Context, call: &Context, helper: &Context) -> bool {
    let twins = |context: &Context| {
        positions(context, |statement| statement.text == context.own().text).len()
    };
    if twins(helper) == 1 {
        return is_same_twin(flat, call);
    }
    // When `a(); free(p); b(); free(p);` moves into a helper, both calls of `free` stood equally
    // near the new call. So their neighbours in the helper must tell which is which.
    is_same_twin(flat, helper) && (twins(flat) == twins(helper) || is_same_twin(flat, call))
}

/// Whether the old statement is gone, the new one was not there, and it took the old one's place.
pub fn replaces(old: &Context, new: &Context) -> bool {
    let changed = |context: &Context, other: &Context| {
        positions(context, |statement| {
            !other.body.0.iter().any(|known| known.text == statement.text)
        })
    };
    let (removed, added) = (changed(old, new), changed(new, old));
    removed.contains(&old.index)
        && added.contains(&new.index)
        && beats_rivals(old, new, &removed, &added, true)
}

/// Whether the statement left a condition that is still there for another, or changed sides.
pub fn changed_branch(old: &Context, new: &Context) -> bool {
    let mut left = old.guards.iter().filter(|guard| !new.guards.contains(guard));
    let joined = new.guards.iter().any(|guard| !old.guards.contains(guard));
    let count =
        |context: &Context, shape| positions(context, |statement| statement.shape == shape).len();
    joined && left.any(|guard| count(new, guard.0) >= count(old, guard.0))
}

/// Whether `context`'s own statement occurs less often in `other`.
pub fn is_rarer_in(context: &Context, other: &Context) -> bool {
    let count = |within: &Context| {
        positions(within, |statement| statement.shape == context.own().shape).len()
    };
    count(other) < count(context)
}

/// The same, where a statement with other variables is another statement.
pub fn is_rarer_text_in(context: &Context, other: &Context) -> bool {
    let count = |within: &Context| {
        positions(within, |statement| statement.text == context.own().text).len()
    };
    count(other) < count(context)
}

/// Whether `other` has no statement that reads like `context`'s own. Of a long function only a part
/// is kept, and then a shared neighbour under the same conditions must show that it is the same
/// part.
pub fn is_absent_from(context: &Context, other: &Context) -> bool {
    let shares_neighbour = || {
        let mut pairs = neighbours(context, other).into_iter().zip(neighbours(other, context));
        pairs.any(|(own, others)| own.is_some() && own == others)
    };
    other.body.0.iter().all(|statement| statement.text != context.own().text)
        && (other.is_whole() || context.guards == other.guards && shares_neighbour())
}

/// Whether the `old` statement is now one of the few that can share a line with the `new` one.
pub fn stands_beside(old: &Context, new: &Context) -> bool {
    let mut near = new.index.saturating_sub(MAX_ON_LINE)..=new.index + MAX_ON_LINE;
    near.any(|index| {
        new.body.0.get(index).is_some_and(|statement| statement.text == old.own().text)
            && is_same_twin(old, &Context { index, ..new.clone() })
    })
}

/// Whether the same unchanged statement comes before both, and the same one after both.
pub fn is_in_same_gap(old: &Context, new: &Context) -> bool {
    neighbours(old, new) == neighbours(new, old)
}

/// The nearest statements before and after `context`'s own that `other` has too.
fn neighbours(context: &Context, other: &Context) -> [Option<u16>; 2] {
    let is_kept =
        |statement: &&StatementHash| other.body.0.iter().any(|known| known.text == statement.text);
    let (before, after) = context.body.0.split_at(context.index.min(context.body.0.len()));
    [before.iter().rfind(is_kept), after.iter().skip(1).find(is_kept)]
        .map(|neighbour| neighbour.map(|statement| statement.text))
}

/// How many statements the functions of two findings share.
pub fn statements_in_common(old: &Description, new: &Description) -> usize {
    let shapes = |description: &Description| -> FxHashSet<u16> {
        let contexts = description.anchors.iter().filter_map(|anchor| anchor.context.as_ref());
        contexts.flat_map(|context| &context.body.0).map(|statement| statement.shape).collect()
    };
    shapes(old).intersection(&shapes(new)).count()
}

fn positions(context: &Context, wanted: impl Fn(&StatementHash) -> bool) -> Vec<usize> {
    context
        .body
        .0
        .iter()
        .enumerate()
        .filter(|numbered| wanted(numbered.1))
        .map(|numbered| numbered.0)
        .collect()
}

fn beats_rivals(
    old: &Context,
    new: &Context,
    old_rivals: &[usize],
    new_rivals: &[usize],
    wins_ties: bool,
) -> bool {
    let likeness = |a: usize, b: usize| likeness(&old.body.0, a, &new.body.0, b);
    let own = likeness(old.index, new.index);
    let for_old = old_rivals
        .iter()
        .filter(|rival| **rival != old.index)
        .map(|rival| likeness(*rival, new.index));
    let for_new = new_rivals
        .iter()
        .filter(|rival| **rival != new.index)
        .map(|rival| likeness(old.index, *rival));
    for_old.chain(for_new).all(|rival| rival < own || rival == own && wins_ties)
}

/// How alike the neighbours of two statements are.
fn likeness(old: &[StatementHash], a: usize, new: &[StatementHash], b: usize) -> usize {
    let shapes = |statements: &mut dyn Iterator<Item = &StatementHash>| -> Vec<u16> {
        statements.take(NEIGHBOURS).map(|statement| statement.shape).collect()
    };
    let before = |body: &[StatementHash], index: usize| shapes(&mut body.iter().take(index).rev());
    let after = |body: &[StatementHash], index: usize| shapes(&mut body.iter().skip(index + 1));
    shared(&before(old, a), &before(new, b)) + shared(&after(old, a), &after(new, b))
}

/// Both lists go outwards. Statements in common count, and an unbroken run of them counts twice.
fn shared(old: &[u16], new: &[u16]) -> usize {
    let unbroken = old.iter().zip(new).take_while(|pair| pair.0 == pair.1).count();
    let changes = similar::capture_diff_slices(similar::Algorithm::Myers, old, new);
    let in_common = changes
        .iter()
        .filter(|part| part.tag() == similar::DiffTag::Equal)
        .map(|part| part.old_range().len());
    unbroken + in_common.sum::<usize>()
}
