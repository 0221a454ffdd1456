//! Ctrl-C, `kill` and a closed terminal.

use std::ffi::c_int;

use dotzero_engine::host::Stop;
use libc::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::flag;

use super::INTERRUPTED;
use crate::base::system::new_stop;

/// After this call, a signal requests the stop that is returned, and a second one exits at once. Call it once, and
/// only where there is something to save or clean up.
pub fn on_interrupt() -> Stop {
    let stop = new_stop();
    catch_signals(&stop);
    stop
}

pub fn catch_signals(stop: &Stop) {
    for signal in [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal)) {
        // Without a handler the signal ends the process, which is the next best thing.
        // A terminal that closes may hang up twice, which is no sign of impatience.
        if signal != SIGHUP {
            _ = flag::register_conditional_shutdown(signal, INTERRUPTED.into(), stop.flag());
        }
        _ = flag::register(signal, stop.flag());
    }
}

/// As `nohup` leaves SIGHUP, and a script leaves SIGINT for what it starts with `&`.
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only reads the present one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}
