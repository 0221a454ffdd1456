//! `dotzero play`: a game against the user, who types lines and commands at a prompt.

use std::io::{self, BufRead, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use dotzero_core::game::{Game, Line, Outcome, Side, StartingBoard};
use dotzero_core::notation::dbl::{self, Dialect};
use dotzero_core::notation::figure::Figure;
use dotzero_core::notation::picture::Picture;
use dotzero_core::notation::{self, Names};
use dotzero_core::words::{joined, nearest, printable, quoted};
use dotzero_engine::matches::HumanGame;
use dotzero_engine::player::{PlayerSpec, inputs_of};
use dotzero_engine::reading::text;
use dotzero_engine::rows::Row;

use super::options::{PlayerOptions, parsed};
use super::output::{colour, put, remark, say};
use super::position_options::{POSITION, PositionOptions};
use super::progress::ProgressDisplay;
use crate::base::files::{self, expand_home};
use crate::base::system::new_stop;
use crate::dataset::RowWriter;
use crate::host::out_file::{self, extension, names_a_format};

const HELP: &str = "Type a line as the board names it, or by its dots (a1-b1). Or: hint, undo, numbers, save FILE, help, quit.";
const COMMANDS: [&str; 6] = ["quit", "help", "save", "hint", "undo", "numbers"];

/// Plays a game against you in the terminal
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero play --model runs/long
  dotzero play 3x3 --player medium --side b")]
pub struct Args {
    #[arg(help = POSITION)]
    position: Option<String>,
    #[command(flatten)]
    choice: PositionOptions,
    /// Your opponent
    #[arg(long, value_name = "SPEC", default_value = "mcts", value_parser = parsed::<PlayerSpec>)]
    player: PlayerSpec,
    /// Who gives the hints
    #[arg(long, value_name = "SPEC", default_value = "mcts", value_parser = parsed::<PlayerSpec>)]
    hints: PlayerSpec,
    /// Your side: a, who moves first, or b [default: asked on a terminal, and else the side to move]
    #[arg(long, value_parser = parsed::<Side>)]
    side: Option<Side>,
    /// The board, if no position is given
    #[arg(long, default_value_t, conflicts_with = "position", value_parser = parsed::<StartingBoard>)]
    board: StartingBoard,
    #[command(flatten)]
    playing: PlayerOptions,
}

impl Args {
    pub fn wants_libtorch(&self) -> bool {
        self.playing.wants_libtorch([&self.player, &self.hints])
    }

    pub fn run(self) -> Result<()> {
        let game = self.starting_game()?;
        let stop = new_stop();
        let specs = [self.player.clone(), self.hints.clone()];
        let (players, job) = self.playing.load(&specs, StartingBoard::of_or_plain(&game), &stop)?;

        let mut inputs = inputs_of(&specs, self.playing.model().as_ref());
        inputs.extend(self.position.iter().map(PathBuf::from));

        let Some(human) = self.pick_side(game.position().mover())? else { return Ok(()) };
        let game = HumanGame::new(game, human, &players[0], &players[1], job)?;
        say(format!("You are {human}, and {} is {}.\n{HELP}", self.player.label, human.other()))?;

        Prompt { game, opponent: &self.player.label, inputs, shows_numbers: true }.run()
    }

    fn starting_game(&self) -> Result<Game> {
        if let Some(position) = &self.position {
            return Ok(self.choice.read(position)?.game);
        }

        if self.choice.is_given() {
            remark(
                "--row, --move, --turn, --size, --mover, --numbering and --dbl have no effect without a position.",
            );
        }

        let mut game = self.board.game();
        self.choice.naming.apply(&mut game)?;
        Ok(game)
    }

    /// `None` if the user leaves without choosing.
    fn pick_side(&self, mover: Side) -> Result<Option<Side>> {
        if self.side.is_some() || !io::stdin().is_terminal() {
            return Ok(Some(self.side.unwrap_or(mover)));
        }

        while let Some(entry) = ask(&format!("{mover} is to move. Do you play A or B? [{mover}] "))? {
            match entry.parse().ok() {
                Some(chosen) => return Ok(Some(chosen)),
                None if entry.is_empty() => return Ok(Some(mover)),
                None if entry.eq_ignore_ascii_case("quit") => break,
                None => say("Type A or B.")?,
            }
        }
        Ok(None)
    }
}

/// `None` at the end of the input.
fn ask(prompt: &str) -> Result<Option<String>> {
    put(prompt)?;
    let mut entry = Vec::new();
    let length = io::stdin().lock().take(text::LONGEST as u64).read_until(b'\n', &mut entry)?;

    // Only a terminal echoes the line break that ends the prompt's row.
    if length == 0 || !io::stdin().is_terminal() {
        say("")?;
    }
    Ok((length > 0).then(|| text::decode(&entry).trim().to_owned()))
}

/// Shows a game, and does what the user types.
struct Prompt<'a> {
    game: HumanGame<'a>,
    opponent: &'a str,
    /// The files that `save` must not replace.
    inputs: Vec<PathBuf>,
    shows_numbers: bool,
}

