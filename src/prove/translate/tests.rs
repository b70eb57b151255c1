//! Holds each formula to the interpreter's arithmetic, which was written apart from it.

use super::geometry::Algebra;
use super::{FloatModel, Floats, Freedom, Number, integers, lanewise};
use crate::eval::{self, Code, Operand, Operation, Scalar, Shape};
use crate::grammar::{GlslOp as G, Op};
use crate::prove::smt::{Answer, Encoding, Query, Term, Terms};
use crate::prove::tests::z3;

const IEEE: FloatModel = FloatModel::Ieee { unused: Freedom::empty() };
const INTEGERS: [Scalar; 4] = [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64];
const FLOATS: [Scalar; 3] = [Scalar::F16, Scalar::F32, Scalar::F64];
const SAMPLES: usize = 60;

fn hard_values(s: Scalar) -> Vec<u64> {
    if !s.is_float() {
        let small = [0, 1, 2, 3, 7, u64::from(s.bits()) - 1, s.bits().into()];
        let large = [s.sign_bit(), s.sign_bit() - 1, s.sign_bit() + 1, s.mask(), s.mask() - 6, s.mask() / 3];
        return [&small[..], &large].concat();
    }
    let ordinary = [0.0, 0.1, 0.5, 1.0, 1.5, 2.5, 127.5, 128.0, 256.0, 2f64.powi(31), 2f64.powi(32), 2f64.powi(63)];
    let extreme = [1, s.infinity() - 1, s.infinity(), s.infinity() + 1, s.quiet_nan()];
    ordinary
        .map(|value| s.nearest(value))
        .into_iter()
        .chain(extreme)
        .flat_map(|bits| [bits, bits | s.sign_bit()])
        .collect()
}

fn assert_impossible(t: &Terms, goal: Term, encoding: Encoding, what: &str) {
    let script = Query { goal, observed: &[], encoding, steps: 100_000_000 }.script(t);
    assert_eq!(Answer::parse(&z3(&script).unwrap(), 0), Ok(Answer::Impossible), "{what}");
}

/// Each signature is the type of the operands, and that of the result.
fn assert_agreement(codes: impl IntoIterator<Item = Code>, arity: usize, signatures: &[(Scalar, Scalar)]) {
    let mut rng = fastrand::Rng::with_seed(1);
    for code in codes {
        let t = &Terms::new();
        let (f, mut disagreements) = (Floats { terms: t, model: IEEE }, Vec::new());
        for &(from, to) in signatures {
            let values = hard_values(from);
            for sample in 0..if arity == 1 { values.len() } else { SAMPLES } {
                let pick = |at| values[if at == 0 { sample % values.len() } else { rng.usize(..values.len()) }];
                let bits: Vec<u64> = (0..arity).map(pick).collect();
                let x: Vec<Term> = bits.iter().map(|&bits| f.literal(from, bits)).collect();
                let found = match from.is_float() || to.is_float() {
                    true => lanewise::formula(f, code, from, to, &x),
                    false => integers::formula(t, code, to.bits(), &x),
                };
                let found = found.unwrap_or_else(|| panic!("{code:?} has no formula"));
                let operands: Vec<_> =
                    bits.chunks(1).map(|lanes| Operand { shape: Shape::vector(from, 1), lanes }).collect();
                disagreements.push(
                    match eval::evaluate(Operation::new(code), Shape::vector(to, 1), &operands).unwrap()[0] {
                        Some(expected) => t.or(found.undefined, t.not(t.equal(found.term, f.literal(to, expected)))),
                        None => t.not(found.undefined),
                    },
                );
            }
        }
        assert_impossible(t, t.any(disagreements), Encoding::Defined, &format!("{code:?}"));
    }
}

fn pairs(from: &[Scalar], to: &[Scalar]) -> Vec<(Scalar, Scalar)> {
    from.iter().flat_map(|&from| to.iter().map(move |&to| (from, to))).collect()
}

