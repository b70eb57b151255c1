//! Mends what joining has put out of order: calls, copies and the interfaces of entry points.

use super::LinkOptions;
use crate::binary;
use crate::diagnostic::Error;
use crate::grammar::{Decoration, Op, StorageClass, Version};
use crate::interface::usage::{Usage, is_variable, workgroup_size_constants};
use crate::ir::{Id, Module, Operand, Operands};

pub fn finish(joined: &binary::Module<'_>, options: &LinkOptions, separates_sizes: bool) -> Result<Vec<u32>, Error> {
    let mut m = Module::load(joined)?;
    for func in m.all_functions() {
        m.for_each_instruction(func, |m, id| match m.op(id) {
            Op::FunctionCall if options.allow_pointer_mismatch => cast_arguments(m, id),
            // Its two types have become one.
            Op::CopyLogical if m.ty(id) == m.ty(m.source(id)) => m.set_opcode(id, Op::CopyObject),
            _ => {}
        });
    }
    let mut usage = Usage::default();
    for entry in m.entry_points().collect::<Vec<_>>() {
        usage.compute(&m, entry, &[]);
        complete_interface(&mut m, entry, &usage);
    }
    for constant in workgroup_size_constants(&m).filter(|_| separates_sizes).collect::<Vec<_>>() {
        m.undecorate(constant, Decoration::BuiltIn);
    }
    m.write()
}

fn cast_arguments(m: &mut Module, call: Id) {
    let params = m.callee(call).map(|callee| m.function(callee).params.clone()).unwrap_or_default();
    for (index, param) in (1..).zip(params) {
        let argument = m.arg(call, index);
        let op = match (m.storage_class(argument), m.storage_class(param)) {
            (None, _) | (_, None) => continue,
            _ if m.ty(argument) == m.ty(param) => continue,
            (_, Some(StorageClass::Generic)) if m.pointee(argument) == m.pointee(param) => Op::PtrCastToGeneric,
            _ => Op::Bitcast,
        };
        let cast = m.insert_before(call, op, m.ty(param), &[argument.into()]);
        m.set_operand(call, index, cast);
    }
}

/// Adds the variables that the entry point has come to use. One that it lists and does not use stays, since the next
/// stage may need it.
fn complete_interface(m: &mut Module, entry: Id, usage: &Usage) {
    let must_be_listed = |&&id: &&Id| {
        let is_stage_variable = matches!(m.storage_class(id), Some(StorageClass::Input | StorageClass::Output));
        is_variable(m, id) && (is_stage_variable || m.header.version >= Version::V1_4)
    };
    let mut seen = rustc_hash::FxHashSet::default();
    let listed = m.operands(entry).chain(usage.globals.iter().filter(must_be_listed).map(|&id| id.into()));
    let operands: Operands =
        listed.filter(|&operand| matches!(operand, Operand::Lit(_)) || seen.insert(operand)).collect();
    if !m.operands(entry).eq(operands.iter().copied()) {
        m.set_operands(entry, &operands);
    }
}
