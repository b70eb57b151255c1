//! What Vulkan asks of each built-in: its type, and the stages that may read or write it.

use crate::grammar::BuiltIn as B;
use crate::validate::ops::ray_tracing::{POINT, TRANSFORM};
use crate::validate::ops::signature::*;
use crate::validate::prelude::Stages as S;

/// A VUID is given by its number, and zero stands for none.
#[derive(Clone, Copy)]
pub struct Row {
    pub want: Want,
    /// The stages that have it as an input, and as an output.
    pub inputs: S,
    pub outputs: S,
    pub stage_vuid: u16,
    pub storage_vuid: u16,
    pub type_vuid: u16,
    /// For an input, and for an output, in a stage that has only the other.
    pub direction_vuids: [u16; 2],
    pub layout: Layout,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// A variable or a member of a block, with the same type in every stage.
    Plain,
    /// As `Plain`, but never a member.
    Variable,
    /// A variable may be an array of it, in a stage that sees several vertices.
    PerVertex,
    /// A mesh shader has an array of it.
    PerPrimitive,
}

/// The three VUIDs are consecutive from `first`: stage, storage class, type.
const fn input(stages: S, want: Want, first: u16) -> Row {
    let [stage_vuid, storage_vuid, type_vuid] = if first == 0 { [0; 3] } else { [first, first + 1, first + 2] };
    let (inputs, outputs, layout) = (stages, S::empty(), Layout::Plain);
    Row { want, inputs, outputs, stage_vuid, storage_vuid, type_vuid, direction_vuids: [0; 2], layout }
}

const fn output(stages: S, want: Want, first: u16) -> Row {
    let row = input(stages, want, first);
    Row { inputs: row.outputs, outputs: stages, ..row }
}

/// An input of every stage, whose VUIDs are consecutive from `first`: storage class, type.
const fn everywhere(want: Want, first: u16) -> Row {
    input(S::all(), want, first - 1)
}

/// A mesh shader's array of indices. The VUID after the stage's is the topology's.
const fn indices(want: Want, first: u16) -> Row {
    Row { storage_vuid: first + 2, type_vuid: first + 3, ..output(S::MESH_EXT, want.any_array(), first) }
}

/// The VUIDs are for the stage, an input, an output, the storage class and the type.
const fn varying(inputs: S, outputs: S, want: Want, vuids: [u16; 5]) -> Row {
    let [stage_vuid, input, output, storage_vuid, type_vuid] = vuids;
    let direction_vuids = [input, output];
    Row { want, inputs, outputs, stage_vuid, storage_vuid, type_vuid, direction_vuids, layout: Layout::Plain }
}

impl Row {
    const fn laid(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }
}

/// The stages between the vertex stage and rasterization.
const MIDDLE: S = S::TESSELLATION.union(S::GEOMETRY);
const BEFORE_RASTER: S = MIDDLE.union(S::VERTEX).union(S::MESH);
const LAST_BEFORE_RASTER: S = BEFORE_RASTER.difference(S::TESS_CONTROL);
const AFTER_VERTEX: S = MIDDLE.union(S::FRAGMENT);
const WITH_PRIMITIVES: S = AFTER_VERTEX.union(S::MESH).union(CANDIDATES);
const HITS: S = S::ANY_HIT.union(S::CLOSEST_HIT);
const CANDIDATES: S = HITS.union(S::INTERSECTION);
const RAYS: S = CANDIDATES.union(S::MISS);

