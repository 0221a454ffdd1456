//! OpenSpiel's serialised states, its action numbers, and its strings with a 0 or a 1 for each line.

use anyhow::{Context, Result, bail, ensure};

use super::moves::play_rows;
use super::{Hints, Numbering, meaningful_rows};
use crate::game::{Board, Game, Line, Position};
use crate::message::Message;
use crate::words::joined;

const NAME: &str = "dots_and_boxes(";
const DEFAULT_SIDE: usize = 2;
/// Those of 2x1. A shorter string could be a line's number.
const FEWEST_DIGITS: usize = 7;

/// All horizontal lines, and then all vertical ones.
fn lines_by_action(board: Board) -> Vec<Line> {
    let mut lines = Vec::from_iter(board.lines());
    lines.sort_by_key(|&line| board.dots(line)[0].0 == board.dots(line)[1].0);
    lines
}

pub(super) fn line(board: Board, action: usize) -> Result<Line> {
    let found = lines_by_action(board).get(action).copied();
    found.with_context(|| {
        format!("there is no action {action}: on {board} they are 0 to {}", board.line_count() - 1)
    })
}

pub(super) fn is_openspiel(content: &str) -> bool {
    meaningful_rows(&content.to_lowercase()).any(|(_, row)| row.contains(NAME) || is_digit_string(row))
}

fn is_digit_string(row: &str) -> bool {
    row.len() >= FEWEST_DIGITS && row.bytes().all(|digit| matches!(digit, b'0' | b'1'))
}

pub(super) fn parse(content: &str, hints: Hints) -> Result<Game> {
    let content = &content.to_lowercase();
    let rows: Vec<(usize, &str)> =
        meaningful_rows(content).map(|(number, row)| (number, row.trim_matches('"'))).collect();
    let name_at = rows.iter().position(|(_, row)| row.contains(NAME));
    let named =
        name_at.map(|at| board_of(rows[at].1).with_context(|| format!("row {}", rows[at].0))).transpose()?;

    let mut strings = rows.iter().filter(|(_, row)| is_digit_string(row));
    if let Some(&(number, digits)) = strings.next() {
        ensure!(strings.next().is_none(), "there are several strings of 0 and 1 here; keep one");
        let stated = named
            .or(rows.iter().find_map(|(_, row)| row.parse().ok()))
            .or(hints.size.map(|board| board.size()));
        return parse_digits(digits, stated, hints).with_context(|| format!("row {number}"));
    }

    let actions = rows.into_iter().skip(name_at.map_or(0, |at| at + 1)).filter(|(_, row)| *row != "[state]");
    play_rows(
        Game::new(named.context("the game's name is missing")?),
        &Vec::from_iter(actions),
        Numbering::OpenSpiel,
    )
}

fn board_of(name: &str) -> Result<Board> {
    let side = |key: &str| {
        let Some((_, rest)) = name.split_once(key) else { return Ok(DEFAULT_SIDE) };
        let value = rest.split([',', ')']).next().unwrap_or(rest).trim_matches([' ', '=']);
        value.parse().ok().with_context(|| format!("{key} is no whole number"))
    };
    Board::new(side("num_cols")?, side("num_rows")?)
}

fn parse_digits(digits: &str, stated: Option<Board>, hints: Hints) -> Result<Game> {
    let sides = || 1..=Board::MAX_SIDE;
    let boards = sides().flat_map(|width| sides().flat_map(move |height| Board::new(width, height)));
    let fitting =
        Vec::from_iter(boards.filter(|&board| {
            board.line_count() == digits.len() && stated.is_none_or(|stated| stated == board)
        }));

    let board = match (&fitting[..], stated) {
        (&[board], _) => board,
        ([], Some(board)) => {
            bail!("it has {} digits, but {board} has {} lines", digits.len(), board.line_count())
        }
        ([], None) => bail!("it has {} digits, and no board has as many lines", digits.len()),
        _ => bail!(
            Message::from(format!(
                "the board's size is missing: the string's length fits {}; add ",
                joined(fitting, " and ")
            ))
            .field("size")
        ),
    };

    let free = lines_by_action(board).into_iter().zip(digits.chars()).filter(|&(_, digit)| digit == '0');
    let position = Position::unscored(board, free.map(|(line, _)| line).collect());
    ensure!(
        position.score() == [0, 0],
        "a box is closed, and the string does not say whose it is; give the actions or the board"
    );

    Ok(Game::starting_at(
        position.with_score([0, 0], hints.mover.unwrap_or(position.likely_mover()))?,
        Vec::new(),
    ))
}

/// What `deserialize_game_and_state` reads.
pub fn write(game: &Game) -> Result<String> {
    super::ensure_whole(game)?;
    let board = game.board();
    let lines = lines_by_action(board);

    let mut text = format!(
        "[Meta]\nVersion: 1\n\n[Game]\n{NAME}num_cols={},num_rows={})\n[State]\n",
        board.width(),
        board.height()
    );
    for played in game.moves() {
        text.extend(lines.iter().position(|line| line == played).map(|action| format!("{action}\n")));
    }
    Ok(text + "\n")
}
