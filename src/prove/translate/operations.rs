//! Pure instructions. One that has no formula here is some function of its operands, the same in both modules.

use super::floats::FloatModel;
use super::freedom::Freedom;
use super::geometry::Algebra;
use super::values::{Lane, Number};
use super::walker::{Lapse, Walker};
use super::{integers, lanewise};
use crate::eval::{self, Accuracy, Code, Lanewise, Operation, Scalar, Shape};
use crate::grammar::{Decoration, FPRoundingMode, GlslOp as G, Op, OpenClOp as C};
use crate::interpret::decode::TypeId;
use crate::prove::smt::{FALSE, Function, Sort, TRUE, Term};

struct Operand {
    shape: Shape,
    lanes: Vec<Number>,
}

/// An operation as one instruction does it.
struct Use<'u> {
    id: u32,
    operation: Operation,
    result: Shape,
    operands: &'u [Operand],
    /// `None` unless it works on floats.
    freedom: Option<Freedom>,
}

/// One name for operations that compute the same.
fn canonical(code: Code) -> Code {
    Code::Glsl(match code {
        Code::Core(Op::VectorTimesScalar | Op::MatrixTimesScalar) => return Code::Core(Op::FMul),
        Code::OpenCl(C::popcount) => return Code::Core(Op::BitCount),
        Code::OpenCl(C::fma) => return Code::Core(Op::FmaKHR),
        Code::OpenCl(C::fabs) => G::FAbs,
        Code::OpenCl(C::floor) => G::Floor,
        Code::OpenCl(C::ceil) => G::Ceil,
        Code::OpenCl(C::trunc) => G::Trunc,
        Code::OpenCl(C::rint) => G::RoundEven,
        Code::OpenCl(C::fmin) => G::NMin,
        Code::OpenCl(C::fmax) => G::NMax,
        Code::OpenCl(C::fmin_common) => G::FMin,
        Code::OpenCl(C::fmax_common) => G::FMax,
        Code::OpenCl(C::fclamp) => G::NClamp,
        Code::OpenCl(C::step) => G::Step,
        Code::OpenCl(C::mad) => G::Fma,
        Code::OpenCl(C::s_abs) => G::SAbs,
        Code::OpenCl(C::s_min) => G::SMin,
        Code::OpenCl(C::s_max) => G::SMax,
        Code::OpenCl(C::u_min) => G::UMin,
        Code::OpenCl(C::u_max) => G::UMax,
        Code::OpenCl(C::s_clamp) => G::SClamp,
        Code::OpenCl(C::u_clamp) => G::UClamp,
        _ => return code,
    })
}

/// The same, for those that differ only in rounding, and in giving NaN where the other is undefined.
fn canonical_over_reals(code: Code) -> Code {
    Code::Glsl(match code {
        Code::OpenCl(C::sqrt) => G::Sqrt,
        Code::OpenCl(C::rsqrt) => G::InverseSqrt,
        Code::OpenCl(C::exp2) => G::Exp2,
        Code::OpenCl(C::cos) => G::Cos,
        Code::OpenCl(C::mix) => G::FMix,
        Code::OpenCl(C::degrees) => G::Degrees,
        Code::OpenCl(C::radians) => G::Radians,
        Code::OpenCl(C::length) => G::Length,
        Code::OpenCl(C::distance) => G::Distance,
        _ => return code,
    })
}

