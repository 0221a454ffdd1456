//! Every notation gives the same position in Windows-1252 and in UTF-16.

use dotzero_core::game::{Board, Game, Line};
use dotzero_core::notation::moves;
use dotzero_core::rng::Rng;
use dotzero_engine::rows::Row;
use encoding_rs::WINDOWS_1252;
use rand::RngExt;

use crate::fuzz::{read_as_file, written};
use crate::stats::testing::seed;

/// Plain signs, and what a word processor makes of them.
const SIGNS: [(char, char); 5] = [('-', '–'), ('-', '—'), (' ', '\u{a0}'), ('x', '×'), ('|', '¦')];

fn random_game(rng: &mut Rng) -> Game {
    let longest_side = if rng.random_bool(0.1) { 20 } else { 5 };
    let board = Board::new(rng.random_range(1..=longest_side), rng.random_range(1..=longest_side)).unwrap();
    let most_moves = if rng.random_bool(0.5) { 3 } else { board.line_count() - 1 };

    let mut game = Game::new(board);
    for _ in 0..rng.random_range(0..=most_moves) {
        let free: Vec<Line> = game.position().free_lines().collect();
        game.play(free[rng.random_range(0..free.len())]).unwrap();
    }
    game
}

/// All that we write, and what people type: moves by their dots, as in `3x3 a1-b1`, and indented JSON.
fn notations(game: &Game) -> Vec<String> {
    let board = game.board();
    let mut by_dots = board.to_string();
    for &line in game.moves() {
        let described = moves::describe(board, line);
        let dots = described.split([' ', '(', ')']).find(|word| word.contains('-')).unwrap();
        by_dots += &format!(" {dots}");
    }
    let indented = serde_json::to_string_pretty(&Row::new(game.clone())).unwrap();

    let mut texts = written(game);
    texts.extend([by_dots.to_uppercase(), by_dots, indented]);
    texts
}

/// The text with one sign replaced once, with it replaced everywhere, and with all replaced everywhere.
fn as_typeset(text: &str, rng: &mut Rng) -> Vec<String> {
    let mut texts = Vec::new();
    let mut all_replaced = text.to_owned();

    for (plain, typeset) in SIGNS {
        let places: Vec<usize> = text.match_indices(plain).map(|(index, _)| index).collect();
        if places.is_empty() {
            continue;
        }
        let typeset = typeset.to_string();
        let place = places[rng.random_range(0..places.len())];

        texts.push([&text[..place], &typeset, &text[place + 1..]].concat());
        texts.push(text.replace(plain, &typeset));
        all_replaced = all_replaced.replace(plain, &typeset);
    }

    texts.push(all_replaced);
    texts
}

#[track_caller]
fn assert_reads_as(bytes: &[u8], game: &Game, text: &str) {
    let row = read_as_file(bytes).unwrap_or_else(|error| panic!("{error:#} in\n{text}"));
    assert_eq!(row.position(), game.position(), "{text}");
}

#[test]
fn windows_1252_is_read_in_every_notation() {
    let mut rng = Rng::seeded(seed());

    for _ in 0..200 {
        let game = random_game(&mut rng);
        for plain in notations(&game) {
            for text in as_typeset(&plain, &mut rng) {
                let (bytes, _, has_other_signs) = WINDOWS_1252.encode(&text);
                assert!(!has_other_signs, "{text}");
                assert_reads_as(&bytes, &game, &text);
            }
        }
    }
}

#[test]
fn utf_16_is_read_with_its_mark_and_refused_without() {
    let mut rng = Rng::seeded(seed());

    for _ in 0..100 {
        let game = random_game(&mut rng);
        for plain in notations(&game) {
            let of_windows = plain.replace('\n', "\r\n").replace(' ', "\u{a0}").replace('x', "×");
            for text in [plain, of_windows] {
                for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
                    let bytes: Vec<u8> =
                        format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect();
                    assert_reads_as(&bytes, &game, &text);

                    let refusal = format!("{:#}", read_as_file(&bytes[2..]).unwrap_err());
                    assert!(refusal.contains("not UTF-8"), "{refusal}");
                }
            }
        }
    }
}
