//! The operands of OpenCL.DebugInfo.100 and NonSemantic.Shader.DebugInfo, which number their instructions alike.

use super::{known_operands, literal, require_version, sibling};
use crate::grammar::{
    ExtSet, OpenClDebugInfoDebugCompositeType as Tag, ShaderDebugInfoDebugBaseTypeAttributeEncoding as Encoding,
    ShaderDebugInfoOp as D,
};
use crate::validate::ops::signature::{VOID, check_result};
use crate::validate::prelude::*;

rules! {
    OPERAND = "debug-info.operand", "The result and operands of a debug instruction are what it takes.";
    DEFINITION = "debug-info.definition",
        "DebugFunctionDefinition is in the first block of the function that it names.";
}

/// What an operand must be.
#[derive(Clone, Copy)]
enum Sort {
    Anything,
    Text,
    /// A literal in the OpenCL set, and a constant in the shader set.
    Word,
    WordOrSpecialized,
    /// A `Word` from 1 to 4.
    Lanes,
    Constant,
    ConstantOrNone,
    Positive,
    Integer,
    Extent,
    Subscript,
    Source,
    Scope,
    DebugType,
    TypeOrParameter,
    ReturnType,
    Class,
    Storage,
    Global,
    Function,
    FunctionOrNone,
    Debug(&'static [D]),
}

/// The last sort also stands for any further operands.
#[rustfmt::skip]
fn sorts(op: D, is_shader: bool) -> &'static [Sort] {
    use Sort::*;
    const BASIC: Sort = Debug(&[D::DebugTypeBasic]);
    const SIGNATURE: Sort = Debug(&[D::DebugTypeFunction]);
    const DECLARATION: Sort = Debug(&[D::DebugFunctionDeclaration]);
    const LOCAL: Sort = Debug(&[D::DebugLocalVariable]);
    const EXPRESSION: Sort = Debug(&[D::DebugExpression]);
    const INLINED: Sort = Debug(&[D::DebugInlinedAt]);
    const COMPOSITE: Sort = Debug(&[D::DebugTypeComposite]);
    const MEMBER: Sort = Debug(&[D::DebugTypeMember, D::DebugFunction, D::DebugTypeInheritance]);
    match op {
        D::DebugSource | D::DebugSourceContinued | D::DebugStoragePath => &[Text],
        D::DebugCompilationUnit => &[Word, Word, Source, Word],
        D::DebugTypeBasic => &[Text, Constant, Word],
        D::DebugTypePointer | D::DebugTypeQualifier => &[DebugType, Word],
        D::DebugTypeArray => &[DebugType, Extent],
        D::DebugTypeVector => &[BASIC, Lanes],
        D::DebugTypeMatrix => &[Debug(&[D::DebugTypeVector]), Lanes, Anything],
        D::DebugTypeVectorIdEXT | D::DebugTypeCooperativeMatrixKHR => {
            &[BASIC, WordOrSpecialized]
        }
        D::DebugTypedef => &[Text, BASIC, Source, Word, Word, Scope],
        D::DebugTypeFunction => &[Word, ReturnType, TypeOrParameter],
        D::DebugTypeEnum => &[Text, DebugType, Source, Word, Word, Scope, Positive, Word, Constant, Text],
        D::DebugTypeComposite => &[Text, Anything, Source, Word, Word, Scope, Text, ConstantOrNone, Word, MEMBER],
        D::DebugTypeMember if is_shader => {
            &[Text, TypeOrParameter, Source, Word, Word, Constant, Constant, Word, Constant]
        }
        D::DebugTypeMember => {
            &[Text, TypeOrParameter, Source, Word, Word, COMPOSITE, Constant, Constant, Word, Constant]
        }
        D::DebugTypeInheritance if is_shader => &[COMPOSITE, Constant, Constant, Word],
        D::DebugTypeInheritance => &[Class, Class, Constant, Constant, Word],
        D::DebugTypeTemplate => &[
            Debug(&[D::DebugTypeComposite, D::DebugFunction]),
            Debug(&[D::DebugTypeTemplateParameter, D::DebugTypeTemplateTemplateParameter]),
        ],
        D::DebugTypeTemplateParameter => &[Text, DebugType, ConstantOrNone, Source, Word, Word],
        D::DebugGlobalVariable => {
            &[Text, DebugType, Source, Word, Word, Scope, Text, Global, Anything, Debug(&[D::DebugTypeMember])]
        }
        D::DebugFunction if !is_shader => {
            &[Text, SIGNATURE, Source, Word, Word, Scope, Text, Word, Word, FunctionOrNone, DECLARATION]
        }
        D::DebugFunction | D::DebugFunctionDeclaration => {
            &[Text, SIGNATURE, Source, Word, Word, Scope, Text, Word, Word, DECLARATION]
        }
        D::DebugFunctionDefinition => &[Debug(&[D::DebugFunction]), Function],
        D::DebugLexicalBlock => &[Source, Word, Word, Scope, Text],
        D::DebugScope => &[Scope, INLINED],
        D::DebugInlinedAt => &[Word, Scope, INLINED],
        D::DebugLocalVariable => &[Text, TypeOrParameter, Source, Word, Word, Scope, Word, Word],
        D::DebugDeclare => &[LOCAL, Storage, EXPRESSION, Integer],
        D::DebugValue => &[LOCAL, Anything, EXPRESSION, Subscript],
        D::DebugOperation => &[Word],
        D::DebugExpression => &[Debug(&[D::DebugOperation])],
        D::DebugLine => &[Source, Word],
        D::DebugBuildIdentifier => &[Text, Word],
        D::DebugEntryPoint => &[Debug(&[D::DebugFunction]), Debug(&[D::DebugCompilationUnit]), Text, Text],
        _ => &[],
    }
}

