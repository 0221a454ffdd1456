//! A position's chains and loops, as a player sees them.

use dotzero_core::game::{Board, Cell, End, Line, Link, Position, StringsAndCoins};
use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ChainKind {
    /// Of one box or two.
    Short,
    Long,
    Loop,
    /// Its boxes can be taken now, by drawing its lines in order.
    Offered,
}

#[derive(Serialize, TS)]
pub struct Chain {
    pub kind: ChainKind,
    /// From one end to the other, as are the lines.
    pub boxes: Vec<Cell>,
    pub lines: Vec<Line>,
}

pub fn chains(position: &Position) -> Vec<Chain> {
    let mut chains = Vec::new();
    StringsAndCoins::of(position).visit_links(|link| chains.push(Chain::of(position.board(), link)));

    chains.retain(|chain| !chain.boxes.is_empty());
    chains
}

impl Chain {
    fn of(board: Board, link: &Link) -> Chain {
        let mut lines: Vec<Line> = link.places().map(|(line, _)| line).collect();
        let [first, last] = link.ends.map(|end| end.cell().filter(|_| matches!(end, End::Offered(_))));

        let next_lines = lines.iter().cycle().skip(1);
        let between =
            lines.iter().zip(next_lines).filter_map(|(&line, &next)| box_between(board, line, next));
        let mut boxes: Vec<Cell> = first.into_iter().chain(between.take(link.boxes())).chain(last).collect();

        if first.is_none() && last.is_some() {
            lines.reverse();
            boxes.reverse();
        }

        let kind = match first.or(last) {
            Some(_) => ChainKind::Offered,
            None if link.is_loop() => ChainKind::Loop,
            None if link.is_long() => ChainKind::Long,
            None => ChainKind::Short,
        };
        Chain { kind, boxes, lines }
    }
}

fn box_between(board: Board, line: Line, next: Line) -> Option<Cell> {
    board.beside(line).into_iter().flatten().find(|&cell| board.beside(next).contains(&Some(cell)))
}

/// Of the chains of one kind, longest first.
pub fn lengths(chains: &[Chain], kind: ChainKind) -> Vec<usize> {
    let mut lengths =
        Vec::from_iter(chains.iter().filter(|chain| chain.kind == kind).map(|chain| chain.boxes.len()));
    lengths.sort_unstable_by(|a, b| b.cmp(a));
    lengths
}
