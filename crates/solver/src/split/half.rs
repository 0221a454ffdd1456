//! Every state that one half of a position can get into, with the moves between them.
//!
//! States of equal shape are one state. A half has only about the square root of the states that the whole has.

use dotzero_core::stop::{ShouldStop, Stopped};
use rustc_hash::FxHashMap;

use super::origin_cache::OriginCache;
use super::ports::{PortPairing, Ports, each_port, place_among};
use crate::compact_graph::CompactGraph;
use crate::key::Key;
use crate::move_ordering::{rank, worth_opening};
use crate::sacrifice::Sacrifice;

const STATES_BETWEEN_CHECKS: usize = 256;
/// Of a position in training.
const USUAL_STATES: usize = 100;

pub type StateId = u32;
/// A state of each half, with the same ports.
pub type Pair = [StateId; 2];

/// With its id it takes 16 bytes. Two of a hundred million states share one with a chance of 10⁻¹³.
type ShortKey = [u32; 3];

fn shortened(Key { bucket, check }: Key) -> ShortKey {
    [bucket as u32, check as u32, (check >> 32) as u32]
}

#[derive(Clone, Copy)]
pub struct State {
    /// Its moves begin with one for each port, which takes away this half's part of that port's chain.
    first_move: u32,
    pub inner_moves: MoveCounts,
    /// The lines of the cut that are free.
    pub ports: Ports,
    /// The most moves that can follow one another within this half.
    pub height: u8,
}

/// A state's inner moves come in this order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct MoveCounts {
    pub safe: u8,
    pub short: u8,
    /// Long chains and loops, which can be declined.
    pub long: u8,
}

impl MoveCounts {
    #[inline]
    pub fn total(self) -> usize {
        usize::from(self.safe + self.short + self.long)
    }
}

#[derive(Clone, Copy, Default)]
pub struct HalfMove {
    pub to: StateId,
    sure: u8,
    declinable: u8,
    pub rank: i16,
}

impl HalfMove {
    fn new(to: StateId, Sacrifice { sure, declinable }: Sacrifice, rank: i16) -> HalfMove {
        HalfMove { to, sure: sure as u8, declinable: declinable as u8, rank }
    }

    /// Its place in the order of [`MoveCounts`].
    fn kind(self) -> usize {
        usize::from(self.sure | self.declinable > 0) + usize::from(self.declinable > 0)
    }

    #[inline]
    pub fn sacrifice(self) -> Sacrifice {
        Sacrifice { sure: self.sure.into(), declinable: self.declinable.into() }
    }
}

#[derive(Debug, PartialEq)]
pub enum Unfinished {
    Stopped,
    TooLarge,
}

impl From<Stopped> for Unfinished {
    fn from(_: Stopped) -> Unfinished {
        Unfinished::Stopped
    }
}

#[derive(Default)]
pub struct Half {
    seed: u64,
    most_bytes: usize,
    /// A hash of all the states in their order.
    pub fingerprint: u64,
    ids: FxHashMap<ShortKey, StateId>,
    /// Each comes after all that it leads to.
    pub states: Vec<State>,
    pairings: Vec<PortPairing>,
    moves: Vec<HalfMove>,
    /// While states are added: where each set of the first one's links has led. Most moves find their state here,
    /// which spares them a graph and its key.
    ids_by_origins: OriginCache,
    /// The moves of the states that are being added.
    pending: Vec<HalfMove>,
}

impl Half {
    pub fn new(seed: u64, most_bytes: usize) -> Half {
        let mut half = Half { seed, most_bytes, ..Half::default() };
        half.ids.reserve(USUAL_STATES);
        half.states.reserve(USUAL_STATES);
        half.moves.reserve(4 * USUAL_STATES);
        half
    }

    pub fn look_up(&self, graph: &CompactGraph) -> Option<StateId> {
        self.ids.get(&shortened(Key::of(graph, self.seed))).copied()
    }

    pub fn bytes(&self) -> usize {
        self.ids.capacity() * size_of::<(ShortKey, StateId)>()
            + size_of_val(&*self.states)
            + size_of_val(&*self.pairings)
            + size_of_val(&*self.moves)
    }

    /// Finds or adds a state, with all that it leads to. What was added before a failure is kept.
    pub fn state_of(&mut self, graph: &CompactGraph, stop: &dyn ShouldStop) -> Result<StateId, Unfinished> {
        if let Some(id) = self.look_up(graph) {
            return Ok(id);
        }

        self.pending.clear();
        self.ids_by_origins = OriginCache::for_links(graph.links().len());
        let id = self.add(&graph.with_origins(), &mut vec![CompactGraph::empty(); graph.links().len()], stop);
        self.ids_by_origins = OriginCache::default();
        id
    }

