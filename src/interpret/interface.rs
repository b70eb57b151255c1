//! The inputs and outputs of an entry point, as numbered objects.

use std::ops::Range;

use super::decode::{Entry, Globals, ImageType, Kind, Leaf, TypeId, Types};
use super::execute::{Dispatch, is_computed};
use super::memory::Owner;
use super::program::{Company, Key, Link, Port, Program, SUBGROUP_SIZE, Stage};
use super::{Settings, bad_input, cannot_execute, out_of_memory};
use crate::diagnostic::{Diagnostic, Error};
use crate::eval::Scalar;
use crate::grammar::{BuiltIn, Dim};

/// An input or an output: one object, or one for each invocation or each descriptor of an array.
pub struct Resource {
    pub key: Key,
    /// Unique within the interface.
    pub name: String,
    /// Of one object's bytes.
    pub ty: TypeId,
    pub objects: Range<usize>,
    pub sharing: Sharing,
    /// The size and the leaves of a generated object. A sampler or a sampled image has none.
    pub size: usize,
    pub leaves: Vec<Leaf>,
    pub image: Option<ImageType>,
    pub extent: [u32; 3],
    /// It differs smoothly over a quad.
    pub is_interpolated: bool,
    pub alias_group: Option<u32>,
}

/// Who has an object to itself.
#[derive(Clone, Copy)]
pub enum Sharing {
    Dispatch,
    Workgroup,
    Invocation,
}

impl Sharing {
    fn of(port: &Port, stage: Stage) -> Self {
        let is_payload = port.key == Key::Payload;
        match stage {
            _ if stage.shares_outputs() && (port.key.is_output() || is_payload) => Self::Workgroup,
            Stage::Compute | Stage::Mesh | Stage::Control => Self::Dispatch,
            _ if is_payload || port.key.is_output() || matches!(port.link, Link::Local(_) | Link::Value(_)) => {
                Self::Invocation
            }
            _ => Self::Dispatch,
        }
    }
}

pub struct Interface<'t> {
    pub types: &'t Types,
    pub dispatch: Dispatch,
    pub resources: Vec<Resource>,
    length: Option<u32>,
    /// Each pointer type that occurs within objects, and the address that such pointers are given.
    addresses: Vec<(TypeId, u64)>,
    integer_pointer: Option<TypeId>,
}

/// With `spread`, a program that can tell workgroups apart gets several unless the settings say otherwise.
pub fn dispatch(
    globals: &Globals<'_>,
    entry: &Entry,
    program: &Program,
    settings: &Settings,
    spread: bool,
) -> Result<Dispatch, Error> {
    let uses = |built_in| program.ports.iter().any(|port| port.used && port.key == Key::BuiltInInput(built_in));
    let knows_group = spread && (uses(BuiltIn::GlobalInvocationId) || uses(BuiltIn::WorkgroupId));
    let (is_compute, fixed) = (program.stage.has_workgroups(), globals.workgroup_size(entry));
    let group_size = match (fixed, settings.local_size) {
        (Some(fixed), Some(given)) if fixed != given => {
            return Err(Error::usage(format!("the module fixes the size of a workgroup at {fixed:?}")));
        }
        (Some(size), _) | (_, Some(size)) => size,
        _ if is_compute && (knows_group || spread && uses(BuiltIn::LocalInvocationId)) => [4, 2, 1],
        _ if program.compares_invocations => [SUBGROUP_SIZE as u32, 1, 1],
        _ if program.stage == Stage::Fragment => [4, 1, 1],
        _ if program.stage == Stage::Control => [3, 1, 1],
        _ if !is_compute && program.company != Company::Alone => [SUBGROUP_SIZE as u32, 1, 1],
        _ => [1; 3],
    };
    let single = Dispatch { groups: [1; 3], group_size };
    let groups = match (settings.groups, single.invocations()) {
        (_, 0) => return Err(bad_input("a workgroup has no invocations".into())),
        (Some(_), _) if !is_compute => {
            return Err(Error::usage("only a kernel, or a compute, task or mesh shader, has workgroups"));
        }
        (Some(groups), _) => groups,
        (None, ..=16) if is_compute && knows_group && group_size[1] > 1 => [2, 2, 1],
        (None, ..=128) if is_compute && knows_group => [2, 1, 1],
        (None, _) => [1; 3],
    };
    let dispatch = Dispatch { groups, group_size };
    if dispatch.invocations() > settings.max_steps {
        let message = "the dispatch has more invocations than the step budget has steps, which --max-steps raises";
        return Err(cannot_execute(Diagnostic::error("run.budget", message)));
    }
    Ok(dispatch)
}

