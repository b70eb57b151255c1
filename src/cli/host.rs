//! What the command needs from an operating system.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Input = 0,
    Output = 1,
    Error = 2,
}

pub trait Host: Sync {
    /// Up to `limit` bytes of a file, or of standard input if there is no path.
    fn read(&self, path: Option<&Path>, limit: usize) -> io::Result<Vec<u8>>;

    /// Replaces a file in one step, so that a failure leaves it as it was.
    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;

    /// Makes a folder and those above it.
    fn create_folder(&self, path: &Path) -> io::Result<()>;

    /// The files at any depth in a folder, relative to it, in any order. `None` if `path` is not a folder.
    fn files_in(&self, path: &Path) -> io::Result<Option<Vec<PathBuf>>>;

    /// Writes to standard output or standard error.
    fn print(&self, stream: Stream, bytes: &[u8]) -> io::Result<()>;

    fn is_terminal(&self, stream: Stream) -> bool;

    fn variable(&self, name: &str) -> Option<String>;

    /// A steady clock, in milliseconds.
    fn now(&self) -> f64;

    /// Calls `work` with each index below `count`, on up to `threads` threads, or on one a core.
    fn for_each(&self, count: usize, _threads: Option<usize>, work: &(dyn Fn(usize) + Sync)) {
        (0..count).for_each(work);
    }
}
