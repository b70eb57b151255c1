//! Replaces the instructions of SPV_AMD_shader_ballot, SPV_AMD_shader_trinary_minmax and SPV_AMD_gcn_shader with ones
//! that every vendor has, and drops those extensions.

use super::{glsl, require_1_3};
use crate::diagnostic::{Diagnostic, Error};
use crate::grammar::{
    AmdBallotOp, AmdGcnShaderOp, AmdTrinaryMinMaxOp, Capability, ExtSet, GlslOp, GroupOperation, Op, Scope,
};
use crate::ir::{Ext, Id, Ids, Module, Operand, Operands, Section};
use crate::passes::Context;
use crate::passes::blame::place_of;

const SETS: [ExtSet; 3] = [ExtSet::AmdBallot, ExtSet::AmdTrinaryMinMax, ExtSet::AmdGcnShader];

/// AMD's operation, the one that its extension lets a shader use in uniform control flow, and what stands for both.
const GROUP_OPERATIONS: [(Op, Op, Op); 8] = [
    (Op::GroupIAddNonUniformAMD, Op::GroupIAdd, Op::GroupNonUniformIAdd),
    (Op::GroupFAddNonUniformAMD, Op::GroupFAdd, Op::GroupNonUniformFAdd),
    (Op::GroupFMinNonUniformAMD, Op::GroupFMin, Op::GroupNonUniformFMin),
    (Op::GroupUMinNonUniformAMD, Op::GroupUMin, Op::GroupNonUniformUMin),
    (Op::GroupSMinNonUniformAMD, Op::GroupSMin, Op::GroupNonUniformSMin),
    (Op::GroupFMaxNonUniformAMD, Op::GroupFMax, Op::GroupNonUniformFMax),
    (Op::GroupUMaxNonUniformAMD, Op::GroupUMax, Op::GroupNonUniformUMax),
    (Op::GroupSMaxNonUniformAMD, Op::GroupSMax, Op::GroupNonUniformSMax),
];

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let has_groups_from_amd = m.is_structured() && m.extension(ExtSet::AmdBallot.import_name()).is_some();
    let code: Vec<Id> = m.functions().flat_map(|func| m.instructions(func)).collect();
    for &id in &code {
        let (op, ext) = (m.op(id), m.ext(id));
        let group = GROUP_OPERATIONS.iter().find(|row| op == row.0 || (op == row.1 && has_groups_from_amd));
        if group.is_some() && m.constant_index(m.arg(id, 0)) != Some(Scope::Subgroup.0) {
            let message = format!("this {op} stays, since other vendors have it only for the Subgroup scope");
            cx.warnings.push(Diagnostic::warning("pass.skipped", message).at(place_of(m, id)));
            continue;
        }
        if group.is_some() || matches!(ext, Some(Ext::Other(ExtSet::AmdBallot, _))) {
            require_1_3(m, cx, "a subgroup operation")?;
        }
        if let Some(&(_, _, core)) = group {
            m.add_capability(Capability::GroupNonUniformArithmetic);
            m.set_opcode(id, core);
        } else if let Some(value) = (Expansion { m, id }).of_extended() {
            m.copy_decorations(id, value);
            m.replace(id, value);
        } else {
            continue;
        }
        cx.remarks.fired("amd.replace", &[id], "other vendors have this form");
    }
    drop_declarations(m, &code, has_groups_from_amd);
    cx.forget_facts(m);
    Ok(())
}

fn drop_declarations(m: &mut Module, code: &[Id], has_groups_from_amd: bool) {
    let needs_groups =
        |&id: &Id| m.op(id).spec().is_some_and(|it| it.availability.capabilities == [Capability::Groups]);
    let keeps_groups = code.iter().any(needs_groups);
    if has_groups_from_amd && !keeps_groups {
        m.remove_capability(Capability::Groups);
    }
    for set in SETS {
        // A number that the set does not define is left as it is.
        if !code.iter().any(|&id| !m.is_dead(id) && matches!(m.ext(id), Some(Ext::Other(own, _)) if own == set)) {
            let imports: Ids = m.section(Section::Imports).filter(|&id| m.imported_set(id) == set).collect();
            imports.into_iter().for_each(|import| m.remove(import));
            if set != ExtSet::AmdBallot || !keeps_groups {
                m.remove_extension(set.import_name());
            }
        }
    }
}

/// Builds the value of `id` just before it.
struct Expansion<'m> {
    m: &'m mut Module,
    id: Id,
}