impl Use<'_> {
    fn shapes(&self) -> Vec<Shape> {
        self.operands.iter().map(|operand| operand.shape).collect()
    }

    fn first(&self) -> Scalar {
        self.operands[0].shape.scalar
    }

    /// The operands of one lane of a lanewise operation. An operand of one lane serves them all.
    fn lane(&self, at: usize) -> Vec<Number> {
        self.operands.iter().map(|operand| operand.lanes[at.min(operand.lanes.len() - 1)]).collect()
    }

    fn is_lanewise(&self) -> bool {
        Lanewise::new(self.operation, self.result, &self.shapes()).is_some()
    }

    /// What the interpreter makes of it, with these bits for each lane of the operands.
    fn evaluate(&self, bits: impl Fn(Scalar, Number) -> Option<u64>) -> Option<eval::Lanes> {
        let of_operand =
            |operand: &Operand| operand.lanes.iter().map(|&lane| bits(operand.shape.scalar, lane)).collect();
        let lanes: Vec<Vec<u64>> = self.operands.iter().map(of_operand).collect::<Option<_>>()?;
        let operands = self.operands.iter().zip(&lanes).map(|(it, lanes)| eval::Operand { shape: it.shape, lanes });
        eval::evaluate(self.operation, self.result, &operands.collect::<Vec<_>>())
    }
}

impl Walker<'_, '_> {
    /// The lanes of the result `id`, which is of type `ty`.
    pub fn operation(&mut self, id: u32, ty: TypeId, operation: Operation, operand_ids: &[u32]) -> Option<Vec<Lane>> {
        let (types, notes) = (self.types, &self.subject.globals.notes);
        let mut operands = Vec::new();
        for &operand in operand_ids {
            let value = self.value(operand)?;
            operands.push(Operand { shape: types.shape(value.ty)?, lanes: value.numbers()? });
        }
        let first = Some(operands.first()?.shape.scalar).filter(|_| types.pointer(ty).is_none())?;
        let member = |index| types.shape(types.part(ty, index)?.ty);
        let results = types.shape(ty).map(|whole| vec![whole]).or_else(|| Some(vec![member(0)?, member(1)?]))?;
        if operation.code == Code::Core(Op::Bitcast) {
            return self.bitcast(&operands[0], results[0]);
        }
        if self.float_rules.is_altered(first) || self.float_rules.is_altered(results[0].scalar) {
            return self.refuse("an execution mode changes how floats are rounded, or flushes subnormals");
        }
        let freedom = first.is_float().then(|| self.float_rules.freedom(id, first));
        self.common_freedom = self.common_freedom.into_iter().chain(freedom).reduce(Freedom::intersection);
        let rounding = notes.get(id, Decoration::FPRoundingMode).map(FPRoundingMode);
        let saturated = notes.has(id, Decoration::SaturatedConversion);
        let mut lanes = Vec::new();
        for (result, second) in results.into_iter().zip([false, true]) {
            let operation = Operation { code: canonical(operation.code), second, rounding, saturated };
            lanes.extend(self.compute(&Use { id, operation, result, operands: &operands, freedom })?);
        }
        Some(lanes.into_iter().map(Lane::Number).collect())
    }

    fn bitcast(&self, operand: &Operand, result: Shape) -> Option<Vec<Lane>> {
        let (t, from, to) = (self.t, operand.shape.scalar, result.scalar);
        let (piece, mut pieces) = (from.bits().min(to.bits()), Vec::new());
        for lane in &operand.lanes {
            let bits = self.floats.to_bits(from, lane.term);
            let starts = (0..from.bits()).step_by(piece as usize);
            pieces.extend(starts.map(|low| Number { term: t.extract(bits, low, piece), ..*lane }));
        }
        let join = |pieces: &[Number]| {
            let term = self.floats.with_bits(to, t.join(pieces.iter().map(|piece| piece.term))?);
            Some(Lane::Number(Number { term, undefined: t.any(pieces.iter().map(|piece| piece.undefined)) }))
        };
        pieces.chunks((to.bits() / piece) as usize).map(join).collect()
    }

