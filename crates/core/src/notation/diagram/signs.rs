//! Other programs and people draw the same picture with other signs.

use super::row::DiagramRow;

/// In OpenSpiel's boards. Its half strokes `╴ ╶` make a free line.
const BOX_DRAWING_DOTS: [char; 9] = ['┌', '┬', '┐', '├', '┼', '┤', '└', '┴', '┘'];
const HALF_STROKES: [char; 2] = ['╴', '╶'];
const OTHER_DOTS: [char; 7] = ['o', 'O', '.', '•', '·', '●', '*'];

/// The text with `+` for its dots. `None` if it is no diagram.
pub fn in_our_signs(content: &str) -> Option<String> {
    let content = content.replace(BOX_DRAWING_DOTS, "+").replace(HALF_STROKES, " ");
    if DiagramRow::split(&content).iter().any(DiagramRow::is_dots) {
        return Some(without_expected_output(&content));
    }
    OTHER_DOTS.into_iter().find_map(|dot| with_dots(&content, dot))
}

fn with_dots(content: &str, dot: char) -> Option<String> {
    let mut translated = String::new();
    let mut rows_of_dots = 0;

    for row in content.lines() {
        let drawing = before_note(row, dot);

        // Dots that touch are an ellipsis or a rule.
        if drawing.matches(dot).count() >= 2 && !drawing.contains(&String::from_iter([dot, dot])) {
            rows_of_dots += 1;
            translated += &drawing.replace(dot, "+");
            translated += &row[drawing.len()..];
        } else {
            translated += row;
        }
        translated.push('\n');
    }
    (rows_of_dots >= 2).then_some(translated)
}

/// As far as the first word that holds anything but dots and strokes.
fn before_note(row: &str, dot: char) -> &str {
    match row.find(|c| c != dot && !matches!(c, '-' | '=' | ' ' | '\t')) {
        Some(other) => row[..other].trim_end_matches(|c: char| !c.is_whitespace()),
        None => row,
    }
}

/// KSquares' test reports have the position under `Input:`, and the answer beside it.
fn without_expected_output(content: &str) -> String {
    let rows = DiagramRow::split(content);
    let heading = rows
        .iter()
        .map(|row| row.text().to_ascii_lowercase())
        .find(|row| row.trim_start().starts_with("input:"));

    match heading.and_then(|heading| heading.find("expected output:")) {
        Some(column) => {
            rows.iter().map(|row| String::from_iter(row.chars.iter().take(column)) + "\n").collect()
        }
        None => content.into(),
    }
}
