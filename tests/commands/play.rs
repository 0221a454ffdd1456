use serde_json::json;

use crate::sandbox::{DOTZERO, Sandbox};

#[test]
fn a_person_plays_a_whole_game_through_a_pipe() {
    let sandbox = Sandbox::new();
    let every_line: String = (0..12).map(|line| format!("{line}\n")).collect();
    let typed = format!(
        "undo\na1-c3\nhnit\n99\nhint\nA1 – B1\n10\nundo\nsave early.dbl\n{every_line}save game.txt\nquit\nunread\n"
    );
    let shown = sandbox.run_program(DOTZERO, "play 2x2 --player solver --side b --seed 2", &typed).ok().out;
    for expected in [
        "You are B",
        "no line of yours",
        "two neighbours",
        "did you mean `hint`",
        "0 to 11",
        "Hint: ",
        "line 10 is already drawn",
        "You lose",
        "=",
    ] {
        assert!(shown.contains(expected), "{expected}:\n{shown}");
    }
    assert!(!shown.contains('\u{1b}') && !shown.contains("unread"));
    assert_eq!(sandbox.json("show early.dbl")[0]["moves"].as_array().unwrap().len(), 1);
    assert!(sandbox.ok("show game.txt").out.contains("Game over"));
}

#[test]
fn hints_are_good_whoever_the_opponent_is() {
    let sandbox = Sandbox::new();
    let hints = |options: &str| {
        let shown = sandbox
            .run_program(DOTZERO, &format!("play berlekamp-3 --seed 1 {options}"), &"hint\n".repeat(5))
            .ok()
            .out;
        shown.matches("Hint: 7 ").count()
    };
    assert_eq!([hints("--player easy"), hints("--hints easy")], [5, 0]);
}

#[test]
fn save_refuses_a_format_that_it_lacks_and_the_file_that_the_game_came_from() {
    let sandbox = Sandbox::new();
    sandbox.write("start.txt", "2x2:0\n");
    let shown = sandbox
        .run_program(DOTZERO, "play start.txt --player easy", "1\nsave x.PNG\nsave ./start.txt\n")
        .ok()
        .out;
    assert!(shown.contains("no .png format") && shown.contains("is an input too"), "{shown}");
    assert!(sandbox.list("") == ["start.txt"] && sandbox.read("start.txt") == b"2x2:0\n");
}

#[test]
fn a_game_from_a_diagram_keeps_its_moves_and_gains_none() {
    let sandbox = Sandbox::new();
    sandbox.write("start", sandbox.ok("show 3x3:0,3,4,20").out);
    let names = ["game.txt", "game.dbl", "game.jsonl"];
    let saves = names.map(|name| format!("save {name}\n")).concat();
    sandbox.run_program(DOTZERO, "play start --player easy --seed 1", &format!("7\n23\n{saves}")).ok();

    let rows = names.map(|name| sandbox.json(&format!("show {name}")).remove(0));
    let moves = rows[0]["last_moves"].as_array().unwrap();
    assert!(
        moves.len() == 3 && moves[..2] == [json!(7), json!(23)] && rows.iter().all(|row| *row == rows[0]),
        "{rows:?}"
    );
    for name in names {
        assert_eq!(sandbox.ok(&format!("show {name} --move 0")).out.as_bytes(), sandbox.read("start"));
        assert_eq!(sandbox.json(&format!("review {name} --player solver")).len(), 3 + 1);
    }
}
