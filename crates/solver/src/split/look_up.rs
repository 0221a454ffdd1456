//! Reads the margins of positions and of their lines from a split's table.

use dotzero_core::game::{Bounds, Line, Margin, Place, Position};

use super::Split;
use super::half::Pair;
use crate::compact_graph::{CompactGraph, CompactLink};
use crate::sacrifice::Sacrifice;

/// A chain of two that is opened at an end can be declined.
const HALF_HEARTED_HANDOUT: Sacrifice = Sacrifice { sure: 0, declinable: 2 };

// The positions have nothing on offer, and the split contains them.
impl Split {
    /// `None` if the table does not have it.
    pub fn look_up(&self, position: &Position) -> Option<Margin> {
        self.margin_of(self.known_pair(&self.cut.halves(position))?)
    }

    /// The margins of most lines, in far less time than it takes to look up the position after each.
    pub fn look_up_lines(&self, position: &Position) -> Vec<(Line, Bounds)> {
        let mut inner_lines = Vec::with_capacity(position.free_count());
        let graphs = self.cut.halves_showing(position, |link, half, compact| {
            inner_lines.extend(link.places().map(|(line, place)| (half, compact, line, place)));
        });

        let mut margins = Vec::with_capacity(position.free_count());
        let Some(pair) = self.known_pair(&graphs) else { return margins };

        for lines in inner_lines.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let (half, link, ..) = lines[0];
            let Some(rest) = self.margin_after(pair, half, &graphs[half], link) else { continue };

            for &(.., line, place) in lines {
                let sacrifice = if place == Place::AtAnEnd { HALF_HEARTED_HANDOUT } else { link.sacrifice() };
                margins.push((line, -sacrifice.receivers_margin(Bounds::exactly(rest))));
            }
        }
        margins
    }

    /// The margin of what is left once a link of one half is gone.
    fn margin_after(
        &self,
        mut pair: Pair,
        half: usize,
        graph: &CompactGraph,
        link: CompactLink,
    ) -> Option<Margin> {
        let index = graph.links().iter().position(|&other| other == link && !graph.is_noose(link))?;
        let mut rest = graph.clone();
        rest.open(index);

        pair[half] = self.halves[half].look_up(&rest)?;
        self.margin_of(pair)
    }

    pub(super) fn known_pair(&self, [first, second]: &[CompactGraph; 2]) -> Option<Pair> {
        Some([self.halves[0].look_up(first)?, self.halves[1].look_up(second)?])
    }

    fn margin_of(&self, pair: Pair) -> Option<Margin> {
        let table = self.table.as_ref()?;
        let (ports, pair) = self.reflections.least(self.halves[0].state(pair[0]).ports, pair);
        table.margin(ports, pair)
    }
}
