//! Random settings, specs, positions and games. Each either works or gets a clear error, and never panics.

mod generators;

use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use bytesize::ByteSize;
use dotzero_core::game::{Game, Position};
use dotzero_core::notation::moves;
use dotzero_core::rng::Rng;
use dotzero_core::search::{Evaluation, Next, Rollouts, SearchOptions, Tree, grow, playout};
use dotzero_core::testing::position;
use dotzero_engine::host::Silent;
use dotzero_engine::player::{Agent, Budget, GameMemory, Heuristic, PlayerKind, PlayerSpec};
use dotzero_engine::testing::{CLOCK, player};
use dotzero_network::{Architectures, Backend, Network};
use dotzero_solver::TranspositionTable;
use proptest::prelude::*;

use self::generators::{assignments, damaged, game, spec};
use crate::base::system::new_stop;
use crate::fuzz::{self, assert_clear, written};
use crate::network::load_model;
use crate::stats::Columns;
use crate::stats::testing::{Theory, assert_follows, for_all, seed};
use crate::training::{
    Overrides, RunFolder, RunLimits, ShardId, ShardPlayers, Trainer, TrainingResources, play_shard,
};

#[test]
fn every_format_reads_back_as_the_same_position() {
    for_all(300, game(20), |game| fuzz::assert_reads_back(&game));
}

#[test]
fn a_damaged_position_or_command_is_read_or_clearly_refused() {
    let commands = |game: &Game| {
        [format!("position fen {} moves 1", moves::write(game)), "go p1time 100 p2inc 5 nodes 7".into()]
    };
    let texts = game(4).prop_flat_map(move |game| {
        proptest::sample::select([written(&game), commands(&game).into()].concat())
    });
    for_all(8000, texts.prop_flat_map(damaged), |text| {
        for check in [fuzz::position, fuzz::diagram, fuzz::dbl, fuzz::spec, fuzz::ugi] {
            check(text.as_bytes());
        }
    });
}

#[test]
fn any_spec_plays_a_free_line_or_is_clearly_refused() {
    let typed = spec().prop_flat_map(|spec| prop_oneof![3 => Just(spec.clone()), 1 => damaged(spec)]);
    for_all(1500, (typed, game(4), any::<bool>()), |(typed, game, analyse)| {
        match typed.parse::<PlayerSpec>() {
            Err(error) => assert_clear(&error),
            // These are valid, but not quick.
            Ok(spec)
                if spec.kind == PlayerKind::Ugi
                    || (spec.solve > Some(26) && game.position().free_count() > 26) => {}
            Ok(spec) => {
                let player = player(&typed);
                let mut rng = Rng::seeded(1);
                let budget = Budget {
                    sims: Some(spec.sims.unwrap_or(20).min(200)),
                    time: spec.time,
                    analyse,
                    has_opponent: !analyse,
                };
                let mut agent = Agent::new(&player, 1, CLOCK, &mut rng).unwrap();
                match agent.decide(&mut GameMemory::default(), &game, budget, &mut rng, &new_stop(), |_| ()) {
                    Ok(decision) => assert!(game.position().is_free(decision.line)),
                    Err(error) => assert!(game.position().is_over(), "{error}"),
                }
            }
        }
    });
}

/// Trains for two generations, with these settings on top of tiny ones.
fn train(folder: &Path, assignments: &[String]) -> Result<()> {
    const TINY: [&str; 8] = [
        "network.width=4",
        "network.layers=1",
        "selfplay.games=3",
        "selfplay.sims=4",
        "selfplay.exact_generations=1",
        "selfplay.searched=0.7",
        "evaluate.games=2",
        "evaluate.positions=1",
    ];
    let mut overrides = Overrides::default();
    for assignment in TINY.into_iter().chain(assignments.iter().map(String::as_str)) {
        overrides.add_assignment(assignment)?;
    }

    let mut run = RunFolder::open(folder)?;
    run.set_limits(RunLimits { seconds: None, generations: Some(2) });
    let table = TranspositionTable::new(ByteSize::mib(1))?;
    let resources = TrainingResources {
        architectures: Architectures::default(),
        backend: Backend::CPU,
        threads: 1,
        table,
    };

    let stop = new_stop();
    Trainer::open(run, &overrides, None, resources, &Silent, &stop)?.train(&stop)
}

#[test]
fn any_settings_train_or_are_refused_by_name() {
    const CASES: u32 = 80;
    let trained = Cell::new(0);

    for_all(CASES, assignments(), |assignments| {
        let folder = tempfile::tempdir().unwrap();
        match train(folder.path(), &assignments) {
            Ok(()) => {
                assert_eq!(load_model(folder.path()).unwrap().training.stage, 2);
                trained.set(trained.get() + 1);
            }
            Err(error) => {
                assert_clear(&error);
                let message = format!("{error:#}");
                let mut keys = assignments.iter().map(|assignment| assignment.split('=').next().unwrap());
                assert!(keys.any(|key| message.contains(key)), "{message}");
            }
        }
    });

    // To refuse everything would be no way to pass.
    assert!(trained.get() > CASES / 4, "only {} trained", trained.get());
}

