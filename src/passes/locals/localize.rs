//! Gives an entry point's own function a local in place of a module-level variable, for promotion to take over.
//!
//! A Private variable that only that function uses becomes local. An output that it reads back or writes more than
//! once gets a local stand-in, which is stored once, at each return.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::pointers::{self, Role, Step, Use};
use crate::diagnostic::Error;
use crate::grammar::{Decoration, ExecutionModel, Op, StorageClass};
use crate::ir::{Edit, Flags, Func, Id, IdMap, Ids, Module, Operand, Operands, Section};
use crate::passes::Context;

#[derive(Clone, Copy, Default)]
struct Usage {
    /// The one function that uses the variable.
    function: Id,
    /// Used elsewhere too, or in a way that depends on its storage class.
    is_fixed: bool,
}

/// What is known of an output variable, or of one member of an output block.
#[derive(Default)]
struct Output {
    loads: u32,
    whole_stores: u32,
    partial_stores: u32,
    has_dynamic_index: bool,
    /// The loads, stores and access chains that name the variable itself.
    users: Ids,
}

impl Output {
    fn accesses(&self) -> u32 {
        self.loads + self.whole_stores + self.partial_stores
    }
}

#[derive(Default)]
struct Scan {
    /// For each candidate.
    usage: IdMap<Usage>,
    chains: Vec<Id>,
    called: FxHashSet<Func>,
    outputs: FxHashMap<(Id, Option<u32>), Output>,
}

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let is_candidate = |&id: &Id| {
        m.op(id) == Op::Variable
            && matches!(m.storage_class(id), Some(StorageClass::Private | StorageClass::Output))
            && !m.has(id, Flags::PINNED)
    };
    let variables: Vec<Id> = m.section(Section::Globals).filter(is_candidate).collect();
    if variables.is_empty() {
        return Ok(());
    }
    let scan = Scan::new(m, &variables);
    let mut entries: Vec<Func> = m.entry_points().filter_map(|entry| m.as_function(m.arg(entry, 1))).collect();
    let mut seen = FxHashSet::default();
    entries.retain(|&func| seen.insert(func) && { !m.function(func).frozen && !scan.called.contains(&func) });
    for func in entries {
        let def = m.function(func).def;
        let is_own =
            |variable: Id| scan.usage.get(variable).is_some_and(|usage| usage.function == def && !usage.is_fixed);
        let private: Ids = variables.iter().copied().filter(|&id| is_own(id) && can_be_local(m, cx, id)).collect();
        make_local(m, cx, func, &private);
        if outputs_are_read_at_return(m, def) {
            let mut outputs: Vec<_> =
                scan.outputs.iter().filter(|(key, output)| is_own(key.0) && output.accesses() > 1).collect();
            outputs.sort_unstable_by_key(|&(key, _)| key);
            for (&(variable, member), output) in outputs {
                shadow_output(m, cx, func, variable, member, output);
            }
        }
    }
    retype_chains(m, &scan.chains);
    Ok(())
}

impl Scan {
    fn new(m: &Module, variables: &[Id]) -> Self {
        let mut scan = Self::default();
        variables.iter().for_each(|&variable| _ = scan.usage.insert(variable, Usage::default()));
        for id in m.section(Section::Globals).chain(m.late_globals()).filter(|&id| m.debug_op(id).is_none()) {
            pointers::for_each_use_by(m, id, |found| scan.note(m, Id::NONE, Use { role: Role::Escape, ..found }));
        }
        for func in m.functions() {
            for id in m.instructions(func) {
                scan.called.extend(m.callee(id));
                pointers::for_each_use_by(m, id, |found| scan.note(m, m.function(func).def, found));
            }
        }
        scan
    }

    #[inline]
    fn note(&mut self, m: &Module, function: Id, Use { user, pointer, root: variable, role }: Use) {
        if !self.usage.contains(variable) {
            return;
        }
        let is_chain = role == Role::Derive(Step::Member);
        let is_output = m.storage_class(variable) == Some(StorageClass::Output);
        let is_block = is_output && m.op(m.pointee(variable)) == Op::TypeStruct;
        let first_index = || pointers::path(m, if is_chain { user } else { pointer }).1.first().copied();
        let member = is_block.then(|| m.constant_index(first_index()?)).flatten();
        let usage = self.usage.entry(variable);
        usage.is_fixed |= (!usage.function.is_none() && usage.function != function)
            || (is_block && member.is_none())
            || !(is_chain || matches!(role, Role::Load | Role::Store));
        usage.function = function;
        self.chains.extend(is_chain.then_some(user));
        if is_output {
            let output = self.outputs.entry((variable, member)).or_default();
            let whole_type = member.map_or(m.pointee(variable), |index| m.member_type(m.pointee(variable), index));
            output.users.extend((pointer == variable).then_some(user));
            match role {
                Role::Load => output.loads += 1,
                Role::Store if m.pointee(pointer) == whole_type => output.whole_stores += 1,
                Role::Store => output.partial_stores += 1,
                _ => output.has_dynamic_index |= m.args(user).skip(1).any(|index| !m.is_constant(index)),
            }
        }
    }
}

