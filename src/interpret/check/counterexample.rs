//! Makes a failing input small, and says how to repeat it.

use std::collections::VecDeque;
use std::mem::discriminant;

use serde_json::Value;

use super::judge::{Finding, Judge, Judgement, SHAKES};
use super::matching::describe;
use super::mismatch::{Holder, Mismatch};
use super::{CheckSettings, Counterexample, Halt, Pair};
use crate::eval::Scalar;
use crate::interpret::decode::{Entry, Leaf};
use crate::interpret::execute::FaultKind;
use crate::interpret::interface::Interface;
use crate::interpret::memory::{Bytes, Object};
use crate::interpret::program::Program;
use crate::interpret::run::NamedValue;
use crate::interpret::values::{Spot, show_lane};

/// The steps that shrinking may take.
const SHRINK_EFFORT: u64 = 30_000_000;
/// Enough to keep shrinking from drifting into a rounding error; the end result gets the full number.
const QUICK_SHAKES: u32 = 4;

#[derive(Clone, Copy)]
pub(super) struct Context<'c> {
    pub pair: &'c Pair<'c>,
    pub entries: [&'c Entry; 2],
    pub settings: &'c CheckSettings,
}

/// Sets as many numbers as it can to zero, and of the rest to one, while the modules still differ.
fn shrink(judge: &mut Judge<'_>, mut inputs: Vec<Object>, like: Finding) -> Vec<Object> {
    let (interface, limit) = (judge.interface, judge.spent + SHRINK_EFFORT);
    let mut numbers: Vec<(usize, Leaf)> = Vec::new();
    for resource in interface.resources.iter().filter(|resource| !resource.key.is_output()) {
        // The same leaf of each invocation goes together, which keeps a quad's inputs alike.
        for leaf in resource.leaves.iter().filter(|leaf| interface.address_for(leaf).is_none()) {
            numbers.extend(resource.objects.clone().map(|object| (object, *leaf)));
        }
    }
    for target in [0u8, 1] {
        let simple =
            |scalar: Scalar| Some(if scalar.is_float() { scalar.nearest(target.into()) } else { target.into() });
        numbers.retain(|(object, leaf)| inputs[*object].bytes.read(leaf.offset, leaf.scalar) != simple(leaf.scalar));
        let (mut pending, mut kept) = (VecDeque::from([&numbers[..]]), Vec::new());
        while let Some(chunk) = pending.pop_front().filter(|_| judge.spent < limit) {
            let mut simpler = inputs.clone();
            chunk
                .iter()
                .for_each(|(object, leaf)| simpler[*object].bytes.write(leaf.offset, leaf.scalar, simple(leaf.scalar)));
            match judge.judge(&simpler, QUICK_SHAKES) {
                Ok(Judgement::Differs(finding)) if discriminant(&finding) == discriminant(&like) => inputs = simpler,
                _ if chunk.len() > 1 => pending.extend(chunk.chunks(chunk.len().div_ceil(2))),
                _ => kept.extend(chunk),
            }
        }
        numbers = kept;
    }
    inputs
}

