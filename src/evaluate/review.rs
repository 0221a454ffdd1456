//! A game move by move: what was best, what the line played cost, and where the game was lost.

use anyhow::Result;

use super::puzzles::Puzzle;
use crate::base::threads::Job;
use crate::dataset::Row;
use crate::game::{Candidates, Game, Line, Margin, Outcome, Position, Side, Value};
use crate::player::{Budget, Desk, Mind, Player};
use crate::solver::Solver;
use crate::stats::Rng;

/// The last lines of a game are solved whoever reviews it, unless its spec says `solve=0`.
const ALWAYS_SOLVED: usize = 32;
/// Without a proof, a line looks losing if it takes the value from above minus this to below, by twice this.
const CLEARLY: f32 = 0.3;

/// What a line did, from the view of the player who drew it.
#[derive(Clone, Copy)]
pub enum Effect {
    /// The lead at the end of perfect play, with the best line and with this one.
    Proven([Margin; 2]),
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

    /// Each box changes the lead by two.
    pub fn boxes_lost(&self) -> Option<u32> {
        let Effect::Proven([best, played]) = self.effect else { return None };
        Some(best.abs_diff(played) / 2)
    }

    pub fn values(&self) -> Option<[f32; 2]> {
        match self.effect {
            Effect::Proven(leads) => Some(leads.map(|lead| lead.signum() as f32)),
            Effect::Estimated(values) => Some(values),
            Effect::Unknown => None,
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
pub fn review(game: &Game, player: &Player, job: Job, tick: impl Fn()) -> Result<Vec<Verdict>> {
    let mut rng = Rng::seeded(job.seed);
    let (desk, solver) =
        (Desk::new(player, job.threads, &mut rng)?, Solver::new(player.table(), job.threads));
    let mut reviewer = Reviewer { player, desk, solver, rng, job };
    // From the end: the solver's table then already holds much of what it needs.
    let (_, mut after) = reviewer.judge(game)?;
    let mut verdicts = Vec::new();
    for (at, &line) in game.moves().iter().enumerate().rev() {
        let game = game.first(at)?;
        let (position, mover) = (game.position(), game.position().mover());
        let (best, before) = reviewer.judge(&game)?;
        let is_best = best.is_none_or(|best| Candidates::of(position, true).equals(best).contains(&line));
        let effect = match (before, after) {
            (Worth::Exact(before), Worth::Exact(after)) => {
                Effect::Proven([before, after].map(|lead| lead.seen_by(mover)))
            }
            _ => match before.value(mover).zip(after.value(mover)) {
                // The next search looks further along the line played, so a gain is only news.
                Some((before, after)) => {
                    Effect::Estimated([if is_best { after } else { before.max(after) }, after])
                }
                None => Effect::Unknown,
            },
        };
        let is_as_good = is_best || matches!(effect, Effect::Proven([best, played]) if best == played);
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

/// The position before a proven mistake, with the lines that were right as its answers.
pub fn puzzle(game: &Game, verdict: &Verdict, player: &Player, job: Job) -> Result<Row> {
    let mut row = Row::new(game.first(verdict.number - 1)?);
    row.set_margins(Solver::new(player.table(), job.threads).margins(row.position(), job.stop)?);
    let changed_outcome =
        matches!(verdict.effect, Effect::Proven([a, b]) if Outcome::of(a) != Outcome::of(b));
    let by_outcome = Puzzle::from_row(row.clone()).filter(|_| changed_outcome);
    row.answers = Some(by_outcome.map_or_else(|| row.best_lines(), |puzzle| puzzle.answers));
    Ok(Row { name: Some(format!("move-{}", verdict.number)), ..row })
}

#[derive(Clone, Copy)]
enum Worth {
    /// The lead at the end of perfect play.
    Exact(Value<Margin>),
    Searched(Value<f32>),
    Unknown,
}

impl Worth {
    fn value(self, side: Side) -> Option<f32> {
        match self {
            Worth::Exact(lead) => Some(lead.seen_by(side).signum() as f32),
            Worth::Searched(value) => Some(value.seen_by(side)),
            Worth::Unknown => None,
        }
    }
}

struct Reviewer<'a> {
    player: &'a Player,
    desk: Desk<'a>,
    solver: Solver,
    rng: Rng,
    job: Job<'a>,
}

impl Reviewer<'_> {
    fn is_solvable(&self, position: &Position) -> bool {
        let Player { spec, reach, .. } = self.player;
        (spec.solve != Some(0) && position.free_count() <= ALWAYS_SOLVED)
            || reach.covers_root(position, Budget::of(spec).evaluations())
    }

    /// The best line, unless the game is over, and what the position is worth.
    fn judge(&mut self, game: &Game) -> Result<(Option<Line>, Worth)> {
        let (position, stop) = (game.position(), self.job.stop);
        let exact = |margin| Worth::Exact(Value::new(position.mover(), position.lead() + margin));
        if position.is_over() {
            return Ok((None, exact(0)));
        } else if self.is_solvable(position) {
            let (line, margin) = self.solver.best_line(position, &mut self.rng, stop)?;
            return Ok((Some(line), exact(margin)));
        }
        let (mut mind, budget) = (Mind::default(), Budget { analyse: true, ..Budget::of(&self.player.spec) });
        let line = self.desk.decide(&mut mind, game, budget, &mut self.rng, stop, |_| ())?.line;
        stop.check()?;
        let searched = mind.tree(position).map(|tree| {
            let value = tree.branches().first().and_then(|best| best.value).unwrap_or(tree.value());
            Worth::Searched(Value::new(position.mover(), value))
        });
        Ok((Some(line), searched.unwrap_or(Worth::Unknown)))
    }
}
