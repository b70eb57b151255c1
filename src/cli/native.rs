//! The host of the native command.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use signal_hook::consts::TERM_SIGNALS;
use signal_hook::flag;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::host::{Child, Finished};
use super::{Contents, Delivery, FileWork, Host, Status, Stream, child, native_output};

/// A batch that ends sooner than this shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(500);

/// Runs the `spvlab` command on this process's arguments.
#[doc(hidden)]
pub fn command() -> ExitCode {
    match std::env::args_os().skip(1).map(|word| word.into_string()).collect::<Result<Vec<_>, _>>() {
        Ok(words) => super::main(&words, &Native::new()).into(),
        Err(word) => {
            eprintln!("error: the argument {word:?} is not Unicode");
            (Status::Usage as u8).into()
        }
    }
}

struct Native {
    started: Instant,
    bar: ProgressBar,
    scratch_folders: Mutex<Vec<TempDir>>,
    /// Present once interrupts are caught.
    interrupted: OnceLock<Arc<AtomicBool>>,
}

impl Native {
    fn new() -> Self {
        let (scratch_folders, interrupted) = Default::default();
        Self { started: Instant::now(), bar: ProgressBar::hidden(), scratch_folders, interrupted }
    }
}

impl Host for Native {
    fn read(&self, path: Option<&Path>, limit: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match path {
            Some(path) => File::open(path)?.take(limit as u64).read_to_end(&mut bytes)?,
            None => io::stdin().take(limit as u64).read_to_end(&mut bytes)?,
        };
        Ok(bytes)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        native_output::write(path, bytes)
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        fs::create_dir_all(path)
    }

    fn contents(&self, path: &Path) -> Option<Contents> {
        if !path.is_dir() {
            return None;
        }
        let mut contents = Contents::default();
        let relative = |inner: &Path| inner.strip_prefix(path).unwrap_or(inner).to_owned();
        for entry in WalkDir::new(path) {
            match entry {
                Ok(entry) if entry.path().is_dir() => {}
                Ok(entry) => contents.files.push(relative(entry.path())),
                Err(error) => contents.unreadable.push(relative(error.path().unwrap_or(path))),
            }
        }
        Some(contents)
    }

    fn print(&self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        self.bar.suspend(|| match stream {
            Stream::Error => io::stderr().write_all(bytes),
            _ => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
        })
    }

    fn is_terminal(&self, stream: Stream) -> bool {
        match stream {
            Stream::Input => io::stdin().is_terminal(),
            Stream::Output => io::stdout().is_terminal(),
            Stream::Error => io::stderr().is_terminal(),
        }
    }

    fn variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }

    fn now(&self) -> f64 {
        self.started.elapsed().as_secs_f64() * 1000.0
    }

    fn file_identity(&self, path: &Path) -> io::Result<Option<String>> {
        let file = fs::metadata(path)?;
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            format!("{}:{}", file.dev(), file.ino())
        };
        #[cfg(not(unix))]
        let identity = fs::canonicalize(path)?.display().to_string();
        Ok(file.is_file().then_some(identity))
    }

    fn scratch_folder(&self) -> io::Result<PathBuf> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().to_owned();
        self.scratch_folders.lock().unwrap_or_else(PoisonError::into_inner).push(folder);
        Ok(path)
    }

    fn run(&self, child: &Child<'_>) -> io::Result<Finished> {
        child::run(child, self.interrupted.get().map(Arc::as_ref))
    }

    fn catch_interrupts(&self) {
        self.interrupted.get_or_init(|| {
            let interrupted = Arc::<AtomicBool>::default();
            for &signal in TERM_SIGNALS {
                // A signal that cannot be caught ends the process, as a second one does anyway.
                _ = flag::register_conditional_default(signal, interrupted.clone())
                    .and_then(|_| flag::register(signal, interrupted.clone()));
            }
            interrupted
        });
    }

    fn is_interrupted(&self) -> bool {
        self.interrupted.get().is_some_and(|flag| flag.load(Ordering::Relaxed))
    }

    fn for_each(&self, count: usize, threads: Option<usize>, work: &FileWork<'_>, deliver: &Delivery<'_>) {
        let work = |index| deliver(index, work(index));
        if count == 1 {
            return work(0);
        }
        let style = ProgressStyle::with_template("{bar:40} {pos}/{len} modules, {eta} left");
        self.bar.set_style(style.expect("the template is well formed"));
        self.bar.set_length(count as u64);
        // Indices are handed out in order, so that results can be printed in order as they come.
        let next = AtomicUsize::new(0);
        let worker = || {
            for index in std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&at| at < count) {
                work(index);
                if self.bar.is_hidden() && self.bar.elapsed() > PATIENCE {
                    self.bar.set_draw_target(ProgressDrawTarget::stderr());
                }
                self.bar.inc(1);
            }
        };
        let threads = threads.unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from));
        thread::scope(|scope| {
            // If the system refuses a thread, those that it gave do the work.
            (1..threads.min(count)).for_each(|_| _ = thread::Builder::new().spawn_scoped(scope, worker));
            worker();
        });
        self.bar.finish_and_clear();
    }
}
