//! What the command needs from an operating system.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Status;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Input = 0,
    Output = 1,
    Error = 2,
}

/// Another program to run.
pub struct Child<'c> {
    /// A path, or a name to look for on `PATH`.
    pub program: &'c str,
    pub arguments: &'c [String],
    /// Its standard input.
    pub input: &'c [u8],
    pub time_limit: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    /// A signal ended it.
    Crashed,
    /// It was stopped at its time limit.
    TimedOut,
    /// It was stopped because the user interrupted us.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the native host catches interrupts"))]
    Interrupted,
}

/// What a [`Child`] left.
pub struct Finished {
    pub ending: Ending,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// What a folder holds at any depth, relative to it and in any order.
#[derive(Default, serde::Deserialize)]
pub struct Contents {
    pub files: Vec<PathBuf>,
    /// The folders that could not be listed. The empty path is the folder itself.
    pub unreadable: Vec<PathBuf>,
}

/// What came of one file of a batch.
#[derive(Default)]
pub struct Outcome {
    pub status: Status,
    /// Text for standard output.
    pub report: String,
    /// Text for standard error.
    pub log: String,
}

/// The work on the file at an index. It may run in another instance of the command, so all it leaves is its outcome
/// and what it does through the host.
pub type FileWork<'w> = dyn Fn(usize) -> Outcome + Sync + 'w;
pub type Delivery<'d> = dyn Fn(usize, Outcome) + Sync + 'd;

pub trait Host: Sync {
    /// Up to `limit` bytes of a file, or of standard input if there is no path.
    fn read(&self, path: Option<&Path>, limit: usize) -> io::Result<Vec<u8>>;

    /// Gives a file these contents, as opening it would: through symbolic links, and only if it may be written.
    /// Where it can, it replaces the file in one step, so that a failure leaves it as it was.
    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;

    /// Makes a folder and those above it.
    fn create_folder(&self, path: &Path) -> io::Result<()>;

    /// `None` if `path` is not a folder.
    fn contents(&self, path: &Path) -> Option<Contents>;

    /// Writes to standard output or standard error.
    fn print(&self, stream: Stream, bytes: &[u8]) -> io::Result<()>;

    fn is_terminal(&self, stream: Stream) -> bool;

    fn variable(&self, name: &str) -> Option<String>;

    /// A steady clock, in milliseconds.
    fn now(&self) -> f64;

    /// What all the names of one file have in common. `None` if `path` is a folder, a device or a pipe.
    fn file_identity(&self, path: &Path) -> io::Result<Option<String>>;

    /// A new folder, which is removed when the command ends.
    fn scratch_folder(&self) -> io::Result<PathBuf>;

    /// Runs a program to its end. The error is `NotFound` if there is no such program.
    fn run(&self, child: &Child<'_>) -> io::Result<Finished>;

    /// From now on, a first interrupt only stops a running [`Child`] and sets [`Self::is_interrupted`]. A host that
    /// cannot catch one lets it end the process.
    fn catch_interrupts(&self) {}

    fn is_interrupted(&self) -> bool {
        false
    }

    /// Calls `work` with each index below `count`, on up to `threads` threads, or on one a core. The outcomes are
    /// delivered in any order.
    fn for_each(&self, count: usize, threads: Option<usize>, work: &FileWork<'_>, deliver: &Delivery<'_>);
}
