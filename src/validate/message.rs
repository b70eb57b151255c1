//! Turns a template and its arguments into a diagnostic.
//!
//! Templates are filled at run time by this one function, so a check costs a string and a few stores where
//! `format!` would cost a formatter of its own. Each placeholder takes the next argument, apart from `{op}`:
//!
//! | Placeholder | Argument | Prints |
//! | --- | --- | --- |
//! | `{}` | number, text, opcode, enumerant, stages | itself |
//! | `{op}` | none | the instruction's opcode, or its extended instruction |
//! | `{id}` | id | `%name` |
//! | `{def}` | id | `%name (OpLoad)` |
//! | `{type}` | type or its id | `%v3float (3 x 32-bit float)` |
//! | `{value}` | id | `%name, of type %v3float (3 x 32-bit float)` |
//! | `{operand}` | index into the instruction's `args` | the grammar's name for it |
//!
//! `{def}` and `{value}` add a note at the definition. [`related`] and [`vuid`] arguments go last.

use std::fmt::Write;

use super::context::{Context, Stages, Type};
use super::rule::Rule;
use crate::binary::Instruction;
use crate::diagnostic::{Diagnostic, Place};
use crate::grammar::{self, FPEncoding, Op, OperandKind, Quantifier, Version};

#[derive(Clone, Copy)]
pub enum Arg<'a> {
    Number(u64),
    Signed(i64),
    Text(&'a str),
    Op(Op),
    Enumerant(OperandKind, u32),
    Version(Version),
    Stages(Stages),
    Related(u32, &'a str),
    Vuid(&'a str),
}

/// A note at another instruction.
pub fn related<'a>(inst: Instruction<'_>, what: &'a str) -> Arg<'a> {
    Arg::Related(inst.index() as u32, what)
}

/// A whole VUID, for a rule whose VUID depends on its subject.
pub fn vuid(whole: &str) -> Arg<'_> {
    Arg::Vuid(whole)
}

macro_rules! arguments {
    ($($from:ty => |$value:ident| $arg:expr;)*) => {
        $(impl<'a> From<$from> for Arg<'a> {
            #[inline]
            fn from($value: $from) -> Self {
                $arg
            }
        })*
    };
    ($($kind:ident)*) => {
        arguments! { $(grammar::$kind => |value| Arg::Enumerant(OperandKind::$kind, value.0);)* }
    };
}

arguments! {
    u32 => |value| Arg::Number(value.into());
    u64 => |value| Arg::Number(value);
    usize => |value| Arg::Number(value as u64);
    i32 => |value| Arg::Signed(value.into());
    i64 => |value| Arg::Signed(value);
    &'a str => |value| Arg::Text(value);
    &'a String => |value| Arg::Text(value);
    &Type<'_> => |value| Arg::Number(value.id.into());
    Op => |value| Arg::Op(value);
    Version => |value| Arg::Version(value);
    Stages => |value| Arg::Stages(value);
}

arguments! {
    AddressingModel BuiltIn Capability CooperativeMatrixLayout Decoration Dim ExecutionMode
    ExecutionModel GroupOperation ImageFormat ImageOperands LoopControl MemoryAccess MemoryModel MemorySemantics
    Scope StorageClass
}

/// Joins names as `A, B or C`.
pub fn alternatives(names: &mut dyn Iterator<Item = &str>) -> String {
    match names.collect::<Vec<_>>().split_last() {
        Some((last, [])) => (*last).into(),
        Some((last, others)) => [&others.join(", "), " or ", last].concat(),
        None => String::new(),
    }
}

pub fn enumerant_name(kind: OperandKind, value: u32) -> &'static str {
    kind.enumerant(value).map_or("an unknown value", |enumerant| enumerant.name)
}

/// The name of the opcode, or of the extended instruction.
pub fn instruction_name(inst: Instruction<'_>) -> &'static str {
    let extended =
        inst.ext_set().filter(|_| inst.op().is_ext_inst()).and_then(|set| set.instruction(inst.ext_number()));
    extended.or(inst.op().spec()).map_or("the instruction", |spec| spec.name)
}

pub fn compose(cx: &Context, inst: Option<Instruction>, rule: &Rule, template: &str, args: &[Arg]) -> Diagnostic {
    let mut diagnostic = Diagnostic::error(rule.code, "");
    diagnostic.place = inst.map_or(Place::default(), |inst| Place::instruction(inst.index()));
    let mut text = String::new();
    let mut remaining = args.iter();
    let mut rest = template;
    while let Some((before, (placeholder, after))) =
        rest.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?)))
    {
        text += before;
        rest = after;
        if placeholder == "op" {
            text += inst.map_or("", instruction_name);
            continue;
        }
        let arg = remaining.next().copied();
        debug_assert!(arg.is_some(), "too few arguments for `{template}`");
        let word = match arg {
            Some(Arg::Number(number)) => number as u32,
            Some(Arg::Signed(number)) => number as u32,
            _ => 0,
        };
        match placeholder {
            "id" => text += &cx.name(word),
            "type" => write_type(cx, cx.ty(word), word, &mut text),
            "operand" => text += inst.map_or("", |inst| operand_name(inst, word as usize)),
            "def" | "value" => {
                write_definition(cx, word, placeholder == "value", &mut text);
                let place = cx.module.definition_index(word).map(Place::instruction);
                let is_new = |place: &Place| diagnostic.notes.iter().all(|note| note.place != *place);
                if let Some(place) = place.filter(|place| *place != diagnostic.place && is_new(place)) {
                    diagnostic = diagnostic.note(cx.name(word) + " is defined here", place);
                }
            }
            _ => arg.into_iter().for_each(|arg| write_plain(arg, &mut text)),
        }
    }
    diagnostic.message = text + rest;
    let mut vuid = rule.vuid();
    for arg in remaining {
        match *arg {
            Arg::Related(index, what) => diagnostic = diagnostic.note(what, Place::instruction(index as usize)),
            Arg::Vuid(whole) => vuid = Some(whole.to_owned()).filter(|whole| !whole.is_empty()),
            _ => debug_assert!(false, "too many arguments for `{template}`"),
        }
    }
    diagnostic.vuid = vuid.filter(|_| cx.is_vulkan());
    diagnostic
}

