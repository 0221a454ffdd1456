//! Makes a search weaker in the way that people are: it sees the fight for control too late, or not at all.
//!
//! A line that it does not think about is `medium`'s. So it still takes every box, and gives away the fewest.

use dotzero_core::game::Position;
use dotzero_core::rng::Rng;
use rand::RngExt;

/// The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Handicap {
    /// It thinks only once no more than this share of the board's lines is safe.
    pub foresight: Option<f32>,
    /// The share of its lines that it draws without thought even then.
    pub lapses: Option<f32>,
}

impl Handicap {
    pub fn prevents_thought(self, position: &Position, rng: &mut Rng) -> bool {
        let is_too_early =
            |foresight: f32| position.safe_count() as f32 > foresight * position.board().line_count() as f32;
        self.foresight.is_some_and(is_too_early)
            || self.lapses.is_some_and(|lapses| rng.random_bool(lapses.into()))
    }
}

#[cfg(test)]
mod tests {
    use dotzero_core::testing::position;

    use super::*;

    #[test]
    fn it_thinks_only_late_and_then_not_always() {
        let handicap = Handicap { foresight: Some(0.5), lapses: Some(0.25) };
        let mut rng = Rng::seeded(1);
        let mut thoughtless =
            |text| (0..1000).filter(|_| handicap.prevents_thought(&position(text), &mut rng)).count();

        assert_eq!(thoughtless("2x2:0"), 1000);
        assert!((210..290).contains(&thoughtless("2x2:0,1,2,4,10")));
    }
}