    fn compute(&mut self, it: &Use<'_>) -> Option<Vec<Number>> {
        if let Some(lanes) = self.rounded_constant(it) {
            return Some(lanes);
        }
        if it.is_lanewise() {
            return Some((0..it.result.lanes()).map(|at| self.compute_lane(it, &it.lane(at))).collect());
        }
        let operands: Vec<Number> = it.operands.iter().flat_map(|operand| &operand.lanes).copied().collect();
        let lanes = self.code_of(it).and_then(|code| self.across_lanes(it, code)).or_else(|| {
            // Only what the interpreter can compute is known to be pure.
            it.evaluate(|_, _| Some(1))?;
            Some((0..it.result.lanes()).map(|at| self.opaque(it, Some(at), &operands)).collect())
        })?;
        Some(lanes.into_iter().map(|lane| self.with_freedom(it, lane, &operands)).collect())
    }

    /// Over the reals, a float that is computed from constants is the constant that an optimizer would round it to.
    fn rounded_constant(&self, it: &Use<'_>) -> Option<Vec<Number>> {
        let (f, scalar) = (self.floats, it.result.scalar);
        (f.is_real() && scalar.is_float()).then_some(())?;
        let lanes =
            it.evaluate(|scalar, lane| f.literal_bits(scalar, lane.term).filter(|_| lane.undefined == FALSE))?;
        lanes.into_iter().map(|bits| Some(Number::defined(f.literal(scalar, bits?)))).collect()
    }

    /// The operation whose formula applies, if one may.
    fn code_of(&self, it: &Use<'_>) -> Option<Code> {
        let Operation { code, rounding, saturated, .. } = it.operation;
        let must_round = it.freedom.is_some_and(|freedom| !freedom.contains(Freedom::ALGEBRA))
            && it.operation.accuracy(it.result.scalar) != Accuracy::Exact;
        match self.floats.model {
            _ if rounding.is_some() || saturated => None,
            FloatModel::Real => Some(canonical_over_reals(code)).filter(|_| !must_round),
            FloatModel::Ieee { .. } => Some(code),
        }
    }

    fn compute_lane(&mut self, it: &Use<'_>, operands: &[Number]) -> Number {
        let (t, from, to) = (self.t, it.first(), it.result.scalar);
        let x: Vec<Term> = operands.iter().map(|operand| operand.term).collect();
        let formula = self.code_of(it).and_then(|code| match (code, &x[..]) {
            (Code::Core(op), &[a, b]) if it.operation.second => integers::second(t, op, a, b).map(Number::defined),
            _ if it.operation.second => None,
            _ if from.is_float() || to.is_float() => lanewise::formula(self.floats, code, from, to, &x),
            _ => integers::formula(t, code, to.bits(), &x),
        });
        let Some(mut result) = formula else { return self.with_freedom(it, self.opaque(it, None, operands), operands) };
        let tainted = t.any(operands.iter().map(|operand| operand.undefined));
        result.undefined = t.or(result.undefined, t.unless(tainted, self.is_absorbed(it, operands)));
        if let Code::Core(op) = it.operation.code {
            if let Some(fails) = operands.try_into().ok().and_then(|pair| integers::cannot_divide(t, op, pair)) {
                self.lapse(Lapse::Division, fails);
            }
            for (promise, signed) in [(Decoration::NoSignedWrap, true), (Decoration::NoUnsignedWrap, false)] {
                let is_promised = self.subject.globals.notes.has(it.id, promise);
                if let Some(wraps) = is_promised.then(|| integers::wraps(t, op, &x, signed)).flatten() {
                    result.undefined = t.or(result.undefined, wraps);
                    self.lapse(Lapse::Overflow, result.undefined);
                }
            }
        }
        self.with_freedom(it, result, operands)
    }

    /// Whether one defined operand decides the result, whatever the other is.
    fn is_absorbed(&self, it: &Use<'_>, operands: &[Number]) -> Term {
        let (t, scalar) = (self.t, it.first());
        let absorbing = match it.operation.code {
            Code::Core(Op::BitwiseAnd | Op::LogicalAnd | Op::IMul) => self.floats.literal(scalar, 0),
            Code::Core(Op::BitwiseOr | Op::LogicalOr) => self.floats.literal(scalar, scalar.mask()),
            _ => return FALSE,
        };
        t.any(operands.iter().map(|operand| t.unless(t.equal(operand.term, absorbing), operand.undefined)))
    }

