//! A random compute shader or kernel, as assembly: its declarations and its functions.

use std::fmt::Write;

use super::control::Join;
use super::values::{Place, Ty, Value};

pub struct Callee {
    pub name: String,
    pub result: Option<Ty>,
    /// Each a value's type, or with `true` a local pointer's pointee.
    pub parameters: Vec<(Ty, bool)>,
}

pub struct Builder {
    pub random: fastrand::Rng,
    pub is_kernel: bool,
    /// Whether constructs have merge instructions, which only a kernel may leave out.
    pub is_structured: bool,
    pub code: String,
    pub decorations: String,
    /// The values that dominate the point being written, oldest first.
    pub values: Vec<Value>,
    pub constants: Vec<Value>,
    pub places: Vec<Place>,
    pub buffers: [String; 2],
    pub callees: Vec<Callee>,
    pub result: Option<Ty>,
    /// The block being written; `None` after a terminator.
    pub block: Option<String>,
    /// The merge blocks and continue targets of the open constructs, outermost first.
    pub joins: Vec<Join>,
    names: u32,
}

pub fn module(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let is_kernel = random.u8(..3) == 0;
    let mut builder = Builder {
        is_structured: !is_kernel || random.u8(..4) == 0,
        random,
        is_kernel,
        code: String::new(),
        decorations: String::new(),
        values: Vec::new(),
        constants: Vec::new(),
        places: Vec::new(),
        buffers: ["%first".into(), "%second".into()],
        callees: Vec::new(),
        result: None,
        block: None,
        joins: Vec::new(),
        names: 0,
    };
    builder.declarations();
    for _ in 0..builder.random.u8(..4) {
        builder.helper();
    }
    builder.function(&Callee { name: "%main".into(), result: None, parameters: Vec::new() });
    builder.finish()
}

