//! What a module offers and needs: reflection, linking, and the boundaries between the stages of a pipeline.

mod annotated;
pub mod link;
pub mod reflect;
pub mod stages;
mod type_names;
pub mod usage;
