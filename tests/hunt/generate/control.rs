//! Selections, switches and loops, with every way out of them that structured control flow allows.

use std::ops::Range;

use super::memory::Place;
use super::types::{BOOL, UINT};
use super::values::Value;
use super::{Builder, Stage};

/// A block that several paths may lead to.
pub struct Join {
    label: String,
    role: Role,
    /// Each predecessor, with the values that dominate it.
    arrivals: Vec<(String, Vec<Value>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Plain,
    SwitchMerge,
    LoopMerge,
    Continue,
}

impl Builder {
    pub fn open(&mut self, label: &str) {
        self.line(format!("{label} = OpLabel"));
        self.block = Some(label.into());
    }

    /// Returns the join's index and its label.
    fn expect(&mut self, stem: &str, role: Role) -> (usize, String) {
        let label = self.name(stem);
        self.joins.push(Join { label: label.clone(), role, arrivals: Vec::new() });
        (self.joins.len() - 1, label)
    }

    fn arrive(&mut self, join: usize) {
        self.joins[join].arrivals.extend(self.block.clone().map(|block| (block, self.values.clone())));
    }

    fn branch(&mut self, join: usize) {
        self.arrive(join);
        if self.block.take().is_some() {
            self.line(format!("OpBranch {}", self.joins[join].label));
        }
    }

    /// Opens the innermost join with some phis. The first `scope` values dominate it. Says whether it is reachable.
    fn join(&mut self, scope: usize) -> bool {
        let Join { label, arrivals, .. } = self.joins.pop().unwrap();
        self.values.truncate(scope);
        self.open(&label);
        let latest: Vec<&Value> = arrivals.iter().filter_map(|(_, values)| values.last()).collect();
        if latest.len() > 1 && latest.len() == arrivals.len() && latest.iter().all(|value| value.ty == latest[0].ty) {
            let pairs: Vec<_> =
                latest.iter().zip(&arrivals).map(|(value, (block, _))| format!("{} {block}", value.id)).collect();
            self.define(latest[0].ty, "OpPhi", &pairs.join(" "));
        }
        for _ in 0..if arrivals.is_empty() { 0 } else { self.random.u8(..3) } {
            let ty = self.any_type();
            let pairs: Vec<_> =
                arrivals.iter().map(|(block, values)| format!("{} {block}", self.among(values, ty))).collect();
            self.define(ty, "OpPhi", &pairs.join(" "));
        }
        !arrivals.is_empty()
    }

    fn merge(&mut self, scope: usize) {
        // Every path through a continue construct must lead on to the back edge, even one that cannot be taken.
        if !self.join(scope) && self.continuing_from.is_none() {
            self.line("OpUnreachable");
            self.block = None;
        }
    }

    fn header(&mut self, merge: String) {
        if self.is_structured {
            self.line(merge);
        }
    }

    fn test(&mut self) -> String {
        if self.chance(75) { self.condition(BOOL) } else { self.operand(BOOL) }
    }

    pub fn leave(&mut self) {
        for _ in 0..self.random.u8(..4) {
            self.write_output();
        }
        let value = self.result.map(|ty| self.operand(ty));
        self.line(value.map_or("OpReturn".into(), |value| format!("OpReturnValue {value}")));
        self.block = None;
    }

    pub fn statements(&mut self, depth: u8, count: Range<u8>) {
        for _ in 0..self.random.u8(count) {
            match self.random.u8(..20) {
                _ if self.block.is_none() => return,
                0..3 if depth > 0 => self.selection(depth - 1),
                3 if depth > 0 => self.switch(depth - 1),
                4..6 if depth > 0 => self.counted_loop(depth - 1),
                7 if depth > 0 => self.alike_arms(),
                6 if !self.exits().is_empty() => {
                    let exit = self.pick(&self.exits());
                    let condition = self.test();
                    self.leave_unless(&condition, exit);
                }
                _ => self.simple_statement(),
            }
        }
    }

    /// Where a `break` or a `continue` may go: no further than the innermost loop, and out of one switch at most.
    fn exits(&self) -> Vec<usize> {
        let last =
            |role| self.joins.iter().rposition(|join| join.role == role).filter(|&at| Some(at) >= self.continuing_from);
        let switch = last(Role::SwitchMerge).filter(|&switch| Some(switch) > last(Role::LoopMerge));
        [last(Role::LoopMerge), last(Role::Continue), switch].into_iter().flatten().collect()
    }

