//! One module, and the flags to optimize it with. A seed decides both.

use std::path::PathBuf;

use spvlab::{AssembleOptions, OptimizeOptions, ValidateOptions, assemble, trace, validate};

use crate::{generate, mutate};

/// The passes that are in neither level, and keep a module's results.
const OTHER_PASSES: [&str; 4] =
    ["merge-return", "strip-debug", "inline-entry-points-exhaustive", "eliminate-dead-const"];

pub struct Trial {
    pub seed: u64,
    pub module: Vec<u32>,
    /// The flags that the validator needs too.
    pub environment: Vec<String>,
    pub float_mode: String,
    pub passes: Vec<String>,
}

impl Trial {
    pub fn new(seed: u64, real_modules: &[PathBuf]) -> Self {
        let mut random = fastrand::Rng::with_seed(!seed);
        let real = random.choice(real_modules).filter(|_| random.u8(..5) == 0);
        let (module, environment) = real.and_then(|path| mutated(path, &mut random)).unwrap_or_else(|| generated(seed));
        let float_mode = format!("--fp={}", ["module", "module", "strict", "fast"][random.usize(..4)]);
        let passes = pipeline(&mut random, &module, &environment);
        Self { seed, module, environment, float_mode, passes }
    }

    pub fn validation(&self) -> ValidateOptions {
        ValidateOptions::from_flags(&self.environment).unwrap()
    }

    pub fn is_whole_level(&self) -> bool {
        self.passes == ["-O"] || self.passes == ["-Os"]
    }
}

fn generated(seed: u64) -> (Vec<u32>, Vec<String>) {
    let (text, env) = generate::module(seed);
    let environment = vec![format!("--target-env={env}")];
    let module = assemble(&*text, &AssembleOptions::from_flags(&environment).unwrap());
    let errors = match &module {
        Ok(words) => validate(words, &ValidateOptions::from_flags(&environment).unwrap()).diagnostics,
        Err(error) => error.diagnostics.clone(),
    };
    assert!(errors.is_empty(), "the generator made an invalid module from seed {seed}: {errors:?}\n{text}");
    (module.unwrap(), environment)
}

/// `None` if the file is not a valid module.
fn mutated(path: &PathBuf, random: &mut fastrand::Rng) -> Option<(Vec<u32>, Vec<String>)> {
    let environment = vec!["--scalar-block-layout".to_owned()];
    let validation = ValidateOptions::from_flags(&environment).unwrap();
    let module = assemble(&std::fs::read(path).ok()?, &Default::default()).ok()?;
    validate(&module, &validation).valid.then(|| (mutate::mutate(module, &validation, random), environment))
}

/// A level, perhaps without one of the rules that fire in it; or some of its passes in any order.
fn pipeline(random: &mut fastrand::Rng, module: &[u32], environment: &[String]) -> Vec<String> {
    let level = ["-O", "-O", "-Os"][random.usize(..3)].to_owned();
    if random.bool() {
        return vec![level];
    }
    let options = OptimizeOptions::from_flags(environment.iter().chain([&level])).unwrap().skip_validation(true);
    let Ok(Ok(traced)) = std::panic::catch_unwind(|| trace(module, &options)) else { return vec![level] };
    let passes = &traced.passes()[1..];
    if random.u8(..4) == 0 {
        let mut fired: Vec<&str> = passes.iter().flat_map(|pass| &pass.remarks).map(|remark| remark.rule).collect();
        fired.sort_unstable();
        fired.dedup();
        fired.retain(|rule| !rule.starts_with("normalize."));
        return [level].into_iter().chain(random.choice(fired).map(|rule| format!("--disable={rule}"))).collect();
    }
    let mut names: Vec<&str> = passes.iter().map(|pass| pass.name).chain(OTHER_PASSES).collect();
    names.sort_unstable();
    names.dedup();
    (0..random.u8(1..12)).map(|_| format!("--{}", names[random.usize(..names.len())])).collect()
}
