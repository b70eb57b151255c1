//! The instructions of a function that are in sight, with their users, and the edits that keep those current.

use crate::analysis::cost::{self, Frequencies};
use crate::analysis::{FloatRules, effects};
use crate::grammar::Op;
use crate::ir::{Edit, Flags, Func, Id, IdMap, Ids, Module, OpSet, Operand, Operands, Scalar};
use crate::passes::Context;
use crate::rules::{Noise, ext, real_lanes};

/// A value with more users is left as it is, which keeps the work linear.
const MAX_USERS: usize = 12;
/// The largest constant, and the reciprocal of the smallest, that may be moved.
const ORDINARY: f64 = 65536.0;

#[derive(Clone, Copy, Default)]
struct Users {
    /// Once for each operand that names the value. It stays past the limit once it has passed it.
    count: usize,
    ids: [Id; MAX_USERS],
}

#[derive(Default)]
pub struct Buffers {
    /// False for a member that has lost its users.
    members: IdMap<bool>,
    /// An index into `lists`.
    list_of: IdMap<u32>,
    lists: Vec<Users>,
    order: Vec<Id>,
    frequencies: Frequencies,
    noise: Noise,
}

pub struct Graph<'a, 'c> {
    pub m: &'a mut Module,
    pub cx: &'a mut Context<'c>,
    buffers: &'a mut Buffers,
    func: Func,
    /// Those of all that are or have been members.
    operations: OpSet,
    has_products: bool,
}

impl<'a, 'c> Graph<'a, 'c> {
    pub fn new(
        m: &'a mut Module,
        cx: &'a mut Context<'c>,
        buffers: &'a mut Buffers,
        func: Func,
        is_in_sight: &dyn Fn(&FloatRules, Id) -> bool,
    ) -> Self {
        buffers.members.clear();
        buffers.list_of.clear();
        buffers.lists.clear();
        buffers.frequencies.compute(m, func);
        buffers.noise.start(func);
        let mut order = std::mem::take(&mut buffers.order);
        order.clear();
        order.reserve(m.id_limit().min(1024));
        order.extend(m.instructions(func).filter(|&id| is_in_sight(&cx.floats, id)));
        buffers.lists.reserve(order.len());
        let mut graph = Self { m, cx, buffers, func, operations: OpSet::default(), has_products: false };
        // Backwards, so that dead code stays out. A phi may use a later value, so it counts as needed.
        if graph.m.may_hold(func, Op::Phi) {
            for &id in &order {
                if graph.m.op(id) == Op::Phi {
                    graph.join(id);
                }
            }
        }
        for &id in order.iter().rev() {
            if graph.m.op(id) != Op::Phi && (graph.use_count(id) > 0 || !effects(graph.m, id).is_removable()) {
                graph.join(id);
            }
        }
        graph.buffers.order = order;
        graph
    }

    /// Without a product, a quotient or a loop, no order costs less than another.
    pub fn has_products(&self) -> bool {
        self.has_products || self.m.has_cycle(self.func)
    }

    /// In the order of the code.
    pub fn members(&self) -> impl Iterator<Item = Id> {
        self.m.instructions(self.func).filter(|&id| self.is_member(id))
    }

    /// The members whose operation is one of these.
    pub fn all(&self, operations: &[Op]) -> Vec<Id> {
        let mut found = Vec::new();
        if self.operations.may_contain_any(operations) {
            let mut wanted = OpSet::default();
            operations.iter().for_each(|&op| wanted.insert(op));
            found.reserve(self.buffers.order.len());
            for id in self.members() {
                let op = self.op(id);
                if wanted.may_contain(op) && operations.contains(&op) {
                    found.push(id);
                }
            }
        }
        found
    }

    pub fn is_member(&self, id: Id) -> bool {
        self.buffers.members.get(id) == Some(true)
    }

