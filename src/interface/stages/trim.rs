//! Removes from a boundary what the later stage does not read.
//!
//! An output that its own stage reads back stays, since other invocations may be the ones to read it. A variable that
//! is read in part gives way, on both sides, to one variable for each leaf that is left, with only the lanes that are.

use super::ports::{Lanes, Leaf, Port, each_lane, lane_bit};
use super::rewrite::{Home, Source, reload, restore};
use super::{Boundary, Stage};
use crate::binary::encode_string;
use crate::grammar::{Decoration, Op};
use crate::ir::{Id, Module, Operand, Operands};

/// The inputs that are read must match. Returns whether the producer and the consumer were edited.
pub fn trim(producer: &mut Stage, consumer: &mut Stage) -> [bool; 2] {
    let Ok(Boundary { outputs, inputs }) = Boundary::new(producer, consumer) else { return [false; 2] };
    producer.prepare_for_edits();
    consumer.prepare_for_edits();
    let edits = [producer.module.edits(), consumer.module.edits()];
    let stays = |input: &Port| input.is_fixed || input.is_read();
    for output in outputs.list.iter().filter(|output| !output.is_fixed) {
        let matched: Vec<Option<(&Port, &Leaf)>> =
            output.leaves.iter().map(|leaf| inputs.at(leaf.slot).filter(|(input, _)| stays(input))).collect();
        let read = |(own, input): (&Leaf, &Option<(&Port, &Leaf)>)| {
            own.read | input.map_or(0, |(port, leaf)| if port.is_fixed { leaf.all_lanes() } else { leaf.read })
        };
        let needed: Vec<Lanes> = output.leaves.iter().zip(&matched).map(read).collect();
        match matched.iter().flatten().next() {
            None if !output.is_read() => remove(&mut producer.module, output),
            Some(&(input, _))
                if is_worth_dividing([output, input], &needed)
                    && are_divisible([producer, consumer], [output, input]) =>
            {
                let read =
                    input.leaves.iter().zip(&needed).map(|(leaf, &lanes)| if leaf.read == 0 { 0 } else { lanes });
                divide(consumer, input, &read.collect::<Vec<_>>());
                divide(producer, output, &needed);
            }
            _ => remove_unneeded_stores(&mut producer.module, output, &needed),
        }
    }
    inputs.list.iter().filter(|input| !stays(input)).for_each(|input| remove(&mut consumer.module, input));
    for m in [&mut producer.module, &mut consumer.module] {
        m.retain_interfaces(|m, _, variable| !m.is_dead(variable));
    }
    [producer.module.edits() != edits[0], consumer.module.edits() != edits[1]]
}

fn is_worth_dividing([output, input]: [&Port; 2], needed: &[Lanes]) -> bool {
    let mut leaves = output.leaves.iter().zip(&input.leaves).zip(needed);
    leaves.any(|((output, input), &lanes)| lanes != output.all_lanes() || input.width != output.width)
}

/// Both must be made of the same slots, so that no third variable is concerned.
fn are_divisible([producer, consumer]: [&Stage; 2], [output, input]: [&Port; 2]) -> bool {
    output.leaves.iter().map(|leaf| leaf.slot).eq(input.leaves.iter().map(|leaf| leaf.slot))
        && output.is_divisible(&producer.module)
        && input.is_divisible(&consumer.module)
}

/// Nothing may use a value that is loaded from it, other than to take parts that nothing uses.
fn remove(m: &mut Module, port: &Port) {
    for access in &port.uses.accesses {
        if m.op(access.id) == Op::Load && !m.is_dead(access.id) {
            let undefined = m.undef(m.ty(access.id));
            m.replace(access.id, undefined);
        }
        m.remove(access.id);
    }
    port.uses.chains.iter().chain([&port.variable]).for_each(|&id| m.remove(id));
}

fn remove_unneeded_stores(m: &mut Module, output: &Port, needed: &[Lanes]) {
    for access in &output.uses.accesses {
        let is_needed = output.leaves.iter().zip(needed).any(|(leaf, lanes)| leaf.lanes_at(&access.path) & lanes != 0);
        if m.op(access.id) == Op::Store && !is_needed {
            m.remove(access.id);
        }
    }
}

/// `kept` has the lanes of each leaf that its new variable is to hold.
fn divide(stage: &mut Stage, port: &Port, kept: &[Lanes]) {
    let sources = |(leaf, &lanes): (&Leaf, &Lanes)| -> Vec<Source> {
        let home = (lanes != 0).then(|| declare(stage, port, leaf, lanes.count_ones()));
        let source = |lane| match &home {
            Some(home) if lanes & lane_bit(lane) != 0 => {
                Source::Lane(home.clone(), (lanes & (lane_bit(lane) - 1)).count_ones())
            }
            _ => Source::Nowhere,
        };
        each_lane(leaf.all_lanes()).map(source).collect()
    };
    let sources: Vec<_> = port.leaves.iter().zip(kept).map(sources).collect();
    let m = &mut stage.module;
    for access in &port.uses.accesses {
        if m.op(access.id) == Op::Load { reload(m, port, access, &sources) } else { restore(m, port, access, &sources) }
    }
    remove(m, port);
}

/// A variable in the place of a leaf, with `width` lanes.
fn declare(stage: &mut Stage, port: &Port, leaf: &Leaf, width: u32) -> Home {
    let m = &mut stage.module;
    let (class, ty) = (m.declared_class(port.variable), m.vector_type(leaf.scalar_type, width));
    let whole =
        port.vertices.map_or(ty, |array| m.intern(Op::TypeArray, Id::NONE, &[ty.into(), m.array_length(array).into()]));
    let pointer = m.pointer_type(class, whole);
    let variable = m.add_to_section(crate::ir::Section::Globals, Op::Variable, pointer, &[Operand::Lit(class.0)]);
    if leaf.path.is_empty() {
        m.copy_decorations(port.variable, variable);
    }
    m.decorate(variable, Decoration::Location, &[leaf.slot.location]);
    if leaf.slot.component != 0 {
        m.decorate(variable, Decoration::Component, &[leaf.slot.component]);
    }
    leaf.qualifiers.iter().for_each(|kind| m.decorate(variable, kind, &[]));
    if !leaf.name.is_empty() {
        let name = encode_string(leaf.name.as_bytes()).map(Operand::Lit);
        m.annotate(Op::Name, &[variable.into()].into_iter().chain(name).collect::<Operands>());
    }
    m.push_operands(stage.entry, &[variable.into()]);
    Home { variable, path: Default::default(), ty }
}
