//! What to run, and the flags that say so.

use super::Goal;
use super::table::{self, PASSES, PIPELINE, Step};
use crate::diagnostic::Error;
use crate::grammar::TargetEnv;
use crate::ir::FpMode;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub pipeline: Vec<Step>,
    pub goal: Goal,
    pub fp: FpMode,
    pub target_env: TargetEnv,
    pub preserve_bindings: bool,
    pub preserve_interface: bool,
    pub preserve_spec_constants: bool,
    /// Inline every call that can be, whatever it costs.
    pub inline_all: bool,
    /// A SpecId and the text of its new default.
    pub spec_defaults: Vec<(u32, String)>,
    /// The SpecIds or names to freeze; `None` for all.
    pub frozen: Option<Vec<String>>,
}

pub struct Flag {
    /// With its dashes.
    pub name: &'static str,
    /// What its value looks like, or empty. One in square brackets is optional, and is only given after `=`.
    pub value_hint: &'static str,
    pub help: &'static str,
}

const fn flag(name: &'static str, value_hint: &'static str, help: &'static str) -> Flag {
    Flag { name, value_hint, help }
}

/// The flags besides the passes' names.
pub static FLAGS: &[Flag] = &[
    flag("-O", "", "Optimize for code that runs fast"),
    flag("-Os", "", "Optimize for the smallest code"),
    flag("--fp", "module|strict|fast", "How freely float arithmetic may be rewritten [default: module]"),
    flag("--goal", "speed|size", "What single passes prefer; -O and -Os set it"),
    flag("--preserve-bindings", "", "Keep unused variables that have a descriptor set or a binding"),
    flag("--preserve-interface", "", "Keep unused variables that an entry point lists"),
    flag("--preserve-spec-constants", "", "Keep unused specialization constants"),
    flag("--set-spec-const-default-value", "\"ID:VALUE ...\"", "Give specialization constants new defaults, by SpecId"),
    flag("--freeze-spec-const", "[=ID,NAME,...]", "Make specialization constants ordinary: all, or those named"),
];

/// The passes of spirv-opt that nothing here does the job of.
pub static UNSUPPORTED: &[&str] = &[
    "amd-ext-to-khr",
    "canonicalize-ids",
    "convert-relaxed-to-half",
    "convert-to-sampled-image",
    "descriptor-array-scalar-replacement",
    "descriptor-composite-scalar-replacement",
    "descriptor-scalar-replacement",
    "eliminate-dead-input-components",
    "fix-func-call-param",
    "graphics-robust-access",
    "legalize-hlsl",
    "legalize-multidim-array",
    "loop-fission",
    "loop-fusion",
    "loop-peeling",
    "loop-peeling-threshold",
    "loop-unroll-partial",
    "loop-unswitch",
    "modify-maximal-reconvergence",
    "reduce-load-size",
    "relax-float-ops",
    "replace-desc-array-access-using-var-index",
    "replace-invalid-opcode",
    "resolve-binding-conflicts",
    "split-combined-image-sampler",
    "spread-volatile-semantics",
    "struct-packing",
    "switch-descriptorset",
    "upgrade-memory-model",
    "workaround-1209",
    "wrap-opkill",
];

impl Options {
    /// Applies `--flag` or `--flag=value`. Returns false for a flag that is not the optimizer's.
    pub fn apply_flag(&mut self, flag: &str) -> Result<bool, Error> {
        let (name, value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        let wrong_value = |expected: &str| Err(Error::usage(format!("`{flag}`: {name} takes {expected}")));
        match (name, value) {
            ("-O" | "-Os", None) => {
                self.goal = if name == "-O" { Goal::Speed } else { Goal::Size };
                self.pipeline.push(Step::Group(PIPELINE));
            }
            ("--fp", Some("module")) => self.fp = FpMode::Module,
            ("--fp", Some("strict")) => self.fp = FpMode::Strict,
            ("--fp", Some("fast")) => self.fp = FpMode::Fast,
            ("--fp", _) => return wrong_value("module, strict or fast"),
            ("--goal", Some("speed")) => self.goal = Goal::Speed,
            ("--goal", Some("size")) => self.goal = Goal::Size,
            ("--goal", _) => return wrong_value("speed or size"),
            ("--preserve-bindings", None) => self.preserve_bindings = true,
            ("--preserve-interface", None) => self.preserve_interface = true,
            ("--preserve-spec-constants", None) => self.preserve_spec_constants = true,
            ("--set-spec-const-default-value", _) => {
                let parse = |pair: &str| {
                    let (id, value) = pair.split_once(':').filter(|(_, value)| !value.is_empty())?;
                    Some((id.parse().ok()?, value.to_owned()))
                };
                match value.and_then(|pairs| pairs.split_whitespace().map(parse).collect::<Option<Vec<_>>>()) {
                    Some(pairs) => self.spec_defaults.extend(pairs),
                    None => return wrong_value("pairs such as \"0:16 1:true\", each a SpecId and a value"),
                }
                self.pipeline.push(table::SET_DEFAULTS);
            }
            ("--freeze-spec-const", Some(names)) => {
                self.frozen
                    .get_or_insert_default()
                    .extend(names.split([',', ' ']).filter(|name| !name.is_empty()).map(String::from));
                self.pipeline.push(table::FREEZE);
            }
            // spirv-opt's limit on the size of an aggregate; ours is chosen from how the aggregate is used.
            ("--scalar-replacement", Some(limit)) if limit.parse::<u32>().is_ok() => {
                return self.add_pass("scalar-replacement");
            }
            _ => {
                let Some(pass) = name.strip_prefix("--") else { return Ok(false) };
                if UNSUPPORTED.contains(&pass) {
                    return Err(Error::usage(format!("spvlab has no pass that does the job of spirv-opt's {name}")));
                }
                let is_pass = self.add_pass(pass)?;
                return if is_pass && value.is_some() { wrong_value("no value") } else { Ok(is_pass) };
            }
        }
        Ok(true)
    }

    fn add_pass(&mut self, name: &str) -> Result<bool, Error> {
        let before = self.pipeline.len();
        let matching =
            PASSES.iter().enumerate().filter(|(_, pass)| pass.name == name || pass.stands_for.contains(&name));
        self.pipeline.extend(matching.map(|(index, _)| Step::Run(index)));
        self.inline_all |= name == "inline-entry-points-exhaustive";
        Ok(self.pipeline.len() > before)
    }
}
