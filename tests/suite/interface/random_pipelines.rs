//! Chains random vertex and fragment shaders through the interpreter, before and after `--pipeline`.

use fastrand::Rng;
use serde_json::{Value, json};
use spvlab::{Reflection, RunOptions, Variable};

use super::pipeline::together;
use super::stage::stage;
use crate::support::words;

/// Each type, with the number of members at each depth.
const TYPES: [(&str, &[usize]); 7] = [
    ("float", &[]),
    ("vec2", &[2]),
    ("vec3", &[3]),
    ("vec4", &[4]),
    ("mat2", &[2, 2]),
    ("floats", &[3]),
    ("vec4s", &[3, 4]),
];

#[derive(Default)]
struct Code {
    text: String,
    count: usize,
}

impl Code {
    fn value(&mut self, instruction: &str) -> String {
        self.count += 1;
        self.text += &format!("%t{} = {instruction}\n", self.count);
        format!("%t{}", self.count)
    }

    /// A value whose scalars are drawn from few, so that many repeat.
    fn random(&mut self, shape: &[usize], ty: &str, random: &mut Rng) -> String {
        match shape {
            [] => ["%x", "%y", "%z", "%w", "%half", "%two"][random.usize(..6)].into(),
            [_] if ty.starts_with("vec") && random.bool() => {
                let lanes: String = (0..shape[0]).map(|_| format!(" {}", random.usize(..8))).collect();
                self.value(&format!("OpVectorShuffle %{ty} %p %q{lanes}"))
            }
            [count, inner @ ..] => {
                let members: Vec<String> = (0..*count).map(|_| self.random(inner, &part_type(inner), random)).collect();
                self.value(&format!("OpCompositeConstruct %{ty} {}", members.join(" ")))
            }
        }
    }

    /// A pointer to the variable `depth` levels down, with its type.
    fn pointer(
        &mut self,
        way: &str,
        index: usize,
        (ty, shape): (&str, &[usize]),
        depth: usize,
        random: &mut Rng,
    ) -> [String; 2] {
        let indices: String = shape[..depth].iter().map(|&count| format!(" %{}", random.usize(..count))).collect();
        let ty = if depth == 0 { ty.into() } else { part_type(&shape[depth..]) };
        [self.value(&format!("OpAccessChain %{way}_{ty} %v{index}{indices}")), ty]
    }
}

fn part_type(shape: &[usize]) -> String {
    shape.first().map_or("float".into(), |lanes| format!("vec{lanes}"))
}

fn random_stages(random: &mut Rng) -> [String; 2] {
    let types: Vec<_> = (0..4).map(|_| TYPES[random.usize(..TYPES.len())]).collect();
    let declare = |way: &str| -> String {
        types
            .iter()
            .enumerate()
            .map(|(index, (ty, _))| format!("{way} {ty} v{index} Location {}\n", index * 3))
            .collect()
    };
    let (mut vertex, mut fragment, mut sum) = (Code::default(), Code::default(), "%half".to_owned());
    for round in 0..7 {
        // Each is first written whole, so that nothing is undefined.
        let index = if round < 4 { round } else { random.usize(..4) };
        let shape = types[index].1;
        let depth = if round < 4 { 0 } else { random.usize(..=shape.len()) };
        let is_conditional = round >= 4 && random.bool();
        if is_conditional {
            vertex.text += &format!(
                "OpSelectionMerge %end{round} None OpBranchConditional %less %then{round} %end{round} %then{round} = OpLabel\n"
            );
        }
        let [pointer, ty] = vertex.pointer("out", index, types[index], depth, random);
        let value = if round >= 4 && depth == shape.len() && random.bool() {
            let other = random.usize(..4);
            let [back, _] = vertex.pointer("out", other, types[other], types[other].1.len(), random);
            vertex.value(&format!("OpLoad %float {back}"))
        } else {
            vertex.random(&shape[depth..], &ty, random)
        };
        vertex.text += &format!("OpStore {pointer} {value}\n");
        if is_conditional {
            vertex.text += &format!("OpBranch %end{round} %end{round} = OpLabel\n");
        }

        let index = random.usize(..4);
        let (shape, depth) = (types[index].1, random.usize(..=types[index].1.len()));
        let [pointer, ty] = fragment.pointer("in", index, types[index], depth, random);
        let loaded = fragment.value(&format!("OpLoad %{ty} {pointer}"));
        let rest: String = shape[depth..].iter().map(|&count| format!(" {}", random.usize(..count))).collect();
        let term = match &ty[..] {
            "float" => loaded,
            "vec3" | "vec4" if random.bool() => {
                let pair = fragment.value(&format!("OpVectorShuffle %vec2 {loaded} {loaded} {} 1", random.usize(..6)));
                fragment.value(&format!("OpDot %float {pair} {pair}"))
            }
            _ => fragment.value(&format!("OpCompositeExtract %float {loaded}{rest}")),
        };
        let doubled = fragment.value(&format!("OpFMul %float {sum} %two"));
        sum = fragment.value(&format!("OpFAdd %float {doubled} {term}"));
    }
    let lanes: String = "xyzw"
        .chars()
        .zip(0..)
        .map(|(name, lane)| format!("%{name} = OpCompositeExtract %float %p {lane}\n"))
        .collect();
    let start =
        format!("%p = OpLoad %vec4 %point  %q = OpFMul %vec4 %p %p\n{lanes}%less = OpFOrdLessThan %bool %x %y\n");
    [
        stage("Vertex", &format!("in vec4 point Location 0\n{}", declare("out")), &(start + &vertex.text)),
        stage(
            "Fragment",
            &format!("out float color Location 0\n{}", declare("in")),
            &format!("{}OpStore %color {sum}", fragment.text),
        ),
    ]
}

/// The colour, where each input has the value of the output at its location. The numbers are small, so no sum rounds.
fn shade([vertex, fragment]: [&[u32]; 2], point: [f32; 4]) -> Value {
    let run = |module: &[u32], inputs: Vec<String>| {
        let flags = inputs.iter().flat_map(|input| ["--set", input]).chain(["--invocations", "1"]);
        spvlab::run(module, &RunOptions::from_flags(flags).unwrap()).unwrap().outputs
    };
    let [earlier, later]: [Reflection; 2] = [vertex, fragment].map(|module| spvlab::reflect(module).unwrap());
    let attributes = earlier.entry_points[0].inputs.iter().map(|_| format!("point={}", json!(point)));
    let written = run(vertex, attributes.collect());
    let feed = |input: &Variable| {
        let output = earlier.entry_points[0].outputs.iter().find(|output| output.location == input.location).unwrap();
        assert_eq!(output.r#type, input.r#type);
        format!("{}={}", input.name, written.iter().find(|found| found.name == output.name).unwrap().value)
    };
    run(fragment, later.entry_points[0].inputs.iter().map(feed).collect()).remove(0).value
}

#[test]
fn the_colour_is_the_same() {
    let mut random = Rng::with_seed(1);
    for round in 0..150 {
        let [vertex, fragment] = random_stages(&mut random);
        let done = together(&[&vertex, &fragment], ["-O", ""][round % 2])
            .unwrap_or_else(|error| panic!("{error}\n{vertex}\n{fragment}"));
        for point in [[3.0, 5.0, 7.0, 11.0], [13.0, -3.0, 6.0, 9.0]] {
            let before = shade([&words(&vertex), &words(&fragment)], point);
            assert!(before.is_number());
            assert_eq!(shade([&done[0].binary, &done[1].binary], point), before, "{vertex}\n{fragment}");
        }
    }
}
