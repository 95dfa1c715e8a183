//! What became of each statement of a function.

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp, capture_diff_slices};

use crate::model::code::StatementCode;

/// Longer stretches of changed statements are not searched for pairs, so the time stays bounded.
const MAX_STRETCH: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Kept,
    /// Only names or casts in it changed.
    Respelled,
    Moved,
    Edited,
}

pub struct Alignment {
    /// For each old statement, the new one that it is. Without one it was deleted.
    pub forward: Vec<Option<(usize, Fate)>>,
    /// For each new statement, the old one that it was. Without one it was added.
    pub backward: Vec<Option<(usize, Fate)>>,
}

type Stretch = (Vec<usize>, Vec<usize>);

impl Fate {
    /// Whether the statement still does what it did.
    pub fn is_same(self) -> bool {
        self != Self::Edited
    }
}

impl Alignment {
    pub fn new(old: &[StatementCode], new: &[StatementCode]) -> Self {
        let mut alignment =
            Self { forward: vec![None; old.len()], backward: vec![None; new.len()] };
        let whole = ((0..old.len()).collect(), (0..new.len()).collect());
        let changed =
            alignment.pair_equal(&whole, (old, new), |statement| statement.text, Fate::Kept);
        alignment.pair_moved(old, new);
        for stretch in changed {
            let stretch = alignment.unpaired(stretch);
            for (from, to) in alignment.pair_equal(
                &stretch,
                (old, new),
                |statement| statement.skeleton,
                Fate::Respelled,
            ) {
                from.into_iter()
                    .zip(to)
                    .for_each(|(from, to)| alignment.link(from, to, Fate::Edited));
            }
        }
        alignment
    }

    /// Pairs the statements with equal keys in order, and returns the stretches between them.
    fn pair_equal(
        &mut self,
        (from, to): &Stretch,
        (old, new): (&[StatementCode], &[StatementCode]),
        key: fn(&StatementCode) -> u32,
        fate: Fate,
    ) -> Vec<Stretch> {
        let keys = |indices: &[usize], all: &[StatementCode]| -> Vec<u32> {
            indices.iter().map(|index| key(&all[*index])).collect()
        };
        if fate != Fate::Kept && from.len().max(to.len()) > MAX_STRETCH {
            return Vec::new();
        }
        let mut rest = Vec::new();
        for operation in capture_diff_slices(Algorithm::Patience, &keys(from, old), &keys(to, new))
        {
            let (from, to) = (&from[operation.old_range()], &to[operation.new_range()]);
            match operation {
                DiffOp::Equal { .. } => {
                    from.iter().zip(to).for_each(|(from, to)| self.link(*from, *to, fate));
                }
                _ => rest.push((from.to_vec(), to.to_vec())),
            }
        }
        rest
    }

    fn pair_moved(&mut self, old: &[StatementCode], new: &[StatementCode]) {
        let mut deleted: FxHashMap<u32, Vec<usize>> = FxHashMap::default();
        for index in (0..old.len()).rev().filter(|index| self.forward[*index].is_none()) {
            deleted.entry(old[index].text).or_default().push(index);
        }
        for (to, statement) in new.iter().enumerate() {
            if self.backward[to].is_none()
                && let Some(from) = deleted.get_mut(&statement.text).and_then(Vec::pop)
            {
                self.link(from, to, Fate::Moved);
            }
        }
    }

    fn unpaired(&self, (mut from, mut to): Stretch) -> Stretch {
        from.retain(|index| self.forward[*index].is_none());
        to.retain(|index| self.backward[*index].is_none());
        (from, to)
    }

    fn link(&mut self, from: usize, to: usize, fate: Fate) {
        self.forward[from] = Some((to, fate));
        self.backward[to] = Some((from, fate));
    }

    /// The new statement that does what the old one at `index` did.
    pub fn same(&self, index: usize) -> Option<usize> {
        self.forward[index].filter(|(_, fate)| fate.is_same()).map(|(to, _)| to)
    }

    /// Whether nothing but names and casts changed.
    pub fn is_respelling(&self) -> bool {
        let mut all = self.forward.iter().chain(&self.backward);
        all.all(|pair| matches!(pair, Some((_, Fate::Kept | Fate::Respelled))))
    }
}
