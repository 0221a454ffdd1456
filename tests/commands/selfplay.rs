use serde_json::{Value, json};

use crate::sandbox::{Sandbox, number};

fn free_lines(row: &Value) -> usize {
    24 - row["moves"].as_array().unwrap().len()
}

#[test]
fn selfplay_rows_carry_what_each_player_knows_and_fit_learns_from_them() {
    let sandbox = Sandbox::new();
    let play = |arguments: &str, out: &str| {
        let summary = sandbox
            .json(&format!("selfplay --board 3x3 --seed 1 --games 60 --out {out} {arguments}"))
            .remove(0);
        let rows = sandbox.rows(out);
        assert_eq!((&summary["games"], &summary["rows"]), (&json!(60), &json!(rows.len())));
        (rows, summary)
    };
    let (exact, _) = play("--player solver --moves-left 14..16 --opener easy", "exact.jsonl.zst");
    assert!(exact.iter().map(free_lines).max() == Some(16) && exact.iter().all(|row| row["exact"] == true));
    assert_eq!(sandbox.json("solve exact.jsonl.zst"), exact);

    let (by_rule, _) = play("--player hard --moves-left normal", "hard.jsonl");
    assert!(
        by_rule.iter().all(|row| row["exact"] == false && row["margin"].is_i64() && free_lines(row) < 22)
    );

    let fit = |arguments: &str| {
        sandbox
            .json(&format!("fit exact.jsonl.zst hard.jsonl --seed 1 --set network.width=16 {arguments}"))
            .remove(0)
    };
    let short = fit("--epochs 1 --out a");
    let long = fit("--epochs 15 --from a --out b");
    assert!(
        number(&long["margin_loss"]) < 0.8 * number(&short["margin_loss"])
            && number(&long["held_out_rows"]) > 0.0
    );

    let (searched, summary) = play("--player mcts:sims=30,solve=0 --model b", "mcts.jsonl");
    assert!(number(&summary["sims"]) == 30.0 * searched.len() as f64 && summary["repeats"] == 0);
    assert_eq!(searched.iter().filter(|row| free_lines(row) == 24).count(), 60);
    let (_, without_noise) =
        play("--player mcts:sims=30,solve=0,noise=0,temperature=0 --model b --threads 1", "same.jsonl");
    assert!(number(&without_noise["repeats"]) > 30.0);
}
