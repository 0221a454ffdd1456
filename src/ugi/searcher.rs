//! The engine's searching thread: it answers each `go` with `info` rows and a `bestmove`.

use std::sync::mpsc::Receiver;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use dotzero_core::game::{Game, Line, Position};
use dotzero_core::notation::ugi::Go;
use dotzero_core::rng::Rng;
use dotzero_core::search::Tree;
use dotzero_core::words::joined;
use dotzero_engine::host::{JobOptions, Stop};
use dotzero_engine::player::{Agent, Decision, GameMemory, Player};

use super::{SendRow, clock, send_error};

const BETWEEN_INFO_ROWS: Duration = Duration::from_millis(500);

/// Requests are served in order.
pub enum SearcherRequest {
    NewGame,
    Search { game: Box<Game>, go: Go, stop: Stop },
}

pub struct Searcher<'a> {
    player: &'a Player,
    agent: Agent<'a>,
    memory: GameMemory,
    rng: Rng,
    send: SendRow<'a>,
}

impl<'a> Searcher<'a> {
    /// Any `go` may bring a clock, so the setting up is done here.
    pub fn new(player: &'a Player, send: SendRow<'a>, job: JobOptions) -> Result<Searcher<'a>> {
        let mut rng = Rng::seeded(job.seed);
        let mut agent = Agent::new(player, job.threads, job.stop.clock, &mut rng)?;

        agent.warm_up()?;

        Ok(Searcher { player, agent, memory: GameMemory::default(), rng, send })
    }

    /// Serves requests until their sender is gone.
    pub fn run(mut self, requests: Receiver<SearcherRequest>) -> Result<()> {
        for (index, request) in requests.into_iter().enumerate() {
            if index == 0 {
                // The solver's memory is taken once a game begins, and beside the search.
                let player = self.player.clone();
                _ = thread::Builder::new().spawn(move || player.get_ready_for_a_clock());
            }

            match request {
                SearcherRequest::NewGame => self.memory.clear(),
                SearcherRequest::Search { game, go, stop } => self.answer_go(&game, &go, &stop)?,
            }
        }
        Ok(())
    }

    fn answer_go(&mut self, game: &Game, go: &Go, stop: &Stop) -> Result<()> {
        let began = Instant::now();

        let decision = match self.search(game, go, stop, began) {
            Ok(decision) => decision,
            Err(error) => {
                self.memory.clear();
                send_error(self.send, &error)?;
                // Not the `0000` of chess engines, which would be line 0.
                return (self.send)("bestmove none");
            }
        };
        (self.send)(&self.final_info(game.position(), &decision, began))?;

        // `go infinite` must not be answered before `stop`, even if the search has ended.
        while go.infinite && !stop.is_due() {
            thread::sleep(Duration::from_millis(1));
        }
        (self.send)(&format!("bestmove {}", decision.line))
    }

    fn search(&mut self, game: &Game, go: &Go, stop: &Stop, began: Instant) -> Result<Decision> {
        let mut last_info = began;
        let send_info = |tree: &Tree| {
            if last_info.elapsed() >= BETWEEN_INFO_ROWS {
                last_info = Instant::now();
                let sent = (self.send)(&tree_info(tree, None, began));
                if sent.is_err() {
                    stop.request();
                }
            }
        };

        let budget = clock::budget(&self.player.spec, go, game.position());
        self.agent.decide(&mut self.memory, game, budget, &mut self.rng, stop, send_info)
    }

    fn final_info(&self, position: &Position, decision: &Decision, began: Instant) -> String {
        let time = began.elapsed().as_millis();
        let line = decision.line;
        let tree = self.memory.tree(position);

        // A proof that the tree holds is in the tree's own value, and comes with a principal variation.
        let is_proven_in_tree = tree.is_some_and(|tree| tree.ending().outcome().is_some());
        let proven_lead = match decision.solved {
            Some(margin) => Some(position.lead() + margin),
            None if is_proven_in_tree => None,
            None => decision.secures,
        };

        if let Some(lead) = proven_lead {
            format!("info nodes 0 time {time} score cp {} pv {line}", 1000 * lead.signum())
        } else if let Some(tree) = tree {
            tree_info(tree, Some(line), began)
        } else {
            format!("info nodes 0 time {time} pv {line}")
        }
    }
}

/// The score is the mover's value in thousandths. `chosen` is the line that is played, once that is known.
fn tree_info(tree: &Tree, chosen: Option<Line>, began: Instant) -> String {
    let variation = principal_variation(tree, chosen);
    let time = began.elapsed().as_millis();
    let score = (1000.0 * tree.value()).round() as i32;

    format!(
        "info depth {} nodes {} time {time} score cp {score} pv {}",
        variation.len(),
        tree.sims(),
        joined(&variation, " ")
    )
}

/// It begins with the chosen line, and has a line even before the first simulation.
fn principal_variation(tree: &Tree, chosen: Option<Line>) -> Vec<Line> {
    let main_line = tree.main_line();

    match chosen {
        Some(line) if main_line.first() != Some(&line) => vec![line],
        _ if main_line.is_empty() => Vec::from_iter(tree.policy().first().map(|&(line, _)| line)),
        _ => main_line,
    }
}
