//! The rows that self-play gives, and the positions that are kept from it.

use std::collections::HashSet;

use anyhow::Result;
use bytesize::ByteSize;
use dotzero_core::game::{Candidates, Outcome, Position};
use dotzero_core::rng::Rng;
use dotzero_core::testing::{BruteForce, board};
use dotzero_engine::host::JobOptions;
use dotzero_engine::rows::Row;
use dotzero_engine::testing::player;
use dotzero_network::{Architectures, Backend, Network};
use dotzero_solver::{Solver, TranspositionTable};

use super::validation::{ValidationSet, draw_positions};
use super::{Metrics, Overrides, Settings, ShardId, ShardPlayers, play_shard};
use crate::base::system::new_stop;

/// The settings of a new run, from `KEY=VALUE`s with spaces between them.
pub fn settings(assignments: &str) -> Result<Settings> {
    let mut overrides = Overrides::default();
    for assignment in assignments.split_whitespace() {
        overrides.add_assignment(assignment)?;
    }
    overrides.resolve(None, None)
}

/// The first shard of a tiny, untrained model that is said to have `stage` generations behind it.
fn shard(assignments: &str, stage: u32) -> Vec<Row> {
    let tiny = "boards=4x2 network.width=8 network.layers=1 selfplay.small_boards=0 selfplay.growth=0";
    let settings = settings(&format!("{tiny} {assignments}")).unwrap();

    let mut model = Architectures::default().untrained(settings.network, &mut Rng::seeded(1)).unwrap();
    model.training.stage = stage;
    let table = TranspositionTable::new(ByteSize::mib(1)).unwrap();
    let players = ShardPlayers::new(&settings, Network::new(model, Backend::CPU).unwrap(), &table);

    let id = ShardId { generation: 1, index: 0 };
    let (rows, _) = play_shard(&settings, &players, id, |_| (), &new_stop()).unwrap();
    rows
}

#[test]
fn first_generations_are_exact_and_later_ones_also_search() {
    let truth = BruteForce::new(board("4x2"));
    let backward = "selfplay.games=160 selfplay.difficulty=8 selfplay.searched=0.5 selfplay.sims=20";
    assert!(shard(backward, 0).iter().all(|row| row.exact));

    let rows = shard(backward, 1000);
    assert!(rows.iter().any(|row| !row.exact && row.game.moves().is_empty()), "some games are whole");

    for row in &rows {
        let position = row.position();
        assert!(Candidates::of(position, true).len() > 1);

        let total: f32 = row.policy.iter().flatten().map(|(_, share)| share).sum();
        assert!((total - 1.0).abs() < 1e-4);

        for &(line, margin) in row.margins.iter().flatten() {
            assert_eq!(truth.line_margin(position, line), margin);
        }
    }
}

#[test]
fn most_exact_rows_are_near_the_solvers_reach_unless_nothing_is_thinned() {
    let hard_and_easy = |more| {
        let assignments =
            "boards=5x5 selfplay.games=800 selfplay.difficulty=13 selfplay.searched=0 selfplay.spread=0";
        let rows = shard(&format!("{assignments} {more}"), 1000);
        let difficulties = rows.iter().filter_map(|row| Solver::difficulty(row.position()));

        [9..14, 0..4].map(|range| difficulties.clone().filter(|found| range.contains(found)).count())
    };

    let [hard, easy] = hard_and_easy("");
    assert!(hard >= 100 && (10..hard / 4).contains(&easy), "{hard} {easy}");

    let [hard, easy] = hard_and_easy("selfplay.thinning=0");
    assert!(easy > hard, "{hard} {easy}");
}

#[test]
fn variations_give_more_rows_for_one_solve_and_repeat_no_position() {
    let rows_of = |variations| {
        let assignments =
            "boards=4x4 selfplay.games=40 selfplay.difficulty=14 selfplay.searched=0 selfplay.spread=0";
        shard(&format!("{assignments} selfplay.variations={variations}"), 1000)
    };
    let rows = rows_of(8);
    assert!(rows.len() > 3 * rows_of(1).len());

    let distinct: HashSet<_> = rows.iter().map(|row| (row.game_number, *row.position().free())).collect();
    assert_eq!(distinct.len(), rows.len());
}

