//! Players that go by rules of thumb.

use dotzero_core::game::{Game, Line, Offer, Place, Position, StartingBoard, StringsAndCoins};
use dotzero_core::rng::Rng;
use rand::RngExt;
use rand::seq::IndexedRandom;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Heuristic {
    Random,
    /// Takes a box, or else draws a safe line.
    Easy,
    /// As `Easy`, and gives away the fewest boxes.
    Medium,
    /// As `Medium`, and double-deals: it declines boxes to keep control.
    Hard,
}

impl Heuristic {
    /// The lines that the rule allows. Empty only when the game is over.
    pub fn lines(self, position: &Position) -> Vec<Line> {
        let lines =
            |wanted: &dyn Fn(Line) -> bool| position.free_lines().filter(|&line| wanted(line)).collect();

        match (self, position.offer()) {
            (Heuristic::Random, _) => lines(&|_| true),
            (Heuristic::Hard, Offer::Choice { take, decline, .. }) => {
                vec![if is_control_worth_it(position, take) { decline } else { take }]
            }
            (Heuristic::Hard, Offer::Take(line)) => vec![line],
            (_, Offer::Choice { .. } | Offer::Take(_)) => lines(&|line| position.gain(line) > 0),
            _ if has_safe_line(position) => lines(&|line| position.is_safe(line)),
            (Heuristic::Easy, _) => lines(&|_| true),
            (Heuristic::Medium, _) => cheapest_sacrifices(position),
            (Heuristic::Hard, _) => without_half_hearted_handouts(position, cheapest_sacrifices(position)),
        }
    }

    pub fn line(self, position: &Position, rng: &mut Rng) -> Option<Line> {
        self.lines(position).choose(rng).copied()
    }
}

fn has_safe_line(position: &Position) -> bool {
    position.free_lines().any(|line| position.is_safe(line))
}

/// Whether whoever moves after the offer is gone will have to open a long chain or a loop.
fn is_control_worth_it(position: &Position, take: Line) -> bool {
    let mut rest = position.after(take);
    rest.take_forced(|_| ());

    let mut has_long = false;
    let mut has_short = false;
    StringsAndCoins::of(&rest).visit_links(|link| {
        has_long |= link.is_long();
        has_short |= link.boxes() > 0 && !link.is_long();
    });
    has_long && !has_short && !has_safe_line(position)
}

/// Opened at an end, a chain of two could be declined.
fn without_half_hearted_handouts(position: &Position, mut lines: Vec<Line>) -> Vec<Line> {
    StringsAndCoins::of(position).visit_links(|link| {
        for (end, _) in link.places().filter(|&(_, place)| place == Place::AtAnEnd) {
            lines.retain(|&line| line != end);
        }
    });
    lines
}

/// The lines that give away the fewest boxes, among those that give any.
fn cheapest_sacrifices(position: &Position) -> Vec<Line> {
    let unsafe_lines = position.free_lines().filter(|&line| !position.is_safe(line));
    let costs: Vec<(usize, Line)> = unsafe_lines.map(|line| (boxes_given(position, line), line)).collect();
    let least = costs.iter().map(|&(cost, _)| cost).min();

    costs.into_iter().filter(|&(cost, _)| Some(cost) == least).map(|(_, line)| line).collect()
}

/// The boxes that can be taken after `line`.
pub fn boxes_given(position: &Position, line: Line) -> usize {
    let board = position.board();
    let mut rest = position.after(line);

    for mut next in board.beside(line) {
        while let Some(cell) = next.filter(|&cell| rest.degree(cell) == 1) {
            let Some(side) = rest.free_sides(cell).next() else { break };
            rest.draw(side);
            next = board.across(side, cell);
        }
    }
    position.open_boxes() - rest.open_boxes()
}

/// As `hard`, with a stray line now and then, which leads to positions that good play never reaches.
pub fn sloppy_line(position: &Position, rng: &mut Rng) -> Option<Line> {
    let stray = match rng.random_range(0..100) {
        0 => Heuristic::Random.line(position, rng),
        1..4 if position.offer() == Offer::Nothing => cheapest_sacrifices(position).choose(rng).copied(),
        _ => None,
    };
    stray.or_else(|| Heuristic::Hard.line(position, rng))
}

/// A game of `lines` random safe lines, or as many as there are.
pub fn opening(board: StartingBoard, lines: usize, rng: &mut Rng) -> Game {
    let mut game = board.game();
    while game.moves().len() < lines && has_safe_line(game.position()) {
        game.extend(Heuristic::Easy.line(game.position(), rng));
    }
    game
}
