//! Tells apart diagrams that stand one below another.

use std::ops::Range;

use super::row::DiagramRow;
use super::stated_mover;

/// The rows of each diagram, with the text that belongs to it.
pub fn split(rows: &[DiagramRow]) -> Vec<&[DiagramRow]> {
    let dot_rows = Vec::from_iter((0..rows.len()).filter(|&index| rows[index].is_dots()));
    let bands = Vec::from_iter(dot_rows.windows(2).map(|pair| Band::new(rows, pair[0] + 1..pair[1])));

    // Some programs draw a box three rows tall, so three blank rows may be just boxes with no lines.
    let lowest = |with_lines| {
        bands.iter().filter(|band| band.has_lines == with_lines).map(|band| band.rows.len()).min()
    };
    let box_height = lowest(true).or(lowest(false));

    let heading = &rows[..dot_rows.first().copied().unwrap_or(0)];
    let ending = &rows[dot_rows.last().copied().unwrap_or(0)..];
    let names_mover = |rows| !matches!(stated_mover(rows), Ok(None));
    let are_captions_above =
        names_mover(heading) || (!heading.iter().all(DiagramRow::is_blank) && !names_mover(ending));

    let mut diagrams = Vec::new();
    let mut start = 0;
    let mut first_band = 0;

    for (index, band) in bands.iter().enumerate() {
        let is_odd = band.rows.len() > 1 && Some(band.rows.len()) != box_height;
        let leaves_boxes_on_both_sides = index > first_band && index + 1 < bands.len();

        if !band.has_lines && (is_odd || band.has_words) && leaves_boxes_on_both_sides {
            let end = band.rows.start + rows_of_the_upper(&rows[band.rows.clone()], are_captions_above);
            diagrams.push(&rows[start..end]);
            start = end;
            first_band = index + 1;
        }
    }

    diagrams.push(&rows[start..]);
    diagrams
}

/// What stands between two rows of dots.
struct Band {
    rows: Range<usize>,
    has_lines: bool,
    /// Other than in a note on the right.
    has_words: bool,
}

impl Band {
    fn new(all: &[DiagramRow], rows: Range<usize>) -> Band {
        let dots = all[rows.start - 1].dots();
        let has_word = |row: &DiagramRow| row.word_from(0).is_some_and(|word| Some(&word) < dots.last());

        Band {
            has_lines: all[rows.clone()].iter().any(|row| row.has_line_under(&dots)),
            has_words: all[rows.clone()].iter().any(has_word),
            rows,
        }
    }
}

/// How many of the rows between two diagrams belong to the upper one. The widest blank space parts them. Where
/// that leaves a choice, text goes to the side on which the first diagram has its caption.
fn rows_of_the_upper(between: &[DiagramRow], are_captions_above: bool) -> usize {
    let blanks_from = |&index: &usize| between[index..].iter().take_while(|row| row.is_blank()).count();
    let is_start_of_space = |&index: &usize| index == 0 || !between[index - 1].is_blank();
    let places = (0..=between.len()).filter(is_start_of_space);

    // Of equals, the last one is chosen.
    let widest = if are_captions_above {
        places.rev().max_by_key(blanks_from)
    } else {
        places.max_by_key(blanks_from)
    };
    widest.unwrap_or(0)
}