impl Expansion<'_> {
    fn of_extended(&mut self) -> Option<Id> {
        let Ext::Other(set, number) = self.m.ext(self.id)? else { return None };
        let [a, b, c] = [2, 3, 4].map(|index| self.m.arg(self.id, index));
        match set {
            ExtSet::AmdTrinaryMinMax => self.of_three(AmdTrinaryMinMaxOp(number), a, b, c),
            ExtSet::AmdBallot => match AmdBallotOp(number) {
                AmdBallotOp::SwizzleInvocationsAMD => Some(self.swizzle_in_quad(a, b)),
                AmdBallotOp::SwizzleInvocationsMaskedAMD => Some(self.swizzle_by_masks(a, b)),
                AmdBallotOp::WriteInvocationAMD => {
                    let own = self.invocation();
                    let is_chosen = self.test(Op::IEqual, own, c);
                    Some(self.select(is_chosen, b, a))
                }
                AmdBallotOp::MbcntAMD => Some(self.count_below_in(a)),
                _ => None,
            },
            ExtSet::AmdGcnShader => match AmdGcnShaderOp(number) {
                AmdGcnShaderOp::CubeFaceIndexAMD => Some(self.cube_face(a)),
                AmdGcnShaderOp::CubeFaceCoordAMD => Some(self.cube_coordinates(a)),
                AmdGcnShaderOp::TimeAMD => {
                    self.m.add_extension("SPV_KHR_shader_clock");
                    Some(self.in_subgroup(Capability::ShaderClockKHR, Op::ReadClockKHR, self.m.ty(self.id), &[]))
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn emit(&mut self, op: Op, ty: Id, arguments: &[Id]) -> Id {
        self.m.insert_before(self.id, op, ty, &arguments.iter().copied().map(Operand::Id).collect::<Operands>())
    }

    /// An operation whose result has the type of `a`.
    fn binary(&mut self, op: Op, a: Id, b: Id) -> Id {
        self.emit(op, self.m.ty(a), &[a, b])
    }

    fn test(&mut self, op: Op, a: Id, b: Id) -> Id {
        let bool_type = self.m.bool_type();
        self.emit(op, bool_type, &[a, b])
    }

    /// Before 1.4, a vector needs a condition for each lane.
    fn select(&mut self, mut condition: Id, yes: Id, no: Id) -> Id {
        let ty = self.m.ty(yes);
        if let Some(lanes) = self.m.member_count(ty) {
            let conditions = self.m.vector_type(self.m.ty(condition), lanes);
            condition = self.emit(Op::CompositeConstruct, conditions, &Ids::from_elem(condition, lanes as usize));
        }
        self.emit(Op::Select, ty, &[condition, yes, no])
    }

    fn lanes(&mut self, vector: Id) -> [Id; 3] {
        let ty = self.m.member_type(self.m.ty(vector), 0);
        [0, 1, 2]
            .map(|lane| self.m.insert_before(self.id, Op::CompositeExtract, ty, &[vector.into(), Operand::Lit(lane)]))
    }

    fn of_three(&mut self, op: AmdTrinaryMinMaxOp, a: Id, b: Id, c: Id) -> Option<Id> {
        use {AmdTrinaryMinMaxOp as A, GlslOp as G};
        let (min, max) = match op {
            A::FMin3AMD | A::FMax3AMD | A::FMid3AMD => (G::FMin, G::FMax),
            A::UMin3AMD | A::UMax3AMD | A::UMid3AMD => (G::UMin, G::UMax),
            A::SMin3AMD | A::SMax3AMD | A::SMid3AMD => (G::SMin, G::SMax),
            _ => return None,
        };
        let mut apply = |op, x, y| glsl(self.m, self.id, op, &[x, y]);
        let (last, x, y) = match op {
            A::FMin3AMD | A::UMin3AMD | A::SMin3AMD => (min, apply(min, a, b), c),
            A::FMax3AMD | A::UMax3AMD | A::SMax3AMD => (max, apply(max, a, b), c),
            _ => {
                let larger = apply(max, a, b);
                (max, apply(min, a, b), apply(min, larger, c))
            }
        };
        Some(apply(last, x, y))
    }

    fn in_subgroup(&mut self, capability: Capability, op: Op, ty: Id, operands: &[Operand]) -> Id {
        self.m.add_capability(capability);
        let scope = self.m.uint_constant(Scope::Subgroup.0);
        self.m.insert_before(self.id, op, ty, &[&[scope.into()], operands].concat())
    }

    fn ballot_type(&mut self) -> Id {
        let uint = self.m.uint_type(32);
        self.m.vector_type(uint, 4)
    }

    /// How many bits of a ballot are for the invocations before this one.
    fn count_below(&mut self, ballot: Id) -> Id {
        let (uint, operands) = (self.m.uint_type(32), [Operand::Lit(GroupOperation::ExclusiveScan.0), ballot.into()]);
        self.in_subgroup(Capability::GroupNonUniformBallot, Op::GroupNonUniformBallotBitCount, uint, &operands)
    }

    /// The index in the subgroup. Counting it needs no built-in, and so no change to any entry point.
    fn invocation(&mut self) -> Id {
        let ty = self.ballot_type();
        let everyone = self.m.constant(ty, &[u64::MAX]);
        self.count_below(everyone)
    }

    /// For a mask of 32 or 64 bits.
    fn count_below_in(&mut self, mask: Id) -> Id {
        let (ty, zero) = (self.ballot_type(), self.m.uint_constant(0));
        let words = if self.m.bit_width(self.m.ty(mask)) == 64 { 2 } else { 1 };
        let low_type = self.m.vector_type(self.m.ty(zero), words);
        let low = self.emit(Op::Bitcast, low_type, &[mask]);
        let ballot = self.emit(Op::CompositeConstruct, ty, &[low, zero, zero, zero][..5 - words as usize]);
        self.count_below(ballot)
    }

    /// What invocation `source` has for `value`, or zero if it is not active.
    fn read_from(&mut self, source: Id, value: Id) -> Id {
        let (ballot_type, yes, ty) = (self.ballot_type(), self.m.bool_constant(true), self.m.ty(value));
        let ballot = Capability::GroupNonUniformBallot;
        let active = self.in_subgroup(ballot, Op::GroupNonUniformBallot, ballot_type, &[yes.into()]);
        let operands = [active.into(), source.into()];
        let is_active = self.in_subgroup(ballot, Op::GroupNonUniformBallotBitExtract, self.m.ty(yes), &operands);
        let operands = [value.into(), source.into()];
        let read = self.in_subgroup(Capability::GroupNonUniformShuffle, Op::GroupNonUniformShuffle, ty, &operands);
        let zero = self.m.null(ty);
        self.select(is_active, read, zero)
    }

    fn swizzle_in_quad(&mut self, value: Id, offsets: Id) -> Id {
        let (own, three) = (self.invocation(), self.m.uint_constant(3));
        let place = self.binary(Op::BitwiseAnd, own, three);
        let first = self.binary(Op::ISub, own, place);
        let offset = self.emit(Op::VectorExtractDynamic, self.m.member_type(self.m.ty(offsets), 0), &[offsets, place]);
        let source = self.binary(Op::IAdd, first, offset);
        self.read_from(source, value)
    }

    /// The masks act on the low five bits of the invocation's index.
    fn swizzle_by_masks(&mut self, value: Id, masks: Id) -> Id {
        let (own, high_bits, [and, or, xor]) = (self.invocation(), self.m.uint_constant(!31), self.lanes(masks));
        let and = self.binary(Op::BitwiseOr, high_bits, and);
        let steps = [(Op::BitwiseAnd, and), (Op::BitwiseOr, or), (Op::BitwiseXor, xor)];
        let source = steps.into_iter().fold(own, |index, (op, mask)| self.binary(op, index, mask));
        self.read_from(source, value)
    }

    fn float(&mut self, ty: Id, value: f32) -> Id {
        self.m.constant(ty, &[value.to_bits().into()])
    }

    fn cube(&mut self, direction: Id) -> Cube {
        let lanes = self.lanes(direction);
        let zero = self.m.null(self.m.ty(lanes[0]));
        let [x, y, z] = lanes.map(|lane| glsl(self.m, self.id, GlslOp::FAbs, &[lane]));
        let across = glsl(self.m, self.id, GlslOp::FMax, &[x, y]);
        Cube {
            lanes,
            is_negative: lanes.map(|lane| self.test(Op::FOrdLessThan, lane, zero)),
            longest: glsl(self.m, self.id, GlslOp::FMax, &[across, z]),
            is_z: self.test(Op::FOrdGreaterThanEqual, z, across),
            is_y: self.test(Op::FOrdGreaterThanEqual, y, x),
        }
    }

    /// The value for the face that the direction points at, of +X, -X, +Y, -Y, +Z and -Z.
    fn by_face(&mut self, cube: &Cube, values: [Id; 6]) -> Id {
        let [x, y, z] =
            [0, 1, 2].map(|axis| self.select(cube.is_negative[axis], values[2 * axis + 1], values[2 * axis]));
        let across = self.select(cube.is_y, y, x);
        self.select(cube.is_z, z, across)
    }

    fn cube_face(&mut self, direction: Id) -> Id {
        let (cube, ty) = (self.cube(direction), self.m.ty(self.id));
        let numbers = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0].map(|face| self.float(ty, face));
        self.by_face(&cube, numbers)
    }

    /// By Vulkan's table of cube map faces.
    fn cube_coordinates(&mut self, direction: Id) -> Id {
        let cube = self.cube(direction);
        let ([x, _, z], ty) = (cube.lanes, self.m.ty(cube.longest));
        let [minus_x, minus_y, minus_z] = cube.lanes.map(|lane| self.emit(Op::FNegate, ty, &[lane]));
        let (side, half) = (self.binary(Op::FAdd, cube.longest, cube.longest), self.float(ty, 0.5));
        let tables = [[minus_z, z, x, x, x, minus_x], [minus_y, minus_y, z, minus_z, minus_y, minus_y]];
        let coordinates = tables.map(|table| {
            let centred = self.by_face(&cube, table);
            let scaled = self.binary(Op::FDiv, centred, side);
            self.binary(Op::FAdd, scaled, half)
        });
        self.emit(Op::CompositeConstruct, self.m.ty(self.id), &coordinates)
    }
}

/// Where a direction meets a cube. In a tie, Z comes before Y, and Y before X.
struct Cube {
    lanes: [Id; 3],
    is_negative: [Id; 3],
    /// The largest magnitude among the lanes.
    longest: Id,
    is_z: Id,
    /// Unless it is Z.
    is_y: Id,
}
