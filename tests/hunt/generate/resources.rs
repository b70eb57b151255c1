//! Buffers, images, and the stage's inputs and outputs. Each is declared when it is first used.
//!
//! In a buffer each invocation has a slot of its own, so there is no race. A graphics shader only reads them.

use super::memory::Place;
use super::types::{FLOAT, Scalar, Ty, UINT};
use super::{Builder, Stage};

const INVOCATIONS: u32 = 8;
const COLOUR: Ty = Ty::Number(Scalar::Float(32), 4);

impl Builder {
    pub fn bind(&mut self, id: &str, storage: &'static str, pointee: &str) {
        self.global_variable(id, storage, pointee, "");
        self.decorate(id, "DescriptorSet 0");
        self.decorate(id, &format!("Binding {}", self.variables.len()));
    }

    pub fn array_of(&mut self, element: &str, length: u32, stride: Option<u32>) -> String {
        let name = format!("{element}_times_{length}{}", if stride.is_some() { "_spaced" } else { "" });
        if let Some(stride) = stride.filter(|_| !self.declared.contains(&name) && !self.is_kernel()) {
            self.decorate(&name, &format!("ArrayStride {stride}"));
        }
        let length = self.uint(length);
        self.global(name, format!("OpTypeArray {element} {length}"))
    }

    /// `members` are each a type and its offset.
    pub fn laid_out(&mut self, name: &str, is_block: bool, members: &[(String, u32)]) -> String {
        if !self.declared.contains(name) && !self.is_kernel() {
            for (index, (_, offset)) in members.iter().enumerate() {
                self.decorations += &format!("OpMemberDecorate {name} {index} Offset {offset}\n");
            }
            if is_block {
                self.decorate(name, "Block");
            }
        }
        self.global(
            name,
            format!("OpTypeStruct {}", members.iter().map(|member| &*member.0).collect::<Vec<_>>().join(" ")),
        )
    }

    /// Slots of 16 words and 16 floats.
    pub fn buffer_type(&mut self) -> String {
        let [words, reals] = [UINT, FLOAT].map(|element| {
            let element = self.ty(element);
            self.array_of(&element, 16, Some(4))
        });
        let slot = self.laid_out("%slot", false, &[(words, 0), (reals, 64)]);
        let slots = self.array_of(&slot, if self.stage == Stage::Compute { INVOCATIONS } else { 1 }, Some(128));
        self.laid_out("%block", true, &[(slots, 0)])
    }

    /// A number that differs between the invocations of a shader.
    pub fn invocation(&mut self) -> String {
        let (name, ty, decoration) = match self.stage {
            Stage::Kernel => return self.uint(0),
            Stage::Compute => ("%invocation", UINT, "BuiltIn LocalInvocationIndex"),
            Stage::Vertex => ("%invocation", UINT, "BuiltIn VertexIndex"),
            Stage::Fragment => ("%position", COLOUR, "BuiltIn FragCoord"),
        };
        let variable = self.stage_variable(name, "Input", ty, decoration);
        let value = self.define(ty, "OpLoad", &variable.id);
        if ty == UINT {
            return value;
        }
        let column = self.define(FLOAT, "OpCompositeExtract", &format!("{value} 0"));
        self.define(UINT, "OpConvertFToU", &column)
    }

    pub fn stage_variable(&mut self, id: &str, storage: &'static str, ty: Ty, decoration: &str) -> Place {
        if !self.declared.contains(id) {
            let pointee = self.ty(ty);
            self.global_variable(id, storage, &pointee, "");
            self.decorate(id, decoration);
            if storage == "Output" && self.stage == Stage::Vertex && self.chance(30) {
                self.decorate(id, "Invariant");
            }
        }
        Place { id: id.into(), storage, ty, is_writable: storage == "Output" }
    }

    /// An index below 2 for an array of descriptors, and whether its users must be decorated NonUniform.
    fn descriptor_index(&mut self, kind: &str) -> (String, bool) {
        if self.chance(20) {
            self.require("ShaderNonUniform");
            self.require(&format!("{kind}ArrayNonUniformIndexing"));
            let index = self.masked(UINT, 1);
            self.decorate(&index, "NonUniform");
            return (index, true);
        }
        self.require(&format!("{kind}ArrayDynamicIndexing"));
        (self.uniform_index(), false)
    }

