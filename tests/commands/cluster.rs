use std::io::{BufRead, BufReader};

use serde_json::Value;

use crate::sandbox::{Ran, Sandbox};
use crate::training::{assert_same, train};

#[test]
fn shards_that_are_played_elsewhere_give_the_same_run_and_either_kind_resumes_the_other() {
    let sandbox = Sandbox::new();
    sandbox.ok(&train("local", 3));
    sandbox.ok(&train("mixed", 1));
    let mut trainer = sandbox.spawn(&format!("{} --external", train("mixed", 2)));
    let rows = BufReader::new(trainer.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut jobs = 0;
    for row in rows.filter(|row| row.starts_with('{')) {
        let job: Value = serde_json::from_str(&row).unwrap();
        let [model, out] = ["model", "out"].map(|field| job[field].as_str().unwrap());
        jobs += 1;
        if jobs == 1 {
            sandbox.refuses(&format!("shard '{row}' --model local --out {out}"), 1, "not the job's model");
            sandbox.write(out, "cut off");
        } else {
            sandbox.ok(&format!("shard '{row}' --model {model} --out {out} --device cpu"));
        }
    }
    Ran::from(trainer.wait_with_output().unwrap()).ok();
    assert_eq!(jobs, 3 + 1, "the damaged shard is asked for again");
    sandbox.ok(&train("mixed", 3));
    assert_same(&sandbox, "local", "mixed");
    sandbox.refuses("shard local/metrics.jsonl --model local --out x", 1, "this is no job");
}

#[cfg(target_os = "linux")]
mod needs_ray {
    use serde_json::json;

    use super::*;
    use crate::sandbox::{DOTZERO, ROOT, json_rows, python};

    /// Ray would swap 127.0.0.1 for the machine's own address, so it gets a network with nothing else.
    /// Its processes all end with the namespace.
    const ISOLATED: &str = "--map-root-user --net --pid --fork --kill-child --mount-proc";

    #[test]
    #[ignore = "needs Ray and user namespaces"]
    fn a_ray_cluster_that_loses_a_worker_gives_the_same_run() {
        let python = python();
        let sandbox = Sandbox::new();
        sandbox.ok(&train("local", 3));
        let arguments = train("on-ray", 3).replacen("train", "", 1);
        let script = format!("{ISOLATED} '{ROOT}/tests/lose-a-worker' '{python}' '{DOTZERO}' {arguments}");
        assert!(sandbox.run_program("unshare", &script, "").ok().out.contains("berlekamp-13"));
        let shards = String::from_utf8(sandbox.read("shards")).unwrap();
        assert_eq!((shards.matches("lost").count(), shards.lines().count()), (1, 3 * 3 + 1), "{shards}");
        assert_same(&sandbox, "local", "on-ray");
    }

    #[test]
    #[ignore = "needs Ray and user namespaces"]
    fn a_ray_cluster_that_loses_a_worker_solves_every_line() {
        let python = python();
        let sandbox = Sandbox::new();
        let script =
            format!("{ISOLATED} '{ROOT}/tests/lose-a-worker' '{python}' '{DOTZERO}' solve 3x3:0 --json");

        let on_ray = sandbox.run_program("unshare", &script, "").ok().out;
        assert_eq!(on_ray, sandbox.ok("solve 3x3:0 --json").out);
        assert_eq!(String::from_utf8(sandbox.read("shards")).unwrap().matches("lost").count(), 1);
    }

    #[test]
    #[ignore = "needs Ray and user namespaces"]
    fn a_ray_cluster_that_loses_a_worker_sweeps_4x4() {
        let python = python();
        let sandbox = Sandbox::new();
        let solve = "solve 4x4 --json --tables tables --threads 1";
        let script = format!("{ISOLATED} '{ROOT}/tests/lose-a-worker' '{python}' '{DOTZERO}' {solve}");

        let on_ray = sandbox.run_program("unshare", &script, "").ok().out;
        assert_eq!(json_rows(&on_ray)[0]["margins"], json!(vec![0; 40]));
        assert_eq!(String::from_utf8(sandbox.read("shards")).unwrap().matches("lost").count(), 1);
        sandbox.ok("solve 4x4 --tables tables --check 100");
    }

    #[test]
    #[ignore = "needs Ray and user namespaces"]
    fn the_ray_driver_names_a_bad_token_or_version_and_no_signal_leaves_its_children_running() {
        let python = python();
        let arguments = train("on-ray", 3).replacen("train", "", 1);
        let script = format!("{ISOLATED} '{ROOT}/tests/stop-the-driver' '{python}' '{DOTZERO}' {arguments}");
        Sandbox::new().run_program("unshare", &script, "").ok();
    }
}
