//! The ways to make a module smaller, in the order in which they are tried.

mod calls;
mod flow;
mod members;
mod removals;
mod values;

use super::edit::Edit;
use super::listing::{Line, Listing};

/// Something that a step could change.
#[derive(Clone, Copy)]
pub struct Site {
    /// The place of an instruction.
    place: usize,
    /// Which member, operand or replacement; each step has its own meaning for it.
    part: u32,
}

pub struct Step {
    /// In the order of the listing.
    pub sites: fn(&Listing) -> Vec<Site>,
    /// Edits some of the sites, which come last first.
    pub edit: fn(&mut Edit<'_>, &[Site]),
    /// Whether what loses its last user goes too.
    pub sweeps: bool,
    pub most_at_once: usize,
}

const fn step(sites: fn(&Listing) -> Vec<Site>, edit: fn(&mut Edit<'_>, &[Site])) -> Step {
    Step { sites, edit, sweeps: true, most_at_once: usize::MAX }
}

impl Step {
    /// For when the fault is in what would be swept away.
    const fn without_sweeping(self) -> Self {
        Self { sweeps: false, ..self }
    }

    const fn one_at_a_time(self) -> Self {
        Self { most_at_once: 1, ..self }
    }
}

/// Coarse steps come first, since each leaves fewer sites for the rest.
pub static STEPS: &[Step] = &[
    step(removals::debug_information, removals::remove),
    step(removals::entry_points, removals::remove),
    step(removals::unused, removals::remove),
    step(removals::functions, removals::remove).without_sweeping(),
    step(flow::constructs, flow::take_branch),
    step(removals::effects, removals::remove),
    step(flow::loops, flow::run_once),
    step(flow::loops, flow::run_once_and_carry),
    step(flow::branches::<0>, flow::take_branch),
    step(flow::branches::<1>, flow::take_branch),
    step(flow::cases, flow::remove_case),
    step(flow::functions, flow::remove_unreachable_blocks),
    step(calls::only_calls, calls::inline).without_sweeping().one_at_a_time(),
    step(flow::lone_edges, flow::join),
    step(values::sources::<0>, values::replace),
    step(removals::code, removals::remove).without_sweeping(),
    step(removals::unused, removals::remove),
    step(flow::constructs, flow::take_branch).without_sweeping(),
    step(flow::branches::<0>, flow::take_branch).without_sweeping(),
    step(flow::branches::<1>, flow::take_branch).without_sweeping(),
    step(flow::loops, flow::select_once),
    step(flow::plain_branches, flow::return_early).without_sweeping(),
    step(values::computed_vectors, values::make_threes),
    step(values::sources::<1>, values::replace),
    step(values::sources::<2>, values::replace),
    step(calls::unused_parameters, calls::remove_parameter).one_at_a_time(),
    step(calls::unused_results, calls::return_nothing).without_sweeping(),
    step(calls::uncalled, calls::make_entry_point).one_at_a_time(),
    step(values::optional_operands, values::truncate),
    step(values::strings, values::make_empty),
    step(members::partly_used_variables, members::narrow),
    step(members::unused_members, members::remove),
    step(values::composite_constants, values::make_null),
    step(values::later_constants, values::replace),
    step(removals::unused, removals::remove).without_sweeping(),
    step(removals::statements, removals::remove),
];

/// A site for each line that `part` has an answer for.
fn sites(listing: &Listing, mut part: impl FnMut(usize, &Line) -> Option<u32>) -> Vec<Site> {
    listing
        .lines
        .iter()
        .enumerate()
        .filter_map(|(place, line)| Some(Site { place, part: part(place, line)? }))
        .collect()
}

/// A site for each line that is `wanted`.
fn lines_where(listing: &Listing, wanted: impl Fn(usize, &Line) -> bool) -> Vec<Site> {
    sites(listing, |place, line| wanted(place, line).then_some(0))
}
