//! Ray queries.

use super::ray_tracing::{POINT, SCENE, TRANSFORM, check_flags, check_transform};
use super::signature::*;
use crate::validate::prelude::*;

rules! {
    TYPES = "ray-query.type", "The result and operands of a ray query instruction have the types it takes.";
}

const QUERY: Want = opaque(Op::TypeRayQueryKHR).behind_pointer(&[]).from(Origin::Object);

pub fn check(cx: &Context, inst: Instruction) -> Check {
    match inst.op() {
        Op::RayQueryInitializeKHR => {
            check_signature(cx, inst, TYPES, sig![QUERY, SCENE, I32, I32, POINT, F32, POINT, F32])?;
            check_flags(cx, inst, 2)
        }
        Op::RayQueryTerminateKHR | Op::RayQueryConfirmIntersectionKHR | Op::RayQueryGenerateIntersectionKHR => {
            check_signature(cx, inst, TYPES, sig![QUERY, F32])
        }
        op => {
            let Some(result) = property(op) else { return Ok(()) };
            check_result(cx, inst, TYPES, &result)?;
            check_signature(cx, inst, TYPES, sig![ANY, QUERY, I32.constant()])?;
            check_transform(cx, inst, TYPES)
        }
    }
}

/// What an instruction that reads a query gives.
fn property(op: Op) -> Option<Want> {
    Some(match op {
        Op::RayQueryProceedKHR
        | Op::RayQueryGetIntersectionFrontFaceKHR
        | Op::RayQueryGetIntersectionCandidateAABBOpaqueKHR
        | Op::RayQueryIsSphereHitNV
        | Op::RayQueryIsLSSHitNV => BOOL,
        Op::RayQueryGetIntersectionTypeKHR
        | Op::RayQueryGetRayFlagsKHR
        | Op::RayQueryGetIntersectionInstanceCustomIndexKHR
        | Op::RayQueryGetIntersectionInstanceIdKHR
        | Op::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR
        | Op::RayQueryGetIntersectionGeometryIndexKHR
        | Op::RayQueryGetIntersectionPrimitiveIndexKHR
        | Op::RayQueryGetIntersectionClusterIdNV => I32,
        Op::RayQueryGetRayTMinKHR
        | Op::RayQueryGetIntersectionTKHR
        | Op::RayQueryGetIntersectionSphereRadiusNV
        | Op::RayQueryGetIntersectionLSSHitValueNV => F32,
        Op::RayQueryGetIntersectionBarycentricsKHR => F32.vector(2),
        Op::RayQueryGetIntersectionObjectRayDirectionKHR
        | Op::RayQueryGetIntersectionObjectRayOriginKHR
        | Op::RayQueryGetWorldRayDirectionKHR
        | Op::RayQueryGetWorldRayOriginKHR
        | Op::RayQueryGetIntersectionSpherePositionNV => POINT,
        Op::RayQueryGetIntersectionObjectToWorldKHR | Op::RayQueryGetIntersectionWorldToObjectKHR => TRANSFORM,
        Op::RayQueryGetIntersectionTriangleVertexPositionsKHR => POINT.array(3),
        Op::RayQueryGetIntersectionLSSPositionsNV => POINT.array(2),
        Op::RayQueryGetIntersectionLSSRadiiNV => FLOAT.array(2),
        _ => return None,
    })
}