pub fn check(cx: &Context, inst: Instruction) -> Check {
    let (op, is_shader) = (D(inst.ext_number()), inst.ext_set() == Some(ExtSet::ShaderDebugInfo));
    check_result(cx, inst, OPERAND, &VOID)?;
    if matches!(op, D::DebugTypeVectorIdEXT | D::DebugTypeCooperativeMatrixKHR) {
        require_version(cx, inst, 101)?;
    }
    let sorts = sorts(op, is_shader);
    let Some(last) = sorts.len().checked_sub(1) else { return Ok(()) };
    for (position, (&word, kind)) in known_operands(inst).iter().zip(&inst.arg_kinds()[2..]).enumerate() {
        // An enumeration's list is of pairs.
        let is_pair_start = op == D::DebugTypeEnum && position > last && position % 2 == 0;
        let sort = sorts[position.min(last - usize::from(is_pair_start))];
        let holds = match sort {
            Sort::Word if kind.is_id_use() => literal(cx, word).is_some(),
            _ if kind.is_id_use() => cx.def(word).is_some_and(|def| is_sort(cx, inst, def, sort)),
            Sort::Lanes => (1..=4).contains(&word),
            _ => true,
        };
        if !holds {
            let found = if kind.is_id_use() { "{def}" } else { "{}" };
            let template = ["the {operand} of {op} must be {}, but is ", found].concat();
            fail!(cx, inst, OPERAND, &template, position + 2, &describe(sort), word)?;
        }
    }
    if op == D::DebugFunctionDefinition { check_definition(cx, inst) } else { Ok(()) }
}

fn is_sort(cx: &Context, inst: Instruction, def: Instruction, sort: Sort) -> bool {
    let (id, op) = (def.result_id(), def.op());
    let debug = (op.is_ext_inst() && def.ext_set() == inst.ext_set()).then(|| D(def.ext_number()));
    let is = |ops: &[D]| debug.is_some_and(|debug| ops.contains(&debug));
    let is_none = debug == Some(D::DebugInfoNone);
    let is_integer = || cx.result_type(def).is_int();
    let is_type = || {
        is_none
            || is(&[D::DebugTypeMatrix, D::DebugTypeVectorIdEXT, D::DebugTypeCooperativeMatrixKHR])
            || debug.is_some_and(|debug| (D::DebugTypeBasic..=D::DebugTypeTemplate).contains(&debug))
    };
    let is_counter = || counter_encoding(cx, inst, def) == Some(Encoding::Unsigned);
    let is_parameter = || is(&[D::DebugTypeTemplateParameter, D::DebugTypeTemplateTemplateParameter]);
    match sort {
        Sort::Anything => true,
        Sort::Text => op == Op::String,
        Sort::Word => literal(cx, id).is_some(),
        Sort::WordOrSpecialized => {
            let ty = cx.result_type(def);
            (op == Op::Constant || op.is_spec_constant()) && ty.is_int_of(32) && !ty.signed
        }
        Sort::Lanes => matches!(literal(cx, id), Some(1..=4)),
        Sort::Constant => op == Op::Constant,
        Sort::ConstantOrNone => op == Op::Constant || is_none,
        Sort::Positive => op == Op::Constant && is_integer() && def.arg(0) != 0,
        Sort::Integer => is_integer(),
        Sort::Extent if is_integer() && cx.result_type(def).width < 32 => false,
        Sort::Extent if inst.ext_set() == Some(ExtSet::ShaderDebugInfo) => {
            ((op == Op::Constant || op.is_spec_constant()) && is_integer()) || is_counter()
        }
        Sort::Extent => cx.constant(id).is_some_and(|count| count != 0) || is_counter(),
        Sort::Subscript => {
            (op == Op::Constant && is_integer())
                || matches!(counter_encoding(cx, inst, def), Some(Encoding::Signed | Encoding::Unsigned))
        }
        Sort::Source => is(&[D::DebugSource]),
        Sort::Scope => is(&[D::DebugCompilationUnit, D::DebugFunction, D::DebugLexicalBlock, D::DebugTypeComposite]),
        Sort::DebugType => is_type(),
        Sort::TypeOrParameter => is_type() || is_parameter(),
        Sort::ReturnType => is_type() || is_parameter() || op == Op::TypeVoid,
        Sort::Class => is(&[D::DebugTypeComposite]) && matches!(Tag(def.arg(3)), Tag::Class | Tag::Structure),
        Sort::Storage => matches!(op, Op::Variable | Op::FunctionParameter),
        Sort::Global => {
            let is_replicated = matches!(op, Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT);
            op == Op::Variable || (op.is_constant() && !is_replicated) || is_none
        }
        Sort::Function => op == Op::Function,
        Sort::FunctionOrNone => op == Op::Function || is_none,
        Sort::Debug(ops) => is(ops),
    }
}