#[test]
fn a_spread_gives_rows_beyond_the_difficulty() {
    let hardest = |spread| {
        let assignments =
            "boards=5x5 selfplay.shards=1 selfplay.games=1000 selfplay.difficulty=13 selfplay.searched=0";
        let rows = shard(&format!("{assignments} selfplay.spread={spread}"), 1000);
        rows.iter().filter_map(|row| Solver::difficulty(row.position())).max()
    };
    assert_eq!([0, 4].map(hardest), [Some(13), Some(17)]);
}

#[test]
fn on_the_largest_board_a_rule_player_fails_many_test_positions() {
    let table = TranspositionTable::new(ByteSize::mib(4)).unwrap();
    let job = JobOptions { seed: 1, threads: 2, stop: &new_stop() };
    let rows = draw_positions(
        &settings("boards=20x20 evaluate.positions=40").unwrap(),
        &table,
        job.threads,
        job.stop,
        || (),
    )
    .unwrap();

    let mut metrics = Metrics::default();
    ValidationSet::new(rows).measure(&player("hard"), &mut metrics, job).unwrap();
    assert!(metrics.accuracy.unwrap() < 0.85, "{metrics:?}");
}

#[test]
fn searched_rows_have_the_margin_that_their_game_reached() {
    let truth = BruteForce::new(board("4x2"));
    let rows = shard("pure=true selfplay.games=40 selfplay.temperature=0 selfplay.sims=200", 0);
    assert!(rows.iter().all(|row| !row.exact && row.margins.is_none() && row.search_value.is_some()));

    for game in rows.chunk_by(|a, b| a.game_number == b.game_number) {
        let first = &game[0];
        let last = game.last().unwrap();
        assert!(first.game.moves().is_empty());

        let final_lead_of_first_mover = |row: &Row| {
            let lead = row.position().lead() + row.margin.unwrap();
            if row.position().mover() == first.position().mover() { lead } else { -lead }
        };
        for row in game {
            assert_eq!(final_lead_of_first_mover(row), final_lead_of_first_mover(last));
        }

        let outcome = |margin| Outcome::of(last.position().lead() + margin);
        let best_margin = truth.margin(last.position());
        assert_eq!(outcome(last.margin.unwrap()), outcome(best_margin), "the last choice is easy");
    }
}

#[test]
fn test_positions_are_held_out_in_every_mirror() {
    let settings = settings("boards=3x3,4x2 evaluate.positions=20").unwrap();
    let draw = |threads| {
        let table = TranspositionTable::new(ByteSize::mib(4)).unwrap();
        let job = JobOptions { seed: 1, threads, stop: &new_stop() };
        draw_positions(&settings, &table, job.threads, job.stop, || ()).unwrap()
    };

    let rows = draw(2);
    assert_eq!(rows.len(), 20);
    assert_eq!(rows, draw(1));

    let validation = ValidationSet::new(rows.clone());
    for position in rows.iter().map(Row::position) {
        let board = position.board();
        for symmetry in board.symmetries() {
            assert!(validation.holds_out(&Position::unscored(board, symmetry.free_lines(position))));
        }
        assert!(!validation.holds_out(&Position::new(board)));
    }
}

#[test]
fn validation_positions_differ_from_each_other_and_from_the_puzzles() {
    let table = TranspositionTable::new(ByteSize::mib(4)).unwrap();
    let draw =
        |assignments| draw_positions(&settings(assignments).unwrap(), &table, 2, &new_stop(), || ()).unwrap();

    // So small a board has far fewer than are asked for, and the suite `sizes` has some of them.
    let rows = draw("boards=3x2 seed=1");
    assert!((100..5000).contains(&rows.len()), "{}", rows.len());
    assert_eq!(rows, draw("boards=3x2,3x2 seed=2"));

    for (index, row) in rows.iter().enumerate().step_by(20) {
        assert!(!ValidationSet::new(rows[..index].to_vec()).holds_out(row.position()));
    }
    let validation = ValidationSet::new(rows);
    let mut puzzles = crate::dataset::open_set("sizes").unwrap().into_bare_rows();
    assert!(!puzzles.any(|row| validation.holds_out(row.unwrap().position())));
}
