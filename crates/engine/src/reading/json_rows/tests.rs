//! Objects are found in any layout, and a bad one is named by its row.

use std::io::BufReader;

use serde_json::{Value, json};

use super::*;

/// Reads `content` in pieces of `piece` bytes.
fn objects_in_pieces(content: &[u8], piece: usize) -> Result<Vec<Value>> {
    let reader = BufReader::with_capacity(piece, std::io::Cursor::new(content.to_vec()));
    all_objects(Box::new(reader))
}

fn objects(content: &str) -> Result<Vec<Value>> {
    all_objects(text::unpack(std::io::Cursor::new(content.to_owned()))?)
}

fn all_objects(reader: Reader) -> Result<Vec<Value>> {
    let mut rows = JsonRows::new(reader, "f".into());
    let mut objects = Vec::new();
    while rows.advance()? {
        objects.push(rows.get()?);
    }
    Ok(objects)
}

#[test]
fn lines_and_arrays_give_the_same_objects() {
    let expected = [json!({"a": "}\"\u{a0}"}), json!({"b": [1]})];
    let rows = "\u{feff}{\"a\":\"}\\\"\u{a0}\"}\u{a0}\r\n\r\n{\"b\":\u{a0}[1]}";
    let among_remarks = format!("# {{\n```json\n{rows}\n// \"\n```");
    let array = serde_json::to_string_pretty(&expected).unwrap();

    for content in [rows, &among_remarks, &array] {
        assert_eq!(objects(content).unwrap(), expected);
    }
}

#[test]
fn any_valid_layout_is_read_wherever_the_input_is_cut_into_pieces() {
    let content = "[\n{\"a\":\n{\n\"b\": [\n{}]},\u{a0}\"c\": [NaN, -Infinity, \"\\\"NaN\u{a0}\"]},\n{\"d\": -1.5e3}\n]";
    let expected =
        [json!({"a": {"b": [{}]}, "c": ["NaN", "-Infinity", "\"NaN\u{a0}"]}), json!({"d": -1500.0})];

    for piece in 1..=content.len() {
        assert_eq!(objects_in_pieces(content.as_bytes(), piece).unwrap(), expected, "{piece}");
    }
}

#[test]
fn names_in_windows_1252_keep_their_letters() {
    for name in ["Café", "Größe", "Übung 3", "niño", "São João", "Søren–Åsa", "5×5", "“à\u{a0}deux”"]
    {
        let row = json!({"name": name});
        let text = row.to_string();
        let (bytes, ..) = encoding_rs::WINDOWS_1252.encode(&text);
        assert_eq!(objects_in_pieces(&bytes, 7).unwrap(), [row]);
    }
}

#[test]
fn a_run_of_zeros_is_damage_wherever_it_stands() {
    let content = b"{\"a\": \"text\"}\n# a remark\n{\"b\": 123}\n";

    for place in 0..=content.len() {
        for zeros in [1, 2, 4096] {
            let damaged = [&content[..place], &vec![0; zeros], &content[place..]].concat();
            for piece in [1, 2, 7, 1 << 16] {
                assert!(
                    objects_in_pieces(&damaged, piece).is_err(),
                    "{zeros} at {place}, in pieces of {piece}"
                );
            }
        }
    }
}

#[test]
fn the_depth_that_the_limit_names_is_read() {
    let nested = |depth: usize| format!("{{\"a\":{}{}}}", "[".repeat(depth - 1), "]".repeat(depth - 1));

    assert!(objects(&nested(127)).is_ok());
    assert!(format!("{:#}", objects(&nested(128)).unwrap_err()).contains("limit of 127"));
}

#[test]
fn a_bad_row_is_named_by_its_number() {
    let deep = format!("{{\"a\":{}", "[".repeat(200));
    let long = format!("{{\"a\":\"{}\"}}", "x".repeat(2 * LONGEST));

    for (bad, cause) in [
        ("{\"a\":1,", "cut off"),
        ("{\"a", "cut off"),
        ("7", "not a JSON object"),
        ("{a}", "not valid JSON"),
        ("{\"a\":[1\u{a0}2]}", "not valid JSON"),
        ("{\"a\":1\u{feff}2}", "not valid JSON"),
        (&deep, "nested"),
        (&long, "1 MiB"),
    ] {
        let error = objects(&format!("{{}}\n\n{bad}\n{{}}\n")).unwrap_err();
        let message = format!("{error:#}");
        assert!(message.starts_with("f, row 3: "), "{message}");
        assert!(message.contains(cause), "{message}");
    }
}
