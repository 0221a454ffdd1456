//! What the solver is asked, and what it answers.

use dotzero_core::game::{Bounds, Line, Margin, Position};

/// How much to prove, from the cheapest to the dearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Win, draw or loss, given the score.
    Outcome,
    /// The exact margin.
    Margin,
    /// That, and the exact margin of each free line.
    EveryLine,
}

/// What was proven about a position.
#[derive(Clone)]
pub struct Answer {
    pub margin: Bounds,
    /// Empty unless they were asked for and within reach.
    pub lines: Vec<(Line, Bounds)>,
    /// Where not every line was asked for: one that gets at least the lower bound of `margin`.
    pub best_line: Option<Line>,
}

impl Answer {
    /// Nothing is proven.
    pub fn unknown(position: &Position) -> Answer {
        Answer { margin: Bounds::widest(position), lines: Vec::new(), best_line: None }
    }

    /// The line's margin, if it is known exactly.
    pub fn margin_of(&self, line: Line) -> Option<Margin> {
        let (_, bounds) = self.lines.iter().find(|&&(known, _)| known == line)?;
        bounds.exact()
    }

    /// Whether the line is proven to keep the position's margin.
    pub fn is_best(&self, line: Line) -> bool {
        self.margin_of(line).is_some_and(|margin| Some(margin) == self.margin.exact())
    }

    pub fn meets(&self, goal: Goal, position: &Position) -> bool {
        let needs_line = goal != Goal::EveryLine && !position.is_over();
        self.has_values_for(goal, position) && (self.best_line.is_some() || !needs_line)
    }

    pub fn has_values_for(&self, goal: Goal, position: &Position) -> bool {
        match goal {
            Goal::Outcome => (self.margin + position.lead()).outcome().is_some(),
            Goal::Margin => self.margin.exact().is_some(),
            Goal::EveryLine => position.free_lines().all(|line| self.margin_of(line).is_some()),
        }
    }
}
