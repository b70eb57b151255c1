//! Readable names for ids: the ones that `spirv-dis` derives, or an author's own.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::number::write_decimal;
use super::print::literal_type;
use crate::binary::{Instruction, Module};
use crate::grammar::{AccessQualifier, BuiltIn, Decoration, FPEncoding, Op, StorageClass};

/// Type names nest, so without limits a small module could have gigabytes of them. Past either, ids keep numbers.
const MAX_NAME_BYTES: usize = 4096;
const NAME_BYTES_PER_WORD: usize = 32;
/// What the names of even the smallest module may take.
const MIN_BUDGET: usize = 1 << 20;

/// Distinct names, without the `%`. An id with no name goes by its number; the default has no names.
#[derive(Clone, Default)]
pub struct Names {
    by_id: FxHashMap<u32, Arc<str>>,
    /// The names in use, each with the next suffix to try for another id that wants it.
    taken: FxHashMap<Arc<str>, u32>,
    /// Whether some name is a number, which another id may then not go by.
    has_numerals: bool,
    /// Ids below this were seen by an earlier call, and keep what they go by.
    settled_bound: u32,
}

impl Names {
    pub fn friendly(module: &Module<'_>) -> Self {
        let mut names = Self::default();
        names.extend(module);
        names
    }

    pub fn given<'n>(given: impl Iterator<Item = (u32, &'n str)>) -> Self {
        let mut names = Self::default();
        for (id, name) in given {
            names.insert(id, name.into());
            names.settled_bound = names.settled_bound.max(id.saturating_add(1));
        }
        names
    }

    /// Names the ids that a later version of the module has added above the earlier bound. No name changes, so
    /// one table prints every version.
    pub fn extend(&mut self, module: &Module<'_>) {
        let mut budget = module.words().len().saturating_mul(NAME_BYTES_PER_WORD).max(MIN_BUDGET);
        for instruction in module.instructions() {
            let id = if matches!(instruction.op(), Op::Name | Op::Decorate) {
                instruction.arg(0)
            } else {
                instruction.result_id()
            };
            if id == 0 || id < self.settled_bound || self.by_id.contains_key(&id) {
                continue;
            }
            let wanted = self.suggestion(module, instruction).filter(|name| name.len() <= MAX_NAME_BYTES.min(budget));
            if let Some(name) = wanted {
                budget -= name.len();
                self.claim(id, sanitized(&name), module, instruction.index());
            } else if self.has_numerals && id == instruction.result_id() && self.taken.contains_key(&*id.to_string()) {
                self.claim(id, id.to_string(), module, instruction.index());
            }
        }
        self.settled_bound = self.settled_bound.max(module.header.bound);
    }

    pub fn get(&self, id: u32) -> Option<&str> {
        self.by_id.get(&id).map(|name| &**name)
    }

    #[cfg(feature = "wasm")]
    pub fn iter(&self) -> impl Iterator<Item = (u32, &str)> {
        self.by_id.iter().map(|(&id, name)| (id, &**name))
    }

    /// The name, or else the number.
    pub fn name(&self, id: u32) -> String {
        self.get(id).map_or_else(|| id.to_string(), str::to_owned)
    }

    pub(super) fn write(&self, id: u32, out: &mut Vec<u8>) {
        match self.get(id) {
            Some(name) => out.extend_from_slice(name.as_bytes()),
            None => write_decimal(id.into(), out),
        }
    }

    /// Gives `id` the name `wanted`, with a suffix if another id has it by instruction `now`.
    fn claim(&mut self, id: u32, wanted: String, module: &Module<'_>, now: usize) {
        let goes_by_number = |other: u32| {
            let is_seen = other < self.settled_bound || module.definition_index(other).is_some_and(|at| at < now);
            is_seen && other != id && !self.by_id.contains_key(&other) && other.to_string() == wanted
        };
        if !self.taken.contains_key(&*wanted) && !wanted.parse().is_ok_and(goes_by_number) {
            return self.insert(id, wanted.into());
        }
        let mut suffix = self.taken.get(&*wanted).copied().unwrap_or(0);
        let name = loop {
            let name = format!("{wanted}_{suffix}");
            suffix += 1;
            if !self.taken.contains_key(&*name) {
                break name;
            }
        };
        self.taken.insert(wanted.into(), suffix);
        self.insert(id, name.into());
    }

    fn insert(&mut self, id: u32, name: Arc<str>) {
        self.has_numerals |= name.bytes().all(|byte| byte.is_ascii_digit());
        self.taken.insert(name.clone(), 0);
        self.by_id.insert(id, name);
    }

    fn suggestion(&self, module: &Module<'_>, instruction: Instruction<'_>) -> Option<Vec<u8>> {
        let (first, second) = (instruction.arg(0), instruction.arg(1));
        let name = match instruction.op() {
            Op::Name => return Some(string_bytes(&instruction.args()[1..]).collect()),
            Op::TypeOpaque => {
                return Some(b"Opaque_".iter().copied().chain(string_bytes(instruction.args())).collect());
            }
            Op::Constant => {
                let mut value = Vec::new();
                literal_type(module, instruction).write(instruction.args(), &mut value);
                let value = value.into_iter().map(|byte| if byte == b'-' { b'n' } else { byte });
                return Some(self.name(instruction.type_id()).bytes().chain([b'_']).chain(value).collect());
            }
            Op::Decorate if Decoration(second) == Decoration::BuiltIn => built_in_name(BuiltIn(instruction.arg(2)))?,
            Op::TypeVoid => "void".into(),
            Op::TypeBool => "bool".into(),
            Op::TypeInt => integer_name(first, second != 0),
            Op::TypeFloat => float_name(first, instruction.args().get(1).copied().map(FPEncoding)),
            Op::TypeVector => format!("v{second}{}", self.name(first)),
            Op::TypeMatrix => format!("mat{second}{}", self.name(first)),
            Op::TypeArray => format!("_arr_{}_{}", self.name(first), self.name(second)),
            Op::TypeRuntimeArray => format!("_runtimearr_{}", self.name(first)),
            Op::TypeNodePayloadArrayAMDX => format!("_payloadarr_{}", self.name(first)),
            Op::TypePointer => format!("_ptr_{}_{}", StorageClass(first), self.name(second)),
            Op::TypeUntypedPointerKHR => format!("_ptr_{}", StorageClass(first)),
            Op::TypePipe => format!("Pipe{}", AccessQualifier(first)),
            Op::TypeStruct => format!("_struct_{}", instruction.result_id()),
            Op::TypeEvent => "Event".into(),
            Op::TypeDeviceEvent => "DeviceEvent".into(),
            Op::TypeReserveId => "ReserveId".into(),
            Op::TypeQueue => "Queue".into(),
            Op::TypePipeStorage => "PipeStorage".into(),
            Op::TypeNamedBarrier => "NamedBarrier".into(),
            Op::ConstantTrue => "true".into(),
            Op::ConstantFalse => "false".into(),
            _ => return None,
        };
        Some(name.into_bytes())
    }
}

