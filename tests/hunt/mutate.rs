//! Changes to a real module that keep its meaning, so that the optimizer meets the same program in other shapes.

use spvlab::{DisassembleOptions, ValidateOptions, assemble, disassemble, validate};

/// An instruction's words, with a result as `%1 = Op...`.
type Line = Vec<String>;

/// The lines of a module, and the one being mutated.
struct Site<'a> {
    lines: Vec<Line>,
    at: usize,
    bool_type: String,
    /// A stem for new ids.
    fresh: String,
    random: &'a mut fastrand::Rng,
}

const MUTATIONS: [fn(&mut Site) -> Option<()>; 7] =
    [copy_result, exchange_operands, through_local, negate_condition, split_block, change_hint, through_branch];
const ATTEMPTS: usize = 120;

pub fn mutate(module: Vec<u32>, validation: &ValidateOptions, random: &mut fastrand::Rng) -> Vec<u32> {
    let text = disassemble(&module, &DisassembleOptions::from_flags(["--raw-id", "--no-indent"]).unwrap()).unwrap();
    // A string may hold anything, so only the functions are taken apart.
    let start = text.match_indices(" = OpFunction ").next().and_then(|(at, _)| text[..at].rfind('\n'));
    let Some((head, code)) = start.map(|start| text.split_at(start)) else { return module };
    let lines = code.lines().map(words).collect();
    let bool_type = head.lines().find_map(|line| line.strip_suffix(" = OpTypeBool")).unwrap_or_default().into();
    let mut site = Site { lines, at: 0, bool_type, fresh: String::new(), random };
    for attempt in 0..site.random.usize(1..ATTEMPTS) {
        (site.at, site.fresh) = (site.random.usize(..site.lines.len()), format!("%m{attempt}"));
        MUTATIONS[site.random.usize(..MUTATIONS.len())](&mut site);
    }
    let (globals, code): (Vec<&Line>, Vec<&Line>) =
        site.lines.iter().partition(|line| line.get(2).is_some_and(|op| op == "OpTypePointer"));
    let code: Vec<String> = globals.into_iter().chain(code).map(|line| line.join(" ")).collect();
    // A few instructions take only certain others' results, which no mutation here knows of.
    let mutated = assemble(&*format!("{head}\n{}", code.join("\n")), &Default::default());
    mutated.ok().filter(|words| validate(words, validation).valid).unwrap_or(module)
}

fn words(line: &str) -> Line {
    line.split_whitespace().map(String::from).collect()
}

fn opcode(line: &Line) -> &str {
    line.get(if line.get(1).is_some_and(|word| word == "=") { 2 } else { 0 }).map_or("", |word| word)
}

impl Site<'_> {
    fn is(&self, opcodes: &str) -> Option<()> {
        opcodes.split(' ').any(|name| opcode(&self.lines[self.at]).strip_prefix("Op") == Some(name)).then_some(())
    }

    /// Renames the result of an arithmetic instruction to the fresh id. Returns its old id and its type.
    fn take_result(&mut self) -> Option<(String, String)> {
        self.is("IAdd ISub IMul FAdd FSub FMul FDiv Dot VectorTimesScalar MatrixTimesVector VectorShuffle BitwiseAnd")?;
        let line = &mut self.lines[self.at];
        Some((std::mem::replace(&mut line[0], self.fresh.clone()), line[3].clone()))
    }

    fn type_of(&self, id: &String) -> Option<String> {
        self.lines.iter().find(|line| line.first() == Some(id))?.get(3).cloned()
    }

    fn insert(&mut self, at: usize, text: &str) {
        self.lines.splice(at..at, text.split(';').map(words));
    }

    fn last_before(&self, name: &str) -> Option<usize> {
        self.lines[..self.at].iter().rposition(|line| opcode(line) == name)
    }

    /// Tells the phis that the current block's edges will come from `label`. A loop's header cannot be split.
    fn hand_edges_to(&mut self, label: &str) -> Option<()> {
        let mut rest = self.lines[self.at..].iter().map(opcode).take_while(|&op| op != "OpLabel");
        let old = self.lines[self.last_before("OpLabel")?][0].clone();
        rest.all(|op| op != "OpLoopMerge").then_some(())?;
        let phis = self.lines.iter_mut().filter(|line| opcode(line) == "OpPhi");
        phis.flatten().filter(|word| **word == old).for_each(|word| *word = label.into());
        Some(())
    }
}

