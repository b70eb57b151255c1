//! What `--trim-capabilities` removes, and what makes it keep the same.

use super::{Shader, code};

/// Checks that `capability` goes from `without`, and stays in `with`.
#[track_caller]
fn is_needed_only_by(capability: &str, without: Shader, with: Shader) {
    let line = format!("OpCapability {capability}");
    for (shader, count) in [(without, 0), (with, 1)] {
        let capabilities = &format!("{line} {}", shader.capabilities);
        let text = Shader { capabilities, ..shader }.text();
        super::after(&text, "--target-env=vulkan1.1 --trim-capabilities").has(count, &line);
    }
}

fn declaring(globals: &str) -> Shader<'_> {
    Shader { globals, ..code("") }
}

#[test]
fn an_images_type_decides() {
    let image = |arrayed| format!("%image = OpTypeImage %float 2D 0 {arrayed} 1 2 Rgba8");
    let (plain, arrayed, capabilities) = (image(0), image(1), "OpCapability StorageImageMultisample");
    let with = |globals| Shader { capabilities, ..declaring(globals) };
    is_needed_only_by("ImageMSArray", with(&plain), with(&arrayed));

    let image = |format| {
        format!(
            "%image = OpTypeImage %uint Buffer 0 0 0 2 {format}  %texel = OpTypeVector %uint 4
             %any = OpUndef %image  %zero = OpConstantNull %texel"
        )
    };
    let (known, unknown, capabilities) = (image("R32ui"), image("Unknown"), "OpCapability ImageBuffer");
    for (access, main) in [("Read", "%x = OpImageRead %texel %any %c0"), ("Write", "OpImageWrite %any %c0 %zero")] {
        let with = |globals| Shader { capabilities, globals, ..code(main) };
        is_needed_only_by(&format!("StorageImage{access}WithoutFormat"), with(&known), with(&unknown));
    }
}

#[test]
fn a_storage_class_decides_for_sixteen_bits() {
    let pointer = |class| format!("%half = OpTypeFloat 16  %to_half = OpTypePointer {class} %half");
    let private = pointer("Private");
    for (capability, class) in [
        ("StoragePushConstant16", "PushConstant"),
        ("StorageInputOutput16", "Input"),
        ("StorageBuffer16BitAccess", "StorageBuffer"),
    ] {
        let (stored, capabilities) = (pointer(class), "OpCapability Float16");
        let with = |globals| Shader { capabilities, ..declaring(globals) };
        is_needed_only_by(capability, with(&private), with(&stored));
    }
    is_needed_only_by("StoragePushConstant16", declaring(""), declaring("%half = OpTypeFloat 16"));
}

#[test]
fn a_group_operation_decides_between_two_capabilities() {
    let with = |main| Shader { capabilities: "OpCapability GroupNonUniformArithmetic", ..code(main) };
    is_needed_only_by(
        "GroupNonUniformClustered",
        with("%x = OpGroupNonUniformIAdd %uint %c3 Reduce %c1"),
        with("%x = OpGroupNonUniformIAdd %uint %c3 ClusteredReduce %c1 %c2"),
    );
}

#[test]
fn what_a_removed_capability_implied_stays_if_needed() {
    let text = code("").text().replace("OpCapability Shader", "OpCapability Geometry");
    super::after(&text, "--target-env=vulkan1.1 --trim-capabilities")
        .has(1, "OpCapability")
        .has(1, "OpCapability Shader");
}

#[test]
fn an_extension_goes_with_its_capability_or_once_it_is_core() {
    let capabilities = r#"OpCapability RayQueryKHR OpCapability StoragePushConstant16
                          OpExtension "SPV_KHR_ray_query" OpExtension "SPV_KHR_16bit_storage""#;
    let used = Shader { capabilities, ..declaring("%query = OpTypeRayQueryKHR  %half = OpTypeFloat 16") };
    used.after("--trim-capabilities").has(3, "OpCapability").has(1, "OpExtension").has(1, "\"SPV_KHR_ray_query\"");
    Shader { capabilities, ..code("") }.after("--trim-capabilities").has(1, "OpCapability").has(0, "OpExtension");
}
