//! What a source says at once and a compiler in several instructions: swizzles, and the temporaries of a call.

use super::form::{LOOSEST, POSTFIX, Pen};
use super::places::is_chain;
use crate::binary::Instruction;
use crate::grammar::Op;

/// Some lanes of a vector, or with none, a whole value.
struct Run {
    source: u32,
    lanes: Vec<u32>,
}

fn extend(runs: &mut Vec<Run>, source: u32, lane: u32) {
    match runs.last_mut().filter(|run| run.source == source && !run.lanes.is_empty()) {
        Some(run) => run.lanes.push(lane),
        None => runs.push(Run { source, lanes: vec![lane] }),
    }
}

impl<'v> Pen<'v> {
    pub fn shuffle(&mut self, first: u32, second: u32, lanes: &[u32]) -> &mut Self {
        // LLVM fills a vector by setting one lane and repeating that.
        let is_repeated = |insert: &Instruction<'_>| lanes.iter().all(|&lane| lane == insert.arg(2));
        if let Some(insert) = self.unnamed(first, Op::CompositeInsert).filter(is_repeated) {
            self.absorb(insert);
            return self.construct(&[insert.arg(0)]);
        }
        let (mut runs, count) = (Vec::<Run>::new(), self.view.lanes(first));
        for &lane in lanes {
            match lane.checked_sub(count) {
                _ if lane == u32::MAX => {
                    let source = runs.last().map_or(first, |run| run.source);
                    extend(&mut runs, source, lane);
                }
                Some(lane) => extend(&mut runs, second, lane),
                None => extend(&mut runs, first, lane),
            }
        }
        self.gather(&runs)
    }

    /// `vec4(v.x, v.y, v.z, 1.0)` reads as `vec4(v, 1.0)`, and `vec3(x, x, x)` as `vec3(x)`.
    pub fn construct(&mut self, mut parts: &[u32]) -> &mut Self {
        if self.whole_matrix(parts).is_some() {
            return self;
        }
        let (mut runs, lanes) = (Vec::new(), self.view.lanes(self.inst.result_id()));
        if parts.len() == lanes as usize && parts.iter().all(|&part| part == parts[0]) {
            parts = &parts[..parts.len().min(1)];
        }
        for &part in parts {
            match self.lane_taken(part).filter(|_| lanes > 0 && parts.len() > 1) {
                Some(extract) => {
                    self.absorb(extract);
                    extend(&mut runs, extract.arg(0), extract.arg(1));
                }
                None => runs.push(Run { source: part, lanes: Vec::new() }),
            }
        }
        self.gather(&runs)
    }

    /// Inserts that set each lane of a vector in turn read as its constructor. This is the last of them.
    pub fn filled_vector(&mut self) -> Option<()> {
        let count = Some(self.view.lanes(self.inst.result_id())).filter(|count| (2..=16).contains(count))?;
        let earlier = |insert: &Instruction<'v>| self.unnamed(insert.arg(1), Op::CompositeInsert);
        let mut inserts: Vec<_> = std::iter::successors(Some(self.inst), earlier).take(count as usize).collect();
        let replaced = self.unnamed(inserts.last()?.arg(1), Op::Load).filter(|load| load.args().len() == 1);
        inserts.sort_by_key(|insert| insert.arg(2));
        inserts.iter().map(|insert| insert.arg(2)).eq(0..count).then_some(())?;
        self.construct(&inserts.iter().map(|insert| insert.arg(0)).collect::<Vec<_>>());
        let own = self.inst.index();
        inserts.into_iter().filter(|insert| insert.index() != own).chain(replaced).for_each(|inst| self.absorb(inst));
        Some(())
    }

