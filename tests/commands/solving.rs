//! `solve` and `nimstring`, and the boards that begin with lines drawn.

use std::io::{BufRead, BufReader, Write};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::sandbox::{DOTZERO, Ran, Sandbox, json_rows, number};

const SAVED: &str = ".cache/dotzero/solves";

#[test]
fn solve_gives_exact_rows_and_passes_unknown_fields_on() {
    let sandbox = Sandbox::new();
    let row = r#"{"width":2,"height":1,"moves":[0,1,2,5,6],"margin":0,"from":{"club":1}}"#;
    let solved = json_rows(&sandbox.run_program(DOTZERO, "solve - --json", row).ok().out);
    let expected = json!({
        "width": 2, "height": 1, "moves": [0, 1, 2, 5, 6], "from": {"club": 1}, "score": [0, 0],
        "margin": 2, "exact": true, "margins": [null, null, null, 2, -2, null, null],
    });
    assert_eq!(solved, [expected]);
    assert!(sandbox.ok("solve 2x1:0,1,2,5,6").out.contains("|    +2    -2"));
    let value = sandbox.json("solve 3x3 --value-only --memory 1MB").remove(0);
    assert_eq!((&value["margin"], &value["margins"]), (&json!(-3), &Value::Null));
}

#[test]
fn solve_gives_bounds_and_never_a_guess() {
    let sandbox = Sandbox::new();
    for (arguments, why, bounds) in
        [("6x6", "84 lines are free", 36), ("5x5 --time 50ms --memory 8MB", "out of time", 25)]
    {
        let ran = sandbox.ok(&format!("solve {arguments} --json"));
        let row = json_rows(&ran.out).remove(0);
        assert_eq!(
            [&row["bounds"], &row["exact"], &row["margin"]],
            [&json!([-bounds, bounds]), &json!(false), &Value::Null]
        );
        assert!(ran.err.contains(why), "{}", ran.err);
    }
}

