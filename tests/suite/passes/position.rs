//! A depth pass and a colour pass that spell their position alike must compute it alike, to the bit, whatever else the
//! colour pass does with its parts.

use spvlab::{OptimizeOptions, RunOptions, optimize, run};

const SHADERS: u64 = 60;
const TYPES: [&str; 3] = ["float", "vec", "mat"];
const FLOAT: usize = 0;
const VECTOR: usize = 1;
const MATRIX: usize = 2;
/// The result's type, the operation, and the operands' types.
const OPERATIONS: &[(usize, &str, &[usize])] = &[
    (MATRIX, "OpMatrixTimesMatrix %mat", &[MATRIX, MATRIX]),
    (MATRIX, "OpMatrixTimesScalar %mat", &[MATRIX, FLOAT]),
    (MATRIX, "OpTranspose %mat", &[MATRIX]),
    (VECTOR, "OpMatrixTimesVector %vec", &[MATRIX, VECTOR]),
    (VECTOR, "OpVectorTimesMatrix %vec", &[VECTOR, MATRIX]),
    (VECTOR, "OpVectorTimesScalar %vec", &[VECTOR, FLOAT]),
    (VECTOR, "OpFAdd %vec", &[VECTOR, VECTOR]),
    (VECTOR, "OpFMul %vec", &[VECTOR, VECTOR]),
    (VECTOR, "OpExtInst %vec %std Normalize", &[VECTOR]),
    (VECTOR, "OpFunctionCall %vec %wave", &[VECTOR]),
    (FLOAT, "OpDot %float", &[VECTOR, VECTOR]),
    (FLOAT, "OpFMul %float", &[FLOAT, FLOAT]),
    (FLOAT, "OpFAdd %float", &[FLOAT, FLOAT]),
    (FLOAT, "OpFDiv %float", &[FLOAT, FLOAT]),
];

/// Control flow that only the colour pass has, in the middle of the position's code.
const DETOURS: [&str; 3] = [
    "",
    "%is_odd = OpIsNan %bool %float0  OpSelectionMerge %on None  OpBranchConditional %is_odd %odd %on
     %odd = OpLabel  OpStore %color %vec0  OpBranch %on  %on = OpLabel",
    "%is_odd = OpIsNan %bool %float0  OpBranch %head
     %head = OpLabel  OpLoopMerge %on %again None  OpBranchConditional %is_odd %again %on
     %again = OpLabel  OpStore %color %vec0  OpBranch %head  %on = OpLabel",
];

struct Code {
    random: fastrand::Rng,
    /// By type. The first two of each are loaded.
    counts: [usize; 3],
}

impl Code {
    /// Recent values are the likeliest operands, which makes for deep expressions.
    fn operations(&mut self, count: usize) -> String {
        let mut text = String::new();
        for _ in 0..count {
            let &(ty, operation, operands) = self.random.choice(OPERATIONS).unwrap();
            text += &format!("%{}{} = {operation}", TYPES[ty], self.counts[ty]);
            for &operand in operands {
                let [first, second] = [(); 2].map(|()| self.random.usize(..self.counts[operand]));
                text += &format!(" %{}{}", TYPES[operand], first.max(second));
            }
            text += "\n";
            self.counts[ty] += 1;
        }
        text
    }

    /// Stores what the last value of each type makes.
    fn store(&self, output: &str) -> String {
        let [float, vector, matrix] = self.counts.map(|count| count - 1);
        format!(
            "%moved_{output} = OpMatrixTimesVector %vec %mat{matrix} %vec{vector}
             %scaled_{output} = OpVectorTimesScalar %vec %moved_{output} %float{float}
             OpStore %{output} %scaled_{output}\n"
        )
    }
}

