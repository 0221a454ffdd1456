//! Opens text however it was saved: compressed or plain, UTF-8 or UTF-16, with or without a byte-order mark.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The most bytes in a row, or in a file that is read in one piece.
pub const LONGEST: usize = 1 << 20;

pub type Reader = Box<dyn BufRead + Send>;

/// What to call `path` in a message.
pub fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "standard input".into() } else { path.display().to_string() }
}

/// Opens a file, or standard input for `-`.
pub fn open(path: &Path) -> Result<Reader> {
    ensure!(!path.is_dir(), "{} is a folder; name a file", path.display());
    let reader = if path == Path::new("-") { decode(io::stdin()) } else { File::open(path).and_then(decode) };
    reader.with_context(|| format!("cannot read {}", name_of(path)))
}

/// Undoes compression and UTF-16, going by the content.
pub fn decode(source: impl Read + Send + 'static) -> io::Result<Reader> {
    let (mut head, mut source) = peek(Box::new(source))?;
    if head == [0x28, 0xb5, 0x2f, 0xfd] {
        (head, source) = peek(Box::new(zstd::Decoder::new(source)?))?;
    }
    let unmarked = match head[..] {
        [1..0x80, 0, _, 0] => Some(UTF_16LE),
        [0, 1..0x80, 0, _] => Some(UTF_16BE),
        _ => None,
    };
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(unmarked).utf8_passthru(true).strip_bom(true);
    Ok(Box::new(BufReader::with_capacity(1 << 16, decoder.build(source))))
}

fn peek(mut source: Box<dyn Read + Send>) -> io::Result<(Vec<u8>, Box<dyn Read + Send>)> {
    let mut head = Vec::new();
    source.by_ref().take(4).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(source))))
}

/// Reads the rest as one string.
pub fn read_all(reader: Reader) -> Result<String> {
    let mut bytes = Vec::new();
    reader.take(LONGEST as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= LONGEST, "it is longer than the limit of 1 MiB");
    ensure!(!bytes.contains(&0), "it is not a text file");
    Ok(to_string(bytes).replace("\r\n", "\n").replace('\r', "\n"))
}

/// What is not UTF-8 was most likely saved by Windows.
pub fn to_string(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| WINDOWS_1252.decode(error.as_bytes()).0.into_owned())
}