impl<'t> Interface<'t> {
    /// The interface of those of the program's ports that are `wanted`.
    pub fn new(
        types: &'t Types,
        program: &Program,
        stage: Option<Stage>,
        dispatch: Dispatch,
        settings: &Settings,
        wanted: &dyn Fn(&Port) -> bool,
    ) -> Result<Self, Error> {
        let (integer_pointer, length, mut room) = (program.integer_pointer, settings.length, settings.max_bytes);
        let mut interface =
            Self { types, dispatch, length, resources: Vec::new(), addresses: Vec::new(), integer_pointer };
        let ports = program.ports.iter().filter(|port| wanted(port) && !is_computed(&port.key));
        for port in ports.clone() {
            if interface.find(&port.key).is_none() {
                // Several variables may view one buffer; the fullest view stands for them all.
                let views = ports.clone().filter(|other| other.key == port.key);
                let fullest = views
                    .rev()
                    .max_by_key(|view| (types[view.ty].tail_stride != 0, types[view.ty].size, view.descriptors));
                interface.add(fullest.unwrap_or(port), stage, &mut room)?;
            }
        }
        let mut next = 0;
        while let Some(resource) = interface.resources.get(next) {
            let mut pointers: Vec<TypeId> =
                resource.leaves.iter().filter_map(|leaf| interface.pointer_type(leaf)).collect();
            pointers.dedup();
            for pointer in pointers {
                interface.add_pointee(pointer, stage, &mut room)?;
            }
            next += 1;
        }
        Ok(interface)
    }

    fn add(&mut self, port: &Port, stage: Option<Stage>, room: &mut u64) -> Result<(), Error> {
        if self.types[port.ty].overlaps {
            let name = port.name.clone().unwrap_or_else(|| port.key.to_string());
            let message = format!("cannot make values for `{name}`, whose layout puts parts on top of each other");
            return Err(cannot_execute(Diagnostic::error("run.unsupported", message)));
        }
        self.add_within(port, stage, room).ok_or_else(out_of_memory)
    }

    fn add_within(&mut self, port: &Port, stage: Option<Stage>, room: &mut u64) -> Option<()> {
        let (types, is_compute) = (self.types, stage.is_some_and(Stage::has_workgroups));
        let image = types.image_type(port.ty);
        let extent = image.map_or([0; 3], default_extent);
        let ty = image.map_or(port.ty, |image| image.texels);
        let length = match image {
            Some(image) if image.writable => extent.iter().product::<u32>().into(),
            Some(_) => 0,
            None if self.length.is_some() => self.length?.into(),
            // Compilers type a pointer as one to bytes when they know no better.
            None if types[ty].tail_stride == 1 => self.array_length(is_compute).saturating_mul(16),
            None => self.array_length(is_compute),
        };
        let sharing = Sharing::of(port, stage.unwrap_or_default());
        let count = match sharing {
            Sharing::Dispatch => port.descriptors.into(),
            Sharing::Workgroup => self.dispatch.invocations() / self.dispatch.group_invocations(),
            Sharing::Invocation => self.dispatch.group_invocations(),
        };
        let has_bytes = !types.is_handle(ty);
        let size = if has_bytes { types[ty].tail_stride.checked_mul(length)?.checked_add(types[ty].size)? } else { 0 };
        // Each run has its own copy, a byte has another that says whether it is defined, and leaves are listed.
        *room = room.checked_sub(
            size.checked_mul(count.checked_add(1)?)?.checked_mul(4)?.checked_add(count.checked_mul(256)?)?,
        )?;

        let first = self.resources.last().map_or(0, |last| last.objects.end);
        let objects = first..first + count as usize;
        types.addresses.address(Owner::Object(objects.end))?;
        let is_free = |name: &String| self.resources.iter().all(|other| other.name != *name);
        self.resources.push(Resource {
            key: port.key.clone(),
            name: port.name.clone().filter(is_free).unwrap_or_else(|| port.key.to_string()),
            ty,
            objects,
            sharing,
            size: size as usize,
            leaves: if has_bytes { types.leaves(ty, length as usize) } else { Vec::new() },
            image,
            extent,
            is_interpolated: stage == Some(Stage::Fragment) && port.key.is_stage_input() && !port.flat,
            alias_group: port.alias_group,
        });
        Some(())
    }

