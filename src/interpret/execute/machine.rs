//! A whole dispatch: starts invocations, gives them their inputs, takes turns among them and collects their outputs.
//!
//! Workgroups run one after another, and an invocation runs until it ends or must wait, so a run is deterministic
//! even where a device's would not be.

use smallvec::SmallVec;

use super::collective;
use super::dispatch::{Dispatch, computed, volume};
use super::invocation::{Invocation, State};
use super::record::Record;
use super::shadow::Shadow;
use super::terms::{Cell, Term, Terms};
use super::watch::{History, Intrusion, View, Watcher};
use super::world::{Fault, FaultKind, World};
use crate::diagnostic::Error;
use crate::eval::Lane;
use crate::interpret::decode::{Globals, Leaf};
use crate::interpret::interface::{Interface, Resource, Sharing};
use crate::interpret::memory::{Object, Owner};
use crate::interpret::out_of_memory;
use crate::interpret::program::{
    Collective, Company, Declared, Key, Link, Port, Program, Qualifiers, SUBGROUP_SIZE, Space, Stage, Step,
};
use crate::interpret::random::Random;

pub struct Outcome {
    pub objects: Vec<Object>,
    pub steps: u64,
    /// What ended the run early.
    pub fault: Option<Fault>,
    pub stray_read: Option<Fault>,
    pub record: Record,
}

/// A port, joined to its objects.
struct Binding<'p> {
    port: &'p Port,
    /// The first object, and who has one of its own.
    objects: Option<(usize, Sharing)>,
    leaves: Vec<Leaf>,
}

impl Binding<'_> {
    fn object(&self, group: u64, local: u64) -> Option<usize> {
        self.objects.map(|(first, sharing)| match sharing {
            Sharing::Dispatch => first,
            Sharing::Workgroup => first + group as usize,
            Sharing::Invocation => first + local as usize,
        })
    }
}

/// Memory that several variables may view has only the qualifiers that they all give it.
fn view(program: &Program, resource: &Resource) -> View {
    let may_view =
        |port: &&Port| port.key == resource.key || port.alias_group.is_some() && resource.alias_group.is_some();
    let declared = match &program.ports.iter().filter(may_view).collect::<Vec<_>>()[..] {
        [] => Declared::default(),
        [port] => Declared { qualifiers: port.qualifiers, ty: Some(port.ty) },
        ports => {
            Declared { qualifiers: ports.iter().fold(Qualifiers::all(), |all, port| all & port.qualifiers), ty: None }
        }
    };
    View { declared, first: resource.objects.start }
}

