//! Arithmetic, comparisons and conversions, with the decorations that they may have.

use super::Builder;
use super::types::{BOOL, FLOAT, Scalar, Ty};

impl Builder {
    pub fn condition(&mut self, ty: Ty) -> String {
        let compared =
            ty.with_scalar(self.any_scalar(|scalar| scalar != Scalar::Bool).expect("the palette has numbers"));
        match (self.random.u8(..10), compared.scalar()) {
            (0, _) => self.apply(ty, "LogicalNot", &[ty]),
            (1, _) if ty == BOOL => {
                let lanes = self.random.u8(2..=4);
                self.apply(ty, "Any All", &[ty.with_lanes(lanes)])
            }
            (1 | 2, _) => self.apply(ty, "LogicalAnd LogicalOr LogicalEqual LogicalNotEqual", &[ty, ty]),
            (_, Scalar::Float(_)) => {
                let ops =
                    "FOrdLessThan FOrdGreaterThanEqual FUnordGreaterThan FUnordLessThanEqual FOrdEqual FUnordNotEqual";
                self.apply(ty, ops, &[compared, compared])
            }
            _ => {
                let ops =
                    "IEqual INotEqual ULessThan SLessThan UGreaterThan SGreaterThan ULessThanEqual SGreaterThanEqual";
                let other = self.of_either_signedness(compared);
                self.apply(ty, ops, &[compared, other])
            }
        }
    }

    pub fn real(&mut self, ty: Ty) -> String {
        let (lanes, other_lanes) = (ty.lanes(), self.random.u8(2..=4));
        let has_matrices = ty.scalar() == FLOAT.scalar() && lanes > 1 && !self.is_kernel();
        match self.random.u8(..16) {
            0 | 1 => self.conversion(ty),
            2 => self.apply(ty, "FNegate FNegate FAbs/fabs Floor/floor Trunc/trunc", &[ty]),
            3 => self.apply(ty, "FMin/fmin FMax/fmax NMin/fmin Step/step", &[ty, ty]),
            4 => self.apply(ty, "Fma/fma FMix/mix", &[ty, ty, ty]),
            5 if lanes == 1 => self.apply(ty, "Dot Dot Distance/distance", &[ty.with_lanes(other_lanes); 2]),
            5 => self.apply(ty, "VectorTimesScalar", &[ty, ty.with_lanes(1)]),
            6 if has_matrices => {
                let matrix = Ty::Matrix { columns: other_lanes, rows: lanes };
                self.apply(ty, "MatrixTimesVector", &[matrix, ty.with_lanes(other_lanes)])
            }
            7 if has_matrices => self.apply(ty, "VectorTimesMatrix", &[ty, Ty::Matrix { columns: lanes, rows: lanes }]),
            _ => {
                let id = self.apply(ty, "FAdd FAdd FSub FSub FMul FMul FDiv", &[ty, ty]);
                self.qualify_arithmetic(&id);
                id
            }
        }
    }

    /// Sometimes narrows or widens what may be done to a float operation.
    pub fn qualify_arithmetic(&mut self, id: &str) {
        let of_kernels = ["FPFastMathMode Fast", "FPFastMathMode NSZ", "FPFastMathMode NotNaN|NotInf"];
        if self.chance(15) {
            let decoration =
                self.pick(if self.is_kernel() { &of_kernels } else { &["NoContraction", "RelaxedPrecision"][..] });
            self.decorate(id, decoration);
        }
    }

    pub fn matrix(&mut self, columns: u8, rows: u8) -> String {
        let ty = Ty::Matrix { columns, rows };
        match self.random.u8(..5) {
            0 | 1 => self.apply(ty, "Transpose", &[Ty::Matrix { columns: rows, rows: columns }]),
            2 => self.apply(ty, "MatrixTimesScalar", &[ty, FLOAT]),
            3 => self.apply(ty, "OuterProduct", &[FLOAT.with_lanes(rows), FLOAT.with_lanes(columns)]),
            _ => self.apply(ty, "MatrixTimesMatrix", &[Ty::Matrix { columns: rows, rows }, ty]),
        }
    }

