//! Executes one entry point once.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use super::check::compare_interfaces;
use super::decode::{Entry, Globals, Types};
use super::execute::{Fault, Machine};
use super::generate::{Style, generate};
use super::interface::{Interface, dispatch};
use super::memory::Object;
use super::program::{Key, Port, Program};
use super::values::{Spot, mismatch, parse_lane, unknown};
use super::{Settings, bad_input, cannot_execute};
use crate::binary::Module;
use crate::diagnostic::{Diagnostic, Error};
use crate::ir::FpMode;

#[derive(Clone, Debug, Default)]
pub struct RunSettings {
    pub common: Settings,
    /// Paths and their values, applied in order.
    pub inputs: Vec<(String, Value)>,
    /// What is not given is zero, and not generated.
    pub zero: bool,
}

/// An input or an output, or a part of one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct NamedValue {
    /// Such as `color@2` or `ubo.lights[1].position`.
    pub name: String,
    /// Null where it is undefined.
    #[cfg_attr(test, ts(type = "Value"))]
    pub value: Value,
}

/// What came of a run.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Execution {
    /// The entry point or exported function.
    pub entry: String,
    /// The stage's outputs or the function's result, what was written, and each call out of the shader.
    pub outputs: Vec<NamedValue>,
    /// How many instructions were executed, over all invocations.
    pub instructions: u64,
    /// The first read out of bounds, if there was one. It gave an undefined value, and the run went on.
    pub diagnostics: Vec<Diagnostic>,
}

impl fmt::Display for NamedValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {}", self.name, self.value)
    }
}

impl fmt::Display for Execution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.outputs.iter().try_for_each(|output| writeln!(f, "{output}"))
    }
}

/// The specialization constants that the settings give, by SpecId.
pub fn specializations(globals: &Globals<'_>, settings: &Settings) -> Result<Vec<(u32, u64)>, Error> {
    let all = &globals.specializations;
    let resolve = |(name, value): &(String, Value)| {
        let Some(constant) = all.iter().find(|it| it.name.as_ref() == Some(name) || it.id.to_string() == *name) else {
            let known: Vec<String> =
                all.iter().map(|it| it.name.clone().unwrap_or_else(|| it.id.to_string())).collect();
            return Err(bad_input(unknown(
                "specialization constant",
                name,
                &known.iter().map(String::as_str).collect::<Vec<_>>(),
            )));
        };
        let lane = globals.types.scalar(constant.ty).and_then(|scalar| parse_lane(scalar, value));
        Ok((constant.id, lane.ok_or_else(|| mismatch(&globals.types, constant.ty, name, value))?))
    };
    // The last that names a constant counts.
    settings.spec.iter().rev().map(resolve).collect()
}

/// The entries that the settings ask for; there is at least one.
pub fn chosen_entries(all: &[Entry], settings: &Settings) -> Result<Vec<Entry>, Error> {
    let is_chosen =
        |entry: &&Entry| settings.entry.as_ref().is_none_or(|name| *name == entry.name || *name == entry.full_name());
    let chosen: Vec<Entry> = all.iter().filter(is_chosen).cloned().collect();
    match &settings.entry {
        _ if !chosen.is_empty() => Ok(chosen),
        Some(name) => {
            let names: Vec<&str> = all.iter().map(|entry| entry.name.as_str()).collect();
            Err(Error::usage(unknown("entry point or exported function", name, &names)))
        }
        None => Err(cannot_execute(Diagnostic::error(
            "run.no-entry",
            "the module has no entry point and exports no function",
        ))),
    }
}

/// What [`Settings::entry`] takes to name each entry point and exported function.
#[cfg(feature = "wasm")]
pub fn entry_names(module: &Module<'_>) -> Vec<String> {
    let entries = Globals::new(module, &[], Settings::default().max_bytes).entries();
    let mut counts = rustc_hash::FxHashMap::<&str, usize>::default();
    entries.iter().for_each(|entry| *counts.entry(&entry.name).or_default() += 1);
    entries.iter().map(|entry| if counts[&*entry.name] > 1 { entry.full_name() } else { entry.name.clone() }).collect()
}

