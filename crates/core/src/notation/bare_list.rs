//! A list of moves that does not give its board's size, as those pasted from a forum do not.

use anyhow::{Context, Result, bail};

use super::line_names::LineName;
use super::moves::{moves_in, play_rows};
use super::{Hints, Numbering, meaningful_rows};
use crate::game::{Board, Game};
use crate::message::Message;

const NO_POSITION: &str = "no position found: the board's size is missing; begin with it, as in 3x3:0,1,2, \
                           or draw the board with `+`, `-` and `|`";
const WAY_OUT: &str = "put it in a row above the moves, as in 5x5";

/// A size is guessed only if a list from any larger board would fit it with less chance than this.
const MOST_DOUBT: f64 = 0.01;
const LARGEST_ON_LITTLE_GOLEM: usize = 7;

/// Whether a row holds moves and nothing else.
pub(super) fn is_list(row: &str) -> bool {
    let items = moves_in(row);
    !items.is_empty() && items.iter().all(|item| !LineName::parse(item).is_empty())
}

/// The game, and a remark if it could be read in another way.
pub(super) fn parse(content: &str, hints: Hints) -> Result<(Game, Option<Message>)> {
    let rows: Vec<(usize, &str)> = meaningful_rows(content)
        .map(|(number, row)| (number, without_label(row)))
        .skip_while(|&(_, row)| is_title(row))
        .collect();

    let items: Vec<String> = rows.iter().flat_map(|(_, row)| moves_in(row)).collect();
    let names = Vec::from_iter(items.iter().flat_map(|item| LineName::parse(item)).map(|(name, _)| name));
    let first = names.first().context(NO_POSITION)?;

    let (board, mut remark) = match hints.size {
        Some(board) => (board, None),
        None => guess_size(&names, WAY_OUT).map(|(board, remark)| (board.into(), remark))?,
    };
    if matches!(first, LineName::Number(_)) && hints.numbering.is_none() {
        let doubt = Message::from("The numbers are read as dotzero's. If they are OpenSpiel's, add ");
        remark = Some(doubt.field_set_to("numbering", "openspiel").then("."));
    }

    Ok((play_rows(board.game(), &rows, hints.numbering.unwrap_or(Numbering::Dotzero))?, remark))
}

/// As in `Moves: 0 1 2`, but not in `Round: 2`.
fn without_label(row: &str) -> &str {
    let after_colon = row.split_once(':').map(|(_, rest)| rest);
    after_colon.filter(|rest| is_list(rest) && moves_in(rest).len() > 1).unwrap_or(row)
}

/// A row that begins with a move is none, even if it is spoilt further on. A title may begin with a number, though.
fn is_title(row: &str) -> bool {
    match moves_in(row).first().and_then(|item| LineName::parse(item).pop()) {
        Some((LineName::Number(_), _)) => !is_list(row),
        first => first.is_none(),
    }
}

/// The smallest board that has all these lines, if they are too many to be a corner of a larger one. It comes with a
/// remark, unless they fill it. `way_out` says how to give the size.
pub(super) fn guess_size(names: &[LineName], way_out: &str) -> Result<(Board, Option<Message>)> {
    let missing = |cause: &str| {
        Message::from(format!("the board's size is missing{cause}; {way_out}, or add ")).field("size")
    };

    let Some(sizes) = names.iter().map(|name| name.least_size()).collect::<Option<Vec<_>>>() else {
        bail!(missing(""));
    };

    let (mut width, mut height) =
        sizes.into_iter().fold((1, 1), |most, size| (most.0.max(size.0), most.1.max(size.1)));
    let is_square = names.iter().any(|name| name.implies_square());
    if is_square {
        width = width.max(height);
        height = width;
    }
    let board = Board::new(width, height)?;

    let larger = if is_square { vec![(1, 1)] } else { vec![(1, 0), (0, 1)] };
    let is_in_doubt = larger
        .into_iter()
        .flat_map(|(right, up)| Board::new(width + right, height + up))
        .any(|larger| chance_to_fit(names.len(), board, larger) > MOST_DOUBT);
    let is_largest = names.iter().any(|name| name.is_little_golems()) && width == LARGEST_ON_LITTLE_GOLEM;

    if is_in_doubt && !is_largest {
        bail!(missing(&format!(", and these moves fit {board} or any larger board")));
    }

    let remark =
        format!("The moves do not give the board's size, and are read on {board}. For another, add ");
    let remark = Message::from(remark).field("size").then(".");
    Ok((board, (names.len() < board.line_count()).then_some(remark)))
}

/// That so many random lines of `larger` all lie on `board`.
fn chance_to_fit(lines: usize, board: Board, larger: Board) -> f64 {
    let drawn = 0..lines.min(board.line_count());
    drawn.map(|drawn| (board.line_count() - drawn) as f64 / (larger.line_count() - drawn) as f64).product()
}
