//! The value targets of a finished game's rows.
//!
//! A result is the truth, but of one game, with all its later mistakes. A search's value is steadier, but only
//! as good as the network. A row's `search_value` blends the two, as TD(λ) does (Sutton, 1988).

use dotzero_core::game::{Line, Position, Value};
use dotzero_core::search::{Tree, Worth};

use crate::rows::Row;

/// A row that waits for the end of its game.
pub struct PendingRow {
    pub row: Row,
    /// If a search chose its line.
    pub values: Option<SearchValues>,
}

/// A search's values of two of the root's lines, for the mover.
#[derive(Clone, Copy)]
pub struct SearchValues {
    best: f32,
    drawn: f32,
}

impl SearchValues {
    pub fn of(tree: &Tree, drawn: Line) -> SearchValues {
        let branches = tree.branches();
        let value_of = |line| {
            let branch = branches.iter().find(|branch| branch.line == line);
            branch.and_then(|branch| branch.value).unwrap_or(tree.value())
        };

        // The most visited line stands for the best, since a high value from a few visits is partly luck.
        let most_visited = tree.policy().into_iter().rev().max_by(|(_, a), (_, b)| a.total_cmp(b));
        let best = most_visited.map_or(drawn, |(line, _)| line);

        SearchValues { best: value_of(best), drawn: value_of(drawn) }
    }
}

/// Gives a game's rows their `margin`, and the searched ones their `search_value`, from the `end` backward. `lambda` is
/// how much of a TD error is passed on to the row before.
pub fn set_value_targets(rows: &mut [PendingRow], end: &Position, lambda: f32, worth: Worth) {
    let mut final_lead = Value::new(end.mover(), end.lead());
    let mut next_target = Value::new(end.mover(), worth.of(end.lead()));

    for PendingRow { row, values } in rows.iter_mut().rev() {
        let mover = row.position().mover();
        let lead = row.position().lead();

        // The solver's rows know better than the game, which may have left the best lines.
        if let Some(margin) = row.margin {
            final_lead = Value::new(mover, lead + margin);
            next_target = Value::new(mover, worth.of(lead + margin));
        }
        row.margin = Some(final_lead.seen_by(mover) - lead);

        if let Some(values) = values {
            // The error is that of the line drawn, so an exploratory line is not held against the position.
            let td_error = next_target.seen_by(mover) - values.drawn;
            let target = (values.best + lambda * td_error).clamp(-1.0, 1.0);

            row.search_value = Some(target);
            next_target = Value::new(mover, target);
        }
    }
}

#[cfg(test)]
mod tests {
    use dotzero_core::notation::moves::parse;

    use super::*;

    #[test]
    fn td_errors_fade_on_their_way_back_and_exploration_is_forgiven() {
        let row = |moves: &str| Row::new(parse(moves).unwrap());
        let mut rows = [
            PendingRow { row: row("2x2"), values: Some(SearchValues { best: 0.1, drawn: 0.1 }) },
            PendingRow { row: row("2x2:0"), values: Some(SearchValues { best: 0.5, drawn: -0.5 }) },
            PendingRow { row: Row { margin: Some(4), ..row("2x2:0,1") }, values: None },
        ];

        // The game itself ended otherwise.
        set_value_targets(
            &mut rows,
            parse("2x2:0,1,2,3,4,5,6,7,8,9,10,11").unwrap().position(),
            0.8,
            Worth::default(),
        );
        let rows = rows.map(|pending| pending.row);
        assert_eq!(rows.each_ref().map(|row| row.margin), [4, -4, 4].map(Some));

        // A win by 4 is worth 0.925, so B did 0.425 worse than it expected of its line.
        let thousandths = rows.map(|row| row.search_value.map(|value| (1000.0 * value).round()));
        assert_eq!(thousandths, [Some(100.0 - 0.8 * 260.0), Some(500.0 - 0.8 * 425.0), None]);
    }
}
