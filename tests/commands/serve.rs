//! The server as any HTTP client meets it, and its page in a real browser.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

use serde_json::{Value, json};

use crate::sandbox::{DOTZERO, ROOT, Sandbox, python};

struct Server {
    process: Child,
    address: String,
}

impl Server {
    fn start(sandbox: &Sandbox, arguments: &str) -> Server {
        let mut process = sandbox.spawn(&format!("serve --no-open --port 0 --threads 1 {arguments}"));
        let url = BufReader::new(process.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Server { process, address: url.trim_start_matches("http://").trim_end_matches('/').into() }
    }

    fn send(&self, (request, headers): (&str, &str), body: &[u8]) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let length = body.len();
        let head = format!(
            "{request} HTTP/1.0\r\n{headers}\r\nContent-Type: application/json\r\nContent-Length: {length}\r\n\r\n"
        );

        // The server may hang up on a body that is too long.
        _ = stream.write_all(&[head.as_bytes(), body].concat());
        stream
    }

    /// The status and the body.
    fn ask(&self, head: (&str, &str), body: &[u8]) -> (u16, String) {
        let mut response = Vec::new();
        _ = self.send(head, body).read_to_end(&mut response);

        let response = String::from_utf8(response).unwrap();
        (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.into())
    }

    fn post(&self, route: &str, body: impl ToString) -> (u16, String) {
        self.ask((&format!("POST /api/{route}"), "Host: localhost"), body.to_string().as_bytes())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

#[test]
fn only_its_own_page_may_drive_it() {
    let server = Server::start(&Sandbox::new(), "--allow-host Club.test");
    assert!(server.address.starts_with("127.0.0.1:"));

    for (headers, expected) in [
        ("Host: localhost:80\r\nOrigin: http://localhost:80", 200),
        ("Host: [::1]:80", 200),
        ("Host: club.test", 200),
        ("Host: 127.0.0.1:7575\r\nOrigin: https://club.test", 200),
        ("Host: club.test\r\nOrigin: https://club.test:8443", 200),
        ("Host: club.test\r\nOrigin: https://club.test.other.test", 403),
        ("Host: other.test", 403),
        ("Host: localhost.other.test", 403),
        ("Accept: */*", 403),
        ("Host: localhost:80\r\nOrigin: http://other.test", 403),
        ("Host: localhost:80\r\nOrigin: http://localhost:81", 403),
        ("Host: localhost:80\r\nOrigin: null", 403),
    ] {
        for request in ["GET /", "POST /api/setup"] {
            assert_eq!(server.ask((request, headers), b"").0, expected, "{request} {headers}");
        }
    }
}

#[test]
fn it_reads_only_the_files_that_it_was_started_with() {
    let sandbox = Sandbox::new();
    sandbox.write("given.txt", "2x2:1");
    sandbox.write("private.txt", "2x2:2");
    let server = Server::start(&sandbox, "given.txt");

    let setup: Value = serde_json::from_str(&server.post("setup", "").1).unwrap();
    let games = setup["files"][0]["games"].as_array().unwrap();
    assert_eq!((games.len(), &games[0]["moves"]), (1, &json!([1])));

    assert_eq!(server.ask(("GET /private.txt", "Host: localhost"), b"").0, 404);
    assert_eq!(server.post("read?name=private.txt", "private.txt").0, 400);
    assert_eq!(server.post("view", json!({"start": "private.txt", "moves": []})).0, 400);
}

#[test]
fn a_wrong_request_is_refused_with_its_cause() {
    let server = Server::start(&Sandbox::new(), "");
    let game = json!({"start": "2x2", "moves": []});
    let over = json!({"start": "1x1", "moves": [0, 1, 2, 3]});

    for (route, request, cause) in [
        ("view", json!({"start": "2x2", "moves": [1, 1]}), "move 2"),
        ("view", json!({"start": "21x2", "moves": []}), "20"),
        ("view", json!({"start": " ".repeat(20_000), "moves": []}), "limit"),
        ("edit", json!({"board": "2x2", "drawn": [12], "owners": [], "mover": "A"}), "12"),
        ("turn", json!({"game": game, "opponent": {"level": 0}}), "levels are 1 to 8"),
        ("turn", json!({"game": game, "opponent": {"run": 0, "generation": 0}}), "not started with"),
        ("hint", over.clone(), "game is over"),
        ("verdict", json!({"game": over, "line": 0, "every_box": false}), "drawn"),
        ("puzzle", json!({"set": "Berlekamp", "number": 14}), "1 to 13"),
        ("tree", json!({"game": game, "sims": 20_001}), "20000"),
    ] {
        let (status, message) = server.post(route, request);
        assert!(status == 400 && message.contains(cause), "{route}: {status} {message}");
    }

    let read = ("POST /api/read?name=large", "Host: localhost");
    assert_eq!(server.ask(read, &vec![b' '; (2 << 20) + 1]).0, 413);
    assert!(
        server.ask(read, &zstd::encode_all(&vec![b' '; 17 << 20][..], 1).unwrap()).1.contains("unpacked")
    );
}

#[test]
fn a_fifth_search_is_refused_while_the_board_still_answers() {
    let server = Server::start(&Sandbox::new(), "");
    let game = json!({"start": "7x7", "moves": []});

    let search = |_| {
        let mut stream = server.send(("POST /api/analyse", "Host: localhost"), game.to_string().as_bytes());
        stream.read_exact(&mut [0]).unwrap();
        stream
    };
    let searches = [(); 4].map(search);
    assert_eq!([server.post("hint", &game).0, server.post("view", &game).0], [429, 200]);

    drop(searches);
    assert_eq!(server.post("explain", &game).0, 200);
}

#[test]
fn a_busy_port_and_a_wrong_argument_are_named() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, "");
    let (_, port) = server.address.split_once(':').unwrap();

