//! Sweeps against brute force, and against tables that are worked out block by block.

use std::collections::{HashMap, HashSet};
use std::io::{self, Read, Write};
use std::iter::repeat;
use std::sync::{Arc, Mutex};

use dotzero_core::game::{Margin, Position};
use dotzero_core::rng::Rng;
use dotzero_core::stop::NEVER;
use dotzero_core::testing::{BruteForce, board, position};

use super::*;
use crate::shelf::{Claim, Folder};
use crate::split::tests::{quiet, resources, split_with_blocks, with_safe_lines};
use crate::split::{KeptTables, Kernel, Split};
use crate::{Solver, TranspositionTable};

/// A shelf for one table, in memory.
#[derive(Clone, Default)]
struct Drawer(Arc<Mutex<Contents>>);

#[derive(Default)]
struct Contents {
    files: HashMap<String, Vec<u8>>,
    claimed: HashSet<String>,
    label: Option<Label>,
    written: usize,
    read: usize,
}

impl Drawer {
    fn open(&self) -> std::sync::MutexGuard<'_, Contents> {
        self.0.lock().unwrap()
    }
}

impl Shelf for Drawer {
    fn room(&self, _: &str) -> ByteSize {
        ByteSize::tb(1)
    }

    fn room_to_keep(&self) -> ByteSize {
        ByteSize::tb(1)
    }

    fn folder(&self, _: &str) -> Option<Box<dyn Folder>> {
        Some(Box::new(self.clone()))
    }

    fn kept(&self) -> Vec<Label> {
        Vec::from_iter(self.open().label.clone())
    }
}

impl Folder for Drawer {
    fn files(&self) -> Vec<String> {
        self.open().files.keys().cloned().collect()
    }

    fn read(&self, file: &str, read: &mut dyn FnMut(&mut dyn Read) -> io::Result<()>) -> bool {
        let mut contents = self.open();
        contents.read += 1;

        let is_whole = contents.files.get(file).is_some_and(|bytes| read(&mut &bytes[..]).is_ok());
        if !is_whole {
            contents.files.remove(file);
        }
        is_whole
    }

    fn claim(&self, file: &str) -> Option<Box<dyn Claim>> {
        let mut contents = self.open();
        let is_free = !contents.files.contains_key(file) && contents.claimed.insert(file.into());
        is_free.then(|| Box::new(Claimed(self.clone(), file.into())) as _)
    }

    fn remove(&self, file: &str) {
        self.open().files.remove(file);
    }

    fn wait(&self) {
        std::thread::yield_now();
    }

    fn keep(&self, label: &Label) {
        self.open().label = Some(label.clone());
    }
}

struct Claimed(Drawer, String);

