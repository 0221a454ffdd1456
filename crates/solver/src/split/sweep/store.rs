//! The patches that are in memory, and their way to and from a sheet's file.

use std::io::{self, ErrorKind, Write};
use std::sync::Arc;

use bytemuck::cast_slice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::grid::{Grid, PatchId, Sheet};
use super::tile::{PackedRow, Tile};
use crate::shelf::Folder;
use crate::split::transpose::TILE_ROWS;

pub type Patch = Arc<[Tile]>;

#[derive(Default)]
pub struct Store {
    pub patches: FxHashMap<PatchId, Patch>,
    /// Those whose patches are all there.
    pub sheets: FxHashSet<Sheet>,
    pub bytes: usize,
    /// What they would take if no tile were wide.
    pub usual_bytes: usize,
}

impl Store {
    pub fn keep(&mut self, grid: Grid, id: PatchId, patch: Patch) {
        self.usual_bytes += Tile::usual_bytes(grid.bands_of(id));
        self.bytes += patch.iter().map(Tile::bytes).sum::<usize>();
        self.patches.insert(id, patch);
    }

    pub fn keep_sheet(&mut self, grid: Grid, sheet: Sheet, patches: Vec<Patch>) {
        self.forget(grid, sheet);
        for (id, patch) in grid.patches_of(sheet).zip(patches) {
            self.keep(grid, id, patch);
        }
        self.sheets.insert(sheet);
    }

    pub fn forget(&mut self, grid: Grid, sheet: Sheet) {
        self.sheets.remove(&sheet);
        for id in grid.patches_of(sheet) {
            let Some(patch) = self.patches.remove(&id) else { continue };
            self.usual_bytes -= Tile::usual_bytes(grid.bands_of(id));
            self.bytes -= patch.iter().map(Tile::bytes).sum::<usize>();
        }
    }

    #[inline(always)]
    pub fn row(&self, grid: Grid, patch: PatchId, row: u32) -> PackedRow<'_> {
        let [rows, columns] = grid.bands_of(patch);
        let row = row as usize;
        self.patches[&patch][row / TILE_ROWS].row(row % TILE_ROWS, cast_slice(&rows.parities)[row], columns)
    }
}

/// A file that was put into the wrong place is as bad as a damaged one.
fn header(grid: Grid, sheet: Sheet) -> Vec<u8> {
    format!("{:016x} {}\n", grid.fingerprint, sheet.file()).into_bytes()
}

pub fn write_sheet(grid: Grid, sheet: Sheet, patches: &[Patch], out: &mut dyn Write) -> io::Result<()> {
    out.write_all(&header(grid, sheet))?;
    patches.iter().flat_map(|patch| patch.iter()).try_for_each(|tile| tile.write(out))
}

/// `None` if its file is missing or damaged.
pub fn read_sheet(grid: Grid, sheet: Sheet, folder: &dyn Folder) -> Option<Vec<Patch>> {
    let mut patches = Vec::new();

    let is_whole = folder.read(&sheet.file(), &mut |source| {
        let mut found = header(grid, sheet);
        source.read_exact(&mut found)?;
        if found != header(grid, sheet) {
            return Err(ErrorKind::InvalidData.into());
        }

        for [rows, columns] in grid.patches_of(sheet).map(|id| grid.bands_of(id)) {
            let tiles = rows.states.chunks(TILE_ROWS).map(|rows| Tile::read(source, rows.len(), columns));
            patches.push(tiles.collect::<io::Result<_>>()?);
        }
        Ok(())
    });
    is_whole.then_some(patches)
}
