//! Runs two modules on the same generated inputs, and looks for one on which they differ.

mod counterexample;
mod guide;
mod judge;
mod matching;
mod mismatch;
mod ordering;
mod report;
mod solve;
mod trials;

use super::Settings;
use super::decode::{Entry, Globals, Purpose, Specialization};
use super::execute::Machine;
use super::given::GivenInput;
use super::interface::{Interface, dispatch};
use super::program::Port;
use super::run::{chosen_entries, specializations};
use crate::binary::Module;
use crate::diagnostic::{Error, ErrorKind};
use crate::eval::Scalar;
use crate::ir::FpMode;
use counterexample::Context;
use judge::Judge;
pub(super) use matching::compare_interfaces;
pub use report::{Comparison, Counterexample, EntryComparison, Side, Verdict};
use trials::Trials;

const SHORT_LENGTH: u32 = 4;
/// Sets of specialization constants besides the defaults.
const OTHER_SPECIALIZATIONS: u32 = 3;

#[derive(Clone, Debug, Default)]
pub struct CheckSettings {
    pub common: Settings,
    pub fp: FpMode,
    pub trials: Option<u32>,
    pub sweep: bool,
    /// Leaves specialization constants at their defaults, apart from those given.
    pub default_spec: bool,
    /// Stands in for every generated input.
    pub given: Option<GivenInput>,
}

/// Both modules, specialized alike.
struct Pair<'m> {
    globals: [Globals<'m>; 2],
    specialized: Vec<(u32, u64)>,
}

/// Why an entry's comparison ended early.
enum Halt {
    Interfaces(String),
    Failed(Side, Error),
    Found(Box<Counterexample>),
}

/// Fails only if the settings do not fit the modules.
pub fn check(before: &Module<'_>, after: &Module<'_>, settings: &CheckSettings) -> Result<Comparison, Error> {
    let common = &settings.common;
    let pair = |specialized: Vec<_>| Pair {
        globals: [before, after].map(|module| Globals::new(module, &specialized, common.max_bytes)),
        specialized,
    };
    let mut pairs = vec![pair(Vec::new())];
    let given = specializations(&pairs[0].globals[0], common)?;
    if !given.is_empty() {
        pairs[0] = pair(given.clone());
    }
    let declared = pairs[0].globals[0].specializations.clone();
    if !settings.default_spec && declared.iter().any(|constant| given.iter().all(|(id, _)| *id != constant.id)) {
        for variant in 0..OTHER_SPECIALIZATIONS {
            let others = declared.iter().filter_map(|constant| other_value(&pairs[0].globals[0], constant, variant));
            let specialized = given.iter().copied().chain(others).collect();
            pairs.push(pair(specialized));
        }
    }

    let all = [0, 1].map(|side| pairs[0].globals[side].entries());
    let chosen = match chosen_entries(&all[0], common) {
        Err(error) if error.kind == ErrorKind::CannotExecute => {
            return Ok(Comparison::new(vec![
                EntryComparison::named(String::new()).halted(Halt::Failed(Side::Before, error)),
            ]));
        }
        chosen => chosen?,
    };
    let mut entries = Vec::new();
    for (entry, twins) in matching::pair_entries(&chosen, &all, common.entry.is_none()) {
        let mut report = EntryComparison::named(entry);
        let halt = twins.map_err(Halt::Interfaces).and_then(|twins| check_entry(&pairs, twins, settings, &mut report));
        entries.push(match halt {
            Err(Halt::Failed(_, error)) if error.kind == ErrorKind::Usage => return Err(error),
            Err(halt) => report.halted(halt),
            Ok(()) => report,
        });
    }
    Ok(Comparison::new(entries))
}

