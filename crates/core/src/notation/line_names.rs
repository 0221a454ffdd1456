//! The names that players and programs give a line. Their shapes tell them apart, so a list needs no heading.

use anyhow::{Context, Result};

use crate::game::{Board, Dot, Line, Side};
use crate::words::quoted;

/// A place by a letter and a number, such as `b3`. Both count from 0 at the bottom left, and may lie off the board.
#[derive(Clone, Copy)]
pub(super) struct GridPlace {
    pub column: usize,
    pub row: usize,
}

/// A line, before the board's size is known.
#[derive(Clone, Copy)]
pub(super) enum LineName {
    Number(usize),
    /// Ours: `a1-b1`.
    Dots([GridPlace; 2]),
    /// Little Golem's, on one grid of dots, lines and boxes: `b1`.
    Grid(GridPlace),
    /// In Little Golem's downloads: `hfa`. Its dots count from the top left.
    Exported([Dot; 2]),
    /// CodinGame's, which is a box and its side: `A1 B`. These are that side's dots.
    BoxSide([GridPlace; 2]),
    /// OpenSpiel's: `P1(h,5,0)`. Its dots count from the top left.
    Action {
        player: Side,
        dots: [Dot; 2],
    },
}

/// Far beyond any board. It keeps sums from overflowing.
const FARTHEST: usize = 10_000;

impl GridPlace {
    pub fn parse(text: &str) -> Option<GridPlace> {
        let text = text.trim();
        let letter = text.bytes().next().filter(u8::is_ascii_alphabetic)?;
        let row = text[1..].parse::<usize>().ok().filter(|row| (1..FARTHEST).contains(row))?;
        Some(GridPlace { column: usize::from(letter.to_ascii_lowercase() - b'a'), row: row - 1 })
    }

    pub fn moved(self, right: usize, up: usize) -> GridPlace {
        GridPlace { column: self.column + right, row: self.row + up }
    }

    fn on(self, board: Board) -> Option<Dot> {
        (self.column <= board.width()).then_some((self.column, board.height().checked_sub(self.row)?))
    }

    /// On Little Golem's grid, the others are dots and boxes.
    fn is_line_of_grid(&self) -> bool {
        (self.column + self.row) % 2 == 1
    }
}

impl LineName {
    /// The lines of one item of a list, each as it is written. Only Little Golem's come run together. Empty if it
    /// is none.
    pub fn parse(item: &str) -> Vec<(LineName, &str)> {
        let single =
            item.parse().ok().map(LineName::Number).or_else(|| action(item)).or_else(|| box_side(item));
        if let Some(name) = single {
            return vec![(name, item)];
        }

        // Of two neighbouring dots, only one could be a line of the grid.
        match places(item).as_deref() {
            Some(run) if !item.contains('-') && run.iter().all(|(place, _)| place.is_line_of_grid()) => {
                run.iter().map(|&(place, written)| (LineName::Grid(place), written)).collect()
            }
            Some(&[(a, _), (b, _)]) => vec![(LineName::Dots([a, b]), item)],
            _ => Vec::new(),
        }
    }

    /// `typed` is for the message.
    pub fn on(self, board: Board, typed: &str) -> Result<Line> {
        let typed = quoted(typed);
        let dots = match self {
            LineName::Number(number) => return board.line(number),
            LineName::Action { dots, .. } | LineName::Exported(dots) => Some(dots),
            _ => self.places().and_then(|[a, b]| Some([a.on(board)?, b.on(board)?])),
        };

        let [a, b] = dots
            .filter(|dots| dots.iter().all(|&(x, y)| x <= board.width() && y <= board.height()))
            .with_context(|| match self {
                LineName::Dots(_) => format!(
                    "{typed} is not on a {board} board, whose dots are a1 to {}",
                    dot_name(board, (board.width(), 0))
                ),
                _ => format!("{typed} is not on a {board} board"),
            })?;
        board.between(a, b).with_context(|| format!("{typed} does not join two neighbours, as a1-b1 does"))
    }

    /// The width and the height that a board needs to have it. A number does not say.
    pub fn least_size(self) -> Option<(usize, usize)> {
        match self {
            LineName::Action { dots: [_, far], .. } | LineName::Exported([_, far]) => Some(far),
            _ => self.places().map(|[a, b]| (a.column.max(b.column), a.row.max(b.row))),
        }
    }

    /// Whether it comes from a site whose boards are all square.
    pub fn implies_square(self) -> bool {
        self.is_little_golems() || matches!(self, LineName::BoxSide(_))
    }

    pub fn is_little_golems(self) -> bool {
        matches!(self, LineName::Grid(_) | LineName::Exported(_))
    }

    fn places(self) -> Option<[GridPlace; 2]> {
        match self {
            LineName::Dots(dots) | LineName::BoxSide(dots) => Some(dots),
            LineName::Grid(GridPlace { column, row }) => {
                let first = GridPlace { column: column / 2, row: row / 2 };
                Some([first, first.moved(column % 2, row % 2)])
            }
            LineName::Number(_) | LineName::Action { .. } | LineName::Exported(_) => None,
        }
    }
}

/// Reads `a1-b1`, `a1b1` or `b1a2c2`.
fn places(item: &str) -> Option<Vec<(GridPlace, &str)>> {
    let mut places = Vec::new();

    for mut run in item.split('-').map(str::trim) {
        loop {
            let next =
                run.char_indices().skip(1).find(|(_, c)| c.is_alphabetic()).map_or(run.len(), |(at, _)| at);
            places.push((GridPlace::parse(&run[..next])?, &run[..next]));
            run = &run[next..];
            if run.is_empty() {
                break;
            }
        }
    }
    Some(places)
}

fn box_side(item: &str) -> Option<LineName> {
    let (cell, side) = item.split_once(' ')?;
    let corner = GridPlace::parse(cell)?;

    let [from, to] = match side.to_ascii_uppercase().as_str() {
        "L" => [(0, 0), (0, 1)],
        "R" => [(1, 0), (1, 1)],
        "B" => [(0, 0), (1, 0)],
        "T" => [(0, 1), (1, 1)],
        _ => return None,
    };
    Some(LineName::BoxSide([from, to].map(|(right, up)| corner.moved(right, up))))
}

fn action(item: &str) -> Option<LineName> {
    let item = item.to_ascii_lowercase();
    let (player, rest) = item.strip_suffix(')')?.split_once('(')?;
    let [direction, row, column] = rest.split(',').collect::<Vec<_>>()[..] else { return None };

    let number = |text: &str| text.parse::<usize>().ok().filter(|&number| number < FARTHEST);
    let (x, y) = (number(column)?, number(row)?);
    let end = match direction {
        "h" => (x + 1, y),
        "v" => (x, y + 1),
        _ => return None,
    };
    let player = [("p1", Side::A), ("p2", Side::B)].into_iter().find(|&(name, _)| name == player)?.1;
    Some(LineName::Action { player, dots: [(x, y), end] })
}

pub(super) fn column_name(x: usize) -> char {
    char::from(b'a' + x as u8)
}

pub(super) fn dot_name(board: Board, (x, y): Dot) -> String {
    format!("{}{}", column_name(x), board.height() + 1 - y)
}
