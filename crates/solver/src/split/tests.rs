//! Splits against brute force, and on larger boards against the search of whole graphs.

use bytesize::ByteSize;
use dotzero_core::game::{Board, LineSet};
use dotzero_core::rng::Rng;
use dotzero_core::stop::NEVER;
use dotzero_core::testing::{BruteForce, board, position, random_position};
use rand::seq::IteratorRandom;

use super::*;
use crate::TranspositionTable;
use crate::compile::{compile, take_offer};
use crate::whole_graph::WholeGraphs;

pub fn resources(threads: usize) -> Resources {
    let table = TranspositionTable::new(ByteSize::mib(16)).unwrap();
    Resources {
        table,
        memory: 1 << 30,
        threads,
        kernel: Kernel::chosen(),
        shelf: None,
        keeps_tables: false,
        kept: None,
        proofs: None,
    }
}

/// A split that has its first so many blocks, and will never get more.
pub fn split_with_blocks(root: &Position, blocks: usize, resources: &Resources) -> Split {
    let mut split = Split::new(root, 0, resources.memory);
    assert!(split.list_states(resources, NEVER).is_ok());

    split.agenda.tasks.truncate(blocks);
    assert!(split.work_out_all(resources, NEVER).is_ok());
    split
}

/// Closes in on a margin from below.
fn exact_margin(position: &Position, mut narrow: impl FnMut(Bounds, Margin) -> Bounds) -> Margin {
    let mut bounds = Bounds::widest(position);
    while bounds.low < bounds.high {
        bounds = narrow(bounds, bounds.low + 2);
    }
    bounds.low
}

fn margin_by_split(split: &mut Split, position: &Position, resources: &Resources) -> Margin {
    exact_margin(position, |known, target| {
        split.narrow(position, known, target, None, resources, NEVER).ok().unwrap()
    })
}

fn margin_by_whole_graphs(position: &Position, table: &TranspositionTable) -> Margin {
    let tree = WholeGraphs { seed: 0 };
    let node = tree.node(Sacrifice::default(), compile(position));
    let mut search = NullWindowSearch::new(&tree, table, u64::MAX, NEVER);
    exact_margin(position, |known, target| search.search(&node, known, target).unwrap())
}

pub fn quiet(position: &Position) -> Position {
    take_offer(position).unwrap().1
}

#[test]
fn every_part_of_a_table_agrees_with_brute_force() {
    for size in ["3x3", "4x2"] {
        let truth = BruteForce::new(board(size));

        for blocks in [0, 1, 3, usize::MAX] {
            let resources = resources(1);
            let mut split = split_with_blocks(&position(size), blocks, &resources);
            assert!(size == "3x3" || split.cut.mirrors(&split.root).len() == 3);

            for position in truth.positions(499).chain([position(size)]).map(|position| quiet(&position)) {
                let found = margin_by_split(&mut split, &position, &resources);
                assert_eq!(found, truth.margin(&position), "{blocks} blocks, {position:?}");
            }
        }
    }
}

#[test]
fn every_kernel_agrees_with_brute_force() {
    let truth = BruteForce::new(board("3x3"));

    for kernel in Kernel::available() {
        let resources = Resources { kernel, ..resources(1) };
        let mut split = split_with_blocks(&position("3x3"), usize::MAX, &resources);

        for position in truth.positions(499).map(|position| quiet(&position)) {
            let found = margin_by_split(&mut split, &position, &resources);
            assert_eq!(found, truth.margin(&position), "{kernel:?}, {position:?}");
        }
    }
}

#[test]
fn every_cut_agrees_with_brute_force() {
    let truth = BruteForce::new(board("3x3"));
    let resources = resources(1);

    for root in truth.positions(4099).map(|position| quiet(&position)) {
        let split = split_with_blocks(&root, usize::MAX, &resources);
        assert_eq!(split.look_up(&root), Some(truth.margin(&root)), "{root:?}");
    }
}

/// Without a table, the search itself meets every way in which a chain can cross a cut.
#[test]
fn the_search_of_pairs_alone_agrees_with_that_of_whole_graphs() {
    let mut rng = Rng::seeded(2);
    let resources = resources(1);
    let referee = TranspositionTable::new(ByteSize::mib(16)).unwrap();

    // A noose and its stem both cross the cut here.
    let with_noose = position("4x4:30,27,32,3,17,38,13,11,35,9,23,1,5,37,24");
    let others = (0..300).map(|index| with_safe_lines(board("4x4"), 22 + index % 4, &mut rng));

    for root in others.chain([with_noose]).map(|position| quiet(&position)) {
        let mut split = split_with_blocks(&root, 0, &resources);
        let expected = margin_by_whole_graphs(&root, &referee);
        assert_eq!(margin_by_split(&mut split, &root, &resources), expected, "{root:?}");
    }
}

