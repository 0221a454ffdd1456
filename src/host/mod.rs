//! This machine as the engine's host. The command line, the server and Python all run their requests with it.

mod disk;
pub mod out_file;
mod progress_board;
mod record_folder;
mod table_folder;
mod table_shelf;
mod ugi_engine;

use dotzero_engine::host::{Host, Progress, Stop};
use dotzero_network::Backend;

pub use self::disk::Disk;
pub use self::progress_board::ProgressBoard;
use self::ugi_engine::UgiEngine;
pub use crate::base::files::expand_home;
use crate::base::system::drawn_seed;
pub use crate::base::system::new_stop;

/// Its networks run on the CPU.
pub fn this_machine<'a>(threads: usize, progress: &'a dyn Progress, stop: &'a Stop) -> Host<'a> {
    Host {
        threads,
        backend: Backend::CPU,
        stop,
        progress,
        storage: &Disk,
        start_engine: Some(UgiEngine::start),
        drawn_seed: drawn_seed(),
    }
}
