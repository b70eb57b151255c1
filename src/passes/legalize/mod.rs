//! Lowers the LLVM intrinsics that LLVM's SPIR-V back end leaves as calls of imported functions, which no driver
//! can link. An import that is no known intrinsic stays.

mod floats;
mod matrices;

use super::Context;
use crate::diagnostic::{Diagnostic, Error};
use crate::grammar::{Capability, Decoration, ExtSet, LinkageType, Op, OpenClOp, StorageClass};
use crate::ir::{Ext, Flags, Id, Ids, Module, Operand, Operands, Section};

struct Intrinsic {
    /// Without `llvm.` and the types.
    name: &'static str,
    rule: &'static str,
    algebra: &'static str,
    /// Gives the result, or says why there is none.
    lower: fn(&mut Call) -> Result<Id, &'static str>,
}

static INTRINSICS: &[Intrinsic] = &[
    Intrinsic {
        name: "canonicalize",
        rule: "legalize.canonicalize",
        algebra: "canonicalize(x) = x * 1.0, never folded",
        lower: floats::canonicalize,
    },
    Intrinsic {
        name: "minimumnum",
        rule: "legalize.minimumnum",
        algebra: "minimumnum(x, y) = fmin(x * 1.0, y * 1.0)",
        lower: floats::minimum,
    },
    Intrinsic {
        name: "maximumnum",
        rule: "legalize.maximumnum",
        algebra: "maximumnum(x, y) = fmax(x * 1.0, y * 1.0)",
        lower: floats::maximum,
    },
    Intrinsic {
        name: "sincos",
        rule: "legalize.sincos",
        algebra: "sincos(x) = {sin(x), cos(x)}",
        lower: floats::sincos,
    },
    Intrinsic {
        name: "sincospi",
        rule: "legalize.sincospi",
        algebra: "sincospi(x) = {sinpi(x), cospi(x)}",
        lower: floats::sincospi,
    },
    Intrinsic {
        name: "spv.faceforward",
        rule: "legalize.faceforward",
        algebra: "faceforward(N, I, Ng) = FaceForward(N, I, Ng)",
        lower: floats::faceforward,
    },
    Intrinsic {
        name: "matrix.transpose",
        rule: "legalize.transpose",
        algebra: "transpose(m) = shuffle(m)",
        lower: matrices::transpose,
    },
    Intrinsic {
        name: "matrix.multiply",
        rule: "legalize.multiply",
        algebra: "a * b = a sum of products of shuffles",
        lower: matrices::multiply,
    },
];

const WRONG_SIGNATURE: &str = "its operands and result are not of the types that LLVM gives it";

/// A call that is being lowered.
struct Call<'a, 'c> {
    m: &'a mut Module,
    cx: &'a Context<'c>,
    id: Id,
    args: Ids,
}

impl Call<'_, '_> {
    fn emit(&mut self, op: Op, ty: Id, args: &[Id]) -> Id {
        self.emit_operands(op, ty, &args.iter().copied().map(Operand::Id).collect::<Operands>())
    }

    fn emit_operands(&mut self, op: Op, ty: Id, operands: &[Operand]) -> Id {
        let id = self.m.insert_before(self.id, op, ty, operands);
        self.m.copy_value_decorations(self.id, id);
        id
    }

