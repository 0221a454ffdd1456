//! Turns the bytes of a file, compressed or not, into strings.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use anyhow::{Result, ensure};
use encoding_rs::{UTF_8, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The most bytes in a row, or in a file that is read in one piece.
pub const LONGEST: usize = 1 << 20;

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

pub type Reader = Box<dyn BufRead + Send>;

/// Undoes compression and UTF-16, so that rows can be found by their bytes.
pub fn unpack(source: impl Read + Send + 'static) -> io::Result<Reader> {
    let bytes = decompress(source)?;
    let decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    Ok(Box::new(BufReader::with_capacity(1 << 16, decoder)))
}

fn decompress(mut source: impl Read + Send + 'static) -> io::Result<Box<dyn Read + Send>> {
    let mut head = Vec::new();
    source.by_ref().take(ZSTD_MAGIC.len() as u64).read_to_end(&mut head)?;
    let is_compressed = head == ZSTD_MAGIC;

    let whole = Cursor::new(head).chain(source);
    if is_compressed { Ok(Box::new(zstd::Decoder::new(whole)?)) } else { Ok(Box::new(whole)) }
}

/// Reads the rest as one string, whose rows end in `\n`.
pub fn read_all(reader: Reader, most_bytes: usize) -> Result<String> {
    let mut bytes = Vec::new();
    reader.take(most_bytes as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= most_bytes, "it is longer than the limit of {} MiB", most_bytes >> 20);

    Ok(decode(&bytes).replace("\r\n", "\n").replace('\r', "\n"))
}

/// UTF-8, or what Windows calls ANSI.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 }.decode(bytes).0
}
