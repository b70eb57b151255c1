//! A long common subsequence, in time near linear.

use rustc_hash::FxHashMap;

use crate::trace::align::longest_rising;

/// Where one side is no longer than this, the longest subsequence is found by a table of both.
const MAX_TABLE_SIDE: usize = 128;

/// Rising pairs of positions at which `a` and `b` are equal.
pub fn common_subsequence(a: &[u64], b: &[u64]) -> Vec<(usize, usize)> {
    let is_same = |(a, b): &(&u64, &u64)| a == b;
    let start = a.iter().zip(b).take_while(is_same).count();
    let end = a[start..].iter().rev().zip(b[start..].iter().rev()).take_while(is_same).count();
    let (inner_a, inner_b) = (&a[start..a.len() - end], &b[start..b.len() - end]);
    let is_small = inner_a.len().min(inner_b.len()) <= MAX_TABLE_SIDE;
    let inner = if is_small { by_table(inner_a, inner_b) } else { by_occurrence(inner_a, inner_b) };
    let (head, tail) = ((0..start).map(|at| (at, at)), (a.len() - end..).zip(b.len() - end..b.len()));
    head.chain(inner.into_iter().map(|(a, b)| (start + a, start + b))).chain(tail).collect()
}

fn by_table(a: &[u64], b: &[u64]) -> Vec<(usize, usize)> {
    // The length of the longest subsequence of `a[i..]` and `b[j..]`.
    let at = |i: usize, j: usize| i * (b.len() + 1) + j;
    let mut lengths = vec![0u8; at(a.len(), b.len()) + 1];
    for (i, j) in (0..a.len()).rev().flat_map(|i| (0..b.len()).rev().map(move |j| (i, j))) {
        let without_one = lengths[at(i + 1, j)].max(lengths[at(i, j + 1)]);
        lengths[at(i, j)] = if a[i] == b[j] { lengths[at(i + 1, j + 1)] + 1 } else { without_one };
    }
    let (mut pairs, mut i, mut j) = (Vec::new(), 0, 0);
    while i < a.len() && j < b.len() {
        if a[i] == b[j] {
            pairs.push((i, j));
            (i, j) = (i + 1, j + 1);
        } else if lengths[at(i + 1, j)] >= lengths[at(i, j + 1)] {
            i += 1;
        } else {
            j += 1;
        }
    }
    pairs
}

/// Takes the values that both sides have equally often, and pairs the first with the first, and so on. If there are
/// none, it takes all values.
fn by_occurrence(a: &[u64], b: &[u64]) -> Vec<(usize, usize)> {
    let mut places: FxHashMap<u64, [Vec<usize>; 2]> = FxHashMap::default();
    for (side, values) in [a, b].into_iter().enumerate() {
        values.iter().enumerate().for_each(|(at, &value)| places.entry(value).or_default()[side].push(at));
    }
    let has_balanced = places.values().any(|[in_a, in_b]| in_a.len() == in_b.len());
    let mut origins = vec![None; b.len()];
    for [in_a, in_b] in places.values().filter(|[in_a, in_b]| !has_balanced || in_a.len() == in_b.len()) {
        in_a.iter().zip(in_b).for_each(|(&from, &to)| origins[to] = Some(from));
    }
    longest_rising(&origins)
}
