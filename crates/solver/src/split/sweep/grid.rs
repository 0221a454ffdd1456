//! The product table, divided into patches: one for each band of the first half with each of the second.

use dotzero_core::game::Margin;
use dotzero_core::stop::{ShouldStop, Stopped};

use super::bands::{Band, BandId, Bands};
use crate::split::half::Half;
use crate::split::mirrors::{Reflection, Reflections};
use crate::split::ports::{Ports, crossing_chain, each_port};
use crate::split::product_table::ProductTable;

/// The band of a patch's rows, and that of its columns.
pub type PatchId = [BandId; 2];

pub struct Grid<'a> {
    pub bands: [Bands<'a>; 2],
    pub reflections: &'a Reflections,
    /// Grids with the same have the same patches.
    pub fingerprints: [u64; 2],
}

impl<'a> Grid<'a> {
    pub fn new(
        table: &ProductTable,
        halves: &'a [Half; 2],
        reflections: &'a Reflections,
        stop: &dyn ShouldStop,
    ) -> Result<Grid<'a>, Stopped> {
        let bands = |side: usize| Bands::new(halves, side, table.state_counts()[side], reflections, stop);
        Ok(Grid { bands: [bands(0)?, bands(1)?], reflections, fingerprints: table.fingerprints })
    }

    pub fn bands_of(&self, patch: PatchId) -> [&Band; 2] {
        [0, 1].map(|side| self.bands[side].band(patch[side]))
    }

    pub fn most_boxes(&self) -> Margin {
        self.bands.iter().map(|bands| Margin::from(bands.most_boxes)).sum()
    }

    pub fn margin_count(&self, patch: PatchId) -> usize {
        self.bands_of(patch).iter().map(|band| band.states.len()).product()
    }

    /// The turns that are left in the game. A move takes one, or none if it opens a loop.
    pub fn layer(&self, patch: PatchId) -> u8 {
        let [rows, columns] = self.bands_of(patch).map(|band| band.kind);
        // A chain through the cut is a turn in each half.
        rows.turns + columns.turns - rows.ports.count_ones() as u8
    }

    /// The lowest layer from which up there are at most so many margins.
    pub fn lowest_layer_within(&self, most_margins: usize) -> u8 {
        let mut margins = [0; 1 << u8::BITS];
        for patch in self.patches(|_| true) {
            margins[usize::from(self.layer(patch))] += self.margin_count(patch);
        }

        let mut total = 0;
        let fits = |&layer: &u8| {
            total += margins[usize::from(layer)];
            total <= most_margins
        };
        (0..=u8::MAX).rev().take_while(fits).last().unwrap_or(u8::MAX)
    }

    /// The patches of the blocks with these ports or fewer, or of their lesser mirror images.
    pub fn patches_within(&self, ports: Ports) -> Vec<PatchId> {
        let subsets = (0..=ports).filter(|subset| subset & !ports == 0);
        let blocks: Vec<Ports> = subsets.map(|subset| self.reflections.lessened(subset)).collect();
        self.patches(|ports| blocks.contains(&ports))
    }

    fn patches(&self, is_wanted: impl Fn(Ports) -> bool) -> Vec<PatchId> {
        let [row_bands, column_bands] = self.bands.each_ref().map(|bands| (0..).zip(&bands.all));
        let mut patches = Vec::new();

        for (rows, row_band) in row_bands.filter(|(_, band)| is_wanted(band.kind.ports)) {
            let columns = column_bands.clone().filter(|(_, band)| band.kind.ports == row_band.kind.ports);
            patches.extend(columns.map(|(columns, _)| [rows, columns]));
        }
        patches
    }

    /// The patch of which this one is a transposed copy, if any, and the mirror that leads there.
    pub fn original(&self, patch: PatchId) -> Option<(PatchId, &Reflection)> {
        let bands = self.bands_of(patch);
        let reflection = self.reflections.transposing(bands[0].kind.ports)?;

        let image_band = |side: usize| {
            let image = reflection.images[side][bands[side].states[0] as usize];
            self.bands[1 - side].place(image).band
        };
        let image = [image_band(1), image_band(0)];
        (image > patch).then_some((image, reflection))
    }

    /// The ports of each chain through the cut, and whether it is a loop.
    pub fn crossing_chains(&self, patch: PatchId) -> impl Iterator<Item = (Ports, bool)> {
        let [rows, columns] = self.bands_of(patch).map(|band| band.kind);

        each_port(rows.ports).filter_map(move |port| {
            let (chain, is_loop) = crossing_chain([rows.pairing, columns.pairing], port);
            (each_port(chain).next() == Some(port)).then_some((chain, is_loop))
        })
    }

    /// The patches that this one is made from.
    pub fn sources(&self, patch @ [rows, columns]: PatchId) -> Vec<PatchId> {
        if let Some((original, _)) = self.original(patch) {
            return vec![original];
        }

        let followers = |side: usize, chain| self.bands[side].followers(patch[side], chain);
        let mut sources: Vec<PatchId> = followers(0, 0).iter().map(|&rows| [rows, columns]).collect();
        sources.extend(followers(1, 0).iter().map(|&columns| [rows, columns]));

        for (chain, _) in self.crossing_chains(patch) {
            for &rows in followers(0, chain) {
                sources.extend(followers(1, chain).iter().map(|&columns| [rows, columns]));
            }
        }
        sources
    }
}
