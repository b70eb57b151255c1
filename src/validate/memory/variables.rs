//! Variable declarations, in any environment.

use super::{small_types, vulkan_variables};
use crate::grammar::{Dim, StorageClass as S};
use crate::validate::declarations::functions::is_imported;
use crate::validate::prelude::*;

rules! {
    TYPE = "variable.type", "A variable's type is a pointer in its storage class.";
    DATA_TYPE = "variable.data-type", "An untyped Function, Private or Workgroup variable says what it holds.";
    WORKGROUP_BLOCK = "variable.untyped-workgroup" ["None-10684"],
        "In a shader, an untyped Workgroup variable holds a block.";
    STORAGE = "variable.storage-class",
        "Function variables, and no others, are in functions; none is Generic or physical.";
    INITIALIZER = "variable.initializer", "An initializer is a constant or a global variable, of the variable's type.";
    NO_INITIALIZER = "variable.no-initializer", "Inputs, payloads, hit attributes and imports have no initializer.";
    BOOLEAN = "variable.boolean", "Booleans have no representation, so they stay out of externally visible storage.";
    BOOLEAN_INTERFACE = "variable.boolean-interface" ["Input-07290"], "A Boolean input or output is a built-in.";
    POINTER = "variable.holds-pointer", "A variable holds a logical pointer only as variable pointers allow.";
    LOCAL_ONLY = "variable.local-only-type",
        "Cooperative matrices and vectors, and floats under 8 bits, are Function or Private.";
    TILE_IMAGE = "variable.tile-image" ["None-08724"], "TileImageEXT storage holds only tile images.";
    ATTACHMENT_DIM = "variable.tile-attachment-dim" ["OpTypeImage-10693"], "A tile attachment is a 2D image.";
    ATTACHMENT_BINDING = "variable.tile-attachment-binding" ["TileAttachmentQCOM-10695"],
        "A tile attachment has a set and a binding.";
    ATTACHMENT_QUERY = "variable.tile-attachment-query" ["TileAttachmentQCOM-10697"],
        "A tile attachment is not queried.";
    COUNT = "limit.variables", "There are no more local or global variables than the limits.";
}

#[derive(Clone, Copy)]
pub struct Variable<'c> {
    pub inst: Instruction<'c>,
    pub id: u32,
    pub storage: StorageClass,
    pub data: &'c Type<'c>,
    pub initializer: Option<u32>,
}

pub fn is_variable(op: Op) -> bool {
    matches!(op, Op::Variable | Op::UntypedVariableKHR)
}

pub fn check(cx: &Context, inst: Instruction) -> Check {
    let (id, storage, pointer) = (inst.result_id(), inst.declared_class(), cx.result_type(inst));
    let is_untyped = inst.op() == Op::UntypedVariableKHR;
    let expected = if is_untyped { Op::TypeUntypedPointerKHR } else { Op::TypePointer };
    if pointer.op != expected {
        bail!(cx, inst, TYPE, "the type of {op} must be an {}, but is {type}", expected, pointer);
    }
    let is_local = cx.function_of(inst).is_some();
    let template = "a variable in a function must be in Function storage, not {}";
    require!(cx, inst, !is_local || storage == S::Function, STORAGE, template, storage);
    require!(cx, inst, is_local || storage != S::Function, STORAGE, "a Function variable must be in a function");
    let is_address_only = matches!(storage, S::Generic | S::PhysicalStorageBuffer);
    require!(cx, inst, !is_address_only, STORAGE, "pointers can be {}, but variables cannot", storage);
    let template = "{id} is a {} variable, but its type is {type}";
    require!(cx, inst, pointer.storage == storage, TYPE, template, id, storage, pointer);
    let data = cx.data_type(inst);
    if is_untyped && data.is_none() {
        require!(cx, inst, inst.args().len() < 2, DATA_TYPE, "the data type must be a type, but is {def}", inst.arg(1));
        let is_allocated = matches!(storage, S::Function | S::Private | S::Workgroup);
        require!(cx, inst, !is_allocated, DATA_TYPE, "an untyped {} variable needs a data type", storage);
    }
    let initializer = inst.args().get(1 + usize::from(is_untyped)).copied();
    let variable = Variable { inst, id, storage, data, initializer };
    // The pointer is what it claims to be, so what follows need not silence the variable's users.
    _ = check_initializer(cx, variable);
    _ = check_contents(cx, variable).and_then(|()| small_types::variable(cx, variable));
    _ = check_tiles(cx, variable);
    if is_untyped
        && storage == S::Workgroup
        && cx.has(Capability::Shader)
        && (cx.is_vulkan() || cx.users(id).any(|user| user.op() == Op::EntryPoint))
    {
        let template = "the untyped Workgroup variable {id} must hold a Block, not {type}";
        verify!(cx, inst, cx.is_decorated(data.id, Decoration::Block), WORKGROUP_BLOCK, template, id, data);
    }
    if cx.is_vulkan() {
        vulkan_variables::check(cx, variable);
    }
    Ok(())
}

