//! Straight-line code: arithmetic, composites, memory and calls. Operations are kept within their domains, so that
//! most results are defined.

use std::fmt;

use super::builder::Builder;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ty {
    Bool,
    Uint,
    Int,
    Byte,
    Long,
    Float,
    Bools,
    Uints,
    Floats,
    Array,
    Record,
}

use Ty::*;

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{self:?}")
    }
}

impl Ty {
    fn parts(self) -> &'static [Ty] {
        match self {
            Bools => &[Bool; 3],
            Uints => &[Uint; 3],
            Floats => &[Float; 3],
            Array => &[Uint; 4],
            Record => &[Uint, Floats, Array, Float],
            _ => &[],
        }
    }
}

#[derive(Clone)]
pub struct Value {
    pub id: String,
    pub ty: Ty,
}

#[derive(Clone)]
pub struct Place {
    pub id: String,
    pub storage: &'static str,
    pub ty: Ty,
}

impl Builder {
    /// Parts come before the composites that hold them.
    pub fn types(&self) -> Vec<Ty> {
        let all = [Bool, Uint, Int, Byte, Long, Float, Bools, Uints, Floats, Array, Record];
        all.into_iter().filter(|&ty| ty != Int || !self.is_kernel).collect()
    }

    pub fn any_type(&mut self) -> Ty {
        self.pick(&[self.types(), vec![Uint, Uint, Uint, Uint, Float, Float, Bool]].concat())
    }

    pub fn declare_constants(&mut self, ty: Ty) {
        let literals = match ty {
            Uint => "0 1 2 3 4 7 8 16 31 255 65535 2147483648 2147483647 4294967295 4294967294",
            Int => "0 1 -1 2 -2 5 -8 -2147483648",
            Byte => "0 1 2 127 128 255",
            Long => "0 1 4 4294967295 4294967296 18446744073709551615",
            Float => "0 -0.0 1 -1 2 0.5 3 0.1 -4",
            _ => "",
        };
        let mut definitions: Vec<_> =
            literals.split_whitespace().map(|number| format!("OpConstant {ty} {number}")).collect();
        definitions.push(format!("OpConstantNull {ty}"));
        if ty == Bool {
            definitions.push("OpConstantTrue %Bool".into());
        }
        for is_splat in [true, true, false].into_iter().filter(|_| !ty.parts().is_empty()) {
            let mut parts: Vec<String> = ty.parts().iter().map(|&part| self.constant(part)).collect();
            if is_splat && ty != Record {
                parts = vec![parts[0].clone(); parts.len()];
            }
            definitions.push(format!("OpConstantComposite {ty} {}", parts.join(" ")));
        }
        for definition in definitions {
            let id = self.name("c");
            self.line(format!("{id} = {definition}"));
            self.constants.push(Value { id, ty });
        }
    }

    pub fn constant(&mut self, ty: Ty) -> String {
        let fitting: Vec<Value> = self.constants.iter().filter(|constant| constant.ty == ty).cloned().collect();
        self.pick(&fitting).id
    }

    /// Mostly a recent one of `values`, so that computations form chains.
    pub fn among(&mut self, values: &[Value], ty: Ty) -> String {
        let fitting: Vec<&Value> = values.iter().rev().filter(|value| value.ty == ty).collect();
        if fitting.is_empty() || self.chance(20) {
            return self.constant(ty);
        }
        let reach = if self.chance(60) { fitting.len().min(2) } else { fitting.len() };
        self.pick(&fitting[..reach]).id.clone()
    }

    pub fn operand(&mut self, ty: Ty) -> String {
        self.among(&self.values.clone(), ty)
    }

    pub fn define(&mut self, ty: Ty, op: &str, operands: &str) -> String {
        let id = self.name("v");
        self.line(format!("{id} = {op} {ty} {operands}"));
        self.values.push(Value { id: id.clone(), ty });
        id
    }

    /// One of the space-separated `ops`, on random operands of these types.
    fn apply(&mut self, ty: Ty, ops: &str, types: &[Ty]) -> String {
        let operands = types.iter().map(|&ty| self.operand(ty)).collect::<Vec<_>>().join(" ");
        let op = self.pick(&ops.split(' ').collect::<Vec<_>>());
        match op.split_once('/') {
            Some((glsl, opencl)) => {
                self.define(ty, "OpExtInst", &format!("%std {} {operands}", if self.is_kernel { opencl } else { glsl }))
            }
            None => self.define(ty, &format!("Op{op}"), &operands),
        }
    }

    /// A computed number up to `mask`.
    pub fn small(&mut self, mask: u8) -> String {
        let value = self.operand(Uint);
        self.define(Uint, "OpBitwiseAnd", &format!("{value} %u{mask}"))
    }

