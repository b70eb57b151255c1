//! Generates the npm package's types. `UPDATE_EXPECT=1 cargo test --lib typescript` rewrites the file.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

use super::{Catalog, CheckResult, Grammar, InputForm, RunResult};
use crate::api::TracedPass;
use crate::grammar::TargetEnv;

const OPENING: &str = r#"// Generated from the Rust types by `UPDATE_EXPECT=1 cargo test --lib typescript`.
import type { Binary, Value } from "./types.js";
"#;

/// What the package's functions take and return. The types that these hold come with them.
fn visit_roots(types: &mut Declarations) {
    types.visit::<Catalog>();
    types.visit::<CheckResult<'static>>();
    types.visit::<crate::Diff>();
    types.visit::<crate::FpMode>();
    types.visit::<crate::FunctionGraph>();
    types.visit::<Grammar>();
    types.visit::<crate::HistoryEvent>();
    types.visit::<InputForm>();
    types.visit::<crate::Linked>();
    types.visit::<crate::ModuleDiff>();
    types.visit::<crate::Optimized>();
    types.visit::<crate::Place>();
    types.visit::<crate::Reflection>();
    types.visit::<RunResult<'static>>();
    types.visit::<TracedPass>();
    types.visit::<crate::Validation>();
}

struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only a type of ours has a file of its own.
        if T::output_path().is_none() {
            return;
        }
        let declaration = format!("{}export {}", T::docs().unwrap_or_default(), T::decl(&self.config));
        match self.by_name.insert(T::ident(&self.config), declaration.clone()) {
            Some(earlier) => assert_eq!(earlier, declaration, "two types have one name"),
            None => T::visit_dependencies(self),
        }
    }
}

fn target_envs() -> String {
    let names: Vec<_> = TargetEnv::all().iter().map(|env| format!("\"{env}\"")).collect();
    let docs = "/** Where a module is meant to run, by SPIRV-Tools' name for it. The default is `spv1.6`. */";
    format!("{docs}\nexport type TargetEnv = {};", names.join(" | "))
}

#[test]
fn the_typescript_is_current() {
    let mut types = Declarations { config: Config::new().with_large_int("number"), by_name: BTreeMap::new() };
    types.by_name.insert("TargetEnv".into(), target_envs());
    visit_roots(&mut types);
    let declarations: Vec<_> = types.by_name.into_values().collect();
    // Rustdoc's links mean nothing to an editor of TypeScript.
    let text = format!("{OPENING}\n{}", declarations.join("\n\n")).replace("[`", "`").replace("`]", "`");
    let lines = text.lines().map(|line| format!("{}\n", line.trim_end()));
    expect_test::expect_file!["../../pkg-config/src/generated.ts"].assert_eq(&String::from_iter(lines));
}
