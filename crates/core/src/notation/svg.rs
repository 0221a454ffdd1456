//! Draws a board as SVG.

use super::figure::Figure;
use crate::game::{Board, Dot, Game, Line, Side};
use crate::words::printable;

// In pixels.
const BOX_SIZE: usize = 48;
const BORDER: usize = 20;
const AXIS: usize = 16;

/// The colours of a side's boxes and lines: a fill, and ink. They differ in grey too.
pub fn colours(side: Side) -> [&'static str; 2] {
    match side {
        Side::A => ["#e8f1fb", "#1f5c9e"],
        Side::B => ["#f5c98f", "#8a4600"],
    }
}

/// Makes a user's text safe inside XML, and inside Graphviz's HTML-like labels.
pub fn escape(text: &str) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\\', "&#92;")
}

impl Figure<'_> {
    /// A whole SVG document.
    pub fn to_svg(&self, game: &Game) -> String {
        let board = game.board();
        let mut elements = Vec::from(self.header(board));

        for (cell, owner) in board.cells().zip(game.owners()) {
            if let Some(owner) = owner {
                elements.extend(owned_box(board.corner(cell), owner));
            }
        }

        for line in board.lines() {
            if game.position().is_free(line) {
                elements.extend(self.free_line(game, line));
            } else if self.highlights(game, line) {
                elements.push(stroke(board, line, r##"stroke-width="7" stroke="#d55e00""##));
            } else {
                elements.push(stroke(board, line, r##"stroke-width="4" stroke="#222""##));
            }
        }

        for row in 0..=board.height() {
            for column in 0..=board.width() {
                let (x, y) = pixel((column, row));
                elements.push(format!(r#"<circle cx="{x}" cy="{y}" r="4"/>"#));
            }
        }
        elements.extend(self.axis_labels(game));
        elements.join("\n") + "\n</svg>\n"
    }

    /// The opening tag, the title and the background.
    fn header(&self, board: Board) -> [String; 2] {
        let axis = if self.coordinates { AXIS } else { 0 };
        let width = 2 * BORDER + board.width() * BOX_SIZE + axis;
        let height = 2 * BORDER + board.height() * BOX_SIZE + axis;
        let left = -(axis as i32);
        let size = format!(r#"width="{width}" height="{height}" viewBox="{left} 0 {width} {height}""#);
        let style = r#"font-family="sans-serif" text-anchor="middle" stroke-linecap="round""#;
        let title = escape(self.title);

        [
            format!(r#"<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>"#),
            format!(r#"<title>{title}</title><rect x="{left}" width="100%" height="100%" fill="white"/>"#),
        ]
    }

    fn axis_labels(&self, game: &Game) -> Vec<String> {
        let [letters, numbers] = self.axes(game.names());
        let text = |x: i32, y: usize, name: &str| {
            format!(r##"<text x="{x}" y="{y}" font-size="13" fill="#666">{name}</text>"##)
        };
        let (_, bottom) = pixel((0, game.board().height()));

        let below = letters
            .iter()
            .enumerate()
            .map(|(x, letter)| text(pixel((x, 0)).0 as i32, bottom + BORDER + 8, letter));
        let beside = numbers.iter().enumerate().map(|(y, number)| text(-4, pixel((0, y)).1 + 4, number));
        below.chain(beside).collect()
    }

    /// A free line's shade, dashes and label, as far as it has them.
    fn free_line(&self, game: &Game, line: Line) -> Vec<String> {
        let board = game.board();
        let mut elements = Vec::new();

        if self.shaded == Some(line) {
            elements.push(stroke(board, line, r##"stroke-width="18" stroke="#2f86d6" opacity="0.35""##));
        }
        if self.marked.contains(&line) {
            elements.push(stroke(
                board,
                line,
                r##"stroke-width="4" stroke="#1a9850" stroke-dasharray="2 7""##,
            ));
        }
        if let Some(text) = self.label(game, line) {
            elements.push(label(board, line, &text));
        }
        elements
    }
}

fn pixel((x, y): Dot) -> (usize, usize) {
    (BORDER + x * BOX_SIZE, BORDER + y * BOX_SIZE)
}

/// A box's fill, and its owner's letter.
fn owned_box(corner: Dot, owner: Side) -> [String; 2] {
    let (x, y) = pixel(corner);
    let [fill, ink] = colours(owner);
    let middle = x + BOX_SIZE / 2;
    let baseline = y + BOX_SIZE / 2 + 7;

    [
        format!(r#"<rect x="{x}" y="{y}" width="{BOX_SIZE}" height="{BOX_SIZE}" fill="{fill}"/>"#),
        format!(r#"<text x="{middle}" y="{baseline}" font-size="20" fill="{ink}">{owner}</text>"#),
    ]
}

fn stroke(board: Board, line: Line, style: &str) -> String {
    let [(x1, y1), (x2, y2)] = board.dots(line).map(pixel);
    format!(r#"<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" {style}/>"#)
}

fn label(board: Board, line: Line, text: &str) -> String {
    const HALO: &str = r#"stroke="white" stroke-width="4" stroke-linejoin="round" paint-order="stroke""#;

    let [(x1, y1), (x2, y2)] = board.dots(line).map(pixel);
    let middle = (x1 + x2) / 2;
    let baseline = (y1 + y2) / 2 + 4;
    format!(r##"<text x="{middle}" y="{baseline}" font-size="12" fill="#666" {HALO}>{text}</text>"##)
}
