//! SPIR-V to source.

use naga::back::{glsl, hlsl, msl, wgsl};
use naga::front::spv;
use naga::valid::{Capabilities, ModuleInfo};
use naga::{EntryPoint, Module};
use wasm_bindgen::prelude::*;

use crate::{reason, settle_overrides, validate};

/// Throws naga's reason, as a string.
#[wasm_bindgen]
pub fn translate(binary: &[u8], language: &str) -> Result<String, String> {
    let options = spv::Options { adjust_coordinate_space: false, ..Default::default() };
    let module = spv::parse_u8_slice(binary, &options).map_err(reason)?;
    let info = validate(&module, Capabilities::all()).map_err(|error| reason(error.as_inner()))?;
    let write = match language {
        "wgsl" => return wgsl::write_string(&module, &info, wgsl::WriterFlags::empty()).map_err(reason),
        "glsl" => to_glsl,
        "msl" => to_msl,
        "hlsl" => to_hlsl,
        _ => return Err(format!("naga does not write {language}")),
    };
    let (module, info) = settle_overrides(&module, &info, &Default::default())?;
    write(&module, &info)
}

/// GLSL has one entry point to a file, so several give one file after another.
fn to_glsl(module: &Module, info: &ModuleInfo) -> Result<String, String> {
    let (version, writer_flags) = (glsl::Version::Desktop(450), glsl::WriterFlags::empty());
    let options = glsl::Options { version, writer_flags, ..Default::default() };
    let mut text = String::new();
    for EntryPoint { name, stage, .. } in &module.entry_points {
        if module.entry_points.len() > 1 {
            text += &format!("// {stage:?} shader {name:?}\n");
        }
        let entry = glsl::PipelineOptions { shader_stage: *stage, entry_point: name.clone(), multiview: None };
        glsl::Writer::new(&mut text, module, info, &options, &entry, Default::default())
            .and_then(|mut writer| writer.write())
            .map_err(reason)?;
    }
    Ok(text)
}

fn to_msl(module: &Module, info: &ModuleInfo) -> Result<String, String> {
    let options = msl::Options { lang_version: (2, 4), force_loop_bounding: false, ..Default::default() };
    let (text, written) = msl::write_string(module, info, &options, &Default::default()).map_err(reason)?;
    // naga leaves out an entry point that it cannot write, and says so only here.
    written.entry_point_names.into_iter().try_for_each(|name| name.map(drop).map_err(reason))?;
    Ok(text)
}

fn to_hlsl(module: &Module, info: &ModuleInfo) -> Result<String, String> {
    let options = hlsl::Options {
        shader_model: hlsl::ShaderModel::V6_0,
        // Push constants need a register. This space is past those that descriptor sets are likely to take.
        immediates_target: Some(hlsl::BindTarget { space: 255, ..Default::default() }),
        force_loop_bounding: false,
        ..Default::default()
    };
    let mut text = String::new();
    let written = hlsl::Writer::new(&mut text, &options, &Default::default()).write(module, info, None);
    written.map_err(reason)?.entry_point_names.into_iter().try_for_each(|name| name.map(drop).map_err(reason))?;
    Ok(text)
}
