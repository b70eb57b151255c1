//! Runs another program, natively, with a time limit.

use std::io::{self, Read, Write};
use std::process::{self, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use super::host::{Child, Ending, Finished};

/// What a stream prints beyond this is dropped.
const MAX_OUTPUT_BYTES: u64 = 64 << 20;
/// How long to wait for the end of a stream, which something that the child left running may hold open.
const OUTPUT_GRACE: Duration = Duration::from_secs(2);
const SHORTEST_NAP: Duration = Duration::from_micros(200);
const LONGEST_NAP: Duration = Duration::from_millis(20);

/// `interrupted` is given if this process catches interrupts. The child then leads a process group, which ends with
/// it. Otherwise it stays in ours, so that Ctrl-C ends us both.
pub fn run(child: &Child<'_>, interrupted: Option<&AtomicBool>) -> io::Result<Finished> {
    let mut command = process::Command::new(child.program);
    command.args(child.arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    #[cfg(unix)]
    if interrupted.is_some() {
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
    }
    let mut process = command.spawn()?;
    let (stdin, input) = (process.stdin.take(), child.input.to_vec());
    // A child may exit without reading.
    thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(&input)));
    let streams = [collect(process.stdout.take()), collect(process.stderr.take())];

    let ending = wait(&mut process, child.time_limit, interrupted);
    #[cfg(unix)]
    if interrupted.is_some() {
        use rustix::process::{Pid, Signal, kill_process_group};
        // This fails only if nothing is left of the group.
        _ = kill_process_group(Pid::from_child(&process), Signal::KILL);
    }
    process.kill()?;
    process.wait()?;
    let [stdout, stderr] = streams.map(|stream| stream.recv_timeout(OUTPUT_GRACE).unwrap_or_default());
    Ok(Finished { ending: ending?, stdout, stderr })
}

fn wait(process: &mut process::Child, limit: Duration, interrupted: Option<&AtomicBool>) -> io::Result<Ending> {
    let started = Instant::now();
    loop {
        if interrupted.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Ok(Ending::Interrupted);
        }
        if let Some(status) = process.try_wait()? {
            return Ok(status.code().map_or(Ending::Crashed, Ending::Exited));
        }
        if started.elapsed() > limit {
            return Ok(Ending::TimedOut);
        }
        // Naps grow with the wait, so that they add little to a short run and cost little in a long one.
        thread::sleep((started.elapsed() / 20).clamp(SHORTEST_NAP, LONGEST_NAP));
    }
}

/// Reads a stream on a thread of its own, so that the child never waits on a full pipe.
fn collect(stream: Option<impl Read + Send + 'static>) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let (mut stream, mut bytes) = (stream?, Vec::new());
        stream.by_ref().take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes).ok()?;
        sender.send(bytes).ok()?;
        io::copy(&mut stream, &mut io::sink()).ok()
    });
    receiver
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    const AGES: Duration = Duration::from_secs(600);

    fn shell(line: &str, input: &[u8], time_limit: Duration, interrupted: Option<&AtomicBool>) -> Finished {
        run(&Child { program: "sh", arguments: &["-c".into(), line.into()], input, time_limit }, interrupted).unwrap()
    }

    #[test]
    fn streams_larger_than_a_pipe_pass_both_ways() {
        let input = vec![b'x'; 1 << 20];
        let done = shell("cat; printf oops >&2; exit 7", &input, AGES, None);
        assert_eq!((done.ending, done.stdout == input, &done.stderr[..]), (Ending::Exited(7), true, &b"oops"[..]));
    }

    #[test]
    fn each_way_to_end_is_told_apart() {
        assert_eq!(shell("kill -9 $$", b"", AGES, None).ending, Ending::Crashed);
        assert_eq!(shell("exec sleep 600", b"", Duration::from_millis(20), None).ending, Ending::TimedOut);
        assert_eq!(shell("sleep 600", b"", AGES, Some(&AtomicBool::new(true))).ending, Ending::Interrupted);
        let missing = Child { program: "no-such-program", arguments: &[], input: b"", time_limit: AGES };
        assert_eq!(run(&missing, None).err().map(|error| error.kind()), Some(io::ErrorKind::NotFound));
    }

    #[test]
    fn what_a_child_leaves_running_ends_with_it() {
        // The output is whole only once `sleep` has let go of the pipe.
        assert_eq!(shell("sleep 600 & printf done", b"", AGES, Some(&AtomicBool::new(false))).stdout, b"done");
    }
}
