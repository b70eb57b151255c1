//! How many invocations run, and the built-in inputs that tell each which it is.

use crate::grammar::BuiltIn;
use crate::interpret::program::{Key, SUBGROUP_SIZE};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Dispatch {
    pub groups: [u32; 3],
    /// For a stage without workgroups, the invocations are one group.
    pub group_size: [u32; 3],
}

impl Dispatch {
    pub fn group_invocations(self) -> u64 {
        volume(self.group_size)
    }

    pub fn invocations(self) -> u64 {
        volume(self.groups).saturating_mul(self.group_invocations())
    }
}

pub fn volume(size: [u32; 3]) -> u64 {
    size.into_iter().fold(1, |volume, length| volume.saturating_mul(length.into()))
}

fn coordinates(index: u64, size: [u32; 3]) -> [u64; 3] {
    let [x, y, _] = size.map(u64::from);
    [index % x, index / x % y, index / x / y]
}

/// A built-in input that follows from an invocation's place in the dispatch.
pub fn computed(built_in: BuiltIn, dispatch: Dispatch, group: u64, local: u64) -> Option<[u64; 3]> {
    let (size, groups) = (dispatch.group_size.map(u64::from), dispatch.groups.map(u64::from));
    let (local_id, group_id) = (coordinates(local, dispatch.group_size), coordinates(group, dispatch.groups));
    let global_id = [0, 1, 2].map(|axis| group_id[axis] * size[axis] + local_id[axis]);
    let global_size = [0, 1, 2].map(|axis| groups[axis] * size[axis]);
    let width = SUBGROUP_SIZE as u64;
    let (own_bit, all_bits) = (1 << (local % width), (1 << width) - 1);
    let number = match built_in {
        BuiltIn::LocalInvocationId => return Some(local_id),
        BuiltIn::WorkgroupId => return Some(group_id),
        BuiltIn::GlobalInvocationId => return Some(global_id),
        BuiltIn::WorkgroupSize | BuiltIn::EnqueuedWorkgroupSize => return Some(size),
        BuiltIn::NumWorkgroups => return Some(groups),
        BuiltIn::GlobalSize => return Some(global_size),
        BuiltIn::GlobalOffset | BuiltIn::HelperInvocation => 0,
        BuiltIn::WorkDim => 3,
        BuiltIn::LocalInvocationIndex | BuiltIn::InvocationId => local,
        BuiltIn::GlobalLinearId => {
            (0..3).rev().fold(0u64, |id, axis| id.wrapping_mul(global_size[axis]).wrapping_add(global_id[axis]))
        }
        BuiltIn::SubgroupSize | BuiltIn::SubgroupMaxSize => width,
        BuiltIn::NumSubgroups | BuiltIn::NumEnqueuedSubgroups => dispatch.group_invocations().div_ceil(width),
        BuiltIn::SubgroupId => local / width,
        BuiltIn::SubgroupLocalInvocationId => local % width,
        BuiltIn::SubgroupEqMask => own_bit,
        BuiltIn::SubgroupLtMask => own_bit - 1,
        BuiltIn::SubgroupLeMask => 2 * own_bit - 1,
        BuiltIn::SubgroupGeMask => all_bits & !(own_bit - 1),
        BuiltIn::SubgroupGtMask => all_bits & !(2 * own_bit - 1),
        _ => return None,
    };
    Some([number, 0, 0])
}

/// Whether the machine supplies this input itself.
pub fn is_computed(key: &Key) -> bool {
    let single = Dispatch { groups: [1; 3], group_size: [1; 3] };
    matches!(key, Key::BuiltInInput(built_in) if computed(*built_in, single, 0, 0).is_some())
}
