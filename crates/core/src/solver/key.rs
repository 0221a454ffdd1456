//! A hash of a graph's shape that does not depend on how its junctions are numbered.
//!
//! Each junction gets a label from what surrounds it, and the key sums a hash of every link's labels and
//! length. No two junctions of a graph share a label, so the labelled links describe it in full and
//! different shapes get different keys. Equal shapes nearly always get the same one, which covers the
//! board's symmetries and much more.

use super::graph::{Graph, LOOP, NODES, OUTSIDE};

const LABEL_BITS: u32 = 11;

/// Two independent hashes: one finds the bucket, the other the entry in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Key {
    pub place: u64,
    pub check: u64,
}

impl Key {
    pub fn of(graph: &Graph) -> Key {
        let labels = labels(graph);
        let mut key = Key::default();
        for link in graph.links() {
            let [a, b] = link.ends.map(|node| labels[usize::from(node) % NODES]);
            let spelled = u64::from(a.min(b) << 20 | a.max(b) << 8 | u32::from(link.boxes));
            let once = fold(spelled ^ 0x243f_6a88_85a3_08d3, 0x9e37_79b9_7f4a_7c15);
            let twice = fold(once, once ^ 0xa409_3822_299f_31d1);
            key.place = key.place.wrapping_add(twice);
            key.check = key.check.wrapping_add(fold(twice, once));
        }
        key
    }
}

fn labels(graph: &Graph) -> [u32; NODES] {
    // What kind of node each link leads to, then what the nodes at those ends heard in turn.
    let kind = |node: usize| 1 + (graph.junctions >> node & 1) as u32 + (graph.fours >> node & 1) as u32;
    let mut near = listen(graph, |node| kind(node) << 8);
    near[usize::from(OUTSIDE)] = 0;
    let mut labels = listen(graph, |node| near[node]);

    let mut taken = [0u64; (1 << LABEL_BITS) / 64];
    let mut junctions = graph.junctions;
    while junctions != 0 {
        let node = junctions.trailing_zeros() as usize % NODES;
        junctions &= junctions - 1;
        let mut label = labels[node].wrapping_add(near[node]) >> (32 - LABEL_BITS);
        while taken[label as usize / 64] >> (label % 64) & 1 == 1 {
            label = (label + 1) % (1 << LABEL_BITS);
        }
        taken[label as usize / 64] |= 1 << (label % 64);
        labels[node] = label;
    }
    for node in [OUTSIDE, LOOP] {
        labels[usize::from(node)] = (1 << LABEL_BITS) + u32::from(node);
    }
    labels
}

/// For each node, the sum over its links of a hash of the length and of what the far end `says`.
fn listen(graph: &Graph, says: impl Fn(usize) -> u32) -> [u32; NODES] {
    let mut heard = [0u32; NODES];
    for link in graph.links() {
        let [a, b] = link.ends.map(|node| usize::from(node) % NODES);
        let message = |from| {
            let mixed = (says(from) ^ u32::from(link.boxes) ^ 0x85eb_ca6b).wrapping_mul(0x9e37_79b1);
            mixed.wrapping_mul(mixed.rotate_left(15))
        };
        heard[a] = heard[a].wrapping_add(message(b));
        heard[b] = heard[b].wrapping_add(message(a));
    }
    heard
}

fn fold(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}
