//! A sweep's store as bytes: a header, its patches tile by tile, and a checksum.
//!
//! Numbers are in the machine's own byte order. On another, the header does not match.

use std::io::{self, Read, Write};

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use crc32fast::Hasher;
use dotzero_core::stop::ShouldStop;

use super::grid::{Grid, PatchId};
use super::store::{Store, Tile};
use crate::split::transpose::TILE_ROWS;

/// Of this layout, the order of bands and the code of margins.
const VERSION: u64 = 2;

impl Grid<'_> {
    /// The name under which its checkpoint is kept.
    pub fn id(&self) -> u64 {
        self.fingerprints[0] ^ self.fingerprints[1].rotate_left(1)
    }
}

fn header(grid: &Grid) -> [u64; 3] {
    [VERSION, grid.fingerprints[0], grid.fingerprints[1]]
}

pub fn write(grid: &Grid, store: &Store, out: &mut dyn Write) -> io::Result<()> {
    let mut checksum = Hasher::new();
    let mut put = |bytes: &[u8]| {
        checksum.update(bytes);
        out.write_all(bytes)
    };

    put(cast_slice(&header(grid)))?;
    put(cast_slice(&[store.patches.len() as u64]))?;
    for (patch, tiles) in &store.patches {
        put(cast_slice(patch))?;

        for Tile { words, starts } in tiles {
            put(cast_slice(starts))?;
            put(words)?;
        }
    }
    out.write_all(cast_slice(&[checksum.finalize()]))
}

pub struct CheckpointReader {
    source: Box<dyn Read>,
    checksum: Hasher,
}

impl CheckpointReader {
    /// `None` if the checkpoint is of another grid.
    pub fn open(source: Box<dyn Read>, grid: &Grid) -> Option<CheckpointReader> {
        let mut reader = CheckpointReader { source, checksum: Hasher::new() };
        (*reader.take::<u64>(3)? == header(grid)).then_some(reader)
    }

    /// `None` if it is damaged, or larger than `memory`, or `stop` came first.
    pub fn store(mut self, grid: &Grid, memory: usize, stop: &dyn ShouldStop) -> Option<Store> {
        let mut store = Store::new(grid);

        for _ in 0..self.take::<u64>(1)?[0] {
            stop.check().ok()?;
            let patch: PatchId = (*self.take(2)?).try_into().ok()?;
            let rows = &grid.bands[0].all.get(patch[0] as usize)?.states;
            let columns = &grid.bands[1].all.get(patch[1] as usize)?.states;

            let tiles = rows.chunks(TILE_ROWS).map(|rows| self.tile(rows.len(), columns.len()));
            store.keep(patch, tiles.collect::<Option<_>>()?);
            if store.bytes > memory {
                return None;
            }
        }

        let checksum = self.checksum.clone().finalize();
        (self.take::<u32>(1)?[0] == checksum).then_some(store)
    }

    fn tile(&mut self, rows: usize, columns: usize) -> Option<Tile> {
        let starts = self.take::<u32>(rows + 1)?;
        let length = Some(starts[rows] as usize).filter(|&length| length <= rows * columns)?;
        Some(Tile { words: self.take(length)?, starts })
    }

    fn take<T: Pod>(&mut self, count: usize) -> Option<Box<[T]>> {
        let mut numbers = vec![T::zeroed(); count];
        self.source.read_exact(cast_slice_mut(&mut numbers)).ok()?;
        self.checksum.update(cast_slice(&numbers));
        Some(numbers.into())
    }
}
