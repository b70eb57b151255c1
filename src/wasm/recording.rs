//! Makes a trace, and hands all of it to JavaScript.

use js_sys::{Array, Function, Uint8Array};
use wasm_bindgen::prelude::*;

use super::convert::{bytes, data, extended, object, words};
use super::views::pack_names;
use crate::api::OptimizeOptions;
use crate::diagnostic::Error;
use crate::js::CheckResult;
use crate::passes::{Observer, Pass, Remark, Snapshot};

#[wasm_bindgen]
pub fn trace(input: &Uint8Array, flags: Vec<String>, proceed: &Function) -> Result<JsValue, Error> {
    let options = OptimizeOptions::from_flags(flags)?;
    let input = bytes(input);
    let source = options.read((&input).into())?;
    let mut progress = Progress { proceed, index: 0, is_stopped: false };
    let mut trace = options.record(&source, &super::now, Some(&mut progress))?;

    let passes = Array::from_iter(trace.passes().iter().map(|pass| match &pass.check {
        Some(comparison) => extended(data(pass), &[("check", data(&CheckResult::new(comparison)))]),
        None => data(pass),
    }));
    let lines = (0..trace.optimized().stats.before.instructions).map_while(|index| source.place(index).line);
    let result = extended(
        super::optimized(trace.optimized()),
        &[
            ("passes", passes.clone().into()),
            ("inputLines", words(&lines.collect::<Vec<_>>())),
            ("names", pack_names(&trace.names, &trace.hints).into()),
        ],
    );
    for (stage, snapshot) in trace.snapshots.drain(..) {
        let successors: Vec<u32> = snapshot.successors.iter().flat_map(|&(old, new)| [old, new]).collect();
        let snapshot = object(&[
            ("binary", words(&snapshot.words)),
            ("identities", words(&snapshot.identities)),
            ("successors", words(&successors)),
        ]);
        match stage.checked_sub(1) {
            None => extended(result.clone(), &[("input", snapshot)]),
            Some(index) => extended(passes.get(index as u32), &[("snapshot", snapshot)]),
        };
    }
    Ok(result)
}

/// Tells the caller of each pass, and stops when that returns false.
struct Progress<'a> {
    proceed: &'a Function,
    index: u32,
    is_stopped: bool,
}

impl Observer for Progress<'_> {
    fn pass_started(&mut self, pass: &'static Pass) {
        self.is_stopped =
            self.proceed.call2(&JsValue::NULL, &pass.name.into(), &self.index.into()) != Ok(JsValue::TRUE);
        self.index += 1;
    }

    fn pass_result(&mut self, _: &'static Pass, _: Option<Snapshot>, _: Vec<Remark>) -> Result<(), Error> {
        if self.is_stopped { Err(Error::usage("the trace was stopped")) } else { Ok(()) }
    }
}
