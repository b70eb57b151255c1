//! Makes each combined image sampler an image and a sampler, with the same binding: in variables, in arrays and in
//! parameters. They are combined again just before each instruction that samples.

use rustc_hash::FxHashMap;

use super::{inner_operand, layers, retire, variable_like, with_element};
use crate::diagnostic::Error;
use crate::grammar::Op;
use crate::ir::{Flags, Func, Id, IdMap, Ids, Module, Operand, Operands, Section};
use crate::passes::Context;
use crate::passes::blame::errors_at;

const RULE: &str = "descriptors.split-sampler";
const SUFFIXES: [&str; 2] = ["_image", "_sampler"];

/// The image's half and the sampler's, of a type or a value.
type Halves = [Id; 2];

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let mut splitter = Splitter::default();
    let globals: Vec<Id> = m.section(Section::Globals).collect();
    globals.iter().for_each(|&id| splitter.note_type(m, id));
    if splitter.combined_types.is_empty() {
        return Ok(());
    }
    let variables: Vec<Id> =
        globals.into_iter().filter(|&id| m.op(id) == Op::Variable && splitter.is_combined(m, id)).collect();
    for &variable in &variables {
        cx.remarks.fired(RULE, &[variable], "it is now an image and a sampler");
        let types = halves_of_type(m, m.pointee(variable));
        let halves = [0, 1].map(|half| variable_like(m, variable, types[half], SUFFIXES[half]));
        halves.iter().for_each(|&half| m.mark(half, Flags::SHARES_BINDING));
        splitter.values.insert(variable, halves);
    }
    for func in m.functions().collect::<Vec<_>>() {
        splitter.split_parameters(m, cx, func);
    }
    let mut faults = Vec::new();
    m.for_each_editable_instruction(|m, id| {
        if splitter.rewrite(m, id).is_none() {
            let reason = "a combined image sampler cannot be split where it is stored, chosen or returned; \
                --legalize-hlsl may mend that";
            faults.push((id, reason.into()));
        }
    });
    errors_at(m, super::UNSUPPORTED_USE, faults)?;
    splitter.replaced.iter().for_each(|&id| m.remove(id));
    m.all_functions().for_each(|func| m.drop_dead_parameters(func));
    variables.into_iter().for_each(|variable| retire(m, variable, &splitter.values[&variable]));
    splitter.remove_unused_types(m);
    Ok(())
}

#[derive(Default)]
struct Splitter {
    /// Sampled images, and the arrays, pointers and function types that hold them, in order.
    combined_types: Vec<Id>,
    is_combined_type: IdMap<()>,
    values: FxHashMap<Id, Halves>,
    replaced: Vec<Id>,
}

fn halves_of_type(m: &mut Module, ty: Id) -> Halves {
    let combined = layers(m, ty).pop().unwrap_or_default();
    [m.inner_type(combined), m.intern(Op::TypeSampler, Id::NONE, &[])].map(|half| with_element(m, ty, half))
}

impl Splitter {
    fn note_type(&mut self, m: &Module, ty: Id) {
        let may_hold = inner_operand(m, ty).is_some() || m.op(ty) == Op::TypeFunction;
        if m.op(ty) == Op::TypeSampledImage || (may_hold && m.args(ty).any(|part| self.is_combined_type.contains(part)))
        {
            self.is_combined_type.insert(ty, ());
            self.combined_types.push(ty);
        }
    }

    fn is_combined(&self, m: &Module, value: Id) -> bool {
        self.is_combined_type.contains(m.ty(value))
    }

    fn split_parameters(&mut self, m: &mut Module, cx: &mut Context, func: Func) {
        let (def, params) = (m.function(func).def, m.function(func).params.clone());
        if !params.iter().any(|&param| self.is_combined(m, param)) {
            return;
        }
        cx.remarks.fired(RULE, &[def], "it now takes images and samplers");
        let mut types = Ids::new();
        for param in params {
            if !self.is_combined(m, param) {
                types.push(m.ty(param));
                continue;
            }
            let half_types = halves_of_type(m, m.ty(param));
            let halves = [0, 1].map(|half| {
                let new = m.add_parameter_before(param, half_types[half]);
                m.copy_decorations(param, new);
                m.copy_name(param, new, SUFFIXES[half]);
                new
            });
            types.extend(half_types);
            self.values.insert(param, halves);
            self.replaced.push(param);
        }
        let ty = m.function_type(m.ty(def), types);
        m.set_operand(def, 1, ty);
    }

    /// Fails for an instruction that needs the two as one value.
    fn rewrite(&mut self, m: &mut Module, id: Id) -> Option<()> {
        let source = self.values.get(&m.arg(id, 0)).copied();
        let is_step = matches!(
            m.op(id),
            Op::Load | Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject | Op::CompositeExtract
        );
        match source {
            Some(sources) if is_step && self.is_combined(m, id) => self.split_step(m, id, sources),
            Some([image, _]) if m.op(id) == Op::Image => m.replace(id, image),
            _ if m.op(id) == Op::FunctionCall => return self.split_arguments(m, id),
            _ => return self.combine_operands(m, id),
        }
        Some(())
    }

    fn combine_operands(&self, m: &mut Module, user: Id) -> Option<()> {
        let hands_on = matches!(
            m.op(user),
            Op::Store | Op::Phi | Op::Select | Op::ReturnValue | Op::CompositeConstruct | Op::CompositeInsert
        );
        for index in 0..m.operand_count(user) {
            let value = m.arg(user, index);
            let Some(halves) = self.values.get(&value) else { continue };
            if hands_on || m.op(m.ty(value)) != Op::TypeSampledImage {
                return None;
            }
            let combined = m.insert_before(user, Op::SampledImage, m.ty(value), &halves.map(Operand::Id));
            m.copy_value_decorations(value, combined);
            m.set_operand(user, index, combined);
        }
        Some(())
    }

    fn split_step(&mut self, m: &mut Module, id: Id, sources: Halves) {
        let types = halves_of_type(m, m.ty(id));
        let halves = [0, 1].map(|half| {
            let copy = m.duplicate(id, |arg| arg);
            m.set_operand(copy, 0, sources[half]);
            m.set_type(copy, types[half]);
            m.link_before(id, copy);
            copy
        });
        self.values.insert(id, halves);
        self.replaced.push(id);
    }

    fn split_arguments(&self, m: &mut Module, call: Id) -> Option<()> {
        let mut operands = Operands::from_slice(&[m.called_function(call).into()]);
        for argument in m.args(call).skip(1) {
            if self.is_combined(m, argument) {
                operands.extend(self.values.get(&argument)?.map(Operand::Id));
            } else {
                operands.push(argument.into());
            }
        }
        if operands.len() > m.operand_count(call) {
            m.set_operands(call, &operands);
        }
        Some(())
    }

    fn remove_unused_types(&self, m: &mut Module) {
        let functions = m.functions().flat_map(|func| {
            let function = m.function(func);
            m.instructions(func).chain(function.params.iter().copied()).chain([function.def])
        });
        let others = m.section(Section::Globals).filter(|&id| !self.is_combined_type.contains(id));
        let mut used = IdMap::default();
        for id in others.chain(m.late_globals()).chain(functions) {
            m.args(id).chain([m.ty(id)]).for_each(|arg| _ = used.insert(arg, ()));
        }
        for &ty in self.combined_types.iter().rev() {
            if used.contains(ty) {
                m.args(ty).for_each(|part| _ = used.insert(part, ()));
            } else {
                m.remove(ty);
            }
        }
    }
}
