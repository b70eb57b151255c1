//! A stage's inputs or outputs that have locations, taken apart into scalars and vectors.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Stage;
use super::accesses::{self, Uses};
use crate::grammar::{Decoration as D, ExecutionModel as Model, Op, StorageClass};
use crate::interface::annotated::Annotated;
use crate::ir::{Flags, Id, Module, StructPart};

/// Far more leaves and composites than the locations of any device can hold.
const MAX_PARTS: usize = 1024;

/// The decorations that say how a value crosses. A leaf has those of all that it is inside.
const QUALIFIERS: [D; 8] = [
    D::Flat,
    D::NoPerspective,
    D::Centroid,
    D::Sample,
    D::Patch,
    D::PerPrimitiveEXT,
    D::PerVertexKHR,
    D::RelaxedPrecision,
];
/// With any other decoration, such as `Invariant` or one of transform feedback, a variable stays as it is.
const HARMLESS: [D; 5] = [D::Location, D::Component, D::Block, D::UserSemantic, D::UserTypeGOOGLE];

/// Indices into a variable, after the one that chooses a vertex.
pub type Path = SmallVec<[u32; 4]>;
/// A bit for each lane.
pub type Lanes = u8;

/// A bit for each of [`QUALIFIERS`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers(u8);

impl Qualifiers {
    pub fn iter(self) -> impl Iterator<Item = D> {
        (0..).zip(QUALIFIERS).filter(move |(bit, _)| self.0 >> bit & 1 == 1).map(|(_, kind)| kind)
    }

    pub fn has(self, kind: D) -> bool {
        self.iter().any(|own| own == kind)
    }

    fn with(self, annotated: &Annotated) -> Self {
        Self((0..).zip(QUALIFIERS).fold(self.0, |bits, (bit, kind)| bits | u8::from(annotated.has(kind)) << bit))
    }
}

/// What a leaf is matched by. Per-patch variables have locations of their own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot {
    pub is_patch: bool,
    pub location: u32,
    pub component: u32,
}

#[derive(Clone)]
pub struct Leaf {
    /// As the source would name it, or empty.
    pub name: String,
    pub path: Path,
    pub ty: Id,
    pub scalar_type: Id,
    pub width: u32,
    pub slot: Slot,
    pub qualifiers: Qualifiers,
    /// What this stage's own code reads.
    pub read: Lanes,
}

impl Leaf {
    pub fn all_lanes(&self) -> Lanes {
        (1 << self.width) - 1
    }

    /// The lanes that are inside what `path` leads to.
    pub fn lanes_at(&self, path: &[u32]) -> Lanes {
        match path.get(self.path.len()) {
            _ if !self.path.iter().zip(path).all(|(own, other)| own == other) => 0,
            Some(&lane) => lane_bit(lane),
            None => self.all_lanes(),
        }
    }
}

pub fn lane_bit(lane: u32) -> Lanes {
    Lanes::checked_shl(1, lane).unwrap_or(0)
}

/// The lanes whose bits are set.
pub fn each_lane(lanes: Lanes) -> impl Iterator<Item = u32> {
    (0..Lanes::BITS).filter(move |lane| lanes >> lane & 1 == 1)
}

/// A variable.
pub struct Port {
    pub variable: Id,
    /// The array type whose index chooses a vertex or a primitive, if the stage has one.
    pub vertices: Option<Id>,
    pub leaves: Vec<Leaf>,
    /// It must keep its declaration and all its accesses.
    pub is_fixed: bool,
    pub uses: Uses,
}

impl Port {
    pub fn is_read(&self) -> bool {
        self.leaves.iter().any(|leaf| leaf.read != 0)
    }

    /// Whether each access is to known lanes, and can be written in another way.
    pub fn is_divisible(&self, m: &Module) -> bool {
        let has_initializer = m.operand_count(self.variable) > 1;
        !self.is_fixed
            && !has_initializer
            && m.is_plain_data(m.pointee(self.variable))
            && self.uses.accesses.iter().all(|access| access.is_exact)
    }
}

pub struct Ports {
    pub list: Vec<Port>,
    /// The index of the port and of the leaf.
    by_slot: FxHashMap<Slot, (usize, usize)>,
}

impl Ports {
    /// The error is the name of a variable whose locations are not known.
    pub fn new(stage: &Stage, class: StorageClass) -> Result<Self, String> {
        let m = &stage.module;
        let mut variables: Vec<Id> = m.args(stage.entry).skip(1).filter(|&id| crosses(m, id, class)).collect();
        variables.sort_unstable();
        variables.dedup();
        let mut ports = Self { list: Vec::new(), by_slot: FxHashMap::default() };
        for variable in variables {
            ports.add(stage, variable).ok_or_else(|| m.name(variable).unwrap_or_default())?;
        }
        accesses::find(m, &mut ports.list);
        Ok(ports)
    }

    pub fn at(&self, slot: Slot) -> Option<(&Port, &Leaf)> {
        self.by_slot.get(&slot).map(|&(port, leaf)| (&self.list[port], &self.list[port].leaves[leaf]))
    }

    pub fn leaves(&self) -> impl Iterator<Item = &Leaf> {
        self.list.iter().flat_map(|port| &port.leaves)
    }

