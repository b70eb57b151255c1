//! Removes the functions, variables, types, constants and imports that no entry point or export needs.

use crate::analysis::element_type;
use crate::diagnostic::Error;
use crate::grammar::{BuiltIn, Decoration, ExecutionModel, LinkageType, Op, StorageClass};
use crate::ir::{Flags, Id, Module, Section, StructPart};
use crate::passes::{Context, Options};

/// Only the functions: it is cheap enough to run before the other passes look at them.
pub fn functions(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    if m.functions().nth(1).is_none() {
        return Ok(());
    }
    let graph = cx.call_graph(m);
    let mut live = vec![false; m.func_limit()];
    let is_import = |func| m.function(func).blocks.is_empty() && !m.has(m.function(func).def, Flags::PINNED);
    let mut pending: Vec<_> = m
        .functions()
        .filter(|&func| if is_import(func) { graph.is_named(func) } else { graph.has_fixed_signature(func) })
        .collect();
    while let Some(func) = pending.pop() {
        if !std::mem::replace(&mut live[func.index()], true) {
            pending.extend(graph.callees(func));
        }
    }
    for func in m.functions().filter(|func| !live[func.index()]).collect::<Vec<_>>() {
        cx.remarks.fired("unused.function", &[m.function(func).def], "nothing calls it");
        m.remove_function(func);
    }
    Ok(())
}

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let mut marks = Marks::of_code(m, cx.options);
    let code = marks.live.clone();
    if m.has_debug_notes() {
        marks.mark_debug_info(m);
    }
    for func in m.functions().filter(|&func| !code[m.function(func).def.index()]).collect::<Vec<_>>() {
        cx.remarks.fired("unused.global", &[m.function(func).def], "nothing calls it");
        m.remove_function(func);
    }
    m.retain_interfaces(|_, _, variable| code[variable.index()]);
    let candidates = m
        .section(Section::Globals)
        .chain(m.section(Section::Imports))
        .chain(m.section(Section::Sources).filter(|&id| m.op(id) == Op::String));
    let subject = |id: Id| if m.op(id) == Op::TypeForwardPointer { m.arg(id, 0) } else { id };
    for id in candidates.filter(|&id| !marks.live[subject(id).index()]).collect::<Vec<_>>() {
        cx.remarks.fired("unused.global", &[id], "nothing uses it");
        m.remove(id);
    }
    Ok(())
}

pub fn interface(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let marks = Marks::of_code(m, cx.options);
    for variable in m.entry_points().flat_map(|entry| m.args(entry)).filter(|variable| !marks.live[variable.index()]) {
        cx.remarks.fired("unused.interface", &[variable], "nothing uses it, so no entry point lists it");
    }
    m.retain_interfaces(|_, _, variable| marks.live[variable.index()]);
    Ok(())
}

struct Marks {
    live: Vec<bool>,
    pending: Vec<Id>,
}

impl Marks {
    /// What is needed, debug information aside.
    fn of_code(m: &Module, options: &Options) -> Self {
        let mut marks = Self { live: vec![false; m.id_limit()], pending: Vec::with_capacity(64) };
        marks.mark_roots(m, options);
        marks.spread(m);
        marks
    }

    #[inline]
    fn need(&mut self, id: Id) {
        if !std::mem::replace(&mut self.live[id.index()], true) {
            self.pending.push(id);
        }
    }

    fn mark_roots(&mut self, m: &Module, options: &Options) {
        for id in m.section(Section::Modes) {
            if m.op(id) == Op::EntryPoint {
                self.need(m.entry_function(id));
                let stage = m.stage(id);
                m.args(id)
                    .skip(1)
                    .filter(|&variable| options.preserve_interface || matters_unused(m, stage, variable))
                    .for_each(|variable| self.need(variable));
            } else {
                self.need(id);
            }
        }
        use Section::*;
        let is_kept = |section, id| match section {
            // The LLVM translator finds these strings by their text, to answer clGetKernelArgInfo.
            Sources => m.op(id) != Op::String || (m.is_kernel() && m.string(id, 0).starts_with("kernel_arg_")),
            // A group, or something else that hangs on no target.
            Decorations => m.is_global(id),
            Globals => is_root(m, options, id),
            _ => m.args(id).next().is_some(),
        };
        for section in [Sources, Decorations, Capabilities, Extensions, Globals] {
            m.section(section).filter(|&id| is_kept(section, id)).for_each(|id| self.need(id));
        }
        let functions = m.functions().map(|func| m.function(func).def).filter(|&id| is_root(m, options, id));
        functions.chain(m.late_globals()).for_each(|id| self.need(id));
    }

