//! Pairs the instructions of two stages by identity, in O(n log n).

use rustc_hash::FxHashMap;

/// One row of an alignment. The numbers are indices of instructions, the one before first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Kept(usize, usize),
    Removed(usize),
    Added(usize),
    /// Where a moved instruction was.
    MovedFrom(usize, usize),
    /// Where it is now.
    MovedTo(usize, usize),
}

/// Of the instructions on both sides, the largest set that keeps its order counts as staying; the others moved.
pub fn align(before: &[u32], after: &[u32]) -> Vec<Step> {
    let mut unmatched: FxHashMap<u32, usize> = before.iter().copied().zip(0..).collect();
    let origins: Vec<Option<usize>> = after.iter().map(|identity| unmatched.remove(identity)).collect();
    let mut destinations = vec![None; before.len()];
    for (new, old) in origins.iter().enumerate() {
        if let &Some(old) = old {
            destinations[old] = Some(new);
        }
    }

    let mut steps = Vec::with_capacity(before.len().max(after.len()));
    let (mut old, mut new) = (0, 0);
    for (next_old, next_new) in longest_rising(&origins).into_iter().chain([(before.len(), after.len())]) {
        steps
            .extend((old..next_old).map(|at| destinations[at].map_or(Step::Removed(at), |to| Step::MovedFrom(at, to))));
        steps.extend((new..next_new).map(|at| origins[at].map_or(Step::Added(at), |from| Step::MovedTo(from, at))));
        if next_old < before.len() {
            steps.push(Step::Kept(next_old, next_new));
        }
        (old, new) = (next_old + 1, next_new + 1);
    }
    steps
}

/// A longest rising subsequence, as pairs of value and position, by patience sorting.
pub(super) fn longest_rising(values: &[Option<usize>]) -> Vec<(usize, usize)> {
    // `ends[k]` is the position of the least value that ends a rising run of k + 1.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = vec![None; values.len()];
    for (position, value) in values.iter().enumerate().filter(|(_, value)| value.is_some()) {
        let length = ends.partition_point(|&end| values[end] < *value);
        previous[position] = length.checked_sub(1).map(|shorter| ends[shorter]);
        match ends.get_mut(length) {
            Some(end) => *end = position,
            None => ends.push(position),
        }
    }
    let backwards = std::iter::successors(ends.last().copied(), |&position| previous[position]);
    let mut run: Vec<_> = backwards.filter_map(|position| Some((values[position]?, position))).collect();
    run.reverse();
    run
}

#[cfg(test)]
mod tests {
    use super::Step::*;
    use super::*;

    #[test]
    fn a_replacement_shows_the_removal_first() {
        assert_eq!(align(&[1, 2, 3], &[1, 9, 3]), [Kept(0, 0), Removed(1), Added(1), Kept(2, 2)]);
    }

    #[test]
    fn a_hoisted_instruction_moves_and_those_that_it_passes_stay() {
        let steps = align(&[1, 2, 3, 4], &[4, 1, 2, 3]);
        assert_eq!(steps, [MovedTo(3, 0), Kept(0, 1), Kept(1, 2), Kept(2, 3), MovedFrom(3, 0)]);
    }

    #[test]
    fn every_instruction_of_both_sides_appears_once_and_in_order() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let mut side = || (0..random.usize(..20)).map(|_| random.u32(..16)).collect::<Vec<_>>();
            let (before, after) = (side(), side());
            let (mut olds, mut news) = (Vec::new(), Vec::new());
            for step in align(&before, &after) {
                if let Kept(old, new) | MovedFrom(old, new) | MovedTo(old, new) = step {
                    assert_eq!(before[old], after[new]);
                }
                if let Kept(old, _) | Removed(old) | MovedFrom(old, _) = step {
                    olds.push(old);
                }
                if let Kept(_, new) | Added(new) | MovedTo(_, new) = step {
                    news.push(new);
                }
            }
            assert!(olds.into_iter().eq(0..before.len()) && news.into_iter().eq(0..after.len()));
        }
    }
}
