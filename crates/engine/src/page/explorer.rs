//! The opening explorer: for each line of a position, what the book and the kept analysis say, and how a person's
//! games went on from it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use dotzero_core::game::{Canonical, Game, Line, Outcome, Position};
use dotzero_core::search::Forecast;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{GameAddress, PageEngine, PageRequest};
use crate::analysis::analyse::RankedLine;
use crate::analysis::review::{GameHeading, Results};
use crate::analysis::snapshot::Snapshot;
use crate::host::Host;
use crate::player::{Player, book_key};

#[derive(Deserialize, TS)]
pub struct ExploreRequest {
    game: GameAddress,
    games: Vec<(GameAddress, GameHeading)>,
}

/// Lines that mirror each other. All is the mover's.
#[derive(Default, Serialize, TS)]
pub struct ExploredLine {
    lines: Vec<Line>,
    /// From -1 to 1.
    book: Option<f64>,
    kept: Option<KeptValue>,
    results: Results,
}

#[derive(Serialize, TS)]
struct KeptValue {
    chance: f64,
    proven: Option<Outcome>,
    /// Those that went through the line.
    sims: u32,
}

impl PageRequest for ExploreRequest {
    /// The most played first. Lines of which nothing is known are left out.
    type Answer = Vec<ExploredLine>;

    fn run(self, engine: &PageEngine, _: Host) -> Result<Vec<ExploredLine>> {
        let position = *self.game.game()?.position();
        let key_after = |position: &Position, line| Canonical::of(&position.after(line)).key;

        let mut rows: BTreeMap<String, ExploredLine> = BTreeMap::new();
        for line in position.free_lines() {
            rows.entry(key_after(&position, line)).or_default().lines.push(line);
        }

        for (address, heading) in &self.games {
            let game = address.game()?;
            let Some((reached, line)) = way_through(&game, &position) else { continue };
            let outcome = heading.outcomes(&game).map(|outcomes| outcomes[reached.mover() as usize]);
            rows.entry(key_after(&reached, line)).or_default().results.add(outcome);
        }
        for (line, found) in engine.book.iter().flat_map(|book| book.lines(&position)) {
            rows.entry(key_after(&position, line)).or_default().book.get_or_insert(found.value);
        }

        let analyst = engine.analyst("mcts")?;
        let here = kept_snapshot(&analyst, &position);
        let mut rows = Vec::from_iter(rows.into_values());
        for row in &mut rows {
            row.kept = kept_value(&analyst, &position, row.lines[0], &here);
        }

        rows.retain(|row| row.results.games > 0 || row.book.is_some() || row.kept.is_some());
        rows.sort_by_key(|row| {
            let in_thousandths = |value: f64| (1e3 * value) as i32;
            let kept = row.kept.as_ref().map(|kept| in_thousandths(kept.chance));
            (Reverse((row.results.games, row.book.map(in_thousandths), kept)), row.lines[0])
        });
        Ok(rows)
    }
}

/// Where `game` has `position` or a mirror of it, by any order of lines, and the line that was drawn there.
fn way_through(game: &Game, position: &Position) -> Option<(Position, Line)> {
    let (reached, line) =
        game.history().find(|(reached, _)| reached.free_count() == position.free_count())?;
    (book_key(&reached) == book_key(position)).then_some((reached, line))
}

fn kept_snapshot(analyst: &Player, position: &Position) -> Snapshot {
    analyst.kept_root(position).map(|(_, root)| Snapshot::of(&root, &analyst.solver(1))).unwrap_or_default()
}

/// The surest of a proof, the search of this position, and the search of the next.
fn kept_value(analyst: &Player, position: &Position, line: Line, here: &Snapshot) -> Option<KeptValue> {
    let ending = analyst.solver(1).recall_line(position, line) + position.lead();
    if let proven @ Some(_) = ending.outcome() {
        return Some(KeptValue { chance: Forecast::proven(ending).chance.into(), proven, sims: 0 });
    }

    let is_it = |ranked: &&RankedLine| ranked.line == line || ranked.same_as.contains(&line);
    let from_here = here.lines.iter().find(is_it).and_then(|ranked| {
        Some(KeptValue { chance: ranked.chance?, proven: ranked.proven, sims: ranked.visits })
    });

    let after = position.after(line);
    let next = kept_snapshot(analyst, &after);
    let from_next = next.lines.first().and_then(|best| {
        let chance = if after.mover() == position.mover() { best.chance? } else { 1.0 - best.chance? };
        Some(KeptValue { chance, proven: None, sims: next.sims })
    });

    from_here.into_iter().chain(from_next).max_by_key(|kept| (kept.proven.is_some(), kept.sims))
}