#[rustfmt::skip]
pub fn row(builtin: B) -> Option<Row> {
    use Layout::*;
    static ROWS: &[(B, Row)] = &[
        (B::Position, varying(MIDDLE, BEFORE_RASTER, F32.vector(4), [4318, 4319, 0, 4320, 4321]).laid(PerVertex)),
        (B::PointSize, varying(MIDDLE.union(S::MESH), BEFORE_RASTER, F32, [4314, 4315, 0, 4316, 4317]).laid(PerVertex)),
        (B::ClipDistance, varying(AFTER_VERTEX, BEFORE_RASTER, F32.any_array(), [4187, 4188, 4189, 4190, 4191])
            .laid(PerVertex)),
        (B::CullDistance, varying(AFTER_VERTEX, BEFORE_RASTER, F32.any_array(), [4196, 4197, 4198, 4199, 4200])
            .laid(PerVertex)),
        (B::PrimitiveId, varying(WITH_PRIMITIVES, S::GEOMETRY.union(S::MESH), I32, [4330, 0, 4334, 0, 4337])
            .laid(PerPrimitive)),
        (B::Layer, varying(S::FRAGMENT, LAST_BEFORE_RASTER, I32, [4272, 4274, 4275, 0, 4276]).laid(PerPrimitive)),
        (B::ViewportIndex, varying(S::FRAGMENT, LAST_BEFORE_RASTER, I32, [4404, 4406, 4407, 0, 4408])
            .laid(PerPrimitive)),
        (B::PrimitiveShadingRateKHR, output(S::VERTEX.union(S::GEOMETRY).union(S::MESH), I32, 4484).laid(PerPrimitive)),

        (B::VertexIndex, input(S::VERTEX, I32, 4398)),
        (B::InstanceIndex, input(S::VERTEX, I32, 4263)),
        (B::BaseVertex, input(S::VERTEX, I32, 4184)),
        (B::BaseInstance, input(S::VERTEX, I32, 4181)),
        (B::DrawIndex, input(S::VERTEX.union(S::TASK).union(S::MESH), I32, 4207)),
        (B::InvocationId, input(S::TESS_CONTROL.union(S::GEOMETRY), I32, 4257)),
        (B::PatchVertices, input(S::TESSELLATION, I32, 4308)),
        (B::TessCoord, input(S::TESS_EVALUATION, POINT, 4387)),
        (B::TessLevelOuter, varying(S::TESS_EVALUATION, S::TESS_CONTROL, F32.array(4), [4390, 4391, 4392, 0, 4393])),
        (B::TessLevelInner, varying(S::TESS_EVALUATION, S::TESS_CONTROL, F32.array(2), [4394, 4395, 4396, 0, 4397])),

        (B::FragCoord, input(S::FRAGMENT, F32.vector(4), 4210)),
        (B::PointCoord, input(S::FRAGMENT, F32.vector(2), 4311)),
        (B::FrontFacing, input(S::FRAGMENT, BOOL, 4229)),
        (B::HelperInvocation, input(S::FRAGMENT, BOOL, 4239)),
        (B::FullyCoveredEXT, input(S::FRAGMENT, BOOL, 4232)),
        (B::SampleId, input(S::FRAGMENT, I32, 4354)),
        (B::SamplePosition, input(S::FRAGMENT, F32.vector(2), 4360)),
        (B::SampleMask, varying(S::FRAGMENT, S::FRAGMENT, I32.any_array(), [4357, 0, 0, 4358, 4359])),
        (B::ShadingRateKHR, input(S::FRAGMENT, I32, 4490)),
        (B::FragSizeEXT, input(S::FRAGMENT, I32.vector(2), 4220)),
        (B::FragInvocationCountEXT, input(S::FRAGMENT, I32, 4217)),
        (B::BaryCoordKHR, input(S::FRAGMENT, POINT, 4154)),
        (B::BaryCoordNoPerspKHR, input(S::FRAGMENT, POINT, 4160)),
        (B::FragDepth, output(S::FRAGMENT, F32, 4213)),
        (B::FragStencilRefEXT, output(S::FRAGMENT, INT, 4223)),
        (B::TileOffsetQCOM, input(S::FRAGMENT.union(S::COMPUTE), U32.vector(2), 10626)),
        (B::TileDimensionQCOM, input(S::FRAGMENT.union(S::COMPUTE), U32.vector(3), 10629)),
        (B::TileApronSizeQCOM, input(S::FRAGMENT.union(S::COMPUTE), U32.vector(2), 10632)),

        (B::NumWorkgroups, input(S::WORKGROUP, I32.vector(3), 4296)),
        (B::WorkgroupSize, input(S::WORKGROUP, I32.vector(3), 4425)),
        (B::WorkgroupId, input(S::WORKGROUP, I32.vector(3), 4422)),
        (B::LocalInvocationId, input(S::WORKGROUP, I32.vector(3), 4281)),
        (B::GlobalInvocationId, input(S::WORKGROUP, I32.vector(3), 4236)),
        (B::LocalInvocationIndex, input(S::WORKGROUP, I32, 4284)),
        (B::NumSubgroups, input(S::WORKGROUP, I32, 4293).laid(Variable)),
        (B::SubgroupId, input(S::WORKGROUP, I32, 4367).laid(Variable)),

        (B::SubgroupSize, everywhere(I32, 4382).laid(Variable)),
        (B::SubgroupLocalInvocationId, everywhere(I32, 4380).laid(Variable)),
        (B::SubgroupEqMask, everywhere(I32.vector(4), 4370).laid(Variable)),
        (B::SubgroupGeMask, everywhere(I32.vector(4), 4372).laid(Variable)),
        (B::SubgroupGtMask, everywhere(I32.vector(4), 4374).laid(Variable)),
        (B::SubgroupLeMask, everywhere(I32.vector(4), 4376).laid(Variable)),
        (B::SubgroupLtMask, everywhere(I32.vector(4), 4378).laid(Variable)),
        (B::DeviceIndex, everywhere(I32, 4205)),
        (B::ViewIndex, input(S::all().difference(S::COMPUTE), I32, 4401)),
        (B::CoreIDARM, input(S::all(), I32, 0)),
        (B::CoreCountARM, input(S::all(), I32, 0)),
        (B::CoreMaxIDARM, input(S::all(), I32, 0)),
        (B::WarpIDARM, input(S::all(), I32, 0)),
        (B::WarpMaxIDARM, input(S::all(), I32, 0)),
        (B::WarpsPerSMNV, input(S::all(), I32, 0)),
        (B::SMCountNV, input(S::all(), I32, 0)),
        (B::WarpIDNV, input(S::all(), I32, 0)),
        (B::SMIDNV, input(S::all(), I32, 0)),

        (B::PrimitivePointIndicesEXT, indices(I32, 7041)),
        (B::PrimitiveLineIndicesEXT, indices(I32.vector(2), 7047)),
        (B::PrimitiveTriangleIndicesEXT, indices(I32.vector(3), 7053)),
        (B::CullPrimitiveEXT, output(S::MESH_EXT, BOOL, 7034).laid(PerPrimitive)),

        (B::LaunchIdKHR, input(S::RAY_TRACING, I32.vector(3), 4266)),
        (B::LaunchSizeKHR, input(S::RAY_TRACING, I32.vector(3), 4269)),
        (B::WorldRayOriginKHR, input(RAYS, POINT, 4431)),
        (B::WorldRayDirectionKHR, input(RAYS, POINT, 4428)),
        (B::RayTminKHR, input(RAYS, F32, 4351)),
        (B::RayTmaxKHR, input(RAYS, F32, 4348)),
        (B::IncomingRayFlagsKHR, input(RAYS, I32, 4248)),
        (B::CullMaskKHR, input(RAYS, I32, 6735)),
        (B::ObjectRayOriginKHR, input(CANDIDATES, POINT, 4302)),
        (B::ObjectRayDirectionKHR, input(CANDIDATES, POINT, 4299)),
        (B::ObjectToWorldKHR, input(CANDIDATES, TRANSFORM, 4305)),
        (B::WorldToObjectKHR, input(CANDIDATES, TRANSFORM, 4434)),
        (B::InstanceId, input(CANDIDATES, I32, 4254)),
        (B::InstanceCustomIndexKHR, input(CANDIDATES, I32, 4251)),
        (B::RayGeometryIndexKHR, input(CANDIDATES, I32, 4345)),
        (B::HitTNV, input(HITS, F32, 4245)),
        (B::HitKindKHR, input(HITS, I32, 4242)),
        (B::HitTriangleVertexPositionsKHR, input(HITS, POINT.array(3), 8747)),
    ];
    ROWS.iter().find(|(known, _)| *known == builtin).map(|(_, row)| *row)
}
