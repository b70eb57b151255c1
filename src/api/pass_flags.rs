//! The flags that choose and tune the passes.

use std::sync::LazyLock;

use super::flags::{Flag, Flags, Given};
use crate::diagnostic::Error;
use crate::ir::FpMode;
use crate::passes::{self, Argument, Goal, Options, PASSES, Request, SpecConstant, Step};
use crate::text::{closest, parse_word};

/// The flags besides the passes' names.
pub const SETTINGS: &[Flag] = &[
    Flag::switch("-O", "Optimize for code that runs fast"),
    Flag::switch("-Os", "Optimize for the smallest code"),
    Flag::switch("--legalize-hlsl", "Make an HLSL front end's output legal for Vulkan, or say why it cannot be"),
    Flag::switch("--for-webgpu", "After all other passes, prepare a Vulkan shader for naga, and report moved bindings"),
    Flag::valued("--fp", "module|strict|fast", "How freely float arithmetic may be rewritten [default: module]"),
    Flag::valued("--goal", "speed|size", "What the single passes after it prefer; -O and -Os set it"),
    Flag::valued("--disable", "NAME,...", "Leave these rules, families of rules or passes out of every pipeline"),
    Flag::valued("--entry", "NAME[:STAGE]", "Keep only this entry point, and what it needs"),
    Flag::switch("--preserve-bindings", "Keep unused variables that have a descriptor set or a binding"),
    Flag::switch("--preserve-interface", "Keep unused variables that an entry point lists"),
    Flag::switch("--preserve-spec-constants", "Keep unused specialization constants"),
    Flag::valued(
        "--set-spec-const-default-value",
        "\"ID:VALUE ...\"",
        "Give specialization constants new defaults, by SpecId or by name",
    ),
    Flag::valued("--convert-to-sampled-image", "\"SET:BINDING ...\"", "Make the images there combined image samplers"),
    Flag::valued("--switch-descriptorset", "FROM:TO", "Move the descriptors of one set to another"),
    Flag::valued(
        "--freeze-spec-const",
        "[=ID,NAME,...]",
        "Make specialization constants ordinary: all, or those named",
    ),
    Flag::valued("--loop-unroll-partial", "N", "Do N trips of each loop that is marked Unroll on one way round"),
    Flag::valued("--modify-maximal-reconvergence", "add|remove", "Set or clear that mode on every entry point"),
    Flag::valued("--struct-packing", "NAME:RULE", "Pack a struct's members by std140, std430, hlslCbuffer or scalar"),
    Flag::valued("--reduce-load-size", "[=SHARE]", "Load members alone if less than SHARE is used [default: 0.9]"),
];

static PASS_NAMES: LazyLock<Vec<String>> =
    LazyLock::new(|| PASSES.iter().map(|pass| format!("--{}", pass.name)).collect());

impl Flags for Options {
    fn flags() -> Vec<Flag> {
        let passes = PASS_NAMES.iter().zip(PASSES).map(|(name, pass)| Flag::switch(name, pass.summary));
        SETTINGS.iter().copied().chain(passes).collect()
    }

    fn apply(&mut self, flag: &Given) -> Result<bool, Error> {
        match (flag.name.as_str(), flag.value.as_deref()) {
            (level @ ("-O" | "-Os"), _) => {
                self.next_goal = if level == "-O" { Goal::Speed } else { Goal::Size };
                self.request(Step::Group(passes::PIPELINE), Argument::None);
            }
            ("--legalize-hlsl", _) => {
                let step = Step::Group(passes::LEGALIZE_HLSL);
                self.requests.push(Request { step, goal: Goal::Speed, argument: Argument::Legalize });
            }
            ("--for-webgpu", _) => self.request(Step::Group(passes::FOR_WEBGPU), Argument::None),
            ("--convert-to-sampled-image", _) => {
                let slots = flag.value().split_whitespace().map(number_pair).collect::<Option<_>>();
                let slots =
                    slots.ok_or_else(|| flag.expected("pairs such as \"0:1 2:0\", each a set and a binding"))?;
                self.request(passes::COMBINE_SAMPLERS, Argument::Slots(slots));
            }
            ("--switch-descriptorset", _) => {
                let (from, to) = number_pair(flag.value()).ok_or_else(|| flag.expected("two sets, such as 0:2"))?;
                self.request(passes::SWITCH_SET, Argument::Sets { from, to });
            }
            ("--fp", Some("module")) => self.fp = FpMode::Module,
            ("--fp", Some("strict")) => self.fp = FpMode::Strict,
            ("--fp", Some("fast")) => self.fp = FpMode::Fast,
            ("--fp", _) => return Err(flag.expected("module, strict or fast")),
            ("--goal", Some("speed")) => self.next_goal = Goal::Speed,
            ("--goal", Some("size")) => self.next_goal = Goal::Size,
            ("--goal", _) => return Err(flag.expected("speed or size")),
            ("--disable", _) => listed(flag.value()).try_for_each(|name| self.disable_by_flag(name))?,
            ("--entry", _) => self.keep_entry(flag.value())?,
            ("--preserve-bindings", _) => self.preserve_bindings = true,
            ("--preserve-interface", _) => self.preserve_interface = true,
            ("--preserve-spec-constants", _) => self.preserve_spec_constants = true,
            ("--set-spec-const-default-value", _) => {
                let defaults = flag.value().split_whitespace().map(new_default).collect::<Option<_>>();
                let expected = "pairs such as \"0:16 fog:true\", each a SpecId or a name, and a value";
                self.request(
                    passes::SET_DEFAULTS,
                    Argument::Defaults(defaults.ok_or_else(|| flag.expected(expected))?),
                );
            }
            ("--freeze-spec-const", Some(names)) => {
                self.request(passes::FREEZE, Argument::Frozen(listed(names).map(spec_constant).collect()));
            }
            ("--loop-unroll-partial", _) => match flag.number()? {
                0 => return Err(flag.expected("a number from 1")),
                factor => self.request(passes::UNROLL_PARTIAL, Argument::Factor(factor)),
            },
            ("--modify-maximal-reconvergence", Some("add")) => self.request(passes::RECONVERGENCE, Argument::Add),
            ("--modify-maximal-reconvergence", Some("remove")) => self.request(passes::RECONVERGENCE, Argument::Remove),
            ("--modify-maximal-reconvergence", _) => return Err(flag.expected("add or remove")),
            ("--struct-packing", _) => {
                let expected = "a struct's name, a colon, and std140, std430, hlslCbuffer or scalar";
                self.request(passes::PACK_STRUCT, packing(flag.value()).ok_or_else(|| flag.expected(expected))?);
            }
            ("--reduce-load-size", share) => {
                let share = share.map_or(Some(0.9), |text| text.parse().ok().filter(|share| *share >= 0.0));
                self.request(passes::NARROW_LOADS, Argument::Share(share.ok_or_else(|| flag.expected("a fraction"))?));
            }
            _ if self.request_pass(flag)? => {}
            _ => return Ok(false),
        }
        let preparation = self.take_webgpu_requests();
        self.requests.extend(preparation);
        Ok(true)
    }
}

