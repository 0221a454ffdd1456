//! The commands of the Universal Game Interface, as an engine receives them.

use std::time::Duration;

use anyhow::{Context, Error, Result, bail, ensure};

use super::moves;
use crate::game::{Game, StartingBoard};
use crate::words::unknown;

const COMMANDS: [&str; 9] =
    ["ugi", "isready", "uginewgame", "setoption", "position", "go", "query", "stop", "quit"];
const QUERIES: [&str; 3] = ["gameover", "p1turn", "result"];
const LIMITS: [&str; 9] =
    ["p1time", "p2time", "p1inc", "p2inc", "movestogo", "movetime", "nodes", "depth", "infinite"];
const LARGEST_LIMIT: f64 = 1e12;

/// One row of input, understood.
#[derive(Debug)]
pub enum Command {
    Ugi,
    IsReady,
    NewGame,
    SetBoard(StartingBoard),
    /// A position that cannot be read is a command too, so that the engine does not play on in the old one.
    Position(Result<Box<Game>>),
    /// Every `go` is answered, so the limits that cannot be read come with it.
    Go(Go, Vec<Error>),
    Query(Query),
    Stop,
    Quit,
}

/// What a referee can ask about the position.
#[derive(Debug, PartialEq)]
pub enum Query {
    GameOver,
    FirstPlayersTurn,
    Result,
}

/// The limits of a search. Pairs are for the first player and the second.
#[derive(Debug, Default, PartialEq)]
pub struct Go {
    pub clocks: [Option<Duration>; 2],
    pub increments: [Duration; 2],
    pub moves_to_go: Option<u32>,
    pub move_time: Option<Duration>,
    pub nodes: Option<u32>,
    pub infinite: bool,
}

/// Reads one command. `board` is the one that `startpos` means. A blank row is no command.
pub fn parse(row: &str, board: StartingBoard) -> Result<Option<Command>> {
    let lower = row.to_lowercase();
    let words: Vec<&str> = lower.split_whitespace().collect();
    let Some((&name, arguments)) = words.split_first() else { return Ok(None) };

    let command = match name {
        "ugi" => Command::Ugi,
        "isready" => Command::IsReady,
        "uginewgame" => Command::NewGame,
        "setoption" => Command::SetBoard(parse_board_option(arguments)?),
        "position" => Command::Position(parse_position(arguments, board).map(Box::new)),
        "go" => parse_go(arguments),
        "query" => Command::Query(parse_query(arguments)?),
        "stop" => Command::Stop,
        "quit" => Command::Quit,
        _ => return Err(unknown("command", name, &COMMANDS)),
    };
    Ok(Some(command))
}

fn parse_board_option(words: &[&str]) -> Result<StartingBoard> {
    match words {
        ["name", "board", "value", value @ ..] => value.join(" ").parse(),
        ["name", name, ..] if *name != "board" => Err(unknown("option", name, &["Board"])),
        _ => bail!("write it like `setoption name Board value 5x5`"),
    }
}

fn parse_query(words: &[&str]) -> Result<Query> {
    match words {
        ["gameover"] => Ok(Query::GameOver),
        ["p1turn"] => Ok(Query::FirstPlayersTurn),
        ["result"] => Ok(Query::Result),
        _ => Err(unknown("query", &words.join(" "), &QUERIES)),
    }
}

fn parse_position(words: &[&str], board: StartingBoard) -> Result<Game> {
    let keyword = words.iter().position(|&word| word == "moves").unwrap_or(words.len());
    let mut game = match &words[..keyword] {
        ["startpos"] => board.game(),
        ["fen", fen @ ..] => moves::parse(&fen.join(" "))?,
        _ => bail!("write `position startpos` or `position fen 3x3:0,1`, and then any `moves`"),
    };

    let lines = words.get(keyword + 1..).unwrap_or_default();
    moves::play_all(&mut game, &lines.join(" "))?;
    Ok(game)
}

fn parse_go(words: &[&str]) -> Command {
    let mut go = Go::default();
    let mut errors = Vec::new();

    // Each limit is a word and the numbers after it.
    for limit in words.chunk_by(|_, next| !next.starts_with(char::is_alphabetic)) {
        if let Err(error) = set_limit(&mut go, limit[0], &limit[1..]) {
            errors.push(error);
        }
    }
    Command::Go(go, errors)
}

fn set_limit(go: &mut Go, key: &str, values: &[&str]) -> Result<()> {
    ensure!(LIMITS.contains(&key), unknown("limit", key, &LIMITS));
    if key == "infinite" {
        go.infinite = true;
        return Ok(());
    }

    let value = values.first().and_then(|value| value.parse::<f64>().ok()).filter(|value| !value.is_nan());
    // Some referees send a clock that has run below zero.
    let value = value.with_context(|| format!("`{key}` needs a number"))?.clamp(0.0, LARGEST_LIMIT);
    let time = Duration::from_millis(value as u64);

    match key {
        "p1time" => go.clocks[0] = Some(time),
        "p2time" => go.clocks[1] = Some(time),
        "p1inc" => go.increments[0] = time,
        "p2inc" => go.increments[1] = time,
        "movestogo" => go.moves_to_go = Some(value as u32).filter(|&moves| moves > 0),
        "movetime" => go.move_time = Some(time),
        "nodes" => go.nodes = Some((value as u32).max(1)),
        // `depth` is accepted, and means nothing to this search.
        _ => {}
    }
    Ok(())
}
