//! The command line. It reaches the world only through a [`Host`], so the same code runs natively and in wasm.

mod assemble;
mod batch;
mod check;
#[cfg(feature = "cli")]
mod child;
mod completions;
mod console;
mod diff;
mod disassemble;
mod help;
mod host;
mod link;
#[cfg(feature = "cli")]
mod native;
#[cfg(feature = "cli")]
mod native_output;
mod optimize;
mod optimized_with;
mod pass_log;
mod prove;
mod reduce;
mod reflect;
mod run;
mod trace_report;
mod validate;

use crate::api::flags::{Arguments, Flag};
use crate::api::{COLOR, NO_COLOR};
use crate::diagnostic::{Error, ErrorKind};
use crate::text::closest;
use console::Console;
#[cfg(feature = "wasm")]
pub use host::{Child, Ending, Finished};
pub use host::{Contents, Delivery, FileWork, Host, Outcome, Stream};
#[cfg(feature = "cli")]
pub use native::command;

/// The exit status. A batch ends with the highest of its files'.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    #[default]
    Success = 0,
    /// The input is at fault, or a check failed.
    Failure = 1,
    Usage = 2,
    CannotExecute = 3,
    /// As a shell reports Ctrl-C.
    Interrupted = 130,
}

impl From<ErrorKind> for Status {
    fn from(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::Input => Self::Failure,
            ErrorKind::Usage => Self::Usage,
            ErrorKind::CannotExecute => Self::CannotExecute,
        }
    }
}

struct Command {
    name: &'static str,
    summary: &'static str,
    /// What may follow the name, one form a line.
    usage: &'static str,
    /// What help says before the flags.
    details: &'static str,
    /// Each a purpose and a command line.
    examples: &'static [(&'static str, &'static str)],
    flags: fn() -> Vec<Flag>,
    /// An `Err` is printed without an excerpt; show errors about a file with [`Console::render`].
    run: fn(&Console<'_>, Arguments) -> Result<Status, Error>,
}

static COMMANDS: &[Command] = &[
    assemble::COMMAND,
    disassemble::COMMAND,
    validate::COMMAND,
    optimize::COMMAND,
    link::COMMAND,
    reflect::COMMAND,
    diff::COMMAND,
    run::COMMAND,
    check::COMMAND,
    reduce::COMMAND,
    completions::COMMAND,
];

const COMMON_FLAGS: [Flag; 5] = [
    COLOR,
    NO_COLOR,
    Flag::switch("-h", "Print this help"),
    Flag::switch("--help", "Print this help"),
    Flag::switch("--version", "Print the version"),
];

impl Command {
    fn all_flags(&self) -> Vec<Flag> {
        let mut flags: Vec<Flag> = Vec::new();
        for flag in (self.flags)().into_iter().chain(COMMON_FLAGS) {
            if flags.iter().all(|earlier| earlier.name != flag.name) {
                flags.push(flag);
            }
        }
        flags
    }

    fn named(name: &str) -> Result<&'static Self, Error> {
        COMMANDS.iter().find(|command| command.name == name).ok_or_else(|| {
            let mut names = COMMANDS.iter().map(|command| command.name);
            let short_for = names.clone().find(|short| name.trim_start_matches("spirv-").starts_with(short));
            let hint = short_for.or_else(|| closest(name, &mut names)).map(|near| format!("; did you mean `{near}`?"));
            Error::usage(format!("`{name}` is not a command{}", hint.unwrap_or_default()))
        })
    }
}

/// Runs the command on the words after `spvlab`, and returns its exit status.
pub fn main(words: &[String], host: &dyn Host) -> u8 {
    let mut console = Console::new(host);
    let status = dispatch(words, &mut console).unwrap_or_else(|error| {
        console.eprint(&console.render(None, &error.diagnostics));
        if error.kind == ErrorKind::Usage {
            let command = words.first().and_then(|name| Command::named(name).ok());
            let name = command.map(|command| format!(" {}", command.name)).unwrap_or_default();
            console.eprint(&format!("See `spvlab{name} --help`.\n"));
        }
        error.kind.into()
    });
    status as u8
}

fn dispatch(words: &[String], console: &mut Console<'_>) -> Result<Status, Error> {
    let show = |console: &Console<'_>, text: String| console.print(text.as_bytes()).map(|()| Status::Success);
    let Some((name, rest)) = words.split_first() else {
        console.eprint(&help::overview());
        return Ok(Status::Usage);
    };
    let command = match (name.as_str(), rest) {
        ("help", [name]) => return show(console, help::page(Command::named(name)?)),
        ("help" | "-h" | "--help", _) => return show(console, help::overview()),
        ("--version" | "-V", _) => return show(console, help::version()),
        _ => Command::named(name)?,
    };
    let mut arguments = Arguments::parse(rest, command.all_flags())?;
    console.forced_color = arguments.take(&[COLOR.name, NO_COLOR.name]).map(|flag| flag.name == COLOR.name);
    if arguments.take(&["-h", "--help"]).is_some() {
        show(console, help::page(command))
    } else if arguments.take(&["--version"]).is_some() {
        show(console, help::version())
    } else {
        (command.run)(console, arguments)
    }
}
