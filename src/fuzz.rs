//! What must hold for any bytes that a parser is given. The targets in `fuzz/` and the random tests call these.
#![allow(missing_docs)]

use std::io::Cursor;

use anyhow::Result;
use dotzero_core::game::{Board, Game, Side};
use dotzero_core::notation::dbl::{self, Dialect, DialectHint};
use dotzero_core::notation::picture::Picture;
use dotzero_core::notation::ugi::Command;
use dotzero_core::notation::{self, moves};

use crate::base::text;
use crate::dataset::{PackedRows, PositionSource, Row};
use crate::player::PlayerSpec;

/// One line, in words, that says something.
pub(crate) fn assert_clear(error: &anyhow::Error) {
    let message = format!("{error:#}");
    assert!(
        message.split_whitespace().count() >= 4 && message.len() < 1000 && !message.contains('\n'),
        "{message}"
    );
}

fn read(bytes: &[u8]) -> Result<Row> {
    Ok(PositionSource::read(
        text::decode(Cursor::new(bytes.to_vec()))?,
        "file".into(),
        DialectHint::default(),
    )?
    .pick(Some(1))?
    .row)
}

/// A game in every format that can hold it.
pub(crate) fn written(game: &Game) -> Vec<String> {
    let unordered = Game::starting_at(*game.position(), vec![]);
    let rows = [game.clone(), unordered].map(|game| serde_json::to_string(&Row::new(game)).unwrap());
    let dbl = dbl::write(game, Dialect::KSquares);
    assert!(dbl.is_ok() || !game.is_whole(), "{dbl:?}");
    let of_dabble = dbl::write(game, Dialect::Dabble).ok();
    let others =
        [Some(Picture::default().draw(game)), Some(notation::diagram::write(game)), dbl.ok(), of_dabble];
    others.into_iter().flatten().chain(game.is_whole().then(|| moves::write(game))).chain(rows).collect()
}

pub(crate) fn assert_reads_back(game: &Game) {
    let position = game.position();
    for text in written(game) {
        let found = *read(text.as_bytes()).unwrap().position();
        assert_eq!((found.free(), found.boxes_of(Side::A)), (position.free(), position.boxes_of(Side::A)));
        // A diagram of a finished game names no mover.
        assert!(found.is_over() || found == *position, "{text}");
    }
}

fn check(parsed: Result<Game>) {
    parsed.map_or_else(|error| assert_clear(&error), |game| assert_reads_back(&game));
}

fn as_text(bytes: &[u8]) -> String {
    dotzero_core::notation::plain(&text::to_string(bytes.to_vec()))
}

/// A file of any format and encoding, or an argument.
pub fn position(bytes: &[u8]) {
    check(read(bytes).inspect(|row| _ = PackedRows::default().push(row)).map(|row| row.game));
    check(moves::parse(&as_text(bytes)));
}

pub fn diagram(bytes: &[u8]) {
    check(notation::diagram::parse(&as_text(bytes)));
}

pub fn dbl(bytes: &[u8]) {
    check(dbl::parse(&as_text(bytes), DialectHint::default()).map(|(game, _)| game));
}

pub fn spec(bytes: &[u8]) {
    String::from_utf8_lossy(bytes).parse::<PlayerSpec>().err().iter().for_each(assert_clear);
}

pub fn ugi(bytes: &[u8]) {
    for row in as_text(bytes).lines() {
        match notation::ugi::parse(row, Board::new(3, 2).unwrap()) {
            Err(error) | Ok(Some(Command::Position(Err(error)))) => assert_clear(&error),
            Ok(Some(Command::Go(_, slips))) => slips.iter().for_each(assert_clear),
            Ok(_) => {}
        }
    }
}
