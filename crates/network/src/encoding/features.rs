//! What the network is told about nodes, options and positions.
//!
//! Each feature is a row of an embedding table. Saved models depend on these numbers, so they never change.
//! Version 3 has the rows of version 2, and after them those of the faces.

use std::array::from_fn;

use dotzero_core::game::{Margin, Place, Position};

use super::faces::Face;
use super::graph::{EndKind, InputGraph, InputLink, LineOption, LinkedRegion};
use super::sparse::ShortRow;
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

/// A link or a face is a feature of many nodes and options, so its row is worked out once, here.
#[derive(Default)]
pub struct FeatureWriter {
    links: Vec<LinkRows>,
    /// By number.
    faces: Vec<i32>,
}

#[derive(Clone, Copy)]
struct LinkRows {
    link: i32,
    border: i32,
    /// As a side of a node of degree 1, by the far end.
    sides: [i32; 2],
}

impl FeatureWriter {
    /// Adds a row of features for each of a position's nodes and options, and one for the position.
    pub fn push(
        &mut self,
        batch: &mut BatchGraph<SparseMatrix>,
        position: &Position,
        graph: &InputGraph,
        encoding: Encoding,
    ) {
        self.faces.clear();
        self.faces.extend(graph.faces.by_number.iter().map(|&each| face(each) as i32));

        self.links.clear();
        self.links.extend(graph.links.iter().map(|each| LinkRows {
            link: link(each) as i32,
            border: if encoding.has_faces() { border(graph, each) as i32 } else { 0 },
            sides: [side(each, 0) as i32, side(each, 1) as i32],
        }));

        self.push_nodes(&mut batch.node_features, graph, encoding);
        self.push_options(&mut batch.option_features, graph, encoding);
        self.push_position(&mut batch.position_features, position, graph, encoding);
        batch.leads.push_row([lead(position.lead())]);
    }

    fn push_nodes(&self, features: &mut SparseMatrix, graph: &InputGraph, encoding: Encoding) {
        let nodes = graph.nodes();

        features.push_rows(nodes.len(), 15 * nodes.len(), |rows| {
            for (node, its_region) in nodes.iter().zip(graph.regions()) {
                let ShortRow { columns: sides, length: degree } = node.sides;
                let [mut as_sides, mut as_borders] = [[0; 4]; 2];

                for (index, side) in sides.into_iter().map(usize::from).enumerate() {
                    let link = &self.links[side / 2];
                    as_sides[index] = link.sides[side % 2] + (i32::from(degree) - 1) * SIDES as i32 / 4;
                    as_borders[index] = COUNTS.node as i32 + link.border;
                }

                rows.begin();
                rows.push_first(degree, as_sides);
                if encoding.has_features {
                    rows.push(region(its_region));
                }
                if encoding.has_faces() {
                    rows.push(from_fn::<_, 4, _>(|corner| {
                        COUNTS.node as i32 + self.faces[usize::from(node.faces[corner])]
                    }));
                    rows.push_first(degree, as_borders);
                }
            }
        });
    }

    fn push_options(&self, features: &mut SparseMatrix, graph: &InputGraph, encoding: Encoding) {
        features.push_rows(graph.options.len(), 5 * graph.options.len(), |rows| {
            for &LineOption { link: index, place: its_place, lines } in &graph.options {
                let LinkRows { link, border, .. } = self.links[usize::from(index)];
                rows.begin();
                rows.push([link, place(its_place) as i32]);

                if encoding.has_faces() {
                    let InputLink { faces: [a, b], boxes, .. } = graph.links[usize::from(index)];
                    let [a, b] = [self.faces[usize::from(a)], self.faces[usize::from(b)]];

                    // The two outer sides of a corner box are one option, but lie between different faces.
                    let is_parallel = (boxes == 0) & (lines > 1);
                    let first = COUNTS.option as i32;
                    rows.push_first(3 * u8::from(!is_parallel), [first + a, first + b, first + border]);
                }
            }
        });
    }

