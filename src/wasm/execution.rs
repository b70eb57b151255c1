//! `run`, `draw` and `check`.

use js_sys::{Float32Array, Uint8Array};
use wasm_bindgen::prelude::*;

use super::convert::{bytes, data, object};
use crate::api::flags::Flags;
use crate::api::{self, CheckOptions, OptimizeOptions, RunOptions};
use crate::diagnostic::Error;
use crate::grammar::TargetEnv;
use crate::interpret::{self, entry_names};
use crate::js::{CheckResult, RunResult};
use crate::text::{Input, Source};

#[wasm_bindgen]
pub fn run(
    input: &Uint8Array,
    flags: Vec<String>,
    json: Option<String>,
    original: Option<Uint8Array>,
    optimized_with: Option<Vec<String>>,
) -> Result<JsValue, Error> {
    let (options, original) = (run_options(flags, json, optimized_with)?, original.as_ref().map(bytes));
    let execution = options.execute((&bytes(input)).into(), original.as_ref().map(Input::from))?;
    Ok(data(&RunResult::new(&execution)))
}

/// `area` is the picture's size, the first row and the row after the last.
#[wasm_bindgen]
pub fn draw(
    input: &Uint8Array,
    flags: Vec<String>,
    json: Option<String>,
    original: Option<Uint8Array>,
    optimized_with: Option<Vec<String>>,
    area: &[u32],
) -> Result<JsValue, Error> {
    let (options, original, input) =
        (run_options(flags, json, optimized_with)?, original.as_ref().map(bytes), bytes(input));
    let (mut drawing, source) =
        options.with_modules((&input).into(), original.as_ref().map(Input::from), |module, original, settings| {
            interpret::draw(module, original, settings, area[0], area[1]..area[2])
        })?;
    source.locate(&mut drawing.diagnostics);
    Ok(object(&[
        ("colors", Float32Array::from(&drawing.colors[..]).into()),
        ("discarded", Uint8Array::from(&drawing.discarded[..]).into()),
        ("uniforms", data(&drawing.uniforms)),
        ("diagnostics", data(&drawing.diagnostics)),
    ]))
}

fn run_options(
    flags: Vec<String>,
    json: Option<String>,
    optimized_with: Option<Vec<String>>,
) -> Result<RunOptions, Error> {
    let mut options = RunOptions::default().with_json(json.as_deref().unwrap_or("{}"))?;
    if let Some(flags) = optimized_with {
        options = options.optimized_with(&OptimizeOptions::from_flags(flags)?);
    }
    options.with_flags(flags)
}

#[wasm_bindgen]
pub fn check(
    before: &Uint8Array,
    after: &Uint8Array,
    flags: Vec<String>,
    optimized_with: Option<Vec<String>>,
) -> Result<JsValue, Error> {
    let mut options = CheckOptions::default();
    if let Some(flags) = optimized_with {
        options = options.optimized_with(&OptimizeOptions::from_flags(flags)?);
    }
    Ok(data(&CheckResult::new(&api::check(&bytes(before), &bytes(after), &options.with_flags(flags)?)?)))
}

#[wasm_bindgen]
pub fn entries(input: &Uint8Array) -> Result<Vec<String>, Error> {
    let input = bytes(input);
    let source = Source::read_for((&input).into(), TargetEnv::default())?;
    Ok(entry_names(&source.module()?))
}
