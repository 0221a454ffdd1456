//! A game move by move: what was best, what the line played cost, and where the game was lost.

use std::time::Instant;

use anyhow::Result;
use dotzero_core::game::{Candidates, Game, Line, Margin, Outcome, Position, Side, Value};
use dotzero_core::rng::Rng;
use dotzero_core::solver::{Goal, Solver};

use crate::base::stop::Stop;
use crate::base::threads::JobOptions;
use crate::dataset::Row;
use crate::evaluate::puzzles::Puzzle;
use crate::player::{Agent, Budget, GameMemory, Player};

/// The last lines of a game are solved whoever reviews it, unless its spec says `solve=0`.
const ALWAYS_SOLVED: usize = 32;
/// The share of the budget of all moves from the end that one position may get. Each costs more than the last.
const SHARE_OF_SAVINGS: f64 = 0.125;
/// How many times as much the search's best line may get, whose outcome alone can settle a verdict.
const FOR_THE_BEST_LINE: f64 = 4.0;
/// Without a proof, a line looks losing if it takes the value from above minus this to below, by twice this.
const CLEARLY: f32 = 0.3;

/// What a line did, from the view of the player who drew it.
#[derive(Clone, Copy)]
pub enum Effect {
    /// The lead at the end of perfect play, with the best line and with this one.
    Proven([Margin; 2]),
    /// Win, draw or loss with perfect play, where the margins are out of reach.
    Decided([Outcome; 2]),
    /// The search's value, from -1 to 1, with the best line and with this one.
    Estimated([f32; 2]),
    /// The reviewer does not search, and only has a line of its own.
    Unknown,
}

pub struct Verdict {
    /// From 1.
    pub number: usize,
    pub mover: Side,
    pub line: Line,
    pub best: Line,
    pub effect: Effect,
}

impl Verdict {
    pub fn is_proven(&self) -> bool {
        matches!(self.effect, Effect::Proven(_))
    }

    /// With the best line and with this one, if both are proven.
    pub fn outcomes(&self) -> Option<[Outcome; 2]> {
        match self.effect {
            Effect::Proven(leads) => Some(leads.map(Outcome::of)),
            Effect::Decided(outcomes) => Some(outcomes),
            Effect::Estimated(_) | Effect::Unknown => None,
        }
    }

    /// Whether the line is proven to be worse than the best.
    pub fn is_proven_mistake(&self) -> bool {
        self.boxes_lost() > Some(0) || self.outcomes().is_some_and(|[best, played]| played < best)
    }

    /// Each box changes the lead by two.
    pub fn boxes_lost(&self) -> Option<u32> {
        let Effect::Proven([best, played]) = self.effect else { return None };
        Some(best.abs_diff(played) / 2)
    }

    pub fn values(&self) -> Option<[f32; 2]> {
        match self.effect {
            Effect::Estimated(values) => Some(values),
            _ => self.outcomes().map(|outcomes| outcomes.map(|outcome| outcome.sign() as f32)),
        }
    }

    /// Whether the line loses a game that was not lost before it.
    pub fn is_losing(&self) -> bool {
        self.values().is_some_and(|[best, played]| {
            best > -CLEARLY && played < -CLEARLY && best - played > 2.0 * CLEARLY
        })
    }
}

/// A verdict on each move. `tick` is called for each.
pub fn review(game: &Game, player: &Player, job: JobOptions, tick: impl Fn()) -> Result<Vec<Verdict>> {
    let mut rng = Rng::seeded(job.seed);
    let (agent, solver) =
        (Agent::new(player, job.threads, &mut rng)?, Solver::new(player.table(), job.threads));
    let mut reviewer = Reviewer { player, agent, solver, rng, job, began: Instant::now(), judged: 0 };
    // From the end: the solver's table then already holds much of what it needs.
    let (_, mut after) = reviewer.judge(game, None)?;
    let mut verdicts = Vec::new();
    for (at, &line) in game.moves().iter().enumerate().rev() {
        let game = game.first(at)?;
        let (position, mover) = (game.position(), game.position().mover());
        let (best, before) = reviewer.judge(&game, after.outcome(mover).map(|outcome| (line, outcome)))?;
        let is_best = best.is_none_or(|best| Candidates::of(position, true).equals(best).contains(&line));
        let effect = if let (Worth::Exact(before), Worth::Exact(after)) = (before, after) {
            Effect::Proven([before, after].map(|lead| lead.seen_by(mover)))
        } else if let Some((before, after)) = before.outcome(mover).zip(after.outcome(mover)) {
            Effect::Decided([before, after])
        } else if let Some((before, after)) = before.value(mover).zip(after.value(mover)) {
            // The next search looks further along the line played, so a gain is only news.
            Effect::Estimated([if is_best { after } else { before.max(after) }, after])
        } else {
            Effect::Unknown
        };
        let is_as_good = match effect {
            Effect::Proven([best, played]) => best == played,
            Effect::Decided([best, played]) => best == played,
            _ => is_best,
        };
        verdicts.push(Verdict {
            number: at + 1,
            mover,
            line,
            best: best.filter(|_| !is_as_good).unwrap_or(line),
            effect,
        });
        after = before;
        tick();
    }
    verdicts.reverse();
    Ok(verdicts)
}

