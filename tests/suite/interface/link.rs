//! Each verdict here is that of spirv-link 2026.4. With `SPIRV_LINK` set to that program, the tests check it, and that
//! both results run the same.

use std::process::Command;

use super::{fixture, text};
use crate::support::{Scratch, bytes, words};

/// Links the modules, which are called `m0.spv` and so on, and returns the result or the errors.
#[track_caller]
fn link(flags: &str, modules: &[&str]) -> Result<Vec<u32>, String> {
    let (scratch, names) =
        (Scratch::new(), (0..modules.len()).map(|index| format!("m{index}.spv")).collect::<Vec<_>>());
    let assemble = |module: &str| {
        let env = if module.contains("; old") { "spv1.2" } else { "spv1.6" };
        spvlab::assemble(module, &spvlab::AssembleOptions::from_flags(["--target-env", env]).unwrap()).unwrap()
    };
    names.iter().zip(modules).for_each(|(name, module)| scratch.write(name, bytes(&assemble(module))));
    let arguments = format!("{flags} {}", names.join(" "));
    let ran = scratch.spvlab(&format!("link {arguments}"));
    if let Some(program) = std::env::var_os("SPIRV_LINK") {
        let theirs = Command::new(program)
            .args(arguments.split_whitespace())
            .args(["-o", "theirs.spv"])
            .current_dir(scratch.path(""))
            .output()
            .unwrap();
        assert_eq!(
            theirs.status.success(),
            ran.status == 0,
            "{}{}",
            String::from_utf8_lossy(&theirs.stderr),
            ran.stderr
        );
        if ran.status == 0 && scratch.spvlab("run theirs.spv").status == 0 {
            scratch.spvlab("check theirs.spv out.spv").ok();
        }
    }
    if ran.status != 0 {
        assert!(ran.status == 1 && !scratch.path("out.spv").exists());
        return Err(ran.stderr);
    }
    scratch.spvlab("val out.spv").ok();
    Ok(scratch.read("out.spv").chunks(4).map(|word| u32::from_le_bytes(word.try_into().unwrap())).collect())
}

#[track_caller]
fn refused(flags: &str, modules: &[&str], message: &str) {
    let errors = link(flags, modules).unwrap_err();
    assert!(errors.contains(message), "{errors}");
}

/// What a kernel makes of its first parameter, given 21.
fn result(module: &[u32]) -> String {
    let options =
        spvlab::RunOptions::from_flags(["--entry", "main", "--invocations", "1", "--set", "data=[21]"]).unwrap();
    spvlab::run(module, &options).unwrap().outputs[0].value[0].to_string()
}

fn kernel(rest: &str) -> String {
    format!(
        "OpCapability Addresses  OpCapability Linkage  OpCapability Kernel  OpMemoryModel Physical64 OpenCL\n{rest}"
    )
}

#[test]
fn a_kernel_calls_its_library_and_optimizing_leaves_only_that() {
    let (caller, library) = (fixture("caller"), fixture("library"));
    for order in [[&*caller, &library], [&library, &caller]] {
        let linked = link("--verify-ids", &order).unwrap();
        assert_eq!(result(&linked), "42");
        assert!(!text(&linked).contains("Linkage"));
        assert!(!text(&spvlab::optimize(&linked, &Default::default()).unwrap().binary).contains("OpIMul"));
    }
    assert_eq!(text(&link("--create-library", &[&caller, &library]).unwrap()).matches(" Export").count(), 2);
}

#[test]
fn a_missing_doubled_or_mistyped_symbol_names_both_modules() {
    let (caller, library) = (fixture("caller"), fixture("library"));
    let misspelt = library.replace("\"twice\"", "\"twise\"");
    refused("", &[&caller, &misspelt], "`m0.spv` imports `twice`, but `m1.spv` does not export it");
    refused("--create-library", &[&caller, &misspelt], "did you mean `twise`?");
    refused("", &[&caller, &library, &library], "`m1.spv` and `m2.spv` both export `twice`");
    refused("--create-library", &[&library.replace("\"square", "\"twice")], "`m0.spv` has two exports of `twice`");
    let wide = library
        .replace("OpTypeInt 32", "OpTypeInt 64")
        .replace("OpCapability Kernel", "OpCapability Kernel OpCapability Int64");
    refused(
        "",
        &[&caller, &wide],
        "`m0.spv` imports `twice` as `uint(uint)`, but `m1.spv` exports it as `ulong(ulong)`",
    );
    let variable = kernel(
        "OpDecorate %v LinkageAttributes \"twice\" Export  %uint = OpTypeInt 32 0  %p = OpTypePointer CrossWorkgroup %uint  %v = OpVariable %p CrossWorkgroup",
    );
    refused("", &[&caller, &variable], "exports it as `_ptr_CrossWorkgroup_uint`");
    let import = variable.replace("Export", "Import");
    refused(
        "",
        &[&import, &variable.replace("Export", "Export  OpDecorate %v Constant")],
        "differ in the decoration Constant",
    );
    refused(
        "",
        &[&kernel("OpDecorate %t LinkageAttributes \"t\" Export  %t = OpTypeInt 32 0")],
        "not a function or a variable",
    );
}

