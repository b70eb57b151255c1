//! What this release can do, in the shape that `Catalog` has in TypeScript.

use js_sys::Array;
use wasm_bindgen::prelude::*;

use super::convert::{data, object};
use crate::api::pass_flags::SETTINGS;
use crate::grammar::TargetEnv;
use crate::passes::{PASSES, PIPELINE, Pass, Step};

#[wasm_bindgen]
pub fn catalog() -> JsValue {
    let environments = TargetEnv::all().iter().map(|env| JsValue::from(env.to_string()));
    let passes = PASSES
        .iter()
        .filter(|pass| !needs_value(pass))
        .map(|pass| object(&[("name", pass.name.into()), ("summary", pass.summary.into())]));
    let pipeline: Vec<_> = Step::Group(PIPELINE).passes().iter().map(|pass| pass.name).collect();
    let rules = crate::rules::all().map(|rule| {
        let (permission, example) = (rule.permission().into(), rule.example().into());
        object(&[
            ("name", rule.name.into()),
            ("algebra", rule.algebra.into()),
            ("permission", permission),
            ("example", example),
        ])
    });
    object(&[
        ("version", env!("CARGO_PKG_VERSION").into()),
        ("targetEnvs", Array::from_iter(environments).into()),
        ("passes", Array::from_iter(passes).into()),
        ("pipelines", object(&[("O", data(&pipeline)), ("Os", data(&pipeline))])),
        ("rules", Array::from_iter(rules).into()),
    ])
}

/// Such a pass cannot be run by its name alone; a typed option stands for it.
fn needs_value(pass: &Pass) -> bool {
    let mut own = SETTINGS.iter().filter(|flag| flag.name.strip_prefix("--") == Some(pass.name));
    own.any(|flag| flag.needs_value())
}
