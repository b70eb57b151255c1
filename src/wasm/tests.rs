//! The boundary itself, under wasm-bindgen-test. The package's own tests go through it in depth.

use js_sys::{Array, Function, JSON, Reflect, Uint8Array, Uint32Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_test::wasm_bindgen_test;

use super::convert::object;
use super::{recording, views};

const LIBRARY: &str = r#"
    OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450
    OpDecorate %f LinkageAttributes "f" Export
    %int = OpTypeInt 32 1  %signature = OpTypeFunction %int %int
    %f = OpFunction %int None %signature  %x = OpFunctionParameter %int
    %start = OpLabel  %unused = OpIMul %int %x %x  OpReturnValue %x  OpFunctionEnd"#;

fn input(text: &str) -> Uint8Array {
    text.as_bytes().into()
}

fn at(value: &JsValue, path: &str) -> JsValue {
    path.split('.').fold(value.clone(), |value, key| Reflect::get(&value, &key.into()).unwrap())
}

#[wasm_bindgen_test]
fn words_leave_in_an_array_of_their_own() {
    let words: Uint32Array = super::assemble(&input("OpCapability Shader"), Vec::new()).unwrap().dyn_into().unwrap();
    assert_eq!(words.to_vec()[5..], [0x0002_0011, 1]);
    assert_eq!(words.buffer().byte_length(), words.byte_length());
}

#[wasm_bindgen_test]
fn an_error_leaves_as_plain_data_with_its_place() {
    let failure = JsValue::from(super::assemble(&input("\n  OpNonsense"), Vec::new()).unwrap_err());
    assert_eq!(at(&failure, "kind"), "input");
    assert_eq!((at(&failure, "diagnostics.0.line"), at(&failure, "diagnostics.0.column")), (2.into(), 3.into()));
}

#[wasm_bindgen_test]
fn optimize_takes_the_commands_flags() {
    let optimized = super::optimize(&input(LIBRARY), vec!["--dead-code".into()]).unwrap();
    assert_eq!(
        (at(&optimized, "stats.before.instructions"), at(&optimized, "stats.after.instructions")),
        (12.into(), 11.into())
    );
}

#[wasm_bindgen_test]
fn a_trace_comes_back_in_to_be_viewed() {
    let (snapshots, proceed) = (Array::new(), Function::new_no_args("return true"));
    let receive = Function::new_with_args("pass, snapshot", "if (snapshot) this.push(snapshot)").bind0(&snapshots);
    let traced = recording::trace(&input(LIBRARY), vec!["--dead-code".into()], &proceed, &receive).unwrap();
    let selection = object(&[("names", at(&traced, "names")), ("snapshots", snapshots.into())]);
    let diff = views::diff(selection.unchecked_ref(), Some(0), false).unwrap();
    assert_eq!(at(&diff, "rows.1.before.text"), "%unused = OpIMul %int %x %x");
}

#[wasm_bindgen_test]
fn marks_count_utf16_units() {
    let snapshot = |name: &str| {
        let binary = super::assemble(
            &input(&format!(r#"OpEntryPoint Vertex %1 "😀" %{name}"#)),
            vec!["--preserve-numeric-ids".into()],
        );
        object(&[("binary", binary.unwrap()), ("identities", Uint32Array::from(&[1][..]).into())])
    };
    let selection = object(&[("names", "".into()), ("snapshots", Array::of2(&snapshot("2"), &snapshot("3")).into())]);
    let diff = views::diff(selection.unchecked_ref(), None, false).unwrap();
    assert_eq!(JSON::stringify(&at(&diff, "rows.0.after.marks")).unwrap(), "[[28,30]]");
}