    /// The opcode, or the one that stands for an extended instruction.
    #[inline]
    pub fn op(&self, id: Id) -> Op {
        ext::operation_of(self.m, id)
    }

    pub fn scalars(&self, id: Id) -> u32 {
        cost::scalars(self.m, self.m.ty(id))
    }

    /// The scalar type inside a scalar, a vector or a matrix.
    pub fn scalar_type(&self, id: Id) -> Id {
        let ty = self.m.ty(id);
        let column = if self.m.op(ty) == Op::TypeMatrix { self.m.inner_type(ty) } else { ty };
        self.m.shape(column).map_or(Id::NONE, |shape| shape.scalar_type)
    }

    /// The scalar in every lane of a constructed vector.
    pub fn splat(&self, id: Id) -> Option<Id> {
        self.m.splatted(id).filter(|_| self.m.allows(id, Edit::Replace))
    }

    pub fn frequencies(&self) -> &Frequencies {
        &self.buffers.frequencies
    }

    /// How often an instruction runs, by its loops alone.
    pub fn trips(&self, id: Id) -> u32 {
        cost::trips_of(self.frequencies().depth(self.m, id))
    }

    fn use_count(&self, value: Id) -> usize {
        self.buffers.list_of.get(value).map_or(0, |list| self.buffers.lists[list as usize].count)
    }

    /// `None` if there are too many to tell.
    pub fn users(&self, value: Id) -> Option<Ids> {
        self.user_list(value).map(Ids::from_slice)
    }

    fn user_list(&self, value: Id) -> Option<&[Id]> {
        let Some(list) = self.buffers.list_of.get(value) else { return Some(&[]) };
        let users = &self.buffers.lists[list as usize];
        users.ids.get(..users.count)
    }

    /// Whether `id` is a member that dies with its one user, and runs in the same loop as `site`.
    pub fn is_sole(&self, id: Id, site: Id) -> bool {
        let loop_of = |id| self.frequencies().loop_of(self.m, self.m.block_of(id));
        self.is_member(id) && self.use_count(id) == 1 && loop_of(id) == loop_of(site)
    }

    /// Whether a float operation may be taken apart, or computed in any way that is right for real numbers. In half
    /// precision, another order of the same factors too easily overflows.
    pub fn is_free(&mut self, id: Id) -> bool {
        let (m, floats) = (&*self.m, &self.cx.floats);
        self.is_member(id)
            && matches!(m.scalar(self.scalar_type(id)), Some(scalar @ Scalar::Float(32..)) if m.can_compute_with(scalar))
            && !m.has(id, Flags::OPAQUE | Flags::PINNED | Flags::RELAXED_PRECISION)
            && !m.handles_shapeless_numbers(id)
            && m.allows(id, Edit::Rewrite)
            && floats.permissions(m, id).is_all()
            && floats.has_default_rounding(m, id)
            && !self.buffers.noise.is_fed_by(m, floats, id)
    }

    /// As [`Graph::is_free`], for an operation whose work goes to `site` or comes from it.
    pub fn is_free_with(&mut self, id: Id, site: Id) -> bool {
        !self.m.has(site, Flags::RELAXED_PRECISION)
            && self.scalar_type(id) == self.scalar_type(site)
            && self.is_free(id)
    }

    /// An epsilon that guards a division, or a scale that keeps a value in range, works only where it is written.
    pub fn is_delicate(&self, constant: Id) -> bool {
        let is_extreme = |&real: &f64| real != 0.0 && !(1.0 / ORDINARY..=ORDINARY).contains(&real.abs());
        self.m.is_global(constant) && real_lanes(self.m, constant).is_some_and(|reals| reals.iter().any(is_extreme))
    }

    /// Whether it is cut to a whole number at once, so that its last bit may choose another texel or cell.
    pub fn is_truncated(&self, id: Id) -> bool {
        let truncates = |&user: &Id| {
            matches!(self.op(user), ext::Floor | ext::Ceil | ext::Trunc | Op::ConvertFToS | Op::ConvertFToU)
        };
        self.user_list(id).is_some_and(|users| users.iter().any(truncates))
    }

