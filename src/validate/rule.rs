//! How a rule is declared, and how a check says that it is broken.

/// One thing that a module must do. Declare rules with [`rules!`].
pub struct Rule {
    /// The stable name, `area.what`.
    pub code: &'static str,
    /// Empty, a whole VUID, or what follows `VUID-StandaloneSpirv-`.
    pub short_vuid: &'static str,
    /// Only the generated list reads it, so it is left out of the product.
    #[cfg(test)]
    pub summary: &'static str,
}

impl Rule {
    pub fn vuid(&self) -> Option<String> {
        match self.short_vuid {
            "" => None,
            whole if whole.starts_with("VUID-") => Some(whole.into()),
            short => Some(["VUID-StandaloneSpirv-", short].concat()),
        }
    }
}

/// A fault has been reported, and the remaining checks of this subject would only repeat it.
#[derive(Clone, Copy, Debug)]
pub struct Stop;

/// Stands in for the instruction when a fault has no place of its own.
pub struct WholeModule;

impl WholeModule {
    pub fn index(&self) -> usize {
        usize::MAX
    }
}

pub type Check<T = ()> = Result<T, Stop>;

/// Declares a file's rules, and lists them as `RULES`: `NAME = "code" ["VUID"], "summary";`. The VUID is optional,
/// and is reported only in Vulkan environments.
macro_rules! rules {
    ($($name:ident = $code:literal $([$vuid:literal])?, $summary:literal;)*) => {
        $(pub const $name: &$crate::validate::rule::Rule = &$crate::validate::rule::Rule {
            code: $code,
            short_vuid: concat!($($vuid)?),
            #[cfg(test)]
            summary: $summary,
        };)*
        pub const RULES: &[&$crate::validate::rule::Rule] = &[$($name),*];
    };
}

/// Reports a fault at an instruction: `fail!(cx, inst, RULE, "template", arguments...)`. The result is `Err(Stop)`,
/// or `Ok(())` if the user allows the rule. [`super::message`] describes the template.
macro_rules! fail {
    ($cx:expr, $inst:expr, $rule:expr, $template:expr $(, $arg:expr)* $(,)?) => {
        $cx.report($inst.index(), $rule, $template, &[$($crate::validate::message::Arg::from($arg)),*])
    };
}

/// [`fail!`] and return, unless the condition holds or the user allows the rule.
macro_rules! require {
    ($cx:expr, $inst:expr, $condition:expr, $($fault:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            $crate::validate::rule::fail!($cx, $inst, $($fault)*)?;
        }
    };
}

/// [`fail!`] and return, where checking cannot go on even if the user allows the rule.
macro_rules! bail {
    ($($fault:tt)*) => {{
        _ = $crate::validate::rule::fail!($($fault)*);
        return Err($crate::validate::rule::Stop);
    }};
}

/// [`fail!`] unless the condition holds, and go on: for a fault that has no bearing on the next checks.
macro_rules! verify {
    ($cx:expr, $inst:expr, $condition:expr, $($fault:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            _ = $crate::validate::rule::fail!($cx, $inst, $($fault)*);
        }
    };
}

pub(crate) use {bail, fail, require, rules, verify};