#[test]
fn partial_linkage_keeps_imports_ahead_of_definitions() {
    let other = fixture("library").replace("\"twice\"", "\"other\"");
    let partial = link("--allow-partial-linkage", &[&other, &fixture("caller")]).unwrap();
    assert_eq!(result(&link("", &[&text(&partial), &fixture("library")]).unwrap()), "42");
}

#[test]
fn a_variable_that_two_modules_import_is_one_variable() {
    let import = kernel(
        "OpDecorate %v LinkageAttributes \"v\" Import  %uint = OpTypeInt 32 0  %p = OpTypePointer CrossWorkgroup %uint
         %v = OpVariable %p CrossWorkgroup",
    );
    assert_eq!(text(&link("--allow-partial-linkage", &[&import, &import]).unwrap()).matches("OpVariable").count(), 1);
}

#[test]
fn what_is_linked_once_has_one_definition() {
    let with_extension =
        fixture("library").replace("OpMemoryModel", "OpExtension \"SPV_KHR_linkonce_odr\" OpMemoryModel");
    let (caller, once) = (fixture("caller"), with_extension.replace("Export", "LinkOnceODR"));
    let linked = link("", &[&caller, &once, &once]).unwrap();
    assert_eq!((result(&linked), text(&linked).matches("OpIAdd").count()), ("42".into(), 1));
    refused("", &[&caller, &once, &fixture("library")], "only one of them as LinkOnceODR");
}

#[test]
fn modules_must_agree_on_versions_models_and_entry_points() {
    let (caller, library) = (fixture("caller"), fixture("library"));
    let old = format!("; old\n{caller}");
    refused("", &[&old, &library], "`m0.spv` is SPIR-V 1.2, but `m1.spv` is 1.6");
    assert_eq!(link("--use-highest-version", &[&old, &library]).unwrap()[1], 0x1_0600);
    refused("", &[&caller, &library.replace("Physical64", "Physical32")], "that of `m1.spv` is Physical32 OpenCL");
    refused("", &[&caller, &caller, &library], "`m0.spv` and `m1.spv` both have a Kernel entry point called `main`");
    refused("", &[&caller, "OpCapability Kernel"], "no OpMemoryModel");
    link("--target-env spv1.2", &[&caller, &library]).unwrap();
}

#[test]
fn pointer_arguments_are_cast_on_request() {
    let caller = fixture("caller")
        .replace("OpTypeFunction %uint %uint", "OpTypeFunction %uint %pointer")
        .replace("%x = OpFunctionParameter %uint", "%x = OpFunctionParameter %pointer")
        .replace("%twice %given", "%twice %data");
    let library = kernel(
        "OpDecorate %f LinkageAttributes \"twice\" Export  %uint = OpTypeInt 32 0  %Box = OpTypeStruct %uint
         %p = OpTypePointer CrossWorkgroup %Box  %type = OpTypeFunction %uint %p  %f = OpFunction %uint None %type
         %x = OpFunctionParameter %p  %l = OpLabel  %box = OpLoad %Box %x  %n = OpCompositeExtract %uint %box 0
         %sum = OpIAdd %uint %n %n  OpReturnValue %sum  OpFunctionEnd",
    );
    refused("", &[&caller, &library], "link.type");
    assert_eq!(result(&link("--allow-pointer-mismatch", &[&caller, &library]).unwrap()), "42");
}

#[test]
fn recursive_types_and_decoration_groups_are_compared_by_meaning() {
    let module = |linkage: &str, packing: &str, extra: &str| {
        kernel(&format!(
            "OpDecorate %head LinkageAttributes \"head\" {linkage}  {packing}  %uint = OpTypeInt 32 0
             OpTypeForwardPointer %next CrossWorkgroup  %Node = OpTypeStruct %next {extra}
             %next = OpTypePointer CrossWorkgroup %Node  %head = OpVariable %next CrossWorkgroup"
        ))
    };
    let (direct, grouped) =
        ("OpDecorate %Node CPacked", "OpDecorate %g CPacked  %g = OpDecorationGroup  OpGroupDecorate %g %Node");
    let linked = text(
        &link("--create-library", &[&module("Import", direct, "%uint"), &module("Export", grouped, "%uint")]).unwrap(),
    );
    assert_eq!(["OpTypeStruct", "OpTypeForwardPointer", "OpVariable"].map(|op| linked.matches(op).count()), [1; 3]);
    refused("", &[&module("Import", "", "%uint"), &module("Export", "", "%next")], "link.type");
    let flat = |linkage, packing| module(linkage, packing, "").replace("OpTypeStruct %next", "OpTypeStruct %uint");
    refused("", &[&flat("Import", ""), &flat("Export", grouped)], "link.type");
}