    pub fn expression(&mut self, ty: Ty) -> String {
        let composites: Vec<(Ty, usize)> = [Bools, Uints, Floats, Array, Record]
            .into_iter()
            .flat_map(|whole| {
                (0..whole.parts().len()).filter(move |&at| whole.parts()[at] == ty).map(move |at| (whole, at))
            })
            .collect();
        match (self.random.u8(..12), ty) {
            (0, Uints | Floats) => self.apply(ty, "Select", &[Bools, ty, ty]),
            (0, _) => self.apply(ty, "Select", &[Bool, ty, ty]),
            (1, _) if !composites.is_empty() => {
                let (whole, at) = self.pick(&composites);
                let whole = self.operand(whole);
                self.define(ty, "OpCompositeExtract", &format!("{whole} {at}"))
            }
            (_, Array | Record) | (2..6, Bools | Uints | Floats) => self.composite(ty),
            (_, Bool | Bools) => self.condition(ty),
            (_, Float | Floats) => self.real(ty),
            _ => self.integer(ty),
        }
    }

    fn composite(&mut self, ty: Ty) -> String {
        let (whole, at) = (self.operand(ty), self.random.usize(..ty.parts().len()));
        match self.random.u8(..3) {
            0 => self.apply(ty, "CompositeConstruct", ty.parts()),
            1 if ty.parts().len() == 3 => {
                let (other, [x, y, z]) = (self.operand(ty), [(); 3].map(|()| self.random.u8(..6)));
                self.define(ty, "OpVectorShuffle", &format!("{whole} {other} {x} {y} {z}"))
            }
            _ => {
                let part = self.operand(ty.parts()[at]);
                self.define(ty, "OpCompositeInsert", &format!("{part} {whole} {at}"))
            }
        }
    }

    pub fn condition(&mut self, ty: Ty) -> String {
        let (integer, real) =
            if ty == Bool { (self.pick(&[Uint, Uint, Uint, Byte, Long]), Float) } else { (Uints, Floats) };
        match self.random.u8(..10) {
            0 => self.apply(ty, "LogicalNot", &[ty]),
            1 if ty == Bool => self.apply(ty, "Any All", &[Bools]),
            1 | 2 => self.apply(ty, "LogicalAnd LogicalOr LogicalEqual LogicalNotEqual", &[ty, ty]),
            3 | 4 => {
                let ops =
                    "FOrdLessThan FOrdGreaterThanEqual FUnordGreaterThan FUnordLessThanEqual FOrdEqual FUnordNotEqual";
                self.apply(ty, ops, &[real, real])
            }
            _ => {
                let ops =
                    "IEqual INotEqual ULessThan SLessThan UGreaterThan SGreaterThan ULessThanEqual SGreaterThanEqual";
                self.apply(ty, ops, &[integer, integer])
            }
        }
    }

    fn real(&mut self, ty: Ty) -> String {
        match (self.random.u8(..12), ty) {
            (0, _) => self.apply(ty, "ConvertSToF ConvertUToF", &[if ty == Float { Uint } else { Uints }]),
            (1, _) => self.apply(ty, "FNegate FNegate FAbs/fabs Floor/floor", &[ty]),
            (2, _) => self.apply(ty, "FMin/fmin FMax/fmax NMin/fmin", &[ty, ty]),
            (3, _) => self.apply(ty, "Fma/fma FMix/mix", &[ty, ty, ty]),
            (4, Float) => self.apply(ty, "Dot", &[Floats, Floats]),
            (4, _) => self.apply(ty, "VectorTimesScalar", &[ty, Float]),
            _ => {
                let id = self.apply(ty, "FAdd FAdd FSub FSub FMul FMul FDiv", &[ty, ty]);
                if self.chance(15) {
                    let flags =
                        self.pick(&["FPFastMathMode Fast", "FPFastMathMode NSZ", "FPFastMathMode NotNaN|NotInf"]);
                    self.decorate(&id, if self.is_kernel { flags } else { "NoContraction" });
                }
                id
            }
        }
    }

