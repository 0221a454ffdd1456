//! A position with what is known about it.

use anyhow::{Context, Result, bail, ensure};
use dotzero_core::game::{Board, Bounds, Game, Line, Margin, Position, Side};
use dotzero_core::notation::moves::parse_line;
use dotzero_core::search::SearchCost;
use dotzero_core::words::within;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use super::fields::{Fields, TypedLine, Whole};

/// Which job made a shard, and how many rows it gave.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq)]
pub struct ShardOrigin {
    pub generation: u32,
    pub shard: usize,
    /// Of the seed and the settings of self-play.
    pub settings_checksum: u32,
    pub model_checksum: u32,
    pub model_stage: u32,
    pub rows: u64,
}

/// The fields are those of docs/formats.md, checked against each other.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub game: Game,
    pub name: Option<String>,
    pub game_number: Option<i64>,
    pub margin: Option<Margin>,
    pub exact: bool,
    pub bounds: Option<Bounds>,
    /// The exact margin of every free line, lowest line first.
    pub margins: Option<Vec<(Line, Margin)>>,
    pub policy: Option<Vec<(Line, f32)>>,
    /// The mover's, from -1 to 1, with the score counted in.
    pub search_value: Option<f32>,
    pub answers: Option<Vec<Line>>,
    /// On a shard's first row: what the shard cost.
    pub shard_work: Option<SearchCost>,
    /// On a shard's first row, except in the first release.
    pub shard_job: Option<ShardOrigin>,
}

impl Row {
    pub fn new(game: Game) -> Row {
        Row {
            game,
            name: None,
            game_number: None,
            margin: None,
            exact: false,
            bounds: None,
            margins: None,
            policy: None,
            search_value: None,
            answers: None,
            shard_work: None,
            shard_job: None,
        }
    }

    pub fn position(&self) -> &Position {
        self.game.position()
    }

    /// Records the exact margin of every free line, and with it the position's.
    pub fn set_margins(&mut self, margins: Vec<(Line, Margin)>) {
        self.margin = Some(margins.iter().map(|&(_, margin)| margin).max().unwrap_or(0));
        (self.exact, self.bounds, self.margins) = (true, None, Some(margins));
    }

    /// The lines with the best exact margin. Empty if that is not known.
    pub fn best_lines(&self) -> Vec<Line> {
        self.margins
            .iter()
            .flatten()
            .filter(|&&(_, margin)| Some(margin) == self.margin)
            .map(|best| best.0)
            .collect()
    }

    pub(super) fn from_fields(fields: Fields) -> Result<Row> {
        let mut row = Row::new(read_game(&fields)?);
        let position = *row.position();
        let margin = |whole: Whole| read_margin(&position, whole);
        let free_line = |typed: &TypedLine| {
            let line = read_line(position.board(), typed)?;
            position.clone().play(line).map(|_| line)
        };
        row.name = fields.name.map(|name| name.as_str().map_or_else(|| name.to_string(), str::to_owned));
        row.game_number = fields.game.map(|number| number.0);
        row.shard_work = fields.shard_work;
        row.shard_job = fields.shard_job;
        row.exact = fields.exact.unwrap_or(false);
        row.margin = fields.margin.map(margin).transpose().context("`margin`")?;
        if let Some([low, high]) = fields.bounds {
            row.bounds = Some(Bounds {
                low: margin(low).context("`bounds`")?,
                high: margin(high).context("`bounds`")?,
            });
        }
        if let Some(margins) = fields.margins {
            let stated = row.margin;
            row.set_margins(read_margins(&position, &margins).context("`margins`")?);
            ensure!(stated.is_none() || stated == row.margin, "`margin` is not the best of `margins`");
        }
        if let Some(policy) = fields.policy {
            let weighted = |(line, weight): &(TypedLine, f32)| {
                Ok((free_line(line)?, within("a weight", *weight, 0.0..=1e9)?))
            };
            let policy: Vec<_> = policy.iter().map(weighted).collect::<Result<_>>().context("`policy`")?;
            ensure!(policy.iter().any(|&(_, weight)| weight > 0.0), "`policy` gives no line any weight");
            row.policy = Some(policy);
        }
        row.search_value =
            fields.search_value.map(|value| within("`search_value`", value, -1.0..=1.0)).transpose()?;
        if let Some(answers) = fields.answers.filter(|answers| !answers.is_empty()) {
            row.answers = Some(answers.iter().map(free_line).collect::<Result<_>>().context("`answers`")?);
        }
        Ok(row)
    }
}

fn read_line(board: Board, typed: &TypedLine) -> Result<Line> {
    match typed {
        TypedLine::Number(number @ 0..) => board.line(*number as usize),
        TypedLine::Number(negative) => parse_line(board, &negative.to_string()),
        TypedLine::Dots(dots) => parse_line(board, dots),
    }
}

fn read_count(name: &str, whole: Whole) -> Result<usize> {
    usize::try_from(whole.0).ok().with_context(|| format!("`{name}` cannot be negative"))
}

