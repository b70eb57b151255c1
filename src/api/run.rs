//! Executing a module.

use serde_json::Value;

use super::flags::{Flag, Flags, Given};
use super::{OptimizeOptions, ValidateOptions};
use crate::binary::Module;
use crate::diagnostic::{Diagnostic, Error};
use crate::interpret::{self, Execution, RunSettings, Settings, extent, unknown};
use crate::text::{Input, Source};

const SIZE: &str = "one to three positive integers";

/// What `run` and `check` both take.
pub(super) const SHARED_FLAGS: [Flag; 10] = [
    Flag::valued("--entry", "NAME[:MODEL]", "Take this entry point or exported function"),
    Flag::valued("--seed", "N", "Generate inputs from this seed; the default is 0"),
    Flag::valued("--spec", "NAME=VALUE", "Give a specialization constant, by name or by SpecId"),
    Flag::valued("--groups", "X[,Y[,Z]]", "Dispatch this many workgroups"),
    Flag::valued("--local-size", "X[,Y[,Z]]", "The size of a workgroup, for a kernel that leaves it open"),
    Flag::valued("--invocations", "N", "Run this many vertices, fragments or calls side by side"),
    Flag::valued("--length", "N", "Generate runtime arrays, and what kernels point at, with N elements"),
    Flag::valued("--max-steps", "N", "Stop a run after N instructions; the default is 50000000"),
    Flag::valued("--max-memory", "MIB", "Refuse a run that needs more memory; the default is 256"),
    Flag::valued("--target-env", "ENV", "Assemble and validate for this environment"),
];

/// What to run, and on which inputs. What is not given is generated from a seed.
#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    settings: RunSettings,
    validation: ValidateOptions,
    optimization: Option<OptimizeOptions>,
}

/// Executes an entry point or an exported function, and returns its outputs by name.
///
/// ```
/// let library = r#"
///     OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450
///     OpName %x "x"  OpDecorate %square LinkageAttributes "square" Export
///     %int = OpTypeInt 32 1  %signature = OpTypeFunction %int %int
///     %square = OpFunction %int None %signature  %x = OpFunctionParameter %int
///     %start = OpLabel  %product = OpIMul %int %x %x  OpReturnValue %product  OpFunctionEnd"#;
/// let execution = spvlab::run(library, &spvlab::RunOptions::from_flags(["--set", "x=-7"])?)?;
/// assert_eq!(execution.outputs[0].value, 49);
/// # Ok::<(), spvlab::Error>(())
/// ```
pub fn run<'a>(input: impl Into<Input<'a>>, options: &RunOptions) -> Result<Execution, Error> {
    options.execute(input.into(), None)
}

impl RunOptions {
    /// The options that these flags of `spvlab run` stand for.
    pub fn from_flags(flags: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, Error> {
        Self::default().with_flags(flags)
    }

    /// Says that the module is from an optimization with these options, at any stage. Their target and validator flags
    /// replace what was set before, and specialization constants have the defaults that they give.
    #[must_use]
    pub fn optimized_with(self, options: &OptimizeOptions) -> Self {
        Self { validation: options.validation.clone(), optimization: Some(options.clone()), ..self }
    }

    /// With an `original`, inputs and outputs are named, laid out and generated as that module has them.
    pub(crate) fn execute(&self, input: Input<'_>, original: Option<Input<'_>>) -> Result<Execution, Error> {
        let (mut execution, source) = self.with_modules(input, original, interpret::run)?;
        source.locate(&mut execution.diagnostics);
        Ok(execution)
    }

    /// Reads and validates both for `work`, and also gives the source of the one that runs.
    pub(crate) fn with_modules<'i, T>(
        &self,
        input: Input<'i>,
        original: Option<Input<'_>>,
        work: impl FnOnce(&Module<'_>, Option<&Module<'_>>, &RunSettings) -> Result<T, Error>,
    ) -> Result<(T, Source<'i>), Error> {
        let source = self.validation.read(input)?;
        let module = source.module()?;
        self.validation.check(&source, &module)?;
        let original = original.map(|input| self.validation.read(input)).transpose().map_err(about_original)?;
        let valid = |source| Source::module(source).and_then(|it| self.validation.check(source, &it).map(|_| it));
        let original = original.as_ref().map(valid).transpose().map_err(about_original)?;

        let mut settings = self.settings.clone();
        if let Some(options) = &self.optimization {
            let implied = options.check_settings(original.as_ref().unwrap_or(&module));
            settings.common.spec.splice(..0, implied.common.spec);
        }
        let done = work(&module, original.as_ref(), &settings).map_err(|error| source.located(error))?;
        drop(module);
        Ok((done, source))
    }

