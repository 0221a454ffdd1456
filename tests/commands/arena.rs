use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::sandbox::{DOTZERO, ROOT, Ran, Sandbox, json_rows, number, signal};

#[test]
fn each_rule_player_beats_the_one_before() {
    let rows = Sandbox::new().json("arena solver hard medium easy random --games 300 --seed 1");
    assert_eq!(rows.len(), 10);
    for row in rows {
        assert!(number(&row["interval"][0]) > 0.5, "{row}");
        assert_eq!(["wins", "draws", "losses"].map(|field| number(&row[field])).iter().sum::<f64>(), 300.0);
        assert_eq!(row["elo"].is_null(), row["share"] == 1.0);
    }
}

#[test]
fn a_sequential_test_ends_at_its_verdict_whatever_the_threads() {
    let sandbox = Sandbox::new();
    let test = |arguments: &str| sandbox.json(&format!("arena {arguments} --board 4x4 --seed 1")).remove(0);

    let stronger = test("hard medium --sprt -5,30 --threads 1 --out games.jsonl");
    assert_eq!(stronger["sprt"]["accepted"], "H1");
    assert!(number(&stronger["games"]) < 200.0);
    assert_eq!(stronger["games"], sandbox.rows("games.jsonl").len());
    assert_eq!(sandbox.list(""), ["games.jsonl"]);
    assert_eq!(stronger["sprt"], test("hard medium --sprt -5,30 --threads 3")["sprt"]);

    assert_eq!(test("medium hard --sprt 0,30,0.01,0.1")["sprt"]["accepted"], "H0");
    assert!(sandbox.ok("arena hard hard --sprt 0,1 --games 9").out.contains("Neither is accepted yet"));

    sandbox.refuses("arena easy medium hard --sprt 0,10", 2, "two players");
    for (typed, cause) in
        [("10", "two or four"), ("5,5", "below the second"), ("0,nan", "Elo"), ("0,5,0,1", "chance")]
    {
        sandbox.refuses(&format!("arena easy hard --sprt {typed}"), 2, cause);
    }
}

#[test]
fn openings_vary_and_are_played_from_both_sides_and_repeats_are_counted() {
    let sandbox = Sandbox::new();
    let result = sandbox
        .json("arena hard:name=x easy:name=y --games 40 --board 4x4 --out games.jsonl --seed 1")
        .remove(0);
    let games = sandbox.rows("games.jsonl");
    let opening = |game: &Value| format!("{:?}", &game["moves"].as_array().unwrap()[..4]);
    assert!(games.chunks(2).all(|pair| opening(&pair[0]) == opening(&pair[1])
        && pair[0]["first"] == "x"
        && pair[1]["first"] == "y"));
    assert_eq!(games.iter().map(opening).collect::<std::collections::HashSet<_>>().len(), 20);
    let wins = games
        .iter()
        .filter(|game| number(&game["first_lead"]) * if game["first"] == "x" { 1.0 } else { -1.0 } > 0.0);
    assert_eq!((&result["wins"], &result["repeats"]), (&json!(wins.count()), &json!(0)));
    assert_eq!(
        sandbox.json("show games.jsonl --row 3 --move 4")[0]["moves"],
        json!(games[2]["moves"].as_array().unwrap()[..4])
    );

    sandbox.ok("train --run untrained --generations 0 --set network.width=8 --seed 1");
    assert_eq!(
        sandbox.json("arena net net --model untrained --board 1x1 --games 10 --opening 0")[0]["repeats"],
        8
    );
}

#[test]
fn our_own_engine_is_as_good_over_ugi() {
    let outside = format!("'ugi:time=2s,cmd=\"{DOTZERO}\" engine --player solver'");
    let result = Sandbox::new().json(&format!("arena solver {outside} --board 3x2 --games 20")).remove(0);
    assert_eq!((&result["share"], &result["forfeits"]), (&json!(0.5), &json!([0, 0])));
}

/// An engine that starts a child of its own, notes both process ids, and does `on_go` when asked to move.
fn write_engine(sandbox: &Sandbox, on_go: &str) {
    let replies = format!("ugi) echo ugiok;; isready) echo readyok;; go*) {on_go};;");
    sandbox.write("engine", format!("sleep 100 >/dev/null 2>&1 & echo $$ $! >>pids\nwhile read -r row; do case $row in {replies} esac; done\n"));
}

fn assert_no_process_is_left(sandbox: &Sandbox) {
    for pid in String::from_utf8(sandbox.read("pids")).unwrap().split_whitespace() {
        // An orphan stays a zombie until init reaps it.
        let is_gone = || {
            matches!(
                sandbox.run_program("ps", &format!("-o state= -p {pid}"), "").out.trim().chars().next(),
                None | Some('Z')
            )
        };
        assert!((0..200).any(|_| is_gone()), "process {pid} is left");
    }
}

#[test]
fn an_engine_that_hangs_dies_or_cheats_forfeits_and_the_match_goes_on() {
    for (on_go, cause) in [
        ("sleep 100", "hung"),
        ("exit", "died"),
        ("echo bestmove 99", "illegal line"),
        ("echo bestmove 0", "already drawn"),
    ] {
        let sandbox = Sandbox::new();
        write_engine(&sandbox, on_go);
        let ran =
            sandbox.ok("arena random 'ugi:time=10ms,cmd=sh engine' --board 3x3 --games 4 --threads 2 --json");
        assert_eq!(json_rows(&ran.out)[0]["forfeits"], json!([0, 4]));
        assert_eq!(
            (&json_rows(&ran.out)[0]["wins"], ran.err.matches(cause).count()),
            (&json!(4), 4),
            "{}",
            ran.err
        );
        assert_no_process_is_left(&sandbox);
    }
    Sandbox::new().refuses("arena random ugi:cmd=./missing", 1, "cannot start the engine `./missing`");
}

