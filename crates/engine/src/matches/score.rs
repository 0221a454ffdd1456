//! A share of the points, with its confidence interval and in Elo.

use dotzero_core::game::Outcome;

/// Of the normal distribution, for 95 %.
pub const Z: f64 = 1.96;

/// Results in the order played. Two in a row share an opening, so they are not independent.
#[derive(Default)]
pub struct MatchPoints {
    points: Vec<f32>,
}

impl MatchPoints {
    pub fn add(&mut self, outcome: Outcome) {
        self.points.push(outcome as u8 as f32 / 2.0);
    }

    pub fn games(&self) -> usize {
        self.points.len()
    }

    pub fn points(&self) -> f64 {
        sum(&self.points)
    }

    pub fn share(&self) -> f64 {
        if self.points.is_empty() { 0.5 } else { sum(&self.points) / self.games() as f64 }
    }

    /// A 95 % interval: Wilson's, for as many independent games as would vary like these pairs do.
    pub fn interval(&self) -> [f64; 2] {
        let share = self.share();
        let games = self.games() as f64;

        let squares = self.points.chunks(2).map(|pair| (sum(pair) - share * pair.len() as f64).powi(2));
        // One more pair at the extreme, or a few pairs that happen to agree would look like certainty.
        let variance = (squares.sum::<f64>() + 1.0) / games.powi(2);

        let pairs = (games / 2.0).ceil();
        let independent_games = (share * (1.0 - share) / variance).max(pairs);
        wilson(share, independent_games)
    }

    /// The Elo difference, which a clean sweep leaves without a limit.
    pub fn elo(&self) -> Option<f64> {
        Some(elo(self.share())).filter(|elo| elo.is_finite())
    }
}

fn sum(points: &[f32]) -> f64 {
    points.iter().copied().map(f64::from).sum()
}

/// The Elo difference at which this share of the points is expected.
pub fn elo(share: f64) -> f64 {
    400.0 * (share / (1.0 - share)).log10()
}

/// Wilson's 95 % interval for a share of `trials` independent trials.
pub fn wilson(share: f64, trials: f64) -> [f64; 2] {
    if trials == 0.0 {
        return [0.0, 1.0];
    }

    let z2 = Z * Z / trials;
    let middle = share + z2 / 2.0;
    let spread = (z2 * share * (1.0 - share) + z2 * z2 / 4.0).sqrt();

    let low = (middle - spread) / (1.0 + z2);
    let high = (middle + spread) / (1.0 + z2);
    [low.clamp(0.0, share), high.clamp(share, 1.0)]
}

#[cfg(test)]
mod tests {
    use Outcome::{Loss, Win};

    use super::*;

    fn score(pattern: &[Outcome], games: usize) -> MatchPoints {
        let mut score = MatchPoints::default();
        for &outcome in pattern.iter().cycle().take(games) {
            score.add(outcome);
        }
        score
    }

    #[test]
    fn wilson_matches_the_textbook() {
        let [low, high] = wilson(0.8, 100.0);
        assert!((low - 0.7112).abs() < 1e-4 && (high - 0.8666).abs() < 1e-4);
    }

    #[test]
    fn the_interval_respects_the_pairing() {
        let width = |pattern: &[Outcome]| {
            let [low, high] = score(pattern, 400).interval();
            high - low
        };

        let independent = width(&[Win, Win, Win, Loss, Loss, Win, Loss, Loss]);
        assert!((independent - 2.0 * Z * 0.025).abs() < 0.002);
        assert!(width(&[Win, Loss]) < independent / 5.0, "the opening decides, and cancels");
        assert!((width(&[Win, Win, Loss, Loss]) / independent - 2f64.sqrt()).abs() < 0.02);
    }

    #[test]
    fn a_sweep_has_an_interval_but_no_elo() {
        let sweep = score(&[Win], 20);
        assert_eq!(sweep.elo(), None);
        assert_eq!(sweep.interval(), wilson(1.0, 10.0));

        assert!((score(&[Win, Win, Win, Loss], 4).elo().unwrap() - 190.85).abs() < 0.01);
    }
}
