//! The settings for a machine with a GPU. The cores search, with enough games side by side to fill the card's batches,
//! while the card also fits.

use dotzero_network::NetworkShape;

use super::defaults::share_of_usual_size;
use super::{SelfPlaySettings, Settings, defaults_for};

/// For a run that has no network yet. Its products are wide enough for tensor cores.
pub const GPU_NETWORK: NetworkShape = NetworkShape { width: 96, layers: 8, ..NetworkShape::GRAPH };

/// So many games have enough leaves out for the batch that runs and the one that is filled.
const GAMES_SIDE_BY_SIDE: usize = 12_288;
/// On 5x5, a multiprocessor is kept busy by so many rows of a batch.
const ROWS_A_MULTIPROCESSOR: f64 = 32.0;

#[derive(Clone, Copy, Debug)]
pub struct GpuMachine {
    pub cores: usize,
    /// Of the card that fits. Without one, a large card is assumed.
    pub multiprocessors: Option<usize>,
}

impl GpuMachine {
    /// `settings`, with sizes for this machine and for the boards and the method of `asked`.
    pub(super) fn tune(self, mut settings: Settings, asked: &Settings) -> Settings {
        let on_a_cpu = defaults_for(asked);
        let multiprocessors = self.multiprocessors.unwrap_or(128);
        let size = share_of_usual_size(asked);
        let Settings { lag, selfplay, fit, .. } = &mut settings;
        *lag = 1;

        // More cores than this would only wait for the card.
        let feeding_cores = self.cores.min((multiprocessors / 4).max(4));
        selfplay.games = (on_a_cpu.selfplay.games * feeding_cores * 2).div_ceil(3);
        selfplay.shards = 2 * self.cores;
        selfplay.parallel = (GAMES_SIDE_BY_SIDE / selfplay.shards).clamp(96, 384);
        selfplay.sims = ((200.0 * size) as u32).max(on_a_cpu.selfplay.sims);
        selfplay.solve_leaves = false;
        selfplay.searched = 10.0 * on_a_cpu.selfplay.searched;
        selfplay.pace = 0.05;

        if asked.network.is_graph() {
            let rows = multiprocessors as f64 * ROWS_A_MULTIPROCESSOR * size;
            fit.batch = 1 << (rows as usize).clamp(on_a_cpu.fit.batch, 4096).ilog2();
            fit.window = 8_000_000;
            fit.reuse = 8.0;
        }
        settings
    }
}

impl Settings {
    /// What a model that was trained on a GPU records. A CPU could not afford its generations, and a GPU is sized anew.
    pub fn sized_for_a_cpu(&self) -> Settings {
        let SelfPlaySettings { games, shards, parallel, sims, solve_leaves, searched, .. } =
            defaults_for(self).selfplay;
        let selfplay =
            SelfPlaySettings { games, shards, parallel, sims, solve_leaves, searched, ..self.selfplay };
        Settings { lag: 0, selfplay, ..self.clone() }
    }
}
