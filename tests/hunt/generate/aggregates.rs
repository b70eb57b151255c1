//! Structs and arrays that are loaded, copied or stored whole, as compilers do for a source's plain assignment.

use super::memory::Place;
use super::types::{BOOL, FLOAT, Ty, UINT};
use super::values::Value;
use super::{Builder, Stage};

impl Builder {
    /// Declares a uniform block of two records and a square matrix of each size. Returns the types with a layout that
    /// stand for [`Ty::Record`] and [`Ty::Records`].
    fn scene(&mut self) -> [String; 2] {
        let members = [(UINT, 0), (FLOAT.with_lanes(3), 16), (Ty::Table, 32), (FLOAT, 96)];
        let members = members.map(|(ty, offset)| (self.ty(ty), offset));
        let record = self.laid_out("%spaced_record", false, &members);
        let records = self.array_of(&record, 2, Some(112));
        if !self.declared.contains("%scene") {
            let mut members = vec![(records.clone(), 0)];
            for size in 2..=4 {
                let (member, order) = (members.len(), self.pick(&["ColMajor", "RowMajor"]));
                members.push((self.ty(Ty::Matrix { columns: size, rows: size }), 160 + 64 * member as u32));
                for decoration in [order, "MatrixStride 16"] {
                    self.decorations += &format!("OpMemberDecorate %scene_block {member} {decoration}\n");
                }
            }
            let block = self.laid_out("%scene_block", true, &members);
            self.bind("%scene", "Uniform", &block);
        }
        [record, records]
    }

    /// Loads what these constant indices select of the scene, or loads the whole block and extracts that.
    fn read_scene(&mut self, ty: &str, path: &[u32]) -> String {
        if self.chance(25) {
            let whole = self.emit("%scene_block", "OpLoad", "%scene");
            let path: String = path.iter().map(|index| format!(" {index}")).collect();
            return self.emit(ty, "OpCompositeExtract", &(whole + &path));
        }
        let path: Vec<String> = path.iter().map(|&index| self.uint(index)).collect();
        let pointer = self.pointer_to("Uniform", ty);
        let chain = self.emit(&pointer, "OpAccessChain", &format!("%scene {}", path.join(" ")));
        self.emit(ty, "OpLoad", &chain)
    }

    pub fn uniform_matrix(&mut self, size: u8) -> String {
        self.scene();
        let ty = self.ty(Ty::Matrix { columns: size, rows: size });
        self.read_scene(&ty, &[u32::from(size) - 1])
    }

    /// Takes a record or both from the scene, and reads a member; from SPIR-V 1.5, mostly by way of a variable.
    pub fn copy_records(&mut self) {
        let ([record, records], which) = (self.scene(), self.random.u32(..2));
        if self.version == 3 || self.chance(25) {
            let (whole, member) = (self.read_scene(&record, &[0, which]), self.pick(&["0", "2 1", "2 3"]));
            let id = self.define(UINT, "OpCompositeExtract", &format!("{whole} {member}"));
            return self.show(Value { id, ty: UINT });
        }
        let (ty, whole) = match self.chance(50) {
            true => (Ty::Record, self.read_scene(&record, &[0, which])),
            false => (Ty::Records, self.read_scene(&records, &[0])),
        };
        let value = self.define(ty, "OpCopyLogical", &whole);
        let old = self.places.iter().find(|place| place.ty == ty && place.is_writable).cloned();
        let copy = old.filter(|_| self.chance(40)).unwrap_or_else(|| self.local(ty, ""));
        self.line(format!("OpStore {} {value}", copy.id));
        self.use_parts(&copy);
    }

    /// Reads some parts of a variable, and perhaps writes one first.
    fn use_parts(&mut self, whole: &Place) {
        for _ in 0..self.random.u8(1..4) {
            let part = self.within(whole.clone());
            if self.chance(20) {
                self.store(&part);
            } else {
                let id = self.load(&part);
                self.show(Value { id, ty: part.ty });
            }
        }
    }

    /// Loads the invocation's whole slot of a buffer, and takes a word from it after the slot may have changed.
    pub fn load_slot(&mut self) {
        let place = self.buffer_part(UINT, "%slot", "");
        let whole = self.emit("%slot", "OpLoad", &place.id);
        for _ in 0..self.random.u8(..3) {
            if self.chance(70) { self.write_output() } else { self.collective_statement() }
        }
        let word = self.random.u8(..2);
        let id = self.define(UINT, "OpCompositeExtract", &format!("{whole} 0 {word}"));
        self.show(Value { id, ty: UINT });
    }

    /// Fills a long array in one store, and uses some elements. All the invocations must be here.
    pub fn fill_long_array(&mut self) {
        let (ty, length) = (self.pick(&[UINT, FLOAT.with_lanes(4), Ty::Record]), self.pick(&[70, 300, 1100]));
        let element = self.ty(ty);
        let array = self.array_of(&element, length, None);
        let may_share = self.stage == Stage::Compute && !self.has_vulkan_model;
        let storage = if may_share && self.chance(50) { "Workgroup" } else { "Private" };
        self.global_variable("%long", storage, &array, "");
        let filling = match self.chance(70) {
            true => format!("OpConstantNull {array}"),
            false => format!("OpConstantComposite {array} {}", vec![self.constant(ty); length as usize].join(" ")),
        };
        let store = format!("OpStore %long {}", self.global("%filling", filling));
        if storage == "Workgroup" {
            self.by_first_invocation(&store)
        } else {
            self.line(store)
        }
        let whole = Place { id: "%long".into(), storage, ty, is_writable: storage == "Private" };
        for index in [self.masked(UINT, 63), self.uint(length - 1)] {
            let element = self.chain(&whole, ty, &index);
            self.use_parts(&element);
        }
    }

    fn by_first_invocation(&mut self, statement: &str) {
        let operands = format!("{} {}", self.invocation(), self.uint(0));
        let (is_first, alone, all) = (self.define(BOOL, "OpIEqual", &operands), self.name("alone"), self.name("all"));
        self.line(format!("OpSelectionMerge {all} None\nOpBranchConditional {is_first} {alone} {all}"));
        self.line(format!("{alone} = OpLabel\n{statement}\nOpBranch {all}"));
        self.open(&all);
        self.barrier(super::collective::WORKGROUP);
    }
}
