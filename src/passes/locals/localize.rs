//! Gives an entry point's own function a local in place of a module-level variable, for promotion to take over.
//!
//! A Private variable that only such functions use becomes a local of each, and one that nothing reads loses its
//! stores. An output that is read back or written more than once gets a local stand-in, which is stored at each return.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::pointer_uses::{self, Role, Use};
use crate::analysis::pointers::{self, Step};
use crate::diagnostic::Error;
use crate::grammar::{Decoration, ExecutionModel, Op, StorageClass};
use crate::ir::{Edit, Flags, Func, Id, IdMap, Ids, Module, Operand, Operands, Section};
use crate::passes::{Context, Goal};

#[derive(Clone, Copy, Default)]
struct Usage {
    /// The last function that uses the variable, and whether another does.
    function: Id,
    is_shared: bool,
    /// Used in a way that depends on its storage class.
    is_fixed: bool,
    is_loaded: bool,
    /// An entry point lists it, and must go on doing so.
    is_preserved: bool,
}

/// What is known of an output variable, or of one member of an output block.
#[derive(Default)]
struct Output {
    loads: u32,
    whole_stores: u32,
    partial_stores: u32,
    has_dynamic_index: bool,
    /// A bit for each lane that some store gives a value.
    written_lanes: u32,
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
    /// Each Private variable with a function, and an instruction there that names it.
    private_uses: Vec<(Id, Func, Id)>,
    private_stores: Vec<(Id, Id)>,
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
    let mut scan = Scan::new(m, &variables);
    for listed in m.entry_points().flat_map(|entry| m.args(entry)) {
        if cx.options.preserve_interface && scan.usage.contains(listed) {
            scan.usage.entry(listed).is_preserved = true;
        }
    }
    let entries = m.entry_points().filter_map(|entry| m.as_function(m.entry_function(entry)));
    let entries: FxHashSet<Func> =
        entries.filter(|&func| !m.function(func).frozen && !scan.called.contains(&func)).collect();
    scan.private_uses.sort_by_key(|&(variable, ..)| variable);
    let mut moved = Vec::new();
    for uses in scan.private_uses.chunk_by(|a, b| a.0 == b.0) {
        let (variable, func, _) = uses[0];
        let usage = scan.usage.get(variable).unwrap_or_default();
        if usage.is_fixed || usage.is_preserved || !can_be_local(m, cx, variable) {
            continue;
        }
        match (uses.iter().all(|(_, func, _)| entries.contains(func)), usage.is_shared) {
            (true, false) => moved.push((func, variable)),
            (true, true) => give_each_its_own(m, cx, variable, uses),
            (false, _) => {}
        }
    }
    make_local(m, cx, moved);
    let mut outputs: Vec<_> = scan.outputs.iter().filter(|(_, output)| output.accesses() > 1).collect();
    outputs.sort_unstable_by_key(|&(key, _)| key);
    let read_early = m.entry_points().filter(|&entry| !outputs_are_read_at_return(m, entry));
    let read_early: FxHashSet<Func> = read_early.filter_map(|entry| m.as_function(m.entry_function(entry))).collect();
    for (&(variable, member), output) in outputs {
        let usage = scan.usage.get(variable).filter(|usage| !usage.is_fixed && !usage.is_shared);
        if let Some(func) = usage.and_then(|usage| m.as_function(usage.function))
            && entries.contains(&func)
            && !read_early.contains(&func)
        {
            shadow_output(m, cx, func, variable, member, output);
        }
    }
    scan.drop_unread_stores(m, cx);
    retype_chains(m, &scan.chains);
    Ok(())
}

