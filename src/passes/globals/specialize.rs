//! Specialization constants: new defaults, freezing, and folding what then no longer depends on one.

use crate::diagnostic::{Diagnostic, Error};
use crate::grammar::{Decoration, Op};
use crate::ir::{Flags, Id, Module, Operand, Scalar, Section};
use crate::passes::{Argument, Context, SpecConstant, normalize};
use crate::rules::fold;
use crate::text::{NumberType, parse_word};

fn scalars(m: &Module) -> Vec<Id> {
    m.section(Section::Globals)
        .filter(|&id| matches!(m.op(id), Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse))
        .collect()
}

/// Warns if there are none.
fn matching(m: &Module, cx: &mut Context, constant: &SpecConstant) -> Vec<Id> {
    let mut found = scalars(m);
    found.retain(|&id| match constant {
        SpecConstant::Id(spec_id) => m.decoration_value(id, Decoration::SpecId) == Some(*spec_id),
        SpecConstant::Name(name) => m.name(id).as_ref() == Some(name),
    });
    if found.is_empty() {
        cx.warnings
            .push(Diagnostic::warning("spec-constant.unknown", format!("no specialization constant has {constant}")));
    }
    found
}

pub fn set_defaults(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let Argument::Defaults(defaults) = cx.argument else { return Ok(()) };
    for (constant, text) in defaults {
        for id in matching(m, cx, constant) {
            set_default(m, id, text).map_err(|expected| {
                let message =
                    format!("`{text}` cannot be the default of the constant with {constant}, which is {expected}");
                Diagnostic::error("spec-constant.value", message)
            })?;
            cx.remarks.fired("specialize.default", &[id], format_args!("its default is now {text}"));
        }
    }
    Ok(())
}

/// The error is the type that the text should have had.
fn set_default(m: &mut Module, id: Id, text: &str) -> Result<(), String> {
    let ty = m.ty(id);
    if m.scalar(ty) == Some(Scalar::Bool) {
        let value = text.parse().ok().or(parse_word(text).map(|word| word != 0)).ok_or("true or false, or 1 or 0")?;
        m.set_opcode(id, if value { Op::SpecConstantTrue } else { Op::SpecConstantFalse });
        return Ok(());
    }
    let number = NumberType::declared_by(m.op(ty), &m.lits(ty).collect::<Vec<_>>()).unwrap_or(NumberType::Unsupported);
    let bits = number.parse(text).map_err(|_| number.describe())?;
    m.set_operands(id, &[bits as u32, (bits >> 32) as u32].map(Operand::Lit)[..m.operand_count(id).min(2)]);
    Ok(())
}

pub fn freeze(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let mut chosen = match cx.argument {
        Argument::Frozen(constants) => constants.iter().flat_map(|constant| matching(m, cx, constant)).collect(),
        _ => scalars(m),
    };
    chosen.sort_unstable();
    chosen.dedup();
    let edits = m.edits();
    for id in chosen {
        cx.remarks.fired("specialize.freeze", &[id], "its default is now its value");
        make_ordinary(m, id);
    }
    settle(m, cx, edits)
}

/// Makes a scalar specialization constant's default its value.
pub fn make_ordinary(m: &mut Module, id: Id) {
    let op = match m.op(id) {
        Op::SpecConstantTrue => Op::ConstantTrue,
        Op::SpecConstantFalse => Op::ConstantFalse,
        _ => Op::Constant,
    };
    m.set_opcode(id, op);
    m.undecorate(id, Decoration::SpecId);
}

pub fn fold_operations(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let edits = m.edits();
    let is_derived = |&id: &Id| {
        matches!(m.op(id), Op::SpecConstantOp | Op::SpecConstantComposite | Op::SpecConstantCompositeReplicateEXT)
    };
    for id in m.section(Section::Globals).filter(is_derived).collect::<Vec<_>>() {
        if m.has(id, Flags::OPAQUE) || !m.args(id).all(|arg| m.is_constant(arg)) {
            continue;
        }
        match m.op(id) {
            Op::SpecConstantComposite => m.set_opcode(id, Op::ConstantComposite),
            Op::SpecConstantCompositeReplicateEXT => m.set_opcode(id, Op::ConstantCompositeReplicateEXT),
            _ => {
                let Some(value) = fold(m, &cx.floats, id, &|arg| arg).filter(|&value| m.is_constant(value)) else {
                    continue;
                };
                m.rewrite(id, m.op(value), &m.operands(value).collect::<crate::ir::Operands>());
            }
        }
        cx.remarks.fired("specialize.fold", &[id], "it no longer depends on a specialization constant");
    }
    settle(m, cx, edits)
}

/// New constants may equal old ones, and so may the types that they size.
fn settle(m: &mut Module, cx: &mut Context, edits_before: u64) -> Result<(), Error> {
    if m.edits() != edits_before {
        normalize::merge_duplicates(m, cx);
    }
    Ok(())
}
