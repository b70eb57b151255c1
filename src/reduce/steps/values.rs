//! Shorter computations and plainer constants.

use rustc_hash::FxHashMap;

use super::{Edit, Line, Listing, Site, lines_where, sites};
use crate::grammar::{Op, OperandKind, Quantifier};
use crate::reduce::listing::Word;

/// How many values are looked at in search of one instruction's sources.
const SEARCH_BUDGET: usize = 32;

/// Gives each site's users the value that is its `part`.
pub fn replace(edit: &mut Edit<'_>, sites: &[Site]) {
    sites.iter().for_each(|site| edit.replace(site.place, site.part));
}

/// Each value, with source number `N` among the nearest values of its own type that it is computed from. Using that
/// one instead keeps a wrong result flowing to the output.
pub fn sources<const N: usize>(listing: &Listing) -> Vec<Site> {
    let stored = stored_values(listing);
    sites(listing, |place, line| {
        let is_value = place > listing.code_start() && line.type_id != 0 && line.op != Op::Function;
        is_value.then(|| sources_of(listing, &stored, place).get(N).copied())?
    })
}

/// For each load, what the nearest store above it put through the same pointer, or else into the same variable.
fn stored_values(listing: &Listing) -> FxHashMap<u32, u32> {
    let (mut roots, mut by_pointer, mut by_load) = (FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
    for line in &listing.lines {
        let pointer = line.arg(0);
        let root = roots.get(&pointer).copied().unwrap_or(pointer);
        match line.op {
            Op::Function => by_pointer.clear(),
            Op::AccessChain | Op::InBoundsAccessChain => _ = roots.insert(line.id, root),
            Op::Store => by_pointer.extend([(pointer, line.arg(1)), (root, line.arg(1))]),
            Op::Load => {
                by_load.extend(by_pointer.get(&pointer).or(by_pointer.get(&root)).map(|&value| (line.id, value)))
            }
            _ => {}
        }
    }
    by_load
}

fn sources_of(listing: &Listing, stored: &FxHashMap<u32, u32>, place: usize) -> Vec<u32> {
    let start = &listing.lines[place];
    let (mut sources, mut seen, mut next) = (Vec::new(), vec![start], 0);
    while let Some(&line) = seen.get(next).filter(|_| next < SEARCH_BUDGET) {
        next += 1;
        let computed = line.ids().filter(|&id| listing.place_of(id) > Some(listing.code_start()));
        for id in computed.chain(stored.get(&line.id).copied()).take(SEARCH_BUDGET) {
            // Looking only upwards keeps a phi from being replaced by what is computed from it.
            let Some(source) = listing.place_of(id).filter(|&at| at < place).map(|at| &listing.lines[at]) else {
                continue;
            };
            if source.op == Op::Function || sources.contains(&id) || seen.iter().any(|line| line.id == id) {
                continue;
            }
            if source.type_id == start.type_id { sources.push(id) } else { seen.push(source) }
        }
    }
    sources
}

pub fn computed_vectors(listing: &Listing) -> Vec<Site> {
    lines_where(listing, |place, line| {
        place > listing.code_start()
            && !line.is_frame()
            && listing.type_of(line.id).is_some_and(|of| of.op == Op::TypeVector)
    })
}

/// A removed vector becomes zeros, which hide many wrong results. So do ones, and twos cannot tell a sum from a product.
pub fn make_threes(edit: &mut Edit<'_>, sites: &[Site]) {
    let base = edit.base;
    for &Site { place, .. } in sites {
        let Some(vector) = base.type_of(base.lines[place].id) else { continue };
        let Some(three) = base.definition(vector.arg(0)).and_then(|of| edit.declarations.scalar(of, 3)) else {
            continue;
        };
        let components = std::iter::repeat_n(Word::id(three), vector.arg(1).min(u16::MAX.into()) as usize);
        let splat = Line { type_id: vector.id, ..Line::new(Op::ConstantComposite, components) };
        let splat = edit.declarations.declare(splat);
        edit.replace(place, splat);
    }
}

/// Strings, which may hold a whole source file.
pub fn strings(listing: &Listing) -> Vec<Site> {
    lines_where(listing, |_, line| line.op == Op::String && line.args.len() > 1)
}

pub fn make_empty(edit: &mut Edit<'_>, sites: &[Site]) {
    let terminator = Word { value: 0, kind: OperandKind::LiteralString };
    sites.iter().for_each(|site| edit.change(site.place, |line| line.args = [terminator].into_iter().collect()));
}

/// Each constant but the first of its type, with that first one.
pub fn later_constants(listing: &Listing) -> Vec<Site> {
    let mut firsts = FxHashMap::default();
    sites(listing, |_, line| {
        let first = line.op.is_constant().then(|| *firsts.entry(line.type_id).or_insert(line.id));
        first.filter(|&first| first != line.id)
    })
}

pub fn composite_constants(listing: &Listing) -> Vec<Site> {
    lines_where(listing, |_, line| {
        matches!(line.op, Op::ConstantComposite | Op::SpecConstantComposite | Op::SpecConstantOp)
    })
}

pub fn make_null(edit: &mut Edit<'_>, sites: &[Site]) {
    for site in sites {
        edit.change(site.place, |line| *line = Line { op: Op::ConstantNull, args: Default::default(), ..*line });
    }
}

/// Each instruction with an initializer, memory operands or the like, with the word at which they start.
pub fn optional_operands(listing: &Listing) -> Vec<Site> {
    sites(listing, |_, line| {
        let first = line.op.spec()?.operands.iter().position(|operand| operand.quantifier == Quantifier::Optional)?;
        let mut operands = (0..).zip(&line.args).filter(|(_, word)| word.kind != OperandKind::Continuation);
        operands.nth(first).map(|(word, _)| word)
    })
}

pub fn truncate(edit: &mut Edit<'_>, sites: &[Site]) {
    sites.iter().for_each(|site| edit.change(site.place, |line| line.args.truncate(site.part as usize)));
}
