//! Makes inputs from a seed. Each resource draws from its own stream, so its values do not depend on which others
//! the module declares.

use super::decode::Leaf;
use super::interface::{Interface, Resource};
use super::memory::{Bytes, Object};
use super::program::Key;
use super::random::{Random, hash_text};
use crate::eval::Scalar;
use crate::grammar::BuiltIn;

#[derive(Clone, Copy)]
pub enum Style {
    Zero,
    Mixed(Mix),
    /// The nth of a sequence in which every integer takes each 8-bit value, and every float each edge value,
    /// and in time any two neighbours take each pair.
    Sweep(u32),
}

/// Ordinary numbers from two ranges, with a share of special ones among them.
#[derive(Clone, Copy)]
pub struct Mix {
    floats: (f32, f32),
    integers: (i16, i16),
    special: Special,
    percent: u8,
    /// How far a varying moves across a quad, as a share of the range.
    slope: f32,
    /// Buffers that may alias do.
    aliased: bool,
    /// Some resources are all zero, or follow another mix: a count may need to be large where a flag is clear.
    patchwork: bool,
}

#[derive(Clone, Copy)]
enum Special {
    Round,
    /// What the code mentions, or a neighbour, so that comparisons go both ways.
    Constants,
    Edges,
    Bits,
}

const fn mix(floats: (f32, f32), integers: (i16, i16), special: Special, percent: u8, slope: f32) -> Mix {
    Mix { floats, integers, special, percent, slope, aliased: false, patchwork: false }
}

/// Tame ones come first, because a slow module may get no further.
const MIXES: [Mix; 16] = [
    mix((0.05, 1.0), (1, 3), Special::Round, 0, 0.02),
    mix((0.1, 3.0), (0, 8), Special::Round, 0, 0.005),
    mix((-1.0, 1.0), (0, 2), Special::Round, 10, 0.02),
    mix((0.0, 1.0), (4, 16), Special::Constants, 20, 0.0),
    mix((0.02, 0.6), (0, 4), Special::Edges, 5, 0.02),
    Mix { aliased: true, ..mix((-0.5, 1.5), (0, 5), Special::Round, 30, 0.3) },
    mix((0.05, 1.0), (32, 64), Special::Constants, 30, 0.01),
    mix((-4.0, 4.0), (-4, 8), Special::Constants, 70, 0.02),
    mix((0.2, 1.2), (0, 1), Special::Round, 0, 1.0),
    mix((-1.0, 1.0), (0, 3), Special::Round, 100, 0.0),
    mix((-10.0, 30.0), (-30, 100), Special::Edges, 30, 0.001),
    Mix { aliased: true, ..mix((0.05, 1.0), (0, 3), Special::Constants, 10, 0.02) },
    mix((0.0, 1.0), (0, 3), Special::Edges, 100, 0.0),
    mix((-0.2, 1.0), (0, 255), Special::Bits, 10, 0.05),
    mix((0.3, 0.7), (1, 1), Special::Constants, 5, 0.1),
    mix((0.0, 1.0), (0, 3), Special::Bits, 100, 0.0),
];

impl Style {
    pub fn of_trial(trial: u32) -> Self {
        Self::Mixed(Mix { patchwork: trial % 3 == 2, ..MIXES[trial as usize % MIXES.len()] })
    }
}

/// Zeros, subnormals, the ends of the normal range, infinities, and NaNs both quiet and signaling, in both signs.
const FLOAT_EDGES: u32 = 2 * 13;

fn float_edge(scalar: Scalar, index: u32) -> u64 {
    let (least_normal, infinity, one) = (1 << scalar.fraction_bits(), scalar.infinity(), scalar.nearest(1.0));
    let (half, three, nan) = (scalar.nearest(0.5), scalar.nearest(3.0), scalar.quiet_nan());
    let magnitudes: [u64; FLOAT_EDGES as usize / 2] = [
        0,
        1,
        least_normal - 1,
        least_normal,
        half,
        one - 1,
        one,
        one + 1,
        three,
        infinity - 1,
        infinity,
        infinity + 1,
        nan + 1,
    ];
    magnitudes[index as usize / 2] | (u64::from(index % 2) * scalar.sign_bit())
}

pub struct Generator<'g> {
    interface: &'g Interface<'g>,
    constants: &'g [(Scalar, u64)],
    style: Style,
    random: Random,
    /// How many numbers have been drawn.
    drawn: u32,
}

/// `constants` are sorted by type.
pub fn generate(interface: &Interface<'_>, constants: &[(Scalar, u64)], style: Style, seed: u32) -> Vec<Object> {
    let mut generator = Generator { interface, constants, style, random: Random::new(0, 0), drawn: 0 };
    let mut objects = Vec::new();
    for (index, resource) in interface.resources.iter().enumerate() {
        generator.random = Random::new(seed.into(), hash_text(&resource.key.to_string()));
        if let Style::Mixed(Mix { patchwork: true, .. }) = style {
            // A stream apart, so that an image's salt is the same in every style and `run` can repeat it.
            let mut random = Random::new(generator.random.clone().bits(), 0);
            generator.style = match random.below(6) {
                0 => Style::Zero,
                1 => Style::of_trial(random.bits() as u32),
                _ => style,
            };
        }
        let first = objects.len();
        for _ in resource.objects.clone() {
            let salt = generator.random.bits();
            objects.push(Object {
                bytes: generator.contents(resource),
                extent: resource.extent,
                salt,
                ..Object::default()
            });
        }
        let Style::Mixed(mix) = style else { continue };
        if resource.key.is_stage_input() {
            for quad in objects[first..].chunks_mut(4) {
                generator.relate(resource, mix, quad);
            }
        }
        if mix.aliased && resource.alias_group.is_some() && generator.random.below(4) != 0 {
            let earlier = interface.resources[..index].iter().find(|other| other.alias_group == resource.alias_group);
            objects[first].alias = earlier.map(|other| other.objects.start);
        }
    }
    objects
}

