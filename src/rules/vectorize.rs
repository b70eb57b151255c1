//! Scalar operations that are really one vector operation.
//!
//! A rule plans a tree of vector operations from the scalars that it would replace, and fires if fewer instructions
//! are left. It gathers the leaves with plain constructs, and counts on the other rules to simplify those.

use super::lanes::{self, Origin, Source, Sources};
use super::operation::{LANEWISE, is_lanewise, mirrored};
use super::prelude::*;
use crate::analysis::{Permissions, Portability};
use crate::grammar::Decoration;

/// How many operations deep a plan goes.
const MAX_DEPTH: u32 = 12;
const SUMMING: Permissions = REASSOCIATE.union(Permissions::CONTRACT);

pub static RULES: &[Rule] = &[
    Rule {
        name: "vectorize.lanes",
        algebra: "{op(v[0], w[0]), op(v[1], w[1])} = op(v, w)",
        on: &[Op::CompositeConstruct],
        sees: LANEWISE,
        needs: ALWAYS,
        example: "vec2 v; float x = CompositeExtract v #0; float y = CompositeExtract v #1; float a = FMul x 2.0; \
            float b = FMul y 3.0; vec2 r = CompositeConstruct a b",
        apply: |s| {
            let (lanes, mut parts) = (s.shape?.lanes as usize, s.args(s.id));
            ensure(parts.windows(2).any(|pair| are_alike(s, pair)))?;
            let may_be_part = Portability::allows_vector_constituents(s.m);
            let lengths = (2..=parts.len()).rev().filter(|&length| length == lanes || (length <= 4 && may_be_part));
            let count = parts.len();
            let mut runs = lengths.flat_map(|length| (0..=count - length).map(move |start| start..start + length));
            let (run, plan) = runs.find_map(|run| {
                let plan = Plan::operation(s, &parts[run.clone()], MAX_DEPTH)?;
                (plan.gain + i32::from(run.len() == lanes) > 0).then_some((run, plan))
            })?;
            parts[run.start] = emit_all(s, [plan])?[0];
            parts.drain(run.start + 1..run.end);
            if run.len() == lanes { s.replace(parts[0]) } else { s.rewrite(Op::CompositeConstruct, &parts) }
        },
    },
    Rule {
        name: "vectorize.dot",
        algebra: "v[0] * w[0] + v[1] * w[1] = dot(v, w), and v[0] + v[1] = dot(v, 1)",
        on: &[Op::FAdd],
        sees: &[Op::FMul, Op::FAdd, Op::CompositeExtract],
        needs: SUMMING,
        example: "vec2 v w; float a = CompositeExtract v #0; float b = CompositeExtract v #1; \
            float c = CompositeExtract w #0; float d = CompositeExtract w #1; float p = FMul a c; float q = FMul b d; \
            float r = FAdd p q",
        apply: |s| {
            ensure(s.shape?.lanes == 1)?;
            let terms = terms(s)?;
            let count = terms.len() as i32;
            if s.op_of(terms[0]) == Op::FMul && are_alike(s, &terms) {
                // Fusing would leave one instruction for each term.
                let plans = factors(s, &terms)?;
                ensure(count - 1 + plans[0].gain + plans[1].gain > 0)?;
                return emit_all(s, plans).and_then(|vectors| s.rewrite(Op::Dot, &vectors));
            }
            let plan = Plan::best(s, &terms, MAX_DEPTH);
            ensure(plan.operands.is_empty() && plan.gain > 0)?;
            let [vector] = emit_all(s, [plan])?;
            let ones = super::float_constant(s.m, s.m.ty(vector), 1.0);
            s.rewrite(Op::Dot, &[vector, ones])
        },
    },
    Rule {
        name: "vectorize.weighted-sum",
        algebra: "u * t[0] + v * t[1] + w * t[2] = {u, v, w} * t",
        on: &[Op::FAdd],
        sees: &[Op::VectorTimesScalar],
        needs: SUMMING,
        example: "vec2 u v t; float a = CompositeExtract t #0; float b = CompositeExtract t #1; \
            vec2 p = VectorTimesScalar u a; vec2 q = VectorTimesScalar v b; vec2 r = FAdd p q",
        apply: |s| {
            ensure((2..=4).contains(&s.shape?.lanes) && !s.m.is_kernel())?;
            let terms = terms(s)?;
            let (mut columns, mut weights) = (Ids::new(), Ids::new());
            for &term in &terms {
                let [column, weight] = s.sole(term, Op::VectorTimesScalar)?;
                columns.push(column);
                weights.push(weight);
            }
            let (plan, count) = (Plan::best(s, &weights, MAX_DEPTH), terms.len() as i32);
            // A term with a constant weight would fuse with its addition.
            let fusing = weights.iter().filter(|&&weight| s.is_constant(weight)).count().min(terms.len() - 1) as i32;
            let matrix_cost = i32::from(!columns.iter().all(|&column| s.is_constant(column)));
            ensure(2 * count - 2 - fusing - matrix_cost + plan.gain > 0)?;
            let ty = s.matrix_type(s.ty, count as u32)?;
            let [weights] = emit_all(s, [plan])?;
            let matrix = s.emit(Op::CompositeConstruct, ty, &columns)?;
            s.rewrite(Op::MatrixTimesVector, &[matrix, weights])
        },
    },
    Rule {
        name: "vectorize.all-any",
        algebra: "v[0] < w[0] && v[1] < w[1] = all(v < w), and || likewise gives any",
        on: &[Op::LogicalAnd, Op::LogicalOr],
        sees: ANYTHING,
        needs: ALWAYS,
        example: "vec2 v; float x = CompositeExtract v #0; float y = CompositeExtract v #1; \
            bool p = FOrdLessThan x 1.0; bool q = FOrdLessThan y 2.0; bool r = LogicalAnd p q",
        apply: |s| {
            ensure(s.shape?.lanes == 1)?;
            let terms = terms(s)?;
            // Against one bound, a driver compares only the greatest or the least, and best in the written order.
            let has_one_bound = terms.iter().all(|&term| s.m.right(term) == s.m.right(terms[0]));
            ensure(!(s.is_for_speed && has_one_bound))?;
            let plan = Plan::best(s, &terms, MAX_DEPTH);
            ensure(plan.gain > 0)?;
            let vector = emit_all(s, [plan])?;
            s.rewrite(if s.op == Op::LogicalAnd { Op::All } else { Op::Any }, &vector)
        },
    },
];

