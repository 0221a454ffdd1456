//! The commands of the Universal Game Interface, as an engine receives them.

use std::time::Duration;

use anyhow::{Context, Error, Result, bail, ensure};

use super::moves;
use crate::game::{Board, Game};
use crate::words::unknown;

#[derive(Debug)]
pub enum Command {
    Ugi,
    IsReady,
    NewGame,
    SetBoard(Board),
    Position(Result<Box<Game>>),
    /// Every `go` is answered, so the limits that cannot be read come with it.
    Go(Go, Vec<Error>),
    Query(Query),
    Stop,
    Quit,
}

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
pub fn parse(row: &str, board: Board) -> Result<Option<Command>> {
    let lower = row.to_lowercase();
    let words: Vec<&str> = lower.split_whitespace().collect();
    Ok(Some(match words[..] {
        [] => return Ok(None),
        ["ugi", ..] => Command::Ugi,
        ["isready", ..] => Command::IsReady,
        ["uginewgame", ..] => Command::NewGame,
        ["stop", ..] => Command::Stop,
        ["quit", ..] => Command::Quit,
        ["setoption", "name", "board", "value", ref value @ ..] => {
            Command::SetBoard(value.join(" ").parse()?)
        }
        ["setoption", "name", name, ..] if name != "board" => {
            return Err(unknown("option", name, &["Board"]));
        }
        ["setoption", ..] => bail!("write it like `setoption name Board value 5x5`"),
        ["position", ref rest @ ..] => Command::Position(position(rest, board).map(Box::new)),
        ["go", ref rest @ ..] => go(rest),
        ["query", "gameover"] => Command::Query(Query::GameOver),
        ["query", "p1turn"] => Command::Query(Query::FirstPlayersTurn),
        ["query", "result"] => Command::Query(Query::Result),
        ["query", ref rest @ ..] => {
            return Err(unknown("query", &rest.join(" "), &["gameover", "p1turn", "result"]));
        }
        [other, ..] => {
            let known =
                ["ugi", "isready", "uginewgame", "setoption", "position", "go", "query", "stop", "quit"];
            return Err(unknown("command", other, &known));
        }
    }))
}

fn position(words: &[&str], board: Board) -> Result<Game> {
    let (start, moves) =
        words.split_at(words.iter().position(|&word| word == "moves").unwrap_or(words.len()));
    let mut game = match start {
        ["startpos"] => Game::new(board),
        ["fen", fen @ ..] => moves::parse(&fen.join(" "))?,
        _ => bail!("write `position startpos` or `position fen 3x3:0,1`, and then any `moves`"),
    };
    moves::play_all(&mut game, &moves.get(1..).unwrap_or_default().join(" "))?;
    Ok(game)
}

fn go(words: &[&str]) -> Command {
    let mut go = Go::default();
    let mut slips = Vec::new();
    // Each limit is a word and the numbers after it.
    for limit in words.chunk_by(|_, next| !next.starts_with(char::is_alphabetic)) {
        slips.extend(set_limit(&mut go, limit[0], &limit[1..]).err());
    }
    Command::Go(go, slips)
}

fn set_limit(go: &mut Go, key: &str, values: &[&str]) -> Result<()> {
    const KEYS: [&str; 9] =
        ["p1time", "p2time", "p1inc", "p2inc", "movestogo", "movetime", "nodes", "depth", "infinite"];
    const MOST: f64 = 1e12;
    ensure!(KEYS.contains(&key), unknown("limit", key, &KEYS));
    if key == "infinite" {
        go.infinite = true;
        return Ok(());
    }
    let value = values.first().and_then(|value| value.parse::<f64>().ok()).filter(|value| !value.is_nan());
    // Some referees send a clock that has run below zero.
    let value = value.with_context(|| format!("`{key}` needs a number"))?.clamp(0.0, MOST);
    let time = Duration::from_millis(value as u64);
    match key {
        "p1time" => go.clocks[0] = Some(time),
        "p2time" => go.clocks[1] = Some(time),
        "p1inc" => go.increments[0] = time,
        "p2inc" => go.increments[1] = time,
        "movestogo" => go.moves_to_go = Some(value as u32).filter(|&moves| moves > 0),
        "movetime" => go.move_time = Some(time),
        "nodes" => go.nodes = Some((value as u32).max(1)),
        _ => {}
    }
    Ok(())
}
