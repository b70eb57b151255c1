//! How two unrelated modules differ.

use serde::Serialize;

use super::flags::{Flag, Flags, Given};
use super::named::{Blamed, Named, each};
use crate::diagnostic::Error;
use crate::grammar::{Op, TargetEnv};
use crate::text::{Input, Source};
use crate::trace::{Counts, Diff, DiffRow, Paired, Slots, Stage};

/// How to compare. By default every instruction has a row.
#[derive(Clone, Debug, Default)]
pub struct DiffOptions {
    context: Option<usize>,
    slots: Slots,
}

/// Two modules, aligned by what their instructions are and do. Both are printed with the ids and names of the first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ModuleDiff {
    /// Whether they differ in nothing but their ids, their generator, and the order of declarations and functions.
    pub same: bool,
    /// The version of SPIR-V that each has.
    pub versions: (String, String),
    /// In the order of the first module. Two instructions that are paired have one identity.
    pub rows: Vec<DiffRow>,
    /// The rows, summed up.
    pub counts: Counts,
    /// Each id of the first module that is paired, with its id in the second.
    pub ids: Vec<(u32, u32)>,
    /// Where each function of the second module starts, and its name.
    #[serde(skip)]
    functions: Vec<(usize, String)>,
}

/// Compares two builds whatever their ids, as `spirv-diff` does, in time near linear. Neither is validated.
///
/// ```
/// let a = "OpCapability Shader  %float = OpTypeFloat 32  %int = OpTypeInt 32 1";
/// let b = "OpCapability Shader  %7 = OpTypeInt 32 1  %9 = OpTypeFloat 32";
/// assert!(spvlab::diff(a, b, &Default::default())?.same);
/// assert_eq!(spvlab::diff(a, "OpCapability Shader", &Default::default())?.counts.removed, 2);
/// # Ok::<(), spvlab::Error>(())
/// ```
pub fn diff<'a>(
    before: impl Into<Input<'a>>,
    after: impl Into<Input<'a>>,
    options: &DiffOptions,
) -> Result<ModuleDiff, Error> {
    let modules = [("before", before.into()), ("after", after.into())];
    options.run(&modules).map_err(|blamed| blamed.named(&modules))
}

impl DiffOptions {
    /// The options that these flags of `spvlab diff` stand for.
    pub fn from_flags(flags: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, Error> {
        Self::default().with_flags(flags)
    }

    /// With a number, only that many unchanged instructions around each change have rows.
    #[must_use]
    pub fn context(self, context: Option<usize>) -> Self {
        Self { context, ..self }
    }

    /// There must be two modules.
    pub(crate) fn run(&self, modules: &[Named<'_>]) -> Result<ModuleDiff, Blamed> {
        let sources = each(modules, |&(_, input)| Source::read_for(input, TargetEnv::default()))?;
        let parsed = each(&sources, Source::module)?;
        let (first, second) = (&parsed[0], &parsed[1]);
        let paired = Paired::new([first, second], self.slots).map_err(Blamed::on(0))?;
        let mut names = sources[0].names(first);
        names.extend(&crate::binary::Module::parse(&paired.renumbered)?);
        let before = Stage::new(first.words(), &paired.identities[0], &names)?;
        let after = Stage::new(&paired.renumbered, &paired.identities[1], &names)?;
        let Diff { rows, counts } = paired.diff(&before, &after, self.context);
        let starts = after.module.instructions().filter(|found| found.op() == Op::Function);
        let functions = starts.map(|start| (start.index(), after.name(start.result_id()))).collect();
        let versions = (first.header.version.to_string(), second.header.version.to_string());
        let same = counts == Counts::default() && versions.0 == versions.1;
        Ok(ModuleDiff { same, versions, rows, counts, ids: paired.ids.clone(), functions })
    }
}

impl ModuleDiff {
    /// The name of the function that holds this instruction of the second module.
    pub(crate) fn function_at(&self, index: usize) -> Option<String> {
        let earlier = &self.functions[..self.functions.partition_point(|&(start, _)| start <= index)];
        earlier.last().map(|(_, name)| name.clone())
    }
}

impl Flags for DiffOptions {
    fn flags() -> Vec<Flag> {
        vec![
            Flag::valued("--context", "N|all", "How many unchanged instructions to show around each change"),
            Flag::switch("--ignore-set-binding", "Do not pair variables by their descriptor set and binding"),
            Flag::switch("--ignore-location", "Do not pair variables by their location"),
        ]
    }

    fn apply(&mut self, flag: &Given) -> Result<bool, Error> {
        match flag.name.as_str() {
            "--context" if flag.value() == "all" => self.context = None,
            "--context" => self.context = Some(flag.number()?),
            "--ignore-set-binding" => self.slots.ignores_bindings = true,
            "--ignore-location" => self.slots.ignores_locations = true,
            _ => return Ok(false),
        }
        Ok(true)
    }
}
