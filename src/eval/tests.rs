use super::Scalar::{BF16, Bool, F16, F32, F64, I8, I16, I32, I64};
use super::*;
use crate::grammar::{FPRoundingMode, GlslOp, Op, OpenClOp};

fn lanes(operation: Operation, result: Shape, operands: &[(Shape, &[u64])]) -> Vec<Lane> {
    let operands: Vec<_> = operands.iter().map(|&(shape, lanes)| Operand { shape, lanes }).collect();
    evaluate(operation, result, &operands).expect("supported").into_vec()
}

fn scalar(operation: Operation, result: Scalar, of: Scalar, operands: &[u64]) -> Lane {
    let operands: Vec<_> = operands.chunks(1).map(|lane| (Shape::vector(of, 1), lane)).collect();
    lanes(operation, Shape::vector(result, 1), &operands)[0]
}

fn floats(values: &[f64]) -> Vec<u64> {
    values.iter().map(|&value| F32.nearest(value)).collect()
}

fn glsl(op: GlslOp) -> Operation {
    Operation::new(Code::Glsl(op))
}

fn opencl(op: OpenClOp) -> Operation {
    Operation::new(Code::OpenCl(op))
}

#[test]
fn bytes_agree_with_rust_on_every_input() {
    type Reference = fn(i8, i8) -> Option<i8>;
    let second = |op| Operation { second: true, ..Operation::core(op) };
    let table: [(Operation, Reference); 14] = [
        (Operation::core(Op::IMul), |a, b| Some(a.wrapping_mul(b))),
        (Operation::core(Op::SDiv), i8::checked_div),
        (Operation::core(Op::SRem), i8::checked_rem),
        (Operation::core(Op::SMod), |a, b| {
            a.checked_rem(b).map(|_| (f64::from(a) - f64::from(b) * (f64::from(a) / f64::from(b)).floor()) as i8)
        }),
        (Operation::core(Op::UDiv), |a, b| (a as u8).checked_div(b as u8).map(|q| q as i8)),
        (Operation::core(Op::ShiftLeftLogical), |a, b| a.checked_shl((b as u8).into())),
        (Operation::core(Op::ShiftRightArithmetic), |a, b| a.checked_shr((b as u8).into())),
        (second(Op::IAddCarry), |a, b| Some((a as u8).overflowing_add(b as u8).1.into())),
        (second(Op::SMulExtended), |a, b| Some(((i16::from(a) * i16::from(b)) >> 8) as i8)),
        (opencl(OpenClOp::s_add_sat), |a, b| Some(a.saturating_add(b))),
        (opencl(OpenClOp::u_sub_sat), |a, b| Some((a as u8).saturating_sub(b as u8) as i8)),
        (opencl(OpenClOp::s_rhadd), |a, b| Some(((i16::from(a) + i16::from(b) + 1) >> 1) as i8)),
        (opencl(OpenClOp::s_abs_diff), |a, b| Some(a.abs_diff(b) as i8)),
        (opencl(OpenClOp::rotate), |a, b| Some(a.rotate_left((b as u8).into()))),
    ];
    for (operation, reference) in table {
        let byte = Shape::vector(I8, 1);
        let function = Lanewise::new(operation, byte, &[byte; 2]).unwrap();
        for (a, b) in (0..256).flat_map(|a| (0..256).map(move |b| (a, b))) {
            let expected = reference(a as i8, b as i8).map(|result| u64::from(result as u8));
            assert_eq!(function.apply([a, b, 0, 0]), expected, "{operation:?} of {a} and {b}");
        }
    }
}

#[test]
fn floats_agree_with_the_hardware() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        // Close exponents make cancellation and ties likely.
        let mask = random.choice([u32::MAX, 0x81FF_F001]).unwrap();
        let [a, b, c] = [(); 3].map(|()| f32::from_bits(random.u32(..) & mask | !mask & 0x3E00_0000));
        let long = random.u64(..) >> random.u8(..40) & (u64::MAX << random.u8(..40) | 1);
        let bits = [a, b, c].map(|x| u64::from(x.to_bits()));
        for (result, expected) in [
            (scalar(Operation::core(Op::FAdd), F32, F32, &bits[..2]), a + b),
            (scalar(Operation::core(Op::FDiv), F32, F32, &bits[..2]), a / b),
            (scalar(opencl(OpenClOp::sqrt), F32, F32, &bits[..1]), a.sqrt()),
            (scalar(glsl(GlslOp::Fma), F32, F32, &bits), a.mul_add(b, c)),
            (scalar(Operation::core(Op::ConvertUToF), F32, I64, &[long]), long as f32),
        ] {
            assert_eq!(result, Some(if expected.is_nan() { F32.quiet_nan() } else { expected.to_bits().into() }));
        }
    }
}