pub struct Machine<'p> {
    pub program: &'p Program,
    /// For each block, whether the latest run reached it.
    pub reached: Vec<bool>,
    pub intrusion: Option<Intrusion>,
    /// The steps that an invocation may take before it ends or waits.
    pub max_turn: u64,
    globals: &'p Globals<'p>,
    /// One for each object.
    views: Vec<View>,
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
            objects: interface.find(&port.key).map(|resource| (resource.objects.start, resource.sharing)),
            leaves: if matches!(port.link, Link::Address(_)) { Vec::new() } else { globals.types.leaves(port.ty, 0) },
        };
        let views = |resource: &Resource| vec![view(program, resource); resource.objects.len()];
        Ok(Self {
            program,
            intrusion: None,
            max_turn: u64::MAX,
            views: interface.resources.iter().flat_map(views).collect(),
            reached: vec![false; program.blocks.len()],
            globals,
            dispatch: interface.dispatch,
            bindings: program.ports.iter().filter(|port| port.used || port.key == Key::Discarded).map(bind).collect(),
            invocations: (0..at_once).map(|_| Invocation::new(program)).collect(),
        })
    }

    /// With a `shaker`, float operations use their latitude.
    pub fn run(&mut self, inputs: &[Object], max_steps: u64, shaker: Option<Random>) -> Outcome {
        self.run_with(inputs, max_steps, shaker, None).0
    }

    /// Runs a program that was decoded to be followed, and gives the steps that it took too.
    pub fn follow(&mut self, inputs: &[Object], max_steps: u64) -> (Shadow<'p>, u64) {
        let terms = self.program.registers.len() + self.program.invocation_bytes;
        self.invocations.iter_mut().for_each(|invocation| invocation.terms.resize(terms, Term::FIXED));
        let sizes = inputs.iter().map(|object| object.bytes.len()).collect();
        let shadow = Shadow::new(Terms::new(self.program, self.globals.types.addresses, sizes));
        let (outcome, Some(shadow)) = self.run_with(inputs, max_steps, None, Some(Box::new(shadow))) else {
            unreachable!("a run hands its shadow back")
        };
        (*shadow, outcome.steps)
    }

    fn run_with(
        &mut self,
        inputs: &[Object],
        max_steps: u64,
        shaker: Option<Random>,
        shadow: Option<Box<Shadow<'p>>>,
    ) -> (Outcome, Option<Box<Shadow<'p>>>) {
        let (mut objects, mut reached) = (inputs.to_vec(), std::mem::take(&mut self.reached));
        reached.fill(false);
        let views = std::mem::take(&mut self.views);
        let mut world = World {
            program: self.program,
            addresses: self.globals.types.addresses,
            objects: &mut objects,
            workgroup: Default::default(),
            module: self.globals.initial[Space::Module as usize].clone(),
            outputs: Default::default(),
            watcher: Watcher::new(&self.globals.types, &views, self.intrusion),
            reached: &mut reached,
            steps_left: max_steps,
            max_turn: self.max_turn,
            shaker,
            shadow,
            stray_read: None,
        };
        let fault = (0..volume(self.dispatch.groups)).try_for_each(|group| self.run_group(&mut world, group)).err();
        let (steps, stray_read, record) = (max_steps - world.steps_left, world.stray_read, world.watcher.record);
        let shadow = world.shadow;
        (self.reached, self.views) = (reached, views);
        (Outcome { objects, steps, fault, stray_read, record }, shadow)
    }

    fn run_group(&mut self, world: &mut World<'_, '_>, group: u64) -> Result<(), Fault> {
        let shared = &self.globals.initial[Space::Workgroup as usize];
        world.workgroup.reset_to(shared, shared.len());
        world.spend(shared.len() as u64 / 1024).map_err(|kind| world.fault(kind, 0))?;
        world.watcher.instances.clear();
        let (total, stage) = (self.dispatch.group_invocations(), self.program.stage);
        if stage.shares_outputs() {
            world.outputs.clone_from(&self.globals.initial[Space::Invocation as usize]);
        }
        for first in (0..total).step_by(self.invocations.len()) {
            let count = (total - first).min(self.invocations.len() as u64) as usize;
            for at in 0..count {
                self.start(at, world, group, first + at as u64)?;
            }
            take_turns(&mut self.invocations[..count], world)?;
            // A geometry shader's outputs count only when it emits them.
            if !stage.shares_outputs() && stage != Stage::Geometry {
                (0..count).for_each(|at| self.finish(at, world, group, first + at as u64));
            }
        }
        if stage.shares_outputs() {
            self.finish(0, world, group, 0);
        }
        Ok(())
    }

    fn start(&mut self, at: usize, world: &mut World<'_, '_>, group: u64, local: u64) -> Result<(), Fault> {
        let invocation = &mut self.invocations[at];
        world.spend(self.program.invocation_bytes as u64 / 1024).map_err(|kind| world.fault(kind, 0))?;
        invocation.locals.reset_to(&self.globals.initial[Space::Invocation as usize], self.program.invocation_bytes);
        invocation.history = History::new((group * self.dispatch.group_invocations() + local) as usize, local as usize);
        for binding in self.bindings.iter().filter(|binding| !binding.port.key.is_output()) {
            let (Binding { port, leaves, .. }, object) = (binding, binding.object(group, local));
            if let (Link::Address(slot), Some(object)) = (port.link, object) {
                invocation
                    .set(slot, world.addresses.address(Owner::Object(world.objects[object].alias.unwrap_or(object))));
                continue;
            }
            let place = if let Key::BuiltInInput(built_in) = port.key {
                computed(built_in, self.dispatch, group, local)
            } else {
                None
            };
            for (index, leaf) in leaves.iter().enumerate() {
                let lane = match place {
                    Some(place) => Some(place.get(index).unwrap_or(&0) & leaf.scalar.mask()),
                    None => object.and_then(|object| world.objects[object].bytes.read(leaf.offset, leaf.scalar)),
                };
                if let (Some(shadow), Some(object)) = (&mut world.shadow, object) {
                    let cell = Cell { object: object as u32, offset: leaf.offset as u32, scalar: leaf.scalar };
                    invocation.follow_input(port.link, index, cell, lane, shadow);
                }
                match port.link {
                    Link::Local(start) => invocation.locals.write(start + leaf.offset, leaf.scalar, lane),
                    Link::Value(slot) => invocation.set(slot + index as u32, lane),
                    _ => {}
                }
            }
        }
        invocation.restart(world)
    }

    fn finish(&self, at: usize, world: &mut World<'_, '_>, group: u64, local: u64) {
        let invocation = &self.invocations[at];
        let memory = if self.program.stage.shares_outputs() { &world.outputs } else { &invocation.locals };
        for binding in self.bindings.iter().filter(|binding| binding.port.key.is_output()) {
            let (Binding { port, leaves, .. }, Some(object)) = (binding, binding.object(group, local)) else {
                continue;
            };
            let object = &mut world.objects[object];
            object.written = true;
            for (index, leaf) in leaves.iter().enumerate() {
                let lane = match port.link {
                    Link::None => Some(invocation.discarded.into()),
                    _ if invocation.discarded => None,
                    Link::Local(start) => memory.read(start + leaf.offset, leaf.scalar),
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

fn take_turns(group: &mut [Invocation], world: &mut World<'_, '_>) -> Result<(), Fault> {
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
fn run_subgroup(subgroup: &mut [Invocation], world: &mut World<'_, '_>) -> Result<(), Fault> {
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
