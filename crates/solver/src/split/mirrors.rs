//! The symmetries of a position that keep its cut. They let a pair and its images count as one.

use dotzero_core::stop::{ShouldStop, Stopped};
use rustc_hash::FxHashMap;

use super::half::{Half, Pair, StateId};
use super::ports::{Ports, each_port};
use crate::key::Key;

/// What a symmetry does to the halves.
#[derive(Clone, Copy)]
pub struct Mirror {
    /// The image of each port, by number.
    pub ports: [u8; 8],
    pub swaps_halves: bool,
}

impl Mirror {
    const IDENTITY: Mirror = Mirror { ports: [0, 1, 2, 3, 4, 5, 6, 7], swaps_halves: false };

    fn ports(self, ports: Ports) -> Ports {
        each_port(ports).map(|port| 1 << self.ports[port.trailing_zeros() as usize]).sum()
    }

    /// For each state, a hash of its image's game tree. Unlike a graph's key, it is the same for all equal shapes.
    fn signatures(self, half: &Half, stop: &dyn ShouldStop) -> Result<Vec<Key>, Stopped> {
        half.bottom_up(half.states.len(), stop, |id, signatures: &[Key]| {
            let mut ports = each_port(half.state(id).ports);

            half.moves(id).iter().fold(Key::default(), |signature, next| {
                let port = self.ports(ports.next().unwrap_or(0));
                let sacrifice = next.sacrifice();
                let label = u64::from(port) << 16 | (sacrifice.sure << 8 | sacrifice.declinable) as u64;

                let Key { bucket, check } = signatures[next.to as usize];
                signature.with(bucket ^ label).with(check ^ label)
            })
        })
    }
}

/// A mirror, and where it takes each state of each half. A state that came later has no image.
pub struct Reflection {
    mirror: Mirror,
    pub images: [Vec<StateId>; 2],
}

impl Reflection {
    #[inline]
    pub fn pair(&self, [first, second]: Pair) -> Option<Pair> {
        let [first, second] = [*self.images[0].get(first as usize)?, *self.images[1].get(second as usize)?];
        Some(if self.mirror.swaps_halves { [second, first] } else { [first, second] })
    }
}

#[derive(Default)]
pub struct Reflections {
    all: Vec<Reflection>,
    /// For each set of ports, its least image, and as bits the mirrors that give that.
    least_ports: Vec<(Ports, u8)>,
}

impl Reflections {
    pub fn new(
        mirrors: &[Mirror],
        halves: &[Half; 2],
        cut_lines: usize,
        stop: &dyn ShouldStop,
    ) -> Result<Reflections, Stopped> {
        let mut all: Vec<Reflection> =
            mirrors.iter().map(|&mirror| Reflection { mirror, images: Default::default() }).collect();

        for to in (0..2).filter(|_| !mirrors.is_empty()) {
            let ids: FxHashMap<Key, StateId> =
                Mirror::IDENTITY.signatures(&halves[to], stop)?.into_iter().zip(0..).collect();

            for Reflection { mirror, images } in &mut all {
                let from = to ^ usize::from(mirror.swaps_halves);
                let signatures = mirror.signatures(&halves[from], stop)?;
                images[from] = signatures.iter().map_while(|signature| ids.get(signature).copied()).collect();
            }
        }
        all.retain(|Reflection { images, .. }| {
            (0..2).all(|half| images[half].len() == halves[half].states.len())
        });

        let least_image = |ports: Ports| {
            let images = || all.iter().map(|reflection| reflection.mirror.ports(ports));
            let least = images().fold(ports, Ports::min);
            (least, images().zip(0..).filter(|&(image, _)| image == least).map(|(_, index)| 1 << index).sum())
        };
        let least_ports = (0..1usize << cut_lines).map(|ports| least_image(ports as Ports)).collect();
        Ok(Reflections { all, least_ports })
    }

    pub fn least_ports(&self, ports: Ports) -> Ports {
        self.least_ports[usize::from(ports)].0
    }

    /// The least image of a pair with these ports.
    #[inline]
    pub fn least(&self, ports: Ports, pair: Pair) -> (Ports, Pair) {
        let (least_ports, mirrors) = self.least_ports[usize::from(ports)];
        let images = each_port(mirrors).filter_map(|bit| self.all[bit.trailing_zeros() as usize].pair(pair));
        images.map(|image| (least_ports, image)).fold((ports, pair), Ord::min)
    }

    /// Of those that keep the halves and make these ports less, the one that makes them least.
    pub fn lessening(&self, ports: Ports) -> Option<&Reflection> {
        let keeping_halves = self.all.iter().filter(|reflection| !reflection.mirror.swaps_halves);
        keeping_halves
            .filter(|reflection| reflection.mirror.ports(ports) < ports)
            .min_by_key(|reflection| reflection.mirror.ports(ports))
    }

    /// What `lessening` makes of these ports.
    pub fn lessened(&self, ports: Ports) -> Ports {
        self.lessening(ports).map_or(ports, |reflection| reflection.mirror.ports(ports))
    }

    /// One that swaps the halves and keeps these ports, so that their block is its own transpose.
    pub fn transposing(&self, ports: Ports) -> Option<&Reflection> {
        self.all.iter().find(|Reflection { mirror, .. }| mirror.swaps_halves && mirror.ports(ports) == ports)
    }
}
