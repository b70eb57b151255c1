//! Values on their way across the boundary.

use js_sys::{Object, Reflect, Uint8Array, Uint32Array};
use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::JsValue;

use crate::diagnostic::{Error, ErrorKind};
use crate::text::MAX_TEXT_BYTES;

/// Copies an input in. It stops one byte past the largest input, which is then refused.
pub fn bytes(input: &Uint8Array) -> Vec<u8> {
    input.subarray(0, MAX_TEXT_BYTES as u32 + 1).to_vec()
}

/// Copies words out, into an array that does not depend on the wasm's memory.
pub fn words(words: &[u32]) -> JsValue {
    Uint32Array::from(words).into()
}

/// Plain data, with maps and flattened structs as objects.
pub fn data(value: &(impl Serialize + ?Sized)) -> JsValue {
    const SERIALIZER: Serializer = Serializer::new().serialize_maps_as_objects(true);
    value.serialize(&SERIALIZER).expect("results hold only what JavaScript can represent")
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
