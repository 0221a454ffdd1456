//! The root's board, as one of Graphviz's HTML-like tables.

use crate::game::{Dot, Game, Side};
use crate::notation::svg::colours;

// In points.
const BOX_SIZE: usize = 26;
const DOT_SIZE: usize = 6;
const LINE_THICKNESS: usize = 3;
const DOT_COLUMN_WIDTH: usize = 14;
const DOT_ROW_HEIGHT: usize = 12;

const NO_SPACING: &str = r#"border="0" cellspacing="0" cellpadding="0""#;

/// A table with a cell for each dot, line and box. A free line is shown as its number.
pub fn board_table(game: &Game) -> String {
    let owners = game.owners();
    let columns = 2 * game.board().width() + 1;
    let rows = 2 * game.board().height() + 1;
    let mut table = format!("<table {NO_SPACING}>\n");

    for row in 0..rows {
        table += "<tr>";
        for column in 0..columns {
            table += &cell_at(game, &owners, column, row);
        }
        table += "</tr>\n";
    }

    let mover = game.position().mover();
    table + &format!(r#"<tr><td colspan="{columns}" height="20">{mover} to move</td></tr></table>"#)
}

fn cell_at(game: &Game, owners: &[Option<Side>], column: usize, row: usize) -> String {
    let x = column / 2;
    let y = row / 2;

    match (column % 2, row % 2) {
        (0, 0) => cell(DOT_COLUMN_WIDTH, DOT_ROW_HEIGHT, "white", &black_bar(DOT_SIZE, DOT_SIZE)),
        (1, 0) => {
            let horizontal =
                free_line(game, (x, y), (x + 1, y)).unwrap_or(black_bar(BOX_SIZE, LINE_THICKNESS));
            cell(BOX_SIZE, DOT_ROW_HEIGHT, "white", &horizontal)
        }
        (0, _) => {
            let vertical = free_line(game, (x, y), (x, y + 1)).unwrap_or(black_bar(LINE_THICKNESS, BOX_SIZE));
            cell(DOT_COLUMN_WIDTH, BOX_SIZE, "white", &vertical)
        }
        _ => match owners[game.board().cell_at((x, y)).index()] {
            Some(owner) => {
                let [fill, _] = colours(owner);
                cell(BOX_SIZE, BOX_SIZE, fill, &owner.to_string())
            }
            None => cell(BOX_SIZE, BOX_SIZE, "white", ""),
        },
    }
}

/// What to call the line between two dots, if it is free.
fn free_line(game: &Game, a: Dot, b: Dot) -> Option<String> {
    let line = game.board().between(a, b).filter(|&line| game.position().is_free(line))?;
    Some(format!(r##"<font color="#555555">{}</font>"##, game.names().short(line)))
}

fn cell(width: usize, height: usize, fill: &str, content: &str) -> String {
    format!(r#"<td width="{width}" height="{height}" bgcolor="{fill}">{content}</td>"#)
}

fn black_bar(width: usize, height: usize) -> String {
    let size = format!(r#"width="{width}" height="{height}" fixedsize="true""#);
    format!(r#"<table {NO_SPACING} {size}><tr><td {size} bgcolor="black"></td></tr></table>"#)
}
