//! Runs the Python examples in docs/formats.md on real files, with the real libraries, and has TensorBoard read a run.

use serde_json::{Value, json};

use crate::sandbox::{DOTZERO, ROOT, Sandbox, TINY, json_rows, number, python};

const FORMATS: &str = include_str!("../../docs/formats.md");

/// Runs the example that imports `package`, and then `checks`.
fn run_example(sandbox: &Sandbox, package: &str, checks: &str) {
    let mut examples = FORMATS.split("```python\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let example = examples.find(|example| example.contains(package)).unwrap();

    sandbox.run_program(&python(), "-", &format!("{example}\n{checks}")).ok();
}

mod needs_python {
    use super::*;

    #[test]
    #[ignore = "needs Python with NumPy, pandas, safetensors and zstandard"]
    fn numpy_loads_an_export_with_the_values_of_its_rows() {
        let sandbox = Sandbox::new();
        sandbox.ok("selfplay --player solver --board 3x2 --games 5 --out exact.jsonl --seed 1");
        sandbox.ok("selfplay --player hard --board 2x2 --games 5 --out other.jsonl");
        sandbox.ok("export other.jsonl exact.jsonl --board 3x2 --out exact.npz");
        let checks = "import json
rows = [json.loads(text) for text in open('exact.jsonl')]
assert drawn.shape == policy.shape == (len(rows), 17) and data['exact'].all()
for at, row in enumerate(rows):
    assert list(np.flatnonzero(drawn[at])) == sorted(row['moves'])
    assert all(abs(policy[at, line] - weight) < 1e-6 for line, weight in row['policy'])
    assert (data['margin'][at], data['lead'][at]) == (row['margin'], row['score'][0] - row['score'][1])";
        run_example(&sandbox, "import numpy", checks);
    }

    #[test]
    #[ignore = "needs Python with NumPy, pandas, safetensors and zstandard"]
    fn pandas_loads_a_shard_and_safetensors_a_model() {
        let sandbox = Sandbox::new();
        sandbox.ok(&format!("train --run runs/first --generations 1 --seed 1 {TINY}"));
        let count = sandbox.rows("runs/first/datasets/000001-000.jsonl.zst").len();
        run_example(
            &sandbox,
            "import pandas",
            &format!("assert len(rows) == {count}\nrows.to_json('back.json', orient='records')"),
        );
        assert_eq!(sandbox.json("stats back.json --column lines_left")[0]["count"], count);

        run_example(
            &sandbox,
            "from safetensors",
            "assert header['network']['width'] == 8 and weights['node.up'].shape == (1, 3, 8, 16)",
        );
    }

    #[test]
    #[ignore = "needs Python with TensorBoard"]
    fn a_running_tensorboard_serves_each_generation_of_a_resumed_run_once() {
        let sandbox = Sandbox::new();
        let train = format!("'{DOTZERO}' train --json --run runs/first");
        let commands = [
            format!("{train} --generations 2 --seed 1 {TINY}"),
            format!("{train} --generations 3"),
            // The third generation is played again, and comes out otherwise.
            format!("rm runs/first/*/000003* && {train} --generations 4 --set selfplay.games=9"),
        ];

        let commands = shlex::try_join(commands.iter().map(String::as_str)).unwrap();
        let script = format!("'{ROOT}/tests/tensorboard_scalars.py' runs first/tensorboard {commands}");
        let served = json_rows(&sandbox.run_program(&python(), &script, "").ok().out).remove(0);

        let metrics = sandbox.rows("runs/first/metrics.jsonl");
        for (tag, field) in
            [("strength/rating", "rating"), ("loss/policy", "policy_loss"), ("totals/rows", "rows")]
        {
            let point = |row: &Value| json!([row["generation"], f64::from(number(&row[field]) as f32)]);
            assert_eq!(served[tag], Value::from_iter(metrics.iter().map(point)), "{tag}");
        }
    }
}
