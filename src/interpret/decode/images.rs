//! Image instructions.

use super::decoder::Decoder;
use crate::binary::Instruction;
use crate::eval::{Operation, Scalar, Shape};
use crate::grammar::{Dim, ImageOperands, Op};
use crate::interpret::execute::Role;
use crate::interpret::program::{ImageAction, ImageStep, Lanes, ONE, Step, ZERO};

/// An instruction that looks into an image, in terms of the plainest one and its variations.
struct Look {
    plain: Op,
    implicit_lod: bool,
    projected: bool,
    /// What the operand after the coordinate is.
    third: Option<Role>,
}

impl Look {
    fn of(op: Op) -> Option<Self> {
        let name = op.spec()?.name.replace("Sparse", "");
        let kinds = [
            ("OpImageSample", Op::ImageSampleExplicitLod),
            ("OpImageFetch", Op::ImageFetch),
            ("OpImageRead", Op::ImageFetch),
            ("OpImageGather", Op::ImageGather),
            ("OpImageDrefGather", Op::ImageGather),
            ("OpImageQueryLod", Op::ImageQueryLod),
        ];
        let (_, plain) = kinds.into_iter().find(|(start, _)| name.starts_with(start) && op <= Op::ImageSparseRead)?;
        let component = (plain == Op::ImageGather).then_some(Role::Component);
        Some(Self {
            plain,
            implicit_lod: name.ends_with("ImplicitLod") || plain == Op::ImageQueryLod,
            projected: name.contains("Proj"),
            third: if name.contains("Dref") { Some(Role::Reference) } else { component },
        })
    }
}

impl Decoder<'_> {
    pub fn image(&mut self, instruction: Instruction<'_>) -> Option<()> {
        let (op, args) = (instruction.op(), instruction.args());
        let image = self.value(*args.first()?)?;
        match op {
            Op::Image => return self.forward(instruction, image.slot),
            Op::SampledImage => {
                let (to, sampler) = (self.result(instruction)?.slot, self.slot(args[1])?);
                return self.gather(to, &[image.slot, sampler]);
            }
            // Every texel is resident.
            Op::ImageSparseTexelsResident => return self.forward(instruction, ONE),
            _ => {}
        }
        let ty = self.types.image_type(image.pointee.unwrap_or(image.ty))?;
        let values = if op == Op::ImageWrite { vec![self.lanes(args[2])?] } else { self.results(instruction)? };
        if let [residency, _] = values[..] {
            self.gather(residency.slot, &[ZERO]);
        }
        let mut step = ImageStep {
            action: ImageAction::Size,
            ty,
            image: image.slot,
            sampler: if self.types[image.ty].lanes == 2 { image.slot + 1 } else { ZERO },
            value: *values.last().filter(|value| value.shape.scalar.bits() <= 32 || op != Op::ImageWrite)?,
            coordinate: Lanes { slot: ZERO, shape: Shape::vector(Scalar::I32, 0) },
            extras: Vec::new(),
        };
        match op {
            Op::ImageQuerySize => {}
            Op::ImageQuerySizeLod => step.extras.push((Role::Lod, self.lanes(args[1])?)),
            Op::ImageQueryLevels | Op::ImageQuerySamples | Op::ImageQueryFormat | Op::ImageQueryOrder => {
                step.action = ImageAction::Property(op);
            }
            Op::ImageWrite | Op::ImageTexelPointer => {
                step.action = if op == Op::ImageWrite { ImageAction::Write } else { ImageAction::TexelPointer };
                step.coordinate = self.lanes(args[1])?;
            }
            _ => self.look(&mut step, Look::of(op)?, instruction)?,
        }
        self.emit(Step::Image(Box::new(step)))
    }

    fn look(&mut self, step: &mut ImageStep, look: Look, instruction: Instruction<'_>) -> Option<()> {
        let (given, mut rest) = (self.lanes(instruction.arg(1))?, &instruction.args()[2..]);
        if let Some(role) = look.third {
            step.extras.push((role, self.lanes(*rest.split_off_first()?)?));
        }
        if let Some((&mask, ids)) = rest.split_first() {
            self.image_operands(step, mask, ids)?;
        }
        // A coordinate may have more lanes than the image has dimensions.
        let leading = |lanes: Lanes, rows: u8| Lanes {
            shape: Shape { rows: rows.min(lanes.shape.rows), ..lanes.shape },
            ..lanes
        };
        let dimensions = step.ty.dimensions() + u8::from(step.ty.dim == Dim::Cube);
        step.action = ImageAction::Look(look.plain);
        step.coordinate = leading(given, dimensions + u8::from(step.ty.arrayed));
        if look.projected {
            let divisor = leading(Lanes { slot: given.slot + u32::from(dimensions), ..given }, 1);
            (dimensions < given.shape.rows).then_some(())?;
            let reference = step.extras.first_mut().filter(|(role, _)| *role == Role::Reference);
            for lanes in [&mut step.coordinate].into_iter().chain(reference.map(|(_, lanes)| lanes)) {
                let quotient = self.temporary(lanes.shape)?;
                self.compute(instruction.result_id(), Operation::core(Op::FDiv), quotient, &[*lanes, divisor])?;
                *lanes = quotient;
            }
        }
        if look.implicit_lod {
            let position = leading(step.coordinate, dimensions);
            for (role, direction) in [(Role::SlopeX, Op::DPdxCoarse), (Role::SlopeY, Op::DPdyCoarse)] {
                let slope = self.temporary(position.shape)?;
                self.slope(direction, slope, position)?;
                step.extras.push((role, slope));
            }
        }
        Some(())
    }

    fn image_operands(&mut self, step: &mut ImageStep, mask: u32, mut ids: &[u32]) -> Option<()> {
        for bit in (0..32).map(|shift| mask & 1 << shift).filter(|&bit| bit != 0) {
            let roles: &[Role] = match ImageOperands(bit) {
                ImageOperands::Bias => &[Role::Bias],
                ImageOperands::Lod => &[Role::Lod],
                ImageOperands::Grad => &[Role::SlopeX, Role::SlopeY],
                ImageOperands::ConstOffset | ImageOperands::Offset => &[Role::Offset],
                ImageOperands::ConstOffsets | ImageOperands::Offsets => &[Role::Offsets],
                ImageOperands::Sample => &[Role::Sample],
                ImageOperands::MinLod => &[Role::MinLod],
                ImageOperands::MakeTexelAvailable | ImageOperands::MakeTexelVisible => {
                    ids.split_off_first().map(|_| &[])?
                }
                _ => &[],
            };
            for &role in roles {
                let value = self.value(*ids.split_off_first()?)?;
                let scalar = self.types.leaves(value.ty, 0).first()?.scalar;
                let shape = Shape::vector(scalar, self.types[value.ty].lanes.try_into().ok()?);
                step.extras.push((role, Lanes { slot: value.slot, shape }));
            }
        }
        Some(())
    }
}
