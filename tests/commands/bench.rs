use serde_json::Value;

use crate::sandbox::{Sandbox, number};

#[test]
fn bench_measures_every_figure() {
    let rows =
        Sandbox::new().json("bench --board 3x2 --time 40ms --set network.width=8 --set selfplay.parallel=2");

    let names: Vec<&Value> = rows.iter().map(|row| &row["name"]).collect();
    assert_eq!(names, ["playouts", "search", "rollout", "features", "forward", "selfplay", "fit", "solver"]);

    let extra = Sandbox::new()
        .json("bench single nodes products peak shared --board 3x2 --time 40ms --set network.width=8");
    assert_eq!(extra.len(), 5);

    // However slow the machine is, each has done some work.
    for row in rows.iter().chain(&extra) {
        assert!(number(&row["value"]) > 0.0 && row["unit"].as_str().unwrap().ends_with("/s"), "{row}");
    }
}

#[test]
fn a_mock_gpu_gets_batches_of_leaves() {
    let rows = Sandbox::new()
        .json("bench host pipeline batches --board 4x4 --time 150ms --set selfplay.parallel=30");
    let [host, pipeline, batches] = [0, 1, 2].map(|index| number(&rows[index]["value"]));
    assert!(host > 0.0 && pipeline > 0.0 && batches >= 1.0, "{rows:?}");
}
