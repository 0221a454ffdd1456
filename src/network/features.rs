//! What the network is told about nodes, options and positions. Each feature is a row of an embedding table.
//!
//! Saved models depend on these numbers. A change needs a new [`VERSION`], with this one kept beside it.

use super::layout::{Kind, Layout, Link, Place, Region};
use crate::game::{Margin, Position};

pub const VERSION: u32 = 2;

/// The first row of every table stands for nothing in particular.
pub const BLANK: usize = 0;
pub const NODE_FEATURES: usize = 1 + SIDES + 3 * COUNTS;
pub const OPTION_FEATURES: usize = 1 + LINKS + PLACES + 2 * WIDEST_LEAD as usize + 1;
pub const POSITION_FEATURES: usize = 1 + LINKS + 7 * (COUNTS + 2) + 2 * COUNTS;

/// Counts are told apart up to 11, and more and more coarsely from there.
const COUNTS: usize = 24;
/// By the node's free sides, the kind of the far end or the node itself, and the boxes between.
const SIDES: usize = 4 * 5 * 8;
/// By the kinds of both ends or the way that it closes on itself, and its boxes.
const LINKS: usize = (10 + 3) * 12;
const PLACES: usize = 5;
const WIDEST_LEAD: Margin = 12;

fn count(number: usize) -> usize {
    const COARSE: [u16; 12] = [12, 14, 17, 20, 24, 28, 33, 38, 44, 51, 68, 118];
    number.min(11) + COARSE.iter().map(|&from| u16::from(from <= number as u16)).sum::<u16>() as usize
}

/// One side of a node that has `degree` free sides.
pub fn side(degree: usize, link: &Link, far_end: Kind) -> usize {
    let far_end = if link.returns() { 4 } else { far_end as usize };
    1 + ((degree - 1) * 5 + far_end) * 8 + link.boxes.min(7)
}

pub fn region(Region { nodes, links, boxes }: Region) -> [usize; 3] {
    // A run that is open at both ends has one link fewer than nodes.
    let counts = [nodes + boxes, links + 1 - nodes, nodes];
    std::array::from_fn(|at| 1 + SIDES + at * COUNTS + count(counts[at]))
}

/// The same row in the tables of options and of positions.
pub fn link(link: &Link) -> usize {
    let [a, b] = link.kinds.map(|kind| kind as usize);
    let shape = match link.kinds[0] {
        _ if link.is_loop => 10,
        Kind::Three if link.returns() => 11,
        _ if link.returns() => 12,
        _ => a.max(b) * (a.max(b) + 1) / 2 + a.min(b),
    };
    1 + shape * 12 + link.boxes.min(11)
}

pub fn place(place: Place) -> usize {
    1 + LINKS + place as usize
}

/// Only options are told the lead: it decides which lines are good enough, but not what they lead to.
pub fn lead(lead: Margin) -> usize {
    1 + LINKS + PLACES + (lead.clamp(-WIDEST_LEAD, WIDEST_LEAD) + WIDEST_LEAD) as usize
}

/// Seven counts with their parities, and the long chain rule for each number of safe lines.
/// Parities decide this game, and a network is poor at finding them.
pub fn census(position: &Position, layout: &Layout) -> impl Iterator<Item = usize> + use<> {
    let [mut safe, mut short, mut long, mut loops] = [0; 4];
    for link in &layout.links {
        match link.boxes {
            _ if link.is_loop => loops += 1,
            0 => safe += usize::from(!link.kinds.contains(&Kind::Offered)),
            1 | 2 => short += 1,
            _ => long += 1,
        }
    }
    let (lines, boxes) = (position.free_count(), position.open_boxes());
    let spare = lines.abs_diff(boxes);
    let long_chain_rule = 7 * (COUNTS + 2) + 2 * count(safe) + (spare + long) % 2;
    let both = |(at, number): (usize, usize)| {
        [count(number), COUNTS + number % 2].map(|row| at * (COUNTS + 2) + row)
    };
    let counts = [lines, boxes, spare, safe, short, long, loops].into_iter().enumerate();
    counts.flat_map(both).chain([long_chain_rule]).map(|row| 1 + LINKS + row)
}
