//! The inputs of a stage that the one before it does not provide.

use super::ports::{Lanes, Leaf, Ports, Slot};
use super::{Boundary, Stage};
use crate::diagnostic::{Diagnostic, Place, Severity};
use crate::grammar::{Decoration, StorageClass};
use crate::interface::type_names::type_name;

/// Compares the stages as they are `declared`, which have the names. A mismatch is an error if the consumer still reads
/// what it concerns once it is `optimized`, and otherwise a warning. Each input is reported once.
pub fn mismatches(declared: [&Stage; 2], optimized: &Stage, [earlier, later]: [&str; 2]) -> Vec<Diagnostic> {
    let Boundary { outputs, inputs } = match Boundary::new(declared[0], declared[1]) {
        Ok(boundary) => boundary,
        Err(name) => {
            let message = format!(
                "the locations of a variable{} are not known, so what `{earlier}` passes to `{later}` is neither checked nor changed",
                quoted(&name)
            );
            return vec![Diagnostic::warning("pipeline.unknown-locations", message)];
        }
    };
    let still_read = Ports::new(optimized, StorageClass::Input).ok();
    let read = |slot| still_read.as_ref().and_then(|ports| ports.at(slot)).map_or(0, |(_, leaf)| leaf.read);
    let report = |input: &Leaf| {
        let (code, lanes, problem) = compare(declared, &outputs, input)?;
        let (what, place) = (describe(declared[1], input), location(input.slot));
        let error =
            Diagnostic::error(code, format!("`{later}` has the input{what} at {place}, but `{earlier}` {problem}"));
        let unread = || {
            Diagnostic { severity: Severity::Warning, ..error.clone() }
                .note("the difference is never read", Place::default())
        };
        Some(if read(input.slot) & lanes != 0 { error } else { unread() })
    };
    let worst =
        |leaves: &[Leaf]| leaves.iter().filter_map(report).min_by_key(|found| found.severity != Severity::Error);
    inputs.list.iter().filter_map(|port| worst(&port.leaves)).collect()
}

/// The code of what is wrong, the lanes that it concerns, and what the producer does. An output may be a longer vector
/// than its input, as Vulkan 1.3 allows. Interpolation is the consumer's to choose.
fn compare([producer, consumer]: [&Stage; 2], outputs: &Ports, input: &Leaf) -> Option<(&'static str, Lanes, String)> {
    let Some((_, output)) = outputs.at(input.slot) else {
        let is_near = |output: &&Leaf| output.slot.location == input.slot.location;
        let namesake = outputs.leaves().find(|output| !input.name.is_empty() && output.name == input.name);
        let hint = namesake.or_else(|| outputs.leaves().find(is_near));
        let hint = hint
            .map(|output| format!("; it has the output{} at {}", describe(producer, output), location(output.slot)));
        return Some((
            "pipeline.missing-output",
            Lanes::MAX,
            format!("has no output there{}", hint.unwrap_or_default()),
        ));
    };
    let is_per_primitive = |leaf: &Leaf| leaf.qualifiers.has(Decoration::PerPrimitiveEXT);
    let has_output = format!("has the output{} there", describe(producer, output));
    if type_name(&producer.module, output.scalar_type) != type_name(&consumer.module, input.scalar_type) {
        Some(("pipeline.type", Lanes::MAX, has_output))
    } else if is_per_primitive(output) != is_per_primitive(input) {
        Some(("pipeline.per-primitive", Lanes::MAX, has_output + ", and only one of them is per primitive"))
    } else {
        (output.width < input.width).then(|| ("pipeline.type", !output.all_lanes(), has_output))
    }
}

fn quoted(name: &str) -> String {
    if name.is_empty() { String::new() } else { format!(" `{name}`") }
}

fn describe(stage: &Stage, leaf: &Leaf) -> String {
    format!("{} ({})", quoted(&leaf.name), type_name(&stage.module, leaf.ty))
}

fn location(Slot { is_patch, location, component }: Slot) -> String {
    let component = if component == 0 { String::new() } else { format!(", component {component}") };
    format!("{}location {location}{component}", if is_patch { "per-patch " } else { "" })
}
