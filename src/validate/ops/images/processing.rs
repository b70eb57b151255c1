//! Qualcomm's weighted sampling and block matching, whose textures are set aside by decorations.

use rustc_hash::FxHashSet;

use super::access::Access;
use crate::validate::prelude::*;

rules! {
    UNDECORATED = "image.processing-decoration", "A texture or sampler for image processing is decorated for it.";
    MISUSED = "image.processing-use", "A texture decorated for image processing has no other use.";
}

/// The operands that an instruction sets aside, their textures' decoration, and whether their samplers have one.
fn demands(op: Op) -> Option<(&'static [usize], Decoration, bool)> {
    Some(match op {
        Op::ImageSampleWeightedQCOM => (&[2], Decoration::WeightTextureQCOM, false),
        Op::ImageBlockMatchSSDQCOM
        | Op::ImageBlockMatchSADQCOM
        | Op::ImageBlockMatchGatherSSDQCOM
        | Op::ImageBlockMatchGatherSADQCOM => (&[0, 2], Decoration::BlockMatchTextureQCOM, false),
        Op::ImageBlockMatchWindowSSDQCOM | Op::ImageBlockMatchWindowSADQCOM => {
            (&[0, 2], Decoration::BlockMatchTextureQCOM, true)
        }
        _ => return None,
    })
}

pub fn is_processing(op: Op) -> bool {
    demands(op).is_some()
}

/// The values that give a sampled image its texture and its sampler.
fn parts(cx: &Context, id: u32) -> [u32; 2] {
    cx.def_if(id, Op::SampledImage).map_or([id; 2], |combined| [combined.arg(0), combined.arg(1)])
}

pub fn check(cx: &Context, inst: Instruction) -> Check {
    let Some((operands, decoration, marks_samplers)) = demands(inst.op()) else { return Ok(()) };
    for &index in operands {
        let [texture, sampler] = parts(cx, inst.arg(index));
        let combined = cx.def(inst.arg(index)).filter(|_| marks_samplers);
        require_decorated(cx, inst, combined, texture, decoration)?;
        if marks_samplers {
            require_decorated(cx, inst, combined, sampler, Decoration::BlockMatchSamplerQCOM)?;
        }
    }
    Ok(())
}

/// The fault is reported at `combined`, where both halves of a sampled image matter, or else at the load.
fn require_decorated(
    cx: &Context,
    user: Instruction,
    combined: Option<Instruction>,
    id: u32,
    decoration: Decoration,
) -> Check {
    let Some(load) = cx.def_if(id, Op::Load) else {
        let template = "{op} needs an OpLoad of a variable decorated {}, but has {def}";
        return fail!(cx, user, UNDECORATED, template, decoration, id);
    };
    let (variable, here) = (load.pointer(), related(user, "used here"));
    let template = "{def} must be decorated {}, as {} uses it";
    let is_marked = cx.is_decorated(variable, decoration);
    require!(cx, combined.unwrap_or(load), is_marked, UNDECORATED, template, variable, decoration, user.op(), here);
    Ok(())
}

pub fn check_module(cx: &Context) {
    const MARKS: [Decoration; 3] =
        [Decoration::WeightTextureQCOM, Decoration::BlockMatchTextureQCOM, Decoration::BlockMatchSamplerQCOM];
    let marked = cx.all_decorations().iter().filter(|applied| MARKS.contains(&applied.decoration));
    let variables: FxHashSet<_> = marked.map(|applied| applied.target).collect();
    if variables.is_empty() {
        return;
    }
    for inst in cx.module.instructions().filter(|inst| Access::of(inst.op()).is_some()) {
        let mut sources = parts(cx, inst.arg(0)).into_iter().filter_map(|id| cx.def_if(id, Op::Load));
        if let Some(load) = sources.find(|load| variables.contains(&load.pointer())) {
            _ = fail!(
                cx,
                inst,
                MISUSED,
                "{def} is decorated for image processing, so {op} cannot use it",
                load.pointer()
            );
        }
    }
}