fn can_be_local(m: &Module, cx: &Context, variable: Id) -> bool {
    let is_listed = || m.entry_points().any(|entry| m.args(entry).any(|listed| listed == variable));
    m.storage_class(variable) == Some(StorageClass::Private)
        && m.allows(variable, Edit::Replace)
        && cx.remarks.may_fire("localize.private")
        && !(cx.options.preserve_interface && is_listed())
}

fn make_local(m: &mut Module, cx: &mut Context, func: Func, variables: &[Id]) {
    if variables.is_empty() {
        return;
    }
    for &variable in variables {
        cx.remarks.fired("localize.private", &[variable], "only this entry point's own function uses it");
        let ty = m.pointer_type(StorageClass::Function, m.pointee(variable));
        m.set_type(variable, ty);
        m.set_operand(variable, 0, Operand::Lit(StorageClass::Function.0));
    }
    m.move_global_into(func, variables);
    m.retain_interfaces(|m, _, listed| m.is_global(listed));
}

/// In the other stages, outputs are read by emitting a vertex or by other invocations.
fn outputs_are_read_at_return(m: &Module, function: Id) -> bool {
    m.entry_points().filter(|&entry| m.arg(entry, 1) == function).all(|entry| {
        matches!(
            ExecutionModel(m.lit(entry, 0)),
            ExecutionModel::Vertex | ExecutionModel::TessellationEvaluation | ExecutionModel::Fragment
        )
    })
}

fn shadow_output(m: &mut Module, cx: &mut Context, func: Func, variable: Id, member: Option<u32>, output: &Output) {
    let ty = member.map_or(m.pointee(variable), |index| m.member_type(m.pointee(variable), index));
    let returns: Ids =
        m.function(func).blocks.iter().map(|&block| m.terminator(block)).filter(|&id| m.op(id) == Op::Return).collect();
    let stores = output.whole_stores + output.partial_stores;
    let saved = output.loads + output.whole_stores + 2 * output.partial_stores;
    let is_worthwhile = stores > 0 && saved as usize > returns.len();
    if !is_worthwhile
        || output.has_dynamic_index
        || m.operand_count(variable) > 1
        || m.shape(ty).is_none()
        || !m.is_plain_data(ty)
        || m.function(func).has_opaque
        || !cx.remarks.fire("localize.output", &[variable], "it is built up in a local, and stored once at the end")
    {
        return;
    }
    // WebGL and WebGPU make zero of what a shader leaves unwritten, and its author may have come to rely on that.
    let (local, zero) = (m.add_variable(func, ty), m.null(ty));
    m.push_operands(local, &[zero.into()]);
    if m.has(variable, Flags::RELAXED_PRECISION) {
        m.decorate(local, Decoration::RelaxedPrecision, &[]);
    }
    let index = member.map(|_| m.arg(output.users[0], 1));
    for &user in &output.users {
        let operands: Operands =
            [local.into()].into_iter().chain(m.operands(user).skip(1 + usize::from(member.is_some()))).collect();
        m.set_operands(user, &operands);
    }
    for exit in returns {
        let value = m.insert_before(exit, Op::Load, ty, &[local.into()]);
        let target = index.map_or(variable, |index| {
            let pointer_type = m.pointer_type(StorageClass::Output, ty);
            m.insert_before(exit, Op::AccessChain, pointer_type, &[variable.into(), index.into()])
        });
        m.insert_before(exit, Op::Store, Id::NONE, &[target.into(), value.into()]);
    }
}

/// Gives each access chain the storage class of its base.
fn retype_chains(m: &mut Module, chains: &[Id]) {
    for &chain in chains {
        if let Some(class) = m.storage_class(m.arg(chain, 0)).filter(|&class| Some(class) != m.storage_class(chain)) {
            let ty = m.pointer_type(class, m.pointee(chain));
            m.set_type(chain, ty);
        }
    }
}