impl Scan {
    fn new(m: &Module, variables: &[Id]) -> Self {
        let mut scan = Self::default();
        variables.iter().for_each(|&variable| _ = scan.usage.insert(variable, Usage::default()));
        for id in m.section(Section::Globals).chain(m.late_globals()).filter(|&id| m.debug_op(id).is_none()) {
            pointer_uses::for_each_use_by(m, id, |found| scan.note(m, Id::NONE, Use { role: Role::Escape, ..found }));
        }
        for func in m.functions() {
            for id in m.instructions(func) {
                if let Some(callee) = m.callee(id) {
                    scan.called.insert(callee);
                }
                pointer_uses::for_each_pointer(m, id, |found| {
                    if scan.usage.contains(found.root) {
                        scan.note(m, m.function(func).def, found.with_role(m));
                    }
                });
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
        usage.is_shared |= !usage.function.is_none() && usage.function != function;
        usage.is_fixed |= (is_block && member.is_none()) || !(is_chain || matches!(role, Role::Load | Role::Store));
        usage.is_loaded |= role == Role::Load;
        usage.function = function;
        self.chains.extend(is_chain.then_some(user));
        if is_output {
            let output = self.outputs.entry((variable, member)).or_default();
            let whole_type = member.map_or(m.pointee(variable), |index| m.member_type(m.pointee(variable), index));
            output.users.extend((pointer == variable).then_some(user));
            if role == Role::Store {
                output.written_lanes |= written_lanes(m, user, m.pointee(pointer) == whole_type);
            }
            match role {
                Role::Load => output.loads += 1,
                Role::Store if m.pointee(pointer) == whole_type => output.whole_stores += 1,
                Role::Store => output.partial_stores += 1,
                _ => output.has_dynamic_index |= m.args(user).skip(1).any(|index| !m.is_constant(index)),
            }
        } else if let Some(func) = m.as_function(function) {
            self.private_uses.extend((pointer == variable).then_some((variable, func, user)));
            self.private_stores.extend((role == Role::Store && !m.function(func).frozen).then_some((variable, user)));
        }
    }

    fn drop_unread_stores(&self, m: &mut Module, cx: &mut Context) {
        for &(variable, store) in &self.private_stores {
            if self.usage.get(variable).is_some_and(|usage| !usage.is_loaded && !usage.is_fixed)
                && m.storage_class(pointers::root(m, m.pointer(store))) == Some(StorageClass::Private)
                && m.allows(variable, Edit::Replace)
                && cx.remarks.fire("localize.unread", &[store, variable], "nothing reads this Private variable")
            {
                m.remove(store);
            }
        }
    }
}

/// Compilers write some lanes one by one, or shuffle them into what the output held.
fn written_lanes(m: &Module, store: Id, is_whole: bool) -> u32 {
    let (pointer, value) = (m.pointer(store), m.stored_value(store));
    let old = m.left(value);
    if !is_whole {
        m.args(pointer).last().and_then(|lane| 1u32.checked_shl(m.constant_index(lane)?)).unwrap_or(0)
    } else if m.op(value) == Op::VectorShuffle && m.op(old) == Op::Load && m.pointer(old) == pointer {
        m.lits(value).zip(0..u32::BITS).filter(|(from, lane)| from != lane).map(|(_, lane)| 1 << lane).sum()
    } else {
        u32::MAX
    }
}

fn can_be_local(m: &Module, cx: &Context, variable: Id) -> bool {
    m.storage_class(variable) == Some(StorageClass::Private)
        && m.allows(variable, Edit::Replace)
        && cx.remarks.may_fire("localize.private")
}

fn make_local(m: &mut Module, cx: &mut Context, mut moved: Vec<(Func, Id)>) {
    if moved.is_empty() {
        return;
    }
    moved.sort_by_key(|&(func, _)| func.index());
    for &(_, variable) in &moved {
        cx.remarks.fired("localize.private", &[variable], "only this entry point's own function uses it");
        let ty = m.pointer_type(StorageClass::Function, m.pointee(variable));
        m.set_type(variable, ty);
        m.set_operand(variable, 0, Operand::Lit(StorageClass::Function.0));
    }
    m.move_globals_into_functions(&moved);
    m.retain_interfaces(|m, _, listed| m.is_global(listed));
}

fn give_each_its_own(m: &mut Module, cx: &mut Context, variable: Id, uses: &[(Id, Func, Id)]) {
    cx.remarks.fired("localize.private", &[variable], "each entry point that uses it has a copy of its own");
    for own in uses.chunk_by(|a, b| a.1 == b.1) {
        let local = m.add_variable(own[0].1, m.pointee(variable));
        m.push_operands(local, &m.operands(variable).skip(1).collect::<Operands>());
        m.copy_decorations(variable, local);
        own.iter().for_each(|&(.., user)| m.set_operand(user, 0, local));
    }
}

/// In the other stages, outputs are read by emitting a vertex or by other invocations.
fn outputs_are_read_at_return(m: &Module, entry: Id) -> bool {
    matches!(m.stage(entry), ExecutionModel::Vertex | ExecutionModel::TessellationEvaluation | ExecutionModel::Fragment)
}

fn shadow_output(m: &mut Module, cx: &mut Context, func: Func, variable: Id, member: Option<u32>, output: &Output) {
    let ty = member.map_or(m.pointee(variable), |index| m.member_type(m.pointee(variable), index));
    let returns: Ids =
        m.function(func).blocks.iter().map(|&block| m.terminator(block)).filter(|&id| m.op(id) == Op::Return).collect();
    let stores = output.whole_stores + output.partial_stores;
    let saved = output.loads + output.whole_stores + 2 * output.partial_stores;
    let is_worthwhile = stores > 0 && saved as usize > returns.len();
    // A lane that is never written would now be exported, as zero.
    let has_gaps = m.shape(ty).is_some_and(|shape| output.written_lanes.trailing_ones() < shape.lanes);
    if !is_worthwhile
        || (has_gaps && cx.goal == Goal::Speed)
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
    let index = member.map(|_| m.first_index(output.users[0]));
    for &user in &output.users {
        let operands: Operands =
            [local.into()].into_iter().chain(m.operands(user).skip(1 + usize::from(member.is_some()))).collect();
        m.set_operands(user, &operands);
    }
    for exit in returns {
        let value = m.insert_before(exit, Op::Load, ty, &[local.into()]);
        let target = index.map_or(variable, |index| m.insert_chain(exit, variable, &[index]));
        m.insert_before(exit, Op::Store, Id::NONE, &[target.into(), value.into()]);
    }
}

/// Gives each access chain the storage class of its base.
fn retype_chains(m: &mut Module, chains: &[Id]) {
    for &chain in chains {
        if let Some(class) = m.storage_class(m.base(chain)).filter(|&class| Some(class) != m.storage_class(chain)) {
            let ty = m.pointer_type(class, m.pointee(chain));
            m.set_type(chain, ty);
        }
    }
}
