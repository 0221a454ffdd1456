use std::collections::HashMap;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, number};

/// The boxes of 3x2, each as the bits of its sides.
const BOXES: [u32; 6] = [0x99, 0x99 << 1, 0x99 << 2, 0x99 << 7, 0x99 << 8, 0x99 << 9];

/// The boxes that a line closes, and the margin of drawing it, by trying everything.
fn of_line(drawn: u32, line: u32, known: &mut HashMap<u32, i32>) -> (i32, i32) {
    let gain = BOXES.iter().filter(|&sides| sides & !drawn == 1 << line).count() as i32;
    let rest = margin(drawn | 1 << line, known);
    (gain, if gain > 0 { gain + rest } else { -rest })
}

fn margin(drawn: u32, known: &mut HashMap<u32, i32>) -> i32 {
    known.get(&drawn).copied().unwrap_or_else(|| {
        let free = (0..17).filter(|line| drawn >> line & 1 == 0);
        let best = free.map(|line| of_line(drawn, line, known).1).max().unwrap_or(0);
        *known.entry(drawn).or_insert(best)
    })
}

#[test]
fn costs_and_losing_lines_are_those_of_brute_force_and_become_puzzles() {
    let sandbox = Sandbox::new();
    let known = &mut HashMap::new();
    sandbox.ok("arena easy random --board 3x2 --games 4 --seed 1 --out games.jsonl");
    for row in 1..=4 {
        let mut moves =
            sandbox.json(&format!("review games.jsonl --row {row} --player solver --puzzles mistakes.jsonl"));
        let summary = moves.pop().unwrap();
        let mut drawn = 0;
        let mut lead = 0;
        let mut losing = Vec::new();
        assert_eq!(moves.len(), 17);
        for found in &moves {
            let [line, best] = ["line", "best"].map(|field| number(&found[field]) as u32);
            let (gain, played) = of_line(drawn, line, known);
            let most = margin(drawn, known);
            assert_eq!(
                (of_line(drawn, best, known).1, &found["boxes_lost"]),
                (most, &json!((most - played) / 2))
            );
            if lead + most >= 0 && lead + played < 0 {
                losing.push(found["move"].clone());
            }
            drawn |= 1 << line;
            lead = if gain > 0 { lead + gain } else { -lead };
        }
        assert_eq!(&summary["first_losing_move"], losing.first().unwrap_or(&Value::Null));
        assert_eq!(&summary["decisive_move"], losing.last().filter(|_| lead != 0).unwrap_or(&Value::Null));
        let mistakes = moves.iter().filter(|found| found["boxes_lost"] != 0).count();
        let solved = sandbox.json("puzzles mistakes.jsonl --player solver").pop().unwrap();
        assert!(mistakes > 0 && solved["solved"] == mistakes && solved["total"] == mistakes);
    }
}

#[test]
fn what_the_solver_does_not_reach_is_an_estimate() {
    let sandbox = Sandbox::new();
    sandbox.ok("arena easy hard --board 4x4 --games 1 --seed 1 --out game.jsonl");
    let moves = sandbox.json("review game.jsonl --player rollout:sims=20");
    assert!(
        moves[..8]
            .iter()
            .all(|row| row["proven"] == false && row["boxes_lost"].is_null() && row["value"].is_f64())
    );
    assert!(moves[8..40].iter().all(|row| row["proven"] == true));
    assert!(sandbox.ok("review game.jsonl --player hard").out.starts_with("The game "));
    sandbox.refuses("review 3x3", 1, "no moves to review");
}

#[test]
fn outcomes_are_proven_further_back_than_margins_and_agree_with_solve() {
    let sandbox = Sandbox::new();
    sandbox.ok("arena medium medium --games 8 --seed 1 --out games.jsonl");
    let mut by_outcome = 0;
    for row in 1..=8 {
        let game = format!("games.jsonl --row {row}");
        let mut moves =
            sandbox.json(&format!("review {game} --player mcts:sims=30 --seed 1 --puzzles mistakes.jsonl"));
        let summary = moves.pop().unwrap();
        for found in moves.iter().filter(|found| found["outcome_proven"] == true && found["proven"] == false)
        {
            let solved =
                sandbox.json(&format!("solve {game} --move {}", number(&found["move"]) - 1.0)).remove(0);
            let lead = number(&solved["score"][0]) - number(&solved["score"][1]);
            let sign =
                |line: &str| (lead + number(&solved["margins"][number(&found[line]) as usize])).signum();
            let best = (lead + number(&solved["margin"])).signum();
            assert_eq!(
                [sign("line"), sign("best"), best],
                ["value", "best_value", "best_value"].map(|field| number(&found[field]))
            );
            by_outcome += 1;
        }
        if let Some(decisive) = summary["decisive_move"].as_u64() {
            assert_eq!(summary["decisive_proven"], moves[decisive as usize - 1]["outcome_proven"]);
        }
        let solved = sandbox.json("puzzles mistakes.jsonl --player solver:solve=64").pop().unwrap();
        assert_eq!(solved["solved"], solved["total"]);
    }
    assert!(by_outcome >= 8, "{by_outcome}");
}

#[test]
fn a_verdict_without_a_proof_is_worded_as_an_estimate() {
    let sandbox = Sandbox::new();
    sandbox.ok("arena random hard --games 1 --seed 1 --out game.jsonl");
    let shown = sandbox.ok("review game.jsonl --player net --seed 1").out;
    assert!(
        shown.starts_with("By the search's estimate, which is no proof")
            && shown.contains("is proven lost for"),
        "{shown}"
    );
    assert!(!shown.contains("The game was lost"));
}

#[test]
fn a_lost_game_leads_with_where_it_turned_or_with_how_far_back_it_is_proven_lost() {
    let sandbox = Sandbox::new();
    sandbox.ok("arena medium hard --games 12 --seed 1 --out games.jsonl");
    let mut leads = [0, 0];

    for row in 1..=12 {
        let review = format!("review games.jsonl --row {row} --player solver");
        let summary = sandbox.json(&review).pop().unwrap();
        let shown = sandbox.ok(&review).out;

        if let Some(decisive) = summary["decisive_move"].as_u64() {
            assert!(shown.starts_with(&format!("The game was lost at move {decisive},")), "{shown}");
            assert!(shown.find(&format!("\nMove {decisive}, by")) == shown.find("\nMove "), "{shown}");
            leads[0] += 1;
            continue;
        }

        let (loser, from) = (summary["loser"].as_str().unwrap(), number(&summary["proven_lost_from"]));
        assert!(
            shown.starts_with(&format!("The game is proven lost for {loser} from move {from} on")),
            "{shown}"
        );
        assert_eq!(shown.matches(&format!(", by {loser}:")).count(), 0, "{shown}");

        let position = format!("games.jsonl --row {row} --move {}", from - 1.0);
        let solved = sandbox.ok(&format!("solve {position} --outcome-only")).out;
        assert!(
            solved.contains(&format!("loss for {loser}"))
                || !solved.contains(&format!("for {loser}")) && solved.contains("win for")
        );
        leads[1] += 1;
    }
    assert!(leads[0] > 0 && leads[1] > 0, "{leads:?}");
}
