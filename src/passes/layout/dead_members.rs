//! Removes the members of a shader's structs that nothing reads. The rest keep their offsets.
//!
//! It goes by types, not by values. A struct stays whole if it is stored, passed or returned as one, or lies in memory
//! that another stage shares or that the shader can write for the host.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::annotated_member;
use crate::diagnostic::Error;
use crate::grammar::{Decoration, Op, StorageClass};
use crate::ir::{Flags, Id, IdMap, Ids, Module, Operand, Operands, Section};
use crate::passes::{Context, normalize};

/// For each struct that shrinks, the old indices of the members that stay.
type Kept = FxHashMap<Id, Vec<u32>>;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    // A kernel's members have no offsets to keep.
    if !m.is_structured() || m.has_continued_instructions() {
        return Ok(());
    }
    let bodies = m.functions().flat_map(|func| m.instructions(func).chain([m.function(func).def]));
    let all: Vec<Id> = m.section(Section::Globals).chain(m.late_globals()).chain(bodies).collect();
    let mut uses = Uses::default();
    all.iter().for_each(|&id| uses.add(m, id));
    let kept: Kept = all.iter().filter_map(|&ty| Some((ty, uses.members_to_keep(m, ty)?))).collect();
    if kept.is_empty() {
        return Ok(());
    }
    // The structs come last, since the indices are read against them as they were.
    all.iter().for_each(|&id| follow_members(m, &kept, id));
    for (ty, members) in all.iter().filter_map(|&ty| Some((ty, kept.get(&ty)?))) {
        let unread = m.operand_count(ty) - members.len();
        cx.remarks.fired("members.unread", &[ty], format_args!("nothing reads {unread} of its members"));
        shrink_struct(m, ty, members);
    }
    normalize::merge_duplicates(m, cx);
    cx.forget_facts(m);
    Ok(())
}

/// An operand that chooses a member of a struct.
struct Choice {
    operand: usize,
    ty: Id,
    member: u32,
}

/// The opcode, or the one that `OpSpecConstantOp` names, and the index of its first operand.
fn operation(m: &Module, id: Id) -> (Op, usize) {
    if m.op(id) == Op::SpecConstantOp { (Op(m.lit(id, 0) as u16), 1) } else { (m.op(id), 0) }
}

/// `None` for an instruction that takes no indices.
fn choices(m: &Module, id: Id) -> Option<SmallVec<[Choice; 4]>> {
    let (op, first) = operation(m, id);
    let base = m.arg(id, first);
    let (mut ty, skipped) = match op {
        Op::AccessChain | Op::InBoundsAccessChain | Op::ArrayLength => (m.pointee(base), 1),
        Op::PtrAccessChain | Op::InBoundsPtrAccessChain => (m.pointee(base), 2),
        Op::CompositeExtract => (m.ty(base), 1),
        Op::CompositeInsert => (m.ty(id), 2),
        _ => return None,
    };
    let mut choices = SmallVec::new();
    for operand in first + skipped..m.operand_count(id) {
        let member = m.constant_index(m.arg(id, operand)).unwrap_or(m.lit(id, operand));
        if m.op(ty) == Op::TypeStruct {
            choices.push(Choice { operand, ty, member });
        }
        ty = m.member_type(ty, member);
    }
    Some(choices)
}

fn lists_all_members(op: Op) -> bool {
    matches!(op, Op::CompositeConstruct | Op::ConstantComposite | Op::SpecConstantComposite)
}

#[derive(Default)]
struct Uses {
    whole: IdMap<()>,
    members: FxHashSet<(Id, u32)>,
}

impl Uses {
    fn add(&mut self, m: &Module, id: Id) {
        let op = operation(m, id).0;
        if m.has(id, Flags::OPAQUE) || m.linkage(id).is_some() {
            return self.keep_all_of(m, id, |_| true);
        }
        match op {
            Op::CompositeInsert | Op::Load | Op::Variable | Op::Undef | Op::ConstantNull | Op::Function => {}
            Op::TypePointer if is_seen_outside(m, id) => self.keep_whole(m, id),
            _ if op.is_type() || lists_all_members(op) || m.debug_op(id).is_some() => {}
            // These only hand a pointer on.
            Op::Phi | Op::Select | Op::CopyObject | Op::ReturnValue => self.keep_values_of(m, id),
            Op::FunctionCall if m.args(id).skip(1).map(|arg| m.ty(arg)).eq(parameter_types(m, id)) => {
                self.keep_values_of(m, id);
            }
            _ => match choices(m, id) {
                Some(choices) => self.members.extend(choices.iter().map(|choice| (choice.ty, choice.member))),
                None => self.keep_all_of(m, id, |_| true),
            },
        }
    }

