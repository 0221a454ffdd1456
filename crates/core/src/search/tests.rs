//! The search with scripted evaluators, against brute force where a board is small enough.

use std::collections::HashSet;

use super::testing::{PLAIN, knows_nothing, searched};
use super::*;
use crate::game::{Bounds, Candidates, Outcome};
use crate::rng::Rng;
use crate::testing::{BruteForce, board, position, random_position};

const PROVING: SearchOptions = SearchOptions { prove: true, ..PLAIN };

#[test]
fn with_exact_leaves_the_root_has_the_true_sign_also_where_captures_keep_the_turn() {
    let truth = BruteForce::new(board("3x2"));
    let mut rng = Rng::seeded(1);
    let exact = |position: &Position| {
        let logit = |line| 2.0 * truth.line_margin(position, line) as f32;
        Evaluation::new(position, logit, [(truth.margin(position), 1.0)])
    };

    for (left, reduce) in (2..=12).flat_map(|left| [(left, true), (left, false)]).cycle().take(300) {
        let root = random_position(board("3x2"), left, &mut rng);
        let tree = searched(root, SearchOptions { reduce, ..PLAIN }, 200, exact);

        let ending = root.lead() + truth.margin(&root);
        assert_eq!(tree.value().round() as i32, ending.signum(), "{root:?}");

        let ending_of_best = root.lead() + truth.line_margin(&root, tree.branches()[0].line);
        assert_eq!(ending_of_best.signum(), ending.signum());
    }
}

#[test]
fn proofs_are_true_reach_the_root_and_decide_the_line() {
    let truth = BruteForce::new(board("3x2"));
    let mut rng = Rng::seeded(2);
    let favours_the_worst_lines = |position: &Position| {
        Evaluation::new(position, |line| -0.3 * truth.line_margin(position, line) as f32, [])
    };

    for left in (2..=10).cycle().take(400) {
        let root = random_position(board("3x2"), left, &mut rng);
        let tree = searched(root, PROVING, 100_000, favours_the_worst_lines);
        assert!(tree.is_finished());

        let ending = |line| root.lead() + truth.line_margin(&root, line);
        for branch in tree.branches() {
            assert!((branch.ending.low..=branch.ending.high).contains(&ending(branch.line)));
        }

        let line = choose(&tree.policy(), 10.0, &mut rng).unwrap();
        assert_eq!(Outcome::of(ending(line)), Outcome::of(root.lead() + truth.margin(&root)));
    }
}

#[test]
fn a_proven_win_beats_any_number_of_visits_and_a_proven_loss_is_avoided() {
    let mut tree = searched(position("3x3"), PROVING, 5, knows_nothing);
    let lines: Vec<Line> = tree.branches().iter().map(|branch| branch.line).collect();

    tree.prove_line(lines[0], Bounds::exactly(-1));
    assert!(tree.policy().iter().all(|&(line, _)| line != lines[0]));

    tree.prove_line(lines[15], Bounds { low: 1, high: 9 });
    tree.prove_line(lines[12], Bounds::exactly(3));
    assert_eq!(tree.policy(), [(lines[12], 1.0)]);
    assert!(tree.is_finished());
    assert!(tree.value() > 0.85);
}

#[test]
fn a_line_that_is_found_late_is_played_before_it_has_the_most_visits() {
    const LIKED: Line = Line(1);
    const GOOD: Line = Line(10);
    let root = position("4x4");

    // Whoever has drawn the good line wins, but the root's prior is all for another.
    let script = |position: &Position| {
        if *position == root {
            let logit = |line| match line {
                LIKED => 4.0,
                GOOD => 0.0,
                _ => -9.0,
            };
            return Evaluation::new(position, logit, []);
        }

        let logit = |line| if line == GOOD { -9.0 } else { 0.0 };
        let margin = if position.mover() == root.mover() { 2 } else { -2 };
        let weight = if position.is_free(GOOD) { 0.0 } else { 1.0 };
        Evaluation::new(position, logit, [(margin, weight)])
    };

    let has_just_found_it =
        |tree: &Tree| tree.branches().iter().any(|branch| branch.line == GOOD && branch.visits == 2);
    let tree = (1..200).map(|sims| searched(root, PLAIN, sims, script)).find(has_just_found_it).unwrap();

    let branches = tree.branches();
    assert!(branches[1].line == LIKED && branches[1].visits > 10, "{:?}", &branches[..2]);

    let mut rng = Rng::seeded(1);
    assert_eq!(choose(&tree.policy(), 0.0, &mut rng), Some(GOOD));
    assert_eq!(choose(&tree.policy(), 0.001, &mut rng), Some(LIKED));
}

#[test]
fn priors_are_finite_and_sum_to_one_whatever_the_logits() {
    let root = position("3x3:0,1,3,8,9");
    let extremes = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, -1e9, 0.0];

    for a in extremes {
        for b in extremes {
            let logit = |line: Line| if line.index().is_multiple_of(2) { a } else { b };
            let tree = searched(root, PLAIN, 30, |position| {
                Evaluation::new(position, logit, [(1, a), (i32::MIN, b)])
            });

            let sum: f32 = tree.branches().iter().map(|branch| branch.prior).sum();
            assert!((sum - 1.0).abs() < 1e-5, "{a} {b}");
            assert!(tree.value().abs() <= 1.0);
        }
    }
}

