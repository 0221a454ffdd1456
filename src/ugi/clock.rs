//! How much of the time that is left one move may take.

use std::time::Duration;

use dotzero_core::game::Position;
use dotzero_core::notation::ugi::Go;
use dotzero_engine::player::{Budget, PlayerSpec};

/// Kept back for the batch under way and for the answer to arrive.
const OVERHEAD: Duration = Duration::from_millis(4);
/// Never spent, since captures take some time too, and a turn can have hundreds.
const RESERVE_A_LINE: Duration = Duration::from_micros(500);
const RESERVE: Duration = Duration::from_millis(30);
/// `go infinite` thinks as if it had this long, which decides what the solver attempts.
const ENDLESS: Duration = Duration::from_secs(3600);

/// The budget for one `go`. A limit that the player's own spec names still holds under a clock.
pub fn budget(spec: &PlayerSpec, go: &Go, position: &Position) -> Budget {
    let limits = if go.infinite {
        Budget { time: Some(ENDLESS), ..Budget::default() }
    } else if let Some(time) = time_allowed(go, position) {
        Budget {
            sims: go.nodes.or(spec.sims),
            time: Some(time.min(spec.time.unwrap_or(time))),
            ..Budget::default()
        }
    } else if go.nodes.is_some() {
        Budget { sims: go.nodes, ..Budget::default() }
    } else {
        Budget::of(spec)
    };

    Budget { has_opponent: true, ..limits }
}

/// `None` if `go` gives neither a time for the move nor the mover's clock.
fn time_allowed(go: &Go, position: &Position) -> Option<Duration> {
    let side = position.mover() as usize;
    let from_clock =
        go.clocks[side].map(|left| share_of_clock(left, go.increments[side], go.moves_to_go, position));

    let time = [go.move_time, from_clock].into_iter().flatten().min()?;
    Some(time - OVERHEAD.min(time / 2))
}

fn share_of_clock(
    left: Duration,
    increment: Duration,
    moves_to_go: Option<u32>,
    position: &Position,
) -> Duration {
    let free = position.free_count() as u32;
    let usable = left.saturating_sub(RESERVE + RESERVE_A_LINE * free);

    // Half the lines are ours, and about half of those are forced or solved at once.
    let moves = moves_to_go.unwrap_or(u32::MAX).min(free / 4).max(3);
    (usable / moves + increment * 3 / 4).min(usable / 2)
}

#[cfg(test)]
mod tests {
    use dotzero_core::rng::Rng;
    use dotzero_core::testing::board;
    use dotzero_engine::player::{Heuristic, PlayerKind};

    use super::*;

    /// The clocks after a game in which each move takes all of its budget.
    fn clocks_after_a_game(size: &str, start: Duration, increment: Duration) -> [Duration; 2] {
        let spec = PlayerSpec::new(PlayerKind::Mcts);
        let mut position = Position::new(board(size));
        let mut rng = Rng::seeded(1);
        let mut clocks = [start; 2];

        while let Some(line) = Heuristic::Hard.line(&position, &mut rng) {
            let go = Go { clocks: clocks.map(Some), increments: [increment; 2], ..Go::default() };
            let spent = budget(&spec, &go, &position).time.unwrap() + RESERVE_A_LINE;

            let clock = &mut clocks[position.mover() as usize];
            *clock = clock.checked_sub(spent).expect("overstepped") + increment;
            position.draw(line);
        }
        clocks
    }

    #[test]
    fn a_game_never_uses_up_the_clock() {
        for (size, start, increment) in
            [("5x5", 1000, 0), ("5x5", 100, 50), ("20x20", 2000, 0), ("2x2", 60_000, 0)]
        {
            let start = Duration::from_millis(start);
            let increment = Duration::from_millis(increment);

            let clocks = clocks_after_a_game(size, start, increment);
            assert!(!increment.is_zero() || clocks[0] < start / 2, "most of the time is used");
        }
    }
}
