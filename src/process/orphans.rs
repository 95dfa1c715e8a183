//! Processes that left both their parent and its group, as a daemon or a job of litani does.
//!
//! Linux makes them our children. Nothing tells which command one came from, so they are ended
//! once no command runs any more.

use std::io;
use std::process::{Child, Command};

use parking_lot::Mutex;
use rustix::process::{self, Pid, Signal, WaitOptions};

struct Children {
    running: usize,
    /// Those that this process had before, as after `server & exec proofwatch`.
    strangers: Vec<Pid>,
}

static CHILDREN: Mutex<Children> = Mutex::new(Children { running: 0, strangers: Vec::new() });

/// Each child that this gives needs one call of [`release`] when it has ended.
pub fn spawn(command: &mut Command) -> io::Result<Child> {
    let mut state = CHILDREN.lock();
    if state.running == 0 {
        state.strangers = children();
        process::set_child_subreaper(Some(process::getpid()))?;
    }
    let child = command.spawn()?;
    state.running += 1;
    Ok(child)
}

pub fn release(ends_orphans: bool) {
    let mut state = CHILDREN.lock();
    state.running -= 1;
    if state.running > 0 {
        return;
    }
    // The children of an orphan come to us when it ends.
    let end = |orphan: &Pid| {
        process::kill_process(*orphan, Signal::KILL).is_ok()
            && process::waitpid(Some(*orphan), WaitOptions::empty()).is_ok()
    };
    let is_orphan = |child: &Pid| !state.strangers.contains(child);
    while ends_orphans && children().into_iter().filter(is_orphan).filter(end).count() > 0 {}
    let _ = process::set_child_subreaper(None);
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
