//! Positions in other programs' formats. tests/foreign has them, and what each must give.

use serde_json::{Value, json};

use crate::inputs::as_saved;
use crate::sandbox::{ROOT, Sandbox, json_rows};

fn foreign(name: &str) -> String {
    std::fs::read_to_string(format!("{ROOT}/tests/foreign/{name}")).unwrap()
}

fn assert_is(row: &Value, expected: &Value) {
    let sorted = |row: &Value| {
        let lines = row.get("drawn").unwrap_or(&row["moves"]).as_array().unwrap();
        let mut lines = Vec::from_iter(lines.iter().map(Value::as_u64));
        lines.sort();
        lines
    };
    assert_eq!(sorted(row), sorted(expected), "{expected}");

    for field in
        ["width", "height", "score", "moves"].into_iter().filter(|&field| expected.get(field).is_some())
    {
        assert_eq!(row[field], expected[field], "{expected}");
    }
}

#[test]
fn each_is_read_however_it_was_saved_or_refused_with_the_cause() {
    let sandbox = Sandbox::new();

    for expected in json_rows(&foreign("expected.jsonl")) {
        let name = expected["file"].as_str().unwrap();
        if name == "contest-gbk.txt" {
            sandbox.refuses(&format!("show '{ROOT}/tests/foreign/{name}'"), 1, "the file is not UTF-8");
            continue;
        }

        let clean = foreign(name).replace("\r\n", "\n");
        let mut files = as_saved(&clean);
        files.push(clean.clone().into());

        if expected.get("refused").is_none() && !clean.starts_with('{') {
            files.extend(
                [format!("Club night, round 2\n```\n{clean}\n```\n"), clean.to_uppercase()]
                    .map(String::into_bytes),
            );
        }

        for content in files {
            sandbox.write(name, content);
            let Some(cause) = expected["refused"].as_str() else {
                let games = expected["games"].as_array().cloned().unwrap_or(vec![expected.clone()]);
                for (row, game) in (1..).zip(&games) {
                    assert_is(&sandbox.json(&format!("show {name} --row {row}"))[0], game);
                }
                sandbox.refuses(&format!("show {name} --row {}", games.len() + 1), 1, "there is no row");
                continue;
            };

            let words = [
                "size is missing",
                "penalty",
                "side by side",
                "score is not level",
                "start again",
                "does not begin at turn 1",
            ];
            sandbox.refuses(
                &format!("show {name}"),
                1,
                words.iter().find(|words| cause.contains(*words)).unwrap(),
            );
        }
    }
}

#[test]
fn a_flag_settles_what_the_content_cannot() {
    let sandbox = Sandbox::new();

    for (name, flag, value, field, expected) in [
        ("golem-opening.txt", "--size", "4x4", "moves", json!([32, 30, 34, 11])),
        ("openspiel-dbn-oblong.txt", "--size", "3x2", "drawn", json!([0, 1, 2, 6, 11, 14, 15])),
        ("openspiel-board-uneven.txt", "--mover", "b", "score", json!([0, 2])),
    ] {
        sandbox.write(name, foreign(name));
        sandbox.refuses(&format!("show {name}"), 1, flag);
        assert_eq!(sandbox.json(&format!("show {name} {flag} {value}"))[0][field], expected);
    }

    assert!(sandbox.ok("show 2,6 --size 2x2").err.contains("--numbering openspiel"));
    assert_eq!(sandbox.json("show 2x2:2,6 --numbering openspiel")[0]["moves"], json!([5, 2]));
    sandbox.refuses("show 2x2:2,6 --size 3x3", 1, "not that of --size");
    sandbox.refuses("show 'P1(h,0,0) P1(h,0,1)' --size 2x2", 1, "whose turn");
    sandbox.refuses("show '2.b1 1.a2' --size 2x2", 1, "turn 1 stands after turn 2");

    sandbox.write("spoilt", "b1 oops\na2 c2");
    sandbox.refuses("show spoilt --size 2x2", 1, "row 1: move 2: `oops`");
}

#[test]
fn what_is_written_is_what_the_other_program_writes() {
    let sandbox = Sandbox::new();
    let shown = |name: &str, format: &str| {
        sandbox.ok(&format!("show '{ROOT}/tests/foreign/{name}' --format {format}")).out
    };
    let rows = |text: &str| {
        Vec::from_iter(text.lines().filter(|row| !row.is_empty() && !row.starts_with('#')).map(String::from))
    };

    for (name, format) in [
        ("dabble-game.dbl", "dabble"),
        ("golem-with-size.txt", "golem"),
        ("trmph-link.txt", "trmph"),
        ("openspiel-state.txt", "openspiel"),
    ] {
        assert_eq!(rows(&shown(name, format)), rows(&foreign(name)));
    }

    let [ours, theirs] = [shown("contest-game.txt", "contest"), foreign("contest-game.txt")]
        .map(|text| json_rows(&text).remove(0));
    for field in ["winner", "RScore", "BScore", "game"] {
        assert_eq!(ours[field], theirs[field]);
    }

    let expected = shown("contest-game.txt", "row");
    for format in ["golem", "trmph"] {
        let text = shown("contest-game.txt", format);
        assert_eq!(sandbox.ok(&format!("show '{text}' --json")).out, expected);
    }
}

