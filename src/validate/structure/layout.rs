//! The order of a module's sections, and of the instructions in a function.

use crate::grammar::{Class, ExtSet, OpTable, ShaderDebugInfoOp as Debug};
use crate::validate::prelude::*;

rules! {
    ORDER = "layout.order", "The module's sections are in the specification's order.";
    MEMORY_MODEL = "layout.memory-model", "There is exactly one OpMemoryModel.";
    ADDRESSING_MODE = "layout.sampler-addressing", "BindlessTextureNV comes with one OpSamplerImageAddressingModeNV.";
    CONTINUED = "layout.source-continued", "OpSourceContinued follows the text that it continues.";
    FUNCTION = "layout.function", "A function is OpFunction, its parameters, its blocks and OpFunctionEnd.";
    DECLARATION = "layout.declaration", "Functions without bodies come before those with them.";
    BLOCK = "layout.block", "Code stands in a block, which runs from a label to one terminator.";
    PHI = "layout.phi", "OpPhi comes first in a block other than the entry block.";
    VARIABLE = "layout.variable", "A function's variables come first in its entry block.";
    MERGE = "layout.merge", "A merge instruction comes just before the kind of branch that it structures.";
    DEBUG_INFO = "layout.debug-info", "Debug info about code stands in functions, and the rest before them.";
    GRAPH = "layout.graph", "A graph is OpGraphARM, its inputs, its operations, its outputs and OpGraphEndARM.";
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    #[default]
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    SamplerAddressing,
    EntryPoints,
    Modes,
    Sources,
    Names,
    Processes,
    Annotations,
    Declarations,
    Functions,
    Graphs,
}

const SECTION_NAMES: [&str; 14] = [
    "capabilities",
    "extensions",
    "imports",
    "memory model",
    "sampler addressing mode",
    "entry points",
    "execution modes",
    "strings and sources",
    "names",
    "OpModuleProcessed instructions",
    "decorations",
    "types, constants and global variables",
    "functions",
    "graphs",
];

/// Where in a function or a graph the next instruction stands.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Position {
    #[default]
    Outside,
    /// Outside, after code that has already been reported for being there.
    Astray,
    Parameters,
    Variables,
    Phis,
    Body,
    AfterBlock,
    GraphInputs,
    GraphBody,
    GraphOutputs,
}

#[derive(Default)]
struct Layout {
    section: Section,
    position: Position,
    has_memory_model: bool,
    has_addressing_mode: bool,
    has_definition: bool,
}

/// The section of an instruction that can stand in only one.
fn home(op: Op) -> Option<Section> {
    Some(match op {
        Op::Capability | Op::ConditionalCapabilityINTEL => Section::Capabilities,
        Op::Extension | Op::ConditionalExtensionINTEL => Section::Extensions,
        Op::ExtInstImport => Section::Imports,
        Op::MemoryModel => Section::MemoryModel,
        Op::SamplerImageAddressingModeNV => Section::SamplerAddressing,
        Op::EntryPoint | Op::ConditionalEntryPointINTEL => Section::EntryPoints,
        Op::ExecutionMode | Op::ExecutionModeId => Section::Modes,
        Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => Section::Sources,
        Op::Name | Op::MemberName => Section::Names,
        Op::ModuleProcessed => Section::Processes,
        Op::GraphConstantARM | Op::AsmTargetINTEL | Op::AsmINTEL => Section::Declarations,
        Op::AliasDomainDeclINTEL | Op::AliasScopeDeclINTEL | Op::AliasScopeListDeclINTEL => Section::Annotations,
        Op::ConstantStringAMDX | Op::SpecConstantStringAMDX | Op::ConstantFunctionPointerINTEL => Section::Declarations,
        Op::TypeNodePayloadArrayAMDX | Op::TypeTaskSequenceALTERA => Section::Declarations,
        Op::GraphEntryPointARM | Op::GraphARM | Op::GraphInputARM => Section::Graphs,
        Op::GraphSetOutputARM | Op::GraphEndARM => Section::Graphs,
        _ => match op.class()? {
            Class::Annotation => Section::Annotations,
            Class::TypeDeclaration | Class::ConstantCreation => Section::Declarations,
            _ => return None,
        },
    })
}

