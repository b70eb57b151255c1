//! Changes to a listing. Places keep their meaning until the edit is finished, so many changes can be made at once.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::Declarations;
use super::listing::{Line, Listing};
use super::{blocks, mend};

pub struct Edit<'l> {
    pub base: &'l Listing,
    pub declarations: Declarations,
    /// What now stands in each place that has changed.
    changes: FxHashMap<usize, Vec<Line>>,
    aliases: FxHashMap<u32, u32>,
    /// The functions whose branches have changed.
    rerouted: FxHashSet<u32>,
}

impl<'l> Edit<'l> {
    pub fn new(base: &'l Listing) -> Self {
        let (changes, aliases, rerouted) = Default::default();
        Self { base, declarations: Declarations::of(base), changes, aliases, rerouted }
    }

    /// What stands at `place`, to change at will.
    pub fn at(&mut self, place: usize) -> &mut Vec<Line> {
        self.changes.entry(place).or_insert_with(|| vec![self.base.lines[place].clone()])
    }

    /// Changes the line at `place`, unless it has been removed.
    pub fn change(&mut self, place: usize, change: impl FnOnce(&mut Line)) {
        self.at(place).first_mut().map(change);
    }

    /// Removes a line, or the function that it starts. Its users get a constant, or go too.
    pub fn remove(&mut self, place: usize) {
        self.changes.extend(self.base.extent(place).map(|place| (place, Vec::new())));
    }

    /// Removes what stands in these places, and returns it.
    pub fn take(&mut self, places: Range<usize>) -> Vec<Line> {
        places.flat_map(|place| std::mem::take(self.at(place))).collect()
    }

    /// Removes the line at `place`, and gives its users `other`.
    pub fn replace(&mut self, place: usize, other: u32) {
        self.remove(place);
        self.aliases.insert(self.base.lines[place].id, other);
    }

    /// Says that the branches have changed in the function around `place`.
    pub fn reroute(&mut self, place: usize) {
        self.rerouted.extend(self.base.function_at(place).map(|function| function.id));
    }

    /// The edited listing, with its loose ends tied.
    pub fn finish(mut self) -> Listing {
        let mut lines = Vec::with_capacity(self.base.lines.len());
        for (place, line) in self.base.lines.iter().enumerate() {
            match self.changes.remove(&place) {
                Some(changed) => lines.extend(changed),
                None => lines.push(line.clone()),
            }
        }
        for line in &mut lines {
            // An attachment is about the old instruction, and goes with it.
            let subject = line.is_attachment().into();
            for word in line.args.iter_mut().skip(subject).filter(|word| word.is_id()) {
                let chain = std::iter::successors(Some(word.value), |id| self.aliases.get(id).copied());
                word.value = chain.take(self.aliases.len() + 1).last().unwrap_or(word.value);
            }
        }
        let listing = self.declarations.add_to(lines, self.base);
        mend::fill_gaps(blocks::tidy(listing, &self.rerouted), self.base)
    }
}