    /// A value below 2 that all the invocations here agree on.
    pub fn uniform_index(&mut self) -> String {
        let mut constant = self.random.u32(..2);
        constant ^= self.variation.as_mut().map_or(0, |random| random.u32(..2));
        match self.uniform.last().cloned() {
            Some(value) if self.chance(60) => value,
            _ => self.uint(constant),
        }
    }

    fn buffer_element(&mut self, ty: Ty, index: &str) -> Place {
        let (pointee, path) = (self.ty(ty), format!("{} {index}", self.uint(u32::from(ty == FLOAT))));
        self.buffer_part(ty, &pointee, &path)
    }

    /// What `path` selects of this invocation's slot. It has the type `pointee`, which holds numbers of the type `ty`.
    pub fn buffer_part(&mut self, ty: Ty, pointee: &str, path: &str) -> Place {
        let (block, which) = (self.buffer_type(), self.random.usize(..3));
        let mut base = Place { id: String::new(), storage: "StorageBuffer", ty, is_writable: !self.is_graphics() };
        let (mut descriptor, mut is_divergent) = (String::new(), false);
        if self.is_kernel() {
            (base.id, base.storage) = (self.buffers[which % 2].clone(), "CrossWorkgroup");
        } else {
            base.id = ["%first", "%second", "%several"][which].into();
            if !self.declared.contains(&base.id) {
                let pointee = if which == 2 { self.array_of(&block, 2, None) } else { block };
                self.bind(&base.id, "StorageBuffer", &pointee);
                let qualifier = self.pick(&["", "", "", "Aliased", "Aliased", "Restrict", "Coherent", "Volatile"]);
                let has_no_such = self.has_vulkan_model && matches!(qualifier, "Coherent" | "Volatile");
                if !base.is_writable {
                    self.decorate(&base.id, "NonWritable");
                } else if !qualifier.is_empty() && !has_no_such {
                    self.decorate(&base.id, qualifier);
                }
            }
            if which == 2 {
                (descriptor, is_divergent) = self.descriptor_index("StorageBuffer");
            }
        }
        let slot = if self.stage == Stage::Compute { self.invocation() } else { self.uint(0) };
        let indices = format!("{descriptor} {} {slot} {path}", self.uint(0));
        let place = self.chain_to(&base, pointee, &indices);
        if is_divergent {
            self.decorate(&place.id, "NonUniform");
        }
        place
    }

    /// A word or a float, mostly among the first few, so that accesses meet.
    pub fn buffer_place(&mut self, ty: Ty) -> Place {
        let length = self.pick(&[2, 2, 16]);
        let index = self.index(length);
        self.buffer_element(ty, &index)
    }

    /// A word among the first `length`.
    pub fn buffer_word_at(&mut self, length: u8) -> Place {
        let index = self.index(length);
        self.buffer_element(UINT, &index)
    }

    pub fn read_input(&mut self) {
        let ty = self.pick(&[UINT, UINT, FLOAT]);
        let place = if self.is_graphics() && self.chance(30) {
            self.stage_variable("%varying", "Input", COLOUR, "Location 0")
        } else {
            self.buffer_place(ty)
        };
        self.load(&place);
        if !self.is_kernel() && self.chance(10) {
            let special = self.ty(UINT);
            if !self.declared.contains("%special") {
                self.decorate("%special", "SpecId 0");
            }
            let special = self.global("%special", format!("OpSpecConstant {special} 3"));
            self.define(UINT, "OpCopyObject", &special);
        }
    }

    pub fn outputs(&mut self) -> [Place; 2] {
        let floats = if self.stage == Stage::Vertex { "BuiltIn Position" } else { "Location 1" };
        [("%words", UINT.with_lanes(4), "Location 0"), ("%colour", COLOUR, floats)]
            .map(|(id, ty, location)| self.stage_variable(id, "Output", ty, location))
    }

    /// A word or a float that is compared after a run.
    pub fn output_number(&mut self, ty: Ty) -> Place {
        if !self.is_graphics() {
            return self.buffer_place(ty);
        }
        let (output, lane) = (self.outputs()[usize::from(ty == FLOAT)].clone(), self.index(4));
        self.chain(&output, ty, &lane)
    }

