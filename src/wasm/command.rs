//! The command, for `npx spvlab`: Node supplies the files and streams.

use std::io;
use std::path::{Path, PathBuf};

use js_sys::Array;
use wasm_bindgen::prelude::*;

use crate::cli::{self, Child, Contents, Delivery, Ending, FileWork, Finished, Host, Outcome, Status, Stream};

#[wasm_bindgen]
extern "C" {
    /// The `Host` of the package's `bindings.d.ts`.
    pub type NodeHost;

    #[wasm_bindgen(method, catch, js_name = read)]
    fn read_file(this: &NodeHost, path: Option<&str>, limit: usize) -> Result<Vec<u8>, NodeError>;
    #[wasm_bindgen(method, catch, js_name = write)]
    fn write_file(this: &NodeHost, path: &str, bytes: &[u8]) -> Result<(), NodeError>;
    #[wasm_bindgen(method, catch, js_name = createFolder)]
    fn make_folder(this: &NodeHost, path: &str) -> Result<(), NodeError>;
    #[wasm_bindgen(method, js_name = contents)]
    fn list_folder(this: &NodeHost, path: &str) -> JsValue;
    #[wasm_bindgen(method, catch, js_name = print)]
    fn write_stream(this: &NodeHost, stream: u8, bytes: &[u8]) -> Result<(), NodeError>;
    #[wasm_bindgen(method, js_name = isTerminal)]
    fn is_tty(this: &NodeHost, stream: u8) -> bool;
    #[wasm_bindgen(method, js_name = variable)]
    fn environment(this: &NodeHost, name: &str) -> Option<String>;
    #[wasm_bindgen(method, catch, js_name = fileIdentity)]
    fn identify(this: &NodeHost, path: &str) -> Result<Option<String>, NodeError>;
    #[wasm_bindgen(method, catch, js_name = scratchFolder)]
    fn make_scratch(this: &NodeHost) -> Result<String, NodeError>;
    #[wasm_bindgen(method, catch, js_name = run)]
    fn spawn(
        this: &NodeHost,
        program: &str,
        args: Vec<String>,
        input: &[u8],
        milliseconds: f64,
    ) -> Result<NodeFinished, NodeError>;
    #[wasm_bindgen(method, js_name = forEach)]
    fn share(
        this: &NodeHost,
        count: usize,
        threads: Option<usize>,
        work: &dyn Fn(usize) -> Array,
        deliver: &dyn Fn(usize, u8, String, String),
    );

    type NodeFinished;

    #[wasm_bindgen(method, getter)]
    fn status(this: &NodeFinished) -> Option<i32>;
    #[wasm_bindgen(method, getter, js_name = timedOut)]
    fn timed_out(this: &NodeFinished) -> bool;
    #[wasm_bindgen(method, getter)]
    fn stdout(this: &NodeFinished) -> Vec<u8>;
    #[wasm_bindgen(method, getter)]
    fn stderr(this: &NodeFinished) -> Vec<u8>;

    type NodeError;

    #[wasm_bindgen(method, getter)]
    fn code(this: &NodeError) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn message(this: &NodeError) -> String;
}

/// Runs `spvlab` on these arguments, and returns its exit status.
#[wasm_bindgen]
pub fn command(arguments: Vec<String>, host: &NodeHost) -> u8 {
    cli::main(&arguments, host)
}

impl From<NodeError> for io::Error {
    fn from(error: NodeError) -> Self {
        let kind = match error.code().as_deref() {
            Some("EPIPE") => io::ErrorKind::BrokenPipe,
            Some("ENOENT") => io::ErrorKind::NotFound,
            Some("EACCES") => io::ErrorKind::PermissionDenied,
            _ => io::ErrorKind::Other,
        };
        Self::new(kind, error.message())
    }
}

impl Host for NodeHost {
    fn read(&self, path: Option<&Path>, limit: usize) -> io::Result<Vec<u8>> {
        Ok(self.read_file(path.map(Path::to_string_lossy).as_deref(), limit)?)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        Ok(self.write_file(&path.to_string_lossy(), bytes)?)
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        Ok(self.make_folder(&path.to_string_lossy())?)
    }

    fn contents(&self, path: &Path) -> Option<Contents> {
        serde_wasm_bindgen::from_value(self.list_folder(&path.to_string_lossy())).expect("the host keeps to its type")
    }

    fn print(&self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        Ok(self.write_stream(stream as u8, bytes)?)
    }

    fn is_terminal(&self, stream: Stream) -> bool {
        self.is_tty(stream as u8)
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.environment(name)
    }

    fn now(&self) -> f64 {
        super::now()
    }

    fn file_identity(&self, path: &Path) -> io::Result<Option<String>> {
        Ok(self.identify(&path.to_string_lossy())?)
    }

    fn scratch_folder(&self) -> io::Result<PathBuf> {
        Ok(self.make_scratch()?.into())
    }

    fn run(&self, child: &Child<'_>) -> io::Result<Finished> {
        let milliseconds = child.time_limit.as_secs_f64() * 1000.0;
        let done = self.spawn(child.program, child.arguments.to_vec(), child.input, milliseconds)?;
        let ending =
            if done.timed_out() { Ending::TimedOut } else { done.status().map_or(Ending::Crashed, Ending::Exited) };
        Ok(Finished { ending, stdout: done.stdout(), stderr: done.stderr() })
    }

    fn for_each(&self, count: usize, threads: Option<usize>, work: &FileWork<'_>, deliver: &Delivery<'_>) {
        let work = |index| {
            let Outcome { status, report, log } = work(index);
            Array::of3(&(status as u8).into(), &report.into(), &log.into())
        };
        self.share(count, threads, &work, &|index, code, report, log| {
            let all = [Status::Success, Status::Failure, Status::Usage, Status::CannotExecute];
            let status = all.into_iter().find(|&status| status as u8 == code).unwrap_or(Status::Interrupted);
            deliver(index, Outcome { status, report, log });
        });
    }
}
