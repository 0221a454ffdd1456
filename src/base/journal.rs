//! The work that a command has done toward a file, kept beside that file so that it survives a kill.
//!
//! A journal is the seed and then a record for each piece of work, each with its length and checksum. Its name
//! tells which command it belongs to.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use dotzero_engine::host::{Journal, Progress};

use super::files;

/// How much work a power cut may cost.
const BETWEEN_SYNCS: Duration = Duration::from_secs(10);
/// How the name of a journal's attachment ends.
const ATTACHMENT: &str = ".checkpoint";
/// A record begins with its length and its checksum, each a little-endian `u32`.
const HEADER_BYTES: u64 = 8;

pub struct JournalFile {
    path: PathBuf,
    /// Locked for as long as it is open.
    file: BufReader<File>,
    /// That of the work in the journal, if there is any.
    seed: u64,
    compressor: zstd::bulk::Compressor<'static>,
    is_empty: bool,
    last_sync: Instant,
}

impl JournalFile {
    /// Opens or begins the journal of a command that writes `out`. `command` must tell apart all commands whose
    /// results differ. There is none for a device or a pipe.
    pub fn open(out: &Path, command: &str, seed: u64) -> Result<Option<JournalFile>> {
        let Some(out) = files::destination(out)? else { return Ok(None) };
        let path = journal_path(&out, command);

        let opened = File::options().read(true).append(true).create(true).open(&path);
        let file = opened.with_context(|| format!("cannot write {}", path.display()))?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            bail!("the same command is running already, and is writing {}", path.display());
        }

        let mut journal = JournalFile {
            path,
            file: BufReader::new(file),
            seed,
            compressor: zstd::bulk::Compressor::new(1)?,
            is_empty: false,
            last_sync: Instant::now(),
        };
        match journal.read_record()? {
            Some(saved) => journal.seed = serde_json::from_slice(&saved)?,
            None => journal.is_empty = true,
        }
        Ok(Some(journal))
    }

    /// The same, for an `out` that the user named.
    pub fn open_and_tell_of_others(
        out: &Path,
        command: &str,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Option<JournalFile>> {
        let journal = JournalFile::open(out, command, seed)?;

        for other in journal.iter().flat_map(|journal| journal.others(out)) {
            progress.remark(format!(
                "{} holds the unfinished work of another command. Run that again to carry on, or delete it.",
                other.display()
            ));
        }
        Ok(journal)
    }

    /// The journals that other commands have left for `out`. Those with no work in them are deleted.
    fn others(&self, out: &Path) -> Vec<PathBuf> {
        let Ok(Some(out)) = files::destination(out) else { return Vec::new() };

        let mut others = Vec::new();
        for path in files::beside(&out, &prefix(&out)) {
            let is_attachment = path.to_string_lossy().ends_with(ATTACHMENT);
            if path == self.path || is_attachment || !files::is_unlocked(&path) {
                continue;
            }

            let is_empty = fs::metadata(&path).is_ok_and(|found| found.len() == 0);
            let has_attachments = !Attachments { journal: path.clone() }.all().is_empty();
            if is_empty && !has_attachments && fs::remove_file(&path).is_ok() {
                continue;
            }
            others.push(path);
        }
        others
    }

    fn write_record(&mut self, record: &[u8]) -> Result<()> {
        let body = self.compressor.compress(record)?;
        let length = u32::try_from(body.len())?.to_le_bytes();
        let checksum = crc32fast::hash(&body).to_le_bytes();

        let bytes = [&length[..], &checksum, &body].concat();
        self.write_bytes(&bytes).with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn write_bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.get_mut().write_all(bytes)?;

        if self.last_sync.elapsed() > BETWEEN_SYNCS {
            self.last_sync = Instant::now();
            files::sync(self.file.get_ref())?;
        }
        Ok(())
    }

    pub fn attachments(&self) -> Attachments {
        Attachments { journal: self.path.clone() }
    }

    /// Deletes what other commands have left for `out`, if they have not touched it for so long.
    pub fn remove_abandoned(&self, out: &Path, age: Duration) {
        let is_old = |path: &Path| files::age(path).is_some_and(|found| found > age);

        for journal in self.others(out).into_iter().filter(|journal| is_old(journal)) {
            Attachments { journal }.remove_with_journal();
        }
        files::remove_abandoned_drafts(out);
    }
}

