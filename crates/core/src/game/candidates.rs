//! The lines worth considering. Leaving the others out never loses value.

use super::{Line, Offer, Place, Position, StringsAndCoins};

/// A position's candidates. Each is a group of equal lines, of which the first is the one played.
///
/// ```
/// use dotzero_core::game::{Candidates, Position};
///
/// // The two outer sides of a corner box come to the same thing.
/// let position: Position = "2x2".parse()?;
/// let candidates = Candidates::of(&position, true);
/// assert_eq!(candidates.all_lines().len(), 12);
/// assert_eq!(candidates.len(), 8);
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug)]
pub struct Candidates {
    lines: Vec<Line>,
    /// Where each group ends in `lines`.
    ends: Vec<u16>,
}

impl Candidates {
    /// Without `reduce`, every free line is a candidate of its own.
    pub fn of(position: &Position, reduce: bool) -> Candidates {
        let most = position.free_count();
        let mut candidates = Candidates { lines: Vec::with_capacity(most), ends: Vec::with_capacity(most) };
        candidates.find(position, reduce);
        candidates
    }

    fn find(&mut self, position: &Position, reduce: bool) {
        if !reduce {
            for line in position.free_lines() {
                self.push([line]);
            }
            return;
        }

        let graph = StringsAndCoins::of(position);
        let offer = if graph.has_offer() { position.offer() } else { Offer::Nothing };
        match offer {
            Offer::Nothing => self.find_quiet(&graph),
            Offer::Take(line) => self.push([line]),
            Offer::Choice { take, decline, boxes } => {
                // A loop can be taken from either end.
                let other_ends = position
                    .free_lines()
                    .filter(|&line| boxes == 4 && line != take && position.gain(line) > 0);
                self.push([take].into_iter().chain(other_ends));
                self.push([decline]);
            }
        }
    }

    /// With nothing on offer, each link is one candidate.
    fn find_quiet(&mut self, graph: &StringsAndCoins) {
        // Inlined, it never works out the ends that it does not read.
        graph.visit_links(
            #[inline(always)]
            |link| {
                if let Some(parallel) = graph.parallel_lines(link) {
                    // Each of these lines is a link, and only the first adds the group.
                    if parallel.clone().next() == Some(link.lines[0]) {
                        self.push(parallel);
                    }
                } else if link.boxes() == 2 {
                    // Opened at an end, a chain of two could be declined. Only its middle line counts.
                    self.push(
                        link.places().filter(|&(_, place)| place != Place::AtAnEnd).map(|(line, _)| line),
                    );
                } else {
                    self.push(link.lines.iter().copied());
                }
            },
        );
    }

    #[inline]
    fn push(&mut self, group: impl IntoIterator<Item = Line>) {
        for line in group {
            self.lines.push(line);
        }
        self.ends.push(self.lines.len() as u16);
    }

    /// True only when the game is over.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The number of groups.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Each candidate's equal lines.
    pub fn groups(&self) -> impl Iterator<Item = &[Line]> {
        let mut start = 0;

        self.ends.iter().map(move |&end| {
            let group = &self.lines[start..end.into()];
            start = end.into();
            group
        })
    }

    /// The lines of all groups.
    pub fn all_lines(&self) -> &[Line] {
        &self.lines
    }

    /// The line that is played for each candidate.
    pub fn lines(&self) -> impl Iterator<Item = Line> {
        self.groups().map(|group| group[0])
    }

    /// The lines equal to `line`, itself among them.
    pub fn equals(&self, line: Line) -> Vec<Line> {
        match self.groups().find(|group| group.contains(&line)) {
            Some(group) => group.to_vec(),
            None => vec![line],
        }
    }

    /// Spreads each weight evenly over the lines equal to its own.
    pub fn spread(&self, weights: impl IntoIterator<Item = (Line, f32)>) -> Vec<(Line, f32)> {
        let mut spread = Vec::new();
        for (line, weight) in weights.into_iter().filter(|&(_, weight)| weight > 0.0) {
            let equals = self.equals(line);
            spread.extend(equals.iter().map(|&equal| (equal, weight / equals.len() as f32)));
        }

        spread.sort_by_key(|&(line, _)| line);
        spread
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{BruteForce, board, position};

    #[test]
    fn candidates_lose_nothing_on_any_3x3_position() {
        let truth = BruteForce::new(board("3x3"));
        for position in truth.positions(1).skip(1) {
            let candidates = Candidates::of(&position, true);
            let margin = |line| truth.line_margin(&position, line);
            assert_eq!(candidates.lines().map(margin).max(), Some(truth.margin(&position)), "{position:?}");

            for group in candidates.groups() {
                assert!(group[1..].iter().all(|&line| margin(line) == margin(group[0])), "{position:?}");
            }
        }
    }

    fn groups(text: &str) -> Vec<Vec<usize>> {
        let candidates = Candidates::of(&position(text), true);
        candidates.groups().map(|group| group.iter().map(|line| line.index()).collect()).collect()
    }

    #[test]
    fn equal_lines_are_one_candidate() {
        assert_eq!(groups("2x2").len(), 8);
        assert_eq!(groups("3x2:0,1,3,5,6,10,12,13,14,15"), [vec![9], vec![4, 7, 11, 8]]);
        assert_eq!(groups("3x1:0,1,2,7,8,9,3"), [[4]]);
        assert_eq!(groups("3x1:0,1,2,7,8,9,3,4"), [[5], [6]]);
        assert_eq!(Candidates::of(&position("2x2:0"), false).len(), 11);
    }
}
