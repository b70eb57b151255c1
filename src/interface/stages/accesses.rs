//! The loads and stores of a stage's variables, and which lanes of what is loaded its code goes on to use.

use rustc_hash::FxHashMap;

use super::ports::{Lanes, Path, Port, lane_bit};
use crate::analysis::pointer_uses::{self, Role, Use};
use crate::analysis::pointers::{self, Step};
use crate::grammar::Op;
use crate::ir::{Edit, Flags, Id, Module, Section};

#[derive(Default)]
pub struct Uses {
    /// In the order of the code.
    pub accesses: Vec<Access>,
    /// The pointers that are made from the variable.
    pub chains: Vec<Id>,
}

/// A load or a store.
pub struct Access {
    pub id: Id,
    /// The index of the vertex, if the variable has those and this chooses one.
    pub vertex: Id,
    /// As far as it is constant.
    pub path: Path,
    /// It touches all of what the path leads to, for one vertex, and has no memory operands.
    pub is_exact: bool,
    /// Its value has the type that the path leads to, or is the array of all vertices.
    is_known: bool,
}

/// A value that is a part of a variable, as loaded.
#[derive(Clone)]
struct View {
    port: usize,
    path: Path,
    /// False after an index that is not constant, when the path can grow no more.
    is_known: bool,
    /// The next index chooses a vertex.
    has_vertices: bool,
    /// Of a vector, the lanes that nothing has been inserted over.
    lanes: Lanes,
}

/// Fills in the uses of each port and what is read of each leaf. A port that is used in any other way becomes fixed.
pub fn find(m: &Module, ports: &mut [Port]) {
    let indices: FxHashMap<Id, usize> = ports.iter().map(|port| port.variable).zip(0..).collect();
    let mut note = |found: Use, may_edit: bool| {
        indices.get(&found.root).into_iter().for_each(|&index| note_use(m, &mut ports[index], found, may_edit));
    };
    for id in m.section(Section::Globals).chain(m.late_globals()).filter(|&id| m.debug_op(id).is_none()) {
        pointer_uses::for_each_use_by(m, id, |found| note(found, false));
    }
    for func in m.functions() {
        pointer_uses::for_each_use(m, func, |found| note(found, !m.function(func).frozen));
    }
    mark_reads(m, ports);
}

fn note_use(m: &Module, port: &mut Port, Use { user, pointer, role, .. }: Use, may_edit: bool) {
    let may_edit = may_edit && !m.has(user, Flags::PINNED) && m.allows(user, Edit::Replace);
    // A load that goes leaves an undefined value, which a 16-bit type that can only be stored does not have.
    let may_edit = may_edit && (!matches!(role, Role::Load) || m.is_plain_data(m.ty(user)));
    match role {
        Role::Derive(Step::Member | Step::Copy) if may_edit => port.uses.chains.push(user),
        Role::Load | Role::Store if may_edit => port.uses.accesses.push(access(m, port, user, pointer)),
        _ => {
            port.is_fixed = true;
            port.leaves.iter_mut().for_each(|leaf| leaf.read = leaf.all_lanes());
        }
    }
}

fn access(m: &Module, port: &Port, id: Id, pointer: Id) -> Access {
    let mut indices = pointers::path(m, pointer).1.into_iter();
    let vertex = port.vertices.and_then(|_| indices.next()).unwrap_or_default();
    let mut ty = port.vertices.map_or(m.pointee(port.variable), |array| m.inner_type(array));
    let count = indices.len();
    let path: Path = indices
        .map_while(|index| m.index_in_range(ty, index).inspect(|&member| ty = m.member_type(ty, member)))
        .collect();
    let (is_known, is_plain) = (path.len() == count, m.lits(id).all(|operands| operands == 0));
    Access { id, vertex, is_exact: is_known && is_plain && port.vertices.is_some() != vertex.is_none(), is_known, path }
}

fn mark_reads(m: &Module, ports: &mut [Port]) {
    let mut views: FxHashMap<Id, View> = FxHashMap::default();
    for (index, port) in ports.iter().enumerate() {
        for Access { id, vertex, path, is_known, .. } in
            port.uses.accesses.iter().filter(|access| m.op(access.id) == Op::Load)
        {
            let has_vertices = port.vertices.is_some() && vertex.is_none();
            views.insert(
                *id,
                View { port: index, path: path.clone(), is_known: *is_known, has_vertices, lanes: Lanes::MAX },
            );
        }
    }
    let code = m.functions().flat_map(|func| m.instructions(func));
    // All views come first, since a phi may name one before its definition.
    for id in code.clone() {
        if let Some(view) = derived_view(m, id, &views) {
            views.insert(id, view);
        }
    }
    for id in code {
        for (position, arg) in m.args(id).enumerate() {
            let Some(view) = views.get(&arg) else { continue };
            let lanes = match m.op(id) {
                Op::CompositeExtract if views.contains_key(&id) => 0,
                Op::CompositeInsert if views.contains_key(&id) && position == 1 => 0,
                Op::VectorShuffle if view.is_known => shuffled_lanes(m, id, position),
                _ => Lanes::MAX,
            };
            for leaf in &mut ports[view.port].leaves {
                leaf.read |= leaf.lanes_at(&view.path) & view.lanes & lanes;
            }
        }
    }
}

/// What `id` holds of a variable, if it only takes a part of a view, or replaces one lane of it.
fn derived_view(m: &Module, id: Id, views: &FxHashMap<Id, View>) -> Option<View> {
    let whole = match m.op(id) {
        Op::CompositeExtract => m.extracted_from(id),
        Op::CompositeInsert if m.op(m.ty(id)) == Op::TypeVector => m.inserted_into(id),
        _ => return None,
    };
    let mut view = views.get(&whole).filter(|view| view.is_known)?.clone();
    if m.op(id) == Op::CompositeInsert {
        view.lanes &= !lane_bit(m.insert_index(id));
    } else {
        view.path.extend(m.lits(id).skip(usize::from(std::mem::take(&mut view.has_vertices))));
    }
    Some(view)
}

/// The lanes that a shuffle takes from its first or its second vector.
fn shuffled_lanes(m: &Module, shuffle: Id, position: usize) -> Lanes {
    let skipped = if position == 0 { 0 } else { m.member_count(m.ty(m.left(shuffle))).unwrap_or(0) };
    m.lits(shuffle).filter_map(|lane| lane.checked_sub(skipped)).fold(0, |lanes, lane| lanes | lane_bit(lane))
}
