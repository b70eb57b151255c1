//! Changes the signatures of functions that only this module calls: unused parameters and results go, an argument
//! that is the same constant at every call moves inside, and a pointer to the caller's local becomes the value.
//!
//! Compilers pass every argument through a pointer, which would keep both sides' variables in memory.

use crate::analysis::operands::may_stand_for_parameter;
use crate::analysis::pointer_uses::{self, Role, Use};
use crate::analysis::pointers::{self, Step};
use crate::diagnostic::Error;
use crate::grammar::{Capability, Decoration, FunctionParameterAttribute, Op, StorageClass};
use crate::ir::{Edit, Flags, Func, Id, IdMap, Ids, Module, Operand, Operands};
use crate::passes::Context;

/// A larger aggregate is cheaper to reach through its pointer than to copy.
const MAX_MEMBERS: u32 = 64;

/// How a parameter, a local or a call's result is used.
#[derive(Clone, Copy, Default)]
struct Usage {
    /// Not counted for a local.
    uses: u32,
    /// For a pointer, through any access chain.
    loads: u32,
    stores: u32,
    calls: u32,
    escapes: bool,
    /// The latest store of all of it.
    last_fill: Id,
}

#[derive(Default)]
struct Census {
    usage: IdMap<Usage>,
    /// Nothing is known of the instructions from this one on.
    id_limit: usize,
    /// The calls that have an argument which was not stored just before.
    stale_arguments: Vec<(Id, Id)>,
}

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    if m.functions().nth(1).is_none() {
        return Ok(());
    }
    let graph = cx.call_graph(m);
    let is_open = |&func: &Func| {
        let sites = graph.call_sites(func);
        !graph.has_fixed_signature(func)
            && !graph.is_recursive(func)
            && !sites.is_empty()
            && sites.iter().all(|&(caller, call)| {
                !m.function(caller).frozen && !m.has(call, Flags::PINNED) && m.allows(call, Edit::Rewrite)
            })
            && m.allows(m.function(func).def, Edit::Rewrite)
            && m.function(func).params.iter().all(|&param| !m.has(param, Flags::PINNED | Flags::UNKNOWN_DECORATION))
    };
    let open: Vec<Func> = graph.bottom_up().iter().copied().filter(is_open).collect();
    let mut involved: Vec<Func> =
        open.iter().flat_map(|&func| graph.call_sites(func).iter().map(|site| site.0).chain([func])).collect();
    involved.sort_unstable();
    involved.dedup();
    let mut census = Census { id_limit: m.id_limit(), ..Census::default() };
    involved.iter().for_each(|&func| census.count(m, func));
    census.stale_arguments.sort_unstable();
    for func in open {
        let edits = m.edits();
        let calls: Vec<Id> = graph.call_sites(func).iter().map(|site| site.1).collect();
        let mut change = Change { census: &census, func, calls: &calls };
        change.drop_result(m, cx);
        change.drop_parameters(m, cx);
        change.pass_values(m, cx);
        if m.edits() != edits {
            let def = m.function(func).def;
            let ty =
                m.function_type(m.ty(def), m.function(func).params.iter().map(|&param| m.ty(param)).collect::<Ids>());
            m.set_operand(def, 1, ty);
        }
    }
    Ok(())
}

impl Census {
    fn count(&mut self, m: &Module, func: Func) {
        for id in m.instructions(func) {
            for arg in m.args(id) {
                if matches!(m.op(arg), Op::FunctionParameter | Op::FunctionCall) {
                    self.usage.entry(arg).uses += 1;
                }
            }
            pointer_uses::for_each_pointer(m, id, |found| {
                if m.op(found.root) == Op::FunctionParameter || pointers::is_local_variable(m, found.root) {
                    self.note(m, found.with_role(m));
                }
            });
        }
    }

