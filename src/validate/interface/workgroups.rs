//! The size of a workgroup.

use crate::grammar::{BuiltIn, ExecutionMode as M};
use crate::validate::prelude::*;

rules! {
    MISSING = "workgroup.size-missing" ["None-10685"],
        "In Vulkan, a stage that runs in workgroups says how large they are.";
    EMPTY = "workgroup.empty", "No dimension of a workgroup is zero.";
    QUADS = "workgroup.quads" ["DerivativeGroupQuadsKHR-10151"],
        "For derivatives in quads, a workgroup's width and height are even.";
    LINEAR = "workgroup.linear" ["DerivativeGroupLinearKHR-10152"],
        "For linear derivatives, a workgroup's size is a multiple of 4.";
    TILE_RATE = "workgroup.tile-rate" ["TileShadingRateQCOM-10692"],
        "A tile shading rate stands in place of a workgroup size.";
}

pub fn check(cx: &Context) {
    let is_size = |it: &&Applied| it.decoration == Decoration::BuiltIn && BuiltIn(it.value()) == BuiltIn::WorkgroupSize;
    let built_in = cx.all_decorations().iter().find(is_size).and_then(|it| cx.def(it.target));
    let constant = built_in.filter(|def| def.op() == Op::ConstantComposite);
    for entry in cx.entry_points().iter().filter(|entry| !cx.is_faulty_at(entry.inst.index())) {
        let modes = [M::LocalSize, M::LocalSizeId].map(|mode| cx.mode(entry.function, mode));
        for inst in modes.into_iter().chain([constant]).flatten().filter(|&inst| !cx.touches_faulty(inst)) {
            let is_overridden = built_in.is_some_and(|it| it.index() != inst.index());
            _ = dimensions(cx, entry.function, inst, is_overridden);
        }
        if cx.is_vulkan() && entry.inst.op() == Op::EntryPoint && entry.stage.intersects(Stages::WORKGROUP) {
            let (has_mode, has_rate) =
                (modes.iter().any(Option::is_some), cx.has_mode(entry.function, M::TileShadingRateQCOM));
            let template = "the {} entry point {id} needs LocalSize, LocalSizeId or a WorkgroupSize built-in";
            verify!(
                cx,
                entry.inst,
                has_mode || has_rate || built_in.is_some(),
                MISSING,
                template,
                entry.model,
                entry.function
            );
            let template = "{id} has TileShadingRateQCOM, so it cannot have LocalSize or LocalSizeId";
            verify!(cx, entry.inst, !(has_mode && has_rate), TILE_RATE, template, entry.function);
        }
    }
}

fn dimensions(cx: &Context, function: u32, inst: Instruction, is_overridden: bool) -> Check {
    let value = |&word: &u32| if inst.op() == Op::ExecutionMode { Some(word.into()) } else { cx.constant(word) };
    let Some([Some(x), Some(y), Some(z)]) = inst.args().last_chunk::<3>().map(|words| words.each_ref().map(value))
    else {
        return Ok(());
    };
    // The WorkgroupSize built-in takes the place of a mode, and an empty one is refused with the other built-ins.
    let is_empty = [x, y, z].contains(&0) && !is_overridden && inst.op() != Op::ConstantComposite;
    require!(cx, inst, !is_empty, EMPTY, "a workgroup of {} x {} x {} has no invocations", x, y, z);
    if !is_overridden && cx.has_mode(function, M::DerivativeGroupQuadsKHR) {
        let template = "{id} takes derivatives in quads, so its workgroup's width and height must be even, not {} x {}";
        require!(cx, inst, x % 2 == 0 && y % 2 == 0, QUADS, template, function, x, y);
    }
    if !is_overridden && cx.has_mode(function, M::DerivativeGroupLinearKHR) {
        let template =
            "{id} takes derivatives in runs of 4, so its workgroup's size must be a multiple of 4, not {} x {} x {}";
        require!(cx, inst, (x % 4) * (y % 4) * (z % 4) % 4 == 0, LINEAR, template, function, x, y, z);
    }
    Ok(())
}
