//! The shapes that SPIRV-Cross and naga need. `.ci/measure` runs the tools themselves.

use super::{Listing, Shader, code};

/// A loop whose test is in its header, and whose body is its continue block. `%i` counts up to 7.
fn counting(phis: &str, body: &str, end: &str) -> String {
    format!(
        "OpBranch %head; %head = OpLabel; %i = OpPhi %uint %c0 %entry %next %body; {phis}
         %more = OpULessThan %bool %i %c7; OpLoopMerge %done %body None; OpBranchConditional %more %body %done
         %body = OpLabel; {body}; %next = OpIAdd %uint %i %c1; OpBranch %head; %done = OpLabel; {end}"
    )
}

impl Listing {
    /// The first operand of each phi.
    fn starts(&self) -> Vec<&str> {
        self.0.lines().filter_map(|line| line.split_once("OpPhi ")?.1.split(' ').nth(1)).collect()
    }
}

#[test]
fn a_phi_comes_before_those_that_its_next_value_reads() {
    let main = counting(
        "%sum = OpPhi %uint %c3 %entry %total %body",
        "%x = get %i; %total = OpIAdd %uint %sum %x",
        "put %c0 %sum",
    );
    let listing = code(&main).after("--portable");
    assert_eq!(listing.starts(), ["%uint_3", "%uint_0"]);
    listing.has(4, "OpLabel").has(0, "OpCopyObject");
}

#[test]
fn phis_that_load_by_one_another_read_a_copy() {
    let phis = "%a = OpPhi %uint %c1 %entry %from_b %body; %b = OpPhi %uint %c2 %entry %from_a %body";
    let loads =
        "%ka = OpBitwiseAnd %uint %a %c3; %kb = OpBitwiseAnd %uint %b %c3; %from_a = get %ka; %from_b = get %kb";
    code(&counting(phis, loads, "put %c0 %a")).after("--portable").has(1, "OpCopyObject").has(6, "OpLabel");
    let sums = "%from_a = OpIAdd %uint %a %i; %from_b = OpIAdd %uint %b %a";
    code(&counting(phis, sums, "put %c0 %a")).after("--portable").has(0, "OpCopyObject").has(4, "OpLabel");
}

#[test]
fn only_expressions_may_end_up_in_an_increment() {
    code(&counting("", "put %i %i", "")).after("--portable").has(4, "OpLabel");
    let atomic = "%at = OpAccessChain %to_word %buffer %c0 %c0; %old = OpAtomicIAdd %uint %at %c1 %c0 %i";
    code(&counting("", atomic, "")).after("--portable").has(6, "OpLabel");
    let main = counting(
        "%pair = OpPhi %Pair %zeros %entry %made %body",
        "%made = OpCompositeConstruct %Pair %i %i",
        "%x = OpCompositeExtract %uint %pair 1; put %c0 %x",
    );
    Shader { globals: "%Pair = OpTypeStruct %uint %uint  %zeros = OpConstantNull %Pair", ..code(&main) }
        .after("--portable")
        .has(6, "OpLabel");
}

#[test]
fn a_pointer_is_made_again_after_its_loop() {
    let pointer = "%at = OpAccessChain %to_word %buffer %c0 %i";
    code(&counting(pointer, "", "OpStore %at %c3; OpStore %at %c4")).after("--portable").has(2, "OpAccessChain");
    let before =
        format!("%at = OpAccessChain %to_word %buffer %c0 %c1; {}", counting("", "OpStore %at %i", "OpStore %at %c3"));
    code(&before).after("--portable").has(1, "OpAccessChain");
}
