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
