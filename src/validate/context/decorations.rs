//! The decorations of each id and member, with groups expanded.

use super::{Context, Lists, Type};
use crate::binary::{Instruction, Module};
use crate::grammar::{Decoration, Op};

/// One decoration on one target.
#[derive(Clone, Copy)]
pub struct Applied<'m> {
    pub target: u32,
    pub member: Option<u32>,
    pub decoration: Decoration,
    pub parameters: &'m [u32],
    /// The index of the instruction that states it.
    source: u32,
}

impl Applied<'_> {
    /// The first parameter, or zero.
    pub fn value(&self) -> u32 {
        self.parameters.first().copied().unwrap_or(0)
    }

    /// The index of the instruction that states it, so that a fault can be reported there.
    pub fn index(&self) -> usize {
        self.source as usize
    }
}

pub struct Collector<'m> {
    /// Keyed by the index of the target's definition.
    applied: Vec<(u32, Applied<'m>)>,
    group_uses: Vec<Instruction<'m>>,
}

impl<'m> Collector<'m> {
    pub fn new() -> Self {
        Self { applied: Vec::with_capacity(32), group_uses: Vec::new() }
    }

    #[inline]
    pub fn visit(&mut self, module: &Module, inst: Instruction<'m>) {
        let (member, at) = match inst.op() {
            // Decorations by string are notes for tools, and no rule depends on them.
            Op::Decorate | Op::DecorateId => (None, 1),
            Op::MemberDecorate | Op::MemberDecorateIdEXT => (Some(inst.annotated_index()), 2),
            Op::GroupDecorate | Op::GroupMemberDecorate => return self.group_uses.push(inst),
            _ => return,
        };
        let (decoration, parameters) = (Decoration(inst.arg(at)), &inst.args()[at + 1..]);
        self.add(
            module,
            Applied { target: inst.annotated(), member, decoration, parameters, source: inst.index() as u32 },
        );
    }

    fn add(&mut self, module: &Module, applied: Applied<'m>) {
        self.applied.extend(module.definition_index(applied.target).map(|index| (index as u32, applied)));
    }

    pub fn finish(mut self, module: &Module) -> Lists<Applied<'m>> {
        if !self.group_uses.is_empty() {
            self.expand_groups(module);
        }
        self.sorted(module)
    }

    /// By target, member and kind, and then in the order of the instructions.
    fn sorted(&self, module: &Module) -> Lists<Applied<'m>> {
        let mut lists = Lists::new(module.len(), &self.applied);
        for list in lists.items_mut().chunk_by_mut(|a, b| a.target == b.target) {
            list.sort_by_key(|it| (it.member, it.decoration));
        }
        lists
    }

    fn expand_groups(&mut self, module: &Module) {
        // One of each kind is all that the rules look at, and bounds what a group can add to each target.
        let all = self.sorted(module);
        let runs = all.items().chunk_by(|a, b| a.target == b.target && a.decoration == b.decoration);
        let firsts = runs.flat_map(|run| run.iter().find(|it| it.member.is_none()));
        let kept: Vec<_> = firsts.filter_map(|&it| Some((module.definition_index(it.target)? as u32, it))).collect();
        let groups = Lists::new(module.len(), &kept);
        for inst in std::mem::take(&mut self.group_uses) {
            let Some(group) = module.definition(inst.arg(0)).filter(|def| def.op() == Op::DecorationGroup) else {
                continue;
            };
            for target in inst.args()[1..].chunks(if inst.op() == Op::GroupDecorate { 1 } else { 2 }) {
                for &applied in groups.get(group.index()) {
                    self.add(module, Applied { target: target[0], member: target.get(1).copied(), ..applied });
                }
            }
        }
    }
}

impl<'m> Context<'m> {
    /// Every decoration in the module, in the order of the targets' definitions.
    pub fn all_decorations(&self) -> &[Applied<'m>] {
        self.decorations.items()
    }

    /// The decorations of `id` and then of its members, sorted by member and kind.
    pub fn decorations(&self, id: u32) -> &[Applied<'m>] {
        self.module.definition_index(id).map_or(&[], |index| self.decorations.get(index))
    }

    /// A decoration of one member, or with `None` of `id` itself.
    pub fn decoration_at(&self, id: u32, member: Option<u32>, decoration: Decoration) -> Option<&Applied<'m>> {
        let all = self.decorations(id);
        if all.is_empty() {
            return None;
        }
        let first = all.partition_point(|it| (it.member, it.decoration) < (member, decoration));
        all.get(first).filter(|it| it.member == member && it.decoration == decoration)
    }

    /// A decoration of `id` itself.
    pub fn decoration(&self, id: u32, decoration: Decoration) -> Option<&Applied<'m>> {
        self.decoration_at(id, None, decoration)
    }

    pub fn is_decorated(&self, id: u32, decoration: Decoration) -> bool {
        self.decoration(id, decoration).is_some()
    }

    /// Whether the type is a struct decorated Block or BufferBlock.
    pub fn is_block(&self, ty: &Type) -> bool {
        ty.is_struct()
            && (self.is_decorated(ty.id, Decoration::Block) || self.is_decorated(ty.id, Decoration::BufferBlock))
    }

    /// The first of a struct's members that has the decoration.
    pub fn member_decoration(&self, id: u32, decoration: Decoration) -> Option<&Applied<'m>> {
        // Only long lists are worth indexing.
        let all = self.decorations(id);
        if all.len() <= 64 {
            return all.iter().find(|it| it.decoration == decoration && it.member.is_some());
        }
        let kinds = self.member_kinds.get_or_init(|| {
            let members = self.all_decorations().iter().enumerate().rev().filter(|(_, it)| it.member.is_some());
            members.map(|(position, it)| ((it.target, it.decoration.0), position)).collect()
        });
        kinds.get(&(id, decoration.0)).map(|&position| &self.all_decorations()[position])
    }
}
