//! Runs a fragment shader on rows of a square picture, one quad at a time.

use std::ops::Range;

use super::Settings;
use super::decode::{Kind, Leaf};
use super::execute::{Fault, FaultKind};
use super::interface::{Interface, Resource};
use super::memory::Object;
use super::program::{Key, Stage};
use super::random::{Random, hash_text};
use super::run::{NamedValue, RunSettings, Setup, prepare};
use super::values::Spot;
use crate::binary::Module;
use crate::diagnostic::{Diagnostic, Error};
use crate::eval::Scalar;
use crate::grammar::BuiltIn;

/// A buffer of thousands of numbers is nothing to edit by hand.
const MOST_UNIFORMS: usize = 256;
/// An integer output is shown as an 8-bit channel.
const FULL_CHANNEL: f64 = 255.0;

pub struct Drawing {
    /// Red, green, blue and alpha of each pixel. What is undefined is NaN.
    pub colors: Vec<f32>,
    /// One for each pixel that is discarded, and zero for the others.
    pub discarded: Vec<u8>,
    /// The numbers and vectors of the buffers and the push constants.
    pub uniforms: Vec<NamedValue>,
    /// The first fault. It leaves its quad undefined, or all that follow if the step budget is spent.
    pub diagnostics: Vec<Diagnostic>,
}

/// `size` and the ends of `rows` are even. For `original`, see [`super::run`].
pub fn draw(
    module: &Module<'_>,
    original: Option<&Module<'_>>,
    settings: &RunSettings,
    size: u32,
    rows: Range<u32>,
) -> Result<Drawing, Error> {
    let common = Settings { local_size: Some([4, 1, 1]), groups: None, ..settings.common.clone() };
    let settings = RunSettings { common, ..settings.clone() };
    prepare(module, original, &settings, |setup| draw_rows(setup, &settings, size, rows))
}

fn draw_rows(setup: Setup<'_>, settings: &RunSettings, size: u32, rows: Range<u32>) -> Result<Drawing, Error> {
    let Setup { entry, interface, mut inputs, mut machine, .. } = setup;
    if entry.stage() != Some(Stage::Fragment) {
        return Err(Error::usage(format!("`{}` is not a fragment shader", entry.name)));
    }
    let outputs = interface.resources.iter().filter_map(|resource| match resource.key {
        Key::Output { location, component, index } => Some(((location, component, index), resource)),
        _ => None,
    });
    let (_, color) =
        outputs.min_by_key(|output| output.0).ok_or_else(|| Error::usage("the shader outputs no colour"))?;
    let is_given = |input: &Resource| {
        settings
            .inputs
            .iter()
            .any(|(path, _)| interface.input_named(path).is_ok_and(|(named, _)| named.key == input.key))
    };
    if let Some(facing) = interface.find(&Key::BuiltInInput(BuiltIn::FrontFacing)).filter(|input| !is_given(input)) {
        inputs[facing.objects.clone()].iter_mut().for_each(|input| input.bytes.write(0, Scalar::Bool, Some(1)));
    }
    let varying = interface.resources.iter().filter(|input| input.is_interpolated && !is_given(input));
    let varyings: Vec<Varying> = varying.flat_map(|input| varyings(input, size, settings.common.seed)).collect();

    let pixels = size as usize * rows.len();
    let uniforms = uniforms(interface, &inputs);
    let mut drawing =
        Drawing { colors: vec![f32::NAN; 4 * pixels], discarded: vec![0; pixels], uniforms, diagnostics: Vec::new() };
    let (mut steps_left, mut first_fault) = (settings.common.max_steps, None);
    for (left, top) in rows.clone().step_by(2).flat_map(|top| (0..size).step_by(2).map(move |left| (left, top))) {
        let quad = [(left, top), (left + 1, top), (left, top + 1), (left + 1, top + 1)];
        for (invocation, (x, y)) in quad.into_iter().enumerate() {
            let [u, v] = [x, y].map(|at| (f64::from(at) + 0.5) / f64::from(size));
            varyings.iter().for_each(|varying| varying.set(&mut inputs, invocation, u, v));
        }
        let outcome = machine.run(&inputs, steps_left, None);
        steps_left -= outcome.steps;
        first_fault = first_fault.or(outcome.fault).or(outcome.stray_read);
        match outcome.fault {
            Some(Fault { kind: FaultKind::OutOfSteps, .. }) => break,
            Some(_) => continue,
            None => {}
        }
        for (invocation, (x, y)) in quad.into_iter().enumerate() {
            let pixel = ((y - rows.start) * size + x) as usize;
            let of = |resource: &Resource| &outcome.objects[resource.objects.start + invocation];
            let discarded =
                interface.find(&Key::Discarded).and_then(|flag| channel(interface, of(flag), flag.leaves[0]));
            drawing.discarded[pixel] = discarded.is_some_and(|flag| flag != 0.0).into();
            for (lane, absent) in [0.0, 0.0, 0.0, 1.0].into_iter().enumerate() {
                let value = color.leaves.get(lane).map_or(Some(absent), |&leaf| channel(interface, of(color), leaf));
                drawing.colors[4 * pixel + lane] = value.map_or(f32::NAN, |value| value as f32);
            }
        }
    }
    drawing.diagnostics.extend(first_fault.map(Fault::diagnostic));
    Ok(drawing)
}

