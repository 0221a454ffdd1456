//! How each player did, over the reviews of many games.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use dotzero_core::game::{Outcome, Side};
use serde::Serialize;
use ts_rs::TS;

use super::{GameFacts, MistakeKind};

/// The turning points are counted in stretches of so many lines.
const STRETCH: usize = 5;

/// The wins, draws and losses leave out the games that were not finished.
#[derive(Clone, Copy, Default, Serialize, TS)]
pub struct Results {
    pub games: usize,
    pub wins: usize,
    pub draws: usize,
    pub losses: usize,
}

#[derive(Serialize, TS)]
pub struct PlayerSummary {
    pub player: String,
    #[serde(flatten)]
    pub results: Results,
    pub moves: usize,
    /// The moves that are proven to be worse than the best.
    pub mistakes: usize,
    /// Those that lost a game, by proof or by estimate.
    pub losing_moves: usize,
    pub boxes_lost: u32,
    pub by_side: Vec<GroupResults>,
    pub by_opening: Vec<GroupResults>,
    pub turning_points: Vec<TurningPoints>,
    /// Those that cost the most games come first.
    pub mistake_kinds: Vec<MistakesOfAKind>,
}

#[derive(Serialize, TS)]
pub struct GroupResults {
    pub board: String,
    pub side: Side,
    pub opening: Option<String>,
    #[serde(flatten)]
    pub results: Results,
}

/// The games that were decided in one stretch.
#[derive(Default, Serialize, TS)]
pub struct TurningPoints {
    pub board: String,
    /// The fewest and the most, before the deciding move.
    pub lines_drawn: [usize; 2],
    /// By the player's own move.
    pub lost: usize,
    /// By the opponent's.
    pub won: usize,
    /// How many of both are proven. The others are the search's estimate.
    pub proven: usize,
}

#[derive(Serialize, TS)]
pub struct MistakesOfAKind {
    pub kind: MistakeKind,
    pub in_words: &'static str,
    pub count: usize,
    /// Those that gave away a win or a draw.
    pub changed_outcome: usize,
    pub boxes_lost: u32,
    /// The worst of them: its game's row, and its move's number.
    pub example: [usize; 2],
    /// That move, as its game's notation counts.
    #[serde(skip)]
    pub place: String,
}

/// A game, and the side that the player had in it.
type Seat<'a> = (&'a GameFacts, Side);

/// Upper and lower case make no difference to a name, and nor do spaces around it.
pub fn name_key(name: &str) -> String {
    name.trim().to_lowercase()
}

/// In the order in which the players first appear.
pub fn summaries(games: &[GameFacts]) -> Vec<PlayerSummary> {
    let mut seats: BTreeMap<String, Vec<Seat>> = BTreeMap::new();
    for game in games {
        for (name, side) in game.players.iter().zip([Side::A, Side::B]) {
            seats.entry(name_key(name)).or_default().push((game, side));
        }
    }

    let mut players = Vec::from_iter(seats.into_values());
    players.sort_by_key(|seats| (seats[0].0.row, seats[0].1 as usize));
    players.iter().map(|seats| PlayerSummary::of(seats)).collect()
}

/// Whose games they are: the one player who has more of them than any other.
pub fn owner_of(players: &[PlayerSummary]) -> Option<&PlayerSummary> {
    let most = players.iter().max_by_key(|summary| summary.results.games)?;
    let rivals = players.iter().filter(|summary| summary.results.games == most.results.games);
    (rivals.count() == 1).then_some(most)
}

impl Results {
    pub fn add(&mut self, outcome: Option<Outcome>) {
        self.games += 1;
        match outcome {
            Some(Outcome::Win) => self.wins += 1,
            Some(Outcome::Draw) => self.draws += 1,
            Some(Outcome::Loss) => self.losses += 1,
            None => {}
        }
    }
}

fn outcome(&(game, side): &Seat) -> Option<Outcome> {
    Some(game.outcomes?[side as usize])
}

impl PlayerSummary {
    fn of(seats: &[Seat]) -> PlayerSummary {
        let (first_game, first_side) = seats[0];
        let mut results = Results::default();
        for seat in seats {
            results.add(outcome(seat));
        }

        let mut by_opening = grouped(seats, |game| game.opening.clone());
        by_opening.retain(|group| group.opening.is_some());
        let mistake_kinds = mistake_kinds(seats);

        PlayerSummary {
            player: first_game.players[first_side as usize].clone(),
            results,
            moves: seats.iter().map(|&(game, side)| game.moves[side as usize]).sum(),
            mistakes: mistake_kinds.iter().map(|kind| kind.count).sum(),
            losing_moves: seats.iter().map(|&(game, side)| game.losing_moves[side as usize]).sum(),
            boxes_lost: mistake_kinds.iter().map(|kind| kind.boxes_lost).sum(),
            by_side: grouped(seats, |_| None),
            by_opening,
            turning_points: turning_points(seats),
            mistake_kinds,
        }
    }
}

/// For each board and side, the commonest opening first.
fn grouped(seats: &[Seat], opening: impl Fn(&GameFacts) -> Option<(usize, String)>) -> Vec<GroupResults> {
    let mut groups = BTreeMap::new();
    for seat @ &(game, side) in seats {
        let (line, name) = opening(game).unzip();
        let new =
            || GroupResults { board: game.board.clone(), side, opening: name, results: Results::default() };
        groups.entry((&game.board, side as usize, line)).or_insert_with(new).results.add(outcome(seat));
    }

    let mut groups = Vec::from_iter(groups.into_values());
    groups.sort_by_key(|group| (group.board.clone(), group.side as usize, Reverse(group.results.games)));
    groups
}

fn turning_points(seats: &[Seat]) -> Vec<TurningPoints> {
    let mut stretches = BTreeMap::new();

    for &(game, side) in seats {
        let Some(decisive) = &game.decisive else { continue };
        let first = decisive.lines_drawn / STRETCH * STRETCH;
        let stretch = stretches.entry((&game.board, first)).or_insert_with(|| TurningPoints {
            board: game.board.clone(),
            lines_drawn: [first, first + STRETCH - 1],
            ..TurningPoints::default()
        });

        stretch.lost += usize::from(decisive.loser == side);
        stretch.won += usize::from(decisive.loser != side);
        stretch.proven += usize::from(decisive.proven);
    }
    stretches.into_values().collect()
}

fn mistake_kinds(seats: &[Seat]) -> Vec<MistakesOfAKind> {
    let mut mistakes = Vec::new();
    for &(game, side) in seats {
        mistakes.extend(
            game.mistakes.iter().filter(|mistake| mistake.mover == side).map(|mistake| (game.row, mistake)),
        );
    }
    mistakes
        .sort_by_key(|(_, mistake)| (mistake.kind, Reverse((mistake.changes_outcome, mistake.boxes_lost))));

    let mut kinds = Vec::new();
    for alike in mistakes.chunk_by(|(_, a), (_, b)| a.kind == b.kind) {
        let (row, worst) = alike[0];
        kinds.push(MistakesOfAKind {
            kind: worst.kind,
            in_words: worst.kind.in_words(),
            count: alike.len(),
            changed_outcome: alike.iter().filter(|(_, mistake)| mistake.changes_outcome).count(),
            boxes_lost: alike.iter().map(|(_, mistake)| mistake.boxes_lost).sum(),
            example: [row, worst.number],
            place: worst.place.clone(),
        });
    }
    kinds.sort_by_key(|kind| Reverse((kind.changed_outcome, kind.count)));
    kinds
}
