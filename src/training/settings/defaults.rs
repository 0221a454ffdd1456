//! The default settings, some of which follow the boards and the method, and the presets.

use dotzero_network::{Architecture, NetworkShape, Optimiser};
use serde::Deserialize;

use super::Settings;

pub const DEFAULTS: &str = include_str!("defaults.toml");

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// The algorithm as it was published
    Alphazero,
    /// Sizes for this machine's GPU and cores. A new run on a GPU gets them anyway
    Gpu,
}

/// The lines of 5x5, the board that `defaults.toml` is for.
const USUAL_LINES: f64 = 60.0;
const LINES_OF_3X3: f64 = 24.0;
const FEWEST_GAMES: usize = 8;
/// Of a generation that is all searched, in simulations. Fitting a row costs about four.
const LEAST_WORK: f64 = 180_000.0;
const LEAST_WORK_WITH_LIBTORCH: f64 = 380_000.0;

impl Default for Settings {
    fn default() -> Settings {
        toml::from_str(DEFAULTS).expect("the defaults are tested")
    }
}

/// The defaults for the boards and the method of `asked`.
pub fn defaults_for(asked: &Settings) -> Settings {
    let mut defaults = Settings { boards: asked.boards.clone(), ..Settings::default() };
    let is_all_searched = asked.reach().is_off();

    let ratio = share_of_usual_size(asked);

    // A generation should take seconds on any board. A searched game costs far more than a solved one.
    let scale = if is_all_searched { ratio.powi(3) / 24.0 } else { ratio.max(0.25) };
    defaults.selfplay.games = ((defaults.selfplay.games as f64 * scale) as usize).max(FEWEST_GAMES);

    let pairs = (defaults.evaluate.games as f64 * ratio.powf(1.5) / 2.0).ceil() as usize;
    defaults.evaluate.games = 2 * pairs;

    // Control is the same fight on every board, and far cheaper to learn on a small one.
    let in_thousandths = |share: f64| (1000.0 * share).round() / 1000.0;
    defaults.selfplay.searched = in_thousandths(defaults.selfplay.searched * ratio);
    defaults.selfplay.small_boards = in_thousandths(defaults.selfplay.small_boards.max(0.9 * (1.0 - ratio)));

    if !asked.network.is_graph() {
        // Planes of different boards cannot share a batch.
        defaults.selfplay.small_boards = 0.0;
    }
    if asked.network.architecture == Architecture::Resnet {
        defaults.network = NetworkShape { width: 32, layers: 2, ..defaults.network };
        // libtorch wants larger batches of leaves. Its rows come more slowly, so old ones would linger.
        defaults.selfplay.shards = 2;
        defaults.selfplay.parallel = 64;
        defaults.fit.batch = 256;
        defaults.fit.window = 30_000;

        // Its cost grows with the whole board, and ours only with what is left of the game.
        let slowness = (most_lines(asked) / LINES_OF_3X3).clamp(1.0, 2.5).powf(1.5);
        defaults.selfplay.games = ((defaults.selfplay.games as f64 / slowness) as usize).max(FEWEST_GAMES);
    }
    if asked.network.architecture == Architecture::Module {
        defaults.fit.optimiser = Optimiser::Adamw;
    }
    match asked.fit.optimiser {
        Optimiser::Muon if defaults.fit.optimiser == Optimiser::Muon => {}
        Optimiser::Muon | Optimiser::Adamw => defaults.fit.rate = 0.002,
        Optimiser::Sgd => (defaults.fit.rate, defaults.fit.decay) = (0.1, 0.0002),
    }

    if is_all_searched {
        // Measuring costs the same however short a generation is, and is to stay under a tenth of it.
        let least_work = if asked.network.is_graph() { LEAST_WORK } else { LEAST_WORK_WITH_LIBTORCH };
        let work_a_game =
            most_lines(asked).max(LINES_OF_3X3) * (f64::from(asked.selfplay.sims) + 4.0 * asked.fit.reuse);
        defaults.selfplay.games = defaults.selfplay.games.max((least_work / work_a_game) as usize);

        // With no rule player to open them, the games are only as varied as the search makes them.
        defaults.selfplay.cpuct = 2.0;
        defaults.selfplay.noise = 0.25;
        defaults.selfplay.temperature = 1.0;
    }
    defaults
}

fn most_lines(settings: &Settings) -> f64 {
    settings.boards.iter().map(|board| board.position().free_count()).max().unwrap_or(0) as f64
}

/// The lines of 5x5 as a share of those of the largest board, and at most 1.
pub(super) fn share_of_usual_size(settings: &Settings) -> f64 {
    (USUAL_LINES / most_lines(settings)).min(1.0)
}
