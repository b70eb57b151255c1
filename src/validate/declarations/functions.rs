//! Functions, their parameters and calls.

use crate::grammar::LinkageType;
use crate::validate::context::Likeness;
use crate::validate::prelude::*;

rules! {
    SIGNATURE = "function.signature", "A function's result and parameters are those of its function type.";
    LINKAGE = "function.linkage", "A function has a body unless it is imported.";
    CALLEE = "call.callee", "OpFunctionCall calls a function.";
    CALL_TYPES = "call.types", "A call's result and arguments have the types that the function declares.";
    POINTER_CLASS = "call.pointer-class",
        "Logical pointers are passed and returned only in the storage classes that allow it.";
    POINTER_ORIGIN = "call.pointer-origin",
        "Without variable pointers, a pointer argument is a variable or a parameter.";
}

pub fn is_imported(cx: &Context, id: u32) -> bool {
    let linkage = cx.decoration(id, Decoration::LinkageAttributes);
    linkage.is_some_and(|it| it.parameters.last() == Some(&LinkageType::Import.0))
}

pub fn function(cx: &Context, inst: Instruction) -> Check {
    let (id, ty) = (inst.result_id(), cx.ty(inst.signature()));
    if ty.op != Op::TypeFunction {
        bail!(cx, inst, SIGNATURE, "the type of {id} must be an OpTypeFunction, but is {def}", id, inst.signature());
    }
    let template = "{id} returns {type}, but its type {def} says {type}";
    require!(cx, inst, inst.type_id() == ty.arg(0), SIGNATURE, template, id, inst.type_id(), ty, ty.arg(0));
    let Some(function) = cx.function_of(inst) else { return Ok(()) };
    let fault = if function.has_body { "has a body, so it cannot be" } else { "has no body, so it must be" };
    let template = "{id} {} imported by a LinkageAttributes decoration";
    verify!(cx, inst, function.has_body != is_imported(cx, id), LINKAGE, template, id, fault);
    let header = function.range.clone().map(|index| cx.at(index)).take_while(|inst| inst.op() != Op::Label);
    for (position, parameter) in header.filter(|inst| inst.op() == Op::FunctionParameter).enumerate() {
        let (found, declared) = (parameter.type_id(), ty.args.len() - 1);
        let template = "the function's type {def} has only {} parameters";
        require!(cx, parameter, position < declared, SIGNATURE, template, ty, declared);
        let (expected, template) =
            (ty.arg(position + 1), "parameter {} is {type}, but the function's type {def} says {type}");
        if found != expected
            && !cx.touches_faulty(parameter)
            && fail!(cx, parameter, SIGNATURE, template, position, found, ty, expected).is_err()
        {
            cx.mark_faulty(parameter);
        }
    }
    Ok(())
}

pub fn call(cx: &Context, inst: Instruction) -> Check {
    let (id, arguments) = (inst.called_function(), &inst.args()[1..]);
    let Some(callee) = cx.def_if(id, Op::Function) else {
        bail!(cx, inst, CALLEE, "{op} needs a function, but has {def}", id);
    };
    let (ty, result) = (cx.ty(callee.signature()), cx.result_type(inst));
    if ty.op != Op::TypeFunction {
        return Err(Stop);
    }
    let template = "the call's result is {type}, but {def} returns {type}";
    require!(cx, inst, result.id == callee.type_id(), CALL_TYPES, template, result, id, callee.type_id());
    let is_logical = cx.has_logical_addressing() && !cx.options.relaxes_logical_pointers();
    if is_logical && result.is_pointer() && result.storage != StorageClass::PhysicalStorageBuffer {
        let template =
            "a function cannot return a {} pointer: only StorageBuffer and Workgroup ones, with variable pointers";
        require!(cx, inst, cx.allows_variable_pointer(result.storage), POINTER_CLASS, template, result.storage);
    }
    let (found, expected) = (arguments.len(), ty.args.len() - 1);
    require!(cx, inst, found == expected, CALL_TYPES, "{def} takes {} arguments, but is given {}", id, expected, found);
    for (position, (&argument, &parameter)) in arguments.iter().zip(&ty.args[1..]).enumerate() {
        let (found, expected) = (cx.type_of(argument), cx.ty(parameter));
        if found != expected && !(cx.options.before_hlsl_legalization && point_alike(cx, found, expected)) {
            let template = "parameter {} of {def} is {type}, but is given {value}";
            fail!(cx, inst, CALL_TYPES, template, position, id, parameter, argument)?;
        }
        if is_logical && expected.is_pointer() && expected.storage != StorageClass::PhysicalStorageBuffer {
            pointer_argument(cx, inst, argument, expected.storage)?;
        }
    }
    Ok(())
}

fn point_alike(cx: &Context, argument: &Type, parameter: &Type) -> bool {
    let covers = |found: u32, expected: u32| {
        let is_shared = |own: &Applied| {
            cx.decoration_at(found, own.member, own.decoration).is_some_and(|it| it.parameters == own.parameters)
        };
        cx.decorations(expected).iter().all(is_shared)
    };
    (argument.op, parameter.op) == (Op::TypePointer, Op::TypePointer)
        && covers(argument.id, parameter.id)
        && covers(argument.element, parameter.element)
        && cx.are_alike(cx.element(argument), cx.element(parameter), Likeness::Logical)
}

fn pointer_argument(cx: &Context, inst: Instruction, argument: u32, storage: StorageClass) -> Check {
    use StorageClass as S;
    match storage {
        S::UniformConstant => return Ok(()),
        S::Function | S::Private | S::Workgroup | S::AtomicCounter | S::TileImageEXT | S::TileAttachmentQCOM => {}
        S::StorageBuffer => {
            let template = "passing the StorageBuffer pointer {def} needs a variable pointers capability";
            require!(cx, inst, cx.allows_variable_pointer(storage), POINTER_CLASS, template, argument);
        }
        _ => fail!(
            cx,
            inst,
            POINTER_CLASS,
            "{def} is a {} pointer, which cannot be passed to a function",
            argument,
            storage
        )?,
    }
    let is_declaration = matches!(cx.op_of(argument), Op::Variable | Op::UntypedVariableKHR | Op::FunctionParameter);
    let template = "a pointer argument must be a variable or a parameter, but is {def}";
    require!(cx, inst, is_declaration || cx.allows_variable_pointer(storage), POINTER_ORIGIN, template, argument);
    Ok(())
}
