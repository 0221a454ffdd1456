//! Sorts the states of a half into bands. All states of a band are alike in where their moves can lead.

use std::ops::Range;
use std::sync::OnceLock;

use bytemuck::cast_slice_mut;
use dotzero_core::stop::{ShouldStop, Stopped};
use rustc_hash::FxHashMap;

use crate::key::Key;
use crate::split::half::{Half, StateId};
use crate::split::ports::{PortPairing, Ports};
use crate::split::product_table::ProductTable;
use crate::split::simd::{LANES, Vector};

pub type BandId = u32;

/// A group with more states than this is cut into parts. Their number bounds the memory that a sweep needs.
const STATES_OF_A_PART: usize = if cfg!(test) { 150 } else { 12_000 };

/// What the states of a band share. Every move leads to a lesser kind.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Kind {
    pub ports: Ports,
    pub group: Group,
    pub pairing: PortPairing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Group {
    /// The moves that are left, in whatever order, apart from those that open a loop.
    pub turns: u8,
    pub loops: u8,
    /// It goes by what is left once all chains through the cut are gone. So opening one of those stays within the part.
    pub part: u16,
}

/// What is worked out for each state, from those that it leads to.
#[derive(Clone, Copy, Default)]
struct Facts {
    kind: Kind,
    boxes: i8,
    /// A hash of the game that is left without the chains through the cut. Mirror images have the same.
    core: u64,
}

pub struct Band {
    pub kind: Kind,
    pub states: Vec<StateId>,
    /// For each state, 1 if it has an odd number of boxes. The vectors come in pairs.
    pub parities: Vec<Vector>,
    /// For each set of ports, the bands that follow once a chain through those is gone. Inner moves have the empty set.
    pub followers: Vec<OnceLock<Vec<BandId>>>,
}

/// Where a state is.
#[derive(Clone, Copy, Default)]
pub struct BandPlace {
    pub band: BandId,
    pub index: u32,
}

pub struct Bands {
    /// In the order of their kinds.
    pub all: Vec<Band>,
    places: Vec<BandPlace>,
}

impl Bands {
    /// Of each half, the states that `table` has.
    pub fn of(
        table: &ProductTable,
        halves: &[Half; 2],
        stop: &dyn ShouldStop,
    ) -> Result<[Bands; 2], Stopped> {
        let facts_of = |side: usize| {
            let half = &halves[side];
            half.bottom_up(table.state_counts()[side], stop, |id, earlier| Facts::of(half, id, earlier))
        };
        let mut facts = [facts_of(0)?, facts_of(1)?];

        // A band and its mirror image must be cut alike, so this counts both halves and all blocks with as many ports.
        let class = |kind: Kind| (kind.ports.count_ones(), kind.group);
        let mut sizes: FxHashMap<_, [usize; 256]> = FxHashMap::default();
        for Facts { kind, .. } in facts.iter().flatten() {
            sizes.entry(class(*kind)).or_insert([0; 256])[usize::from(kind.ports)] += 1;
        }
        let parts = |sizes: &[usize; 256]| {
            sizes.iter().max().map_or(1, |size| size.div_ceil(2 * STATES_OF_A_PART).next_power_of_two())
        };
        let parts: FxHashMap<_, _> =
            sizes.iter().map(|(&class, sizes)| (class, parts(sizes) as u64)).collect();

        for Facts { kind, core, .. } in facts.iter_mut().flatten() {
            kind.group.part = (*core % parts[&class(*kind)]) as u16;
        }
        Ok([Bands::new(&halves[0], &facts[0], false), Bands::new(&halves[1], &facts[1], true)])
    }

    fn new(half: &Half, facts: &[Facts], are_columns: bool) -> Bands {
        let mut states: FxHashMap<Kind, Vec<StateId>> = FxHashMap::default();
        for (facts, id) in facts.iter().zip(0..) {
            states.entry(facts.kind).or_default().push(id);
        }
        for states in states.values_mut().filter(|_| are_columns) {
            // With equal counts in a row, branches are foreseen.
            states.sort_by_key(|&id| half.state(id).inner_moves);
        }
        let mut all: Vec<Band> = states.into_iter().map(|(kind, states)| Band::new(kind, states)).collect();
        all.sort_by_key(|band| band.kind);

        let mut places = vec![BandPlace::default(); facts.len()];
        for (Band { states, parities, .. }, band) in all.iter_mut().zip(0..) {
            for ((&id, parity), index) in states.iter().zip(cast_slice_mut::<_, i8>(parities)).zip(0..) {
                places[id as usize] = BandPlace { band, index };
                *parity = facts[id as usize].boxes & 1;
            }
        }
        Bands { all, places }
    }

    #[inline]
    pub fn band(&self, band: BandId) -> &Band {
        &self.all[band as usize]
    }

    #[inline]
    pub fn place(&self, id: StateId) -> BandPlace {
        self.places[id as usize]
    }

    /// Those of a group.
    pub fn with(&self, ports: Ports, group: Group) -> Range<BandId> {
        let start = self.all.partition_point(|band| (band.kind.ports, band.kind.group) < (ports, group));
        let end = self.all.partition_point(|band| (band.kind.ports, band.kind.group) <= (ports, group));
        start as BandId..end as BandId
    }
}

impl Band {
    fn new(kind: Kind, states: Vec<StateId>) -> Band {
        let parities = vec![Vector::ZERO; 2 * states.len().div_ceil(2 * LANES)];
        Band { kind, states, parities, followers: (0..=kind.ports).map(|_| OnceLock::new()).collect() }
    }

    /// Of a row with a margin for each of its states, in vectors.
    #[inline]
    pub fn width(&self) -> usize {
        self.states.len().div_ceil(LANES)
    }
}

impl Facts {
    /// Its part is not set yet.
    fn of(half: &Half, id: StateId, earlier: &[Facts]) -> Facts {
        let ports = half.state(id).ports;
        let mut facts =
            Facts { kind: Kind { ports, pairing: half.pairing(id), ..Kind::default() }, ..Facts::default() };
        let mut game = Key::default();

        for (index, next) in half.moves(id).iter().enumerate() {
            let after = earlier[next.to as usize];
            let sacrifice = next.sacrifice();
            let group = &mut facts.kind.group;

            group.turns = group.turns.max(after.kind.group.turns + u8::from(!sacrifice.is_loop()));
            if sacrifice.is_loop() {
                group.loops = after.kind.group.loops + 1;
            }
            facts.boxes = after.boxes + sacrifice.boxes() as i8;

            if ports == 0 {
                game = game.with(after.core ^ sacrifice.boxes() as u64);
                facts.core = game.check;
            } else if index < ports.count_ones() as usize {
                facts.core = facts.core.max(after.core);
            }
        }
        facts
    }
}
