//! Reads margins from the tables that earlier sweeps have left whole.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;
use std::time::Duration;

use bytemuck::cast_slice;
use dotzero_core::game::{Board, Bounds, Candidates, LineSet, Margin, Position};
use dotzero_core::stop::{NEVER, ShouldStop};

use super::Split;
use super::half::Pair;
use super::simd::Vector;
use super::sweep::{Bands, Grid, Store, is_of_this_version, name_if_kept, read_sheet};
use crate::compile::take_offer;
use crate::shelf::{Folder, Label, Shelf};

/// Of the sheets that were read last.
const MOST_BYTES: usize = 256 << 20;
/// Now and then a shape has a second key, which the table lacks. It then has the positions that follow.
const MOST_TURNS_AHEAD: usize = 2;
const MOST_OPEN: usize = 3;
const BETWEEN_CHECKS: Duration = Duration::from_millis(1);

/// `None` if the table cannot be used.
type Opening = Arc<OnceLock<Option<Arc<KeptTable>>>>;

/// Those of a shelf. All threads share them.
pub struct KeptTables {
    shelf: Arc<dyn Shelf>,
    /// Oldest first.
    open: Mutex<Vec<(Label, Opening)>>,
}

pub struct KeptTable {
    split: Split,
    bands: [Bands; 2],
    fingerprint: u64,
    folder: Box<dyn Folder>,
    store: Mutex<Store>,
}

impl KeptTables {
    pub fn new(shelf: Arc<dyn Shelf>) -> Arc<KeptTables> {
        Arc::new(KeptTables { shelf, open: Mutex::default() })
    }

    pub fn have(&self, position: &Position) -> bool {
        self.label_for(position).is_some()
    }

    /// Of several, one that is open already, or else the largest.
    fn label_for(&self, position: &Position) -> Option<Label> {
        let labels = self
            .shelf
            .kept()
            .into_iter()
            .filter(|label| is_of_this_version(&label.table) && label.has(position));
        let open = self.open();
        let opening_of =
            |label: &Label| open.iter().find(|(known, _)| known == label).map(|(_, opening)| opening);

        let usable = labels
            .filter(|label| !opening_of(label).is_some_and(|opening| matches!(opening.get(), Some(None))));
        usable.max_by_key(|label| (opening_of(label).is_some(), label.free.len()))
    }

    fn open(&self) -> MutexGuard<'_, Vec<(Label, Opening)>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A table is opened by listing its halves again. That goes on after `stop`, so that the next move finds it done.
    pub fn table_for(&self, position: &Position, stop: &dyn ShouldStop) -> Option<Arc<KeptTable>> {
        let label = self.label_for(position)?;

        let mut open = self.open();
        let opening = match open.iter().find(|(known, _)| *known == label) {
            Some((_, opening)) => opening.clone(),
            None => {
                let opening = Opening::default();
                let (shelf, wanted, result) = (self.shelf.clone(), label.clone(), opening.clone());
                thread::Builder::new()
                    .spawn(move || _ = result.set(KeptTable::open(&wanted, &*shelf).map(Arc::new)))
                    .ok()?;

                if open.len() == MOST_OPEN {
                    open.remove(0);
                }
                open.push((label, opening.clone()));
                opening
            }
        };
        drop(open);

        while opening.get().is_none() && !stop.should_stop() {
            thread::sleep(BETWEEN_CHECKS);
        }
        opening.get()?.clone()
    }
}

impl Label {
    /// Whether a position can follow from the table's root, in some mirror or turn.
    pub fn has(&self, position: &Position) -> bool {
        let both = self.root().zip(take_offer(position).ok());
        both.is_some_and(|(root, (_, quiet))| image_within(&root, &quiet).is_some())
    }

    /// `None` if the label is damaged.
    fn root(&self) -> Option<Position> {
        let board = Board::new(self.size[0], self.size[1]).ok()?;
        let free: LineSet = self.free.iter().map(|&line| board.line(line).ok()).collect::<Option<_>>()?;
        Some(take_offer(&Position::unscored(board, free)).ok()?.1)
    }
}

/// A mirror image of `position` that can follow from `root`.
fn image_within(root: &Position, position: &Position) -> Option<Position> {
    let board = Some(root.board()).filter(|&board| board == position.board())?;
    let mut images = board.symmetries().map(|symmetry| symmetry.free_lines(position));
    images.find(|free| free.is_subset(root.free())).map(|free| Position::unscored(board, free))
}

impl KeptTable {
    fn open(label: &Label, shelf: &dyn Shelf) -> Option<KeptTable> {
        // The halves of a table that is small enough to keep take far less.
        let mut split = Split::new(&label.root()?, 0, 1 << 30);
        let table = split.empty_table(2, NEVER).ok()?;
        let bands = Bands::of(&table, &split.halves, NEVER).ok()?;

        let folder = shelf.folder(&label.table)?;
        let kept =
            KeptTable { split, bands, fingerprint: table.fingerprint, folder, store: Mutex::default() };
        (name_if_kept(kept.grid()) == label.table).then_some(kept)
    }

    fn grid(&self) -> Grid<'_> {
        let Split { halves, reflections, .. } = &self.split;
        Grid { halves, bands: &self.bands, reflections, fingerprint: self.fingerprint }
    }

    /// `None` if the position cannot follow from the table's root, or a file is damaged.
    pub fn margin(&self, position: &Position) -> Option<Margin> {
        self.margin_within(position, MOST_TURNS_AHEAD)
    }

    fn margin_within(&self, position: &Position, turns: usize) -> Option<Margin> {
        let (sacrifice, quiet) = take_offer(position).ok()?;
        let quiet = image_within(self.split.root(), &quiet)?;

        let rest = match self.split.known_pair(&self.split.cut.halves(&quiet)) {
            Some(pair) => self.margin_of(pair)?,
            None => {
                let after = |line| self.margin_within(&quiet.after(line), turns.checked_sub(1)?);
                -Candidates::of(&quiet, true)
                    .lines()
                    .try_fold(Margin::MAX, |least, line| Some(least.min(after(line)?)))?
            }
        };
        Some(sacrifice.receivers_margin(Bounds::exactly(rest)).low)
    }

    fn margin_of(&self, pair: Pair) -> Option<Margin> {
        let grid = self.grid();
        let (patch, [row, column]) = grid.place_of(pair);
        let sheet = grid.sheet_of(patch);

        let mut store = self.store.lock().unwrap_or_else(PoisonError::into_inner);
        if !store.sheets.contains(&sheet) {
            if store.bytes > MOST_BYTES {
                *store = Store::default();
            }
            store.keep_sheet(grid, sheet, read_sheet(grid, sheet, &*self.folder)?);
        }

        let [_, columns] = grid.bands_of(patch);
        let mut margins = vec![Vector::ZERO; columns.width() + 1];
        store.row(grid, patch, row).unpack(columns, &mut margins);
        Some(cast_slice::<_, i8>(&margins)[column as usize].into())
    }
}