impl Claim for Claimed {
    fn write(self: Box<Self>, write: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> Result<(), Stopped> {
        let mut contents = self.0.open();
        contents.written += 1;
        write(contents.files.entry(self.1.clone()).or_default()).map_err(|_| Stopped)
    }
}

impl Drop for Claimed {
    fn drop(&mut self) {
        self.0.open().claimed.remove(&self.1);
    }
}

/// With a `drawer`, the table is kept there. Without one, a sweep has just the memory that it says it needs.
fn sweep(split: &Split, ports: Ports, drawer: Option<&Drawer>, resources: Resources) -> TopLayers {
    let table = split.table.as_ref().unwrap();
    let bands = &Bands::of(table, &split.halves, NEVER).unwrap();
    let grid = Grid {
        halves: &split.halves,
        bands,
        reflections: &split.reflections,
        fingerprint: table.fingerprint,
    };
    let mut sweep = Sweep::new(grid, ports, NEVER).unwrap();
    let mut memory = 2 * sweep.most_memory();

    if let Some(drawer) = drawer {
        assert!(sweep.keep_if_it_fits(grid, &split.root, drawer));
        memory = sweep.needs().memory.as_u64() as usize;
    }

    let shelf = drawer.map(|drawer| Arc::new(drawer.clone()) as _);
    sweep.run(grid, memory, &Resources { shelf, ..resources }, NEVER).unwrap()
}

fn kept(root: &Position, resources: Resources) -> Arc<crate::KeptTable> {
    let split = split_with_blocks(root, 0, &resources);
    let drawer = Drawer::default();
    sweep(&split, split.table.as_ref().unwrap().all_ports(), Some(&drawer), resources);
    KeptTables::new(Arc::new(drawer)).table_for(root, NEVER).unwrap()
}

#[test]
fn a_kept_table_agrees_with_brute_force_on_every_kernel() {
    let truths = ["3x3", "4x2"].map(|size| (size, BruteForce::new(board(size))));

    for (kernel, (size, truth)) in
        Kernel::available().into_iter().flat_map(|kernel| repeat(kernel).zip(&truths))
    {
        let table = kept(&position(size), Resources { kernel, ..resources(1) });
        let found = Vec::from_iter(
            truth.positions(499).filter_map(|position| Some((table.margin(&position)?, position))),
        );

        for (margin, position) in &found {
            assert_eq!(*margin, truth.margin(position), "{kernel:?}, {position:?}");
        }
        // No good line leads to the others.
        assert!(found.len() * 100 > truth.positions(499).count() * 99);
    }
}

#[test]
fn margins_that_need_more_than_four_bits_are_kept_too() {
    let root = quiet(&with_safe_lines(board("7x7"), 56, &mut Rng::seeded(1)));
    let table = kept(&root, resources(1));
    let mut solver = Solver::new(TranspositionTable::new(ByteSize::mib(1)).unwrap(), 1);

    let margins = solver.margins(&root, NEVER).unwrap();
    assert!(margins.iter().any(|(_, margin)| margin.abs() > 17), "{margins:?}");
    for (line, margin) in margins {
        let found = table.margin(&root.after(line));
        // The table lacks what only a needless sacrifice leads to.
        assert!(found == Some(-margin) || (found.is_none() && !root.is_safe(line)), "{line}");
    }
}

#[test]
fn sweeps_of_the_whole_and_of_parts_agree_with_the_blocks() {
    let mut rng = Rng::seeded(1);
    let uneven = [("5x5", 34), ("4x4", 26), ("6x5", 38), ("6x6", 43)].into_iter().cycle().take(12);
    let uneven = uneven.map(|(size, free)| with_safe_lines(board(size), free, &mut rng));
    let symmetric = ["3x4", "2x5", "4x4-swedish", "4x5-swedish", "3x3-icelandic"].map(position);

    for root in uneven.chain(symmetric) {
        let split = split_with_blocks(&root, usize::MAX, &resources(2));
        let table = split.table.as_ref().unwrap();

        for ports in [table.all_ports(), table.all_ports() & !1] {
            let top_layers = sweep(&split, ports, None, resources(2));
            assert!(!top_layers.is_empty());

            for (pair, margin) in top_layers {
                let ports = split.halves[0].state(pair[0]).ports;
                assert_eq!(table.margin(ports, pair), Some(margin.into()), "{root:?}");
            }
        }
    }
}

/// The margin of 3x4, by a new solver whose memory is too small for the table. It stops once so many files were written.
fn attempt(drawer: &Drawer, most_written: usize) -> Option<Margin> {
    let solver = Solver::with_memory(TranspositionTable::new(ByteSize::mib(1)).unwrap(), ByteSize::mb(4), 1);
    let stop = || drawer.open().written >= most_written;

    let margins = solver.with_shelf(Some(Arc::new(drawer.clone()))).margins(&position("3x4"), &stop);
    margins.ok()?.into_iter().map(|(_, margin)| margin).max()
}

#[test]
fn a_sweep_carries_on_from_its_files_and_makes_damaged_ones_again() {
    let whole = Drawer::default();
    assert_eq!(attempt(&whole, usize::MAX), Some(0));
    let Contents { written, read, ref files, .. } = *whole.open();
    assert!(written > 100 && read > 3 && files.len() < written / 4, "{written} {read} {}", files.len());

    let resumed = Drawer::default();
    assert_eq!(attempt(&resumed, written / 2), None);
    assert_eq!((attempt(&resumed, usize::MAX), resumed.open().written), (Some(0), written));

    let damaged = Drawer::default();
    attempt(&damaged, written / 2);
    for (index, bytes) in damaged.open().files.values_mut().enumerate() {
        match index % 3 {
            0 => _ = bytes.pop(),
            1 => bytes[0] ^= 1,
            _ => {}
        }
    }
    assert_eq!(attempt(&damaged, usize::MAX), Some(0));
    assert!(damaged.open().written > written);
}

#[test]
fn solvers_with_one_folder_share_the_work() {
    let alone = Drawer::default();
    attempt(&alone, usize::MAX);

    let shared = Drawer::default();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(attempt(&shared, usize::MAX), Some(0)));
        }
    });
    // One that lags may make a sheet that the others are done with.
    assert!(shared.open().written < 3 * alone.open().written / 2);
}
