//! The boundary to JavaScript. `pkg-config/src/bindings.d.ts` gives its types, and the package wraps it: options
//! arrive as the command's flags, and results leave as plain data.

mod command;
mod convert;
mod execution;
mod interfaces;
mod recent;
mod recording;
#[cfg(all(test, target_arch = "wasm32"))]
mod tests;
mod views;

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use crate::api::{self, OptimizeOptions, Optimized, ValidateOptions};
use crate::diagnostic::Error;
use crate::js::{Catalog, Grammar, InputForm};
use crate::text::{AssembleOptions, DisassembleOptions, Form, Input, plain_text};
use convert::{bytes, data, object, words};
use recent::Recent;

// Faster than the default allocator, and smaller.
#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;
}

// The test harness has a start function and a panic hook of its own.
#[cfg(not(test))]
#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

#[wasm_bindgen(js_name = inputForm)]
pub fn input_form(input: &Uint8Array) -> JsValue {
    data(&match Input::Bytes(&bytes(input)).form() {
        Ok(Form::Words(_) | Form::Binary(_)) => InputForm::Binary,
        Ok(Form::Array(_)) => InputForm::Array,
        Ok(Form::Assembly(_)) => InputForm::Assembly,
        Err(_) => InputForm::Other,
    })
}

#[wasm_bindgen(js_name = textOf)]
pub fn text_of(input: &Uint8Array) -> String {
    String::from_utf8_lossy(&plain_text(&bytes(input))).into_owned()
}

#[wasm_bindgen]
pub fn assemble(input: &Uint8Array, flags: Vec<String>) -> Result<JsValue, Error> {
    Ok(words(&api::assemble(&bytes(input), &AssembleOptions::from_flags(flags)?)?))
}

#[wasm_bindgen]
pub fn disassemble(input: &Uint8Array, flags: Vec<String>) -> Result<String, Error> {
    api::disassemble(&bytes(input), &DisassembleOptions::from_flags(flags)?)
}

#[wasm_bindgen]
pub fn validate(input: &Uint8Array, flags: Vec<String>) -> Result<JsValue, Error> {
    static RECENT: Recent<ValidateOptions> = Recent::new();
    Ok(data(&api::validate(&bytes(input), &*RECENT.options(flags, ValidateOptions::from_flags)?)))
}

#[wasm_bindgen]
pub fn optimize(input: &Uint8Array, flags: Vec<String>) -> Result<JsValue, Error> {
    static RECENT: Recent<OptimizeOptions> = Recent::new();
    Ok(optimized(&api::optimize(&bytes(input), &*RECENT.options(flags, OptimizeOptions::from_flags)?)?))
}

fn optimized(Optimized { binary, diagnostics, stats, moved_bindings }: &Optimized) -> JsValue {
    let mut fields = vec![("binary", words(binary)), ("diagnostics", data(diagnostics)), ("stats", data(stats))];
    fields.extend((!moved_bindings.is_empty()).then(|| ("movedBindings", data(moved_bindings))));
    object(&fields)
}

#[wasm_bindgen]
pub fn catalog() -> JsValue {
    data(&Catalog::new())
}

#[wasm_bindgen]
pub fn grammar() -> JsValue {
    data(&Grammar::new())
}
