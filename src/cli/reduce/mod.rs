//! `spvlab reduce`, and `spvlab opt --reduce-to`.

mod by_command;
mod own_failure;
mod session;

pub(super) use own_failure::{OwnFailure, REDUCE_TO};

use super::Command;
use crate::api::ValidateOptions;
use crate::api::flags::{Flag, Flags};

const OUTPUT: Flag = Flag::valued(
    "-o",
    "FILE",
    "Keep the best so far in this file, as assembly if it ends in .spvasm; - is standard output",
);
const TIMEOUT: Flag = Flag::valued(
    "--timeout",
    "SECONDS",
    "Count a longer run as a failure. The default is 60 for the original, and then ten times what that took, but at least 5",
);
const STEP_LIMIT: Flag = Flag::valued("--step-limit", "N", "Stop after N candidates");

pub(super) const COMMAND: Command = Command {
    name: "reduce",
    summary: "Shrink a module while a command still succeeds on it",
    usage: "[FLAGS] IN -o OUT -- COMMAND...",
    details: "COMMAND gets the path of a binary as its last argument, and exits 0 if that still shows the fault.\n\
              Every candidate is valid, by the validator's flags. Ctrl-C keeps the best so far.",
    examples: &[(
        "Keep what it takes to have a phi after optimizing",
        "spvlab reduce shader.spv -o small.spv -- sh -c 'spvlab opt --ssa-rewrite \"$0\" -o - | spvlab dis | grep -q OpPhi'",
    )],
    flags: || [vec![OUTPUT, TIMEOUT, STEP_LIMIT], ValidateOptions::flags()].concat(),
    run: by_command::run,
};
