//! Variables, pointers into them, and loads, stores and copies with their memory operands.

use super::Builder;
use super::types::{BOOL, Ty, UINT, WORDS};

#[derive(Clone)]
pub struct Place {
    pub id: String,
    pub storage: &'static str,
    pub ty: Ty,
    pub is_writable: bool,
}

impl Builder {
    pub fn global_variable(&mut self, id: &str, storage: &'static str, pointee: &str, initializer: &str) {
        let pointer = self.pointer_to(storage, pointee);
        self.global(id, format!("OpVariable {pointer} {storage} {initializer}"));
        self.variables.push((id.into(), storage));
    }

    pub fn declare_private_variables(&mut self) {
        for _ in 0..if self.is_kernel() { 0 } else { self.random.u8(..4) } {
            let (id, ty) = (self.name("private"), self.any_type());
            let (pointee, initializer) = (self.ty(ty), self.constant(ty));
            self.global_variable(&id, "Private", &pointee, &initializer);
            self.places.push(Place { id, storage: "Private", ty, is_writable: true });
        }
    }

    /// A variable of the current function, wherever that has got to.
    pub fn local(&mut self, ty: Ty, initializer: &str) -> Place {
        let id = self.name("local");
        let declaration = format!("{id} = OpVariable {} Function {initializer}\nLOCALS", self.pointer("Function", ty));
        self.code = self.code.replacen("LOCALS", &declaration, 1);
        Place { id, storage: "Function", ty, is_writable: true }
    }

    /// A local that has a value from the function's start.
    pub fn filled_local(&mut self, ty: Ty) {
        let initializer = if self.chance(40) { self.constant(ty) } else { String::new() };
        let mut place = self.local(ty, &initializer);
        if initializer.is_empty() {
            self.store(&place);
        } else if self.version > 3 && !self.is_kernel() && self.chance(30) {
            self.decorate(&place.id, "NonWritable");
            place.is_writable = false;
        }
        self.places.push(place);
    }

    pub fn chain(&mut self, base: &Place, ty: Ty, indices: &str) -> Place {
        let pointee = self.ty(ty);
        Place { ty, ..self.chain_to(base, &pointee, indices) }
    }

    /// The same for a type that only has a name.
    pub fn chain_to(&mut self, base: &Place, pointee: &str, indices: &str) -> Place {
        let pointer = self.pointer_to(base.storage, pointee);
        let op = self.pick(&["OpAccessChain", "OpAccessChain", "OpInBoundsAccessChain"]);
        Place { id: self.emit(&pointer, op, &format!("{} {indices}", base.id)), ..base.clone() }
    }

    /// A place, or some part of it.
    pub fn within(&mut self, mut place: Place) -> Place {
        loop {
            let parts = place.ty.parts();
            if self.chance(4) {
                let pointer = self.pointer(place.storage, place.ty);
                place.id = self.emit(&pointer, "OpCopyObject", &place.id);
            }
            if parts.is_empty() || self.chance(25) {
                return place;
            }
            let at = self.random.usize(..parts.len());
            let index = if place.ty == Ty::Record { self.uint(at as u32) } else { self.index(parts.len() as u8) };
            place = self.chain(&place, parts[at], &index);
        }
    }

    fn place(&mut self) -> Place {
        let variable = self.pick(&self.places.clone());
        self.within(variable)
    }

    /// The memory operands of an access to these places.
    fn memory_operands(&mut self, places: &[&Place]) -> &'static str {
        let is_shared = |place: &&Place| matches!(place.storage, "StorageBuffer" | "Workgroup");
        match self.random.u8(..24) {
            0 => "Volatile",
            1 => "Nontemporal",
            2 => "Aligned 1",
            3..9 if self.has_vulkan_model && places.iter().all(is_shared) => "NonPrivatePointer",
            _ => "",
        }
    }

    pub fn load(&mut self, place: &Place) -> String {
        let operands = self.memory_operands(&[place]);
        self.define(place.ty, "OpLoad", &format!("{} {operands}", place.id))
    }

    pub fn store(&mut self, place: &Place) {
        if place.is_writable {
            let (value, operands) = (self.operand(place.ty), self.memory_operands(&[place]));
            self.line(format!("OpStore {} {value} {operands}", place.id));
        }
    }

    pub fn memory_statement(&mut self) {
        let place = self.place();
        match self.random.u8(..16) {
            0..6 => _ = self.load(&place),
            6 | 7 => self.copy_to(&place),
            8 if self.is_kernel() => self.through_raw_pointer(),
            8 if !self.is_kernel() => self.copy_table(),
            _ => self.store(&place),
        }
    }

    fn copy_to(&mut self, target: &Place) {
        let source = if target.ty == UINT && self.chance(50) { self.buffer_place(UINT) } else { self.place() };
        if source.ty != target.ty || !target.is_writable {
            return;
        }
        let mut operands = self.memory_operands(&[target, &source]).to_owned();
        if self.version > 3 && self.chance(30) {
            let sides = [target, &source]
                .map(|place| Some(self.memory_operands(&[place])).filter(|set| !set.is_empty()).unwrap_or("None"));
            operands = sides.join(" ");
        }
        self.line(format!("OpCopyMemory {} {} {operands}", target.id, source.id));
    }

    /// One of the function's arrays of words, of which it has at least one.
    pub fn any_array(&mut self) -> Place {
        let arrays: Vec<Place> = self.places.iter().filter(|place| place.ty == WORDS).cloned().collect();
        self.pick(&arrays)
    }

    /// What only a kernel can do: step from one element to the next, choose a pointer, copy a number of bytes.
    fn through_raw_pointer(&mut self) {
        let (array, start) = (self.any_array(), self.index(2));
        let mut place = self.chain(&array, UINT, &start);
        let pointer = self.pointer(place.storage, UINT);
        match self.random.u8(..3) {
            0 => {
                let offset = self.index(2);
                place.id = self.emit(&pointer, "OpPtrAccessChain", &format!("{} {offset}", place.id));
            }
            1 => {
                let (condition, other) = (self.operand(BOOL), self.any_array());
                let other = self.chain(&other, UINT, &start);
                place.id = self.emit(&pointer, "OpSelect", &format!("{condition} {} {}", place.id, other.id));
            }
            _ => {
                let (buffer, size) = (self.buffer_word_at(2), self.uint(8));
                let [target, source] = if self.chance(50) { [&place, &buffer] } else { [&buffer, &place] };
                self.line(format!("OpCopyMemorySized {} {} {size}", target.id, source.id));
                place = self.within(array);
            }
        }
        if self.chance(50) { _ = self.load(&place) } else { self.store(&place) }
    }
}