    pub fn integer(&mut self, ty: Ty) -> String {
        let other = self.of_either_signedness(ty);
        match self.random.u8(..16) {
            0 => self.apply(ty, "SNegate Not", &[other]),
            1 => {
                let ops = self.by_signedness(ty, "SMin/s_min SMax/s_max", "UMin/u_min UMax/u_max");
                self.apply(ty, ops, &[ty, ty])
            }
            2 | 3 => {
                let (most, ops) =
                    (ty.scalar().width() - 1, self.by_signedness(ty, "ShiftRightArithmetic", "ShiftRightLogical"));
                let constant = self.random.u8(..=most).to_string();
                let amount = if self.chance(70) { self.literal(ty, &constant) } else { self.masked(ty, most) };
                let base = self.operand(other);
                self.operate(ty, &format!("{ops} ShiftLeftLogical"), &format!("{base} {amount}"))
            }
            4 => self.division(ty),
            5..8 => self.conversion(ty),
            8 if self.version > 3 => {
                let operands = format!("{} {}", self.masked(ty, 7), self.masked(ty, 15));
                let (id, promise) =
                    (self.operate(ty, "IAdd IMul", &operands), self.pick(&["NoSignedWrap", "NoUnsignedWrap"]));
                self.decorate(&id, promise);
                id
            }
            _ => self.apply(ty, "IAdd IAdd ISub IMul BitwiseAnd BitwiseOr BitwiseXor", &[ty, other]),
        }
    }

    fn division(&mut self, ty: Ty) -> String {
        let constant = self.pick(&["1", "2", "3", "4", "8", "10", "16"]);
        let mut divisor = self.literal(ty, constant);
        if self.chance(30) {
            let small = self.masked(ty, 15);
            divisor = self.define(ty, "OpIAdd", &format!("{small} {divisor}"));
        }
        let is_signed = matches!(ty.scalar(), Scalar::Signed(_)) || (self.has_free_signedness() && self.chance(50));
        let op = self.pick(if is_signed { &["SDiv", "SDiv", "SRem", "SMod"] } else { &["UDiv", "UMod"][..] });
        // Vulkan leaves the remainder of a negative number undefined.
        let dividend =
            if matches!(op, "SRem" | "SMod") && !self.is_kernel() { self.masked(ty, 127) } else { self.operand(ty) };
        self.operate(ty, op, &format!("{dividend} {divisor}"))
    }

    /// To an integer or a float, from another of the palette.
    fn conversion(&mut self, ty: Ty) -> String {
        let to = ty.scalar();
        let from =
            self.any_scalar(|from| from != Scalar::Bool && from != to).expect("the palette has integers and floats");
        let source = ty.with_scalar(from);
        match (from.is_integer(), to.is_integer()) {
            (true, true) if from.width() == to.width() => self.apply(ty, "Bitcast", &[source]),
            (true, true) if matches!(to, Scalar::Signed(_)) => self.apply(ty, "SConvert", &[source]),
            (true, true) => {
                let op = self.by_signedness(source, "SConvert", "UConvert");
                self.apply(ty, op, &[source])
            }
            (true, false) => {
                let op = self.by_signedness(source, "ConvertSToF", "ConvertUToF");
                self.apply(ty, op, &[source])
            }
            (false, false) => self.apply(ty, "FConvert", &[source]),
            (false, true) => {
                let operands =
                    format!("{} {} {}", self.operand(source), self.literal(source, "0"), self.literal(source, "100"));
                let in_range = self.operate(source, "NClamp/fclamp", &operands);
                self.operate(ty, if matches!(to, Scalar::Signed(_)) { "ConvertFToS" } else { "ConvertFToU" }, &in_range)
            }
        }
    }

    fn has_free_signedness(&self) -> bool {
        self.mixes_signedness || self.is_kernel()
    }

    fn by_signedness<'o>(&mut self, ty: Ty, signed: &'o str, unsigned: &'o str) -> &'o str {
        let is_signed =
            if self.has_free_signedness() { self.chance(50) } else { matches!(ty.scalar(), Scalar::Signed(_)) };
        if is_signed { signed } else { unsigned }
    }

    fn of_either_signedness(&mut self, ty: Ty) -> Ty {
        let width = ty.scalar().width();
        let other = self.any_scalar(|scalar| scalar.is_integer() && scalar.width() == width);
        other.filter(|_| self.mixes_signedness).map_or(ty, |scalar| ty.with_scalar(scalar))
    }
}
