//! Describes a module's entry points and what the application must give them.

mod result;
mod sizes;
mod text;

use serde_json::Value;

use super::annotated::Annotated;
use super::type_names::type_name;
use super::usage::{Usage, has_workgroups, is_variable, modes, workgroup_size_constants};
use crate::grammar::{BuiltIn, Decoration, Dim, ExecutionMode, ImageFormat, Op, StorageClass};
use crate::ir::{Id, IdMap, Module, Scalar, Section};
pub use result::*;
use sizes::Sizes;

/// The module must have no decoration groups.
pub fn reflect(m: &Module) -> Reflection {
    let mut reflector = Reflector {
        m,
        sizes: Sizes::new(m),
        workgroup_size: workgroup_size_constants(m).next(),
        indices: IdMap::default(),
        structs: Vec::new(),
    };
    let mut all = Reflection::default();
    m.section(Section::Globals).for_each(|id| reflector.add_global(id, &mut all));
    let mut usage = Usage::default();
    all.entry_points = m.entry_points().map(|entry| reflector.entry_point(entry, &mut usage)).collect();
    // Describing one struct may add others to the list.
    while let Some(&ty) = reflector.structs.get(all.structs.len()) {
        all.structs.push(reflector.layout(ty));
    }
    all
}

/// One of the lists of a [`Reflection`].
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum List {
    #[default]
    Structs,
    Descriptors,
    PushConstants,
    SpecConstants,
}

struct Reflector<'m> {
    m: &'m Module,
    sizes: Sizes,
    workgroup_size: Option<Id>,
    /// Where each thing that is listed stands.
    indices: IdMap<(List, usize)>,
    structs: Vec<Id>,
}

