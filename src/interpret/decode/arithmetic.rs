//! Pure instructions: those that `eval` computes, and those that only move lanes about.

use super::decoder::Decoder;
use super::entries::Entry;
use super::globals::Globals;
use super::types::{Form, Kind};
use crate::binary::Instruction;
use crate::eval::{self, Accuracy, Code, Lanewise, Operand, Operation, Scalar, Shape};
use crate::grammar::{Decoration, ExecutionMode, FPRoundingMode, GlslOp, Op, OpenClOp};
use crate::interpret::execute::Latitude;
use crate::interpret::program::{Lanes, Map, Move, Step, UNDEFINED, ZERO};
use crate::ir::FpMode;

/// What an entry point's float operations may assume unless they are decorated. The optimizer has its own
/// answer to this, and the two are kept apart so that one can catch the other.
pub struct FloatRules {
    pub mode: FpMode,
    defaults: Vec<(Scalar, Latitude)>,
    preserved_widths: Vec<u32>,
}

impl FloatRules {
    pub fn new(globals: &Globals<'_>, entry: &Entry, mode: FpMode) -> Self {
        let default = |operands: &[u32]| {
            let scalar = globals.types.scalar(globals.types.of(*operands.first()?)?)?;
            Some((scalar, Latitude::from_fast_math(globals.number(*operands.get(1)?)? as u32)))
        };
        Self {
            mode,
            defaults: globals.modes(entry, ExecutionMode::FPFastMathDefault).into_iter().filter_map(default).collect(),
            preserved_widths: globals.modes(entry, ExecutionMode::SignedZeroInfNanPreserve).concat(),
        }
    }
}