impl Journal for JournalFile {
    fn seed(&self) -> u64 {
        self.seed
    }

    /// Drops a record that a kill cut short.
    fn read_record(&mut self) -> Result<Option<Vec<u8>>> {
        let start = self.file.stream_position()?;
        let record =
            read_record(&mut self.file).with_context(|| format!("cannot read {}", self.path.display()))?;

        if record.is_none() {
            self.file.get_ref().set_len(start)?;
            self.file.seek(SeekFrom::Start(start))?;
        }
        Ok(record)
    }

    fn add_record(&mut self, record: &[u8]) -> Result<()> {
        if self.is_empty {
            self.is_empty = false;
            self.write_record(self.seed.to_string().as_bytes())?;
        }
        self.write_record(record)
    }

    fn remove(mut self: Box<Self>) {
        // An empty journal is deleted when it is dropped.
        self.is_empty = true;
    }
}

impl Drop for JournalFile {
    fn drop(&mut self) {
        if self.is_empty {
            self.attachments().remove_with_journal();
        }
    }
}

/// Files beside a journal, for states that are replaced rather than added to. They are deleted with it.
pub struct Attachments {
    journal: PathBuf,
}

impl Attachments {
    pub fn path(&self, name: &str) -> PathBuf {
        self.journal.with_added_extension(format!("{name}{ATTACHMENT}"))
    }

    pub fn all(&self) -> Vec<PathBuf> {
        let name = self.journal.file_name().unwrap_or_default().to_string_lossy();
        files::beside(&self.journal, &format!("{name}."))
    }

    fn remove_with_journal(self) {
        for path in self.all() {
            files::remove_abandoned_drafts(&path);
            _ = fs::remove_file(path);
        }
        _ = fs::remove_file(self.journal);
    }
}

fn journal_path(out: &Path, command: &str) -> PathBuf {
    let identity = format!("{} {:?} {command}", env!("CARGO_PKG_VERSION"), out.file_name());
    let checksum = crc32fast::hash(identity.as_bytes());
    out.with_file_name(format!("{}{checksum:08x}", prefix(out)))
}

/// Hidden, so that a pattern such as `datasets/*` does not take it in.
fn prefix(out: &Path) -> String {
    let name: String = out.file_name().unwrap_or_default().to_string_lossy().chars().take(50).collect();
    format!(".{name}.journal-")
}

/// `None` at the end, and where a record is cut short or damaged.
fn read_record(reader: &mut impl Read) -> Result<Option<Vec<u8>>> {
    let mut header = Vec::new();
    reader.take(HEADER_BYTES).read_to_end(&mut header)?;
    let [length, checksum] = header.as_chunks().0 else { return Ok(None) };

    let mut body = Vec::new();
    reader.take(u32::from_le_bytes(*length).into()).read_to_end(&mut body)?;
    if body.is_empty() || crc32fast::hash(&body) != u32::from_le_bytes(*checksum) {
        return Ok(None);
    }

    Ok(Some(zstd::decode_all(&body[..])?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open(out: &Path, seed: u64) -> (Box<dyn Journal>, Vec<u32>) {
        let mut journal: Box<dyn Journal> = Box::new(JournalFile::open(out, "count", seed).unwrap().unwrap());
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
        for record in 0..3 {
            journal.append(&record).unwrap();
        }
        let path = journal_path(&out, "count");
        drop(journal);
        let bytes = fs::read(&path).unwrap();

        let mut counts_kept = Vec::new();
        for length in 0..=bytes.len() {
            // A power cut may leave zeros where the rest should be.
            let zeros = vec![0; length % 2 * 20];
            fs::write(&path, [&bytes[..length], &zeros].concat()).unwrap();

            let (mut journal, records) = open(&out, 8);
            assert!(records.is_empty() || journal.seed() == 7);
            counts_kept.push(records.len());

            for record in records.len()..4 {
                journal.append(&record).unwrap();
            }
            drop(journal);
            assert_eq!(open(&out, 9).1, [0, 1, 2, 3]);
        }

        assert!((0..=3).all(|count| counts_kept.contains(&count)));
        assert_eq!(counts_kept.last(), Some(&3));
    }
}
