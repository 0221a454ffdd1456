//! Run folders with files that are damaged, wrong or out of reach.

use std::fs;
use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::sandbox::{DOTZERO, Ran, Sandbox};
use crate::training::{assert_same, train};

const RESUME: &str = "train --run run --generations 5 --threads 2 --device cpu";

/// With `unbroken` after five generations, and `run` after four.
fn with_runs() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok(&train("unbroken", 5));
    sandbox.ok(&train("run", 4));
    sandbox
}

fn text(sandbox: &Sandbox, name: &str) -> String {
    String::from_utf8(sandbox.read(name)).unwrap()
}

#[test]
fn a_damaged_state_log_of_changes_and_config_are_made_again() {
    let sandbox = with_runs();
    let config = text(&sandbox, "run/config.toml");
    for length in [0, config.find("[fit]").unwrap(), config.find("window = 200").unwrap() + 11] {
        sandbox.write("run/config.toml", &config[..length]);
        assert!(sandbox.ok("train --run run").err.contains("cut short"));
        assert_eq!(text(&sandbox, "run/config.toml"), config);
    }
    sandbox.write("run/config.toml", config.replace("batch = 64\n", ""));
    sandbox.refuses("train --run run", 1, "lacks `fit.batch`; mend the file, or delete it");
    fs::remove_file(sandbox.path("run/config.toml")).unwrap();
    sandbox.ok("train --run run");

    let change = json!({"generation": 1, "setting": "keep", "from": 1, "to": 0});
    sandbox.write("run/changes.jsonl", format!("{change}\n{{\"generation\": 2, \"sett"));
    sandbox.write("run/run.json", "{\"dotzero_run_ver");
    let remarks = sandbox.ok(RESUME).err;
    assert!(
        remarks.contains("run.json was missing or damaged") && remarks.contains("changes.jsonl, row 2"),
        "{remarks}"
    );
    assert_eq!(sandbox.rows("run/changes.jsonl"), [change]);
    assert_same(&sandbox, "unbroken", "run");
}

#[test]
fn lost_metrics_are_counted_again_and_the_run_goes_on_unchanged() {
    let damages: [fn(&str) -> String; 3] = [
        |_| String::new(),
        |rows| rows[..rows.len() / 3].into(),
        |rows| rows.replacen("\"generation\":2,", "\0\0\0", 1),
    ];
    for damage in damages {
        let sandbox = with_runs();
        sandbox.write("run/metrics.jsonl", damage(&text(&sandbox, "run/metrics.jsonl")));
        assert!(sandbox.ok(RESUME).err.contains("metrics.jsonl has lost"));

        let counts = |run: &str| {
            let fields = ["generation", "games", "rows", "sims", "evaluations", "shards", "new_rows"];
            let rows = sandbox.rows(&format!("{run}/metrics.jsonl"));
            rows.iter().map(|row| fields.map(|field| row[field].clone())).collect::<Vec<_>>()
        };
        assert_eq!(counts("run"), counts("unbroken"));
        assert!(sandbox.rows("run/metrics.jsonl")[1]["policy_loss"].is_null());
        assert!(
            sandbox.read("run/models/000005.safetensors")
                == sandbox.read("unbroken/models/000005.safetensors")
        );
        sandbox.ok("report run");
    }
}

#[test]
fn a_finished_run_keeps_its_last_model_when_that_row_of_metrics_is_lost() {
    let sandbox = with_runs();
    let rows = text(&sandbox, "run/metrics.jsonl");
    sandbox.write("run/metrics.jsonl", &rows[..rows.len() - 20]);
    sandbox.ok("train --run run --time 1ms");

    assert_eq!(sandbox.rows("run/metrics.jsonl").len(), 4);
    assert!(
        sandbox.read("run/models/000004.safetensors") == sandbox.read("unbroken/models/000004.safetensors")
    );
}

