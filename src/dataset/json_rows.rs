//! Splits a stream into JSON objects, whether it is JSON Lines, an array, or indented by hand.
//!
//! This only steps over what stands between the objects. serde_json says where each one ends.

use std::borrow::Cow;
use std::io::BufRead;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow, bail, ensure};
use regex::bytes::{Captures, Regex};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Deserializer, Value};

use crate::base::text::{self, LONGEST, Reader};

/// Between objects, these begin a comment or a code fence, which lasts to the end of its row.
const REMARKS: [u8; 3] = *b"#/`";
const NO_BREAK_SPACE_OR_MARK: [u8; 5] = [0xc2, 0xa0, 0xef, 0xbb, 0xbf];

/// Whether text that begins with `head` is JSON. `None` if it takes more to tell.
pub(super) fn is_json(head: &[u8]) -> Option<bool> {
    let rows =
        head.split(|byte| b"\r\n".contains(byte)).map(|row| row.iter().copied().filter(u8::is_ascii_graphic));
    let mut signs =
        rows.filter(|row| !row.clone().next().is_some_and(|first| REMARKS.contains(&first))).flatten();
    Some(matches!([signs.next()?, signs.next()?], [b'{', _] | [b'[', b'{' | b']']))
}

/// Holds one object at a time, so a file may be of any size.
pub struct JsonRows {
    reader: Reader,
    name: String,
    /// What has been read. The current object, and then all that follows it, begins at `start`.
    buffer: Vec<u8>,
    start: usize,
    length: usize,
    /// The row of the file at `start`.
    row: usize,
    in_array: bool,
}

impl JsonRows {
    pub fn open(path: &Path) -> Result<JsonRows> {
        Ok(JsonRows::new(text::open(path)?, text::name_of(path)))
    }

    pub fn new(reader: Reader, name: String) -> JsonRows {
        JsonRows { reader, name, buffer: Vec::new(), start: 0, length: 0, row: 1, in_array: false }
    }

    /// Where the last object stands, for a message.
    pub fn place(&self) -> String {
        format!("{}, row {}", self.name, self.row)
    }

    /// Moves on to the next object, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        let length = std::mem::take(&mut self.length);
        self.skip(length);
        let mut find = || {
            let has_object = self.skip_to_object()?;
            if has_object {
                self.length = self.object_length()?;
            }
            anyhow::Ok(has_object)
        };
        find().with_context(|| self.place())
    }

    /// Reads the object that [`JsonRows::advance`] found.
    pub fn get<T: DeserializeOwned>(&self) -> Result<T> {
        let object = &self.rest()[..self.length];
        serde_json::from_slice(object).or_else(|_| get_slowly(object)).with_context(|| self.place())
    }

    fn rest(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    fn skip(&mut self, bytes: usize) {
        self.row += self.rest()[..bytes].iter().filter(|&&byte| byte == b'\n').count();
        self.start += bytes;
    }

    /// Returns false at the end of the input.
    fn read_more(&mut self) -> Result<bool> {
        self.buffer.drain(..std::mem::take(&mut self.start));
        let bytes = self.reader.fill_buf().context("cannot read on: the file may be damaged or cut off")?;
        let count = bytes.len();
        self.buffer.extend_from_slice(bytes);
        self.reader.consume(count);
        Ok(count > 0)
    }

    fn skip_to_object(&mut self) -> Result<bool> {
        let mut in_remark = false;
        while !self.rest().is_empty() || self.read_more()? {
            match self.rest()[0] {
                b'\r' | b'\n' => in_remark = false,
                _ if in_remark => {}
                b'{' => return Ok(true),
                b'[' if !self.in_array => self.in_array = true,
                b']' if self.in_array => self.in_array = false,
                b',' | b' ' | b'\t' => {}
                byte if NO_BREAK_SPACE_OR_MARK.contains(&byte) => {}
                byte if REMARKS.contains(&byte) => in_remark = true,
                _ => bail!("this is not a JSON object; each row must be one, in braces"),
            }
            self.skip(1);
        }
        ensure!(!self.in_array, "it is cut off");
        Ok(false)
    }

    fn object_length(&mut self) -> Result<usize> {
        const TOO_LONG: &str = "it is longer than the limit of 1 MiB a row";
        loop {
            let mut values = Deserializer::from_slice(self.rest()).into_iter::<IgnoredAny>();
            let Some(Err(error)) = values.next() else {
                ensure!(values.byte_offset() <= LONGEST, TOO_LONG);
                return Ok(values.byte_offset());
            };
            if !error.is_eof() {
                let mended = mend(self.rest());
                if mended != self.rest() {
                    (self.buffer, self.start) = (mended.into_owned(), 0);
                    continue;
                }
            }
            // In the last row that was read, the fault may be just that a word is not all there yet.
            let may_go_on =
                error.is_eof() || self.rest().split(|&byte| byte == b'\n').count() == error.line();
            if !may_go_on || self.rest().len() > LONGEST || !self.read_more()? {
                return Err(self.explain(&error).unwrap_or(anyhow!(TOO_LONG)));
            }
        }
    }

    /// `None` if all that is wrong is that the object goes on and on.
    fn explain(&self, error: &serde_json::Error) -> Option<anyhow::Error> {
        // Passing over an object has no limit on its depth, but reading it has.
        let too_deep = serde_json::from_slice::<Value>(self.rest()).err().filter(is_too_deep);
        let row = self.rest().split(|&byte| byte == b'\n').nth(error.line() - 1).unwrap_or_default();
        let ends_in_string =
            cause(error).starts_with("control character") && error.column() >= row.trim_ascii_end().len();
        let runs_into_next_row = error.line() > 1 && error.column() == 1 && row.starts_with(b"{");
        match too_deep {
            Some(error) => Some(not_valid(&error)),
            None if error.is_eof() && self.rest().len() > LONGEST => None,
            None if error.is_eof() || ends_in_string || runs_into_next_row => Some(anyhow!("it is cut off")),
            None => Some(not_valid(error)),
        }
    }
}

