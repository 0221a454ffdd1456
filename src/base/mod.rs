//! What every layer needs and what knows nothing of the game: files, stopping, threads, messages.

pub mod files;
pub mod in_order;
pub mod journal;
pub mod stop;
pub mod text;
pub mod threads;
pub mod words;

#[cfg(test)]
pub mod testing;
