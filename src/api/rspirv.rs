//! Conversion to and from the `rspirv` crate's data representation.

use rspirv::binary::Assemble;
use rspirv::dr::{self, ModuleHeader};

use crate::diagnostic::{Diagnostic, Error};
use crate::grammar::TargetEnv;
use crate::text::{Input, Source};

/// The words of an `rspirv` module, which every function here takes as its input. A module with no header gets
/// `rspirv`'s default one.
///
/// ```
/// let mut builder = rspirv::dr::Builder::new();
/// builder.capability(rspirv::spirv::Capability::Shader);
/// let text = spvlab::disassemble(&spvlab::from_rspirv(&builder.module()), &Default::default())?;
/// assert!(text.ends_with("OpCapability Shader\n"));
/// # Ok::<(), spvlab::Error>(())
/// ```
#[must_use]
pub fn from_rspirv(module: &dr::Module) -> Vec<u32> {
    let mut words = Vec::new();
    if module.header.is_none() {
        let highest = module.all_inst_iter().filter_map(|instruction| instruction.result_id).max();
        ModuleHeader::new(highest.unwrap_or(0).saturating_add(1)).assemble_into(&mut words);
    }
    module.assemble_into(&mut words);
    words
}

/// Loads any input as an `rspirv` module. `rspirv` cannot hold every valid module, such as one with an
/// `OpExtInst` outside a function; that is an error with the code `rspirv.unsupported`.
///
/// ```
/// let module = spvlab::to_rspirv("OpCapability Shader  %void = OpTypeVoid")?;
/// assert_eq!(module.types_global_values[0].class.opcode, rspirv::spirv::Op::TypeVoid);
/// assert_eq!(spvlab::from_rspirv(&module)[5..], [0x0002_0011, 1, 0x0002_0013, 1]);
///
/// let error = spvlab::to_rspirv("OpUnknown(9999, 1)").unwrap_err();
/// assert_eq!(error.diagnostics[0].code, "rspirv.unsupported");
/// # Ok::<(), spvlab::Error>(())
/// ```
pub fn to_rspirv<'a>(input: impl Into<Input<'a>>) -> Result<dr::Module, Error> {
    let source = Source::read_for(input.into(), TargetEnv::default())?;
    dr::load_words(source.module()?.words())
        .map_err(|why| Diagnostic::error("rspirv.unsupported", format!("rspirv cannot load the module: {why}")).into())
}