    fn spread(&mut self, m: &Module) {
        while let Some(id) = self.pending.pop() {
            self.need_operands(m, id);
            if let Some(func) = m.as_function(id) {
                m.function(func).params.iter().for_each(|&param| self.need_operands(m, param));
                m.instructions(func).for_each(|id| self.need_operands(m, id));
            }
        }
    }

    #[inline(always)]
    fn need_operands(&mut self, m: &Module, id: Id) {
        self.need(m.ty(id));
        for arg in m.args(id) {
            if m.is_global(arg) {
                self.need(arg);
            }
        }
        if m.has(id, Flags::DECORATED) {
            self.need_decoration_operands(m, id);
        }
    }

    fn need_decoration_operands(&mut self, m: &Module, id: Id) {
        for decoration in m.decorations(id) {
            m.args(decoration).skip(1).for_each(|arg| self.need(arg));
        }
    }

    /// Debug information keeps its own strings, types and constants, but no variable or function.
    fn mark_debug_info(&mut self, m: &Module) {
        let live_functions = m.functions().filter(|&func| self.live[m.function(func).def.index()]);
        let blocks = live_functions.flat_map(|func| &m.function(func).blocks);
        let notes = blocks
            .flat_map(|&block| m.body_with_notes(block))
            .filter(|&id| m.has(id, Flags::NOTE) && !m.is_stale_note(id));
        let described = m.section(Section::Globals).filter(|&id| m.debug_op(id).is_some());
        for id in notes.chain(m.markers()).chain(described).collect::<Vec<_>>() {
            // What is marked already has had its operands marked. A marker comes once for each of its locations.
            if std::mem::replace(&mut self.live[id.index()], true) {
                continue;
            }
            for arg in m.args(id).chain([m.ty(id)]) {
                if !self.live[arg.index()]
                    && m.is_global(arg)
                    && !matches!(m.op(arg), Op::Variable | Op::UntypedVariableKHR | Op::Function)
                    && m.debug_op(arg).is_none()
                {
                    self.need(arg);
                }
            }
        }
        self.spread(m);
    }
}

/// Whether a module-level instruction stays though nothing uses it.
pub fn is_root(m: &Module, options: &Options, id: Id) -> bool {
    let op = m.op(id);
    if m.has(id, Flags::OPAQUE | Flags::PINNED) && !m.is_pointer_type(id) {
        return true;
    }
    if !(op.is_type()
        || op.is_constant()
        || matches!(op, Op::Variable | Op::UntypedVariableKHR | Op::Undef | Op::Function))
    {
        return op != Op::TypeForwardPointer && m.debug_op(id).is_none();
    }
    // The host may find it by a decoration that we do not know.
    if m.has(id, Flags::UNKNOWN_DECORATION) && matches!(op, Op::Variable | Op::UntypedVariableKHR | Op::Function) {
        return true;
    }
    m.decorations(id).filter(|&decoration| m.op(decoration) == Op::Decorate).any(|decoration| {
        match m.own_decoration(decoration) {
            Decoration::LinkageAttributes => m.linkage(id) != Some(LinkageType::Import),
            Decoration::BuiltIn => op.is_constant(),
            // The older ray-tracing instructions name their payload by its location.
            Decoration::Location => {
                matches!(m.storage_class(id), Some(StorageClass::RayPayloadKHR | StorageClass::CallableDataKHR))
            }
            Decoration::SpecId => options.preserve_spec_constants,
            Decoration::Binding | Decoration::DescriptorSet => options.preserve_bindings,
            _ => false,
        }
    })
}

/// Whether listing a variable in an interface does something even if no instruction uses it.
fn matters_unused(m: &Module, stage: ExecutionModel, variable: Id) -> bool {
    let is_varying = || !m.is_decorated(variable, Decoration::BuiltIn);
    match m.storage_class(variable) {
        // The next stage may declare an input that needs a matching output.
        Some(StorageClass::Output) => {
            stage != ExecutionModel::Fragment || m.operand_count(variable) > 1 || is_varying()
        }
        // These make a fragment shader run once for each sample, or a geometry shader pass the input on.
        Some(StorageClass::Input) => {
            let built_in = m.decoration_value(variable, Decoration::BuiltIn).map(BuiltIn);
            matches!(built_in, Some(BuiltIn::SampleId | BuiltIn::SamplePosition))
                || [Decoration::Sample, Decoration::PassthroughNV].into_iter().any(|kind| {
                    m.is_decorated(variable, kind)
                        || m.is_part_decorated(element_type(m, variable).0, StructPart::AnyMember, kind)
                })
        }
        // A payload's type and location must match across stages.
        Some(class) => !matches!(
            class,
            StorageClass::Private
                | StorageClass::Workgroup
                | StorageClass::Uniform
                | StorageClass::UniformConstant
                | StorageClass::StorageBuffer
                | StorageClass::PushConstant
                | StorageClass::CrossWorkgroup
        ),
        None => true,
    }
}
