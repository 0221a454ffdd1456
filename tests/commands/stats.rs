//! `stats` and `sample`.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, number};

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
