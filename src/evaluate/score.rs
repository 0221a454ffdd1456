//! A share of the points, with its confidence interval and in Elo.

use dotzero_core::game::Outcome;

/// Of the normal distribution, for 95 %.
const Z: f64 = 1.96;

/// Results in the order played. Two in a row share an opening, so they are not independent.
#[derive(Default)]
pub struct Score {
    points: Vec<f32>,
}

impl Score {
    pub fn add(&mut self, outcome: Outcome) {
        self.points.push(outcome as u8 as f32 / 2.0);
    }

    pub fn games(&self) -> usize {
        self.points.len()
    }

    pub fn share(&self) -> f64 {
        if self.points.is_empty() { 0.5 } else { sum(&self.points) / self.games() as f64 }
    }

    /// A 95 % interval: Wilson's, for as many independent games as would vary like these pairs do.
    pub fn interval(&self) -> [f64; 2] {
        let (share, games) = (self.share(), self.games() as f64);
        let squares = self.points.chunks(2).map(|pair| (sum(pair) - share * pair.len() as f64).powi(2));
        // One more pair at the extreme, or a few pairs that happen to agree would look like certainty.
        let variance = (squares.sum::<f64>() + 1.0) / games.powi(2);
        wilson(share, (share * (1.0 - share) / variance).max((games / 2.0).ceil()))
    }

    /// The Elo difference, which a clean sweep leaves without a limit.
    pub fn elo(&self) -> Option<f64> {
        Some(elo(self.share())).filter(|elo| elo.is_finite())
    }

    /// With one drawn game added, so that it is always finite.
    pub fn cautious_elo(&self) -> f64 {
        elo((sum(&self.points) + 0.5) / (self.games() as f64 + 1.0))
    }
}

fn sum(points: &[f32]) -> f64 {
    points.iter().copied().map(f64::from).sum()
}

pub fn elo(share: f64) -> f64 {
    400.0 * (share / (1.0 - share)).log10()
}

/// Wilson's 95 % interval for a share of `trials` independent trials.
pub fn wilson(share: f64, trials: f64) -> [f64; 2] {
    if trials == 0.0 {
        return [0.0, 1.0];
    }
    let z2 = Z * Z / trials;
    let (middle, spread) = (share + z2 / 2.0, (z2 * share * (1.0 - share) + z2 * z2 / 4.0).sqrt());
    [((middle - spread) / (1.0 + z2)).clamp(0.0, share), ((middle + spread) / (1.0 + z2)).clamp(share, 1.0)]
}

/// The Elo ratings that fit a round robin best, with the first player at 0. Each pair gets one drawn game more.
pub fn ratings(players: usize, matches: &[([usize; 2], &Score)]) -> Vec<f64> {
    let mut strengths = vec![1.0; players];
    for player in (0..players).cycle().take(2000 * players) {
        let (mut points, mut expected) = (0.0, 0.0);
        for &([a, b], score) in matches.iter().filter(|(pair, _)| pair.contains(&player)) {
            let (games, of_a) = (score.games() as f64 + 1.0, sum(&score.points) + 0.5);
            points += if player == a { of_a } else { games - of_a };
            expected += games / (strengths[a] + strengths[b]);
        }
        strengths[player] = points / expected;
    }
    strengths.iter().map(|strength| 400.0 * (strength / strengths[0]).log10()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use Outcome::{Loss, Win};

    fn score(pattern: &[Outcome], games: usize) -> Score {
        let mut score = Score::default();
        pattern.iter().cycle().take(games).for_each(|&outcome| score.add(outcome));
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
            score(pattern, 400).interval().into_iter().reduce(|low, high| high - low).unwrap()
        };
        let independent = width(&[Win, Win, Win, Loss, Loss, Win, Loss, Loss]);
        assert!((independent - 2.0 * Z * 0.025).abs() < 0.002);
        assert!(width(&[Win, Loss]) < independent / 5.0, "the opening decides, and cancels");
        assert!((width(&[Win, Win, Loss, Loss]) / independent - 2f64.sqrt()).abs() < 0.02);
    }

    #[test]
    fn a_sweep_has_an_interval_but_no_elo() {
        let sweep = score(&[Win], 20);
        assert_eq!((sweep.elo(), sweep.interval()), (None, wilson(1.0, 10.0)));
        assert!((score(&[Win, Win, Win, Loss], 4).elo().unwrap() - 190.85).abs() < 0.01);
    }

    #[test]
    fn ratings_recover_the_strengths() {
        let (three_to_one, nine_to_one) =
            (score(&[Win, Win, Win, Loss], 4000), score(&[[Win; 9].as_slice(), &[Loss]].concat(), 4000));
        let found = ratings(3, &[([0, 1], &three_to_one), ([1, 2], &three_to_one), ([0, 2], &nine_to_one)]);
        assert!((found[1] + 190.85).abs() < 1.0 && (found[2] + 381.7).abs() < 1.0, "{found:?}");
    }
}
