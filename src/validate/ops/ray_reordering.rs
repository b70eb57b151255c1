//! Hit objects and invocation reordering, in their NV and EXT forms.

use super::ray_tracing::{PAYLOAD, POINT, SCENE, TRANSFORM, check_transform, variable_in};
use super::signature::*;
use crate::grammar::StorageClass as S;
use crate::validate::prelude::*;

rules! {
    TYPES = "hit-object.type", "The result and operands of a hit object instruction have the types it takes.";
    STAGE = "hit-object.stage", "Hit objects are for the stages that trace rays, and reordering for ray generation.";
    HINT = "hit-object.hint", "A reordering hint comes with its number of bits.";
}

const NV: Want = opaque(Op::TypeHitObjectNV).behind_pointer(&[]).from(Origin::Object);
const EXT: Want = opaque(Op::TypeHitObjectEXT).behind_pointer(&[]);

pub fn check(cx: &Context, inst: Instruction) -> Check {
    if let Some((object, result)) = property(inst.op()) {
        cx.require_stages(inst, Stages::TRACING, STAGE, "")?;
        check_result(cx, inst, TYPES, &result)?;
        check_operand(cx, inst, TYPES, 0, &object)?;
        return check_transform(cx, inst, TYPES);
    }
    if let Some(signature) = reordering(inst.op()) {
        cx.require_stages(inst, Stages::RAY_GENERATION, STAGE, "")?;
        require!(cx, inst, inst.args().len() + 1 != signature.len(), HINT, "{op} has a Hint, but not its Bits");
        return check_signature(cx, inst, TYPES, signature);
    }
    let Some(signature) = action(inst.op()) else { return Ok(()) };
    cx.require_stages(inst, Stages::TRACING, STAGE, "")?;
    check_signature(cx, inst, TYPES, signature)
}

/// The instructions that end in a hint and its bits.
fn reordering(op: Op) -> Option<Signature> {
    Some(match op {
        Op::ReorderThreadWithHintNV | Op::ReorderThreadWithHintEXT => sig![I32, I32],
        Op::ReorderThreadWithHitObjectNV => sig![NV, I32, I32],
        Op::ReorderThreadWithHitObjectEXT => sig![EXT, I32, I32],
        Op::HitObjectReorderExecuteShaderEXT => sig![EXT, PAYLOAD, I32, I32],
        Op::HitObjectTraceReorderExecuteEXT => {
            sig![EXT, SCENE, I32, U32, U32, U32, U32, POINT, F32, POINT, F32, PAYLOAD, I32, I32]
        }
        Op::HitObjectTraceMotionReorderExecuteEXT => {
            sig![EXT, SCENE, I32, U32, U32, U32, U32, POINT, F32, POINT, F32, F32, PAYLOAD, I32, I32]
        }
        _ => return None,
    })
}

fn action(op: Op) -> Option<Signature> {
    const ATTRIBUTES: Want = variable_in(&[S::HitObjectAttributeNV, S::HitObjectAttributeEXT]);
    const EXT_ATTRIBUTES: Want = variable_in(&[S::HitObjectAttributeEXT]);
    const QUERY: Want = opaque(Op::TypeRayQueryKHR).behind_pointer(&[]);
    Some(match op {
        Op::HitObjectTraceRayNV => sig![NV, SCENE, I32, U32, U32, U32, U32, POINT, F32, POINT, F32, PAYLOAD],
        Op::HitObjectTraceRayEXT => sig![EXT, SCENE, I32, U32, U32, U32, U32, POINT, F32, POINT, F32, PAYLOAD],
        Op::HitObjectTraceRayMotionNV => sig![NV, SCENE, I32, U32, U32, U32, U32, POINT, F32, POINT, F32, F32, PAYLOAD],
        Op::HitObjectTraceRayMotionEXT => {
            sig![EXT, SCENE, I32, U32, U32, U32, U32, POINT, F32, POINT, F32, F32, PAYLOAD]
        }
        Op::HitObjectRecordHitNV => sig![NV, SCENE, I32, I32, I32, U32, U32, U32, POINT, F32, POINT, F32, ATTRIBUTES],
        Op::HitObjectRecordHitWithIndexNV => {
            sig![NV, SCENE, I32, I32, I32, U32, U32, POINT, F32, POINT, F32, ATTRIBUTES]
        }
        Op::HitObjectRecordFromQueryEXT => sig![EXT, QUERY, I32, EXT_ATTRIBUTES, U32],
        Op::HitObjectRecordMissNV => sig![NV, U32, POINT, F32, POINT, F32],
        Op::HitObjectRecordMissEXT | Op::HitObjectRecordMissMotionEXT => {
            sig![EXT, I32, U32, POINT, F32, POINT, F32, F32]
        }
        Op::HitObjectRecordEmptyNV | Op::HitObjectExecuteShaderNV => sig![NV, variable_in(&[S::RayPayloadKHR])],
        Op::HitObjectRecordEmptyEXT | Op::HitObjectExecuteShaderEXT => sig![EXT, PAYLOAD],
        Op::HitObjectGetAttributesNV => sig![NV, variable_in(&[S::HitObjectAttributeNV])],
        Op::HitObjectGetAttributesEXT => sig![EXT, EXT_ATTRIBUTES],
        Op::HitObjectSetShaderBindingTableRecordIndexEXT => sig![EXT, I32],
        _ => return None,
    })
}

