//! The GPU's path with the CPU as its device, self-play that runs ahead, and what is said when no GPU can be used.

use std::io::{BufRead, BufReader};

use serde_json::Value;

use crate::sandbox::{Ran, Sandbox, number};
use crate::training::{assert_same, train};

#[test]
fn the_preset_trains_and_resumes_with_the_cpu_as_its_device() {
    let sandbox = Sandbox::new();
    let on_device =
        |generations| train("run", generations).replace("--device cpu", "--device cpu-as-gpu --preset gpu");

    let remarks = sandbox.ok(&on_device(4)).err;
    assert!(remarks.contains("device cpu-as-gpu (f32)") && !remarks.contains("WARNING"), "{remarks}");
    assert!(sandbox.ok(&on_device(5)).err.contains("Resuming after generation 4"));
    assert!(sandbox.ok(&train("run", 6)).err.contains("Resuming after generation 5"));

    let on_a_cpu = sandbox.ok("train --from run/models/000005.safetensors --device cpu --print-config").out;
    assert!(on_a_cpu.contains("lag = 0") && on_a_cpu.contains("solve_leaves = true"), "{on_a_cpu}");

    let metrics = sandbox.rows("run/metrics.jsonl");
    assert!(remarks.contains("card  cores  waited") && metrics[5]["card_busy"].is_null(), "{remarks}");
    assert!(
        ["card_busy", "cores_busy"].iter().all(|share| (0.001..=1.0).contains(&number(&metrics[4][share])))
    );
    assert!(number(&metrics[4]["evaluations"]) > 100.0);
    assert!(number(&metrics[4]["margin_loss"]) < number(&metrics[0]["margin_loss"]));
}

#[test]
fn a_device_solves_the_puzzles_and_plays_the_games_that_the_cpu_does() {
    let sandbox = Sandbox::new();
    sandbox.ok("puzzles --player mcts:sims=30,solve=0 --device cpu-as-gpu --require 13");

    let play = |device| {
        let games = "--board 3x3 --games 40 --seed 1 --threads 2";
        sandbox.ok(&format!("arena net:precision=f32 medium {games} --device {device} --out {device}"));
        Vec::from_iter(sandbox.rows(device).iter().map(|game| game["first_lead"].clone()))
    };
    assert_eq!(play("cpu-as-gpu"), play("cpu"));
}

#[test]
fn with_a_lag_an_older_model_plays_and_a_resumed_run_equals_an_unbroken_one() {
    let sandbox = Sandbox::new();
    let lagging = |run, generations| format!("{} --set lag=2 --set keep=1", train(run, generations));

    sandbox.ok(&format!("{} --set lag=2", train("all", 6)));
    let stage = |generation| {
        let rows = sandbox.rows(&format!("all/datasets/00000{generation}-000.jsonl.zst"));
        number(&rows[0]["shard_job"]["model_stage"])
    };
    assert_eq!([1, 2, 3, 4, 5, 6].map(stage), [0.0, 0.0, 0.0, 1.0, 2.0, 3.0]);

    sandbox.ok(&lagging("unbroken", 12));
    for generations in [1, 9, 12] {
        sandbox.ok(&lagging("resumed", generations));
    }
    assert_same(&sandbox, "unbroken", "resumed");

    std::fs::remove_file(sandbox.path("all/models/000004.safetensors")).unwrap();
    assert!(sandbox.ok(&train("all", 7)).err.contains("The newest model plays generation 7"));
}

#[test]
fn with_a_lag_other_machines_get_the_next_generations_jobs_at_once() {
    let sandbox = Sandbox::new();
    let lagging = |run| format!("{} --set lag=1", train(run, 3));
    sandbox.ok(&lagging("local"));

    let mut trainer = sandbox.spawn(&format!("{} --external", lagging("elsewhere")));
    let rows = BufReader::new(trainer.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut jobs = rows.filter(|row| row.starts_with('{'));
    let two_generations = Vec::from_iter(jobs.by_ref().take(2 * 3));

    for row in two_generations.into_iter().rev().chain(jobs) {
        let job: Value = serde_json::from_str(&row).unwrap();
        let [model, out] = ["model", "out"].map(|field| job[field].as_str().unwrap());
        sandbox.ok(&format!("shard '{row}' --model {model} --out {out} --device cpu"));
    }
    Ran::from(trainer.wait_with_output().unwrap()).ok();
    assert_same(&sandbox, "local", "elsewhere");
}

#[cfg(target_os = "linux")]
#[test]
fn an_old_driver_is_named_by_doctor_and_in_a_warning() {
    use crate::sandbox::DOTZERO;

    const OLD_DRIVER: &str = r#"extern "C" {
        int cuDriverGetVersion(int* version) { *version = 12040; return 0; }
        int cuInit() { return 0; }
        int cuDeviceGet() { return 1; }
        int cuDeviceGetAttribute() { return 1; }
        int cuDevicePrimaryCtxSetFlags() { return 1; }
    }"#;

    let sandbox = Sandbox::new();
    sandbox.write("driver.cpp", OLD_DRIVER);
    sandbox.run_program("c++", "-shared -fPIC driver.cpp -o libcuda.so.1", "").ok();

    let folder = sandbox.path("");
    let run = |arguments: &str| {
        let variables = format!("CUDA_VISIBLE_DEVICES=0 'LD_LIBRARY_PATH={}'", folder.display());
        sandbox.run_program("env", &format!("{variables} '{DOTZERO}' {arguments}"), "").ok()
    };

    let facts = run("doctor --json").out;
    let cause = if facts.contains("not loaded") { "for CPUs only" } else { "driver is too old" };
    assert!(facts.contains("runs CUDA 12.4") && facts.contains(cause), "{facts}");

    let remarks = run(&train("auto", 0).replace("--device cpu", "")).err;
    assert!(remarks.contains("WARNING") && remarks.contains(cause), "{remarks}");
    assert!(!run(&train("chosen", 0)).err.contains("WARNING"));
}

#[test]
fn the_preset_warns_on_a_machine_without_a_gpu() {
    let remarks = Sandbox::new().ok(&train("run", 0).replace("--device cpu", "--preset gpu")).err;
    assert_eq!(remarks.contains("WARNING: no GPU can be used"), remarks.contains("device cpu"), "{remarks}");
}

mod needs_cuda {
    use super::*;

    #[test]
    #[ignore = "needs a GPU"]
    fn a_run_on_cuda_goes_through_every_phase_and_resumes_on_the_cpu() {
        let sandbox = Sandbox::new();
        let remarks = sandbox.ok(&train("run", 3).replace("--device cpu", "--device cuda")).err;
        assert!(remarks.contains("device cuda:0 (bf16)") && !remarks.contains("Warning"), "{remarks}");
        assert!(sandbox.ok(&train("run", 4)).err.contains("Resuming after generation 3"));
    }
}