#[test]
fn a_shard_that_is_not_its_jobs_is_asked_for_again() {
    let sandbox = with_runs();
    sandbox.ok(&train("other", 5).replace("--seed 5", "--seed 6"));
    let right = "unbroken/datasets/000005-000.jsonl.zst";
    let as_text = |rows: &[Value]| rows.iter().map(|row| format!("{row}\n")).collect::<String>().into_bytes();
    let mut unmarked = sandbox.rows("unbroken/datasets/000005-001.jsonl.zst");
    unmarked[0].as_object_mut().unwrap().remove("shard_job").unwrap();

    let mut trainer = sandbox.spawn(&format!("{RESUME} --external"));
    let mut jobs = BufReader::new(trainer.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut job: Value = serde_json::from_str(&jobs.nth(2).unwrap()).unwrap();
    job["shard"] = 0.into();
    job["model_checksum"] =
        sandbox.rows("unbroken/datasets/000004-000.jsonl.zst")[0]["shard_job"]["model_checksum"].clone();
    sandbox.ok(&format!("shard '{job}' --model run/models/000003.safetensors --out stale.zst --device cpu"));

    let wrong = [
        (zstd::encode_all(&b""[..], 0).unwrap(), "has no rows, though its job yields some"),
        (sandbox.read("unbroken/datasets/000005-001.jsonl.zst"), "is a copy of shard 1 of generation 5"),
        (sandbox.read("stale.zst"), "played by another model"),
        (sandbox.read("other/datasets/000005-000.jsonl.zst"), "is from another run"),
        (as_text(&sandbox.rows(right)[..3]), "has 3 rows, and was written with"),
        (as_text(&unmarked), "does not say which job made it"),
    ];
    let deliver = |number: usize, bytes: &[u8]| {
        sandbox.write("draft", bytes);
        fs::rename(sandbox.path("draft"), sandbox.path(format!("run/datasets/000005-00{number}.jsonl.zst")))
            .unwrap();
    };
    for number in [1, 2] {
        deliver(number, &sandbox.read(&format!("unbroken/datasets/000005-00{number}.jsonl.zst")));
    }
    for (bytes, cause) in &wrong {
        deliver(0, bytes);
        assert!(jobs.next().unwrap().contains("\"shard\":0"), "{cause}");
    }
    deliver(0, &sandbox.read(right));
    jobs.for_each(drop);
    let remarks = Ran::from(trainer.wait_with_output().unwrap()).ok().err;
    assert_eq!(wrong.iter().find(|(_, cause)| !remarks.contains(cause)), None, "{remarks}");
    assert_same(&sandbox, "unbroken", "run");
}

#[test]
fn a_shard_without_rows_is_taken_where_its_job_yields_none() {
    let sandbox = Sandbox::new();
    sandbox.ok(&train("run", 0).replace("4x2,2x2", "1x1"));
    fs::create_dir(sandbox.path("run/datasets")).unwrap();
    for number in 0..3 {
        sandbox.write(
            &format!("run/datasets/000001-00{number}.jsonl.zst"),
            zstd::encode_all(&b""[..], 0).unwrap(),
        );
    }
    assert!(!sandbox.ok("train --run run --generations 1 --external").err.contains("set aside"));
}

#[cfg(target_os = "linux")]
mod needs_namespaces {
    use super::*;

    #[test]
    #[ignore = "needs user namespaces"]
    fn a_file_that_cannot_be_read_just_now_stops_the_run_and_stays_where_it_is() {
        use std::os::unix::fs::PermissionsExt;

        let sandbox = with_runs();
        for name in [
            "checkpoints/000004.safetensors",
            "checkpoints",
            "datasets/000004-001.jsonl.zst",
            "datasets",
            "models/000002.safetensors",
            "validation.jsonl.zst",
            "run.json",
            "config.toml",
            "metrics.jsonl",
        ] {
            let path = sandbox.path(format!("run/{name}"));
            let permissions = path.metadata().unwrap().permissions();
            fs::set_permissions(&path, PermissionsExt::from_mode(0o000)).unwrap();
            // Permissions bind even root in a namespace of its own.
            let ran = sandbox.run_program("unshare", &format!("--user '{DOTZERO}' {RESUME}"), "");
            assert!(ran.status == Some(1) && ran.err.contains("Permission denied"), "{name}: {}", ran.err);
            assert!(!sandbox.path("run/damaged").exists(), "{name}: {}", ran.err);
            fs::set_permissions(&path, permissions).unwrap();
        }
        sandbox.ok(RESUME);
        assert_same(&sandbox, "unbroken", "run");
    }
}
