//! What a player studies with: kept analysis, the review of many games, and Little Golem's notation.

use serde_json::{Value, json};

use crate::sandbox::{ROOT, Sandbox, number};

const KEPT: &str = ".cache/data/dotzero/analysis-1";

/// Ada takes a whole chain where double-dealing wins, and then resigns a game on another board.
const GAMES: &str = r#"{"width":4,"height":2,"first":"Bob","second":"Ada","moves":[0,1,2,3,9,10,11,12,18,19,20,21,4,5,6,7,8,13,14,15,16,17]}
{"width":4,"height":2,"first":"Cy","second":" ADA ","moves":[3,2,1,0,9,10,11,12,18,19,20,21,4,5,6,7,8,13,14,15,16,17]}
"#;
const RESIGNED: &str =
    "[Event \"Cup\"]\n[Size \"3\"]\n[Yellow \"Ada\"]\n[Red \"Bob\"]\n\n;b[haa];r[vaa];b[resign]\n";

/// One of `5x5-early`, which takes the solver longer than a millisecond, and its mirror.
fn hard_position_and_mirror(sandbox: &Sandbox) -> [String; 2] {
    let row = sandbox.json("show 5x5-early --row 1").remove(0);
    let lines = Vec::from_iter(
        row["moves"].as_array().or(row["drawn"].as_array()).unwrap().iter().map(|line| number(line) as usize),
    );
    let mirror = |line: usize| line / 11 * 11 + if line % 11 < 5 { 4 - line % 11 } else { 15 - line % 11 };

    [lines.clone(), lines.into_iter().map(mirror).collect()]
        .map(|lines| format!("'5x5:{lines:?}'").replace(['[', ']'], ""))
}

#[test]
fn a_proof_is_kept_for_a_mirror_and_for_other_commands() {
    let sandbox = Sandbox::new();
    let [position, mirror] = hard_position_and_mirror(&sandbox);
    let in_no_time = format!("solve {mirror} --value-only --time 1ns");
    assert_eq!(Sandbox::new().json(&in_no_time)[0]["exact"], false);

    let solved = sandbox.json(&format!("solve {position}")).remove(0);
    let recalled = sandbox.json(&in_no_time).remove(0);
    assert_eq!([&recalled["exact"], &recalled["margin"]], [&json!(true), &solved["margin"]]);
    assert_eq!(sandbox.json(&format!("{in_no_time} --seed 1"))[0]["exact"], false);

    // The kept bounds of each line must be those of the mirror's own solve.
    let truth = Sandbox::new().json(&format!("solve {mirror}")).remove(0);
    let lead = number(&truth["score"][0]) - number(&truth["score"][1]);
    sandbox.ok(&format!("analyse {mirror} --player mcts:sims=200,solve=0"));

    let kept =
        sandbox.json(&format!("analyse {mirror} --player mcts:sims=100,solve=0")).remove(0)["kept"].take();
    for ranked in kept["lines"].as_array().unwrap() {
        assert_eq!(
            number(&ranked["final_lead"]),
            lead + number(&truth["margins"][number(&ranked["line"]) as usize])
        );
    }
}

#[test]
fn puzzles_matches_training_and_other_models_keep_away_from_it() {
    let sandbox = Sandbox::new();
    sandbox.ok("puzzles --only berlekamp-13 --player mcts:sims=50,tables=true");
    sandbox.ok("arena mcts:sims=20,tables=true hard --games 2 --out games.jsonl");
    sandbox.ok(&format!("train --run run --generations 1 {}", crate::sandbox::TINY));
    sandbox.ok("review games.jsonl --player mcts:sims=20,tables=false");
    assert!(!sandbox.path(KEPT).exists());

    let kept = |options: &str| sandbox.json(&format!("analyse 5x5:7 {options}")).remove(0)["kept"].take();
    assert_eq!(kept("--player mcts:sims=300"), Value::Null);
    assert_eq!(kept("--player mcts:sims=20")["sims"], 300);
    assert_eq!(kept("--player mcts:sims=20 --model run"), Value::Null);
    assert_eq!(kept("--player mcts:sims=20,tables=false"), Value::Null);
}

#[test]
fn with_no_place_to_keep_it_an_analysis_goes_on_and_says_why() {
    let sandbox = Sandbox::new();
    sandbox.write(".cache", "a file, where a folder should be");
    assert!(sandbox.ok("analyse 3x3 --player mcts:sims=20").err.contains("cannot be kept: cannot write"));
}

