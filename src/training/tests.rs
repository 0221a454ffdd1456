use std::sync::Arc;

use bytesize::ByteSize;
use dotzero_core::game::{Candidates, Outcome, Position};
use dotzero_core::rng::Rng;
use dotzero_core::solver::{Solver, TranspositionTable};
use dotzero_core::testing::{BruteForce, board};
use dotzero_network::Model;

use super::validation::{ValidationSet, draw_positions};
use super::*;
use crate::base::stop::Stop;
use crate::base::threads::JobOptions;
use crate::dataset::Row;
use crate::network::Backend;

fn settings(assignments: &str) -> anyhow::Result<Settings> {
    let mut overrides = Overrides::default();
    assignments.split_whitespace().try_for_each(|assignment| overrides.add_assignment(assignment))?;
    overrides.resolve(None, None)
}

fn shard(assignments: &str, stage: u32) -> Vec<Row> {
    let settings = settings(&format!(
        "boards=4x2 network.width=8 network.layers=1 selfplay.small_boards=0 {assignments}"
    ))
    .unwrap();
    let mut model = Model::untrained(settings.network, &mut Rng::seeded(1));
    model.training.stage = stage;
    let players = ShardPlayers::new(
        &settings,
        &Arc::new(model),
        Backend::CPU,
        &TranspositionTable::new(ByteSize::mib(1)).unwrap(),
    );
    play_shard(&settings, &players, (1, 0), |_| (), &Stop::default()).unwrap().0
}

#[test]
fn the_printed_settings_read_back_and_each_has_its_comment() {
    let settings =
        settings("seed=7 boards=3x3,20x1 fit.rate=1e-3 selfplay.sims=5.0 selfplay.cpuct=3 pure=TRUE")
            .unwrap();
    assert_eq!(toml::from_str::<Settings>(&settings.to_toml(true)).unwrap(), settings);
    assert_eq!((settings.fit.rate, settings.selfplay.sims, settings.boards[1]), (0.001, 5, board("20x1")));
    let rows: Vec<&str> = settings::DEFAULTS.lines().collect();
    let commented = rows.windows(2).filter(|pair| pair[0].starts_with('#') && !pair[1].starts_with('#'));
    assert_eq!(commented.count(), settings.flat().len());
    let mut preset = Overrides::default();
    preset.add_gpu_preset().unwrap();
    assert_eq!(preset.resolve(None, None).unwrap().network, Settings::default().network);
}

#[test]
fn a_pure_run_explores_more_unless_it_is_told_otherwise() {
    let temperature = |typed| settings(typed).unwrap().selfplay.temperature;
    assert_eq!(["", "pure=true", "pure=true selfplay.temperature=0.5"].map(temperature), [0.3, 1.0, 0.5]);
}

#[test]
fn the_manual_gives_every_setting_with_its_default() {
    for (key, value) in Settings::default().flat().into_iter().filter(|(key, _)| key != "seed") {
        assert!(include_str!("../../docs/training.md").contains(&format!("| `{key}` | {value} |")), "{key}");
    }
}

#[test]
fn a_wrong_setting_is_named_with_the_nearest_right_form() {
    for (typed, expected) in [
        ("selfplay.simms=3", "did you mean `selfplay.sims`"),
        ("rate=0.1", "did you mean `fit.rate`"),
        ("evaluate.game=2", "did you mean `evaluate.games`"),
        ("fit.batch=0", "fit.batch must be from 1"),
        ("fit.batch=-1", "fit.batch"),
        ("fit.batch=big", "must be a whole number"),
        ("fit.rate=nan", "fit.rate must be from"),
        ("boards=30x3", "the nearest is 20x3"),
        ("precision=f16", "bf16"),
        ("fit.rate", "KEY=VALUE"),
    ] {
        let error = format!("{:#}", settings(typed).unwrap_err());
        assert!(error.contains(expected), "{error}");
    }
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
        assert!((row.policy.iter().flatten().map(|share| share.1).sum::<f32>() - 1.0).abs() < 1e-4);
        assert!(
            row.margins.iter().flatten().all(|&(line, margin)| truth.line_margin(position, line) == margin)
        );
    }
}

#[test]
fn most_exact_rows_are_near_the_solvers_reach_but_endgames_are_kept_too() {
    let rows = shard("boards=5x5 selfplay.games=800 selfplay.difficulty=13 selfplay.searched=0", 1000);
    let count = |range: std::ops::Range<usize>| {
        rows.iter().filter(|row| range.contains(&Solver::difficulty(row.position()).unwrap())).count()
    };
    let (hard, easy) = (count(9..14), count(0..4));
    assert!(hard >= 100 && (10..hard / 4).contains(&easy), "{hard} {easy}");
}

#[test]
fn searched_rows_have_the_margin_that_their_game_reached() {
    let rows = shard("pure=true selfplay.games=40 selfplay.temperature=0 selfplay.sims=200", 0);
    let truth = BruteForce::new(board("4x2"));
    assert!(rows.iter().all(|row| !row.exact && row.margins.is_none() && row.search_value.is_some()));
    for game in rows.chunk_by(|a, b| a.game_number == b.game_number) {
        let ending = |row: &Row| {
            (row.position().lead() + row.margin.unwrap())
                * if row.position().mover() == game[0].position().mover() { 1 } else { -1 }
        };
        let last = game.last().unwrap();
        assert!(game[0].game.moves().is_empty() && game.iter().all(|row| ending(row) == ending(last)));
        let outcome = |margin| Outcome::of(last.position().lead() + margin);
        assert_eq!(
            outcome(last.margin.unwrap()),
            outcome(truth.margin(last.position())),
            "the last choice is easy"
        );
    }
}

#[test]
fn test_positions_are_held_out_in_every_mirror() {
    let (settings, stop) = (settings("boards=3x3,4x2 evaluate.positions=20").unwrap(), Stop::default());
    let draw = |threads| {
        draw_positions(
            &settings,
            &TranspositionTable::new(ByteSize::mib(4)).unwrap(),
            JobOptions { seed: 1, threads, stop: &stop },
            || (),
        )
    };
    let rows = draw(2).unwrap();
    assert!(rows.len() == 20 && rows == draw(1).unwrap());
    let validation = ValidationSet::new(rows.clone());
    for position in rows.iter().map(Row::position) {
        let board = position.board();
        assert!(
            board
                .symmetries()
                .all(|s| validation.holds_out(&Position::unscored(board, s.free_lines(position))))
        );
        assert!(!validation.holds_out(&Position::new(board)));
    }
}

#[test]
fn a_stored_run_gets_the_released_behaviour_for_a_setting_that_was_added_later() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("config.toml");
    std::fs::write(&path, Settings::default().to_toml(true).replace("pace = 0.02", "")).unwrap();
    let mut stored = Overrides::default();
    stored.add_file(&path).unwrap();

    let completed = stored.clone().completed_by("selfplay.pace = 0.5\nselfplay.sims = 7").unwrap();
    assert_eq!((completed.selfplay.pace, completed.selfplay.sims), (0.5, 32));
    assert_eq!(stored.into_stored().unwrap_err().to_string(), "it lacks `selfplay.pace`");
}
