//! Instructions that hand work to something outside the shader: the rest of the pipeline, or the ray tracer.

use std::rc::Rc;

use super::decoder::{Decoder, Value};
use super::types::{TypeId, Types};
use crate::binary::Instruction;
use crate::eval::{Operation, Scalar, Shape};
use crate::grammar::{Class, Decoration, Op, StorageClass};
use crate::interpret::memory::Owner;
use crate::interpret::program::{Call, Field, Key, Lanes, Link, Port, Slot, Step, ZERO};
use crate::interpret::random::hash_text;

/// What the operands are called, with spaces between, or `None` if the instruction is no call. A ray query comes
/// before them, and a payload after.
fn operand_names(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::TraceRayKHR | Op::TraceNV => "structure flags mask offset stride miss origin tmin direction tmax",
        Op::TraceRayMotionNV | Op::TraceMotionNV => {
            "structure flags mask offset stride miss origin tmin direction tmax time"
        }
        Op::RayQueryInitializeKHR => "structure flags mask origin tmin direction tmax",
        Op::ExecuteCallableKHR | Op::ExecuteCallableNV => "index",
        Op::ReportIntersectionKHR => "t kind",
        Op::RayQueryGenerateIntersectionKHR => "t",
        Op::EmitStreamVertex | Op::EndStreamPrimitive => "stream",
        Op::EmitMeshTasksEXT => "x y z",
        Op::SetMeshOutputsEXT => "vertices primitives",
        Op::WritePackedPrimitiveIndices4x8NV => "offset indices",
        Op::EmitVertex | Op::EndPrimitive => "",
        Op::IgnoreIntersectionKHR | Op::IgnoreIntersectionNV | Op::TerminateRayKHR | Op::TerminateRayNV => "",
        _ if is_query(op) => "intersection",
        _ => return None,
    })
}

fn is_query(op: Op) -> bool {
    op.class() == Some(Class::Reserved) && op.spec().is_some_and(|spec| spec.name.starts_with("OpRayQuery"))
}

pub fn is_call(op: Op) -> bool {
    operand_names(op).is_some()
}

