//! What can be counted or proven about a position, before any of it is put into words.

use anyhow::Result;
use dotzero_core::game::{Game, Line, Margin, Offer, Position, Side};
use dotzero_core::notation::Names;
use dotzero_solver::Solver;

use super::QUICK_REACH;
use super::chains::{Chain, ChainKind, chains, lengths};
use super::control::{favoured_by_rule, is_control_at_stake, nimstring, winner_of_nimstring};
use crate::analysis::nimstring::NimstringAnalysis;
use crate::host::Stop;

pub struct Facts {
    pub position: Position,
    pub names: Names,
    /// After the captures that give up nothing. The mover is the same.
    pub settled: Position,
    pub chains: Vec<Chain>,
    pub nimstring: Option<NimstringAnalysis>,
    pub solved: Option<Solved>,
}

pub struct Solved {
    pub margin: Margin,
    /// For each line of the settled position: the mover's lead at the end of perfect play.
    pub final_leads: Vec<(Line, Margin)>,
}

impl Facts {
    pub fn of(game: &Game, solver: &mut Solver, stop: &Stop) -> Result<Facts> {
        let position = game.position();
        let mut settled = *position;
        settled.take_forced(|_| ());

        let mut solved = None;
        if solver.can_afford(position, QUICK_REACH) || solver.recalls_every_line(&settled) {
            let margins = solver.margins(&settled, stop)?;
            let final_leads =
                Vec::from_iter(margins.iter().map(|&(line, margin)| (line, settled.lead() + margin)));
            let best = final_leads.iter().map(|&(_, lead)| lead).max().unwrap_or(settled.lead());
            solved = Some(Solved { margin: best - position.lead(), final_leads });
        }

        let nimstring = nimstring(position, stop);
        stop.check()?;
        Ok(Facts {
            position: *position,
            names: game.names(),
            settled,
            chains: chains(position),
            nimstring,
            solved,
        })
    }

    /// The mover's, with perfect play.
    pub fn final_lead(&self) -> Option<Margin> {
        Some(self.position.lead() + self.solved.as_ref()?.margin)
    }

    pub fn long_chains(&self) -> usize {
        lengths(&self.chains, ChainKind::Long).len()
    }

    /// `None` while boxes are on offer, since the mover may then change the count.
    pub fn rule_favours(&self) -> Option<Side> {
        let applies = self.position.offer() == Offer::Nothing && is_control_at_stake(&self.position);
        applies.then(|| favoured_by_rule(&self.position, self.long_chains()))
    }

    pub fn control(&self) -> Option<Side> {
        let nimstring = self.nimstring.as_ref().filter(|_| is_control_at_stake(&self.position))?;
        Some(winner_of_nimstring(&self.position, nimstring.value))
    }
}

impl Solved {
    pub fn final_lead_after(&self, line: Line) -> Option<Margin> {
        self.final_leads.iter().find(|&&(solved, _)| solved == line).map(|&(_, lead)| lead)
    }
}
