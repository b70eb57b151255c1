//! The types of generated values, and their constants. Each is declared when it is first needed.

use std::fmt;

use super::Builder;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    Unsigned(u8),
    Signed(u8),
    Float(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ty {
    /// A scalar, which has one lane, or a vector.
    Number(Scalar, u8),
    Matrix {
        columns: u8,
        rows: u8,
    },
    /// Of four.
    Array(Scalar, u8),
    /// Four words with a stride, as a uniform block holds them.
    Table,
    Record,
    /// Two records.
    Records,
}

pub const BOOL: Ty = Ty::Number(Scalar::Bool, 1);
pub const UINT: Ty = Ty::Number(Scalar::Unsigned(32), 1);
pub const FLOAT: Ty = Ty::Number(Scalar::Float(32), 1);
pub const WORDS: Ty = Ty::Array(Scalar::Unsigned(32), 1);

impl Scalar {
    pub fn width(self) -> u8 {
        match self {
            Scalar::Bool => 1,
            Scalar::Unsigned(width) | Scalar::Signed(width) | Scalar::Float(width) => width,
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Scalar::Unsigned(_) | Scalar::Signed(_))
    }
}

impl Ty {
    pub fn parts(self) -> Vec<Ty> {
        match self {
            Ty::Number(_, 1) => Vec::new(),
            Ty::Number(scalar, lanes) => vec![Ty::Number(scalar, 1); lanes.into()],
            Ty::Matrix { columns, rows } => vec![FLOAT.with_lanes(rows); columns.into()],
            Ty::Array(scalar, lanes) => vec![Ty::Number(scalar, lanes); 4],
            Ty::Table => vec![UINT; 4],
            Ty::Record => vec![UINT, FLOAT.with_lanes(3), WORDS, FLOAT],
            Ty::Records => vec![Ty::Record; 2],
        }
    }

    /// Of a number; anything else counts as booleans, on which there is no arithmetic.
    pub fn scalar(self) -> Scalar {
        if let Ty::Number(scalar, _) = self { scalar } else { Scalar::Bool }
    }

    /// Zero for what is not a number.
    pub fn lanes(self) -> u8 {
        if let Ty::Number(_, lanes) = self { lanes } else { 0 }
    }

    pub fn with_lanes(self, lanes: u8) -> Ty {
        Ty::Number(self.scalar(), lanes)
    }

    pub fn with_scalar(self, scalar: Scalar) -> Ty {
        Ty::Number(scalar, self.lanes())
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = format!("{self:?}");
        write!(
            f,
            "%{}",
            words.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
        )
    }
}

impl Builder {
    /// Declares `name` unless it is there already.
    pub fn global(&mut self, name: impl Into<String>, definition: impl AsRef<str>) -> String {
        let name = name.into();
        if self.declared.insert(name.clone()) {
            self.globals += &format!("{name} = {}\n", definition.as_ref());
        }
        name
    }

    pub fn ty(&mut self, ty: Ty) -> String {
        if self.declared.contains(&ty.to_string()) {
            return ty.to_string();
        }
        let parts: Vec<String> = ty.parts().into_iter().map(|part| self.ty(part)).collect();
        let definition = match ty {
            Ty::Number(Scalar::Bool, 1) => "OpTypeBool".into(),
            Ty::Number(scalar, 1) => {
                let kind = if scalar.is_integer() { "Int" } else { "Float" };
                if scalar.width() != 32 {
                    self.require(&format!("{kind}{}", scalar.width()));
                }
                let sign = if matches!(scalar, Scalar::Signed(_)) { "1" } else { "0" };
                format!("OpType{kind} {} {}", scalar.width(), if scalar.is_integer() { sign } else { "" })
            }
            Ty::Number(..) => format!("OpTypeVector {} {}", parts[0], parts.len()),
            Ty::Matrix { .. } => format!("OpTypeMatrix {} {}", parts[0], parts.len()),
            Ty::Array(..) | Ty::Table | Ty::Records => {
                format!("OpTypeArray {} {}", parts[0], self.uint(parts.len() as u32))
            }
            Ty::Record => format!("OpTypeStruct {}", parts.join(" ")),
        };
        if ty == Ty::Table {
            self.decorate(&ty.to_string(), "ArrayStride 16");
        }
        self.global(ty.to_string(), definition)
    }

    pub fn pointer_to(&mut self, storage: &str, pointee: &str) -> String {
        self.global(format!("%{storage}_{}", &pointee[1..]), format!("OpTypePointer {storage} {pointee}"))
    }

    pub fn pointer(&mut self, storage: &str, pointee: Ty) -> String {
        let pointee = self.ty(pointee);
        self.pointer_to(storage, &pointee)
    }

    pub fn uint(&mut self, value: u32) -> String {
        self.literal(UINT, &value.to_string())
    }

    /// The number in every lane.
    pub fn literal(&mut self, ty: Ty, number: &str) -> String {
        let name = format!("{}_{}", self.ty(ty), number.replace('-', "n").replace('.', "p"));
        let definition = match (ty, number) {
            (BOOL, "0") => format!("OpConstantFalse {ty}"),
            (BOOL, _) => format!("OpConstantTrue {ty}"),
            (Ty::Number(_, 1), _) => format!("OpConstant {ty} {number}"),
            _ => format!(
                "OpConstantComposite {ty} {}",
                ty.parts().into_iter().map(|part| self.literal(part, number)).collect::<Vec<_>>().join(" ")
            ),
        };
        self.global(name, definition)
    }

    /// One of the numbers at which rules apply, or go wrong.
    fn telling_number(&mut self, scalar: Scalar) -> String {
        let top = 1i128 << (scalar.width() - 1);
        match scalar {
            Scalar::Bool => self.pick(&["0", "1"]).into(),
            Scalar::Unsigned(_) => {
                self.pick(&[0, 1, 1, 2, 3, 4, 7, 8, 16, 31, 255, top - 1, top, 2 * top - 2, 2 * top - 1]).to_string()
            }
            Scalar::Signed(_) => self.pick(&[0, 1, -1, 2, -2, 5, -8, top - 1, -top]).to_string(),
            Scalar::Float(_) => self.pick(&["0", "-0.0", "1", "1", "-1", "2", "0.5", "3", "0.1", "-4"]).into(),
        }
    }

    pub fn constant(&mut self, ty: Ty) -> String {
        let name = self.ty(ty);
        if self.chance(6) {
            return self.global(format!("{name}_null"), format!("OpConstantNull {ty}"));
        }
        if ty.lanes() == 1 || (ty.lanes() > 1 && self.chance(60)) {
            let number = self.telling_number(ty.scalar());
            return self.literal(ty, &number);
        }
        let parts: Vec<String> = ty.parts().into_iter().map(|part| self.constant(part)).collect();
        let id = self.name("c");
        self.global(id, format!("OpConstantComposite {ty} {}", parts.join(" ")))
    }

    /// The few types that this module works with, so that its values meet one another.
    pub fn choose_palette(&mut self) {
        let mut scalars = vec![Scalar::Bool, Scalar::Unsigned(32), Scalar::Float(32)];
        scalars.extend((!self.is_kernel()).then_some(Scalar::Signed(32)));
        for _ in 0..self.random.u8(..3) {
            let width = self.pick(&[8, 16, 64]);
            let signed = if self.is_kernel() { Scalar::Unsigned(width) } else { Scalar::Signed(width) };
            scalars.push(self.pick(&[Scalar::Unsigned(width), signed, Scalar::Float(width.max(16))]));
        }
        let lanes = self.random.u8(2..=4);
        self.palette =
            scalars.iter().flat_map(|&scalar| [1, 1, lanes].map(|lanes| Ty::Number(scalar, lanes))).collect();
        let (other, element) = (self.random.u8(2..=4), self.pick(&scalars));
        self.palette.extend([UINT, UINT, UINT, FLOAT, FLOAT.with_lanes(other), WORDS, Ty::Record]);
        let rare = self.pick(&[Ty::Array(element, 1), Ty::Array(element, lanes), Ty::Records]);
        self.palette.push(rare);
        if !self.is_kernel() && self.chance(50) {
            self.palette
                .extend([Ty::Matrix { columns: lanes, rows: lanes }, Ty::Matrix { columns: other, rows: lanes }]);
        }
    }

    pub fn any_type(&mut self) -> Ty {
        self.pick(&self.palette.clone())
    }

    /// A scalar of the palette for which `test` holds.
    pub fn any_scalar(&mut self, test: impl Fn(Scalar) -> bool) -> Option<Scalar> {
        let fitting: Vec<Scalar> = self
            .palette
            .iter()
            .filter(|ty| ty.lanes() == 1)
            .map(|ty| ty.scalar())
            .filter(|&scalar| test(scalar))
            .collect();
        self.random.choice(fitting)
    }
}
