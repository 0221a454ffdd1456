//! The lines worth considering. Leaving the others out never loses value.

use super::{End, Line, Place, Position, StringsAndCoins};

/// What to do about the boxes that can be taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offer {
    Nothing,
    /// This capture gives up no option, so there is nothing to think about.
    Take(Line),
    /// Only the last two `boxes` of a chain or four of a loop are on offer. Taking them means opening
    /// whatever comes next; declining, which is double-dealing, hands both the boxes and that duty to the other player.
    Choice {
        take: Line,
        decline: Line,
        boxes: usize,
    },
}

// For dotzero's own crates, and no part of what it exports.
#[doc(hidden)]
impl Position {
    pub fn offer(&self) -> Offer {
        // The offer to take first among those that could be declined, and the boxes in all of them.
        let (mut first, mut first_boxes, mut all_boxes) = (None, 0, 0);
        for cell in self.board().cells() {
            let mut sides = self.free_sides(cell);
            let (1, Some(take)) = (sides.len(), sides.next()) else { continue };
            let mut decline = None;
            let next = self.board().across(take, cell);
            let mut between = 0;
            let end = self.follow(take, next, |line| {
                between += 1;
                decline.get_or_insert(line);
            });
            // A run that is open at both ends is declined like a loop, and is met from both ends.
            let boxes = match (between, end) {
                (2, End::Offered(_)) => 4,
                (1, End::Outside | End::Junction(_)) => 2,
                _ => return Offer::Take(take),
            };
            all_boxes += 2;
            // Declining a loop costs more, so loops go first and a chain stays for last.
            if boxes > first_boxes {
                (first, first_boxes) = (decline.map(|decline| (take, decline)), boxes);
            }
        }
        match first {
            None => Offer::Nothing,
            Some((take, _)) if all_boxes > first_boxes => Offer::Take(take),
            Some((take, decline)) => Offer::Choice { take, decline, boxes: first_boxes },
        }
    }

    /// Plays the captures that need no thought, shows each to `taken`, and returns what is then on offer.
    pub fn take_forced(&mut self, mut taken: impl FnMut(Line)) -> Offer {
        loop {
            let offer = self.offer();
            let Offer::Take(line) = offer else { return offer };
            self.draw(line);
            taken(line);
        }
    }
}

/// A position's candidates. Each is a group of equal lines, of which the first is the one played.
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
        graph.visit_links(|link| {
            if let Some(parallel) = graph.parallel_lines(link) {
                if parallel.clone().next() == Some(link.lines[0]) {
                    self.push(parallel);
                }
            } else if link.boxes() == 2 {
                // Opened at an end, a chain of two could be declined. Only its middle line counts.
                self.push(link.places().filter(|&(_, place)| place != Place::AtAnEnd).map(|(line, _)| line));
            } else {
                self.push(link.lines.iter().copied());
            }
        });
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

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn groups(&self) -> impl Iterator<Item = &[Line]> {
        let mut start = 0;
        self.ends.iter().map(move |&end| &self.lines[std::mem::replace(&mut start, end).into()..end.into()])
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
        self.groups().find(|group| group.contains(&line)).map_or(vec![line], <[Line]>::to_vec)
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

    #[test]
    fn equal_lines_are_one_candidate() {
        let groups = |text| {
            let candidates = Candidates::of(&position(text), true);
            candidates.groups().map(|g| g.iter().map(|line| line.0).collect()).collect::<Vec<Vec<_>>>()
        };
        assert_eq!(groups("2x2").len(), 8);
        assert_eq!(groups("3x2:0,1,3,5,6,10,12,13,14,15"), [vec![9], vec![4, 7, 11, 8]]);
        assert_eq!(groups("3x1:0,1,2,7,8,9,3"), [[4]]);
        assert_eq!(groups("3x1:0,1,2,7,8,9,3,4"), [[5], [6]]);
        assert_eq!(Candidates::of(&position("2x2:0"), false).len(), 11);
    }
}