    /// A float constant of a scalar or vector type.
    pub fn real(&mut self, ty: Id, value: f64) -> Id {
        crate::rules::float_constant(self.m, ty, value)
    }

    /// A new instruction that does a part of the work of `site`, just before it.
    pub fn emit(&mut self, site: Id, op: Op, ty: Id, args: &[Id]) -> Id {
        let (op, operands) = ext::call_operands(self.m, op, args);
        self.emit_operands(site, op, ty, &operands)
    }

    pub fn emit_operands(&mut self, site: Id, op: Op, ty: Id, operands: &[Operand]) -> Id {
        let id = self.m.insert_before(site, op, ty, operands);
        self.m.copy_value_decorations(site, id);
        self.cx.floats.add_part(site, id);
        self.join(id);
        id
    }

    /// `site` as it is, but for one operand, as a new instruction.
    pub fn emit_with(&mut self, site: Id, old: Id, new: Id) -> Id {
        let operands: Operands =
            self.m.operands(site).map(|it| if it == old.into() { new.into() } else { it }).collect();
        self.emit_operands(site, self.m.op(site), self.m.ty(site), &operands)
    }

    pub fn rewrite(&mut self, id: Id, op: Op, args: &[Id]) {
        let (op, operands) = ext::call_operands(self.m, op, args);
        self.rewrite_operands(id, op, &operands);
    }

    pub fn rewrite_operands(&mut self, id: Id, op: Op, operands: &[Operand]) {
        let mut lost: Vec<(Id, Id)> = self.m.args(id).map(|arg| (arg, id)).collect();
        self.m.rewrite(id, op, operands);
        self.join(id);
        while let Some((value, user)) = lost.pop() {
            if self.forget_use(value, user) && self.is_member(value) && effects(self.m, value).is_removable() {
                self.buffers.members.insert(value, false);
                lost.extend(self.m.args(value).map(|arg| (arg, value)));
            }
        }
    }

    /// Makes `site` the instruction that was last emitted for it, which nothing uses.
    pub fn finish(&mut self, site: Id, last: Id) {
        let operands: Operands = self.m.operands(last).collect();
        self.rewrite_operands(site, self.m.op(last), &operands);
        self.m.args(last).collect::<Ids>().into_iter().for_each(|arg| _ = self.forget_use(arg, last));
        self.m.remove(last);
    }

    fn join(&mut self, id: Id) {
        let Buffers { members, list_of, lists, .. } = &mut *self.buffers;
        members.insert(id, true);
        self.operations.insert(ext::operation_of(self.m, id));
        self.has_products |=
            matches!(self.m.op(id), Op::FDiv | Op::MatrixTimesMatrix | Op::MatrixTimesScalar | Op::ExtInst)
                || cost::is_fusable(self.m, id);
        for arg in self.m.args(id).filter(|&arg| !self.m.is_global(arg)) {
            let list = list_of.get(arg).unwrap_or_else(|| {
                list_of.insert(arg, lists.len() as u32);
                lists.push(Users::default());
                lists.len() as u32 - 1
            });
            let users = &mut lists[list as usize];
            users.ids.get_mut(users.count).into_iter().for_each(|slot| *slot = id);
            users.count += 1;
        }
    }

    /// Returns whether that was the last use.
    fn forget_use(&mut self, value: Id, user: Id) -> bool {
        let Some(users) = self.buffers.list_of.get(value).map(|list| &mut self.buffers.lists[list as usize]) else {
            return false;
        };
        let Some(at) = users.ids.get(..users.count).and_then(|ids| ids.iter().position(|&id| id == user)) else {
            return false;
        };
        users.ids.copy_within(at + 1..users.count, at);
        users.count -= 1;
        users.count == 0
    }
}
