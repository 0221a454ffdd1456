//! Opens whatever a user gives as a position: moves, a puzzle's name, or a file in any format.

use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::{Context, Error, Result, anyhow};
use dotzero_core::notation::dbl::Dialect;
use dotzero_core::notation::{self, Hints, moves};
use dotzero_core::words::{nearest, quoted};
use dotzero_engine::reading::{PositionSource, SUITES, Suite, berlekamp_problem};
use dotzero_engine::rows::{InputRow, Row};

use crate::base::files::{name_of, open_text};

pub fn open_positions(argument: &str, hints: Hints) -> Result<PositionSource> {
    let path = Path::new(argument);
    let is_file = argument == "-" || (path.exists() && !path.is_dir());

    if moves::begins_with_board(argument) {
        match typed(argument, hints) {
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
        return PositionSource::of_suite(suite);
    }
    if is_file || path.is_dir() {
        return open_file(path, hints);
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

/// As [`open_positions`] where many positions are expected, so that `3x3` is the suite and not the board.
pub fn open_set(argument: &str) -> Result<PositionSource> {
    match Suite::named(argument) {
        Some(suite) => PositionSource::of_suite(suite),
        None => open_positions(argument, Hints::default()),
    }
}

pub fn open_file(path: &Path, mut hints: Hints) -> Result<PositionSource> {
    hints.dialect.by_name = Some(Dialect::of_name(path));
    PositionSource::read(open_text(path)?, name_of(path), hints).context(name_of(path))
}

/// As [`open_file`] for one of a dataset's files, which may be empty.
pub fn open_dataset(path: &Path) -> Result<PositionSource> {
    PositionSource::read_dataset(open_text(path)?, name_of(path)).context(name_of(path))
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
