//! Images. One with texels is memory, of four 32-bit numbers a texel. One without is a smooth function of the
//! image, the sampler and every operand, so that a change to any of them shows and a rounding error stays small.

use super::invocation::Invocation;
use super::world::{FaultKind, World};
use crate::eval::{Lane, Scalar};
use crate::grammar::{Dim, Op};
use crate::interpret::memory::{AddressSpace, Object, Owner};
use crate::interpret::program::{ImageAction, ImageStep, Lanes, Slot};
use crate::interpret::random::Random;

const TEXEL_BYTES: usize = 16;
const LEVELS: u64 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Coordinate,
    Reference,
    Component,
    Bias,
    Lod,
    SlopeX,
    SlopeY,
    Offset,
    Offsets,
    Sample,
    MinLod,
}

impl Invocation {
    #[inline(never)]
    pub(super) fn image(&mut self, step: &ImageStep, world: &mut World<'_, '_>) -> Result<(), FaultKind> {
        let index = self.object(step.image, world);
        let image = index.map(|index| &world.objects[index]);
        let mut result = [None; 4];
        match step.action {
            ImageAction::Write => {
                let (index, position) = index.zip(self.position_in(step, None)).ok_or(FaultKind::StrayWrite)?;
                self.write_texel(step, &mut world.objects[index], position);
                return Ok(());
            }
            ImageAction::TexelPointer => {
                let offset = image.zip(self.position_in(step, None)).map(|(image, at)| texel_offset(image, at));
                let address =
                    |(base, offset): (u64, Option<usize>)| offset.map_or(AddressSpace::STRAY, |at| base + at as u64);
                result[0] = self.get(step.image).zip(offset).map(address);
            }
            ImageAction::Size => {
                result = image.and_then(|image| self.size(step, image)).map_or(result, |size| size.map(Some))
            }
            ImageAction::Property(op) => result[0] = image.map(|_| if op == Op::ImageQueryLevels { LEVELS } else { 2 }),
            ImageAction::Look(op) => {
                let sampler = self.object(step.sampler, world).map(|index| world.objects[index].salt);
                let looked = image.and_then(|image| match image.bytes.len() {
                    0 => self.wave(step, op, image.salt, sampler.or(self.get(step.sampler))?),
                    _ => self.read_texel(step, op, image),
                });
                result = looked.unwrap_or(result);
            }
        }
        for (register, lane) in self.registers[step.value.span()].iter_mut().zip(result) {
            *register = lane.map(|lane| lane & step.value.shape.scalar.mask());
        }
        Ok(())
    }

    pub(super) fn object(&self, handle: Slot, world: &World<'_, '_>) -> Option<usize> {
        match world.addresses.split(self.get(handle)?)? {
            (Owner::Object(index), _) if index < world.objects.len() => Some(index),
            _ => None,
        }
    }

    fn number(&self, lanes: Lanes, lane: usize) -> Option<f64> {
        let (scalar, bits) = (lanes.shape.scalar, self.get(lanes.slot + lane as u32)?);
        Some(if scalar.is_float() { scalar.real(bits) } else { scalar.signed(bits) as f64 }).filter(|x| x.is_finite())
    }

    fn size(&self, step: &ImageStep, image: &Object) -> Option<[u64; 4]> {
        let level =
            step.extras.first().map_or(Some(0), |(_, lod)| self.get(lod.slot)).filter(|&level| level < LEVELS)?;
        let mut size = [0; 4];
        for (axis, &length) in image.extent.iter().enumerate() {
            size[axis] = match u64::from(length) {
                length if axis < step.ty.dimensions().into() => (length >> level).max(1),
                faces if step.ty.dim == Dim::Cube => faces / 6,
                layers => layers,
            };
        }
        Some(size)
    }