/// The mean and the mean square of the mover's margin under random play, over every order of lines.
fn moments(position: &Position) -> [f64; 2] {
    let of_line = |line| {
        let gain = position.gain(line) as f64;
        let [mean, square] = moments(&position.after(line));
        if gain > 0.0 { [gain + mean, gain * gain + 2.0 * gain * mean + square] } else { [-mean, square] }
    };
    let lines = position.free_count() as f64;
    position
        .free_lines()
        .map(of_line)
        .fold([0.0; 2], |sum, line| [sum[0] + line[0] / lines, sum[1] + line[1] / lines])
}

#[test]
fn random_games_have_the_margins_and_first_lines_of_theory() {
    let start = position("2x2:0,2,11");
    let mut rng = Rng::seeded(seed());
    let mut columns = Columns::default();
    for _ in 0..40_000 {
        let mut game = Game::starting_at(start, vec![]);
        while let Some(line) = Heuristic::Random.line(game.position(), &mut rng) {
            game.play(line).unwrap();
        }
        columns.add("game", game.position().lead_of(start.mover()).into());
        columns.add("playout", playout(&start, &mut rng).into());
        columns.add("first line", Heuristic::Hard.line(&position("2x2"), &mut rng).unwrap().index() as f64);
    }
    let [mean, square] = moments(&start);
    for name in ["game", "playout"] {
        assert_follows(
            columns.get(name).unwrap(),
            &Theory { range: -4.0..=4.0, mean, variance: square - mean * mean },
        );
    }
    assert_follows(
        columns.get("first line").unwrap(),
        &Theory { range: 0.0..=11.0, mean: 5.5, variance: 143.0 / 12.0 },
    );
}

#[test]
fn noisy_searches_have_the_priors_and_visits_of_theory() {
    let root = position("2x2");
    let mut rng = Rng::seeded(seed());
    let mut columns = Columns::default();
    for _ in 0..10_000 {
        let mut tree = Tree::new(root, SearchOptions { reduce: false, ..SearchOptions::default() });
        let Next::Leaf(leaf) = tree.next_leaf() else { panic!("the root comes first") };
        tree.apply(&leaf, &Evaluation::new(&root, |_| 0.0, []));
        tree.add_noise(0.25, None, &mut rng);
        grow(&mut tree, &mut Rollouts(Rng::seeded(rng.seed())), 12).unwrap();
        let branches = tree.branches();
        let prior = branches.iter().find(|branch| branch.line.index() == 5).unwrap().prior;
        columns.add("noise", (f64::from(prior) - 0.75 / 12.0) / 0.25);
        columns.add("visits", branches.iter().map(|branch| f64::from(branch.visits)).sum());
        // The four inner lines are alike, so the best of them is any one with equal chance.
        let inner = branches
            .iter()
            .find_map(|branch| [3, 5, 6, 8].iter().position(|&line| branch.line.index() == line));
        columns.add("best inner line", inner.unwrap() as f64);
    }
    let variance = (1.0 / 12.0) * (11.0 / 12.0) / (10.0 + 1.0);
    assert_follows(columns.get("noise").unwrap(), &Theory { range: -1e-6..=1.0, mean: 1.0 / 12.0, variance });
    assert_follows(columns.get("visits").unwrap(), &Theory { range: 12.0..=12.0, mean: 12.0, variance: 0.0 });
    assert_follows(
        columns.get("best inner line").unwrap(),
        &Theory { range: 0.0..=3.0, mean: 1.5, variance: 1.25 },
    );
}

#[test]
fn the_share_of_small_boards_in_a_shard_is_the_settings() {
    let mut overrides = Overrides::default();
    for assignment in ["boards=3x2", "selfplay.games=3000", "selfplay.shards=1", "selfplay.small_boards=0.4"]
    {
        overrides.add_assignment(assignment).unwrap();
    }
    overrides.set("seed", seed() as i64).unwrap();
    let settings = overrides.resolve(None, None).unwrap();
    let model = Arc::new(Architectures::default().untrained(settings.network, &mut Rng::seeded(1)).unwrap());
    let players = ShardPlayers::new(
        &settings,
        Network::new(model, Backend::CPU).unwrap(),
        &TranspositionTable::new(ByteSize::mib(1)).unwrap(),
    );
    let (rows, _) =
        play_shard(&settings, &players, ShardId { generation: 1, index: 0 }, |_| (), &new_stop()).unwrap();
    let mut columns = Columns::default();
    for game in rows.chunk_by(|a, b| a.game_number == b.game_number) {
        columns.add("width", game[0].game.board().width() as f64);
    }

    // Half of the small boards are 2x2, and half 3x2 again.
    assert_follows(&columns.all()[0], &Theory { range: 2.0..=3.0, mean: 2.8, variance: 0.2 * 0.8 });
}
