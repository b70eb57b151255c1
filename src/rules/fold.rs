//! Computes instructions whose operands are constants.

use smallvec::SmallVec;

use super::operation::is_move;
use super::prelude::*;
use crate::analysis::FloatRules;
use crate::eval::{self, Accuracy, Operation};
use crate::grammar::{Class, Decoration, FPRoundingMode};
use crate::ir::{Flags, FpMode, Lanes, Module, Scalar};

/// The most members that a constant is given in order to change one.
const MAX_MEMBERS: u32 = 64;

/// The engine tries this rule on every operation whose operands all look like constants.
pub static RULES: &[Rule] = &[Rule {
    name: "fold.constant",
    algebra: "op(constants) = its value, unless that is undefined",
    on: &[],
    sees: &[CONSTANT],
    needs: ALWAYS,
    example: "int x; int k = ShiftLeftLogical 3 4; int r = IAdd x k",
    apply: |s| {
        let Some(value) = fold(s.m, s.floats, s.id, &|operand| operand) else {
            let is_integer = s.shape.is_some_and(|shape| matches!(shape.scalar, Scalar::Int(_)));
            let is_arithmetic = matches!(s.op.class(), Some(Class::Arithmetic | Class::Bit));
            let is_undefined = is_integer && is_arithmetic && s.bits(s.a).and(s.bits(s.b)).is_some();
            return s.require(!is_undefined, "these operands give no defined result").and(None);
        };
        s.replace_unchecked(value)
    },
}];

/// The constant that `id` gives when each id operand is `value_of` itself. `id` is not edited. It may be an
/// `OpSpecConstantOp`. A member of a constant may be an `OpUndef`, and so may the result.
pub fn fold(m: &mut Module, floats: &FloatRules, id: Id, value_of: &dyn Fn(Id) -> Id) -> Option<Id> {
    ensure(!m.has(id, Flags::OPAQUE | Flags::EXACT | Flags::UNKNOWN_DECORATION))?;
    let (op, ty) = (m.op(id), m.ty(id));
    let args: Ids = super::value_operands(m, id).map(value_of).collect();
    ensure(!args.is_empty() && args.iter().all(|&arg| m.is_constant(arg) || (m.is_undef(arg) && m.is_global(arg))))?;
    let mut literals: SmallVec<[u32; 8]> = m.lits(id).collect();
    let op = if op == Op::SpecConstantOp && !literals.is_empty() { Op(literals.remove(0) as u16) } else { op };
    let value = match (op, &args[..]) {
        (Op::CopyObject, &[value]) => value,
        (Op::CompositeExtract, &[whole]) => {
            literals.iter().try_fold(whole, |part, &index| m.constant_member(part, index))?
        }
        (Op::CompositeInsert, &[part, whole]) => insert(m, whole, &literals, part)?,
        (Op::CompositeConstruct, _) => construct(m, ty, &args)?,
        (Op::VectorShuffle, &[first, second]) => shuffle(m, ty, [first, second], &literals)?,
        (Op::Select, &[condition, yes, no]) if m.constant_splat(condition).is_some() => {
            if m.constant_splat(condition) == Some(1) { yes } else { no }
        }
        (Op::ExtInst, _) => {
            let operation = Operation::extended(m.imported_set(m.ext_import(id)), m.ext_number(id))?;
            calculate(m, floats, id, operation, &args)?
        }
        _ => calculate(m, floats, id, Operation::core(op), &args)?,
    };
    (m.ty(value) == ty).then_some(value)
}

/// The constant of a float type that has `value`, rounded, in every lane.
pub fn float_constant(m: &mut Module, ty: Id, value: f64) -> Id {
    let bits = m.shape(ty).map_or(0, |shape| scalar(shape.scalar).nearest(value));
    m.constant(ty, &[bits])
}

