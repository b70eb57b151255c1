//! Cooperative matrices: their types, products, conversions and reductions.

use super::signature::*;
use crate::grammar::{
    CooperativeMatrixReduce as Reduce, CooperativeMatrixUse as Use, ExecutionMode, FPEncoding, Scope,
};
use crate::validate::prelude::*;

rules! {
    DECLARATION = "cooperative-matrix.declaration",
        "A cooperative matrix has numeric components and constant parameters.";
    SCOPE = "cooperative-matrix.scope" ["Scope-12243"], "A cooperative matrix's scope is Workgroup or Subgroup.";
    WORKGROUP = "cooperative-matrix.workgroup-size",
        "The workgroup size is defined before a matrix of Workgroup scope.";
    TYPES = "cooperative-matrix.type",
        "The result and operands of a cooperative matrix instruction have the types it takes.";
    SIZES = "cooperative-matrix.shape", "The scopes, sizes and uses of an instruction's cooperative matrices agree.";
    CALLBACK = "cooperative-matrix.function",
        "The function of a reduction or per-element operation takes what it is given.";
}

pub const MATRIX: Want = opaque(Op::TypeCooperativeMatrixKHR);

/// A parameter of the type, which a specialization constant leaves unknown.
#[derive(Clone, Copy)]
pub struct Parameter(pub Option<u64>);

impl Parameter {
    pub fn allows(self, value: u32) -> bool {
        self.agrees(Self(Some(value.into())))
    }

    fn agrees(self, other: Self) -> bool {
        self.0.zip(other.0).is_none_or(|(a, b)| a == b)
    }
}

#[derive(Clone, Copy)]
pub struct MatrixParameters {
    scope: Parameter,
    pub rows: Parameter,
    pub columns: Parameter,
    pub usage: Parameter,
}

impl MatrixParameters {
    pub fn of(cx: &Context, ty: &Type) -> Self {
        let [scope, rows, columns, usage] = [1, 2, 3, 4].map(|index| Parameter(cx.constant(ty.arg(index))));
        Self { scope, rows, columns, usage }
    }

    fn has_size_of(self, other: Self) -> bool {
        self.scope.agrees(other.scope) && self.rows.agrees(other.rows) && self.columns.agrees(other.columns)
    }

    fn transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows, ..self }
    }

    fn may_accumulate(self) -> bool {
        self.usage.allows(Use::MatrixAccumulatorKHR.0)
    }

    fn may_be_factor(self) -> bool {
        self.usage.allows(Use::MatrixAKHR.0) || self.usage.allows(Use::MatrixBKHR.0)
    }
}

pub fn is_same_shape(cx: &Context, a: &Type, b: &Type) -> bool {
    let (first, second) = (MatrixParameters::of(cx, a), MatrixParameters::of(cx, b));
    a.op == b.op && first.has_size_of(second) && first.usage.agrees(second.usage)
}

pub fn check(cx: &Context, inst: Instruction) -> Check {
    const NV: Want = opaque(Op::TypeCooperativeMatrixNV);
    match inst.operation() {
        Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => check_declaration(cx, inst),
        Op::CooperativeMatrixMulAddKHR => check_product(cx, inst, sig![MATRIX, MATRIX, MATRIX, MATRIX]),
        Op::CooperativeMatrixMulAddNV => check_product(cx, inst, sig![NV, NV, NV, NV]),
        Op::CooperativeMatrixLengthKHR | Op::CooperativeMatrixLengthNV => {
            check_result(cx, inst, TYPES, &U32)?;
            let want = if inst.operation() == Op::CooperativeMatrixLengthKHR { MATRIX } else { NV };
            let template = "the Type of {op} must be {}, but is {def}";
            require!(cx, inst, want.accepts(cx, inst.input(0)), TYPES, template, &want.describe(), inst.input(0));
            Ok(())
        }
        Op::CooperativeMatrixGetCoordinateEXT => check_signature(cx, inst, TYPES, sig![I32.vector(2), MATRIX, I32]),
        Op::CooperativeMatrixConvertUseEXT | Op::CooperativeMatrixTransposeNV => {
            check_signature(cx, inst, TYPES, sig![MATRIX, MATRIX])?;
            let (to, from) = (cx.result_type(inst), cx.arg_type(inst, 0));
            let is_kept = (to.scalar_op, to.width, to.encoding) == (from.scalar_op, from.width, from.encoding);
            let template = "{op} may change only the signedness of components, but converts {value}, to {type}";
            let is_allowed = is_kept || inst.op() == Op::CooperativeMatrixTransposeNV;
            require!(cx, inst, is_allowed, TYPES, template, inst.arg(0), to);
            check_conversion(cx, inst)
        }
        Op::CooperativeMatrixReduceEXT => check_reduction(cx, inst),
        Op::CooperativeMatrixPerElementOpEXT => {
            check_signature(cx, inst, TYPES, sig![MATRIX, SAME])?;
            check_per_element(cx, inst)
        }
        _ => Ok(()),
    }
}

