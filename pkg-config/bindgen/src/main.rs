//! Writes the JavaScript bindings of a wasm file. This is the part of wasm-bindgen's command that a build needs: the
//! whole command also compiles a web server and an HTTP client.
//!
//! usage: bindgen WASM OUT_FOLDER

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [wasm, folder] = &arguments[..] else { return Err("usage: bindgen WASM OUT_FOLDER".into()) };
    Ok(Bindgen::new().input_path(wasm).web(true)?.reset_state_function(true).generate(folder)?)
}
