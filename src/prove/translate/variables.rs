//! Variables and parameters, and how they meet the outside.

use super::memory::{Address, Region};
use super::values::{Lane, Number, Object, Target, Value};
use super::walker::{Output, Walker};
use crate::binary::Instruction;
use crate::grammar::{Decoration, FunctionParameterAttribute, Op, StorageClass};
use crate::interpret::decode::{Kind, TypeId};
use crate::interpret::program::Key;
use crate::prove::smt::{TRUE, Term};

/// The alias group of all that a kernel may reach in more than one way. Storage classes are not told apart, since a
/// generic pointer may lead into several.
const KERNEL_MEMORY: u32 = 0;

fn whole(object: Object, pointee: TypeId) -> Target {
    Target { when: TRUE, object, offset: Address::ZERO, pointee }
}

fn pointer_to(target: Target) -> Vec<Lane> {
    vec![Lane::Pointer([target].into())]
}

impl Walker<'_, '_> {
    /// The address of a variable. For one in a function, each call makes a new one.
    pub fn variable(&mut self, variable: Instruction<'_>, ty: TypeId) -> Option<Vec<Lane>> {
        let (id, pointer, globals) = (variable.result_id(), self.types.pointer(ty)?, self.subject.globals);
        let (storage, pointee) = (pointer.storage, pointer.pointee?);
        let port = globals.ports.iter().find(|(owner, _)| *owner == id).map(|(_, port)| port);
        let is_constant = storage == StorageClass::UniformConstant || globals.notes.has(id, Decoration::Constant);
        let is_own = match (storage, port) {
            (StorageClass::Function, _) => true,
            (StorageClass::Input, Some(_)) => true,
            // Between the calls of an exported function, these would keep their values.
            (StorageClass::Private | StorageClass::Output, _) => self.subject.entry.model.is_some(),
            (_, Some(_)) if self.types.descriptors(pointee).0 != pointee => {
                return self.refuse("an array of descriptors is used");
            }
            (_, Some(port)) if self.types.is_handle(port.ty) => true,
            (_, Some(port)) => {
                let alias_group = if globals.is_kernel { Some(KERNEL_MEMORY) } else { port.alias_group };
                return Some(pointer_to(whole(self.resource(&port.key, alias_group, port.ty)?, pointee)));
            }
            _ => is_constant && variable.arg(1) != 0,
        };
        if !is_own {
            return self.refuse("a variable is shared with other invocations, or outlives the call");
        }
        self.own_variables += 1;
        let (region, least_size) = (Region::Own(self.own_variables), self.types[pointee].size);
        let target = whole(Object { region, base: Address::ZERO, least_size, size: None, lead: None }, pointee);
        if variable.arg(1) != 0 {
            let (leaves, initializer) = (self.leaves(pointee)?, self.value(variable.arg(1))?);
            self.write(target, &leaves, &initializer.lanes);
        }
        if storage != StorageClass::Output && port.is_some() {
            for (key, part) in self.stage_ports(id, target)? {
                let (leaves, lanes) = (self.leaves(part.pointee)?, self.input(&key, part.pointee)?);
                self.write(part, &leaves, &lanes);
            }
        }
        Some(pointer_to(target))
    }

    fn resource(&mut self, key: &Key, alias_group: Option<u32>, ty: TypeId) -> Option<Object> {
        let object = self.outside.object(key, alias_group, self.types, ty);
        object.or_else(|| self.refuse("a buffer is said to alias others in one place and not in another"))
    }

    /// The inputs or outputs that a variable holds: itself, or each of its members.
    fn stage_ports(&self, id: u32, variable: Target) -> Option<Vec<(Key, Target)>> {
        let ports = self.subject.globals.ports.iter().filter(|(owner, _)| *owner == id).zip(0..);
        let place = |ty: TypeId, index: u64| {
            let offset = if ty == variable.pointee { 0 } else { self.types.part(variable.pointee, index)?.offset };
            Some(Target { offset: Address::at(offset), pointee: ty, ..variable })
        };
        let parts: Option<Vec<_>> =
            ports.map(|((_, port), index)| Some((port.key.clone(), place(port.ty, index)?))).collect();
        parts.filter(|parts| !parts.is_empty())
    }

    fn input(&mut self, key: &Key, ty: TypeId) -> Option<Vec<Lane>> {
        let start = whole(self.resource(key, None, ty)?, ty);
        self.leaves(ty)?.iter().map(|leaf| self.read(&start, leaf)).collect()
    }

    /// What the entry is called with.
    pub fn arguments(&mut self) -> Option<Vec<Value>> {
        let parameters = self.parameters(self.subject.entry.function)?;
        parameters.into_iter().zip(0..).map(|(parameter, index)| self.argument(parameter, index)).collect()
    }

    fn argument(&mut self, parameter: Instruction<'_>, index: u32) -> Option<Value> {
        self.visit(parameter)?;
        let (id, key, globals) = (parameter.result_id(), Key::Parameter(index), self.subject.globals);
        let ty = self.type_of(id)?;
        let Kind::Pointer(pointer) = self.types[ty].kind else {
            return Some(Value { ty, lanes: self.input(&key, ty)?.into() });
        };
        let is_restricted = globals.notes.has_attribute(id, FunctionParameterAttribute::NoAlias.0)
            || globals.notes.has(id, Decoration::Restrict);
        let may_alias = globals.notes.has(id, Decoration::Aliased) || globals.is_kernel && !is_restricted;
        let object = self.resource(&key, may_alias.then_some(KERNEL_MEMORY), pointer.buffer?)?;
        Some(Value { ty, lanes: pointer_to(whole(object, pointer.pointee?)).into() })
    }

    /// The stage's outputs as they now are, and the function's result.
    pub fn outputs(&mut self, returned: &[Lane]) -> Option<Vec<Output>> {
        let (module, entry) = (self.subject.globals.module, self.subject.entry);
        let mut outputs = Vec::new();
        let mut add = |key: &Key, offset: usize, scalar, number: Number, is_written: Term| {
            outputs.push(Output { key: key.clone(), offset, scalar, number, is_written });
        };
        for (leaf, lane) in self.leaves(self.type_of(entry.function)?)?.iter().zip(returned) {
            let number = lane.number().or_else(|| self.refuse("a pointer is returned"))?;
            add(&Key::Result, leaf.offset, leaf.scalar, number, TRUE);
        }
        let declarations = module.instructions().filter(|it| it.op() == Op::EntryPoint && it.arg(1) == entry.function);
        let listed = declarations.flat_map(Instruction::used_ids).filter_map(|id| module.definition(id));
        self.guard = TRUE;
        for variable in listed.filter(|it| it.op() == Op::Variable && it.arg(0) == StorageClass::Output.0) {
            self.visit(variable)?;
            let value = self.value(variable.result_id())?;
            let [Lane::Pointer(targets)] = &*value.lanes else { return None };
            for (key, part) in self.stage_ports(variable.result_id(), *targets.first()?)? {
                for leaf in self.leaves(part.pointee)? {
                    let address = part.offset.advanced(leaf.offset as u64);
                    let is_written = self.memory.is_written(self.t, part.object.region, address);
                    add(&key, leaf.offset, leaf.scalar, self.read(&part, &leaf)?.number()?, is_written);
                }
            }
        }
        Some(outputs)
    }
}
