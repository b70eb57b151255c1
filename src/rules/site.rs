//! What a rule works with: one instruction, ways to match its operands, and ways to rewrite it.
//!
//! Matching an instruction absorbs it. Every edit first asks the rule's permission of all that is absorbed, so no
//! rule can forget to.

use super::noise::Noise;
use super::operation::{is_move, mirrored, value_operands};
use super::{Rule, Uses, ext, fold};
use crate::analysis::operands::may_be_reused;
use crate::analysis::{FloatRules, Form, Permissions, Portability};
use crate::eval;
use crate::grammar::{Decoration, Op};
use crate::ir::{Edit, Flags, Id, Ids, Module, Operand, Operands, Remarks, Scalar, VectorShape};

/// Proof that a rule has made its edit.
pub struct Fired(());

/// For `?` on a condition.
#[inline]
pub fn ensure(condition: bool) -> Option<()> {
    condition.then_some(())
}

fn indexed(args: &[Id], literals: &[u32]) -> Operands {
    args.iter().map(|&arg| Operand::Id(arg)).chain(literals.iter().map(|&word| Operand::Lit(word))).collect()
}

pub struct Site<'a> {
    pub m: &'a mut Module,
    pub floats: &'a mut FloatRules,
    pub portability: &'a Portability,
    remarks: &'a mut Remarks,
    uses: &'a mut Uses,
    noise: &'a mut Noise,
    rule: &'static Rule,
    /// A rule may add instructions to save work, and need not merge those that a driver would take apart again.
    pub is_for_speed: bool,
    pub id: Id,
    pub op: Op,
    pub ty: Id,
    pub shape: Option<VectorShape>,
    /// The first three value operands.
    pub a: Id,
    pub b: Id,
    pub c: Id,
    absorbed: Ids,
    /// The instructions that the last rule added.
    pub(super) made: Ids,
}

/// Setting up.
impl<'a> Site<'a> {
    pub(super) fn new(
        m: &'a mut Module,
        floats: &'a mut FloatRules,
        portability: &'a Portability,
        remarks: &'a mut Remarks,
        uses: &'a mut Uses,
        noise: &'a mut Noise,
    ) -> Self {
        let (none, rule) = (Id::NONE, &fold::RULES[0]);
        let (absorbed, made) = (Ids::new(), Ids::new());
        Self {
            m,
            floats,
            portability,
            remarks,
            uses,
            noise,
            rule,
            is_for_speed: false,
            id: none,
            op: Op::Nop,
            ty: none,
            shape: None,
            a: none,
            b: none,
            c: none,
            absorbed,
            made,
        }
    }

    #[inline]
    pub(super) fn enter(&mut self, id: Id, op: Op) {
        (self.id, self.op, self.ty) = (id, op, self.m.ty(id));
        self.shape = self.m.shape(self.ty);
        [self.a, self.b, self.c] = self.m.inputs(id);
    }

    /// Cooperative matrices, and scalars that may only be stored, allow few operations. They are only copied.
    #[inline]
    pub(super) fn has_ordinary_type(&self) -> bool {
        let is_ordinary = match self.shape {
            Some(shape) => self.m.can_compute_with(shape.scalar),
            None => self.m.member_count(self.ty).is_some() || self.m.is_pointer_type(self.ty),
        };
        (is_ordinary && !self.m.handles_shapeless_numbers(self.id)) || self.op == Op::CopyObject
    }

    #[inline]
    pub(super) fn exchange(&mut self, op: Op) {
        (self.op, self.a, self.b) = (op, self.b, self.a);
    }

    #[inline]
    pub(super) fn attempt(&mut self, rule: &'static Rule) -> bool {
        self.rule = rule;
        self.absorbed.clear();
        self.remarks.may_fire(rule.name) && (rule.apply)(self).is_some()
    }
}

