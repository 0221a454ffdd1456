//! What is special to the diagrams of David Wilson's analysis program.

use anyhow::{Result, bail};

use super::row::DiagramRow;
use crate::game::Side;

/// Turns the two `#` that mark the dots of the last line drawn back into `+`.
pub fn restore_marked_dots(rows: &mut [DiagramRow]) {
    let mut dot_columns = Vec::new();
    let mut marks = Vec::new();

    for (index, row) in rows.iter().enumerate() {
        if could_be_marked_dots(row) {
            dot_columns.extend(row.columns_of('+'));
            let columns = row.columns_of('#').into_iter().filter(|&column| column < before_note(row).len());
            marks.extend(columns.map(|column| (index, column)));
        }
    }

    if marks.len().is_multiple_of(2) && marks.iter().all(|(_, column)| dot_columns.contains(column)) {
        for (index, column) in marks {
            rows[index].chars[column] = '+';
        }
    }
}

fn could_be_marked_dots(row: &DiagramRow) -> bool {
    let drawing = before_note(row);
    drawing.iter().all(|c| matches!(c, '+' | '#' | '-' | ' ' | '0'..='9'))
        && drawing.iter().any(|c| matches!(c, '+' | '-'))
}

fn before_note(row: &DiagramRow) -> &[char] {
    row.chars.split(|c| c.is_alphabetic()).next().unwrap_or_default()
}

/// Reads the row above a diagram: a penalty for the last move, then perhaps two sizes and the mover.
pub fn mover(heading: &DiagramRow) -> Result<Option<Side>> {
    let text = heading.text().to_uppercase();
    let mut words: Vec<&str> = text.split_whitespace().collect();

    let mover = match words.last() {
        Some(&"A") => Some(Side::A),
        Some(&"B") => Some(Side::B),
        _ => None,
    };
    if mover.is_some() {
        words.pop();
    }

    let numbers: Option<Vec<f64>> = words.iter().map(|word| word.parse().ok()).collect();
    match numbers.as_deref() {
        Some([0.0, ..]) => Ok(mover),
        Some([..0.0, ..]) => {
            bail!("it sets a penalty for the last move, which this game does not have; make it 0")
        }
        _ => Ok(None),
    }
}