fn check_declaration(cx: &Context, inst: Instruction) -> Check {
    let component = cx.ty(inst.arg(0));
    let template = "the components of {op} must be integers or floats, but are {type}";
    require!(cx, inst, component.is_int() || component.is_float(), DECLARATION, template, inst.arg(0));
    let needed = match component.encoding {
        Some(FPEncoding::BFloat16KHR) => Some(Capability::BFloat16CooperativeMatrixKHR),
        Some(FPEncoding::Float8E4M3EXT | FPEncoding::Float8E5M2EXT) => Some(Capability::Float8CooperativeMatrixEXT),
        _ => None,
    };
    if let Some(needed) = needed.filter(|&needed| !cx.has(needed)) {
        fail!(cx, inst, DECLARATION, "a cooperative matrix of {type} needs the capability {}", component, needed)?;
    }
    (1..inst.args().len()).try_for_each(|index| check_operand(cx, inst, DECLARATION, index, &INT.constant()))?;
    let Some(scope) = cx.constant(inst.arg(1)).map(|scope| Scope(scope as u32)) else { return Ok(()) };
    let is_limited = inst.op() == Op::TypeCooperativeMatrixKHR;
    let template = "the scope of {op} must be Workgroup or Subgroup, but is {}";
    require!(cx, inst, !is_limited || matches!(scope, Scope::Workgroup | Scope::Subgroup), SCOPE, template, scope);
    // Later matrices follow whatever the first one follows.
    if scope != Scope::Workgroup || !cx.is_first(WORKGROUP, 0) {
        return Ok(());
    }
    for entry in cx.entry_points() {
        let by_id = cx.mode(entry.function, ExecutionMode::LocalSizeId);
        let is_sized = by_id.is_some() || cx.has_mode(entry.function, ExecutionMode::LocalSize);
        let template = "a matrix of Workgroup scope needs the entry point {id} to have LocalSize or LocalSizeId";
        require!(cx, inst, is_sized, WORKGROUP, template, entry.function);
        for &size in by_id.map_or(&[][..], |mode| &mode.args()[2..]) {
            let template = "a matrix of Workgroup scope must come after the workgroup size {def}";
            require!(cx, inst, cx.module.definition_index(size) < Some(inst.index()), WORKGROUP, template, size);
        }
    }
    Ok(())
}

fn check_product(cx: &Context, inst: Instruction, signature: Signature) -> Check {
    check_signature(cx, inst, TYPES, signature)?;
    let [a, b, c] = [0, 1, 2].map(|index| MatrixParameters::of(cx, cx.arg_type(inst, index)));
    let result = MatrixParameters::of(cx, cx.result_type(inst));
    let has_uses = a.usage.allows(Use::MatrixAKHR.0) && b.usage.allows(Use::MatrixBKHR.0) && c.may_accumulate();
    let template = "the operands of {op} must have the uses MatrixA, MatrixB and MatrixAccumulator, in that order";
    require!(cx, inst, has_uses, SIZES, template);
    let groups: [(&[Parameter], &str); 4] = [
        (&[a.scope, b.scope, c.scope, result.scope], "the scopes of A, B, C and the result"),
        (&[a.rows, c.rows, result.rows], "the rows of A, C and the result"),
        (&[b.columns, c.columns, result.columns], "the columns of B, C and the result"),
        (&[a.columns, b.rows], "the columns of A and the rows of B"),
    ];
    for (parameters, what) in groups {
        let mut known = parameters.iter().filter_map(|parameter| parameter.0);
        if let Some((first, other)) = known.next().and_then(|first| Some((first, known.find(|&it| it != first)?))) {
            fail!(cx, inst, SIZES, "in {op}, {} must be equal, but one is {} and another {}", what, first, other)?;
        }
    }
    Ok(())
}

