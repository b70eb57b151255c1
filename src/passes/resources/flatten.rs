//! Makes an array of arrays of descriptors one array, as Vulkan asks. The last index varies fastest.

use rustc_hash::FxHashMap;

use super::paths::{Regrouping, regroup};
use super::{descriptors, forget_lost_counters, retire, variable_like};
use crate::analysis::element_type;
use crate::diagnostic::Error;
use crate::grammar::Op;
use crate::ir::{Id, Ids, Module, Scalar};
use crate::passes::Context;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let mut variables: Vec<Id> = descriptors(m).filter(|&variable| lengths(m, variable).is_some()).collect();
    let mut flattened = Flattened::default();
    regroup(m, cx, &mut variables, &mut flattened)?;
    for variable in variables {
        cx.remarks.fired("descriptors.flatten", &[variable], "its dimensions are now one");
        let flat = flattened.of(m, variable);
        retire(m, variable, &[flat]);
    }
    forget_lost_counters(m);
    Ok(())
}

/// The lengths of a variable's dimensions, if it has several and can be flattened. A runtime array counts as 1.
fn lengths(m: &Module, variable: Id) -> Option<Vec<u32>> {
    let arrays = std::iter::successors(Some(m.pointee(variable)), |&ty| Some(m.inner_type(ty)));
    let length =
        |(depth, ty)| if depth == 0 && m.op(ty) == Op::TypeRuntimeArray { Some(1) } else { m.member_count(ty) };
    let lengths: Vec<u32> = arrays.take(element_type(m, variable).1).enumerate().map(length).collect::<Option<_>>()?;
    let total = lengths.iter().try_fold(1i32, |total, &length| total.checked_mul(length.try_into().ok()?));
    (lengths.len() > 1 && total.is_some()).then_some(lengths)
}

#[derive(Default)]
struct Flattened(FxHashMap<Id, Id>);

impl Flattened {
    fn of(&mut self, m: &mut Module, variable: Id) -> Id {
        *self.0.entry(variable).or_insert_with(|| {
            let element = element_type(m, variable).0.into();
            let ty = if m.op(m.pointee(variable)) == Op::TypeRuntimeArray {
                m.intern(Op::TypeRuntimeArray, Id::NONE, &[element])
            } else {
                let length = m.uint_constant(lengths(m, variable).into_iter().flatten().product());
                m.intern(Op::TypeArray, Id::NONE, &[element, length.into()])
            };
            variable_like(m, variable, ty, "")
        })
    }
}

impl Regrouping for Flattened {
    fn is_taken_apart(&self, m: &Module, ty: Id) -> bool {
        matches!(m.op(ty), Op::TypeArray | Op::TypeRuntimeArray)
    }

    fn takes_any_index(&self) -> bool {
        true
    }

    fn redirect(&mut self, m: &mut Module, anchor: Id, variable: Id, path: &[Id]) -> Ids {
        let lengths = lengths(m, variable).unwrap_or_default();
        let mut flat = m.uint_constant(0);
        for (&index, &length) in path.iter().zip(&lengths) {
            flat = multiply_add(m, anchor, flat, length, index);
        }
        [self.of(m, variable), flat].into_iter().chain(path.iter().skip(lengths.len()).copied()).collect()
    }
}

/// `outer * length + index`, in 32 bits.
fn multiply_add(m: &mut Module, anchor: Id, outer: Id, length: u32, index: Id) -> Id {
    let uint = m.uint_type(32);
    let emit = |m: &mut Module, op, args: &[Id]| {
        let id = m.insert_before(anchor, op, uint, &args.iter().map(|&arg| arg.into()).collect::<Vec<_>>());
        args.iter().for_each(|&arg| m.hand_over_decorations(arg, id));
        id
    };
    let known = m.constant_index(outer).map(|outer| outer.wrapping_mul(length));
    let inner = match (known, m.constant_index(index)) {
        (Some(start), Some(index)) => return m.uint_constant(start.wrapping_add(index)),
        _ if m.scalar(m.ty(index)) == Some(Scalar::Int(32)) => index,
        _ => emit(m, Op::UConvert, &[index]),
    };
    let start = match known {
        Some(0) => return inner,
        Some(start) => m.uint_constant(start),
        None => {
            let length = m.uint_constant(length);
            emit(m, Op::IMul, &[outer, length])
        }
    };
    emit(m, Op::IAdd, &[start, inner])
}
