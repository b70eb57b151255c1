//! `run` and `check`.

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use super::convert::{bytes, data};
use crate::api::flags::Flags;
use crate::api::{self, CheckOptions, OptimizeOptions, RunOptions};
use crate::diagnostic::Error;
use crate::grammar::TargetEnv;
use crate::interpret::entry_names;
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
    let mut options = RunOptions::default().with_json(json.as_deref().unwrap_or("{}"))?;
    if let Some(flags) = optimized_with {
        options = options.optimized_with(&OptimizeOptions::from_flags(flags)?);
    }
    let original = original.as_ref().map(bytes);
    let execution = options.with_flags(flags)?.execute((&bytes(input)).into(), original.as_ref().map(Input::from))?;
    Ok(data(&RunResult::new(&execution)))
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
