//! SPIR-V versions and target environments.

use std::fmt;
use std::str::FromStr;

use crate::diagnostic::Error;

/// The version of SPIR-V, or of a client API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    pub major: u8,
    pub minor: u8,
}

impl Version {
    pub const V1_0: Self = Self::new(1, 0);
    pub const V1_1: Self = Self::new(1, 1);
    pub const V1_2: Self = Self::new(1, 2);
    pub const V1_3: Self = Self::new(1, 3);
    pub const V1_4: Self = Self::new(1, 4);
    pub const V1_5: Self = Self::new(1, 5);
    pub const V1_6: Self = Self::new(1, 6);
    pub const LATEST: Self = Self::V1_6;

    pub const fn new(major: u8, minor: u8) -> Self {
        Self { major, minor }
    }

    pub fn from_word(word: u32) -> Self {
        Self::new((word >> 16) as u8, (word >> 8) as u8)
    }

    pub fn word(self) -> u32 {
        u32::from(self.major) << 16 | u32::from(self.minor) << 8
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// The client API whose rules apply on top of the universal ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Api {
    Universal,
    Vulkan(Version),
    OpenCl { version: Version, embedded: bool },
    OpenGl(Version),
}

/// Where a module is meant to run. Parse one from SPIRV-Tools' name for it, such as `vulkan1.3`;
/// the default is `spv1.6`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TargetEnv {
    name: &'static str,
    api: Api,
    spirv: Version,
}

const fn env(name: &'static str, api: Api, spirv_minor: u8) -> TargetEnv {
    TargetEnv { name, api, spirv: Version::new(1, spirv_minor) }
}

const fn opencl(major: u8, minor: u8, embedded: bool) -> Api {
    Api::OpenCl { version: Version::new(major, minor), embedded }
}

const DEFAULT: TargetEnv = env("spv1.6", Api::Universal, 6);

static ENVIRONMENTS: [TargetEnv; 26] = [
    env("spv1.0", Api::Universal, 0),
    env("spv1.1", Api::Universal, 1),
    env("spv1.2", Api::Universal, 2),
    env("spv1.3", Api::Universal, 3),
    env("spv1.4", Api::Universal, 4),
    env("spv1.5", Api::Universal, 5),
    DEFAULT,
    env("vulkan1.0", Api::Vulkan(Version::V1_0), 0),
    env("vulkan1.1", Api::Vulkan(Version::V1_1), 3),
    env("vulkan1.1spv1.4", Api::Vulkan(Version::V1_1), 4),
    env("vulkan1.2", Api::Vulkan(Version::V1_2), 5),
    env("vulkan1.3", Api::Vulkan(Version::V1_3), 6),
    env("vulkan1.4", Api::Vulkan(Version::V1_4), 6),
    env("opencl1.2", opencl(1, 2, false), 0),
    env("opencl1.2embedded", opencl(1, 2, true), 0),
    env("opencl2.0", opencl(2, 0, false), 0),
    env("opencl2.0embedded", opencl(2, 0, true), 0),
    env("opencl2.1", opencl(2, 1, false), 0),
    env("opencl2.1embedded", opencl(2, 1, true), 0),
    env("opencl2.2", opencl(2, 2, false), 2),
    env("opencl2.2embedded", opencl(2, 2, true), 2),
    env("opengl4.0", Api::OpenGl(Version::new(4, 0)), 0),
    env("opengl4.1", Api::OpenGl(Version::new(4, 1)), 0),
    env("opengl4.2", Api::OpenGl(Version::new(4, 2)), 0),
    env("opengl4.3", Api::OpenGl(Version::new(4, 3)), 0),
    env("opengl4.5", Api::OpenGl(Version::new(4, 5)), 0),
];

impl TargetEnv {
    pub(crate) fn all() -> &'static [TargetEnv] {
        &ENVIRONMENTS
    }

    pub(crate) fn api(self) -> Api {
        self.api
    }

    /// The newest SPIR-V that the environment takes.
    pub(crate) fn spirv_version(self) -> Version {
        self.spirv
    }

    pub(crate) fn is_vulkan(self) -> bool {
        matches!(self.api, Api::Vulkan(_))
    }

    pub(crate) fn is_opencl(self) -> bool {
        matches!(self.api, Api::OpenCl { .. })
    }
}

impl Default for TargetEnv {
    fn default() -> Self {
        DEFAULT
    }
}

impl FromStr for TargetEnv {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        ENVIRONMENTS.iter().copied().find(|env| env.name == name).ok_or_else(|| {
            let known = ENVIRONMENTS.map(|env| env.name).join(", ");
            Error::usage(format!("`{name}` is not a target environment; choose one of {known}"))
        })
    }
}

impl fmt::Display for TargetEnv {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl fmt::Debug for TargetEnv {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
