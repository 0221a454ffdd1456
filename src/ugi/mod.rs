//! A player as a UGI engine.
//!
//! One thread reads commands and another searches, so `stop` and `isready` are answered during a search.

mod clock;
mod searcher;
mod session;

use std::io::BufRead;
use std::panic::resume_unwind;
use std::sync::mpsc::channel;
use std::thread;

use anyhow::Result;
use dotzero_core::game::StartingBoard;
use dotzero_core::words::printable;
use dotzero_engine::host::JobOptions;
use dotzero_engine::player::Player;

use self::searcher::Searcher;
use self::session::UgiSession;

/// Sends a row of text to the program that runs the engine.
pub type SendRow<'a> = &'a (dyn Fn(&str) -> Result<()> + Sync);

/// Answers commands from `input` until `quit` or its end.
pub fn serve(
    player: &Player,
    board: StartingBoard,
    input: impl BufRead,
    send: SendRow,
    job: JobOptions,
) -> Result<()> {
    let searcher = Searcher::new(player, send, job)?;
    let (sender, receiver) = channel();

    thread::scope(|scope| {
        let search_thread = scope.spawn(move || searcher.run(receiver));

        let read = UgiSession::new(board, sender, send, job.stop).run(input);
        let searched = search_thread.join().unwrap_or_else(|panic| resume_unwind(panic));
        read.and(searched)
    })
}

fn send_error(send: SendRow, error: &anyhow::Error) -> Result<()> {
    send(&format!("info string error: {}", printable(&format!("{error:#}"))))
}