fn channel(interface: &Interface<'_>, object: &Object, Leaf { offset, scalar, ty }: Leaf) -> Option<f64> {
    let bits = object.bytes.read(offset, scalar)?;
    Some(match interface.types[ty].kind {
        _ if scalar.is_float() => scalar.real(bits),
        Kind::Number { signed: true, .. } => scalar.signed(bits) as f64 / FULL_CHANNEL,
        _ => bits as f64 / FULL_CHANNEL,
    })
}

fn uniforms(interface: &Interface<'_>, inputs: &[Object]) -> Vec<NamedValue> {
    let buffers = interface.resources.iter().filter(|it| matches!(it.key, Key::Buffer { .. } | Key::PushConstants));
    let mut uniforms = Vec::new();
    for (resource, object) in buffers.flat_map(|resource| resource.objects.clone().map(move |at| (resource, at))) {
        let bytes = &inputs[object].bytes;
        let rows = Spot::whole(resource, resource.object_name(object)).rows(interface.types, bytes);
        for row in rows.into_iter().take(MOST_UNIFORMS - uniforms.len()) {
            uniforms.push(NamedValue { value: row.show(interface.types, bytes), name: row.path });
        }
    }
    uniforms
}

/// One number of an input, which is blended between its values at the picture's corners.
struct Varying {
    first_object: usize,
    leaf: Leaf,
    /// Top left, top right, bottom left, bottom right.
    corners: [f64; 4],
}

fn varyings(input: &Resource, size: u32, seed: u32) -> Vec<Varying> {
    let across = |end: f64| [[0.0, end, 0.0, end], [0.0, 0.0, end, end], [0.5; 4], [1.0; 4]];
    let mut random = Random::new(seed.into(), hash_text(&input.key.to_string()));
    let floats = input.leaves.iter().filter(|leaf| leaf.scalar.is_float());
    let varying = |(lane, &leaf): (usize, &Leaf)| {
        let corners = match input.key {
            Key::BuiltInInput(BuiltIn::FragCoord) => across(size.into())[lane % 4],
            _ if input.leaves.len() == 2 => across(1.0)[lane],
            _ => [(); 4].map(|()| random.between(0.0, 1.0)),
        };
        Varying { first_object: input.objects.start, leaf, corners }
    };
    floats.enumerate().map(varying).collect()
}

impl Varying {
    fn set(&self, inputs: &mut [Object], invocation: usize, u: f64, v: f64) {
        let (Leaf { offset, scalar, .. }, [a, b, c, d]) = (self.leaf, self.corners);
        let (top, bottom) = (a + (b - a) * u, c + (d - c) * u);
        let value = scalar.nearest(top + (bottom - top) * v);
        inputs[self.first_object + invocation].bytes.write(offset, scalar, Some(value));
    }
}
