//! The checks before a command writes a file that the user named.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use dotzero_core::message::BadRequest;
use dotzero_engine::host::Progress;

use crate::base::files;
use crate::network::locate_model;

/// Extensions that promise other programs a format.
const FORMATS: &str = "bmp csv dbl doc docx dot gif gz htm html jpeg jpg json jsonl ksq npz pdf png safetensors sgf svg tex webp xlsx zip";

/// What a command writes, and the extensions that fit it.
pub struct FileKind(pub &'static str, pub &'static [&'static str]);

pub const ROWS: FileKind = FileKind("JSON Lines", &["json", "jsonl"]);

/// In lower case, and empty if there is none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn names_a_format(path: &Path) -> bool {
    FORMATS.split(' ').any(|known| known == extension(path))
}

pub fn ensure_not_an_input(out: &Path, inputs: &[PathBuf]) -> Result<()> {
    for input in inputs {
        ensure!(
            !files::would_replace(out, &file_read_for(input)),
            BadRequest(format!("{} is an input too; name another file to write", out.display()).into())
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
pub fn prepare(
    out: &Path,
    inputs: &[PathBuf],
    FileKind(format, extensions): FileKind,
    progress: &dyn Progress,
) -> Result<()> {
    ensure_not_an_input(out, inputs)?;

    if names_a_format(out) && !extensions.contains(&extension(out).as_str()) {
        progress.remark(format!("{} will hold {format}, whatever its name says.", out.display()));
    }

    files::remove_abandoned_drafts(out);
    Ok(())
}

/// [`prepare`]s a file, and writes it.
pub fn write(
    out: &Path,
    inputs: &[PathBuf],
    kind: FileKind,
    content: impl AsRef<[u8]>,
    progress: &dyn Progress,
) -> Result<()> {
    prepare(out, inputs, kind, progress)?;
    files::write(out, content)
}