fn vertex_shader(body: &str, decoration: &str) -> String {
    let inputs = || TYPES.iter().flat_map(|ty| [0, 1].map(|index| (ty, format!("{ty}{index}"))));
    let list: String = inputs().map(|(_, name)| format!(" %in_{name}")).collect();
    let places: String =
        inputs().zip(0..).map(|((_, name), at)| format!("OpDecorate %in_{name} Location {}\n", 4 * at)).collect();
    let variables: String = inputs().map(|(ty, name)| format!("%in_{name} = OpVariable %to_{ty} Input\n")).collect();
    let loads: String = inputs().map(|(ty, name)| format!("%{name} = OpLoad %{ty} %in_{name}\n")).collect();
    // Too large to inline for its size alone.
    let wave: String = (0..9)
        .map(|n| format!("%s{n} = OpExtInst %vec %std Sin %w{n}  %w{} = OpFMul %vec %s{n} %w0\n", n + 1))
        .collect();
    format!(
        "OpCapability Shader  %std = OpExtInstImport \"GLSL.std.450\"  OpMemoryModel Logical GLSL450
         OpEntryPoint Vertex %main \"main\" %position %color {list}  OpName %position \"position\"
         OpDecorate %position BuiltIn Position  OpDecorate %color Location 0  {decoration} {places}
         %void = OpTypeVoid  %bool = OpTypeBool
         %float = OpTypeFloat 32  %vec = OpTypeVector %float 4  %mat = OpTypeMatrix %vec 4
         %to_float = OpTypePointer Input %float  %to_vec = OpTypePointer Input %vec  %to_mat = OpTypePointer Input %mat
         %to_output = OpTypePointer Output %vec  %action = OpTypeFunction %void  %unary = OpTypeFunction %vec %vec
         %position = OpVariable %to_output Output  %color = OpVariable %to_output Output  {variables}
         %main = OpFunction %void None %action  %entry = OpLabel  {loads} {body} OpReturn  OpFunctionEnd
         %wave = OpFunction %vec None %unary  %w0 = OpFunctionParameter %vec  %start = OpLabel
         {wave} OpReturnValue %w9  OpFunctionEnd"
    )
}

fn position(text: &str, flags: &str) -> serde_json::Value {
    let flags = flags.split(' ').chain(["--preserve-interface"]);
    let optimized = optimize(text, &OptimizeOptions::from_flags(flags).unwrap()).unwrap();
    let outputs = run(&optimized.binary, &RunOptions::default()).unwrap().outputs;
    outputs.into_iter().find(|output| output.name.eq_ignore_ascii_case("position")).unwrap().value
}

/// The depth pass and the colour pass.
fn passes(seed: u64, decoration: &str) -> [String; 2] {
    let mut code = Code { random: fastrand::Rng::with_seed(seed), counts: [2; 3] };
    let (start, end) = (code.operations(6), code.operations(6) + &code.store("position"));
    let detour = DETOURS[seed as usize % DETOURS.len()];
    let part = code.random.usize(..code.counts[FLOAT]);
    let early_return = format!(
        "%is_far = OpIsInf %bool %float{part}  OpSelectionMerge %near None  OpBranchConditional %is_far %far %near
         %far = OpLabel  OpReturn  %near = OpLabel"
    );
    let rest = format!("{early_return} {}{}", code.operations(8), code.store("color"));
    let (depth, color) = (format!("{start}{end}"), format!("{start}{detour} {end}{rest}"));
    [depth, color].map(|body| vertex_shader(&body, decoration))
}

#[test]
fn other_outputs_do_not_bear_on_the_position() {
    let mut rounded_differently = 0;
    for seed in 0..SHADERS {
        let [depth, color] = passes(seed, "");
        assert_eq!(position(&depth, "-O"), position(&color, "-O"), "{color}");
        rounded_differently += u64::from(position(&depth, "-O") != position(&depth, "--normalize"));
    }
    assert!(rounded_differently > SHADERS / 3, "only {rounded_differently} positions were rewritten");
}

#[test]
fn an_invariant_position_keeps_every_bit() {
    for seed in 0..SHADERS / 2 {
        let [_, color] = passes(seed, "OpDecorate %position Invariant");
        assert_eq!(position(&color, "-O"), position(&color, "--normalize"), "{color}");
    }
}