/// Makes JSON of what editors and Python put outside its strings: a no-break space or a byte-order mark becomes
/// a space, and `NaN` and `Infinity` get quotes.
fn mend(bytes: &[u8]) -> Cow<'_, [u8]> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)"(?:[^"\\\n]|\\.)*"?|(?<space>\xC2?\xA0|\xEF\xBB\xBF)|(?<word>NaN|-?Infinity)"#)
            .expect("it is tested")
    });
    PATTERN.replace_all(bytes, |found: &Captures| match (found.name("space"), found.name("word")) {
        (Some(_), _) => b" ".to_vec(),
        (_, Some(word)) => [b"\"", word.as_bytes(), b"\""].concat(),
        _ => found[0].to_vec(),
    })
}

/// Copes with an old encoding, and names the field that is wrong.
fn get_slowly<T: DeserializeOwned>(object: &[u8]) -> Result<T> {
    let object = text::to_string(object.to_vec());
    serde_path_to_error::deserialize(&mut Deserializer::from_str(&object)).map_err(|error| {
        match error.path().to_string().as_str() {
            _ if !error.inner().is_data() => not_valid(error.inner()),
            "." => anyhow!("{}", cause(error.inner())),
            field => anyhow!("`{field}`: {}", cause(error.inner())),
        }
    })
}

fn not_valid(error: &serde_json::Error) -> anyhow::Error {
    if is_too_deep(error) {
        anyhow!("it is nested deeper than the limit of 127")
    } else {
        anyhow!("this is not valid JSON: {}", cause(error))
    }
}

fn is_too_deep(error: &serde_json::Error) -> bool {
    cause(error) == "recursion limit exceeded"
}

/// Without the line numbers, which count from the object and not from the file.
fn cause(error: &serde_json::Error) -> String {
    error.to_string().split(" at line ").next().unwrap_or_default().into()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn objects(content: &str) -> Result<Vec<Value>> {
        let mut rows = JsonRows::new(text::decode(std::io::Cursor::new(content.to_owned()))?, "f".into());
        let mut objects = Vec::new();
        while rows.advance()? {
            objects.push(rows.get()?);
        }
        Ok(objects)
    }

    #[test]
    fn lines_and_arrays_give_the_same_objects() {
        let expected = [json!({"a": "}\"\u{a0}"}), json!({"b": [1]})];
        let rows = "\u{feff}{\"a\":\"}\\\"\u{a0}\"}\u{a0}\r\n\r\n{\"b\":\u{a0}[1]}";
        assert_eq!(objects(rows).unwrap(), expected);
        assert_eq!(objects(&format!("# {{\n```json\n{rows}\n// \"\n```")).unwrap(), expected);
        assert_eq!(objects(&serde_json::to_string_pretty(&expected).unwrap()).unwrap(), expected);
    }

    #[test]
    fn any_valid_layout_is_read_wherever_the_input_is_cut_into_pieces() {
        let content = "[\n{\"a\":\n{\n\"b\": [\n{}]},\u{a0}\"c\": [NaN, -Infinity, \"\\\"NaN\u{a0}\"]},\n{\"d\": -1.5e3}\n]";
        let expected =
            [json!({"a": {"b": [{}]}, "c": ["NaN", "-Infinity", "\"NaN\u{a0}"]}), json!({"d": -1500.0})];
        for piece in 1..=content.len() {
            let reader = std::io::BufReader::with_capacity(piece, content.as_bytes());
            let mut rows = JsonRows::new(Box::new(reader), "f".into());
            let found = std::iter::from_fn(|| rows.advance().unwrap().then(|| rows.get::<Value>().unwrap()));
            assert_eq!(found.collect::<Vec<_>>(), expected, "{piece}");
        }
    }

    #[test]
    fn the_depth_that_the_limit_names_is_read() {
        let nested = |depth: usize| format!("{{\"a\":{}{}}}", "[".repeat(depth - 1), "]".repeat(depth - 1));
        assert!(objects(&nested(127)).is_ok());
        assert!(format!("{:#}", objects(&nested(128)).unwrap_err()).contains("limit of 127"));
    }

    #[test]
    fn a_bad_row_is_named_by_its_number() {
        let deep = format!("{{\"a\":{}", "[".repeat(200));
        let long = format!("{{\"a\":\"{}\"}}", "x".repeat(2 * LONGEST));
        for (bad, cause) in [
            ("{\"a\":1,", "cut off"),
            ("{\"a", "cut off"),
            ("7", "not a JSON object"),
            ("{a}", "not valid JSON"),
            ("{\"a\":[1\u{a0}2]}", "not valid JSON"),
            ("{\"a\":1\u{feff}2}", "not valid JSON"),
            (&deep, "nested"),
            (&long, "1 MiB"),
        ] {
            let error = format!("{:#}", objects(&format!("{{}}\n\n{bad}\n{{}}\n")).unwrap_err());
            assert!(error.starts_with("f, row 3: ") && error.contains(cause), "{error}");
        }
    }
}
