use std::collections::BTreeMap;
use std::time::Duration;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::sandbox::{DOTZERO, Ran, Sandbox, TINY, number, signal};

pub fn train(run: &str, generations: u32) -> String {
    format!("train --run {run} --generations {generations} --seed 5 {TINY}")
}

/// A run's models, shards and checkpoints by name, and its metrics without the times.
fn contents(sandbox: &Sandbox, run: &str) -> (BTreeMap<String, Vec<u8>>, Vec<Value>) {
    let in_folder = |folder| {
        sandbox.list(&format!("{run}/{folder}")).into_iter().map(move |name| format!("{folder}/{name}"))
    };
    let names = ["models", "datasets", "checkpoints"].into_iter().flat_map(in_folder);
    let mut metrics = sandbox.rows(&format!("{run}/metrics.jsonl"));
    for row in &mut metrics {
        row.as_object_mut().unwrap().retain(|field, _| !field.ends_with("seconds"));
    }
    (names.map(|name| (name.clone(), sandbox.read(&format!("{run}/{name}")))).collect(), metrics)
}

#[track_caller]
pub fn assert_same(sandbox: &Sandbox, a: &str, b: &str) {
    let [(files, metrics), (other_files, other_metrics)] = [a, b].map(|run| contents(sandbox, run));
    assert_eq!(metrics, other_metrics);
    assert_eq!(files.keys().collect::<Vec<_>>(), other_files.keys().collect::<Vec<_>>());
    assert_eq!(files.keys().find(|name| files[*name] != other_files[*name]), None);
}

#[test]
fn a_tiny_run_goes_through_every_phase() {
    let sandbox = Sandbox::new();
    let ran = sandbox.ok(&format!("train --generations 3 {TINY}"));
    let run = format!("runs/{}", sandbox.list("runs")[0]);
    for expected in [
        "berlekamp-13",
        "mcts:solve=0",
        "000003.safetensors",
        &format!("analyse berlekamp-3 --model {run} --dot"),
    ] {
        assert!(ran.out.contains(expected), "{expected}:\n{}", ran.out);
    }
    assert!(
        ran.err.contains(&format!("train --run {run}"))
            && ran.err.contains("device cpu")
            && !ran.err.contains('\u{1b}')
    );
    let (files, metrics) = contents(&sandbox, &run);
    assert_eq!(files.len(), 4 + 3 * 3 + 2);
    let rows: usize = files
        .keys()
        .filter(|name| name.ends_with("zst"))
        .map(|name| sandbox.rows(&format!("{run}/{name}")).len())
        .sum();
    assert_eq!(
        (&metrics[2]["games"], &metrics[2]["rows"], &metrics[0]["sims"]),
        (&json!(72), &json!(rows), &json!(0))
    );
    for field in
        ["sims", "evaluations", "policy_loss", "margin_loss", "accuracy", "share_against_hard", "rating"]
    {
        assert!(number(&metrics[2][field]).is_finite(), "{field}");
    }
    assert!(number(&metrics[2]["evaluations"]) > 0.0 && number(&metrics[2]["window_rows"]) <= 200.0);
    let config = String::from_utf8(sandbox.read(&format!("{run}/config.toml"))).unwrap();
    assert!(config.contains("\nseed = ") && !config.contains("precision = \"auto\""));
}

#[test]
fn a_pure_run_learns_from_nothing_but_its_own_games() {
    let sandbox = Sandbox::new();
    sandbox.ok("train --run run --pure --board 3x3 --seed 1 --generations 6 --threads 2 --set network.width=24 --set network.layers=2 --set evaluate.positions=0");
    assert!(sandbox.rows("run/datasets/000006-000.jsonl.zst").iter().all(|row| row["exact"] == false));
    let result = sandbox
        .json("arena net:model=run net:model=run/models/000000.safetensors --board 3x3 --games 200 --seed 1");
    assert!(number(&result[0]["interval"][0]) > 0.8, "{}", result[0]);
}

#[test]
fn a_seed_repeats_and_a_resumed_run_equals_an_unbroken_one() {
    for (kind, name) in
        [("", "backward"), ("--pure --set selfplay.reduce=false --set network.features=false", "pure")]
    {
        let sandbox = Sandbox::new();
        sandbox.ok(&format!("{} {kind}", train("unbroken", 6)));
        sandbox.ok(&format!("{} {kind}", train("resumed", 4)));
        sandbox.ok("train --run resumed --generations 6 --threads 2 --device cpu --memory 1KB");
        sandbox.ok("train --run resumed");
        assert_same(&sandbox, "unbroken", "resumed");
        sandbox.ok(&format!("{} {kind}", train("other", 1).replace("--seed 5", "--seed 6")));
        assert_ne!(
            sandbox.read("other/datasets/000001-000.jsonl.zst"),
            sandbox.read("resumed/datasets/000001-000.jsonl.zst"),
            "{name}"
        );
    }
}

