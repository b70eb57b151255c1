//! Makes the image at each of some bindings a combined image sampler. A sampler with the same binding is its other half.

use super::paths::remove_unused;
use super::{Slot, descriptors, slot, uses_of, with_element};
use crate::analysis::element_type;
use crate::analysis::pointers::{self, Step};
use crate::diagnostic::Error;
use crate::grammar::{Dim, Op};
use crate::ir::{Id, IdMap, Ids, Module};
use crate::passes::blame::{errors_at, quoted_name};
use crate::passes::{Argument, Context};

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let Argument::Slots(slots) = cx.argument else { return Ok(()) };
    for &wanted in slots {
        let holding = |op| -> Ids {
            descriptors(m).filter(|&id| slot(m, id) == Some(wanted) && m.op(element_type(m, id).0) == op).collect()
        };
        let (images, samplers) = (holding(Op::TypeImage), holding(Op::TypeSampler));
        errors_at(m, super::UNSUPPORTED_USE, faults(m, wanted, &images, &samplers))?;
        for image in images {
            cx.remarks.fired("descriptors.combine", &[image], "it is now a combined image sampler");
            combine(m, image, &samplers);
        }
    }
    Ok(())
}

/// The variable that a handle was loaded from.
fn variable_behind(m: &Module, handle: Id) -> Id {
    if m.op(handle) == Op::Load { pointers::root(m, m.pointer(handle)) } else { Id::NONE }
}

/// Whether the element of the image's array decides that of the sampler's.
fn is_same_element(m: &Module, sampled: Id) -> bool {
    let [image, sampler] = [0, 1].map(|operand| pointers::path(m, m.pointer(m.arg(sampled, operand))).1);
    let is_equal = |(&a, &b): (&Id, &Id)| a == b || m.constant_index(a).is_some_and(|a| m.constant_index(b) == Some(a));
    sampler.is_empty() || (sampler.len() == image.len() && sampler.iter().zip(&image).all(is_equal))
}

fn faults(m: &Module, (set, binding): Slot, images: &[Id], samplers: &[Id]) -> Vec<(Id, String)> {
    let mut faults = Vec::new();
    let mut fault = |at, variable, reason| {
        let name = quoted_name(m, variable);
        faults.push((at, format!("{name} cannot become a combined image sampler at {set}:{binding}: {reason}")));
    };
    for &image in images {
        let ty = element_type(m, image).0;
        if m.image_sampled(ty) == 2 || matches!(m.image_dim(ty), Dim::Buffer | Dim::SubpassData) {
            fault(image, image, "an image of its type cannot be sampled");
        }
    }
    for found in uses_of(m, &|root| images.contains(&root) || samplers.contains(&root)) {
        if m.op(found.user) != Op::Load && !matches!(pointers::step(m, found.user), Some(Step::Member | Step::Copy)) {
            fault(found.user, found.root, "its address is handed on here; --legalize-hlsl may mend that");
        } else if m.op(found.user) == Op::Load && m.ty(found.user) != element_type(m, found.root).0 {
            fault(found.user, found.root, "several of its descriptors are loaded at once here");
        }
    }
    for id in m.functions().flat_map(|func| m.instructions(func)) {
        let is_with_own_image = m.op(id) == Op::SampledImage && images.contains(&variable_behind(m, m.image(id)));
        let mut variables = m.args(id).map(|arg| variable_behind(m, arg));
        if let Some(sampler) = variables.find(|variable| samplers.contains(variable) && !is_with_own_image) {
            fault(id, sampler, "it is used here without the image that has its binding");
        } else if is_with_own_image
            && let sampler = variable_behind(m, m.sampler(id))
            && samplers.contains(&sampler)
            && !is_same_element(m, id)
        {
            fault(id, sampler, "its index here may not be the image's; if they are equal, -O may show that");
        }
    }
    faults
}

fn combine(m: &mut Module, image: Id, samplers: &[Id]) {
    let uses = uses_of(m, &|root| root == image);
    retype(m, image);
    let mut combined_loads = IdMap::default();
    for user in uses.into_iter().map(|found| found.user) {
        if m.op(user) == Op::Load {
            let combined = m.duplicate(user, |arg| arg);
            m.set_type(combined, m.pointee(m.pointer(user)));
            m.link_before(user, combined);
            m.rewrite(user, Op::Image, &[combined.into()]);
            combined_loads.insert(user, combined);
        } else {
            retype(m, user);
        }
    }
    m.for_each_editable_instruction(|m, id| {
        if m.op(id) == Op::SampledImage
            && let Some(combined) = combined_loads.get(m.image(id))
            && samplers.contains(&variable_behind(m, m.sampler(id)))
        {
            m.replace(id, combined);
        }
    });
    let is_bypassed = |&id: &Id| {
        let leads_from_sampler = m.op(id) == Op::Load || pointers::step(m, id).is_some();
        combined_loads.contains(id) || (leads_from_sampler && samplers.contains(&pointers::root(m, m.arg(id, 0))))
    };
    let bypassed: Vec<Id> = m.functions().flat_map(|func| m.instructions(func)).filter(is_bypassed).collect();
    remove_unused(m, &bypassed);
}

/// Makes a pointer to an image, or to arrays of them, one to sampled images.
fn retype(m: &mut Module, pointer: Id) {
    let sampled = m.intern(Op::TypeSampledImage, Id::NONE, &[element_type(m, pointer).0.into()]);
    let ty = with_element(m, m.ty(pointer), sampled);
    m.set_type(pointer, ty);
}
