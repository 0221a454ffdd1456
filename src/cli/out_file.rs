//! The checks before a command writes a file that the user named, and that file's journal.

use std::fmt::Debug;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

use super::Usage;
use super::options::Seed;
use super::output::remark;
use crate::base::files;
use crate::base::journal::Journal;
use crate::network::locate_model;

/// Extensions that promise other programs a format.
const FORMATS: [&str; 25] = [
    "bmp",
    "csv",
    "dbl",
    "doc",
    "docx",
    "dot",
    "gif",
    "gz",
    "htm",
    "html",
    "jpeg",
    "jpg",
    "json",
    "jsonl",
    "ksq",
    "npz",
    "pdf",
    "png",
    "safetensors",
    "sgf",
    "svg",
    "tex",
    "webp",
    "xlsx",
    "zip",
];

/// What a command writes, and the extensions that fit it.
pub struct Format(pub &'static str, pub &'static [&'static str]);

pub const ROWS: Format = Format("JSON Lines", &["json", "jsonl"]);

/// In lower case, and empty if there is none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn names_a_format(path: &Path) -> bool {
    FORMATS.contains(&extension(path).as_str())
}

pub fn ensure_not_an_input(out: &Path, inputs: &[PathBuf]) -> Result<()> {
    for input in inputs {
        ensure!(
            !files::would_replace(out, &file_read_for(input)),
            Usage(anyhow!("{} is an input too; name another file to write", out.display()))
        );
    }
    Ok(())
}

/// `-` stands for standard input, and a run folder for its newest model.
fn file_read_for(input: &Path) -> PathBuf {
    if input == Path::new("-") {
        return "/dev/stdin".into();
    }
    locate_model(input).unwrap_or_else(|_| input.to_owned())
}

/// Refuses to replace one of `inputs`, remarks on a name that misleads, and clears up after a killed process.
pub fn prepare(out: &Path, inputs: &[PathBuf], format: Format) -> Result<()> {
    prepare_out_file(out, inputs, format, |text| remark(text))
}

/// The same, for a caller that shows remarks in its own way.
pub fn prepare_out_file(
    out: &Path,
    inputs: &[PathBuf],
    Format(format, extensions): Format,
    remark: impl Fn(&str),
) -> Result<()> {
    ensure_not_an_input(out, inputs)?;

    if names_a_format(out) && !extensions.contains(&extension(out).as_str()) {
        remark(&format!("{} will hold {format}, whatever its name says.", out.display()));
    }

    files::remove_abandoned_drafts(out);
    Ok(())
}

/// The journal of the command that writes `out`, and the seed to go on with. `command` is all else that the
/// result depends on.
pub fn journal(out: &Path, command: impl Debug, given_seed: Option<u64>) -> Result<(Option<Journal>, u64)> {
    let seed = Seed { seed: given_seed }.or_drawn();
    let Some(journal) = Journal::open(out, &format!("{command:?} {given_seed:?}"), seed)? else {
        return Ok((None, seed));
    };

    for other in journal.others(out) {
        remark(format!(
            "{} holds the unfinished work of another command. Run that again to carry on, or delete it.",
            other.display()
        ));
    }

    let seed = journal.seed;
    Ok((Some(journal), seed))
}

/// Once the file is written: keeps the journal only if the work was cut short.
pub fn close(journal: Option<Journal>, is_complete: bool) {
    match journal {
        Some(journal) if is_complete => journal.remove(),
        Some(_) => remark("Interrupted. The same command carries on from here."),
        None => {}
    }
}
