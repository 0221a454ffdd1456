use std::io::Read;

use serde_json::{Value, json};

use crate::sandbox::{DOTZERO, Ran, Sandbox, json_rows, number};

#[test]
fn every_command_has_help_with_examples() {
    let sandbox = Sandbox::new();
    let help = sandbox.ok("--help").out;
    let commands = help
        .lines()
        .skip_while(|row| *row != "Commands:")
        .skip(1)
        .map_while(|row| row.split_whitespace().next());
    let commands: Vec<&str> = commands.take_while(|&command| command != "help").collect();
    assert!(commands.len() >= 15, "{commands:?}");
    for command in commands {
        assert!(sandbox.ok(&format!("{command} --help")).out.contains(&format!("dotzero {command}")));
    }
}

#[test]
fn slips_get_a_clear_error_and_leave_nothing_behind() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.txt", "these are not weights");
    for (arguments, status, expected) in [
        ("show 3x3:0,1,1", 1, "move 3: line 1 is already drawn; the nearest free line is 2"),
        ("show 3x3:24", 1, "lines are 0 to 23"),
        ("show berlekamp-14", 1, "berlekamp-1 to berlekamp-13"),
        ("show berlekmp-3", 1, "did you mean"),
        ("show missing.dbl", 1, "no such file"),
        ("show 3x3:0 --move 2", 1, "no move 2"),
        ("show berlekamp --row 14", 1, "13 positions"),
        ("show berlekamp", 1, "--row"),
        ("train --board 25x5", 2, "the nearest is 20x5"),
        ("train --set selfplay.simz=3", 2, "did you mean `selfplay.sims`"),
        ("train --time 10", 2, "90s"),
        ("train --device gpu", 2, "cuda"),
        ("train --from nowhere", 1, "no model at nowhere"),
        ("train --run .", 1, "not a run"),
        ("trian", 2, "train"),
        ("puzzles --player mcts:cpuc=1", 2, "did you mean `cpuct`"),
        ("puzzles --model notes.txt", 1, "notes.txt: it is not a safetensors file"),
        ("analyse 2x2 --player hard", 2, "no search"),
        ("analyse 1x1:0,1,2,3 --player rollout --dot tree.dot", 1, "game is over"),
        ("selfplay --player hard --games 1 --out x --moves-left 70..80", 2, "1..60"),
        ("fit notes.txt --out notes.txt", 2, "is an input too"),
        ("fit notes.txt --out model", 1, "notes.txt, row 1"),
    ] {
        sandbox.refuses(arguments, status, expected);
    }
    assert_eq!(sandbox.list(""), ["notes.txt"]);
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.spawn("solve 5x5-late --json");
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    assert_eq!(Ran::from(child.wait_with_output().unwrap()).ok().err, "");
}

#[test]
fn doctor_finds_libtorch_and_loads_its_cuda_library_if_it_has_one() {
    let facts = Sandbox::new().json("doctor");
    let fact = |name: &str| facts.iter().find(|row| row["name"] == name).unwrap()["value"].as_str().unwrap();
    assert_eq!(fact("libtorch"), "2.11.0");
    assert!(Sandbox::new().ok("--version").out.ends_with("(libtorch 2.11.0)\n"));
    assert_eq!(
        fact("cuda library") == "loaded",
        std::path::Path::new(fact("folder")).join("libtorch_cuda.so").exists()
    );
    assert!(fact("network").starts_with("runs on c"));
    let why = if fact("gpus") == "0" { "CUDA is not available" } else { "there is no cuda:200" };
    Sandbox::new().refuses("train --device cuda:200", 1, why);
}

