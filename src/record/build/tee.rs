//! Keeps a copy of what a program prints, while all of it still goes where it would have gone.

use std::fs::File;
use std::io::{self, PipeReader, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

const PAUSE: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };
/// A pipe holds no more than this when the program ends. What follows is from a daemon it started.
const MAX_BYTES_AFTER_END: usize = 1 << 20;

pub struct Tee {
    has_ended: Arc<AtomicBool>,
    threads: Vec<JoinHandle<io::Result<()>>>,
}

impl Tee {
    /// If both of our streams go to one place, as after `2>&1`, then both of the program's go
    /// through one pipe and into `stdout`, which keeps their order.
    pub fn attach(command: &mut Command, stdout: &Path, stderr: &Path) -> io::Result<Self> {
        let mut tee = Self { has_ended: Arc::default(), threads: Vec::new() };
        let (own_out, own_err) = (io::stdout(), io::stderr());
        let (reader, writer) = io::pipe()?;
        tee.start(reader, own_out.as_fd(), stdout)?;
        if identity(own_out.as_fd())? == identity(own_err.as_fd())? {
            command.stderr(writer.try_clone()?);
        } else {
            let (reader, writer) = io::pipe()?;
            tee.start(reader, own_err.as_fd(), stderr)?;
            command.stderr(writer);
        }
        command.stdout(writer);
        Ok(tee)
    }

    fn start(&mut self, source: PipeReader, onward: BorrowedFd<'_>, copy: &Path) -> io::Result<()> {
        let onward = File::from(onward.try_clone_to_owned()?);
        let copy = File::options().create(true).append(true).open(copy)?;
        let has_ended = Arc::clone(&self.has_ended);
        self.threads.push(std::thread::spawn(move || pass_on(source, onward, copy, &has_ended)));
        Ok(())
    }

    /// Waits for the rest of the output, once `command` has ended. It holds the pipes open.
    pub fn finish(self, command: Command) -> io::Result<()> {
        drop(command);
        self.has_ended.store(true, Ordering::SeqCst);
        self.threads
            .into_iter()
            .try_for_each(|thread| thread.join().expect("copying does not panic"))
    }
}

fn identity(stream: BorrowedFd<'_>) -> io::Result<impl PartialEq + use<>> {
    let status = rustix::fs::fstat(stream)?;
    Ok((status.st_dev, status.st_ino))
}

fn pass_on(
    mut source: PipeReader,
    mut onward: File,
    mut copy: File,
    has_ended: &AtomicBool,
) -> io::Result<()> {
    let mut buffer = vec![0; 1 << 16];
    let (mut bytes_after_end, mut copied) = (0, Ok(()));
    while bytes_after_end <= MAX_BYTES_AFTER_END {
        let is_over = has_ended.load(Ordering::SeqCst);
        match poll(&mut [PollFd::new(&source, PollFlags::IN)], Some(&PAUSE)) {
            Ok(0) if is_over => break,
            Ok(0) | Err(rustix::io::Errno::INTR) => continue,
            ready => ready?,
        };
        let count = source.read(&mut buffer)?;
        if count == 0 {
            break;
        }
        // Neither a reader that has gone, such as `head`, nor a full disk may block the program.
        let _ = onward.write_all(&buffer[..count]);
        copied = copied.and_then(|()| copy.write_all(&buffer[..count]));
        bytes_after_end += if is_over { count } else { 0 };
    }
    copied
}
