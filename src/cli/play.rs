use std::io::{self, BufRead, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use dotzero_core::game::{Board, Game, Line, Outcome, Side};
use dotzero_core::notation::dbl::{self, Dialect};
use dotzero_core::notation::diagram;
use dotzero_core::notation::moves::{self, describe, parse_line};
use dotzero_core::notation::picture::Picture;
use dotzero_core::notation::svg::Svg;
use dotzero_core::rng::Rng;
use dotzero_core::words::{joined, nearest, printable, quoted};

use super::options::{POSITION, PlayerOptions, PositionOptions, parsed};
use super::out_file::{self, extension, names_a_format};
use super::output::{put, remark, say};
use super::progress::ProgressDisplay;
use crate::base::files::{self, expand_home};
use crate::base::stop::Stop;
use crate::base::text;
use crate::dataset::{Row, RowWriter};
use crate::player::{Agent, Budget, GameMemory, PlayerSpec};

const HELP: &str =
    "Type a line by its number or its dots (a1-b1), or: hint, undo, numbers, save FILE, help, quit.";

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
    #[arg(long, value_parser = |typed: &str| side(typed).ok_or("write a or b"))]
    side: Option<Side>,
    /// The board, if no position is given
    #[arg(long, default_value = "5x5", conflicts_with = "position", value_parser = parsed::<Board>)]
    board: Board,
    #[command(flatten)]
    playing: PlayerOptions,
}

fn side(typed: &str) -> Option<Side> {
    match typed.trim().to_lowercase().as_str() {
        "a" | "first" => Some(Side::A),
        "b" | "second" => Some(Side::B),
        _ => None,
    }
}

impl Args {
    pub fn run(self) -> Result<()> {
        let game = self
            .position
            .as_deref()
            .map_or(Ok(Game::new(self.board)), |p| self.choice.read(p).map(|row| row.game))?;
        let stop = Stop::default();
        if self.position.is_none() && self.choice.is_given() {
            remark("--row, --move and --dbl have no effect without a position.");
        }
        let specs = [self.player.clone(), self.hints.clone()];
        let (players, job) = self.playing.load(&specs, &stop)?;
        self.playing.remark_on_board(&players[..1], game.board());
        let mut inputs = self.playing.inputs(&specs);
        inputs.extend(self.position.iter().map(PathBuf::from));
        let mut rng = Rng::seeded(job.seed);
        let agent = Agent::new(&players[0], job.threads, &mut rng)?;
        let hints = Agent::new(&players[1], job.threads, &mut rng)?;
        let Some(person) = self.pick_side(game.position().mover())? else { return Ok(()) };
        say(format!("You are {person}, and {} is {}.\n{HELP}", self.player.label, person.other()))?;
        let (memory, turns) = (GameMemory::default(), Vec::new());
        Sitting { args: &self, inputs, agent, hints, memory, rng, game, person, turns, shows_numbers: true }
            .play()
    }