#[test]
fn conversions_round_once_and_as_told() {
    let convert = |op, rounding| Operation { rounding, ..Operation::core(op) };
    let narrow = |to, value: f64, rounding| scalar(convert(Op::FConvert, rounding), to, F64, &[value.to_bits()]);
    let just_past_a_tie = 1.0 + 2f64.powi(-11) + 2f64.powi(-50);
    assert_eq!(narrow(F16, just_past_a_tie, None), Some(0x3C01));
    assert_eq!(narrow(F16, just_past_a_tie, Some(FPRoundingMode::RTZ)), Some(0x3C00));
    assert_eq!(narrow(F16, 1e9, None), Some(0x7C00));
    assert_eq!(narrow(F16, 1e9, Some(FPRoundingMode::RTN)), Some(0x7BFF));
    assert_eq!(narrow(F16, -1e-300, Some(FPRoundingMode::RTN)), Some(0x8001));
    assert_eq!(narrow(BF16, 1.0 + 2f64.powi(-8), None), Some(0x3F80));
    assert_eq!(
        scalar(convert(Op::ConvertUToF, Some(FPRoundingMode::RTZ)), F32, I32, &[0xFFFF_FFFF]),
        Some(0x4F7F_FFFF)
    );
    assert_eq!(scalar(convert(Op::ConvertFToS, Some(FPRoundingMode::RTE)), I8, F32, &floats(&[-2.5])), Some(0xFE));
    let saturated = Operation { saturated: true, ..Operation::core(Op::ConvertFToU) };
    assert_eq!(scalar(saturated, I8, F32, &floats(&[300.0])), Some(255));
    assert_eq!(scalar(Operation::core(Op::QuantizeToF16), F32, F32, &floats(&[-1e-5])), Some(0x8000_0000));
}

#[test]
fn what_the_specifications_leave_open_is_undefined() {
    for (operation, result, operands) in [
        (Operation::core(Op::ConvertFToU), I32, &[-1.0][..]),
        (Operation::core(Op::ConvertFToS), I32, &[2147483648.0]),
        (Operation::core(Op::ConvertFToS), I32, &[f64::NAN]),
        (Operation::core(Op::FMod), F32, &[1.0, 0.0]),
        (glsl(GlslOp::Pow), F32, &[-2.0, 2.0]),
        (glsl(GlslOp::Log), F32, &[0.0]),
        (glsl(GlslOp::FMin), F32, &[1.0, f64::NAN]),
        (glsl(GlslOp::FClamp), F32, &[1.0, 3.0, 2.0]),
        (glsl(GlslOp::SmoothStep), F32, &[1.0, 1.0, 2.0]),
    ] {
        assert_eq!(scalar(operation, result, F32, &floats(operands)), None, "{operation:?}");
    }
    assert_eq!(scalar(Operation::core(Op::BitFieldUExtract), I32, I32, &[1, 30, 3]), None);
    assert!(evaluate(Operation::core(Op::Load), Shape::vector(I32, 1), &[]).is_none());
}

#[test]
fn special_values_are_the_specifications() {
    for (operation, operands, expected) in [
        (opencl(OpenClOp::pow), &[-2.0, 2.0][..], 4.0),
        (opencl(OpenClOp::powr), &[-2.0, 2.0], f64::NAN),
        (opencl(OpenClOp::fmin), &[f64::NAN, 2.0], 2.0),
        (opencl(OpenClOp::fmax), &[-0.0, 0.0], 0.0),
        (opencl(OpenClOp::sinpi), &[-3.0], -0.0),
        (opencl(OpenClOp::cospi), &[1.5], 0.0),
        (opencl(OpenClOp::round), &[2.5], 3.0),
        (opencl(OpenClOp::fract), &[-1e-20], 1.0 - 2f64.powi(-24)),
        (opencl(OpenClOp::nextafter), &[0.0, -1.0], -(2f64.powi(-149))),
        (Operation::core(Op::FMod), &[-1.0, 3.0], 2.0),
        (Operation::core(Op::FRem), &[-1.0, 3.0], -1.0),
    ] {
        assert_eq!(scalar(operation, F32, F32, &floats(operands)), Some(F32.nearest(expected)), "{operation:?}");
    }
    assert_eq!(scalar(Operation::core(Op::BitFieldSExtract), I16, I16, &[0x0A00, 8, 4]), Some(0xFFFA));
    assert_eq!(scalar(glsl(GlslOp::FindSMsb), I32, I32, &[0xFFFF_FFF0]), Some(3));
    assert_eq!(scalar(Operation::core(Op::SDot), I32, I32, &[0x0000_02FF, 0x0000_0305]), Some(1));
    assert_eq!(scalar(Operation::core(Op::IsNormal), Bool, F16, &[0x03FF]), Some(0));
}

#[test]
fn lanes_are_in_the_specifications_order() {
    let defined = |values: &[f64]| floats(values).into_iter().map(Some).collect::<Vec<_>>();
    let (pair, square, word) =
        (Shape::vector(F32, 2), Shape { scalar: F32, rows: 2, columns: 2 }, Shape::vector(I32, 1));
    let (matrix, vector) = (floats(&[1.0, 2.0, 3.0, 4.0]), floats(&[1.0, -0.5]));
    let (matrix, vector) = ((square, &matrix[..]), (pair, &vector[..]));
    assert_eq!(lanes(Operation::core(Op::MatrixTimesVector), pair, &[matrix, vector]), defined(&[-0.5, 0.0]));
    assert_eq!(lanes(Operation::core(Op::VectorTimesMatrix), pair, &[vector, matrix]), defined(&[0.0, 1.0]));
    assert_eq!(lanes(glsl(GlslOp::MatrixInverse), square, &[matrix]), defined(&[-2.0, 1.0, 1.5, -0.5]));
    assert_eq!(lanes(glsl(GlslOp::PackSnorm2x16), word, &[vector]), [Some(0xC000_7FFF)]);
    assert_eq!(lanes(glsl(GlslOp::UnpackHalf2x16), pair, &[(word, &[0xB800_3C00])]), defined(&[1.0, -0.5]));
    assert_eq!(
        lanes(Operation::core(Op::Bitcast), Shape::vector(I16, 2), &[(word, &[0x0002_0001])]),
        [Some(1), Some(2)]
    );
}
