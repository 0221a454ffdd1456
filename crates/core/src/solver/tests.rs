use std::sync::atomic::{AtomicU32, Ordering};

use bytesize::ByteSize;

use super::key::Key;
use super::*;
use crate::game::{Board, LineSet, Outcome};
use crate::testing::{BruteForce, board, position, random_position};

fn solver(threads: usize) -> Solver {
    Solver::new(TranspositionTable::new(ByteSize::mib(32)).unwrap(), threads)
}

fn margin(solver: &mut Solver, position: &Position) -> Margin {
    solver.bounds(position, Goal::Margin, NEVER).exact().unwrap()
}

fn agrees_with_brute_force(step: usize) {
    for size in ["3x3", "4x2"] {
        let (truth, mut solver) = (BruteForce::new(board(size)), solver(1));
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

/// Chains run down from the top of a large board, and loops lie below them.
fn endgame(chains: &[usize], loops: &[usize]) -> Position {
    let board = Board::new(20, 8).unwrap();
    let mut free = LineSet::default();
    let mut open = |a, b| free.insert(board.between(a, b).unwrap());
    let mut left = 0;
    for &length in chains {
        open((left, 0), (left + 1, 0));
        (1..length).for_each(|step| open((left + step, 0), (left + step, 1)));
        open((left + length - 1, 0), (left + length, 0));
        left += length;
    }
    for (at, &length) in loops.iter().enumerate() {
        let (left, right) = (5 * at, 5 * at + length / 2);
        (left + 1..right).flat_map(|x| [(x, 3), (x, 4)]).for_each(|(x, y)| open((x, y), (x, y + 1)));
        [left, right - 1].into_iter().for_each(|x| open((x, 4), (x + 1, 4)));
    }
    Position::unscored(board, free)
}

#[test]
fn endgames_of_chains_and_loops_have_their_known_values() {
    let cases: [(&[usize], &[usize], Margin); 5] =
        [(&[3, 3, 3], &[], 1), (&[], &[4, 4], 0), (&[3, 3], &[4], 2), (&[3], &[6], 3), (&[4], &[6, 6], 4)];
    for (chains, loops, for_the_other_player) in cases {
        let position = endgame(chains, loops);
        assert_eq!(position.open_boxes(), chains.iter().chain(loops).sum::<usize>());
        assert_eq!(-margin(&mut solver(1), &position), for_the_other_player, "{chains:?} {loops:?}");
    }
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
fn what_is_out_of_reach_gets_bounds_and_spoils_nothing() {
    let mut solver = solver(2);
    let checks = AtomicU32::new(0);
    assert_eq!(solver.bounds(&position("6x6"), Goal::Margin, NEVER), Bounds { low: -36, high: 36 });
    assert_eq!(
        solver
            .bounds(&position("5x5"), Goal::Margin, &|| checks.fetch_add(1, Ordering::Relaxed) > 20)
            .exact(),
        None
    );
    let stopped = solver.bounds(&position("4x3"), Goal::Margin, &|| true);
    assert!(stopped.low <= 0 && stopped.high >= 0 && stopped.exact().is_none());
    assert_eq!(margin(&mut solver, &position("4x3")), 0);
}

#[test]
fn mirrored_positions_nearly_always_share_a_key() {
    let (board, mut rng) = (board("5x5"), Rng::seeded(4));
    let key = |free| Key::of(&Graph::compile(&Position::unscored(board, free)).unwrap().1);
    let shared = (0..500).map(|_| random_position(board, 40, &mut rng)).filter(|position| {
        board.symmetries().all(|symmetry| key(symmetry.free_lines(position)) == key(*position.free()))
    });
    assert!(shared.count() > 400);
}