fn write_plain(arg: Arg, text: &mut String) {
    _ = match arg {
        Arg::Number(number) => write!(text, "{number}"),
        Arg::Signed(number) => write!(text, "{number}"),
        Arg::Text(words) | Arg::Related(_, words) | Arg::Vuid(words) => text.write_str(words),
        Arg::Op(op) => write!(text, "{op}"),
        Arg::Enumerant(kind, value) => match kind.enumerant(value) {
            Some(enumerant) => text.write_str(enumerant.name),
            None => write!(text, "{value}"),
        },
        Arg::Version(version) => write!(text, "{version}"),
        Arg::Stages(stages) => {
            let mut names = stages.models().map(|model| enumerant_name(OperandKind::ExecutionModel, model.0));
            text.write_str(&alternatives(&mut names))
        }
    };
}

pub fn operand_name(inst: Instruction<'_>, index: usize) -> &'static str {
    let (spec, index) = match inst.ext_set() {
        Some(set) if inst.op().is_ext_inst() && index >= 2 => (set.instruction(inst.ext_number()), index - 2),
        _ if inst.op() == Op::SpecConstantOp && index >= 1 => (Op(inst.arg(0) as u16).spec(), index - 1),
        _ => (inst.op().spec(), index),
    };
    let operands = spec.map_or(&[][..], |spec| spec.operands);
    let repeated = operands.last().filter(|last| last.quantifier == Quantifier::Many);
    match operands.get(index).or(repeated) {
        Some(operand) if operand.name.is_empty() => operand.kind.spec().name,
        Some(operand) => operand.name,
        None => "operand",
    }
}

fn write_definition(cx: &Context, id: u32, with_type: bool, text: &mut String) {
    *text += &cx.name(id);
    match cx.def(id) {
        Some(def) if with_type && def.type_id() != 0 => {
            *text += ", of type ";
            write_type(cx, cx.type_of(id), def.type_id(), text);
        }
        Some(def) => _ = write!(text, " ({})", instruction_name(def)),
        None => {}
    }
}

fn write_type(cx: &Context, ty: &Type, id: u32, text: &mut String) {
    if ty.is_none() {
        return if id == 0 { *text += "no type" } else { write_definition(cx, id, false, text) };
    }
    _ = write!(text, "{} (", cx.name(id));
    let element = cx.ty(ty.element);
    _ = match ty.op {
        Op::TypeBool | Op::TypeInt | Op::TypeFloat => write_scalar(ty, text),
        Op::TypeVector => write!(text, "{} x ", ty.count).and_then(|()| write_scalar(ty, text)),
        Op::TypeMatrix => {
            write!(text, "{} columns of {} x ", ty.count, element.count).and_then(|()| write_scalar(ty, text))
        }
        Op::TypePointer => write!(text, "{} pointer to {}", ty.storage, cx.name(ty.element)),
        Op::TypeUntypedPointerKHR => write!(text, "untyped {} pointer", ty.storage),
        _ if ty.element != 0 => write!(text, "{} of {}", ty.op, cx.name(ty.element)),
        _ => write!(text, "{}", ty.op),
    };
    text.push(')');
}

fn write_scalar(ty: &Type, text: &mut String) -> std::fmt::Result {
    match (ty.scalar_op, ty.encoding) {
        (Op::TypeInt, _) => write!(text, "{}-bit {}signed integer", ty.width, if ty.signed { "" } else { "un" }),
        (Op::TypeFloat, None) => write!(text, "{}-bit float", ty.width),
        (Op::TypeFloat, Some(FPEncoding(code))) => text.write_str(enumerant_name(OperandKind::FPEncoding, code)),
        (Op::TypeBool, _) => text.write_str("Boolean"),
        _ => text.write_str("non-scalar"),
    }
}
