//! The boundary to JavaScript. `pkg-config/src/bindings.d.ts` gives its types, and the package wraps it: options
//! arrive as the command's flags, and results leave as plain data.

mod catalog;
mod command;
mod convert;
mod execution;
mod grammar;
mod recording;
#[cfg(all(test, target_arch = "wasm32"))]
mod tests;
mod views;

use js_sys::Uint8Array;
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::api::{self, OptimizeOptions, Optimized, Stats, ValidateOptions};
use crate::diagnostic::{Diagnostic, Error};
use crate::text::{AssembleOptions, DisassembleOptions};
use convert::{bytes, data, words};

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
    Ok(data(&api::validate(&bytes(input), &ValidateOptions::from_flags(flags)?)))
}

#[wasm_bindgen]
pub fn optimize(input: &Uint8Array, flags: Vec<String>) -> Result<JsValue, Error> {
    Ok(optimized(&api::optimize(&bytes(input), &OptimizeOptions::from_flags(flags)?)?))
}

fn optimized(Optimized { binary, diagnostics, stats }: &Optimized) -> JsValue {
    // A struct's field names cross the boundary once, not at every call.
    #[derive(Serialize)]
    struct Fields<'a> {
        #[serde(with = "serde_wasm_bindgen::preserve")]
        binary: JsValue,
        diagnostics: &'a [Diagnostic],
        stats: &'a Stats,
    }
    data(&Fields { binary: words(binary), diagnostics, stats })
}

#[wasm_bindgen]
pub fn grammar() -> JsValue {
    data(&grammar::grammar())
}
