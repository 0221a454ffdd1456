//! A file gives the same position however it was saved, or an error that names its row.

use crate::sandbox::{DOTZERO, Sandbox};

const GAME: &str = "3x2:0,3,4,7,15,13";

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

pub fn as_saved(clean: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let untidy = format!("\n\n  {}\n", clean.replace('\n', " \t\n  ").replace(' ', "\u{a0}"));
    let old_mac = clean.replace('\n', "\r");
    let encoded = [utf16(&marked, u16::to_le_bytes), utf16(&marked, u16::to_be_bytes)];
    let compressed = zstd::encode_all(marked.as_bytes(), 0).unwrap();
    [marked, untidy, old_mac].map(String::into_bytes).into_iter().chain(encoded).chain([compressed]).collect()
}

#[test]
fn every_format_reads_back_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let expected = sandbox.ok(&format!("show {GAME}")).out;
    let dbl = sandbox.ok(&format!("show {GAME} --format dbl")).out;
    let row = sandbox.ok(&format!("show {GAME} --format row")).out;
    let mut files: Vec<Vec<u8>> = [&expected, &row].into_iter().flat_map(|clean| as_saved(clean)).collect();
    files.extend(
        [
            format!("Caf\u{e9} game - round 2\n```\n{}```\n", expected.replace("--", "––").to_lowercase()),
            format!("Club night\n# a comment\n{}", dbl.replace("(0, 0) - (1, 0)", "(1,0)—(0,0) # first")),
            format!("# from the club\n```json\n{row}```\n"),
            "> 3x2\n> 1. 0 2.\n> 3\n> 4 4.\n> 7 15 13".into(),
            "+-+ + +\n|B|\n+-+ + +\n      |\n\n+ +-+ +\nB to move".into(),
            "3x2 final\n3X2\n1. A3–B3 2. A2–A3\n3) b2-b3\n4. a2 - b2, 15, 13\n".into(),
            "[\n {\"width\": 3.0, \"height\": 2, \"name\": null,\n \"moves\": [0, 3.0, \"b2-b3\", 7, 15, 13]}\n]".into(),
            "+-+ + +\n|B|\n+-+ + +\n      |\n+ +-+ +\nB to move".into(),
        ]
        .map(String::into_bytes),
    );
    files.push([b"Caf\xe9\n", dbl.as_bytes()].concat());
    for content in files {
        sandbox.write("file", &content);
        assert_eq!(sandbox.ok("show file").out, expected, "{}", String::from_utf8_lossy(&content));
    }
    assert_eq!(sandbox.run_program(DOTZERO, "show -", &dbl).ok().out, expected);
}

