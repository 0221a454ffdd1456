//! Playing on in a lost position: the line after which the opponent is likeliest to go wrong.
//!
//! The opponent is taken to choose partly by the network's priors and partly at random. The solver says which
//! replies give the win away, the likeliest first. What a right reply still leaves to hope for is the
//! network's own doubt about the position.

use anyhow::Result;
use dotzero_core::game::{Candidates, Line, Offer, Position};
use dotzero_core::search::Evaluation;
use dotzero_solver::Solver;

use super::{Agent, Budget, PlayerKind};
use crate::host::Stop;

/// The share of the opponent's choices that goes by the priors.
const BY_PRIOR: f32 = 0.5;
/// How likely it is, beside a safe line, that a sacrifice is chosen at random.
const SACRIFICE: f32 = 0.1;
/// A narrow loss that the network is sure of leaves about this much doubt, from the margin's part in a value.
const NO_HOPE: f32 = 0.075;

/// In a position that is proven lost, the line that gives the most hope, if there is time to find one.
pub fn choose(
    agent: &mut Agent,
    position: &Position,
    budget: Budget,
    deadline: &Stop,
) -> Result<Option<Line>> {
    if !budget.has_opponent || agent.player.spec.kind != PlayerKind::Mcts {
        return Ok(None);
    }

    let must_be_perfect = position.free_count() <= agent.player.reach.always;
    let mut allows = |position: &Position, line| {
        !must_be_perfect || agent.solver.keeps_margin(position, line, deadline) == Ok(true)
    };
    let candidates = Candidates::of(position, true);
    let traps: Vec<Trap> =
        candidates.lines().flat_map(|line| Trap::after(position, line, &mut allows)).collect();

    let is_too_late = |left| agent.batcher.timer.batch_within(left, position) < traps.len();
    if traps.len() < 2 || deadline.time_left().is_some_and(is_too_late) {
        return Ok(None);
    }

    let positions: Vec<Position> = traps.iter().map(|trap| trap.position).collect();
    let evaluations = agent.batcher.evaluate(&positions)?;

    // One table then has all the replies.
    let can_judge =
        budget.sims.is_none() || must_be_perfect || agent.solver.can_afford(position, budget.evaluations());
    if can_judge {
        agent.solver.focus_on(position);
    }
    Ok(best(&traps, &evaluations, can_judge.then_some(&mut agent.solver), deadline))
}

/// A line, and the opponent's first real choice after it.
struct Trap {
    line: Line,
    position: Position,
}

impl Trap {
    /// The choices that `line` can put to the opponent. There are several if it is a capture, which keeps the
    /// turn, and none if the rest of the game is forced. `allows` says which of the mover's lines count.
    fn after(position: &Position, line: Line, allows: &mut dyn FnMut(&Position, Line) -> bool) -> Vec<Trap> {
        if !allows(position, line) {
            return Vec::new();
        }
        let mut after = position.after(line);
        after.take_forced(|_| ());

        if after.is_over() {
            Vec::new()
        } else if after.mover() != position.mover() {
            vec![Trap { line, position: after }]
        } else {
            let candidates = Candidates::of(&after, true);
            let later = candidates.lines().flat_map(|next| Trap::after(&after, next, allows));
            later.map(|trap| Trap { line, ..trap }).collect()
        }
    }

    /// The opponent's candidates, each with the chance that it is chosen.
    fn replies(&self, evaluation: &Evaluation) -> Vec<(Line, f32)> {
        let candidates = Candidates::of(&self.position, true);
        let is_quiet = self.position.offer() == Offer::Nothing;
        let appeal = |line| if is_quiet && !self.position.is_safe(line) { SACRIFICE } else { 1.0 };
        let all_appeal: f32 = candidates.lines().map(appeal).sum();

        let chance = |(line, prior)| (line, BY_PRIOR * prior + (1.0 - BY_PRIOR) * appeal(line) / all_appeal);
        candidates.lines().zip(evaluation.priors(&candidates)).map(chance).collect()
    }
}

/// The line of the best trap, if any gives hope. `evaluations` are of the traps' positions. Without a solver, no reply is
/// taken to be wrong.
fn best(
    traps: &[Trap],
    evaluations: &[Evaluation],
    solver: Option<&mut Solver>,
    stop: &Stop,
) -> Option<Line> {
    let mut replies = Vec::new();
    for (index, (trap, evaluation)) in traps.iter().zip(evaluations).enumerate() {
        replies.extend(trap.replies(evaluation).into_iter().map(|(reply, chance)| (index, reply, chance)));
    }
    replies.sort_by(|a, b| b.2.total_cmp(&a.2));

    let mut wrong = vec![0.0; traps.len()];
    if let Some(solver) = solver {
        for (index, reply, chance) in replies.into_iter().take_while(|_| !stop.is_due()) {
            let position = &traps[index].position;
            if solver.line_reaches(position, reply, 1 - position.lead(), stop) == Ok(false) {
                wrong[index] += chance;
            }
        }
    }

    let hope = |index: usize| {
        let doubt = (1.0 - evaluations[index].value(traps[index].position.lead())) / 2.0;
        wrong[index] + (1.0 - wrong[index]) * doubt
    };
    let best = (0..traps.len()).max_by(|&a, &b| hope(a).total_cmp(&hope(b)))?;
    (hope(best) > NO_HOPE).then_some(traps[best].line)
}
