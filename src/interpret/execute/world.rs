//! What all the invocations of one run share, and how they reach memory.

use super::shadow::Shadow;
use super::watch::Watcher;
use crate::diagnostic::{Diagnostic, Error, Place};
use crate::eval::Lane;
use crate::interpret::cannot_execute;
use crate::interpret::memory::{AddressSpace, Bytes, Object, Owner};
use crate::interpret::program::{Program, Space};
use crate::interpret::random::Random;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    StrayRead,
    StrayWrite,
    UndefinedBranch,
    Unreachable,
    DivergentBarrier,
    OutOfSteps,
    Recursion,
    // The rest are broken promises, which only watches see and which do not stop a run.
    DivergentDescriptor,
    MisplacedNonUniform,
    NotUniform,
    ReadOnlyWrite,
    Wraps,
    MayWrap,
    NotConstant,
}

/// Something that a module may not do, or that the interpreter will not.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub instruction: u32,
}

impl Fault {
    /// What the module does, to follow its name in a sentence.
    pub fn deed(self) -> &'static str {
        match self.kind {
            FaultKind::StrayRead => "reads out of bounds, or through an undefined pointer",
            FaultKind::StrayWrite => "writes out of bounds, or at an undefined place",
            FaultKind::UndefinedBranch => "branches on an undefined value",
            FaultKind::Unreachable => "reaches OpUnreachable",
            FaultKind::DivergentBarrier => "has invocations of one workgroup waiting at different barriers",
            FaultKind::OutOfSteps => "is still running at the end of the step budget, which --max-steps raises",
            FaultKind::Recursion => "recurses, which the interpreter cannot execute",
            FaultKind::DivergentDescriptor => {
                "uses different descriptors in invocations that run together, without NonUniform"
            }
            FaultKind::MisplacedNonUniform => {
                "uses different descriptors in invocations that run together, through an operand that lacks the NonUniform of its source"
            }
            FaultKind::NotUniform => {
                "gives invocations that run together different values of a result decorated Uniform"
            }
            FaultKind::ReadOnlyWrite => "writes memory that it declares NonWritable or Constant",
            FaultKind::Wraps => "overflows in an instruction that promises not to wrap",
            FaultKind::MayWrap => "may overflow, on an undefined operand, in an instruction that promises not to wrap",
            FaultKind::NotConstant => "computes an operand that must be a constant",
        }
    }

    pub fn diagnostic(self) -> Diagnostic {
        let code = match self.kind {
            FaultKind::StrayRead | FaultKind::StrayWrite => "run.out-of-bounds",
            FaultKind::OutOfSteps => "run.budget",
            FaultKind::Recursion => "run.unsupported",
            _ => "run.undefined-behaviour",
        };
        Diagnostic::error(code, format!("the module {}", self.deed())).at(Place::instruction(self.instruction as usize))
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault.kind {
            FaultKind::OutOfSteps | FaultKind::Recursion => cannot_execute(fault.diagnostic()),
            _ => fault.diagnostic().into(),
        }
    }
}

pub struct World<'r, 'p> {
    pub program: &'r Program,
    pub addresses: AddressSpace,
    pub objects: &'r mut [Object],
    pub workgroup: Bytes,
    pub module: Bytes,
    pub outputs: Bytes,
    pub watcher: Watcher<'r>,
    /// Present when the program is decoded to be followed.
    pub shadow: Option<Box<Shadow<'p>>>,
    /// For each block, whether it has run.
    pub reached: &'r mut [bool],
    pub steps_left: u64,
    /// The steps that an invocation may take before it ends or waits.
    pub max_turn: u64,
    /// Present when float operations are to use their latitude.
    pub shaker: Option<Random>,
    /// The first read out of bounds. It gave undefined lanes, and the run went on.
    pub stray_read: Option<Fault>,
}

/// Bytes in bounds.
pub struct Located<'a> {
    pub bytes: &'a mut Bytes,
    pub at: usize,
    /// From `at` to the end of the object or variable.
    pub room: usize,
    /// For an object, its mark.
    pub written: Option<&'a mut bool>,
}

impl World<'_, '_> {
    #[inline(always)]
    pub fn locate<'a>(&'a mut self, locals: &'a mut Bytes, pointer: Lane, extent: usize) -> Option<Located<'a>> {
        let (owner, offset) = self.addresses.split(pointer?)?;
        let (bytes, start, size, written) = match owner {
            Owner::Variable(index) => {
                let variable = self.program.variables.get(index)?;
                let bytes = match variable.space {
                    Space::Invocation => locals,
                    Space::Workgroup => &mut self.workgroup,
                    Space::Module => &mut self.module,
                    Space::Outputs => &mut self.outputs,
                };
                (bytes, variable.start, variable.size, None)
            }
            Owner::Object(index) => {
                let Object { bytes, written, .. } = self.objects.get_mut(index)?;
                let size = bytes.len();
                (bytes, 0, size, Some(written))
            }
        };
        let room = size.checked_sub(offset).filter(|&room| room >= extent)?;
        Some(Located { bytes, at: start + offset, room, written })
    }

    pub fn fault(&self, kind: FaultKind, step: usize) -> Fault {
        Fault { kind, instruction: self.program.origins[step] }
    }

    #[cold]
    pub fn note_stray_read(&mut self, step: usize) {
        self.stray_read = self.stray_read.or(Some(self.fault(FaultKind::StrayRead, step)));
    }

    #[inline(always)]
    pub fn spend(&mut self, steps: u64) -> Result<(), FaultKind> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(FaultKind::OutOfSteps)?;
        Ok(())
    }
}

impl Located<'_> {
    /// Whether a write is to happen: a helper invocation's writes to the outside have no effect.
    #[inline(always)]
    pub fn admits_write(&mut self, is_helper: bool) -> bool {
        match &mut self.written {
            Some(_) if is_helper => return false,
            Some(written) => **written = true,
            None => {}
        }
        true
    }
}
