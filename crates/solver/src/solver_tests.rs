//! The solver against brute force and against known values.

use std::sync::atomic::{AtomicU32, Ordering};

use bytesize::ByteSize;
use dotzero_core::game::{Board, LineSet, Outcome};
use dotzero_core::rng::Rng;
use dotzero_core::stop::NEVER;
use dotzero_core::testing::{BruteForce, board, position, random_position};

use super::compile::compile;
use super::key::Key;
use super::*;

fn solver(threads: usize) -> Solver {
    Solver::new(TranspositionTable::new(ByteSize::mib(32)).unwrap(), threads)
}

fn margin(solver: &mut Solver, position: &Position) -> Margin {
    solver.bounds(position, Goal::Margin, NEVER).exact().unwrap()
}

fn agrees_with_brute_force(step: usize) {
    for size in ["3x3", "4x2"] {
        let truth = BruteForce::new(board(size));
        let mut solver = solver(1);

        for position in truth.positions(step) {
            assert_eq!(margin(&mut solver, &position), truth.margin(&position), "{position:?}");
        }
    }
}

#[test]
fn agrees_with_brute_force_on_a_sample() {
    agrees_with_brute_force(211);
}

mod slow_exhaustive {
    #[test]
    #[ignore = "slow"]
    fn every_position_of_3x3_and_4x2() {
        super::agrees_with_brute_force(1);
    }
}

#[test]
fn empty_boards_have_their_known_values_on_any_number_of_threads() {
    for threads in [1, 3] {
        for (size, known) in [("1x1", -1), ("2x2", 2), ("3x2", -2), ("3x3", -3), ("4x3", 0), ("6x2", 2)] {
            assert_eq!(margin(&mut solver(threads), &position(size)), known, "{size}");
        }
    }
}

/// Chains lie side by side along the top of a large board, and loops lie below them.
fn endgame(chains: &[usize], loops: &[usize]) -> Position {
    let board = Board::new(20, 8).unwrap();
    let horizontal = |x, y| board.between((x, y), (x + 1, y)).unwrap();
    let vertical = |x, y| board.between((x, y), (x, y + 1)).unwrap();
    let mut free = LineSet::default();

    let mut left = 0;
    for &length in chains {
        let right = left + length;
        free.extend([horizontal(left, 0), horizontal(right - 1, 0)]);
        free.extend((left + 1..right).map(|x| vertical(x, 0)));
        left = right;
    }

    for (index, &length) in loops.iter().enumerate() {
        let left = 5 * index;
        let right = left + length / 2;
        free.extend([horizontal(left, 4), horizontal(right - 1, 4)]);
        for x in left + 1..right {
            free.extend([vertical(x, 3), vertical(x, 4)]);
        }
    }
    Position::unscored(board, free)
}

fn assert_opener_loses_by(boxes: Margin, chains: &[usize], loops: &[usize]) {
    let position = endgame(chains, loops);
    assert_eq!(position.open_boxes(), chains.iter().chain(loops).sum::<usize>());
    assert_eq!(margin(&mut solver(1), &position), -boxes, "{chains:?} {loops:?}");
}

#[test]
fn endgames_of_chains_and_loops_have_their_known_values() {
    assert_opener_loses_by(1, &[3, 3, 3], &[]);
    assert_opener_loses_by(0, &[], &[4, 4]);
    assert_opener_loses_by(2, &[3, 3], &[4]);
    assert_opener_loses_by(3, &[3], &[6]);
    assert_opener_loses_by(4, &[4], &[6, 6]);
}

#[test]
fn a_chain_counts_as_one_link_however_many_lines_it_has() {
    // Five chains of 20 boxes. Control costs 4 for each but the last.
    let board = board("20x5");
    let is_vertical = |&line: &Line| board.dots(line)[0].0 == board.dots(line)[1].0;
    let chains = Position::unscored(board, board.lines().filter(is_vertical).collect());

    assert_eq!(margin(&mut solver(1), &chains), -(100 - 4 * 4));
    assert!(!Solver::takes(&position("6x5")));
}

