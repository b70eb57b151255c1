//! What an entry point statically uses.

use crate::grammar::{BuiltIn, Decoration, ExecutionModel, Op};
use crate::ir::{Id, IdMap, Module, Section};

/// Everything outside functions that one entry point names, itself or through its calls.
#[derive(Default)]
pub struct Usage {
    seen: IdMap<()>,
    /// In the order of the module.
    pub globals: Vec<Id>,
}

impl Usage {
    pub fn of(m: &Module, entry: Id) -> Self {
        let mut usage = Self::default();
        usage.compute(m, entry, &[]);
        usage
    }

    /// Starts again, for `entry`. `also` are taken to be used.
    pub fn compute(&mut self, m: &Module, entry: Id, also: &[Id]) {
        self.seen.clear();
        self.globals.clear();
        also.iter().chain([&m.entry_function(entry)]).for_each(|&id| self.add(m, id));
        let mut next = 0;
        while let Some(&id) = self.globals.get(next) {
            next += 1;
            let body = m.as_function(id).into_iter().flat_map(|func| m.instructions(func));
            for user in body.chain([id]) {
                m.args(user).chain([m.ty(user)]).for_each(|arg| self.add(m, arg));
            }
        }
        self.globals.sort_unstable();
    }

    fn add(&mut self, m: &Module, id: Id) {
        if m.is_global(id) && m.debug_op(id).is_none() && self.seen.insert(id, ()) {
            self.globals.push(id);
        }
    }

    pub fn contains(&self, id: Id) -> bool {
        self.seen.contains(id)
    }
}

pub fn is_variable(m: &Module, id: Id) -> bool {
    matches!(m.op(id), Op::Variable | Op::UntypedVariableKHR)
}

/// The execution modes of an entry point.
pub fn modes(m: &Module, entry: Id) -> impl Iterator<Item = Id> + Clone {
    m.execution_modes().filter(move |&mode| m.mode_function(mode) == m.entry_function(entry))
}

pub fn has_workgroups(m: &Module, entry: Id) -> bool {
    use ExecutionModel as E;
    matches!(m.stage(entry), E::GLCompute | E::Kernel | E::TaskEXT | E::MeshEXT | E::TaskNV | E::MeshNV)
}

/// The constants that set the workgroup size of every entry point, whatever its modes say.
pub fn workgroup_size_constants(m: &Module) -> impl Iterator<Item = Id> {
    m.section(Section::Globals).filter(|&id| {
        m.op(id).is_constant() && m.decoration_value(id, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize.0)
    })
}
