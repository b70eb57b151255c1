//! Float expressions of several steps, as people write them. Choosing each step at random would seldom give one.

use super::Builder;
use super::types::{FLOAT, Scalar, Ty};
use super::values::Value;

/// In postfix. `x`, `y` and `z` are numbers or vectors, `s` and `t` are numbers, `p` and `q` are positive, and a number
/// is in every lane. `#` is any constant.
const FORMULAS: [&str; 32] = [
    "x s * t *",
    "x s * y * t *",
    "x # * y * # *",
    "x # + y + # -",
    "x y * x z * +",
    "x y * z y * -",
    "x s * y s * +",
    "x p / y p / +",
    "x p / y p / * z p / -",
    "x p / q /",
    "1 p / x *",
    "p sqrt p sqrt *",
    "x p sqrt /",
    "p normalize normalize",
    "p normalize negate length",
    "p p length /",
    "x length y length <",
    "x y distance # <",
    "x length x length *",
    "p # pow",
    "p s pow p t pow *",
    "p # pow # pow",
    "p log exp",
    "x -1 2 clamp exp2 log2",
    "x exp y exp *",
    "p log q log +",
    "x 0 1 clamp # max # min",
    "x 0 1 clamp y 0 1 clamp * 0 1 clamp",
    "x abs # max abs",
    "x x * # <",
    "x sin -1 # abs clamp",
    "0 1 x smoothstep # min abs",
];

/// Each word of a formula, its instruction, and how many operands it takes.
const STEPS: [(&str, &str, usize); 21] = [
    ("+", "FAdd", 2),
    ("-", "FSub", 2),
    ("*", "FMul", 2),
    ("/", "FDiv", 2),
    ("<", "FOrdLessThan FOrdGreaterThanEqual FUnordLessThanEqual", 2),
    ("negate", "FNegate", 1),
    ("abs", "FAbs/fabs", 1),
    ("sqrt", "Sqrt/sqrt Sqrt/sqrt InverseSqrt/rsqrt", 1),
    ("sin", "Sin/sin Cos/cos", 1),
    ("exp", "Exp/exp", 1),
    ("log", "Log/log", 1),
    ("exp2", "Exp2/exp2", 1),
    ("log2", "Log2/log2", 1),
    ("pow", "Pow/powr", 2),
    ("min", "FMin/fmin", 2),
    ("max", "FMax/fmax", 2),
    ("clamp", "FClamp/fclamp", 3),
    ("smoothstep", "SmoothStep/smoothstep", 3),
    ("normalize", "Normalize/normalize", 1),
    ("length", "Length/length", 1),
    ("distance", "Distance/distance", 2),
];

impl Builder {
    pub fn formula(&mut self) {
        let ty = FLOAT.with_lanes(self.random.u8(1..=4));
        let (mut stack, mut named) = (Vec::<Value>::new(), Vec::<(&str, Value)>::new());
        for word in self.pick(&FORMULAS).split(' ') {
            // A constant has the type of what it meets.
            let nearby = stack.last().map_or(ty, |value| value.ty);
            let value = if let Some(&(_, ops, count)) = STEPS.iter().find(|step| step.0 == word) {
                let operands = stack.split_off(stack.len() - count);
                self.step(ops, operands)
            } else if let Some((_, value)) = named.iter().find(|entry| entry.0 == word) {
                value.clone()
            } else if word.starts_with(char::is_alphabetic) {
                let value = self.unknown(word, ty);
                named.push((word, value.clone()));
                value
            } else {
                let id = if word == "#" { self.constant(nearby) } else { self.literal(nearby, word) };
                Value { id, ty: nearby }
            };
            stack.push(value);
        }
        self.show(stack.pop().unwrap());
    }

    fn unknown(&mut self, letter: &str, ty: Ty) -> Value {
        let ty = if matches!(letter, "s" | "t") { FLOAT } else { ty };
        let mut id = if self.chance(50) { self.operand(ty) } else { self.fresh_floats(ty) };
        if matches!(letter, "p" | "q") {
            let operands = format!("{} {}", self.operate(ty, "FAbs/fabs", &id), self.literal(ty, "0.5"));
            id = self.operate(ty, "FAdd", &operands);
        }
        Value { id, ty }
    }