/// Matching.
impl Site<'_> {
    #[inline]
    pub fn uses(&self, id: Id) -> u32 {
        self.uses.of(id)
    }

    #[inline]
    pub fn op_of(&self, id: Id) -> Op {
        ext::operation_of(self.m, id)
    }

    #[inline(always)]
    fn is(&self, id: Id, op: Op) -> bool {
        if ext::glsl(op).is_some() { self.op_of(id) == op } else { self.m.op(id) == op }
    }

    pub fn args(&self, id: Id) -> Ids {
        value_operands(self.m, id).collect()
    }

    /// Takes `id` into the pattern, unless it has words that we cannot read, or numbers whose size we cannot tell.
    pub fn absorb(&mut self, id: Id) -> Option<()> {
        ensure(!self.m.has(id, Flags::OPAQUE) && !self.m.handles_shapeless_numbers(id))?;
        self.absorbed.push(id);
        Some(())
    }

    /// The operands of `id`, if it is an `op`.
    #[inline]
    pub fn of<const N: usize>(&mut self, id: Id, op: Op) -> Option<[Id; N]> {
        ensure(self.is(id, op))?;
        self.absorb(id)?;
        Some(self.m.inputs(id))
    }

    /// Whether `id` dies with its one user. It must be near, or work might move into a loop.
    #[inline]
    pub fn is_sole(&self, id: Id) -> bool {
        self.uses(id) == 1 && self.uses.is_near(self.m, id, self.id)
    }

    /// As [`Site::of`], for an instruction that must die for the rule to pay.
    #[inline]
    pub fn sole<const N: usize>(&mut self, id: Id, op: Op) -> Option<[Id; N]> {
        ensure(self.is(id, op) && self.is_sole(id))?;
        self.of(id, op)
    }

    /// The operands of a binary `op`, with a constant second. They are exchanged if need be, and if `op` allows.
    #[inline]
    pub fn with_constant(&mut self, id: Id, op: Op) -> Option<[Id; 2]> {
        let [x, y] = self.of(id, op)?;
        if self.is_constant(y) {
            Some([x, y])
        } else {
            (self.is_constant(x) && mirrored(op) == Some(op)).then_some([y, x])
        }
    }

    /// The operand that goes with `known` in a commutative `op`.
    pub fn partner(&mut self, id: Id, op: Op, known: Id) -> Option<Id> {
        let [x, y] = self.of(id, op)?;
        if x == known { Some(y) } else { (y == known).then_some(x) }
    }

    /// The scalar that fills every lane of a constructed vector.
    #[inline]
    pub fn splat(&self, id: Id) -> Option<Id> {
        self.m.splatted(id).filter(|_| self.lanes_of(id) > 1)
    }

    #[inline]
    pub fn is_constant(&self, id: Id) -> bool {
        self.m.is_constant(id)
    }

    /// The bits in every lane of a constant.
    #[inline]
    pub fn bits(&self, id: Id) -> Option<u64> {
        self.m.constant_splat(id)
    }

    #[inline]
    pub fn is_zero(&self, id: Id) -> bool {
        self.bits(id) == Some(0)
    }

    /// Whether every bit is set; for a boolean, whether it is true.
    #[inline]
    pub fn is_ones(&self, id: Id) -> bool {
        self.bits(id).is_some_and(|bits| bits == self.mask_of(id))
    }

    /// The value in every lane of a float constant.
    #[inline]
    pub fn real(&self, id: Id) -> Option<f64> {
        fold::real_value(self.m, id)
    }

    /// Zero stands for either zero.
    #[inline]
    pub fn is_real(&self, id: Id, value: f64) -> bool {
        self.real(id) == Some(value)
    }

    /// The result of comparing two constants, if it is the same in every lane.
    pub fn holds(&self, comparison: Op, x: Id, y: Id) -> Option<bool> {
        let result = eval::Shape::vector(eval::Scalar::Bool, self.lanes_of(x) as u8);
        let lanes = fold::evaluate(self.m, eval::Operation::core(comparison), result, &[x, y])?;
        lanes.iter().all(|&lane| lane == lanes[0]).then(|| lanes[0] == 1)
    }

    pub fn float_of(&self, id: Id) -> Option<eval::Scalar> {
        self.shape_of(id).map(|shape| fold::scalar(shape.scalar)).filter(|scalar| scalar.is_float())
    }

    #[inline]
    pub fn shape_of(&self, id: Id) -> Option<VectorShape> {
        self.m.shape(self.m.ty(id))
    }

    /// Zero for what is neither a scalar nor a vector.
    #[inline]
    pub fn lanes_of(&self, id: Id) -> u32 {
        self.shape_of(id).map_or(0, |shape| shape.lanes)
    }

    /// Whether a float has at least 32 bits, so that its square or its product with another stays in range.
    pub fn is_precise(&self, id: Id) -> bool {
        self.width_of(id) >= 32 && !self.m.has(id, Flags::RELAXED_PRECISION)
    }

    pub fn width_of(&self, id: Id) -> u32 {
        self.shape_of(id).map_or(0, |shape| shape.scalar.width())
    }

    /// All the bits of one lane.
    pub fn mask_of(&self, id: Id) -> u64 {
        self.shape_of(id).map_or(0, |shape| shape.scalar.mask())
    }

    /// Whether the two types are integers that differ at most in signedness.
    pub fn are_alike_integers(&self, first: Id, second: Id) -> bool {
        let (Some(first), Some(second)) = (self.m.shape(first), self.m.shape(second)) else { return false };
        matches!(first.scalar, Scalar::Int(_)) && (first.scalar, first.lanes) == (second.scalar, second.lanes)
    }
}