#[test]
fn an_engine_that_fails_its_handshake_ends_the_match_with_the_cause() {
    let sandbox = Sandbox::new();
    sandbox.write("no-engine", "echo started >>starts; read -r row; echo what is $row");
    sandbox.write("one-board", "read -r row; echo ugiok; read -r row");
    for (command, expected) in [
        ("sh no-engine", "handshake: it died before it said `ugiok`, after saying `what is ugi`"),
        ("sh one-board", "died before it said `readyok`"),
        ("sh my folder/engine", "quote a path that has a space"),
        ("./my folder/engine", "quote a path that has a space"),
    ] {
        sandbox.refuses(&format!("arena random 'ugi:cmd={command}' --threads 1"), 1, expected);
    }
    assert_eq!(sandbox.read("starts"), b"started\n");
}

#[test]
fn an_engine_is_always_given_a_limit() {
    let sandbox = Sandbox::new();
    write_engine(&sandbox, "echo $row >asked; exit");
    sandbox.ok("arena random 'ugi:cmd=sh engine' --games 1");
    assert_eq!(sandbox.read("asked"), b"go movetime 1000\n");
}

#[test]
fn a_match_shows_progress_before_its_first_game_ends() {
    let sandbox = Sandbox::new();
    write_engine(&sandbox, "sleep 100");
    let mut arena = sandbox.spawn("arena random 'ugi:time=1m,cmd=sh engine' --games 1 --opening 0");
    let mut remarks = BufReader::new(arena.stderr.take().unwrap()).lines().map(Result::unwrap);
    let progress = remarks.find(|row| row.starts_with("arena: "));
    signal(&arena, libc::SIGINT);
    assert_eq!(arena.wait().unwrap().code(), Some(130));
    assert!(
        progress.as_ref().is_some_and(|row| row.contains("0 of 1") && row.contains("1 line so far")),
        "{progress:?}"
    );
}

#[test]
fn an_interrupted_match_ends_its_engines() {
    let sandbox = Sandbox::new();
    write_engine(&sandbox, "touch thinking; sleep 100");
    let arena = sandbox.spawn("arena random 'ugi:time=1m,cmd=sh engine'");
    sandbox.wait_for("thinking");
    signal(&arena, libc::SIGINT);
    assert_eq!(Ran::from(arena.wait_with_output().unwrap()).status, Some(130));
    assert_no_process_is_left(&sandbox);
}

/// Answers as a QDab server does: with a whole turn, as two masks. It takes what it can, then any line.
fn stand_in_for_qdab(listener: &TcpListener) {
    // V holds the horizontal lines column by column, and H the vertical ones row by row.
    let boxes: Vec<[usize; 4]> = (0..25)
        .map(|at| (at % 5, at / 5))
        .map(|(x, y)| [x * 6 + y, x * 6 + y + 1, 30 + y * 6 + x, 31 + y * 6 + x])
        .collect();
    let (mut stream, _) = listener.accept().unwrap();
    for request in BufReader::new(stream.try_clone().unwrap()).lines().map_while(Result::ok) {
        let request: Value = serde_json::from_str(&request).unwrap();
        let board = &request["params"][0]["Board"];
        let before = board["V"].as_u64().unwrap() | board["H"].as_u64().unwrap() << 30;
        let missing = |drawn: u64, sides: &[usize; 4]| {
            sides.iter().copied().filter(|side| drawn >> side & 1 == 0).collect::<Vec<_>>()
        };
        let closed = boxes.iter().filter(|sides| missing(before, sides).is_empty()).count();
        assert_eq!(number(&board["S"][0]) + number(&board["S"][1]), closed as f64);
        assert_eq!(request["params"][0]["Timeout"], 5000);
        let mut drawn = before;
        while let Some(last_side) =
            boxes.iter().map(|sides| missing(drawn, sides)).find(|sides| sides.len() == 1)
        {
            drawn |= 1 << last_side[0];
        }
        let turn = (drawn | 1 << drawn.trailing_ones()) & !before & ((1 << 60) - 1);
        writeln!(stream, "{}", json!({"id": 1, "result": {"V": turn & ((1 << 30) - 1), "H": turn >> 30}}))
            .unwrap();
    }
}

mod needs_python {
    use super::*;

    #[test]
    #[ignore = "needs Python"]
    fn the_qdab_script_plays_the_servers_turns_line_by_line() {
        let sandbox = Sandbox::new();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let server = std::thread::spawn(move || stand_in_for_qdab(&listener));
        let qdab = format!("'ugi:time=5s,cmd=python3 \"{ROOT}/scripts/qdab.py\" --port {port}'");
        let result = sandbox.json(&format!("arena {qdab} random --games 6 --threads 1 --seed 1")).remove(0);
        assert_eq!((&result["forfeits"], &result["wins"]), (&json!([0, 0]), &json!(6)));
        server.join().unwrap();
    }
}
