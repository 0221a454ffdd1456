//! Plays a shard: part of a generation's games, and a function of the settings, the model and its place in the run.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use dotzero_core::rng::Rng;
use dotzero_core::search::{SearchCost, SearchParams};
use dotzero_engine::host::Stop;
use dotzero_engine::player::{Driver, Player, PlayerKind, PlayerSpec};
use dotzero_engine::rows::{Row, ShardOrigin};
use dotzero_engine::self_play::{SelfPlayGame, SelfPlaySetup};
use dotzero_network::{Backend, Network};
use dotzero_solver::TranspositionTable;

use super::curriculum::{plan_game, solver_reach};
use super::{Settings, migrations};

/// More than a generation can have games, so that no two games of a run share a number.
const GAME_NUMBERS_A_GENERATION: i64 = 100_000_000;

/// A shard's place in its run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShardId {
    pub generation: u32,
    /// Within the generation, from 0.
    pub index: usize,
}

impl ShardId {
    /// The indices of its games within their generation.
    fn game_indices(self, settings: &Settings) -> Range<usize> {
        let first_of = |shard| settings.selfplay.games * shard / settings.shards();
        first_of(self.index)..first_of(self.index + 1)
    }

    fn game_number(self, game_index: usize) -> i64 {
        i64::from(self.generation) * GAME_NUMBERS_A_GENERATION + game_index as i64
    }
}

/// The players of a generation's games.
pub struct ShardPlayers {
    player: Player,
    opener: Player,
    /// The generations behind the model.
    stage: u32,
    model_checksum: u32,
}

impl ShardPlayers {
    pub fn new(settings: &Settings, network: Network, table: &Arc<TranspositionTable>) -> ShardPlayers {
        let stage = network.model.training.stage;
        let model_checksum = network.model.checksum();

        let mut player = Player::with_network(settings.spec(), network.clone(), table.clone());
        player.reach = solver_reach(settings, stage);

        let opener_spec = PlayerSpec {
            search: SearchParams { temperature: Some(1.0), ..SearchParams::USUAL },
            reduce: Some(settings.selfplay.reduce),
            ..PlayerSpec::new(PlayerKind::Net)
        };
        let opener = Player::with_network(opener_spec, network, table.clone());

        ShardPlayers { player, opener, stage, model_checksum }
    }

    /// What the user should know about how the network runs.
    pub fn remark(&self) -> Option<String> {
        self.player.network()?.remark()
    }

    /// What a shard of so many rows says of itself, if these players made it.
    pub(super) fn origin(&self, settings: &Settings, id: ShardId, rows: u64) -> ShardOrigin {
        ShardOrigin {
            generation: id.generation,
            shard: id.index,
            settings_checksum: selfplay_checksum(settings),
            model_checksum: self.model_checksum,
            model_stage: self.stage,
            rows,
        }
    }
}

/// How many shards to play at once. A shard's last games are too few to keep a core busy while they wait for a GPU,
/// so each core then gets two.
pub fn shard_threads(backend: Backend, threads: usize) -> usize {
    if backend.is_cpu() { threads } else { 2 * threads }
}

/// Returns the shard's rows, and what they cost. `on_game` gets the number of each game's rows.
pub fn play_shard(
    settings: &Settings,
    players: &ShardPlayers,
    id: ShardId,
    on_game: impl Fn(usize),
    stop: &Stop,
) -> Result<(Vec<Row>, SearchCost)> {
    let mut rng = Rng::for_part(settings.seed, &[id.generation.into(), id.index as u64]);
    let mut driver =
        Driver::new(&[&players.player, &players.opener], settings.selfplay.parallel, stop.clock, &mut rng)?;

    let variations_seed = rng.seed();

    let games = id.game_indices(settings).map(|index| {
        let mut game_rng = Rng::seeded(rng.seed());
        let plan = plan_game(settings, players.stage, index, &mut game_rng);
        let plan = SelfPlaySetup { number: id.game_number(index), targets: settings.targets(), ..plan };
        let game = SelfPlayGame::new(plan, &players.player, &mut game_rng);
        (index, game, game_rng)
    });

    let mut rows = Vec::new();
    let mut cost = SearchCost::default();
    let mut solver = players.player.solver(1);
    let keep_rows = |index, mut game: SelfPlayGame| {
        game.play_variations(&mut solver, &mut Rng::for_part(variations_seed, &[index as u64]), stop)?;
        cost += game.cost;
        let new_rows = game.into_rows();
        on_game(new_rows.len());
        rows.extend(new_rows);
        Ok(())
    };

    driver.run(games, keep_rows, stop)?;
    Ok((rows, cost))
}

/// Tells apart the settings that give other shards.
fn selfplay_checksum(settings: &Settings) -> u32 {
    let deciding = serde_json::json!([
        settings.seed,
        settings.boards,
        settings.pure,
        migrations::selfplay_as_stamped(settings)
    ]);
    crc32fast::hash(deciding.to_string().as_bytes())
}