impl Decoder<'_> {
    pub fn call_out(&mut self, instruction: Instruction<'_>) -> Option<()> {
        let (op, mut ids) = (instruction.op(), instruction.args());
        let query = if is_query(op) { Some(self.value(*ids.split_off_first()?)?) } else { None };
        let is_pure = query.is_some() && instruction.result_id() != 0 && op != Op::RayQueryProceedKHR;
        let mut call =
            Call { op, operands: Vec::new(), baggage: Vec::new(), result: None, scene: ZERO, query: None, is_pure };
        for (name, &id) in operand_names(op)?.split_whitespace().zip(ids) {
            let value = self.value(id)?;
            call.operands.push(self.field(name, value.ty, value.slot));
        }
        if instruction.result_id() != 0 {
            let result = self.result(instruction)?;
            call.result = Some(self.field("result", result.ty, result.slot));
        }
        if let Some(query) = query {
            return self.call_query(call, query);
        }
        match op {
            Op::EmitVertex | Op::EmitStreamVertex => self.emit_vertex(call),
            Op::ReportIntersectionKHR => self.report_intersection(call),
            Op::TraceRayKHR | Op::TraceRayMotionNV | Op::ExecuteCallableKHR => self.call_shader(call, *ids.last()?),
            Op::TraceNV | Op::TraceMotionNV => {
                self.call_shader(call, self.payload_at(StorageClass::RayPayloadKHR, ids)?)
            }
            Op::ExecuteCallableNV => self.call_shader(call, self.payload_at(StorageClass::CallableDataKHR, ids)?),
            Op::IgnoreIntersectionNV | Op::TerminateRayNV => {
                self.emit_call(call).and_then(|()| self.emit(Step::Finish))
            }
            _ => self.emit_call(call),
        }
    }

    fn emit_call(&mut self, mut call: Call) -> Option<()> {
        if call.result.is_some() || call.query.is_some() {
            call.scene = self.scene()?;
        }
        self.charge(32 * call.fields().map(|field| field.leaves.len() as u32).sum::<u32>());
        self.emit(Step::CallOut(Rc::new(call)))
    }

    fn scene(&mut self) -> Option<Slot> {
        if let Some(Port { link: Link::Value(slot), .. }) = self.program.ports.iter().find(|it| it.key == Key::Scene) {
            return Some(*slot);
        }
        let slot = self.allocate(1)?;
        self.program.ports.push(Port::new(Key::Scene, None, Types::WORD, Link::Value(slot)));
        Some(slot)
    }

    fn field(&self, name: &str, ty: TypeId, slot: Slot) -> Field {
        Field { name: name.into(), label: hash_text(name), ty, slot, leaves: self.types.leaves(ty, 0) }
    }

    fn loaded_field(&mut self, name: &str, ty: TypeId, pointer: Slot) -> Option<Field> {
        let slot = self.allocate(self.types[ty].lanes)?;
        let access = self.access(slot, pointer, ty)?;
        self.emit(Step::Load(access));
        Some(self.field(name, ty, slot))
    }

    fn call_query(&mut self, mut call: Call, query: Value) -> Option<()> {
        let (state, is_pure) = (self.loaded_field("query", query.pointee?, query.slot)?, call.is_pure);
        call.query = Some(state.slot);
        self.emit_call(call)?;
        let access = self.access(state.slot, query.slot, state.ty)?;
        if is_pure { Some(()) } else { self.emit(Step::Store(access)) }
    }

    /// The shader that is called reads the payload, and leaves another in its place.
    fn call_shader(&mut self, mut call: Call, payload: u32) -> Option<()> {
        let payload = self.value(payload)?;
        let given = self.loaded_field("payload", payload.pointee?, payload.slot)?;
        let access = self.access(given.slot, payload.slot, given.ty)?;
        call.result = Some(self.field("payload", given.ty, given.slot));
        call.baggage.push(given);
        self.emit_call(call)?;
        self.emit(Step::Store(access))
    }

    fn variables_in(&self, storage: StorageClass) -> impl Iterator<Item = u32> + Clone {
        let declarations = self.globals.module.instructions().take_while(|it| it.op() != Op::Function);
        declarations.filter(move |it| it.op() == Op::Variable && it.arg(0) == storage.0).map(Instruction::result_id)
    }

    /// NVIDIA's instructions name a payload by its location, in their last operand.
    fn payload_at(&self, storage: StorageClass, operands: &[u32]) -> Option<u32> {
        let location = self.globals.number(*operands.last()?)? as u32;
        self.variables_in(storage).find(|&id| self.globals.notes.get(id, Decoration::Location) == Some(location))
    }

    fn report_intersection(&mut self, mut call: Call) -> Option<()> {
        let declared: Vec<u32> = self.variables_in(StorageClass::HitAttributeKHR).collect();
        if let Some(&id) = declared.iter().find(|id| self.listed.contains(id)).or(declared.first()) {
            let attributes = self.value(id)?;
            call.baggage.push(self.loaded_field("attributes", attributes.pointee?, attributes.slot)?);
        }
        self.emit_call(call)
    }

    /// The vertex takes the outputs with it, and they become undefined.
    fn emit_vertex(&mut self, mut call: Call) -> Option<()> {
        let mut emptied = Vec::new();
        for port in self.program.ports.clone().into_iter().filter(|port| port.key.is_output()) {
            let Link::Local(start) = port.link else { continue };
            let address = self.constant(&[Some(self.output_address(start)?)])?;
            let field = self.loaded_field(&port.key.to_string(), port.ty, address)?;
            let is_free = |name: &String| call.fields().all(|other| other.name != *name);
            call.baggage.push(Field { name: port.name.filter(is_free).unwrap_or(field.name), ..field });
            emptied.push(start..start + self.types[port.ty].size as usize);
        }
        self.emit_call(call)?;
        emptied.into_iter().try_for_each(|bytes| self.emit(Step::Forget(bytes)))
    }

    fn output_address(&self, at: usize) -> Option<u64> {
        let mut outputs = self.program.variables.iter().enumerate().filter(|(_, it)| it.is_output);
        let (index, variable) = outputs.find(|(_, it)| (it.start..it.start + it.size).contains(&at))?;
        Some(self.types.addresses.address(Owner::Variable(index))? + (at - variable.start) as u64)
    }

    /// The address is the handle.
    pub fn acceleration_structure_at(&mut self, instruction: Instruction<'_>) -> Option<()> {
        let to = Lanes { slot: self.result(instruction)?.slot, shape: Shape::vector(Scalar::I64, 1) };
        let address = self.lanes(instruction.arg(0))?;
        self.compute(0, Operation::core(Op::Bitcast), to, &[address])
    }
}
