//! Reads whatever a user gives as a position: moves, a puzzle's name, or a file in any format.

use std::io::{BufRead, Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use dotzero_core::notation::dbl::{Dialect, DialectHint};
use dotzero_core::notation::{self, moves};
use dotzero_core::words::{counted, nearest, quoted};
use serde_json::{Map, Value};

use super::json_rows::is_json;
use super::{JsonRows, Row, SUITES, Suite};
use crate::base::text::{self, Reader};

/// A row, and the object that it was read from, with any fields that mean nothing to us.
pub struct InputRow {
    pub row: Row,
    pub fields: Map<String, Value>,
    /// For the user, if the input could be read in another way.
    pub remark: Option<String>,
}

/// One position or many.
pub enum PositionSource {
    One(Option<Box<InputRow>>),
    Rows(JsonRows),
}

impl PositionSource {
    /// `dialect` is that of a .dbl file, if the user chose one.
    pub fn open(argument: &str, dialect: Option<Dialect>) -> Result<PositionSource> {
        let path = Path::new(argument);
        let is_file = argument == "-" || (path.exists() && !path.is_dir());
        if moves::begins_with_board(argument) && !(is_file && moves::parse(argument).is_err()) {
            return Ok(PositionSource::one(Row::new(moves::parse(argument)?)));
        } else if let Some(row) = puzzle(argument)? {
            return Ok(PositionSource::one(row));
        } else if let Some(suite) = Suite::named(argument).filter(|_| !is_file) {
            return Ok(PositionSource::Rows(suite.open()?));
        } else if is_file || path.is_dir() {
            let name = text::name_of(path);
            let hint = DialectHint { chosen: dialect, by_name: Some(Dialect::of_name(path)) };
            return PositionSource::read(text::open(path)?, name.clone(), hint).context(name);
        }
        let names: Vec<&str> = SUITES.iter().map(|suite| suite.name).chain(["berlekamp-3"]).collect();
        let looks_like_a_path = argument.contains(['/', '.']);
        match nearest(argument, &names) {
            _ if looks_like_a_path => bail!("cannot read {argument}: there is no such file"),
            Some(name) => {
                bail!("{} is no position, puzzle or file; did you mean `{name}`?", quoted(argument))
            }
            None => bail!(
                "{} is no position, puzzle or file; write 3x3:0,1,2, berlekamp-3 or a file's name",
                quoted(argument)
            ),
        }
    }

    /// As [`PositionSource::open`] where many positions are expected, so that `3x3` is the suite and not the board.
    pub fn open_set(argument: &str) -> Result<PositionSource> {
        Suite::named(argument).map_or_else(
            || PositionSource::open(argument, None),
            |suite| suite.open().map(PositionSource::Rows),
        )
    }

    /// Tells rows from the other formats by the first characters.
    pub fn read(mut reader: Reader, name: String, hint: DialectHint) -> Result<PositionSource> {
        let mut head = Vec::new();
        while head.len() < text::LONGEST && is_json(&head).is_none() {
            let bytes = reader.fill_buf().context("the file is damaged or cut off")?;
            let count = bytes.len();
            head.extend(bytes);
            reader.consume(count);
            if count == 0 {
                break;
            }
        }
        let has_rows = is_json(&head) == Some(true);
        let reader = Box::new(Cursor::new(head).chain(reader));
        if has_rows {
            return Ok(PositionSource::Rows(JsonRows::new(reader, name)));
        }
        let content = text::read_all(reader)?;
        if let Some(row) = puzzle(&content)? {
            return Ok(PositionSource::one(row));
        }
        let (game, remark) = notation::parse(&content, hint)?;
        Ok(PositionSource::One(Some(Box::new(InputRow { row: Row::new(game), fields: Map::new(), remark }))))
    }

    fn one(row: Row) -> PositionSource {
        PositionSource::One(Some(Box::new(InputRow { row, fields: Map::new(), remark: None })))
    }

    pub fn next(&mut self) -> Result<Option<InputRow>> {
        Ok(match self {
            PositionSource::One(found) => found.take().map(|found| *found),
            PositionSource::Rows(rows) => match rows.advance()? {
                true => Some(InputRow { row: rows.row()?, fields: rows.get()?, remark: None }),
                false => None,
            },
        })
    }

    /// The row with this number, from 1; or else the only one.
    pub fn pick(mut self, number: Option<usize>) -> Result<InputRow> {
        let mut count = 0;
        while let Some(found) = self.next()? {
            count += 1;
            if number.is_none() && self.next()?.is_some() {
                bail!("there are several positions here; choose one with --row N");
            } else if number.is_none_or(|number| number == count) {
                return Ok(found);
            }
        }
        bail!("there is no row {}: the input has {}", number.unwrap_or(1), counted(count, "position"))
    }
}

/// The built-in problem that a name such as `Berlekamp-003` stands for.
fn puzzle(name: &str) -> Result<Option<Row>> {
    let name = dotzero_core::notation::plain(name).trim().to_lowercase();
    let number =
        name.strip_prefix("berlekamp").map(|rest| rest.trim_start_matches(['-', '_', ' ']).parse::<usize>());
    let Some(Ok(number)) = number else { return Ok(None) };
    let mut problems = SUITES[0].open()?.rows();
    let found = number.checked_sub(1).and_then(|at| problems.nth(at));
    found
        .with_context(|| format!("there is no {name}; the problems are berlekamp-1 to berlekamp-13"))?
        .map(Some)
}