pub fn string_bytes(words: &[u32]) -> impl Iterator<Item = u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0)
}

fn sanitized(name: &[u8]) -> String {
    let name = if name.is_empty() { b"_" } else { name };
    name.iter().map(|&byte| if byte.is_ascii_alphanumeric() { char::from(byte) } else { '_' }).collect()
}

fn integer_name(width: u32, signed: bool) -> String {
    let name = match width {
        8 => "char",
        16 => "short",
        32 => "int",
        64 => "long",
        _ => return format!("{}{width}", if signed { 'i' } else { 'u' }),
    };
    format!("{}{name}", if signed { "" } else { "u" })
}

fn float_name(width: u32, encoding: Option<FPEncoding>) -> String {
    let name = match (encoding, width) {
        (Some(FPEncoding::BFloat16KHR), _) => "bfloat16",
        (Some(FPEncoding::Float8E4M3EXT), _) => "fp8e4m3",
        (Some(FPEncoding::Float8E5M2EXT), _) => "fp8e5m2",
        (Some(FPEncoding::Float6E2M3EXT), _) => "fp6e2m3",
        (Some(FPEncoding::Float6E3M2EXT), _) => "fp6e3m2",
        (Some(FPEncoding::Float4E2M1EXT), _) => "fp4e2m1",
        (Some(FPEncoding::Float8UnsignedE8M0EXT), _) => "fp8e8m0",
        (Some(FPEncoding::MXInt8EXT), _) => "mxint8",
        (_, 16) => "half",
        (_, 32) => "float",
        (_, 64) => "double",
        _ => return format!("fp{width}"),
    };
    name.into()
}

/// GLSL's spelling of the first graphics built-ins, and the plain one of OpenCL's. Later ones have none.
fn built_in_name(built_in: BuiltIn) -> Option<String> {
    let between = |first, last| (first..=last).contains(&built_in);
    if between(BuiltIn::Position, BuiltIn::LocalInvocationIndex)
        || matches!(built_in, BuiltIn::VertexIndex | BuiltIn::InstanceIndex | BuiltIn::BaseInstance)
    {
        Some(format!("gl_{built_in}").replace("Id", "ID").replace("Workgroup", "WorkGroup"))
    } else if between(BuiltIn::WorkDim, BuiltIn::SubgroupLocalInvocationId) {
        Some(built_in.to_string())
    } else {
        between(BuiltIn::SubgroupEqMask, BuiltIn::SubgroupLtMask).then(|| format!("{built_in}KHR"))
    }
}
