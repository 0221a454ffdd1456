//! Turns bytes into text, however they were saved.
//!
//! zstd is told by its magic number, a byte-order mark is read by encoding_rs_io, and any other encoding is
//! chardetng's guess. UTF-16 without a mark needs no guess, since a lone NUL is skipped as invisible.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The most bytes in a row, or in a file that is read in one piece.
pub const LONGEST: usize = 1 << 20;

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

/// Tells chardetng, which takes a country's domain as its hint, to expect Windows-1252.
const HINT_FOR_NAMES: &[u8] = b"uk";
/// A diagram's rows of dashes and no-break spaces look like Russian words in IBM866, unless the hint rules that out.
/// This one does, and its own code page, Windows-1256, has every sign of our notations where Windows-1252 has it.
const HINT_FOR_NOTATION: &[u8] = b"sa";

pub type Reader = Box<dyn BufRead + Send>;

/// What to call `path` in a message.
pub fn name_of(path: &Path) -> String {
    if is_standard_input(path) { "standard input".into() } else { path.display().to_string() }
}

fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// Opens a file, or standard input for `-`.
pub fn open(path: &Path) -> Result<Reader> {
    ensure!(!path.is_dir(), "{} is a folder; name a file", path.display());

    let reader =
        if is_standard_input(path) { decode(io::stdin()) } else { File::open(path).and_then(decode) };
    reader.with_context(|| format!("cannot read {}", name_of(path)))
}

/// Undoes compression, and turns what has a byte-order mark into UTF-8. Other bytes pass unchanged.
pub fn decode(source: impl Read + Send + 'static) -> io::Result<Reader> {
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
pub fn read_all(reader: Reader) -> Result<String> {
    let mut bytes = Vec::new();
    reader.take(LONGEST as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= LONGEST, "it is longer than the limit of 1 MiB");
    ensure!(!is_binary(&bytes), "it is not a text file");

    Ok(to_string(bytes).replace("\r\n", "\n").replace('\r', "\n"))
}

/// Text may hold lone NULs, but no run of them, and none among other control characters.
fn is_binary(bytes: &[u8]) -> bool {
    let has_run_of_zeros = bytes.windows(2).any(|pair| pair == [0, 0]);
    let has_controls = bytes.iter().any(|byte| matches!(byte, 0x01..=0x08 | 0x0e..=0x19 | 0x1c..=0x1f));
    has_run_of_zeros || (has_controls && bytes.contains(&0))
}

/// Decodes a position, a command or settings. Their signs come out right; letters in a comment may not.
pub fn to_string(bytes: Vec<u8>) -> String {
    decode_as_guessed(&bytes, HINT_FOR_NOTATION)
}

/// Decodes text in which only names and other words go beyond ASCII.
pub fn names_to_string(bytes: &[u8]) -> String {
    decode_as_guessed(bytes, HINT_FOR_NAMES)
}

fn decode_as_guessed(bytes: &[u8], hint: &[u8]) -> String {
    let bytes: Vec<u8> = bytes.iter().copied().filter(|&byte| byte != 0).collect();
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes, true);

    let encoding = detector.guess(Some(hint), Utf8Detection::Allow);
    let (text, ..) = encoding.decode(&bytes);
    text.into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Result<String> {
        read_all(decode(Cursor::new(bytes.to_vec()))?)
    }

    #[test]
    fn utf_16_needs_no_mark() {
        for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<u8> = "3×3\r\n0,\u{a0}1\r\n".encode_utf16().flat_map(to_bytes).collect();
            assert_eq!(read(&bytes).unwrap(), "3×3\n0,\u{a0}1\n");
        }
    }

    #[test]
    fn a_binary_file_and_a_run_of_zeros_are_refused() {
        for bytes in [&b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..], b"\xff\xd8\xff\xe0\0\x10JFIF", b"3x3:0,1\0\0"] {
            assert_eq!(read(bytes).unwrap_err().to_string(), "it is not a text file");
        }
    }

    #[test]
    fn names_in_windows_1252_keep_their_letters() {
        for name in ["Café", "Größe", "Übung 3", "niño", "São João", "Søren–Åsa", "5×5", "“à\u{a0}deux”"]
        {
            let row = format!(r#"{{"name":"{name}"}}"#);
            let (bytes, ..) = encoding_rs::WINDOWS_1252.encode(&row);
            assert_eq!(names_to_string(&bytes), row);
        }
    }
}