impl Builder {
    pub fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("%{stem}{}", self.names)
    }

    pub fn line(&mut self, text: impl AsRef<str>) {
        writeln!(self.code, "{}", text.as_ref()).unwrap();
    }

    pub fn decorate(&mut self, id: &str, decoration: &str) {
        writeln!(self.decorations, "OpDecorate {id} {decoration}").unwrap();
    }

    pub fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    pub fn buffer_storage(&self) -> &'static str {
        if self.is_kernel { "CrossWorkgroup" } else { "StorageBuffer" }
    }

    fn declarations(&mut self) {
        self.line(
            "%void = OpTypeVoid\n%Bool = OpTypeBool\n%Uint = OpTypeInt 32 0\n%Byte = OpTypeInt 8 0\n%Long = OpTypeInt 64 0\n\
             %Float = OpTypeFloat 32\n%Bools = OpTypeVector %Bool 3\n%Uints = OpTypeVector %Uint 3\n\
             %Floats = OpTypeVector %Float 3",
        );
        if !self.is_kernel {
            self.line("%Int = OpTypeInt 32 1");
        }
        for number in 0..32 {
            self.line(format!("%u{number} = OpConstant %Uint {number}"));
        }
        self.line(
            "%Array = OpTypeArray %Uint %u4\n%Record = OpTypeStruct %Uint %Floats %Array %Float\n\
             %words = OpTypeArray %Uint %u16\n%reals = OpTypeArray %Float %u16\n%block = OpTypeStruct %words %reals",
        );
        let buffer = self.buffer_storage();
        for (storage, pointee) in [(buffer, "block"), (buffer, "Uint"), (buffer, "Float"), ("Input", "Uints")] {
            self.line(format!("%{storage}_{pointee} = OpTypePointer {storage} %{pointee}"));
        }
        let storages = if self.is_kernel { &["Function"][..] } else { &["Function", "Private"] };
        for ty in self.types() {
            self.declare_constants(ty);
            for storage in storages {
                self.line(format!("%{storage}_{ty:?} = OpTypePointer {storage} {ty}"));
            }
        }
        self.line("%id = OpVariable %Input_Uints Input");
        if !self.is_kernel {
            self.line("%first = OpVariable %StorageBuffer_block StorageBuffer");
            self.line("%second = OpVariable %StorageBuffer_block StorageBuffer");
            self.line("%special = OpSpecConstant %Uint 3");
            self.constants.push(Value { id: "%special".into(), ty: Ty::Uint });
            for _ in 0..self.random.u8(..4) {
                let ty = self.any_type();
                self.variable("Private", ty, 100);
            }
        }
        self.line("TYPES");
    }

    /// Has an initializer with this chance. Returns whether it does.
    fn variable(&mut self, storage: &'static str, ty: Ty, percent: u8) -> bool {
        let (id, is_initialized) = (self.name("var"), self.chance(percent));
        let initializer = if is_initialized { self.constant(ty) } else { String::new() };
        self.line(format!("{id} = OpVariable %{storage}_{ty:?} {storage} {initializer}"));
        self.places.push(Place { id, storage, ty });
        is_initialized
    }

    fn helper(&mut self) {
        let mut parameters: Vec<_> = (0..self.random.u8(..4)).map(|_| (self.any_type(), false)).collect();
        for pointee in [Ty::Uint, Ty::Uint, Ty::Record] {
            parameters.extend(self.chance(40).then_some((pointee, true)));
        }
        let callee = Callee { name: self.name("helper"), result: self.chance(75).then(|| self.any_type()), parameters };
        self.function(&callee);
        self.callees.push(callee);
    }

    fn signature(&mut self, callee: &Callee) {
        let result = callee.result.map_or("%void".into(), |ty| ty.to_string());
        let type_of =
            |&(ty, is_pointer): &(Ty, bool)| if is_pointer { format!("%Function_{ty:?}") } else { ty.to_string() };
        let buffers = vec!["%CrossWorkgroup_block".to_owned(); if self.is_kernel { 2 } else { 0 }];
        let types: Vec<String> = buffers.iter().cloned().chain(callee.parameters.iter().map(type_of)).collect();
        let signature = format!("%fn{result}{}", types.concat()).replace('%', "_").replacen('_', "%", 1);
        if !self.code.contains(&format!("{signature} =")) {
            let declaration = format!("{signature} = OpTypeFunction {result} {}\nTYPES", types.join(" "));
            self.code = self.code.replacen("TYPES", &declaration, 1);
        }
        let control = self.pick(&["None", "None", "None", "DontInline"]);
        self.line(format!("{} = OpFunction {result} {control} {signature}", callee.name));
        for (index, ty) in types.iter().enumerate() {
            let id = self.name("arg");
            self.line(format!("{id} = OpFunctionParameter {ty}"));
            match index.checked_sub(buffers.len()).map(|index| callee.parameters[index]) {
                None => self.buffers[index] = id,
                Some((ty, false)) => self.values.push(Value { id, ty }),
                Some((ty, true)) => {
                    // A caller may pass one variable twice, which a shader has to say.
                    if ty == Ty::Uint && !self.is_kernel {
                        self.decorate(&id, "Aliased");
                    }
                    self.places.push(Place { id, storage: "Function", ty });
                }
            }
        }
    }

    fn function(&mut self, callee: &Callee) {
        self.values.clear();
        self.places.retain(|place| place.storage == "Private");
        self.result = callee.result;
        self.signature(callee);
        let entry = self.name("entry");
        self.open(&entry);
        let others: Vec<Ty> = (0..self.random.u8(..4)).map(|_| self.any_type()).collect();
        let mut blank = Vec::new();
        for ty in [Ty::Uint, Ty::Record].into_iter().chain(others) {
            if !self.variable("Function", ty, 40) {
                blank.extend(self.places.last().cloned());
            }
        }
        self.line("COUNTERS");
        self.define(Ty::Uints, "OpLoad", "%id");
        for _ in 0..4 {
            self.load_from_buffer();
        }
        for place in blank {
            if self.chance(95) {
                self.store(&place);
            }
        }
        let depth = self.random.u8(1..4);
        self.statements(depth, 4..14);
        if self.block.is_some() {
            self.leave();
        }
        self.line("OpFunctionEnd");
        self.code = self.code.replacen("COUNTERS\n", "", 1);
    }

    fn finish(mut self) -> String {
        self.decorate("%id", "BuiltIn GlobalInvocationId");
        let head = if self.is_kernel {
            "OpCapability Kernel\nOpCapability Addresses\n%std = OpExtInstImport \"OpenCL.std\"\n\
             OpMemoryModel Physical32 OpenCL\nOpEntryPoint Kernel %main \"main\" %id\n"
                .to_owned()
        } else {
            let is_aliased = self.chance(50);
            for (binding, buffer) in ["%first", "%second"].into_iter().enumerate() {
                self.decorate(buffer, "DescriptorSet 0");
                self.decorate(buffer, &format!("Binding {binding}"));
                if is_aliased {
                    self.decorate(buffer, "Aliased");
                }
            }
            let private = self.places.iter().filter(|place| place.storage == "Private");
            format!(
                "OpCapability Shader\n%std = OpExtInstImport \"GLSL.std.450\"\nOpMemoryModel Logical GLSL450\n\
                 OpEntryPoint GLCompute %main \"main\" %id %first %second {}\n\
                 OpExecutionMode %main LocalSize 1 1 1\nOpDecorate %special SpecId 0\nOpDecorate %block Block\n\
                 OpDecorate %words ArrayStride 4\nOpDecorate %reals ArrayStride 4\n\
                 OpMemberDecorate %block 0 Offset 0\nOpMemberDecorate %block 1 Offset 64\n",
                private.map(|place| place.id.as_str()).collect::<Vec<_>>().join(" ")
            )
        };
        format!(
            "OpCapability Int8\nOpCapability Int64\n{head}{}{}",
            self.decorations,
            self.code.replacen("TYPES\n", "", 1)
        )
    }
}
