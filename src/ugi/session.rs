//! The engine's reading thread: it keeps the game, answers at once what it can, and passes searches on.

use std::io::{BufRead, Read};
use std::ops::ControlFlow;
use std::sync::mpsc::Sender;

use anyhow::{Result, anyhow};
use dotzero_core::game::{Game, Outcome, Side, StartingBoard};
use dotzero_core::notation::plain;
use dotzero_core::notation::ugi::{self, Command, Go, Query};
use dotzero_engine::host::Stop;
use dotzero_engine::reading::text::{self, LONGEST};

use super::searcher::SearcherRequest;
use super::{SendRow, send_error};

const IDENTITY: &str =
    concat!("id name dotzero ", env!("CARGO_PKG_VERSION"), "\nid author the dotzero project");

pub struct UgiSession<'a> {
    board: StartingBoard,
    game: Game,
    /// The last `position` was refused. The game then counts as over, since a referee that relies on its
    /// engines for the rules would otherwise ask for moves for ever.
    is_rejected: bool,
    stop_engine: &'a Stop,
    /// Stops every search that was requested so far.
    stop_searches: Stop,
    /// Stops only those without a limit.
    stop_infinite_searches: Stop,
    searcher: Sender<SearcherRequest>,
    send: SendRow<'a>,
}

impl<'a> UgiSession<'a> {
    pub fn new(
        board: StartingBoard,
        searcher: Sender<SearcherRequest>,
        send: SendRow<'a>,
        stop: &'a Stop,
    ) -> UgiSession<'a> {
        let stop_searches = stop.child();

        UgiSession {
            board,
            game: board.game(),
            is_rejected: false,
            stop_engine: stop,
            stop_infinite_searches: stop_searches.child(),
            stop_searches,
            searcher,
            send,
        }
    }

    /// Executes commands until `quit` or the end of the input.
    pub fn run(mut self, input: impl BufRead) -> Result<()> {
        let result = self.execute_all(input);

        if result.is_ok() {
            // Searches with a limit still get to finish, so that commands can be piped in.
            self.stop_infinite_searches.request();
        } else {
            self.stop_searches.request();
        }
        result
    }

    fn execute_all(&mut self, mut input: impl BufRead) -> Result<()> {
        loop {
            let mut row = Vec::new();
            if input.by_ref().take(LONGEST as u64).read_until(b'\n', &mut row)? == 0 {
                return Ok(());
            }

            let executed = if row.len() < LONGEST {
                self.execute(&plain(&text::decode(&row)))
            } else {
                input.skip_until(b'\n')?;
                Err(anyhow!("the row is too long"))
            };

            match executed {
                Ok(ControlFlow::Continue(())) => {}
                Ok(ControlFlow::Break(())) => return Ok(()),
                Err(error) => send_error(self.send, &error)?,
            }
        }
    }

    fn execute(&mut self, row: &str) -> Result<ControlFlow<()>> {
        let Some(command) = ugi::parse(row, self.board)? else { return Ok(ControlFlow::Continue(())) };

        match command {
            Command::Ugi => {
                (self.send)(IDENTITY)?;
                (self.send)(&format!("option name Board type string default {}\nugiok", self.board))?;
            }
            Command::IsReady => (self.send)("readyok")?,
            Command::NewGame => {
                self.start_game();
                self.request(SearcherRequest::NewGame);
            }
            Command::SetBoard(board) => {
                self.board = board;
                self.start_game();
            }
            Command::Position(game) => {
                self.is_rejected = game.is_err();
                self.game = *game?;
            }
            Command::Go(go, unreadable_limits) => {
                for error in &unreadable_limits {
                    send_error(self.send, error)?;
                }
                self.start_search(go);
            }
            Command::Query(query) => (self.send)(&format!("response {}", self.answer(query)))?,
            Command::Stop => self.stop_searching(),
            Command::Quit => {
                self.stop_searching();
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn start_game(&mut self) {
        self.game = self.board.game();
        self.is_rejected = false;
    }

    fn start_search(&self, go: Go) {
        let stop = if go.infinite { &self.stop_infinite_searches } else { &self.stop_searches };
        self.request(SearcherRequest::Search { game: Box::new(self.game.clone()), go, stop: stop.clone() });
    }

    /// A stop cannot be taken back, so later searches get new ones.
    fn stop_searching(&mut self) {
        self.stop_searches.request();

        self.stop_searches = self.stop_engine.child();
        self.stop_infinite_searches = self.stop_searches.child();
    }

    fn request(&self, request: SearcherRequest) {
        // If the searcher has failed, its error is reported when the session ends.
        _ = self.searcher.send(request);
    }

    fn answer(&self, query: Query) -> String {
        let position = self.game.position();

        match query {
            Query::GameOver => (position.is_over() || self.is_rejected).to_string(),
            Query::FirstPlayersTurn => (position.mover() == Side::A).to_string(),
            Query::Result if !position.is_over() || self.is_rejected => "none".into(),
            Query::Result => match Outcome::of(position.lead_of(Side::A)) {
                Outcome::Win => "p1win".into(),
                Outcome::Draw => "draw".into(),
                Outcome::Loss => "p2win".into(),
            },
        }
    }
}
