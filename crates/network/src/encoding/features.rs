//! What the network is told about nodes, options and positions.
//!
//! Each feature is a row of an embedding table. Saved models depend on these numbers, so they never change.
//! Version 3 has the rows of version 2, and after them those of the faces.

use dotzero_core::game::{Margin, Place, Position};

use super::faces::Face;
use super::graph::{EndKind, InputGraph, InputLink, LineOption, LinkedRegion};
use super::{BatchGraph, BatchSizes, Encoding, SparseMatrix};

/// The first row of every table stands for nothing in particular.
pub const BLANK: usize = 0;

/// The rows of version 2.
pub const COUNTS: BatchSizes = BatchSizes {
    node: 1 + SIDES + 3 * BUCKETS,
    option: 1 + LINKS + PLACES + 2 * WIDEST_LEAD as usize + 1,
    position: 1 + LINKS + 7 * (BUCKETS + 2) + 2 * BUCKETS,
};

/// The rows that version 3 adds.
pub const FACE_COUNTS: BatchSizes =
    BatchSizes { node: FACES + BORDERS, option: FACES + BORDERS, position: FACES };

/// Numbers are told apart up to 11, and more and more coarsely from there.
const BUCKETS: usize = 24;
/// By the node's free sides, the kind of the far end or the node itself, and the boxes between.
const SIDES: usize = 4 * 5 * 8;
/// By the kinds of both ends or the way that it closes on itself, and its boxes.
const LINKS: usize = (10 + 3) * 12;
/// By whether it is at the edge, its links, and the boxes in those.
const FACES: usize = 2 * 8 * 8;
/// A link, by the faces that it lies between, and its boxes.
const BORDERS: usize = 4 * 4;
const PLACES: usize = 5;
const WIDEST_LEAD: Margin = 12;

/// However many links a position has, together they weigh no more than this many features. So do its faces.
const MOST_WEIGHT: f32 = 32.0;

/// Adds a row of features for each of a position's nodes and options, and one for the position.
pub fn push(
    batch: &mut BatchGraph<SparseMatrix>,
    position: &Position,
    graph: &InputGraph,
    encoding: Encoding,
) {
    push_nodes(&mut batch.node_features, graph, encoding);
    push_options(&mut batch.option_features, position, graph, encoding);
    push_position(&mut batch.position_features, position, graph, encoding);
}

fn push_nodes(features: &mut SparseMatrix, graph: &InputGraph, encoding: Encoding) {
    for node in &graph.nodes {
        features.push_row(graph.sides(node).map(|(link, far)| side(node.degree, link, link.kinds[far])));

        if encoding.has_features {
            features.extend_row(region(graph.region(node)));
        }
        if encoding.has_faces() {
            features.extend_row(node.faces.map(|number| COUNTS.node + face(graph.faces.get(number))));
            features.extend_row(graph.sides(node).map(|(link, _)| COUNTS.node + border(graph, link)));
        }
    }
}

fn push_options(features: &mut SparseMatrix, position: &Position, graph: &InputGraph, encoding: Encoding) {
    let lead = lead(position.lead());

    for &LineOption { link: index, place: its_place, lines } in &graph.options {
        let its_link = &graph.links[usize::from(index)];
        features.push_row([link(its_link), place(its_place), lead]);

        // The two outer sides of a corner box are one option, but lie between different faces.
        let is_parallel = its_link.boxes == 0 && lines > 1;
        if encoding.has_faces() && !is_parallel {
            let [a, b] = its_link.faces.map(|number| face(graph.faces.get(number)));
            features.extend_row([a, b, border(graph, its_link)].map(|row| COUNTS.option + row));
        }
    }
}

fn push_position(features: &mut SparseMatrix, position: &Position, graph: &InputGraph, encoding: Encoding) {
    features.push_row([BLANK]);

    if encoding.has_features {
        features.extend_row(census(position, graph));
        features.weigh_new_entries(1.0);
        push_many(features, graph.links.iter().map(link));
    }
    if encoding.has_faces() {
        push_many(features, graph.faces.all().map(|each| COUNTS.position + face(each)));
    }
}

