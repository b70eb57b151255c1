//! SPIRV-Tools in this process, through the C interface of `libspirv.h`. Setting up is not timed.

use std::ffi::{c_char, c_int, c_void};
use std::path::PathBuf;
use std::ptr::null_mut;

use libloading::{Library, library_filename};

use crate::Result;
use crate::worker::timed;

type Handle = *mut c_void;

const SUCCESS: c_int = 0;

#[repr(C)]
struct Binary {
    code: *const u32,
    word_count: usize,
}

pub struct SpirvTools {
    library: Library,
    environment: c_int,
}

/// Calls a function of the library, given its signature in `libspirv.h`.
macro_rules! call {
    ($tools:expr, $name:ident($($argument:expr => $ty:ty),*) $(-> $result:ty)?) => {{
        let function = $tools.library.get::<unsafe extern "C" fn($($ty),*) $(-> $result)?>(stringify!($name));
        function.expect(concat!("SPIRV-Tools has ", stringify!($name)))($($argument),*)
    }};
}

impl SpirvTools {
    pub fn load() -> Result<Self> {
        let beside_command = || {
            let commands = std::env::split_paths(&std::env::var_os("PATH")?).collect::<Vec<_>>();
            let command = commands.iter().find_map(|folder| folder.join("spirv-opt").canonicalize().ok())?;
            Some(command.parent()?.parent()?.join("lib"))
        };
        let folder = std::env::var_os("SPIRV_TOOLS_LIB").map(PathBuf::from).or_else(beside_command);
        let folder = folder.ok_or("put spirv-opt on PATH, or set SPIRV_TOOLS_LIB to the folder of its libraries")?;
        let path = folder.join(library_filename("SPIRV-Tools-opt"));
        // SAFETY: the library's initializers only build its own tables. It brings the validator's library with it.
        let library = unsafe { Library::new(&path) }.map_err(|error| format!("{}: {error:?}", path.display()))?;
        let (mut tools, mut environment) = (Self { library, environment: 0 }, 0);
        // SAFETY: the signature is the header's, and both pointers outlive the call.
        let is_known = unsafe {
            call!(tools, spvParseTargetEnv(c"spv1.6".as_ptr() => *const c_char, &raw mut environment => *mut c_int) -> bool)
        };
        tools.environment = environment;
        if is_known { Ok(tools) } else { Err("this SPIRV-Tools is too old for SPIR-V 1.6".into()) }
    }

    pub fn time_optimizer(&self, words: &[u32]) -> Option<f64> {
        // SAFETY: the signatures are the header's, and each handle is destroyed once, after its last use.
        unsafe {
            let optimizer = call!(self, spvOptimizerCreate(self.environment => c_int) -> Handle);
            call!(self, spvOptimizerRegisterPerformancePasses(optimizer => Handle));
            let options = call!(self, spvOptimizerOptionsCreate() -> Handle);
            call!(self, spvOptimizerOptionsSetRunValidator(options => Handle, false => bool));
            let mut output = null_mut();
            let seconds = timed(|| {
                SUCCESS
                    == call!(self, spvOptimizerRun(
                        optimizer => Handle, words.as_ptr() => *const u32, words.len() => usize,
                        &raw mut output => *mut Handle, options => Handle
                    ) -> c_int)
            });
            call!(self, spvBinaryDestroy(output => Handle));
            call!(self, spvOptimizerOptionsDestroy(options => Handle));
            call!(self, spvOptimizerDestroy(optimizer => Handle));
            seconds
        }
    }

    pub fn time_validator(&self, words: &[u32]) -> Option<f64> {
        let binary = Binary { code: words.as_ptr(), word_count: words.len() };
        // SAFETY: as in `time_optimizer`.
        unsafe {
            let context = call!(self, spvContextCreate(self.environment => c_int) -> Handle);
            let options = call!(self, spvValidatorOptionsCreate() -> Handle);
            call!(self, spvValidatorOptionsSetScalarBlockLayout(options => Handle, true => bool));
            let seconds = timed(|| {
                SUCCESS
                    == call!(self, spvValidateWithOptions(
                        context => Handle, options => Handle, &raw const binary => *const Binary,
                        null_mut() => *mut Handle
                    ) -> c_int)
            });
            call!(self, spvValidatorOptionsDestroy(options => Handle));
            call!(self, spvContextDestroy(context => Handle));
            seconds
        }
    }
}
