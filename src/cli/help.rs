//! The text of `--help` and `--version`.

use super::{COMMANDS, Command};
use crate::api::flags::Flag;
use crate::grammar::{TargetEnv, Version};

/// A flag longer than this has its help on the next line.
const FLAG_WIDTH: usize = 30;
const HELP_WIDTH: usize = 76;

pub fn version() -> String {
    format!("spvlab {}\nTarget: SPIR-V {}\n", env!("CARGO_PKG_VERSION"), Version::LATEST)
}

pub fn overview() -> String {
    let commands: String =
        COMMANDS.iter().map(|command| format!("  {:<13}{}\n", command.name, command.summary)).collect();
    let examples = examples(&mut COMMANDS.iter().filter_map(|command| command.examples.first()));
    format!(
        "spvlab: a SPIR-V optimizer that shows its work\n\n\
         Usage: spvlab COMMAND [FLAGS] IN...\n\n\
         Commands:\n{commands}\n\
         An input is a binary, assembly or a C array of hex; - is standard input or output.\n\
         as, dis, val and opt take the flags of spirv-as, spirv-dis, spirv-val and spirv-opt.\n\
         `spvlab COMMAND --help` lists them, and `spvlab --version` prints the version.\n\n\
         Exit status: 0 success, 1 bad input or a failed check, 2 wrong usage, 3 cannot be executed.\n\
         {examples}"
    )
}

pub(super) fn page(command: &Command) -> String {
    let Command { name, summary, details, .. } = command;
    let usage: Vec<String> = command.usage.lines().map(|form| format!("spvlab {name} {form}")).collect();
    let flags = command.all_flags();
    let mut page = format!("{summary}\n\nUsage: {}\n\n{details}\n\nFlags:\n", usage.join("\n       "));
    page.extend(flags.iter().map(flag_line));
    if flags.iter().any(|flag| flag.value == Some("ENV")) {
        page += &format!("\nENV is one of:\n  {}\n", wrapped(&environments()).join("\n  "));
    }
    page + &examples(&mut command.examples.iter())
}

pub fn environments() -> String {
    TargetEnv::all().iter().map(TargetEnv::to_string).collect::<Vec<_>>().join(" ")
}

fn flag_line(flag: &Flag) -> String {
    let space = if flag.needs_value() { " " } else { "" };
    let spelling = format!("{}{space}{}", flag.name, flag.value.unwrap_or_default());
    let (mut lines, margin) = (wrapped(flag.help), format!("\n  {:FLAG_WIDTH$}  ", ""));
    if spelling.len() > FLAG_WIDTH {
        lines.insert(0, String::new());
    }
    format!("  {spelling:FLAG_WIDTH$}  {}\n", lines.join(&margin)).replace("  \n", "\n")
}

fn wrapped(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < HELP_WIDTH => *line += &format!(" {word}"),
            _ => lines.push(word.into()),
        }
    }
    lines
}

fn examples(examples: &mut dyn Iterator<Item = &(&str, &str)>) -> String {
    examples.fold("\nExamples:\n".to_owned(), |text, (purpose, line)| format!("{text}  # {purpose}\n  {line}\n"))
}