/// The losing line after which the game never turned again, if it ended or stands lost.
pub fn decisive(verdicts: &[Verdict]) -> Option<&Verdict> {
    let last = verdicts.last()?;
    let [_, end] = last.values()?;
    let loser = if end < 0.0 { last.mover } else { last.mover.other() };
    let last_turn = verdicts.iter().rfind(|verdict| verdict.is_losing());
    last_turn.filter(|verdict| verdict.mover == loser && end.abs() > CLEARLY)
}

/// The position before a proven mistake, with the lines that were right as its answers. `None` if not all
/// of its lines are within the solver's reach.
pub fn puzzle(game: &Game, verdict: &Verdict, player: &Player, job: JobOptions) -> Result<Option<Row>> {
    let mut row = Row::new(game.first(verdict.number - 1)?);
    let position = *row.position();
    let mut solver = Solver::new(player.table(), job.threads);

    if let Effect::Decided([best, _]) = verdict.effect {
        let deadline = job.stop.within(player.spec.time.map(|time| time * position.free_count() as u32));
        let mut answers = Vec::new();
        for line in position.free_lines() {
            match solver.line_reaches(&position, line, best.sign() - position.lead(), &deadline) {
                Ok(true) => answers.push(line),
                Ok(false) => {}
                Err(_) => return Ok(job.stop.check().map(|()| None)?),
            }
        }
        row.answers = Some(answers);
    } else {
        row.set_margins(solver.margins(&position, job.stop)?);
        let changed_outcome = verdict.outcomes().is_some_and(|[best, played]| best != played);
        let by_outcome = Puzzle::from_row(row.clone()).filter(|_| changed_outcome);
        row.answers = Some(by_outcome.map_or_else(|| row.best_lines(), |puzzle| puzzle.answers));
    }
    Ok(Some(Row { name: Some(format!("move-{}", verdict.number)), ..row }))
}

#[derive(Clone, Copy)]
enum Worth {
    /// The lead at the end of perfect play.
    Exact(Value<Margin>),
    /// Only that lead's sign.
    Decided(Value<Margin>),
    Searched(Value<f32>),
    Unknown,
}

impl Worth {
    fn outcome(self, side: Side) -> Option<Outcome> {
        match self {
            Worth::Exact(lead) | Worth::Decided(lead) => Some(Outcome::of(lead.seen_by(side))),
            Worth::Searched(_) | Worth::Unknown => None,
        }
    }

    fn value(self, side: Side) -> Option<f32> {
        match self {
            Worth::Searched(value) => Some(value.seen_by(side)),
            _ => self.outcome(side).map(|outcome| outcome.sign() as f32),
        }
    }
}

/// Judges a game's positions from the last to the first. The late ones cost next to nothing, and the solver
/// spends what they save on the earlier ones.
struct Reviewer<'a> {
    player: &'a Player,
    agent: Agent<'a>,
    solver: Solver,
    rng: Rng,
    job: JobOptions<'a>,
    began: Instant,
    judged: u32,
}