    fn note(&mut self, m: &Module, Use { user, pointer, root, role }: Use) {
        let usage = self.usage.entry(root);
        match role {
            Role::Load => usage.loads += 1,
            Role::Store => {
                usage.stores += 1;
                usage.last_fill = if pointer == root { user } else { usage.last_fill };
            }
            Role::Argument if pointer == root => {
                usage.calls += 1;
                if m.block_of(std::mem::take(&mut usage.last_fill)) != m.block_of(user) {
                    self.stale_arguments.push((user, root));
                }
            }
            Role::Derive(Step::Member) => {}
            _ => usage.escapes = true,
        }
    }

    fn of(&self, id: Id) -> Usage {
        self.usage.get(id).unwrap_or_default()
    }
}

struct Change<'a> {
    census: &'a Census,
    func: Func,
    calls: &'a [Id],
}

impl Change<'_> {
    fn returns(&self, m: &Module) -> Ids {
        m.function(self.func)
            .blocks
            .iter()
            .map(|&block| m.terminator(block))
            .filter(|&id| m.op(id).is_return())
            .collect()
    }

    fn set_result_type(&self, m: &mut Module, ty: Id) {
        for id in self.calls.iter().copied().chain([m.function(self.func).def]) {
            m.set_type(id, ty);
            m.decorations(id)
                .filter_map(|found| m.decoration_kind(found))
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|kind| m.undecorate(id, kind));
        }
    }

    fn drop_result(&mut self, m: &mut Module, cx: &mut Context) {
        let def = m.function(self.func).def;
        if m.op(m.ty(def)) == Op::TypeVoid
            || self.calls.iter().any(|&call| self.census.of(call).uses > 0)
            || !cx.remarks.fire("signatures.unused-result", &[def], "no caller uses the result")
        {
            return;
        }
        self.returns(m).into_iter().for_each(|exit| m.rewrite(exit, Op::Return, &[]));
        let void = m.void_type();
        self.set_result_type(m, void);
    }

    fn pass_values(&mut self, m: &mut Module, cx: &mut Context) {
        let mut written = Vec::new();
        // A function that has a parameter for its result may have no other result.
        let is_for_result = |decoration| {
            m.own_decoration(decoration) == Decoration::FuncParamAttr
                && m.decoration_literal(decoration) == FunctionParameterAttribute::Sret.0
        };
        let function = m.function(self.func);
        let can_return = m.op(m.ty(function.def)) == Op::TypeVoid
            && !function.params.iter().flat_map(|&param| m.decorations(param)).any(is_for_result);
        for (index, param) in m.function(self.func).params.clone().into_iter().enumerate() {
            if !self.can_pass_by_value(m, index, param) || !cx.portability.allows_values_of(m, m.pointee(param)) {
                continue;
            }
            let (usage, ty) = (self.census.of(param), m.pointee(param));
            let is_seen = usage.stores + usage.calls > 0
                && self.calls.iter().any(|&call| self.is_read_after(call, m.arg(call, index + 1)));
            let reason = "every caller passes its own local, so the value is passed instead";
            if (is_seen && !can_return) || !cx.remarks.fire("signatures.by-value", &[param], reason) {
                continue;
            }
            let local = m.add_variable(self.func, ty);
            m.copy_value_decorations(param, local);
            let value = m.retype_parameter(self.func, index, ty);
            m.replace(param, local);
            let start = m.first_after_phis(m.entry_block(self.func));
            m.add_store(start, local, value);
            let homes: Ids = self.calls.iter().map(|&call| m.arg(call, index + 1)).collect();
            for (&call, &home) in self.calls.iter().zip(&homes) {
                let loaded = m.insert_before(call, Op::Load, ty, &[home.into()]);
                m.set_operand(call, index + 1, loaded);
            }
            written.extend(is_seen.then_some((local, homes)));
        }
        if !written.is_empty() {
            self.return_written(m, &written);
        }
    }

    /// Whether nothing but this parameter can reach the arguments while the function runs.
    fn can_pass_by_value(&self, m: &Module, index: usize, param: Id) -> bool {
        let ty = m.pointee(param);
        // With real addresses, a function that is handed the pointer may keep it.
        let can_be_kept = !m.has_logical_pointers() || m.has_capability(Capability::VariablePointersStorageBuffer);
        let is_own_local = |call: Id| {
            let argument = m.arg(call, index + 1);
            let usage = self.census.of(argument);
            pointers::is_local_variable(m, argument)
                && m.allows(argument, Edit::Replace)
                && argument.index() < self.census.id_limit
                && !usage.escapes
                && (!can_be_kept || usage.calls == 1)
                && m.args(call).filter(|&arg| arg == argument).count() == 1
        };
        let usage = self.census.of(param);
        m.storage_class(param) == Some(StorageClass::Function)
            && m.allows(param, Edit::Replace)
            && m.is_plain_data(ty)
            && m.member_count(ty).unwrap_or(0) <= MAX_MEMBERS
            && !usage.escapes
            && (!can_be_kept || usage.calls == 0)
            && self.calls.iter().all(|&call| is_own_local(call))
    }

    /// False for a temporary that is only ever filled and then passed.
    fn is_read_after(&self, call: Id, argument: Id) -> bool {
        let usage = self.census.of(argument);
        usage.loads > 0 || usage.calls > 1 || self.census.stale_arguments.binary_search(&(call, argument)).is_ok()
    }

    /// Returns the final values of the locals, as a struct if there are several, and stores each in its caller's home.
    fn return_written(&self, m: &mut Module, written: &[(Id, Ids)]) {
        let types: Operands = written.iter().map(|(local, _)| m.pointee(*local).into()).collect();
        let ty = if let [(only, _)] = written {
            m.pointee(*only)
        } else {
            m.add_to_section(crate::ir::Section::Globals, Op::TypeStruct, Id::NONE, &types)
        };
        for exit in self.returns(m) {
            let parts: Operands = written
                .iter()
                .map(|&(local, _)| m.insert_before(exit, Op::Load, m.pointee(local), &[local.into()]).into())
                .collect();
            let result = if let [only] = parts[..] {
                only
            } else {
                m.insert_before(exit, Op::CompositeConstruct, ty, &parts).into()
            };
            m.rewrite(exit, Op::ReturnValue, &[result]);
        }
        self.set_result_type(m, ty);
        for (site, &call) in self.calls.iter().enumerate() {
            let Some(after) = m.following(call) else { continue };
            for (index, (local, homes)) in written.iter().enumerate() {
                let operands = [call.into(), Operand::Lit(index as u32)];
                let part = if written.len() == 1 {
                    call
                } else {
                    m.insert_before(after, Op::CompositeExtract, m.pointee(*local), &operands)
                };
                m.add_store(after, homes[site], part);
            }
        }
    }

    fn drop_parameters(&mut self, m: &mut Module, cx: &mut Context) {
        let mut kept = Vec::new();
        for (index, param) in m.function(self.func).params.clone().into_iter().enumerate() {
            let first = m.arg(self.calls[0], index + 1);
            let is_fixed = m.is_global(first)
                && may_stand_for_parameter(m, param, first)
                && self.calls.iter().all(|&call| m.arg(call, index + 1) == first);
            if is_fixed && cx.remarks.fire("signatures.fixed-argument", &[param, first], "every caller passes this") {
                m.replace(param, first);
            } else if self.census.of(param).uses == 0
                && cx.remarks.fire("signatures.unused-parameter", &[param], "the function does not use it")
            {
                m.remove(param);
            } else {
                kept.push(index);
            }
        }
        if kept.len() == m.function(self.func).params.len() {
            return;
        }
        m.drop_dead_parameters(self.func);
        for &call in self.calls {
            let operands: Operands =
                [0].into_iter().chain(kept.iter().map(|index| index + 1)).map(|at| m.arg(call, at).into()).collect();
            m.set_operands(call, &operands);
        }
    }
}
