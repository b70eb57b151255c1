//! Names and decorations, by the id or the member that they are on.

use rustc_hash::FxHashMap;

use crate::binary::{Module, decode_string};
use crate::grammar::{Decoration, LinkageType, Op};

/// An id, or a struct's member.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Target(pub u32, pub u32);

impl Target {
    pub fn id(id: u32) -> Self {
        Self(id, u32::MAX)
    }
}

#[derive(Default)]
pub struct Annotations<'m> {
    /// Each is a decoration's number, then its operands.
    decorations: FxHashMap<Target, Vec<&'m [u32]>>,
    names: FxHashMap<Target, &'m [u32]>,
}

impl<'m> Annotations<'m> {
    pub fn new(module: &'m Module<'m>) -> Self {
        let mut all = Self::default();
        for instruction in module.instructions().take_while(|instruction| instruction.op() != Op::Function) {
            match (instruction.op(), instruction.args()) {
                (Op::Name, [id, name @ ..]) => _ = all.names.insert(Target::id(*id), name),
                (Op::MemberName, [id, member, name @ ..]) => _ = all.names.insert(Target(*id, *member), name),
                (Op::Decorate | Op::DecorateId, [id, rest @ ..]) => all.add(Target::id(*id), &[rest]),
                (Op::MemberDecorate, [id, member, rest @ ..]) => all.add(Target(*id, *member), &[rest]),
                (op @ (Op::GroupDecorate | Op::GroupMemberDecorate), [group, targets @ ..]) => {
                    let shared = all.decorations.get(&Target::id(*group)).cloned().unwrap_or_default();
                    for target in targets.chunks(if op == Op::GroupDecorate { 1 } else { 2 }) {
                        all.add(Target(target[0], target.get(1).copied().unwrap_or(u32::MAX)), &shared);
                    }
                }
                _ => {}
            }
        }
        all
    }

    fn add(&mut self, target: Target, decorations: &[&'m [u32]]) {
        self.decorations.entry(target).or_default().extend(decorations);
    }

    fn each(&self, target: Target, decoration: Decoration) -> impl Iterator<Item = &'m [u32]> {
        let all = self.decorations.get(&target).into_iter().flatten();
        all.filter(move |words| words[0] == decoration.0).map(|words| &words[1..])
    }

    /// The decoration's first operand, or zero if it has none.
    pub fn on(&self, target: Target, decoration: Decoration) -> Option<u32> {
        self.each(target, decoration).next().map(|operands| operands.first().copied().unwrap_or(0))
    }

    pub fn get(&self, id: u32, decoration: Decoration) -> Option<u32> {
        self.on(Target::id(id), decoration)
    }

    pub fn has(&self, id: u32, decoration: Decoration) -> bool {
        self.get(id, decoration).is_some()
    }

    pub fn has_attribute(&self, parameter: u32, attribute: u32) -> bool {
        self.each(Target::id(parameter), Decoration::FuncParamAttr).any(|operands| operands == [attribute])
    }

    pub fn linkage(&self, id: u32) -> Option<(String, LinkageType)> {
        let (kind, name) = self.each(Target::id(id), Decoration::LinkageAttributes).next()?.split_last()?;
        Some((decode_string(name), LinkageType(*kind)))
    }

    pub fn name(&self, target: Target) -> Option<String> {
        self.names.get(&target).map(|words| decode_string(words)).filter(|name| !name.is_empty())
    }
}