    /// Adds what an input file gives: an object with any of `entry`, `seed`, `groups`, `localSize`, `invocations`,
    /// `spec` and `inputs`.
    pub fn with_json(mut self, json: &str) -> Result<Self, Error> {
        const FIELDS: [&str; 7] = ["entry", "seed", "groups", "localSize", "invocations", "spec", "inputs"];
        let refuse = |message: String| Error::from(Diagnostic::error("run.input", message));
        let whole: Value =
            serde_json::from_str(json).map_err(|error| refuse(format!("the inputs are not JSON: {error}")))?;
        let Value::Object(fields) = whole else { return Err(refuse("the inputs must be a JSON object".into())) };
        let RunSettings { common, inputs, .. } = &mut self.settings;
        for (field, value) in fields {
            let expected = |what: &str| refuse(format!("the field `{field}` takes {what}"));
            match (field.as_str(), value) {
                ("entry", Value::String(name)) => common.entry = Some(name),
                ("entry", _) => return Err(expected("a string")),
                ("seed", seed) => {
                    common.seed =
                        seed.as_u64().and_then(|seed| seed.try_into().ok()).ok_or_else(|| expected("a u32"))?;
                }
                ("groups", size) => common.groups = Some(extent(&size).ok_or_else(|| expected(SIZE))?),
                ("localSize" | "invocations", size) => {
                    common.local_size = Some(extent(&size).ok_or_else(|| expected(SIZE))?)
                }
                ("spec", Value::Object(values)) => common.spec.extend(values),
                ("inputs", Value::Object(values)) => inputs.extend(values),
                ("spec" | "inputs", _) => return Err(expected("an object of names and values")),
                _ => return Err(refuse(unknown("field", &field, &FIELDS))),
            }
        }
        Ok(self)
    }
}

/// The places in such an error would be taken for those of the module that runs.
fn about_original(error: Error) -> Error {
    let restate = |found: &Diagnostic| {
        Diagnostic::error(found.code, format!("in the module that gives the inputs: {}", found.message))
    };
    Error { kind: error.kind, diagnostics: error.diagnostics.iter().map(restate).collect() }
}

/// A word that is not JSON, such as `inf` or `0x7f`, is taken as a string.
fn assignment(flag: &Given) -> Result<(String, Value), Error> {
    let (name, text) = flag.value().split_once('=').ok_or_else(|| flag.expected("NAME=VALUE"))?;
    match serde_json::from_str(text) {
        Err(error) if text.starts_with(['[', '{']) => {
            Err(Error::usage(format!("the value of `{name}` is not JSON: {error}")))
        }
        value => Ok((name.into(), value.unwrap_or_else(|_| text.into()))),
    }
}

/// Applies one of [`SHARED_FLAGS`], or a flag of the validator.
pub(super) fn apply_shared(
    flag: &Given,
    settings: &mut Settings,
    validation: &mut ValidateOptions,
) -> Result<bool, Error> {
    let size = || {
        serde_json::from_str(&format!("[{}]", flag.value()))
            .ok()
            .as_ref()
            .and_then(extent)
            .ok_or_else(|| flag.expected(SIZE))
    };
    match flag.name.as_str() {
        "--entry" => settings.entry = flag.value.clone(),
        "--seed" => settings.seed = flag.number()?,
        "--spec" => settings.spec.push(assignment(flag)?),
        "--groups" => settings.groups = Some(size()?),
        "--local-size" | "--invocations" => settings.local_size = Some(size()?),
        "--length" => settings.length = Some(flag.number()?),
        "--max-steps" => settings.max_steps = flag.number()?,
        // Addresses within one object have 31 bits.
        "--max-memory" => settings.max_bytes = flag.number::<u64>()?.min(2047) << 20,
        _ => return validation.apply(flag),
    }
    Ok(true)
}

impl Flags for RunOptions {
    fn flags() -> Vec<Flag> {
        let own = [
            Flag::valued("--set", "PATH=VALUE", "Give an input or a part of one, as JSON: ubo.lights[0].color=[1,0,0]"),
            Flag::switch("--zero", "Make what is not given zero instead of generating it"),
        ];
        [&own[..], &SHARED_FLAGS, &ValidateOptions::flags()].concat()
    }

    fn apply(&mut self, flag: &Given) -> Result<bool, Error> {
        match flag.name.as_str() {
            "--set" => self.settings.inputs.push(assignment(flag)?),
            "--zero" => self.settings.zero = true,
            _ => return apply_shared(flag, &mut self.settings.common, &mut self.validation),
        }
        Ok(true)
    }
}
