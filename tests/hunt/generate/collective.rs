//! What involves other invocations: atomics, barriers, subgroup operations, derivatives, and promises of uniformity.

use super::memory::Place;
use super::types::{BOOL, FLOAT, UINT};
use super::{Builder, Stage};

pub const WORKGROUP: u32 = 2;
const SUBGROUP: u32 = 3;
const ACQUIRE_RELEASE: u32 = 0x8;
const BUFFER_MEMORY: u32 = 0x40;
const WORKGROUP_MEMORY: u32 = 0x100;

impl Builder {
    pub fn collective_statement(&mut self) {
        match (self.random.u8(..4), self.stage) {
            (0, Stage::Compute | Stage::Fragment) => {
                let (index, factor) = (self.uniform_index(), self.constant(UINT));
                let factor =
                    if self.variation.as_mut().is_some_and(fastrand::Rng::bool) { self.uint(5) } else { factor };
                let product = self.define(UINT, "OpIMul", &format!("{index} {factor}"));
                self.decorate(&product, "Uniform");
            }
            (_, Stage::Vertex) => {}
            (_, Stage::Fragment) => _ = self.apply(FLOAT, "DPdx DPdy Fwidth", &[FLOAT]),
            (1 | 2, Stage::Compute) => self.subgroup_operation(),
            _ => self.atomic(),
        }
    }

    fn atomic(&mut self) {
        let (place, value) = (self.buffer_place(UINT), self.operand(UINT));
        let semantics = if self.is_kernel() { 0 } else { self.pick(&[0, ACQUIRE_RELEASE | BUFFER_MEMORY]) };
        let operands = format!("{} {} {} {value}", place.id, self.uint(WORKGROUP), self.uint(semantics));
        self.operate(UINT, "AtomicIAdd AtomicExchange AtomicUMax", &operands);
    }

    fn subgroup_operation(&mut self) {
        let (capability, ty, ops, scan) = self.pick(&[
            ("Arithmetic", UINT, "GroupNonUniformIAdd GroupNonUniformUMax GroupNonUniformBitwiseXor", "Reduce"),
            ("Arithmetic", UINT, "GroupNonUniformIAdd", "InclusiveScan"),
            ("Ballot", UINT, "GroupNonUniformBroadcastFirst", ""),
            ("Vote", BOOL, "GroupNonUniformAll GroupNonUniformAny", ""),
        ]);
        self.require(&format!("GroupNonUniform{capability}"));
        let operands = format!("{} {scan} {}", self.uint(SUBGROUP), self.operand(ty));
        self.operate(ty, ops, &operands);
    }

    /// Each invocation takes a word from its neighbour. They must all be here.
    pub fn exchange(&mut self) {
        let (word, count) = (self.ty(UINT), self.uint(8));
        let pointee = self.global("%row", format!("OpTypeArray {word} {count}"));
        if !self.declared.contains("%shared") {
            self.global_variable("%shared", "Workgroup", &pointee, "");
        }
        let shared = Place { id: "%shared".into(), storage: "Workgroup", ty: UINT, is_writable: true };
        let own = self.invocation();
        let neighbour = format!("{own} {}", self.uint(1));
        let neighbour = self.define(UINT, "OpBitwiseXor", &neighbour);
        // In the Vulkan memory model, a barrier orders only the accesses that say so.
        let [made_available, made_visible] = ["Available", "Visible"].map(|what| match self.has_vulkan_model {
            true => format!("MakePointer{what}|NonPrivatePointer {}", self.uint(WORKGROUP)),
            false => String::new(),
        });
        let (written, value) = (self.chain(&shared, UINT, &own), self.operand(UINT));
        self.line(format!("OpStore {} {value} {made_available}", written.id));
        self.barrier(WORKGROUP);
        let read = self.chain(&shared, UINT, &neighbour);
        self.define(UINT, "OpLoad", &format!("{} {made_visible}", read.id));
        self.barrier(WORKGROUP);
        if self.chance(30) {
            self.require("GroupNonUniform");
            self.barrier(SUBGROUP);
        }
    }

    pub fn barrier(&mut self, scope: u32) {
        let (scope, semantics) = (self.uint(scope), self.uint(ACQUIRE_RELEASE | WORKGROUP_MEMORY));
        self.line(format!("OpControlBarrier {scope} {scope} {semantics}"));
    }
}
