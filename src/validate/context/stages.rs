//! Sets of execution models.

use std::ops::BitOr;

use crate::grammar::ExecutionModel as Model;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stages(u32);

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

impl Stages {
    pub const ALL: Self = Self::of(&MODELS);
    pub const VERTEX: Self = Self::of(&[Model::Vertex]);
    pub const TESS_CONTROL: Self = Self::of(&[Model::TessellationControl]);
    pub const TESS_EVALUATION: Self = Self::of(&[Model::TessellationEvaluation]);
    pub const TESSELLATION: Self = Self::TESS_CONTROL.or(Self::TESS_EVALUATION);
    pub const GEOMETRY: Self = Self::of(&[Model::Geometry]);
    pub const FRAGMENT: Self = Self::of(&[Model::Fragment]);
    pub const COMPUTE: Self = Self::of(&[Model::GLCompute]);
    pub const KERNEL: Self = Self::of(&[Model::Kernel]);
    pub const TASK_EXT: Self = Self::of(&[Model::TaskEXT]);
    pub const MESH_EXT: Self = Self::of(&[Model::MeshEXT]);
    pub const TASK: Self = Self::of(&[Model::TaskNV, Model::TaskEXT]);
    pub const MESH: Self = Self::of(&[Model::MeshNV, Model::MeshEXT]);
    pub const RAY_GENERATION: Self = Self::of(&[Model::RayGenerationKHR]);
    pub const INTERSECTION: Self = Self::of(&[Model::IntersectionKHR]);
    pub const ANY_HIT: Self = Self::of(&[Model::AnyHitKHR]);
    pub const CLOSEST_HIT: Self = Self::of(&[Model::ClosestHitKHR]);
    pub const MISS: Self = Self::of(&[Model::MissKHR]);
    pub const CALLABLE: Self = Self::of(&[Model::CallableKHR]);
    /// The stages that may trace a ray.
    pub const TRACING: Self = Self::RAY_GENERATION.or(Self::CLOSEST_HIT).or(Self::MISS);
    pub const RAY_TRACING: Self = Self::TRACING.or(Self::INTERSECTION).or(Self::ANY_HIT).or(Self::CALLABLE);
    /// The shader stages that run in workgroups.
    pub const WORKGROUP: Self = Self::COMPUTE.or(Self::TASK).or(Self::MESH);

    pub const fn of(models: &[Model]) -> Self {
        let (mut bits, mut at) = (0, 0);
        while at < models.len() {
            let mut bit = 0;
            while bit < MODELS.len() && MODELS[bit].0 != models[at].0 {
                bit += 1;
            }
            bits |= ((bit < MODELS.len()) as u32) << bit;
            at += 1;
        }
        Self(bits)
    }

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn models(self) -> impl Iterator<Item = Model> {
        MODELS.into_iter().enumerate().filter(move |(bit, _)| self.0 >> bit & 1 != 0).map(|(_, model)| model)
    }
}

impl BitOr for Stages {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.or(other)
    }
}
