//! What can be run: entry points and exported functions.

use super::globals::Globals;
use crate::binary::Instruction;
use crate::grammar::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, LinkageType, Op};
use crate::interpret::program::Stage;

#[derive(Clone)]
pub struct Entry {
    pub name: String,
    /// `None` for an exported function.
    pub model: Option<ExecutionModel>,
    pub function: u32,
    /// The index of its `OpEntryPoint` or `OpFunction`.
    pub(super) declaration: usize,
}

impl Entry {
    pub fn stage(&self) -> Option<Stage> {
        use ExecutionModel as Model;
        match self.model {
            None => Some(Stage::Function),
            Some(Model::GLCompute | Model::Kernel) => Some(Stage::Compute),
            Some(Model::Vertex | Model::TessellationEvaluation) => Some(Stage::Vertex),
            Some(Model::TessellationControl) => Some(Stage::Control),
            Some(Model::Geometry) => Some(Stage::Geometry),
            Some(Model::Fragment) => Some(Stage::Fragment),
            Some(Model::TaskEXT | Model::MeshEXT | Model::TaskNV | Model::MeshNV) => Some(Stage::Mesh),
            Some(model) if (Model::RayGenerationKHR..=Model::CallableKHR).contains(&model) => Some(Stage::Ray),
            _ => None,
        }
    }

    /// Tells it from an entry point of the same name for another stage.
    pub fn full_name(&self) -> String {
        self.model.map_or_else(|| self.name.clone(), |model| format!("{}:{model}", self.name))
    }
}

impl<'m> Globals<'m> {
    pub fn entries(&self) -> Vec<Entry> {
        let entry = |instruction: Instruction<'_>| {
            let (name, model, function) = match instruction.op() {
                Op::EntryPoint => (instruction.string(2), Some(ExecutionModel(instruction.arg(0))), instruction.arg(1)),
                Op::Function => {
                    // The linker may drop a LinkOnceODR function, so only exports are sure to stay.
                    let linkage = self.notes.linkage(instruction.result_id());
                    (linkage.filter(|(_, kind)| *kind == LinkageType::Export)?.0, None, instruction.result_id())
                }
                _ => return None,
            };
            Some(Entry { name, model, function, declaration: instruction.index() })
        };
        self.module.instructions().filter_map(entry).collect()
    }

    /// The operands of each of the entry point's execution modes of this kind.
    pub fn modes(&self, entry: &Entry, mode: ExecutionMode) -> Vec<&'m [u32]> {
        let head =
            self.module.instructions().take_while(|it| !matches!(it.op(), Op::Name | Op::Decorate | Op::Function));
        head.filter(|it| matches!(it.op(), Op::ExecutionMode | Op::ExecutionModeId))
            .filter_map(|it| it.args().strip_prefix(&[entry.function, mode.0]))
            .collect()
    }

    /// `None` where the module leaves it to the caller.
    pub fn workgroup_size(&self, entry: &Entry) -> Option<[u32; 3]> {
        let count = |mode| self.modes(entry, mode).first().and_then(|operands| operands.first().copied());
        match entry.stage()? {
            // An evaluation shader may state the patch's size instead.
            Stage::Control => return count(ExecutionMode::OutputVertices).map(|vertices| [vertices, 1, 1]),
            Stage::Geometry => return Some([count(ExecutionMode::Invocations).unwrap_or(1), 1, 1]),
            Stage::Compute | Stage::Mesh => {}
            _ => return None,
        }
        let is_size = |id: u32| self.notes.get(id, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize.0);
        if let Some((_, lanes)) = self.constants.iter().find(|(id, lanes)| lanes.len() == 3 && is_size(**id)) {
            return Some([lanes[0]? as u32, lanes[1]? as u32, lanes[2]? as u32]);
        }
        if let Some(&&[x, y, z]) = self.modes(entry, ExecutionMode::LocalSizeId).first() {
            return Some([self.number(x)? as u32, self.number(y)? as u32, self.number(z)? as u32]);
        }
        self.modes(entry, ExecutionMode::LocalSize).first()?.first_chunk().copied()
    }
}
