//! A shard: part of a generation's games, and a function of the settings, the model and its place in the run.
//!
//! Early lines say almost nothing until the endgame is understood, so training goes backward. The first
//! generations only solve late positions. Then more and more games start before the solver's reach.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use dotzero_core::game::Board;
use dotzero_core::rng::Rng;
use dotzero_core::search::SearchCost;
use dotzero_core::solver::TranspositionTable;
use dotzero_network::Model;
use rand::RngExt;

use super::{GamePlan, SelfPlay, Settings, Start};
use crate::base::stop::Stop;
use crate::dataset::{Row, RowWriter, ShardOrigin};
use crate::network::{Backend, Network};
use crate::player::{Driver, Player, PlayerKind, PlayerSpec, SolverReach};

/// The share of searched games that the network opens itself. The others are opened by rule.
const OWN_OPENINGS: f64 = 0.5;
/// The steps of difficulty by which the solver's reach grows during the exact generations.
const RISE: u64 = 3;
const LARGEST_SMALL_SIDE: usize = 5;

/// The players of a generation's games.
pub struct ShardPlayers {
    player: Player,
    opener: Player,
    /// The generations behind the model.
    stage: u32,
    model_checksum: u32,
}

impl ShardPlayers {
    pub fn new(
        settings: &Settings,
        model: &Arc<Model>,
        backend: Backend,
        table: &Arc<TranspositionTable>,
    ) -> ShardPlayers {
        let with_model =
            |spec| Player::with_network(spec, Network::new(model.clone(), backend), table.clone());
        let mut player = with_model(settings.spec());
        player.reach = reach(settings, model.training.stage);
        let opener = with_model(PlayerSpec {
            temperature: Some(1.0),
            reduce: settings.selfplay.reduce,
            ..PlayerSpec::new(PlayerKind::Net)
        });
        ShardPlayers { player, opener, stage: model.training.stage, model_checksum: model.checksum() }
    }

    /// What the shard says of itself that these players make in this place, if it has this many rows.
    pub(super) fn origin(
        &self,
        settings: &Settings,
        (generation, shard): (u32, usize),
        rows: u64,
    ) -> ShardOrigin {
        let (model_checksum, model_stage) = (self.model_checksum, self.stage);
        ShardOrigin {
            generation,
            shard,
            settings_checksum: settings.selfplay_checksum(),
            model_checksum,
            model_stage,
            rows,
        }
    }
}

/// Plays a shard into its file.
pub(super) fn write_shard(
    settings: &Settings,
    players: &ShardPlayers,
    place: (u32, usize),
    path: &Path,
    tick: impl Fn(),
    stop: &Stop,
) -> Result<()> {
    let (mut rows, work) = play_shard(settings, players, place, |_| tick(), stop)?;
    let origin = players.origin(settings, place, rows.len() as u64);
    if let Some(first) = rows.first_mut() {
        first.shard_work = Some(work);
        first.shard_job = Some(origin);
    }
    RowWriter::save(path, &rows)
}

/// Whether a shard has any row. It is played only until the first.
pub(super) fn yields_rows(
    settings: &Settings,
    players: &ShardPlayers,
    place: (u32, usize),
    stop: &Stop,
) -> Result<bool> {
    let found = stop.child();
    let watch = |rows: usize| {
        if rows > 0 {
            found.request();
        }
    };
    let played = play_shard(settings, players, place, watch, &found);
    stop.check()?;
    if found.is_due() { Ok(true) } else { played.map(|_| false) }
}

/// The indices of a shard's games within their generation.
fn game_indices(settings: &Settings, shard: usize) -> Range<usize> {
    let (games, shards) = (settings.selfplay.games, settings.shards());
    games * shard / shards..games * (shard + 1) / shards
}

/// The numbers that a shard's rows give their games.
pub(super) fn game_numbers(settings: &Settings, (generation, shard): (u32, usize)) -> Range<i64> {
    let Range { start, end } = game_indices(settings, shard);
    game_number(generation, start)..game_number(generation, end)
}

fn game_number(generation: u32, index: usize) -> i64 {
    i64::from(generation) * 100_000_000 + index as i64
}

