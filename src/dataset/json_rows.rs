//! Splits a stream into JSON objects, whether it is JSON Lines, an array, or indented by hand.

use std::io::BufRead;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;

use crate::base::text::{self, LONGEST, Reader};

const DEEPEST: usize = 64;
/// Between objects, these begin a comment or a code fence, which lasts to the end of its row.
const REMARKS: [u8; 3] = *b"#/`";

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
    scanner: Scanner,
}

#[derive(Default)]
struct Scanner {
    object: Vec<u8>,
    line_breaks: usize,
    /// The row of the file on which the object begins.
    row: usize,
    depth: usize,
    in_array: bool,
    in_remark: bool,
    in_string: bool,
    escaped: bool,
}

impl JsonRows {
    pub fn open(path: &Path) -> Result<JsonRows> {
        Ok(JsonRows::new(text::open(path)?, text::name_of(path)))
    }

    pub fn new(reader: Reader, name: String) -> JsonRows {
        JsonRows { reader, name, scanner: Scanner::default() }
    }

    /// Where the last object stands, for a message.
    pub fn place(&self) -> String {
        format!("{}, row {}", self.name, self.scanner.row)
    }

    /// Moves on to the next object, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        self.scan().with_context(|| self.place())
    }

    /// Reads the object that [`JsonRows::advance`] found.
    pub fn get<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.scanner.object)
            .or_else(|_| self.get_slowly())
            .with_context(|| self.place())
    }

    /// Copes with an old encoding and with Python's NaN, and names the field that is wrong.
    fn get_slowly<T: DeserializeOwned>(&self) -> Result<T> {
        let object = quote_not_finite(&text::to_string(self.scanner.object.clone()));
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(&object)).map_err(|error| {
            let cause = error.inner().to_string();
            // Its line numbers count from the object, not from the file.
            let cause = cause.split(" at line ").next().unwrap_or_default();
            match error.path().to_string().as_str() {
                _ if !error.inner().is_data() => anyhow!("this is not valid JSON: {cause}"),
                "." => anyhow!("{cause}"),
                field => anyhow!("`{field}`: {cause}"),
            }
        })
    }

    fn scan(&mut self) -> Result<bool> {
        let scanner = &mut self.scanner;
        scanner.object.clear();
        loop {
            if scanner.depth == 0 {
                scanner.row = scanner.line_breaks + 1;
            }
            let bytes = self.reader.fill_buf().context("the file is damaged or cut off")?;
            if bytes.is_empty() {
                ensure!(scanner.depth == 0 && !scanner.in_array, "it is cut off");
                return Ok(false);
            }
            let (mut used, mut complete) = (0, false);
            while used < bytes.len() && !complete {
                complete = scanner.take(bytes[used])?;
                used += 1;
            }
            self.reader.consume(used);
            ensure!(scanner.object.len() <= LONGEST, "it is longer than the limit of 1 MiB a row");
            if complete {
                return Ok(true);
            }
        }
    }
}

/// Puts quotes around `NaN` and `Infinity`, which are not JSON, though Python writes them.
fn quote_not_finite(object: &str) -> String {
    let (mut quoted, mut rest, mut scanner) = (String::new(), object, Scanner::default());
    while let Some(next) = rest.chars().next() {
        let word = ["NaN", "Infinity", "-Infinity"]
            .into_iter()
            .find(|word| !scanner.in_string && rest.starts_with(word));
        let (taken, after) = rest.split_at(word.map_or(next.len_utf8(), str::len));
        taken.bytes().for_each(|byte| _ = scanner.take(byte));
        quoted += &if word.is_some() { format!("\"{taken}\"") } else { taken.into() };
        rest = after;
    }
    quoted
}

impl Scanner {
    /// Returns whether this byte completes an object.
    fn take(&mut self, byte: u8) -> Result<bool> {
        self.line_breaks += usize::from(byte == b'\n');
        if self.in_remark {
            self.in_remark = !b"\r\n".contains(&byte);
            return Ok(false);
        } else if self.in_string {
            ensure!(byte != b'\n', "it is cut off");
            self.in_string = self.escaped || byte != b'"';
            self.escaped = !self.escaped && byte == b'\\';
        } else if matches!(byte, 0xc2 | 0xa0 | 0xef | 0xbb | 0xbf) {
            // The bytes of a no-break space, and of the byte-order mark of a file that was appended.
            return Ok(false);
        } else if self.depth == 0 {
            self.row = self.line_breaks + 1;
            match byte {
                b'{' => self.depth = 1,
                b'[' | b']' if self.in_array == (byte == b']') => self.in_array ^= true,
                b',' | b' ' | b'\t' | b'\r' | b'\n' => {}
                _ if REMARKS.contains(&byte) => self.in_remark = true,
                _ => bail!("this is not a JSON object; each row must be one, in braces"),
            }
            if self.depth == 0 {
                return Ok(false);
            }
        } else {
            match byte {
                b'"' => self.in_string = true,
                b'{' if self.object.last() == Some(&b'\n') => bail!("it is cut off"),
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' => self.depth -= 1,
                _ => {}
            }
            ensure!(self.depth <= DEEPEST, "it is nested deeper than the limit of {DEEPEST}");
        }
        self.object.push(byte);
        Ok(self.depth == 0)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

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
    fn a_bad_row_is_named_by_its_number() {
        let deep = format!("{{\"a\":{}", "[".repeat(100));
        let long = format!("{{\"a\":\"{}\"}}", "x".repeat(2 * LONGEST));
        for (bad, cause) in [
            ("{\"a\":1,", "cut off"),
            ("{\"a", "cut off"),
            ("7", "not a JSON object"),
            ("{a}", "not valid JSON"),
            (&deep, "nested"),
            (&long, "1 MiB"),
        ] {
            let error = format!("{:#}", objects(&format!("{{}}\n\n{bad}\n{{}}\n")).unwrap_err());
            assert!(error.starts_with("f, row 3: ") && error.contains(cause), "{error}");
        }
    }
}
