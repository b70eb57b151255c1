//! The state of translating one entry, and what every kind of instruction needs from it.

use rustc_hash::FxHashMap;

use super::floats::Floats;
use super::freedom::{FloatRules, Freedom};
use super::images::is_lookup;
use super::memory::Memory;
use super::outside::Outside;
use super::values::{Lane, Number, Value};
use crate::binary::Instruction;
use crate::diagnostic::{Diagnostic, Place};
use crate::eval::{Operation, Scalar};
use crate::grammar::{Class, Decoration, ExecutionModel, Op};
use crate::interpret::decode::{Entry, Globals, Leaf, TypeId, Types};
use crate::interpret::program::Key;
use crate::ir::FpMode;
use crate::prove::smt::{FALSE, TRUE, Term, Terms};
use crate::prove::{MAX_WORK, TOO_LARGE};

/// The most lanes that one value may have.
const MAX_LANES: u32 = 4096;

/// The stages whose invocations meet the world only through their variables.
const STAGES: [ExecutionModel; 4] =
    [ExecutionModel::Vertex, ExecutionModel::Fragment, ExecutionModel::GLCompute, ExecutionModel::Kernel];

/// An entry of one module.
#[derive(Clone, Copy)]
pub struct Subject<'s> {
    pub globals: &'s Globals<'s>,
    pub entry: &'s Entry,
    pub fp: FpMode,
    /// The specialization constants that are given, by SpecId.
    pub specialized: &'s [(u32, u64)],
    /// The others have their defaults.
    pub default_spec: bool,
}

impl Subject<'_> {
    pub(super) fn is_fixed(&self, spec_id: u32) -> bool {
        self.default_spec || self.specialized.iter().any(|(given, _)| *given == spec_id)
    }

    /// Whether anything in the module has this decoration.
    pub(super) fn uses(&self, decoration: Decoration) -> bool {
        self.globals.module.instructions().take_while(|it| it.op() != Op::Function).any(|it| match it.op() {
            Op::Decorate => it.arg(1) == decoration.0,
            Op::MemberDecorate => it.arg(2) == decoration.0,
            _ => false,
        })
    }
}

/// Something that leaves a value undefined, and that some devices do not survive.
#[derive(Clone, Copy)]
pub enum Lapse {
    StrayRead,
    Division,
    Overflow,
}

/// One number of a stage's outputs, or of a function's result.
pub struct Output {
    pub key: Key,
    pub offset: usize,
    pub scalar: Scalar,
    pub number: Number,
    pub is_written: Term,
}

/// What an invocation does. Each term says on which inputs.
pub struct Behaviour {
    /// Its behaviour is undefined altogether.
    pub faults: Term,
    /// Indexed by [`Lapse`].
    pub lapses: [Term; 3],
    pub discarded: Term,
    pub outputs: Vec<Output>,
    pub memory: Memory,
    /// What all its float operations have, if it has any.
    pub common_freedom: Option<Freedom>,
}

pub(super) struct Walker<'s, 't> {
    pub subject: Subject<'s>,
    pub types: &'s Types,
    pub t: &'t Terms,
    pub floats: Floats<'t>,
    pub float_rules: FloatRules<'s>,
    pub outside: &'s mut Outside<'t>,
    pub values: FxHashMap<u32, Value>,
    pub memory: Memory,
    pub own_variables: usize,
    /// The functions that are being walked.
    pub callers: Vec<u32>,
    /// Where the current instruction runs.
    pub guard: Term,
    pub demoted: Term,
    pub discarded: Term,
    pub lapses: [Term; 3],
    pub common_freedom: Option<Freedom>,
    /// Why the walk ended, if there is more to say than which instruction it ended at.
    pub reason: Option<&'static str>,
    faults: Term,
    /// The index of the current instruction.
    position: Option<usize>,
}