    fn add(&mut self, stage: &Stage, variable: Id) -> Option<()> {
        let m = &stage.module;
        if has_anywhere(m, variable, D::BuiltIn) || has_anywhere(m, variable, D::PerTaskNV) {
            return Some(());
        }
        let vertices =
            Some(m.pointee(variable)).filter(|&ty| m.op(ty) == Op::TypeArray && is_per_vertex(stage, variable));
        let port = take_apart(m, variable, vertices)?;
        for (index, leaf) in port.leaves.iter().enumerate() {
            if self.by_slot.insert(leaf.slot, (self.list.len(), index)).is_some() {
                return None;
            }
        }
        self.list.push(port);
        Some(())
    }
}

/// A geometry shader may pass an input on as an output.
fn crosses(m: &Module, variable: Id, class: StorageClass) -> bool {
    m.storage_class(variable) == Some(class)
        || (class == StorageClass::Output && has_anywhere(m, variable, D::PassthroughNV))
}

/// On the variable, or on a member of its block.
fn has_anywhere(m: &Module, variable: Id, kind: D) -> bool {
    let block = crate::analysis::element_type(m, variable).0;
    m.is_decorated(variable, kind) || m.is_part_decorated(block, StructPart::AnyMember, kind)
}

fn is_per_vertex(stage: &Stage, variable: Id) -> bool {
    let m = &stage.module;
    match (stage.model(), m.storage_class(variable) == Some(StorageClass::Input)) {
        (Model::TessellationControl, _) | (Model::TessellationEvaluation, true) => !has_anywhere(m, variable, D::Patch),
        (Model::Geometry, true) | (Model::MeshEXT | Model::MeshNV, false) => true,
        (Model::Fragment, true) => has_anywhere(m, variable, D::PerVertexKHR),
        _ => false,
    }
}

/// A part of a variable that is yet to be taken apart.
#[derive(Clone, Default)]
struct Part {
    name: String,
    path: Path,
    ty: Id,
    component: u32,
    qualifiers: Qualifiers,
    /// Those of the variable or the member that this is.
    annotated: Annotated,
}

fn take_apart(m: &Module, variable: Id, vertices: Option<Id>) -> Option<Port> {
    let (annotated, ty) =
        (Annotated::of(m, variable), vertices.map_or(m.pointee(variable), |array| m.inner_type(array)));
    let mut is_fixed = m.has(variable, Flags::PINNED);
    let (mut leaves, mut location, mut budget) = (Vec::new(), None, MAX_PARTS);
    let mut pending = vec![Part { name: annotated.name.clone(), ty, annotated, ..Part::default() }];
    while let Some(mut part) = pending.pop() {
        // An array of views has locations by rules of its own.
        if part.annotated.has(D::PerViewNV) {
            return None;
        }
        let is_known = |kind: D| QUALIFIERS.contains(&kind) || HARMLESS.contains(&kind);
        is_fixed |= !part.annotated.kinds().all(is_known);
        location = part.annotated.value(m, D::Location).or(location);
        part.component = part.annotated.value(m, D::Component).unwrap_or(part.component);
        part.qualifiers = part.qualifiers.with(&part.annotated);
        if matches!(m.op(part.ty), Op::TypeStruct | Op::TypeArray | Op::TypeMatrix) {
            budget = budget.checked_sub(m.member_count(part.ty)? as usize)?;
            pending.extend(members(m, &part).into_iter().rev());
            continue;
        }
        // What has no shape is a device address.
        let shape = m.shape(part.ty).filter(|shape| shape.lanes <= 4);
        if shape.is_none() && !m.is_pointer_type(part.ty) {
            return None;
        }
        // Reading an input for each sample makes the whole shader run for each.
        is_fixed |=
            shape.is_none() || (part.qualifiers.has(D::Sample) && m.declared_class(variable) == StorageClass::Input);
        let (scalar_type, width) = shape.map_or((part.ty, 1), |shape| (shape.scalar_type, shape.lanes));
        let Part { name, path, ty, component, qualifiers, .. } = part;
        let slot = Slot { is_patch: qualifiers.has(D::Patch), location: location?, component };
        let takes_two = shape.is_some_and(|shape| shape.scalar.width() == 64 && shape.lanes > 2);
        location = slot.location.checked_add(1 + u32::from(takes_two));
        leaves.push(Leaf { name, path, ty, scalar_type, width, slot, qualifiers, read: 0 });
    }
    Some(Port { variable, vertices, leaves, is_fixed, uses: Uses::default() })
}

fn members(m: &Module, whole: &Part) -> Vec<Part> {
    let mut annotations = Annotated::members(m, whole.ty).into_iter();
    let member = |index: u32| {
        let annotated = annotations.next();
        let name = match &annotated {
            Some(member) if whole.name.is_empty() => member.name.clone(),
            Some(member) if !member.name.is_empty() => format!("{}.{}", whole.name, member.name),
            _ if whole.name.is_empty() => String::new(),
            _ => format!("{}[{index}]", whole.name),
        };
        let (path, ty) = (whole.path.iter().copied().chain([index]).collect(), m.member_type(whole.ty, index));
        Part { name, path, ty, annotated: annotated.unwrap_or_default(), ..*whole }
    };
    (0..m.member_count(whole.ty).unwrap_or(0)).map(member).collect()
}