    fn integer(&mut self, ty: Ty) -> String {
        // Only the width of an operand has to match.
        let other = if matches!(ty, Uint | Int) && !self.is_kernel { self.pick(&[ty, ty, Uint, Int]) } else { ty };
        match (self.random.u8(..12), ty) {
            (0, _) => self.apply(ty, "SNegate Not", &[other]),
            (1, _) => self.apply(ty, "UMin/u_min UMax/u_max SMin/s_min SMax/s_max", &[ty, ty]),
            (2 | 3, Uint | Int | Byte | Long) => {
                let most = if ty == Byte { 7 } else { 31 };
                let amount = if self.chance(70) { format!("%u{}", self.random.u8(..=most)) } else { self.small(most) };
                let op = self.pick(&["OpShiftLeftLogical", "OpShiftRightLogical", "OpShiftRightArithmetic"]);
                let base = self.operand(other);
                self.define(ty, op, &format!("{base} {amount}"))
            }
            (4, Uint) => {
                let (dividend, mut divisor) = (self.operand(ty), format!("%u{}", self.pick(&[1, 2, 3, 4, 8, 10, 16])));
                if self.chance(30) {
                    let small = self.small(15);
                    divisor = self.define(ty, "OpIAdd", &format!("{small} %u1"));
                }
                let op = self.pick(&["OpUDiv", "OpUMod", "OpSDiv", "OpSRem", "OpSMod"]);
                self.define(ty, op, &format!("{dividend} {divisor}"))
            }
            (5, Uint) => {
                let from = self.pick(&[Byte, Long]);
                self.apply(ty, "UConvert SConvert", &[from])
            }
            (4 | 5, Byte | Long) => self.apply(ty, "UConvert SConvert", &[Uint]),
            (4 | 5, Int) => self.apply(ty, "Bitcast", &[Uint]),
            _ => self.apply(ty, "IAdd IAdd ISub IMul BitwiseAnd BitwiseOr BitwiseXor", &[ty, other]),
        }
    }

    fn index(&mut self, length: u8) -> String {
        if self.chance(70) { format!("%u{}", self.random.u8(..length)) } else { self.small(length - 1) }
    }

    fn chain(&mut self, base: &str, storage: &'static str, ty: Ty, indices: &str) -> Place {
        let id = self.name("p");
        self.line(format!("{id} = OpAccessChain %{storage}_{ty:?} {base} {indices}"));
        Place { id, storage, ty }
    }

    fn buffer_place(&mut self, ty: Ty) -> Place {
        let length = self.pick(&[2, 16]);
        let (buffer, index) = (self.pick(&self.buffers.clone()), self.index(length));
        self.chain(&buffer, self.buffer_storage(), ty, &format!("%u{} {index}", u8::from(ty == Float)))
    }

    /// A variable, or some part of one.
    fn place(&mut self) -> Place {
        let mut place = self.pick(&self.places.clone());
        while !place.ty.parts().is_empty() && self.chance(75) {
            let at = self.random.usize(..place.ty.parts().len());
            let index = if place.ty == Array { self.index(4) } else { format!("%u{at}") };
            place = self.chain(&place.id, place.storage, place.ty.parts()[at], &index);
        }
        place
    }

    pub fn store(&mut self, place: &Place) {
        let value = self.operand(place.ty);
        self.line(format!("OpStore {} {value}", place.id));
    }

    pub fn load_from_buffer(&mut self) {
        let ty = self.pick(&[Uint, Uint, Float]);
        let place = self.buffer_place(ty);
        self.define(ty, "OpLoad", &place.id);
    }

    pub fn store_to_buffer(&mut self) {
        let ty = self.pick(&[Uint, Uint, Float]);
        let place = self.buffer_place(ty);
        self.store(&place);
    }

    pub fn simple_statement(&mut self) {
        match self.random.u8(..20) {
            0 => self.load_from_buffer(),
            1..3 => self.store_to_buffer(),
            3..6 => {
                let place = self.place();
                self.define(place.ty, "OpLoad", &place.id);
            }
            6..9 => {
                let (place, source) = (self.place(), self.place());
                if place.ty == source.ty && place.id != source.id && self.chance(30) {
                    self.line(format!("OpCopyMemory {} {}", place.id, source.id));
                } else {
                    self.store(&place);
                }
            }
            9 if self.chance(30) => {
                let (place, value) = (self.buffer_place(Uint), self.operand(Uint));
                let op = self.pick(&["OpAtomicIAdd", "OpAtomicExchange", "OpAtomicUMax"]);
                self.define(Uint, op, &format!("{} %u1 %u0 {value}", place.id));
            }
            9..11 if !self.callees.is_empty() => self.call(),
            _ => {
                let ty = self.any_type();
                self.expression(ty);
            }
        }
    }

    fn call(&mut self) {
        let callee = &self.callees[self.random.usize(..self.callees.len())];
        let (mut words, result, parameters) = (vec![callee.name.clone()], callee.result, callee.parameters.clone());
        words.extend(self.buffers.iter().filter(|_| self.is_kernel).cloned());
        for (ty, is_pointer) in parameters {
            let locals = self.places.iter().filter(|place| place.storage == "Function" && place.ty == ty);
            let locals: Vec<Place> = locals.cloned().collect();
            words.push(if is_pointer { self.pick(&locals).id } else { self.operand(ty) });
        }
        match result {
            Some(ty) => _ = self.define(ty, "OpFunctionCall", &words.join(" ")),
            None => {
                let id = self.name("call");
                self.line(format!("{id} = OpFunctionCall %void {}", words.join(" ")));
            }
        }
    }
}
