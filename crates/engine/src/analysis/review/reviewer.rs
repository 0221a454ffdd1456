//! Finds the value of each position of a game: by the solver where it reaches, and otherwise by a search.

use anyhow::Result;
use dotzero_core::game::{Candidates, Game, Line, Margin, Outcome, Position, Side, Value};
use dotzero_core::rng::Rng;
use dotzero_core::search::Tree;
use dotzero_solver::{Goal, Solver};

use crate::host::{JobOptions, Stop, Stopwatch};
use crate::player::{Agent, Budget, GameMemory, Player};

/// The last lines of a game are solved whoever reviews it, unless its spec says `solve=0`.
const ALWAYS_SOLVED: usize = 32;
/// The share of the budget of all moves from the end that one position may get. Each costs more than the last.
const SHARE_OF_SAVINGS: f64 = 0.125;
/// How many times as much the search's best line may get, since its outcome alone can settle a move.
const EFFORT_FOR_THE_BEST_LINE: f64 = 4.0;

/// What is known of a position's value.
#[derive(Clone, Copy)]
pub enum PositionValue {
    /// The lead at the end of perfect play.
    Lead(Value<Margin>),
    /// Only that lead's sign.
    Sign(Value<Margin>),
    /// The search's value, from -1 to 1.
    Estimate(Value<f32>),
    Unknown,
}

impl PositionValue {
    fn of_margin(position: &Position, margin: Margin) -> PositionValue {
        PositionValue::Lead(Value::new(position.mover(), position.lead() + margin))
    }

    fn of_outcome(position: &Position, outcome: Outcome) -> PositionValue {
        PositionValue::Sign(Value::new(position.mover(), outcome.sign()))
    }

    fn of_estimate(position: &Position, value: f32) -> PositionValue {
        PositionValue::Estimate(Value::new(position.mover(), value))
    }

    pub fn lead(self, side: Side) -> Option<Margin> {
        match self {
            PositionValue::Lead(lead) => Some(lead.seen_by(side)),
            _ => None,
        }
    }

    pub fn outcome(self, side: Side) -> Option<Outcome> {
        match self {
            PositionValue::Lead(lead) | PositionValue::Sign(lead) => Some(Outcome::of(lead.seen_by(side))),
            PositionValue::Estimate(_) | PositionValue::Unknown => None,
        }
    }

    pub fn estimate(self, side: Side) -> Option<f32> {
        match self {
            PositionValue::Estimate(value) => Some(value.seen_by(side)),
            _ => self.outcome(side).map(|outcome| outcome.sign() as f32),
        }
    }
}

/// A position's value and its best line.
#[derive(Clone, Copy)]
pub struct Assessment {
    /// `None` if the game is over.
    pub best: Option<Line>,
    pub value: PositionValue,
}

impl Assessment {
    fn new(best: Line, value: PositionValue) -> Assessment {
        Assessment { best: Some(best), value }
    }
}

/// A line, and its proven outcome for the player who draws it.
type ProvenLine = (Line, Outcome);

/// What the solver may spend on a position.
struct SolverBudget {
    /// As long as this many evaluations would take.
    evaluations: f64,
    deadline: Stop,
}

/// Assesses a game's positions from the last to the first. The late ones cost next to nothing, and the solver
/// spends what they save on the earlier ones.
pub struct Reviewer<'a> {
    player: &'a Player,
    agent: Agent<'a>,
    solver: Solver,
    rng: Rng,
    stop: &'a Stop,
    began: Stopwatch,
    assessed: u32,
}

impl<'a> Reviewer<'a> {
    pub fn new(player: &'a Player, job: JobOptions<'a>) -> Result<Reviewer<'a>> {
        let mut rng = Rng::seeded(job.seed);
        let agent = Agent::new(player, job.threads, job.stop.clock, &mut rng)?;
        let solver = player.solver(job.threads);

