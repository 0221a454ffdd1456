//! Progress and remarks on standard error.

use std::ops::Deref;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use dotzero_core::words::counted;
use dotzero_engine::host::{Event, Progress, Stop};

use super::output::remark;
use super::signals::catch_signals;
use crate::host::ProgressBoard;

const TICK: Duration = Duration::from_millis(200);

pub struct ProgressDisplay {
    board: Arc<ProgressBoard>,
    /// The stop that signals are to request, from the start of the job on.
    interrupt: Option<Stop>,
}

impl ProgressDisplay {
    /// For work that will say itself when a phase begins.
    pub fn idle() -> ProgressDisplay {
        let board = Arc::new(ProgressBoard::new(true));
        let display = ProgressDisplay { board: board.clone(), interrupt: None };

        // On a thread of its own, since one step may take hours.
        _ = thread::Builder::new().spawn(move || {
            while !board.is_finished() {
                if let Some(line) = board.tick() {
                    remark(line);
                }
                thread::sleep(TICK);
            }
        });
        display
    }

    /// For work that first reads its input. That may wait for ever, and has nothing to save, so a signal just ends it.
    pub fn interruptible_once_started(stop: &Stop) -> ProgressDisplay {
        let mut display = ProgressDisplay::idle();
        display.interrupt = Some(stop.clone());
        display
    }
}

impl Deref for ProgressDisplay {
    type Target = ProgressBoard;

    fn deref(&self) -> &ProgressBoard {
        &self.board
    }
}

impl Progress for ProgressDisplay {
    fn show(&self, event: Event) {
        match event {
            Event::Start { devices, threads, seed } => {
                self.interrupt.as_ref().inspect(|stop| catch_signals(stop));
                let start = format!("device {devices}, {}, seed {seed}", counted(threads, "thread"));
                self.beside_bar(|| remark(start));
            }
            Event::Remark(message) => self.beside_bar(|| remark(message)),
            step => self.board.show(step),
        }
    }
}

impl Drop for ProgressDisplay {
    fn drop(&mut self) {
        self.finish();
    }
}