    fn leave_unless(&mut self, condition: &str, exit: usize) {
        let next = self.name("next");
        self.arrive(exit);
        self.line(format!("OpBranchConditional {condition} {next} {}", self.joins[exit].label));
        self.open(&next);
    }

    /// The rest of a construct's arm, which ends at `join` unless it leaves some other way.
    fn arm(&mut self, depth: u8, join: usize) {
        self.statements(depth, 0..6);
        match self.random.u8(..10) {
            _ if self.block.is_none() => {}
            0 if self.continuing_from.is_some() => self.branch(join),
            0 if self.stage == Stage::Fragment && self.chance(30) => {
                self.line("OpKill");
                self.block = None;
            }
            0 => self.leave(),
            1 | 2 if !self.exits().is_empty() => {
                let exit = self.pick(&self.exits());
                self.branch(exit);
            }
            _ => self.branch(join),
        }
    }

    fn selection(&mut self, depth: u8) {
        let condition = self.test();
        let (scope, (join, merge)) = (self.values.len(), self.expect("merge", Role::Plain));
        let mut targets = [self.name("then"), self.name("else")];
        if self.chance(40) {
            targets[self.random.usize(..2)] = merge.clone();
            self.arrive(join);
        }
        let control = self.pick(&["None", "None", "None", "Flatten", "DontFlatten"]);
        self.header(format!("OpSelectionMerge {merge} {control}"));
        self.line(format!("OpBranchConditional {condition} {}", targets.join(" ")));
        for target in targets.iter().filter(|target| **target != merge) {
            self.values.truncate(scope);
            self.open(target);
            self.arm(depth, join);
        }
        self.merge(scope);
    }

    /// Two arms that are written from the same random numbers, with a few operands changed. The value that chooses
    /// between them differs among the invocations, but is uniform within each.
    fn alike_arms(&mut self) {
        let operands = format!("{} {}", self.invocation(), self.uint(1));
        let side = self.define(UINT, "OpBitwiseAnd", &operands);
        let zero = self.uint(0);
        let condition = self.define(BOOL, "OpIEqual", &format!("{side} {zero}"));
        let (scope, (join, merge)) = (self.values.len(), self.expect("merge", Role::Plain));
        let (targets, start) = ([self.name("then"), self.name("else")], self.random.clone());
        self.header(format!("OpSelectionMerge {merge} None"));
        self.line(format!("OpBranchConditional {condition} {}", targets.join(" ")));
        self.uniform.push(side);
        for (target, is_second) in targets.iter().zip([false, true]) {
            self.variation = is_second.then(|| self.random.fork());
            self.random = start.clone();
            self.values.truncate(scope);
            self.open(target);
            (0..self.random.u8(1..4)).for_each(|_| self.simple_statement());
            self.branch(join);
        }
        self.variation = None;
        self.uniform.pop();
        self.merge(scope);
    }

    fn switch(&mut self, depth: u8) {
        let selector = if self.chance(60) { self.masked(UINT, 3) } else { self.operand(UINT) };
        let (scope, (join, merge)) = (self.values.len(), self.expect("merge", Role::SwitchMerge));
        let mut cases = String::new();
        let count = self.random.usize(..4);
        for value in (0..count).rev() {
            let (case, label) = self.expect("case", Role::Plain);
            self.arrive(case);
            let second = if self.chance(25) { format!("{} {label} ", value + 4) } else { String::new() };
            cases = format!("{value} {label} {second}{cases}");
        }
        let has_default = count == 0 || self.chance(60);
        let (first, default) = if has_default { self.expect("default", Role::Plain) } else { (join, merge.clone()) };
        self.arrive(first);
        self.header(format!("OpSelectionMerge {merge} None"));
        self.line(format!("OpSwitch {selector} {default} {cases}"));
        while self.joins.len() > join + 1 {
            let is_default = has_default && self.joins.len() == first + 1;
            self.join(scope);
            let falls_through = !is_default && self.joins.len() > join + 1 && self.chance(30);
            self.arm(depth, if falls_through { self.joins.len() - 1 } else { join });
        }
        self.merge(scope);
    }

