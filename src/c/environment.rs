//! Target environments, contexts, and the library's version.

use std::ffi::{CString, c_char, c_int};
use std::mem::MaybeUninit;
use std::sync::LazyLock;

use spv_target_env::*;

use super::boundary::{c_string, number, string};
use crate::grammar::{Api, TargetEnv};

/// Where a module is meant to run. `SPV_ENV_WEBGPU_0` and `SPV_ENV_MAX` stand for no environment.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(dead_code, reason = "the numbers must be SPIRV-Tools'")]
pub enum spv_target_env {
    SPV_ENV_UNIVERSAL_1_0,
    SPV_ENV_VULKAN_1_0,
    SPV_ENV_UNIVERSAL_1_1,
    SPV_ENV_OPENCL_2_1,
    SPV_ENV_OPENCL_2_2,
    SPV_ENV_OPENGL_4_0,
    SPV_ENV_OPENGL_4_1,
    SPV_ENV_OPENGL_4_2,
    SPV_ENV_OPENGL_4_3,
    SPV_ENV_OPENGL_4_5,
    SPV_ENV_UNIVERSAL_1_2,
    SPV_ENV_OPENCL_1_2,
    SPV_ENV_OPENCL_EMBEDDED_1_2,
    SPV_ENV_OPENCL_2_0,
    SPV_ENV_OPENCL_EMBEDDED_2_0,
    SPV_ENV_OPENCL_EMBEDDED_2_1,
    SPV_ENV_OPENCL_EMBEDDED_2_2,
    SPV_ENV_UNIVERSAL_1_3,
    SPV_ENV_VULKAN_1_1,
    SPV_ENV_WEBGPU_0,
    SPV_ENV_UNIVERSAL_1_4,
    SPV_ENV_VULKAN_1_1_SPIRV_1_4,
    SPV_ENV_UNIVERSAL_1_5,
    SPV_ENV_VULKAN_1_2,
    SPV_ENV_UNIVERSAL_1_6,
    SPV_ENV_VULKAN_1_3,
    SPV_ENV_VULKAN_1_4,
    SPV_ENV_MAX,
}

static NAMES: &[(spv_target_env, &str)] = &[
    (SPV_ENV_UNIVERSAL_1_0, "spv1.0"),
    (SPV_ENV_VULKAN_1_0, "vulkan1.0"),
    (SPV_ENV_UNIVERSAL_1_1, "spv1.1"),
    (SPV_ENV_OPENCL_2_1, "opencl2.1"),
    (SPV_ENV_OPENCL_2_2, "opencl2.2"),
    (SPV_ENV_OPENGL_4_0, "opengl4.0"),
    (SPV_ENV_OPENGL_4_1, "opengl4.1"),
    (SPV_ENV_OPENGL_4_2, "opengl4.2"),
    (SPV_ENV_OPENGL_4_3, "opengl4.3"),
    (SPV_ENV_OPENGL_4_5, "opengl4.5"),
    (SPV_ENV_UNIVERSAL_1_2, "spv1.2"),
    (SPV_ENV_OPENCL_1_2, "opencl1.2"),
    (SPV_ENV_OPENCL_EMBEDDED_1_2, "opencl1.2embedded"),
    (SPV_ENV_OPENCL_2_0, "opencl2.0"),
    (SPV_ENV_OPENCL_EMBEDDED_2_0, "opencl2.0embedded"),
    (SPV_ENV_OPENCL_EMBEDDED_2_1, "opencl2.1embedded"),
    (SPV_ENV_OPENCL_EMBEDDED_2_2, "opencl2.2embedded"),
    (SPV_ENV_UNIVERSAL_1_3, "spv1.3"),
    (SPV_ENV_VULKAN_1_1, "vulkan1.1"),
    (SPV_ENV_UNIVERSAL_1_4, "spv1.4"),
    (SPV_ENV_VULKAN_1_1_SPIRV_1_4, "vulkan1.1spv1.4"),
    (SPV_ENV_UNIVERSAL_1_5, "spv1.5"),
    (SPV_ENV_VULKAN_1_2, "vulkan1.2"),
    (SPV_ENV_UNIVERSAL_1_6, "spv1.6"),
    (SPV_ENV_VULKAN_1_3, "vulkan1.3"),
    (SPV_ENV_VULKAN_1_4, "vulkan1.4"),
];

