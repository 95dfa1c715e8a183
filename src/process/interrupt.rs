//! Ctrl-C and its kin. They end this process at once, unless a [`Deferral`] puts that off.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use signal_hook::{consts, flag, low_level};

#[cfg(unix)]
const SIGNALS: [i32; 3] = [consts::SIGINT, consts::SIGTERM, consts::SIGHUP];
#[cfg(not(unix))]
const SIGNALS: [i32; 2] = [consts::SIGINT, consts::SIGTERM];

struct Handlers {
    /// The number of the signal, or 0.
    received: Arc<AtomicUsize>,
    ends_at_once: Arc<AtomicBool>,
    deferrals: Mutex<usize>,
}

static HANDLERS: LazyLock<Handlers> = LazyLock::new(|| {
    let (received, ends_at_once) = (Arc::default(), Arc::new(AtomicBool::new(true)));
    for signal in SIGNALS.into_iter().filter(|signal| !super::platform::is_ignored(*signal)) {
        flag::register_conditional_default(signal, Arc::clone(&ends_at_once))
            .and_then(|_| flag::register_usize(signal, Arc::clone(&received), signal as usize))
            .expect("these signals can be handled");
    }
    Handlers { received, ends_at_once, deferrals: Mutex::new(0) }
});

/// While one lives, an interrupt only stops the programs that run, and no new one starts. This
/// process ends when the last one is dropped.
pub struct Deferral(());

impl Deferral {
    pub fn new() -> Self {
        let mut deferrals = HANDLERS.deferrals.lock();
        *deferrals += 1;
        HANDLERS.ends_at_once.store(false, Ordering::SeqCst);
        Self(())
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        let mut deferrals = HANDLERS.deferrals.lock();
        *deferrals -= 1;
        if *deferrals == 0 {
            HANDLERS.ends_at_once.store(true, Ordering::SeqCst);
            if let Some(signal) = received() {
                end_by(signal);
            }
        }
    }
}

/// The signal that waits to end this process.
pub fn received() -> Option<i32> {
    let signal = HANDLERS.received.load(Ordering::SeqCst);
    (signal != 0).then_some(signal as i32)
}

pub fn is_pending() -> bool {
    received().is_some()
}

/// Ends this process as `signal` would, so that a shell or make sees why.
pub fn end_by(signal: i32) {
    let _ = low_level::emulate_default_handler(signal);
}
