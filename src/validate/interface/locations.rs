//! Vulkan's locations: every input and output between stages has some, and no two share a component.

use rustc_hash::FxHashMap;

use crate::grammar::{Decoration as D, ExecutionModel as Model, StorageClass as S};
use crate::validate::prelude::*;

rules! {
    MISSING = "location.missing" ["Location-04916"], "An input or output that is no built-in has a Location.";
    STRUCT_MISSING = "location.struct-missing" ["Location-04917"],
        "A struct that is no block has a Location on its variable.";
    MEMBER = "location.member" ["Location-04918"], "Only the members of a block with no Location of its own have one.";
    MEMBER_MISSING = "location.member-missing" ["Location-04919"], "In a block with no Location, each member has one.";
    TYPE = "location.type", "What has a location is made of numbers.";
    INDEX = "location.index", "Only a fragment shader's outputs have an Index.";
    INPUT_CLASH = "location.input-clash" ["OpEntryPoint-08721"], "No two inputs share a component of a location.";
    OUTPUT_CLASH = "location.output-clash" ["OpEntryPoint-08722"], "No two outputs share a component of a location.";
    TILE_IMAGE = "location.tile-image" ["TileImageEXT-08723"], "Each tile image has a location of its own.";
}

/// Far beyond any device. Higher locations are not compared, so a huge array costs no more than a large one.
const LOCATIONS: u64 = 4096;

/// How many locations a type takes, or the id of the part of it that cannot take any.
type Footprint = Result<u64, u32>;

#[derive(Default)]
pub struct Locations {
    by_type: Vec<Footprint>,
    blocks: FxHashMap<u32, Vec<Placement>>,
    /// For each space and location, the variable in each component.
    owners: FxHashMap<(Space, u64), [u32; 4]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Space {
    storage: StorageClass,
    is_patch: bool,
    stream: u32,
    index: u32,
}

#[derive(Clone, Copy)]
struct Placement {
    ty: u32,
    location: u32,
    component: Option<u32>,
}

impl Locations {
    pub fn check(&mut self, cx: &Context, entry: &EntryPoint) {
        if !entry.stage.intersects(Stages::VERTEX | Stages::TESSELLATION | Stages::GEOMETRY | Stages::FRAGMENT) {
            return;
        }
        self.owners = FxHashMap::with_capacity_and_hasher(entry.interface.len() * 2, Default::default());
        let mut ids = entry.interface.to_vec();
        ids.sort_unstable();
        ids.dedup();
        for inst in ids.into_iter().filter_map(|id| cx.variable(id)).filter(|&inst| !cx.touches_faulty(inst)) {
            if matches!(inst.declared_class(), S::Input | S::Output | S::TileImageEXT)
                && !cx.is_decorated(inst.result_id(), D::BuiltIn)
            {
                _ = self.variable(cx, entry, inst);
            }
        }
    }

    fn variable(&mut self, cx: &Context, entry: &EntryPoint, inst: Instruction) -> Check {
        let (id, storage) = (inst.result_id(), inst.declared_class());
        let value = |decoration| cx.decoration(id, decoration).map(Applied::value);
        let (is_patch, index) = (value(D::Patch).is_some(), value(D::Index));
        let template = "{id} has an Index, which is only for a fragment shader's outputs";
        require!(
            cx,
            inst,
            index.is_none() || (entry.model, storage) == (Model::Fragment, S::Output),
            INDEX,
            template,
            id
        );
        let stream = value(D::Stream).filter(|_| (entry.model, storage) == (Model::Geometry, S::Output)).unwrap_or(0);
        let is_per_vertex = match (entry.model, storage) {
            (Model::TessellationControl, _) | (Model::TessellationEvaluation, S::Input) => !is_patch,
            (Model::Fragment, S::Input) => value(D::PerVertexKHR).is_some(),
            (model, storage) => (model, storage) == (Model::Geometry, S::Input),
        };
        let ty = if is_per_vertex { cx.without_array(cx.data_type(inst)) } else { cx.data_type(inst) };
        let (space, is_block) =
            (Space { storage, is_patch, stream, index: u32::from(index == Some(1)) }, cx.is_decorated(ty.id, D::Block));

        if ty.is_struct() && cx.member_decoration(ty.id, D::BuiltIn).is_some() {
            return Ok(());
        }
        if let Some(location) = value(D::Location) {
            return self.claim(
                cx,
                entry,
                (id, space),
                Placement { ty: ty.id, location, component: value(D::Component) },
            );
        }
        let rule = match storage {
            S::TileImageEXT => TILE_IMAGE,
            _ if ty.is_struct() => STRUCT_MISSING,
            _ => MISSING,
        };
        require!(cx, inst, is_block, rule, "the {} variable {id} needs a Location", storage, id);
        let members = match self.blocks.remove(&ty.id) {
            Some(members) => members,
            None => self.place_members(cx, ty, id),
        };
        let result = members.iter().try_for_each(|&placement| self.claim(cx, entry, (id, space), placement));
        self.blocks.insert(ty.id, members);
        result
    }

