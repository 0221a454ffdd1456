//! Reads whatever a user gives as a position: moves, a puzzle's name, or a file in any format.

use std::collections::VecDeque;
use std::io::{self, BufRead, Cursor, ErrorKind, Read};
use std::path::Path;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use dotzero_core::message::Message;
use dotzero_core::notation::dbl::Dialect;
use dotzero_core::notation::{self, Hints, Reading, moves};
use dotzero_core::words::{counted, nearest, quoted};
use dotzero_engine::host::InputRows;
use dotzero_engine::rows::{InputRow, Row};

use super::json_rows::{NOT_UTF_8, is_json};
use super::suites::BERLEKAMP;
use super::{ContestRecord, JsonRows, SUITES, Suite};
use crate::base::text::{self, Reader};

/// Of a file of Little Golem's games, or of links. That is some 30,000 games.
const LONGEST_ARCHIVE: usize = 16 << 20;

/// One position or many.
pub enum PositionSource {
    /// Those that are not taken yet.
    Read(VecDeque<InputRow>),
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
            return Ok(PositionSource::of(InputRow::new(row)));
        }
        if !is_file && let Some(suite) = Suite::named(argument) {
            return Ok(PositionSource::Rows(suite.open()?));
        }
        if is_file || path.is_dir() {
            return PositionSource::open_file(path, hints);
        }
        if let Some(reading) = notation::parse_pasted(argument, hints) {
            return reading.map(PositionSource::of_reading);
        }
        Err(not_found(argument))
    }

    fn typed(argument: &str, hints: Hints) -> Result<PositionSource> {
        Ok(match hints.numbering {
            Some(_) => PositionSource::of_reading(notation::parse(argument, hints)?),
            None => PositionSource::of(InputRow::new(Row::new(moves::parse(argument)?))),
        })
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

    /// As [`PositionSource::open_file`] for one of a dataset's files, which may be empty.
    pub fn open_dataset(path: &Path) -> Result<PositionSource> {
        let name = text::name_of(path);
        let mut reader = text::open(path)?;
        let head = read_head(&mut reader).context(name.clone())?;

        if is_json(&head) == Some(false) {
            return PositionSource::read_text(head, reader, Hints::default()).context(name);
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

    fn of_reading(Reading { games, remark }: Reading) -> PositionSource {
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
    /// The current object, which is a position row or a contest's record.
    pub(super) fn input(&self) -> Result<InputRow> {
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
