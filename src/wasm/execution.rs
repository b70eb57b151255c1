//! `run` and `check`.

use std::fmt::Display;

use js_sys::{JSON, Uint8Array};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::convert::{bytes, extended};
use crate::api::flags::Flags;
use crate::api::{self, CheckOptions, RunOptions};
use crate::diagnostic::Error;

#[wasm_bindgen]
pub fn run(input: &Uint8Array, flags: Vec<String>, json: Option<String>) -> Result<JsValue, Error> {
    let options = RunOptions::default().with_json(json.as_deref().unwrap_or("{}"))?.with_flags(flags)?;
    Ok(with_summary(&api::run(&bytes(input), &options)?))
}

#[wasm_bindgen]
pub fn check(before: &Uint8Array, after: &Uint8Array, flags: Vec<String>) -> Result<JsValue, Error> {
    Ok(with_summary(&api::check(&bytes(before), &bytes(after), &CheckOptions::from_flags(flags)?)?))
}

/// The command's JSON, and its text as `summary`. Going through JSON keeps the two alike where values are null.
pub fn with_summary(result: &(impl Serialize + Display)) -> JsValue {
    let json = serde_json::to_string(result).expect("results are plain data");
    extended(JSON::parse(&json).expect("it is JSON"), &[("summary", result.to_string().into())])
}
