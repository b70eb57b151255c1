//! Why a pass made a change, or did not.

use super::Id;
use crate::diagnostic::SourceLine;

/// Why a rule fired, or why a near miss did not.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct Remark {
    /// A stable name, such as `bitwise.xor-self`.
    pub rule: &'static str,
    /// The rewrite in one line, or empty.
    pub algebra: &'static str,
    /// False for a near miss.
    pub fired: bool,
    /// The reason, in words. The wording may change between releases.
    pub message: String,
    /// The identities of the instructions concerned, the main one first.
    pub instructions: Vec<u32>,
    /// Where debug info places the main one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) source: Option<Box<SourceLine>>,
}

/// Knows which rules may fire, and collects remarks while tracing. Otherwise their messages are never built.
#[derive(Default)]
pub struct Remarks {
    collected: Option<Vec<Remark>>,
    disabled: Vec<&'static str>,
}

impl Remarks {
    pub fn new(enabled: bool, disabled: Vec<&'static str>) -> Self {
        Self { collected: enabled.then(Vec::new), disabled }
    }

    #[inline]
    pub fn enabled(&self) -> bool {
        self.collected.is_some()
    }

    /// False for a rule that the user has disabled.
    #[inline]
    pub fn may_fire(&self, rule: &str) -> bool {
        self.disabled.is_empty() || !self.disabled.contains(&rule)
    }

    /// Says that the rule fires now, unless it is disabled.
    #[inline]
    #[must_use]
    pub fn fire(&mut self, rule: &'static str, about: &[Id], message: impl ToString) -> bool {
        let may_fire = self.may_fire(rule);
        if may_fire {
            self.fired(rule, about, message);
        }
        may_fire
    }

    /// For a rule that is known not to be disabled, as is a pass's only one.
    #[inline]
    pub fn fired(&mut self, rule: &'static str, about: &[Id], message: impl ToString) {
        debug_assert!(self.may_fire(rule), "{rule} is disabled");
        if self.enabled() {
            self.add(rule, "", true, about, message.to_string());
        }
    }

    #[inline]
    pub fn missed(&mut self, rule: &'static str, about: &[Id], message: impl ToString) {
        if self.enabled() {
            self.add(rule, "", false, about, message.to_string());
        }
    }

    pub fn add(&mut self, rule: &'static str, algebra: &'static str, fired: bool, about: &[Id], message: String) {
        if let Some(remarks) = &mut self.collected {
            let instructions = about.iter().map(|id| id.0).collect();
            remarks.push(Remark { rule, algebra, fired, message, instructions, source: None });
        }
    }

    pub fn take(&mut self) -> Vec<Remark> {
        self.collected.as_mut().map(std::mem::take).unwrap_or_default()
    }
}
