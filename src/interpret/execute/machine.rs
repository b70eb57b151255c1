//! A whole dispatch: starts invocations, gives them their inputs, takes turns among them and collects their outputs.
//!
//! Workgroups run one after another, and an invocation runs until it ends or must wait, so a run is deterministic
//! even where a device's would not be.

use smallvec::SmallVec;

use super::collective;
use super::invocation::{Invocation, State};
use super::world::{Fault, FaultKind, World};
use crate::diagnostic::Error;
use crate::eval::Lane;
use crate::grammar::BuiltIn;
use crate::interpret::decode::{Globals, Leaf};
use crate::interpret::interface::Interface;
use crate::interpret::memory::{Object, Owner};
use crate::interpret::out_of_memory;
use crate::interpret::program::{Collective, Company, Key, Link, Port, Program, SUBGROUP_SIZE, Space, Step};
use crate::interpret::random::Random;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Dispatch {
    pub groups: [u32; 3],
    /// For a vertex or fragment shader, the invocations are one group.
    pub group_size: [u32; 3],
}

impl Dispatch {
    pub fn group_invocations(self) -> u64 {
        volume(self.group_size)
    }

    pub fn invocations(self) -> u64 {
        volume(self.groups).saturating_mul(self.group_invocations())
    }
}

fn volume(size: [u32; 3]) -> u64 {
    size.into_iter().fold(1, |volume, length| volume.saturating_mul(length.into()))
}

fn coordinates(index: u64, size: [u32; 3]) -> [u64; 3] {
    let [x, y, _] = size.map(u64::from);
    [index % x, index / x % y, index / x / y]
}

/// A built-in input that follows from an invocation's place in the dispatch.
fn computed(built_in: BuiltIn, dispatch: Dispatch, group: u64, local: u64) -> Option<[u64; 3]> {
    let (size, groups) = (dispatch.group_size.map(u64::from), dispatch.groups.map(u64::from));
    let (local_id, group_id) = (coordinates(local, dispatch.group_size), coordinates(group, dispatch.groups));
    let global_id = [0, 1, 2].map(|axis| group_id[axis] * size[axis] + local_id[axis]);
    let global_size = [0, 1, 2].map(|axis| groups[axis] * size[axis]);
    let width = SUBGROUP_SIZE as u64;
    let (own_bit, all_bits) = (1 << (local % width), (1 << width) - 1);
    let number = match built_in {
        BuiltIn::LocalInvocationId => return Some(local_id),
        BuiltIn::WorkgroupId => return Some(group_id),
        BuiltIn::GlobalInvocationId => return Some(global_id),
        BuiltIn::WorkgroupSize | BuiltIn::EnqueuedWorkgroupSize => return Some(size),
        BuiltIn::NumWorkgroups => return Some(groups),
        BuiltIn::GlobalSize => return Some(global_size),
        BuiltIn::GlobalOffset | BuiltIn::HelperInvocation => 0,
        BuiltIn::WorkDim => 3,
        BuiltIn::LocalInvocationIndex => local,
        BuiltIn::GlobalLinearId => {
            (0..3).rev().fold(0u64, |id, axis| id.wrapping_mul(global_size[axis]).wrapping_add(global_id[axis]))
        }
        BuiltIn::SubgroupSize | BuiltIn::SubgroupMaxSize => width,
        BuiltIn::NumSubgroups | BuiltIn::NumEnqueuedSubgroups => dispatch.group_invocations().div_ceil(width),
        BuiltIn::SubgroupId => local / width,
        BuiltIn::SubgroupLocalInvocationId => local % width,
        BuiltIn::SubgroupEqMask => own_bit,
        BuiltIn::SubgroupLtMask => own_bit - 1,
        BuiltIn::SubgroupLeMask => 2 * own_bit - 1,
        BuiltIn::SubgroupGeMask => all_bits & !(own_bit - 1),
        BuiltIn::SubgroupGtMask => all_bits & !(2 * own_bit - 1),
        _ => return None,
    };
    Some([number, 0, 0])
}

/// Whether the machine supplies this input itself.
pub fn is_computed(key: &Key) -> bool {
    let single = Dispatch { groups: [1; 3], group_size: [1; 3] };
    matches!(key, Key::BuiltInInput(built_in) if computed(*built_in, single, 0, 0).is_some())
}