    /// `room` has a graph for each move that can follow.
    fn add(
        &mut self,
        graph: &CompactGraph<u64>,
        room: &mut [CompactGraph<u64>],
        stop: &dyn ShouldStop,
    ) -> Result<StateId, Unfinished> {
        let origins = graph.links().iter().fold(0, |origins, link| origins | link.origins);
        for link in graph.links() {
            self.ids_by_origins.prefetch(origins ^ link.origins);
        }

        let key = Key::of(graph, self.seed);
        if let Some(&id) = self.ids.get(&shortened(key)) {
            return Ok(id);
        }
        if self.states.len() % STATES_BETWEEN_CHECKS == STATES_BETWEEN_CHECKS - 1 {
            stop.check()?;
            if self.bytes() > self.most_bytes {
                return Err(Unfinished::TooLarge);
            }
        }

        let ports = graph.links().iter().fold(0, |ports, link| ports | link.ports());
        let first = self.pending.len();
        self.pending.resize(first + ports.count_ones() as usize, HalfMove::default());
        let first_inner = self.pending.len();
        let mut pairing = PortPairing::default();

        for index in worth_opening(graph) {
            let link = graph.links()[index];
            let to = match self.ids_by_origins.get(origins ^ link.origins) {
                Some(to) => to,
                None => {
                    let (rest, room) = room.split_first_mut().expect("a move takes a link");
                    rest.copy_from(graph);
                    rest.open_keeping_twins(index);
                    let to = self.add(rest, room, stop)?;
                    self.ids_by_origins.insert(origins ^ link.origins, to);
                    to
                }
            };
            let next = HalfMove::new(to, link.sacrifice(), rank(graph, link, self.seed));

            for port in each_port(link.ports()) {
                self.pending[first + place_among(ports, port)] = next;
                pairing[port.trailing_zeros() as usize] = link.ports() ^ port;
            }
            if link.ports() == 0 {
                self.pending.push(next);
            }
        }

        let first_move = u32::try_from(self.moves.len()).map_err(|_| Unfinished::TooLarge)?;
        let (through_ports, inner) = self.pending[first..].split_at(first_inner - first);
        self.moves.extend_from_slice(through_ports);
        let inner_moves = extend_by_kind(&mut self.moves, inner);
        let height = inner.iter().map(|next| 1 + self.states[next.to as usize].height).max().unwrap_or(0);
        self.pending.truncate(first);

        let id = self.states.len() as StateId;
        self.states.push(State { first_move, inner_moves, ports, height });
        self.pairings.push(pairing);

        self.ids.insert(shortened(key), id);
        self.fingerprint = key.with(self.fingerprint).check;
        Ok(id)
    }

    #[inline]
    pub fn state(&self, id: StateId) -> State {
        self.states[id as usize]
    }

    /// Those through each port in turn, and then the inner ones.
    pub fn moves(&self, id: StateId) -> &[HalfMove] {
        let State { first_move, inner_moves, ports, .. } = self.state(id);
        &self.moves[first_move as usize..][..ports.count_ones() as usize + inner_moves.total()]
    }

    /// The moves that leave the cut and the other half as they are.
    #[inline]
    pub fn inner_moves(&self, id: StateId) -> &[HalfMove] {
        let State { first_move, inner_moves, ports, .. } = self.state(id);
        &self.moves[first_move as usize + ports.count_ones() as usize..][..inner_moves.total()]
    }

    /// Takes away this half's part of the chain through `port`, which is one bit.
    #[inline]
    pub fn port_move(&self, id: StateId, port: Ports) -> HalfMove {
        let State { first_move, ports, .. } = self.state(id);
        self.moves[first_move as usize + place_among(ports, port)]
    }

    /// The state without the chains through these ports, and their boxes. `None` if other ports would go too.
    #[inline]
    pub fn without(&self, mut id: StateId, ports: Ports) -> Option<(StateId, i8)> {
        let remaining = self.state(id).ports & !ports;
        let mut boxes = 0;

        while let Some(port) = each_port(self.state(id).ports & ports).next() {
            let next = self.port_move(id, port);
            boxes += next.sacrifice().boxes() as i8;
            id = next.to;
        }
        (self.state(id).ports == remaining).then_some((id, boxes))
    }

    /// Something for each of the first `count` states, worked out from that of the states before it.
    pub fn bottom_up<T>(
        &self,
        count: usize,
        stop: &dyn ShouldStop,
        of_state: impl Fn(StateId, &[T]) -> T,
    ) -> Result<Vec<T>, Stopped> {
        let mut all = Vec::with_capacity(count);
        for id in 0..count {
            if id.is_multiple_of(STATES_BETWEEN_CHECKS) {
                stop.check()?;
            }
            all.push(of_state(id as StateId, &all));
        }
        Ok(all)
    }

    #[inline]
    pub fn pairing(&self, id: StateId) -> PortPairing {
        self.pairings[id as usize]
    }
}

/// A counting sort, since the branches of any other cannot be foreseen.
fn extend_by_kind(all: &mut Vec<HalfMove>, moves: &[HalfMove]) -> MoveCounts {
    // Each kind has one byte of a word as its counter.
    let one_of_its_kind = |next: &HalfMove| 1u32 << (8 * next.kind());
    let counts: u32 = moves.iter().map(one_of_its_kind).sum();
    // For each kind, the moves of the kinds before it.
    let mut places = counts.wrapping_mul(0x01_01_00);

    let first = all.len();
    all.extend_from_slice(moves);
    for next in moves {
        all[first + (places >> (8 * next.kind()) & 0xff) as usize] = *next;
        places += one_of_its_kind(next);
    }

    let [safe, short, long, _] = counts.to_le_bytes();
    MoveCounts { safe, short, long }
}