impl Context<'_> {
    pub fn explain(&self, judge: &mut Judge<'_>, mut inputs: Vec<Object>, seed: u32, mut finding: Finding) -> Halt {
        if !matches!(finding, Finding::Fault(fault) if fault.kind == FaultKind::OutOfSteps) {
            let smaller = shrink(judge, inputs.clone(), finding);
            if let Ok(Judgement::Differs(still)) = judge.judge(&smaller, SHAKES) {
                (inputs, finding) = (smaller, still);
            }
        }
        let (interface, programs) = (judge.interface, judge.machines.each_ref().map(|machine| machine.program));
        let given = given_inputs(interface, interface, &inputs);
        let mut example = Counterexample {
            output: None,
            before: Value::Null,
            after: Value::Null,
            fault: None,
            run_before: self.run_flags(interface, &given, seed, 0),
            run_after: self.run_flags(interface, &self.inputs_of_after(interface, programs[1], &inputs), seed, 1),
            inputs: given,
        };
        match finding {
            Finding::Fault(fault) => example.fault = Some(fault.diagnostic()),
            Finding::Events(disorder) => example.fault = Some(disorder.diagnostic(interface)),
            Finding::Output(Mismatch {
                holder: Holder::Call { invocation, index, label, lane },
                leaf,
                before,
                after,
            }) => {
                let record = judge.machines[0].run(&inputs, self.settings.common.max_steps, None).record;
                let field = record.calls(invocation)[index].call.fields().find(|field| field.label == label);
                example.output = field.map(|field| interface.call_path(invocation, index, field, lane));
                [example.before, example.after] =
                    [Some(before), after].map(|lane| match interface.types.is_handle(leaf.ty) {
                        true => interface.show_handle(lane),
                        false => show_lane(interface.types, leaf.ty, lane),
                    });
            }
            Finding::Output(Mismatch { holder: Holder::Object(object), leaf, before, after }) => {
                let Some(resource) = interface.owner(object) else {
                    unreachable!("every object belongs to a resource")
                };
                let [old, new] = programs.map(|program| program.ports.iter().find(|port| port.key == resource.key));
                if let (Some(old), None) = (old, new) {
                    return Halt::Interfaces(format!("BEFORE writes {}, which AFTER lacks", describe(old)));
                }
                let whole = Spot::whole(resource, resource.object_name(object));
                example.output = Some(whole.path_to(interface.types, &inputs[object].bytes, leaf.offset));
                [example.before, example.after] =
                    [Some(before), after].map(|lane| show_lane(interface.types, leaf.ty, lane));
            }
        }
        Halt::Found(Box::new(example))
    }

    /// The second module may name its inputs differently, and lack some.
    fn inputs_of_after(&self, shared: &Interface<'_>, program: &Program, inputs: &[Object]) -> Vec<NamedValue> {
        let (types, settings) = (&self.pair.globals[1].types, &self.settings.common);
        let own = Interface::new(types, program, self.entries[1].stage(), shared.dispatch, settings, &|port| port.used);
        own.map(|own| given_inputs(&own, shared, inputs)).unwrap_or_default()
    }

    fn run_flags(&self, interface: &Interface<'_>, inputs: &[NamedValue], seed: u32, side: usize) -> Vec<String> {
        let (globals, entry) = (&self.pair.globals[side], self.entries[side]);
        let mut flags = vec!["--zero".to_owned()];
        if globals.entries().len() > 1 {
            flags.push(format!("--entry={}", entry.full_name()));
        }
        if interface.resources.iter().any(|resource| resource.image.is_some()) {
            flags.push(format!("--seed={seed}"));
        }
        flags.extend(self.settings.common.length.map(|length| format!("--length={length}")));
        let [groups, size] =
            [interface.dispatch.groups, interface.dispatch.group_size].map(|[x, y, z]| format!("{x},{y},{z}"));
        match entry.stage() {
            Some(stage) if stage.has_workgroups() => {
                flags.extend([format!("--groups={groups}"), format!("--local-size={size}")])
            }
            _ => flags.push(format!("--invocations={}", interface.dispatch.group_invocations())),
        }
        for constant in
            globals.specializations.iter().filter(|it| self.pair.specialized.iter().any(|(id, _)| *id == it.id))
        {
            flags.push(format!(
                "--spec={}={}",
                constant.id,
                show_lane(&globals.types, constant.ty, Some(constant.value))
            ));
        }
        flags.extend(inputs.iter().map(|input| format!("--set={}={}", input.name, input.value)));
        flags
    }
}

/// The inputs that are not zero, as `own` names them. The objects are numbered as in `shared`.
fn given_inputs(own: &Interface<'_>, shared: &Interface<'_>, inputs: &[Object]) -> Vec<NamedValue> {
    let mut given = Vec::new();
    for resource in own.resources.iter().filter(|resource| !resource.key.is_output() && !resource.leaves.is_empty()) {
        let Some(objects) = shared.find(&resource.key).map(|twin| &inputs[twin.objects.clone()]) else { continue };
        let alias = objects[0].alias.and_then(|alias| shared.owner(alias));
        let (objects, alias) = match alias {
            Some(other) => (&inputs[other.objects.clone()], own.find(&other.key)),
            None => (objects, None),
        };
        if let Some(other) = alias {
            given.push(NamedValue { name: resource.name.clone(), value: format!("&{}", other.name).into() });
            continue;
        }
        let is_uniform = objects.iter().all(|object| object.bytes == objects[0].bytes);
        for (index, object) in resource.objects.clone().zip(objects).take(if is_uniform { 1 } else { usize::MAX }) {
            let whole =
                Spot::whole(resource, if is_uniform { resource.name.clone() } else { resource.object_name(index) });
            let mut bytes = Bytes::zeros(resource.size);
            bytes.paste(0, &object.bytes.slice(0, object.bytes.len().min(resource.size)));
            let rows = whole.rows(own.types, &bytes).into_iter().filter(|row| is_given(own, row, &bytes));
            given.extend(rows.map(|row| NamedValue { value: row.show(own.types, &bytes), name: row.path }));
        }
    }
    given
}

fn is_given(interface: &Interface<'_>, row: &Spot, bytes: &Bytes) -> bool {
    let is_set = |leaf: &Leaf| bytes.read(row.offset + leaf.offset, leaf.scalar) != Some(0);
    interface.types.leaves(row.ty, 0).iter().any(|leaf| is_set(leaf) && interface.address_for(leaf).is_none())
}