impl Reviewer<'_> {
    /// What the solver may spend on the next position: as many evaluations' worth, and under a clock until when.
    fn savings(&self) -> (f64, Stop) {
        let budget = Budget::of(&self.player.spec);
        let moves = (f64::from(self.judged) * SHARE_OF_SAVINGS).max(1.0);
        let time = budget.time.map(|time| (time * self.judged).saturating_sub(self.began.elapsed()));
        (moves * budget.evaluations(), self.job.stop.within(time))
    }

    /// The best line, unless the game is over, and what the position is worth. `played` is the line that was
    /// drawn, if its outcome is proven.
    fn judge(&mut self, game: &Game, played: Option<(Line, Outcome)>) -> Result<(Option<Line>, Worth)> {
        let Player { spec, reach, .. } = self.player;
        let (position, mover) = (game.position(), game.position().mover());
        let exact = |margin| Worth::Exact(Value::new(mover, position.lead() + margin));
        let decided = |outcome: Outcome| Worth::Decided(Value::new(mover, outcome.sign()));
        self.judged += 1;
        if position.is_over() {
            return Ok((None, exact(0)));
        }

        let (evaluations, deadline) = self.savings();
        let is_late =
            position.free_count() <= if spec.solve == Some(0) { 0 } else { ALWAYS_SOLVED.max(reach.always) };
        let limit = if is_late { self.job.stop } else { &deadline };
        if (is_late || reach.covers_root(position, evaluations))
            && let Ok((line, margin)) = self.solver.best_line(position, &mut self.rng, limit)
        {
            return Ok((Some(line), exact(margin)));
        }
        if let Some((line, Outcome::Win)) = played {
            return Ok((Some(line), decided(Outcome::Win)));
        }

        let (mut memory, budget) = (GameMemory::default(), Budget { analyse: true, ..Budget::of(spec) });
        let line = self.agent.decide(&mut memory, game, budget, &mut self.rng, self.job.stop, |_| ())?.line;
        self.job.stop.check()?;
        let Some(tree) = memory.tree(position) else { return Ok((Some(line), Worth::Unknown)) };
        if let Some(outcome) = tree.ending().outcome() {
            return Ok((Some(line), decided(outcome)));
        }

        let branches = tree.branches();
        let lines: Vec<Line> = branches.iter().map(|branch| branch.line).collect();
        let proven = self.outcomes(position, &lines, played);
        self.job.stop.check()?;
        // The last of equals counts, so the line played is not blamed for a better one that is no better.
        let best = proven.iter().rev().chain(&played).max_by_key(|&&(_, outcome)| outcome);
        Ok(match best {
            Some(&(line, outcome)) if outcome == Outcome::Win || proven.len() == lines.len() => {
                (Some(line), decided(outcome))
            }
            Some(&(line, outcome)) if !proven.is_empty() => {
                (Some(line), Worth::Searched(Value::new(mover, outcome.sign() as f32)))
            }
            _ => (Some(line), Worth::Searched(Value::new(mover, branches[0].value.unwrap_or(tree.value())))),
        })
    }

    /// The outcomes of `lines` in turn, until one wins or is out of reach.
    fn outcomes(
        &mut self,
        position: &Position,
        lines: &[Line],
        played: Option<(Line, Outcome)>,
    ) -> Vec<(Line, Outcome)> {
        let (evaluations, deadline) = self.savings();
        let mut proven = Vec::new();
        // Before the first move whose outcome is unknown, a proof could not settle a verdict.
        for &line in lines.iter().take_while(|_| played.is_some()) {
            let effort = if proven.is_empty() { FOR_THE_BEST_LINE } else { 1.0 };
            if !self.player.reach.invites_proof(&position.after(line), effort * evaluations) {
                break;
            }
            let margin =
                self.solver.line_bounds(position, line, Goal::Outcome, 1 - position.lead(), &deadline);
            let Some(outcome) = (margin + position.lead()).outcome() else { break };
            proven.push((line, outcome));
            if outcome == Outcome::Win {
                break;
            }
        }
        proven
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::player::tests::player;
    use dotzero_core::testing::board;

    #[test]
    fn a_mistake_beyond_the_solvers_reach_gives_no_puzzle_and_no_error() {
        let board = board("8x8");
        let line = board.line(0).unwrap();
        let game = Game::from_moves(board, [line]).unwrap();
        let effect = Effect::Decided([Outcome::Win, Outcome::Loss]);
        let verdict = Verdict { number: 1, mover: Side::A, line, best: line, effect };

        let job = JobOptions { seed: 0, threads: 1, stop: &Stop::default() };
        assert_eq!(puzzle(&game, &verdict, &player("solver"), job).unwrap(), None);
    }
}
