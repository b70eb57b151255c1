//! What came of a search for a proof, as text and as JSON.

use serde::Serialize;
use serde_json::{Value, json};

use crate::diagnostic::Diagnostic;
use crate::interpret::{Comparison, Side};

/// Of several, the greatest stands for all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ProofVerdict {
    Proved,
    Unknown,
    Different,
}

/// What a proof takes floats for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Arithmetic {
    Exact,
    Reals,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Finder {
    Testing,
    Solver,
}

#[derive(Debug)]
pub enum Outcome {
    Proved(Arithmetic),
    /// `module` is the one that the reason points into.
    Unknown {
        reason: Diagnostic,
        module: Option<Side>,
    },
    /// The interpreter's comparison of the one entry.
    Different {
        comparison: Comparison,
        found_by: Finder,
    },
}

#[derive(Debug)]
pub struct EntryProof {
    pub name: String,
    pub outcome: Outcome,
    /// On how many generated inputs the modules agreed.
    pub inputs: u32,
}

#[derive(Debug)]
pub struct Proof {
    pub entries: Vec<EntryProof>,
}

impl Proof {
    pub fn verdict(&self) -> ProofVerdict {
        self.entries.iter().map(EntryProof::verdict).max().unwrap_or(ProofVerdict::Unknown)
    }

    /// The diagnostics that point into one module.
    pub fn diagnostics_of(&mut self, side: Side) -> Vec<&mut Diagnostic> {
        let of_entry = self.entries.iter_mut().flat_map(|entry| match &mut entry.outcome {
            Outcome::Unknown { reason, module } if *module == Some(side) => vec![reason],
            Outcome::Different { comparison, .. } => comparison.diagnostics_of(side),
            _ => Vec::new(),
        });
        of_entry.collect()
    }

    pub fn json(&self) -> Value {
        json!({ "verdict": self.verdict(), "entries": self.entries.iter().map(EntryProof::json).collect::<Vec<_>>() })
    }
}

impl EntryProof {
    pub fn verdict(&self) -> ProofVerdict {
        match self.outcome {
            Outcome::Proved(_) => ProofVerdict::Proved,
            Outcome::Unknown { .. } => ProofVerdict::Unknown,
            Outcome::Different { .. } => ProofVerdict::Different,
        }
    }

    /// With these paths for the two modules.
    pub fn text(&self, paths: [&str; 2]) -> String {
        let label = if self.name.is_empty() { String::new() } else { format!("{}: ", self.name) };
        match &self.outcome {
            Outcome::Proved(Arithmetic::Exact) => format!("{label}proved for every input, bit for bit\n"),
            Outcome::Proved(Arithmetic::Reals) => {
                format!("{label}proved over the reals, which leaves out rounding, NaN, infinity and the sign of zero\n")
            }
            Outcome::Unknown { reason, module } => {
                let path = module.map(|side| format!("{}: ", paths[side as usize])).unwrap_or_default();
                let tested = match self.inputs {
                    0 => String::new(),
                    count => format!("  generated inputs that showed no difference: {count}\n"),
                };
                format!("{label}unknown: {path}{reason}\n{tested}")
            }
            Outcome::Different { comparison, .. } => {
                let mut renamed = comparison.clone();
                renamed.entries.iter_mut().for_each(|entry| entry.name.clone_from(&self.name));
                renamed.text(paths)
            }
        }
    }

    fn json(&self) -> Value {
        let mut fields = match &self.outcome {
            Outcome::Proved(arithmetic) => json!({ "arithmetic": arithmetic }),
            Outcome::Unknown { reason, module } => {
                json!({ "diagnostic": reason, "module": module, "inputs": self.inputs })
            }
            Outcome::Different { comparison, found_by } => {
                let found = &comparison.entries[0];
                json!({ "foundBy": found_by, "diagnostic": found.diagnostic, "counterexample": found.counterexample })
            }
        };
        fields["name"] = self.name.as_str().into();
        fields["verdict"] = json!(self.verdict());
        if let Some(fields) = fields.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        fields
    }
}