    /// A number, a vector or a matrix that is read from a buffer, so that nothing is known of it.
    fn fresh_floats(&mut self, ty: Ty) -> String {
        if ty == FLOAT {
            let place = self.buffer_place(FLOAT);
            return self.load(&place);
        }
        let parts: Vec<String> = ty.parts().into_iter().map(|part| self.fresh_floats(part)).collect();
        self.define(ty, "OpCompositeConstruct", &parts.join(" "))
    }

    fn step(&mut self, mut ops: &str, mut operands: Vec<Value>) -> Value {
        let mut ty = operands[0].ty;
        if ops == "FMul" && operands[1].ty != ty && self.chance(70) {
            ops = "VectorTimesScalar";
        } else {
            for operand in operands.iter_mut().filter(|operand| operand.ty != ty) {
                operand.id = self.define(ty, "OpCompositeConstruct", &vec![&*operand.id; ty.lanes().into()].join(" "));
            }
        }
        if matches!(ops, "FAdd" | "FMul") && self.chance(30) {
            operands.reverse();
        }
        if ops.starts_with("FOrd") {
            ty = ty.with_scalar(Scalar::Bool);
        } else if ops.starts_with("Length") || ops.starts_with("Distance") {
            ty = FLOAT;
        }
        let id = self.operate(ty, ops, &operands.iter().map(|value| &*value.id).collect::<Vec<_>>().join(" "));
        if matches!(ops, "FAdd" | "FSub" | "FMul" | "FDiv") {
            self.qualify_arithmetic(&id);
        }
        Value { id, ty }
    }

    /// A product of matrices from the left, perhaps scaled or transposed on the way, and then a vector on either side.
    pub fn matrix_chain(&mut self) {
        let rows = self.random.u8(2..=4);
        let (mut columns, mut product) = (rows, self.factor(rows, rows));
        for _ in 0..self.random.u8(1..4) {
            let next = if self.chance(75) { columns } else { self.random.u8(2..=4) };
            let operands = format!("{product} {}", self.factor(next, columns));
            columns = next;
            product = self.define(Ty::Matrix { columns, rows }, "OpMatrixTimesMatrix", &operands);
            self.qualify_arithmetic(&product);
        }
        for _ in 0..self.random.u8(1..3) {
            let (op, given, made) = if self.chance(70) {
                ("OpMatrixTimesVector", columns, rows)
            } else {
                ("OpVectorTimesMatrix", rows, columns)
            };
            let (vector, ty) = (self.unknown("x", FLOAT.with_lanes(given)).id, FLOAT.with_lanes(made));
            let operands = if op == "OpMatrixTimesVector" { [&*product, &vector] } else { [&*vector, &product] };
            let id = self.define(ty, op, &operands.join(" "));
            self.show(Value { id, ty });
        }
    }

    fn factor(&mut self, columns: u8, rows: u8) -> String {
        let ty = Ty::Matrix { columns, rows };
        match self.random.u8(..8) {
            0 => self.operand(ty),
            1 | 2 => self.matrix(columns, rows),
            _ if columns == rows => self.uniform_matrix(rows),
            _ => self.fresh_floats(ty),
        }
    }

    /// Mostly writes a lane of the value out, which few values would otherwise reach.
    pub fn show(&mut self, Value { mut id, mut ty }: Value) {
        while let Some(part) = self.random.choice(ty.parts().into_iter().enumerate()) {
            (id, ty) = (self.define(part.1, "OpCompositeExtract", &format!("{id} {}", part.0)), part.1);
        }
        if ty.scalar() == Scalar::Bool {
            let operands = format!("{id} {} {}", self.literal(FLOAT, "1"), self.literal(FLOAT, "0"));
            (id, ty) = (self.define(FLOAT, "OpSelect", &operands), FLOAT);
        }
        if self.chance(75) {
            let place = self.output_number(ty);
            self.line(format!("OpStore {} {id}", place.id));
        }
    }
}
