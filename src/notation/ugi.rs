//! The commands of the Universal Game Interface, as an engine receives them.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::moves;
use crate::base::words::{number, unknown};
use crate::game::{Board, Game};

#[derive(Debug, PartialEq)]
pub enum Command {
    Ugi,
    IsReady,
    NewGame,
    SetBoard(Board),
    Position(Box<Game>),
    Go(Go),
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
        ["position", ref rest @ ..] => Command::Position(Box::new(position(rest, board)?)),
        ["go", ref rest @ ..] => Command::Go(go(rest)?),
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

fn go(words: &[&str]) -> Result<Go> {
    const KEYS: [&str; 9] =
        ["p1time", "p2time", "p1inc", "p2inc", "movestogo", "movetime", "nodes", "depth", "infinite"];
    const MOST: i64 = 1_000_000_000_000;
    let (mut go, mut words) = (Go::default(), words.iter());
    while let Some(&key) = words.next() {
        ensure!(KEYS.contains(&key), unknown("limit", key, &KEYS));
        if key == "infinite" {
            go.infinite = true;
            continue;
        }
        // Some referees send a clock that has run below zero.
        let least = if matches!(key, "p1time" | "p2time") { -MOST } else { 0 };
        let value =
            number(key, words.next().with_context(|| format!("`{key}` needs a number"))?, least..=MOST)?;
        let (time, count) =
            (Duration::from_millis(value.max(0) as u64), value.clamp(1, u32::MAX.into()) as u32);
        match key {
            "p1time" => go.clocks[0] = Some(time),
            "p2time" => go.clocks[1] = Some(time),
            "p1inc" => go.increments[0] = time,
            "p2inc" => go.increments[1] = time,
            "movestogo" => go.moves_to_go = Some(count),
            "movetime" => go.move_time = Some(time),
            "nodes" => go.nodes = Some(count),
            _ => {}
        }
    }
    Ok(go)
}
