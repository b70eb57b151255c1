//! What to run, and how.

use std::fmt;

use super::table::{self, PASSES, Step};
use crate::grammar::TargetEnv;
use crate::ir::FpMode;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub requests: Vec<Request>,
    /// For the passes that are yet to be requested.
    pub next_goal: Goal,
    pub fp: FpMode,
    pub target_env: TargetEnv,
    pub preserve_bindings: bool,
    pub preserve_interface: bool,
    pub preserve_spec_constants: bool,
    /// The validator has been told that any instruction may have an `Offset`.
    pub allow_varying_offsets: bool,
    /// Names of passes and of rules.
    pub disabled: Vec<&'static str>,
}

/// What one flag asked for. It holds all that its passes may depend on, so that no later flag changes them.
#[derive(Clone, Debug)]
pub struct Request {
    pub step: Step,
    pub goal: Goal,
    pub argument: Argument,
}

/// What to prefer when the two pull apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Goal {
    #[default]
    Speed,
    Size,
}

#[derive(Clone, Debug)]
pub enum Argument {
    None,
    /// Inline every call that can be, whatever it costs.
    InlineAll,
    /// Inline the calls that pass or return a handle, and no others.
    InlineOpaque,
    /// Inline, split and promote whatever holds a resource, even where that leaves the module invalid for a while.
    Legalize,
    /// Descriptor sets, each with a binding.
    Slots(Vec<(u32, u32)>),
    Sets {
        from: u32,
        to: u32,
    },
    /// Unroll the loops that are marked for it, even if that buys nothing.
    UnrollMarked,
    /// Load members one by one if less than this share of the whole is used.
    Share(f64),
    /// Constants, each with the text of its new default.
    Defaults(Vec<(SpecConstant, String)>),
    /// The entry point to keep.
    Entry(String),
    /// Freeze only these.
    Frozen(Vec<SpecConstant>),
    /// How many trips of a loop to do on one way round.
    Factor(usize),
    /// Add the pass's execution mode, or remove it.
    Add,
    Remove,
    /// The name of a struct, and its rule.
    Packing(String, super::Packing),
}

/// How a user names a specialization constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SpecConstant {
    Id(u32),
    Name(String),
}

impl fmt::Display for SpecConstant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id(id) => write!(f, "SpecId {id}"),
            Self::Name(name) => write!(f, "the name `{name}`"),
        }
    }
}

impl Options {
    pub fn freezes_constants(&self) -> bool {
        self.requests.iter().any(|request| request.step == table::FREEZE)
    }

    /// They must run last: to any other pass, the `OpKill` that stands for a demotion ends the invocation.
    pub fn take_webgpu_requests(&mut self) -> Vec<Request> {
        self.requests.extract_if(.., |request| request.step == Step::Group(table::FOR_WEBGPU)).collect()
    }

    pub fn legalizes(&self) -> bool {
        self.requests.iter().any(|request| matches!(request.argument, Argument::Legalize))
    }

    /// Turns off the pass, the rule or the family of rules that has this name. Returns whether there is one.
    pub fn disable(&mut self, name: &str) -> bool {
        let before = self.disabled.len();
        for pass in optional_passes().filter(|pass| pass.is_called(name)) {
            self.disabled.push(pass.name);
            self.disabled.extend(pass.rules);
        }
        self.disabled.extend(rule_names().filter(|&rule| rule == name || family(rule) == name));
        self.disabled.len() > before
    }
}

/// The other passes rely on the form that the first one gives.
fn optional_passes() -> impl Iterator<Item = &'static table::Pass> {
    PASSES.iter().enumerate().filter(|&(index, _)| Step::Run(index) != table::NORMALIZE).map(|(_, pass)| pass)
}

fn rule_names() -> impl Iterator<Item = &'static str> {
    optional_passes().flat_map(|pass| pass.rules).copied().chain(crate::rules::all().map(|rule| rule.name))
}

fn family(rule: &str) -> &str {
    rule.split_once('.').map_or(rule, |(family, _)| family)
}

/// Every name that [`Options::disable`] takes, some more than once, apart from those of spirv-opt.
pub fn names_to_disable() -> impl Iterator<Item = &'static str> {
    optional_passes().map(|pass| pass.name).chain(rule_names().flat_map(|rule| [rule, family(rule)]))
}