/// Puts back most of an earlier input, so that what it reached is explored further.
pub fn cross(interface: &Interface<'_>, fresh: &mut [Object], earlier: &[Object], seed: u32) {
    let mut random = Random::new(seed.into(), 0);
    for resource in interface.resources.iter().filter(|_| random.below(3) != 0) {
        for object in resource.objects.clone() {
            fresh[object].bytes.clone_from(&earlier[object].bytes);
        }
    }
}

impl Generator<'_> {
    fn contents(&mut self, resource: &Resource) -> Bytes {
        let mut bytes = Bytes::zeros(resource.size);
        if resource.key.is_output() {
            bytes.forget(0, resource.size);
        } else if self.interface.types[resource.ty].tail_stride == 1 && matches!(self.style, Style::Mixed(_)) {
            // Bytes that are really something else: most likely words, and either kind.
            let floats = self.random.pick(&[0, 2, 3, 4]).unwrap_or(0);
            for at in (0..resource.size / 4).map(|word| 4 * word) {
                let scalar = if self.random.below(4) < floats { Scalar::F32 } else { Scalar::I32 };
                bytes.write(at, scalar, Some(self.number(scalar)));
            }
        } else {
            for leaf in &resource.leaves {
                let lane = self.interface.address_for(leaf).unwrap_or_else(|| self.number(leaf.scalar));
                bytes.write(leaf.offset, leaf.scalar, Some(lane));
            }
        }
        bytes
    }

    fn number(&mut self, scalar: Scalar) -> u64 {
        self.drawn += 1;
        let lane = match self.style {
            Style::Zero => 0,
            Style::Sweep(n) => {
                let values = if scalar.is_float() { FLOAT_EDGES } else { 1 << scalar.bits().min(8) };
                let index = n.wrapping_add((self.drawn - 1).wrapping_mul(n / values)) % values;
                if scalar.is_float() { float_edge(scalar, index) } else { index as i8 as u64 }
            }
            Style::Mixed(_) if scalar == Scalar::Bool => self.random.bits(),
            Style::Mixed(mix) => {
                let is_special = mix.percent > 0 && self.random.below(100) < mix.percent.into();
                let special = if is_special { self.special(mix.special, scalar) } else { None };
                special.unwrap_or_else(|| self.ordinary(mix, scalar))
            }
        };
        lane & scalar.mask()
    }

    fn ordinary(&mut self, Mix { floats, integers: (low, high), .. }: Mix, scalar: Scalar) -> u64 {
        if scalar.is_float() {
            scalar.nearest(self.random.between(floats.0.into(), floats.1.into()))
        } else {
            (i64::from(low) + i64::from(self.random.below((high - low + 1) as u32))) as u64
        }
    }

    fn special(&mut self, special: Special, scalar: Scalar) -> Option<u64> {
        let random = &mut self.random;
        match special {
            Special::Bits => Some(random.bits()),
            Special::Round if scalar.is_float() => {
                random.pick(&[0.0, 0.0, 1.0, 1.0, -1.0, 0.5, 2.0]).map(|x| scalar.nearest(x))
            }
            Special::Round => Some(0),
            Special::Edges if scalar.is_float() => Some(float_edge(scalar, random.below(FLOAT_EDGES))),
            Special::Edges => {
                let (sign, power) = (scalar.sign_bit(), 1 << random.below(scalar.bits()));
                random.pick(&[
                    0,
                    1,
                    u64::MAX,
                    u64::MAX - 1,
                    sign,
                    sign - 1,
                    sign + 1,
                    power,
                    power - 1,
                    scalar.bits().into(),
                ])
            }
            Special::Constants => {
                let end = |limit: u8| self.constants.partition_point(|(other, _)| (*other as u8) < limit);
                let (_, lane) = random.pick(&self.constants[end(scalar as u8)..end(scalar as u8 + 1)])?;
                Some(match random.pick(&[0, 0, 1, -1])? {
                    step if scalar.is_float() && step != 0 => {
                        scalar.nearest(scalar.real(lane) * (1.0 + 0.1 * step as f64))
                    }
                    step => lane.wrapping_add_signed(step),
                })
            }
        }
    }

    /// Makes four invocations' inputs those of neighbouring pixels of one triangle.
    fn relate(&mut self, resource: &Resource, mix: Mix, quad: &mut [Object]) {
        let is_position = resource.key == Key::BuiltInInput(BuiltIn::FragCoord);
        let reach = f64::from(mix.slope * (mix.floats.1 - mix.floats.0));
        for (axis, &Leaf { offset, scalar, .. }) in resource.leaves.iter().enumerate() {
            let first = quad[0].bytes.read(offset, scalar);
            let (start, slopes) = match axis {
                0 | 1 if is_position => (f64::from(2 * self.random.below(6)) + 0.5, [1.0 - axis as f64, axis as f64]),
                _ => (scalar.real(first.unwrap_or(0)), [(); 2].map(|()| self.random.between(-reach, reach))),
            };
            let varies = resource.is_interpolated && scalar.is_float() && slopes != [0.0; 2];
            for (pixel, object) in quad.iter_mut().enumerate() {
                let value = start + (pixel % 2) as f64 * slopes[0] + (pixel / 2) as f64 * slopes[1];
                object.bytes.write(offset, scalar, if varies { Some(scalar.nearest(value)) } else { first });
            }
        }
    }
}