pub struct Outcome {
    pub objects: Vec<Object>,
    pub steps: u64,
    /// What ended the run early.
    pub fault: Option<Fault>,
    pub stray_read: Option<Fault>,
}

/// A port, joined to its objects.
struct Binding<'p> {
    port: &'p Port,
    /// The first object, and how many there are.
    objects: Option<(usize, usize)>,
    leaves: Vec<Leaf>,
}

pub struct Machine<'p> {
    pub program: &'p Program,
    /// For each block, whether the latest run reached it.
    pub reached: Vec<bool>,
    globals: &'p Globals<'p>,
    dispatch: Dispatch,
    bindings: Vec<Binding<'p>>,
    /// As many as must be under way at once.
    invocations: Vec<Invocation>,
}

impl<'p> Machine<'p> {
    pub fn new(
        globals: &'p Globals<'p>,
        program: &'p Program,
        interface: &Interface<'_>,
        max_bytes: u64,
    ) -> Result<Self, Error> {
        let at_once = match program.company {
            Company::Alone => 1,
            Company::Subgroup => interface.dispatch.group_invocations().min(SUBGROUP_SIZE as u64),
            Company::Workgroup => interface.dispatch.group_invocations(),
        };
        let each = (program.registers.len() * size_of::<Lane>()
            + 2 * program.invocation_bytes
            + size_of::<Invocation>()) as u64;
        if each.saturating_mul(at_once) > max_bytes {
            return Err(out_of_memory());
        }
        let bind = |port: &'p Port| Binding {
            port,
            objects: interface.find(&port.key).map(|resource| (resource.objects.start, resource.objects.len())),
            leaves: if matches!(port.link, Link::Address(_)) { Vec::new() } else { globals.types.leaves(port.ty, 0) },
        };
        Ok(Self {
            program,
            reached: vec![false; program.blocks.len()],
            globals,
            dispatch: interface.dispatch,
            bindings: program.ports.iter().filter(|port| port.used || port.key == Key::Discarded).map(bind).collect(),
            invocations: (0..at_once).map(|_| Invocation::new(program)).collect(),
        })
    }

    /// With a `shaker`, float operations use their latitude.
    pub fn run(&mut self, inputs: &[Object], max_steps: u64, shaker: Option<Random>) -> Outcome {
        let (mut objects, mut reached) = (inputs.to_vec(), std::mem::take(&mut self.reached));
        reached.fill(false);
        let mut world = World {
            program: self.program,
            addresses: self.globals.types.addresses,
            objects: &mut objects,
            workgroup: Default::default(),
            module: self.globals.initial[Space::Module as usize].clone(),
            reached: &mut reached,
            steps_left: max_steps,
            shaker,
            stray_read: None,
        };
        let fault = (0..volume(self.dispatch.groups)).try_for_each(|group| self.run_group(&mut world, group)).err();
        let (steps, stray_read) = (max_steps - world.steps_left, world.stray_read);
        self.reached = reached;
        Outcome { objects, steps, fault, stray_read }
    }

    fn run_group(&mut self, world: &mut World<'_>, group: u64) -> Result<(), Fault> {
        let shared = &self.globals.initial[Space::Workgroup as usize];
        world.workgroup.reset_to(shared, shared.len());
        world.spend(shared.len() as u64 / 1024).map_err(|kind| world.fault(kind, 0))?;
        let total = self.dispatch.group_invocations();
        for first in (0..total).step_by(self.invocations.len()) {
            let count = (total - first).min(self.invocations.len() as u64) as usize;
            for at in 0..count {
                self.start(at, world, group, first + at as u64)?;
            }
            take_turns(&mut self.invocations[..count], world)?;
            for at in 0..count {
                self.finish(at, world, first as usize + at);
            }
        }
        Ok(())
    }

    fn start(&mut self, at: usize, world: &mut World<'_>, group: u64, local: u64) -> Result<(), Fault> {
        let invocation = &mut self.invocations[at];
        world.spend(self.program.invocation_bytes as u64 / 1024).map_err(|kind| world.fault(kind, 0))?;
        invocation.locals.reset_to(&self.globals.initial[Space::Invocation as usize], self.program.invocation_bytes);
        for Binding { port, objects, leaves } in self.bindings.iter().filter(|binding| !binding.port.key.is_output()) {
            if let (Link::Address(slot), Some((first, _))) = (port.link, objects) {
                invocation
                    .set(slot, world.addresses.address(Owner::Object(world.objects[*first].alias.unwrap_or(*first))));
                continue;
            }
            let place = if let Key::BuiltInInput(built_in) = port.key {
                computed(built_in, self.dispatch, group, local)
            } else {
                None
            };
            let object = objects.map(|(first, count)| &world.objects[first + local as usize % count]);
            for (index, leaf) in leaves.iter().enumerate() {
                let lane = match place {
                    Some(place) => Some(place.get(index).unwrap_or(&0) & leaf.scalar.mask()),
                    None => object.and_then(|object| object.bytes.read(leaf.offset, leaf.scalar)),
                };
                match port.link {
                    Link::Local(start) => invocation.locals.write(start + leaf.offset, leaf.scalar, lane),
                    Link::Value(slot) => invocation.set(slot + index as u32, lane),
                    _ => {}
                }
            }
        }
        invocation.restart(world)
    }

    fn finish(&self, at: usize, world: &mut World<'_>, local: usize) {
        let invocation = &self.invocations[at];
        for Binding { port, objects, leaves } in self.bindings.iter().filter(|binding| binding.port.key.is_output()) {
            let Some((first, count)) = objects else { continue };
            let object = &mut world.objects[first + local % count];
            object.written = true;
            for (index, leaf) in leaves.iter().enumerate() {
                let lane = match port.link {
                    Link::None => Some(invocation.discarded.into()),
                    _ if invocation.discarded => None,
                    Link::Local(start) => invocation.locals.read(start + leaf.offset, leaf.scalar),
                    _ => invocation.get(invocation.returned + index as u32),
                };
                object.bytes.write(leaf.offset, leaf.scalar, lane);
            }
        }
    }
}

