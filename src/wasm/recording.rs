//! Makes a trace, and hands all of it to JavaScript.

use js_sys::{Function, Uint8Array};
use wasm_bindgen::prelude::*;

use super::convert::{bytes, data, extended, object, words};
use super::views::pack_names;
use crate::api::{OptimizeOptions, Recorder, TracedPass};
use crate::diagnostic::Error;
use crate::js::CheckResult;
use crate::passes::{Observer, Pass, Remark, Snapshot};

/// `receive` gets the input's snapshot, and then each pass with its own as it ends, so the wasm holds few snapshots at a time.
#[wasm_bindgen]
pub fn trace(input: &Uint8Array, flags: Vec<String>, proceed: &Function, receive: &Function) -> Result<JsValue, Error> {
    let options = OptimizeOptions::from_flags(flags)?;
    let input = bytes(input);
    let source = options.read((&input).into())?;
    let hand_over = |pass: JsValue, snapshot: Option<&Snapshot>| {
        receive.call2(&JsValue::NULL, &pass, &snapshot.map(arrays).into()).expect("JavaScript has room for the stage");
    };
    let receiver = |pass: &TracedPass, snapshot: Option<&Snapshot>| {
        let check = pass.check.as_ref().map(|comparison| ("check", data(&CheckResult::new(comparison))));
        hand_over(extended(data(pass), check.as_slice()), snapshot);
    };
    let mut recorder = Recorder::new(&source, &super::now)?;
    hand_over(JsValue::UNDEFINED, Some(recorder.input()));
    recorder.receiver = Some(&receiver);
    let trace = options.record(&source, recorder, Some(&mut Progress { proceed, index: 0, is_stopped: false }))?;

    let lines = (0..trace.optimized().stats.before.instructions).map_while(|index| source.place(index).line);
    let names = pack_names(&trace.names, &trace.hints);
    Ok(extended(
        super::optimized(trace.optimized()),
        &[("inputLines", words(&lines.collect::<Vec<_>>())), ("names", names.into())],
    ))
}

fn arrays(snapshot: &Snapshot) -> JsValue {
    let successors: Vec<u32> = snapshot.successors.iter().flat_map(|&(old, new)| [old, new]).collect();
    object(&[
        ("binary", words(&snapshot.words)),
        ("identities", words(&snapshot.identities)),
        ("successors", words(&successors)),
    ])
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