fn read_game(fields: &Fields) -> Result<Game> {
    let board = Board::new(read_count("width", fields.width)?, read_count("height", fields.height)?)?;
    let replay = |lines: &[TypedLine]| {
        Game::from_moves(
            board,
            lines.iter().map(|typed| read_line(board, typed)).collect::<Result<Vec<_>>>()?,
        )
    };
    let score = match fields.score {
        Some([mover, other]) => Some([read_count("score", mover)?, read_count("score", other)?]),
        None => None,
    };
    let drawn =
        fields.drawn.as_deref().map(replay).transpose().context("`drawn`")?.map(|game| *game.position());
    if let Some(moves) = &fields.moves {
        let game = replay(moves).context("`moves`")?;
        let played = game.position().score();
        if let Some(score) = score {
            ensure!(score == played, "`score` is {score:?}, but the moves give {played:?} as [mover, other]");
        }
        ensure!(
            drawn.is_none_or(|drawn| drawn.free() == game.position().free()),
            "`moves` and `drawn` differ"
        );
        return Ok(game);
    }
    let Some(drawn) = drawn else {
        bail!("a row needs `moves` or `drawn`; for the empty board write \"moves\": []")
    };
    ensure!(
        score.is_some() || drawn.score() == [0, 0],
        "a box is closed, so `drawn` needs `score` as [mover, other]"
    );
    let mover = match fields.mover.as_ref().and_then(Value::as_str) {
        Some("A") => Side::A,
        Some("B") => Side::B,
        _ => drawn.likely_mover(),
    };
    let game = Game::starting_at(drawn.with_score(score.unwrap_or([0, 0]), mover)?, Vec::new());
    let last_moves = fields.last_moves.iter().flatten().map(|typed| read_line(board, typed));
    last_moves.collect::<Result<Vec<_>>>().and_then(|lines| game.reached_by(&lines)).context("`last_moves`")
}

fn read_margin(position: &Position, Whole(margin): Whole) -> Result<Margin> {
    let open = position.open_boxes() as i64;
    ensure!(
        (-open..=open).contains(&margin) && (margin - open) % 2 == 0,
        "{margin} cannot be a margin over {open} open boxes; it counts those alone, not the score"
    );
    Ok(margin as Margin)
}

fn read_margins(position: &Position, margins: &[Option<Whole>]) -> Result<Vec<(Line, Margin)>> {
    let board = position.board();
    ensure!(
        margins.len() == board.line_count(),
        "{board} has {} lines, not {}",
        board.line_count(),
        margins.len()
    );
    let read = |(line, margin): (Line, &Option<Whole>)| match (position.is_free(line), margin) {
        (true, Some(margin)) => Some(read_margin(position, *margin).map(|margin| (line, margin))),
        (false, None) => None,
        _ => {
            Some(Err(anyhow::anyhow!("line {line} must be null if it is drawn, and a number if it is free")))
        }
    };
    board.lines().zip(margins).filter_map(read).collect()
}

impl Serialize for Row {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (position, board, is_whole) = (self.position(), self.game.board(), self.game.is_whole());
        let typed = |line: &Line| TypedLine::Number(line.index() as i64);
        let whole = |margin: Margin| Whole(margin.into());
        let by_line = |margins: &Vec<(Line, Margin)>| {
            let mut all = vec![None; board.line_count()];
            margins.iter().for_each(|&(line, margin)| all[line.index()] = Some(whole(margin)));
            all
        };
        let is_mover_plain = is_whole || position.mover() == position.likely_mover();
        let fields = Fields {
            name: self.name.clone().map(Value::from),
            game: self.game_number.map(Whole),
            width: Whole(board.width() as i64),
            height: Whole(board.height() as i64),
            moves: is_whole.then(|| self.game.moves().iter().map(typed).collect()),
            drawn: (!is_whole).then(|| position.drawn_lines().map(|line| typed(&line)).collect()),
            last_moves: (!is_whole && !self.game.moves().is_empty())
                .then(|| self.game.moves().iter().map(typed).collect()),
            score: Some(position.score().map(|boxes| Whole(boxes as i64))),
            mover: (!is_mover_plain).then(|| position.mover().to_string().into()),
            answers: self.answers.as_ref().map(|lines| lines.iter().map(typed).collect()),
            margin: self.margin.map(whole),
            exact: (self.margin.is_some() || self.bounds.is_some()).then_some(self.exact),
            bounds: self.bounds.map(|bounds| [bounds.low, bounds.high].map(whole)),
            margins: self.margins.as_ref().map(by_line),
            policy: self
                .policy
                .as_ref()
                .map(|policy| policy.iter().map(|(line, w)| (typed(line), *w)).collect()),
            search_value: self.search_value,
            shard_work: self.shard_work,
            shard_job: self.shard_job,
        };
        fields.serialize(serializer)
    }
}