/// Permissions and remarks.
impl Site<'_> {
    /// As [`ensure`], for a pattern that has all but matched.
    pub fn require(&mut self, condition: bool, otherwise: &str) -> Option<()> {
        if !condition && self.remarks.enabled() {
            self.remark(false, self.id, otherwise.into());
        }
        ensure(condition)
    }

    fn involved(&self) -> impl Iterator<Item = Id> + '_ {
        [self.id].into_iter().chain(self.absorbed.iter().copied())
    }

    fn remark(&mut self, fired: bool, main: Id, message: String) {
        let mut about = vec![main];
        for id in self.involved() {
            if !about.contains(&id) {
                about.push(id);
            }
        }
        self.remarks.add(self.rule.name, self.rule.algebra, fired, &about, message);
    }

    /// `creates` says that a new operation will do the work, which would not carry narrowed permissions.
    fn allows(&self, id: Id, creates: bool) -> bool {
        let m = &*self.m;
        if self.floats.is_unrestricted() && !m.has(id, Flags::EXACT | Flags::DECORATED) {
            return true;
        }
        if m.has(id, Flags::EXACT | Flags::NO_CONTRACTION) || !m.allows(id, Edit::Rewrite) {
            return false;
        }
        if is_move(m.op(id)) && (id != self.id || self.rule.needs.is_empty()) {
            return true;
        }
        let is_narrowed = || {
            m.has(id, Flags::DECORATED)
                && m.fast_math_may_narrow()
                && m.is_decorated(id, Decoration::FPFastMathMode)
                && !self.floats.permissions(m, id).is_all()
        };
        (self.rule.needs.is_empty() || self.floats.permissions(m, id).contains(self.rule.needs))
            && self.floats.has_default_rounding(m, id)
            && !(creates && is_narrowed())
    }

    fn permit(&mut self, creates: bool) -> Option<()> {
        let Some(denied) = self.involved().find(|&id| !self.allows(id, creates)) else {
            let rounding = Permissions::RECIPROCAL | Permissions::CONTRACT | Permissions::REASSOCIATE;
            let is_amplified =
                self.rule.needs.intersects(rounding) && self.noise.is_fed_by(self.m, self.floats, self.id);
            return self
                .require(!is_amplified, "this feeds a fractional part, which would magnify a change in rounding");
        };
        if self.remarks.enabled() {
            let (name, reason) = (ext::name(self.op_of(denied)), self.floats.denial(self.m, denied));
            self.remark(false, denied, format!("this {name} stays as written, because {reason}"));
        }
        None
    }

    /// Checks that the module may have `op(args)` of type `ty`, and that the rule is permitted. A rule that makes
    /// several instructions asks this of the last before it makes the first.
    pub fn permit_operation(&mut self, op: Op, ty: Id, args: &[Id]) -> Option<()> {
        let function = ext::glsl(op);
        self.require(function.is_none() || ext::is_available(self.m, op), "OpenCL.std has no such instruction")?;
        let is_relaxed = self.involved().any(|id| self.m.has(id, Flags::RELAXED_PRECISION));
        match self.portability.obstacle(self.m, Form { op, function, ty, args, is_relaxed }) {
            Some(obstacle) => self.require(false, obstacle),
            None => self.permit(true),
        }
    }

    /// The type of a matrix, if the module may have it.
    pub fn matrix_type(&mut self, column_type: Id, columns: u32) -> Option<Id> {
        if let Some(obstacle) = self.portability.matrix_obstacle(self.m, self.m.element_count(column_type), columns) {
            self.require(false, obstacle)?;
        }
        Some(self.m.intern(Op::TypeMatrix, Id::NONE, &[column_type.into(), Operand::Lit(columns)]))
    }

    fn inherit_decorations(&mut self) {
        for index in 0..self.absorbed.len() {
            let absorbed = self.absorbed[index];
            if !is_move(self.m.op(absorbed)) {
                self.m.merge_decorations(self.id, absorbed);
            }
            if self.m.has(absorbed, Flags::NON_UNIFORM) {
                self.m.decorate(self.id, Decoration::NonUniform, &[]);
            }
        }
    }
}

