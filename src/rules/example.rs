//! Makes a complete module from a rule's short example.
//!
//! An example is a list of statements, as in `vec3 v w; vec3 d = FSub v w; float r = Length d`. One without `=`
//! declares inputs, and the last gives the output. An operand is a name, an input's address `&v`, a literal `#2`, or
//! a constant: `1.0`, `1`, `1u`, `true`, `vec3(0.0)`, `vec2(1.0,2.0)`. `*float` is a pointer. The module is a
//! fragment shader, or a kernel if the first statement is `kernel`.

use super::ext;
use crate::grammar::{GlslOp, Op};

const SHADER: &str = "%std = OpExtInstImport \"GLSL.std.450\"
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main \"main\"";

const KERNEL: &str = "OpCapability Addresses
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %main \"main\"";

#[derive(Default)]
struct Builder {
    is_kernel: bool,
    interface: Vec<String>,
    names: Vec<String>,
    decorations: Vec<String>,
    globals: Vec<String>,
    parameters: Vec<String>,
    body: Vec<String>,
}

pub fn module(example: &str) -> String {
    let statements = example.strip_prefix("kernel; ");
    let mut builder = Builder { is_kernel: statements.is_some(), ..Builder::default() };
    let mut last = ("", "");
    for statement in statements.unwrap_or(example).split("; ") {
        match statement.split(' ').collect::<Vec<_>>()[..] {
            [ty, name, "=", op, ref operands @ ..] => {
                builder.instruction(ty, name, op, operands);
                last = (ty, name);
            }
            [ty, ref names @ ..] => names.iter().for_each(|name| builder.input(ty, name)),
            [] => {}
        }
    }
    builder.output(last.0, last.1);
    builder.finish(example)
}

impl Builder {
    fn define(&mut self, name: &str, definition: &str) -> String {
        let line = format!("%{name} = {definition}");
        if !self.globals.contains(&line) {
            self.globals.push(line);
        }
        format!("%{name}")
    }

    fn ty(&mut self, name: &str) -> String {
        if let Some(pointee) = name.strip_prefix('*') {
            return self.pointer(if self.is_kernel { "CrossWorkgroup" } else { "Input" }, pointee);
        }
        let count = &name[name.len() - 1..];
        let definition = match name {
            "bool" => "OpTypeBool".into(),
            "float" => "OpTypeFloat 32".into(),
            "double" => "OpTypeFloat 64".into(),
            "int" => "OpTypeInt 32 1".into(),
            "uint" => "OpTypeInt 32 0".into(),
            "uchar" => "OpTypeInt 8 0".into(),
            "ulong" => "OpTypeInt 64 0".into(),
            "pair" | "twin" => format!("OpTypeStruct {} {}", self.ty("float"), self.ty("vec2")),
            "mat3x4" => format!("OpTypeMatrix {} 3", self.ty("vec4")),
            _ if name.starts_with("mat") => format!("OpTypeMatrix {} {count}", self.ty(&format!("vec{count}"))),
            _ => format!("OpTypeVector {} {count}", self.ty(lane_type(name))),
        };
        self.define(name, &definition)
    }

    fn pointer(&mut self, class: &str, pointee: &str) -> String {
        let definition = format!("OpTypePointer {class} {}", self.ty(pointee));
        self.define(&format!("{class}_{pointee}"), &definition)
    }

    fn constant(&mut self, ty: &str, value: &str) -> String {
        let (name, ty) = (format!("{ty}_{}", value.replace(['.', ','], "_").replace('-', "n")), (ty, self.ty(ty)));
        let definition = match (lane_type(ty.0), value) {
            ("bool", "true") if ty.0 == "bool" => format!("OpConstantTrue {}", ty.1),
            ("bool", "false") if ty.0 == "bool" => format!("OpConstantFalse {}", ty.1),
            (lane, _) if lane == ty.0 => format!("OpConstant {} {value}", ty.1),
            (lane, _) => {
                let count = ty.0.bytes().last().map_or(0, |digit| usize::from(digit - b'0'));
                let lanes: Vec<String> =
                    value.split(',').cycle().take(count).map(|value| self.constant(lane, value)).collect();
                format!("OpConstantComposite {} {}", ty.1, lanes.join(" "))
            }
        };
        self.define(&name, &definition)
    }