        Ok(Reviewer {
            player,
            agent,
            solver,
            rng,
            stop: job.stop,
            began: job.stop.clock.stopwatch(),
            assessed: 0,
        })
    }

    /// Assesses the game's last position. `played` is the line that was drawn there, if its outcome is proven.
    pub fn assess(&mut self, game: &Game, played: Option<ProvenLine>) -> Result<Assessment> {
        let position = game.position();
        self.assessed += 1;

        if position.is_over() {
            return Ok(Assessment { best: None, value: PositionValue::of_margin(position, 0) });
        }
        if let Some((line, margin)) = self.solve(position) {
            return Ok(Assessment::new(line, PositionValue::of_margin(position, margin)));
        }
        if let Some((line, Outcome::Win)) = played {
            return Ok(Assessment::new(line, PositionValue::of_outcome(position, Outcome::Win)));
        }
        self.search(game, played)
    }

    /// `found`, unless a proof that is kept says more.
    pub fn best_known(&self, position: &Position, found: PositionValue) -> PositionValue {
        let margin = self.solver.recall(position);

        match (found, margin.exact(), (margin + position.lead()).outcome()) {
            _ if self.player.spec.tables != Some(true) || self.player.reach.is_off() => found,
            (_, Some(margin), _) => PositionValue::of_margin(position, margin),
            (PositionValue::Estimate(_), _, Some(outcome)) => PositionValue::of_outcome(position, outcome),
            _ => found,
        }
    }

    fn solver_budget(&self) -> SolverBudget {
        let budget = Budget::of(&self.player.spec);
        let moves = (f64::from(self.assessed) * SHARE_OF_SAVINGS).max(1.0);
        let time_saved = budget.time.map(|time| (time * self.assessed).saturating_sub(self.began.elapsed()));

        SolverBudget { evaluations: moves * budget.evaluations(), deadline: self.stop.within(time_saved) }
    }

    /// The best line and the margin, if they are within reach.
    fn solve(&mut self, position: &Position) -> Option<(Line, Margin)> {
        let Player { spec, reach, .. } = self.player;
        let budget = self.solver_budget();
        let always_solved = if spec.solve == Some(0) { 0 } else { ALWAYS_SOLVED.max(reach.always) };

        let limit = if position.free_count() <= always_solved {
            self.stop
        } else if self.player.solves_root(position, budget.evaluations) || self.recalls_best_line(position) {
            &budget.deadline
        } else {
            return None;
        };
        self.solver.best_line(position, &mut self.rng, limit).ok()
    }

    fn recalls_best_line(&self, position: &Position) -> bool {
        let Some(margin) = self.solver.recall(position).exact().filter(|_| !self.player.reach.is_off())
        else {
            return false;
        };
        Candidates::of(position, true)
            .lines()
            .any(|line| self.solver.recall_line(position, line).low >= margin)
    }

    fn search(&mut self, game: &Game, played: Option<ProvenLine>) -> Result<Assessment> {
        let position = game.position();
        let budget = Budget { analyse: true, ..Budget::of(&self.player.spec) };
        if let Some(tree) = self.player.kept_root_for(position, budget) {
            return self.conclude(&tree, tree.branches()[0].line, played);
        }

        let mut memory = GameMemory::default();
        let chosen = self.agent.decide(&mut memory, game, budget, &mut self.rng, self.stop, |_| ())?.line;
        self.stop.check()?;

        let Some(tree) = memory.tree(position) else {
            return Ok(Assessment::new(chosen, PositionValue::Unknown));
        };
        // A search that has no limit but its time has had all of that.
        self.player.keep_search(tree, budget.time.filter(|_| budget.sims.is_none()).unwrap_or_default());
        self.conclude(tree, chosen, played)
    }

    fn conclude(&mut self, tree: &Tree, chosen: Line, played: Option<ProvenLine>) -> Result<Assessment> {
        let position = tree.position();
        match tree.ending().outcome() {
            Some(outcome) => Ok(Assessment::new(chosen, PositionValue::of_outcome(position, outcome))),
            None => self.check_with_solver(tree, chosen, played),
        }
    }

    /// Has the solver try the search's lines, best first. The search's own estimate stands if none is proven.
    fn check_with_solver(
        &mut self,
        tree: &Tree,
        chosen: Line,
        played: Option<ProvenLine>,
    ) -> Result<Assessment> {
        let position = tree.position();
        let branches = tree.branches();
        let lines: Vec<Line> = branches.iter().map(|branch| branch.line).collect();

        // Unless the outcome of the line played is known, a proof here could not settle the move.
        let proven = if played.is_some() { self.prove_outcomes(position, &lines) } else { Vec::new() };
        self.stop.check()?;

        // The last of equals counts, so the line played is not blamed for a better one that is no better.
        let best = proven.iter().rev().chain(&played).max_by_key(|&&(_, outcome)| outcome);

        Ok(match best {
            Some(&(line, outcome)) if outcome == Outcome::Win || proven.len() == lines.len() => {
                Assessment::new(line, PositionValue::of_outcome(position, outcome))
            }
            Some(&(line, outcome)) if !proven.is_empty() => {
                Assessment::new(line, PositionValue::of_estimate(position, outcome.sign() as f32))
            }
            _ => {
                let value = branches[0].value.unwrap_or(tree.value());
                Assessment::new(chosen, PositionValue::of_estimate(position, value))
            }
        })
    }

    /// The outcomes of `lines` in turn, until one wins or is out of reach.
    fn prove_outcomes(&mut self, position: &Position, lines: &[Line]) -> Vec<ProvenLine> {
        let SolverBudget { evaluations, deadline } = self.solver_budget();
        let winning_margin = 1 - position.lead();
        let mut proven = Vec::new();

        for &line in lines {
            let effort = if proven.is_empty() { EFFORT_FOR_THE_BEST_LINE } else { 1.0 };
            let is_recalled = (self.solver.recall_line(position, line) + position.lead()).outcome().is_some();
            let reach = &self.player.reach;

            let mut is_within_reach = || {
                reach.invites_proof(&position.after(line), effort * evaluations)
                    && (self.player.spec.time.is_some() || self.solver.has_room_for(position, &deadline))
            };
            if reach.is_off() || !(is_recalled || is_within_reach()) {
                break;
            }

            let margin = self.solver.line_bounds(position, line, Goal::Outcome, winning_margin, &deadline);
            let Some(outcome) = (margin + position.lead()).outcome() else { break };

            proven.push((line, outcome));
            if outcome == Outcome::Win {
                break;
            }
        }
        proven
    }
}