/// The error says what cannot be translated.
pub fn translate(subject: Subject<'_>, outside: &mut Outside<'_>) -> Result<Behaviour, Box<Diagnostic>> {
    let mut walker = Walker {
        subject,
        types: &subject.globals.types,
        t: outside.floats.terms,
        floats: outside.floats,
        float_rules: FloatRules::new(subject),
        outside,
        values: FxHashMap::default(),
        memory: Memory::default(),
        own_variables: 0,
        callers: Vec::new(),
        guard: TRUE,
        demoted: FALSE,
        discarded: FALSE,
        lapses: [FALSE; 3],
        common_freedom: None,
        reason: None,
        faults: FALSE,
        position: None,
    };
    let outputs = walker.entry().ok_or_else(|| walker.refusal())?;
    let Walker { t, faults, lapses, discarded, demoted, memory, common_freedom, .. } = walker;
    Ok(Behaviour { faults, lapses, discarded: t.or(discarded, demoted), outputs, memory, common_freedom })
}

impl Walker<'_, '_> {
    fn entry(&mut self) -> Option<Vec<Output>> {
        if self.subject.entry.model.is_some_and(|model| !STAGES.contains(&model)) {
            return self.refuse("only vertex, fragment and compute shaders, kernels and functions are translated");
        }
        if self.subject.uses(Decoration::Volatile) {
            return self.refuse("some memory is volatile");
        }
        self.declare_constants()?;
        let arguments = self.arguments()?;
        let returned = self.call(self.subject.entry.function, arguments)?;
        self.outputs(&returned)
    }

    fn refusal(&self) -> Box<Diagnostic> {
        let instruction = self.position.map(|index| self.subject.globals.module.instruction(index));
        let name = instruction.map_or("the entry".into(), |it| {
            let extended = it.ext_set().and_then(|set| set.instruction(it.arg(1)));
            extended.map_or(it.op().to_string(), |spec| format!("{} {}", it.op(), spec.name))
        });
        let message = self.reason.map_or(format!("{name} cannot be translated"), String::from);
        let place = self.position.map(Place::instruction).unwrap_or_default();
        Box::new(Diagnostic::error("prove.unsupported", message).at(place))
    }

    pub fn refuse<T>(&mut self, reason: &'static str) -> Option<T> {
        self.reason = Some(reason);
        None
    }

    pub fn stay_in_budget(&mut self) -> Option<()> {
        if self.t.work() > MAX_WORK { self.refuse(TOO_LARGE) } else { Some(()) }
    }

    /// Makes this the instruction that a refusal is about.
    pub fn visit(&mut self, instruction: Instruction<'_>) -> Option<()> {
        self.position = Some(instruction.index());
        self.t.charge(1);
        self.stay_in_budget()
    }

    /// Notes that behaviour is undefined if the current instruction runs and `condition` holds.
    pub fn fault(&mut self, condition: Term) {
        self.faults = self.t.or(self.faults, self.t.and(self.guard, condition));
    }

    pub fn lapse(&mut self, kind: Lapse, condition: Term) {
        self.lapses[kind as usize] = self.t.or(self.lapses[kind as usize], self.t.and(self.guard, condition));
    }

    pub fn type_of(&self, id: u32) -> Option<TypeId> {
        self.types.of(self.subject.globals.module.definition(id)?.type_id())
    }

    /// An image or a sampler is a number that stands for it.
    pub fn leaves(&mut self, ty: TypeId) -> Option<Vec<Leaf>> {
        if self.types[ty].lanes > MAX_LANES || self.types[ty].size > u32::MAX.into() {
            return self.refuse(TOO_LARGE);
        }
        let leaves = self.types.leaves(ty, 0);
        self.t.charge(leaves.len() as u64);
        Some(leaves)
    }

    /// A global variable is made when it is first mentioned.
    pub fn value(&mut self, id: u32) -> Option<Value> {
        if !self.values.contains_key(&id) {
            let variable = self.subject.globals.module.definition(id).filter(|it| it.op() == Op::Variable)?;
            // An initializer that is another variable would make this recurse.
            (variable.arg(1) == 0 || self.values.contains_key(&variable.arg(1))).then_some(())?;
            self.define(variable, |walker, ty| walker.variable(variable, ty))?;
        }
        self.values.get(&id).cloned()
    }

