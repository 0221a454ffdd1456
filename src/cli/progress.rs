//! Progress and remarks on standard error.

use std::ops::Deref;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use dotzero_core::words::counted;
use dotzero_engine::host::{Event, Progress};

use super::output::remark;
use crate::host::ProgressBoard;

const TICK: Duration = Duration::from_millis(200);

pub struct ProgressDisplay(Arc<ProgressBoard>);

impl ProgressDisplay {
    /// For work that will say itself when a phase begins.
    pub fn idle() -> ProgressDisplay {
        let board = Arc::new(ProgressBoard::new(true));
        let display = ProgressDisplay(board.clone());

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
}

impl Deref for ProgressDisplay {
    type Target = ProgressBoard;

    fn deref(&self) -> &ProgressBoard {
        &self.0
    }
}

impl Progress for ProgressDisplay {
    fn show(&self, event: Event) {
        match event {
            Event::Start { devices, threads, seed } => {
                let start = format!("device {devices}, {}, seed {seed}", counted(threads, "thread"));
                self.beside_bar(|| remark(start));
            }
            Event::Remark(message) => self.beside_bar(|| remark(message)),
            step => self.0.show(step),
        }
    }
}

impl Drop for ProgressDisplay {
    fn drop(&mut self) {
        self.finish();
    }
}
