//! The instructions that naga lacks, in terms of those that it has.

use rustc_hash::FxHashSet;

use super::{built_in, fire_and_warn};
use crate::diagnostic::Error;
use crate::grammar::{BuiltIn, Capability, Decoration, Dim, ExecutionModel, ImageOperands, Op, StorageClass};
use crate::ir::{Id, Ids, Module, Operand, Operands, Section};
use crate::passes::calls::wrap_kill::{add_wrapper, continuing_blocks};
use crate::passes::hlsl::conversion::{is_convertible, spell_out};
use crate::passes::{Context, normalize, repair};

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    fetch_from_attachments(m, cx);
    let mut demotions = Vec::new();
    m.for_each_editable_instruction(|m, id| match m.op(id) {
        Op::CopyLogical
            if is_convertible(m, m.ty(m.source(id)), m.ty(id))
                && cx.remarks.fire("webgpu.logical-copy", &[id], "it is copied member by member") =>
        {
            spell_out(m, id, m.source(id));
        }
        Op::TerminateInvocation if cx.remarks.fire(DISCARD, &[id], KILL_IS_DISCARD) => m.set_opcode(id, Op::Kill),
        Op::DemoteToHelperInvocation => demotions.push(id),
        _ => {}
    });
    demotions.retain(|&id| cx.remarks.fire(DISCARD, &[id], KILL_IS_DISCARD));
    if !demotions.is_empty() {
        kill_in_place_of(m, demotions);
        cx.forget_facts(m);
    }
    Ok(())
}

/// A continue construct may only call a function that kills.
fn kill_in_place_of(m: &mut Module, demotions: Vec<Id>) {
    let continuing: FxHashSet<Id> = continuing_blocks(m).into_iter().collect();
    let may_branch = |&id: &Id| !continuing.contains(&m.block_of(id)) && repair::can_split(m, m.block_of(id));
    let (branching, calling): (Vec<Id>, Vec<Id>) = demotions.into_iter().partition(may_branch);
    branching.into_iter().for_each(|id| kill_in_branch(m, id));
    let mut wrapper = None;
    for id in calling {
        let wrapper = *wrapper.get_or_insert_with(|| add_wrapper(m, Op::Kill));
        m.insert_before(id, Op::FunctionCall, m.ty(wrapper), &[wrapper.into()]);
        m.remove(id);
    }
}

const DISCARD: &str = "webgpu.discard";
const KILL_IS_DISCARD: &str = "naga makes WGSL's discard, which demotes, of OpKill alone";

/// `OpKill` ends its block, and what follows a demotion must still be there for the helper to run.
fn kill_in_branch(m: &mut Module, demotion: Id) {
    let func = m.function_of(demotion);
    let (before, after) = repair::split_before(m, func, demotion);
    let (killing, always) = (m.add_block(func), m.bool_constant(true));
    m.append(killing, Op::Kill, Id::NONE, &[]);
    m.rewrite(m.terminator(before), Op::BranchConditional, &[always.into(), killing.into(), after.into()]);
    m.add_selection_merge(before, after);
    m.remove(demotion);
}

/// An input attachment becomes a texture, which is read at the fragment's own position.
fn fetch_from_attachments(m: &mut Module, cx: &mut Context) {
    const DIM: usize = 1;
    const SAMPLED: usize = 5;
    let is_attachment = |&id: &Id| m.op(id) == Op::TypeImage && m.lit(id, DIM) == Dim::SubpassData.0;
    let types: Ids = m.section(Section::Globals).filter(is_attachment).collect();
    let message = "WebGPU has no input attachments, so they are read as textures: draw to them in an earlier pass";
    if types.is_empty()
        || m.has_capability(Capability::MultiView)
        || !fire_and_warn(m, cx, "webgpu.attachment", types[0], message)
    {
        return;
    }
    let position = fragment_position(m);
    m.for_each_editable_instruction(|m, id| {
        if m.op(id) == Op::ImageRead && types.contains(&m.ty(m.image(id))) {
            fetch_at(m, id, position);
        }
    });
    for ty in types {
        m.set_operand(ty, DIM, Operand::Lit(Dim::_2D.0));
        m.set_operand(ty, SAMPLED, Operand::Lit(1));
    }
    m.section(Section::Globals)
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|id| m.undecorate(id, Decoration::InputAttachmentIndex));
    m.remove_capability(Capability::InputAttachment);
    normalize::merge_duplicates(m, cx);
}

/// The `FragCoord` variable, which every fragment shader then lists.
fn fragment_position(m: &mut Module) -> Id {
    let existing = m.section(Section::Globals).find(|&id| built_in(m, id) == Some(BuiltIn::FragCoord));
    let variable = existing.unwrap_or_else(|| {
        let float = m.float_type(32);
        let vector = m.vector_type(float, 4);
        let ty = m.pointer_type(StorageClass::Input, vector);
        m.add_to_section(Section::Globals, Op::Variable, ty, &[Operand::Lit(StorageClass::Input.0)])
    });
    m.decorate(variable, Decoration::BuiltIn, &[BuiltIn::FragCoord.0]);
    let lacks_it =
        |&entry: &Id| m.stage(entry) == ExecutionModel::Fragment && m.args(entry).all(|listed| listed != variable);
    m.entry_points()
        .filter(lacks_it)
        .collect::<Ids>()
        .into_iter()
        .for_each(|entry| m.push_operands(entry, &[variable.into()]));
    variable
}

/// Vulkan only allows the read a coordinate of zero.
fn fetch_at(m: &mut Module, read: Id, position: Id) {
    let (image, ty) = (m.image(read), m.pointee(position));
    let int = m.intern(Op::TypeInt, Id::NONE, &[32, 1].map(Operand::Lit));
    let (floats, ints) = (m.vector_type(m.member_type(ty, 0), 2), m.vector_type(int, 2));
    let whole = m.insert_before(read, Op::Load, ty, &[position.into()]).into();
    let xy = m.insert_before(read, Op::VectorShuffle, floats, &[whole, whole, Operand::Lit(0), Operand::Lit(1)]);
    let texel = m.insert_before(read, Op::ConvertFToS, ints, &[xy.into()]);
    let has_sample = m.lit(read, 2) & ImageOperands::Sample.0 != 0;
    let (mask, which) =
        if has_sample { (ImageOperands::Sample, m.arg(read, 3)) } else { (ImageOperands::Lod, m.null(int)) };
    let operands = [image.into(), texel.into(), Operand::Lit(mask.0), which.into()];
    // A fetch gives four lanes, and a read perhaps fewer.
    let Some(shape) = m.shape(m.ty(read)).filter(|shape| shape.lanes < 4) else {
        return m.rewrite(read, Op::ImageFetch, &operands);
    };
    let four = m.vector_type(shape.scalar_type, 4);
    let fetched = m.insert_before(read, Op::ImageFetch, four, &operands).into();
    let (op, sources) = if shape.lanes == 1 { (Op::CompositeExtract, 1) } else { (Op::VectorShuffle, 2) };
    m.rewrite(
        read,
        op,
        &std::iter::repeat_n(fetched, sources).chain((0..shape.lanes).map(Operand::Lit)).collect::<Operands>(),
    );
}