pub fn check(cx: &Context) {
    let (mut layout, habits) = (Layout::default(), HABITS.lookup());
    let mut settled = layout.settled();
    for (index, &op) in cx.ops().iter().enumerate() {
        let &(home, routine) = habits(op);
        if routine & settled == 0 {
            if layout.check(cx, cx.at(index), home).is_err() {
                cx.mark_faulty(cx.at(index));
            }
            settled = layout.settled();
        }
    }
    layout.finish(cx);
}

// A set of places has a bit for each section, and these.
const AMONG_GLOBALS: u32 = 1 << 16;
const AMONG_LOCALS: u32 = 1 << 17;
const AMONG_PHIS: u32 = 1 << 18;
const IN_BODY: u32 = 1 << 19;

static HABITS: OpTable<(Option<Section>, u32)> = OpTable::new(|op| (home(op), routine(op)));

/// The places where an opcode is right, and changes nothing for the next.
fn routine(op: Op) -> u32 {
    match (op, home(op)) {
        (_, Some(Section::MemoryModel | Section::SamplerAddressing | Section::Sources | Section::Graphs)) => 0,
        (_, Some(section)) => 1 << section as u32,
        (Op::Variable, _) => AMONG_GLOBALS | AMONG_LOCALS,
        (Op::Phi, _) => AMONG_PHIS,
        (Op::Line | Op::NoLine, _) => AMONG_LOCALS | AMONG_PHIS | IN_BODY,
        (Op::FunctionCall, _) => IN_BODY,
        _ if (Op::ImageTexelPointer..=Op::AtomicXor).contains(&op) => IN_BODY,
        _ => 0,
    }
}

impl Layout {
    /// The places that the next instruction is in.
    fn settled(&self) -> u32 {
        match self.position {
            Position::Variables => AMONG_LOCALS,
            Position::Phis => AMONG_PHIS,
            Position::Body => IN_BODY,
            Position::Outside if self.has_memory_model => {
                1 << self.section as u32 | if self.section == Section::Declarations { AMONG_GLOBALS } else { 0 }
            }
            _ => 0,
        }
    }

    fn check(&mut self, cx: &Context, inst: Instruction, home: Option<Section>) -> Check {
        match (home, self.position) {
            (Some(section), _) => self.enter(cx, inst, section),
            (None, Position::Outside | Position::Astray) => self.outside(cx, inst),
            (None, Position::GraphInputs | Position::GraphBody | Position::GraphOutputs) => self.in_graph(cx, inst),
            (None, _) => self.in_function(cx, inst),
        }
    }

    fn finish(&self, cx: &Context) {
        let template = "the module has no OpMemoryModel";
        verify!(cx, WholeModule, self.has_memory_model || !cx.is_first(MEMORY_MODEL, 0), MEMORY_MODEL, template);
        let has_mode = self.has_addressing_mode || !cx.has(Capability::BindlessTextureNV);
        let template = "BindlessTextureNV is declared, but there is no OpSamplerImageAddressingModeNV";
        verify!(cx, WholeModule, has_mode, ADDRESSING_MODE, template);
        match (self.position, cx.functions().last()) {
            (Position::Outside | Position::Astray, _) => {}
            (Position::GraphInputs | Position::GraphBody | Position::GraphOutputs, _) | (_, None) => {
                _ = fail!(cx, WholeModule, GRAPH, "the module ends before the last graph's OpGraphEndARM");
            }
            (_, Some(function)) => {
                cx.mark_faulty(function.inst);
                let id = function.inst.result_id();
                _ = fail!(cx, function.inst, FUNCTION, "the module ends before the OpFunctionEnd of {id}", id);
            }
        }
    }

