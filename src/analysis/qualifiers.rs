//! Which of Coherent and Volatile are declared of the memory behind each pointer and image, member by member.
//!
//! The effects only need to know whether either may apply, and have a quicker and coarser answer in `memory.rs`.

use super::{CallGraph, pointers};
use crate::grammar::{Decoration, Op};
use crate::ir::{Flags, Id, IdMap, Module, Section, StructPart};

const QUALIFIERS: [(Decoration, Flags); 2] =
    [(Decoration::Coherent, Flags::COHERENT), (Decoration::Volatile, Flags::VOLATILE)];

pub struct Qualifiers {
    /// For a type, those of any member inside it.
    inside: IdMap<Flags>,
    /// For a pointer or an image, those of its declarations, and of the members on the way from there.
    reached: IdMap<Flags>,
}

impl Qualifiers {
    pub fn new(m: &Module, graph: &CallGraph) -> Self {
        let mut found = Self { inside: IdMap::default(), reached: IdMap::default() };
        for ty in m.section(Section::Globals).filter(|&id| m.op(id).is_type() && !m.is_pointer_type(id)) {
            let own = qualifiers_where(|kind| m.is_part_decorated(ty, StructPart::AnyMember, kind));
            found.inside.insert(ty, m.args(ty).filter_map(|part| found.inside.get(part)).fold(own, Flags::union));
        }
        found.spread(m, graph);
        found
    }

    pub fn of(&self, m: &Module, resource: Id) -> Flags {
        self.reached.get(resource).unwrap_or_default() | self.inside.get(m.pointee(resource)).unwrap_or_default()
    }

    /// From each declaration to all that is made from it, through calls and local copies too.
    fn spread(&mut self, m: &Module, graph: &CallGraph) {
        let mut flows: Vec<(Id, Id)> = Vec::new();
        let mut pending: Vec<Id> = m.section(Section::Globals).collect();
        for func in m.functions() {
            pending.extend(m.instructions(func).chain(m.function(func).params.iter().copied()));
            for id in m.instructions(func) {
                let is_resource = |&value: &Id| is_resource_type(m, m.ty(value));
                let sources = m.args(id).filter(is_resource);
                match m.op(id) {
                    Op::FunctionCall => {
                        let params = m.callee(id).into_iter().flat_map(|callee| &m.function(callee).params);
                        flows.extend(m.args(id).skip(1).zip(params.copied()).filter(|(from, _)| is_resource(from)));
                    }
                    Op::ReturnValue => {
                        let calls = graph.call_sites(func);
                        flows.extend(sources.flat_map(|from| calls.iter().map(move |&(_, call)| (from, call))));
                    }
                    Op::Store => flows.extend(sources.skip(1).map(|from| (from, pointers::root(m, m.pointer(id))))),
                    _ if is_resource(&id) => flows.extend(sources.map(|from| (from, id))),
                    _ => {}
                }
            }
        }
        flows.sort_unstable();
        pending.iter().for_each(|&id| _ = self.reached.insert(id, declared_at(m, id)));
        while let Some(from) = pending.pop() {
            let flags = *self.reached.entry(from);
            let own = &flows[flows.partition_point(|flow| flow.0 < from)..];
            for &(_, to) in own.iter().take_while(|flow| flow.0 == from) {
                if !self.reached.entry(to).contains(flags) {
                    *self.reached.entry(to) |= flags;
                    pending.push(to);
                }
            }
        }
    }
}

/// A pointer or an image, or an aggregate that holds one.
fn is_resource_type(m: &Module, ty: Id) -> bool {
    !m.every_leaf(ty, |leaf| !m.is_pointer_type(leaf) && !matches!(m.op(leaf), Op::TypeImage | Op::TypeSampledImage))
}

fn qualifiers_where(holds: impl Fn(Decoration) -> bool) -> Flags {
    QUALIFIERS.iter().filter(|&&(kind, _)| holds(kind)).map(|&(_, flag)| flag).collect()
}

/// Those of `id` itself and, for an access chain or an extraction, of the members that it passes through.
fn declared_at(m: &Module, id: Id) -> Flags {
    let mut flags = qualifiers_where(|kind| m.is_decorated(id, kind));
    let indices_from = |first| m.args(id).skip(first).map(|index| m.constant_index(index).unwrap_or(0)).collect();
    let (mut ty, members): (Id, Vec<u32>) = match pointers::step(m, id) {
        Some(pointers::Step::Member) => (m.pointee(m.base(id)), indices_from(1)),
        Some(pointers::Step::Offset) => (m.pointee(m.base(id)), indices_from(2)),
        _ if m.op(id) == Op::CompositeExtract => (m.ty(m.extracted_from(id)), m.lits(id).collect()),
        _ => return flags,
    };
    for member in members {
        flags |= qualifiers_where(|kind| m.is_part_decorated(ty, StructPart::Member(member), kind));
        ty = m.member_type(ty, member);
    }
    flags
}
