//! What the test modules share.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const SHADER: &str = include_str!("../fixtures/shader.spvasm");

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn words(text: &str) -> Vec<u32> {
    spvlab::assemble(text, &Default::default()).unwrap_or_else(|error| panic!("{error}"))
}

pub fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The files with this extension at any depth in `folder`, in order.
pub fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

/// What a finished command left.
#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Ran {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    /// Checks the exit status, and that standard error holds `message`.
    #[track_caller]
    pub fn expect(self, status: i32, message: &str) -> Self {
        assert!(self.status == status && self.stderr.contains(message), "exit {}: {}", self.status, self.stderr);
        self
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.expect(0, "")
    }
}

/// A scratch folder to run the command in. It starts with `shader.spvasm` and `shader.spv`.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        scratch.write("shader.spvasm", SHADER);
        scratch.write("shader.spv", bytes(&words(SHADER)));
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Runs `spvlab` with these space-separated arguments.
    pub fn spvlab(&self, arguments: &str) -> Ran {
        self.piped(arguments, b"")
    }

    pub fn piped(&self, arguments: &str, input: &[u8]) -> Ran {
        self.run(Command::new(env!("CARGO_BIN_EXE_spvlab")).args(arguments.split_whitespace()), input)
    }

    /// The subcommands that `--help` lists.
    pub fn commands(&self) -> Vec<String> {
        let help = self.spvlab("--help").ok().text();
        let listed = help.split_once("Commands:\n").unwrap().1.lines();
        listed.map_while(|line| Some(line.split_whitespace().next()?.to_owned())).collect()
    }

    /// Runs a line of bash, with `spvlab` on the path.
    pub fn shell(&self, line: &str) -> Ran {
        let ours = Path::new(env!("CARGO_BIN_EXE_spvlab")).parent().unwrap().to_owned();
        let theirs = std::env::var_os("PATH").unwrap_or_default();
        let path = std::env::join_paths([ours].into_iter().chain(std::env::split_paths(&theirs))).unwrap();
        self.run(Command::new("bash").args(["-o", "pipefail", "-c", line]).env("PATH", path), b"")
    }

    fn run(&self, command: &mut Command, input: &[u8]) -> Ran {
        let command = command.current_dir(&self.0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        // A command may exit without reading.
        _ = child.stdin.take().unwrap().write_all(input);
        let done = child.wait_with_output().unwrap();
        let stderr = String::from_utf8_lossy(&done.stderr).into_owned();
        Ran { status: done.status.code().expect("it exits by itself"), stdout: done.stdout, stderr }
    }
}