fn awaited<'p>(invocation: &Invocation, program: &'p Program, company: Company) -> Option<&'p Collective> {
    match program.steps.get(invocation.next.checked_sub(1)?)? {
        Step::Together(step) if invocation.state == State::Waiting && step.company == company => Some(step),
        _ => None,
    }
}

fn resume(step: &Collective, group: &mut [Invocation], active: &[usize]) {
    collective::execute(step, group, active);
    for &member in active {
        group[member].state = State::Ready;
    }
}

fn take_turns(group: &mut [Invocation], world: &mut World<'_>) -> Result<(), Fault> {
    loop {
        for subgroup in group.chunks_mut(SUBGROUP_SIZE) {
            run_subgroup(subgroup, world)?;
        }
        let waiting: SmallVec<[usize; 8]> = (0..group.len()).filter(|&at| group[at].state == State::Waiting).collect();
        let Some(step) = waiting.first().and_then(|&at| awaited(&group[at], world.program, Company::Workgroup)) else {
            return Ok(());
        };
        let next = group[waiting[0]].next;
        if waiting.iter().any(|&at| group[at].next != next) {
            return Err(world.fault(FaultKind::DivergentBarrier, next - 1));
        }
        let work = step.to.shape.lanes() * waiting.len() * waiting.len() / 8;
        world.spend(work as u64).map_err(|kind| world.fault(kind, next - 1))?;
        resume(step, group, &waiting);
    }
}

/// Runs until each member has finished or waits for the workgroup. Those furthest behind go first, so that all
/// that will reach an instruction execute it together.
fn run_subgroup(subgroup: &mut [Invocation], world: &mut World<'_>) -> Result<(), Fault> {
    let program = world.program;
    loop {
        let (mut hindmost, mut active) = (None, SmallVec::<[usize; 8]>::new());
        for (at, invocation) in subgroup.iter_mut().enumerate() {
            if invocation.state == State::Ready {
                invocation.run(world)?;
            }
            let Some(step) = awaited(invocation, program, Company::Subgroup) else { continue };
            let position = invocation.position(program);
            match &hindmost {
                Some((least, _)) if *least < position => continue,
                Some((least, _)) if *least == position => {}
                _ => (hindmost, active) = (Some((position, step)), SmallVec::new()),
            }
            active.push(at);
        }
        let Some((_, step)) = hindmost else { return Ok(()) };
        resume(step, subgroup, &active);
    }
}
