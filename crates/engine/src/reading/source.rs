//! Reads positions from text in any format.

use std::collections::VecDeque;
use std::io::{BufRead, Cursor, Read};

use anyhow::{Context, Result, bail, ensure};
use dotzero_core::message::Message;
use dotzero_core::notation::{self, Hints, Reading};
use dotzero_core::words::counted;
use dotzero_datasets::Suite;

use super::json_rows::{NOT_UTF_8, is_json};
use super::text::{self, Reader};
use super::{ContestRecord, JsonRows, berlekamp_problem};
use crate::host::InputRows;
use crate::rows::{InputRow, Row};

/// Of a file of Little Golem's games, or of links. That is some 30,000 games.
const LONGEST_ARCHIVE: usize = 16 << 20;

/// One position or many.
pub enum PositionSource {
    /// Those that are not taken yet.
    Read(VecDeque<InputRow>),
    Rows(JsonRows),
}

impl PositionSource {
    pub fn of_suite(suite: &Suite) -> Result<PositionSource> {
        JsonRows::of_suite(suite).map(PositionSource::Rows)
    }

    /// As [`PositionSource::read`] for one of a dataset's files, which may be empty.
    pub fn read_dataset(mut reader: Reader, name: String) -> Result<PositionSource> {
        let head = read_head(&mut reader)?;

        if is_json(&head) == Some(false) {
            return PositionSource::read_text(head, reader, Hints::default());
        }
        Ok(PositionSource::Rows(JsonRows::new(Box::new(Cursor::new(head).chain(reader)), name)))
    }

    /// Tells rows from the other formats by the first characters.
    pub fn read(mut reader: Reader, name: String, hints: Hints) -> Result<PositionSource> {
        let head = read_head(&mut reader)?;

        if is_json(&head) != Some(true) {
            return PositionSource::read_text(head, reader, hints);
        }
        Ok(PositionSource::Rows(JsonRows::new(Box::new(Cursor::new(head).chain(reader)), name)))
    }

    fn read_text(mut head: Vec<u8>, mut rest: Reader, hints: Hints) -> Result<PositionSource> {
        rest.by_ref().take(text::LONGEST as u64).read_to_end(&mut head)?;
        let limit = if notation::is_archive(&text::decode(&head)) { LONGEST_ARCHIVE } else { text::LONGEST };
        let content = text::read_all(Box::new(Cursor::new(head).chain(rest)), limit)?;

        ensure!(!content.contains('\0'), NOT_UTF_8);
        if let Some(index) = content.lines().position(|row| row.starts_with("{\"")) {
            bail!(
                "row {} is JSON, but the text above it is not; delete that, or begin it with `#`",
                index + 1
            );
        }

        match berlekamp_problem(&content)? {
            Some(row) => Ok(PositionSource::of(InputRow::new(row))),
            None => notation::parse(&content, hints).map(PositionSource::of_reading),
        }
    }

    pub fn of_reading(Reading { games, remark }: Reading) -> PositionSource {
        let input = |game| InputRow { remark: remark.clone(), ..InputRow::of_record(game) };
        PositionSource::Read(games.into_iter().map(input).collect())
    }

    pub fn of(input: InputRow) -> PositionSource {
        PositionSource::Read([input].into())
    }

    /// Whether it is one position, and no file of rows.
    pub fn is_single(&self) -> bool {
        matches!(self, PositionSource::Read(inputs) if inputs.len() == 1)
    }

    /// For the user, if the input could be read in another way.
    pub fn remark(&self) -> Option<&Message> {
        match self {
            PositionSource::Read(inputs) => inputs.front()?.remark.as_ref(),
            PositionSource::Rows(_) => None,
        }
    }

    pub fn next_row(&mut self) -> Result<Option<InputRow>> {
        match self {
            PositionSource::Read(inputs) => Ok(inputs.pop_front()),
            PositionSource::Rows(rows) => rows.advance()?.then(|| rows.input()).transpose(),
        }
    }

    /// They are read as they are needed. Stop at the first error.
    pub fn into_rows(mut self) -> InputRows {
        match self {
            PositionSource::Read(inputs) => Box::new(inputs.into_iter().map(Ok)),
            PositionSource::Rows(_) => Box::new(std::iter::from_fn(move || self.next_row().transpose())),
        }
    }

    /// The same without the other fields, which is twice as fast.
    pub fn into_bare_rows(self) -> Box<dyn Iterator<Item = Result<Row>>> {
        let PositionSource::Rows(mut rows) = self else {
            return Box::new(self.into_rows().map(|input| Ok(input?.row)));
        };

        Box::new(std::iter::from_fn(move || match rows.advance() {
            Ok(true) => Some(rows.row().or_else(|_| Ok(rows.input()?.row))),
            Ok(false) => None,
            Err(error) => Some(Err(error)),
        }))
    }

    pub fn pick(self, number: Option<usize>) -> Result<InputRow> {
        pick(self.into_rows(), number)
    }
}

/// The row with this number, from 1; or else the only one.
pub fn pick(mut rows: InputRows, number: Option<usize>) -> Result<InputRow> {
    let wanted = number.unwrap_or(1);
    let mut count = 0;

    while let Some(input) = rows.next().transpose()? {
        count += 1;
        if number.is_none() && rows.next().transpose()?.is_some() {
            bail!(Message::from("there are several positions here; choose one with ").field("row"));
        }
        if count == wanted {
            return Ok(input);
        }
    }
    bail!("there is no row {wanted}: the input has {}", counted(count, "position"))
}

impl JsonRows {
    /// The current object as a position row.
    pub fn row(&self) -> Result<Row> {
        Row::from_fields(self.get()?).with_context(|| self.place())
    }

    /// Every object as a position row. Stop at the first error.
    pub fn rows(mut self) -> impl Iterator<Item = Result<Row>> {
        std::iter::from_fn(move || match self.advance() {
            Ok(true) => Some(self.row()),
            Ok(false) => None,
            Err(error) => Some(Err(error)),
        })
    }

    /// The current object, which is a position row or a contest's record.
    pub fn input(&self) -> Result<InputRow> {
        let fields = self.get()?;
        if ContestRecord::is_one(&fields) {
            return self.get::<ContestRecord>()?.into_input(fields).with_context(|| self.place());
        }
        Ok(InputRow { row: self.row()?, fields, remark: None })
    }
}

/// Reads until it is clear whether the input is JSON.
fn read_head(reader: &mut Reader) -> Result<Vec<u8>> {
    let mut head = Vec::new();

    while head.len() < text::LONGEST && is_json(&head).is_none() {
        let bytes = reader.fill_buf().context("the file is damaged or cut off")?;
        if bytes.is_empty() {
            break;
        }
        head.extend(bytes);

        let count = bytes.len();
        reader.consume(count);
    }
    Ok(head)
}