/// The encoding of the variable that `def` describes, if its type is a basic one.
fn counter_encoding(cx: &Context, inst: Instruction, def: Instruction) -> Option<Encoding> {
    let variable = sibling(cx, inst, def.result_id());
    let variable = variable.filter(|it| matches!(D(it.ext_number()), D::DebugLocalVariable | D::DebugGlobalVariable));
    let ty =
        variable.and_then(|it| sibling(cx, inst, it.arg(3))).filter(|ty| D(ty.ext_number()) == D::DebugTypeBasic)?;
    if ty.arg_kinds()[4].is_id_use() { literal(cx, ty.arg(4)) } else { Some(ty.arg(4)) }.map(Encoding)
}

#[cold]
fn describe(sort: Sort) -> String {
    String::from(match sort {
        Sort::Anything => "defined",
        Sort::Text => "an OpString",
        Sort::Word => "a 32-bit unsigned OpConstant",
        Sort::WordOrSpecialized => "a 32-bit unsigned constant",
        Sort::Lanes => "from 1 to 4",
        Sort::Constant => "an OpConstant",
        Sort::ConstantOrNone => "an OpConstant or DebugInfoNone",
        Sort::Positive => "a positive integer OpConstant",
        Sort::Integer => "an integer",
        Sort::Extent => "a 32- or 64-bit integer constant, or a debug variable of unsigned integer type",
        Sort::Subscript => "an integer OpConstant, or a debug variable of integer type",
        Sort::Source => "a DebugSource",
        Sort::Scope => "a lexical scope",
        Sort::DebugType => "a debug type",
        Sort::TypeOrParameter => "a debug type or a template parameter",
        Sort::ReturnType => "a debug type, a template parameter or OpTypeVoid",
        Sort::Class => "a DebugTypeComposite that is a class or a structure",
        Sort::Storage => "an OpVariable or an OpFunctionParameter",
        Sort::Global => "an OpVariable, a constant that is not replicated, or DebugInfoNone",
        Sort::Function => "an OpFunction",
        Sort::FunctionOrNone => "an OpFunction or DebugInfoNone",
        Sort::Debug(ops) => {
            let mut names = ops.iter().filter_map(|op| Some(ExtSet::ShaderDebugInfo.instruction(op.0)?.name));
            return String::from("a ") + &crate::validate::message::alternatives(&mut names);
        }
    })
}

fn check_definition(cx: &Context, inst: Instruction) -> Check {
    let Some(function) = cx.function_of(inst) else { return Ok(()) };
    let (own, named) = (function.inst.result_id(), inst.arg(3));
    require!(cx, inst, own == named, DEFINITION, "{op} is in {id}, but names {def}", own, named);
    let first_block = function.range.clone().find(|&index| cx.at(index).op() == Op::Label);
    let template = "{op} must be in the first block of {id}";
    let fits = cx.block_at(inst.index()) == first_block.and_then(|label| cx.block_at(label));
    require!(cx, inst, fits, DEFINITION, template, own);
    Ok(())
}
