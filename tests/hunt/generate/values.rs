//! Choosing operands, and putting composites together and taking them apart.

use super::Builder;
use super::types::{BOOL, Scalar, Ty, UINT};

#[derive(Clone)]
pub struct Value {
    pub id: String,
    pub ty: Ty,
}

impl Builder {
    /// Mostly a recent one of `values`, so that computations form chains.
    pub fn among(&mut self, values: &[Value], ty: Ty) -> String {
        let fitting: Vec<&Value> = values.iter().rev().filter(|value| value.ty == ty).collect();
        let chosen = if fitting.is_empty() || self.chance(20) {
            self.constant(ty)
        } else {
            let reach = if self.chance(60) { fitting.len().min(2) } else { fitting.len() };
            self.pick(&fitting[..reach]).id.clone()
        };
        let other = self.variation.as_mut().and_then(|random| (random.u8(..6) == 0).then(|| random.choice(fitting))?);
        other.map_or(chosen, |value| value.id.clone())
    }

    pub fn operand(&mut self, ty: Ty) -> String {
        self.among(&self.values.clone(), ty)
    }

    /// An instruction whose result later ones may not choose.
    pub fn emit(&mut self, ty: &str, op: &str, operands: &str) -> String {
        let id = self.name("v");
        self.line(format!("{id} = {op} {ty} {operands}"));
        id
    }

    pub fn define(&mut self, ty: Ty, op: &str, operands: &str) -> String {
        let name = self.ty(ty);
        let id = self.emit(&name, op, operands);
        self.values.push(Value { id: id.clone(), ty });
        id
    }

    /// One of the space-separated `ops` on these operands. An extended one is spelt `GLSL/OpenCL`.
    pub fn operate(&mut self, ty: Ty, ops: &str, operands: &str) -> String {
        let op = self.pick(&ops.split(' ').collect::<Vec<_>>());
        match op.split_once('/') {
            Some((glsl, opencl)) => self.define(
                ty,
                "OpExtInst",
                &format!("%std {} {operands}", if self.is_kernel() { opencl } else { glsl }),
            ),
            None => self.define(ty, &format!("Op{op}"), operands),
        }
    }

    /// As [`Builder::operate`], on random operands of these types.
    pub fn apply(&mut self, ty: Ty, ops: &str, types: &[Ty]) -> String {
        let operands: Vec<String> = types.iter().map(|&ty| self.operand(ty)).collect();
        self.operate(ty, ops, &operands.join(" "))
    }

    /// A computed integer whose lanes are at most `mask`.
    pub fn masked(&mut self, ty: Ty, mask: u8) -> String {
        let (value, mask) = (self.operand(ty), self.literal(ty, &mask.to_string()));
        self.define(ty, "OpBitwiseAnd", &format!("{value} {mask}"))
    }

    /// A constant or a computed number below `length`.
    pub fn index(&mut self, length: u8) -> String {
        let constant = self.random.u8(..length);
        if self.chance(65) { self.uint(constant.into()) } else { self.masked(UINT, (1 << length.ilog2()) - 1) }
    }

    pub fn expression(&mut self, ty: Ty) -> String {
        let mut holders: Vec<Ty> = self.values.iter().map(|value| value.ty).collect();
        holders.retain(|whole| whole.parts().contains(&ty));
        match (self.random.u8(..24), ty) {
            (0, Ty::Number(..)) => self.apply(ty, "Select", &[ty.with_scalar(Scalar::Bool), ty, ty]),
            (1, _) if ty.lanes() == 1 || self.version > 3 => self.apply(ty, "Select", &[BOOL, ty, ty]),
            (2, _) if self.chance(30) => self.apply(ty, "CopyObject", &[ty]),
            (3..7, _) if !holders.is_empty() => {
                let whole = self.pick(&holders);
                self.member(whole, ty)
            }
            (7.., Ty::Matrix { columns, rows }) if self.chance(60) => self.matrix(columns, rows),
            (7..13, Ty::Number(_, 2..)) => self.composite(ty),
            (_, Ty::Number(Scalar::Bool, _)) => self.condition(ty),
            (_, Ty::Number(Scalar::Float(_), _)) => self.real(ty),
            (_, Ty::Number(..)) => self.integer(ty),
            _ => self.composite(ty),
        }
    }

    fn member(&mut self, whole: Ty, ty: Ty) -> String {
        let places: Vec<usize> = (0..whole.parts().len()).filter(|&at| whole.parts()[at] == ty).collect();
        let (value, at) = (self.operand(whole), self.pick(&places));
        if whole.lanes() > 1 && self.chance(25) {
            let index = self.index(whole.lanes());
            return self.define(ty, "OpVectorExtractDynamic", &format!("{value} {index}"));
        }
        self.define(ty, "OpCompositeExtract", &format!("{value} {at}"))
    }

    fn composite(&mut self, ty: Ty) -> String {
        let (parts, lanes) = (ty.parts(), ty.lanes());
        let at = self.random.usize(..parts.len());
        match self.random.u8(..12) {
            0 if lanes > 2 => self.apply(ty, "CompositeConstruct", &[ty.with_lanes(lanes - 1), parts[0]]),
            1 if lanes > 1 => {
                let scalar = self.operand(parts[0]);
                self.define(ty, "OpCompositeConstruct", &vec![scalar; parts.len()].join(" "))
            }
            2..5 if lanes > 1 => {
                let other = ty.with_lanes(self.random.u8(2..=4));
                let picks: Vec<String> =
                    (0..lanes).map(|_| self.random.u8(..lanes + other.lanes()).to_string()).collect();
                let operands = format!("{} {} {}", self.operand(ty), self.operand(other), picks.join(" "));
                self.define(ty, "OpVectorShuffle", &operands)
            }
            5 if lanes > 1 => {
                let operands = format!("{} {} {}", self.operand(ty), self.operand(parts[0]), self.index(lanes));
                self.define(ty, "OpVectorInsertDynamic", &operands)
            }
            6 if self.chance(40) => self.filled_in(ty, at),
            0..9 => self.apply(ty, "CompositeConstruct", &parts),
            _ => {
                let operands = format!("{} {} {at}", self.operand(parts[at]), self.operand(ty));
                self.define(ty, "OpCompositeInsert", &operands)
            }
        }
    }

    /// Built with one member undefined, which is then given a value.
    fn filled_in(&mut self, ty: Ty, at: usize) -> String {
        let (whole, part) = (self.ty(ty), self.ty(ty.parts()[at]));
        let mut members: Vec<String> = ty.parts().into_iter().map(|part| self.operand(part)).collect();
        let value = std::mem::replace(&mut members[at], self.emit(&part, "OpUndef", ""));
        let partial = self.emit(&whole, "OpCompositeConstruct", &members.join(" "));
        let value = if self.chance(50) { value } else { self.operand(ty.parts()[at]) };
        self.define(ty, "OpCompositeInsert", &format!("{value} {partial} {at}"))
    }
}
