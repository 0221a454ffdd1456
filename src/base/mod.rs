//! What every layer needs and what knows nothing of the game: files, journals, and the system's clock.

pub mod files;
pub mod journal;
pub mod system;
