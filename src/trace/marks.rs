//! What differs between two versions of an instruction, or of a line of code.

use rustc_hash::FxHashMap;

use super::align::longest_rising;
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

/// The words and symbols to mark in two versions of a line of code. Between their common start and their common end,
/// the nth occurrence of a token pairs with the nth on the other side.
pub fn differing_tokens(old_text: &str, new_text: &str) -> (Marks, Marks) {
    let (old, new) = (tokens(old_text), tokens(new_text));
    let same = |(a, b): &(&Token, &Token)| a.text == b.text;
    let start = old.iter().zip(&new).take_while(same).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(same).count();
    let (old, new) = (&old[start..old.len() - end], &new[start..new.len() - end]);

    let mut places = FxHashMap::<&str, Vec<usize>>::default();
    old.iter().enumerate().rev().for_each(|(at, token)| places.entry(token.text).or_default().push(at));
    let origins: Vec<_> = new.iter().map(|token| places.get_mut(token.text)?.pop()).collect();
    let (mut old, mut new): (Vec<_>, Vec<_>) = (old.iter().map(Some).collect(), new.iter().map(Some).collect());
    for (from, to) in longest_rising(&origins) {
        (old[from], new[to]) = (None, None);
    }
    (runs(&old), runs(&new))
}

struct Token<'t> {
    start: usize,
    text: &'t str,
}

fn tokens(text: &str) -> Vec<Token<'_>> {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (mut tokens, mut start) = (Vec::new(), 0);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let goes_on = |letter: char| is_word(letter) || (letter == '.' && first.is_ascii_digit());
        let length =
            if is_word(first) { rest.find(|letter| !goes_on(letter)).unwrap_or(rest.len()) } else { first.len_utf8() };
        tokens.extend((first != ' ').then(|| Token { start, text: &rest[..length] }));
        start += length;
    }
    tokens
}

/// One mark for each run of tokens that are present.
fn runs(tokens: &[Option<&Token>]) -> Marks {
    let span = |run: &[Option<&Token>]| {
        let (first, last) = ((*run.first()?)?, (*run.last()?)?);
        Some((first.start, last.start + last.text.len()))
    };
    tokens.split(Option::is_none).filter_map(span).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked<'t>(old: &'t str, new: &'t str) -> [Vec<&'t str>; 2] {
        let (was, is) = differing_tokens(old, new);
        [(old, was), (new, is)].map(|(text, marks)| marks.into_iter().map(|(start, end)| &text[start..end]).collect())
    }

    #[test]
    fn only_the_tokens_that_differ_are_marked() {
        assert_eq!(marked("x = a * b * v;", "x = a * (b * v);"), [vec![], vec!["(", ")"]]);
        assert_eq!(marked("  é = pow(t, 2.0);", "é = t * t;"), [vec!["pow(", ", 2.0)"], vec!["* t"]]);
        assert_eq!(marked("y = 1.5;", "y = 1.25;"), [["1.5"], ["1.25"]]);
    }
}
