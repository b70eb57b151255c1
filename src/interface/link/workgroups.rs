//! A `WorkgroupSize` constant sets the size of every entry point in its module, and so, once that is linked, of those
//! from other modules too. Where it only repeats `LocalSize`, as glslang's does, it can do without its decoration.

use super::Unit;
use crate::diagnostic::Diagnostic;
use crate::grammar::ExecutionMode;
use crate::interface::usage::{has_workgroups, modes, workgroup_size_constants};
use crate::ir::{Id, Module};

/// What gives the size of a module's workgroups.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Workgroups {
    None,
    Modes,
    /// A constant that says what the modes say.
    Both,
    Constant,
}

impl Workgroups {
    pub fn of(m: &Module) -> Self {
        let mut entries = m.entry_points().filter(|&entry| has_workgroups(m, entry));
        let Some(constant) = workgroup_size_constants(m).next() else {
            return if entries.next().is_some() { Self::Modes } else { Self::None };
        };
        let lanes = m.constant_lanes(constant).unwrap_or_default();
        let says_the_same = |mode: Id| {
            m.execution_mode(mode) == ExecutionMode::LocalSize
                && m.lits(mode).skip(1).map(u64::from).eq(lanes.iter().copied())
        };
        if entries.all(|entry| modes(m, entry).any(says_the_same)) { Self::Both } else { Self::Constant }
    }
}

/// Whether the constants should lose their decoration. Warns if they should, but cannot.
pub fn can_separate_sizes(units: &[Unit<'_>], warnings: &mut Vec<Diagnostic>) -> bool {
    let concerned: Vec<&Unit<'_>> = units.iter().filter(|unit| unit.workgroups != Workgroups::None).collect();
    let [first, second, ..] = concerned[..] else { return false };
    let Some(&imposing) = concerned.iter().find(|unit| unit.workgroups == Workgroups::Constant) else { return true };
    let [imposing, other] =
        [imposing, if std::ptr::eq(imposing, first) { second } else { first }].map(|unit| unit.name);
    let message =
        format!("the WorkgroupSize constant of `{imposing}` now also sets the size of workgroups in `{other}`");
    warnings.push(Diagnostic::warning("link.workgroup-size", message));
    false
}