    /// Moves to the section even if that is backwards, so that one instruction out of place is one error.
    fn enter(&mut self, cx: &Context, inst: Instruction, section: Section) -> Check {
        let before = std::mem::replace(&mut self.section, section);
        match inst.op() {
            Op::MemoryModel if std::mem::replace(&mut self.has_memory_model, true) => {
                return fail!(cx, inst, MEMORY_MODEL, "the module already has an OpMemoryModel");
            }
            Op::SamplerImageAddressingModeNV if std::mem::replace(&mut self.has_addressing_mode, true) => {
                return fail!(cx, inst, ADDRESSING_MODE, "the module already has an {op}");
            }
            Op::SourceContinued => {
                let previous = inst.index().checked_sub(1).map(|index| cx.at(index).op());
                let continues = matches!(previous, Some(Op::Source | Op::SourceContinued));
                verify!(cx, inst, continues, CONTINUED, "{op} must come just after OpSource or another {op}");
            }
            _ => {}
        }
        if section > Section::MemoryModel && !self.has_memory_model {
            self.section = before;
            let template = "{op} must come after OpMemoryModel, but none precedes it";
            verify!(cx, inst, !cx.is_first(MEMORY_MODEL, 0), MEMORY_MODEL, template);
        }
        if section < before {
            if before >= Section::Functions {
                self.section = before;
            }
            let (own, current) = (SECTION_NAMES[section as usize], SECTION_NAMES[before as usize]);
            _ = fail!(cx, inst, ORDER, "{op} belongs with the {}, which come before the {}", own, current);
        }
        if section == Section::Graphs { self.in_graph(cx, inst) } else { Ok(()) }
    }

    fn outside(&mut self, cx: &Context, inst: Instruction) -> Check {
        let op = inst.op();
        let set = inst.ext_set().unwrap_or(ExtSet::Unknown);
        match op {
            Op::Function => {
                self.position = Position::Parameters;
                self.enter(cx, inst, Section::Functions)
            }
            _ if self.position == Position::Astray => Err(Stop),
            Op::Line | Op::NoLine => {
                self.enter(cx, inst, self.section.clamp(Section::Declarations, Section::Functions))
            }
            Op::Variable | Op::UntypedVariableKHR | Op::Undef | Op::PoisonKHR => {
                self.enter(cx, inst, Section::Declarations)
            }
            _ if describes_code(inst) => fail!(cx, inst, DEBUG_INFO, "{op} must stand in a function"),
            _ if set.is_debug_info() => self.enter(cx, inst, Section::Declarations),
            _ if set.is_non_semantic() => self.enter(cx, inst, self.section.max(Section::Declarations)),
            _ => {
                self.position = Position::Astray;
                bail!(cx, inst, FUNCTION, "{op} must stand in a function, but none is open")
            }
        }
    }

    fn in_function(&mut self, cx: &Context, inst: Instruction) -> Check {
        let before = self.position;
        let in_block = matches!(before, Position::Variables | Position::Phis | Position::Body);
        match inst.op() {
            Op::Line | Op::NoLine => Ok(()),
            Op::Function => {
                self.position = Position::Parameters;
                broken(cx, inst, FUNCTION, "a function cannot start before the last one's OpFunctionEnd")
            }
            Op::FunctionParameter if before == Position::Parameters => Ok(()),
            Op::FunctionParameter => {
                fail!(cx, inst, FUNCTION, "parameters must come before the function's first block")
            }
            Op::Label | Op::FunctionEnd => self.block_boundary(cx, inst, in_block),
            _ if inst.ext_set().is_some_and(ExtSet::is_debug_info) => {
                require!(cx, inst, describes_code(inst), DEBUG_INFO, "{op} must come before the module's functions");
                if in_block && inst.ext_set() == Some(ExtSet::ShaderDebugInfo) {
                    self.position = Position::Body;
                }
                Ok(())
            }
            _ if !in_block => {
                self.position = if inst.op().is_terminator() { Position::AfterBlock } else { Position::Body };
                broken(cx, inst, BLOCK, "{op} must stand in a block, but no OpLabel has opened one")
            }
            Op::Phi if before == Position::Phis => Ok(()),
            Op::Phi => {
                fail!(cx, inst, PHI, "OpPhi must come before all other code in its block, which cannot be the entry")
            }
            Op::Variable | Op::UntypedVariableKHR => {
                let is_first = before == Position::Variables || inst.declared_class() != StorageClass::Function;
                let template = "the variable {id} must come before all other code in the function's first block";
                verify!(cx, inst, is_first, VARIABLE, template, inst.result_id());
                Ok(())
            }
            op => {
                self.position = if op.is_terminator() { Position::AfterBlock } else { Position::Body };
                if matches!(op, Op::SelectionMerge | Op::LoopMerge) { merge(cx, inst) } else { Ok(()) }
            }
        }
    }