impl Decoder<'_> {
    /// How far the instruction with this result may stray from IEEE arithmetic on `scalar`.
    pub fn latitude(&self, id: u32, scalar: Scalar) -> Latitude {
        let (rules, notes) = (&self.float_rules, &self.globals.notes);
        let precise = notes.has(id, Decoration::NoContraction);
        let stated = notes.get(id, Decoration::FPFastMathMode).map(Latitude::from_fast_math);
        let default = rules.defaults.iter().find(|(ty, _)| *ty == scalar).map(|(_, latitude)| *latitude);
        let latitude = match (rules.mode, stated.or(default)) {
            (FpMode::Strict, _) => Latitude::NONE,
            (FpMode::Fast, _) if !precise => Latitude::ALL,
            (_, Some(latitude)) => latitude,
            _ if self.globals.is_kernel => Latitude::NONE,
            _ if rules.preserved_widths.contains(&scalar.bits()) => Latitude::ARITHMETIC,
            _ => Latitude::ALL,
        };
        if precise { latitude.without(Latitude::ARITHMETIC) } else { latitude }
    }

    /// Emits an operation as the instruction with result `id` would do it.
    pub fn compute(&mut self, id: u32, operation: Operation, to: Lanes, from: &[Lanes]) -> Option<()> {
        let operand = from.first()?.shape.scalar;
        let mut latitude = self.latitude(id, if operand.is_float() { operand } else { to.shape.scalar });
        latitude = match operation.accuracy(to.shape.scalar) {
            _ if !operand.is_float() => Latitude::NONE,
            // A bitcast promises to keep NaNs and infinities, but its zero may have come with either sign.
            _ if operation.code == Code::Core(Op::Bitcast) => latitude.only(Latitude::ANY_ZERO),
            Accuracy::Approximate if self.float_rules.mode != FpMode::Strict => latitude.with(Latitude::ROUNDING),
            Accuracy::Rounded if operand == to.shape.scalar => latitude,
            _ => latitude.without(Latitude::ARITHMETIC),
        };
        self.compute_with(latitude, operation, to, from)
    }

    pub fn compute_with(&mut self, latitude: Latitude, operation: Operation, to: Lanes, from: &[Lanes]) -> Option<()> {
        self.program.latitude = self.program.latitude.with(latitude);
        self.charge(to.shape.lanes() as u32);
        let shapes: Vec<Shape> = from.iter().map(|operand| operand.shape).collect();
        let Some(function) = Lanewise::new(operation, to.shape, &shapes) else {
            let ones = vec![1; shapes.iter().map(|shape| shape.lanes()).max()?];
            let probe: Vec<_> = shapes.iter().map(|&shape| Operand { shape, lanes: &ones[..shape.lanes()] }).collect();
            eval::evaluate(operation, to.shape, &probe).filter(|_| from.len() <= 3)?;
            return self.emit(Step::Across { code: operation.code, to, from: from.into(), latitude });
        };
        let operand = shapes[0].scalar;
        self.emit(Step::Map(Map {
            function,
            to,
            from: [0, 1, 2, 3].map(|at| from.get(at).map_or(ZERO, |operand| operand.slot)),
            strides: [0, 1, 2, 3].map(|at| shapes.get(at).is_some_and(|shape| shape.lanes() > 1).into()),
            operand,
            alike: shapes.iter().take_while(|shape| shape.scalar == operand).count() as u8,
            absorbing: match operation.code {
                Code::Core(Op::BitwiseAnd | Op::LogicalAnd | Op::IMul) => Some(0),
                Code::Core(Op::BitwiseOr | Op::LogicalOr) => Some(operand.mask()),
                _ => None,
            },
            latitude,
        }))
    }

    pub fn temporary(&mut self, shape: Shape) -> Option<Lanes> {
        Some(Lanes { slot: self.allocate(shape.lanes() as u32)?, shape })
    }

    pub fn operands(&mut self, ids: &[u32]) -> Option<Vec<Lanes>> {
        ids.iter().map(|&id| self.lanes(id)).collect()
    }

    /// The registers of a result, or of each member of a result that is a pair.
    pub fn results(&mut self, instruction: Instruction<'_>) -> Option<Vec<Lanes>> {
        let result = self.result(instruction)?;
        let member = |index| {
            let part = self.types.part(result.ty, index)?;
            Some(Lanes { slot: result.slot + part.first_lane, shape: self.types.shape(part.ty)? })
        };
        self.shaped(result).map(|whole| vec![whole]).or_else(|| Some(vec![member(0)?, member(1)?]))
    }

    fn operation(&mut self, instruction: Instruction<'_>, operation: Operation, operands: &[u32]) -> Option<()> {
        let (id, notes, from) = (instruction.result_id(), &self.globals.notes, self.operands(operands)?);
        let rounding = notes.get(id, Decoration::FPRoundingMode).map(FPRoundingMode);
        let saturated = notes.has(id, Decoration::SaturatedConversion);
        for (to, second) in self.results(instruction)?.into_iter().zip([false, true]) {
            self.compute(id, Operation { second, rounding, saturated, ..operation }, to, &from)?;
        }
        Some(())
    }

    pub fn arithmetic(&mut self, instruction: Instruction<'_>) -> Option<()> {
        let (mut op, operands) = (instruction.op(), instruction.used_ids().collect::<Vec<_>>());
        match op {
            Op::Select => {
                let (to, condition) = (self.result(instruction)?, self.lanes(instruction.arg(0))?);
                let arms = [self.slot(instruction.arg(2))?, self.slot(instruction.arg(1))?];
                let (lanes, stride) = (self.types[to.ty].lanes, (condition.shape.lanes() > 1).into());
                self.charge(lanes);
                return self.emit(Step::Select { to: to.slot, lanes, condition: condition.slot, stride, arms });
            }
            Op::PtrCastToGeneric | Op::GenericCastToPtr | Op::ExpectKHR | Op::ArithmeticFenceEXT => {
                let from = self.slot(instruction.arg(0))?;
                return self.forward(instruction, from);
            }
            Op::ConvertPtrToU | Op::ConvertUToPtr => op = Op::UConvert,
            _ => {}
        }
        let result = self.types.of(instruction.type_id())?;
        if self.types.pointer(result).is_some()
            && self.types.pointer(self.globals.type_of(instruction.arg(0))?).is_none()
        {
            self.program.integer_pointer.get_or_insert(result);
        }
        self.operation(instruction, Operation::core(op), &operands)
    }

    #[rustfmt::skip]
    pub fn extended(&mut self, instruction: Instruction<'_>) -> Option<()> {
        let operation = Operation::extended(instruction.ext_set()?, instruction.arg(1))?;
        let operands = &instruction.args()[2..];
        match operation.code {
            // Inputs are given for each invocation, and are the same all over its pixel.
            Code::Glsl(GlslOp::InterpolateAtCentroid | GlslOp::InterpolateAtSample | GlslOp::InterpolateAtOffset) => {
                self.load(instruction, operands[0])
            }
            Code::Glsl(GlslOp::Modf | GlslOp::Frexp)
            | Code::OpenCl(
                OpenClOp::fract | OpenClOp::frexp | OpenClOp::lgamma_r | OpenClOp::modf | OpenClOp::remquo
                | OpenClOp::sincos,
            ) => self.operation_with_pointer(instruction, operation, operands),
            Code::OpenCl(OpenClOp::prefetch) => Some(()),
            Code::OpenCl(op) if (OpenClOp::vloadn..=OpenClOp::vstorea_halfn_r).contains(&op) => {
                self.vector_access(instruction, op, operands)
            }
            _ => self.operation(instruction, operation, operands),
        }
    }

    fn operation_with_pointer(
        &mut self,
        instruction: Instruction<'_>,
        operation: Operation,
        ids: &[u32],
    ) -> Option<()> {
        let (&pointer, ids) = ids.split_last()?;
        let (pointer, from) = (self.value(pointer)?, self.operands(ids)?);
        let second = self.temporary(self.types.shape(pointer.pointee?)?)?;
        self.operation(instruction, operation, ids)?;
        self.compute(instruction.result_id(), Operation { second: true, ..operation }, second, &from)?;
        let access = self.access(second.slot, pointer.slot, pointer.pointee?)?;
        self.emit(Step::Store(access))
    }

    pub fn composite(&mut self, instruction: Instruction<'_>) -> Option<()> {
        let (op, args) = (instruction.op(), instruction.args());
        if op == Op::Transpose {
            return self.arithmetic(instruction);
        }
        let first = self.value(instruction.arg(0))?;
        if matches!(op, Op::CompositeExtract | Op::CopyObject | Op::CopyLogical) {
            self.forward(instruction, first.slot + self.types.nested_part(first.ty, &args[1..])?.first_lane)?;
            return if op == Op::CopyObject {
                self.set_pointee(instruction.result_id(), first.pointee)
            } else {
                Some(())
            };
        }
        let to = self.result(instruction)?;
        let (lanes, first_lanes) = (self.types[to.ty].lanes, self.types[first.ty].lanes);
        let is_cooperative = matches!(self.types[to.ty].kind, Kind::Sequence { form: Form::Cooperative { .. }, .. });
        match op {
            Op::CompositeConstruct if is_cooperative => self.gather(to.slot, &vec![first.slot; lanes as usize]),
            Op::CompositeConstruct => {
                let (mut moves, mut at) = (Vec::new(), to.slot);
                for &id in args {
                    let part = self.value(id)?;
                    moves.push(Move { to: at, from: part.slot, lanes: self.types[part.ty].lanes });
                    at += self.types[part.ty].lanes;
                }
                self.copy(&moves)
            }
            Op::CompositeConstructReplicateEXT => {
                self.gather(to.slot, &(0..lanes).map(|lane| first.slot + lane % first_lanes).collect::<Vec<_>>())
            }
            Op::CompositeInsert => {
                let whole = Move { to: to.slot, from: self.slot(args[1])?, lanes };
                let at = to.slot + self.types.nested_part(to.ty, &args[2..])?.first_lane;
                self.copy(&[whole, Move { to: at, from: first.slot, lanes: first_lanes }])
            }
            Op::VectorShuffle => {
                let second = self.slot(args[1])?;
                let source = |&pick: &u32| match pick.checked_sub(first_lanes) {
                    _ if pick == u32::MAX => UNDEFINED,
                    Some(lane) => second + lane,
                    None => first.slot + pick,
                };
                self.gather(to.slot, &args[2..].iter().map(source).collect::<Vec<_>>())
            }
            Op::VectorExtractDynamic => {
                let (vector, index) = (self.shaped(first)?, self.slot(args[1])?);
                self.emit(Step::ExtractLane { to: to.slot, vector, index })
            }
            Op::VectorInsertDynamic => {
                self.copy(&[Move { to: to.slot, from: first.slot, lanes }]);
                let (vector, from, index) = (self.shaped(to)?, self.slot(args[1])?, self.slot(args[2])?);
                self.emit(Step::InsertLane { vector, from, index })
            }
            _ => None,
        }
    }
}