fn push_many(features: &mut SparseMatrix, rows: impl Iterator<Item = usize>) {
    let before = features.columns.len();
    features.extend_row(rows);

    let count = features.columns.len() - before;
    features.weigh_new_entries((MOST_WEIGHT / count as f32).min(1.0));
}

fn bucket(number: usize) -> usize {
    const COARSE: [usize; 12] = [12, 14, 17, 20, 24, 28, 33, 38, 44, 51, 68, 118];
    const BY_NUMBER: [u8; 119] = {
        let mut buckets = [0; 119];
        let mut number = 1;
        while number < buckets.len() {
            let last = buckets[number - 1];
            buckets[number] = last + (number < 12 || number == COARSE[last as usize - 11]) as u8;
            number += 1;
        }
        buckets
    };
    BY_NUMBER[number.min(BY_NUMBER.len() - 1)].into()
}

/// One side of a node that has `degree` free sides.
fn side(degree: usize, link: &InputLink, far_end: EndKind) -> usize {
    let far_end = if link.returns() { 4 } else { far_end as usize };
    1 + ((degree - 1) * 5 + far_end) * 8 + link.boxes.min(7)
}

fn region(LinkedRegion { nodes, links, boxes }: LinkedRegion) -> [usize; 3] {
    // A run that is open at both ends has one link fewer than nodes.
    let numbers = [nodes + boxes, links + 1 - nodes, nodes];
    std::array::from_fn(|index| 1 + SIDES + index * BUCKETS + bucket(numbers[index]))
}

/// The same row in the tables of options and of positions.
fn link(link: &InputLink) -> usize {
    let [a, b] = link.kinds.map(|kind| kind as usize);
    let shape = match link.kinds[0] {
        _ if link.is_loop => 10,
        EndKind::DegreeThree if link.returns() => 11,
        _ if link.returns() => 12,
        _ => a.max(b) * (a.max(b) + 1) / 2 + a.min(b),
    };
    1 + shape * 12 + link.boxes.min(11)
}

fn face(Face { is_outer, links, boxes }: Face) -> usize {
    (usize::from(is_outer) * 8 + links.clamp(1, 8) - 1) * 8 + boxes.min(7)
}

fn border(graph: &InputGraph, link: &InputLink) -> usize {
    let [a, b] = link.faces;
    let is_outer = |number| usize::from(graph.faces.get(number).is_outer);

    // With one face on both sides, it is a bridge.
    let kind = if a == b { 3 } else { is_outer(a) + is_outer(b) };
    FACES + 4 * kind + link.boxes.min(3)
}

fn place(place: Place) -> usize {
    1 + LINKS + place as usize
}

/// Only options are told the lead: it decides which lines are good enough, but not what they lead to.
fn lead(lead: Margin) -> usize {
    1 + LINKS + PLACES + (lead.clamp(-WIDEST_LEAD, WIDEST_LEAD) + WIDEST_LEAD) as usize
}

/// Seven counts with their parities, and the long chain rule for each number of safe lines.
/// Parities decide this game, and a network is poor at finding them.
fn census(position: &Position, graph: &InputGraph) -> impl Iterator<Item = usize> + use<> {
    let mut safe = 0;
    let mut short = 0;
    let mut long = 0;
    let mut loops = 0;
    for link in &graph.links {
        match link.boxes {
            _ if link.is_loop => loops += 1,
            0 => safe += usize::from(!link.kinds.contains(&EndKind::Offered)),
            1 | 2 => short += 1,
            _ => long += 1,
        }
    }

    let lines = position.free_count();
    let boxes = position.open_boxes();
    let spare = lines.abs_diff(boxes);
    let long_chain_rule = 7 * (BUCKETS + 2) + 2 * bucket(safe) + (spare + long) % 2;

    let size_and_parity = |(index, number): (usize, usize)| {
        [bucket(number), BUCKETS + number % 2].map(|row| index * (BUCKETS + 2) + row)
    };
    let numbers = [lines, boxes, spare, safe, short, long, loops].into_iter().enumerate();
    numbers.flat_map(size_and_parity).chain([long_chain_rule]).map(|row| 1 + LINKS + row)
}