    /// The texel that the coordinate names. With an extent, coordinates are normalized and repeat.
    fn position_in(&self, step: &ImageStep, extent: Option<[u32; 3]>) -> Option<[i64; 3]> {
        let mut position = [0; 3];
        let axes = step.ty.dimensions() + u8::from(step.ty.arrayed || step.ty.dim == Dim::Cube);
        for (axis, whole) in position.iter_mut().enumerate().take(axes.min(step.coordinate.shape.rows).into()) {
            let offset = step.extras.iter().find(|(role, lanes)| *role == Role::Offset && axis < lanes.shape.lanes());
            let (at, offset) =
                (self.number(step.coordinate, axis)?, offset.map_or(Some(0.0), |(_, by)| self.number(*by, axis))?);
            *whole = match extent.map(|extent| f64::from(extent[axis].max(1))) {
                Some(length) if axis < step.ty.dimensions().into() => {
                    (libm::floor(at * length + offset) as i64).rem_euclid(length as i64)
                }
                Some(layers) => libm::rint(at).clamp(0.0, layers - 1.0) as i64,
                None => libm::floor(at + offset) as i64,
            };
        }
        Some(position)
    }

    fn write_texel(&self, step: &ImageStep, image: &mut Object, position: [i64; 3]) {
        // A write outside the image has no effect.
        let Some(at) = texel_offset(image, position).filter(|_| !self.discarded) else { return };
        image.written = true;
        let lanes = self.registers[step.value.span()].iter().take(step.ty.channels.into());
        for (channel, lane) in lanes.enumerate() {
            let scalar = step.value.shape.scalar;
            let word =
                lane.map(|lane| if scalar == Scalar::F16 { Scalar::F32.nearest(scalar.real(lane)) } else { lane });
            image.bytes.write(at + 4 * channel, Scalar::I32, word);
        }
    }

    /// The nearest texel, with no filtering and no mipmaps.
    fn read_texel(&self, step: &ImageStep, op: Op, image: &Object) -> Option<[Lane; 4]> {
        let is_normalized = op != Op::ImageFetch && step.coordinate.shape.scalar.is_float();
        let at = texel_offset(image, self.position_in(step, is_normalized.then_some(image.extent))?)?;
        let scalar = step.value.shape.scalar;
        let channel = |channel: usize| match channel < step.ty.channels.into() {
            true if scalar == Scalar::F16 => {
                image.bytes.read(at + 4 * channel, Scalar::F32).map(|x| scalar.nearest(Scalar::F32.real(x)))
            }
            true => image.bytes.read(at + 4 * channel, Scalar::I32),
            false if scalar.is_float() => Some(scalar.nearest((channel == 3).into())),
            false => Some((channel == 3).into()),
        };
        Some(match step.extras.first() {
            _ if op == Op::ImageQueryLod => [Some(0); 4],
            Some(&(Role::Component, which)) => [channel(self.get(which.slot)? as usize % 4); 4],
            Some(&(Role::Reference, reference)) => {
                [Some(scalar.nearest((self.number(reference, 0)? < scalar.real(channel(0)?)).into())); 4]
            }
            _ => [0, 1, 2, 3].map(channel),
        })
    }

    fn wave(&self, step: &ImageStep, op: Op, image: u64, sampler: u64) -> Option<[Lane; 4]> {
        // The phase is linear in each operand, so an offset or a bias of zero is as good as none.
        let mut phase = 0.0;
        for &(role, lanes) in [(Role::Coordinate, step.coordinate)].iter().chain(&step.extras) {
            let mut weights = Random::new(image, role as u64);
            for lane in 0..lanes.shape.lanes() {
                phase += weights.between(1.0, 4.0) * self.number(lanes, lane)?;
            }
        }
        // Half of the images clip, so that exact zeros and ones occur.
        let (mut random, swing) =
            (Random::new(image ^ sampler.rotate_left(1), op.0.into()), [0.45, 0.7][image as usize & 1]);
        let scalar = step.value.shape.scalar;
        Some([(); 4].map(|()| {
            let angle = random.between(0.0, 7.0) + random.between(0.5, 1.5) * phase;
            let level = (0.5 + swing * libm::sin(angle)).clamp(0.0, 1.0);
            Some(if scalar.is_float() { scalar.nearest(level) } else { (level * 7.9) as u64 })
        }))
    }
}

fn texel_offset(image: &Object, position: [i64; 3]) -> Option<usize> {
    let index = position.into_iter().zip(image.extent).rev().try_fold(0, |index, (at, length)| {
        (0..length.into()).contains(&at).then(|| index * length as usize + at as usize)
    })?;
    Some(index * TEXEL_BYTES).filter(|&at| at + TEXEL_BYTES <= image.bytes.len())
}
