//! Built-in variables: their types, their storage classes, and the stages that use them.
//!
//! A built-in decorates a variable, a constant or a member. The global declarations built on that carry it
//! too, and where a function names one of them, the stages that reach the function use the built-in.

pub mod mesh;
mod table;

use rustc_hash::FxHashSet;

use crate::grammar::{BuiltIn, ExecutionMode};
use crate::validate::message::Arg;
use crate::validate::prelude::*;
use table::{Layout, Row};

rules! {
    TYPE = "builtin.type", "In Vulkan, a built-in has the type that Vulkan gives it.";
    STORAGE = "builtin.storage", "In Vulkan, a built-in is an input or an output, as its stage has it.";
    STAGE = "builtin.stage", "In Vulkan, a built-in is used only by the stages that have it.";
    MEMBER = "builtin.member", "In Vulkan, the subgroup and heap built-ins are variables, not members.";
    ABSENT = "builtin.vertex-id", "Vulkan has no VertexId.";
    CAPABILITY = "builtin.capability", "In Vulkan, a stage has the capability that lets it use a built-in.";
    DEPTH = "builtin.depth-replacing" ["VUID-FragDepth-FragDepth-04216"],
        "In Vulkan, using FragDepth needs DepthReplacing.";
    PATCH = "builtin.patch" ["TessLevelInner-10880"], "In Vulkan, the tessellation levels are decorated Patch.";
    EMPTY_WORKGROUP = "builtin.empty-workgroup", "No dimension of a constant WorkgroupSize is zero.";
}

/// One BuiltIn decoration.
struct Subject<'c, 'm> {
    cx: &'c Context<'m>,
    builtin: BuiltIn,
    row: Row,
    applied: &'c Applied<'m>,
    /// The definition of the variable, constant or struct.
    target: Instruction<'m>,
    /// The type of the value or member.
    data: &'c Type<'m>,
}

/// The declarations already followed for each built-in, well typed or not: several may lead to the same one.
type Seen = FxHashSet<(BuiltIn, bool, usize)>;

pub fn check_module(cx: &Context) {
    let mut seen = Seen::default();
    let mut culled = FxHashSet::default();
    for applied in cx.all_decorations().iter().filter(|applied| applied.decoration == Decoration::BuiltIn) {
        let Some(target) = cx.def(applied.target).filter(|def| !cx.touches_faulty(*def)) else { continue };
        let builtin = BuiltIn(applied.value());
        if builtin == BuiltIn::WorkgroupSize && target.op() == Op::ConstantComposite {
            let is_empty = target.args().iter().any(|&size| cx.constant(size) == Some(0));
            let template = "the WorkgroupSize {id} has a dimension of zero";
            verify!(cx, target, !is_empty, EMPTY_WORKGROUP, template, applied.target);
        }
        if !cx.is_vulkan() {
            continue;
        }
        verify!(cx, target, builtin != BuiltIn::VertexId, ABSENT, "Vulkan has no VertexId; use VertexIndex");
        let is_heap = matches!(builtin, BuiltIn::SamplerHeapEXT | BuiltIn::ResourceHeapEXT);
        let row = table::row(builtin);
        if applied.member.is_some() && (is_heap || row.is_some_and(|row| row.layout == Layout::Variable)) {
            _ = fail!(cx, target, MEMBER, "BuiltIn {} must decorate a variable, not a member", builtin);
        }
        let data = match (applied.member, target.op()) {
            (Some(member), Op::TypeStruct) if (member as usize) < target.args().len() => {
                cx.ty(target.arg(member as usize))
            }
            (None, Op::Variable) => cx.element(cx.result_type(target)),
            (None, Op::UntypedVariableKHR) => cx.ty(target.arg(1)),
            (None, op) if op.is_constant() => cx.result_type(target),
            _ => continue,
        };
        if let Some(row) = row {
            _ = Subject { cx, builtin, row, applied, target, data }.check(&mut seen, &mut culled);
        }
    }
}

/// What carries a built-in.
#[derive(Default)]
struct Reach<'m> {
    variables: Vec<Instruction<'m>>,
    /// In module order, each with the storage class that it is reached through, if any.
    uses: Vec<(Instruction<'m>, Option<StorageClass>)>,
}