/// Making values.
impl Site<'_> {
    /// A constant of a scalar or vector type. One lane fills all.
    pub fn literal(&mut self, ty: Id, lanes: &[u64]) -> Option<Id> {
        ensure(self.m.can_compute_with(self.m.shape(ty)?.scalar))?;
        self.permit(false)?;
        Some(self.m.constant(ty, lanes))
    }

    /// The constant `op(args)`, of type `ty`. A float that has left the normal range is refused, since it would
    /// lose what the program's own order of operations keeps.
    pub fn compute(&mut self, op: Op, ty: Id, args: &[Id]) -> Option<Id> {
        let code = ext::glsl(op).map_or(eval::Code::Core(op), eval::Code::Glsl);
        let lanes = fold::evaluate(self.m, eval::Operation::new(code), fold::shape(self.m, ty)?, args)?;
        let scalar = fold::scalar(self.m.shape(ty)?.scalar);
        if scalar.is_float() && op != Op::FNegate {
            let has_zero = |&arg: &Id| self.m.constant_lanes(arg).is_some_and(|lanes| lanes.contains(&0));
            let may_vanish = !matches!(op, Op::FMul | Op::FDiv | Op::VectorTimesScalar) || args.iter().any(has_zero);
            let is_normal = |&lane: &u64| {
                let value = scalar.real(lane);
                value.is_finite() && !scalar.is_subnormal(lane) && (may_vanish || value != 0.0)
            };
            ensure(lanes.iter().all(is_normal))?;
        }
        self.literal(ty, &lanes)
    }

    /// A new instruction before this one.
    pub fn emit(&mut self, op: Op, ty: Id, args: &[Id]) -> Option<Id> {
        self.permit_operation(op, ty, args)?;
        let (op, operands) = ext::call_operands(self.m, op, args);
        self.emit_operands(op, ty, &operands)
    }

    /// For an operation that has literals after its ids.
    pub fn emit_indexed(&mut self, op: Op, ty: Id, args: &[Id], literals: &[u32]) -> Option<Id> {
        self.emit_operands(op, ty, &indexed(args, literals))
    }

    pub fn emit_operands(&mut self, op: Op, ty: Id, operands: &[Operand]) -> Option<Id> {
        self.permit(true)?;
        self.inherit_decorations();
        let id = self.m.insert_before(self.id, op, ty, operands);
        self.m.copy_value_decorations(self.id, id);
        if matches!(op, Op::FAdd | Op::FSub | Op::FMul | Op::FDiv)
            && let Some(mode) = self.m.decoration_value(self.id, Decoration::FPFastMathMode)
        {
            self.m.decorate(id, Decoration::FPFastMathMode, &[mode]);
        }
        self.uses.acquire(self.m, id);
        self.noise.add_part(self.id, id);
        self.floats.add_part(self.id, id);
        self.made.push(id);
        Some(id)
    }

    /// `value` in every lane of this instruction's type, if it is a scalar.
    pub fn broadcast(&mut self, value: Id) -> Option<Id> {
        let lanes = self.shape?.lanes;
        if self.lanes_of(value) == lanes {
            Some(value)
        } else if let Some(bits) = self.bits(value) {
            self.literal(self.ty, &[bits])
        } else {
            self.emit(Op::CompositeConstruct, self.ty, &Ids::from_elem(value, lanes as usize))
        }
    }
}

