//! Opening books: how they are built, and who plays by them.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::sandbox::{DOTZERO, Sandbox};

/// The first line of each of some games.
fn first_lines(sandbox: &Sandbox, player: &str) -> BTreeSet<u64> {
    let input = "position startpos\ngo nodes 10\n".repeat(40);
    let said = sandbox.run_program(DOTZERO, &format!("engine --seed 1 --player {player}"), &input).ok().out;
    said.lines().filter_map(|row| row.strip_prefix("bestmove ")?.parse().ok()).collect()
}

#[test]
fn a_book_grows_by_new_positions_and_mirrors_are_one() {
    let sandbox = Sandbox::new();
    let build = "book book.jsonl --board 4x4 --player mcts:sims=200 --positions";
    sandbox.ok(&format!("{build} 3"));
    let first = sandbox.rows("book.jsonl");

    sandbox.ok(&format!("{build} 12"));
    let rows = sandbox.rows("book.jsonl");
    assert_eq!((rows.len(), &rows[..3]), (12, &first[..]));

    // The first lines of 4x4 are of six kinds.
    let moves = Vec::from_iter(rows.iter().map(|row| row["moves"].as_array().unwrap().len()));
    assert!(moves[0] == 0 && moves.iter().filter(|&&count| count == 1).count() <= 6, "{moves:?}");

    sandbox.write("games.jsonl", "{\"width\":2,\"height\":2,\"moves\":[]}");
    sandbox.refuses("book games.jsonl", 1, "no row of a book");
}

#[test]
fn a_player_varies_among_the_best_lines_by_what_follows_them() {
    let sandbox = Sandbox::new();
    let row = |moves: Value, lines: Value| {
        json!({"width": 5, "height": 5, "moves": moves, "book": {"sims": 1000, "lines": lines}}).to_string()
            + "\n"
    };
    let line = |line: usize, value: f64| json!({"line": line, "value": value});

    // The corner looks best, until the page of one of its mirrors refutes it.
    let start = row(json!([]), json!([line(0, 0.3), line(2, 0.2), line(1, 0.1)]));
    sandbox.write("short.jsonl", &start);
    sandbox.write("long.jsonl", start + &row(json!([59]), json!([line(30, 0.3)])));

    assert!(first_lines(&sandbox, "mcts:book=short.jsonl").is_subset(&[0, 4, 5, 10, 49, 54, 55, 59].into()));
    assert_eq!(first_lines(&sandbox, "mcts:book=long.jsonl"), [2, 27, 32, 57].into());
}

#[test]
fn the_built_in_book_is_for_an_opponent_and_for_a_match_only_on_request() {
    let sandbox = Sandbox::new();
    let searches = |arguments: &str, go: &str| {
        let said = sandbox.run_program(DOTZERO, arguments, &format!("position startpos\n{go}\n")).ok().out;
        said.contains("info depth")
    };
    assert!(!searches("engine", "go nodes 50"));
    assert!(searches("engine --player mcts:book=false", "go nodes 50"));

    let first_lines = |player: &str| {
        sandbox.ok(&format!("selfplay --player {player} --games 4 --seed 1 --out rows.jsonl"));
        sandbox.rows("rows.jsonl")
    };
    assert_eq!(first_lines("mcts:sims=2"), first_lines("mcts:sims=2,book=false"));
    assert_ne!(first_lines("mcts:sims=2"), first_lines("mcts:sims=2,book=true"));
}
