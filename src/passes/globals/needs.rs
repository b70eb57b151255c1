//! The capabilities and extensions that a module's instructions may need: all that the grammar lists as able to enable
//! one, and those that only the specifications' text ties to it.

use crate::analysis::element_type;
use crate::grammar::{
    Availability, Capability as C, Category, Decoration, Dim, ExecutionMode, ImageFormat, InstructionSpec, Op,
    OperandKind, OperandSpec, RayFlags, Scope, StorageClass, Version,
};
use crate::ir::{Id, IdMap, Module, Section};

const SIXTEEN_BIT_STORAGE: [C; 4] = [
    C::StorageBuffer16BitAccess,
    C::UniformAndStorageBuffer16BitAccess,
    C::StoragePushConstant16,
    C::StorageInputOutput16,
];

pub struct Needs {
    pub capabilities: Vec<C>,
    /// Only for what the module's version lacks.
    pub extensions: Vec<&'static str>,
    version: Version,
}

impl Needs {
    fn none(m: &Module) -> Self {
        Self { capabilities: Vec::new(), extensions: Vec::new(), version: m.header.version }
    }

    pub fn of_declarations(m: &Module) -> Self {
        let mut needs = Self::none(m);
        for section in [Section::Modes, Section::Decorations, Section::Globals] {
            m.section(section).for_each(|id| needs.add_instruction(m, id));
        }
        // AMD's sets have the names of their extensions.
        needs.extensions.extend(m.section(Section::Imports).map(|id| m.imported_set(id).import_name()));
        if SIXTEEN_BIT_STORAGE.iter().any(|&capability| m.has_capability(capability)) {
            needs.add_sixteen_bit_storage(m);
        }
        needs
    }

    pub fn of_code(m: &Module) -> Self {
        let mut needs = Self::none(m);
        let code = m.functions().flat_map(|func| m.instructions(func));
        code.chain(m.late_globals()).for_each(|id| needs.add_instruction(m, id));
        needs
    }

    fn add_instruction(&mut self, m: &Module, id: Id) {
        let Some(spec) = m.op(id).spec() else { return };
        if !is_enabled_by_other_means(m, spec) {
            self.add(&spec.availability);
        }
        self.add_operands(m, id, 0, spec.operands);
        if m.op(id).is_ext_inst()
            && let Some(extended) = m.imported_set(m.ext_import(id)).instruction(m.ext_number(id))
        {
            self.add(&extended.availability);
        }
        if let Some(capability) = unlisted_capability(m, id) {
            self.add_capability(capability);
        }
    }

    /// No enumerant that matters here follows an operand of several words. Recursion follows the grammar.
    fn add_operands(&mut self, m: &Module, id: Id, first: usize, specs: &[OperandSpec]) {
        for (index, spec) in (first..m.operand_count(id)).zip(specs) {
            match (spec.kind, spec.kind.spec().category) {
                (_, Category::ValueEnum) => {
                    if let Some(enumerant) = spec.kind.enumerant(m.lit(id, index)) {
                        self.add(&enumerant.availability);
                        self.add_operands(m, id, index + 1, enumerant.parameters);
                    }
                }
                (_, Category::BitEnum) => self.add_bits(spec.kind, m.lit(id, index)),
                (OperandKind::IdScope, _) => self.add_scope(m.constant_index(m.arg(id, index))),
                _ if matches!(spec.name, "Ray Flags" | "RayFlags") => {
                    let culling = RayFlags::SkipTrianglesKHR.0 | RayFlags::SkipAABBsKHR.0;
                    if m.constant_bits(m.arg(id, index)).is_none_or(|flags| flags as u32 & culling != 0) {
                        self.add_capability(C::RayTraversalPrimitiveCullingKHR);
                    }
                }
                _ => {}
            }
            // Any constant after such a mask may be a scope.
            if matches!(spec.kind, OperandKind::MemoryAccess | OperandKind::ImageOperands)
                && m.has_capability(C::VulkanMemoryModel)
            {
                let later = (index..m.operand_count(id)).filter_map(|at| m.constant_index(m.arg(id, at)));
                later.for_each(|scope| self.add_scope(Some(scope)));
            }
        }
    }

    fn add_bits(&mut self, kind: OperandKind, mask: u32) {
        let bits = (0..u32::BITS - mask.leading_zeros()).map(|bit| mask & 1 << bit);
        bits.filter_map(|bit| kind.enumerant(bit)).for_each(|enumerant| self.add(&enumerant.availability));
    }

    /// Vulkan has these two scopes only with a capability. One that is not a constant may be either.
    fn add_scope(&mut self, scope: Option<u32>) {
        for (wide, capability) in
            [(Scope::Subgroup, C::GroupNonUniform), (Scope::Device, C::VulkanMemoryModelDeviceScope)]
        {
            if scope.is_none_or(|scope| scope == wide.0) {
                self.add_capability(capability);
            }
        }
    }