    fn push_position(
        &self,
        features: &mut SparseMatrix,
        position: &Position,
        graph: &InputGraph,
        encoding: Encoding,
    ) {
        features.push_row([BLANK]);

        if encoding.has_features {
            features.extend_row(census(position, graph));
            features.weigh_new_entries(1.0);
            features.extend_row(self.links.iter().map(|rows| rows.link as usize));
            share_weight(features);
        }
        if encoding.has_faces() {
            features.push_rows(0, self.faces.len(), |rows| {
                for (face, row) in graph.faces.by_number.iter().zip(&self.faces) {
                    rows.push_first(face.links > 0, [COUNTS.position as i32 + row]);
                }
            });
            share_weight(features);
        }
    }
}

/// Among the entries that have none yet.
fn share_weight(features: &mut SparseMatrix) {
    let count = features.columns.len() - features.weights.len();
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

/// As the side of a node that has no other.
fn side(link: &InputLink, far_end: usize) -> usize {
    let far_end = if link.returns() { 4 } else { link.kinds[far_end] as usize };
    1 + far_end * 8 + usize::from(link.boxes.min(7))
}

fn region(LinkedRegion { nodes, links, boxes }: LinkedRegion) -> [i32; 3] {
    // A run that is open at both ends has one link fewer than nodes.
    let numbers = [nodes + boxes, links + 1 - nodes, nodes];
    from_fn(|index| (1 + SIDES + index * BUCKETS + bucket(numbers[index].into())) as i32)
}

/// The same row in the tables of options and of positions.
fn link(link: &InputLink) -> usize {
    let [a, b] = [link.kinds[0] as usize, link.kinds[1] as usize];
    let shape = match link.kinds[0] {
        _ if link.is_loop => 10,
        EndKind::DegreeThree if link.returns() => 11,
        _ if link.returns() => 12,
        _ => a.max(b) * (a.max(b) + 1) / 2 + a.min(b),
    };
    1 + shape * 12 + usize::from(link.boxes.min(11))
}

fn face(Face { is_outer, links, boxes }: Face) -> usize {
    usize::from((u16::from(is_outer) * 8 + links.clamp(1, 8) - 1) * 8 + boxes.min(7))
}

fn border(graph: &InputGraph, link: &InputLink) -> usize {
    let [a, b] = link.faces;
    let is_outer = |number: u16| usize::from(graph.faces.by_number[usize::from(number)].is_outer);

    // With one face on both sides, it is a bridge.
    let kind = if a == b { 3 } else { is_outer(a) + is_outer(b) };
    FACES + 4 * kind + usize::from(link.boxes.min(3))
}

fn place(place: Place) -> usize {
    1 + LINKS + place as usize
}

/// Only the policy head is told the lead: it decides which lines are good enough, but not what they lead to.
fn lead(lead: Margin) -> usize {
    1 + LINKS + PLACES + (lead.clamp(-WIDEST_LEAD, WIDEST_LEAD) + WIDEST_LEAD) as usize
}

/// Seven counts with their parities, and the long chain rule for each number of safe lines.
/// Parities decide this game, and a network is poor at finding them.
fn census(position: &Position, graph: &InputGraph) -> [usize; 15] {
    let mut safe = 0;
    let mut short = 0;
    let mut long = 0;
    let mut loops = 0;
    for link in &graph.links {
        safe += usize::from(
            (link.boxes == 0) & (link.kinds[0] != EndKind::Offered) & (link.kinds[1] != EndKind::Offered),
        );
        short += usize::from((1..=2).contains(&link.boxes));
        long += usize::from((link.boxes > 2) & !link.is_loop);
        loops += usize::from(link.is_loop);
    }

    let lines = position.free_count();
    let boxes = position.open_boxes();
    let spare = lines.abs_diff(boxes);
    let long_chain_rule = 7 * (BUCKETS + 2) + 2 * bucket(safe) + (spare + long) % 2;

    let mut rows = [1 + LINKS + long_chain_rule; 15];
    for (index, number) in [lines, boxes, spare, safe, short, long, loops].into_iter().enumerate() {
        let first = 1 + LINKS + index * (BUCKETS + 2);
        rows[2 * index] = first + bucket(number);
        rows[2 * index + 1] = first + BUCKETS + number % 2;
    }
    rows
}
