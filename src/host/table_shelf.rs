//! The solver's tables on disk: which there are, the room that they may take, and when they are cleared away.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Error;
use bytesize::ByteSize;
use dotzero_engine::host::SolveShelf;
use dotzero_solver::{Folder, Label, Shelf};
use regex::Regex;
use rustix::fs::{Access, access, statvfs};

use super::table_folder::{LABEL, TableFolder};
use crate::base::files;

/// For all kept tables together.
const ROOM_TO_KEEP: ByteSize = ByteSize::gb(4);
/// Of the free space, so that other programs are left some.
const USABLE_SHARE: f64 = 0.9;

/// Its clones are the same shelf.
#[derive(Clone)]
pub struct TableShelf {
    root: PathBuf,
    room: ByteSize,
    state: Arc<Mutex<ShelfState>>,
}

#[derive(Default)]
pub struct ShelfState {
    pub failure: Option<Error>,
    pub news: Vec<String>,
    /// The folders of the position under way, each with a shared lock. Nobody clears those away.
    in_use: Vec<(PathBuf, File)>,
    /// By earlier positions. They count against the room, so that a long file cannot fill the disk.
    left_unfinished: BTreeSet<PathBuf>,
}

impl TableShelf {
    pub fn new(root: PathBuf, room: ByteSize) -> TableShelf {
        TableShelf { root, room, state: Arc::default() }
    }

    pub(super) fn state(&self) -> MutexGuard<'_, ShelfState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The user may have named a folder that holds other things too.
    fn tables(&self) -> impl Iterator<Item = PathBuf> {
        static NAME: LazyLock<Regex> =
            LazyLock::new(|| Regex::new("^[0-9]+-[0-9a-f]{16}-([0-9]+|kept)$").expect("it is tested"));

        let entries = fs::read_dir(&self.root).into_iter().flatten().flatten();
        entries.filter(|entry| NAME.is_match(&entry.file_name().to_string_lossy())).map(|entry| entry.path())
    }

    /// Clears away the unfinished tables that nobody has touched for so long.
    pub fn remove_abandoned(&self, age: Duration) {
        for table in
            self.tables().filter(|table| !table.join(LABEL).exists() && files::age(table) > Some(age))
        {
            remove_unless_in_use(&table);
        }
    }

    /// Clears away the oldest kept tables, until the others fit into `room`.
    pub(super) fn trim_to(&self, room: ByteSize) {
        let mut kept =
            Vec::from_iter(self.tables().filter_map(|table| Some((files::age(&table.join(LABEL))?, table))));
        kept.sort_by_key(|(age, _)| Reverse(*age));

        let mut bytes: u64 = kept.iter().map(|(_, table)| bytes_in(table)).sum();
        for (_, table) in kept {
            if bytes > room.as_u64() {
                bytes -= bytes_in(&table).min(bytes);
                remove_unless_in_use(&table);
            }
        }
    }
}

impl Shelf for TableShelf {
    fn room(&self, table: &str) -> ByteSize {
        let is_writable =
            fs::create_dir_all(&self.root).is_ok() && access(&self.root, Access::WRITE_OK).is_ok();
        let Some(disk) = statvfs(&self.root).ok().filter(|_| is_writable) else { return ByteSize(0) };

        let own = self.root.join(table);
        let free = disk.f_bavail * disk.f_frsize + bytes_in(&own);
        let others: u64 = self
            .state()
            .left_unfinished
            .iter()
            .filter(|&other| *other != own)
            .map(|other| bytes_in(other))
            .sum();

        let allowed = self.room.as_u64().saturating_sub(others);
        ByteSize(allowed.min((free as f64 * USABLE_SHARE) as u64))
    }

    fn room_to_keep(&self) -> ByteSize {
        ROOM_TO_KEEP
    }

    fn folder(&self, table: &str) -> Option<Box<dyn Folder>> {
        let path = self.root.join(table);
        let lock = lock_of(&path)?;
        // Not every file system has locks.
        _ = lock.lock_shared();
        fs::create_dir_all(&path).ok()?;

        let mut state = self.state();
        if !path.join(LABEL).exists() && !state.in_use.iter().any(|(known, _)| *known == path) {
            if bytes_in(&path) > 0 {
                state.news.push(format!("Carrying on from the sheets in {}.", path.display()));
            }
            state.in_use.push((path.clone(), lock.try_clone().ok()?));
        }
        Some(Box::new(TableFolder { path, shelf: self.clone(), _lock: lock }))
    }

    fn kept(&self) -> Vec<Label> {
        let label_of = |table: PathBuf| {
            let label: Label = serde_json::from_slice(&fs::read(table.join(LABEL)).ok()?).ok()?;
            (table.file_name()? == label.table.as_str()).then_some(label)
        };
        self.tables().filter_map(label_of).collect()
    }
}

impl SolveShelf for TableShelf {
    fn has_failed(&self) -> bool {
        self.state().failure.is_some()
    }

    fn take_news(&self) -> Vec<String> {
        std::mem::take(&mut self.state().news)
    }

    fn end_position(&self, is_solved: bool) -> Option<Error> {
        let mut state = self.state();

        for (table, lock) in std::mem::take(&mut state.in_use) {
            drop(lock);
            match (table.join(LABEL).exists(), is_solved) {
                (true, _) => {}
                (false, true) => remove_unless_in_use(&table),
                (false, false) => _ = state.left_unfinished.insert(table),
            }
        }
        state.failure.take()
    }
}

fn lock_of(table: &Path) -> Option<File> {
    let path = table.with_extension("lock");
    // A shelf that cannot be written can still be read.
    File::options().read(true).append(true).create(true).open(&path).or_else(|_| File::open(&path)).ok()
}

fn remove_unless_in_use(table: &Path) {
    if let Some(lock) = lock_of(table)
        && !matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock))
    {
        // The label goes first, so that a kill leaves no table that seems whole.
        _ = fs::remove_file(table.join(LABEL));
        _ = fs::remove_dir_all(table);
        _ = fs::remove_file(table.with_extension("lock"));
    }
}

fn bytes_in(table: &Path) -> u64 {
    fs::read_dir(table)
        .into_iter()
        .flatten()
        .flatten()
        .flat_map(|file| file.metadata())
        .map(|file| file.len())
        .sum()
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn only_the_oldest_kept_tables_and_abandoned_work_are_cleared_away() {
        let root = tempfile::tempdir().unwrap();
        let shelf = TableShelf::new(root.path().into(), ByteSize::gb(1));
        let name = |number: u32| format!("1-{number:016x}-0");

        let make = |name: &str, file: &str, days: u64| {
            let table = root.path().join(name);
            fs::create_dir(&table).unwrap();
            fs::write(table.join(file), [0; 100]).unwrap();
            for path in [table.join(file), table] {
                File::open(path)
                    .unwrap()
                    .set_modified(SystemTime::now() - Duration::from_hours(24 * days))
                    .unwrap();
            }
        };
        for (number, file, days) in [
            (1, LABEL, 90),
            (2, LABEL, 80),
            (3, LABEL, 70),
            (4, "0-0-0", 29),
            (5, "0-0-0", 31),
            (6, "0-0-0", 31),
        ] {
            make(&name(number), file, days);
        }
        make("letters", "0-0-0", 99);

        let _in_use = shelf.folder(&name(6));
        shelf.remove_abandoned(Duration::from_hours(24 * 30));
        shelf.trim_to(ByteSize(250));

        let left = Vec::from_iter((1..=6).filter(|&number| root.path().join(name(number)).exists()));
        assert_eq!(left, [2, 3, 4, 6]);
        assert!(root.path().join("letters").exists());
    }
}
