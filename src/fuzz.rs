//! What must hold for any bytes that a parser is given. The targets in `fuzz/` and the random tests call these.

use std::io::Cursor;

use anyhow::Result;
use dotzero_core::game::{Board, Game, Side};
use dotzero_core::notation::dbl::{self, Dialect, DialectHint};
use dotzero_core::notation::picture::Picture;
use dotzero_core::notation::ugi::Command;
use dotzero_core::notation::{self, moves};
use dotzero_engine::player::PlayerSpec;
use dotzero_engine::reading::{PositionSource, text};
use dotzero_engine::rows::Row;

use crate::dataset::PackedRows;

/// Reads the bytes as a file of any format and encoding, and as an argument.
pub fn position(bytes: &[u8]) {
    let row = read_as_file(bytes);
    if let Ok(row) = &row {
        // Whatever is read must also fit into the replay buffer.
        PackedRows::default().push(row);
    }

    assert_read_or_refused(row.map(|row| row.game));
    assert_read_or_refused(moves::parse(&as_text(bytes)));
}

/// Reads the bytes as a diagram.
pub fn diagram(bytes: &[u8]) {
    assert_read_or_refused(notation::diagram::parse(&as_text(bytes)));
}

/// Reads the bytes as a .dbl file.
pub fn dbl(bytes: &[u8]) {
    let parsed = dbl::parse(&as_text(bytes), DialectHint::default());
    assert_read_or_refused(parsed.map(|(game, _)| game));
}

/// Reads the bytes as a player's spec.
pub fn spec(bytes: &[u8]) {
    if let Err(error) = String::from_utf8_lossy(bytes).parse::<PlayerSpec>() {
        assert_clear(&error);
    }
}

/// Reads each row as a command to an engine.
pub fn ugi(bytes: &[u8]) {
    let board = Board::new(3, 2).unwrap().into();

    for row in as_text(bytes).lines() {
        match notation::ugi::parse(row, board) {
            Err(error) | Ok(Some(Command::Position(Err(error)))) => assert_clear(&error),
            Ok(Some(Command::Go(_, errors))) => {
                for error in &errors {
                    assert_clear(error);
                }
            }
            Ok(_) => {}
        }
    }
}

/// An error must be one line, in words, that says something.
pub(crate) fn assert_clear(error: &anyhow::Error) {
    let message = format!("{error:#}");
    assert!(message.split_whitespace().count() >= 4, "{message}");
    assert!(message.len() < 1000, "{message}");
    assert!(!message.contains('\n'), "{message}");
}

/// A game in every format that can hold it.
pub(crate) fn written(game: &Game) -> Vec<String> {
    let mut texts = vec![Picture::default().draw(game), notation::diagram::write(game)];

    match dbl::write(game, Dialect::KSquares) {
        Ok(text) => texts.push(text),
        Err(error) => assert!(!game.is_whole(), "{error:?}"),
    }
    if let Ok(text) = dbl::write(game, Dialect::Dabble) {
        texts.push(text);
    }
    if game.is_whole() {
        texts.push(moves::write(game));
    }

    let without_moves = Game::starting_at(*game.position(), vec![]);
    for game in [game.clone(), without_moves] {
        texts.push(serde_json::to_string(&Row::new(game)).unwrap());
    }
    texts
}

/// Every format must give the game's position back.
pub(crate) fn assert_reads_back(game: &Game) {
    let position = game.position();

    for text in written(game) {
        let found = *read_as_file(text.as_bytes()).unwrap().position();
        assert_eq!(found.free(), position.free());
        assert_eq!(found.boxes_of(Side::A), position.boxes_of(Side::A));
        // A diagram of a finished game names no mover.
        assert!(found.is_over() || found == *position, "{text}");
    }
}

fn assert_read_or_refused(parsed: Result<Game>) {
    match parsed {
        Ok(game) => assert_reads_back(&game),
        Err(error) => assert_clear(&error),
    }
}

/// The first position in a file with this content.
pub(crate) fn read_as_file(bytes: &[u8]) -> Result<Row> {
    let reader = text::unpack(Cursor::new(bytes.to_vec()))?;
    let source = PositionSource::read(reader, "file".into(), notation::Hints::default())?;
    Ok(source.pick(Some(1))?.row)
}

fn as_text(bytes: &[u8]) -> String {
    notation::plain(&text::decode(bytes))
}
