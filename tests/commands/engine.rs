use std::io::{BufRead, BufReader, Write};

use crate::sandbox::{DOTZERO, Sandbox};

/// The replies, without the `info` rows of searches.
fn replies(player: &str, commands: &str) -> Vec<String> {
    let out = Sandbox::new().run_program(DOTZERO, &format!("engine --player {player}"), commands).ok().out;
    out.lines()
        .filter(|row| !row.starts_with("info ") || row.starts_with("info string"))
        .map(String::from)
        .collect()
}

#[test]
fn the_handshake_and_queries_follow_the_protocol() {
    let queries = "query p1turn\nquery gameover\nquery result\n";
    let commands = format!(
        "ugi\r\nisready\nsetoption name Board value 1x1\nuginewgame\nposition startpos moves 0 1\n{queries}position fen 1x1:0,1 moves a1-b1 2\n{queries}"
    );
    let found = replies("hard", &commands);
    assert!(found[0].starts_with("id name dotzero") && found[2].starts_with("option name Board"));
    let answers =
        ["true", "false", "none", "false", "true", "p2win"].map(|answer| format!("response {answer}"));
    assert_eq!((&found[3..5], &found[5..]), (&["ugiok", "readyok"].map(String::from)[..], &answers[..]));
}

#[test]
fn a_bad_command_is_explained_and_changes_nothing() {
    let bad = [
        "position startpos moves 0 0",
        "position fen 30x1",
        "setoption name Board value x",
        "setoption name Hash value 1",
        "query",
        "dance",
    ];
    let found = replies(
        "solver",
        &format!("position fen 2x1:0,1,2,5,6\n{}\n{}\ngo\n", bad.join("\n"), "x".repeat(2 << 20)),
    );
    assert!(found[..=bad.len()].iter().all(|row| row.starts_with("info string error: ")), "{found:?}");
    assert_eq!(found[bad.len() + 1..], ["bestmove 3"]);
    let after_the_end = replies("hard", "position fen 1x1:0,1,2,3\ngo\n");
    assert!(after_the_end[0].contains("game is over") && after_the_end[1] == "bestmove none");
}

#[test]
fn every_kind_of_go_gets_one_answer() {
    let limits = [
        "",
        "depth 3",
        "nodes 77",
        "movetime 10",
        "movetime 0",
        "p1time 200 p2time -5 p1inc 10 p2inc 10",
        "p1time 200 p2time 200 movestogo -1",
        "movetime -1",
        "movetime 2.5",
        "nodes",
        "wtime 100 btime 100 ponder",
        "7",
        "infinite",
    ];
    let commands: String = limits.map(|limit| format!("go {limit}\n")).concat();
    let out = Sandbox::new().run_program(DOTZERO, "engine --player rollout:sims=50", &commands).ok().out;
    let answers = out.lines().filter_map(|row| row.strip_prefix("bestmove "));
    assert_eq!(
        answers.map(|line| line.parse::<u8>().unwrap()).filter(|&line| line < 60).count(),
        limits.len()
    );
    assert_eq!(
        [out.matches(" nodes 50 ").count().min(2), out.matches(" nodes 77 ").count().min(1)],
        [2, 1],
        "{out}"
    );
}

#[test]
fn an_endless_search_answers_isready_and_ends_on_stop() {
    let sandbox = Sandbox::new();
    let mut engine = sandbox.spawn("engine --player rollout --board 6x6");
    let mut input = engine.stdin.take().unwrap();
    let mut output = BufReader::new(engine.stdout.take().unwrap()).lines();
    let mut ask = |commands: &str, until: &str| {
        writeln!(input, "{commands}").unwrap();
        let wanted = output
            .by_ref()
            .map(Result::unwrap)
            .find(|row| row.starts_with(until) || !row.starts_with("info"));
        assert!(wanted.as_ref().is_some_and(|row| row.starts_with(until)), "{wanted:?}");
    };
    ask("go infinite", "info depth");
    ask("isready", "readyok");
    ask("stop", "bestmove");
    ask("go nodes 20", "bestmove");
    ask("go infinite\nquit", "bestmove");
    assert!(engine.wait().unwrap().success());
}

#[test]
fn a_refused_position_ends_the_game_for_a_referee_that_relies_on_its_engines() {
    let queries = "query gameover\nquery result\n";
    let found = replies(
        "hard",
        &format!("position startpos moves 0 0\n{queries}position startpos moves 0\n{queries}"),
    );
    assert!(found[0].contains("already drawn"));
    assert_eq!(found[1..], ["true", "none", "false", "none"].map(|answer| format!("response {answer}")));
}

#[test]
fn a_win_that_was_proven_under_a_clock_is_kept_after_a_capture() {
    let start = "position fen 5x5:28,3,6,42,32,24,35,5,48,44,46,22,49,16,15,13,0,11,17,14,59,58,4,26,45,31";
    let mut proofs = 0;

    // With `solve=1` no root is solved outright. A short clock leaves the proof to the solver, a long one to the tree.
    for first in [50, 400, 4000] {
        for second in ["movetime 50", "movetime 0", "nodes 1"] {
            let commands = format!("{start}\ngo movetime {first}\n{start} moves 37 43\ngo {second}\n");
            let out = Sandbox::new().run_program(DOTZERO, "engine --player mcts:solve=1", &commands).ok().out;
            if out.contains("score cp 880 pv 37") {
                proofs += 1;
                assert!(
                    ["38", "51", "57"].iter().any(|line| out.ends_with(&format!("bestmove {line}\n"))),
                    "{out}"
                );
            }
        }
    }
    assert!(proofs >= 3);
}
