//! The work that a command has done toward a file, kept beside that file so that it survives a kill.
//!
//! A journal is the seed and then a record for each piece of work, each with its length and checksum. Its name
//! tells which command it belongs to.

use std::fs::{self, File, TryLockError};
use std::io::{BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::files;

/// How much work a power cut may cost.
const BETWEEN_SYNCS: Duration = Duration::from_secs(10);
const ATTACHMENT: &str = ".checkpoint";

pub struct Journal {
    path: PathBuf,
    /// Locked for as long as it is open.
    file: File,
    /// That of the work in the journal, if there is any.
    pub seed: u64,
    compressor: zstd::bulk::Compressor<'static>,
    is_empty: bool,
    synced: Instant,
}

impl Journal {
    /// Opens or begins the journal of a command that writes `out`. `command` must tell apart all commands whose
    /// results differ. There is none for a device or a pipe.
    pub fn open(out: &Path, command: &str, seed: u64) -> Result<Option<Journal>> {
        let Some(out) = files::destination(out)? else { return Ok(None) };
        let identity = format!("{} {:?} {command}", env!("CARGO_PKG_VERSION"), out.file_name());
        let path =
            out.with_file_name(format!("{}{:08x}", prefix(&out), crc32fast::hash(identity.as_bytes())));

        let file = File::options().read(true).append(true).create(true).open(&path);
        let file = file.with_context(|| format!("cannot write {}", path.display()))?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            bail!("the same command is already writing {}; wait for it, or name another file", out.display());
        }
        let saved_seed =
            read_record(&mut &file).with_context(|| format!("cannot read {}", path.display()))?;
        if saved_seed.is_none() {
            file.set_len(0)?;
            (&file).rewind()?;
        }
        Ok(Some(Journal {
            path,
            file,
            seed: saved_seed.unwrap_or(seed),
            compressor: zstd::bulk::Compressor::new(1)?,
            is_empty: saved_seed.is_none(),
            synced: Instant::now(),
        }))
    }

    /// The journals that other commands have left for `out`. Those with no work in them are deleted.
    pub fn others(&self, out: &Path) -> Vec<PathBuf> {
        let Ok(Some(out)) = files::destination(out) else { return Vec::new() };
        let mut others = files::beside(&out, &prefix(&out));
        others.retain(|path| {
            *path != self.path && !path.to_string_lossy().ends_with(ATTACHMENT) && files::is_unlocked(path)
        });
        others.retain(|path| {
            !(fs::metadata(path).is_ok_and(|found| found.len() == 0) && fs::remove_file(path).is_ok())
        });
        others
    }

    /// Shows each record to `each`, and drops one that a kill cut short. Call it before [`Journal::append`].
    pub fn replay<T: DeserializeOwned>(&mut self, mut each: impl FnMut(T) -> Result<()>) -> Result<()> {
        let mut reader = BufReader::new(&self.file);
        let mut whole = reader.stream_position()?;
        while let Some(record) =
            read_record(&mut reader).with_context(|| format!("cannot read {}", self.path.display()))?
        {
            each(record)?;
            whole = reader.stream_position()?;
        }
        Ok(self.file.set_len(whole)?)
    }

    pub fn append(&mut self, record: &impl Serialize) -> Result<()> {
        if std::mem::take(&mut self.is_empty) {
            self.append(&{ self.seed })?;
        }
        let bytes = self.compressor.compress(&serde_json::to_vec(record)?)?;
        let head = [u32::try_from(bytes.len())?, crc32fast::hash(&bytes)].map(u32::to_le_bytes);
        let mut written = self.file.write_all(&[head.as_flattened(), &bytes].concat());
        if self.synced.elapsed() > BETWEEN_SYNCS {
            self.synced = Instant::now();
            written = written.and_then(|()| self.file.sync_data());
        }
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Where to keep a state that is replaced rather than added to. It is deleted with the journal.
    pub fn attachment(&self) -> PathBuf {
        let mut path = self.path.clone().into_os_string();
        path.push(ATTACHMENT);
        path.into()
    }

    /// Deletes the journal, once its file is written.
    pub fn remove(mut self) {
        self.is_empty = true;
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        if self.is_empty {
            files::remove_abandoned_drafts(&self.attachment());
            _ = fs::remove_file(self.attachment());
            _ = fs::remove_file(&self.path);
        }
    }
}

/// Hidden, so that a pattern such as `datasets/*` does not take it in.
fn prefix(out: &Path) -> String {
    let name: String = out.file_name().unwrap_or_default().to_string_lossy().chars().take(50).collect();
    format!(".{name}.journal-")
}

/// `None` at the end, and where a record is cut short or damaged.
fn read_record<T: DeserializeOwned>(reader: &mut impl Read) -> Result<Option<T>> {
    let mut head = Vec::new();
    reader.take(8).read_to_end(&mut head)?;
    let [length, checksum] = head.as_chunks().0 else { return Ok(None) };

    let mut bytes = Vec::new();
    reader.take(u32::from_le_bytes(*length).into()).read_to_end(&mut bytes)?;
    if bytes.is_empty() || crc32fast::hash(&bytes) != u32::from_le_bytes(*checksum) {
        return Ok(None);
    }
    Ok(Some(serde_json::from_slice(&zstd::decode_all(&bytes[..])?)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open(out: &Path, seed: u64) -> (Journal, Vec<u32>) {
        let mut journal = Journal::open(out, "count", seed).unwrap().unwrap();
        let mut records = Vec::new();
        let keep = |record| {
            records.push(record);
            Ok(())
        };
        journal.replay(keep).unwrap();
        (journal, records)
    }

    #[test]
    fn a_journal_that_is_cut_anywhere_keeps_its_whole_records_and_goes_on() {
        let folder = tempfile::tempdir().unwrap();
        let out = folder.path().join("out");
        let (mut journal, _) = open(&out, 7);
        (0..3).for_each(|record| journal.append(&record).unwrap());
        let path = journal.path.clone();
        drop(journal);
        let bytes = fs::read(&path).unwrap();

        let mut kept = Vec::new();
        for length in 0..=bytes.len() {
            // A power cut may leave zeros where the rest should be.
            fs::write(&path, [&bytes[..length], &vec![0; length % 2 * 20]].concat()).unwrap();
            let (mut journal, records) = open(&out, 8);
            assert!(records.is_empty() || journal.seed == 7);
            kept.push(records.len());
            (records.len()..4).for_each(|record| journal.append(&record).unwrap());
            drop(journal);
            assert_eq!(open(&out, 9).1, [0, 1, 2, 3]);
        }
        assert!((0..=3).all(|count| kept.contains(&count)) && kept.last() == Some(&3));
    }
}
