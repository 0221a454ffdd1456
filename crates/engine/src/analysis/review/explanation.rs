//! What a mistake changed, and how it is refuted.

use anyhow::Result;
use dotzero_core::game::{Game, Line, Offer, Outcome, Position, Side};
use dotzero_core::notation::Names;
use dotzero_core::words::counted;
use dotzero_solver::Solver;

use super::reviewed_move::{BestAndPlayed, Comparison, MistakeExplanation, ReviewedMove};
use crate::analysis::analyse::analyse;
use crate::analysis::explain::control::{
    favoured_by_rule, is_control_at_stake, nimstring, winner_of_nimstring,
};
use crate::analysis::explain::line_kind::LineKind;
use crate::analysis::explain::{Basis, PATIENT_REACH, Statement, Topic, ending, perfect_play};
use crate::host::{JobOptions, Silent, Stop};
use crate::player::Player;

/// `position` is the one before the mistake. `player` searches for the refutation where the solver does not reach.
pub fn explain_mistake(
    position: &Position,
    names: Names,
    mistake: &ReviewedMove,
    player: &Player,
    solver: &mut Solver,
    job: JobOptions,
) -> Result<MistakeExplanation> {
    let lines = BestAndPlayed { best: mistake.best, played: mistake.line };
    let is_solvable = |line| solver.can_afford(&position.after(line), PATIENT_REACH);

    let mut games = None;
    if mistake.is_outcome_proven() && is_solvable(lines.best) && is_solvable(lines.played) {
        solver.focus_on(position);
        let best = played_out(position, lines.best, solver, job.stop)?;
        games = Some(BestAndPlayed { best, played: played_out(position, lines.played, solver, job.stop)? });
    }

    let control = lines.map(|line| holder_of_control(&position.after(line), job.stop));
    let statements = [
        cost(position, names, mistake),
        contrast(position, names, lines),
        change_of_control(position, mistake, control),
        games.as_ref().and_then(|games| long_chain_rule(position, games, control)),
    ];

    let refutation = match &games {
        Some(games) => games.played.moves()[1..].to_vec(),
        None => main_line(&position.after(lines.played), player, job)?,
    };
    job.stop.check()?;

    let statements = statements.into_iter().flatten().collect();
    Ok(MistakeExplanation { statements, refutation, refutation_proven: games.is_some() })
}

fn played_out(position: &Position, line: Line, solver: &mut Solver, stop: &Stop) -> Result<Game> {
    let mut game = Game::starting_at(*position, Vec::new());
    game.extend([line]);
    game.extend(perfect_play(game.position(), solver, stop)?);
    Ok(game)
}

fn main_line(position: &Position, player: &Player, job: JobOptions) -> Result<Vec<Line>> {
    if position.is_over() || !player.spec.searches() {
        return Ok(Vec::new());
    }
    Ok(analyse(&Game::starting_at(*position, Vec::new()), player, &Silent, job)?.main_line)
}

fn holder_of_control(position: &Position, stop: &Stop) -> Option<Side> {
    Some(winner_of_nimstring(position, nimstring(position, stop)?.value))
}

fn cost(position: &Position, names: Names, mistake: &ReviewedMove) -> Option<Statement> {
    let mover = position.mover();
    let [played, best] = [mistake.line, mistake.best].map(|line| names.name(line));

    let outcome = |outcome| match outcome {
        Outcome::Win => format!("{mover} wins"),
        Outcome::Draw => "it is a draw".into(),
        Outcome::Loss => format!("{} wins", mover.other()),
    };
    let chance = |value: f32| format!("about {:.0} %", 50.0 * (1.0 + value));

    let (basis, after) = match mistake.comparison {
        Comparison::Leads(leads) => (Basis::Proven, leads.map(|lead| ending(mover, lead))),
        Comparison::Outcomes(outcomes) => (Basis::Proven, outcomes.map(outcome)),
        Comparison::Estimates(values) => {
            (Basis::Estimate, values.map(|value| format!("the search gives {mover} {}", chance(value))))
        }
        Comparison::Unknown => return None,
    };
    let text = format!("After {played}, {}. After {best}, {}.", after.played, after.best);
    Some(Statement::new(Topic::Result, basis, text))
}

fn contrast(position: &Position, names: Names, lines: BestAndPlayed<Line>) -> Option<Statement> {
    let kinds = lines.map(|line| LineKind::of(position, line));
    let names = lines.map(|line| names.name(line));

    let text = format!("{} {}, but {} {}.", names.played, kinds.played, names.best, kinds.best);
    (kinds.played != kinds.best).then(|| Statement::new(Topic::Line, Basis::Counted, text))
}

/// Nimstring proves who gets control. What that is worth is said only of a mistake that is proven too.
fn change_of_control(
    position: &Position,
    mistake: &ReviewedMove,
    control: BestAndPlayed<Option<Side>>,
) -> Option<Statement> {
    let mover = position.mover();
    let (best, played) = (control.best?, control.played?);
    if !is_control_at_stake(position) {
        return None;
    }

    let text = match (best == played, played == mover, mistake.is_proven_mistake()) {
        (true, _, true) => {
            format!("{best} wins the fight for control after either line, so the difference is in the boxes.")
        }
        (true, _, false) => format!("{best} wins the fight for control after either line."),
        (false, true, true) => format!("{mover} gets control this way, but it is not worth the price."),
        (false, true, false) => format!("{mover} gets control this way."),
        (false, false, _) => format!("It hands control to {played}."),
    };
    Some(Statement::new(Topic::Control, Basis::Proven, text))
}

/// The rule is given as the reason if, in both games, whoever it favours wins, and Nimstring does not deny them
/// control. Two games can never show that the rule is not the reason, since perfect play may go many ways.
fn long_chain_rule(
    position: &Position,
    games: &BestAndPlayed<Game>,
    control: BestAndPlayed<Option<Side>>,
) -> Option<Statement> {
    let mover = position.mover();
    let [best, played] = [&games.best, &games.played].map(long_chains_opened);

    let holds_for = |side: Side, game: &Game, count, by_nimstring: Option<Side>| {
        favoured_by_rule(position, count) == side
            && by_nimstring.is_none_or(|holder| holder == side)
            && game.position().lead_of(side) > 0
    };
    let is_the_reason = position.offer() == Offer::Nothing
        && holds_for(mover, &games.best, best, control.best)
        && holds_for(mover.other(), &games.played, played, control.played);

    let text = format!(
        "Best play now leads to {}, where the better line leads to {best}. So the long chain rule favours {}.",
        counted(played, "long chain"),
        mover.other()
    );
    is_the_reason.then(|| Statement::new(Topic::LongChainRule, Basis::RuleOfThumb, text))
}

fn long_chains_opened(game: &Game) -> usize {
    let opens_one = |(position, line): &(Position, Line)| {
        matches!(LineKind::of(position, *line), LineKind::OpensLongChain(_))
    };
    game.history().filter(opens_one).count()
}
