//! Reads whatever a user gives as a position: moves, a puzzle's name, or a file in any format.

use std::io::{self, BufRead, Cursor, ErrorKind, Read};
use std::path::Path;

use anyhow::{Context, Error, Result, anyhow, bail};
use dotzero_core::notation::dbl::Dialect;
use dotzero_core::notation::{self, Hints, moves};
use dotzero_core::words::{counted, nearest, quoted};
use serde_json::{Map, Value};

use super::json_rows::is_json;
use super::suites::BERLEKAMP;
use super::{ContestRecord, JsonRows, Row, SUITES, Suite};
use crate::base::text::{self, Reader};

/// A row, and the object that it was read from, with any fields that mean nothing to us.
pub struct InputRow {
    pub row: Row,
    pub fields: Map<String, Value>,
    /// For the user, if the input could be read in another way.
    pub remark: Option<String>,
}

impl InputRow {
    pub fn new(row: Row) -> InputRow {
        InputRow { row, fields: Map::new(), remark: None }
    }

    /// Checks the hints, and goes back to the position after the game's first `moves`, if they are given.
    pub fn rewound(self, moves: Option<usize>, hints: Hints) -> Result<InputRow> {
        hints.check(&self.row.game)?;
        let Some(count) = moves else { return Ok(self) };

        let game = self.row.game.first(count).context("--move")?;
        if game == self.row.game {
            return Ok(self);
        }

        // What is known about a game's last position does not hold for an earlier one.
        Ok(InputRow { remark: self.remark, ..InputRow::new(Row::new(game)) })
    }
}

/// One position or many.
pub enum PositionSource {
    /// Empty once the position is taken.
    One(Option<Box<InputRow>>),
    Rows(JsonRows),
}

impl PositionSource {
    pub fn open(argument: &str, hints: Hints) -> Result<PositionSource> {
        let path = Path::new(argument);
        let is_file = argument == "-" || (path.exists() && !path.is_dir());

        if moves::begins_with_board(argument) {
            match PositionSource::typed(argument, hints) {
                Ok(source) => return Ok(source),
                // A file's name may begin with a size too.
                Err(_) if is_file => {}
                Err(error) => return Err(error),
            }
        }
        if let Some(row) = berlekamp_problem(argument)? {
            return Ok(PositionSource::one(row, None));
        }
        if !is_file && let Some(suite) = Suite::named(argument) {
            return Ok(PositionSource::Rows(suite.open()?));
        }
        if is_file || path.is_dir() {
            return PositionSource::open_file(path, hints);
        }
        if let Some(reading) = notation::parse_pasted(argument, hints) {
            let (game, remark) = reading?;
            return Ok(PositionSource::one(Row::new(game), remark));
        }
        Err(not_found(argument))
    }

    fn typed(argument: &str, hints: Hints) -> Result<PositionSource> {
        let game = match hints.numbering {
            Some(_) => notation::parse(argument, hints)?.0,
            None => moves::parse(argument)?,
        };
        Ok(PositionSource::one(Row::new(game), None))
    }

    /// As [`PositionSource::open`] where many positions are expected, so that `3x3` is the suite and not the board.
    pub fn open_set(argument: &str) -> Result<PositionSource> {
        match Suite::named(argument) {
            Some(suite) => Ok(PositionSource::Rows(suite.open()?)),
            None => PositionSource::open(argument, Hints::default()),
        }
    }

    pub fn open_file(path: &Path, mut hints: Hints) -> Result<PositionSource> {
        let name = text::name_of(path);
        hints.dialect.by_name = Some(Dialect::of_name(path));
        PositionSource::read(text::open(path)?, name.clone(), hints).context(name)
    }

    /// Tells rows from the other formats by the first characters.
    pub fn read(mut reader: Reader, name: String, hints: Hints) -> Result<PositionSource> {
        let head = read_head(&mut reader)?;
        let has_rows = is_json(&head) == Some(true);

        let reader = Box::new(Cursor::new(head).chain(reader));
        if has_rows {
            return Ok(PositionSource::Rows(JsonRows::new(reader, name)));
        }

        let content = text::read_all(reader)?;
        if let Some(row) = berlekamp_problem(&content)? {
            return Ok(PositionSource::one(row, None));
        }
        let (game, remark) = notation::parse(&content, hints)?;
        Ok(PositionSource::one(Row::new(game), remark))
    }

    fn one(row: Row, remark: Option<String>) -> PositionSource {
        PositionSource::of(InputRow { remark, ..InputRow::new(row) })
    }

    pub fn of(input: InputRow) -> PositionSource {
        PositionSource::One(Some(Box::new(input)))
    }

    /// For the user, if the input could be read in another way.
    pub fn remark(&self) -> Option<&str> {
        match self {
            PositionSource::One(Some(input)) => input.remark.as_deref(),
            _ => None,
        }
    }

    pub fn next_row(&mut self) -> Result<Option<InputRow>> {
        match self {
            PositionSource::One(input) => Ok(input.take().map(|input| *input)),
            PositionSource::Rows(rows) => {
                if !rows.advance()? {
                    return Ok(None);
                }

                let fields = rows.get()?;
                if ContestRecord::is_one(&fields) {
                    return rows
                        .get::<ContestRecord>()?
                        .into_input(fields)
                        .map(Some)
                        .with_context(|| rows.place());
                }
                Ok(Some(InputRow { row: rows.row()?, fields, remark: None }))
            }
        }
    }

    /// They are read as they are needed. Stop at the first error.
    pub fn into_rows(mut self) -> impl Iterator<Item = Result<InputRow>> {
        std::iter::from_fn(move || self.next_row().transpose())
    }

    /// The row with this number, from 1; or else the only one.
    pub fn pick(mut self, number: Option<usize>) -> Result<InputRow> {
        let wanted = number.unwrap_or(1);
        let mut count = 0;

        while let Some(input) = self.next_row()? {
            count += 1;
            if number.is_none() && self.next_row()?.is_some() {
                bail!("there are several positions here; choose one with --row N");
            }
            if count == wanted {
                return Ok(input);
            }
        }
        bail!("there is no row {wanted}: the input has {}", counted(count, "position"))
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

/// The built-in problem that a name such as `Berlekamp-003` stands for. `None` if it is no such name.
fn berlekamp_problem(name: &str) -> Result<Option<Row>> {
    let name = notation::plain(name).trim().to_lowercase();
    let Some(rest) = name.strip_prefix(BERLEKAMP.name) else { return Ok(None) };
    let Ok(number) = rest.trim_start_matches(['-', '_', ' ']).parse::<usize>() else { return Ok(None) };

    let mut problems = BERLEKAMP.open()?.rows();
    match number.checked_sub(1).and_then(|index| problems.nth(index)) {
        Some(row) => Ok(Some(row?)),
        None => bail!("there is no {name}; the problems are berlekamp-1 to berlekamp-13"),
    }
}

fn not_found(argument: &str) -> Error {
    let looks_like_a_path = argument.contains(['/', '.']);
    if looks_like_a_path {
        return io::Error::new(ErrorKind::NotFound, format!("cannot read {argument}: there is no such file"))
            .into();
    }

    let names: Vec<&str> = SUITES.iter().map(|suite| suite.name).chain(["berlekamp-3"]).collect();
    let advice = match nearest(argument, &names) {
        Some(name) => format!("did you mean `{name}`?"),
        None => "write 3x3:0,1,2, berlekamp-3 or a file's name".into(),
    };
    anyhow!("{} is no position, puzzle or file; {advice}", quoted(argument))
}
