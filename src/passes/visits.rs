//! Which functions each pass has seen as they are now, and so may skip.

use super::table::{self, PASSES, Step};
use crate::ir::{Func, Module};

/// No function has this version.
const NEVER: u64 = u64::MAX;

pub struct Visits {
    /// For each pass in turn, the [version](Module::version) in which it last left each function.
    versions: Vec<u64>,
    function_count: usize,
}

impl Visits {
    pub fn none(m: &Module) -> Self {
        Self { versions: vec![NEVER; PASSES.len() * m.func_limit()], function_count: m.func_limit() }
    }

    pub fn forget(&mut self) {
        self.versions.fill(NEVER);
    }

    #[inline]
    fn slot(&self, pass: usize, func: Func) -> usize {
        assert!(func.index() < self.function_count, "a pass that adds a function must forget the facts");
        pass * self.function_count + func.index()
    }

    #[inline]
    pub fn has_seen(&self, pass: usize, func: Func, version: u64) -> bool {
        self.versions[self.slot(pass, func)] == version
    }

    /// Records that `pass` has taken `func` from one version to another, and has no more to do there.
    pub fn record(&mut self, pass: usize, func: Func, before: u64, after: u64) {
        self.set(pass, func, after);
        if Step::Run(pass) == table::DEAD_CODE {
            for blind in table::BLIND_TO_DEAD_CODE.iter().filter_map(|step| step.index()) {
                if self.has_seen(blind, func, before) {
                    self.set(blind, func, after);
                }
            }
        }
    }

    fn set(&mut self, pass: usize, func: Func, version: u64) {
        let slot = self.slot(pass, func);
        self.versions[slot] = version;
    }
}
