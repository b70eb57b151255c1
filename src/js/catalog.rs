//! What this release can do.

use serde::Serialize;

use crate::api::pass_flags::SETTINGS;
use crate::grammar::TargetEnv;
use crate::passes::{PASSES, PIPELINE, Pass, Step, names_to_disable};

/// What this release can do.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Catalog {
    version: &'static str,
    #[cfg_attr(test, ts(type = "TargetEnv[]"))]
    target_envs: Vec<String>,
    passes: Vec<PassInfo>,
    /// The passes of each level, by name and in order. The level itself repeats some while they find work.
    #[cfg_attr(test, ts(inline))]
    pipelines: Pipelines,
    rules: Vec<RuleInfo>,
    /// Every name that the option `disable` takes.
    switches: Vec<&'static str>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct PassInfo {
    name: &'static str,
    summary: &'static str,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Pipelines {
    #[serde(rename = "O")]
    speed: Vec<&'static str>,
    #[serde(rename = "Os")]
    size: Vec<&'static str>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct RuleInfo {
    /// The family, a dot and the rule, such as `bitwise.xor-self`.
    name: &'static str,
    /// The rewrite in one line.
    algebra: &'static str,
    /// The float permissions that it needs, in words, or empty.
    permission: String,
    /// A complete module, in assembly, on which it fires.
    example: String,
}

impl Catalog {
    pub fn new() -> Self {
        let passes = PASSES.iter().filter(|pass| !needs_value(pass));
        let pipeline: Vec<_> = Step::Group(PIPELINE).passes().iter().map(|pass| pass.name).collect();
        let rules = crate::rules::all().map(|rule| RuleInfo {
            name: rule.name,
            algebra: rule.algebra,
            permission: rule.permission(),
            example: rule.example(),
        });
        let mut seen = rustc_hash::FxHashSet::default();
        Self {
            version: env!("CARGO_PKG_VERSION"),
            target_envs: TargetEnv::all().iter().map(TargetEnv::to_string).collect(),
            passes: passes.map(|pass| PassInfo { name: pass.name, summary: pass.summary }).collect(),
            pipelines: Pipelines { speed: pipeline.clone(), size: pipeline },
            rules: rules.collect(),
            switches: names_to_disable().filter(|name| seen.insert(*name)).collect(),
        }
    }
}

/// Such a pass cannot be run by its name alone; a typed option stands for it.
fn needs_value(pass: &Pass) -> bool {
    let mut own = SETTINGS.iter().filter(|flag| flag.name.strip_prefix("--") == Some(pass.name));
    own.any(|flag| flag.needs_value())
}