/// What an entry leads to.
enum NextStep {
    Redraw,
    AskAgain,
    Quit,
}

impl Prompt<'_> {
    fn run(mut self) -> Result<()> {
        let mut next = NextStep::Redraw;

        loop {
            match next {
                NextStep::Redraw => {
                    self.play_opponents_turn()?;
                    self.draw()?;
                }
                NextStep::AskAgain => {}
                NextStep::Quit => return Ok(()),
            }
            next = self.ask_and_execute()?;
        }
    }

    fn names(&self) -> Names {
        self.game.game().names()
    }

    fn play_opponents_turn(&mut self) -> Result<()> {
        let lines = self.game.play_opponents_turn(&ProgressDisplay::idle())?;

        if !lines.is_empty() {
            let described = lines.iter().map(|&line| self.names().describe(line));
            say(format!("{} draws {}.", self.opponent, joined(described, ", ")))?;
        }
        Ok(())
    }

    fn draw(&self) -> Result<()> {
        let game = self.game.game();
        let numbers = |line: Line| game.names().short(line);
        let last_line = game.moves().last().map_or(&[][..], std::slice::from_ref);

        let mut picture = Picture { labels: None, coordinates: true, marked: last_line, paint: Some(colour) };
        if self.shows_numbers {
            picture.labels = Some(&numbers);
        }
        put(format!("\n{}", picture.draw(game)))?;

        if let Some(outcome) = self.game.outcome() {
            let result = match outcome {
                Outcome::Loss => "You lose",
                Outcome::Draw => "It is a draw",
                Outcome::Win => "You win",
            };
            let [yours, theirs] = self.game.boxes();
            say(format!("{result}, {yours} to {theirs}."))?;
        }
        Ok(())
    }

    /// An entry that fails does not end the game.
    fn ask_and_execute(&mut self) -> Result<NextStep> {
        let prompt = if self.game.outcome().is_some() { "save FILE, undo or quit> " } else { "Your line> " };
        let Some(entry) = ask(prompt)? else { return Ok(NextStep::Quit) };

        match self.execute(&entry) {
            Ok(next) => Ok(next),
            Err(error) => {
                say(printable(&format!("Not done: {error:#}")))?;
                Ok(NextStep::AskAgain)
            }
        }
    }

    fn execute(&mut self, entry: &str) -> Result<NextStep> {
        let (word, rest) = entry.split_once(char::is_whitespace).unwrap_or((entry, ""));

        match word.to_lowercase().as_str() {
            "quit" | "exit" => Ok(NextStep::Quit),
            "" | "help" | "?" => {
                say(HELP)?;
                Ok(NextStep::AskAgain)
            }
            "save" => {
                self.save(rest.trim())?;
                Ok(NextStep::AskAgain)
            }
            "hint" => {
                let line = self.game.hint(&ProgressDisplay::idle())?;
                say(format!("Hint: {}", self.names().describe(line)))?;
                Ok(NextStep::AskAgain)
            }
            "undo" => {
                self.game.undo()?;
                Ok(NextStep::Redraw)
            }
            "numbers" => {
                self.shows_numbers = !self.shows_numbers;
                Ok(NextStep::Redraw)
            }
            word => {
                if let Some(meant) = nearest(word, &COMMANDS) {
                    bail!("{} is no line or command; did you mean `{meant}`?", quoted(word));
                }
                let line = self.names().parse(entry)?;
                self.game.play(line)?;
                Ok(NextStep::Redraw)
            }
        }
    }

    /// The file's extension decides the format.
    fn save(&self, name: &str) -> Result<()> {
        ensure!(!name.is_empty(), "save needs a file, as in `save game.dbl`");
        let path = expand_home(Path::new(name.trim_matches(['"', '\''])));
        out_file::ensure_not_an_input(&path, &self.inputs)?;

        let game = self.game.game();
        match extension(&path).as_str() {
            "dbl" => files::write(&path, dbl::write(game, Dialect::of_name(&path))?)?,
            "svg" => files::write(&path, Figure { title: name, ..Figure::default() }.to_svg(game))?,
            "json" | "jsonl" | "zst" => RowWriter::save(&path, &[Row::new(game.clone())])?,
            other if names_a_format(&path) => {
                bail!("there is no .{other} format; save as .txt, .dbl, .jsonl or .svg")
            }
            _ => files::write(&path, format!("{}\n", notation::write(game).trim_end()))?,
        }
        say(format!("Saved {}.", printable(&path.to_string_lossy())))
    }
}
