//! What Ctrl-C leaves of a command's work, and signals that were ignored when it began.
#![cfg(target_os = "linux")]

use std::io::Write;
use std::process::Child;
use std::time::{Duration, Instant};

use libc::{SIGHUP, SIGINT, SIGTERM};

use crate::sandbox::{DOTZERO, Ran, Sandbox, json_rows, number, signal};
use crate::training::train;

const ENDLESS: &str = "mcts:time=1h,solve=0";

fn eventually(holds: impl Fn() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(120));
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Whether Linux lists the signal under `SigCgt` or `SigIgn`.
fn is_listed(child: &Child, list: &str, signal: i32) -> bool {
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    let mask = status.lines().find_map(|row| row.strip_prefix(list)).unwrap();
    u64::from_str_radix(mask.trim_start_matches([':', '\t']), 16).unwrap() >> (signal - 1) & 1 == 1
}

/// Interrupts a command after a second of the processor's time, however busy the machine is.
fn interrupted(sandbox: &Sandbox, arguments: &str) -> Ran {
    let child = sandbox.spawn(arguments);
    eventually(|| {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap();
        stat.split(' ').nth(13).unwrap().parse::<u32>().unwrap() >= 100
    });
    signal(&child, SIGINT);

    let ran = Ran::from(child.wait_with_output().unwrap());
    assert_eq!(ran.status, Some(130), "{}", ran.err);
    ran
}

fn ignoring_signals(sandbox: &Sandbox, arguments: &str) -> Child {
    let child = sandbox
        .spawn_program("sh", &format!(r#"-c 'trap "" HUP INT; exec "$0" "$@"' '{DOTZERO}' {arguments}"#));
    eventually(|| is_listed(&child, "SigCgt", SIGTERM));
    child
}

#[test]
fn a_run_under_nohup_outlasts_its_terminal() {
    let sandbox = Sandbox::new();
    let trainer = ignoring_signals(&sandbox, &train("run", 100_000));
    signal(&trainer, SIGHUP);
    signal(&trainer, SIGINT);

    let models = sandbox.list("run/models").len();
    sandbox.wait_for(&format!("run/models/{:06}.safetensors", models + 3));
    signal(&trainer, SIGTERM);
    assert!(Ran::from(trainer.wait_with_output().unwrap()).err.contains("Stopped after generation"));
}

#[test]
fn every_long_command_leaves_an_ignored_signal_ignored() {
    let sandbox = Sandbox::new();
    sandbox.ok("selfplay --player solver --board 3x2 --games 30 --out rows");

    for command in [
        "fit rows --out model --time 1h".into(),
        "solve 5x5 --time 1h --memory 50MB".into(),
        format!("selfplay --player {ENDLESS} --games 1 --out more"),
        format!("arena {ENDLESS} easy"),
        format!("analyse 5x5 --player {ENDLESS}"),
        format!("review 5x5:0 --player {ENDLESS}"),
        format!("puzzles 5x5-opening --player {ENDLESS}"),
    ] {
        let mut child = ignoring_signals(&sandbox, &command);
        let are_ignored = [SIGHUP, SIGINT].map(|signal| is_listed(&child, "SigIgn", signal));
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(are_ignored, [true; 2], "{command}");
    }
}

#[test]
fn an_interrupted_analysis_shows_what_it_has_found() {
    let sandbox = Sandbox::new();
    let ran = interrupted(&sandbox, &format!("analyse 5x5 --player {ENDLESS} --dot tree.dot --json"));

    let analysis = json_rows(&ran.out).remove(0);
    assert!(number(&analysis["sims"]) > 10.0 && number(&analysis["lines"][0]["visits"]) > 0.0);
    assert!(analysis["explanation"]["statements"][0]["text"].is_string());
    assert!(sandbox.read("tree.dot").starts_with(b"digraph") && ran.err.contains("Interrupted after"));

    assert!(interrupted(&sandbox, "analyse 5x5 --player rollout:time=1h").out.contains("\nBest: "));
}

#[test]
fn an_interrupted_review_shows_the_last_moves_and_puzzles_the_finished_players() {
    let sandbox = Sandbox::new();
    sandbox.ok("arena medium medium --games 1 --seed 1 --out game.jsonl");

    let moves = json_rows(&interrupted(&sandbox, "review game.jsonl --player mcts:time=1h --json").out);
    assert!(moves.len() > 10 && moves.last().unwrap()["move"] == 60, "{}", moves.len());

    let rows = json_rows(
        &interrupted(&sandbox, &format!("puzzles 5x5-opening --player easy --player {ENDLESS} --json")).out,
    );
    assert_eq!(rows.last().unwrap()["total"], 313);
}

#[test]
fn a_command_that_waits_for_its_input_ends_on_the_first_signal() {
    for command in ["puzzles -", "review -"] {
        let sandbox = Sandbox::new();
        let mut child = sandbox.spawn(command);
        let mut input = child.stdin.take().unwrap();

        // More than a pipe holds, so the command has begun to read once this is written.
        let rows = "{\"width\":1,\"height\":1,\"moves\":[0]}\n".repeat(10_000);
        input.write_all(rows.as_bytes()).unwrap();
        assert!(!is_listed(&child, "SigCgt", SIGTERM), "{command}");

        signal(&child, SIGTERM);
        assert!(!child.wait().unwrap().success());
    }
}

#[test]
fn what_was_found_before_a_failure_is_printed() {
    let sandbox = Sandbox::new();
    for (command, found) in [
        ("review 1x2:0,1,3,2 --puzzles /dev/full --json", "summary"),
        ("puzzles --player hard --player ugi:cmd=false", "hard"),
    ] {
        let ran = sandbox.run(command);
        assert!(ran.status == Some(1) && ran.out.contains(found), "{command}: {}{}", ran.out, ran.err);
    }
}