    /// How many elements a generated runtime array has.
    fn array_length(&self, is_compute: bool) -> u64 {
        if is_compute { self.dispatch.invocations().saturating_mul(2).max(256) } else { 64 }
    }

    fn add_pointee(&mut self, pointer: TypeId, stage: Option<Stage>, room: &mut u64) -> Result<(), Error> {
        if self.addresses.iter().all(|(known, _)| *known != pointer) {
            let Some(buffer) = self.types.pointer(pointer).and_then(|it| it.buffer) else { return Ok(()) };
            let key = Key::Pointee(self.addresses.len() as u32);
            let object = self.resources.last().map_or(0, |last| last.objects.end);
            self.add(&Port::new(key, None, buffer, Link::None), stage, room)?;
            let address = self.types.addresses.address(Owner::Object(object)).ok_or_else(out_of_memory)?;
            self.addresses.push((pointer, address));
        }
        Ok(())
    }

    /// A 64-bit integer counts as a pointer in a shader that makes pointers from integers.
    fn pointer_type(&self, leaf: &Leaf) -> Option<TypeId> {
        match self.types[leaf.ty].kind {
            Kind::Pointer(_) => Some(leaf.ty),
            _ => self.integer_pointer.filter(|_| leaf.scalar == Scalar::I64),
        }
    }

    /// What a leaf holds, if it is a pointer.
    pub fn address_for(&self, leaf: &Leaf) -> Option<u64> {
        if self.addresses.is_empty() {
            return None;
        }
        let pointer = self.pointer_type(leaf)?;
        self.addresses.iter().find(|(known, _)| *known == pointer).map(|(_, address)| *address)
    }

    /// Whether this part of an input may take any value, as a pointer may not.
    pub fn is_number(&self, object: usize, offset: usize) -> bool {
        let is_address = |leaf: &Leaf| leaf.offset / 8 == offset / 8 && self.address_for(leaf).is_some();
        self.addresses.is_empty() || self.owner(object).is_some_and(|it| !it.leaves.iter().any(is_address))
    }

    /// The objects that change with this one. A quad's inputs stay those of one triangle.
    pub fn alike(&self, object: usize) -> Range<usize> {
        match self.owner(object).filter(|resource| resource.key.is_stage_input()) {
            Some(Resource { objects, .. }) => {
                let quad = object - (object - objects.start) % 4;
                quad..objects.end.min(quad + 4)
            }
            None => object..object + 1,
        }
    }

    pub fn owner(&self, object: usize) -> Option<&Resource> {
        self.resources.iter().find(|resource| resource.objects.contains(&object))
    }

    pub fn find(&self, key: &Key) -> Option<&Resource> {
        self.resources.iter().find(|resource| resource.key == *key)
    }
}

impl Resource {
    /// The name of one of its objects.
    pub fn object_name(&self, object: usize) -> String {
        if self.objects.len() == 1 {
            self.name.clone()
        } else {
            format!("{}@{}", self.name, object - self.objects.start)
        }
    }
}

/// No two sides are equal, so that swapping them shows.
fn default_extent(image: ImageType) -> [u32; 3] {
    let layers = if image.arrayed { 3 } else { 1 };
    match image.dim {
        Dim::_1D | Dim::Buffer => [64, layers, 1],
        Dim::_3D => [8, 6, 4],
        Dim::Cube => [8, 8, 6 * layers],
        _ => [16, 12, layers],
    }
}