/// The one entry that the settings leave.
fn only_entry(globals: &Globals<'_>, common: &Settings) -> Result<Entry, Error> {
    let mut entries = chosen_entries(&globals.entries(), common)?;
    if entries.iter().any(|entry| entry.model.is_some()) {
        entries.retain(|entry| entry.model.is_some());
    }
    let [entry] = &entries[..] else {
        let names: Vec<String> = entries.iter().take(20).map(Entry::full_name).collect();
        return Err(Error::usage(format!(
            "there are {} entries, so choose one with --entry: {}",
            entries.len(),
            names.join(", ")
        )));
    };
    Ok(entry.clone())
}

/// An entry that is ready to run.
pub(super) struct Setup<'s> {
    pub entry: &'s Entry,
    pub interface: &'s Interface<'s>,
    /// Those of the module that runs, which may not be the interface's.
    pub types: &'s Types,
    pub inputs: Vec<Object>,
    pub machine: Machine<'s>,
}

/// With an `original`, the settings, the inputs and the outputs are those of that module: what `module` was made
/// from may have inputs, constants and names that it lacks.
pub fn run(module: &Module<'_>, original: Option<&Module<'_>>, settings: &RunSettings) -> Result<Execution, Error> {
    prepare(module, original, settings, |setup| execute(setup, settings.common.max_steps))
}

pub(super) fn prepare<T>(
    module: &Module<'_>,
    original: Option<&Module<'_>>,
    settings: &RunSettings,
    work: impl FnOnce(Setup<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    let common = &settings.common;
    let first = original.unwrap_or(module);
    let mut globals = Globals::new(first, &[], common.max_bytes);
    let specialized = specializations(&globals, common)?;
    if !specialized.is_empty() {
        globals = Globals::new(first, &specialized, common.max_bytes);
    }
    let entry = only_entry(&globals, common)?;
    let program = globals.decode(&entry, FpMode::Strict)?;
    if original.is_none() {
        return set_up(&entry, [(&globals, &program); 2], settings, work);
    }

    let globals = [globals, Globals::new(module, &specialized, common.max_bytes)];
    let twin = only_entry(&globals[1], &Settings { entry: Some(entry.full_name()), ..common.clone() })?;
    let programs = [program, globals[1].decode(&twin, FpMode::Strict)?];
    compare_interfaces(&globals, [&entry, &twin], &programs)
        .map_err(|how| bad_input(format!("the module (AFTER) cannot take the inputs of the other (BEFORE): {how}")))?;
    set_up(&entry, [0, 1].map(|side| (&globals[side], &programs[side])), settings, work)
}

/// The second program is to run on the interface of the first, which is that of `entry`.
fn set_up<T>(
    entry: &Entry,
    [(globals, program), running]: [(&Globals<'_>, &Program); 2],
    settings: &RunSettings,
    work: impl FnOnce(Setup<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    let common = &settings.common;
    let dispatch = dispatch(globals, entry, program, common, false)?;
    let wanted = |port: &Port| port.used || port.key != Key::Discarded;
    let interface = &Interface::new(&globals.types, program, entry.stage(), dispatch, common, &wanted)?;
    let mut inputs =
        generate(interface, &[], if settings.zero { Style::Zero } else { Style::of_trial(0) }, common.seed);
    for (path, value) in &settings.inputs {
        interface.assign(&mut inputs, path, value, common.max_bytes)?;
    }
    let machine = Machine::new(running.0, running.1, interface, common.max_bytes)?;
    work(Setup { entry, interface, types: &running.0.types, inputs, machine })
}

fn execute(
    Setup { entry, interface, types, inputs, mut machine }: Setup<'_>,
    max_steps: u64,
) -> Result<Execution, Error> {
    let outcome = machine.run(&inputs, max_steps, None);
    if let Some(fault) = outcome.fault {
        // A stray read may be what made the value undefined.
        let mut error = Error::from(fault);
        error.diagnostics.splice(..0, outcome.stray_read.map(Fault::diagnostic));
        return Err(error);
    }
    let mut outputs = Vec::new();
    for resource in &interface.resources {
        for index in resource.objects.clone().filter(|&index| outcome.objects[index].written) {
            let whole = Spot::whole(resource, resource.object_name(index));
            outputs.push(NamedValue {
                value: whole.show(interface.types, &outcome.objects[index].bytes),
                name: whole.path,
            });
        }
    }
    outputs.extend(interface.show_calls(types, &outcome.record));
    let diagnostics = outcome.stray_read.map(Fault::diagnostic).into_iter().collect();
    Ok(Execution { entry: entry.name.clone(), outputs, instructions: outcome.steps, diagnostics })
}
