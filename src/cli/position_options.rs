//! The options of a command that takes a POSITION.

use anyhow::Result;
use clap::Args;
use dotzero_core::game::{Side, StartingBoard};
use dotzero_core::notation::dbl::{Dialect, DialectHint};
use dotzero_core::notation::{Hints, Numbering};
use dotzero_engine::rows::{InputRow, Row};

use super::options::{count, parsed};
use super::output::remark;
use crate::dataset::PositionSource;

/// The help text of an argument that names a position.
pub const POSITION: &str =
    "A board and moves (3x3:0,1,2), a puzzle (berlekamp-3), a file, or - for standard input";

/// Which position of a file or a game is meant.
#[derive(Args)]
pub struct PositionOptions {
    /// The row of a file with several, from 1
    #[arg(long, value_name = "N", value_parser = count)]
    pub row: Option<usize>,
    /// The position after the game's first N lines
    #[arg(long = "move", value_name = "N")]
    after: Option<usize>,
    /// Whose .dbl file it is, where the content could be either's
    #[arg(long, value_name = "PROGRAM", ignore_case = true)]
    dbl: Option<Program>,
    /// The board of a list of moves that does not give it
    #[arg(long, value_name = "WxH", value_parser = parsed::<StartingBoard>)]
    size: Option<StartingBoard>,
    /// Who is to move in a diagram that does not say: a or b
    #[arg(long, value_name = "SIDE", value_parser = parsed::<Side>)]
    mover: Option<Side>,
    /// Whose numbers a list of lines has [default: dotzero]
    #[arg(long, value_name = "PROGRAM", ignore_case = true)]
    numbering: Option<Numberer>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Program {
    Dabble,
    Ksquares,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Numberer {
    Dotzero,
    Openspiel,
}

impl PositionOptions {
    /// The one position that the argument and these options name.
    pub fn read(&self, position: &str) -> Result<Row> {
        let input = self.open(position)?.pick(self.row)?;
        Ok(self.rewind(input)?.row)
    }

    /// The row that was chosen, or else every row. They are read as they are needed.
    pub fn read_all(&self, position: &str) -> Result<impl Iterator<Item = Result<InputRow>>> {
        let mut source = self.open(position)?;
        if self.row.is_some() {
            source = PositionSource::of(source.pick(self.row)?);
        }

        Ok(source.into_rows().map(|input| self.rewind(input?)))
    }

    fn open(&self, position: &str) -> Result<PositionSource> {
        let source = PositionSource::open(position, self.hints())?;

        if let Some(text) = source.remark() {
            remark(text.clone());
        }
        Ok(source)
    }

    fn hints(&self) -> Hints {
        let chosen = self.dbl.map(|program| match program {
            Program::Dabble => Dialect::Dabble,
            Program::Ksquares => Dialect::KSquares,
        });
        let numbering = self.numbering.map(|program| match program {
            Numberer::Dotzero => Numbering::Dotzero,
            Numberer::Openspiel => Numbering::OpenSpiel,
        });
        Hints {
            dialect: DialectHint { chosen, by_name: None },
            size: self.size,
            mover: self.mover,
            numbering,
        }
    }

    pub fn is_given(&self) -> bool {
        let has_hint =
            self.dbl.is_some() || self.size.is_some() || self.mover.is_some() || self.numbering.is_some();
        self.row.is_some() || self.after.is_some() || has_hint
    }

    /// Goes back to the position that `--move` names.
    fn rewind(&self, input: InputRow) -> Result<InputRow> {
        input.rewound(self.after, self.hints())
    }
}
