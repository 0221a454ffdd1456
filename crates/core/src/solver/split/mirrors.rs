//! The symmetries of a position that keep its cut. They let the search take a pair and its images for one.

use super::half::{Half, StateId};
use super::pair_tree::Pair;
use super::ports::{Ports, each_port};
use crate::solver::compact_graph::{CompactGraph, FIRST_PORT};

/// What a symmetry does to the halves.
#[derive(Clone, Copy)]
pub struct Mirror {
    /// The image of each port, by number.
    pub ports: [u8; 8],
    pub swaps_halves: bool,
}

impl Mirror {
    pub fn graph(self, graph: &CompactGraph) -> CompactGraph {
        graph.renumbered(|node| {
            node.checked_sub(FIRST_PORT).map_or(node, |port| FIRST_PORT + self.ports[usize::from(port)])
        })
    }

    fn ports(self, ports: Ports) -> Ports {
        each_port(ports).map(|port| 1 << self.ports[port.trailing_zeros() as usize]).sum()
    }
}

/// For a state whose image has a key that no state has.
const NO_IMAGE: StateId = StateId::MAX;

/// Where each mirror takes each state.
#[derive(Default)]
pub struct Images {
    mirrors: Vec<Mirror>,
    /// For each set of ports, its least image, and as bits the mirrors that give that.
    least_ports: Vec<(Ports, u8)>,
    /// For each half, state and mirror.
    states: [Vec<StateId>; 2],
}

impl Images {
    pub fn new(mirrors: &[Mirror], halves: &mut [Half; 2], cut_lines: usize) -> Images {
        let least_image = |ports: Ports| {
            let least = mirrors.iter().map(|mirror| mirror.ports(ports)).fold(ports, Ports::min);
            let giving = mirrors.iter().enumerate().filter(|(_, mirror)| mirror.ports(ports) == least);
            (least, giving.map(|(index, _)| 1 << index).sum())
        };
        let least_ports = (0..1usize << cut_lines).map(|ports| least_image(ports as Ports)).collect();

        let states = [0, 1].map(|half| {
            let keys = halves[half].take_image_keys();
            let image =
                |(key, mirror): (_, &Mirror)| halves[half ^ usize::from(mirror.swaps_halves)].find(key);
            keys.into_iter().zip(mirrors.iter().cycle()).map(|pair| image(pair).unwrap_or(NO_IMAGE)).collect()
        });
        Images { mirrors: mirrors.to_vec(), least_ports, states }
    }

    pub fn least_ports(&self, ports: Ports) -> Ports {
        self.least_ports[usize::from(ports)].0
    }

    /// The least image of a pair with these ports.
    #[inline]
    pub fn least(&self, ports: Ports, pair: Pair) -> (Ports, Pair) {
        let (least_ports, mirrors) = self.least_ports[usize::from(ports)];
        let mut least = (ports, pair);

        for index in each_port(mirrors).map(|bit| bit.trailing_zeros() as usize) {
            let image_of =
                |half: usize| self.states[half].get(pair[half] as usize * self.mirrors.len() + index);
            let mut image = [0, 1].map(|half| image_of(half).copied().unwrap_or(NO_IMAGE));
            if self.mirrors[index].swaps_halves {
                image.reverse();
            }
            if !image.contains(&NO_IMAGE) {
                least = least.min((least_ports, image));
            }
        }
        least
    }
}
