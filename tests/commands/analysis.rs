//! `analyse`.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, number};

#[test]
fn analyse_ranks_the_candidates_and_can_prove_them() {
    let sandbox = Sandbox::new();
    sandbox.ok("train --run untrained --generations 0 --set network.width=8 --seed 1");
    let analyse = |player: &str| {
        sandbox.json(&format!("analyse berlekamp-3 --model untrained --player {player}")).remove(0)
    };
    let plain = analyse("mcts:solve=0");
    let proven = analyse("mcts");
    let column = |row: &Value, field: &str| {
        row["lines"].as_array().unwrap().iter().map(|line| line[field].clone()).collect::<Vec<_>>()
    };
    assert_eq!((&plain["best"], &plain["sims"]), (&json!(7), &json!(1500)));
    assert_eq!(column(&plain, "visits").iter().map(number).sum::<f64>(), 1500.0);
    assert!(
        column(&plain, "proven").iter().all(Value::is_null)
            && column(&plain, "same_as").contains(&json!([21]))
    );
    assert_eq!(column(&proven, "proven"), ["win", "loss", "loss", "loss"]);
    assert_eq!(column(&analyse("net:reduce=false"), "line").len(), 13);
    let dot = sandbox.ok("analyse berlekamp-3 --model untrained --dot - --depth 1");
    assert!(dot.out.starts_with("digraph") && dot.out.ends_with("}\n") && dot.out.matches("->").count() == 4);
    assert!(dot.err.contains("device cpu") || dot.err.contains("device cuda"));
}

#[test]
fn a_search_on_several_threads_keeps_its_count_and_finds_the_sacrifice() {
    let sandbox = Sandbox::new();

    for player in
        ["mcts:solve=0,threads=3,sims=700", "rollout:threads=4,sims=700", "mcts:solve=0,time=1h,sims=700"]
    {
        let analysis = sandbox.json(&format!("analyse berlekamp-3 --player {player} --threads 2")).remove(0);
        let visits: f64 =
            analysis["lines"].as_array().unwrap().iter().map(|line| number(&line["visits"])).sum();

        assert_eq!((number(&analysis["sims"]), visits), (700.0, 700.0), "{player}");
        assert!(player.starts_with("rollout") || analysis["best"] == 7, "{analysis}");
    }
}

#[test]
fn a_seeded_search_without_a_clock_is_the_same_on_any_threads() {
    let sandbox = Sandbox::new();
    let lines = |threads| {
        let command = format!("analyse 4x4 --player mcts:sims=200,noise=0.3 --seed 1 --threads {threads}");
        sandbox.json(&command).remove(0)["lines"].clone()
    };
    assert_eq!(lines(1), lines(3));
}
