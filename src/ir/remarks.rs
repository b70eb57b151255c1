//! Why a pass made a change, or did not.

use super::Id;

/// Why a rule fired, or why a near miss did not.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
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
}

/// Collects remarks while tracing. Otherwise their messages are never built.
pub struct Remarks(Option<Vec<Remark>>);

impl Remarks {
    pub fn new(enabled: bool) -> Self {
        Self(enabled.then(Vec::new))
    }

    #[inline]
    pub fn enabled(&self) -> bool {
        self.0.is_some()
    }

    #[inline]
    pub fn fired(&mut self, rule: &'static str, about: &[Id], message: impl ToString) {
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
        if let Some(remarks) = &mut self.0 {
            remarks.push(Remark { rule, algebra, fired, message, instructions: about.iter().map(|id| id.0).collect() });
        }
    }

    pub fn take(&mut self) -> Vec<Remark> {
        self.0.as_mut().map(std::mem::take).unwrap_or_default()
    }
}