    fn add_sixteen_bit_storage(&mut self, m: &Module) {
        let (mut has_sixteen_bits, mut is_for_storage_only) = (IdMap::default(), false);
        for id in m.section(Section::Globals) {
            match m.op(id) {
                Op::TypeInt | Op::TypeFloat if m.bit_width(id) == 16 => {
                    has_sixteen_bits.insert(id, ());
                    is_for_storage_only |= m.scalar(id).is_none_or(|scalar| !m.can_compute_with(scalar));
                }
                // Any type may be read through it.
                Op::TypeUntypedPointerKHR => self.capabilities.extend(SIXTEEN_BIT_STORAGE),
                Op::TypePointer if has_sixteen_bits.contains(m.pointee_type(id)) => {
                    self.capabilities.extend(sixteen_bit_capability(m.declared_class(id)));
                }
                Op::Variable
                    if m.declared_class(id) == StorageClass::Uniform && has_sixteen_bits.contains(m.pointee(id)) =>
                {
                    let is_storage = m.is_decorated(element_type(m, id).0, Decoration::BufferBlock);
                    self.add_capability(if is_storage {
                        C::StorageBuffer16BitAccess
                    } else {
                        C::UniformAndStorageBuffer16BitAccess
                    });
                }
                op if op.is_type() && m.args(id).any(|part| has_sixteen_bits.contains(part)) => {
                    has_sixteen_bits.insert(id, ());
                }
                _ => {}
            }
        }
        // One of them must stay to let the type be declared.
        let stays = |capability: &C| m.has_capability(*capability) && self.capabilities.contains(capability);
        if is_for_storage_only && !SIXTEEN_BIT_STORAGE.iter().any(stays) {
            self.capabilities.extend(SIXTEEN_BIT_STORAGE);
        }
    }

    fn add_capability(&mut self, capability: C) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
        }
    }

    fn add(&mut self, availability: &'static Availability) {
        availability.capabilities.iter().for_each(|&capability| self.add_capability(capability));
        for extension in availability.extensions {
            if !availability.is_core_in(self.version) && !self.extensions.contains(extension) {
                self.extensions.push(extension);
            }
        }
    }
}

/// Whether an execution mode or an operand says which is meant of the several capabilities that enable an instruction.
fn is_enabled_by_other_means(m: &Module, spec: &InstructionSpec) -> bool {
    let interlocks = ExecutionMode::PixelInterlockOrderedEXT.0..=ExecutionMode::ShadingRateInterlockUnorderedEXT.0;
    match spec.availability.capabilities {
        [] | [_] => false,
        any if any.contains(&C::GroupNonUniformClustered) => m.has_capability(C::GroupNonUniformArithmetic),
        any if any.contains(&C::FragmentShaderPixelInterlockEXT) => {
            m.execution_modes().any(|mode| interlocks.contains(&m.execution_mode(mode).0))
        }
        _ => false,
    }
}

/// For the Uniform class it depends on the variable.
fn sixteen_bit_capability(class: StorageClass) -> Option<C> {
    use StorageClass as S;
    match class {
        S::Input | S::Output => Some(C::StorageInputOutput16),
        S::PushConstant => Some(C::StoragePushConstant16),
        S::StorageBuffer | S::PhysicalStorageBuffer | S::ShaderRecordBufferKHR => Some(C::StorageBuffer16BitAccess),
        _ => None,
    }
}

/// What an instruction needs because of a width or of an image's type.
fn unlisted_capability(m: &Module, id: Id) -> Option<C> {
    let has_no_format = || {
        let image = m.ty(m.image(id));
        m.image_format(image) == ImageFormat::Unknown && m.image_dim(image) != Dim::SubpassData
    };
    match (m.op(id), m.lit(id, 0)) {
        (Op::TypeInt, 8) => Some(C::Int8),
        (Op::TypeInt, 16) => Some(C::Int16),
        (Op::TypeInt, 64) => Some(C::Int64),
        (Op::TypeFloat, 16) => Some(C::Float16),
        (Op::TypeFloat, 64) => Some(C::Float64),
        // Arrayed, multisampled, and for storage.
        (Op::TypeImage, _) if [3, 4, 5].map(|index| m.lit(id, index)) == [1, 1, 2] => Some(C::ImageMSArray),
        (Op::ImageRead | Op::ImageSparseRead, _) if has_no_format() => Some(C::StorageImageReadWithoutFormat),
        (Op::ImageWrite, _) if has_no_format() => Some(C::StorageImageWriteWithoutFormat),
        _ => None,
    }
}
