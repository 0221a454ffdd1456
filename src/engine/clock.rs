//! How much of the time that is left one move may take.

use std::time::Duration;

use dotzero_core::game::Position;
use dotzero_core::notation::ugi::Go;

use crate::player::{Budget, PlayerSpec};

/// Kept back for the batch under way and for the answer to arrive.
const OVERHEAD: Duration = Duration::from_millis(4);
/// Never spent, since captures take some time too, and a turn can have hundreds.
const RESERVE_A_LINE: Duration = Duration::from_micros(500);
const RESERVE: Duration = Duration::from_millis(30);
/// `go infinite` thinks as if it had this long, which decides what the solver attempts.
const ENDLESS: Duration = Duration::from_secs(3600);

/// A limit that the player's own spec names still holds under a clock.
pub fn budget(spec: &PlayerSpec, go: &Go, position: &Position) -> Budget {
    let side = position.mover() as usize;
    let from_clock = go.clocks[side].map(|left| share(left, go.increments[side], go.moves_to_go, position));
    let allowed =
        [go.move_time, from_clock].into_iter().flatten().min().map(|time| time - OVERHEAD.min(time / 2));
    let limits = match (allowed, go.nodes) {
        _ if go.infinite => Budget { time: Some(ENDLESS), ..Budget::default() },
        (None, None) => Budget::of(spec),
        (None, sims) => Budget { sims, ..Budget::default() },
        (Some(time), sims) => Budget {
            sims: sims.or(spec.sims),
            time: Some(time.min(spec.time.unwrap_or(time))),
            ..Budget::default()
        },
    };
    Budget { has_opponent: true, ..limits }
}

fn share(left: Duration, increment: Duration, moves_to_go: Option<u32>, position: &Position) -> Duration {
    let free = position.free_count() as u32;
    let usable = left.saturating_sub(RESERVE + RESERVE_A_LINE * free);
    // Half the lines are ours, and about half of those are forced or solved at once.
    let moves = moves_to_go.unwrap_or(u32::MAX).min(free / 4).max(3);
    (usable / moves + increment * 3 / 4).min(usable / 2)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::player::{PlayerKind, Rule};
    use dotzero_core::rng::Rng;
    use dotzero_core::testing::board;

    #[test]
    fn a_game_never_uses_up_the_clock() {
        for (size, start, increment) in
            [("5x5", 1000, 0), ("5x5", 100, 50), ("20x20", 2000, 0), ("2x2", 60_000, 0)]
        {
            let (mut position, mut rng) = (Position::new(board(size)), Rng::seeded(1));
            let [start, increment] = [start, increment].map(Duration::from_millis);
            let mut clocks = [start; 2];
            while let Some(line) = Rule::Hard.line(&position, &mut rng) {
                let go = Go { clocks: clocks.map(Some), increments: [increment; 2], ..Go::default() };
                let spent =
                    budget(&PlayerSpec::new(PlayerKind::Mcts), &go, &position).time.unwrap() + RESERVE_A_LINE;
                let clock = &mut clocks[position.mover() as usize];
                *clock = clock.checked_sub(spent).expect("overstepped") + increment;
                position.draw(line);
            }
            assert!(!increment.is_zero() || clocks[0] < start / 2, "most of the time is used");
        }
    }
}