    /// The members of a block that can clash with anything; none, if the block is at fault.
    fn place_members(&mut self, cx: &Context, block: &Type, variable: u32) -> Vec<Placement> {
        let place = |(member, &ty): (u32, &u32)| {
            let value = |decoration| cx.decoration_at(block.id, Some(member), decoration).map(Applied::value);
            let Some(location) = value(D::Location) else {
                let template = "member {} of {id} needs a Location, since {def} has none";
                bail!(cx, cx.def(block.id).ok_or(Stop)?, MEMBER_MISSING, template, member, block, variable);
            };
            self.footprint(cx, cx.ty(ty))?;
            Ok(Placement { ty, location, component: value(D::Component) })
        };
        let mut members = (0..).zip(block.args).map(place).collect::<Check<Vec<_>>>().unwrap_or_default();
        members.retain(|member| u64::from(member.location) < LOCATIONS);
        members
    }

    fn claim(&mut self, cx: &Context, entry: &EntryPoint, (id, space): (u32, Space), at: Placement) -> Check {
        let ty = cx.ty(at.ty);
        let inner = cx.ty(ty.innermost);
        let count = if space.storage == S::TileImageEXT { ty.count.max(1).into() } else { self.footprint(cx, ty)? };
        // A scalar or a vector leaves the rest of its last location free, as does each element of an array of them.
        let is_packed = inner.is_scalar() || inner.is_vector();
        let taken = if is_packed { u64::from(inner.count) * if inner.width == 64 { 2 } else { 1 } } else { 4 };
        let start = if is_packed { at.component.unwrap_or(0).into() } else { 0 };
        let (rule, blamed) = match space.storage {
            S::Input => (INPUT_CLASH, entry.inst),
            S::Output => (OUTPUT_CLASH, entry.inst),
            _ => (TILE_IMAGE, cx.def(id).unwrap_or(entry.inst)),
        };
        for (step, location) in (0..count).zip(at.location.into()..LOCATIONS) {
            let end = (start + taken).saturating_sub(step % taken.div_ceil(4).max(1) * 4).min(4);
            let owners = self.owners.entry((space, location)).or_default();
            for component in start..end {
                let other = std::mem::replace(&mut owners[component as usize], id);
                let template = "{def} and {def} both take component {} of {} location {}";
                require!(cx, blamed, other == 0, rule, template, other, id, component, space.storage, location);
            }
        }
        Ok(())
    }

    fn footprint(&mut self, cx: &Context, ty: &Type) -> Check<u64> {
        if self.by_type.is_empty() {
            self.by_type.push(Err(0));
            for ty in cx.types() {
                self.by_type.push(self.measure(cx, ty));
            }
        }
        self.by_type[cx.type_slot(ty.id)].or_else(|id| {
            let inst = cx.def(id).ok_or(Stop)?;
            if let Some(location) = cx.member_decoration(id, D::Location) {
                let template =
                    "the members of {id} follow from the Location of what holds it, so they cannot have their own";
                bail!(cx, inst, MEMBER, template, id, related(cx.at(location.index()), "the decoration"));
            }
            bail!(cx, inst, TYPE, "{type} is not made of numbers, so it cannot have a location", id)
        })
    }

    fn measure(&self, cx: &Context, ty: &Type) -> Footprint {
        let of = |id| self.by_type.get(cx.type_slot(id)).copied().unwrap_or(Ok(1));
        match ty.op {
            Op::TypeInt | Op::TypeFloat => Ok(1),
            Op::TypePointer if ty.storage == S::PhysicalStorageBuffer => Ok(1),
            _ if ty.is_vector() => Ok(if ty.width == 64 && ty.count > 2 { 2 } else { 1 }),
            Op::TypeMatrix | Op::TypeArray => Ok(of(ty.element)?.saturating_mul(ty.count.max(1).into())),
            Op::TypeStruct if cx.member_decoration(ty.id, D::Location).is_none() => {
                ty.args.iter().try_fold(0, |sum: u64, &member| Ok(sum.saturating_add(of(member)?)))
            }
            _ => Err(ty.id),
        }
    }
}
