//! Sweeps against brute force, and against tables that are worked out block by block.

use std::io::{Cursor, Read};
use std::iter::repeat;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use bytesize::ByteSize;
use dotzero_core::game::{Margin, Position};
use dotzero_core::rng::Rng;
use dotzero_core::stop::NEVER;
use dotzero_core::testing::{BruteForce, board, position};
use rand::RngExt;

use super::code::{Code, LONGEST_WORD};
use super::*;
use crate::split::tests::{quiet, resources, split_with_blocks, with_safe_lines};
use crate::split::{Kernel, Split};
use crate::{Checkpoints, Solver, TranspositionTable};

/// With so much, the top layers are the whole table.
const ENDLESS_MEMORY: usize = usize::MAX;

fn top_layers_of(split: &Split, ports: Ports, memory: usize, resources: &Resources) -> TopLayers {
    let grid = Grid::new(split.table.as_ref().unwrap(), &split.halves, &split.reflections, NEVER).unwrap();
    let mut store = Store::new(&grid);
    Sweep::new(&grid, &store, ports, memory, NEVER).unwrap().run(&mut store, resources, NEVER).unwrap()
}

#[test]
fn any_margins_come_back_from_their_code() {
    let mut rng = Rng::seeded(1);

    for boxes in [0, 1, 9, 20, 64] {
        let code = Code::new(boxes.into());

        for (length, spread) in (0..200).zip([0, 2, boxes].into_iter().cycle()) {
            let spread: i8 = spread.min(boxes);
            let margins: Vec<i8> = (0..length).map(|_| rng.random_range(-spread..=spread)).collect();

            let mut packed = Vec::new();
            let mut halves = vec![0; length + LONGEST_WORD];
            code.pack(&margins, &mut packed);
            code.unpack(&packed, &mut halves);
            assert!(margins.iter().zip(halves).all(|(margin, half)| margin >> 1 == half), "{margins:?}");
        }
    }
}

#[test]
fn a_sweep_agrees_with_brute_force() {
    let truths = ["3x3", "4x2"].map(|size| (size, BruteForce::new(board(size))));

    for (kernel, (size, truth)) in
        Kernel::available().into_iter().flat_map(|kernel| repeat(kernel).zip(&truths))
    {
        let resources = Resources { kernel, ..resources(1) };

        let mut split = split_with_blocks(&position(size), 0, &resources);
        let top_layers =
            top_layers_of(&split, split.table.as_ref().unwrap().all_ports(), ENDLESS_MEMORY, &resources);
        split.table.as_mut().unwrap().top_layers = top_layers;

        let mut found = 0;
        for position in truth.positions(499).map(|position| quiet(&position)) {
            // Now and then a shape has a second key.
            if let Some(margin) = split.look_up(&position) {
                assert_eq!(margin, truth.margin(&position), "{position:?}");
                found += 1;
            }
        }
        assert!(found * 100 > truth.positions(499).count() * 95);
    }
}

#[test]
fn sweeps_of_the_whole_and_of_parts_agree_with_the_blocks() {
    let mut rng = Rng::seeded(1);
    let uneven = [("5x5", 34), ("4x4", 26), ("6x5", 38), ("6x6", 43)].into_iter().cycle().take(12);
    let uneven = uneven.map(|(size, free)| with_safe_lines(board(size), free, &mut rng));
    let symmetric = ["3x4", "2x5", "4x4-swedish", "4x5-swedish", "3x3-icelandic"].map(position);

    for root in uneven.chain(symmetric) {
        let resources = resources(2);
        let split = split_with_blocks(&root, usize::MAX, &resources);
        let table = split.table.as_ref().unwrap();

        // With less memory, it forgets as it goes.
        for (ports, memory) in [(table.all_ports(), 1 << 26), (table.all_ports() & !1, 1 << 30)] {
            let top_layers = top_layers_of(&split, ports, memory, &resources);
            assert!(!top_layers.is_empty());

            for (pair, margin) in top_layers {
                let ports = split.halves[0].state(pair[0]).ports;
                assert_eq!(table.margin(ports, pair), Some(margin.into()), "{root:?}");
            }
        }
    }
}

/// Saves the last checkpoint of each sweep, and stops the solver after so many steps.
#[derive(Default)]
struct Interrupter {
    saved: Mutex<Vec<u8>>,
    steps: AtomicUsize,
    most_steps: usize,
}

impl Checkpoints for Interrupter {
    fn load(&self, _: u64) -> Option<Box<dyn Read>> {
        Some(Box::new(Cursor::new(self.saved.lock().unwrap().clone())))
    }

    fn offer(&self, checkpoint: SweepCheckpoint) {
        if checkpoint.is_last {
            let mut saved = self.saved.lock().unwrap();
            saved.clear();
            (checkpoint.write)(&mut *saved).unwrap();
        } else {
            self.steps.fetch_add(1, Ordering::Relaxed);
        }
    }
}

impl ShouldStop for Interrupter {
    fn should_stop(&self) -> bool {
        self.steps.load(Ordering::Relaxed) >= self.most_steps
    }
}

struct Attempt {
    margin: Option<Margin>,
    steps: usize,
    saved: Vec<u8>,
}

/// By a new solver, whose memory is too small for the table.
fn attempt(root: &Position, saved: &[u8], most_steps: usize) -> Attempt {
    let interrupter =
        Arc::new(Interrupter { saved: Mutex::new(saved.to_vec()), most_steps, ..Default::default() });
    let mut solver =
        Solver::with_memory(TranspositionTable::new(ByteSize::mib(1)).unwrap(), ByteSize::mb(6), 1);
    solver.save_to(interrupter.clone());

    let margins = solver.margins(root, &*interrupter).ok();
    let margin = margins.and_then(|lines| lines.into_iter().map(|(_, margin)| margin).max());
    let saved = interrupter.saved.lock().unwrap().clone();
    Attempt { margin, steps: interrupter.steps.load(Ordering::Relaxed), saved }
}

#[test]
fn a_sweep_carries_on_from_its_checkpoint_unless_that_is_damaged() {
    let root = position("3x4");
    let whole = attempt(&root, &[], usize::MAX);
    assert!(whole.margin == Some(0) && whole.steps > 100, "{} steps", whole.steps);

    let first = attempt(&root, &[], whole.steps / 2);
    assert_eq!(first.margin, None);
    let second = attempt(&root, &first.saved, usize::MAX);
    assert_eq!((second.margin, first.steps + second.steps), (whole.margin, whole.steps));
    assert_eq!(attempt(&root, &second.saved, usize::MAX).steps, 0);

    let length = first.saved.len();
    let with_flipped_bit = |index: usize| {
        let mut bytes = first.saved.clone();
        bytes[index] ^= 0x80;
        bytes
    };
    let flipped = [8, 31, 35, 43, length / 2].map(with_flipped_bit);

    for damaged in flipped.into_iter().chain([first.saved[..length - 1].to_vec()]) {
        let again = attempt(&root, &damaged, usize::MAX);
        assert_eq!((again.margin, again.steps), (whole.margin, whole.steps));
    }
}