/// How to make the vector of some scalars.
struct Plan {
    scalars: Ids,
    /// The operands of the one operation that stands for them all. If there are none, the scalars are gathered.
    operands: Vec<Plan>,
    /// How many instructions fewer it leaves.
    gain: i32,
}

impl Plan {
    fn best(s: &Site, scalars: &[Id], depth: u32) -> Self {
        let gathered = Self::gathered(s, scalars);
        Self::operation(s, scalars, depth).filter(|plan| plan.gain > gathered.gain).unwrap_or(gathered)
    }

    fn gathered(s: &Site, scalars: &[Id]) -> Self {
        let sources: Sources = scalars.iter().map(|&scalar| Source::trace(s.m, Origin::Scalar(scalar))).collect();
        let freed =
            scalars.iter().filter(|&&scalar| s.m.op(scalar) == Op::CompositeExtract && s.uses(scalar) == 1).count()
                as i32;
        let gain = if scalars.iter().all(|&scalar| s.is_constant(scalar)) {
            0
        } else if lanes::whole_vector(s.m, &sources).is_some() {
            freed
        } else if lanes::shuffled_vectors(&sources).is_some() {
            freed - 1
        } else {
            -1
        };
        Self { scalars: scalars.into(), operands: Vec::new(), gain }
    }

    fn operation(s: &Site, scalars: &[Id], depth: u32) -> Option<Self> {
        ensure(depth > 0 && are_alike(s, scalars) && is_lanewise(s.m, scalars[0]) && s.lanes_of(scalars[0]) == 1)?;
        let columns = operand_columns(s, scalars)?;
        let mut operands: Vec<Plan> = columns.iter().map(|column| Self::best(s, column, depth - 1)).collect();
        // A product takes one scalar as it is.
        let is_splat = |plan: &&mut Plan| plan.gain < 0 && plan.scalars.iter().all(|&scalar| scalar == plan.scalars[0]);
        if let Some(splat) = operands.iter_mut().find(is_splat).filter(|_| s.op_of(scalars[0]) == Op::FMul) {
            splat.gain = 0;
        }
        let gain = scalars.len() as i32 - 1 + operands.iter().map(|plan| plan.gain).sum::<i32>();
        Some(Self { scalars: scalars.into(), operands, gain })
    }

