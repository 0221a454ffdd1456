//! The kept analysis on disk. A row's key decides in which of a fixed number of files it lies, and each file has a
//! greatest size, so the whole has one too.
//!
//! A file is a frame of zstd with its checksum, and has its newest rows first. It is replaced whole, under a lock, so
//! that a reader needs none and a kill leaves the old one.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use dotzero_engine::host::Records;

/// In bytes.
const LARGEST_FILE: usize = 64 << 10;

pub struct RecordFolder {
    pub path: PathBuf,
    pub files: u32,
}

impl RecordFolder {
    fn lock(&self) -> io::Result<File> {
        fs::create_dir_all(&self.path)?;
        let lock = File::create(self.path.join("lock"))?;
        lock.lock()?;
        Ok(lock)
    }

    fn file_of(&self, key: &str) -> PathBuf {
        self.path.join(format!("{:04}.zst", crc32fast::hash(key.as_bytes()) % self.files))
    }

    /// A file that is damaged counts as empty.
    fn read(&self, key: &str) -> io::Result<String> {
        let bytes = match fs::read(self.file_of(key)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read?,
        };
        Ok(zstd::decode_all(&bytes[..])
            .ok()
            .and_then(|text| String::from_utf8(text).ok())
            .unwrap_or_default())
    }

    fn rewrite(&self, key: &str, change: &dyn Fn(Option<&str>) -> Option<String>) -> io::Result<()> {
        let _lock = self.lock()?;
        let text = self.read(key)?;
        let Some(value) = change(text.lines().find_map(|row| value_of(row, key))) else { return Ok(()) };

        let newest = format!("{key} {value}");
        let mut rows = vec![newest.as_str()];
        rows.extend(text.lines().filter(|row| value_of(row, key).is_none()));

        let mut packed = pack(&rows)?;
        while packed.len() > LARGEST_FILE {
            rows.truncate(rows.len() * 7 / 8);
            packed = pack(&rows)?;
        }

        let draft = self.path.join("draft");
        fs::write(&draft, packed)?;
        fs::rename(draft, self.file_of(key))
    }
}

fn value_of<'a>(row: &'a str, key: &str) -> Option<&'a str> {
    row.strip_prefix(key)?.strip_prefix(' ')
}

fn pack(rows: &[&str]) -> io::Result<Vec<u8>> {
    let mut packed = zstd::Encoder::new(Vec::new(), 1)?;
    packed.include_checksum(true)?;
    packed.write_all(rows.join("\n").as_bytes())?;
    packed.finish()
}

impl Records for RecordFolder {
    fn get(&self, key: &str) -> Option<String> {
        self.read(key).ok()?.lines().find_map(|row| value_of(row, key)).map(String::from)
    }

    fn update(&self, key: &str, change: &dyn Fn(Option<&str>) -> Option<String>) -> Result<()> {
        self.rewrite(key, change).with_context(|| format!("cannot write {}", self.path.display()))
    }
}

#[cfg(test)]
mod tests {
    use dotzero_core::rng::Rng;

    use super::*;

    #[test]
    fn writers_lose_nothing_of_each_other() {
        let root = tempfile::tempdir().unwrap();
        let open = || RecordFolder { path: root.path().into(), files: 2 };
        let count = |old: Option<&str>| Some((old.map_or(0, |old| old.parse().unwrap()) + 1).to_string());

        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    (0..200).try_for_each(|step| open().update(&format!("key{}", step % 5), &count)).unwrap()
                });
            }
        });
        assert!((0..5).all(|key| open().get(&format!("key{key}")).unwrap() == "160"));
    }

    #[test]
    fn the_oldest_go_first_and_damage_is_never_an_answer() {
        let root = tempfile::tempdir().unwrap();
        let folder = RecordFolder { path: root.path().into(), files: 1 };
        let mut rng = Rng::seeded(1);

        for key in 0..200 {
            let noise: String = (0..60).map(|_| rng.seed().to_string()).collect();
            folder.update(&key.to_string(), &|_| Some(noise.clone())).unwrap();
        }
        let mut bytes = fs::read(folder.file_of("")).unwrap();
        assert!(bytes.len() <= LARGEST_FILE);
        assert!(folder.get("0").is_none() && folder.get("150").is_some());

        bytes[1000] ^= 1;
        fs::write(folder.file_of(""), bytes).unwrap();
        assert_eq!(folder.get("199"), None);
    }
}