#[test]
fn analyse_ranks_the_candidates_and_can_prove_them() {
    let sandbox = Sandbox::new();
    sandbox.ok("train --run untrained --generations 0 --set network.width=8 --seed 1");
    let analyse = |player: &str| {
        sandbox.json(&format!("analyse berlekamp-3 --model untrained --player {player}")).remove(0)
    };
    let (plain, proven) = (analyse("mcts:solve=0"), analyse("mcts"));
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
fn solve_gives_exact_rows_and_passes_unknown_fields_on() {
    let sandbox = Sandbox::new();
    let row = r#"{"width":2,"height":1,"moves":[0,1,2,5,6],"margin":0,"from":{"club":1}}"#;
    let solved = json_rows(&sandbox.run_program(DOTZERO, "solve - --json", row).ok().out);
    let expected = json!({
        "width": 2, "height": 1, "moves": [0, 1, 2, 5, 6], "from": {"club": 1}, "score": [0, 0],
        "margin": 2, "exact": true, "margins": [null, null, null, 2, -2, null, null],
    });
    assert_eq!(solved, [expected]);
    assert!(sandbox.ok("solve 2x1:0,1,2,5,6").out.contains("|    +2    -2"));
    let value = sandbox.json("solve 3x3 --value-only --memory 1MB").remove(0);
    assert_eq!((&value["margin"], &value["margins"]), (&json!(-3), &Value::Null));
}

#[test]
fn solve_gives_bounds_and_never_a_guess() {
    let sandbox = Sandbox::new();
    for (arguments, why, bounds) in
        [("6x6", "84 lines are free", 36), ("5x5 --time 50ms --memory 8MB", "out of time", 25)]
    {
        let ran = sandbox.ok(&format!("solve {arguments} --json"));
        let row = json_rows(&ran.out).remove(0);
        assert_eq!(
            [&row["bounds"], &row["exact"], &row["margin"]],
            [&json!([-bounds, bounds]), &json!(false), &Value::Null]
        );
        assert!(ran.err.contains(why), "{}", ran.err);
    }
}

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
    let (short, long) = (fit("--epochs 1 --out a"), fit("--epochs 15 --from a --out b"));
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

#[test]
fn stats_summarises_columns_and_names_a_bad_row() {
    let sandbox = Sandbox::new();
    let rows = [2, 4, 4, 4, 5, 5, 7, 9]
        .map(|x| format!("{{\"x\": {x}, \"odd\": NaN, \"note\": \"NaN\\\" NaN\"}}\n"))
        .concat();
    sandbox.write("rows.jsonl", &rows);
    let found = sandbox.json("stats rows.jsonl");
    assert_eq!(
        ["count", "min", "max", "range", "mean", "variance"].map(|name| number(&found[0][name])),
        [8.0, 2.0, 9.0, 7.0, 5.0, 32.0 / 7.0]
    );
    assert_eq!(found[0]["histogram"][2], json!([4.0, 3]));
    assert_eq!((&found[1]["mean"], &found[1]["not_finite"], found.len()), (&Value::Null, &json!(8), 2));
    sandbox.refuses("stats rows.jsonl --column od", 1, "did you mean `odd`");
    sandbox.write("rows.jsonl", rows + "\n{\"x\": oops}\n");
    sandbox.refuses("stats rows.jsonl", 1, "rows.jsonl, row 10");
    sandbox.write("empty.jsonl", "");
    assert_eq!(sandbox.ok("stats empty.jsonl").out, "0 rows.\n");
}

#[test]
fn stats_says_what_a_dataset_holds() {
    let sandbox = Sandbox::new();
    let row = |width, moves: &[u8]| {
        format!("{}\n", json!({"width": width, "height": 1, "moves": moves, "policy": [[2, 0.5], [3, 0.5]]}))
    };
    sandbox.write("rows.jsonl", [row(1, &[0, 1]), row(1, &[1, 0]), row(1, &[0]), row(2, &[0])].concat());
    assert!(
        sandbox
            .ok("stats rows.jsonl")
            .out
            .starts_with("4 rows. Boards: 1x1 (3), 2x1 (1). Repeated positions: 25.0 %.")
    );
    let means = sandbox.json("stats rows.jsonl --column lines_left --column policy_entropy");
    assert_eq!([number(&means[0]["mean"]), number(&means[1]["mean"])], [3.25, 2f64.ln()]);
}

#[test]
fn sample_draws_from_the_distribution_that_it_is_given() {
    let sandbox = Sandbox::new();
    let left = sandbox
        .json("sample moves-left --mean 12 --deviation 3 --bins 24 --count 1000000 --seed 1")
        .remove(0);
    assert_eq!(
        [number(&left["min"]), number(&left["max"]), number(&left["histogram"][11][0])],
        [1.0, 23.0, 12.0]
    );
    assert!((number(&left["histogram"][11][1]) - 130_580.0).abs() < 1500.0);
    let noise = sandbox.json("sample dirichlet --lines 20 --alpha 0.03 --seed 1");
    assert!(
        (number(&noise[0]["variance"]) - 0.0475 / 1.6).abs() < 0.002 && number(&noise[2]["range"]) < 1e-12
    );
    sandbox.refuses("sample moves-left --mean 500", 2, "two deviations");
}

#[test]
fn bench_names_every_figure() {
    let rows =
        Sandbox::new().json("bench --board 3x2 --time 40ms --set network.width=8 --set selfplay.parallel=2");
    let names: Vec<&Value> = rows.iter().map(|row| &row["name"]).collect();
    assert_eq!(names, ["playouts", "search", "rollout", "features", "forward", "selfplay", "fit", "solver"]);
    assert!(
        rows.iter().all(|row| number(&row["value"]) >= 0.0 && row["unit"].as_str().unwrap().ends_with("/s"))
    );
}

#[test]
fn bash_completes_commands_and_flags() {
    let sandbox = Sandbox::new();
    let ask =
        "COMP_WORDS=(dotzero train --gener); COMP_CWORD=2; _dotzero dotzero --gener train; echo $COMPREPLY";
    let script = sandbox.ok("completions bash").out + ask;
    assert_eq!(sandbox.run_program("bash", "", &script).ok().out, "--generations\n");
}
