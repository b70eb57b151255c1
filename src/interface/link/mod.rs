//! Joins modules into one, and gives each imported symbol the definition that another exports.
//!
//! The modules are laid end to end as words, with each id renamed, and what then needs types or calls is done on
//! the IR. No input has to be valid, as long as it loads.

mod classes;
mod finish;
mod join;
mod symbols;
mod units;
mod workgroups;

use rustc_hash::FxHashMap;

use crate::binary;
use crate::diagnostic::{Diagnostic, Error};
use crate::grammar::{ExecutionModel, Op, TargetEnv};
use classes::Classes;
use symbols::Symbols;
pub use units::Unit;
use units::Units;

/// How to link. The default is `spirv-link` with no flags.
#[derive(Clone, Debug, Default)]
pub struct LinkOptions {
    pub(crate) target_env: TargetEnv,
    pub(crate) create_library: bool,
    pub(crate) allow_partial_linkage: bool,
    pub(crate) allow_pointer_mismatch: bool,
    pub(crate) use_highest_version: bool,
}

/// A linked module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Linked {
    /// Its words.
    #[cfg_attr(test, ts(type = "Binary"))]
    pub binary: Vec<u32>,
    /// Warnings.
    pub diagnostics: Vec<Diagnostic>,
}

/// There must be a unit.
pub fn link(units: &[Unit<'_>], options: &LinkOptions) -> Result<Linked, Error> {
    let mut diagnostics = conflicts(units, options);
    if !diagnostics.is_empty() {
        return Err(Error::input(diagnostics));
    }
    let separates_sizes = workgroups::can_separate_sizes(units, &mut diagnostics);
    let units = Units::new(units);
    let alike = Classes::new(&units, &|_| false);
    let symbols = Symbols::resolve(&units, &alike, options, &mut diagnostics)?;
    // Structs with one layout may have other names, so they become one only where a symbol's type needs that.
    let shared = alike.within(&units, symbols.shared_types(&units));
    let classes = Classes::new(&units, &|id| !shared.contains(&alike.first(id)));
    let joined = join::join(&units, &classes, &symbols, options)?;
    let binary = finish::finish(&binary::Module::parse(&joined)?, options, separates_sizes)?;
    Ok(Linked { binary, diagnostics })
}

/// What the modules disagree on, symbols aside.
fn conflicts(units: &[Unit<'_>], options: &LinkOptions) -> Vec<Diagnostic> {
    let (mut found, mut entry_points) = (Vec::new(), FxHashMap::default());
    for unit in units {
        let ([first, name], [expected, version]) =
            ([&units[0], unit].map(|unit| unit.name), [&units[0], unit].map(|unit| unit.module.header.version));
        if version != expected && !options.use_highest_version {
            let message = format!("`{first}` is SPIR-V {expected}, but `{name}` is {version}");
            let hint = "--use-highest-version gives the output the newest of the versions";
            found.push(Diagnostic::error("link.version", message).note(hint, Default::default()));
        }
        let (expected, model) = (&units[0].memory_model, &unit.memory_model);
        if model != expected {
            let message = format!("the memory model of `{first}` is {expected}, but that of `{name}` is {model}");
            found.push(Diagnostic::error("link.memory-model", message));
        }
        for entry in unit.module.instructions().filter(|found| found.op() == Op::EntryPoint) {
            let described = format!("{} entry point called `{}`", ExecutionModel(entry.arg(0)), entry.string(2));
            if let Some(other) = entry_points.insert(described.clone(), name) {
                found.push(Diagnostic::error(
                    "link.entry-point",
                    format!("`{other}` and `{name}` both have a {described}"),
                ));
            }
        }
    }
    found
}
