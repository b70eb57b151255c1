//! For speed, makes a loop of a store that fills a huge array with one constant, or copies one. A driver would spell
//! out every element, and can take seconds over it. Locals are left alone, since they may be kept in registers.

use crate::analysis::{Aliases, Constructs, Overlap, cost, motion};
use crate::diagnostic::Error;
use crate::grammar::{LoopControl, Op, StorageClass};
use crate::ir::{Func, Id, IdMap, Ids, Module, Operand};
use crate::passes::flow::share::count_uses;
use crate::passes::{Context, Goal};

const RULE: &str = "loops.fill";
/// A smaller store is as fast when it is spelled out.
const MIN_SCALARS: u32 = 128;
/// The most stores that share a loop, and the most members that a struct is taken apart into.
const MAX_STORES: usize = 16;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    if cx.goal == Goal::Size || m.is_kernel() || !m.is_structured() {
        return Ok(());
    }
    let (mut constructs, mut uses) = (Constructs::default(), IdMap::default());
    cx.each_function(m, |m, cx, func| {
        let mut pending: Vec<Id> = m.instructions_with(func, Op::Store).filter(|&id| is_huge_store(m, id)).collect();
        if pending.is_empty() {
            return;
        }
        constructs.compute(m, func);
        count_uses(m, func, &mut uses);
        let has_room = |block| !m.is_loop_header(block) && !constructs.of(m, block).in_continue;
        pending.retain(|&store| has_room(m.block_of(store)) && (is_fill(m, store) || is_copy(m, &uses, store)));
        // From the last, so that no instruction moves to a new block twice.
        while let Some(last) = pending.pop() {
            let mut stores = Ids::from_slice(&[last]);
            while let Some(earlier) = pending.pop_if(|&mut earlier| may_join(m, earlier, &stores)) {
                stores.insert(0, earlier);
            }
            let scalars: u32 = stores.iter().map(|&store| cost::scalars(m, m.ty(m.stored_value(store)))).sum();
            if cx.remarks.fire(RULE, &stores, format_args!("a driver need not spell out {scalars} scalar stores")) {
                let is_array = m.op(m.ty(m.stored_value(last))) == Op::TypeArray;
                let parts = if is_array { store_in_loop(m, func, &stores) } else { store_members(m, last) };
                let is_still_copy = |part: Id| m.op(m.stored_value(part)) == Op::Load;
                let is_wanted = |&part: &Id| is_huge_store(m, part) && (is_fill(m, part) || is_still_copy(part));
                pending.extend(parts.into_iter().filter(is_wanted));
            }
        }
        m.order_blocks(func);
    });
    Ok(())
}

fn is_huge_store(m: &Module, id: Id) -> bool {
    let ty = m.ty(m.stored_value(id));
    m.op(id) == Op::Store
        && match m.op(ty) {
            Op::TypeArray => m.member_count(ty).is_some(),
            op => op == Op::TypeStruct && m.operand_count(ty) <= MAX_STORES,
        }
        && cost::scalars(m, ty) >= MIN_SCALARS
        && is_in_memory(m, id)
}

/// Whether a load or a store is of memory that may be indexed by a counter, at no cost.
fn is_in_memory(m: &Module, access: Id) -> bool {
    let pointer = m.pointer(access);
    motion::may_access_by_members(m, access)
        && match m.storage_class(pointer) {
            Some(StorageClass::StorageBuffer | StorageClass::Uniform) => {
                Aliases::default().access(m, pointer).is_within_one_descriptor(m)
            }
            class => class == Some(StorageClass::Workgroup),
        }
}

fn is_fill(m: &Module, store: Id) -> bool {
    let value = m.stored_value(store);
    m.is_constant(value) && (m.op(m.ty(value)) == Op::TypeStruct || m.args(value).all(|it| it == m.first_part(value)))
}

