//! Writes an exact access to a port anew, lane by lane.

use super::accesses::Access;
use super::ports::{Leaf, Path, Port, each_lane};
use crate::grammar::Op;
use crate::ir::{Id, Module, Operand, Operands};

/// A scalar or a vector in a variable, for each vertex if the variable has those.
#[derive(Clone, PartialEq, Eq)]
pub struct Home {
    pub variable: Id,
    pub path: Path,
    pub ty: Id,
}

/// Where a lane's value is to come from.
#[derive(Clone, PartialEq, Eq)]
pub enum Source {
    /// Nothing reads it.
    Nowhere,
    Constant(u64),
    Lane(Home, u32),
}

/// Replaces a load with the value that `sources` describe: a list for each leaf, with one for each lane.
pub fn reload(m: &mut Module, port: &Port, load: &Access, sources: &[Vec<Source>]) {
    let mut builder = Builder { m, access: load, loaded: Vec::new() };
    let ty = builder.m.ty(load.id);
    let mut whole = None;
    for (leaf, sources) in port.leaves.iter().zip(sources).filter(|(leaf, _)| leaf.lanes_at(&load.path) != 0) {
        let lanes = each_lane(leaf.lanes_at(&load.path));
        let scalars: Vec<Id> = lanes.map(|lane| builder.scalar(leaf, &sources[lane as usize])).collect();
        let part = if let [scalar] = scalars[..] {
            scalar
        } else {
            builder.add(Op::CompositeConstruct, leaf.ty, &scalars, &[])
        };
        whole = Some(match leaf.path.get(load.path.len()..) {
            None | Some([]) => part,
            Some(inside) => {
                let so_far = whole.unwrap_or_else(|| builder.m.undef(ty));
                builder.add(Op::CompositeInsert, ty, &[part, so_far], inside)
            }
        });
    }
    let whole = whole.unwrap_or_else(|| m.undef(ty));
    m.replace(load.id, whole);
}

/// Replaces a store with stores of the lanes that have a source, to that. All those of one leaf must fill one home,
/// in their order.
pub fn restore(m: &mut Module, port: &Port, store: &Access, sources: &[Vec<Source>]) {
    let mut builder = Builder { m, access: store, loaded: Vec::new() };
    let stored = builder.m.stored_value(store.id);
    for (leaf, sources) in port.leaves.iter().zip(sources) {
        let kept = |lane: u32| {
            if let Source::Lane(home, place) = &sources[lane as usize] { Some((lane, home, *place)) } else { None }
        };
        let kept: Vec<_> = each_lane(leaf.lanes_at(&store.path)).filter_map(kept).collect();
        let Some(&(_, home, place)) = kept.first() else { continue };
        let (pointer, value) = match leaf.path.get(store.path.len()..) {
            Some(inside) => {
                let (vector, lanes) = (builder.extract(leaf.ty, stored, inside), kept.iter().map(|&(lane, ..)| lane));
                let value = match &lanes.collect::<Path>()[..] {
                    _ if home.ty == leaf.ty => vector,
                    lane @ [_] => builder.extract(home.ty, vector, lane),
                    lanes => builder.add(Op::VectorShuffle, home.ty, &[vector, vector], lanes),
                };
                (builder.pointer(home, home.ty, None), value)
            }
            None => (builder.pointer(home, leaf.scalar_type, (home.ty != leaf.scalar_type).then_some(place)), stored),
        };
        builder.add(Op::Store, Id::NONE, &[pointer, value], &[]);
    }
    m.remove(store.id);
}

/// Adds instructions just before an access.
struct Builder<'a> {
    m: &'a mut Module,
    access: &'a Access,
    loaded: Vec<(Home, Id)>,
}

impl Builder<'_> {
    fn add(&mut self, op: Op, ty: Id, args: &[Id], literals: &[u32]) -> Id {
        let operands = args.iter().copied().map(Operand::Id).chain(literals.iter().copied().map(Operand::Lit));
        self.m.insert_before(self.access.id, op, ty, &operands.collect::<Operands>())
    }

    fn extract(&mut self, ty: Id, whole: Id, path: &[u32]) -> Id {
        if path.is_empty() { whole } else { self.add(Op::CompositeExtract, ty, &[whole], path) }
    }

    /// To a home, or to one lane of it, for the vertex of the access.
    fn pointer(&mut self, home: &Home, pointee: Id, lane: Option<u32>) -> Id {
        let mut args = Vec::from_iter([home.variable].into_iter().chain(self.access.vertex.some()));
        args.extend(home.path.iter().copied().chain(lane).map(|index| self.m.uint_constant(index)));
        if args.len() == 1 {
            return home.variable;
        }
        let ty = self.m.pointer_type(self.m.declared_class(home.variable), pointee);
        self.add(Op::AccessChain, ty, &args, &[])
    }

    fn scalar(&mut self, leaf: &Leaf, source: &Source) -> Id {
        match source {
            Source::Nowhere => self.m.undef(leaf.scalar_type),
            Source::Constant(bits) => self.m.constant(leaf.scalar_type, &[*bits]),
            Source::Lane(home, _) if home.ty == leaf.scalar_type => self.load(home),
            Source::Lane(home, lane) => {
                let vector = self.load(home);
                self.extract(leaf.scalar_type, vector, &[*lane])
            }
        }
    }

    fn load(&mut self, home: &Home) -> Id {
        if let Some(&(_, value)) = self.loaded.iter().find(|(loaded, _)| loaded == home) {
            return value;
        }
        let pointer = self.pointer(home, home.ty, None);
        let value = self.add(Op::Load, home.ty, &[pointer], &[]);
        self.m.copy_value_decorations(self.access.id, value);
        self.loaded.push((home.clone(), value));
        value
    }
}