    fn across_lanes(&self, it: &Use<'_>, code: Code) -> Option<Vec<Number>> {
        let t = self.t;
        let operands: Vec<&[Number]> = it.operands.iter().map(|operand| &operand.lanes[..]).collect();
        if let Code::Core(op @ (Op::Any | Op::All)) = code {
            let deciding = t.truth(op == Op::Any);
            let is_decided =
                t.any(operands[0].iter().map(|lane| t.unless(t.equal(lane.term, deciding), lane.undefined)));
            let terms = operands[0].iter().map(|lane| lane.term);
            let undefined = t.unless(t.any(operands[0].iter().map(|lane| lane.undefined)), is_decided);
            return Some(vec![Number { term: if deciding == TRUE { t.any(terms) } else { t.all(terms) }, undefined }]);
        }
        let scalar = Some(it.first()).filter(|&scalar| scalar.is_float() && scalar == it.result.scalar)?;
        Algebra { floats: self.floats, scalar }.formula(code, it.operands[0].shape.rows.into(), &operands)
    }

    /// One lane of a function of which nothing is known, not even where it is defined.
    fn opaque(&self, it: &Use<'_>, lane: Option<usize>, operands: &[Number]) -> Number {
        let t = self.t;
        let describe = |shape: Shape| match lane {
            Some(_) => format!(" {:?}x{}x{}", shape.scalar, shape.rows, shape.columns),
            None => format!(" {:?}", shape.scalar),
        };
        let types: String = it.shapes().into_iter().chain([it.result]).map(describe).collect();
        // OpenCL's `select` reads its condition differently in a vector.
        let is_special = it.operation.code == Code::OpenCl(C::select) && it.result.lanes() > 1;
        let name = format!("{:?}{types} {lane:?} {is_special}", it.operation);
        let x: Vec<Term> = operands.iter().map(|operand| operand.term).collect();
        let fails = t.call(Function::opaque(format!("fails {name}"), Sort::Bool), &x);
        Number {
            term: t.call(Function::opaque(name, self.floats.sort(it.result.scalar)), &x),
            undefined: t.any(operands.iter().map(|operand| operand.undefined).chain([fails])),
        }
    }

    /// Under IEEE rules, what is left of a result once the operation has used its freedom.
    fn with_freedom(&self, it: &Use<'_>, mut result: Number, operands: &[Number]) -> Number {
        let (FloatModel::Ieee { unused }, Some(freedom)) = (self.floats.model, it.freedom) else { return result };
        let (t, f, freedom) = (self.t, self.floats, freedom - unused);
        let scalars = it.operands.iter().flat_map(|operand| {
            std::iter::repeat_n(operand.shape.scalar, if it.is_lanewise() { 1 } else { operand.lanes.len() })
        });
        let numbers = scalars.zip(operands.iter().copied()).chain([(it.result.scalar, result)]);
        for (scalar, number) in numbers.filter(|(scalar, _)| scalar.is_float()) {
            if freedom.contains(Freedom::NO_NAN) {
                result.undefined = t.or(result.undefined, f.is_nan(scalar, number.term));
            }
            if freedom.contains(Freedom::NO_INFINITY) {
                result.undefined = t.or(result.undefined, f.is_infinite(scalar, number.term));
            }
        }
        let vagueness = freedom - Freedom::NO_NAN - Freedom::NO_INFINITY;
        if !vagueness.is_empty() && it.result.scalar.is_float() {
            let name = format!("loosely {:?} {}", it.result.scalar, vagueness.bits());
            result.term = t.call(Function::opaque(name, f.sort(it.result.scalar)), &[result.term]);
        }
        result
    }
}