    fn absorb(&self, s: &mut Site) -> Option<()> {
        if !self.operands.is_empty() {
            self.scalars.iter().try_for_each(|&scalar| s.absorb(scalar))?;
        }
        self.operands.iter().try_for_each(|operand| operand.absorb(s))
    }

    fn emit(&self, s: &mut Site) -> Option<Id> {
        let first = self.scalars[0];
        let ty = s.m.vector_type(s.m.ty(first), self.scalars.len() as u32);
        if self.operands.is_empty() {
            return s.emit(Op::CompositeConstruct, ty, &self.scalars);
        }
        let args: Ids = self.operands.iter().map(|operand| operand.emit(s)).collect::<Option<_>>()?;
        let vector = s.emit(s.op_of(first), ty, &args)?;
        s.m.copy_value_decorations(first, vector);
        if let Some(mode) = s.m.decoration_value(first, Decoration::FPFastMathMode) {
            s.m.decorate(vector, Decoration::FPFastMathMode, &[mode]);
        }
        Some(vector)
    }
}

/// Absorbs all the plans before it emits any, so that a denied permission leaves nothing behind.
fn emit_all<const N: usize>(s: &mut Site, plans: [Plan; N]) -> Option<[Id; N]> {
    plans.iter().try_for_each(|plan| plan.absorb(s))?;
    s.permit_operation(Op::CompositeConstruct, s.ty, &[])?;
    let vectors: Ids = plans.iter().map(|plan| plan.emit(s)).collect::<Option<_>>()?;
    vectors[..].try_into().ok()
}

/// Whether these are one operation on different operands, and would all die.
fn are_alike(s: &Site, scalars: &[Id]) -> bool {
    let (first, op) = (scalars[0], s.op_of(scalars[0]));
    let is_like = |&other: &Id| {
        s.op_of(other) == op && s.is_sole(other) && s.m.ty(other) == s.m.ty(first) && s.m.same_decorations(first, other)
    };
    op != Op::CompositeExtract && scalars.iter().all(is_like)
}

/// For each operand, its value in every lane. Operands that may be exchanged are lined up with the first lane's.
fn operand_columns(s: &Site, scalars: &[Id]) -> Option<Vec<Ids>> {
    let (op, model) = (s.op_of(scalars[0]), s.args(scalars[0]));
    let likeness = |x: Id, y: Id| {
        let is_same_vector = s.m.op(x) == Op::CompositeExtract && s.m.extracted_from(x) == s.m.extracted_from(y);
        u32::from(s.op_of(x) == s.op_of(y)) + u32::from(x == y || is_same_vector)
    };
    let mut columns = vec![Ids::new(); model.len()];
    for &scalar in scalars {
        let mut args = s.args(scalar);
        ensure(args.len() == model.len())?;
        if let ([x, y, ..], [p, q, ..]) = (&mut args[..], &model[..])
            && mirrored(op) == Some(op)
            && likeness(*x, *q) + likeness(*y, *p) > likeness(*x, *p) + likeness(*y, *q)
        {
            std::mem::swap(x, y);
        }
        for ((column, arg), &like) in columns.iter_mut().zip(args).zip(&model) {
            ensure(s.m.ty(arg) == s.m.ty(like) && s.m.can_compute_with(s.shape_of(arg)?.scalar))?;
            column.push(arg);
        }
    }
    Some(columns)
}

/// The plans for the first factors of some products, and for the second.
fn factors(s: &mut Site, products: &[Id]) -> Option<[Plan; 2]> {
    products.iter().try_for_each(|&product| s.absorb(product))?;
    let [first, second] = &operand_columns(s, products)?[..] else { return None };
    let mut plans = [first, second].map(|column| Plan::best(s, column, MAX_DEPTH));
    // The two uses of a squared lane are both going.
    if first == second && plans[0].operands.is_empty() && plans[0].gain == 0 {
        plans[0].gain = first.iter().filter(|&&scalar| s.uses(scalar) == 2).count() as i32;
    }
    Some(plans)
}

/// The two to four operands of a chain of this instruction's operation, in their written order.
fn terms(s: &mut Site) -> Option<Ids> {
    let (mut terms, mut at) = (Ids::from_slice(&[s.m.left(s.id), s.m.right(s.id)]), 0);
    while let Some(&term) = terms.get(at) {
        let Some([first, second]) = s.sole(term, s.op) else {
            at += 1;
            continue;
        };
        ensure(terms.len() < 4)?;
        terms[at] = first;
        terms.insert(at + 1, second);
    }
    Some(terms)
}
