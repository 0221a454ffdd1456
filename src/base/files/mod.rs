//! Care with files: writing them whole or not at all, and knowing what is there before it is replaced.

mod drafts;
mod faults;
mod input;
mod new_file;
mod numbered;
mod paths;

pub use self::drafts::{UNFINISHED, age, is_unlocked, remove_abandoned_drafts};
pub use self::faults::{exists, is_systems_fault};
pub use self::input::{name_of, open_text};
pub use self::new_file::{NewFile, sync, write};
pub use self::numbered::{numbered, numbered_path};
pub use self::paths::{beside, destination, expand_home, would_replace};
