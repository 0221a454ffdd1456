//! Draws a board as SVG.

use crate::game::{Dot, Game, Line, Side};
use crate::words::printable;

const STEP: usize = 48;
const BORDER: usize = 20;

/// The colours of a side's boxes and lines: a fill, and ink. They differ in grey too.
pub fn colours(side: Side) -> [&'static str; 2] {
    if side == Side::A { ["#e8f1fb", "#1f5c9e"] } else { ["#f5c98f", "#8a4600"] }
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

/// How to draw.
#[derive(Default)]
pub struct Svg<'a> {
    pub title: &'a str,
    /// What to write on each free line. It must need no escaping.
    pub labels: Option<&'a dyn Fn(Line) -> String>,
    /// Free lines that are dashed, and one that is shaded.
    pub marked: &'a [Line],
    pub shaded: Option<Line>,
}

impl Svg<'_> {
    pub fn draw(&self, game: &Game) -> String {
        let board = game.board();
        let spot = |(x, y): Dot| (BORDER + x * STEP, BORDER + y * STEP);
        let (width, height) = (2 * BORDER + board.width() * STEP, 2 * BORDER + board.height() * STEP);
        let mut parts = vec![
            format!(
                r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" text-anchor="middle" stroke-linecap="round">"#
            ),
            format!(
                r#"<title>{}</title><rect width="100%" height="100%" fill="white"/>"#,
                escape(self.title)
            ),
        ];
        for (at, owner) in game.owners().into_iter().enumerate() {
            let Some(owner) = owner else { continue };
            let ((x, y), [fill, ink]) = (spot((at % board.width(), at / board.width())), colours(owner));
            parts.push(format!(r#"<rect x="{x}" y="{y}" width="{STEP}" height="{STEP}" fill="{fill}"/>"#));
            let (x, y) = (x + STEP / 2, y + STEP / 2 + 7);
            parts.push(format!(r#"<text x="{x}" y="{y}" font-size="20" fill="{ink}">{owner}</text>"#));
        }
        for line in board.lines() {
            let [(x1, y1), (x2, y2)] = board.dots(line).map(spot);
            let ends = format!(r#"x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}""#);
            if !game.position().is_free(line) {
                parts.push(format!(r##"<line {ends} stroke-width="4" stroke="#222"/>"##));
                continue;
            }
            if self.shaded == Some(line) {
                parts.push(format!(r##"<line {ends} stroke-width="18" stroke="#2f86d6" opacity="0.35"/>"##));
            }
            if self.marked.contains(&line) {
                parts.push(format!(
                    r##"<line {ends} stroke-width="4" stroke="#1a9850" stroke-dasharray="2 7"/>"##
                ));
            }
            if let Some(label) = self.labels.map(|label| label(line)).filter(|label| !label.is_empty()) {
                let (x, y) = ((x1 + x2) / 2, (y1 + y2) / 2 + 4);
                let halo = r#"stroke="white" stroke-width="4" stroke-linejoin="round" paint-order="stroke""#;
                parts.push(format!(
                    r##"<text x="{x}" y="{y}" font-size="12" fill="#666" {halo}>{label}</text>"##
                ));
            }
        }
        for (x, y) in (0..=board.height()).flat_map(|y| (0..=board.width()).map(move |x| spot((x, y)))) {
            parts.push(format!(r#"<circle cx="{x}" cy="{y}" r="4"/>"#));
        }
        parts.join("\n") + "\n</svg>\n"
    }
}
