//! Runs other programs within limits, from any number of threads, and leaves none of them behind.

pub mod interrupt;
#[cfg(target_os = "linux")]
mod orphans;
#[cfg(unix)]
mod unix;

use std::io;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use wait4::{ResUse, Wait4};

#[cfg(unix)]
use self::unix as platform;

/// How long a program may take to end once it is asked to, before it is killed.
const GRACE: Duration = Duration::from_secs(3);

/// How far a program is kept apart from us.
#[derive(Clone, Copy)]
pub enum Isolation {
    /// It shares our terminal and our process group. What it starts may outlive it, unless it is
    /// stopped.
    #[cfg_attr(not(unix), allow(dead_code))]
    None,
    /// It has a process group of its own, which ends with it.
    Group,
    /// The same, for code that is not trusted. This needs Linux.
    Confined(Bounds),
}

#[derive(Clone, Copy)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub struct Bounds {
    /// The limit on address space. AddressSanitizer reserves terabytes of that.
    pub memory_bytes: Option<u64>,
    /// The limit on each file that the program writes, which includes its output.
    pub file_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(unix), allow(dead_code))]
pub enum End {
    Exited(i32),
    Signalled(i32),
    OutOfTime,
    TooMuchOutput,
}

pub struct Finished {
    pub end: End,
    pub wall_time: Duration,
    pub cpu_time: Duration,
    pub memory_bytes: u64,
}

/// Runs `command` to its end, or for `time` at most.
///
/// An interrupt stops the command first, and then ends this process. A caller that has something
/// to save holds an [`interrupt::Deferral`].
pub fn run(
    command: &mut Command,
    isolation: Isolation,
    time: Option<Duration>,
) -> io::Result<Finished> {
    let _deferral = interrupt::Deferral::new();
    if interrupt::received().is_some() {
        return Err(io::ErrorKind::Interrupted.into());
    }
    if matches!(isolation, Isolation::Confined(_)) && !cfg!(target_os = "linux") {
        return Err(io::ErrorKind::Unsupported.into());
    }
    let start = Instant::now();
    let mut child = platform::spawn(command, isolation, time)?;
    let waited = supervise(&mut child, isolation, time);
    let wall_time = start.elapsed();
    let was_stopped = interrupt::is_pending() || !matches!(waited, Ok((_, false)));
    platform::clean_up(&child, isolation, was_stopped);
    let (ResUse { status, rusage }, is_out_of_time) = waited?;
    Ok(Finished {
        end: if is_out_of_time { End::OutOfTime } else { end_of(status) },
        wall_time,
        cpu_time: rusage.utime + rusage.stime,
        memory_bytes: rusage.maxrss,
    })
}

/// Waits for the child, and stops it when its time is up or we are interrupted. Also tells
/// whether its time was up.
fn supervise(
    child: &mut Child,
    isolation: Isolation,
    time: Option<Duration>,
) -> io::Result<(ResUse, bool)> {
    let must_stop = |elapsed| time.is_some_and(|time| elapsed >= time) || interrupt::is_pending();
    if let Some(usage) = wait_until(child, must_stop)? {
        return Ok((usage, false));
    }
    let signal = interrupt::received();
    platform::ask_to_end(child, isolation, signal);
    loop {
        if let Some(usage) = wait_until(child, |elapsed| elapsed >= GRACE)? {
            return Ok((usage, signal.is_none()));
        }
        child.kill()?;
    }
}

fn wait_until(
    child: &mut Child,
    gives_up: impl Fn(Duration) -> bool,
) -> io::Result<Option<ResUse>> {
    let start = Instant::now();
    loop {
        let usage = child.try_wait4()?;
        if usage.is_some() || gives_up(start.elapsed()) {
            return Ok(usage);
        }
        // A compiler's end is seen at once, and a proof of an hour costs next to no wake-ups.
        let pause = start.elapsed() / 50;
        std::thread::sleep(pause.clamp(Duration::from_millis(1), Duration::from_millis(50)));
    }
}

fn end_of(status: ExitStatus) -> End {
    status.code().map_or_else(|| platform::end_by_signal(status), End::Exited)
}

/// Windows has no process groups, and its console sends Ctrl-C to every program.
#[cfg(not(unix))]
mod platform {
    use super::{Child, Command, Duration, End, ExitStatus, Isolation, io};

    pub fn spawn(command: &mut Command, _: Isolation, _: Option<Duration>) -> io::Result<Child> {
        command.spawn()
    }

    pub fn ask_to_end(child: &mut Child, _: Isolation, _: Option<i32>) {
        let _ = child.kill();
    }

    pub fn clean_up(_: &Child, _: Isolation, _: bool) {}

    pub fn end_by_signal(_: ExitStatus) -> End {
        End::Signalled(0)
    }

    pub fn is_ignored(_: i32) -> bool {
        false
    }
}
