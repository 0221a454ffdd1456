//! The paper's AlphaZero, the search's parameters, reanalysis, and comparing runs.

use std::collections::HashSet;

use crate::sandbox::{Sandbox, number};
use crate::training::train;

const SHARD: &str = "datasets/000001-000.jsonl.zst";

/// As JSON Lines.
fn first_shard(sandbox: &Sandbox, run: &str) -> String {
    String::from_utf8(zstd::decode_all(&sandbox.read(&format!("{run}/{SHARD}"))[..]).unwrap()).unwrap()
}

#[test]
#[cfg(feature = "libtorch")]
fn the_papers_alphazero_learns_resumes_and_plays_in_other_commands() {
    let sandbox = Sandbox::new();
    let alphazero = |run: &str, generations: u32| {
        let small = "--set selfplay.games=64 --set selfplay.sims=16 --set network.width=16 --set fit.batch=32 --set evaluate.games=2";
        sandbox.ok(&format!("train --preset alphazero --board 2x2 --run {run} --generations {generations} --seed 1 --threads 1 --device cpu {small}"));
    };
    alphazero("unbroken", 6);
    alphazero("resumed", 3);
    alphazero("resumed", 6);
    crate::training::assert_same(&sandbox, "unbroken", "resumed");

    let metrics = sandbox.rows("resumed/metrics.jsonl");
    assert!(number(&metrics[5]["value_loss"]) < number(&metrics[0]["value_loss"]) - 0.05, "{metrics:?}");
    assert!(number(&metrics[5]["policy_loss"]) < number(&metrics[0]["policy_loss"]), "{metrics:?}");

    // Every free line is a choice, and only the game's result is a value.
    let rows = crate::sandbox::json_rows(&first_shard(&sandbox, "resumed"));
    assert!(
        rows.len() == 32 * 11 && rows.iter().all(|row| row["search_value"].is_null() && row["exact"] != true)
    );

    for command in [
        "analyse 7x4 --player mcts:sims=20",
        "review 1x2:0,1,3,2",
        "bench forward --time 10ms --board 2x2",
        "arena net easy --games 2",
    ] {
        sandbox.ok(&format!("{command} --model resumed --device cpu"));
    }
    sandbox.ok(&format!(
        "fit resumed/{SHARD} --from resumed --out fitted.safetensors --set fit.optimiser=muon --device cpu"
    ));
    sandbox.ok("report resumed");
    assert!(String::from_utf8(sandbox.read("resumed/report.html")).unwrap().contains(" of 13</h3>"));

    // Without the program that has libtorch beside it.
    std::fs::copy(crate::sandbox::DOTZERO, sandbox.path("alone")).unwrap();
    for command in ["analyse 2x2 --model resumed", "train --preset alphazero --run new --device cpu"] {
        let ran = sandbox.run_program("sh", &format!("-c './alone {command}'"), "");
        assert!(ran.err.contains("`resnet` needs libtorch") && !sandbox.path("new").exists(), "{}", ran.err);
    }
}

#[test]
fn each_parameter_of_the_search_changes_the_games() {
    let sandbox = Sandbox::new();
    let shard = |setting: &str| {
        let run = format!("run-{}", sandbox.list(".").len());
        let sizes = "--set selfplay.games=4 --set selfplay.shards=1 --set network.width=8 --set evaluate.games=0 --set evaluate.positions=0";
        sandbox.ok(&format!(
            "train --pure --board 3x2 --run {run} --generations 1 --seed 1 --device cpu {sizes} {setting}"
        ));

        // The first row has the settings' checksum.
        first_shard(&sandbox, &run).split_once('\n').unwrap().1.to_owned()
    };

    let mut seen = HashSet::from([shard("")]);
    assert!(seen.contains(&shard("--set search.fpu=0.2")));

    for setting in [
        "search.temperature_until=0.2",
        "search.fpu=0",
        "search.fpu_base=draw",
        "search.margin_share=0",
        "search.halfway_lead=1",
        "search.value_weight=0",
        "search.target_weight=1",
        "search.sims_a_leaf=1",
        "search.gumbel=4",
        "search.gumbel=4 --set search.gumbel_noise=0",
        "search.gumbel=4 --set search.gumbel_visits=1",
        "search.gumbel=4 --set search.gumbel_scale=1",
        "selfplay.policy_target=visits",
        "selfplay.value_target=result",
        "selfplay.lambda=0.1",
    ] {
        assert!(seen.insert(shard(&format!("--set {setting}"))), "{setting}");
    }

    sandbox.refuses("train --set search.fpu=9", 2, "search.fpu must be from -2 to 2");
    sandbox.refuses("train --set fit.optimiser=sgd", 2, "only with Muon");
    sandbox.refuses("analyse 3x3 --player mcts:gumbel=4,time=1s", 2, "needs `sims`");
}

#[test]
fn the_tree_shows_the_terms_that_chose() {
    let sandbox = Sandbox::new();
    let tree = |player: &str| {
        sandbox
            .ok(&format!("analyse berlekamp-3 --seed 1 --player mcts:solve=0,sims=64,{player} --dot -"))
            .out
    };

    assert!(tree("value_weight=3").contains("e^(3 V)") && tree("value_weight=3").contains("W: "));
    assert!(tree("gumbel=4").contains("G: "));

    // The problem is won, though most of the lines that this must visit lose.
    let found = sandbox.json("analyse berlekamp-3 --seed 1 --player mcts:solve=0,sims=400,gumbel=16");
    assert!(number(&found[0]["value"]) > 0.5);
}

