//! Process groups, signals and resource limits.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use rustix::process::{self, Pid, Resource, Rlimit, Signal};

use super::{Bounds, End, Isolation};

#[allow(unsafe_code, reason = "limits can only be set between fork and exec")]
pub fn spawn(
    command: &mut Command,
    isolation: Isolation,
    time: Option<Duration>,
) -> io::Result<Child> {
    // SAFETY: `isolate` only makes system calls, which is allowed between fork and exec.
    unsafe { command.pre_exec(move || isolate(isolation, time)) };
    #[cfg(target_os = "linux")]
    return super::orphans::spawn(command);
    #[cfg(not(target_os = "linux"))]
    command.spawn()
}

fn isolate(isolation: Isolation, time: Option<Duration>) -> io::Result<()> {
    // The child ends even if we are killed without a chance to stop it.
    #[cfg(target_os = "linux")]
    process::set_parent_process_death_signal(Some(Signal::KILL))?;
    if !matches!(isolation, Isolation::None) {
        process::setsid()?;
    }
    match isolation {
        Isolation::Confined(bounds) => restrict(bounds, time),
        Isolation::None | Isolation::Group => Ok(()),
    }
}

fn restrict(bounds: Bounds, time: Option<Duration>) -> io::Result<()> {
    let limits = [
        (Resource::Cpu, time.map(|time| time.as_secs().saturating_add(2))),
        (Resource::As, bounds.memory_bytes),
        (Resource::Fsize, Some(bounds.file_bytes)),
        (Resource::Core, Some(0)),
    ];
    for (resource, limit) in limits {
        let limit = limit.into_iter().chain(process::getrlimit(resource).maximum).min();
        process::setrlimit(resource, Rlimit { current: limit, maximum: limit })?;
    }
    Ok(())
}

/// Passes on the `signal` that interrupted us, or else sends SIGTERM.
pub fn ask_to_end(child: &mut Child, isolation: Isolation, signal: Option<i32>) {
    let signal = signal.and_then(Signal::from_named_raw).unwrap_or(Signal::TERM);
    let child = Pid::from_child(child);
    // It may have ended meanwhile.
    let _ = match isolation {
        Isolation::None => process::kill_process(child, signal),
        Isolation::Group => process::kill_process_group(child, signal),
        Isolation::Confined(_) => process::kill_process_group(child, Signal::KILL),
    };
}

/// Ends what the child started, such as a solver.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub fn clean_up(child: &Child, isolation: Isolation, was_stopped: bool) {
    let has_group = !matches!(isolation, Isolation::None);
    if has_group {
        // The group is gone already if the child was alone in it.
        let _ = process::kill_process_group(Pid::from_child(child), Signal::KILL);
    }
    #[cfg(target_os = "linux")]
    super::orphans::release(has_group || was_stopped);
}

pub fn end_by_signal(status: ExitStatus) -> End {
    match status.signal().unwrap_or_default() {
        signal if signal == Signal::XFSZ.as_raw() => End::TooMuchOutput,
        signal => End::Signalled(signal),
    }
}

/// Whether we were started with `signal` ignored, as `nohup` does with SIGHUP.
#[allow(unsafe_code, reason = "no safe call tells what a signal does")]
pub fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and without a new action the call only reads.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