    fn block_boundary(&mut self, cx: &Context, inst: Instruction, in_block: bool) -> Check {
        let is_first = self.position == Position::Parameters;
        if inst.op() == Op::Label {
            self.position = if is_first { Position::Variables } else { Position::Phis };
            self.has_definition = true;
        } else {
            self.position = Position::Outside;
            let template = "a function with no body must come before those with one";
            verify!(cx, inst, !(is_first && self.has_definition), DECLARATION, template);
        }
        if in_block {
            return broken(cx, inst, BLOCK, "the block before this {op} does not end with a branch or a return");
        }
        Ok(())
    }

    fn in_graph(&mut self, cx: &Context, inst: Instruction) -> Check {
        use Position::{GraphBody, GraphInputs, GraphOutputs, Outside};
        let before = self.position;
        let (fits, next, place) = match inst.op() {
            Op::GraphEntryPointARM => (before == Outside, before, "outside any graph"),
            Op::GraphARM => (before == Outside, GraphInputs, "outside any graph"),
            Op::GraphInputARM => (before == GraphInputs, before, "at the start of a graph"),
            Op::GraphSetOutputARM => (before != Outside, GraphOutputs, "in a graph"),
            Op::GraphEndARM => (before == GraphOutputs, Outside, "after a graph's outputs"),
            _ if inst.ext_set().is_some_and(ExtSet::is_non_semantic) => return Ok(()),
            Op::ExtInst | Op::CompositeExtract => (before != GraphOutputs, GraphBody, "before the graph's outputs"),
            _ => (false, before, "outside any graph"),
        };
        self.position = next;
        require!(cx, inst, fits, GRAPH, "{op} must stand {}", place);
        Ok(())
    }
}

/// Reports a fault that leaves the function's blocks unknown.
#[cold]
fn broken(cx: &Context, inst: Instruction, rule: &Rule, template: &str) -> Check {
    let previous = cx.at(inst.index().saturating_sub(1));
    for function in [cx.function_of(inst), cx.function_of(previous)].into_iter().flatten() {
        cx.mark_faulty(function.inst);
    }
    // Code out of its block also leaves the next label or the function's end out of place.
    let block = cx.block_at(previous.index()).map_or(inst.index(), |block| cx.labels()[block] as usize);
    verify!(cx, inst, !cx.is_first(rule, block as u32), rule, template);
    Err(Stop)
}

fn merge(cx: &Context, inst: Instruction) -> Check {
    let next = if inst.index() + 1 < cx.module.len() { cx.at(inst.index() + 1).op() } else { Op::Nop };
    match (inst.op(), next) {
        (_, Op::BranchConditional) | (Op::LoopMerge, Op::Branch) | (Op::SelectionMerge, Op::Switch) => Ok(()),
        (Op::LoopMerge, _) => broken(cx, inst, MERGE, "{op} must come just before OpBranch or OpBranchConditional"),
        _ => broken(cx, inst, MERGE, "{op} must come just before OpBranchConditional or OpSwitch"),
    }
}

/// Whether this is debug info about the code around it, rather than about the source program.
fn describes_code(inst: Instruction) -> bool {
    inst.ext_set().is_some_and(ExtSet::is_debug_info)
        && matches!(
            Debug(inst.ext_number()),
            Debug::DebugScope
                | Debug::DebugNoScope
                | Debug::DebugLine
                | Debug::DebugNoLine
                | Debug::DebugDeclare
                | Debug::DebugValue
                | Debug::DebugFunctionDefinition
        )
}
