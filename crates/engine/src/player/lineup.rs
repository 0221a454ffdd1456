//! The players of one request: loading them, and what the user should know about them.

use std::path::PathBuf;

use anyhow::Result;
use dotzero_core::game::StartingBoard;
use dotzero_core::message::Message;
use dotzero_core::words::{distinct, joined};
use dotzero_network::Network;

use super::{BookSource, ModelSource, Player, PlayerSpec};
use crate::host::{Host, JobOptions, Progress};

/// `model` is for those that need one and name none.
pub fn load_players(specs: &[PlayerSpec], model: Option<&ModelSource>, host: Host) -> Result<Vec<Player>> {
    if model.is_some() && !specs.iter().any(PlayerSpec::lacks_model) {
        let why = " has no effect: it is for `mcts` and `net` players that name no model of their own.";
        host.progress.remark(Message::about("model").then(why));
    }

    let mut players = Vec::new();
    for spec in specs {
        if spec.search.alpha.is_some() && spec.search.noise.unwrap_or(0.0) == 0.0 {
            host.progress.remark(format!("In {}, `alpha` has no effect without `noise`.", spec.label));
        }

        if spec.search.gumbel > 0 && (spec.search.noise.is_some() || spec.search.temperature.is_some()) {
            host.progress.remark(format!(
                "In {}, `noise` and `temperature` have no effect beside `gumbel`.",
                spec.label
            ));
        }

        let player = Player::load(spec.clone(), model, host)?;
        if let Some(text) = player.network().and_then(Network::remark) {
            host.progress.remark(format!("{}: {text}", spec.label));
        }
        players.push(player);
    }
    Ok(players)
}

/// Remarks on each of the user's models that was trained on other boards than `board`.
pub fn remark_on_board(
    players: &[Player],
    model: Option<&ModelSource>,
    board: StartingBoard,
    progress: &dyn Progress,
) {
    for player in players {
        let is_users = player.spec.model.as_ref().or(model).and_then(ModelSource::path).is_some();
        let Some(trained) = player.model().map(|model| &model.training.boards) else { continue };

        if is_users && !trained.is_empty() && !trained.contains(&board.to_string()) {
            let label = &player.spec.label;
            let trained = joined(distinct(trained), ", ");
            let mismatch =
                format!("The board is {board}, but the model of {label} was trained on {trained}; ");
            progress.remark(Message::from(mismatch).field("board").then(" chooses another."));
        }
    }
}

/// The job of these players. The host is told its devices, threads and seed.
pub fn start_job<'a>(players: &[Player], seed: Option<u64>, host: Host<'a>) -> JobOptions<'a> {
    let mut backends =
        Vec::from_iter(players.iter().filter_map(Player::network).map(|network| network.backend));
    if backends.is_empty() {
        backends.push(host.backend);
    }

    host.start_job(joined(distinct(&backends), " and "), seed)
}

/// The files that these players may read: their models, and what an outside engine's command names.
pub fn inputs_of(specs: &[PlayerSpec], model: Option<&ModelSource>) -> Vec<PathBuf> {
    let models = specs.iter().filter_map(|spec| spec.model.as_ref()).chain(model);
    let mut inputs = Vec::from_iter(models.filter_map(ModelSource::path).map(PathBuf::from));

    for spec in specs {
        if let Some(BookSource::File(path)) = &spec.book {
            inputs.push(path.into());
        }
    }
    for word in specs.iter().flat_map(|spec| &spec.command) {
        inputs.push(word.into());
        // A path may also be part of a word, as in `--model=PATH`.
        inputs.extend(word.split(['=', ',']).map(PathBuf::from));
    }
    inputs
}