#[test]
fn the_cheaper_goals_give_a_line_that_meets_them() {
    let sandbox = Sandbox::new();
    let truths = sandbox.json("solve berlekamp");

    for goal in ["--value-only", "--outcome-only", "--value-only --seed 5 --memory 1MB"] {
        for (found, truth) in sandbox.json(&format!("solve berlekamp {goal}")).iter().zip(&truths) {
            let lead = number(&truth["score"][0]) - number(&truth["score"][1]);
            let best = number(&truth["margin"]);
            let of_line = number(&truth["margins"][number(&found["best_line"]) as usize]);

            assert_eq!((lead + of_line).clamp(-1.0, 1.0), (lead + best).clamp(-1.0, 1.0), "{found}");
            assert!(goal == "--outcome-only" || of_line == best, "{found}");
        }
    }
    assert!(sandbox.ok("solve berlekamp-3 --outcome-only").out.contains("Best: 7 (a3-b3)"));
    assert_eq!(sandbox.list(SAVED), [""; 0]);

    sandbox.write("stale", r#"{"width":2,"height":1,"moves":[0,1,2,5,6],"best_line":4}"#);
    assert_eq!(sandbox.json("solve stale")[0]["best_line"], 3);
}

#[test]
fn a_solve_that_is_killed_carries_on() {
    let sandbox = Sandbox::new();
    // The second row is never finished.
    sandbox.write("rows", r#"{"width":3,"height":3,"moves":[]} {"width":5,"height":5,"moves":[]}"#);
    let command = "solve rows --json --memory 64MB --threads 1";

    let mut child = sandbox.spawn(command);
    let began = Instant::now();
    while !sandbox.list(SAVED).iter().any(|name| sandbox.read(&format!("{SAVED}/{name}")).len() > 100) {
        assert!(began.elapsed() < Duration::from_secs(120), "nothing was saved");
        std::thread::sleep(Duration::from_millis(20));
    }
    child.kill().unwrap();
    child.wait().unwrap();

    // Other rows under the same name are other work.
    let rows = sandbox.read("rows");
    sandbox.write("rows", "1x1");
    assert!(!sandbox.ok(command).err.contains("Carrying on"));
    sandbox.write("rows", rows);

    // That is too little time to solve the first row again.
    let ran = sandbox.ok(&format!("{command} --time 1ms"));
    assert!(ran.err.contains("Carrying on"), "{}", ran.err);
    assert_eq!(json_rows(&ran.out)[0], sandbox.json("solve 3x3")[0]);
}

#[test]
fn a_solve_says_so_if_it_cannot_save_and_clears_what_was_abandoned() {
    let sandbox = Sandbox::new();
    let unfinished = |board: &str| sandbox.ok(&format!("solve {board} --time 20ms --memory 50MB")).err;

    sandbox.write(".cache", "a file, where the folder should be");
    assert!(unfinished("5x5").contains("The work cannot be saved: cannot make"));
    assert_eq!(sandbox.ok("solve 2x2").err, "");
    std::fs::remove_file(sandbox.path(".cache")).unwrap();

    sandbox.run_program("mkdir", &format!("-p {SAVED}"), "").ok();
    for (name, days) in
        [("0000000a", 31), ("0000000a.1.checkpoint", 31), ("0000000b", 29), ("0000000b.1.checkpoint", 90)]
    {
        let path = format!("{SAVED}/.solve.journal-{name}");
        sandbox.write(&path, "work");
        let file = std::fs::File::open(sandbox.path(path)).unwrap();
        file.set_modified(std::time::SystemTime::now() - Duration::from_hours(24 * days)).unwrap();
    }

    sandbox.ok("solve 2x2");
    assert_eq!(sandbox.list(SAVED), [".solve.journal-0000000b", ".solve.journal-0000000b.1.checkpoint"]);
}

#[test]
fn a_position_that_is_too_large_is_told_what_it_has_too_many_of() {
    let sandbox = Sandbox::new();
    assert!(sandbox.ok("solve 11x11").err.contains("121 boxes are open, and the solver takes at most 120"));

    sandbox.refuses("nimstring 11x11", 1, "in one region, 121 boxes are open");

    // Of the 82 free lines, the two of the first box are one chain.
    assert!(
        sandbox.ok("solve 6x6:0,6").err.contains(": 81 lines are free, counting each chain or loop as one")
    );
}

/// Plays the part of the Ray driver, for at most so many jobs.
fn with_workers(sandbox: &Sandbox, arguments: &str, most_jobs: usize) -> (Ran, Vec<Value>, usize) {
    let mut child = sandbox.spawn(&format!("solve {arguments} --json --external"));
    let mut answers = child.stdin.take();
    let mut rows = Vec::new();
    let mut jobs = 0;

    for row in BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap) {
        let job: Value = serde_json::from_str(&row).unwrap();
        let Some(arguments) = job["arguments"].as_array() else {
            rows.push(job);
            continue;
        };

        jobs += 1;
        let arguments: Vec<&str> = arguments.iter().map(|word| word.as_str().unwrap()).collect();
        let answer =
            sandbox.run_program(DOTZERO, &format!("solve - --json {}", arguments.join(" ")), &row).ok().out;
        if let Some(pipe) = &mut answers {
            _ = pipe.write_all(answer.as_bytes());
        }
        if jobs == most_jobs {
            answers = None;
        }
    }
    (Ran::from(child.wait_with_output().unwrap()), rows, jobs)
}

#[test]
fn jobs_that_are_solved_elsewhere_give_the_same_rows_and_are_not_asked_for_twice() {
    let sandbox = Sandbox::new();

    for position in ["berlekamp", "3x2", "3x2:0,3,7"] {
        let (cut_short, _, all_jobs) = with_workers(&sandbox, position, 2);
        assert!(cut_short.err.contains("the answers ended"), "{}", cut_short.err);

        let (ran, rows, jobs) = with_workers(&sandbox, position, usize::MAX);
        ran.ok();
        assert_eq!(rows, sandbox.json(&format!("solve {position}")));
        assert_eq!(jobs, all_jobs - 2);
    }

    let (_, rows, _) = with_workers(&sandbox, "berlekamp-3 --outcome-only", usize::MAX);
    assert_eq!(rows[0]["best_line"], 7);
}

#[test]
fn one_worker_can_answer_more_jobs_than_a_pipe_holds() {
    let sandbox = Sandbox::new();
    let mut coordinator = sandbox.spawn("solve 5x5-late --json --external");
    let mut worker = sandbox.spawn("solve - --json");

    let mut answers = worker.stdout.take().unwrap();
    let mut to_coordinator = coordinator.stdin.take().unwrap();
    std::thread::spawn(move || std::io::copy(&mut answers, &mut to_coordinator));

    let mut to_worker = worker.stdin.take().unwrap();
    let mut rows = BufReader::new(coordinator.stdout.take().unwrap()).lines().map(Result::unwrap);
    for job in rows.by_ref().take(1500) {
        writeln!(to_worker, "{job}").unwrap();
    }
    drop(to_worker);

    assert_eq!(rows.count(), 1500);
    assert!(coordinator.wait().unwrap().success() && worker.wait().unwrap().success());
}

#[test]
fn nimstring_gives_the_values_of_regions_and_the_winning_lines() {
    let sandbox = Sandbox::new();

    // Berlekamp, page 50.
    let found = sandbox.json("nimstring 5x4:0,5,1,12,13,14,9,16,22,23,24,25,26,34,30,41").remove(0);
    let values: Vec<&Value> =
        found["regions"].as_array().unwrap().iter().map(|region| &region["value"]).collect();
    assert_eq!(json!([found["value"], values, found["winning_lines"]]), json!([7, [1, 4, 2], [38, 39, 44]]));

    // An opened chain of three: taking a box keeps the choice.
    let opened = sandbox.ok("nimstring 3x1:0,1,2,7,8,9,3").out;
    assert!(
        opened.contains("The position is loony, so B wins") && opened.contains("Winning: 4 "),
        "{opened}"
    );
    sandbox.refuses("nimstring 4x4 --memory 1MB", 1, "raise --memory");
}

#[test]
fn swedish_and_icelandic_boards_are_taken_wherever_a_board_is() {
    let sandbox = Sandbox::new();
    // A loop of four, which the first player must open.
    assert_eq!(sandbox.json("solve 2x2-swedish")[0]["margin"], -4);

    let result =
        sandbox.json("arena solver hard --board 3x2-icelandic --games 4 --out games.jsonl").remove(0);
    assert_eq!(result["board"], "3x2-icelandic");
    sandbox.ok("selfplay --player solver --board 3x2-icelandic --games 2 --out rows.jsonl");

    for row in [sandbox.rows("games.jsonl"), sandbox.rows("rows.jsonl")].concat() {
        let moves = row["last_moves"].as_array().cloned().unwrap_or_default();
        let drawn = row["drawn"].as_array().unwrap().iter();
        assert_eq!(
            Value::from_iter(drawn.filter(|line| !moves.contains(line)).cloned()),
            json!([3, 10, 14, 15, 16])
        );
    }
    sandbox.ok("review games.jsonl --row 1 --player solver");

    let engine =
        format!("arena hard \"ugi:cmd={DOTZERO} engine --player solver\" --board 3x2-icelandic --games 2");
    assert_eq!(sandbox.json(&engine)[0]["forfeits"], json!([0, 0]));

    let training =
        crate::training::train("run", 2).replace("4x2,2x2", "4x3-swedish,2x1-swedish,3x2-icelandic");
    assert!(sandbox.ok(&training).err.contains("4x3-swedish"));
}

#[test]
fn a_solve_of_standard_input_keeps_the_work_of_another_that_began_alike() {
    let sandbox = Sandbox::new();
    let solve = |input: &str| {
        sandbox.run_program(crate::sandbox::DOTZERO, "solve - --time 50ms --memory 50MB", input).ok()
    };
    let row = |side| format!("{{\"width\":{side},\"height\":{side},\"moves\":[]}}\n");

    solve(&(row(1) + &row(5)));
    solve(&row(1));
    assert_eq!(sandbox.list(SAVED).len(), 1);
}