impl Reflector<'_> {
    fn add_global(&mut self, id: Id, all: &mut Reflection) {
        let m = self.m;
        let class = m.storage_class(id).filter(|_| is_variable(m, id));
        if class == Some(StorageClass::PushConstant) {
            self.indices.insert(id, (List::PushConstants, all.push_constants.len()));
            all.push_constants.push(self.push_constants(id));
        } else if let Some(kind) = class.and_then(|class| descriptor_kind(m, id, class)) {
            self.indices.insert(id, (List::Descriptors, all.descriptors.len()));
            all.descriptors.push(self.descriptor(id, kind));
        } else if let Some(spec_id) = m.decoration_value(id, Decoration::SpecId) {
            self.indices.insert(id, (List::SpecConstants, all.spec_constants.len()));
            let default = self.sizes.default_of(id).map_or(Value::Null, |bits| number(m, m.ty(id), bits));
            let (name, r#type) = (m.name(id).unwrap_or_default(), self.data_type(m.ty(id)));
            all.spec_constants.push(SpecConstant { name, id: spec_id, r#type, default });
        }
    }

    fn push_constants(&mut self, id: Id) -> Variable {
        let (m, ty) = (self.m, contents(self.m, id));
        let offset = Annotated::members(m, ty).iter().filter_map(|member| member.value(m, Decoration::Offset)).min();
        let size = self.sizes.of_struct(ty).zip(offset).map(|(end, start)| end - start);
        Variable { offset, size, ..self.variable(ty, &Annotated::of(m, id)) }
    }

    fn descriptor(&mut self, id: Id, kind: DescriptorKind) -> Descriptor {
        let m = self.m;
        let (own, element) = (Annotated::of(m, id), without_arrays(m, contents(m, id)));
        let mut qualifiers: Vec<Decoration> = own.qualifiers(m).collect();
        let members = Annotated::members(m, element);
        for shared in members.iter().take(1).flat_map(|first| first.qualifiers(m)) {
            let is_of_layout = matches!(shared, Decoration::RowMajor | Decoration::ColMajor);
            if !is_of_layout && !own.has(shared) && members.iter().all(|member| member.has(shared)) {
                qualifiers.push(shared);
            }
        }
        let format = if m.op(element) == Op::TypeImage { m.image_format(element) } else { ImageFormat::Unknown };
        Descriptor {
            r#type: self.data_type(contents(m, id)),
            kind,
            set: own.value(m, Decoration::DescriptorSet),
            binding: own.value(m, Decoration::Binding),
            size: self.sizes.of_struct(element).filter(|_| !members.is_empty()),
            format: (format != ImageFormat::Unknown).then(|| format.to_string()),
            input_attachment_index: own.value(m, Decoration::InputAttachmentIndex),
            qualifiers: qualifiers.iter().map(Decoration::to_string).collect(),
            name: own.name,
        }
    }

    fn entry_point(&mut self, entry: Id, usage: &mut Usage) -> EntryPoint {
        let m = self.m;
        let workgroup_size = self.workgroup_size.filter(|_| has_workgroups(m, entry));
        let in_modes: Vec<Id> = modes(m, entry).flat_map(|mode| m.args(mode)).chain(workgroup_size).collect();
        usage.compute(m, entry, &in_modes);
        let used = |wanted: List| {
            let places = usage.globals.iter().filter_map(|&id| self.indices.get(id));
            places.filter(|&(list, _)| list == wanted).map(|(_, index)| index).collect()
        };
        let mut described = EntryPoint {
            name: m.string(entry, 2),
            stage: m.stage(entry).to_string(),
            modes: modes(m, entry).map(|mode| self.mode(mode)).collect(),
            workgroup_size: self.workgroup_extents(entry, workgroup_size),
            descriptors: used(List::Descriptors),
            push_constants: used(List::PushConstants),
            spec_constants: used(List::SpecConstants),
            ..EntryPoint::default()
        };
        for &param in m.as_function(m.entry_function(entry)).iter().flat_map(|&func| &m.function(func).params) {
            described.inputs.push(self.variable(m.ty(param), &Annotated::of(m, param)));
        }
        self.add_stage_variables(entry, usage, &mut described);
        described
    }

    fn add_stage_variables(&mut self, entry: Id, usage: &Usage, described: &mut EntryPoint) {
        let m = self.m;
        // Before SPIR-V 1.4 an entry point lists only its inputs and outputs.
        let mut variables: Vec<Id> = m.args(entry).chain(usage.globals.iter().copied()).collect();
        variables.sort_unstable();
        variables.dedup();
        for id in variables.into_iter().filter(|&id| is_variable(m, id)) {
            let (list, class) = match m.storage_class(id) {
                Some(StorageClass::Input) => (&mut described.inputs, None),
                Some(StorageClass::Output) => (&mut described.outputs, None),
                Some(class) if is_payload(class) => (&mut described.payloads, Some(class)),
                _ => continue,
            };
            let mut variable = self.variable(contents(m, id), &Annotated::of(m, id));
            variable.qualifiers.splice(..0, class.map(|class| class.to_string()));
            list.push(Variable { used: Some(usage.contains(id)), ..variable });
        }
    }

    fn mode(&self, mode: Id) -> String {
        let m = self.m;
        let of_id = |id| self.sizes.default_of(id).map_or_else(|| type_name(m, id), |bits| bits.to_string());
        let operands = m.lits(mode).skip(1).map(|word| word.to_string()).chain(m.args(mode).skip(1).map(of_id));
        operands.fold(m.execution_mode(mode).to_string(), |text, operand| text + " " + &operand)
    }

    fn workgroup_extents(&self, entry: Id, constant: Option<Id>) -> Vec<Extent> {
        let m = self.m;
        let mode = |kind: ExecutionMode| modes(m, entry).find(|&mode| m.execution_mode(mode) == kind);
        let extent = |length| self.sizes.extent(m, length);
        match (constant, mode(ExecutionMode::LocalSizeId), mode(ExecutionMode::LocalSize)) {
            (Some(constant), ..) => m.args(constant).cycle().take(3).map(extent).collect(),
            (_, Some(mode), _) => m.args(mode).skip(1).map(extent).collect(),
            (_, _, Some(mode)) => {
                m.lits(mode).skip(1).map(|n| Extent { length: Some(n), ..Extent::default() }).collect()
            }
            _ => Vec::new(),
        }
    }

    fn layout(&mut self, ty: Id) -> StructLayout {
        let m = self.m;
        let members =
            m.args(ty).zip(Annotated::members(m, ty)).map(|(ty, member)| self.variable(ty, &member)).collect();
        StructLayout { name: type_name(m, ty), size: self.sizes.of_struct(ty), members }
    }

    fn variable(&mut self, ty: Id, own: &Annotated) -> Variable {
        let m = self.m;
        let offset = own.value(m, Decoration::Offset);
        Variable {
            name: own.name.clone(),
            r#type: self.data_type(ty),
            location: own.value(m, Decoration::Location),
            component: own.value(m, Decoration::Component),
            index: own.value(m, Decoration::Index),
            built_in: own.value(m, Decoration::BuiltIn).map(|number| BuiltIn(number).to_string()),
            semantic: own.string(m, Decoration::UserSemantic),
            offset,
            size: offset.and_then(|_| self.sizes.of_member(m, ty, own)),
            matrix_stride: own.value(m, Decoration::MatrixStride),
            qualifiers: own.qualifiers(m).map(|kind| kind.to_string()).collect(),
            used: None,
        }
    }

    fn data_type(&mut self, ty: Id) -> DataType {
        let m = self.m;
        let array = arrays(m, ty).map(|array| Extent {
            stride: m.decoration_value(array, Decoration::ArrayStride),
            ..self.sizes.extent(m, m.array_length(array))
        });
        let (array, element) = (array.collect(), without_arrays(m, ty));
        let pointer = m.is_pointer_type(element).then(|| m.declared_class(element).to_string());
        let named = if pointer.is_some() { without_arrays(m, m.pointee_type(element)) } else { element };
        if m.op(named) == Op::TypeStruct && !self.indices.contains(named) {
            self.indices.insert(named, (List::Structs, self.structs.len()));
            self.structs.push(named);
        }
        let name = if named.is_none() { "void".into() } else { type_name(m, named) };
        let pointer_stride = m.decoration_value(element, Decoration::ArrayStride);
        DataType { name, struct_index: self.indices.get(named).map(|(_, index)| index), array, pointer, pointer_stride }
    }
}

/// The type of what a variable holds. An untyped variable need not say.
fn contents(m: &Module, variable: Id) -> Id {
    m.pointee(variable).some().unwrap_or(m.arg(variable, 1))
}

/// The array types around the element of `ty`, outermost first.
fn arrays(m: &Module, ty: Id) -> impl Iterator<Item = Id> {
    let nested = std::iter::successors(Some(ty), |&ty| Some(m.inner_type(ty)));
    nested.take_while(|&ty| matches!(m.op(ty), Op::TypeArray | Op::TypeRuntimeArray))
}

fn without_arrays(m: &Module, ty: Id) -> Id {
    arrays(m, ty).last().map_or(ty, |innermost| m.inner_type(innermost))
}

fn is_payload(class: StorageClass) -> bool {
    use StorageClass as S;
    let is_incoming = matches!(class, S::IncomingRayPayloadKHR | S::IncomingCallableDataKHR | S::HitAttributeKHR);
    is_incoming || matches!(class, S::RayPayloadKHR | S::CallableDataKHR | S::TaskPayloadWorkgroupEXT)
}

fn descriptor_kind(m: &Module, variable: Id, class: StorageClass) -> Option<DescriptorKind> {
    use DescriptorKind as Kind;
    let ty = without_arrays(m, contents(m, variable));
    let image = if m.op(ty) == Op::TypeSampledImage { m.inner_type(ty) } else { ty };
    Some(match class {
        StorageClass::Uniform if !m.is_decorated(ty, Decoration::BufferBlock) => Kind::UniformBuffer,
        StorageClass::Uniform | StorageClass::StorageBuffer => Kind::StorageBuffer,
        StorageClass::ShaderRecordBufferKHR => Kind::ShaderRecord,
        StorageClass::AtomicCounter => Kind::Other,
        // In a kernel this class holds constant data.
        StorageClass::UniformConstant if !m.is_kernel() => {
            match (m.op(image), m.image_dim(image), m.image_sampled(image)) {
                (Op::TypeImage, Dim::SubpassData, _) => Kind::InputAttachment,
                (Op::TypeImage, Dim::Buffer, 2) => Kind::StorageTexelBuffer,
                (Op::TypeImage, Dim::Buffer, _) => Kind::UniformTexelBuffer,
                (Op::TypeImage, ..) if image != ty => Kind::CombinedImageSampler,
                (Op::TypeImage, _, 2) => Kind::StorageImage,
                (Op::TypeImage, ..) => Kind::SampledImage,
                (Op::TypeSampler, ..) => Kind::Sampler,
                (Op::TypeAccelerationStructureKHR, ..) => Kind::AccelerationStructure,
                (Op::TypeTensorARM, ..) => Kind::Tensor,
                _ => Kind::Other,
            }
        }
        _ => return None,
    })
}

/// The value of a scalar of type `ty`.
fn number(m: &Module, ty: Id, bits: u64) -> Value {
    let float = match m.scalar(ty) {
        Some(Scalar::Bool) => return Value::Bool(bits == 1),
        Some(Scalar::Int(width)) if m.is_signed(ty) == Some(true) => {
            return ((bits << (64 - width)) as i64 >> (64 - width)).into();
        }
        Some(Scalar::Int(_)) | None => return bits.into(),
        Some(Scalar::Float(64)) => f64::from_bits(bits).to_string(),
        // Through text, so that 0.1 does not gain the digits of a double.
        Some(Scalar::Float(32)) => f32::from_bits(bits as u32).to_string(),
        Some(Scalar::Float(_)) => half::f16::from_bits(bits as u16).to_f32().to_string(),
        Some(Scalar::BFloat) => half::bf16::from_bits(bits as u16).to_f32().to_string(),
    };
    serde_json::from_str(&float).unwrap_or(Value::String(float))
}
