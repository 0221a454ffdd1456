//! The use case `arena`.

use std::path::PathBuf;

use anyhow::Result;
use dotzero_core::game::StartingBoard;
use dotzero_core::message::{BadRequest, Message};
use serde::Deserialize;

use super::round_robin::RoundRobin;
use super::{Hypotheses, OPENING, Standings};
use crate::host::Host;
use crate::output::{Output, Work};
use crate::player::{ModelSource, PlayerSpec, inputs_of, load_players, remark_on_board, start_job};
use crate::typed::{self, check_count};

/// A match between every two players.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ArenaRequest {
    pub players: Vec<PlayerSpec>,
    /// For each pair. See [`ArenaRequest::games`] for the default.
    pub games: Option<usize>,
    /// For two players only. Their match ends once one of these is accepted.
    pub sprt: Option<Hypotheses>,
    #[serde(deserialize_with = "typed::board")]
    pub board: StartingBoard,
    /// The random safe lines that each game begins with.
    pub opening: usize,
    /// A file for the games. With one, the same request carries on after a kill.
    pub out: Option<PathBuf>,
    /// For the players that name none.
    pub model: Option<ModelSource>,
    pub seed: Option<u64>,
}

impl Default for ArenaRequest {
    fn default() -> ArenaRequest {
        ArenaRequest {
            players: Vec::new(),
            games: None,
            sprt: None,
            board: StartingBoard::default(),
            opening: OPENING,
            out: None,
            model: None,
            seed: None,
        }
    }
}

impl ArenaRequest {
    /// A sequential test ends by itself long before its default.
    pub fn games(&self) -> usize {
        self.games.unwrap_or(if self.sprt.is_some() { 100_000 } else { 100 })
    }

    fn check(&self) -> Result<(), BadRequest> {
        if self.players.len() < 2 {
            return Err(BadRequest("a match needs two players".into()));
        }
        if self.players.len() > 2 && self.sprt.is_some() {
            return Err(BadRequest(Message::about("sprt").then(" is for two players")));
        }
        check_count("games", self.games())
    }

    /// If it is stopped, the standings and the file are of the games so far.
    pub fn run(&self, host: Host) -> Result<Standings> {
        self.check()?;
        let model = self.model.as_ref();
        let players = &load_players(&self.players, model, host)?;
        remark_on_board(players, model, self.board, host.progress);

        // The same games are played whatever `out` and `model` are called, and whichever test judges them.
        let request =
            &ArenaRequest { games: Some(self.games()), sprt: None, out: None, model: None, ..self.clone() };
        let work = Work { request, players, board: self.board, seed: self.seed };
        let mut output = Output::open(self.out.as_deref(), &inputs_of(&self.players, model), work, host)?;

        let job = start_job(players, output.seed(self.seed), host);
        let standings = RoundRobin { request: self, players }.play(&mut output, host.progress, job)?;

        if !standings.matches.is_empty() {
            output.finish(standings.is_complete, host.progress)?;
        }
        Ok(standings)
    }
}
