//! Each type's shape, worked out once so that no check walks a type to learn it.

use super::Context;
use crate::binary::{Instruction, Module};
use crate::grammar::{FPEncoding, Op, StorageClass};

/// Types are equal when their ids are.
#[derive(Clone, Copy)]
pub struct Type<'m> {
    pub id: u32,
    pub op: Op,
    /// The declaration's operands: a struct's members, an image's parameters.
    pub args: &'m [u32],
    /// A vector's component, a matrix's column, an array's or tensor's element, a pointer's pointee, an image's
    /// sampled type or a sampled image's image; otherwise zero.
    pub element: u32,
    /// One for a scalar; the components, columns, elements or members of a composite; zero where not known.
    pub count: u32,
    /// The scalar that a scalar, vector, matrix or cooperative matrix is made of; otherwise zero.
    pub scalar: u32,
    /// The opcode, width, signedness and encoding of `scalar`. A Boolean's width is one.
    pub scalar_op: Op,
    pub width: u32,
    pub signed: bool,
    pub encoding: Option<FPEncoding>,
    /// A pointer's storage class.
    pub storage: StorageClass,
    pub contents: Contents,
    /// What is left when every level of array is taken off: the type itself, if it is no array.
    pub innermost: u32,
    /// How deeply structs nest in it.
    pub struct_depth: u32,
    /// The width of the widest number or pointer in it.
    pub widest: u32,
}

bitflags::bitflags! {
    /// What a type is or holds, at any depth short of a pointer.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Contents: u32 {
        const BOOL = 1;
        const INT8 = 1 << 1;
        const INT16 = 1 << 2;
        const INT32 = 1 << 3;
        const INT64 = 1 << 4;
        /// IEEE half precision only.
        const FLOAT16 = 1 << 5;
        const FLOAT32 = 1 << 6;
        const FLOAT64 = 1 << 7;
        const BFLOAT16 = 1 << 8;
        const FLOAT8 = 1 << 9;
        /// An integer or float of none of the widths above.
        const OTHER_NUMBER = 1 << 10;
        const RUNTIME_ARRAY = 1 << 11;
        const MATRIX = 1 << 12;
        const COOPERATIVE_MATRIX = 1 << 13;
        const VECTOR_ID = 1 << 14;
        /// An image, a sampler or a sampled image.
        const IMAGE_OR_SAMPLER = 1 << 15;
        /// A buffer descriptor or an acceleration structure.
        const OTHER_DESCRIPTOR = 1 << 16;
        const PHYSICAL_BUFFER_POINTER = 1 << 17;
        const OTHER_POINTER = 1 << 18;
        const UNTYPED_POINTER = 1 << 19;
        const LONG_VECTOR = 1 << 20;
        /// A vector whose length is a specialization constant.
        const UNSIZED_VECTOR = 1 << 21;
        /// What a descriptor heap can hold.
        const DESCRIPTOR = 1 << 22;
        /// A type that has no null value.
        const NO_NULL = 1 << 23;
        const WORKGROUP_POINTER = 1 << 24;
        /// A pointer to storage that variable pointers do not cover.
        const FIXED_POINTER = 1 << 25;
        const SAMPLED_IMAGE = 1 << 26;
        /// A float of four or six bits.
        const SUB_BYTE_FLOAT = 1 << 27;
    }
}

const NO_TYPE: Type = Type {
    id: 0,
    op: Op::Nop,
    args: &[],
    element: 0,
    count: 0,
    scalar: 0,
    scalar_op: Op::Nop,
    width: 0,
    signed: false,
    encoding: None,
    storage: StorageClass(u32::MAX),
    contents: Contents::empty(),
    innermost: 0,
    struct_depth: 0,
    widest: 0,
};