    fn keep_values_of(&mut self, m: &Module, id: Id) {
        self.keep_all_of(m, id, |ty| !m.is_pointer_type(ty));
    }

    /// Keeps whole each type that `id` takes, gives or names, and that passes `test`.
    fn keep_all_of(&mut self, m: &Module, id: Id, test: impl Fn(Id) -> bool) {
        for value in m.args(id).chain([id]) {
            let ty = if m.op(value).is_type() { value } else { m.ty(value) };
            if test(ty) {
                self.keep_whole(m, ty);
            }
        }
    }

    fn keep_whole(&mut self, m: &Module, ty: Id) {
        let mut pending = Ids::from_slice(&[ty]);
        while let Some(ty) = pending.pop() {
            if self.whole.insert(ty, ()) {
                pending.extend(m.args(ty));
            }
        }
    }

    /// `None` unless `ty` is a struct with members to lose.
    fn members_to_keep(&self, m: &Module, ty: Id) -> Option<Vec<u32>> {
        if m.op(ty) != Op::TypeStruct || self.whole.contains(ty) {
            return None;
        }
        let read = (0..m.operand_count(ty) as u32).filter(|&member| self.members.contains(&(ty, member)));
        Some(read.collect::<Vec<_>>()).filter(|read| read.len() < m.operand_count(ty))
    }
}

fn parameter_types(m: &Module, call: Id) -> impl Iterator<Item = Id> + '_ {
    m.args(m.signature(m.called_function(call))).skip(1)
}

/// Whether more than the offsets of what this type points to matters outside the shader.
fn is_seen_outside(m: &Module, pointer_type: Id) -> bool {
    use StorageClass as S;
    match m.declared_class(pointer_type) {
        S::Function | S::Private | S::Workgroup | S::PushConstant | S::ShaderRecordBufferKHR => false,
        S::Uniform => m.is_decorated(without_arrays(m, m.pointee_type(pointer_type)), Decoration::BufferBlock),
        _ => true,
    }
}

fn without_arrays(m: &Module, mut ty: Id) -> Id {
    while matches!(m.op(ty), Op::TypeArray | Op::TypeRuntimeArray) {
        ty = m.inner_type(ty);
    }
    ty
}

fn follow_members(m: &mut Module, kept: &Kept, id: Id) {
    if lists_all_members(m.op(id))
        && let Some(members) = kept.get(&m.ty(id))
    {
        return keep_operands(m, id, members);
    }
    for Choice { operand, ty, member } in choices(m, id).unwrap_or_default() {
        match kept.get(&ty).map(|members| members.binary_search(&member)) {
            Some(Ok(new)) if new as u32 != member => {
                let new = match m.arg(id, operand).some() {
                    Some(old) => m.constant(m.ty(old), &[new as u64]).into(),
                    None => Operand::Lit(new as u32),
                };
                m.set_operand(id, operand, new);
            }
            // Only an insertion can name a member that goes.
            Some(Err(_)) => return m.replace(id, m.arg(id, operation(m, id).1 + 1)),
            _ => {}
        }
    }
}

fn keep_operands(m: &mut Module, id: Id, members: &[u32]) {
    let operands: Operands = members.iter().map(|&member| m.arg(id, member as usize).into()).collect();
    m.set_operands(id, &operands);
}

fn shrink_struct(m: &mut Module, ty: Id, members: &[u32]) {
    keep_operands(m, ty, members);
    for annotation in m.annotations(ty).collect::<Ids>() {
        match annotated_member(m, annotation).map(|member| members.binary_search(&member)) {
            Some(Ok(new)) => m.set_operand(annotation, 1, Operand::Lit(new as u32)),
            Some(Err(_)) => m.remove(annotation),
            None => {}
        }
    }
}