    fn operand(&mut self, text: &str) -> String {
        match (text.as_bytes()[0], text.split_once('(')) {
            (b'#', _) => text[1..].into(),
            (b'&', _) => format!("%in_{}", &text[1..]),
            (_, Some((ty, value))) => self.constant(ty, value.trim_end_matches(')')),
            _ if matches!(text, "true" | "false") => self.constant("bool", text),
            (b'a'..=b'z', _) => format!("%{text}"),
            _ if text.contains('.') => self.constant("float", text),
            _ => self.constant(if text.ends_with('u') { "uint" } else { "int" }, text.trim_end_matches('u')),
        }
    }

    fn instruction(&mut self, ty: &str, name: &str, op: &str, operands: &[&str]) {
        let is_extended = (0..ext::COUNT).any(|number| GlslOp(number.into()).to_string() == op);
        let ty = self.ty(ty);
        let head = if is_extended { format!("{} {ty} %std {op}", Op::ExtInst) } else { format!("Op{op} {ty}") };
        let line =
            operands.iter().fold(format!("%{name} = {head}"), |line, operand| line + " " + &self.operand(operand));
        self.names.push(name.into());
        self.body.push(line);
    }

    fn input(&mut self, ty: &str, name: &str) {
        if self.is_kernel {
            return self.parameter(ty, name);
        }
        // A matrix takes up to four locations.
        self.variable("Input", ty, &format!("in_{name}"), self.interface.len() * 4);
        if lane_type(ty).ends_with("int") {
            self.decorations.push(format!("OpDecorate %in_{name} Flat"));
        }
        self.instruction(ty, name, "Load", &[&format!("&{name}")]);
    }

    fn parameter(&mut self, ty: &str, name: &str) {
        let ty = self.ty(ty);
        self.parameters.push(format!("%{name} = OpFunctionParameter {ty}"));
        self.interface.push(ty);
        self.names.push(name.into());
    }

    fn variable(&mut self, class: &str, ty: &str, name: &str, location: usize) {
        let definition = format!("OpVariable {} {class}", self.pointer(class, ty));
        let variable = self.define(name, &definition);
        self.decorations.push(format!("OpDecorate {variable} Location {location}"));
        self.interface.push(variable);
        self.names.push(name.into());
    }

    fn output(&mut self, ty: &str, name: &str) {
        if ty == "bool" {
            self.instruction("float", "shown", "Select", &[name, "2.0", "3.0"]);
            return self.output("float", "shown");
        }
        if self.is_kernel {
            self.parameter(&format!("*{ty}"), "out");
        } else {
            self.variable("Output", ty, "out", 0);
        }
        self.body.push(format!("OpStore %out %{name}"));
    }

    fn finish(self, example: &str) -> String {
        let interface: String = self.interface.iter().flat_map(|id| [" ", id]).collect();
        let (head, parameter_types) = match self.is_kernel {
            true => (KERNEL.into(), interface),
            false => (format!("{SHADER}{interface}\nOpExecutionMode %main OriginUpperLeft"), String::new()),
        };
        let mut lines = vec![format!("OpCapability {}", if self.is_kernel { "Kernel" } else { "Shader" })];
        for (ty, capability) in [("uchar", "Int8"), ("ulong", "Int64"), ("double", "Float64")] {
            if example.contains(ty) {
                lines.push(format!("OpCapability {capability}"));
            }
        }
        lines.push(head);
        lines.extend(self.names.iter().map(|name| format!("OpName %{name} \"{name}\"")));
        lines.extend(self.decorations.into_iter().chain(self.globals));
        lines.push(format!("%void = OpTypeVoid\n%signature = OpTypeFunction %void{parameter_types}"));
        lines.push("%main = OpFunction %void None %signature".into());
        lines.extend(self.parameters.into_iter().chain(["%entry = OpLabel".into()]).chain(self.body));
        lines.join("\n") + "\nOpReturn\nOpFunctionEnd\n"
    }
}

fn lane_type(name: &str) -> &str {
    match name.split_once("vec") {
        Some(("b", _)) => "bool",
        Some(("i", _)) => "int",
        Some(("u", _)) => "uint",
        Some(_) => "float",
        None => name,
    }
}
