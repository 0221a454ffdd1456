//! Files in every released format. They are never made again: each later version must open them as they are.

use std::collections::BTreeSet;

use crate::sandbox::{ROOT, Sandbox, number};

pub fn with_fixtures(folder: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run_program("cp", &format!("-R '{ROOT}/tests/fixtures/{folder}/.' ."), "").ok();
    sandbox
}

#[test]
fn an_old_model_still_gives_its_priors_and_values() {
    let sandbox = with_fixtures("version-1");
    for (at, expected) in sandbox.rows("analyses.jsonl").iter().enumerate() {
        let command =
            format!("analyse rows.jsonl.zst --row {} --model run --player net --device cpu", at + 1);
        let found = sandbox.json(&command).remove(0);
        // Wide enough for bf16.
        assert!((number(&found["value"]) - number(&expected["value"])).abs() < 0.05, "{found}");
        for line in expected["lines"].as_array().unwrap() {
            let same = found["lines"].as_array().unwrap().iter().find(|found| found["line"] == line["line"]);
            assert!((number(&same.unwrap()["prior"]) - number(&line["prior"])).abs() < 0.03, "{found}");
        }
    }
}

#[test]
fn an_old_run_resumes_whole_and_old_rows_and_settings_are_read() {
    let sandbox = with_fixtures("version-1");
    let before = sandbox.rows("run/metrics.jsonl");
    let remarks = sandbox.ok("train --run run --generations 3 --device cpu").err;
    assert!(remarks.contains("Resuming after generation 2") && !remarks.contains("damaged"), "{remarks}");
    let after = sandbox.rows("run/metrics.jsonl");
    assert!(after.len() == 3 && after[..2] == before);
    assert_eq!(sandbox.json("solve rows.jsonl.zst"), sandbox.rows("rows.jsonl.zst"));
    let fitted = sandbox
        .json("fit rows.jsonl.zst --from run/models/000002.safetensors --config run/config.toml --out m");
    assert_eq!(fitted[0]["skipped"], 0);
}

#[test]
fn an_old_job_is_played_and_its_shard_is_taken() {
    let sandbox = with_fixtures("version-1");
    sandbox.ok("shard job.json --model run --out again.jsonl.zst --device cpu");
    let games =
        |name| sandbox.rows(name).iter().map(|row| number(&row["game"]) as u64).collect::<BTreeSet<_>>();
    assert_eq!(games("again.jsonl.zst"), games("job-shard.jsonl.zst"));

    sandbox.write("run/datasets/000003-000.jsonl.zst", sandbox.read("again.jsonl.zst"));
    assert!(!sandbox.ok("train --run run --generations 3 --device cpu").err.contains("set aside"));
}

#[test]
fn an_old_config_that_was_cut_short_is_refused_with_advice() {
    let sandbox = with_fixtures("version-1");
    let config = String::from_utf8(sandbox.read("run/config.toml")).unwrap();
    sandbox.write("run/config.toml", config.split("[evaluate]").next().unwrap());
    sandbox.refuses(
        "train --run run",
        1,
        "lacks `evaluate.games` and 1 other setting; mend the file, or start a new run",
    );
}

#[test]
fn a_run_with_features_version_3_resumes_with_its_settings_and_its_shards() {
    let sandbox = with_fixtures("features-3");
    let kept = || {
        ["config.toml", "changes.jsonl", "datasets/000002-001.jsonl.zst"]
            .map(|name| sandbox.read(&format!("run/{name}")))
    };
    let (files, metrics) = (kept(), sandbox.rows("run/metrics.jsonl"));

    let remarks = sandbox.ok("train --run run --generations 3 --device cpu").err;
    assert!(remarks.contains("Resuming after generation 2") && !remarks.contains("damaged"), "{remarks}");

    let after = sandbox.rows("run/metrics.jsonl");
    assert!(kept() == files && after[..2] == metrics);
    assert!(number(&after[2]["window_rows"]) > number(&after[2]["new_rows"]));
}