    sandbox.refuses(&format!("serve --no-open --port {port}"), 1, "is in use");
    sandbox.refuses("serve --no-open --port 0 .", 1, "is not a run");
    sandbox.refuses("serve --no-open --port 0 missing.dbl", 1, "no such file");
}

#[test]
fn an_analysis_goes_on_from_what_a_killed_server_kept_of_its_mirror() {
    let sandbox = Sandbox::new();
    let snapshots = |server: &Server, line: usize| {
        let game = json!({"start": "6x6", "moves": [line]}).to_string();
        let rows =
            BufReader::new(server.send(("POST /api/analyse", "Host: localhost"), game.as_bytes())).lines();
        rows.filter_map(|row| serde_json::from_str::<Value>(&row.unwrap()).ok())
    };
    let sims = |snapshot: Value| snapshot["sims"].as_u64().unwrap();

    let searched = sandbox.json("analyse 6x6:0 --player mcts:sims=3000").remove(0);
    let server = Server::start(&sandbox, "");
    let mut rows = snapshots(&server, 5);

    let at_once = rows.next().unwrap();
    assert_eq!(
        [&at_once["sims"], &at_once["lines"][0]["visits"]],
        [&searched["sims"], &searched["lines"][0]["visits"]]
    );
    assert!(sims(rows.next().unwrap()) >= 3000);

    let kept = || sandbox.json("analyse 6x6:0 --player mcts:sims=1").remove(0)["kept"].take();
    while sims(kept()) == 3000 {
        rows.next().unwrap();
    }
    drop(server);
    assert!(sims(snapshots(&Server::start(&sandbox, ""), 0).next().unwrap()) > 3000);
}

fn in_the_browser(file: &str) {
    let pytest = format!(
        "DOTZERO='{DOTZERO}' '{}' -B -m pytest -p no:cacheprovider '{ROOT}/tests/page/{file}'",
        python()
    );
    let ran = Sandbox::new().run_program("env", &pytest, "");
    assert_eq!(ran.status, Some(0), "{}{}", ran.out, ran.err);
}

mod needs_firefox {
    #[test]
    #[ignore = "needs Firefox"]
    fn the_main_screens_work() {
        super::in_the_browser("test_firefox.py");
    }
}

mod needs_chromium {
    use super::*;

    #[test]
    #[ignore = "needs Chromium and Playwright"]
    fn a_person_studies_their_games_and_takes_lessons() {
        in_the_browser("test_games.py");
    }

    #[test]
    #[ignore = "needs Chromium and Playwright"]
    fn a_request_that_fails_can_be_tried_again() {
        in_the_browser("test_failures.py");
    }

    #[test]
    #[ignore = "needs Chromium and Playwright"]
    fn a_person_plays() {
        in_the_browser("test_play.py");
    }

    #[test]
    #[ignore = "needs Chromium and Playwright"]
    fn a_person_analyses_and_is_told_why() {
        in_the_browser("test_analyse.py");
    }

    #[test]
    #[ignore = "needs Chromium and Playwright"]
    fn a_person_reviews_practises_and_looks_at_trees_and_runs() {
        in_the_browser("test_study.py");
    }

    #[test]
    #[ignore = "needs Chromium and Playwright"]
    fn every_screen_fits() {
        in_the_browser("test_looks.py");
    }
}
