//! Makes a row of its JSON fields, and checks them against each other.

use anyhow::{Context, Result, bail, ensure};
use dotzero_core::game::{Board, Bounds, Game, Line, Margin, Position, Side};
use dotzero_core::notation::moves::parse_line;
use dotzero_core::words::within;
use serde_json::Value;

use super::Row;
use super::fields::{Fields, LineAsWritten, WholeNumber};

impl Row {
    pub fn from_fields(fields: Fields) -> Result<Row> {
        let mut row = Row::new(read_game(&fields)?);

        row.read_margin_fields(&fields)?;
        row.read_search_fields(&fields)?;
        if let Some(answers) = fields.answers.filter(|answers| !answers.is_empty()) {
            row.answers = Some(read_answers(row.position(), &answers).context("`answers`")?);
        }

        row.name = fields.name.map(read_name);
        row.game_number = fields.game.map(|WholeNumber(number)| number);
        row.shard_work = fields.shard_work;
        row.shard_job = fields.shard_job;
        Ok(row)
    }

    fn read_margin_fields(&mut self, fields: &Fields) -> Result<()> {
        let position = *self.position();
        self.exact = fields.exact.unwrap_or(false);

        if let Some(margin) = fields.margin {
            self.margin = Some(read_margin(&position, margin).context("`margin`")?);
        }
        if let Some([low, high]) = fields.bounds {
            let low = read_margin(&position, low).context("`bounds`")?;
            let high = read_margin(&position, high).context("`bounds`")?;
            self.bounds = Some(Bounds { low, high });
        }
        if let Some(margins) = &fields.margins {
            let stated = self.margin;
            self.set_margins(read_margins(&position, margins).context("`margins`")?);
            ensure!(stated.is_none() || stated == self.margin, "`margin` is not the best of `margins`");
        }
        Ok(())
    }

    fn read_search_fields(&mut self, fields: &Fields) -> Result<()> {
        if let Some(policy) = &fields.policy {
            let policy = read_policy(self.position(), policy).context("`policy`")?;
            ensure!(policy.iter().any(|&(_, weight)| weight > 0.0), "`policy` gives no line any weight");
            self.policy = Some(policy);
        }
        if let Some(value) = fields.search_value {
            self.search_value = Some(within("`search_value`", value, -1.0..=1.0)?);
        }
        Ok(())
    }
}

fn read_game(fields: &Fields) -> Result<Game> {
    let board = Board::new(read_count("width", fields.width)?, read_count("height", fields.height)?)?;
    let score = match fields.score {
        Some([mover, other]) => Some([read_count("score", mover)?, read_count("score", other)?]),
        None => None,
    };
    let drawn = match &fields.drawn {
        Some(lines) => Some(*replay(board, lines).context("`drawn`")?.position()),
        None => None,
    };

    match (&fields.moves, drawn) {
        (Some(moves), drawn) => game_from_moves(board, moves, score, drawn),
        (None, Some(drawn)) => game_from_drawn(drawn, score, fields),
        (None, None) => bail!("a row needs `moves` or `drawn`; for the empty board write \"moves\": []"),
    }
}

/// The moves say everything, so the score and the drawn lines are only checked.
fn game_from_moves(
    board: Board,
    moves: &[LineAsWritten],
    score: Option<[usize; 2]>,
    drawn: Option<Position>,
) -> Result<Game> {
    let game = replay(board, moves).context("`moves`")?;

    if let Some(score) = score {
        let played = game.position().score();
        ensure!(score == played, "`score` is {score:?}, but the moves give {played:?} as [mover, other]");
    }
    if let Some(drawn) = drawn {
        ensure!(drawn.free() == game.position().free(), "`moves` and `drawn` differ");
    }
    Ok(game)
}

fn game_from_drawn(drawn: Position, score: Option<[usize; 2]>, fields: &Fields) -> Result<Game> {
    let is_score_known = score.is_some() || drawn.score() == [0, 0];
    ensure!(is_score_known, "a box is closed, so `drawn` needs `score` as [mover, other]");

    let mover = match fields.mover.as_ref().and_then(Value::as_str) {
        Some("A") => Side::A,
        Some("B") => Side::B,
        _ => drawn.likely_mover(),
    };
    let position = drawn.with_score(score.unwrap_or([0, 0]), mover)?;

    let last_moves = fields.last_moves.as_deref().unwrap_or_default();
    let last_moves = read_lines(position.board(), last_moves).context("`last_moves`")?;
    Game::starting_at(position, Vec::new()).reached_by(&last_moves).context("`last_moves`")
}

fn replay(board: Board, lines: &[LineAsWritten]) -> Result<Game> {
    Game::from_moves(board, read_lines(board, lines)?)
}

fn read_lines(board: Board, lines: &[LineAsWritten]) -> Result<Vec<Line>> {
    lines.iter().map(|typed| read_line(board, typed)).collect()
}

fn read_line(board: Board, typed: &LineAsWritten) -> Result<Line> {
    match typed {
        LineAsWritten::Number(number @ 0..) => board.line(*number as usize),
        LineAsWritten::Number(negative) => parse_line(board, &negative.to_string()),
        LineAsWritten::Dots(dots) => parse_line(board, dots),
    }
}

fn read_free_line(position: &Position, typed: &LineAsWritten) -> Result<Line> {
    let line = read_line(position.board(), typed)?;

    // The rules have the words for a line that is already drawn.
    let mut trial = *position;
    trial.play(line)?;
    Ok(line)
}

fn read_answers(position: &Position, answers: &[LineAsWritten]) -> Result<Vec<Line>> {
    answers.iter().map(|typed| read_free_line(position, typed)).collect()
}

fn read_policy(position: &Position, policy: &[(LineAsWritten, f32)]) -> Result<Vec<(Line, f32)>> {
    let mut weights = Vec::with_capacity(policy.len());
    for (typed, weight) in policy {
        let line = read_free_line(position, typed)?;
        let weight = within("a weight", *weight, 0.0..=1e9)?;
        weights.push((line, weight));
    }
    Ok(weights)
}

fn read_margins(position: &Position, by_line: &[Option<WholeNumber>]) -> Result<Vec<(Line, Margin)>> {
    let board = position.board();
    let line_count = board.line_count();
    ensure!(by_line.len() == line_count, "{board} has {line_count} lines, not {}", by_line.len());

    let mut margins = Vec::new();
    for (line, &margin) in board.lines().zip(by_line) {
        ensure!(
            position.is_free(line) == margin.is_some(),
            "line {line} must be null if it is drawn, and a number if it is free"
        );
        if let Some(margin) = margin {
            margins.push((line, read_margin(position, margin)?));
        }
    }
    Ok(margins)
}

fn read_margin(position: &Position, WholeNumber(margin): WholeNumber) -> Result<Margin> {
    let open = position.open_boxes() as i64;
    ensure!(
        (-open..=open).contains(&margin) && (margin - open) % 2 == 0,
        "{margin} cannot be a margin over {open} open boxes; it counts those alone, not the score"
    );
    Ok(margin as Margin)
}

fn read_count(name: &str, WholeNumber(count): WholeNumber) -> Result<usize> {
    usize::try_from(count).ok().with_context(|| format!("`{name}` cannot be negative"))
}

/// A spreadsheet may have made a number of it.
fn read_name(name: Value) -> String {
    match name {
        Value::String(text) => text,
        other => other.to_string(),
    }
}