fn survives_kills(kills: u32) {
    let sandbox = Sandbox::new();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);

    for _ in 0..kills {
        let mut trainer = sandbox.spawn(&train("killed", 100_000));
        // Starting takes much of a short life, so the delay counts from the first remark.
        std::io::Read::read_exact(trainer.stderr.as_mut().unwrap(), &mut [0]).unwrap();
        std::thread::sleep(Duration::from_millis(rng.random_range(0..120)));
        assert_eq!(trainer.try_wait().unwrap(), None, "it ended by itself");
        trainer.kill().unwrap();
        trainer.wait().unwrap();
    }
    let generations = sandbox.rows("killed/metrics.jsonl").len() as u32 + 2;
    sandbox.ok(&train("killed", generations));
    sandbox.ok(&train("unbroken", generations));
    assert_same(&sandbox, "unbroken", "killed");
}

#[test]
fn a_killed_run_ends_as_an_unbroken_one() {
    survives_kills(8);
}

mod slow_kills {
    #[test]
    #[ignore = "slow"]
    fn a_run_that_is_killed_200_times_ends_as_an_unbroken_one() {
        super::survives_kills(200);
    }
}

#[test]
fn a_second_trainer_is_refused_and_a_signal_stops_the_first() {
    for stop in [libc::SIGINT, libc::SIGTERM] {
        let sandbox = Sandbox::new();
        let first = sandbox.spawn(&format!("{} --set selfplay.sims=10000000", train("run", 100)));
        sandbox.wait_for("run/checkpoints/000001.safetensors");
        let second = sandbox.run("train --run run");
        signal(&first, stop);
        let ran = Ran::from(first.wait_with_output().unwrap());
        assert!(second.status == Some(1) && second.err.contains("another trainer"), "{}", second.err);
        assert!(ran.status == Some(130) && ran.err.contains("Resume with: "), "{}", ran.err);
        sandbox.ok("train --run run --generations 3 --set selfplay.sims=5");
    }
}

#[test]
fn damaged_files_are_set_aside_and_made_again() {
    let sandbox = Sandbox::new();
    sandbox.ok(&train("unbroken", 4));
    sandbox.ok(&train("damaged", 3));
    let cut = |name: &str, keep: fn(usize) -> usize| {
        let bytes = sandbox.read(name);
        sandbox.write(name, &bytes[..keep(bytes.len())]);
    };
    cut("damaged/datasets/000002-001.jsonl.zst", |length| length - 2);
    cut("damaged/datasets/000003-000.jsonl.zst", |_| 0);
    cut("damaged/checkpoints/000003.safetensors", |length| length / 2);
    let remarks = sandbox.ok(&train("damaged", 4)).err;
    assert!(remarks.matches("damaged shard").count() == 2 && remarks.contains("falling back"), "{remarks}");
    assert_eq!(sandbox.list("damaged/damaged").len(), 3);
    assert_same(&sandbox, "unbroken", "damaged");
}

#[test]
fn a_write_that_fails_stops_the_run_with_the_cause_and_it_resumes() {
    let sandbox = Sandbox::new();
    sandbox.ok(&train("unbroken", 3));
    sandbox.ok(&train("run", 1));
    // A limit on a file's size fails a write halfway, as a full disk does, and binds root too.
    let limited =
        format!("-c 'trap \"\" XFSZ; ulimit -f 8; exec \"$0\" \"$@\"' '{DOTZERO}' {}", train("run", 3));
    let ran = sandbox.run_program("sh", &limited, "");
    assert!(
        ran.status == Some(1) && ran.err.contains("cannot write run/") && ran.err.contains("too large"),
        "{}",
        ran.err
    );
    sandbox.ok(&train("run", 3));
    assert_same(&sandbox, "unbroken", "run");
}

#[test]
#[cfg(target_os = "linux")]
fn a_run_goes_on_where_a_folder_or_a_file_cannot_be_synced() {
    const MOUNT: &str = "#include <errno.h>
        #include <sys/stat.h>
        int fsync(int file) {
            struct stat found;
            fstat(file, &found);
            errno = S_ISDIR(found.st_mode) ? EACCES : FOR_A_FILE;
            return -1;
        }";

    let sandbox = Sandbox::new();
    sandbox.write("mount.c", MOUNT);
    let train_with = |error: &str| {
        sandbox
            .run_program("cc", &format!("-shared -fPIC -DFOR_A_FILE={error} mount.c -o mount.so"), "")
            .ok();
        sandbox.run_program("env", &format!("LD_PRELOAD=./mount.so '{DOTZERO}' {}", train(error, 2)), "")
    };

    train_with("EINVAL").ok();
    train_with("ENOTSUP").ok();
    assert_same(&sandbox, "EINVAL", "ENOTSUP");

    // That is how a network's disk says that the bytes are lost.
    assert!(train_with("ENOSPC").err.contains("No space left"));
}

#[test]
fn a_second_signal_ends_even_a_process_that_is_stuck() {
    let sandbox = Sandbox::new();
    let mut stuck = sandbox.spawn("fit - --out folder/model");
    sandbox.wait_for("folder");
    // Its input stays open, so only a signal can end it.
    let _input = stuck.stdin.take();
    while stuck.try_wait().unwrap().is_none() {
        signal(&stuck, libc::SIGINT);
        std::thread::sleep(Duration::from_millis(20));
    }
    assert_eq!(stuck.wait().unwrap().code(), Some(130));
}