#[test]
fn an_initializer_may_name_a_later_modules_variable_and_built_ins_need_no_export() {
    let types = "%uint = OpTypeInt 32 0  %p = OpTypePointer CrossWorkgroup %uint  %v = OpVariable %p CrossWorkgroup";
    let user = kernel(&format!(
        "OpDecorate %v LinkageAttributes \"v\" Import  OpDecorate %n BuiltIn WorkDim  OpDecorate %n LinkageAttributes \"n\" Import
         {types}  %pp = OpTypePointer CrossWorkgroup %p  %address = OpVariable %pp CrossWorkgroup %v
         %in = OpTypePointer Input %uint  %n = OpVariable %in Input"
    ));
    link("--create-library", &[&user, &kernel(&format!("OpDecorate %v LinkageAttributes \"v\" Export {types}"))])
        .unwrap();
}

#[test]
fn an_entry_point_lists_what_its_library_uses_and_unrelated_structs_keep_their_names() {
    let shader = |head: &str, block: &str, code: &str| {
        format!(
            "OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450  {head}
             OpDecorate %Block Block  OpMemberDecorate %Block 0 Offset 0  OpDecorate %buffer DescriptorSet 0  OpDecorate %buffer Binding {}
             %void = OpTypeVoid  %type = OpTypeFunction %void  %int = OpTypeInt 32 1  %Block = OpTypeStruct %int
             %p = OpTypePointer Uniform %Block  %buffer = OpVariable %p Uniform  %f = OpFunction %void None %type  {code}  OpFunctionEnd",
            block.len()
        )
        .replacen("OpDecorate", &format!("OpName %Block \"{block}\" OpDecorate"), 1)
    };
    let user = shader(
        "OpEntryPoint Vertex %main \"main\"  OpDecorate %f LinkageAttributes \"f\" Import",
        "A",
        "OpFunctionEnd  %main = OpFunction %void None %type  %l = OpLabel  %r = OpFunctionCall %void %f  OpReturn",
    );
    let library = shader(
        "OpDecorate %f LinkageAttributes \"f\" Export",
        "BB",
        "%l = OpLabel  %v = OpLoad %Block %buffer  OpReturn",
    );
    let reflection = spvlab::reflect(&link("", &[&user, &library]).unwrap()).unwrap();
    assert_eq!(reflection.descriptors.iter().map(|found| &*found.r#type.name).collect::<Vec<_>>(), ["A", "BB"]);
    assert_eq!(reflection.entry_points[0].descriptors, [1]);
}

#[test]
fn each_compute_shader_keeps_its_workgroup_size_or_there_is_a_warning() {
    let shader = |name: &str, size: u32, op: &str| {
        words(&format!(
            "OpCapability Shader  OpMemoryModel Logical GLSL450  OpEntryPoint GLCompute %main \"{name}\"
             OpExecutionMode %main LocalSize {size} {size} {size}  OpDecorate %size BuiltIn WorkgroupSize
             %void = OpTypeVoid  %type = OpTypeFunction %void  %uint = OpTypeInt 32 0  %uvec3 = OpTypeVector %uint 3
             %n = {op} %uint {size}  %size = {op}Composite %uvec3 %n %n %n
             %main = OpFunction %void None %type  %l = OpLabel  OpReturn  OpFunctionEnd"
        ))
    };
    let both = |op| {
        spvlab::link(
            &[("a", (&shader("a", 2, "OpConstant")).into()), ("b", (&shader("b", 4, op)).into())],
            &Default::default(),
        )
        .unwrap()
    };
    let entries = spvlab::reflect(&both("OpConstant").binary).unwrap().entry_points;
    assert_eq!(entries.iter().map(|entry| entry.workgroup_size[0].length).collect::<Vec<_>>(), [Some(2), Some(4)]);
    assert_eq!(both("OpSpecConstant").diagnostics[0].code, "link.workgroup-size");
}

#[test]
fn bad_input_is_named() {
    let scratch = Scratch::new();
    scratch.write("loose.spvasm", kernel("OpName %nothing \"x\""));
    scratch.spvlab("link shader.spv loose.spvasm").expect(1, "--> loose.spvasm:2:1");
    scratch.spvlab("link").expect(2, "name the modules");
    scratch.spvlab("link --fnvar-capabilities shader.spv").expect(2, "function variants");
    scratch.write("invalid.spvasm", crate::support::SHADER.replace("OpIAdd", "OpFAdd"));
    scratch.spvlab("link invalid.spvasm").expect(0, "warning[link.invalid]");
}
