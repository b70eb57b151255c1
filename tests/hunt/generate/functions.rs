//! Functions, their parameters and their calls, and the choice of each simple statement.

use super::memory::Place;
use super::types::{Ty, UINT, WORDS};
use super::values::Value;
use super::{Builder, Stage};

#[derive(Clone, Copy)]
enum Parameter {
    Value(Ty),
    /// To a local.
    Pointer(Ty),
    /// A number below 2 that all the invocations which make the call agree on.
    Uniform,
}

#[derive(Clone)]
pub struct Callee {
    name: String,
    result: Option<Ty>,
    parameters: Vec<Parameter>,
    may_discard: bool,
}

impl Builder {
    pub fn helper(&mut self) {
        let mut parameters: Vec<_> = (0..self.random.u8(..4)).map(|_| Parameter::Value(self.any_type())).collect();
        for parameter in [
            Parameter::Pointer(UINT),
            Parameter::Pointer(UINT),
            Parameter::Pointer(Ty::Record),
            Parameter::Pointer(WORDS),
            Parameter::Uniform,
        ] {
            parameters.extend(self.chance(30).then_some(parameter));
        }
        let (name, result, start) = (self.name("helper"), self.chance(75).then(|| self.any_type()), self.code.len());
        let mut callee = Callee { name, result, parameters, may_discard: false };
        self.function(&callee);
        callee.may_discard =
            self.code[start..].contains("OpKill") || self.callees.iter().any(|earlier| earlier.may_discard);
        self.callees.push(callee);
    }

    pub fn entry_point(&mut self) {
        self.function(&Callee { name: "%main".into(), result: None, parameters: Vec::new(), may_discard: false });
    }

    fn signature(&mut self, callee: &Callee) {
        let result = callee.result.map_or("%void".into(), |ty| self.ty(ty));
        let mut types = Vec::new();
        if self.is_kernel() {
            let block = self.buffer_type();
            types = vec![self.pointer_to("CrossWorkgroup", &block); 2];
        }
        let buffer_count = types.len();
        for &parameter in &callee.parameters {
            types.push(match parameter {
                Parameter::Value(ty) => self.ty(ty),
                Parameter::Pointer(ty) => self.pointer("Function", ty),
                Parameter::Uniform => self.ty(UINT),
            });
        }
        let name = format!("%fn{}", format!("{result}{}", types.concat()).replace('%', "_"));
        let signature = self.global(name, format!("OpTypeFunction {result} {}", types.join(" ")));
        let control = self.pick(&["None", "None", "None", "Inline", "DontInline"]);
        self.line(format!("{} = OpFunction {result} {control} {signature}", callee.name));
        for (index, ty) in types.iter().enumerate() {
            let id = self.emit(ty, "OpFunctionParameter", "");
            match index.checked_sub(buffer_count).map(|index| callee.parameters[index]) {
                None => self.buffers[index] = id,
                Some(Parameter::Value(ty)) => self.values.push(Value { id, ty }),
                Some(Parameter::Uniform) => self.uniform.push(id),
                Some(Parameter::Pointer(ty)) => {
                    // A caller may pass one variable twice, which a shader has to say.
                    if ty == UINT && !self.is_kernel() {
                        self.decorate(&id, "Aliased");
                    }
                    if !self.has_vulkan_model && self.chance(5) {
                        self.decorate(&id, "Volatile");
                    }
                    self.places.push(Place { id, storage: "Function", ty, is_writable: true });
                }
            }
        }
    }

    fn function(&mut self, callee: &Callee) {
        self.values.clear();
        self.uniform.clear();
        self.places.retain(|place| place.storage == "Private");
        self.result = callee.result;
        self.signature(callee);
        let (entry, is_main) = (self.name("entry"), callee.name == "%main");
        self.open(&entry);
        self.line("LOCALS");
        self.invocation();
        (0..self.random.u8(1..5)).for_each(|_| self.read_input());
        if is_main && self.is_graphics() {
            self.outputs().iter().for_each(|output| self.store(output));
        }
        let others: Vec<Ty> = (0..self.random.u8(..4)).map(|_| self.any_type()).collect();
        [UINT, WORDS, Ty::Record].into_iter().chain(others).for_each(|ty| self.filled_local(ty));
        (0..self.random.u8(..3)).for_each(|_| self.simple_statement());
        self.describe_function(&callee.name);
        if is_main && self.stage == Stage::Compute && self.chance(30) {
            self.exchange();
        }
        if is_main && !self.is_kernel() && self.chance(8) {
            self.fill_long_array();
        }
        let (depth, count) = (self.random.u8(..4), if !is_main && self.chance(30) { 0..3 } else { 4..14 });
        self.statements(depth, count);
        if self.block.is_some() {
            self.leave();
        }
        self.line("OpFunctionEnd");
        self.code = self.code.replacen("LOCALS\n", "", 1);
    }

    pub fn simple_statement(&mut self) {
        self.source_line();
        match self.random.u8(..45) {
            0..2 => self.read_input(),
            2..6 => self.write_output(),
            6..16 => self.memory_statement(),
            16..18 => self.collective_statement(),
            18..20 if !self.is_kernel() => self.sample(),
            20 if self.stage == Stage::Compute => self.use_storage_image(),
            21..25 if !self.callees.is_empty() => self.call(),
            25 | 26 => self.formula(),
            27 if !self.is_kernel() && self.chance(50) => self.matrix_chain(),
            28 if !self.is_kernel() => self.copy_records(),
            29 if self.chance(50) => self.load_slot(),
            _ => {
                let ty = self.any_type();
                self.expression(ty);
            }
        }
    }

    fn call(&mut self) {
        let Callee { name, result, parameters, may_discard } = self.pick(&self.callees.clone());
        if may_discard && self.continuing_from.is_some() {
            return;
        }
        let mut words = vec![name];
        words.extend(self.buffers.iter().filter(|_| self.is_kernel()).cloned());
        for parameter in parameters {
            words.push(match parameter {
                Parameter::Value(ty) => self.operand(ty),
                Parameter::Uniform => self.uniform_index(),
                Parameter::Pointer(ty) => self.local_to_pass(ty),
            });
        }
        match result {
            Some(ty) => self.define(ty, "OpFunctionCall", &words.join(" ")),
            None => self.emit("%void", "OpFunctionCall", &words.join(" ")),
        };
    }

    /// One of the function's own, or a temporary as a compiler makes for each argument.
    fn local_to_pass(&mut self, ty: Ty) -> String {
        let is_fit = |place: &&Place| place.storage == "Function" && place.ty == ty && place.is_writable;
        let locals: Vec<String> = self.places.iter().filter(is_fit).map(|place| place.id.clone()).collect();
        if !locals.is_empty() && self.chance(70) {
            return self.pick(&locals);
        }
        let temporary = self.local(ty, "");
        self.store(&temporary);
        temporary.id
    }
}