    /// Counts in a phi or in a variable, and tests at the top or at the bottom.
    fn counted_loop(&mut self, depth: u8) {
        let [constant, start, step] =
            [self.random.u32(..6), self.pick(&[0, 0, 1]), self.pick(&[1, 1, 2])].map(|n| self.uint(n));
        let limit = if self.chance(50) { constant } else { self.masked(UINT, 3) };
        let variable = self.chance(40).then(|| self.local(UINT, "").id);
        if let Some(variable) = &variable {
            self.line(format!("OpStore {variable} {start}"));
        }
        let first_word = (self.is_kernel() && self.chance(30)).then(|| self.local_word());
        let (entry, outer) = (self.block.clone().unwrap(), self.values.clone());
        let (header, next) = (self.name("loop"), self.name("count"));
        let ((exit, merge), (latch, target)) =
            (self.expect("done", Role::LoopMerge), self.expect("latch", Role::Continue));
        self.line(format!("OpBranch {header}"));
        self.open(&header);
        // The block that goes back is known only once the continue construct is written.
        let back = format!("<{}>", self.name("back"));
        let mut carried = Vec::new();
        for _ in 0..self.random.u8(..4) {
            let (ty, later) = (self.any_type(), format!("<{}>", self.name("later")));
            let first = self.among(&outer, ty);
            self.define(ty, "OpPhi", &format!("{first} {entry} {later} {back}"));
            carried.push((ty, later));
        }
        let cursor = first_word.map(|first| {
            let (pointer, later) = (self.pointer("Function", UINT), format!("<{}>", self.name("later")));
            let id = self.emit(&pointer, "OpPhi", &format!("{} {entry} {later} {back}", first.id));
            self.places.push(Place { id, ..first });
            later
        });
        let counter = match &variable {
            Some(variable) => self.define(UINT, "OpLoad", variable),
            None => self.define(UINT, "OpPhi", &format!("{start} {entry} {next} {back}")),
        };
        let (scope, tests_first) = (self.values.len(), self.chance(70));
        self.loop_top(tests_first.then(|| format!("{counter} {limit}")), exit, format!("OpLoopMerge {merge} {target}"));
        self.arm(depth, latch);

        let is_reachable = self.join(scope);
        if is_reachable && self.chance(30) {
            let outer = self.continuing_from.replace(self.joins.len());
            self.statements(depth.min(2), 1..3);
            self.continuing_from = outer;
        }
        if let Some(later) = cursor {
            let word = self.local_word();
            self.code = self.code.replacen(&later, &word.id, 1);
            self.places.pop();
        }
        self.code = self.code.replace(&back, self.block.as_ref().expect("a continue construct has one way out"));
        self.line(format!("{next} = OpIAdd {UINT} {counter} {step}"));
        if let Some(variable) = variable {
            self.line(format!("OpStore {variable} {next}"));
        }
        for (ty, later) in carried {
            let value = self.operand(ty);
            self.code = self.code.replacen(&later, &value, 1);
        }
        if tests_first || !is_reachable {
            self.line(format!("OpBranch {header}"));
        } else {
            let goes_on = self.define(BOOL, "OpULessThan", &format!("{next} {limit}"));
            self.arrive(exit);
            self.line(format!("OpBranchConditional {goes_on} {header} {merge}"));
        }
        self.merge(scope);
    }

    /// An element of one of the function's arrays.
    fn local_word(&mut self) -> Place {
        let (array, index) = (self.any_array(), self.index(4));
        self.chain(&array, UINT, &index)
    }

    /// Ends a loop's header. A comparison, if there is one, is made there or in a block of its own.
    fn loop_top(&mut self, compared: Option<String>, exit: usize, merge: String) {
        let merge = format!("{merge} {}", self.pick(&["None", "None", "Unroll", "DontUnroll"]));
        let op = self.pick(&["OpULessThan", "OpSLessThan", "OpULessThanEqual"]);
        let goes_on = compared.map(|operands| self.define(BOOL, op, &operands));
        self.header(merge);
        if goes_on.is_none() || self.chance(50) {
            let body = self.name("body");
            self.line(format!("OpBranch {body}"));
            self.open(&body);
        }
        if let Some(goes_on) = goes_on {
            self.leave_unless(&goes_on, exit);
        }
    }
}