#[test]
fn what_is_unclear_is_named_with_its_row() {
    let sandbox = Sandbox::new();
    for (content, expected) in [
        (" \n", "the file is empty"),
        ("2,2\n\n(0, 0) - (1, 1)", "row 3: (0, 0) and (1, 1) are not neighbours"),
        ("2,2\n(2, 0) - (3, 0)", "row 2: (3, 0) is off the board"),
        ("(0, 0) - (1, 0)", "size is missing"),
        ("2,2\n(0, 0) - (1, 0)\n(1,0) - (0,0)", "row 3: `(1,0) - (0,0)` is already drawn"),
        ("5x5\n1.d5 2.k4\n3.i2 4.f11d5", "row 3: turn 4: `d5` is already drawn"),
        ("[Size \"4\"]\n\n;b[haa];r[vaa];b[haa]", "the game at row 1: turn 3: `haa` is already drawn"),
        ("[Size \"4\"]\n\n;b[haa];b[vaa]", "turn 2: `vaa` is not by the player whose turn it is"),
        ("[Size \"4\"]\n\n;b[haa];r[va", "turn 2: `r[va` is no turn, or is cut off"),
        ("1.e8 2.a2\n5x5\n1.g4", "row 1: these moves have no board"),
        ("5x5\n1 c8\n2 e8", "both bare numbers and Little Golem's names"),
        ("www.trmph.com/dnb/board#5,b1a2...", "the link is cut short"),
        ("www.trmph.com/dnb/board#5,b1a", "the link is cut short"),
        (";b[haa];r[vaa]", "size is missing"),
        ("www.trmph.com/dnb/board#5&#44;b1a2", "a comma must follow the link's size"),
        ("+--x--x\n|\n+  +  +\n\n+  +  +", "row 2: its lines are not between two rows of dots"),
        ("Games\n{\"width\":1,\"height\":1,\"moves\":[]}", "row 2 is JSON, but the text above it is not"),
        ("3\0x\u{0}3\0", "not UTF-8"),
        ("2x2\n0\n0", "row 3: move 2: line 0 is already drawn"),
        ("+--+  +\n|  |\n+--+  +", "row 2: box 1 is closed and needs an owner"),
        ("+--+  +\n|A |\n+--+  +", "add a row `A to move`"),
        ("+--+  +\n |\n+--+  +", "row 2: the `|` in column 2"),
        ("+--+  +\n\n+-+  +", "row 3: its dots do not line up"),
        ("+--+  +     +  +  +\n\n+  +  +     +--+  +", "row 1: two diagrams stand side by side"),
        ("+--+  +\n\n+  +  +\nLast moves in order: 1", "row 4: line 1 cannot have been drawn last"),
        (r#"{"width":1,"height":1,"moves":[],"score":[1,0]}"#, "row 1: `score` is [1, 0]"),
        (r#"{"width":1,"height":1,"drawn":[0,1,2,3]}"#, "needs `score`"),
        (r#"{"width":1.5,"height":1,"moves":[]}"#, "`width`"),
        (r#"{"width":1,"height":1,"moves":[0],"answers":[0]}"#, "`answers`: line 0 is already drawn"),
        (r#"{"width":2,"height":1,"moves":[],"margin":1}"#, "2 open boxes"),
    ] {
        sandbox.write("file", content);
        sandbox.refuses("show file", 1, expected);
    }
    sandbox.write("file", "+--+  +\n|A |\n+--+  +\nA to move");
    sandbox.refuses("show file --format dbl", 1, "order of the moves");
}

#[test]
fn a_note_may_stand_beside_any_row_of_a_diagram() {
    let sandbox = Sandbox::new();
    let clean = sandbox.ok(&format!("show {GAME}")).out;
    let rows = Vec::from_iter(clean.lines());

    for dot in ["+", "o", "."] {
        for note in ["one more line", "B is +3 up | or is it?", "<- c++ solver", "+1 for me"] {
            for noted in 0..5 {
                let row = |(index, row): (usize, &&str)| {
                    format!("{:13}{}\n", row.replace('+', dot), if index == noted { note } else { "" })
                };
                sandbox.write("file", String::from_iter(rows.iter().enumerate().map(row)));
                assert_eq!(sandbox.ok("show file").out, clean, "{dot} {note} {noted}");
            }
        }
    }
}

#[test]
fn stacked_diagrams_keep_their_own_captions() {
    let sandbox = Sandbox::new();
    let drawing = "+--+  +\n|A |\n+--+  +\n\n+  +  +\n";

    for content in [
        format!("{drawing}A to move\n{drawing}B to move\n"),
        format!("{drawing}A to move\n\nProblem 2\n{drawing}B to move\n"),
        format!("{drawing}\nA to move\n\n{drawing}\nB to move\n"),
        format!("A to move\n{drawing}B to move\n{drawing}"),
        format!("A to move\n\n{drawing}\nB to move\n\n{drawing}"),
        format!("{drawing}A to move\n\n\nB to move\n\n{drawing}"),
    ] {
        sandbox.write("file", &content);
        let scores = Vec::from_iter(sandbox.json("solve file").iter().map(|row| row["score"].to_string()));
        assert_eq!(scores, ["[1,0]", "[0,1]"], "{content}");
    }

    sandbox.write("file", format!("One\n+  +\n\n+  +\nTwo: A to move\n{drawing}Three: B to move\n{drawing}"));
    assert_eq!(sandbox.json("show file --row 2")[0]["score"].to_string(), "[1,0]");

    // Boxes that are three rows tall, and have no lines.
    sandbox.write("file", "+-----+\n|\n|\n|\n+     +\n\n\n\n+-----+\n");
    assert_eq!(sandbox.json("show file")[0]["height"], 2);
}

#[test]
fn names_from_files_stay_text() {
    let sandbox = Sandbox::new();
    sandbox.write("row", r#"{"name":"<b>\u001b[2J\"\\N&","width":2,"height":2,"moves":[],"answers":[3]}"#);
    for arguments in ["show row --format svg", "analyse row --player rollout --dot -"] {
        assert!(sandbox.ok(arguments).out.contains("&lt;b&gt;\u{fffd}[2J&quot;&#92;N&amp;"));
    }
    for arguments in ["solve row", "puzzles row --player easy --show", "puzzles row --list"] {
        assert!(sandbox.ok(arguments).out.contains("<b>\u{fffd}[2J"));
    }
}

#[test]
fn what_is_past_a_limit_is_refused_also_under_a_cap_on_memory() {
    let sandbox = Sandbox::new();
    sandbox.ok("train --run run --generations 0 --set network.width=8 --set network.layers=1");
    let model = sandbox.read("run/models/000000.safetensors");
    let honest = br#"width\":8,\"layers\":1,\"features\":true"#;
    let boast = br#"width\":512,\"layers\":32,\"features\":true"#;
    let at = model.windows(honest.len()).position(|window| window == honest).unwrap();
    let header = u64::from_le_bytes(model[..8].try_into().unwrap()) + (boast.len() - honest.len()) as u64;
    sandbox.write(
        "boast",
        [&header.to_le_bytes()[..], &model[8..at], boast, &model[at + honest.len()..]].concat(),
    );
    sandbox.write("deep", format!("{{\"a\":{}", "[".repeat(1 << 19)));
    for (arguments, expected) in [
        ("show /dev/zero", "limit of 1 MiB"),
        ("stats deep", "limit of 127"),
        ("puzzles --model boast", "has the shape"),
        ("train --set network.width=1000000", "from 2 to 512"),
        ("analyse 5x5 --player mcts:sims=99999999999", "from 1 to 10000000"),
        ("arena easy easy --threads 100000", "from 1 to 1024"),
    ] {
        let ran = sandbox.run_program(
            "sh",
            &format!("-c 'ulimit -d 2000000; exec \"$0\" {arguments}' '{DOTZERO}'"),
            "",
        );
        assert!(matches!(ran.status, Some(1 | 2)) && ran.err.contains(expected), "{arguments}: {}", ran.err);
    }
}

#[test]
fn a_dbl_file_that_could_be_either_programs_says_how_it_was_read() {
    let sandbox = Sandbox::new();
    // The top and the left side of Dabble's first box.
    let moves = "(1, 0) - (1, 1)\r\n(0, 1) - (1, 1)\r\n";
    let [of_dabble, of_ksquares] =
        ["3x2:0,3", "4x3:5,9"].map(|game| sandbox.ok(&format!("show {game} --json")).out);
    for (name, size, flag, expected, remark) in [
        (
            "a.dbl",
            "4, 3",
            "",
            &of_dabble,
            "read as Dabble's, on 3x2. It could be KSquares' too: for that, add --dbl ksquares",
        ),
        ("a.dbl", "4,3", "", &of_ksquares, "add --dbl dabble"),
        ("a.dabble.dbl", "4,3", "", &of_dabble, "add --dbl ksquares"),
        ("a.dbl", "4, 3", "--dbl KSquares", &of_ksquares, ""),
        ("a.dbl", "4,3", "--dbl dabble", &of_dabble, ""),
    ] {
        sandbox.write(name, format!("{size}\r\n{moves}"));
        let ran = sandbox.ok(&format!("show {name} --json {flag}"));
        assert!(
            ran.out == *expected && ran.err.contains(remark) && ran.err.is_empty() == remark.is_empty(),
            "{size} {flag}: {}",
            ran.err
        );
    }
    sandbox.write("rim.dbl", "4, 3\r\n(0, 0) - (1, 0)\r\n");
    let ran = sandbox.ok("show rim.dbl");
    assert_eq!((ran.out, ran.err), (sandbox.ok("show 4x3:0").out, String::new()));
    sandbox.refuses("show rim.dbl --dbl dabble", 1, "row 2: no line of 3x2 parts the boxes");
}

#[test]
fn wilsons_diagrams_are_read_unless_they_set_a_penalty() {
    let sandbox = Sandbox::new();
    let expected = sandbox.ok("show 2x2:0,2,3,5,11").out;
    for content in
        ["0 256 4 A\n+-+ +\n|B|\n+-+ +\n\n+ +-+", "+---+ -2+\n| B |  -2\n+---+   +\n\n+   #---#\nA to move"]
    {
        sandbox.write("file", content);
        assert_eq!(sandbox.ok("show file").out, expected);
    }
    sandbox.write("file", "-2\n+-+ +\n\n+ + +");
    sandbox.refuses("show file", 1, "row 1: it sets a penalty");
}

#[test]
fn a_folders_name_stays_text() {
    let sandbox = Sandbox::new();
    let run = "a\u{1b}[2J\u{9b}b";
    for command in [
        format!("train --run {run} --generations 0 --set network.width=8"),
        format!("train --run {run} --json"),
        format!("report {run}"),
        format!("selfplay --player solver --board 2x2 --games 1 --out {run}/rows"),
        format!("export {run}/rows --out {run}/arrays"),
    ] {
        let ran = sandbox.ok(&command);
        assert!(!(ran.out + &ran.err).contains(['\u{1b}', '\u{9b}']), "{command:?}");
    }
    assert_eq!(sandbox.json(&format!("train --run {run}")).pop().unwrap()["run"], run);
}