/// Small values, since integers often size arrays and loops.
fn other_value(globals: &Globals<'_>, constant: &Specialization, variant: u32) -> Option<(u32, u64)> {
    let turn = u64::from(variant) + u64::from(constant.id);
    let value = match globals.types.scalar(constant.ty)? {
        Scalar::Bool if variant == 0 => constant.value ^ 1,
        Scalar::Bool => turn % 2,
        scalar if scalar.is_float() => scalar.nearest(0.3 + 0.4 * (turn % 4) as f64),
        _ if variant == 0 => 1 + u64::from(constant.value == 1),
        _ => turn % 2 * 2,
    };
    Some((constant.id, value))
}

fn check_entry(
    pairs: &[Pair<'_>],
    entries: [&Entry; 2],
    settings: &CheckSettings,
    report: &mut EntryComparison,
) -> Result<(), Halt> {
    let mut result = check_specializations(pairs, entries, settings, report);
    // A module that loops over whole buffers may be quick on short ones.
    let is_over_budget =
        |halt: &Halt| matches!(halt, Halt::Failed(_, error) if error.diagnostics[0].code == "run.budget");
    if settings.common.length.is_none() && result.as_ref().is_err_and(is_over_budget) {
        let common = Settings { length: Some(SHORT_LENGTH), ..settings.common.clone() };
        match check_specializations(pairs, entries, &CheckSettings { common, ..settings.clone() }, report) {
            Err(Halt::Failed(..)) => {}
            second => result = second,
        }
    }
    result
}

fn check_specializations(
    pairs: &[Pair<'_>],
    entries: [&Entry; 2],
    settings: &CheckSettings,
    report: &mut EntryComparison,
) -> Result<(), Halt> {
    let mut reached = Vec::new();
    for (variant, pair) in pairs.iter().enumerate() {
        let share = Share { variant: variant as u32, of: pairs.len() as u32 };
        match compare(pair, entries, settings, share, report, &mut reached) {
            // The first module need not work with the values that we made up.
            Err(Halt::Failed(Side::Before, _)) if variant > 0 => {}
            result => result?,
        }
    }
    Ok(())
}

/// Which set of specialization constants is being tried, and among how many the trials are divided.
#[derive(Clone, Copy)]
struct Share {
    variant: u32,
    of: u32,
}

fn compare(
    pair: &Pair<'_>,
    entries: [&Entry; 2],
    settings: &CheckSettings,
    share: Share,
    report: &mut EntryComparison,
    reached: &mut Vec<bool>,
) -> Result<(), Halt> {
    let ([before, after], common) = (&pair.globals, &settings.common);
    let blame = |side| move |error| Halt::Failed(side, error);
    let mut programs = [
        before.decode_for(Purpose::Watching, entries[0], settings.fp).map_err(blame(Side::Before))?,
        after.decode_for(Purpose::Watching, entries[1], settings.fp).map_err(blame(Side::After))?,
    ];
    // The first module sets the dispatch, which must be wide enough to show what the second may have broken.
    programs[0].compares_invocations |= programs[1].compares_invocations;
    let dispatch = dispatch(before, entries[0], &programs[0], common, true).map_err(blame(Side::Before))?;
    let wanted = |port: &Port| {
        programs.iter().flat_map(|program| &program.ports).any(|other| other.used && other.key == port.key)
    };
    let interface = Interface::new(&before.types, &programs[0], entries[0].stage(), dispatch, common, &wanted);
    let interface = interface.map_err(blame(Side::Before))?;
    matching::compare_interfaces(&pair.globals, entries, &programs).map_err(Halt::Interfaces)?;
    let machines = [
        Machine::new(before, &programs[0], &interface, common.max_bytes).map_err(blame(Side::Before))?,
        Machine::new(after, &programs[1], &interface, common.max_bytes).map_err(blame(Side::After))?,
    ];
    reached.resize(programs[0].blocks.len(), false);
    report.blocks = reached.len() as u32;
    let judge = Judge::new(&interface, machines, settings);
    Trials::new(Context { pair, entries, settings }, share, judge, report, reached).run()
}
