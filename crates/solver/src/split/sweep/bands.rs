//! Sorts the states of a half into bands. All states of a band are alike in where their moves can lead.

use std::sync::OnceLock;

use bytemuck::cast_slice_mut;
use dotzero_core::stop::{ShouldStop, Stopped};
use rustc_hash::FxHashMap;

use crate::split::half::{Half, StateId};
use crate::split::mirrors::Reflections;
use crate::split::ports::{PortPairing, Ports};
use crate::split::simd::{LANES, Vector};

pub type BandId = u32;

/// What the states of a band share. Every move leads to a lesser kind.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Kind {
    pub ports: Ports,
    /// The moves that are left, in whatever order, apart from those that open a loop.
    pub turns: u8,
    pub loops: u8,
    pub pairing: PortPairing,
}

pub struct Band {
    pub kind: Kind,
    pub states: Vec<StateId>,
    /// For each state, whether it has an odd number of boxes.
    pub parities: Vec<Vector>,
    /// For each set of ports, the bands that follow once a chain through those is gone. Inner moves have the empty set.
    followers: Vec<OnceLock<Vec<BandId>>>,
}

/// Where a state is.
#[derive(Clone, Copy, Default)]
pub struct BandPlace {
    pub band: BandId,
    pub index: u32,
}

pub struct Bands<'a> {
    pub half: &'a Half,
    side: usize,
    reflections: &'a Reflections,
    /// In the order of their kinds.
    pub all: Vec<Band>,
    places: Vec<BandPlace>,
    pub most_boxes: i8,
}

impl<'a> Bands<'a> {
    /// Of the first `count` states of half 0 or 1.
    pub fn new(
        halves: &'a [Half; 2],
        side: usize,
        count: usize,
        reflections: &'a Reflections,
        stop: &dyn ShouldStop,
    ) -> Result<Bands<'a>, Stopped> {
        let half = &halves[side];
        let facts = half.bottom_up(count, stop, |id, earlier| kind_and_boxes(half, id, earlier))?;

        let mut states: FxHashMap<Kind, Vec<StateId>> = FxHashMap::default();
        for (&(kind, _), id) in facts.iter().zip(0..) {
            states.entry(kind).or_default().push(id);
        }
        for states in states.values_mut().filter(|_| side == 1) {
            // With equal counts in a row, branches are foreseen.
            states.sort_by_key(|&id| half.state(id).inner_moves);
        }
        let mut all: Vec<Band> = states.into_iter().map(|(kind, states)| Band::new(kind, states)).collect();
        all.sort_by_key(|band| band.kind);

        let mut places = vec![BandPlace::default(); count];
        for (Band { states, parities, .. }, band) in all.iter_mut().zip(0..) {
            for ((&id, parity), index) in states.iter().zip(cast_slice_mut::<_, i8>(parities)).zip(0..) {
                places[id as usize] = BandPlace { band, index };
                *parity = facts[id as usize].1 & 1;
            }
        }

        let most_boxes = facts.iter().map(|&(_, boxes)| boxes).max().unwrap_or(0);
        Ok(Bands { half, side, reflections, all, places, most_boxes })
    }

    #[inline]
    pub fn band(&self, band: BandId) -> &Band {
        &self.all[band as usize]
    }

    #[inline]
    pub fn place(&self, id: StateId) -> BandPlace {
        self.places[id as usize]
    }

    /// Where each state of a band leads once the chain through these ports is gone, and its boxes in that chain.
    pub fn after_crossing(
        &self,
        band: BandId,
        chain: Ports,
    ) -> impl Iterator<Item = Option<(BandPlace, i8)>> {
        let Band { kind, states, .. } = self.band(band);
        // Of two blocks that are mirror images, only the lesser is worked out.
        let reflection = self.reflections.lessening(kind.ports ^ chain);

        states.iter().map(move |&id| {
            let (to, boxes) = self.half.without(id, chain)?;
            let to = reflection.map_or(to, |reflection| reflection.images[self.side][to as usize]);
            Some((self.place(to), boxes))
        })
    }

    /// The bands that a band leads to by a chain through these ports, or with none by inner moves.
    pub fn followers(&self, band: BandId, chain: Ports) -> &[BandId] {
        self.band(band).followers[usize::from(chain)].get_or_init(|| {
            let mut follows = vec![false; self.all.len()];
            let mark = |place: BandPlace| follows[place.band as usize] = true;

            if chain == 0 {
                let moves = self.band(band).states.iter().flat_map(|&id| self.half.inner_moves(id));
                moves.map(|next| self.place(next.to)).for_each(mark);
            } else {
                self.after_crossing(band, chain).flatten().map(|(place, _)| place).for_each(mark);
            }
            (0..).zip(follows).filter_map(|(band, follows)| follows.then_some(band)).collect()
        })
    }
}

impl Band {
    fn new(kind: Kind, states: Vec<StateId>) -> Band {
        let parities = vec![Vector::ZERO; states.len().div_ceil(LANES)];
        Band { kind, states, parities, followers: (0..=kind.ports).map(|_| OnceLock::new()).collect() }
    }

    /// Of a row with a margin for each of its states, in vectors.
    #[inline]
    pub fn width(&self) -> usize {
        self.parities.len()
    }
}

fn kind_and_boxes(half: &Half, id: StateId, earlier: &[(Kind, i8)]) -> (Kind, i8) {
    let mut kind = Kind { ports: half.state(id).ports, pairing: half.pairing(id), ..Kind::default() };
    let mut boxes = 0;

    for next in half.moves(id) {
        let (after, boxes_after) = earlier[next.to as usize];
        let is_loop = next.sacrifice().is_loop();

        kind.turns = kind.turns.max(after.turns + u8::from(!is_loop));
        if is_loop {
            kind.loops = after.loops + 1;
        }
        boxes = boxes_after + next.sacrifice().boxes() as i8;
    }
    (kind, boxes)
}