impl PartialEq for Type<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Type<'_> {
    /// Whether this stands for the type of something that has none.
    pub fn is_none(&self) -> bool {
        self.id == 0
    }

    /// One of `args`, or zero past their end.
    pub fn arg(&self, index: usize) -> u32 {
        self.args.get(index).copied().unwrap_or(0)
    }

    /// Whether it holds any of these.
    pub fn contains(&self, contents: Contents) -> bool {
        self.contents.intersects(contents)
    }

    pub fn is_void(&self) -> bool {
        self.op == Op::TypeVoid
    }

    pub fn is_bool(&self) -> bool {
        self.op == Op::TypeBool
    }

    pub fn is_int(&self) -> bool {
        self.op == Op::TypeInt
    }

    pub fn is_int_of(&self, width: u32) -> bool {
        self.is_int() && self.width == width
    }

    pub fn is_float(&self) -> bool {
        self.op == Op::TypeFloat
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self.op, Op::TypeBool | Op::TypeInt | Op::TypeFloat)
    }

    /// Whether its length is a literal or, as with cooperative vectors, an id.
    pub fn is_vector(&self) -> bool {
        matches!(self.op, Op::TypeVector | Op::TypeVectorIdEXT)
    }

    /// Whether it is a scalar with this opcode, or a vector of them.
    pub fn is_scalar_or_vector_of(&self, scalar_op: Op) -> bool {
        self.scalar_op == scalar_op && (self.op == scalar_op || self.is_vector())
    }

    pub fn is_cooperative_matrix(&self) -> bool {
        matches!(self.op, Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV)
    }

    /// Whether sized or not.
    pub fn is_array(&self) -> bool {
        matches!(self.op, Op::TypeArray | Op::TypeRuntimeArray)
    }

    pub fn is_struct(&self) -> bool {
        self.op == Op::TypeStruct
    }

    /// Whether a descriptor heap can hold it.
    pub fn is_descriptor(&self) -> bool {
        self.contains(Contents::DESCRIPTOR) && !self.is_array() && !self.is_struct()
    }

    /// A struct's members, or an array's element.
    pub fn parts(&self) -> &[u32] {
        if self.is_struct() { self.args } else { &self.args[..usize::from(self.is_array())] }
    }

    /// Whether typed or not.
    pub fn is_pointer(&self) -> bool {
        matches!(self.op, Op::TypePointer | Op::TypeUntypedPointerKHR)
    }
}

pub struct Types<'m> {
    /// `NO_TYPE`, then the module's types in order.
    all: Vec<Type<'m>>,
    /// For each instruction, the places in `all` of the type that it declares and of its result type.
    slots: Vec<[u32; 2]>,
}

impl<'m> Types<'m> {
    pub fn new(instructions: usize) -> Self {
        let mut all = Vec::with_capacity(instructions.min(128) / 2 + 1);
        all.push(NO_TYPE);
        Self { all, slots: vec![[0; 2]; instructions] }
    }

    #[inline(always)]
    pub fn visit_value(&mut self, module: &Module, inst: Instruction) {
        self.slots[inst.index()][1] = self.slot(module, inst.type_id(), 0);
    }

    #[inline(never)]
    pub fn declare(&mut self, module: &'m Module, inst: Instruction<'m>) {
        let ty = self.describe(module, inst);
        self.slots[inst.index()][0] = self.all.len() as u32;
        self.all.push(ty);
    }

    #[inline]
    fn slot(&self, module: &Module, id: u32, which: usize) -> u32 {
        module.definition_index(id).map_or(0, |index| self.slots[index][which])
    }