impl<'m> Subject<'_, 'm> {
    fn check(&self, seen: &mut Seen, culled: &mut FxHashSet<usize>) -> Check {
        let (cx, builtin) = (self.cx, self.builtin);
        match self.row.layout {
            Layout::Plain | Layout::Variable => self.check_type(self.target, false, self.row.type_vuid)?,
            // Their types depend on the stage.
            Layout::PerVertex | Layout::PerPrimitive => {}
        }
        if builtin == BuiltIn::WorkgroupSize && !self.target.op().is_constant() {
            self.fail(self.target, STORAGE, self.row.storage_vuid, "must decorate a constant", &[])?;
        }
        let Some(reach) = self.follow(seen)? else { return Ok(()) };
        if matches!(builtin, BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner) && !self.has(Decoration::Patch) {
            _ = fail!(cx, self.target, PATCH, "BuiltIn {} must also be decorated Patch", builtin);
        }
        let mut last = None;
        for &(inst, storage) in &reach.uses {
            // What holds for one use holds for the next in the same function.
            let setting = Some((cx.function_of(inst).map(|function| function.number), storage));
            if std::mem::replace(&mut last, setting) != setting {
                self.check_use(inst, storage)?;
            }
        }
        if self.row.layout == Layout::PerPrimitive && reach.uses.is_empty() {
            return Ok(());
        }
        reach.variables.iter().try_for_each(|&variable| mesh::check_variable(self, variable, culled))
    }

    /// On a block, any member's decoration counts.
    fn has(&self, decoration: Decoration) -> bool {
        self.cx.decorations(self.applied.target).iter().any(|applied| applied.decoration == decoration)
    }

    /// Reports a fault under the built-in's own VUID of this number. `fault` follows the built-in's name.
    #[cold]
    fn fail(&self, inst: Instruction, rule: &Rule, number: u16, fault: &str, args: &[Arg]) -> Check {
        let builtin = self.builtin;
        let id = if number == 0 { String::new() } else { format!("VUID-{builtin}-{builtin}-{number:05}") };
        let notes = [related(self.cx.at(self.applied.index()), "the decoration"), vuid(&id)];
        let args = [&[builtin.into()], args, &notes].concat();
        self.cx.report(inst.index(), rule, &["BuiltIn {} ", fault].concat(), &args)
    }

    fn fits(&self, ty: &Type) -> bool {
        self.row.want.accepts(self.cx, ty.id) && (ty.op != Op::TypeMatrix || ty.count == 4)
    }

    fn check_type(&self, blamed: Instruction, may_be_array: bool, number: u16) -> Check {
        let may_be_array = may_be_array && self.applied.member.is_none();
        if self.fits(self.data)
            || (may_be_array && self.data.op == Op::TypeArray && self.fits(self.cx.element(self.data)))
        {
            return Ok(());
        }
        let more = match self.builtin {
            BuiltIn::ObjectToWorldKHR | BuiltIn::WorldToObjectKHR => " and 4 columns",
            _ if may_be_array => ", or an array of that",
            _ => "",
        };
        let wanted = self.row.want.describe() + more;
        self.fail(blamed, TYPE, number, "must be {}, but is {type}", &[(&wanted).into(), self.data.into()])
    }

    /// Walks the global declarations built on the target, and checks the storage classes that they name.
    /// Gives nothing if an earlier decoration of the same target has done so.
    fn follow(&self, seen: &mut Seen) -> Check<Option<Reach<'m>>> {
        let mut is_new = |inst: Instruction| seen.insert((self.builtin, self.fits(self.data), inst.index()));
        if !is_new(self.target) {
            return Ok(None);
        }
        let (cx, mut reach) = (self.cx, Reach::default());
        let mut work = vec![(self.target, None)];
        while let Some((carrier, mut storage)) = work.pop() {
            if matches!(carrier.op(), Op::TypePointer | Op::Variable | Op::UntypedVariableKHR) {
                self.check_storage(carrier, *storage.insert(carrier.declared_class()))?;
                reach.variables.extend((carrier.op() != Op::TypePointer).then_some(carrier));
            }
            for user in cx.users(carrier.result_id()).filter(|user| user.index() > carrier.index()) {
                if cx.function_of(user).is_some() {
                    reach.uses.push((user, storage));
                } else if user.result_id() != 0 && is_new(user) {
                    work.push((user, storage));
                }
            }
        }
        reach.uses.sort_by_key(|(inst, _)| inst.index());
        Ok(Some(reach))
    }

    fn check_storage(&self, inst: Instruction, storage: StorageClass) -> Check {
        let Row { inputs, outputs, storage_vuid, .. } = self.row;
        let allowed = match (storage, inputs.is_empty(), outputs.is_empty()) {
            (StorageClass::Input, false, _) | (StorageClass::Output, _, false) => return Ok(()),
            _ if self.builtin == BuiltIn::WorkgroupSize => return Ok(()),
            (_, true, _) => "Output",
            (_, _, true) => "Input",
            _ => "Input or Output",
        };
        self.fail(inst, STORAGE, storage_vuid, "must be in {} storage, but is in {}", &[allowed.into(), storage.into()])
    }

    fn check_use(&self, inst: Instruction, storage: Option<StorageClass>) -> Check {
        let (cx, row) = (self.cx, &self.row);
        let (stages, allowed) = (cx.stages_reaching(inst), row.inputs | row.outputs);
        let direction = match storage {
            Some(StorageClass::Input) => Some(("input", row.inputs, row.direction_vuids[0])),
            Some(StorageClass::Output) => Some(("output", row.outputs, row.direction_vuids[1])),
            _ => None,
        };
        if let Some((what, having, number)) = direction {
            let lacking = stages.difference(Stages::all().difference(allowed)).difference(having);
            if !lacking.is_empty() {
                self.fail(inst, STORAGE, number, "cannot be an {} of the {} stage", &[what.into(), lacking.into()])?;
            }
        }
        let others = stages.difference(allowed);
        if row.layout == Layout::PerPrimitive {
            self.check_per_primitive(stages)?;
        }
        if !others.is_empty() {
            let fault = "is used in the {} stage, but exists only in {}";
            self.fail(inst, STAGE, row.stage_vuid, fault, &[others.into(), allowed.into()])?;
        }
        if row.layout == Layout::PerVertex && !stages.is_empty() {
            self.check_type(inst, !stages.intersects(Stages::VERTEX | Stages::FRAGMENT), row.type_vuid)?;
        }
        self.check_enabled(inst, stages, storage)
    }

    fn check_per_primitive(&self, stages: Stages) -> Check {
        if stages.intersects(Stages::MESH_EXT) {
            mesh::check_type(self)?;
        }
        if stages.difference(Stages::MESH_EXT).is_empty() || self.builtin == BuiltIn::CullPrimitiveEXT {
            return Ok(());
        }
        self.check_type(self.target, self.builtin != BuiltIn::PrimitiveShadingRateKHR, self.row.type_vuid)
    }

    /// The built-ins that a stage has only with a capability or an execution mode.
    fn check_enabled(&self, inst: Instruction, stages: Stages, storage: Option<StorageClass>) -> Check {
        use Capability as C;
        let cx = self.cx;
        let is_early = stages.intersects(Stages::VERTEX | Stages::TESS_EVALUATION);
        let (needed, number) = match self.builtin {
            BuiltIn::Layer if is_early => (C::ShaderLayer, 4273),
            BuiltIn::ViewportIndex if is_early => (C::ShaderViewportIndex, 4405),
            BuiltIn::PrimitiveId if stages.intersects(Stages::FRAGMENT) && storage == Some(StorageClass::Input) => {
                let has_primitives = cx.has_any(&[C::Geometry, C::Tessellation, C::MeshShadingEXT, C::MeshShadingNV]);
                let template =
                    "a fragment shader has BuiltIn PrimitiveId only with Geometry, Tessellation or mesh shading";
                require!(cx, inst, has_primitives, CAPABILITY, template, vuid("VUID-PrimitiveId-Fragment-04333"));
                return Ok(());
            }
            BuiltIn::FragDepth => {
                let keeps =
                    cx.entry_reaching(inst, |cx, entry| !cx.has_mode(entry.function, ExecutionMode::DepthReplacing));
                let template =
                    "the entry point {id} uses BuiltIn FragDepth, so it needs the execution mode DepthReplacing";
                return keeps.map_or(Ok(()), |entry| fail!(cx, inst, DEPTH, template, entry.function));
            }
            _ => return Ok(()),
        };
        if cx.has_any(&[needed, C::ShaderViewportIndexLayerEXT]) {
            return Ok(());
        }
        let fault = "needs the capability {} or ShaderViewportIndexLayerEXT in a vertex or tessellation shader";
        self.fail(inst, CAPABILITY, number, fault, &[needed.into()])
    }
}
