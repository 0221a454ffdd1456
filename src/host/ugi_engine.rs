//! Another program as a player, over UGI.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use dotzero_core::game::{Game, Line, StartingBoard};
use dotzero_core::notation::moves::parse_line;
use dotzero_core::words::{joined, quoted};
use dotzero_engine::host::{Forfeit, OutsideEngine, Stop};

use crate::base::system::new_stop;

/// How long an engine may take to get ready, and for a move without `time`.
const PATIENCE: Duration = Duration::from_secs(20);
/// What an engine is given without `time`, since to many a bare `go` means for ever.
const DEFAULT_TIME: Duration = Duration::from_secs(1);
const QUOTING: &str = r#"quote a path that has a space, as in 'ugi:cmd="my engines/engine" --flag'"#;
/// How much later than twice its time an answer may come.
const GRACE: Duration = Duration::from_secs(2);
const LONGEST_ROW: u64 = 1 << 16;
const POLL: Duration = Duration::from_millis(20);

/// A running engine. Dropping it ends the engine and everything that it started.
pub struct UgiEngine {
    child: Child,
    replies: Receiver<String>,
    board: StartingBoard,
    /// The last row that was not an answer.
    last_remark: Option<String>,
}

impl UgiEngine {
    /// Starts an engine and gets it ready for `board`. One that fails here would fail every game, so that
    /// is an error and no forfeit.
    pub fn start(command: &[String], board: StartingBoard, stop: &Stop) -> Result<Box<dyn OutsideEngine>> {
        let advice = if command.len() > 1 { format!("; {QUOTING}") } else { String::new() };
        let mut engine = UgiEngine::spawn(command, board).map_err(|error| anyhow!("{error:#}{advice}"))?;

        let Err(error) = engine.shake_hands(stop) else { return Ok(Box::new(engine)) };
        let Forfeit(cause) = error.downcast()?;
        let remark = engine.last_remark.as_ref().map(|row| format!(", after saying {}", quoted(row.trim())));
        bail!(
            "the engine {} failed its handshake: it {cause}{}{advice}",
            quoted(&command[0]),
            remark.unwrap_or_default()
        )
    }

    fn spawn(command: &[String], board: StartingBoard) -> Result<UgiEngine> {
        let (program, arguments) = command.split_first().context("the engine's command is empty")?;
        let mut child = Command::new(crate::base::files::expand_home(program.as_ref()))
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .process_group(0)
            .spawn()
            .with_context(|| format!("cannot start the engine {}", quoted(program)))?;

        // On a thread of its own, so that waiting for a reply can time out.
        let mut output = BufReader::new(child.stdout.take().context("the engine has no output")?);
        let (sender, replies) = sync_channel(64);
        thread::spawn(move || {
            let mut row = Vec::new();
            while output.by_ref().take(LONGEST_ROW).read_until(b'\n', &mut row).is_ok_and(|length| length > 0)
                && sender.send(String::from_utf8_lossy(&row).into_owned()).is_ok()
            {
                row.clear();
            }
        });
        Ok(UgiEngine { child, replies, board, last_remark: None })
    }

    fn shake_hands(&mut self, stop: &Stop) -> Result<()> {
        self.ask("ugi", "ugiok", PATIENCE, stop)?;
        self.new_game(self.board, stop)
    }

    fn new_game(&mut self, board: StartingBoard, stop: &Stop) -> Result<()> {
        self.board = board;
        self.ask(
            &format!("setoption name Board value {board}\nuginewgame\nisready"),
            "readyok",
            PATIENCE,
            stop,
        )?;
        Ok(())
    }

    /// Sends commands, waits for a row that begins with `expected`, and returns that row's next word.
    fn ask(&mut self, commands: &str, expected: &str, patience: Duration, stop: &Stop) -> Result<String> {
        let died = || Forfeit(format!("died before it said `{expected}`"));
        let input = self.child.stdin.as_mut().ok_or_else(died)?;
        input.write_all(format!("{commands}\n").as_bytes()).map_err(|_| died())?;

        let deadline = new_stop().within(patience);
        while !deadline.is_due() {
            stop.check()?;
            match self.replies.recv_timeout(POLL) {
                Ok(row) if row.split_whitespace().next() == Some(expected) => {
                    return Ok(row.split_whitespace().nth(1).unwrap_or_default().into());
                }
                Ok(row) => self.last_remark = Some(row),
                Err(RecvTimeoutError::Disconnected) => bail!(died()),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        bail!(Forfeit(format!("hung: it timed out after {patience:.1?} without `{expected}`")))
    }
}

impl OutsideEngine for UgiEngine {
    fn line(&mut self, game: &Game, is_new: bool, time: Option<Duration>, stop: &Stop) -> Result<Line> {
        let board = StartingBoard::of(game)
            .context("an outside engine needs a game's moves in order, and this position has none")?;
        if is_new || self.board != board {
            self.new_game(board, stop)?;
        }

        let mut position = "position startpos".to_owned();
        if !game.moves().is_empty() {
            position += &format!(" moves {}", joined(game.moves(), " "));
        }
        let go = format!("go movetime {}", time.unwrap_or(DEFAULT_TIME).as_millis().max(1));
        let patience = time.map_or(PATIENCE, |time| 2 * time + GRACE);
        let answer = self.ask(&format!("{position}\n{go}"), "bestmove", patience, stop)?;

        let line = parse_line(game.board(), &answer)
            .and_then(|line| game.position().clone().play(line).map(|_| line));
        line.map_err(|error| Forfeit(format!("drew an illegal line: {error}")).into())
    }
}

impl Drop for UgiEngine {
    fn drop(&mut self) {
        if let Some(mut input) = self.child.stdin.take() {
            _ = input.write_all(b"quit\n");
        }

        // Its output closes when it has quit. It is not reaped yet, so its id still names its group.
        let deadline = new_stop().within(10 * POLL);
        while !deadline.is_due() && self.replies.recv_timeout(POLL) != Err(RecvTimeoutError::Disconnected) {}

        // SAFETY: a plain system call, aimed at the process group that `start` made.
        unsafe { libc::killpg(self.child.id() as libc::pid_t, libc::SIGKILL) };
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