    /// The value of a scalar.
    pub fn number(&mut self, id: u32) -> Option<Number> {
        self.value(id)?.lanes.first()?.number()
    }

    /// Gives an instruction's result the lanes that `make` makes for its type.
    pub fn define(
        &mut self,
        instruction: Instruction<'_>,
        make: impl FnOnce(&mut Self, TypeId) -> Option<Vec<Lane>>,
    ) -> Option<()> {
        let ty = self.types.of(instruction.type_id())?;
        if self.types[ty].lanes > MAX_LANES {
            return self.refuse(TOO_LARGE);
        }
        let lanes = make(self, ty).filter(|lanes| lanes.len() == self.types[ty].lanes as usize)?;
        self.t.charge(lanes.len() as u64);
        self.values.insert(instruction.result_id(), Value { ty, lanes: lanes.into() });
        Some(())
    }

    /// Any instruction of a block but a phi or a terminator.
    pub fn instruction(&mut self, instruction: Instruction<'_>) -> Option<()> {
        let (t, args) = (self.t, instruction.args());
        if instruction.ext_set().is_some_and(|set| set.is_non_semantic() || set.is_debug_info()) {
            return Some(());
        }
        self.refuse_volatile(instruction)?;
        match instruction.op() {
            Op::Line | Op::NoLine | Op::Nop | Op::SelectionMerge | Op::LoopMerge => {}
            Op::LifetimeStart | Op::LifetimeStop => {}
            Op::DemoteToHelperInvocation => self.demoted = t.or(self.demoted, self.guard),
            Op::AssumeTrueKHR => {
                let claim = self.number(args[0])?;
                self.fault(t.or(claim.undefined, t.not(claim.term)));
            }
            Op::Store => self.value(args[1]).and_then(|value| self.store(args[0], &value.lanes))?,
            Op::CopyMemory => self.load(args[1]).and_then(|lanes| self.store(args[0], &lanes))?,
            _ => self.define(instruction, |walker, ty| walker.result(instruction, ty))?,
        }
        Some(())
    }

    fn result(&mut self, instruction: Instruction<'_>, ty: TypeId) -> Option<Vec<Lane>> {
        let (id, args) = (instruction.result_id(), instruction.args());
        match instruction.op() {
            Op::Undef => self.undefined(ty),
            Op::Variable => self.variable(instruction, ty),
            Op::Load => self.load(args[0]),
            Op::ArrayLength => self.array_length(args[0], args[1], ty),
            Op::SampledImage => self.composite(Op::CompositeConstruct, ty, args),
            Op::Image => Some(self.value(args[0])?.lanes.get(..1)?.to_vec()),
            op if is_lookup(op) => self.lookup(instruction, ty),
            Op::FunctionCall => {
                let arguments = args[1..].iter().map(|&argument| self.value(argument)).collect::<Option<_>>()?;
                Some(self.call(args[0], arguments)?.to_vec())
            }
            Op::ExtInst => self.operation(id, ty, Operation::extended(instruction.ext_set()?, args[1])?, &args[2..]),
            op if op.class() == Some(Class::Composite) => self.pure(id, op, ty, args),
            op => self.pure(id, op, ty, &instruction.used_ids().collect::<Vec<_>>()),
        }
    }

    /// What may also be the operation of a specialization constant.
    pub fn pure(&mut self, id: u32, op: Op, ty: TypeId, args: &[u32]) -> Option<Vec<Lane>> {
        match op {
            Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                self.chain(op, args)
            }
            Op::Bitcast | Op::PtrCastToGeneric if self.types.pointer(ty).is_some() => self.cast(*args.first()?, ty),
            Op::ExpectKHR => self.composite(Op::CopyObject, ty, args),
            _ if op == Op::Select || op.class() == Some(Class::Composite) => self.composite(op, ty, args),
            _ => self.operation(id, ty, Operation::core(op), args),
        }
    }
}
