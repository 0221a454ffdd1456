//! Draws a board as a `tikzpicture`, for a LaTeX document that uses the package tikz.

use super::figure::Figure;
use crate::game::{Dot, Game, Side};
use crate::words::printable;

/// A document can restyle the picture by changing these.
const STYLES: &str = r"  x=8mm, y=-8mm, line cap=round,
  drawn/.style={line width=1.4pt},
  last/.style={line width=2.6pt, red!75!black},
  marked/.style={line width=1.4pt, green!50!black, dash pattern=on 0.5pt off 3pt},
  A/.style={fill=blue!10}, B/.style={fill=orange!40},
  number/.style={font=\scriptsize, fill=white, inner sep=1pt},
  axis/.style={font=\footnotesize, gray}";

impl Figure<'_> {
    pub fn to_tikz(&self, game: &Game) -> String {
        let board = game.board();
        let mut commands = Vec::new();

        for (cell, owner) in board.cells().zip(game.owners()) {
            commands.extend(owner.map(|owner| owned_box(board.corner(cell), owner)));
        }

        for line in board.lines() {
            let style = match game.position().is_free(line) {
                true if self.marked.contains(&line) => "draw, marked",
                true => "",
                false if self.highlights(game, line) => "draw, last",
                false => "draw, drawn",
            };
            let label = self.label(game, line).map(|text| format!(" node[number] {{${text}$}}"));

            let [from, to] = board.dots(line);
            if !style.is_empty() || label.is_some() {
                commands.push(format!(r"\path[{style}] {from:?} --{} {to:?};", label.unwrap_or_default()));
            }
        }

        let (width, height) = (board.width(), board.height());
        commands.push(format!(r"\foreach \x in {{0,...,{width}}} \foreach \y in {{0,...,{height}}} \fill (\x, \y) circle[radius=1.8pt];"));

        let [letters, numbers] = self.axes(game.names());
        commands.extend(
            letters
                .iter()
                .enumerate()
                .map(|(x, letter)| format!(r"\node[axis, anchor=base] at ({x}, {height}.65) {{{letter}}};")),
        );
        commands.extend(
            numbers
                .iter()
                .enumerate()
                .map(|(y, number)| format!(r"\node[axis] at (-0.6, {y}) {{{number}}};")),
        );

        format!(
            "% {}\n\\begin{{tikzpicture}}[\n{STYLES}]\n  {}\n\\end{{tikzpicture}}\n",
            printable(self.title).replace('^', " "),
            commands.join("\n  ")
        )
    }
}

fn owned_box(corner: Dot, owner: Side) -> String {
    format!(r"\path[{owner}] {corner:?} rectangle node {{{owner}}} +(1, 1);")
}
