//! The product table, divided into patches: one for each band of the first half with each of the second.

use std::collections::{BTreeMap, BTreeSet};

use super::bands::{Band, BandId, BandPlace, Bands, Group};
use crate::split::half::{Half, Pair};
use crate::split::mirrors::{Reflection, Reflections};
use crate::split::ports::{Ports, crossing_chain, each_port};

/// The band of a patch's rows, and that of its columns.
pub type PatchId = [BandId; 2];

/// The patches of a block whose rows are of one group, and whose columns are. They are worked out, stored and forgotten together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Sheet {
    pub ports: Ports,
    pub groups: [Group; 2],
}

impl Sheet {
    /// The turns that are left in the game. A move takes one, or none if it opens a loop.
    pub fn layer(self) -> u8 {
        // A chain through the cut is a turn in each half.
        self.groups[0].turns + self.groups[1].turns - self.ports.count_ones() as u8
    }

    pub fn file(self) -> String {
        let [rows, columns] =
            self.groups.map(|Group { turns, loops, part }| format!("{turns}_{loops}_{part}"));
        format!("{}-{rows}-{columns}", self.ports)
    }
}

#[derive(Clone, Copy)]
pub struct Grid<'a> {
    pub halves: &'a [Half; 2],
    pub bands: &'a [Bands; 2],
    pub reflections: &'a Reflections,
    /// Grids with the same have the same patches.
    pub fingerprint: u64,
}

impl<'a> Grid<'a> {
    #[inline]
    pub fn bands_of(self, [rows, columns]: PatchId) -> [&'a Band; 2] {
        [self.bands[0].band(rows), self.bands[1].band(columns)]
    }

    pub fn margin_count(self, patch: PatchId) -> usize {
        self.bands_of(patch).iter().map(|band| band.states.len()).product()
    }

    pub fn sheet_of(self, patch: PatchId) -> Sheet {
        let [rows, columns] = self.bands_of(patch).map(|band| band.kind);
        Sheet { ports: rows.ports, groups: [rows.group, columns.group] }
    }

    pub fn patches_of(self, Sheet { ports, groups }: Sheet) -> impl Iterator<Item = PatchId> + use<> {
        let columns = self.bands[1].with(ports, groups[1]);
        self.bands[0]
            .with(ports, groups[0])
            .flat_map(move |rows| columns.clone().map(move |columns| [rows, columns]))
    }

    /// Those of the blocks with these ports or fewer, or of their lesser mirror images. Mere copies are left out.
    pub fn sheets_within(self, ports: Ports) -> Vec<Sheet> {
        let subsets = (0..=ports).filter(|subset| subset & !ports == 0);
        let mut sheets = Vec::new();

        for ports in subsets.map(|subset| self.reflections.lessened(subset)) {
            let [rows, columns] = self.bands.each_ref().map(|bands| {
                let kinds = bands.all.iter().map(|band| band.kind).filter(|kind| kind.ports == ports);
                let mut groups = Vec::from_iter(kinds.map(|kind| kind.group));
                groups.dedup();
                groups
            });
            for &first in &rows {
                sheets.extend(columns.iter().map(|&second| Sheet { ports, groups: [first, second] }));
            }
        }

        sheets.retain(|&sheet| self.original_sheet(sheet).is_none());
        sheets.sort();
        sheets.dedup();
        sheets
    }

    /// The patch, the row and the column that hold a pair's margin.
    pub fn place_of(self, mut pair: Pair) -> (PatchId, [u32; 2]) {
        let place = |pair: Pair| {
            let [row, column] = [0, 1].map(|side| self.bands[side].place(pair[side]));
            ([row.band, column.band], [row.index, column.index])
        };
        let image =
            |reflection: &Reflection, pair| reflection.pair(pair).expect("the bands' states have images");

        if let Some(reflection) = self.reflections.lessening(self.halves[0].state(pair[0]).ports) {
            pair = image(reflection, pair);
        }
        place(self.original(place(pair).0).map_or(pair, |(_, reflection)| image(reflection, pair)))
    }