    pub fn write_output(&mut self) {
        let ty = self.pick(&[UINT, UINT, FLOAT]);
        let place = if self.is_graphics() && self.chance(25) {
            self.outputs()[usize::from(ty == FLOAT)].clone()
        } else {
            self.output_number(ty)
        };
        self.store(&place);
        if self.chance(15) {
            self.store(&place);
        }
    }

    /// Copies a row of a uniform block to a local, and reads from that. From SPIR-V 1.5 a local has no strides.
    pub fn copy_table(&mut self) {
        let table = self.ty(Ty::Table);
        if !self.declared.contains("%constants") {
            let rows = self.array_of(&table, 2, Some(64));
            let block = self.laid_out("%tables", true, &[(rows, 0)]);
            self.bind("%constants", "Uniform", &block);
        }
        let copy = self.local(if self.version > 3 { super::types::WORDS } else { Ty::Table }, "");
        let early = self.chance(30).then(|| self.within(copy.clone()));
        let constants = Place { id: "%constants".into(), storage: "Uniform", ty: Ty::Table, is_writable: false };
        let indices = format!("{} {}", self.uint(0), self.index(2));
        let row = self.chain(&constants, Ty::Table, &indices);
        let mut value = self.emit(&table, "OpLoad", &row.id);
        if copy.ty != Ty::Table {
            value = self.define(copy.ty, "OpCopyLogical", &value);
        }
        self.line(format!("OpStore {} {value}", copy.id));
        let place = early.unwrap_or_else(|| self.within(copy));
        if place.ty == UINT {
            self.load(&place);
        }
    }

    pub fn sample(&mut self) {
        let float = self.ty(FLOAT);
        let image = self.global("%image", format!("OpTypeImage {float} 2D 0 0 0 1 Unknown"));
        let sampled = self.global("%sampled", "OpTypeSampledImage %image");
        if !self.declared.contains("%textures") {
            let textures = self.array_of(&sampled, 2, None);
            self.bind("%textures", "UniformConstant", &textures);
        }
        let (pointer, (index, is_divergent)) =
            (self.pointer_to("UniformConstant", &sampled), self.descriptor_index("SampledImage"));
        let chain = self.emit(&pointer, "OpAccessChain", &format!("%textures {index}"));
        let mut handles = vec![self.emit(&sampled, "OpLoad", &chain)];
        let (texture, at) = (handles[0].clone(), self.operand(FLOAT.with_lanes(2)));
        match self.random.u8(..4) {
            0 if self.stage == Stage::Fragment => {
                self.define(COLOUR, "OpImageSampleImplicitLod", &format!("{texture} {at}"))
            }
            1 => {
                handles.push(self.emit(&image, "OpImage", &texture));
                let volatile = if self.has_vulkan_model && self.chance(50) { "|VolatileTexel" } else { "" };
                let operands =
                    format!("{} {} Lod{volatile} {}", handles[1], self.masked(UINT.with_lanes(2), 1), self.uint(0));
                self.define(COLOUR, "OpImageFetch", &operands)
            }
            _ => {
                let level = self.literal(FLOAT, "0");
                self.define(COLOUR, "OpImageSampleExplicitLod", &format!("{texture} {at} Lod {level}"))
            }
        };
        for handle in handles.iter().filter(|_| is_divergent) {
            self.decorate(handle, "NonUniform");
        }
        self.expression(FLOAT);
    }

    /// Reads or writes this invocation's texel of a storage image.
    pub fn use_storage_image(&mut self) {
        let (word, texel) = (self.ty(UINT), UINT.with_lanes(4));
        let image = self.global("%storage_image", format!("OpTypeImage {word} 2D 0 0 0 2 Rgba32ui"));
        if !self.declared.contains("%canvas") {
            self.bind("%canvas", "UniformConstant", &image);
        }
        let (handle, position) =
            (self.emit(&image, "OpLoad", "%canvas"), format!("{} {}", self.invocation(), self.uint(0)));
        let at = self.define(UINT.with_lanes(2), "OpCompositeConstruct", &position);
        if self.chance(50) {
            self.define(texel, "OpImageRead", &format!("{handle} {at}"));
        } else {
            let value = self.operand(texel);
            self.line(format!("OpImageWrite {handle} {at} {value}"));
        }
    }
}
