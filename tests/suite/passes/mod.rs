//! What each pass does, and where it stops. Every run is validated and executed after each pass.

mod alone;
mod calls;
mod decorations;
mod device;
mod flags;
mod flow;
mod globals;
mod growth;
mod hlsl;
mod layout;
mod loop_copies;
mod loops;
mod memory;
mod portable;
mod position;
mod precision;
mod projects;
mod round_trip;
mod spirv_opt;
mod trimming;
mod uniformity;

use spvlab::{OptimizeOptions, disassemble, optimize};

const DECLARATIONS: &str = "
    %void = OpTypeVoid  %bool = OpTypeBool  %uint = OpTypeInt 32 0  %float = OpTypeFloat 32
    %true = OpConstantTrue %bool  %false = OpConstantFalse %bool
    %c0 = OpConstant %uint 0  %c1 = OpConstant %uint 1  %c2 = OpConstant %uint 2  %c3 = OpConstant %uint 3
    %c4 = OpConstant %uint 4  %c7 = OpConstant %uint 7  %c40 = OpConstant %uint 40
    %words = OpTypeRuntimeArray %uint  %Buffer = OpTypeStruct %words  %quad = OpTypeArray %uint %c4
    %to_Buffer = OpTypePointer StorageBuffer %Buffer  %to_word = OpTypePointer StorageBuffer %uint
    %to_local = OpTypePointer Function %uint  %to_quad = OpTypePointer Function %quad
    %buffer = OpVariable %to_Buffer StorageBuffer  %other = OpVariable %to_Buffer StorageBuffer
    %action = OpTypeFunction %void  %unary = OpTypeFunction %uint %uint";

/// A compute shader. In its code, `%x = get %i` and `put %i %x` stand for a load and a store of the buffer's word
/// `%i`; `get-other` and `put-other` use the second buffer. A `;` ends a line.
#[derive(Clone, Copy, Default)]
struct Shader<'a> {
    capabilities: &'a str,
    decorations: &'a str,
    globals: &'a str,
    functions: &'a str,
    /// From after the first label to before the last `OpReturn`.
    main: &'a str,
}

impl Shader<'_> {
    fn text(self) -> String {
        let Self { capabilities, decorations, globals, functions, main } = self;
        let code = format!(
            "%main = OpFunction %void None %action; %entry = OpLabel; {main}; OpReturn; OpFunctionEnd; {functions}"
        );
        let code: Vec<String> = code.split([';', '\n']).enumerate().map(|(line, text)| expand(line, text)).collect();
        format!(
            "OpCapability Shader {capabilities} OpMemoryModel Logical GLSL450
             OpEntryPoint GLCompute %main \"main\"  OpExecutionMode %main LocalSize 1 1 1
             OpDecorate %words ArrayStride 4  OpDecorate %Buffer Block  OpMemberDecorate %Buffer 0 Offset 0
             OpDecorate %buffer DescriptorSet 0  OpDecorate %buffer Binding 0
             OpDecorate %other DescriptorSet 0  OpDecorate %other Binding 1
             {decorations} {DECLARATIONS} {globals}\n{}",
            code.join("\n")
        )
    }

    #[track_caller]
    fn after(self, flags: &str) -> Listing {
        after(&self.text(), &format!("--target-env=vulkan1.1 --check {flags}"))
    }
}

fn expand(line: usize, text: &str) -> String {
    let chain = |word: &str, index| {
        let buffer = if word.ends_with("other") { "%other" } else { "%buffer" };
        format!("%at{line} = OpAccessChain %to_word {buffer} %c0 {index}")
    };
    match text.split_whitespace().collect::<Vec<_>>()[..] {
        [result, "=", word @ ("get" | "get-other"), index] => {
            format!("{}\n{result} = OpLoad %uint %at{line}", chain(word, index))
        }
        [word @ ("put" | "put-other"), index, value] => format!("{}\nOpStore %at{line} {value}", chain(word, index)),
        _ => text.into(),
    }
}

fn code(main: &str) -> Shader<'_> {
    Shader { main, ..Shader::default() }
}

#[track_caller]
fn after(text: &str, flags: &str) -> Listing {
    let options = OptimizeOptions::from_flags(flags.split(' ').chain(["--validate-after-all"])).unwrap();
    let optimized = optimize(text, &options).unwrap_or_else(|error| panic!("{error}"));
    Listing(disassemble(&optimized.binary, &Default::default()).unwrap())
}

/// The message with which these flags refuse a module.
#[track_caller]
fn refusal(text: &str, flags: &str) -> String {
    optimize(text, &OptimizeOptions::from_flags(flags.split(' ')).unwrap()).unwrap_err().to_string()
}

struct Listing(String);

impl Listing {
    /// Checks that it gives the results of another module for Vulkan 1.1.
    #[track_caller]
    fn runs_as(&self, expected: &str) -> &Self {
        let options = spvlab::CheckOptions::from_flags(["--target-env=vulkan1.1"]).unwrap();
        let comparison = spvlab::check(expected, &self.0, &options).unwrap();
        assert_eq!(comparison.verdict, spvlab::Verdict::Same, "{comparison}\n{}", self.0);
        self
    }

    /// Checks how many lines hold `text`, which must end where a word ends.
    #[track_caller]
    fn has(&self, count: usize, text: &str) -> &Self {
        let found = self.0.lines().filter(|line| format!("{line} ").contains(&format!("{text} "))).count();
        assert_eq!(found, count, "lines with `{text}` in\n{}", self.0);
        self
    }
}
