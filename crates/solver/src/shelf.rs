//! Where tables lie that are too large for the memory, or that are kept. The solver has no files, so its caller gives it these.

use std::io::{self, Read, Write};

use bytesize::ByteSize;
use dotzero_core::stop::Stopped;
use serde::{Deserialize, Serialize};

/// A folder for each table. Several processes may work on one at the same time.
pub trait Shelf: Send + Sync {
    /// The most that this table may take while it is worked out.
    fn room(&self, table: &str) -> ByteSize;

    /// The most for a table that is to be kept.
    fn room_to_keep(&self) -> ByteSize;

    fn folder(&self, table: &str) -> Option<Box<dyn Folder>>;

    fn kept(&self) -> Vec<Label>;
}

/// The files of one table. The shelf compresses them, and checks them.
pub trait Folder: Send + Sync {
    /// Those that are finished.
    fn files(&self) -> Vec<String>;

    /// Whether the file was there, and whole. A damaged one is removed.
    fn read(&self, file: &str, read: &mut dyn FnMut(&mut dyn Read) -> io::Result<()>) -> bool;

    /// `None` if another process is making the file, or has made it.
    fn claim(&self, file: &str) -> Option<Box<dyn Claim>>;

    fn remove(&self, file: &str);

    /// For a moment, while other processes do all that can be done.
    fn wait(&self);

    /// The table is whole.
    fn keep(&self, label: &Label);
}

/// The right to make a file. It ends with the process.
pub trait Claim: Send {
    /// After a failure, the shelf's owner knows the cause.
    fn write(self: Box<Self>, write: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> Result<(), Stopped>;
}

/// What a kept table is of.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Label {
    pub table: String,
    pub(crate) size: [usize; 2],
    /// The numbers of its root's free lines.
    pub(crate) free: Vec<usize>,
}
