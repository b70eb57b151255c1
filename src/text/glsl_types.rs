//! Types as GLSL spells them, for reflection and for readable code.

use crate::grammar::{Dim, Op};

/// A scalar type, or `void` where an image has none.
#[derive(Clone, Copy)]
pub struct GlslScalar {
    kind: &'static str,
    width: u32,
}

impl GlslScalar {
    /// From a type's opcode and the words after its result.
    pub fn declared_by(op: Op, words: &[u32]) -> Self {
        match (op, words) {
            (Op::TypeInt, &[width, signedness, ..]) => Self::integer(width, signedness != 0),
            // An encoding follows the width.
            (Op::TypeFloat, [16, _, ..]) => Self { kind: "bfloat", width: 16 },
            (Op::TypeFloat, &[width, ..]) => Self { kind: "float", width },
            (Op::TypeBool, _) => Self { kind: "bool", width: 32 },
            _ => Self { kind: "void", width: 32 },
        }
    }

    pub fn integer(width: u32, is_signed: bool) -> Self {
        Self { kind: if is_signed { "int" } else { "uint" }, width }
    }

    pub fn name(self) -> String {
        match (self.kind, self.width) {
            (kind, 32) => kind.into(),
            ("float", 64) => "double".into(),
            (kind, width) => format!("{kind}{width}_t"),
        }
    }

    fn prefix(self) -> String {
        match (self.kind, self.width) {
            ("void" | "float", 32) => String::new(),
            ("float", 64) => "d".into(),
            ("bfloat", _) => "bf16".into(),
            (kind, 32) => kind[..1].into(),
            (kind, width) => format!("{}{width}", &kind[..1]),
        }
    }

    pub fn vector_name(self, lanes: u32) -> String {
        format!("{}vec{lanes}", self.prefix())
    }

    pub fn matrix_name(self, columns: u32, rows: u32) -> String {
        let suffix = if rows == columns { String::new() } else { format!("x{rows}") };
        format!("{}mat{columns}{suffix}", self.prefix())
    }

    /// `noun` is `image`, `texture` or `sampler`, and the words are those that follow an `OpTypeImage`'s sampled type.
    pub fn image_name(self, noun: &str, [dim, depth, arrayed, multisampled]: [u32; 4]) -> String {
        let suffix = |word, text| if word == 1 { text } else { "" };
        let (shadow, array, samples) = (suffix(depth, "Shadow"), suffix(arrayed, "Array"), suffix(multisampled, "MS"));
        let prefix = self.prefix();
        match Dim(dim) {
            Dim::SubpassData => format!("{prefix}subpassInput{samples}"),
            Dim::Rect => format!("{prefix}{noun}2DRect{shadow}"),
            dim => format!("{prefix}{noun}{dim}{samples}{array}{shadow}"),
        }
    }
}
