//! Follows a removal through: forwards to what used the removed, and backwards to what only it used.

use rustc_hash::FxHashSet;

use super::declarations::Declarations;
use super::listing::{Line, Listing};
use crate::grammar::{Class, Op};

/// Gives each use of a missing value a constant. A user that cannot have one goes too. `base` still has the value.
pub fn fill_gaps(listing: Listing, base: &Listing) -> Listing {
    let entries = listing.lines.iter().filter(|line| line.op == Op::EntryPoint).map(|line| line.arg(1));
    let mut gaps = Gaps {
        base,
        declarations: Declarations::of(&listing),
        defined: listing.lines.iter().map(|line| line.id).filter(|&id| id != 0).collect(),
        entries: entries.collect(),
    };
    let mut lines: Vec<Option<Line>> = listing.lines.iter().cloned().map(Some).collect();
    // Names, phis and calls refer forwards, so one pass is not enough.
    let mut is_settled = false;
    while !std::mem::replace(&mut is_settled, true) {
        for place in 0..lines.len() {
            if lines[place].as_mut().is_some_and(|line| !gaps.fill(line, place >= listing.code_start())) {
                for line in lines[listing.extent(place)].iter_mut().filter_map(Option::take) {
                    is_settled &= !gaps.defined.remove(&line.id);
                }
            }
        }
    }
    gaps.declarations.add_to(lines.into_iter().flatten().collect(), &listing)
}

struct Gaps<'l> {
    base: &'l Listing,
    declarations: Declarations,
    defined: FxHashSet<u32>,
    entries: FxHashSet<u32>,
}

impl Gaps<'_> {
    /// Says whether the line can stay.
    fn fill(&mut self, line: &mut Line, is_code: bool) -> bool {
        if line.op == Op::EntryPoint {
            let function = line.arg(1);
            line.args.retain(|word| !word.is_id() || self.defined.contains(&word.value));
            return self.defined.contains(&function);
        }
        let lacks_type = line.type_id != 0 && !self.defined.contains(&line.type_id);
        if lacks_type || line.is_execution_mode() && !self.entries.contains(&line.arg(0)) {
            return false;
        }
        let is_index = matches!(
            line.op,
            Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain
        );
        for word in line.args.iter_mut().filter(|word| word.is_id()) {
            if self.defined.contains(&word.value) {
                continue;
            }
            let of =
                if line.op == Op::Phi { self.base.definition(line.type_id) } else { self.base.type_of(word.value) };
            let of = of.filter(|of| is_code && self.defined.contains(&of.id));
            let Some(constant) = of.and_then(|of| self.declarations.stand_in(of, is_index)) else { return false };
            word.value = constant;
            self.defined.insert(constant);
        }
        true
    }
}

/// Removes what has lost its last user since `base`. What had none to begin with may be the fault, and stays.
pub fn sweep(listing: Listing, base: &Listing) -> Listing {
    let (used_before, mut uses) = (base.use_counts(), listing.use_counts());
    let may_go = |line: &Line| {
        let has_effect = line.op == Op::FunctionCall || line.op.class() == Some(Class::Atomic);
        used_before.contains_key(&line.id) && !line.is_frame() && !has_effect
    };
    let mut unused: Vec<u32> = listing.lines.iter().map(|line| line.id).filter(|id| !uses.contains_key(id)).collect();
    let mut stays = vec![true; listing.lines.len()];
    while let Some(id) = unused.pop() {
        let Some(start) = listing.place_of(id).filter(|&place| may_go(&listing.lines[place])) else { continue };
        for place in listing.extent(start).filter(|&place| std::mem::take(&mut stays[place])) {
            for id in listing.lines[place].needs() {
                let count = uses.entry(id).and_modify(|count| *count -= 1).or_default();
                unused.extend((*count == 0).then_some(id));
            }
        }
    }
    let lines = listing.lines.into_iter().zip(stays).filter_map(|(line, stays)| stays.then_some(line));
    fill_gaps(Listing::new(listing.header, lines.collect()), base)
}