    fn describe(&self, module: &'m Module, inst: Instruction<'m>) -> Type<'m> {
        let (id, op, args) = (inst.result_id(), inst.op(), inst.args());
        let plain = Type { id, op, args, innermost: id, ..NO_TYPE };
        let scalar =
            Type { count: 1, scalar: id, scalar_op: op, width: inst.bit_width(), widest: inst.bit_width(), ..plain };
        let earlier = |id| &self.all[self.slot(module, id, 0) as usize];
        let contents_of = |id| match earlier(id) {
            // Only a pointer may be named before it is declared.
            none if none.is_none() => match module.definition(id) {
                Some(later) if later.op() == Op::TypePointer => pointer_contents(later.arg(0)),
                _ => none.contents,
            },
            ty => ty.contents,
        };
        let length =
            || integer_constant(module, inst.array_length()).map_or(0, |n| u32::try_from(n).unwrap_or(u32::MAX));
        let holding = |own| {
            let element = inst.inner_type();
            Type { element, contents: contents_of(element) | own, widest: earlier(element).widest, ..plain }
        };
        let array = |count, own| {
            let Type { innermost, struct_depth, .. } = *earlier(inst.inner_type());
            Type { count, innermost, struct_depth, ..holding(own) }
        };
        let numeric = |count, own| {
            let Type { scalar, scalar_op, width, signed, encoding, .. } = *earlier(inst.inner_type());
            Type { count, scalar, scalar_op, width, signed, encoding, ..holding(own) }
        };
        let (nothing, descriptor) = (Contents::default(), Contents::DESCRIPTOR | Contents::NO_NULL);
        let long = |count| match count {
            0 => Contents::UNSIZED_VECTOR,
            1..=4 => nothing,
            _ => Contents::LONG_VECTOR,
        };
        match op {
            Op::TypeVoid | Op::TypeFunction => plain,
            Op::TypeBool => Type { width: 1, widest: 0, contents: Contents::BOOL, ..scalar },
            Op::TypeInt => Type { signed: inst.signedness() != 0, contents: number_contents(inst), ..scalar },
            Op::TypeFloat => {
                Type { encoding: args.get(1).copied().map(FPEncoding), contents: number_contents(inst), ..scalar }
            }
            Op::TypeVector => numeric(inst.element_count(), long(inst.element_count())),
            Op::TypeVectorIdEXT => numeric(length(), Contents::VECTOR_ID | long(length())),
            Op::TypeMatrix => numeric(inst.element_count(), Contents::MATRIX),
            Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => numeric(0, Contents::COOPERATIVE_MATRIX),
            Op::TypeArray => array(length(), nothing),
            Op::TypeRuntimeArray => array(0, Contents::RUNTIME_ARRAY),
            Op::TypeNodePayloadArrayAMDX => holding(nothing),
            Op::TypeStruct => {
                let (mut contents, mut struct_depth, mut widest) = (nothing, 1, 0);
                for &member in args {
                    contents |= contents_of(member);
                    struct_depth = struct_depth.max(earlier(member).struct_depth + 1);
                    widest = widest.max(earlier(member).widest);
                }
                Type { count: args.len() as u32, contents, struct_depth, widest, ..plain }
            }
            Op::TypePointer | Op::TypeUntypedPointerKHR => {
                let untyped = if op == Op::TypePointer { nothing } else { Contents::UNTYPED_POINTER };
                let contents = pointer_contents(inst.arg(0)) | untyped;
                Type { storage: inst.declared_class(), element: inst.arg(1), contents, widest: 64, ..plain }
            }
            Op::TypeImage | Op::TypeSampler => {
                Type { element: inst.inner_type(), contents: Contents::IMAGE_OR_SAMPLER | descriptor, ..plain }
            }
            Op::TypeSampledImage => {
                let contents = Contents::IMAGE_OR_SAMPLER | Contents::SAMPLED_IMAGE | Contents::NO_NULL;
                Type { element: inst.inner_type(), contents, ..plain }
            }
            Op::TypeTensorARM => {
                let is_shaped = args.len() > 2;
                Type {
                    element: inst.inner_type(),
                    contents: if is_shaped { Contents::DESCRIPTOR } else { descriptor },
                    ..plain
                }
            }
            Op::TypeBufferEXT | Op::TypeAccelerationStructureKHR => {
                Type { contents: Contents::OTHER_DESCRIPTOR | descriptor, ..plain }
            }
            Op::TypeEvent | Op::TypeDeviceEvent | Op::TypeReserveId | Op::TypeQueue => plain,
            _ => Type { contents: Contents::NO_NULL, ..plain },
        }
    }
}

