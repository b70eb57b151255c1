//! Relaxing floats, and doing them in 16 bits.

use super::{Shader, code};

const TYPES: &str = "%vec = OpTypeVector %float 2  %mat = OpTypeMatrix %vec 2  %f3 = OpConstant %float 3";
const MAIN: &str = "%bits = get %c0; %small = OpBitwiseAnd %uint %bits %c7; %x = OpConvertUToF %float %small
    %product = OpFMul %float %x %f3; %v = OpCompositeConstruct %vec %x %product; %m = OpCompositeConstruct %mat %v %v
    %w = OpMatrixTimesVector %vec %m %v; %y = OpCompositeExtract %float %w 1
    %less = OpFOrdLessThan %bool %x %y; %z = OpSelect %float %less %y %f3; %out = OpConvertFToU %uint %z; put %c1 %out";

#[test]
fn every_float_operation_is_relaxed_and_nothing_else() {
    Shader { globals: TYPES, ..code(MAIN) }.after("--relax-float-ops --relax-float-ops").has(8, "RelaxedPrecision");
}

#[test]
fn relaxed_arithmetic_is_done_in_halves() {
    let decorations = "OpDecorate %product RelaxedPrecision  OpDecorate %w RelaxedPrecision";
    let shader = Shader { decorations, globals: TYPES, ..code(MAIN) };
    let halved = shader.after("--convert-relaxed-to-half");
    halved.has(0, "RelaxedPrecision").has(1, "OpCapability Float16").has(1, "OpConstant %half 0x1.8p+1");
    halved.has(1, "OpFMul %half").has(1, "OpMatrixTimesVector %v2half").has(1, "OpCompositeExtract %half");
    halved.has(1, "OpConvertUToF %float").has(1, "OpSelect %float").has(3, "OpFConvert %v2half");
}

/// The numbers are small and whole, so halves hold them exactly.
#[test]
fn halves_give_the_same_results_where_they_are_exact() {
    for flags in ["--relax-float-ops --convert-relaxed-to-half", "--relax-float-ops --convert-relaxed-to-half -O"] {
        let shader = Shader { globals: TYPES, ..code(MAIN) };
        shader.after(flags).has(1, "OpCapability Float16").runs_as(&shader.text());
    }
}

#[test]
fn a_module_with_nothing_relaxed_gains_no_capability() {
    Shader { globals: TYPES, ..code(MAIN) }.after("--convert-relaxed-to-half").has(0, "Float16");
}
