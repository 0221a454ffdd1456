//! Splits a stream into JSON objects, whether it is JSON Lines, an array, or indented by hand.
//!
//! This only steps over what stands between the objects. serde_json says where each one ends.

mod errors;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::io::BufRead;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use regex::bytes::{Captures, Regex};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Deserializer;

pub(super) use self::errors::NOT_UTF_8;
use self::errors::{CUT_OFF, TOO_LONG, explain_field, explain_syntax};
use super::text::{self, LONGEST, Reader};

/// Between objects, these begin a comment or a code fence, which lasts to the end of its row.
const REMARK_SIGNS: [u8; 3] = *b"#/`";
/// The bytes of a no-break space and of a byte-order mark.
const BLANK_BYTES: [u8; 5] = [0xc2, 0xa0, 0xef, 0xbb, 0xbf];

/// Whether text that begins with `head` is JSON. `None` if it takes more to tell.
pub(super) fn is_json(head: &[u8]) -> Option<bool> {
    let is_remark = |row: &[u8]| visible(row).next().is_some_and(|first| REMARK_SIGNS.contains(&first));
    let rows = head.split(|byte| matches!(byte, b'\r' | b'\n'));
    let mut signs = rows.filter(|row| !is_remark(row)).flat_map(visible);

    let first = signs.next()?;
    let second = signs.next()?;
    Some(matches!([first, second], [b'{', _] | [b'[', b'{' | b']']))
}

fn visible(row: &[u8]) -> impl Iterator<Item = u8> {
    row.iter().copied().filter(u8::is_ascii_graphic)
}

/// Holds one object at a time, so a file may be of any size.
pub struct JsonRows {
    reader: Reader,
    /// What to call the input in a message.
    name: String,
    /// What has been read. The current object, and then all that follows it, begins at `start`.
    buffer: Vec<u8>,
    start: usize,
    object_length: usize,
    /// The row of the file at `start`, from 1.
    row: usize,
    in_array: bool,
}

impl JsonRows {
    pub fn new(reader: Reader, name: String) -> JsonRows {
        JsonRows { reader, name, buffer: Vec::new(), start: 0, object_length: 0, row: 1, in_array: false }
    }

    /// Where the last object stands, for a message.
    pub fn place(&self) -> String {
        format!("{}, row {}", self.name, self.row)
    }

    /// Moves on to the next object, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        self.skip(self.object_length);
        self.object_length = 0;

        let has_object = self.skip_to_object().with_context(|| self.place())?;
        if has_object {
            self.object_length = self.measure_object().with_context(|| self.place())?;
        }
        Ok(has_object)
    }

    /// Reads the object that [`JsonRows::advance`] found.
    pub fn get<T: DeserializeOwned>(&self) -> Result<T> {
        let object = text::decode(&self.rest()[..self.object_length]);
        serde_json::from_str(&object)
            .map_err(|error| explain_field::<T>(&object, error))
            .with_context(|| self.place())
    }

    fn rest(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    fn skip(&mut self, bytes: usize) {
        self.row += count_line_breaks(&self.rest()[..bytes]);
        self.start += bytes;
    }

    /// Adds to the buffer, and returns false at the end of the input.
    fn read_more(&mut self) -> Result<bool> {
        self.buffer.drain(..self.start);
        self.start = 0;

        let bytes = self.reader.fill_buf().context("cannot read on: the file may be damaged or cut off")?;
        self.buffer.extend_from_slice(bytes);

        let count = bytes.len();
        self.reader.consume(count);
        Ok(count > 0)
    }

    /// `None` at the end of the input.
    fn peek(&mut self) -> Result<Option<u8>> {
        while self.rest().is_empty() {
            if !self.read_more()? {
                return Ok(None);
            }
        }
        Ok(Some(self.rest()[0]))
    }

    /// Returns false if there is no further object.
    fn skip_to_object(&mut self) -> Result<bool> {
        let mut in_remark = false;

        while let Some(byte) = self.peek()? {
            match byte {
                b'\r' | b'\n' => in_remark = false,
                // Even in a remark, since a power cut leaves zeros where rows were.
                0 => bail!(NOT_UTF_8),
                _ if in_remark => {}
                b'{' => return Ok(true),
                b'[' if !self.in_array => self.in_array = true,
                b']' if self.in_array => self.in_array = false,
                b',' | b' ' | b'\t' => {}
                _ if BLANK_BYTES.contains(&byte) => {}
                _ if REMARK_SIGNS.contains(&byte) => in_remark = true,
                _ => bail!("this is not a JSON object; each row must be one, in braces"),
            }
            self.skip(1);
        }

        ensure!(!self.in_array, CUT_OFF);
        Ok(false)
    }

    /// The length of the object at `start`. Reads on until all of it is in the buffer.
    fn measure_object(&mut self) -> Result<usize> {
        loop {
            let error = match length_of_first_value(self.rest()) {
                Ok(length) if length > LONGEST => bail!(TOO_LONG),
                Ok(length) => return Ok(length),
                Err(error) => error,
            };
            if !error.is_eof() && self.mend_rest() {
                continue;
            }

            // In the last row that was read, the fault may be just that a word is not all there yet.
            let may_go_on = error.is_eof() || error.line() == count_line_breaks(self.rest()) + 1;
            if !may_go_on || self.rest().len() > LONGEST || !self.read_more()? {
                return Err(explain_syntax(self.rest(), &error));
            }
        }
    }

    /// Returns whether there was anything to [`mend`].
    fn mend_rest(&mut self) -> bool {
        let mended = mend(self.rest());
        if mended == self.rest() {
            return false;
        }

        self.buffer = mended.into_owned();
        self.start = 0;
        true
    }
}

fn count_line_breaks(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte == b'\n').count()
}

fn length_of_first_value(bytes: &[u8]) -> serde_json::Result<usize> {
    let mut values = Deserializer::from_slice(bytes).into_iter::<IgnoredAny>();
    values.next().transpose()?;
    Ok(values.byte_offset())
}

/// Makes JSON of what editors and Python put outside its strings: a no-break space or a byte-order mark becomes
/// a space, and `NaN` and `Infinity` get quotes.
fn mend(bytes: &[u8]) -> Cow<'_, [u8]> {
    const STRING: &str = r#""(?:[^"\\\n]|\\.)*"?"#;
    const SPACE: &str = r"\xC2?\xA0|\xEF\xBB\xBF";
    const WORD: &str = "NaN|-?Infinity";
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!("(?-u){STRING}|(?<space>{SPACE})|(?<word>{WORD})")).expect("it is tested")
    });

    PATTERN.replace_all(bytes, |found: &Captures| {
        if found.name("space").is_some() {
            b" ".to_vec()
        } else if let Some(word) = found.name("word") {
            [b"\"", word.as_bytes(), b"\""].concat()
        } else {
            found[0].to_vec()
        }
    })
}