/// The lanes of a float constant.
pub fn real_lanes(m: &Module, id: Id) -> Option<smallvec::SmallVec<[f64; 4]>> {
    let lanes = m.constant_lanes(id)?;
    let float = m.shape(m.ty(id)).map(|shape| scalar(shape.scalar)).filter(|scalar| scalar.is_float())?;
    Some(lanes.into_iter().map(|bits| float.real(bits)).collect())
}

/// The value in every lane of a float constant.
#[inline]
pub fn real_value(m: &Module, id: Id) -> Option<f64> {
    let (bits, float) = (m.constant_splat(id)?, scalar(m.shape(m.ty(id))?.scalar));
    float.is_float().then(|| float.real(bits))
}

fn members(m: &mut Module, whole: Id) -> Option<Ids> {
    let count = m.member_count(m.ty(whole)).filter(|&count| count <= MAX_MEMBERS)?;
    (0..count).map(|index| m.constant_member(whole, index)).collect()
}

fn composite(m: &mut Module, ty: Id, members: &[Id]) -> Option<Id> {
    ensure(m.member_count(ty)? as usize == members.len() && m.is_plain_data(ty))?;
    if members.iter().all(|&member| m.is_undef(member)) {
        return Some(m.undef(ty));
    }
    // Any value will do for an undefined lane, and a constant without one can be computed with.
    let is_vector = m.op(ty) == Op::TypeVector;
    let filler = members.iter().copied().find(|&member| !m.is_undef(member))?;
    let defined = members.iter().map(|&member| if is_vector && m.is_undef(member) { filler } else { member });
    let operands: Operands = defined.map(Operand::Id).collect();
    Some(m.intern(Op::ConstantComposite, ty, &operands))
}

fn construct(m: &mut Module, ty: Id, parts: &[Id]) -> Option<Id> {
    let mut flat = Ids::new();
    for &part in parts {
        if m.op(ty) == Op::TypeVector && m.op(m.ty(part)) == Op::TypeVector {
            flat.extend(members(m, part)?);
        } else {
            flat.push(part);
        }
    }
    composite(m, ty, &flat)
}

fn insert(m: &mut Module, whole: Id, path: &[u32], part: Id) -> Option<Id> {
    let mut levels: SmallVec<[(Id, Ids); 2]> = SmallVec::new();
    let mut at = whole;
    for &index in path {
        let members = members(m, at)?;
        let ty = m.ty(std::mem::replace(&mut at, *members.get(index as usize)?));
        levels.push((ty, members));
    }
    levels.into_iter().zip(path).rev().try_fold(part, |part, ((ty, mut members), &index)| {
        members[index as usize] = part;
        composite(m, ty, &members)
    })
}

fn shuffle(m: &mut Module, ty: Id, sources: [Id; 2], picks: &[u32]) -> Option<Id> {
    let mut lanes = members(m, sources[0])?;
    lanes.extend(members(m, sources[1])?);
    let picked: Option<Ids> = picks.iter().map(|&pick| lanes.get(pick as usize).or(lanes.first()).copied()).collect();
    composite(m, ty, &picked?)
}

fn calculate(m: &mut Module, floats: &FloatRules, id: Id, mut operation: Operation, args: &[Id]) -> Option<Id> {
    if m.has(id, Flags::ALTERED) {
        ensure(m.op(id).class() == Some(Class::Conversion))?;
        for decoration in m.decorations(id) {
            match m.decoration_kind(decoration)? {
                Decoration::FPRoundingMode => {
                    operation.rounding = Some(FPRoundingMode(m.decoration_literal(decoration)))
                }
                Decoration::SaturatedConversion => operation.saturated = true,
                _ => return None,
            }
        }
    }
    let ty = m.ty(id);
    if m.op(ty) != Op::TypeStruct {
        return calculate_part(m, floats, id, operation, ty, args);
    }
    let first = calculate_part(m, floats, id, operation, m.arg(ty, 0), args)?;
    let second = calculate_part(m, floats, id, Operation { second: true, ..operation }, m.arg(ty, 1), args)?;
    composite(m, ty, &[first, second])
}

