//! Which types, constants and imported sets are the same, in whichever module they are.

use rustc_hash::{FxHashMap, FxHashSet};

use super::units::{Item, Units};
use crate::grammar::Op;

/// For each instruction's number, that of the first one like it.
pub struct Classes(Vec<u32>);

impl Classes {
    /// A struct for whose number `is_apart` holds is like no other.
    ///
    /// Types may be cyclic, so all pointers start out alike, and the classes are split
    /// until no more can be.
    pub fn new(units: &Units<'_>, is_apart: &dyn Fn(u32) -> bool) -> Self {
        let is_shared = |item: &&Item<'_>| match item.op() {
            Op::TypeStruct if is_apart(item.number()) => false,
            op => (op.is_type() || op.is_constant() || op == Op::ExtInstImport) && !is_continued(units, **item),
        };
        let shared: Vec<Item<'_>> = units.items.iter().filter(is_shared).copied().collect();
        let mut firsts: Vec<u32> = (0..=units.items.len() as u32).collect();
        shared.iter().for_each(|item| firsts[item.number() as usize] = 0);
        let has_cycles = units.items.iter().any(|item| item.op() == Op::TypeForwardPointer);
        loop {
            let (mut known, previous) = (FxHashMap::default(), firsts.clone());
            for &item in &shared {
                let number = item.number();
                // Only a pointer can close a cycle. Its class is the last round's wherever it is named, so that
                // types are alike whichever of them a module has put first.
                let class = |other: u32| {
                    let is_settled = other < number && !(has_cycles && units.item(other).op() == Op::TypePointer);
                    if is_settled { firsts[other as usize] } else { previous[other as usize] }
                };
                let ty = if item.instruction.type_id() == 0 { 0 } else { class(item.ty().number()) };
                let head = [item.op().0.into(), previous[number as usize], ty];
                let words: Vec<u32> = head.into_iter().chain(item.operands_from(0, &class)).collect();
                let key = (words, units.decoration_words(item, &|other| previous[other as usize]));
                firsts[number as usize] = *known.entry(key).or_insert(number);
            }
            if firsts == previous {
                return Self(firsts);
            }
        }
    }

    pub fn first(&self, number: u32) -> u32 {
        self.0[number as usize]
    }

    /// The classes of these types and of all that they are made of.
    pub fn within<'a>(&self, units: &Units<'a>, mut pending: Vec<Item<'a>>) -> FxHashSet<u32> {
        let mut found = FxHashSet::default();
        while let Some(ty) = pending.pop() {
            let first = units.item(self.first(ty.number()));
            if found.insert(first.number()) {
                pending.extend(first.instruction.used_ids().map(|id| first.definition(id)));
            }
        }
        found
    }
}

/// Whether the next instruction holds more of this one's operands.
fn is_continued(units: &Units<'_>, item: Item<'_>) -> bool {
    units.items.get(item.number() as usize).is_some_and(|next| {
        matches!(
            next.op(),
            Op::TypeStructContinuedINTEL
                | Op::ConstantCompositeContinuedINTEL
                | Op::SpecConstantCompositeContinuedINTEL
        )
    })
}
