//! How types and scalar constants are spelt: as in GLSL for a shader, and as in OpenCL C for a kernel.

use super::View;
use crate::binary::{Instruction, Operand};
use crate::grammar::{Op, OperandKind};
use crate::text::GlslScalar;

/// The name of an instruction as a function's: `OpAtomicIAdd` gives `atomicIAdd`.
pub fn lower_camel(name: &str) -> String {
    let capitals = name.bytes().take_while(u8::is_ascii_uppercase).count();
    // In `SLessThan`, the last capital starts the next word.
    let (head, tail) = name.split_at(if capitals > 1 && capitals < name.len() { capitals - 1 } else { capitals });
    head.to_ascii_lowercase() + tail
}

impl View<'_> {
    /// `None` for what goes by its name.
    pub(super) fn spelling(&self, inst: Instruction<'_>) -> Option<String> {
        let (first, second) = (inst.arg(0), inst.arg(1));
        Some(match inst.op() {
            Op::ConstantTrue => "true".into(),
            Op::ConstantFalse => "false".into(),
            Op::Constant => self.literal(inst),
            Op::ConstantNull => match self.module.definition(inst.type_id())?.op() {
                Op::TypeBool => "false".into(),
                Op::TypeInt => "0".into(),
                Op::TypeFloat => "0.0".into(),
                Op::TypePointer => "null".into(),
                _ => return None,
            },
            Op::Undef => "undefined".into(),
            Op::TypeInt => self.integer_name(first, self.is_signed(inst)),
            Op::TypeFloat if inst.args().len() == 1 => match first {
                16 => "half".into(),
                64 => "double".into(),
                _ => "float".into(),
            },
            Op::TypeVector if self.is_kernel => format!("{}{second}", self.name(first)),
            Op::TypeVector => self.scalar(first).vector_name(second),
            Op::TypeMatrix => {
                let column = self.module.definition(first)?;
                self.scalar(column.arg(0)).matrix_name(second, column.arg(1))
            }
            Op::TypeArray | Op::TypeRuntimeArray => {
                let (element, length) = (self.name(first), if second == 0 { String::new() } else { self.name(second) });
                let (base, inner) = element.split_at(element.find('[').unwrap_or(element.len()));
                format!("{base}[{length}]{inner}")
            }
            Op::TypePointer => format!("{}*", self.name(second)),
            Op::TypeUntypedPointerKHR => "void*".into(),
            Op::TypeImage => self.image_name(inst, if inst.arg(5) == 1 { "texture" } else { "image" }),
            Op::TypeSampledImage => self.image_name(self.module.definition(first)?, "sampler"),
            Op::TypeStruct => return None,
            op if op.is_type() => {
                let name = lower_camel(op.spec()?.name.trim_start_matches("OpType"));
                let words: Vec<String> = inst.operands().map(|operand| self.word(inst, operand)).collect();
                if words.is_empty() { name } else { format!("{name}<{}>", words.join(", ")) }
            }
            _ => return None,
        })
    }

    /// A kernel's integers have no signedness, and most of them were `int` in the source.
    pub(super) fn is_signed(&self, integer: Instruction<'_>) -> bool {
        self.is_kernel || integer.arg(1) != 0
    }

    fn integer_name(&self, width: u32, is_signed: bool) -> String {
        let sign = if is_signed { "" } else { "u" };
        match (width, self.is_kernel) {
            (8, true) => format!("{sign}char"),
            (16, true) => format!("{sign}short"),
            (64, true) => format!("{sign}long"),
            _ => GlslScalar::integer(width, is_signed).name(),
        }
    }

    /// The type of an integer, or of each lane of a vector of them.
    pub(super) fn integer_type_of(&self, id: u32) -> Option<Instruction<'_>> {
        let ty = self.type_of(id)?;
        self.defined_by(if ty.op() == Op::TypeVector { ty.arg(0) } else { ty.result_id() }, Op::TypeInt)
    }

    /// The type of an integer or a vector of them with the other signedness, if the value's is not the one wanted.
    pub(super) fn cast_to_signedness(&self, id: u32, is_signed: bool) -> Option<String> {
        let (integer, lanes) = (self.integer_type_of(id)?, self.lanes(id));
        let is_small_constant =
            self.number(id).is_some_and(|number| number < 1 << 7 || (integer.arg(0) == 32 && number < 1 << 31));
        let scalar = self.integer_name(integer.arg(0), is_signed);
        (self.is_signed(integer) != is_signed && !is_small_constant).then(|| match lanes {
            0 => scalar,
            _ if self.is_kernel => format!("{scalar}{lanes}"),
            _ => GlslScalar::integer(integer.arg(0), is_signed).vector_name(lanes),
        })
    }

    fn scalar(&self, id: u32) -> GlslScalar {
        match self.module.definition(id) {
            Some(ty) if ty.op() == Op::TypeInt => GlslScalar::integer(ty.arg(0), self.is_signed(ty)),
            Some(ty) => GlslScalar::declared_by(ty.op(), ty.args()),
            None => GlslScalar::declared_by(Op::TypeVoid, &[]),
        }
    }

    fn image_name(&self, image: Instruction<'_>, noun: &str) -> String {
        self.scalar(image.arg(0)).image_name(noun, [1, 2, 3, 4].map(|index| image.arg(index)))
    }

    /// The value of a constant, or the default of a specialization constant.
    pub(super) fn literal(&self, constant: Instruction<'_>) -> String {
        let bits = u64::from(constant.arg(0)) | u64::from(constant.arg(1)) << 32;
        let ty = self.module.definition(constant.type_id());
        let shortest = match ty.map(|ty| (ty.op(), ty.args())) {
            Some((Op::TypeFloat, [16])) => serde_json::to_string(&half::f16::from_bits(bits as u16).to_f32()),
            Some((Op::TypeFloat, [32])) => serde_json::to_string(&f32::from_bits(bits as u32)),
            Some((Op::TypeFloat, [64])) => serde_json::to_string(&f64::from_bits(bits)),
            Some((Op::TypeInt, &[width @ 1..=64, _])) if ty.is_some_and(|ty| self.is_signed(ty)) => {
                return ((bits << (64 - width)) as i64 >> (64 - width)).to_string();
            }
            // A large number that is not round is mostly a mask or a hash's factor.
            Some((Op::TypeInt, _)) if bits >= 0xFFFF && bits % 100 != 0 => return format!("{bits:#x}"),
            _ => Ok(String::new()),
        };
        // JSON has no infinity and no NaN.
        shortest.ok().filter(|text| !text.is_empty() && text != "null").unwrap_or_else(|| {
            let words = constant.args();
            self.word(constant, Operand { kind: OperandKind::LiteralContextDependentNumber, words })
        })
    }
}
