//! A hash of a graph's shape that does not depend on how its junctions are numbered.
//!
//! Two rounds of colour refinement (Weisfeiler and Leman, 1968) give each junction a colour by what surrounds it.
//! The key then sums a hash of every link's colours and length.
//!
//! Ties are broken, so that no two junctions of a graph share a colour. The coloured links thus describe it in
//! full, and different shapes get different keys. Equal shapes nearly always get the same one, which covers the
//! board's symmetries and much more.

use serde::{Deserialize, Serialize};

use crate::compact_graph::{CompactGraph, FIRST_PORT, LOOP, MAX_NODES, OUTSIDE, Origins};

const COLOUR_BITS: u32 = 11;
const JUNCTION_COLOURS: u32 = 1 << COLOUR_BITS;

/// A colour for each node.
type Colouring = [u32; MAX_NODES];

/// Two independent hashes of a graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Key {
    /// Picks the bucket of the transposition table.
    pub bucket: u64,
    /// Tells the entries in a bucket apart.
    pub check: u64,
}

impl Key {
    pub fn of(graph: &CompactGraph<impl Origins>, seed: u64) -> Key {
        let colours = colour_nodes(graph);
        let mut key = Key::default();

        for link in graph.links() {
            let [a, b] = link.ends.map(|node| colours[node_index(node)]);
            let packed = u64::from(a.min(b) << 20 | a.max(b) << 8 | u32::from(link.boxes));

            key = key.with(packed ^ seed);
        }
        key
    }

    /// Adds the hashes of a number.
    #[inline]
    pub fn with(self, number: u64) -> Key {
        let once = folded_multiply(number ^ 0x243f_6a88_85a3_08d3, 0x9e37_79b9_7f4a_7c15);
        let twice = folded_multiply(once, once ^ 0xa409_3822_299f_31d1);
        let thrice = folded_multiply(twice, once);
        Key { bucket: self.bucket.wrapping_add(twice), check: self.check.wrapping_add(thrice) }
    }
}

/// A different colour for each node.
fn colour_nodes(graph: &CompactGraph<impl Origins>) -> Colouring {
    // At first, junctions differ only by their degree.
    let initial_colour = |node: usize| {
        let kind = 1 + (graph.junctions >> node & 1) as u32 + (graph.degree_four >> node & 1) as u32;
        let port = node.saturating_sub(usize::from(FIRST_PORT) - 1) as u32;
        port << 10 | kind << 8
    };
    let mut first_round = refine_colours(graph, initial_colour);
    // Otherwise a change to any link at the edge would recolour all junctions at the edge.
    first_round[usize::from(OUTSIDE)] = 0;
    let mut colours = refine_colours(graph, |node| first_round[node]);

    let mut used = UsedColours::default();
    let mut junctions = graph.junctions;
    while junctions != 0 {
        let node = node_index(junctions.trailing_zeros() as u8);
        junctions &= junctions - 1;

        let colour = colours[node].wrapping_add(first_round[node]) >> (32 - COLOUR_BITS);
        colours[node] = used.take_first_free(colour);
    }

    for node in [OUTSIDE, LOOP].into_iter().chain(FIRST_PORT..MAX_NODES as u8) {
        colours[usize::from(node)] = JUNCTION_COLOURS + u32::from(node);
    }
    colours
}

/// One round of colour refinement: a node's new colour sums a hash of each of its links' length and far colour.
fn refine_colours(graph: &CompactGraph<impl Origins>, colour_of: impl Fn(usize) -> u32) -> Colouring {
    let mut refined = [0u32; MAX_NODES];

    for link in graph.links() {
        let hash_toward = |neighbour| {
            let mixed =
                (colour_of(neighbour) ^ u32::from(link.boxes) ^ 0x85eb_ca6b).wrapping_mul(0x9e37_79b1);
            mixed.wrapping_mul(mixed.rotate_left(15))
        };

        let [a, b] = link.ends.map(node_index);
        refined[a] = refined[a].wrapping_add(hash_toward(b));
        refined[b] = refined[b].wrapping_add(hash_toward(a));
    }
    refined
}

/// A set of colours, as bits.
#[derive(Default)]
struct UsedColours([u64; JUNCTION_COLOURS as usize / 64]);

impl UsedColours {
    /// Breaks a tie: takes the first colour from `colour` on that no junction has.
    fn take_first_free(&mut self, mut colour: u32) -> u32 {
        while self.0[colour as usize / 64] >> (colour % 64) & 1 == 1 {
            colour = (colour + 1) % JUNCTION_COLOURS;
        }
        self.0[colour as usize / 64] |= 1 << (colour % 64);
        colour
    }
}

/// The remainder changes nothing, but spares a bounds check.
fn node_index(node: u8) -> usize {
    usize::from(node) % MAX_NODES
}

/// Mixes two numbers: the two halves of their product, xored.
fn folded_multiply(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}