#[test]
fn a_low_temperature_tends_to_the_most_visited_line() {
    let policy = [(Line(4), 0.5), (Line(1), 0.49), (Line(2), 0.01)];
    let mut rng = Rng::seeded(3);
    let mut share = |temperature| {
        let firsts = (0..4000).filter(|_| choose(&policy, temperature, &mut rng) == Some(Line(4)));
        firsts.count() as f64 / 4000.0
    };

    assert!((share(1.0) - 0.5).abs() < 0.03);
    assert!((share(1000.0) - 1.0 / 3.0).abs() < 0.03);
    assert!((share(0.02) - 1.0 / (1.0 + 0.98f64.powi(50))).abs() < 0.03);
    assert_eq!([1e-3, 1e-20, 1e-44, 0.0].map(share), [1.0; 4]);
}

#[test]
fn virtual_loss_spreads_a_batch_and_leaves_no_trace() {
    let mut tree = searched(position("4x4"), PLAIN, 0, knows_nothing);
    let mut leaves = Vec::new();
    while let Next::Leaf(leaf) = tree.next_leaf() {
        leaves.push(leaf);
    }

    let positions: HashSet<Position> = leaves.iter().map(|leaf| leaf.position).collect();
    assert_eq!(positions.len(), 36);
    assert_eq!(tree.waiting(), 36);
    assert_eq!(tree.sims(), 0);

    for leaf in &leaves {
        tree.apply(leaf, &knows_nothing(&leaf.position));
    }
    assert_eq!(tree.waiting(), 0);
    assert_eq!(tree.sims(), 36);
    assert_eq!(tree.value(), 0.0);
}

#[test]
fn a_tree_is_kept_from_move_to_move() {
    let mut rollouts = Rollouts(Rng::seeded(4));
    let mut tree = Tree::new(position("3x3:0,1,3,8,9,12,20"), PLAIN);
    grow(&mut tree, &mut rollouts, 3000).unwrap();

    let best = tree.branches().remove(0);
    let mut next = tree.position().after(best.line);
    next.take_forced(|_| ());

    let mut kept = tree.advance_to(next);
    assert_eq!(kept.sims(), best.visits - 1);
    assert!(kept.principal_variation().len() > 2);
    assert!(tree.principal_variation().ends_with(&kept.principal_variation()));

    grow(&mut kept, &mut rollouts, 4000).unwrap();
    assert_eq!(kept.branches().iter().map(|branch| branch.visits).sum::<u32>(), 4000);

    assert!(!tree.advance_to(position("3x3:23")).is_expanded());
    assert!(!tree.advance_to(position("9x9")).is_expanded());
}

#[test]
fn a_kept_tree_forgets_a_proof_whose_line_it_does_not_know() {
    let mut tree = searched(position("3x3"), PROVING, 200, knows_nothing);
    let line = tree.branches()[0].line;
    tree.prove_line(line, Bounds::exactly(-1));

    let kept = tree.advance_to(tree.position().after(line));
    assert!(kept.sims() > 0);
    assert!(!kept.is_finished());
}

#[test]
fn a_position_with_one_candidate_costs_no_evaluation() {
    let mut evaluations = 0;
    searched(position("3x2:0,1,3,5"), PLAIN, 2000, |position| {
        evaluations += 1;
        assert!(Candidates::of(position, true).len() > 1);
        knows_nothing(position)
    });
    assert!(evaluations > 100);
}

#[test]
fn the_cache_tells_scores_apart_and_stays_bounded() {
    let mut cache = EvaluationCache::default();
    let first = position("2x2:0,2,3,5,11");
    cache.insert(&first, knows_nothing(&first));

    assert!(cache.get(&position("2x2:5,3,2,0,11")).is_some());
    assert!(cache.get(&position("2x2:0")).is_none());
    // The same lines, but the other player has the box.
    assert!(cache.get(&position("2x2:11,0,2,3,5")).is_none());

    let mut rng = Rng::seeded(5);
    let many: Vec<Position> = (0..8000).map(|_| random_position(board("20x20"), 30, &mut rng)).collect();
    for position in &many {
        cache.insert(position, knows_nothing(position));
    }

    assert!(cache.get(&first).is_none());
    assert!(cache.get(&many[7000]).is_some());
}

#[test]
fn a_small_tree_is_as_it_was() {
    let game = crate::notation::moves::parse("2x2:0,1,2,4,7").unwrap();
    let tree = searched(*game.position(), PROVING, 12, knows_nothing);

    let text = dot::dump(&tree, &game, dot::Limits::default(), "golden").text;
    let nodes: Vec<&str> = text.lines().filter(|row| row.starts_with("  n")).collect();
    insta::assert_snapshot!(nodes.join("\n"));
}