    /// The patch of which this one is a transposed copy, if any, and the mirror that leads there.
    pub fn original(self, patch: PatchId) -> Option<(PatchId, &'a Reflection)> {
        let bands = self.bands_of(patch);
        let reflection = self.reflections.transposing(bands[0].kind.ports)?;

        let image_band = |side: usize| {
            let image = reflection.images[side][bands[side].states[0] as usize];
            self.bands[1 - side].place(image).band
        };
        let image = [image_band(1), image_band(0)];
        (image > patch).then_some((image, reflection))
    }

    /// The same for a sheet that is all copies.
    pub fn original_sheet(self, Sheet { ports, groups: [rows, columns] }: Sheet) -> Option<Sheet> {
        self.reflections
            .transposing(ports)
            .filter(|_| rows < columns)
            .map(|_| Sheet { ports, groups: [columns, rows] })
    }

    /// The ports of each chain through the cut, and whether it is a loop.
    pub fn crossing_chains(self, patch: PatchId) -> impl Iterator<Item = (Ports, bool)> {
        let [rows, columns] = self.bands_of(patch).map(|band| band.kind);

        each_port(rows.ports).filter_map(move |port| {
            let (chain, is_loop) = crossing_chain([rows.pairing, columns.pairing], port);
            (each_port(chain).next() == Some(port)).then_some((chain, is_loop))
        })
    }

    /// Where each state of a band of half 0 or 1 leads once the chain through these ports is gone, and its boxes in that chain.
    pub fn after_crossing(
        self,
        side: usize,
        band: BandId,
        chain: Ports,
    ) -> impl Iterator<Item = Option<(BandPlace, i8)>> {
        let Band { kind, states, .. } = self.bands[side].band(band);
        // Of two blocks that are mirror images, only the lesser is worked out.
        let reflection = self.reflections.lessening(kind.ports ^ chain);

        states.iter().map(move |&id| {
            let (to, boxes) = self.halves[side].without(id, chain)?;
            let to = reflection.map_or(to, |reflection| reflection.images[side][to as usize]);
            Some((self.bands[side].place(to), boxes))
        })
    }

    /// The bands that a band leads to by a chain through these ports, or with none by inner moves.
    pub fn followers(self, side: usize, band: BandId, chain: Ports) -> &'a [BandId] {
        let bands = &self.bands[side];

        bands.band(band).followers[usize::from(chain)].get_or_init(|| {
            let mut follows = vec![false; bands.all.len()];
            let mark = |place: BandPlace| follows[place.band as usize] = true;

            if chain == 0 {
                let moves = bands.band(band).states.iter().flat_map(|&id| self.halves[side].inner_moves(id));
                moves.map(|next| bands.place(next.to)).for_each(mark);
            } else {
                self.after_crossing(side, band, chain).flatten().map(|(place, _)| place).for_each(mark);
            }
            (0..).zip(follows).filter_map(|(band, follows)| follows.then_some(band)).collect()
        })
    }

    /// The other sheets that this one is made from.
    pub fn sources(self, sheet @ Sheet { ports, groups }: Sheet) -> Vec<Sheet> {
        if let Some(original) = self.original_sheet(sheet) {
            return vec![original];
        }

        // For each chain, the bands of each half that have it with some band of the other.
        let mut chains: BTreeMap<Ports, [Vec<BandId>; 2]> = BTreeMap::new();
        for patch in self.patches_of(sheet) {
            for chain in self.crossing_chains(patch).map(|(chain, _)| chain).chain([0]) {
                for (bands, band) in chains.entry(chain).or_default().iter_mut().zip(patch) {
                    if !bands.contains(&band) {
                        bands.push(band);
                    }
                }
            }
        }

        let mut sources = BTreeSet::new();
        for (chain, bands) in chains {
            let [rows, columns] = [0, 1].map(|side| {
                let followers = bands[side].iter().flat_map(|&band| self.followers(side, band, chain));
                BTreeSet::from_iter(followers.map(|&band| self.bands[side].band(band).kind.group))
            });

            if chain == 0 {
                sources.extend(rows.into_iter().map(|rows| Sheet { ports, groups: [rows, groups[1]] }));
                sources
                    .extend(columns.into_iter().map(|columns| Sheet { ports, groups: [groups[0], columns] }));
            } else {
                let ports = self.reflections.lessened(ports ^ chain);
                for rows in rows {
                    sources.extend(columns.iter().map(|&columns| Sheet { ports, groups: [rows, columns] }));
                }
            }
        }
        sources.into_iter().collect()
    }
}