/// Safe lines make long chains, which cross a cut several times.
pub fn with_safe_lines(board: Board, free: usize, rng: &mut Rng) -> Position {
    let mut position = Position::new(board);
    while position.free_count() > free
        && let Some(line) = position.free_lines().filter(|&line| position.is_safe(line)).choose(rng)
    {
        position.draw(line);
    }
    position
}

#[test]
fn larger_boards_agree_with_the_search_of_whole_graphs() {
    let mut rng = Rng::seeded(1);
    let referee = TranspositionTable::new(ByteSize::mib(32)).unwrap();

    for (size, free) in [("5x5", 34), ("4x4", 26), ("6x5", 38), ("8x2", 27), ("6x6", 43), ("9x9", 86)]
        .into_iter()
        .cycle()
        .take(36)
    {
        let root = with_safe_lines(board(size), free, &mut rng);

        for (blocks, threads) in [(1, 2), (usize::MAX, 1)] {
            let resources = resources(threads);
            let mut split = split_with_blocks(&root, blocks, &resources);

            for drawn in 0..6 {
                let others = random_position(root.board(), root.board().line_count() - 2 * drawn, &mut rng);
                let free: LineSet = root.free_lines().filter(|&line| others.is_free(line)).collect();
                let position = quiet(&Position::unscored(root.board(), free));

                let expected = margin_by_whole_graphs(&position, &referee);
                assert_eq!(margin_by_split(&mut split, &position, &resources), expected, "{position:?}");
            }
        }
    }
}

/// A chain of 85 boxes with some gaps in its walls. Whoever has to open most of it loses by more than half a byte.
#[test]
fn margins_beyond_64_boxes_agree_with_the_search_of_whole_graphs() {
    let board = board("17x5");
    let referee = TranspositionTable::new(ByteSize::mib(16)).unwrap();
    let mut rng = Rng::seeded(1);

    let mut snake = LineSet::default();
    for y in 0..5 {
        let turn = 16 * (y % 2);
        snake.extend((1..17).flat_map(|x| board.between((x, y), (x, y + 1))));
        snake.extend(board.between((turn, y), (turn + 1, y)));
    }
    snake.extend(board.between((16, 5), (17, 5)));

    for _ in 0..60 {
        let mut free = snake;
        free.extend(board.lines().sample(&mut rng, 7));
        let root = Position::unscored(board, free);

        let resources = resources(1);
        let mut split = split_with_blocks(&root, usize::MAX, &resources);
        let expected = margin_by_whole_graphs(&root, &referee);
        assert_eq!(margin_by_split(&mut split, &root, &resources), expected, "{root:?}");
    }
}

#[test]
fn a_table_grows_once_one_of_two_twin_chains_is_opened() {
    let truth = BruteForce::new(board("3x3"));
    let resources = resources(1);

    // Each of the upper corners is a chain of one box.
    let root = position("3x3:4,5,7,9");
    let mut split = split_with_blocks(&root, usize::MAX, &resources);
    let later = quiet(&root.after(root.board().line(0).unwrap()));
    assert_eq!(split.look_up(&later), None);

    assert_eq!(margin_by_split(&mut split, &later, &resources), truth.margin(&later));
    split.work_out_all(&resources, NEVER).unwrap();
    assert_eq!(
        [later, root].map(|each| split.look_up(&each)),
        [later, root].map(|each| Some(truth.margin(&each)))
    );
}

#[test]
fn a_margin_can_be_proven_from_the_part_of_a_table_with_one_line_drawn() {
    let root = position("3x4");
    let resources = Resources { memory: 12 << 20, ..resources(1) };
    let mut split = Split::new(&root, 0, resources.memory);
    assert_eq!(split.plan(Goal::Margin, &resources, NEVER).unwrap().method, Method::Sweep);

    split.agenda.tasks.retain(|task| matches!(task, agenda::AgendaItem::Sweep(_)));
    let found = split.narrow(&root, Bounds::widest(&root), 0, None, &resources, NEVER).unwrap();
    assert_eq!((found.low, split.agenda.tasks.len()), (0, 1));
}

#[test]
fn of_equal_cuts_the_most_symmetric_is_taken() {
    for root in ["4x5", "5x4", "4x4", "3x6", "4x5-swedish"].map(position) {
        assert_eq!(Cut::best(&root).mirrors(&root).len(), 3, "{root:?}");
    }
}

#[test]
fn the_manuals_example_is_cut_and_worked_out_as_it_shows() {
    let root = position("2x1");
    let split = split_with_blocks(&root, 2, &resources(1));
    let table = split.table.as_ref().unwrap();

    let rows = [0, 1].map(|ports| {
        let block = table.block(ports);
        let row = |&first| {
            Vec::from_iter(block.columns.iter().map(|&second| table.margin(ports, [first, second]).unwrap()))
        };
        Vec::from_iter(block.rows.iter().map(row))
    });
    assert_eq!(split.cut.lines, [root.board().line(3).unwrap()]);
    assert_eq!(rows, [[[0, -1, 1], [-1, 0, 0], [1, 0, 0]], [[-2, 2, -2], [2, 0, 2], [-2, 2, 0]]]);
}
