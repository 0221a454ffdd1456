//! Runs that differ only in their seed, as one curve.

use std::collections::BTreeSet;
use std::path::Path;

use dotzero_core::words::{counted, joined};
use dotzero_network::Architecture;

use super::Run;
use super::plot::{Estimate, Point};
use crate::network::{load_model, models_of_run};
use crate::training::Settings;

/// The runs of a group have the same `colour`.
pub struct Group<'a> {
    pub runs: Vec<&'a Run>,
    /// The settings in which it differs from the other groups, or else its runs' names.
    pub label: String,
}

/// Gives runs that differ only in their seed one colour. Two with the same seed differ in something that no file
/// records, such as a module's code.
pub fn colour_alike(runs: &mut [Run]) {
    let mut kinds: Vec<((Settings, String), Vec<u64>)> = Vec::new();
    let is_alone = runs.len() == 1;

    for run in runs {
        if !is_alone {
            run.beginning = beginning(&run.path).unwrap_or_default();
        }
        let kind = (Settings { seed: 0, ..run.settings.clone() }, run.beginning.clone());
        let alike =
            kinds.iter().position(|(known, seeds)| *known == kind && !seeds.contains(&run.settings.seed));

        run.colour = alike.unwrap_or(kinds.len());
        if alike.is_none() {
            kinds.push((kind, Vec::new()));
        }
        kinds[run.colour].1.push(run.settings.seed);
    }
}

/// What a run's settings do not say of the network that it began with.
pub fn beginning(run: &Path) -> Option<String> {
    let (generation, path) = models_of_run(run).ok()?.into_iter().next()?;
    let model = load_model(&path).ok()?;

    let weights: usize = model.tensors().values().map(|tensor| tensor.shape.iter().product::<usize>()).sum();
    let of_module = (model.shape.architecture == Architecture::Module).then(|| counted(weights, "weight"));
    let is_trained = model.training.stage > generation || (generation == 0 && model.training.rows_fitted > 0);
    Some(joined(of_module.into_iter().chain(is_trained.then(|| "from a model".into())), ", "))
}

/// In the order of their colours.
pub fn groups(runs: &[Run]) -> Vec<Group<'_>> {
    let settings = Vec::from_iter(runs.iter().map(|run| run.settings.flat()));
    let differs =
        |key: &&String| *key != "seed" && settings.iter().any(|other| other[*key] != settings[0][*key]);

    let differences = Vec::from_iter(runs.iter().zip(&settings).map(|(run, own)| {
        let of_settings =
            own.keys().filter(differs).map(|key| format!("{key}={}", own[key]).replace('"', ""));
        let is_telling =
            !run.beginning.is_empty() && runs.iter().any(|other| other.beginning != run.beginning);
        joined(of_settings.chain(is_telling.then(|| run.beginning.clone())), ", ")
    }));

    let group = |colour| {
        let own = &differences[runs.iter().position(|run| run.colour == colour)?];
        let is_shared =
            runs.iter().zip(&differences).any(|(run, other)| run.colour != colour && other == own);
        let runs = Vec::from_iter(runs.iter().filter(|run| run.colour == colour));

        let names = joined(runs.iter().map(|run| run.path.display()), ", ");
        Some(Group { runs, label: if own.is_empty() || is_shared { names } else { own.clone() } })
    };
    BTreeSet::from_iter(runs.iter().map(|run| run.colour)).into_iter().filter_map(group).collect()
}

/// The mean of the curves, in a band from the lowest to the highest. A single curve keeps its own intervals.
pub fn merged(mut curves: Vec<Vec<Point>>) -> Vec<Point> {
    curves.retain(|curve| !curve.is_empty());
    if curves.len() <= 1 {
        return curves.pop().unwrap_or_default();
    }

    let mut places = Vec::from_iter(curves.iter().flatten().map(|point| point.x));
    places.sort_by(f64::total_cmp);
    places.dedup();

    let values_at = |x| Vec::from_iter(curves.iter().filter_map(|curve| value_at(curve, x)));
    let shared = Vec::from_iter(places.iter().copied().filter(|&x| values_at(x).len() == curves.len()));

    // Like runs end a little apart, and the mean would jump as each drops out. But one that is far longer is shown whole.
    if 2 * shared.len() >= places.len() {
        places = shared;
    }
    places.into_iter().filter_map(|x| Some(Point { x, y: Estimate::of_sample(&values_at(x))? })).collect()
}

/// On the straight line between its neighbours. `None` beyond the curve's ends.
pub fn value_at(curve: &[Point], x: f64) -> Option<f64> {
    let index = curve.partition_point(|point| point.x < x);
    let after = curve.get(index)?;
    if after.x == x {
        return Some(after.y.value);
    }

    let before = curve[index.checked_sub(1)?];
    Some(before.y.value + (after.y.value - before.y.value) * (x - before.x) / (after.x - before.x))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn curves_are_merged_where_all_of_them_reach() {
        let curve = |points: &[(f64, f64)]| {
            Vec::from_iter(points.iter().map(|&(x, y)| Point { x, y: Estimate::exact(y) }))
        };
        let found =
            merged(vec![curve(&[(1.0, 10.0), (3.0, 30.0)]), curve(&[(2.0, 0.0), (4.0, 20.0)]), Vec::new()]);

        let found =
            Vec::from_iter(found.iter().map(|point| [point.x, point.y.low, point.y.value, point.y.high]));
        assert_eq!(found, [[2.0, 0.0, 10.0, 20.0], [3.0, 10.0, 20.0, 30.0]]);

        let unlike = merged(vec![curve(&[(1.0, 10.0)]), curve(&[(2.0, 0.0), (4.0, 20.0)])]);
        assert_eq!(unlike.len(), 3);
    }
}
