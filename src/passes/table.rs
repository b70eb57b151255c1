//! Every pass, and the pipelines.

use super::*;

pub struct Pass {
    /// Also its flag, after `--`.
    pub name: &'static str,
    pub summary: &'static str,
    /// The passes of spirv-opt whose job this one does.
    pub stands_for: &'static [&'static str],
    pub(super) run: fn(&mut Module, &mut Context) -> Result<(), Error>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// An index into [`PASSES`].
    Run(usize),
    Group(&'static [Step]),
    /// Runs the steps until they change nothing, at most this many times.
    Repeat(u8, &'static [Step]),
}

impl Step {
    /// The passes of one round of this step.
    pub fn passes(self) -> Vec<&'static Pass> {
        match self {
            Step::Run(index) => vec![&PASSES[index]],
            Step::Group(steps) | Step::Repeat(_, steps) => steps.iter().flat_map(|step| step.passes()).collect(),
        }
    }
}

macro_rules! passes {
    ($($key:ident $name:literal $run:path, $summary:literal, $stands_for:expr;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($key),* }
        $(#[allow(dead_code)] pub(super) const $key: Step = Step::Run(Index::$key as usize);)*
        pub static PASSES: &[Pass] = &[$(Pass { name: $name, summary: $summary, stands_for: &$stands_for, run: $run }),*];
    };
}

passes! {
    NORMALIZE "normalize" normalize::run,
        "Runs before any other pass: merges duplicate types and constants, flattens decoration groups, and removes blocks that cannot run.",
        ["flatten-decorations", "remove-duplicates", "unify-const"];
    DEAD_CODE "dead-code" dead_code::run,
        "Removes instructions whose results and effects nothing needs.",
        ["eliminate-dead-code-aggressive"];
}

/// `-O` and `-Os` run the same passes, which weigh their choices by the goal.
pub static PIPELINE: &[Step] = &[DEAD_CODE];
