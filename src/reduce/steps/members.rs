//! Smaller types: what is never selected from a struct or a variable goes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Edit, Line, Listing, Site, sites};
use crate::grammar::{Op, StorageClass};

/// An operand that names a member of a struct.
struct Selection {
    place: usize,
    operand: usize,
    struct_id: u32,
    member: u32,
}

/// The type that an instruction's indexes select from, and the operands that are those indexes.
fn path<'l>(listing: &'l Listing, line: &Line) -> Option<(&'l Line, std::ops::Range<usize>)> {
    let pointee = || listing.definition(listing.type_of(line.arg(0))?.arg(1));
    let end = line.args.len();
    Some(match line.op {
        Op::AccessChain | Op::InBoundsAccessChain | Op::ArrayLength => (pointee()?, 1..end),
        Op::PtrAccessChain | Op::InBoundsPtrAccessChain => (pointee()?, 2..end),
        Op::CompositeExtract => (listing.type_of(line.arg(0))?, 1..end),
        Op::CompositeInsert => (listing.type_of(line.arg(1))?, 2..end),
        Op::MemberName | Op::MemberDecorate | Op::MemberDecorateString => (listing.definition(line.arg(0))?, 1..2),
        _ => return None,
    })
}

fn selections(listing: &Listing) -> Vec<Selection> {
    let mut found = Vec::new();
    for (place, line) in listing.lines.iter().enumerate() {
        let Some((mut outer, operands)) = path(listing, line) else { continue };
        for operand in operands {
            let (word, mut member) = (line.args[operand], 0);
            if outer.op == Op::TypeStruct {
                member =
                    if word.is_id() { listing.definition(word.value).map_or(0, |it| it.arg(0)) } else { word.value };
                found.push(Selection { place, operand, struct_id: outer.id, member });
            }
            let Some(inner) = listing.definition(outer.arg(member as usize)) else { break };
            outer = inner;
        }
    }
    found
}

pub fn unused_members(listing: &Listing) -> Vec<Site> {
    let in_code = selections(listing).into_iter().filter(|selection| !listing.lines[selection.place].is_attachment());
    let used: FxHashSet<(u32, u32)> = in_code.map(|selection| (selection.struct_id, selection.member)).collect();
    let mut sites = Vec::new();
    for (place, line) in listing.lines.iter().enumerate().filter(|(_, line)| line.op == Op::TypeStruct) {
        let unused: Vec<u32> =
            (0..line.args.len() as u32).filter(|&member| !used.contains(&(line.id, member))).collect();
        // Many consumers cannot take an empty struct.
        let spared = (unused.len() == line.args.len()).into();
        sites.extend(unused.into_iter().skip(spared).map(|part| Site { place, part }));
    }
    sites
}

pub fn remove(edit: &mut Edit<'_>, sites: &[Site]) {
    let base = edit.base;
    let mut removed: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
    sites.iter().for_each(|site| removed.entry(base.lines[site.place].id).or_default().push(site.part));
    for (place, line) in base.lines.iter().enumerate() {
        let lists_members_of = match line.op {
            Op::TypeStruct => line.id,
            Op::CompositeConstruct | Op::ConstantComposite | Op::SpecConstantComposite => line.type_id,
            _ => continue,
        };
        for &member in removed.get(&lists_members_of).into_iter().flatten() {
            edit.change(place, |line| line.remove_arg(member as usize));
        }
    }
    for Selection { place, operand, struct_id, member } in selections(base) {
        let Some(gone) = removed.get(&struct_id) else { continue };
        if gone.contains(&member) {
            edit.remove(place);
            continue;
        }
        let (word, number) =
            (base.lines[place].args[operand], member - gone.iter().filter(|&&it| it < member).count() as u32);
        let value = match base.type_of(word.value).filter(|_| word.is_id()) {
            Some(integer) => edit.declarations.number(integer, number.into()),
            None => number,
        };
        edit.change(place, |line| line.args[operand].value = value);
    }
}

/// Each variable that is only used through access chains of one type, with that type. A buffer must stay a struct.
pub fn partly_used_variables(listing: &Listing) -> Vec<Site> {
    let mut chain_types: FxHashMap<u32, Option<u32>> = FxHashMap::default();
    for line in &listing.lines {
        let chain_type = is_chain(line).then_some(line.type_id);
        for id in line.needs() {
            chain_types
                .entry(id)
                .and_modify(|known| *known = known.filter(|_| *known == chain_type))
                .or_insert(chain_type);
        }
    }
    let is_buffer =
        |class| matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PushConstant);
    sites(listing, |_, line| {
        let may_narrow = line.op == Op::Variable && !is_buffer(StorageClass(line.arg(0)));
        *chain_types.get(&line.id).filter(|_| may_narrow)?
    })
}

fn is_chain(line: &Line) -> bool {
    matches!(line.op, Op::AccessChain | Op::InBoundsAccessChain)
}

/// Makes each variable hold just the part that its chains select, and stand in for them.
pub fn narrow(edit: &mut Edit<'_>, sites: &[Site]) {
    let base = edit.base;
    for &Site { place, part: pointer_type } in sites {
        edit.change(place, |variable| {
            variable.type_id = pointer_type;
            variable.args.truncate(1);
        });
        if place < base.code_start() {
            // Its new type may be declared after it.
            let variable = edit.take(place..place + 1);
            edit.declarations.added.extend(variable);
        }
    }
    let narrowed: FxHashSet<u32> = sites.iter().map(|site| base.lines[site.place].id).collect();
    for (place, line) in base.lines.iter().enumerate() {
        if is_chain(line) && narrowed.contains(&line.arg(0)) {
            edit.replace(place, line.arg(0));
        }
    }
}