#[test]
fn reanalysis_labels_rows_again_and_keeps_all_else() {
    let sandbox = Sandbox::new();
    let rows = [
        r#"{"width":3,"height":3,"moves":[0,1,2,4,6,10,11,12,13,18,19],"policy":[[3,1]],"margin":1,"note":"mine"}"#,
        r#"{"width":1,"height":1,"moves":[0,1,2,3]}"#,
    ];
    sandbox.write("rows", rows.join("\n"));

    sandbox.ok("reanalyse rows --player mcts:solve=0 --out searched");
    let [row, over] = &sandbox.rows("searched")[..] else { panic!() };
    let best = row["policy"]
        .as_array()
        .unwrap()
        .iter()
        .max_by(|a, b| number(&a[1]).total_cmp(&number(&b[1])))
        .unwrap();
    assert!(
        best[0] == 7 && number(&row["search_value"]) > 0.5 && row["margin"] == 1 && row["note"] == "mine",
        "{row}"
    );
    assert!(over["policy"].is_null());

    sandbox.ok("reanalyse searched --out solved");
    let row = &sandbox.rows("solved")[0];
    assert!(
        row["margins"] == sandbox.json("solve berlekamp-3")[0]["margins"] && row["search_value"].is_null(),
        "{row}"
    );
    sandbox.refuses("reanalyse rows --out rows", 2, "is an input too");
}

#[test]
fn runs_share_their_validation_positions_and_their_seeds_make_one_curve() {
    let sandbox = Sandbox::new();
    for (run, seed, rate) in [("a", 1, 0.006), ("b", 2, 0.006), ("c", 1, 0.001)] {
        sandbox.ok(&format!(
            "{} --set fit.rate={rate}",
            train(run, 2).replace("--seed 5", &format!("--seed {seed}"))
        ));
    }
    assert!(sandbox.read("a/validation.jsonl.zst") == sandbox.read("b/validation.jsonl.zst"));

    let loss = |run: &str| number(&sandbox.rows(&format!("{run}/metrics.jsonl"))[1]["policy_loss"]);
    let [a, b, c] = ["a", "b", "c"].map(loss);
    let games = number(&sandbox.rows("a/metrics.jsonl")[1]["games"]);

    sandbox.ok("report a b c --plot policy-loss --against games --out loss.csv");
    let table = String::from_utf8(sandbox.read("loss.csv")).unwrap();
    let rows = Vec::from_iter(table.lines().map(|row| row.replace('"', "")));
    assert_eq!(
        rows[2],
        format!("fit.rate=0.006,{games:.4},{:.4},{:.4},{:.4}", (a + b) / 2.0, a.min(b), a.max(b))
    );
    assert_eq!(rows[4], format!("fit.rate=0.001,{games:.4},{c:.4},{c:.4},{c:.4}"));

    sandbox.ok("report a b c --plot accuracy --against rows --out accuracy.svg");
    let svg = String::from_utf8(sandbox.read("accuracy.svg")).unwrap();
    assert!(svg.contains("fit.rate=0.001") && svg.contains("rows fitted"));
    sandbox.refuses("report a b --plot value-loss", 1, "have not measured that");

    sandbox.ok(&format!("{} --from a --set fit.warm_up=0", train("warm", 2)));
    let curves = sandbox.ok("report a b warm --plot accuracy").out;
    assert!(curves.contains("a, b") && curves.contains("from a model"), "{curves}");
}

#[test]
fn fit_leaves_out_the_validation_positions_in_a_runs_shards() {
    let sandbox = Sandbox::new();
    sandbox.ok(&train("run", 1));
    sandbox.ok("selfplay --player solver --board 3x3 --games 3 --seed 1 --out others.jsonl");

    let rows = [sandbox.rows("others.jsonl"), sandbox.rows("run/validation.jsonl.zst")];
    let text = String::from_iter(rows.iter().flatten().map(|row| format!("{row}\n")));
    let rows_read = |path: &str| {
        sandbox.write(path, &text);
        let summary = &sandbox.json(&format!("fit {path} --out model.safetensors --epochs 1"))[0];
        (number(&summary["rows"]) + number(&summary["held_out_rows"])) as usize
    };

    assert_eq!(rows_read("rows.jsonl"), rows[0].len() + rows[1].len());
    assert_eq!(rows_read("run/datasets/rows.jsonl"), rows[0].len());
}

#[test]
fn puzzles_say_where_a_player_fails_and_how_two_differ() {
    let rows = Sandbox::new()
        .json("puzzles 3x3 --player solver --player easy --by lines,closeness,answer --paired --seed 1");
    let summary = rows.iter().rfind(|row| row["summary"] == true).unwrap();

    for by in ["lines", "closeness", "answer"] {
        let classes = Vec::from_iter(rows.iter().filter(|row| row["by"] == by && row["player"] == "easy"));
        assert!(classes.len() > 2);
        for field in ["solved", "total"] {
            assert_eq!(classes.iter().map(|row| number(&row[field])).sum::<f64>(), number(&summary[field]));
        }
    }

    // It takes every box.
    let declining = rows.iter().rfind(|row| row["class"] == "double-dealing").unwrap();
    assert!(declining["solved"] == 0 && number(&declining["total"]) > 0.0);

    let paired = rows.last().unwrap();
    assert!(
        paired["only_b"] == 0
            && number(&paired["only_a"]) == number(&summary["total"]) - number(&summary["solved"])
    );
}
