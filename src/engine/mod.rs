//! A player as a UGI engine.
//!
//! One thread reads commands and another thinks, so `stop` and `isready` are answered during a search.

mod clock;

use std::io::{BufRead, Read};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::base::stop::Stop;
use crate::base::text::{self, LONGEST};
use crate::base::threads::Job;
use crate::base::words::{joined, printable};
use crate::game::{Board, Game, Outcome, Side};
use crate::notation::ugi::{self, Command, Go, Query};
use crate::player::{Budget, Desk, Mind, Player};
use crate::search::Tree;
use crate::stats::Rng;

const INFO_EVERY: Duration = Duration::from_millis(500);

/// Sends a row to the other side.
pub type Say<'a> = &'a (dyn Fn(&str) -> Result<()> + Sync);

/// Work for the thinking thread, which does it in order.
enum Order {
    NewGame,
    Go(Box<Game>, Go, Stop),
}

/// Answers commands from `input` until `quit` or its end.
pub fn serve(player: &Player, board: Board, mut input: impl BufRead, say: Say, job: Job) -> Result<()> {
    let mut rng = Rng::seeded(job.seed);
    let mut desk = Desk::new(player, job.threads, &mut rng)?;
    player.get_ready_for_a_clock();
    if player.spec.searches() {
        // libtorch sets itself up on first use, which must not be on the clock.
        let brief = Budget { sims: Some(32), time: None, analyse: false };
        desk.decide(&mut Mind::default(), &Game::new(Board::new(7, 7)?), brief, &mut rng, job.stop, |_| ())?;
    }
    let (orders, inbox) = channel();
    thread::scope(|scope| {
        let thinker = scope.spawn(move || think(player, desk, &inbox, rng, say));
        let searches = job.stop.child();
        let mut session =
            Session { board, game: Game::new(board), endless: searches.child(), searches, orders, say };
        let mut listen = || -> Result<()> {
            loop {
                let mut row = Vec::new();
                if input.by_ref().take(LONGEST as u64).read_until(b'\n', &mut row)? == 0 {
                    // Searches with a limit still get to finish, so that commands can be piped in.
                    return Ok(());
                }
                let command = if row.len() < LONGEST {
                    ugi::parse(&text::plain(&text::to_string(row)), session.board)
                } else {
                    input
                        .skip_until(b'\n')
                        .map_err(Into::into)
                        .and(Err(anyhow::anyhow!("the row is too long")))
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
                self.game = Game::new(self.board);
                _ = self.orders.send(Order::NewGame);
            }
            Command::SetBoard(board) => (self.board, self.game) = (board, Game::new(board)),
            Command::Position(game) => self.game = *game,
            Command::Go(go) => {
                ensure!(!position.is_over(), "the game is over, so there is no line to draw");
                let stop = if go.infinite { &self.endless } else { &self.searches }.clone();
                _ = self.orders.send(Order::Go(Box::new(self.game.clone()), go, stop));
            }
            Command::Query(query) => {
                let answer = match (query, Outcome::of(position.lead_of(Side::A))) {
                    (Query::GameOver, _) => &position.is_over().to_string(),
                    (Query::FirstPlayersTurn, _) => &(position.mover() == Side::A).to_string(),
                    (Query::Result, _) if !position.is_over() => "none",
                    (Query::Result, outcome) => ["p2win", "draw", "p1win"][outcome as usize],
                };
                (self.say)(&format!("response {answer}"))?;
            }
            Command::Stop | Command::Quit => {
                std::mem::replace(&mut self.searches, stop.child()).request();
                self.endless = self.searches.child();
                return Ok(command == Command::Stop);
            }
        }
        Ok(true)
    }
}

fn think(player: &Player, mut desk: Desk, inbox: &Receiver<Order>, mut rng: Rng, say: Say) -> Result<()> {
    let mut mind = Mind::default();
    for order in inbox {
        let Order::Go(game, go, stop) = order else {
            mind = Mind::default();
            continue;
        };
        let (began, position) = (Instant::now(), game.position());
        let mut last_info = began;
        let watch = |tree: &Tree| {
            if last_info.elapsed() >= INFO_EVERY {
                last_info = Instant::now();
                _ = say(&info(tree, began)).inspect_err(|_| stop.request());
            }
        };
        let budget = clock::budget(&player.spec, &go, position);
        let decision = match desk.decide(&mut mind, &game, budget, &mut rng, &stop, watch) {
            Ok(decision) => decision,
            Err(error) => {
                mind = Mind::default();
                complain(say, &error)?;
                continue;
            }
        };
        let (time, line) = (began.elapsed().as_millis(), decision.line);
        say(&match (mind.tree(position), decision.solved) {
            (_, Some(margin)) => format!(
                "info nodes 0 time {time} score cp {} pv {line}",
                1000 * (position.lead() + margin).signum()
            ),
            (Some(tree), _) => info(tree, began),
            _ => format!("info nodes 0 time {time} pv {line}"),
        })?;
        while go.infinite && !stop.is_due() {
            thread::sleep(Duration::from_millis(1));
        }
        say(&format!("bestmove {line}"))?;
    }
    Ok(())
}

/// The score is the mover's value in thousandths.
fn info(tree: &Tree, began: Instant) -> String {
    let mut lines = tree.main_line();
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