fn check_initializer(cx: &Context, Variable { inst, id, storage, data, initializer }: Variable) -> Check {
    let Some(value) = initializer else { return Ok(()) };
    let is_global = cx.variable(value).is_some_and(|other| other.declared_class() != S::Function);
    let template = "an initializer must be a constant or a global variable, but is {def}";
    require!(cx, inst, is_global || cx.is_constant(value), INITIALIZER, template, value);
    let template = "{id} holds {type}, but is initialized with {value}";
    require!(cx, inst, cx.type_of(value) == data, INITIALIZER, template, id, data, value);
    let is_given =
        matches!(storage, S::Input | S::TaskPayloadWorkgroupEXT | S::HitObjectAttributeNV | S::HitObjectAttributeEXT);
    require!(cx, inst, !is_given, NO_INITIALIZER, "a variable in {} storage cannot have an initializer", storage);
    let is_import = storage != S::Function && is_imported(cx, id);
    require!(cx, inst, !is_import, NO_INITIALIZER, "{id} is imported, so it cannot have an initializer", id);
    Ok(())
}

#[rustfmt::skip]
fn is_internal(storage: StorageClass) -> bool {
    matches!(
        storage,
        S::Workgroup | S::CrossWorkgroup | S::Private | S::Function | S::UniformConstant | S::RayPayloadKHR
            | S::IncomingRayPayloadKHR | S::HitAttributeKHR | S::CallableDataKHR | S::IncomingCallableDataKHR
            | S::TaskPayloadWorkgroupEXT | S::HitObjectAttributeNV | S::HitObjectAttributeEXT | S::NodePayloadAMDX
    )
}

fn check_contents(cx: &Context, Variable { inst, id, storage, data, .. }: Variable) -> Check {
    if data.contains(Contents::BOOL) && !is_internal(storage) {
        let template = "{id} holds a Boolean, which in {} storage only a built-in may";
        let is_built_in = cx.is_decorated(id, Decoration::BuiltIn)
            || cx.member_decoration(data.innermost, Decoration::BuiltIn).is_some();
        match storage {
            S::Input | S::Output => {
                require!(cx, inst, is_built_in, BOOLEAN_INTERFACE, template, id, storage);
            }
            _ => fail!(cx, inst, BOOLEAN, "{id} holds a Boolean, which has no size in {} storage", id, storage)?,
        }
    }
    let is_private = matches!(storage, S::Function | S::Private);

    if data.contains(Contents::OTHER_POINTER) && cx.has_logical_addressing() && !cx.options.relaxes_logical_pointers() {
        let most = if data.contains(Contents::WORKGROUP_POINTER) { S::Workgroup } else { S::StorageBuffer };
        let is_variable = !data.contains(Contents::FIXED_POINTER) && cx.allows_variable_pointer(most);
        let template =
            "{id} holds a pointer; only StorageBuffer and Workgroup ones can be held, with variable pointers";
        require!(cx, inst, is_variable, POINTER, template, id);
        let template = "{id} holds a pointer, so it must be Function or Private, not {}";
        require!(cx, inst, is_private, POINTER, template, id, storage);
    }
    let is_local_only = data.contains(Contents::COOPERATIVE_MATRIX | Contents::SUB_BYTE_FLOAT)
        || (data.contains(Contents::VECTOR_ID) && !cx.has(Capability::LongVectorEXT));
    let template = "a variable of {type} must be Function or Private, not {}";
    require!(cx, inst, is_private || !is_local_only, LOCAL_ONLY, template, data, storage);
    Ok(())
}

fn check_tiles(cx: &Context, Variable { inst, id, storage, data, .. }: Variable) -> Check {
    let dim = |ty: &Type| (ty.op == Op::TypeImage).then(|| Dim(ty.arg(1)));
    if storage == S::TileImageEXT {
        let template = "TileImageEXT storage holds images of Dim TileImageDataEXT, not {type}";
        require!(cx, inst, dim(cx.ty(data.innermost)) == Some(Dim::TileImageDataEXT), TILE_IMAGE, template, data);
    } else if storage == S::TileAttachmentQCOM {
        if let Some(dim) = dim(data) {
            require!(cx, inst, dim == Dim::_2D, ATTACHMENT_DIM, "a tile attachment is a 2D image, not {}", dim);
            let loads = cx.users(id).filter(|user| user.op() == Op::Load);
            let is_query = |user: &Instruction| (Op::ImageQueryFormat..=Op::ImageQuerySamples).contains(&user.op());
            if let Some(query) = loads.flat_map(|load| cx.users(load.result_id())).find(is_query) {
                let template = "the tile attachment {id} cannot be queried";
                fail!(cx, inst, ATTACHMENT_QUERY, template, id, related(query, "the query"))?;
            }
        }
        let is_bound = cx.is_decorated(id, Decoration::DescriptorSet) && cx.is_decorated(id, Decoration::Binding);
        let template = "the tile attachment {id} needs a DescriptorSet and a Binding";
        require!(cx, inst, is_bound, ATTACHMENT_BINDING, template, id);
    }
    Ok(())
}

pub fn check_counts(cx: &Context) {
    let limits = &cx.options.limits;
    for (is_local, limit, which) in
        [(true, limits.local_variables, "local"), (false, limits.global_variables, "global")]
    {
        if cx.module.len() > limit as usize {
            let counts = |inst: &Instruction| (inst.declared_class() == S::Function) == is_local;
            if let Some(inst) = cx.with_op(is_variable).filter(counts).nth(limit as usize) {
                _ = fail!(cx, inst, COUNT, "this is one {} variable more than the limit of {}", which, limit);
            }
        }
    }
}
