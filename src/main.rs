//! The `spvlab` command.

fn main() -> std::process::ExitCode {
    spvlab::command()
}