impl Options {
    fn request(&mut self, step: Step, argument: Argument) {
        self.requests.push(Request { step, goal: self.next_goal, argument });
    }

    /// It comes before every other pass, wherever its flag is.
    fn keep_entry(&mut self, name: &str) -> Result<(), Error> {
        if self.requests.first().is_some_and(|first| matches!(first.argument, Argument::Entry(_))) {
            return Err(Error::usage("--entry keeps one entry point, so give it once"));
        }
        self.request(Step::Group(&[passes::ENTRY, passes::UNUSED_GLOBALS]), Argument::Entry(name.into()));
        self.requests.rotate_right(1);
        Ok(())
    }

    /// Returns whether the flag names a pass.
    fn request_pass(&mut self, flag: &Given) -> Result<bool, Error> {
        let Some(name) = flag.name.strip_prefix("--") else { return Ok(false) };
        if passes::UNSUPPORTED.contains(&name) {
            return Err(Error::usage(format!("spvlab has no pass that does the job of spirv-opt's {}", flag.name)));
        }
        let before = self.requests.len();
        for index in (0..PASSES.len()).filter(|&index| PASSES[index].is_called(name)) {
            let argument = match name {
                "inline-entry-points-exhaustive" => Argument::InlineAll,
                "inline-entry-points-opaque" => Argument::InlineOpaque,
                "unroll" | "loop-unroll" => Argument::UnrollMarked,
                _ => Argument::None,
            };
            self.request(Step::Run(index), argument);
        }
        let is_pass = self.requests.len() > before;
        match flag.value {
            // spirv-opt's limit on the size of an aggregate; ours is chosen from how the aggregate is used.
            Some(_) if name == "scalar-replacement" => flag.number::<u32>().map(|_| true),
            Some(_) if is_pass => Err(flag.expected("no value")),
            _ => Ok(is_pass),
        }
    }

    fn disable_by_flag(&mut self, given: &str) -> Result<(), Error> {
        let name = given.strip_prefix("--").unwrap_or(given);
        if self.disable(name) {
            return Ok(());
        }
        let message = if name.split('.').next() == Some("normalize") {
            "`normalize` cannot be disabled, since every other pass relies on it".into()
        } else {
            let hint = closest(name, &mut passes::names_to_disable()).map(|near| format!("; did you mean `{near}`?"));
            format!(
                "--disable takes rules, families and passes, and none is called `{name}`{}",
                hint.unwrap_or_default()
            )
        };
        Err(Error::usage(message))
    }
}

fn listed(names: &str) -> impl Iterator<Item = &str> {
    names.split([',', ' ']).filter(|name| !name.is_empty())
}

fn packing(text: &str) -> Option<Argument> {
    let (name, rule) = text.rsplit_once(':')?;
    Some(Argument::Packing(name.into(), passes::Packing::named(rule)?))
}

fn number_pair(text: &str) -> Option<(u32, u32)> {
    text.split_once(':').and_then(|(first, second)| parse_word(first).zip(parse_word(second)))
}

fn spec_constant(text: &str) -> SpecConstant {
    parse_word(text).map_or_else(|| SpecConstant::Name(text.into()), SpecConstant::Id)
}

/// A name may hold a colon, as HLSL's do, but a value cannot.
fn new_default(pair: &str) -> Option<(SpecConstant, String)> {
    let (constant, value) =
        pair.rsplit_once(':').filter(|(constant, value)| !constant.is_empty() && !value.is_empty())?;
    Some((spec_constant(constant), value.into()))
}
