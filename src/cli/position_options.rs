//! The options of a command that takes a POSITION.

use anyhow::{Context, Result, ensure};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use dotzero_core::game::{Game, Notation, Side, StartingBoard};
use dotzero_core::notation::dbl::{Dialect, DialectHint};
use dotzero_core::notation::{Hints, Numbering};
use dotzero_engine::host::InputRows;
use dotzero_engine::reading::{PositionSource, pick};
use dotzero_engine::rows::{InputRow, Row};
use dotzero_engine::typed;

use super::options::{count, parsed};
use super::output::remark;
use crate::dataset::open_positions;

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
    /// The position before the game's turn N, as Little Golem counts
    #[arg(long, value_name = "N", conflicts_with = "after", value_parser = count)]
    turn: Option<usize>,
    #[command(flatten)]
    pub naming: NotationOption,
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

#[derive(Args)]
pub struct NotationOption {
    /// How lines are named and moves counted: dots (a1-b1), or golem (b1, by turns) [default: as the game came]
    #[arg(long, value_name = "NAME", ignore_case = true, hide_possible_values = true, value_parser = PossibleValuesParser::new(["dots", "golem"]).try_map(|name| typed::request::<Notation>(name.to_lowercase().into())))]
    notation: Option<Notation>,
}

impl NotationOption {
    pub fn apply(&self, game: &mut Game) -> Result<()> {
        let Some(notation) = self.notation else { return Ok(()) };
        *game = game.clone().in_notation(notation);

        ensure!(game.names().notation == notation, "{} is too wide for Little Golem's letters", game.board());
        Ok(())
    }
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

    /// The row that was chosen, or else every row, counted through all `positions`. They are read as they are needed.
    pub fn read_all(&self, positions: &[String]) -> Result<impl Iterator<Item = Result<InputRow>>> {
        let mut rows: InputRows = Box::new(std::iter::empty());
        for position in positions {
            rows = Box::new(rows.chain(self.open(position)?.into_rows()));
        }

        if self.row.is_some() {
            rows = PositionSource::of(pick(rows, self.row)?).into_rows();
        }
        Ok(rows.map(|input| self.rewind(input?)))
    }

    fn open(&self, position: &str) -> Result<PositionSource> {
        let source = open_positions(position, self.hints())?;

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
        self.row.is_some() || self.after.or(self.turn).is_some() || has_hint
    }

    /// Goes back to the position that `--move` or `--turn` names.
    fn rewind(&self, input: InputRow) -> Result<InputRow> {
        let before_turn = |turn| {
            let turns = input.row.game.turns();
            let last = turns.last().unwrap_or(&0);
            turns
                .iter()
                .position(|&of| of == turn)
                .with_context(|| format!("there is no turn {turn}: the game has {last}"))
        };
        let moves = self.turn.map(before_turn).transpose()?.or(self.after);

        let mut input = input.rewound(moves, self.hints())?;
        self.naming.apply(&mut input.row.game)?;
        Ok(input)
    }
}
