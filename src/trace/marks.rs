//! Which operands differ between two versions of an instruction.

use crate::text::{Part, Role};

/// Byte ranges of a line, as start and end.
pub type Marks = Vec<(usize, usize)>;

/// The parts to mark on each side. Lists of one length are compared place by place. In others, what stands between
/// their common start and their common end is marked, unless the other side has it there too.
pub fn differing_operands(old: &[Part], new: &[Part]) -> (Marks, Marks) {
    if old.len() == new.len() {
        let differs = |at: usize| old[at] != new[at];
        return (ranges(old, &differs), ranges(new, &differs));
    }
    let same = |(a, b): &(&Part, &Part)| a == b;
    let start = old.iter().zip(new).take_while(same).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(same).count();
    let marks = |side: &[Part], other: &[Part]| {
        let shared: rustc_hash::FxHashSet<&str> =
            other[start..other.len() - end].iter().map(|part| &*part.text).collect();
        ranges(side, &|at| (start..side.len() - end).contains(&at) && !shared.contains(&*side[at].text))
    };
    (marks(old, new), marks(new, old))
}

/// Where the chosen parts stand in the printed line.
fn ranges(parts: &[Part], is_chosen: &dyn Fn(usize) -> bool) -> Marks {
    let (mut marks, mut start) = (Marks::new(), 0);
    for (at, Part { role, text }) in parts.iter().enumerate() {
        if is_chosen(at) {
            marks.push((start, start + text.len()));
        }
        start += text.len() + if matches!(role, Role::Result(_)) { " = ".len() } else { " ".len() };
    }
    marks
}
