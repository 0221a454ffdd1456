//! What every layer needs and what knows nothing of the game: files, stopping, threads, progress.

pub mod files;
pub mod in_order;
pub mod journal;
pub mod progress;
pub mod stop;
pub mod text;
pub mod threads;
