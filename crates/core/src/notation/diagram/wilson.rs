//! What is special to the diagrams of David Wilson's analysis program.

use anyhow::{Result, bail};

use super::grid::Row;
use crate::game::Side;

/// Turns the two `#` that mark the dots of the last line drawn back into `+`.
pub fn restore_marked_dots(rows: &mut [Row]) {
    let mut dot_columns = Vec::new();
    let mut marks = Vec::new();

    for (index, row) in rows.iter().enumerate() {
        if could_be_marked_dots(row) {
            dot_columns.extend(row.columns_of('+'));
            marks.extend(row.columns_of('#').into_iter().map(|column| (index, column)));
        }
    }

    if marks.len() == 2 && marks.iter().all(|(_, column)| dot_columns.contains(column)) {
        for (index, column) in marks {
            rows[index].chars[column] = '+';
        }
    }
}

fn could_be_marked_dots(row: &Row) -> bool {
    row.chars.iter().all(|c| matches!(c, '+' | '#' | '-' | ' ' | '0'..='9'))
        && row.chars.iter().any(|c| matches!(c, '+' | '-'))
}

/// Reads the row above a diagram: a penalty for the last move, then perhaps two sizes and the mover.
pub fn mover(heading: &Row) -> Result<Option<Side>> {
    let text = String::from_iter(&heading.chars).to_uppercase();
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