#[test]
#[rustfmt::skip]
fn integer_formulas_agree_with_the_interpreter() {
    let same = &INTEGERS.map(|s| (s, s));
    assert_agreement([Op::SNegate, Op::Not, Op::BitReverse, Op::BitCount].map(Code::Core), 1, same);
    assert_agreement([G::SAbs, G::SSign, G::FindILsb, G::FindUMsb, G::FindSMsb].map(Code::Glsl), 1, same);
    assert_agreement([Op::UConvert, Op::SConvert].map(Code::Core), 1, &pairs(&INTEGERS, &INTEGERS));
    assert_agreement([
        Op::IAdd, Op::ISub, Op::IMul, Op::UDiv, Op::UMod, Op::SDiv, Op::SRem, Op::SMod, Op::BitwiseAnd, Op::BitwiseOr,
        Op::BitwiseXor, Op::ShiftLeftLogical, Op::ShiftRightLogical, Op::ShiftRightArithmetic,
    ].map(Code::Core), 2, same);
    assert_agreement([
        Op::IEqual, Op::INotEqual, Op::ULessThan, Op::ULessThanEqual, Op::UGreaterThan, Op::UGreaterThanEqual,
        Op::SLessThan, Op::SLessThanEqual, Op::SGreaterThan, Op::SGreaterThanEqual,
    ].map(Code::Core), 2, &pairs(&INTEGERS, &[Scalar::Bool]));
    assert_agreement([G::SMin, G::SMax, G::UMin, G::UMax].map(Code::Glsl), 2, same);
    assert_agreement([G::SClamp, G::UClamp].map(Code::Glsl), 3, same);
    assert_agreement([Op::BitFieldUExtract, Op::BitFieldSExtract].map(Code::Core), 3, same);
    assert_agreement([Code::Core(Op::BitFieldInsert)], 4, same);
}

#[test]
#[rustfmt::skip]
fn ieee_formulas_agree_with_the_interpreter() {
    let (same, tests) = (&FLOATS.map(|s| (s, s)), &pairs(&FLOATS, &[Scalar::Bool]));
    assert_agreement([Code::Core(Op::FNegate)], 1, same);
    assert_agreement([G::FAbs, G::Floor, G::Ceil, G::Trunc, G::RoundEven, G::Fract, G::FSign].map(Code::Glsl), 1, same);
    assert_agreement([Op::IsNan, Op::IsInf, Op::IsFinite, Op::SignBitSet].map(Code::Core), 1, tests);
    assert_agreement([Code::Core(Op::FConvert)], 1, &pairs(&FLOATS, &FLOATS));
    assert_agreement([Op::ConvertFToS, Op::ConvertFToU].map(Code::Core), 1, &pairs(&FLOATS, &INTEGERS));
    assert_agreement([Op::ConvertSToF, Op::ConvertUToF].map(Code::Core), 1, &pairs(&INTEGERS, &FLOATS));
    assert_agreement([Op::FAdd, Op::FSub, Op::FMul, Op::FDiv].map(Code::Core), 2, same);
    assert_agreement([
        Op::FOrdEqual, Op::FOrdNotEqual, Op::FOrdLessThan, Op::FOrdLessThanEqual, Op::FOrdGreaterThan,
        Op::FOrdGreaterThanEqual, Op::FUnordEqual, Op::FUnordNotEqual, Op::FUnordLessThan, Op::FUnordLessThanEqual,
        Op::FUnordGreaterThan, Op::FUnordGreaterThanEqual, Op::Ordered, Op::Unordered,
    ].map(Code::Core), 2, tests);
    assert_agreement([G::FMin, G::FMax, G::NMin, G::NMax, G::Step].map(Code::Glsl), 2, same);
    assert_agreement([Code::Glsl(G::FClamp), Code::Glsl(G::NClamp), Code::Core(Op::FmaKHR)], 3, same);
}