/// The edits that end a rule.
impl Site<'_> {
    /// The result is `value`, or a bitcast of it if only the signedness differs.
    pub fn replace(&mut self, value: Id) -> Option<Fired> {
        if self.m.ty(value) != self.ty {
            ensure(self.are_alike_integers(self.m.ty(value), self.ty))?;
            return self.rewrite(Op::Bitcast, &[value]);
        }
        self.permit(false)?;
        self.replace_unchecked(value)
    }

    /// For the folder, which has its own view of what is permitted.
    pub(super) fn replace_unchecked(&mut self, value: Id) -> Option<Fired> {
        ensure(value != self.id && may_be_reused(self.m, value))?;
        if self.remarks.enabled() {
            let outcome = if self.is_constant(value) { "a constant" } else { "a value that is already there" };
            self.absorbed.insert(0, value);
            self.remark(true, self.id, format!("this {} is {outcome}", ext::name(self.op_of(self.id))));
        }
        let old: Ids = self.m.args(self.id).collect();
        self.uses.transfer(self.m, self.id, value);
        self.m.replace(self.id, value);
        self.uses.release(self.m, &old);
        Some(Fired(()))
    }

    /// The result has these bits in every lane.
    pub fn constant(&mut self, bits: u64) -> Option<Fired> {
        let value = self.literal(self.ty, &[bits])?;
        self.replace(value)
    }

    pub fn rewrite(&mut self, op: Op, args: &[Id]) -> Option<Fired> {
        self.permit_operation(op, self.ty, args)?;
        let (op, operands) = ext::call_operands(self.m, op, args);
        self.rewrite_operands(op, &operands)
    }

    /// The result is `op(x, k)`, where `k` is the constant `combine(args)`.
    pub fn rewrite_with(&mut self, op: Op, x: Id, combine: Op, args: &[Id]) -> Option<Fired> {
        let constant = self.compute(combine, self.ty, args)?;
        self.rewrite(op, &[x, constant])
    }

    pub fn rewrite_indexed(&mut self, op: Op, args: &[Id], literals: &[u32]) -> Option<Fired> {
        self.rewrite_operands(op, &indexed(args, literals))
    }

    pub fn rewrite_operands(&mut self, op: Op, operands: &[Operand]) -> Option<Fired> {
        ensure(self.m.op(self.id) != op || !self.m.operands(self.id).eq(operands.iter().copied()))?;
        self.permit(true)?;
        self.inherit_decorations();
        let (before, old): (Op, Ids) = (self.op_of(self.id), self.m.args(self.id).collect());
        self.m.rewrite(self.id, op, operands);
        self.uses.acquire(self.m, self.id);
        self.uses.release(self.m, &old);
        if self.remarks.enabled() {
            let after = self.op_of(self.id);
            let change =
                if after == before { "has simpler operands".into() } else { format!("became {}", ext::name(after)) };
            self.remark(true, self.id, format!("this {} {change}", ext::name(before)));
        }
        Some(Fired(()))
    }
}