fn pointer_contents(storage: u32) -> Contents {
    match StorageClass(storage) {
        StorageClass::PhysicalStorageBuffer => Contents::PHYSICAL_BUFFER_POINTER,
        StorageClass::StorageBuffer => Contents::OTHER_POINTER,
        StorageClass::Workgroup => Contents::OTHER_POINTER | Contents::WORKGROUP_POINTER,
        _ => Contents::OTHER_POINTER | Contents::FIXED_POINTER,
    }
}

fn number_contents(inst: Instruction) -> Contents {
    match (inst.op(), inst.args()) {
        (Op::TypeInt, [8, _]) => Contents::INT8,
        (Op::TypeInt, [16, _]) => Contents::INT16,
        (Op::TypeInt, [32, _]) => Contents::INT32,
        (Op::TypeInt, [64, _]) => Contents::INT64,
        (Op::TypeFloat, [4 | 6, ..]) => Contents::SUB_BYTE_FLOAT,
        (Op::TypeFloat, [8, ..]) => Contents::FLOAT8,
        (Op::TypeFloat, [16]) => Contents::FLOAT16,
        (Op::TypeFloat, [16, _]) => Contents::BFLOAT16,
        (Op::TypeFloat, [32, ..]) => Contents::FLOAT32,
        (Op::TypeFloat, [64, ..]) => Contents::FLOAT64,
        _ => Contents::OTHER_NUMBER,
    }
}

pub fn integer_constant(module: &Module, id: u32) -> Option<u64> {
    let def = module.definition(id).filter(|def| matches!(def.op(), Op::Constant | Op::ConstantNull))?;
    let is_integer = module.definition(def.type_id())?.op() == Op::TypeInt;
    is_integer.then(|| u64::from(def.arg(1)) << 32 | u64::from(def.arg(0)))
}

impl<'m> Context<'m> {
    /// The type that `id` declares.
    #[inline]
    pub fn ty(&self, id: u32) -> &Type<'m> {
        &self.types.all[self.types.slot(self.module, id, 0) as usize]
    }

    /// The type of the value `id`.
    #[inline]
    pub fn type_of(&self, id: u32) -> &Type<'m> {
        &self.types.all[self.types.slot(self.module, id, 1) as usize]
    }

    #[inline]
    pub fn result_type(&self, inst: Instruction) -> &Type<'m> {
        self.type_at(inst.index())
    }

    /// The result type of the instruction at `index`, which may be past the module's end.
    #[inline]
    pub fn type_at(&self, index: usize) -> &Type<'m> {
        &self.types.all[self.types.slots.get(index).map_or(0, |slots| slots[1] as usize)]
    }

    /// The type of the value that is this one of the instruction's `args`.
    #[inline]
    pub fn arg_type(&self, inst: Instruction, index: usize) -> &Type<'m> {
        self.type_of(inst.arg(index))
    }

    /// See [`Type::element`].
    #[inline]
    pub fn element(&self, ty: &Type) -> &Type<'m> {
        self.ty(ty.element)
    }

    /// The element of an array, or else the type itself.
    pub fn without_array<'a>(&'a self, ty: &'a Type<'m>) -> &'a Type<'m> {
        if ty.is_array() { self.element(ty) } else { ty }
    }

    /// Every type, in module order: each comes after its parts, apart from forward pointers.
    pub fn types(&self) -> &[Type<'m>] {
        &self.types.all[1..]
    }

    /// The type's position in [`Self::types`] plus one, or zero: an index for side tables.
    pub fn type_slot(&self, id: u32) -> usize {
        self.types.slot(self.module, id, 0) as usize
    }
}
