//! Sets of execution models.

use crate::grammar::ExecutionModel as Model;

const MODELS: [Model; 17] = [
    Model::Vertex,
    Model::TessellationControl,
    Model::TessellationEvaluation,
    Model::Geometry,
    Model::Fragment,
    Model::GLCompute,
    Model::Kernel,
    Model::TaskNV,
    Model::MeshNV,
    Model::RayGenerationKHR,
    Model::IntersectionKHR,
    Model::AnyHitKHR,
    Model::ClosestHitKHR,
    Model::MissKHR,
    Model::CallableKHR,
    Model::TaskEXT,
    Model::MeshEXT,
];

/// A model's bit is its place in [`MODELS`]. One that is not there has none.
const fn bit(model: Model) -> u32 {
    let mut place = 0;
    while place < MODELS.len() && MODELS[place].0 != model.0 {
        place += 1;
    }
    ((place < MODELS.len()) as u32) << place
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Stages: u32 {
        const VERTEX = bit(Model::Vertex);
        const TESS_CONTROL = bit(Model::TessellationControl);
        const TESS_EVALUATION = bit(Model::TessellationEvaluation);
        const TESSELLATION = Self::TESS_CONTROL.bits() | Self::TESS_EVALUATION.bits();
        const GEOMETRY = bit(Model::Geometry);
        const FRAGMENT = bit(Model::Fragment);
        const COMPUTE = bit(Model::GLCompute);
        const KERNEL = bit(Model::Kernel);
        const TASK_EXT = bit(Model::TaskEXT);
        const MESH_EXT = bit(Model::MeshEXT);
        const TASK = bit(Model::TaskNV) | bit(Model::TaskEXT);
        const MESH = bit(Model::MeshNV) | bit(Model::MeshEXT);
        const RAY_GENERATION = bit(Model::RayGenerationKHR);
        const INTERSECTION = bit(Model::IntersectionKHR);
        const ANY_HIT = bit(Model::AnyHitKHR);
        const CLOSEST_HIT = bit(Model::ClosestHitKHR);
        const MISS = bit(Model::MissKHR);
        const CALLABLE = bit(Model::CallableKHR);
        /// The stages that may trace a ray.
        const TRACING = Self::RAY_GENERATION.bits() | Self::CLOSEST_HIT.bits() | Self::MISS.bits();
        const RAY_TRACING = Self::TRACING.bits() | Self::INTERSECTION.bits() | Self::ANY_HIT.bits() | Self::CALLABLE.bits();
        /// The shader stages that run in workgroups.
        const WORKGROUP = Self::COMPUTE.bits() | Self::TASK.bits() | Self::MESH.bits();
    }
}

impl Stages {
    pub fn of(model: Model) -> Self {
        Self::from_bits_retain(bit(model))
    }

    pub fn models(self) -> impl Iterator<Item = Model> {
        MODELS.into_iter().filter(move |&model| self.intersects(Self::of(model)))
    }
}
