//! An access whose descriptor is uniform only within its arm stays there.

use super::{Listing, Shader, after};

/// Two arms that each compute `{arm}`, where `%N` stands for an id of the arm's own, and whose results meet in a phi.
fn arms(arm: &str, functions: &str) -> Listing {
    let [first, second] = ["a", "b"].map(|own| arm.replace("%N", &format!("%{own}")));
    let main = format!(
        "%i = get %c0; %to_k = OpAccessChain %to_pushed %pushed %c0 %c0; %k = OpLoad %uint %to_k
         %p = OpIEqual %bool %i %c0; OpSelectionMerge %join None; OpBranchConditional %p %then %else
         %then = OpLabel; {first}; put %c1 %a; OpBranch %join; %else = OpLabel; {second}; put %c2 %b; OpBranch %join; %join = OpLabel"
    );
    let shader = Shader {
        capabilities: "OpCapability StorageBufferArrayDynamicIndexing",
        decorations: "OpDecorate %many DescriptorSet 0  OpDecorate %many Binding 2
                      OpDecorate %Pushed Block  OpMemberDecorate %Pushed 0 Offset 0  OpDecorate %pair ArrayStride 4",
        globals: "%Row = OpTypeArray %Buffer %c2  %to_Row = OpTypePointer StorageBuffer %Row  %many = OpVariable %to_Row StorageBuffer
                  %pair = OpTypeArray %uint %c2  %Pushed = OpTypeStruct %pair  %to_Pushed = OpTypePointer PushConstant %Pushed
                  %to_pushed = OpTypePointer PushConstant %uint  %pushed = OpVariable %to_Pushed PushConstant",
        functions,
        main: &main,
    };
    after(&shader.text(), "--target-env=vulkan1.1 --share-arms")
}

#[test]
fn a_buffer_of_an_array_is_shared_only_if_its_index_is_uniform() {
    let reading = |descriptor: &str, element: &str| {
        arms(&format!("%N_at = OpAccessChain %to_word %many {descriptor} %c0 {element}; %N = OpLoad %uint %N_at"), "")
    };
    reading("%i", "%c0").has(4, "OpLoad");
    reading("%k", "%c0").has(3, "OpLoad");
    reading("%c1", "%i").has(3, "OpLoad");
}

#[test]
fn every_index_of_a_push_constant_counts() {
    let reading =
        |index| arms(&format!("%N_at = OpAccessChain %to_pushed %pushed %c0 {index}; %N = OpLoad %uint %N_at"), "");
    reading("%i").has(4, "OpLoad");
    reading("%c1").has(3, "OpLoad");
}

#[test]
fn a_call_inherits_the_need_through_another() {
    let calling = |descriptor: &str| {
        let functions = format!(
            "%outer = OpFunction %uint None %unary; %m = OpFunctionParameter %uint; %o = OpLabel
             %passed = OpFunctionCall %uint %inner %m; OpReturnValue %passed; OpFunctionEnd
             %inner = OpFunction %uint None %unary; %n = OpFunctionParameter %uint; %s = OpLabel
             %at = OpAccessChain %to_word %many {descriptor} %c0 %n; %word = OpLoad %uint %at; OpReturnValue %word; OpFunctionEnd"
        );
        arms("%N = OpFunctionCall %uint %outer %i", &functions)
    };
    calling("%n").has(3, "OpFunctionCall");
    calling("%c1").has(2, "OpFunctionCall");
}
