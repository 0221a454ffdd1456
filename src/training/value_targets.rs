//! What the end of a game says about the rows before it.
//!
//! A result is the truth, but of one game, with all its later mistakes. A search's value is steadier, but only
//! as good as the network. A row's `search_value` blends the two, as TD(λ) does.

use dotzero_core::game::{Line, Position, Value};
use dotzero_core::search::{Tree, worth};

use crate::dataset::Row;

/// λ: how much of a surprise is passed on to the row before.
const TRUST: f32 = 0.8;

/// What a search made of a row's lines, for the mover.
#[derive(Clone, Copy)]
pub struct Opinion {
    of_best: f32,
    of_drawn: f32,
}

impl Opinion {
    pub fn of(tree: &Tree, drawn: Line) -> Opinion {
        let branches = tree.branches();
        let value =
            |line| branches.iter().find(|b| b.line == line).and_then(|b| b.value).unwrap_or(tree.value());
        // The most visited line stands for the best, since a high value from a few visits is partly luck.
        let best = tree.policy().into_iter().rev().max_by(|a, b| a.1.total_cmp(&b.1));
        Opinion { of_best: value(best.map_or(drawn, |(line, _)| line)), of_drawn: value(drawn) }
    }
}

/// Gives a game's rows their `margin`, and those with an opinion their `search_value`.
pub fn look_back(rows: &mut [(Row, Option<Opinion>)], end: &Position) {
    let mut ending = Value::new(end.mover(), end.lead());
    let mut later = Value::new(end.mover(), worth(end.lead()));
    for (row, opinion) in rows.iter_mut().rev() {
        let (mover, lead) = (row.position().mover(), row.position().lead());
        // The solver's rows know better than the game, which may have strayed.
        if let Some(margin) = row.margin {
            (ending, later) = (Value::new(mover, lead + margin), Value::new(mover, worth(lead + margin)));
        }
        row.margin = Some(ending.seen_by(mover) - lead);
        if let Some(Opinion { of_best, of_drawn }) = *opinion {
            // Only the surprise counts, so an exploratory line is not held against the position.
            let value = (of_best + TRUST * (later.seen_by(mover) - of_drawn)).clamp(-1.0, 1.0);
            (row.search_value, later) = (Some(value), Value::new(mover, value));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use dotzero_core::notation::moves::parse;

    #[test]
    fn surprises_fade_on_their_way_back_and_exploration_is_forgiven() {
        let row = |moves: &str| Row::new(parse(moves).unwrap());
        let opinion = |of_best, of_drawn| Some(Opinion { of_best, of_drawn });
        let mut rows = [
            (row("2x2"), opinion(0.1, 0.1)),
            (row("2x2:0"), opinion(0.5, -0.5)),
            (Row { margin: Some(4), ..row("2x2:0,1") }, None),
        ];
        // The game itself ended otherwise.
        look_back(&mut rows, parse("2x2:0,1,2,3,4,5,6,7,8,9,10,11").unwrap().position());
        assert_eq!(rows.each_ref().map(|(row, _)| row.margin), [4, -4, 4].map(Some));
        // A win by 4 is worth 0.925, so B did 0.425 worse than it expected of its line.
        let values = rows.map(|(row, _)| row.search_value.map(|value| (1000.0 * value).round()));
        assert_eq!(values, [Some(100.0 - 0.8 * 260.0), Some(500.0 - 0.8 * 425.0), None]);
    }
}
