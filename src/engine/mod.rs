//! A player as a UGI engine.
//!
//! One thread reads commands and another thinks, so `stop` and `isready` are answered during a search.

mod clock;

use std::io::{BufRead, Read};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use dotzero_core::game::{Board, Game, Line, Outcome, Side};
use dotzero_core::notation::ugi::{self, Command, Go, Query};
use dotzero_core::rng::Rng;
use dotzero_core::search::Tree;
use dotzero_core::words::{joined, printable};

use crate::base::stop::Stop;
use crate::base::text::{self, LONGEST};
use crate::base::threads::JobOptions;
use crate::player::{Agent, GameMemory, Player};

const INFO_EVERY: Duration = Duration::from_millis(500);

/// Sends a row to the other side.
pub type Say<'a> = &'a (dyn Fn(&str) -> Result<()> + Sync);

/// Work for the thinking thread, which does it in order.
enum Order {
    NewGame,
    Go(Box<Game>, Go, Stop),
}

/// Answers commands from `input` until `quit` or its end.
pub fn serve(
    player: &Player,
    board: Board,
    mut input: impl BufRead,
    say: Say,
    job: JobOptions,
) -> Result<()> {
    let mut rng = Rng::seeded(job.seed);
    let mut agent = Agent::new(player, job.threads, &mut rng)?;
    player.get_ready_for_a_clock();
    agent.warm_up()?;
    let (orders, inbox) = channel();
    thread::scope(|scope| {
        let thinker = scope.spawn(move || think(player, agent, &inbox, rng, say));
        let searches = job.stop.child();
        let mut session = Session {
            board,
            game: Game::new(board),
            is_rejected: false,
            endless: searches.child(),
            searches,
            orders,
            say,
        };
        let mut listen = || -> Result<()> {
            loop {
                let mut row = Vec::new();
                if input.by_ref().take(LONGEST as u64).read_until(b'\n', &mut row)? == 0 {
                    // Searches with a limit still get to finish, so that commands can be piped in.
                    return Ok(());
                }
                let command = if row.len() < LONGEST {
                    ugi::parse(&dotzero_core::notation::plain(&text::to_string(row)), session.board)
                } else {
                    input.skip_until(b'\n')?;
                    Err(anyhow::anyhow!("the row is too long"))
                };
                match command.and_then(|command| command.map_or(Ok(true), |c| session.obey(c, job.stop))) {
                    Ok(true) => {}
                    Ok(false) => return Ok(()),
                    Err(error) => complain(say, &error)?,
                }
            }
        };
        let listened = listen();
        if listened.is_err() { &session.searches } else { &session.endless }.request();
        drop(session);
        listened.and(thinker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

fn complain(say: Say, error: &anyhow::Error) -> Result<()> {
    say(&format!("info string error: {}", printable(&format!("{error:#}"))))
}

struct Session<'a> {
    board: Board,
    game: Game,
    /// The last `position` was refused. The game then counts as over, since a referee that relies on its
    /// engines for the rules would otherwise ask for moves for ever.
    is_rejected: bool,
    /// Stops every search that was ordered so far, and `endless` those without a limit.
    searches: Stop,
    endless: Stop,
    orders: Sender<Order>,
    say: Say<'a>,
}

impl Session<'_> {
    /// Returns whether to go on.
    fn obey(&mut self, command: Command, stop: &Stop) -> Result<bool> {
        let position = *self.game.position();
        match command {
            Command::Ugi => {
                (self.say)(concat!(
                    "id name dotzero ",
                    env!("CARGO_PKG_VERSION"),
                    "\nid author the dotzero project"
                ))?;
                (self.say)(&format!("option name Board type string default {}\nugiok", self.board))?;
            }
            Command::IsReady => (self.say)("readyok")?,
            Command::NewGame => {
                self.set_game(Game::new(self.board));
                _ = self.orders.send(Order::NewGame);
            }
            Command::SetBoard(board) => {
                self.board = board;
                self.set_game(Game::new(board));
            }
            Command::Position(game) => {
                self.is_rejected = game.is_err();
                self.game = *game?;
            }
            Command::Go(go, slips) => {
                slips.iter().try_for_each(|slip| complain(self.say, slip))?;
                let stop = if go.infinite { &self.endless } else { &self.searches }.clone();
                _ = self.orders.send(Order::Go(Box::new(self.game.clone()), go, stop));
            }
            Command::Query(query) => {
                let answer = match (query, Outcome::of(position.lead_of(Side::A))) {
                    (Query::GameOver, _) => &(position.is_over() || self.is_rejected).to_string(),
                    (Query::FirstPlayersTurn, _) => &(position.mover() == Side::A).to_string(),
                    (Query::Result, _) if !position.is_over() || self.is_rejected => "none",
                    (Query::Result, outcome) => ["p2win", "draw", "p1win"][outcome as usize],
                };
                (self.say)(&format!("response {answer}"))?;
            }
            Command::Stop | Command::Quit => {
                let goes_on = matches!(command, Command::Stop);
                std::mem::replace(&mut self.searches, stop.child()).request();
                self.endless = self.searches.child();
                return Ok(goes_on);
            }
        }
        Ok(true)
    }

    fn set_game(&mut self, game: Game) {
        self.game = game;
        self.is_rejected = false;
    }
}

fn think(player: &Player, mut agent: Agent, inbox: &Receiver<Order>, mut rng: Rng, say: Say) -> Result<()> {
    let mut memory = GameMemory::default();
    for order in inbox {
        let Order::Go(game, go, stop) = order else {
            memory.clear();
            continue;
        };
        let (began, position) = (Instant::now(), game.position());
        let mut last_info = began;
        let watch = |tree: &Tree| {
            if last_info.elapsed() >= INFO_EVERY {
                last_info = Instant::now();
                _ = say(&info(tree, None, began)).inspect_err(|_| stop.request());
            }
        };
        let budget = clock::budget(&player.spec, &go, position);
        let decision = match agent.decide(&mut memory, &game, budget, &mut rng, &stop, watch) {
            Ok(decision) => decision,
            Err(error) => {
                memory.clear();
                complain(say, &error)?;
                // Not the `0000` of chess engines, which would be line 0.
                say("bestmove none")?;
                continue;
            }
        };
        let (time, line) = (began.elapsed().as_millis(), decision.line);
        let tree = memory.tree(position);
        let is_proven_in_tree = tree.is_some_and(|tree| tree.ending().outcome().is_some());
        let proven = decision
            .solved
            .map(|margin| position.lead() + margin)
            .or(decision.secures.filter(|_| !is_proven_in_tree));
        say(&match (tree, proven) {
            (_, Some(lead)) => {
                format!("info nodes 0 time {time} score cp {} pv {line}", 1000 * lead.signum())
            }
            (Some(tree), _) => info(tree, Some(line), began),
            _ => format!("info nodes 0 time {time} pv {line}"),
        })?;
        while go.infinite && !stop.is_due() {
            thread::sleep(Duration::from_millis(1));
        }
        say(&format!("bestmove {line}"))?;
    }
    Ok(())
}

/// The score is the mover's value in thousandths. `chosen` is the line that is played, once that is known.
fn info(tree: &Tree, chosen: Option<Line>, began: Instant) -> String {
    let mut lines = tree.main_line();
    if let Some(line) = chosen.filter(|line| lines.first() != Some(line)) {
        lines = vec![line];
    }
    if lines.is_empty() {
        lines.extend(tree.policy().first().map(|best| best.0));
    }
    let (time, score) = (began.elapsed().as_millis(), (1000.0 * tree.value()).round() as i32);
    format!(
        "info depth {} nodes {} time {time} score cp {score} pv {}",
        lines.len(),
        tree.sims(),
        joined(&lines, " ")
    )
}