#[test]
fn a_file_of_games_is_reviewed_with_a_summary_for_each_player() {
    let sandbox = Sandbox::new();
    let swapped =
        foreign("contest-game.txt").replace(r#""R": "Red", "B": "Blue""#, r#""R": "Blue", "B": "Red""#);
    sandbox
        .write("games", [foreign("contest-game.txt"), swapped, foreign("contest-unfinished.txt")].concat());

    let rows = sandbox.json("review games --player solver --puzzles puzzles.jsonl");
    let [.., red, blue] = &rows[..] else { panic!("{rows:?}") };
    assert_eq!((rows.len(), &red["player"], &blue["player"]), (5, &json!("Red"), &json!("Blue")));
    assert_eq!(["games", "wins", "losses"].map(|field| red[field].clone()), [3, 1, 1]);

    let mut boxes_lost = 0;
    for (row, side) in [(1, "A"), (2, "B"), (3, "A")] {
        let moves = sandbox.json(&format!("review games --row {row} --player solver"));
        boxes_lost += moves
            .iter()
            .filter(|row| row["mover"] == side)
            .filter_map(|row| row["boxes_lost"].as_u64())
            .sum::<u64>();
    }
    assert!(boxes_lost > 0 && red["boxes_lost"] == boxes_lost);
    assert!(
        sandbox.rows("puzzles.jsonl").last().unwrap()["name"].as_str().unwrap().starts_with("row-3-move-")
    );
}

#[test]
fn every_form_with_several_games_serves_as_a_file_of_rows() {
    let sandbox = Sandbox::new();
    let moves_only = foreign("golem-export-moves.txt").repeat(2);

    for (content, count) in [
        (foreign("golem-export-archive.txt"), 4),
        (foreign("trmph-links.txt"), 3),
        (foreign("diagrams-stacked.txt"), 2),
        (format!("Game 1\n{0}\nGame 2\n{0}", foreign("golem-with-size.txt")), 2),
        (foreign("contest-record.dbr").repeat(2), 2),
        (moves_only, 2),
    ] {
        sandbox.write("games", &content);
        assert_eq!(sandbox.json("solve games --time 1ms").len(), count, "{content}");
        assert_eq!(sandbox.json("stats games --column lines_left")[0]["count"], count);
        assert_eq!(sandbox.json("puzzles games --player easy").pop().unwrap()["skipped"], count);

        // They are read, and have nothing to learn from.
        sandbox.refuses("fit games --out model", 1, "no row has `margins`");
        sandbox.refuses("export games --out arrays.npz", 1, "`margin`");
    }
}

#[test]
fn an_archive_of_little_golem_is_reviewed_by_its_players_names_whatever_its_length() {
    let sandbox = Sandbox::new();
    let archive = foreign("golem-export-archive.txt");
    sandbox.write("games", format!("Games of First\n4 found\n\n{archive}"));

    let rows = sandbox.json("review games --player hard");
    assert_eq!((rows.len(), &rows[4]["player"], &rows[4]["games"]), (6, &json!("First"), &json!(4)));

    sandbox.write("games", (archive + "\n").repeat(1000));
    assert_eq!(sandbox.json("show games --row 3998")[0]["name"], "Club ladder 2");
}

#[test]
fn links_and_exports_survive_mail_and_chat() {
    let sandbox = Sandbox::new();
    let broken = |text: &str| {
        let rows = text.trim().as_bytes().chunks(71).map(|row| String::from_utf8_lossy(row) + "\n");
        String::from_iter(rows)
    };
    let link = foreign("trmph-links.txt").lines().nth(1).unwrap().to_owned();
    let export = foreign("golem-export-moves.txt");

    for (clean, mangled) in [
        (&link, broken(&link) + "Thanks"),
        (&link, format!("See [{link}]({link}).")),
        (
            &link,
            format!(
                "https://chat.example/out?to={}&from=1",
                link.replace('/', "%2F").replace('#', "%23").replace(',', "%252C")
            ),
        ),
        (&link, broken(&link).replace('\n', "\n> ")),
        (&link, broken(&link).trim().replace('\n', "=\n\n") + ". What now?"),
        (&link, link.replace(',', "\t")),
        (&link, format!("{link},won\n<{link}>")),
        (&link, format!("{link} b3 is best\n2024")),
        (&export, export.replace(';', "; ")),
        (&export, export.replace(';', "\n")),
        (&export, broken(&export)),
        (&export, format!("{};b[resign]", export.trim())),
    ] {
        sandbox.write("file", &mangled);
        assert_eq!(sandbox.json("show file"), sandbox.json(&format!("show '{clean}'")), "{mangled}");
    }
}
