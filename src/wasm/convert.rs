//! Values on their way across the boundary.

use js_sys::{JSON, Object, Reflect, Uint8Array, Uint32Array};
use serde::Serialize;
use wasm_bindgen::JsValue;

use crate::diagnostic::{Error, ErrorKind};
use crate::text::MAX_TEXT_BYTES;

/// Copies an input in. It stops one byte past the largest input, which is then refused.
pub fn bytes(input: &Uint8Array) -> Vec<u8> {
    let most = MAX_TEXT_BYTES as u32 + 1;
    if input.length() > most { input.subarray(0, most).to_vec() } else { input.to_vec() }
}

/// Copies words out, into an array that does not depend on the wasm's memory.
pub fn words(words: &[u32]) -> JsValue {
    Uint32Array::from(words).into()
}

/// Plain data. By way of JSON it is the same as the command's, and the wasm holds one serializer for each type.
pub fn data(value: &(impl Serialize + ?Sized)) -> JsValue {
    JSON::parse(&serde_json::to_string(value).expect("results are plain data")).expect("it is JSON")
}

/// An object with these properties, after those that `base` has.
pub fn extended(base: JsValue, properties: &[(&str, JsValue)]) -> JsValue {
    for (name, value) in properties {
        Reflect::set(&base, &JsValue::from_str(name), value).expect("the base is an object");
    }
    base
}

pub fn object(properties: &[(&str, JsValue)]) -> JsValue {
    extended(Object::new().into(), properties)
}

/// The package's `Failure`, which it makes an `Error` of.
impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        let kind = match error.kind {
            ErrorKind::Input => "input",
            ErrorKind::Usage => "usage",
            ErrorKind::CannotExecute => "cannot-execute",
        };
        object(&[
            ("kind", kind.into()),
            ("message", error.to_string().into()),
            ("diagnostics", data(&error.diagnostics)),
        ])
    }
}
