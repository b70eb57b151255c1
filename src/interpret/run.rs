//! Executes one entry point once.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use super::decode::{Entry, Globals};
use super::execute::{Fault, Machine};
use super::generate::{Style, generate};
use super::interface::{Interface, dispatch};
use super::program::{Key, Port};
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
#[non_exhaustive]
pub struct NamedValue {
    /// Such as `color@2` or `ubo.lights[1].position`.
    pub name: String,
    /// Null where it is undefined.
    pub value: Value,
}

/// What came of a run.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Execution {
    /// The entry point or exported function.
    pub entry: String,
    /// The stage's outputs or the function's result, and each buffer or image that was written.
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

pub fn run(module: &Module<'_>, settings: &RunSettings) -> Result<Execution, Error> {
    let common = &settings.common;
    let mut globals = Globals::new(module, &[], common.max_bytes);
    if !common.spec.is_empty() {
        globals = Globals::new(module, &specializations(&globals, common)?, common.max_bytes);
    }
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
    let program = globals.decode(entry, FpMode::Strict)?;
    let dispatch = dispatch(&globals, entry, &program, common, false)?;
    let wanted = |port: &Port| port.used || port.key != Key::Discarded;
    let interface = Interface::new(&globals.types, &program, entry.stage(), dispatch, common, &wanted)?;
    let mut inputs =
        generate(&interface, &[], if settings.zero { Style::Zero } else { Style::of_trial(0) }, common.seed);
    for (path, value) in &settings.inputs {
        interface.assign(&mut inputs, path, value, common.max_bytes)?;
    }
    let outcome = Machine::new(&globals, &program, &interface, common.max_bytes)?.run(&inputs, common.max_steps, None);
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
                value: whole.show(&globals.types, &outcome.objects[index].bytes),
                name: whole.path,
            });
        }
    }
    let diagnostics = outcome.stray_read.map(Fault::diagnostic).into_iter().collect();
    Ok(Execution { entry: entry.name.clone(), outputs, instructions: outcome.steps, diagnostics })
}