#[test]
#[rustfmt::skip]
fn formulas_over_the_reals_are_close_to_the_interpreter() {
    let shape = |rows, columns| Shape { scalar: Scalar::F32, rows, columns };
    let (one, two, three, wide, tall) = (shape(1, 1), shape(2, 1), shape(3, 1), shape(2, 3), shape(3, 2));
    let (core, glsl) = (Code::Core, Code::Glsl);
    let mut signatures = vec![
        (core(Op::Dot), one, vec![three; 2]), (core(Op::VectorTimesMatrix), three, vec![two, wide]),
        (core(Op::MatrixTimesVector), two, vec![wide, three]), (core(Op::OuterProduct), wide, vec![two, three]),
        (core(Op::MatrixTimesMatrix), shape(2, 2), vec![wide, tall]), (core(Op::FDiv), one, vec![one; 2]),
        (glsl(G::Length), one, vec![three]), (glsl(G::Distance), one, vec![three; 2]),
        (glsl(G::Normalize), three, vec![three]), (glsl(G::Cross), three, vec![three; 2]),
        (glsl(G::Reflect), three, vec![three; 2]), (glsl(G::FaceForward), three, vec![three; 3]),
    ];
    let unary = [G::Degrees, G::Radians, G::Sqrt, G::InverseSqrt, G::Floor, G::Ceil, G::Trunc, G::Fract, G::FAbs];
    signatures.extend(unary.map(|op| (glsl(op), one, vec![one])));
    signatures.extend([G::Fma, G::FMix, G::SmoothStep, G::FClamp].map(|op| (glsl(op), one, vec![one; 3])));
    let mut rng = fastrand::Rng::with_seed(1);
    for (code, result, shapes) in signatures {
        let t = &Terms::new();
        let disagreements: Vec<Term> = (0..6).map(|_| real_disagreement(t, &mut rng, code, result, &shapes)).collect();
        assert_impossible(t, t.any(disagreements), Encoding::Algebraic, &format!("{code:?}"));
    }
}

/// Where the formula is not close to the interpreter, on one set of operands.
fn real_disagreement(t: &Terms, rng: &mut fastrand::Rng, code: Code, result: Shape, shapes: &[Shape]) -> Term {
    let (f, s) = (Floats { terms: t, model: FloatModel::Real }, result.scalar);
    let mut draw =
        |shape: &Shape| (0..shape.lanes()).map(|_| s.nearest(f64::from(rng.i8(-5..9)) / 2.0 + 0.25)).collect();
    let bits: Vec<Vec<u64>> = shapes.iter().map(&mut draw).collect();
    let lanes: Vec<Vec<Number>> =
        bits.iter().map(|lanes| lanes.iter().map(|&bits| Number::defined(f.literal(s, bits))).collect()).collect();
    let found = if shapes[0].lanes() == 1 {
        vec![lanewise::formula(f, code, s, s, &lanes.iter().map(|lanes| lanes[0].term).collect::<Vec<_>>()).unwrap()]
    } else {
        let operands: Vec<&[Number]> = lanes.iter().map(Vec::as_slice).collect();
        Algebra { floats: f, scalar: s }.formula(code, shapes[0].rows.into(), &operands).unwrap()
    };
    let operands: Vec<_> = shapes.iter().zip(&bits).map(|(&shape, lanes)| Operand { shape, lanes }).collect();
    let expected = eval::evaluate(Operation::new(code), result, &operands).unwrap();
    assert_eq!(found.len(), expected.len());
    t.any(found.iter().zip(expected).map(|(found, expected)| match expected {
        Some(bits) => {
            let error = f.magnitude(s, f.subtract(s, found.term, f.literal(s, bits)));
            t.or(found.undefined, f.less(s, f.nearest(s, 1e-4), error))
        }
        None => t.not(found.undefined),
    }))
}