    /// The definition of `id`, if it has this opcode and no name to keep.
    pub fn unnamed(&self, id: u32, op: Op) -> Option<Instruction<'v>> {
        self.view.defined_by(id, op).filter(|inst| !self.view.keeps_name(inst.index()))
    }

    /// The instruction that takes this value from a vector.
    fn lane_taken(&self, id: u32) -> Option<Instruction<'v>> {
        self.unnamed(id, Op::CompositeExtract).filter(|extract| self.view.lanes(extract.arg(0)) > 0)
    }

    fn gather(&mut self, runs: &[Run]) -> &mut Self {
        if let [run] = runs
            && !run.lanes.is_empty()
        {
            return self.run(run, POSTFIX);
        }
        self.name(self.inst.type_id()).text("(");
        for run in runs {
            self.comma().run(run, LOOSEST);
        }
        self.text(")")
    }

    fn run(&mut self, Run { source, lanes }: &Run, least: u8) -> &mut Self {
        let count = self.view.lanes(*source);
        if lanes.is_empty() || lanes.iter().copied().eq(0..count) {
            return self.value(*source, least);
        }
        let constant = self.view.defined_by(*source, Op::ConstantComposite);
        match (constant, &lanes[..]) {
            (Some(constant), &[lane]) if lane < count => self.value(constant.arg(lane as usize), least),
            _ => self.hole(*source, POSTFIX).swizzle(count, lanes),
        }
    }

    pub fn store(&mut self, pointer: u32, value: u32) -> &mut Self {
        if self.swizzled_store(pointer, value).or_else(|| self.shuffled_store(pointer, value)).is_none() {
            self.form.target = self.view.defined_by(pointer, Op::Variable).map(Instruction::index);
            self.place(pointer).text(" = ").value(value, LOOSEST);
        }
        self
    }

    /// `v.xyz = e` is compiled as a chain, an extract and a store for each lane. This is the last of those stores.
    fn swizzled_store(&mut self, pointer: u32, value: u32) -> Option<()> {
        const STEP: usize = 3;
        let (view, source) = (self.view, self.lane_taken(value)?.arg(0));
        let last = view.module.definition(pointer).filter(|chain| is_chain(chain.op()))?;
        let (count, vector) = (view.lanes(source) as usize, last.args().split_last()?.1);
        let start = (self.inst.index() + 1).checked_sub(STEP * count).filter(|_| count <= 4)?;
        let mut lanes = Vec::new();
        for lane in 0..count {
            let [chain, extract, store] = [0, 1, 2].map(|at| view.module.instruction(start + STEP * lane + at));
            let is_alike = (chain.op(), extract.op(), store.op()) == (last.op(), Op::CompositeExtract, Op::Store)
                && chain.args().split_last()?.1 == vector
                && extract.args() == [source, lane as u32]
                && store.args() == [chain.result_id(), extract.result_id()];
            lanes.push(view.number(*chain.args().last()?).filter(|_| is_alike)?);
        }
        let target = self.type_along(vector).filter(|ty| ty.op() == Op::TypeVector)?;
        self.form.absorbed.extend(start..self.inst.index());
        self.chain(last, vector.len()).swizzle(target.arg(1), &lanes).text(" = ").hole(source, LOOSEST);
        Some(())
    }

    /// Older compilers make a load, a shuffle and a store of `v.xyz = e`.
    fn shuffled_store(&mut self, pointer: u32, value: u32) -> Option<()> {
        let shuffle = self.unnamed(value, Op::VectorShuffle)?;
        let (load, source) = (self.unnamed(shuffle.arg(0), Op::Load)?, shuffle.arg(1));
        let (count, picks) = (self.view.lanes(value), shuffle.args().get(2..)?);
        let lane_of = |taken| picks.iter().position(|&pick| pick.checked_sub(count) == Some(taken));
        let lanes: Vec<u32> =
            (0..self.view.lanes(source)).map(|taken| Some(lane_of(taken)? as u32)).collect::<Option<_>>()?;
        let is_adjacent = [load.index() + 2, shuffle.index() + 1] == [self.inst.index(); 2];
        let keeps_the_rest = picks.iter().zip(0..).all(|(&pick, lane)| pick == lane || lanes.contains(&lane));
        let is_place = load.args() == [pointer] && self.view.is_place(pointer);
        (is_adjacent && keeps_the_rest && is_place && !lanes.is_empty()).then_some(())?;
        self.absorb(load);
        self.absorb(shuffle);
        self.place(pointer).swizzle(count, &lanes).text(" = ").hole(source, LOOSEST);
        Some(())
    }

    /// The type that a base pointer and these indices lead to.
    fn type_along(&self, chain: &[u32]) -> Option<Instruction<'v>> {
        let (view, (base, indices)) = (self.view, chain.split_first()?);
        indices.iter().try_fold(view.pointee(*base)?, |ty, &index| {
            let part = if ty.op() == Op::TypeStruct { view.number(index)? } else { 0 };
            view.module.definition(ty.arg(part as usize))
        })
    }

    pub fn call(&mut self, function: u32, arguments: &[u32]) -> &mut Self {
        self.name(function).text("(");
        for &argument in arguments {
            match self.temporary(argument) {
                Some((variable, store)) => {
                    self.absorb(variable);
                    self.absorb(store);
                    self.comma().value(store.arg(1), LOOSEST)
                }
                None => self.comma().argument(argument),
            };
        }
        self.text(")")
    }

    /// A variable that a compiler made to pass a value in, and the one store to it.
    fn temporary(&self, id: u32) -> Option<(Instruction<'v>, Instruction<'v>)> {
        let (variable, node) = (self.view.defined_by(id, Op::Variable)?, self.view.node(id)?);
        let is_made_up = !node.is_named || node.name == "param" || node.name.starts_with("param_");
        let is_local = variable.index() > self.view.code_start && variable.args().len() == 1;
        let is_only_passed = node.uses == 2 && node.last_store > variable.index();
        let store = self.view.module.instruction(node.last_store);
        let is_plain = self.view.nodes[node.last_store].form.target == Some(variable.index());
        let is_near = node.last_store > self.view.last_label;
        (is_made_up && is_local && is_only_passed && is_plain && is_near && !self.view.is_kernel)
            .then_some((variable, store))
    }
}