fn copy_result(site: &mut Site) -> Option<()> {
    let (id, ty) = site.take_result()?;
    site.insert(site.at + 1, &format!("{id} = OpCopyObject {ty} {}", site.fresh));
    Some(())
}

fn exchange_operands(site: &mut Site) -> Option<()> {
    site.is("IAdd IMul FAdd FMul Dot BitwiseAnd BitwiseOr BitwiseXor IEqual INotEqual LogicalAnd LogicalOr")?;
    site.lines[site.at].swap(4, 5);
    Some(())
}

fn through_local(site: &mut Site) -> Option<()> {
    let ((id, ty), new) = (site.take_result()?, site.fresh.clone());
    let function = site.last_before("OpFunction")?;
    let entry = function + site.lines[function..].iter().position(|line| opcode(line) == "OpLabel")?;
    site.insert(site.at + 1, &format!("OpStore {new}_local {new}; {id} = OpLoad {ty} {new}_local"));
    site.insert(
        entry + 1,
        &format!("{new}_pointer = OpTypePointer Function {ty}; {new}_local = OpVariable {new}_pointer Function"),
    );
    Some(())
}

fn negate_condition(site: &mut Site) -> Option<()> {
    site.is("BranchConditional").filter(|()| site.lines[site.at].len() == 4)?;
    let condition = site.lines[site.at][1].clone();
    site.lines[site.at][1] = site.fresh.clone();
    site.lines[site.at].swap(2, 3);
    let before = site.at - usize::from(opcode(&site.lines[site.at - 1]).ends_with("Merge"));
    site.insert(before, &format!("{} = OpLogicalNot {} {condition}", site.fresh, site.bool_type));
    Some(())
}

fn split_block(site: &mut Site) -> Option<()> {
    let label = site.fresh.clone();
    site.is("Store Branch").filter(|()| !opcode(&site.lines[site.at - 1]).ends_with("Merge"))?;
    site.hand_edges_to(&label)?;
    site.insert(site.at, &format!("OpBranch {label}; {label} = OpLabel"));
    Some(())
}

fn change_hint(site: &mut Site) -> Option<()> {
    let (at, hints) = match opcode(&site.lines[site.at]) {
        "OpFunction" => (4, ["None", "Inline", "DontInline"]),
        "OpSelectionMerge" => (2, ["None", "Flatten", "DontFlatten"]),
        "OpLoopMerge" if site.lines[site.at].len() == 4 => (3, ["None", "Unroll", "DontUnroll"]),
        _ => return None,
    };
    site.lines[site.at][at] = hints[site.random.usize(..3)].into();
    Some(())
}

/// A select becomes a branch and a phi, if its condition is a scalar.
fn through_branch(site: &mut Site) -> Option<()> {
    let new = site.fresh.clone();
    site.is("Select")?;
    let [id, _, _, ty, condition, yes, no] = <[String; 7]>::try_from(site.lines[site.at].clone()).ok()?;
    (site.type_of(&condition)? == site.bool_type).then_some(())?;
    site.hand_edges_to(&format!("{new}_join"))?;
    site.lines.remove(site.at);
    site.insert(
        site.at,
        &format!(
            "OpSelectionMerge {new}_join None; OpBranchConditional {condition} {new}_yes {new}_no; {new}_yes = OpLabel; \
             OpBranch {new}_join; {new}_no = OpLabel; OpBranch {new}_join; {new}_join = OpLabel; \
             {id} = OpPhi {ty} {yes} {new}_yes {no} {new}_no"
        ),
    );
    Some(())
}
