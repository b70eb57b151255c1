//! The text of `opt --print-all` and `opt --time-report`.

use super::Host;
use crate::api::disassemble;
use crate::diagnostic::Error;
use crate::passes::{Observer, Pass, Remark, Snapshot};
use crate::text::DisassembleOptions;

pub struct PassLog<'a> {
    host: &'a dyn Host,
    file: &'a str,
    prints_modules: bool,
    text: String,
    started: f64,
    /// Each pass that ran, with its milliseconds.
    times: Vec<(&'static str, f64)>,
}

impl<'a> PassLog<'a> {
    pub fn new(host: &'a dyn Host, file: &'a str, prints_modules: bool) -> Self {
        Self { host, file, prints_modules, text: String::new(), started: 0.0, times: Vec::new() }
    }

    pub fn finish(mut self, with_times: bool) -> String {
        if with_times {
            self.times.push(("total", self.times.iter().map(|(_, time)| time).sum()));
            self.text += &format!("; {}: time of each pass\n", self.file);
            self.text.extend(self.times.iter().map(|(name, time)| format!("{time:10.3} ms  {name}\n")));
        }
        self.text
    }
}

impl Observer for PassLog<'_> {
    fn pass_started(&mut self, _: &'static Pass) {
        self.started = self.host.now();
    }

    fn pass_finished(&mut self, pass: &'static Pass) {
        self.times.push((pass.name, self.host.now() - self.started));
    }

    fn pass_result(&mut self, pass: &'static Pass, snapshot: Option<Snapshot>, _: Vec<Remark>) -> Result<(), Error> {
        if let Some(snapshot) = snapshot.filter(|_| self.prints_modules) {
            let options = DisassembleOptions {
                header: false,
                max_id_bound: u32::MAX,
                handle_unknown_opcodes: true,
                ..Default::default()
            };
            self.text +=
                &format!("; {}: after {}\n{}\n", self.file, pass.name, disassemble(&snapshot.words, &options)?);
        }
        Ok(())
    }
}