fn calculate_part(
    m: &mut Module,
    floats: &FloatRules,
    id: Id,
    operation: Operation,
    ty: Id,
    args: &[Id],
) -> Option<Id> {
    let result = shape(m, ty)?;
    let lanes = evaluate(m, operation, result, args)?;
    ensure(m.is_plain_data(ty))?;
    if !is_move(m.op(id)) {
        let is_special = |scalar: eval::Scalar, lanes: &[u64]| {
            scalar.is_float() && lanes.iter().any(|&lane| scalar.is_subnormal(lane))
        };
        let has_subnormal = |&arg: &Id| {
            shape(m, m.ty(arg)).zip(lanes_of(m, arg)).is_some_and(|(shape, lanes)| is_special(shape.scalar, &lanes))
        };
        let is_faithful = match operation.accuracy(result.scalar) {
            // Some devices flush subnormals, so under --fp=strict they are left to the device.
            _ if floats.mode() == FpMode::Strict
                && (is_special(result.scalar, &lanes) || args.iter().any(has_subnormal)) =>
            {
                false
            }
            Accuracy::Approximate => {
                !floats.permissions(m, id).is_empty() || (m.is_kernel() && floats.mode() != FpMode::Strict)
            }
            Accuracy::Exact | Accuracy::Rounded => true,
        };
        // Which NaN comes out is the device's choice.
        let has_nan = result.scalar.is_float() && lanes.iter().any(|&lane| result.scalar.real(lane).is_nan());
        ensure(is_faithful && !has_nan && floats.has_default_rounding(m, id))?;
    }
    if result.columns == 1 {
        return Some(m.constant(ty, &lanes));
    }
    let column_type = m.inner_type(ty);
    let columns: Ids = lanes.chunks(result.rows.into()).map(|column| m.constant(column_type, column)).collect();
    composite(m, ty, &columns)
}

/// The lanes of an operation on constants, if all are defined.
pub(super) fn evaluate(m: &Module, operation: Operation, result: eval::Shape, args: &[Id]) -> Option<Lanes> {
    let values: SmallVec<[(eval::Shape, Lanes); 3]> =
        args.iter().map(|&arg| shape(m, m.ty(arg)).zip(lanes_of(m, arg))).collect::<Option<_>>()?;
    let operands: SmallVec<[eval::Operand; 3]> =
        values.iter().map(|(shape, lanes)| eval::Operand { shape: *shape, lanes }).collect();
    eval::evaluate(operation, result, &operands)?.into_iter().collect()
}

fn lanes_of(m: &Module, constant: Id) -> Option<Lanes> {
    match (m.op(m.ty(constant)), m.op(constant)) {
        (Op::TypeMatrix, Op::ConstantNull) => Some(Lanes::from_elem(0, shape(m, m.ty(constant))?.lanes())),
        (Op::TypeMatrix, Op::ConstantComposite) => m.args(constant).try_fold(Lanes::new(), |mut lanes, column| {
            lanes.extend(m.constant_lanes(column)?);
            Some(lanes)
        }),
        _ => m.constant_lanes(constant),
    }
}

pub(super) fn shape(m: &Module, ty: Id) -> Option<eval::Shape> {
    let (column, columns) = if m.op(ty) == Op::TypeMatrix { (m.inner_type(ty), m.element_count(ty)) } else { (ty, 1) };
    let column = m.shape(column).filter(|_| (1..=4).contains(&columns))?;
    Some(eval::Shape { scalar: scalar(column.scalar), rows: column.lanes as u8, columns: columns as u8 })
}

pub(super) fn scalar(scalar: Scalar) -> eval::Scalar {
    match scalar {
        Scalar::Bool => eval::Scalar::Bool,
        Scalar::BFloat => eval::Scalar::BF16,
        Scalar::Int(width) => eval::Scalar::int(width).unwrap_or(eval::Scalar::I64),
        Scalar::Float(width) => eval::Scalar::float(width, None).unwrap_or(eval::Scalar::F64),
    }
}
