//! Reflection, and the functions that take several modules.

use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;

use super::convert::{bytes, data, object, words};
use super::views::count_rows_marks_in_utf16;
use crate::api::{self, DiffOptions, OptimizeOptions};
use crate::diagnostic::Error;
use crate::interface::link::{LinkOptions, Linked};
use crate::text::Input;

#[wasm_bindgen]
pub fn reflect(input: &Uint8Array) -> Result<JsValue, Error> {
    Ok(data(&api::reflect(&bytes(input))?))
}

#[wasm_bindgen]
pub fn link(names: Vec<String>, inputs: Vec<Uint8Array>, flags: Vec<String>) -> Result<JsValue, Error> {
    let options = LinkOptions::from_flags(flags)?;
    let Linked { binary, diagnostics } = with_named(&names, &inputs, |modules| api::link(modules, &options))?;
    Ok(object(&[("binary", words(&binary)), ("diagnostics", data(&diagnostics))]))
}

#[wasm_bindgen(js_name = optimizePipeline)]
pub fn optimize_pipeline(names: Vec<String>, inputs: Vec<Uint8Array>, flags: Vec<String>) -> Result<Array, Error> {
    let options = OptimizeOptions::from_flags(flags)?;
    let results = with_named(&names, &inputs, |stages| api::optimize_pipeline(stages, &options))?;
    Ok(results.iter().map(super::optimized).collect())
}

#[wasm_bindgen(js_name = diffModules)]
pub fn diff_modules(before: &Uint8Array, after: &Uint8Array, flags: Vec<String>) -> Result<JsValue, Error> {
    let mut diff = api::diff(&bytes(before), &bytes(after), &DiffOptions::from_flags(flags)?)?;
    count_rows_marks_in_utf16(&mut diff.rows);
    Ok(data(&diff))
}

fn with_named<T>(names: &[String], inputs: &[Uint8Array], work: impl FnOnce(&[(&str, Input<'_>)]) -> T) -> T {
    let copies: Vec<_> = inputs.iter().map(bytes).collect();
    work(&names.iter().zip(&copies).map(|(name, copy)| (name.as_str(), copy.into())).collect::<Vec<_>>())
}