/// The hit object that an instruction reads, and what it gives.
#[rustfmt::skip]
fn property(op: Op) -> Option<(Want, Want)> {
    Some(match op {
        Op::HitObjectIsEmptyNV | Op::HitObjectIsHitNV | Op::HitObjectIsMissNV | Op::HitObjectIsSphereHitNV
        | Op::HitObjectIsLSSHitNV => (NV, BOOL),
        Op::HitObjectIsEmptyEXT | Op::HitObjectIsHitEXT | Op::HitObjectIsMissEXT => (EXT, BOOL),
        Op::HitObjectGetHitKindNV | Op::HitObjectGetPrimitiveIndexNV | Op::HitObjectGetGeometryIndexNV
        | Op::HitObjectGetInstanceIdNV | Op::HitObjectGetInstanceCustomIndexNV | Op::HitObjectGetClusterIdNV
        | Op::HitObjectGetShaderBindingTableRecordIndexNV => (NV, I32),
        Op::HitObjectGetHitKindEXT | Op::HitObjectGetPrimitiveIndexEXT | Op::HitObjectGetGeometryIndexEXT
        | Op::HitObjectGetInstanceIdEXT | Op::HitObjectGetInstanceCustomIndexEXT | Op::HitObjectGetRayFlagsEXT
        | Op::HitObjectGetShaderBindingTableRecordIndexEXT => (EXT, I32),
        Op::HitObjectGetCurrentTimeNV | Op::HitObjectGetRayTMaxNV | Op::HitObjectGetRayTMinNV
        | Op::HitObjectGetSphereRadiusNV => (NV, F32),
        Op::HitObjectGetCurrentTimeEXT | Op::HitObjectGetRayTMaxEXT | Op::HitObjectGetRayTMinEXT => (EXT, F32),
        Op::HitObjectGetObjectRayOriginNV | Op::HitObjectGetObjectRayDirectionNV | Op::HitObjectGetWorldRayOriginNV
        | Op::HitObjectGetWorldRayDirectionNV | Op::HitObjectGetSpherePositionNV => (NV, POINT),
        Op::HitObjectGetObjectRayOriginEXT | Op::HitObjectGetObjectRayDirectionEXT | Op::HitObjectGetWorldRayOriginEXT
        | Op::HitObjectGetWorldRayDirectionEXT => (EXT, POINT),
        Op::HitObjectGetWorldToObjectNV | Op::HitObjectGetObjectToWorldNV => (NV, TRANSFORM),
        Op::HitObjectGetWorldToObjectEXT | Op::HitObjectGetObjectToWorldEXT => (EXT, TRANSFORM),
        Op::HitObjectGetShaderRecordBufferHandleNV => (NV, I32.vector(2)),
        Op::HitObjectGetShaderRecordBufferHandleEXT => (EXT, I32.vector(2)),
        Op::HitObjectGetLSSPositionsNV => (NV, POINT.array(2)),
        Op::HitObjectGetLSSRadiiNV => (NV, FLOAT.array(2)),
        Op::HitObjectGetIntersectionTriangleVertexPositionsEXT => (EXT, POINT.array(3)),
        _ => return None,
    })
}
