//! `spvlab completions`: scripts for shells, made from the tables of flags.

use super::help::environments;
use super::{COMMANDS, Command, Console, Status};
use crate::api::flags::Arguments;
use crate::diagnostic::Error;

pub(super) const COMMAND: Command = Command {
    name: "completions",
    summary: "Print a shell's completion script",
    usage: "bash|zsh|fish",
    details: "The script completes commands, flags, target environments and file names.",
    examples: &[("Complete in this bash", "source <(spvlab completions bash)")],
    flags: Vec::new,
    run,
};

fn run(console: &Console<'_>, arguments: Arguments) -> Result<Status, Error> {
    if let Some(flag) = arguments.flags.first() {
        return Err(arguments.unknown(&flag.name));
    }
    let script = match arguments.operands.join(" ").as_str() {
        "bash" => bash(),
        "zsh" => zsh(),
        "fish" => fish(),
        _ => return Err(Error::usage("name a shell: bash, zsh or fish")),
    };
    console.print(script.as_bytes()).map(|()| Status::Success)
}

fn command_names() -> String {
    COMMANDS.iter().map(|command| command.name).collect::<Vec<_>>().join(" ")
}

/// The arms of a `case` on the command's name, each of which sets `choices` to its flags.
fn flag_cases() -> String {
    let arm = |command: &Command| {
        let flags: Vec<&str> = command.all_flags().iter().map(|flag| flag.name).collect();
        format!("      {}) choices=\"{}\" ;;\n", command.name, flags.join(" "))
    };
    COMMANDS.iter().map(arm).collect()
}

fn bash() -> String {
    let (commands, environments, cases) = (command_names(), environments(), flag_cases());
    format!(
        r#"_spvlab() {{
  local word=${{COMP_WORDS[COMP_CWORD]#=}} before=${{COMP_WORDS[COMP_CWORD-1]}} choices=
  [[ $before == = ]] && before=${{COMP_WORDS[COMP_CWORD-2]}}
  if ((COMP_CWORD == 1)); then
    choices="{commands}"
  elif [[ $before == --target-env ]]; then
    choices="{environments}"
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{cases}    esac
  fi
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}}
complete -o default -F _spvlab spvlab
"#
    )
}

fn zsh() -> String {
    let (commands, environments, cases) = (command_names(), environments(), flag_cases());
    format!(
        r#"#compdef spvlab
_spvlab() {{
  local choices=
  if ((CURRENT == 2)); then
    choices="{commands}"
  elif [[ $words[CURRENT-1] == --target-env ]] || compset -P '--target-env='; then
    choices="{environments}"
  elif [[ $PREFIX == -* ]]; then
    case $words[2] in
{cases}    esac
  fi
  if [[ -n $choices ]]; then compadd -- ${{=choices}}; else _files; fi
}}
if [[ $funcstack[1] == _spvlab ]]; then _spvlab "$@"; else compdef _spvlab spvlab; fi
"#
    )
}

fn fish() -> String {
    let quoted = |text: &str| format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"));
    let mut script = String::new();
    for command @ Command { name, summary, .. } in COMMANDS {
        script += &format!("complete -c spvlab -n __fish_use_subcommand -f -a {name} -d {}\n", quoted(summary));
        for flag in command.all_flags() {
            let style = if flag.name.starts_with("--") { "-l" } else { "-o" };
            let value = match flag.value {
                Some("ENV") => format!(" -x -a {}", quoted(&environments())),
                _ => if flag.needs_value() { " -r" } else { "" }.to_owned(),
            };
            let (bare, help) = (flag.name.trim_start_matches('-'), quoted(flag.help));
            script += &format!(
                "complete -c spvlab -n '__fish_seen_subcommand_from {name}' {style} {bare}{value} -d {help}\n"
            );
        }
    }
    script
}