/// Plays shard `number`, from 0, of a generation. `tick` gets the number of each game's rows.
pub fn play_shard(
    settings: &Settings,
    players: &ShardPlayers,
    (generation, number): (u32, usize),
    tick: impl Fn(usize),
    stop: &Stop,
) -> Result<(Vec<Row>, SearchCost)> {
    let mut rng = Rng::for_part(settings.seed, &[generation.into(), number as u64]);
    let mut driver = Driver::new(&[&players.player, &players.opener], settings.selfplay.parallel, &mut rng)?;
    let start_game = |index: usize| {
        let mut rng = Rng::seeded(rng.seed());
        let plan = plan(settings, players.stage, index, &mut rng);
        let plan = GamePlan { number: game_number(generation, index), ..plan };
        (index, SelfPlay::new(plan, &players.player, &mut rng), rng)
    };
    let (mut rows, mut work) = (Vec::new(), SearchCost::default());
    let keep = |_, game: SelfPlay| {
        work += game.work;
        let new_rows = game.into_rows();
        tick(new_rows.len());
        rows.extend(new_rows);
        Ok(())
    };
    driver.run(game_indices(settings, number).map(start_game), keep, stop)?;
    Ok((rows, work))
}

/// The board and the start of a generation's game `index`.
fn plan(settings: &Settings, stage: u32, index: usize, rng: &mut Rng) -> GamePlan {
    let (selfplay, mut board) = (&settings.selfplay, settings.boards[index % settings.boards.len()]);
    let whole = GamePlan {
        board,
        number: 0,
        start: Start::Left(usize::MAX),
        sloppy_opening: true,
        for_training: true,
    };
    if settings.reach().is_off() {
        return whole;
    }
    if rng.random_bool(selfplay.small_boards) {
        let mut side = |most: usize| rng.random_range(most.min(2)..=most.min(LARGEST_SMALL_SIDE));
        board = Board::new(side(board.width()), side(board.height())).unwrap_or(board);
    }
    let earliest = earliest_start(settings, stage, board);
    if earliest == 0 || !rng.random_bool(selfplay.searched) {
        return GamePlan { board, start: Start::AtReach, ..whole };
    }
    // Most start near the reach, where a short search sees enough to improve on the network.
    let start = Start::BeforeReach { most: earliest, share: rng.random::<f64>().powi(2) };
    GamePlan { board, start, sloppy_opening: !rng.random_bool(OWN_OPENINGS), ..whole }
}

/// A young network learns more from many easy rows than from a few hard ones, which cost as much.
fn reach(settings: &Settings, stage: u32) -> SolverReach {
    let (full, all) = (settings.reach(), u64::from(settings.selfplay.exact_generations));
    let steps = (RISE * all.saturating_sub(stage.into())).div_ceil(all.max(1)) as usize;
    SolverReach { difficulty: full.difficulty.map(|most| most.saturating_sub(steps).max(1)), ..full }
}

/// How many lines before the solver's reach a game may start.
pub(super) fn earliest_start(settings: &Settings, stage: u32, board: Board) -> usize {
    let generations = stage.saturating_add(1).saturating_sub(settings.selfplay.exact_generations);
    let share = (f64::from(generations) * settings.selfplay.pace).min(1.0);
    (share * board.line_count() as f64).ceil() as usize
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::player::Task;

    #[test]
    fn the_solvers_reach_rises_to_its_setting() {
        let found = [0, 7, 8, 23, 24, u32::MAX].map(|stage| reach(&Settings::default(), stage).difficulty);
        assert_eq!(found, [15, 15, 16, 17, 18, 18].map(Some));
    }

    #[test]
    fn starts_move_from_the_solvers_reach_to_the_empty_board() {
        let (settings, mut rng) = (Settings::default(), Rng::seeded(1));
        let model = Arc::new(Model::untrained(settings.network, &mut rng));
        let table = TranspositionTable::new(bytesize::ByteSize::kib(4)).unwrap();
        let player = ShardPlayers::new(&settings, &model, Backend::CPU, &table).player;
        let mut most_free = |stage| {
            let plans: Vec<GamePlan> =
                (0..2000).map(|index| plan(&settings, stage, index, &mut rng)).collect();
            let by_rule =
                plans.into_iter().filter(|plan| plan.sloppy_opening && plan.board == settings.boards[0]);
            by_rule
                .map(|plan| SelfPlay::new(plan, &player, &mut rng).game().position().free_count())
                .max()
                .unwrap()
        };
        let [first, middle, last] = [0, 40, 200].map(&mut most_free);
        assert!(first < 45 && first < middle && middle < 60 && last == 60, "{first} {middle} {last}");
    }
}
