//! Divides a position's junctions into two halves, by branch and bound.

use dotzero_core::game::{Cell, End, Position, StringsAndCoins};

use crate::compact_graph::{FIRST_PORT, MAX_NODES};

pub const MAX_CUT: usize = MAX_NODES - FIRST_PORT as usize;

/// In links of the larger half. Each line of the cut doubles the blocks, and makes each place dearer to work out.
const COST_OF_A_CUT_LINE: f32 = 0.6;
/// Of each symmetry of the position that the cut spoils. It decides between cuts that are otherwise equal.
const COST_OF_A_LOST_SYMMETRY: f32 = 0.02;

pub struct Bisection {
    /// For each junction, its links as bits.
    links_at: Vec<u64>,
    all_links: u32,
    /// For each symmetry of the position, the image of each junction.
    images: Vec<Vec<usize>>,
    best_cost: f32,
    best: u64,
}

/// The junctions so far in one half, and their links, as bits.
#[derive(Clone, Copy, Default)]
struct Part {
    junctions: u64,
    links: u64,
}

impl Bisection {
    pub fn of(position: &Position, graph: &StringsAndCoins, junctions: &[Cell]) -> Bisection {
        let number_of = |cell: Cell| junctions.partition_point(|other| other.index() < cell.index());
        let mut links_at = vec![0; junctions.len()];
        let mut all_links = 0;

        graph.visit_links(|link| {
            for cell in link.ends.into_iter().filter_map(End::cell) {
                links_at[number_of(cell)] |= 1 << all_links;
            }
            all_links += u32::from(link.ends.iter().any(|end| end.cell().is_some()));
        });

        let symmetries = position.board().symmetries().skip(1).filter(|symmetry| symmetry.keeps(position));
        let images =
            symmetries.map(|symmetry| junctions.iter().map(|&cell| number_of(symmetry.cell(cell))).collect());
        Bisection { links_at, all_links, images: images.collect(), best_cost: f32::INFINITY, best: 0 }
    }

    /// The junctions of the smaller half.
    pub fn best(mut self) -> u64 {
        self.place(0, [Part::default(); 2]);
        self.best
    }

    fn place(&mut self, junction: usize, parts: [Part; 2]) {
        let cut = (parts[0].links & parts[1].links).count_ones();
        let sizes = parts.map(|part| part.links.count_ones());

        // At best, the links that are left even the halves out.
        let larger = sizes[0].max(sizes[1]).max((self.all_links + cut).div_ceil(2));
        let cost = larger as f32 + COST_OF_A_CUT_LINE * cut as f32;
        if cost >= self.best_cost || cut as usize > MAX_CUT {
            return;
        }

        let Some(&links) = self.links_at.get(junction) else {
            let cost = cost + COST_OF_A_LOST_SYMMETRY * self.symmetries_lost(parts) as f32;
            if cost < self.best_cost {
                self.best_cost = cost;
                self.best = parts[usize::from(sizes[1] <= sizes[0])].junctions;
            }
            return;
        };

        // The first half is filled first, which soon finds a fair cut between two rows.
        let first = usize::from(2 * junction >= self.links_at.len());
        for half in [first, 1 - first].into_iter().take(junction + 1) {
            let mut next = parts;
            next[half].junctions |= 1 << junction;
            next[half].links |= links;
            self.place(junction + 1, next);
        }
    }

    fn symmetries_lost(&self, parts: [Part; 2]) -> usize {
        let is_lost = |images: &&Vec<usize>| {
            let image: u64 =
                (0..).zip(*images).map(|(junction, to)| (parts[0].junctions >> junction & 1) << to).sum();
            parts.iter().all(|part| part.junctions != image)
        };
        self.images.iter().filter(is_lost).count()
    }
}