#[test]
fn a_review_that_was_killed_ends_as_one_that_was_not() {
    let sandbox = Sandbox::new();
    sandbox.ok("arena medium hard --games 6 --seed 1 --out games.jsonl");
    let review = "review games.jsonl --player mcts:sims=100 --seed 1";

    let mut killed = sandbox.spawn(review);
    while sandbox.list(&format!("{KEPT}/searches")).len() < 30 {
        std::thread::yield_now();
    }
    killed.kill().unwrap();
    killed.wait().unwrap();

    let losers = |rows: Vec<Value>| {
        Vec::from_iter(rows.iter().map(|row| json!([row["loser"], row["boxes_lost"], row["wins"]])))
    };
    assert_eq!(
        losers(sandbox.json(review)),
        losers(sandbox.json(&review.replace("=100", "=100,tables=false")))
    );
}

#[test]
fn several_files_give_one_players_results_mistakes_and_puzzles() {
    let sandbox = Sandbox::new();
    sandbox.write("games.jsonl", GAMES);
    sandbox.write("archive.txt", RESIGNED);

    let rows = sandbox.json("review games.jsonl archive.txt archive.txt --name ada --puzzles own.jsonl");
    let ada = rows.iter().find(|row| row["player"] == "Ada").unwrap();
    assert_eq!(json!([ada["games"], ada["draws"], ada["losses"]]), json!([3, 2, 1]));

    let openings = Vec::from_iter(
        ada["by_opening"]
            .as_array()
            .unwrap()
            .iter()
            .map(|group| json!([group["board"], group["side"], group["opening"], group["games"]])),
    );
    assert_eq!(openings, [json!(["3x3", "A", "b7", 1]), json!(["4x2", "B", "a3-b3", 2])]);

    let kinds = ada["mistake_kinds"].as_array().unwrap();
    let greed = kinds.iter().find(|kind| kind["kind"] == "missed_double_deal").unwrap();
    assert_eq!(
        json!([greed["count"], greed["changed_outcome"], greed["boxes_lost"], greed["example"]]),
        json!([2, 2, 4, [1, 16]])
    );

    let puzzles = sandbox.rows("own.jsonl");
    assert_eq!(ada["mistakes"], puzzles.len());
    assert!(puzzles.iter().any(|row| row["name"] == "row-2-move-16" && row["answers"] == json!([8])));

    let shown = sandbox.ok("review games.jsonl archive.txt").out;
    assert!(shown.contains("Bob 0, Ada resigned") && shown.contains("\nAda, in 3 games\n"), "{shown}");
    assert_eq!(sandbox.json("review games.jsonl archive.txt --row 3").len(), 3);
    sandbox.refuses("review games.jsonl --name Adda", 1, "choose from");
    sandbox.refuses("review games.jsonl --html game.html", 1, "choose it with --row");
    sandbox.refuses("review games.jsonl --row 1 --html games.jsonl", 2, "games.jsonl");
}

#[test]
fn a_game_from_little_golem_is_answered_in_its_names_and_turns() {
    let sandbox = Sandbox::new();
    let game = "4x2:0,1,2,3,9,10,11,12,18,19,20,21,4,5,6,7,8,13,14,15,16,17";
    let shown = sandbox.ok(&format!("review {game} --notation golem")).out;
    assert!(shown.contains("\nTurn 14, by B:\n  After g4, it is a draw. After i4, B wins by 4."), "{shown}");
    assert_eq!(
        sandbox.json(&format!("show {game} --turn 14")),
        sandbox.json(&format!("show {game} --move 13"))
    );

    let file = format!("{ROOT}/tests/foreign/golem-export-game.txt");
    let ours = regex::Regex::new("[a-f][1-6]-[a-f][1-6]|[Mm]ove [0-9]").unwrap();
    for command in ["review --player solver", "solve --turn 22", "nimstring --turn 22"] {
        assert!(!ours.is_match(&sandbox.ok(&format!("{command} {file}")).out), "{command}");
        assert!(ours.is_match(&sandbox.ok(&format!("{command} {file} --notation dots")).out), "{command}");
    }

    sandbox.write("drawn.txt", sandbox.ok(&format!("show {file} --move 30 --coordinates")).out);
    assert_eq!(sandbox.ok("show drawn.txt").out, sandbox.ok(&format!("show {file} --move 30")).out);

    let played = sandbox
        .run_program(crate::sandbox::DOTZERO, "play 1x1 --notation golem --player easy", "B1\n")
        .ok()
        .out;
    assert!(regex::Regex::new(r"easy draws (a2|b3|c2)\.").unwrap().is_match(&played), "{played}");
    sandbox.refuses("show 13x13 --notation golem", 1, "too wide");
}