/// Whether it stores what was loaded just before, for it alone, from other memory.
fn is_copy(m: &Module, uses: &IdMap<u32>, store: Id) -> bool {
    let load = m.stored_value(store);
    m.op(load) == Op::Load
        && m.following(load)
            .is_some_and(|next| next == store || (m.op(next) == Op::AccessChain && m.following(next) == Some(store)))
        && uses.get(load) == Some(1)
        && is_in_memory(m, load)
        && are_apart(m, load, store)
}

fn are_apart(m: &Module, first: Id, second: Id) -> bool {
    let [first, second] = [first, second].map(|id| Aliases::default().access(m, m.pointer(id)));
    first.overlap(m, &second) == Overlap::None
}

/// Fills of arrays of one length share a loop if they follow each other.
fn may_join(m: &Module, earlier: Id, stores: &[Id]) -> bool {
    let length = |store: Id| {
        let ty = m.ty(m.stored_value(store));
        m.member_count(ty).filter(|_| m.op(ty) == Op::TypeArray && is_fill(m, store))
    };
    m.following(earlier) == Some(stores[0])
        && stores.len() < MAX_STORES
        && length(earlier).is_some_and(|own| length(stores[0]) == Some(own))
        && stores.iter().all(|&store| are_apart(m, earlier, store))
}

/// Does the part of `store` that `index` chooses, before `anchor`. Returns the new store.
fn store_member(m: &mut Module, anchor: Id, store: Id, index: Id) -> Id {
    let (value, number) = (m.stored_value(store), m.constant_index(index).unwrap_or(0));
    let ty = m.member_type(m.ty(value), number);
    let member = m.constant_member(value, number).unwrap_or_else(|| {
        let source = m.insert_chain(anchor, m.pointer(value), &[index]);
        m.insert_before(anchor, Op::Load, ty, &[source.into()])
    });
    let target = m.insert_chain(anchor, m.pointer(store), &[index]);
    m.insert_before(anchor, Op::Store, Id::NONE, &[target.into(), member.into()])
}

fn remove_whole(m: &mut Module, store: Id) {
    let value = m.stored_value(store);
    m.remove(store);
    if m.op(value) == Op::Load {
        m.remove(value);
    }
}

fn store_members(m: &mut Module, store: Id) -> Ids {
    let members = 0..m.operand_count(m.ty(m.stored_value(store))) as u32;
    let indices: Ids = members.map(|index| m.uint_constant(index)).collect();
    let parts = indices.into_iter().map(|index| store_member(m, store, store, index)).collect();
    remove_whole(m, store);
    parts
}

/// The loop has the form that SPIRV-Cross prints as a `for`.
fn store_in_loop(m: &mut Module, func: Func, stores: &[Id]) -> Ids {
    let (before, length) = (m.block_of(stores[0]), m.member_count(m.ty(m.stored_value(stores[0]))).unwrap_or(0));
    let after = m.split_block(func, stores[0]);
    let [header, body, latch] = [(); 3].map(|()| m.add_block(func));
    let ([zero, one, length], boolean) = ([0, 1, length].map(|number| m.uint_constant(number)), m.bool_type());
    m.set_branch(before, header);
    let index = m.add_phi(header, m.ty(zero), &[zero.into(), before.into()]);
    let has_more = m.append(header, Op::ULessThan, boolean, &[index.into(), length.into()]);
    m.append(header, Op::BranchConditional, Id::NONE, &[has_more.into(), body.into(), after.into()]);
    let control = Operand::Lit(LoopControl::DontUnroll.0);
    let merge = m.create(Op::LoopMerge, Id::NONE, &[after.into(), latch.into(), control]);
    m.attach_merge(header, merge);
    let next = m.append(latch, Op::IAdd, m.ty(zero), &[index.into(), one.into()]);
    m.append(latch, Op::Branch, Id::NONE, &[header.into()]);
    m.push_operands(index, &[next.into(), latch.into()]);
    let end = m.append(body, Op::Branch, Id::NONE, &[latch.into()]);
    m.copy_location(stores[0], end);
    let parts = stores.iter().map(|&store| store_member(m, end, store, index)).collect();
    stores.iter().for_each(|&store| remove_whole(m, store));
    parts
}
