//! A command never replaces what it reads, and a kill does not cost its work.

use std::process::Child;
use std::time::Duration;

use crate::sandbox::{DOTZERO, Ran, Sandbox, json_rows, signal};

#[test]
fn no_command_replaces_a_file_that_it_reads() {
    let sandbox = Sandbox::new();
    sandbox.ok("train --run run --generations 0 --set network.width=8 --set network.layers=1");
    sandbox.ok("selfplay --player solver --board 2x2 --games 3 --out rows");
    let model = "run/models/000000.safetensors";
    std::os::unix::fs::symlink(model, sandbox.path("soft")).unwrap();
    std::fs::hard_link(sandbox.path(model), sandbox.path("hard")).unwrap();
    sandbox.write("game", "2x2:0,1");
    sandbox.write("engine", "exit");
    let contents = || {
        [model, "rows", "game", "engine", "run/config.toml", "run/metrics.jsonl"]
            .map(|name| sandbox.read(name))
    };
    let before = contents();

    for command in [
        &format!("arena net hard --model run --out {model}"),
        "arena hard net:model=run --out soft",
        "arena hard 'ugi:cmd=sh engine' --out engine",
        "selfplay --player net --games 1 --model soft --out hard",
        "selfplay --player hard --opener net:model=hard --moves-left normal --games 1 --out new/../hard",
        "analyse 2x2 --model run --dot soft",
        "analyse game --dot ./game",
        "review game --model run --puzzles hard",
        "fit rows --from run --out soft",
        "fit rows --config run/config.toml --out run/config.toml",
        "export rows --out run/../rows",
        "report run --out run/metrics.jsonl",
        "report run --out hard",
        "bench --model run --positions soft",
    ] {
        sandbox.refuses(command, 2, "is an input too");
    }
    let from_input = sandbox.run_program("sh", "", &format!("'{DOTZERO}' export - --out rows <rows"));
    assert!(from_input.status == Some(2) && contents() == before, "{}", from_input.err);
}

#[test]
fn a_name_that_promises_another_format_gets_a_remark() {
    let remarks = |name: &str| Sandbox::new().ok(&format!("analyse 2x2 --player rollout --dot {name}")).err;
    assert!(
        remarks("tree.png").contains("will hold Graphviz dot") && !remarks("tree.gv").contains("will hold")
    );
}

fn hidden_files(sandbox: &Sandbox) -> Vec<String> {
    sandbox.list("").into_iter().filter(|name| name.starts_with('.')).collect()
}

/// Starts a command, and returns once it has saved some of its work in a file whose name holds `mark`.
fn start_and_await(sandbox: &Sandbox, command: &str, mark: &str) -> Child {
    let mut child = sandbox.spawn(command);
    let is_saved = |name: &String| {
        name.contains(mark) && sandbox.path(name).metadata().is_ok_and(|found| found.len() > 1000)
    };
    while !hidden_files(sandbox).iter().any(is_saved) {
        assert_eq!(child.try_wait().unwrap(), None, "{command} ended by itself");
        std::thread::sleep(Duration::from_millis(1));
    }
    child
}

#[test]
fn the_same_command_carries_on_after_a_kill_and_ends_as_an_unbroken_one() {
    let sandbox = Sandbox::new();
    sandbox.ok("selfplay --player solver --board 3x3 --games 300 --out rows --seed 1");
    for (command, mark, stop) in [
        ("selfplay --player solver --board 4x3 --games 200 --threads 8", ".journal-", libc::SIGKILL),
        ("selfplay --player solver --board 4x3 --games 200 --threads 8", ".journal-", libc::SIGTERM),
        ("arena solver hard easy --games 600 --threads 8", ".journal-", libc::SIGKILL),
        (
            "fit rows --epochs 3 --threads 1 --set network.width=16 --set network.layers=2 --set fit.batch=32 --set precision=f32",
            ".checkpoint",
            libc::SIGKILL,
        ),
    ] {
        let command = format!("{command} --device cpu --json");
        let child = start_and_await(&sandbox, &format!("{command} --out broken"), mark);
        signal(&child, stop);
        let first = Ran::from(child.wait_with_output().unwrap());
        let seed = first.err.split("seed ").nth(1).unwrap().lines().next().unwrap();

        let resumed = sandbox.ok(&format!("{command} --out broken"));
        assert!(resumed.err.contains("Carrying on after") && resumed.err.contains(seed), "{}", resumed.err);
        let unbroken = sandbox.ok(&format!("{command} --out unbroken --seed {seed}"));
        assert!(sandbox.read("broken") == sandbox.read("unbroken"), "{command}");
        let [resumed, unbroken] = [resumed, unbroken].map(|ran| {
            let mut rows = json_rows(&ran.out);
            for row in &mut rows {
                row.as_object_mut().unwrap().retain(|field, _| !field.starts_with("seconds"));
            }
            rows
        });
        assert_eq!((resumed, hidden_files(&sandbox)), (unbroken, vec![]));
    }
}

#[test]
fn games_are_saved_as_they_end_while_an_earlier_one_is_still_under_way() {
    let sandbox = Sandbox::new();
    // The engine that gets the first game, as A on the empty board, never answers.
    sandbox.write(
        "engine",
        format!(
            r#"while read -r row; do
                if [ "$row" = "position startpos" ] && mkdir stuck 2>/dev/null; then cat >/dev/null; fi
                echo "$row"
            done | '{DOTZERO}' engine --player hard"#
        ),
    );
    let command =
        "arena 'ugi:time=1h,cmd=sh engine' hard --board 3x3 --opening 0 --games 200 --threads 2 --out games";
    let mut first = start_and_await(&sandbox, command, ".journal-");
    first.kill().unwrap();
    first.wait().unwrap();

    assert!(sandbox.ok(command).err.contains("Carrying on after"));
    assert_eq!(sandbox.rows("games").len(), 200);
}

#[test]
fn another_command_leaves_unfinished_work_alone_and_names_it() {
    let sandbox = Sandbox::new();
    let command = "selfplay --player rollout --board 3x3 --out rows --games";
    let mut first = start_and_await(&sandbox, &format!("{command} 1000000"), ".journal-");
    let twin = sandbox.run(&format!("{command} 1000000"));
    first.kill().unwrap();
    first.wait().unwrap();
    assert!(twin.status == Some(1) && twin.err.contains("running already"), "{}", twin.err);

    let remarks = sandbox.ok(&format!("{command} 2")).err;
    let [journal] = &hidden_files(&sandbox)[..] else { panic!("{:?}", hidden_files(&sandbox)) };
    assert!(remarks.contains(journal) && !remarks.contains("Carrying on"), "{remarks}");
    assert_eq!(sandbox.rows("rows").last().unwrap()["game"], 2);
}
