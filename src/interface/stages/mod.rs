//! The boundaries between the stages of a graphics pipeline: what does not match there, and what need not cross.
//!
//! An input or an output is seen as its leaves, the scalars and vectors that have locations, and stages are matched
//! leaf by leaf. Locations are never moved. The edits leave code for the optimizer to clean up.

mod accesses;
mod carry;
mod mismatch;
mod ports;
mod rewrite;
mod trim;
mod written;

use crate::diagnostic::{Diagnostic, Error};
use crate::grammar::{ExecutionModel as Model, Op, StorageClass};
use crate::ir::{Id, Module, Section};
pub use carry::carry;
pub use mismatch::mismatches;
use ports::Ports;
pub use trim::trim;

/// A module with one entry point, and no decoration groups.
pub struct Stage {
    pub module: Module,
    entry: Id,
}

impl Stage {
    pub fn new(module: Module) -> Result<Self, Error> {
        let fault = match module.entry_points().collect::<Vec<_>>()[..] {
            [entry] if rank(module.stage(entry)).is_some() => return Ok(Self { module, entry }),
            [entry] => format!("a {} entry point is no stage of a graphics pipeline", module.stage(entry)),
            [] => "a stage needs an entry point, and this module has none".into(),
            ref all => format!("a stage has one entry point, not {}; `spvlab opt --entry NAME` keeps one", all.len()),
        };
        Err(Diagnostic::error("pipeline.stage", fault).into())
    }

    fn model(&self) -> Model {
        self.module.stage(self.entry)
    }

    /// Makes the module's types and constants those that edits find, so that none is declared twice.
    fn prepare_for_edits(&mut self) {
        let m = &mut self.module;
        let is_interned =
            |&id: &Id| m.is_constant(id) || m.is_undef(id) || (m.op(id).is_type() && m.op(id) != Op::TypeStruct);
        for id in m.section(Section::Globals).filter(is_interned).collect::<Vec<_>>() {
            m.intern_existing(id);
        }
    }
}

/// The outputs of one stage, and the inputs of the next.
struct Boundary {
    outputs: Ports,
    inputs: Ports,
}

impl Boundary {
    /// The error is the name of a variable whose locations are not known, which could then be any.
    fn new(producer: &Stage, consumer: &Stage) -> Result<Self, String> {
        Ok(Self {
            outputs: Ports::new(producer, StorageClass::Output)?,
            inputs: Ports::new(consumer, StorageClass::Input)?,
        })
    }
}

/// Where a stage stands in a pipeline.
fn rank(model: Model) -> Option<u8> {
    Some(match model {
        Model::TaskEXT | Model::TaskNV => 0,
        Model::Vertex | Model::MeshEXT | Model::MeshNV => 1,
        Model::TessellationControl => 2,
        Model::TessellationEvaluation => 3,
        Model::Geometry => 4,
        Model::Fragment => 5,
        _ => return None,
    })
}

fn can_follow(earlier: Model, later: Model) -> bool {
    match earlier {
        Model::TaskEXT => later == Model::MeshEXT,
        Model::TaskNV => later == Model::MeshNV,
        Model::Vertex => matches!(later, Model::TessellationControl | Model::Geometry | Model::Fragment),
        Model::TessellationControl => later == Model::TessellationEvaluation,
        Model::TessellationEvaluation => matches!(later, Model::Geometry | Model::Fragment),
        Model::Geometry | Model::MeshEXT | Model::MeshNV => later == Model::Fragment,
        _ => false,
    }
}

/// The indices of each stage and the next, from the first boundary to the last.
pub fn boundaries(stages: &[Stage], names: &[&str]) -> Result<Vec<[usize; 2]>, Error> {
    let mut order: Vec<usize> = (0..stages.len()).collect();
    order.sort_by_key(|&index| rank(stages[index].model()));
    let neighbours = |pair: &[usize]| {
        let ([earlier, later], [first, second]) =
            ([pair[0], pair[1]].map(|index| stages[index].model()), [names[pair[0]], names[pair[1]]]);
        let fault = match earlier == later {
            _ if can_follow(earlier, later) => return Ok([pair[0], pair[1]]),
            true => format!("`{first}` and `{second}` are both {later} stages, and a pipeline has one"),
            false => format!("the {later} stage `{second}` cannot come straight after the {earlier} stage `{first}`"),
        };
        Err(Diagnostic::error("pipeline.order", fault).into())
    };
    order.windows(2).map(neighbours).collect()
}
