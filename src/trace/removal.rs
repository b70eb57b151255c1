//! Why a pass removed an instruction: its own remark, or else what the two stages show.

use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::stage::Stage;
use crate::binary::Instruction;
use crate::grammar::{Class, Op};
use crate::ir::Remark;

/// What a pass said of its work.
#[derive(Default, Deserialize)]
pub struct PassRecord {
    pub name: String,
    pub remarks: Vec<Statement>,
}

/// A [`Remark`] that owns its text, since JavaScript hands it back.
#[derive(Deserialize)]
pub struct Statement {
    algebra: String,
    fired: bool,
    message: String,
    instructions: Vec<u32>,
}

impl From<&Remark> for Statement {
    fn from(Remark { algebra, fired, message, instructions, .. }: &Remark) -> Self {
        Self { algebra: (*algebra).into(), fired: *fired, message: message.clone(), instructions: instructions.clone() }
    }
}

impl Statement {
    fn text(&self) -> String {
        if self.message.is_empty() { format!("the rule `{}` applies", self.algebra) } else { self.message.clone() }
    }
}

/// One pass, seen from an instruction that it removed.
pub struct Removal<'a> {
    before: &'a Stage<'a>,
    removed: Instruction<'a>,
    survivors: FxHashSet<u32>,
    pass: &'a PassRecord,
}

impl<'a> Removal<'a> {
    pub fn new(before: &'a Stage<'a>, index: usize, after: &Stage, pass: &'a PassRecord) -> Self {
        let survivors = after.identities.iter().copied().collect();
        Self { before, removed: before.module.instruction(index), survivors, pass }
    }