    fn pick_side(&self, mover: Side) -> Result<Option<Side>> {
        if self.side.is_some() || !io::stdin().is_terminal() {
            return Ok(self.side.or(Some(mover)));
        }
        while let Some(entry) = ask(&format!("{mover} is to move. Do you play A or B? [{mover}] "))? {
            match side(&entry) {
                None if entry.eq_ignore_ascii_case("quit") => break,
                None if !entry.is_empty() => say("Type A or B.")?,
                chosen => return Ok(chosen.or(Some(mover))),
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
    if length == 0 || !io::stdin().is_terminal() {
        say("")?;
    }
    Ok((length > 0).then(|| text::to_string(entry).trim().to_owned()))
}

struct Sitting<'p> {
    args: &'p Args,
    /// The files that `save` must not replace.
    inputs: Vec<PathBuf>,
    agent: Agent<'p>,
    hints: Agent<'p>,
    memory: GameMemory,
    rng: Rng,
    game: Game,
    person: Side,
    /// The game's length before each of the person's lines.
    turns: Vec<usize>,
    shows_numbers: bool,
}

/// What an entry leads to.
enum Then {
    Redraw,
    AskAgain,
    Quit,
}

impl Sitting<'_> {
    fn play(mut self) -> Result<()> {
        loop {
            self.reply()?;
            self.draw()?;
            let prompt =
                if self.game.position().is_over() { "save FILE, undo or quit> " } else { "Your line> " };
            loop {
                let Some(entry) = ask(prompt)? else { return Ok(()) };
                match self.obey(&entry) {
                    Ok(Then::Redraw) => break,
                    Ok(Then::AskAgain) => {}
                    Ok(Then::Quit) => return Ok(()),
                    Err(error) => say(printable(&format!("Not done: {error:#}")))?,
                }
            }
        }
    }

    fn hint(&mut self) -> Result<Line> {
        let _progress = ProgressDisplay::new("thinking", 0, "");
        let budget = Budget::of(&self.args.hints);
        let hint = self.hints.decide(
            &mut GameMemory::default(),
            &self.game,
            budget,
            &mut self.rng,
            &Stop::default(),
            |_| (),
        )?;
        Ok(hint.line)
    }

    /// Plays the opponent's turn, if it is that.
    fn reply(&mut self) -> Result<()> {
        let mut lines = Vec::new();
        let progress = ProgressDisplay::new("thinking", 0, "");
        while !self.game.position().is_over() && self.game.position().mover() != self.person {
            let budget = Budget { has_opponent: true, ..Budget::of(&self.args.player) };
            let line = self
                .agent
                .decide(&mut self.memory, &self.game, budget, &mut self.rng, &Stop::default(), |_| ())?
                .line;
            self.game.play(line)?;
            lines.push(describe(self.game.board(), line));
        }
        progress.finish();
        if lines.is_empty() {
            Ok(())
        } else {
            say(format!("{} draws {}.", self.args.player.label, joined(lines, ", ")))
        }
    }

    fn draw(&self) -> Result<()> {
        let (position, numbers) = (self.game.position(), |line: Line| line.to_string());
        let labels = self.shows_numbers.then_some(&numbers as &dyn Fn(Line) -> String);
        let marked = self.game.moves().last().map_or(&[][..], std::slice::from_ref);
        put(format!(
            "\n{}",
            Picture { labels, coordinates: true, marked, paint: Some(super::output::colour) }
                .draw(&self.game)
        ))?;
        if !position.is_over() {
            return Ok(());
        }
        let verdict =
            ["You lose", "It is a draw", "You win"][Outcome::of(position.lead_of(self.person)) as usize];
        say(format!(
            "{verdict}, {} to {}.",
            position.boxes_of(self.person),
            position.boxes_of(self.person.other())
        ))
    }

    fn obey(&mut self, entry: &str) -> Result<Then> {
        let (word, rest) = entry.split_once(char::is_whitespace).unwrap_or((entry, ""));
        match word.to_lowercase().as_str() {
            "quit" | "exit" => return Ok(Then::Quit),
            "" | "help" | "?" => say(HELP)?,
            "save" => self.save(rest.trim())?,
            "hint" => {
                let line = self.hint()?;
                say(format!("Hint: {}", describe(self.game.board(), line)))?;
            }
            "undo" => {
                let Some(length) = self.turns.pop() else { bail!("there is no line of yours to undo") };
                self.game = self.game.first(length)?;
                return Ok(Then::Redraw);
            }
            "numbers" => {
                self.shows_numbers ^= true;
                return Ok(Then::Redraw);
            }
            word => {
                if let Some(meant) = nearest(word, &["quit", "help", "save", "hint", "undo", "numbers"]) {
                    bail!("{} is no line or command; did you mean `{meant}`?", quoted(word));
                }
                let length = self.game.moves().len();
                self.game.play(parse_line(self.game.board(), entry)?)?;
                self.turns.push(length);
                return Ok(Then::Redraw);
            }
        }
        Ok(Then::AskAgain)
    }

    /// The file's extension decides the format.
    fn save(&self, name: &str) -> Result<()> {
        ensure!(!name.is_empty(), "save needs a file, as in `save game.dbl`");
        let path = expand_home(Path::new(name.trim_matches(['"', '\''])));
        out_file::ensure_not_an_input(&path, &self.inputs)?;
        match extension(&path).as_str() {
            "dbl" => files::write(&path, dbl::write(&self.game, Dialect::of_name(&path))?),
            "svg" => files::write(&path, Svg { title: name, ..Svg::default() }.draw(&self.game)),
            "json" | "jsonl" | "zst" => RowWriter::save(&path, &[Row::new(self.game.clone())]),
            other if names_a_format(&path) => {
                bail!("there is no .{other} format; save as .txt, .dbl, .jsonl or .svg")
            }
            _ if self.game.is_whole() => files::write(&path, moves::write(&self.game) + "\n"),
            _ => files::write(&path, diagram::write(&self.game)),
        }?;
        say(format!("Saved {}.", printable(&path.to_string_lossy())))
    }
}