pub fn target_env(env: MaybeUninit<spv_target_env>) -> Option<TargetEnv> {
    NAMES[row(env)?].1.parse().ok()
}

fn row(env: MaybeUninit<spv_target_env>) -> Option<usize> {
    NAMES.iter().position(|&(known, _)| known as c_int == number(env))
}

fn environments() -> impl Iterator<Item = (spv_target_env, TargetEnv)> {
    NAMES.iter().filter_map(|&(value, name)| Some((value, name.parse().ok()?)))
}

/// Such as "SPIR-V 1.3 for Vulkan 1.1"; empty if `env` is no environment.
#[unsafe(no_mangle)]
pub extern "C" fn spvTargetEnvDescription(env: MaybeUninit<spv_target_env>) -> *const c_char {
    static DESCRIPTIONS: LazyLock<Vec<CString>> =
        LazyLock::new(|| environments().map(|(_, env)| c_string(&describe(env))).collect());
    row(env).map_or(c"", |row| &DESCRIPTIONS[row]).as_ptr()
}

fn describe(env: TargetEnv) -> String {
    let client = match env.api() {
        Api::Universal => String::new(),
        Api::Vulkan(version) => format!(" for Vulkan {version}"),
        Api::OpenCl { version, embedded: false } => format!(" for OpenCL {version}"),
        Api::OpenCl { version, embedded: true } => format!(" for embedded OpenCL {version}"),
        Api::OpenGl(version) => format!(" for OpenGL {version}"),
    };
    format!("SPIR-V {}{client}", env.spirv_version())
}

/// Finds the environment that has a name such as "vulkan1.3". If there is none, it stores `SPV_ENV_UNIVERSAL_1_0` and
/// returns false.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvParseTargetEnv(name: *const c_char, env: Option<&mut MaybeUninit<spv_target_env>>) -> bool {
    let name = unsafe { string(name) }.to_bytes();
    let found = NAMES.iter().find(|(_, known)| known.as_bytes() == name);
    if let Some(env) = env {
        env.write(found.map_or(SPV_ENV_UNIVERSAL_1_0, |&(value, _)| value));
    }
    found.is_some()
}

/// Finds the oldest Vulkan environment that has both versions, and returns whether there is one. `vulkan_version` is
/// what `VK_MAKE_API_VERSION` gives, and `spirv_version` is the second word of a module.
#[unsafe(no_mangle)]
pub extern "C" fn spvParseVulkanEnv(
    vulkan_version: u32,
    spirv_version: u32,
    env: Option<&mut MaybeUninit<spv_target_env>>,
) -> bool {
    let found = environments().find(|(_, known)| {
        let Api::Vulkan(version) = known.api() else { return false };
        vulkan_version <= u32::from(version.major) << 22 | u32::from(version.minor) << 12
            && spirv_version <= known.spirv_version().word()
    });
    if let (Some(env), Some((value, _))) = (env, found) {
        env.write(value);
    }
    found.is_some()
}

/// The environment to assemble and validate for.
pub struct spv_context_t {
    pub env: TargetEnv,
}

/// Makes a context; null if `env` is no environment.
#[unsafe(no_mangle)]
pub extern "C" fn spvContextCreate(env: MaybeUninit<spv_target_env>) -> Option<Box<spv_context_t>> {
    Some(Box::new(spv_context_t { env: target_env(env)? }))
}

/// Frees a context. What was made with it stays valid.
#[unsafe(no_mangle)]
pub extern "C" fn spvContextDestroy(context: Option<Box<spv_context_t>>) {
    drop(context);
}

/// spvlab's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn spvSoftwareVersionString() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The library's name and version, and the release of SPIRV-Tools whose interface it has.
#[unsafe(no_mangle)]
pub extern "C" fn spvSoftwareVersionDetailsString() -> *const c_char {
    concat!("spvlab ", env!("CARGO_PKG_VERSION"), ", with the C interface of SPIRV-Tools 2026.4\0").as_ptr().cast()
}
