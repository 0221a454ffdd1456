//! Chains and loops: runs of boxes with two free sides each.

use super::{Cell, Line, Position};

/// What a chain leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Outside,
    /// A box with three or four free sides.
    Junction(Cell),
    /// A box with one free side, which anyone may take.
    Offered(Cell),
    /// Its own other end: the chain is a loop.
    Loop,
}

/// The chain that a line lies in. A safe line is a chain of no boxes.
#[derive(Clone, Copy, Debug)]
pub struct Chain {
    pub boxes: usize,
    pub ends: [End; 2],
}

impl Chain {
    /// Whoever opens a long chain or a loop lets the other player keep control.
    pub fn is_long(&self) -> bool {
        self.boxes >= 3
    }
}

impl Position {
    /// The chain that a free line lies in. `visit` gets each of its boxes, with the line on its far side.
    pub(crate) fn chain(&self, line: Line, mut visit: impl FnMut(Cell, Line)) -> Chain {
        let [first, second] = self.board().beside(line);
        let (boxes, end) = self.follow(line, first, &mut visit);
        if end == End::Loop {
            return Chain { boxes, ends: [end; 2] };
        }
        let (more, other_end) = self.follow(line, second, &mut visit);
        Chain { boxes: boxes + more, ends: [end, other_end] }
    }

    /// Crosses `start` into `next` and goes on while there is just one way to go.
    pub(crate) fn follow(
        &self,
        start: Line,
        mut next: Option<Cell>,
        mut visit: impl FnMut(Cell, Line),
    ) -> (usize, End) {
        let (mut line, mut boxes) = (start, 0);
        while let Some(cell) = next {
            let mut sides = self.free_sides(cell);
            if sides.len() > 2 {
                return (boxes, End::Junction(cell));
            }
            let Some(exit) = sides.find(|&side| side != line) else { return (boxes, End::Offered(cell)) };
            boxes += 1;
            visit(cell, exit);
            if exit == start {
                return (boxes, End::Loop);
            }
            (line, next) = (exit, self.board().across(exit, cell));
        }
        (boxes, End::Outside)
    }

    /// Every chain and loop that holds a box.
    pub(crate) fn chains(&self) -> Vec<Chain> {
        let mut unseen = *self.free();
        let mut chains = Vec::new();
        for line in self.free_lines() {
            if unseen.contains(line) {
                chains.push(self.chain(line, |_, side| unseen.remove(side)));
            }
        }
        chains.retain(|chain| chain.boxes > 0);
        chains
    }
}

#[cfg(test)]
mod tests {
    use crate::game::testing::position;

    #[test]
    fn finds_a_loop_and_a_chain() {
        // A loop of four on the left of a 3x2 board, and a chain of two on the right.
        let chains = position("3x2:0,1,3,5,6,10,12,13,14,15").chains();
        let found: Vec<_> =
            chains.iter().map(|chain| (chain.boxes, chain.ends[0] == super::End::Loop)).collect();
        assert_eq!(found, [(2, false), (4, true)]);
    }
}
