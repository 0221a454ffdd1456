//! The default settings, some of which follow the boards and the method, and the preset for a GPU.

use dotzero_network::NetworkShape;

use super::Settings;

pub const DEFAULTS: &str = include_str!("defaults.toml");

/// For one large card. The cores only search, with enough games side by side to fill its batches, while it also fits.
pub const GPU_PRESET: &str = "
lag = 1
[selfplay]
games = 32768
shards = 32
parallel = 384
sims = 200
solve_leaves = false
searched = 0.5
pace = 0.05
[fit]
batch = 4096
window = 8000000
reuse = 8.0
";

/// The preset's network, for a run that has none yet. Its products are wide enough for tensor cores.
pub const GPU_NETWORK: NetworkShape = NetworkShape { width: 96, layers: 8, features: true };

/// The lines of 5x5, the board that `defaults.toml` is for.
const USUAL_LINES: f64 = 60.0;
const FEWEST_GAMES: usize = 8;

impl Default for Settings {
    fn default() -> Settings {
        toml::from_str(DEFAULTS).expect("the defaults are tested")
    }
}

/// The defaults for the boards and the method of `asked`.
pub fn defaults_for(asked: &Settings) -> Settings {
    let mut defaults = Settings { boards: asked.boards.clone(), ..Settings::default() };
    let is_all_searched = asked.reach().is_off();

    let most_lines = asked.boards.iter().map(|board| board.position().free_count()).max().unwrap_or(0);
    let ratio = (USUAL_LINES / most_lines as f64).min(1.0);

    // A generation should take seconds on any board. A searched game costs far more than a solved one.
    let scale = if is_all_searched { ratio.powi(3) / 24.0 } else { ratio.max(0.25) };
    defaults.selfplay.games = ((defaults.selfplay.games as f64 * scale) as usize).max(FEWEST_GAMES);

    let pairs = (defaults.evaluate.games as f64 * ratio.powf(1.5) / 2.0).ceil() as usize;
    defaults.evaluate.games = 2 * pairs;

    // Control is the same fight on every board, and far cheaper to learn on a small one.
    let in_thousandths = |share: f64| (1000.0 * share).round() / 1000.0;
    defaults.selfplay.searched = in_thousandths(defaults.selfplay.searched * ratio);
    defaults.selfplay.small_boards = in_thousandths(defaults.selfplay.small_boards.max(0.9 * (1.0 - ratio)));

    if is_all_searched {
        // With no rule player to open them, the games are only as varied as the search makes them.
        defaults.selfplay.cpuct = 2.0;
        defaults.selfplay.noise = 0.25;
        defaults.selfplay.temperature = 1.0;
    }
    defaults
}