#[test]
fn a_diverging_fit_stops_the_run_and_the_last_good_model_stays() {
    let sandbox = Sandbox::new();
    sandbox.ok(&train("run", 1));
    let before = sandbox.read("run/models/000001.safetensors");
    sandbox.refuses("train --run run --generations 9 --set fit.rate=1e9 --set fit.decay=10", 1, "NaN");
    assert!(sandbox.list("run/models").len() == 2 && sandbox.read("run/models/000001.safetensors") == before);
    sandbox.ok("train --run run --generations 2 --set fit.rate=0.001");
}

#[test]
fn resuming_records_what_may_change_and_refuses_the_rest() {
    let sandbox = Sandbox::new();
    sandbox.ok(&train("run", 1));
    sandbox.refuses("train --run run --set network.width=9", 2, "network.width cannot change from 8 to 9");
    sandbox.refuses("train --run run --seed 6", 2, "seed cannot change");
    sandbox.write("more.toml", "\u{feff}```toml\r\n[selfplay]\r\ngames = 6\r\n```");
    sandbox.ok("train --run run --generations 2 --config more.toml");
    assert_eq!(
        sandbox.rows("run/changes.jsonl"),
        [json!({"generation": 2, "setting": "selfplay.games", "from": 24, "to": 6})]
    );
    assert_eq!(sandbox.rows("run/metrics.jsonl")[1]["games"], 30);
    sandbox.write("run/run.json", r#"{"dotzero_run_version": 2}"#);
    sandbox.refuses("train --run run", 1, "newer dotzero");
}

#[test]
fn pruning_bounds_the_folder_and_changes_no_result() {
    let sandbox = Sandbox::new();
    sandbox.ok(&train("all", 20));
    sandbox.ok(&format!("{} --set keep=1", train("pruned", 15)));
    sandbox.ok(&train("pruned", 20));
    assert_eq!(contents(&sandbox, "all").1, contents(&sandbox, "pruned").1);
    assert!(sandbox.list("pruned/datasets").len() <= 15 && sandbox.list("pruned/models").len() <= 12);
    assert_eq!(sandbox.list("all/datasets").len(), 60);
}

#[test]
fn time_is_a_total_so_the_same_command_finds_the_run_finished() {
    let sandbox = Sandbox::new();
    let command = format!("train --run run --time 1s {TINY}");
    sandbox.ok(&command);
    let finished = sandbox.read("run/metrics.jsonl");
    sandbox.ok(&command);
    assert!(sandbox.read("run/metrics.jsonl") == finished);
}

#[cfg(target_os = "linux")]
mod needs_namespaces {
    use super::*;

    #[test]
    #[ignore = "needs user namespaces"]
    fn a_full_disk_or_one_that_cannot_be_written_stops_the_run_until_that_is_mended() {
        let sandbox = Sandbox::new();
        sandbox.ok(&train("unbroken", 6));
        let train = format!("'{DOTZERO}' {}", train("disk/run", 6));
        let script = format!(
            "mkdir disk && mount -t tmpfs -o size=600k tmpfs disk
        {train}; echo $? >full
        mount -o remount,ro disk && {train}; echo $? >read-only
        mount -o remount,rw,size=20m disk && {train} && cp -R disk/run mended"
        );
        let remarks = sandbox.run_program("unshare", "--map-root-user --mount sh", &script).ok().err;
        let errors: Vec<&str> = remarks.lines().filter(|row| row.starts_with("error: ")).collect();
        assert!(errors[0].contains("No space left") && errors[1].contains("Read-only"), "{remarks}");
        assert_eq!([sandbox.read("full"), sandbox.read("read-only")], [b"1\n"; 2]);
        assert_same(&sandbox, "unbroken", "mended");
    }
}

mod slow_learning {
    use super::*;

    /// The percentage of the run's own solved positions, which it never trains on, that a model gets right.
    fn score(sandbox: &Sandbox, model: &str) -> f64 {
        let summary = sandbox.json(&format!("puzzles run/validation.jsonl.zst --player net:model={model}"));
        let summary = summary.last().unwrap();
        100.0 * number(&summary["solved"]) / number(&summary["total"])
    }

    #[test]
    #[ignore = "slow"]
    fn a_default_run_learns_to_solve_positions_and_to_win() {
        let sandbox = Sandbox::new();
        sandbox.ok("train --run run --seed 1 --generations 12 --threads 2 --device cpu");

        let untrained = score(&sandbox, "run/models/000000.safetensors");
        let trained = score(&sandbox, "run");
        assert!(untrained < 50.0 && trained > 75.0, "from {untrained:.1} % to {trained:.1} %");

        let result = sandbox.json("arena net:model=run medium --games 400 --seed 1").remove(0);
        assert!(number(&result["interval"][0]) > 0.5, "{result}");
    }
}
