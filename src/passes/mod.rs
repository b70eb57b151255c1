//! The passes. `table.rs` lists them and the pipelines, `driver.rs` runs them, and `context.rs` is what each is given.

mod algebra;
mod blame;
mod calls;
mod context;
mod copy_blocks;
mod dead_code;
mod dead_lanes;
mod dead_stores;
mod device;
mod driver;
mod flow;
mod globals;
mod hlsl;
mod layout;
mod legalize;
mod locals;
mod loops;
mod narrow_loads;
mod normalize;
mod options;
mod portable;
mod precision;
mod propagate;
mod redundancy;
#[cfg(test)]
mod reference;
mod repair;
mod resources;
mod simplify;
mod table;
mod visits;
mod webgpu;

use crate::analysis::cost;
use crate::binary;
use crate::diagnostic::{Diagnostic, Error};
use crate::ir::Module;
pub use crate::ir::{Remark, Snapshot};
use context::Context;
use driver::Driver;
pub use hlsl::obstacles::CODE as STILL_ILLEGAL;
pub use layout::packing::Packing;
pub use options::{Argument, Goal, Options, Request, SpecConstant, names_to_disable};
pub use resources::bindings::{BindingKind, MovedBinding};
pub use table::{
    COMBINE_SAMPLERS, FOR_WEBGPU, FREEZE, LEGALIZE_HLSL, PACK_STRUCT, PASSES, PIPELINE, Pass, RECONVERGENCE,
    SET_DEFAULTS, SWITCH_SET, Step, UNROLL_PARTIAL, UNSUPPORTED,
};
pub use table::{DEAD_CODE, ENTRY, NARROW_LOADS, NORMALIZE, SIMPLIFY, UNUSED_GLOBALS};

/// Watches the passes run. Without one, no snapshot or remark is made.
pub trait Observer {
    fn pass_started(&mut self, _pass: &'static Pass) {}

    fn pass_finished(&mut self, _pass: &'static Pass) {}

    /// Comes before the first result and each that has a snapshot, with the module's [estimated cost](cost::estimate).
    fn pass_cost(&mut self, _cost: u64) {}

    /// `snapshot` is `None` if the pass changed nothing. An error stops the pipeline.
    fn pass_result(
        &mut self,
        pass: &'static Pass,
        snapshot: Option<Snapshot>,
        remarks: Vec<Remark>,
    ) -> Result<(), Error>;
}

pub struct Output {
    pub words: Vec<u32>,
    /// Warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// The [estimates](cost::estimate) for the input and the output.
    pub costs: [u64; 2],
    pub moved_bindings: Vec<MovedBinding>,
}

/// `verifies` holds the IR to its invariants after each pass, which only a valid input can meet.
pub fn optimize(
    input: &binary::Module<'_>,
    options: &Options,
    verifies: bool,
    observer: Option<&mut dyn Observer>,
) -> Result<Output, Error> {
    let mut m = Module::load(input)?;
    if options.requests.is_empty() {
        return leave_unchanged(m, options);
    }
    let mut driver = Driver::new(&mut m, options, verifies, observer);
    driver.run(&mut m, table::NORMALIZE)?;
    let cost_before = cost::estimate(&m);
    for request in &options.requests {
        driver.cx.start_request(request);
        driver.run(&mut m, request.step)?;
    }
    let Context { warnings: diagnostics, moved_bindings, .. } = driver.cx;
    Ok(Output { words: m.write()?, diagnostics, moved_bindings, costs: [cost_before, cost::estimate(&m)] })
}

fn leave_unchanged(mut m: Module, options: &Options) -> Result<Output, Error> {
    // The estimate needs the blocks in order, which the output must not show.
    let words = m.write()?;
    Context::new(&m, options, false).each_function(&mut m, |m, _, func| m.order_blocks(func));
    Ok(Output { words, diagnostics: Vec::new(), moved_bindings: Vec::new(), costs: [cost::estimate(&m); 2] })
}
