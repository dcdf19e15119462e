//! Runs another program, or a piece of work, with a deadline.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use crate::base::platform;

const MAX_OUTPUT_BYTES: u64 = 16 << 20;

pub struct Output {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// Past the deadline, the program and all that it started are killed.
pub fn run(command: &mut Command, input: &[u8], limit: Duration) -> io::Result<Output> {
    // Files, unlike pipes, never fill up and are not held open by a stray grandchild.
    let (mut stdin, stdout, stderr) =
        (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input)?;
    stdin.rewind()?;
    let mut group = platform::Group::spawn(
        command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?),
    )?;
    let start = Instant::now();
    loop {
        if let Some(status) = group.child.try_wait()? {
            return Ok(Output { status, stdout: contents(stdout)?, stderr: contents(stderr)? });
        }
        let is_flooding = stdout.metadata()?.len() + stderr.metadata()?.len() > MAX_OUTPUT_BYTES;
        if is_flooding || start.elapsed() > limit {
            group.kill()?;
            return Err(match is_flooding {
                true => io::Error::new(io::ErrorKind::FileTooLarge, "printed more than 16 MB"),
                false => io::Error::new(
                    io::ErrorKind::TimedOut,
                    format!("did not finish in {} s", limit.as_secs()),
                ),
            });
        }
        std::thread::sleep(
            (start.elapsed() / 8).clamp(Duration::from_micros(200), Duration::from_millis(25)),
        );
    }
}

/// The result of some work, unless it takes longer than `limit`. Late work ends with the process.
pub fn in_time<T: Send + 'static>(
    limit: Duration,
    work: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    /// As much as the main thread has.
    const STACK_BYTES: usize = 8 << 20;
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || _ = sender.send(work()))
        .ok()?;
    receiver.recv_timeout(limit).ok()
}

fn contents(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
