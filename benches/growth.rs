//! Times `-O`, validation included, on modules of two sizes whose declarations tempt a pass into quadratic time.
//!
//! usage: cargo bench --bench growth [-- NAME...]
//!
//! Ten times the input should cost about ten times as much. The figures are printed, and decide nothing.

use std::time::{Duration, Instant};

use spvlab::{AssembleOptions, Error, OptimizeOptions};

const SMALL: usize = 1500;
const LARGE: usize = 10 * SMALL;
const RUNS: usize = 3;

struct Family {
    name: &'static str,
    assembly: fn(usize) -> String,
}

const FAMILIES: [Family; 5] = [
    Family { name: "entry-points", assembly: entry_points },
    Family { name: "stores-to-members", assembly: |n| block_members(n, "", "OpStore %p@ %x") },
    Family { name: "stores-through-variables", assembly: stores_through_variables },
    Family { name: "loads-of-members", assembly: |n| block_members(n, "", SUM) },
    Family { name: "loads-of-read-only-members", assembly: |n| block_members(n, READ_ONLY, SUM) },
];
const SUM: &str = "%v@ = OpLoad %uint %p@ \n %sum@ = OpAtomicIAdd %uint %counter %one %zero %v@";
const READ_ONLY: &str = "OpMemberDecorate %Block @ NonWritable";

const PREAMBLE: &str = "OpCapability Shader \n OpMemoryModel Logical GLSL450";
const TYPES: &str = "
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %zero = OpConstant %uint 0
    %one = OpConstant %uint 1
    %uint_in_buffer = OpTypePointer StorageBuffer %uint
    %shared_uint = OpTypePointer Workgroup %uint
    %counter = OpVariable %shared_uint Workgroup";

/// `n` copies of `template`, with the number of each in place of `@`, and four times that in place of `#`.
fn lines(n: usize, template: &str) -> String {
    (0..n).map(|i| template.replace('@', &i.to_string()).replace('#', &(4 * i).to_string()) + "\n").collect()
}

/// Each entry point owns a Private variable.
fn entry_points(n: usize) -> String {
    let entries = lines(n, "OpEntryPoint GLCompute %main@ \"main@\"");
    let modes = lines(n, "OpExecutionMode %main@ LocalSize 1 1 1");
    let variables = lines(n, "%own@ = OpVariable %private_uint Private");
    let functions = lines(
        n,
        "%main@ = OpFunction %void None %action
         %entry@ = OpLabel
         OpStore %own@ %one
         %v@ = OpLoad %uint %own@
         OpStore %counter %v@
         OpReturn
         OpFunctionEnd",
    );
    format!(
        "{PREAMBLE} \n {entries} {modes} {TYPES} \n %private_uint = OpTypePointer Private %uint \n {variables} {functions}"
    )
}

/// One buffer, and an `access` to each of its `n` members.
fn block_members(n: usize, member_decoration: &str, access: &str) -> String {
    let decorations = "OpDecorate %buffer DescriptorSet 0 \n OpDecorate %buffer Binding 0 \n".to_owned()
        + &lines(n, member_decoration);
    let body = lines(n, &format!("%p@ = OpAccessChain %uint_in_buffer %buffer %index@ \n {access}"));
    with_block(n, &decorations, "%buffer = OpVariable %block_pointer StorageBuffer", &body)
}

/// `n` buffers of one type, and a store to another member of each.
fn stores_through_variables(n: usize) -> String {
    let decorations = lines(n, "OpDecorate %buffer@ DescriptorSet 0 \n OpDecorate %buffer@ Binding @");
    let variables = lines(n, "%buffer@ = OpVariable %block_pointer StorageBuffer");
    let body = lines(n, "%p@ = OpAccessChain %uint_in_buffer %buffer@ %index@ \n OpStore %p@ %x");
    with_block(n, &decorations, &variables, &body)
}

fn with_block(members: usize, decorations: &str, variables: &str, body: &str) -> String {
    let offsets = lines(members, "OpMemberDecorate %Block @ Offset #");
    let (types, indices) = (" %uint".repeat(members), lines(members, "%index@ = OpConstant %uint @"));
    format!(
        "{PREAMBLE}
        OpEntryPoint GLCompute %main \"main\"
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %Block Block
        {offsets} {decorations} {TYPES}
        {indices}
        %Block = OpTypeStruct {types}
        %block_pointer = OpTypePointer StorageBuffer %Block
        {variables}
        %main = OpFunction %void None %action
        %entry = OpLabel
        %x = OpLoad %uint %counter
        {body}
        OpReturn
        OpFunctionEnd"
    )
}

/// The least of a few runs.
fn time(assembly: &str) -> Result<Duration, Error> {
    let binary = spvlab::assemble(assembly, &AssembleOptions::from_flags(["--target-env=spv1.3"])?)?;
    let (options, mut least) = (OptimizeOptions::from_flags(["-O"])?, Duration::MAX);
    for _ in 0..RUNS {
        let start = Instant::now();
        spvlab::optimize(&binary, &options)?;
        least = least.min(start.elapsed());
    }
    Ok(least)
}

fn main() -> Result<(), Error> {
    // Cargo adds `--bench`.
    let names: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for Family { name, assembly } in FAMILIES {
        if names.is_empty() || names.iter().any(|wanted| wanted == name) {
            let (small, large) = (time(&assembly(SMALL))?.as_secs_f64(), time(&assembly(LARGE))?.as_secs_f64());
            println!("{name:26} n={SMALL}: {small:.3} s   n={LARGE}: {large:.3} s   {:.0} times", large / small);
        }
    }
    Ok(())
}
