//! A game between a person and a player, with hints and undoing.

use anyhow::{Context, Result};
use dotzero_core::game::{Game, Line, Outcome, Side};
use dotzero_core::rng::Rng;

use crate::host::{JobOptions, Progress, Stop};
use crate::player::{Agent, Budget, GameMemory, Player};

pub struct HumanGame<'a> {
    game: Game,
    human: Side,
    /// The game's length before each of the person's lines.
    undo_points: Vec<usize>,
    opponent: Agent<'a>,
    opponent_budget: Budget,
    opponent_memory: GameMemory,
    adviser: Agent<'a>,
    adviser_budget: Budget,
    rng: Rng,
    stop: &'a Stop,
}

impl<'a> HumanGame<'a> {
    /// Carries on from `game`, with the person on the side `human`. `adviser` gives the hints.
    pub fn new(
        game: Game,
        human: Side,
        opponent: &'a Player,
        adviser: &'a Player,
        job: JobOptions<'a>,
    ) -> Result<HumanGame<'a>> {
        let mut rng = Rng::seeded(job.seed);

        Ok(HumanGame {
            game,
            human,
            undo_points: Vec::new(),
            opponent: Agent::new(opponent, job.threads, job.stop.clock, &mut rng)?,
            opponent_budget: Budget { has_opponent: true, ..Budget::of(&opponent.spec) },
            opponent_memory: GameMemory::default(),
            adviser: Agent::new(adviser, job.threads, job.stop.clock, &mut rng)?,
            adviser_budget: Budget::of(&adviser.spec),
            rng,
            stop: job.stop,
        })
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The person's boxes, and the opponent's.
    pub fn boxes(&self) -> [usize; 2] {
        [self.human, self.human.other()].map(|side| self.game.position().boxes_of(side))
    }

    /// The person's, once the game is over.
    pub fn outcome(&self) -> Option<Outcome> {
        let position = self.game.position();
        position.is_over().then(|| Outcome::of(position.lead_of(self.human)))
    }

    /// Draws a line for the person.
    pub fn play(&mut self, line: Line) -> Result<()> {
        let length = self.game.moves().len();
        self.game.play(line)?;
        self.undo_points.push(length);
        Ok(())
    }

    /// Takes back the person's last line, and all that followed it.
    pub fn undo(&mut self) -> Result<()> {
        let length = self.undo_points.pop().context("there is no line of yours to undo")?;
        self.game = self.game.first(length)?;
        Ok(())
    }

    /// Plays the opponent's whole turn, and returns its lines. There are none if it is not to move.
    pub fn play_opponents_turn(&mut self, progress: &dyn Progress) -> Result<Vec<Line>> {
        progress.begin("thinking", 0, "");
        let mut lines = Vec::new();

        while !self.game.position().is_over() && self.game.position().mover() != self.human {
            let memory = &mut self.opponent_memory;
            let decision = self.opponent.decide(
                memory,
                &self.game,
                self.opponent_budget,
                &mut self.rng,
                self.stop,
                |_| (),
            )?;

            self.game.play(decision.line)?;
            lines.push(decision.line);
        }
        Ok(lines)
    }

    /// The line that the adviser would draw.
    pub fn hint(&mut self, progress: &dyn Progress) -> Result<Line> {
        progress.begin("thinking", 0, "");

        let memory = &mut GameMemory::default();
        let decision =
            self.adviser.decide(memory, &self.game, self.adviser_budget, &mut self.rng, self.stop, |_| ())?;
        Ok(decision.line)
    }
}
