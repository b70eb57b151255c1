//! Loads only the members of a struct or an array that are used, through `OpCopyLogical` too. The new loads stand
//! where the old one did, so they see the same memory.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Argument, Context, Goal};
use crate::analysis::{cost, motion};
use crate::diagnostic::Error;
use crate::grammar::Op;
use crate::ir::{Edit, Flags, Func, Id, IdMap, Module};

/// In `-O`, an aggregate of which this much is used is loaded whole.
const MOST_USED: f64 = 0.5;
/// How many indices lead to a part.
const MAX_DEPTH: usize = 16;

type Path = SmallVec<[u32; 4]>;

/// A value that is a loaded aggregate, or a member of one.
struct Part {
    value: Id,
    load: Id,
    path: Path,
    /// Something does more with it than take it apart.
    is_used: bool,
}

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    cx.each_function_with(m, |places: &mut IdMap<usize>, m, cx, func| {
        if !m.may_hold_any(func, &[Op::CompositeExtract, Op::CopyLogical]) {
            return;
        }
        let mut parts = find_parts(m, func, places);
        parts.retain(|part| part.is_used);
        parts.sort_by(|a, b| (a.load, &a.path).cmp(&(b.load, &b.path)));
        for used in parts.chunk_by(|a, b| a.load == b.load) {
            if is_worthwhile(m, cx, used)
                && cx.remarks.fire("narrow.load", &[used[0].load], "only the members that are used are loaded")
            {
                load_parts(m, used);
            }
        }
    });
    Ok(())
}

/// `places` is a buffer.
fn find_parts(m: &Module, func: Func, places: &mut IdMap<usize>) -> Vec<Part> {
    let is_whole = |id: Id| m.op(id) == Op::Load && m.is_aggregate(m.ty(id)) && motion::may_access_by_members(m, id);
    let mut parts: Vec<Part> = Vec::new();
    places.clear();
    for value in m.instructions(func) {
        let takes_apart = matches!(m.op(value), Op::CompositeExtract | Op::CopyLogical);
        let whole = takes_apart.then(|| places.get(m.arg(value, 0))).flatten().map(|place| &parts[place]);
        let whole = whole.filter(|whole| m.is_aggregate(m.ty(whole.value)) && whole.path.len() < MAX_DEPTH);
        let (load, path) = match whole {
            Some(whole) => (whole.load, whole.path.iter().copied().chain(m.lits(value)).collect()),
            None if is_whole(value) => (value, Path::new()),
            None => continue,
        };
        if !m.has(value, Flags::OPAQUE | Flags::PINNED) && m.allows(value, Edit::Replace) {
            places.insert(value, parts.len());
            parts.push(Part { value, load, path, is_used: false });
        }
    }
    if !parts.is_empty() {
        for user in m.instructions(func).filter(|&user| !places.contains(user)) {
            m.args(user).filter_map(|arg| places.get(arg)).for_each(|place| parts[place].is_used = true);
        }
    }
    parts
}

fn is_worthwhile(m: &Module, cx: &Context, used: &[Part]) -> bool {
    let scalars = |value| f64::from(cost::scalars(m, m.ty(value)));
    let distinct = used.chunk_by(|a, b| a.path == b.path);
    let share = distinct.clone().map(|same| scalars(same[0].value)).sum::<f64>() / scalars(used[0].load);
    !used[0].path.is_empty()
        && match (cx.argument, cx.goal) {
            (&Argument::Share(limit), _) => share < limit || limit >= 1.0,
            (_, Goal::Speed) => share < MOST_USED,
            (_, Goal::Size) => distinct.count() == 1,
        }
}

fn load_parts(m: &mut Module, used: &[Part]) {
    let mut loaded = FxHashMap::default();
    for Part { value, load, path, .. } in used {
        let member = *loaded.entry(path).or_insert_with(|| m.insert_member_load(*load, path));
        if m.ty(member) == m.ty(*value) {
            m.replace(*value, member);
        } else {
            m.rewrite(*value, Op::CopyLogical, &[member.into()]);
        }
    }
}