#[test]
fn outcomes_and_best_lines_agree_with_brute_force_even_with_a_tiny_table() {
    let truth = BruteForce::new(board("4x2"));
    let mut rng = Rng::seeded(3);
    let mut solver = Solver::new(TranspositionTable::new(ByteSize::kib(1)).unwrap(), 1);

    for left in (1..=16).cycle().take(800) {
        let position = random_position(board("4x2"), left, &mut rng);
        let exact = truth.margin(&position);

        let bounds = solver.bounds(&position, Goal::Outcome, NEVER);
        assert!((bounds.low..=bounds.high).contains(&exact));
        assert_eq!((bounds + position.lead()).outcome(), Some(Outcome::of(position.lead() + exact)));

        let (line, margin) = solver.best_line(&position, &mut rng, NEVER).unwrap();
        assert_eq!([margin, truth.line_margin(&position, line)], [exact; 2]);
    }
}

#[test]
fn every_line_agrees_with_brute_force() {
    let truth = BruteForce::new(board("3x3"));
    let table = TranspositionTable::new(ByteSize::mib(32)).unwrap();

    for position in truth.positions(2003) {
        let expected: Vec<_> =
            position.free_lines().map(|line| (line, truth.line_margin(&position, line))).collect();
        assert_eq!(Solver::new(table.clone(), 1).margins(&position, NEVER), Ok(expected), "{position:?}");
    }
}

#[test]
fn saved_proofs_spare_another_solver_the_work() {
    // So little memory for a split that the search does nearly all.
    let solve = |proofs: &[Proof]| {
        let table = TranspositionTable::new(ByteSize::mib(16)).unwrap();
        for &proof in proofs {
            table.restore(proof);
        }
        table.take_costly_proofs();

        let mut solver = Solver::with_memory(table.clone(), ByteSize::kib(1), 1);
        assert_eq!(margin(&mut solver, &position("4x3")), 0);
        (table.searched(), table.take_costly_proofs())
    };

    let (from_nothing, proofs) = solve(&[]);
    let (from_most_proofs, _) = solve(&proofs[..proofs.len() * 9 / 10]);
    assert!(from_most_proofs < from_nothing / 2, "{from_most_proofs} of {from_nothing}");
}

#[test]
fn what_is_out_of_reach_gets_bounds_and_spoils_nothing() {
    let mut solver = solver(2);
    assert_eq!(solver.bounds(&position("6x6"), Goal::Margin, NEVER), Bounds { low: -36, high: 36 });

    let checks = AtomicU32::new(0);
    let stop_soon = || checks.fetch_add(1, Ordering::Relaxed) > 20;
    assert_eq!(solver.bounds(&position("5x5"), Goal::Margin, &stop_soon).exact(), None);

    let stopped = solver.bounds(&position("4x3"), Goal::Margin, &|| true);
    assert!(stopped.low <= 0 && stopped.high >= 0 && stopped.exact().is_none());
    assert_eq!(margin(&mut solver, &position("4x3")), 0);
}

#[test]
fn an_easy_line_is_found_without_time_even_after_a_split_was_only_begun() {
    let truth = BruteForce::new(board("4x2"));
    let mut rng = Rng::seeded(7);

    for _ in 0..50 {
        let mut solver = solver(1);
        solver.focus_on(&position("4x2"));
        assert!(solver.last_split.get().is_some());

        let easy = random_position(board("4x2"), 10, &mut rng);
        let line = solver.line_reaching(&easy, truth.margin(&easy), &|| true).unwrap();
        assert_eq!(truth.line_margin(&easy, line), truth.margin(&easy));
    }
}

#[test]
fn mirrored_positions_nearly_always_share_a_key() {
    let board = board("5x5");
    let mut rng = Rng::seeded(4);
    let key = |free| {
        let (_, quiet) = take_offer(&Position::unscored(board, free)).unwrap();
        Key::of(&compile(&quiet), 0)
    };

    let shared = (0..500).map(|_| random_position(board, 40, &mut rng)).filter(|position| {
        board.symmetries().all(|symmetry| key(symmetry.free_lines(position)) == key(*position.free()))
    });
    assert!(shared.count() > 400);
}