    /// Does `work` in the type `result`, or in 32-bit floats if the module may only store that type.
    fn computing(&mut self, result: Id, args: &[Id], work: impl FnOnce(&mut Self, Id, &[Id]) -> Id) -> Id {
        let Some(shape) =
            self.m.shape(result).filter(|shape| shape.scalar.is_float() && !self.m.can_compute_with(shape.scalar))
        else {
            return work(self, result, args);
        };
        let float = self.m.float_type(32);
        let widen = |&arg: &Id| {
            let lanes = self.m.shape(self.m.ty(arg)).map_or(1, |shape| shape.lanes);
            let ty = self.m.vector_type(float, lanes);
            self.emit(Op::FConvert, ty, &[arg])
        };
        let args: Ids = args.iter().map(widen).collect();
        let ty = self.m.vector_type(float, shape.lanes);
        let wide = work(self, ty, &args);
        self.emit(Op::FConvert, result, &[wide])
    }
}

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let imports = m.functions().filter(|&func| m.function(func).blocks.is_empty());
    let mut known: Vec<_> = imports.filter_map(|func| Some((func, intrinsic(m, m.function(func).def)?))).collect();
    known.retain(|(_, intrinsic)| cx.remarks.may_fire(intrinsic.rule));
    let has_opencl = m.section(Section::Imports).any(|id| m.imported_set(id) == ExtSet::OpenCl);
    if known.is_empty() && !has_opencl {
        return Ok(());
    }
    for func in m.all_functions() {
        let is_suspect = |&id: &Id| matches!(m.op(id), Op::FunctionCall | Op::ExtInst);
        for id in m.instructions(func).filter(is_suspect).collect::<Vec<_>>() {
            check_result_pointer(m, id)?;
            if let Some(Ok(index)) = m.callee(id).map(|callee| known.binary_search_by_key(&callee, |row| row.0)) {
                lower(m, cx, id, known[index].1)?;
            }
        }
    }
    if !known.is_empty() {
        // The address of an import may be taken.
        let taken: Vec<Id> = m
            .section(Section::Globals)
            .filter(|&id| m.op(id) == Op::ConstantFunctionPointerINTEL)
            .map(|id| m.arg(id, 0))
            .collect();
        for (func, _) in known {
            let def = m.function(func).def;
            if !taken.contains(&def) && !m.has(def, Flags::PINNED) {
                m.remove_function(func);
            }
        }
        let is_linked =
            m.section(Section::Decorations).any(|id| m.decoration_kind(id) == Some(Decoration::LinkageAttributes));
        if !is_linked && m.entry_points().next().is_some() {
            m.remove_capability(Capability::Linkage);
        }
    }
    Ok(())
}

/// Both `llvm.sincos.f32` and `spirv.llvm_sincos_f32` name one.
fn intrinsic(m: &Module, function: Id) -> Option<&'static Intrinsic> {
    let linkage = m
        .decoration(function, Decoration::LinkageAttributes)
        .filter(|_| m.linkage(function) == Some(LinkageType::Import))?;
    let spelt = m.string(linkage, 2);
    let name = match spelt.strip_prefix("spirv.llvm_") {
        Some(name) => name.replace('_', "."),
        None => spelt.strip_prefix("llvm.")?.to_owned(),
    };
    let is_type =
        |word: &str| word.starts_with(['v', 'f', 'b', 'i']) && word.ends_with(|last: char| last.is_ascii_digit());
    INTRINSICS.iter().find(|intrinsic| {
        let types = name.strip_prefix(intrinsic.name).and_then(|rest| rest.strip_prefix('.'));
        types.is_some_and(|types| types.split('.').all(is_type))
    })
}

fn lower(m: &mut Module, cx: &mut Context, id: Id, intrinsic: &Intrinsic) -> Result<(), Error> {
    let args = m.args(id).skip(1).collect();
    let value = (intrinsic.lower)(&mut Call { m, cx, id, args }).map_err(|reason| {
        let message = format!("llvm.{} cannot be lowered: {reason}", intrinsic.name);
        fault(m, id, Diagnostic::error("legalize.no-lowering", message))
    })?;
    if cx.remarks.enabled() {
        let message = format!("this call of llvm.{} became instructions that a driver can run", intrinsic.name);
        cx.remarks.add(intrinsic.rule, intrinsic.algebra, true, &[id, value], message);
    }
    m.replace(id, value);
    Ok(())
}

/// The effects table relies on this, so it is checked even when validation is skipped.
fn check_result_pointer(m: &Module, id: Id) -> Result<(), Error> {
    use StorageClass as Class;
    if m.ext(id) != Some(Ext::OpenCl(OpenClOp::sincos)) {
        return Ok(());
    }
    let found = match m.storage_class(m.arg(id, 3)) {
        Some(Class::CrossWorkgroup | Class::Workgroup | Class::Function | Class::Generic) => return Ok(()),
        Some(class) => format!("points to {class} storage"),
        None => "is not a pointer".into(),
    };
    let message = format!(
        "sincos writes through cosval, which {found}; \
        it must point to CrossWorkgroup, Workgroup, Function or Generic storage"
    );
    Err(fault(m, id, Diagnostic::error("legalize.sincos-pointer", message)))
}

fn fault(m: &Module, id: Id, diagnostic: Diagnostic) -> Error {
    diagnostic.at(super::blame::place_of(m, id)).into()
}