/// For an instruction that turns its first operand, a cooperative matrix, into another.
pub fn check_conversion(cx: &Context, inst: Instruction) -> Check {
    let (from, to) =
        (MatrixParameters::of(cx, cx.type_of(inst.input(0))), MatrixParameters::of(cx, cx.result_type(inst)));
    let is_decorated = cx.is_decorated(inst.result_id(), Decoration::CooperativeMatrixTransposeEXT);
    let transposes = is_decorated || inst.op() == Op::CooperativeMatrixTransposeNV;
    let may_change = cx.type_of(inst.input(0)).arg(4) != cx.result_type(inst).arg(4);
    let leaves = may_change && from.may_accumulate() && to.may_be_factor();
    let enters = may_change && from.may_be_factor() && to.may_accumulate();
    let may_enter = cx.has(Capability::CooperativeMatrixConversionsEXT);
    let may_leave = may_enter || cx.has(Capability::CooperativeMatrixConversionsNV);
    let (is_allowed, needed) = match inst.op() {
        Op::CooperativeMatrixTransposeNV => {
            (from.may_accumulate() && to.usage.allows(Use::MatrixBKHR.0), "turn an accumulator into a MatrixB")
        }
        _ if is_decorated => (leaves, "turn an accumulator into a MatrixA or MatrixB when it transposes"),
        Op::CooperativeMatrixConvertUseEXT => {
            (leaves || (enters && may_enter), "convert between an accumulator and a factor")
        }
        _ => (from.usage.agrees(to.usage) || (leaves && may_leave) || (enters && may_enter), "keep the matrix's use"),
    };
    let template = "{op} must {}, but converts {value}, to {type}";
    let (has_size, size) = match transposes {
        true => (from.transposed().has_size_of(to), "keep the scope and swap rows and columns"),
        false => (from.has_size_of(to), "keep the scope, rows and columns"),
    };
    require!(cx, inst, has_size, SIZES, template, size, inst.input(0), inst.type_id());
    require!(cx, inst, is_allowed, SIZES, template, needed, inst.input(0), inst.type_id());
    Ok(())
}

/// The return type and then the parameter types of the function that is this operand.
fn callback<'m>(cx: &Context<'m>, inst: Instruction, index: usize) -> Check<&'m [u32]> {
    let Some(function) = cx.def_if(inst.arg(index), Op::Function) else {
        bail!(cx, inst, CALLBACK, "the {operand} of {op} must be a function, but is {def}", index, inst.arg(index));
    };
    Ok(cx.ty(function.signature()).args)
}

fn check_reduction(cx: &Context, inst: Instruction) -> Check {
    check_signature(cx, inst, TYPES, sig![MATRIX, MATRIX.like(RESULT, COMPONENT)])?;
    let (from, to) = (MatrixParameters::of(cx, cx.arg_type(inst, 0)), MatrixParameters::of(cx, cx.result_type(inst)));
    let doubled = |size: Parameter| Parameter(size.0.map(|size| size.saturating_mul(2)));
    let (fits, needed) = match Reduce(inst.arg(1)) {
        Reduce::Row => (from.rows.agrees(to.rows), "keep the rows"),
        Reduce::Column => (from.columns.agrees(to.columns), "keep the columns"),
        Reduce::_2x2 => {
            (from.rows.agrees(doubled(to.rows)) && from.columns.agrees(doubled(to.columns)), "halve rows and columns")
        }
        Reduce(mask) => (mask == Reduce::Row.0 | Reduce::Column.0, "be by Row, Column, both, or 2x2"),
    };
    let template = "this {op} must {}, but reduces {value}, to {type}";
    require!(cx, inst, fits, SIZES, template, needed, inst.arg(0), inst.type_id());
    let is_alike = from.scope.agrees(to.scope) && from.may_accumulate() && to.may_accumulate();
    require!(cx, inst, is_alike, SIZES, template, "be between accumulators of one scope", inst.arg(0), inst.type_id());
    let component = cx.result_type(inst).scalar;
    let template = "the CombineFunc of {op} must take two of {type} and return one, but is {def}";
    require!(cx, inst, callback(cx, inst, 2)? == [component; 3], CALLBACK, template, component, inst.arg(2));
    Ok(())
}

fn check_per_element(cx: &Context, inst: Instruction) -> Check {
    let (matrix, function, extras) = (cx.result_type(inst), inst.arg(1), &inst.args()[2..]);
    let is_index = |id| cx.ty(id).is_int_of(32);
    let parameters = match *callback(cx, inst, 1)? {
        [result, row, column, element, ref rest @ ..]
            if [result, element] == [matrix.scalar; 2]
                && is_index(row)
                && is_index(column)
                && rest.len() == extras.len() =>
        {
            rest
        }
        _ => {
            let template = "{def} must take a 32-bit row and column, a {type} and the {} further operands of {op}, \
                and return the element's type";
            return fail!(cx, inst, CALLBACK, template, function, matrix.scalar, extras.len());
        }
    };
    for (&extra, &parameter) in extras.iter().zip(parameters) {
        let ty = cx.type_of(extra);
        let template = "a matrix operand of {op} must have the type {type}, but is {value}";
        require!(cx, inst, !ty.is_cooperative_matrix() || ty == matrix, TYPES, template, matrix, extra);
        let passed = if ty == matrix { matrix.scalar } else { ty.id };
        let template = "{op} passes {type} for {id}, but {def} takes {type}";
        require!(cx, inst, passed == parameter, CALLBACK, template, passed, extra, function, parameter);
    }
    Ok(())
}
