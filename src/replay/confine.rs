//! Runs one command within limits, and leaves none of its processes behind.

use std::io;
use std::process::Command;
use std::time::Duration;

#[derive(Clone, Copy)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub struct Bounds {
    pub time: Duration,
    /// Of address space, of which AddressSanitizer takes terabytes.
    pub memory_bytes: Option<u64>,
    /// Of each file that it writes, its output among them.
    pub file_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub enum End {
    Exited(i32),
    Signalled(i32),
    OutOfTime,
    TooMuchOutput,
}

#[cfg(not(target_os = "linux"))]
pub fn run(_: &mut Command, _: Bounds) -> io::Result<End> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Any child that this process gains meanwhile is ended, so run one command at a time.
#[cfg(target_os = "linux")]
pub fn run(command: &mut Command, bounds: Bounds) -> io::Result<End> {
    linux::run(command, bounds)
}

#[cfg(target_os = "linux")]
mod linux {
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::process::Child;
    use std::time::Instant;

    use rustix::process::{self, Pid, Resource, Rlimit, Signal, WaitOptions};

    use super::{Bounds, Command, Duration, End, io};

    const POLL: Duration = Duration::from_millis(3);

    #[allow(unsafe_code, reason = "limits can only be set between fork and exec")]
    pub fn run(command: &mut Command, bounds: Bounds) -> io::Result<End> {
        let strangers = children();
        // A process that leaves its group and its parent then still comes back to us.
        process::set_child_subreaper(Some(process::getpid()))?;
        // SAFETY: `restrict` only makes system calls, which is allowed between fork and exec.
        unsafe { command.pre_exec(move || restrict(bounds)) };
        let end = command.spawn().and_then(|mut child| {
            let end = wait(&mut child, bounds.time);
            // The group is gone already if the command was alone in it.
            let _ = process::kill_process_group(Pid::from_child(&child), Signal::KILL);
            end
        });
        while let strays @ [_, ..] = &strays(&strangers)[..] {
            for stray in strays {
                process::kill_process(*stray, Signal::KILL)?;
                process::waitpid(Some(*stray), WaitOptions::empty())?;
            }
        }
        process::set_child_subreaper(None)?;
        end
    }

    fn restrict(bounds: Bounds) -> io::Result<()> {
        process::setsid()?;
        // These two end it even if we are killed first.
        process::set_parent_process_death_signal(Some(Signal::KILL))?;
        let limits = [
            (Resource::Cpu, Some(bounds.time.as_secs().saturating_add(2))),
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

    fn wait(child: &mut Child, time: Duration) -> io::Result<End> {
        let start = Instant::now();
        while start.elapsed() < time {
            match child.try_wait()?.map(|status| (status.code(), status.signal().unwrap_or(0))) {
                Some((Some(code), _)) => return Ok(End::Exited(code)),
                Some((_, signal)) if signal == Signal::XFSZ.as_raw() => {
                    return Ok(End::TooMuchOutput);
                }
                Some((_, signal)) => return Ok(End::Signalled(signal)),
                None => std::thread::sleep(POLL),
            }
        }
        Ok(End::OutOfTime)
    }

    fn strays(strangers: &[Pid]) -> Vec<Pid> {
        children().into_iter().filter(|child| !strangers.contains(child)).collect()
    }

    fn children() -> Vec<Pid> {
        let own = std::process::id().to_string();
        let child = |entry: std::fs::DirEntry| {
            let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
            let status = std::fs::read(entry.path().join("stat")).ok()?;
            // The state and the parent follow the name, which may hold anything.
            let status = String::from_utf8_lossy(&status);
            (status.rsplit_once(')')?.1.split_whitespace().nth(1)? == own).then_some(pid)
        };
        std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child).collect()
    }
}
