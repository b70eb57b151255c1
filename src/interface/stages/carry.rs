//! Gives a stage what the one before it always writes: a constant, or what another of its inputs holds too.

use rustc_hash::FxHashMap;

use super::ports::{Leaf, Port, Qualifiers, each_lane, lane_bit};
use super::rewrite::{Home, Source, reload};
use super::written::{History, Writes};
use super::{Boundary, Stage};
use crate::grammar::{Decoration, ExecutionModel};
use crate::ir::{FpMode, Id, Scalar};

/// What two lanes must share for one to stand for the other: what is written, its type, the number of the inputs'
/// vertices, and how the output and the input are interpolated.
type Likeness = (History, Id, Option<Id>, [Qualifiers; 2]);

/// Edits only the consumer, whose inputs that are read must match. Returns whether it did.
pub fn carry(producer: &Stage, consumer: &mut Stage, fp: FpMode) -> bool {
    let Ok(boundary) = Boundary::new(producer, consumer) else { return false };
    let mut carrier = Carrier {
        producer,
        consumer,
        fp,
        boundary: &boundary,
        writes: Writes::new(producer),
        firsts: FxHashMap::default(),
    };
    let ports = boundary.inputs.list.iter().filter(|port| port.is_divisible(&consumer.module));
    let carried: Vec<_> = ports.filter_map(|port| Some((port, carrier.sources(port)?))).collect();
    consumer.prepare_for_edits();
    for (port, sources) in &carried {
        port.uses.accesses.iter().for_each(|load| reload(&mut consumer.module, port, load, sources));
    }
    !carried.is_empty()
}

struct Carrier<'a> {
    producer: &'a Stage,
    consumer: &'a Stage,
    fp: FpMode,
    boundary: &'a Boundary,
    writes: Writes<'a>,
    /// The first lane of each likeness that is read.
    firsts: FxHashMap<Likeness, Source>,
}

impl Carrier<'_> {
    /// None if each lane that is read is its own source.
    fn sources(&mut self, port: &Port) -> Option<Vec<Vec<Source>>> {
        let (mut all, mut is_changed) = (Vec::new(), false);
        for leaf in &port.leaves {
            let home = Home { variable: port.variable, path: leaf.path.clone(), ty: leaf.ty };
            let mut source = |lane| {
                if leaf.read & lane_bit(lane) == 0 {
                    return Source::Nowhere;
                }
                let own = Source::Lane(home.clone(), lane);
                let source = self.better_source(port, leaf, lane, &own).unwrap_or(own.clone());
                is_changed |= source != own;
                source
            };
            all.push(each_lane(leaf.all_lanes()).map(&mut source).collect());
        }
        is_changed.then_some(all)
    }

    fn better_source(&mut self, port: &Port, input: &Leaf, lane: u32, own: &Source) -> Option<Source> {
        let (source, output) = self.boundary.outputs.at(input.slot)?;
        if !source.is_divisible(&self.producer.module) {
            return None;
        }
        let history = self.writes.history(source, output, lane)?;
        let constant = self.writes.constant(source, output, lane, &history);
        if let Some(bits) = constant.filter(|&bits| self.arrives_as_it_is(input, bits)) {
            return Some(Source::Constant(bits));
        }
        let vertex_count = port.vertices.map(|array| self.consumer.module.array_length(array));
        let likeness = (history, input.scalar_type, vertex_count, [output.qualifiers, input.qualifiers]);
        Some(self.firsts.entry(likeness).or_insert_with(|| own.clone()).clone())
    }

    /// Interpolating a constant may round it, which only `--fp=strict` minds, and makes a NaN of an infinity.
    fn arrives_as_it_is(&self, input: &Leaf, bits: u64) -> bool {
        let is_copied = self.consumer.model() != ExecutionModel::Fragment
            || [Decoration::Flat, Decoration::PerVertexKHR, Decoration::PerPrimitiveEXT]
                .into_iter()
                .any(|kind| input.qualifiers.has(kind));
        let is_finite = match self.consumer.module.scalar(input.scalar_type) {
            Some(Scalar::Float(16)) => half::f16::from_bits(bits as u16).is_finite(),
            Some(Scalar::Float(32)) => f32::from_bits(bits as u32).is_finite(),
            _ => false,
        };
        is_copied || (is_finite && self.fp != FpMode::Strict)
    }
}