    /// The identities that its own remark names as having taken its place.
    pub fn named_successors(&self) -> &'a [u32] {
        self.own_remark(self.removed).map_or(&[], |remark| &remark.instructions[1..])
    }

    /// `heirs` counts the values or copies that the pass put in its place.
    pub fn reason(&self, heirs: usize) -> Option<String> {
        self.own_reason(self.removed)
            .or_else(|| self.went_with("its function", self.enclosing(Op::Function)?))
            .or_else(|| self.went_with("its target", self.target()?))
            .or_else(|| self.as_debug_info())
            .or_else(|| self.went_with("its variable", self.variable()?))
            .or_else(|| self.as_part_of_a_rewrite())
            .or_else(|| self.as_succeeded(heirs))
            .or_else(|| self.as_control_flow())
            .or_else(|| self.as_unused())
    }

    fn identity(&self, instruction: Instruction<'_>) -> u32 {
        self.before.identities[instruction.index()]
    }

    fn is_gone(&self, instruction: Instruction<'_>) -> bool {
        !self.survivors.contains(&self.identity(instruction))
    }

    fn fired(&self) -> impl Iterator<Item = &'a Statement> + use<'a> {
        self.pass.remarks.iter().rev().filter(|remark| remark.fired)
    }

    fn own_remark(&self, instruction: Instruction<'_>) -> Option<&'a Statement> {
        self.fired().find(|remark| remark.instructions.first() == Some(&self.identity(instruction)))
    }

    fn own_reason(&self, instruction: Instruction<'_>) -> Option<String> {
        let uncalled = || (instruction.op() == Op::Function).then(|| "nothing calls it any more".into());
        self.own_remark(instruction).map(Statement::text).or_else(uncalled)
    }

    /// If `owner` is gone too, says so, with the pass's reason for that.
    fn went_with(&self, role: &str, owner: Instruction<'_>) -> Option<String> {
        let why = self.own_reason(owner).map(|reason| format!(": {reason}")).unwrap_or_default();
        self.is_gone(owner).then(|| format!("{role} `{}` was removed{why}", self.before.name(owner.result_id())))
    }

    /// The `OpFunction` or the `OpLabel` that it stands under.
    fn enclosing(&self, op: Op) -> Option<Instruction<'a>> {
        let mut earlier = (0..self.removed.index()).rev().map(|index| self.before.module.instruction(index));
        let closes = |it: &Instruction| it.op() == Op::FunctionEnd || op == Op::Label && it.op().is_terminator();
        earlier.find(|it| it.op() == op || closes(it)).filter(|it| it.op() == op)
    }

    fn operands(&self) -> impl Iterator<Item = Instruction<'a>> + use<'a> {
        let module = &self.before.module;
        self.removed.used_ids().filter_map(|id| module.definition(id))
    }

    /// What it names, decorates or describes, if any of that is gone.
    fn target(&self) -> Option<Instruction<'a>> {
        let op = self.removed.op();
        let describes = matches!(op.class(), Some(Class::Annotation | Class::ModeSetting)) || self.is_debug_info();
        self.operands().find(|&operand| self.is_gone(operand)).filter(|_| describes || op == Op::TypeForwardPointer)
    }

    fn is_debug_info(&self) -> bool {
        self.removed.op().class() == Some(Class::Debug)
            || self.removed.ext_set().is_some_and(|set| set.is_debug_info() || set.is_non_semantic())
    }

    fn as_debug_info(&self) -> Option<String> {
        let reason = match self.removed.op() {
            _ if self.pass.name.starts_with("strip-") => {
                "it has no effect on the results, and this pass strips such instructions"
            }
            Op::Name | Op::MemberName | Op::String | Op::ExtInstImport => return None,
            _ if self.is_debug_info() && self.enclosing(Op::Function).is_some() => {
                "the code that it describes was removed or moved"
            }
            Op::Line | Op::NoLine => "what it describes was removed or moved",
            _ => return None,
        };
        Some(reason.into())
    }

    /// The variable that it loads from, stores to or points into.
    fn variable(&self) -> Option<Instruction<'a>> {
        let has_pointer = |it: &Instruction| {
            matches!(it.op(), Op::Load | Op::Store | Op::CopyMemory | Op::AccessChain | Op::InBoundsAccessChain)
        };
        let base = |it: &Instruction<'a>| {
            self.before.module.definition(it.arg(0)).filter(|base| has_pointer(it) && base.index() < it.index())
        };
        let mut path = std::iter::successors(base(&self.removed), |it| base(it).filter(|_| it.op() != Op::Load));
        path.find(|it| it.op() == Op::Variable)
    }

    fn as_part_of_a_rewrite(&self) -> Option<String> {
        let remark = self.fired().find(|remark| remark.instructions.contains(&self.identity(self.removed)))?;
        Some(format!("it is part of what was rewritten: {}", remark.text()))
    }

    fn as_succeeded(&self, heirs: usize) -> Option<String> {
        let reason = match (self.removed.op(), heirs) {
            (_, 0) => return None,
            (_, 2..) => "it was copied, and the copies run instead",
            (Op::Label, _) => "its code now stands in another block",
            (Op::Phi, _) => "the paths that it chose between have changed, so another value is used instead",
            _ => "another instruction now does its work",
        };
        Some(reason.into())
    }

    fn as_control_flow(&self) -> Option<String> {
        let own_block = || self.went_with("its block", self.enclosing(Op::Label)?);
        match self.removed.op() {
            Op::Label => Some("no branch leads to its block any more".into()),
            Op::SelectionMerge => own_block().or_else(|| Some("its block no longer heads a selection".into())),
            Op::LoopMerge => own_block().or_else(|| Some("its block no longer heads a loop".into())),
            op if op.is_terminator() => {
                let mut targets = self.operands().filter(|target| target.op() == Op::Label);
                (targets.find_map(|target| self.went_with("its target", target)).or_else(own_block))
                    .or_else(|| Some("its block now ends in another way".into()))
            }
            // The code of a block that is joined to another lives on.
            _ => own_block().filter(|_| self.is_whole_block_gone()).or_else(|| self.as_unreachable()),
        }
    }

    fn as_unreachable(&self) -> Option<String> {
        let (module, label) = (&self.before.module, self.enclosing(Op::Label)?);
        let leads_here = |it: Instruction<'_>| it.op().is_branch() && it.used_ids().any(|id| id == label.result_id());
        let mut earlier = (self.enclosing(Op::Function)?.index()..label.index()).map(|index| module.instruction(index));
        if earlier.any(|it| it.op() == Op::Label) && !module.instructions().any(leads_here) {
            return Some("no branch leads to its block".into());
        }
        // Where a callee never returns, inlining drops all the rest of the block.
        let mut rest = module
            .instructions()
            .skip(self.removed.index())
            .take_while(|it| !matches!(it.op(), Op::Label | Op::FunctionEnd));
        let mut before = (label.index()..self.removed.index()).map(|index| module.instruction(index));
        (rest.all(|it| self.is_gone(it)) && before.any(|it| it.op() == Op::FunctionCall && self.is_gone(it)))
            .then(|| "it follows a call that never returns".into())
            .filter(|_| self.pass.name == "inline")
    }

    fn is_whole_block_gone(&self) -> bool {
        let start = self.enclosing(Op::Label).map_or(self.removed.index(), Instruction::index);
        let code = self.before.module.instructions().skip(start);
        code.take_while(|it| !it.op().is_terminator()).all(|it| self.is_gone(it))
    }

    fn as_unused(&self) -> Option<String> {
        let reason = match self.removed.op() {
            _ if self.pass.name == "normalize" && self.removed.op().class() == Some(Class::Annotation) => {
                "each decoration is now stated once, on its own target"
            }
            _ if self.removed.op().class() == Some(Class::Annotation) => "its target changed, and it no longer holds",
            Op::Capability | Op::Extension => "nothing needs it any more",
            Op::Store => "nothing reads what it stores any more",
            _ if self.removed.result_id() != 0 => "nothing uses its result any more",
            _ => return None,
        };
        Some(reason.into())
    }
}
