use std::ops::Range;

use dotzero_core::game::Candidates;
use dotzero_core::search::{Evaluation, Evaluator};
use dotzero_core::stop::NEVER;
use dotzero_core::testing::BruteForce;
use dotzero_network::Weights;
use dotzero_network::cpu::{CpuLearner, Kernel};
use dotzero_network::optimiser_terms::StepSettings;
use dotzero_network::{
    Array, Checkpoint, Example, FitSettings, Learner, LineLabels, MeanLosses, NetworkEvaluator, TrainingBatch,
};
use tch::nn::{AdamW, OptimizerConfig, VarStore};
use tch::{Kind, Tensor};

use super::*;
use crate::gradients::Gradients;
use crate::learner::TorchLearner;
use crate::optimiser::{Parameter, orthogonalise};
use crate::targets::PackedBatch;
use crate::tensors::to_tensor;

const FIT: FitSettings =
    FitSettings { batch: 64, rate: 0.01, decay: 0.0, average: 20, window: 1, reuse: 1.0 };
const EXAMPLES: usize = 2000;

/// Positions of 3x2 in which the choice matters, with the truth about them.
struct Task {
    truth: BruteForce,
    examples: Vec<Example>,
}

impl Task {
    fn new() -> Task {
        let truth = BruteForce::new(board("3x2"));
        let example = |position: Position| {
            let margins = position.free_lines().map(|line| truth.line_margin(&position, line)).collect();
            Example {
                position,
                margin: truth.margin(&position),
                value: None,
                lines: LineLabels::Margins(margins),
            }
        };
        let examples = choices(&truth, 1).take(EXAMPLES).map(example).collect();
        Task { truth, examples }
    }

    fn fit(&self, learner: &mut dyn Learner, steps: Range<usize>, threads: usize) -> MeanLosses {
        learner.fit(&self.examples, &mut batches(steps), &FIT, threads, NEVER).unwrap()
    }

    /// The share of fresh positions where the first choice keeps the outcome and the margin is right.
    fn accuracy(&self, learner: &dyn Learner) -> f64 {
        let positions: Vec<Position> = choices(&self.truth, 2).take(400).collect();
        let mut evaluator =
            NetworkEvaluator(Libtorch.forward_pass(&learner.model().unwrap(), Backend::CPU_IN_F32).unwrap());
        let evaluations = evaluator.evaluate(&positions).unwrap();

        let right =
            positions.iter().zip(&evaluations).filter(|(position, found)| self.is_right(position, found));
        right.count() as f64 / positions.len() as f64
    }

    fn is_right(&self, position: &Position, evaluation: &Evaluation) -> bool {
        let candidates = Candidates::of(position, true);
        let priors = candidates.lines().zip(evaluation.priors(&candidates));
        let (line, _) = priors.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        let best = self.truth.margin(position);
        let outcome = |margin: i32| (position.lead() + margin).signum();

        // With a lead that the true margin just keeps or just overturns, the value must say so.
        let knows_margin = [1, -1].iter().all(|&end| evaluation.value(end - best) * end as f32 > 0.0);
        outcome(self.truth.line_margin(position, line)) == outcome(best) && knows_margin
    }
}

fn choices(truth: &BruteForce, seed: u64) -> impl Iterator<Item = Position> {
    let mut rng = Rng::seeded(seed);
    let positions = (7..=12).cycle().map(move |left| random_position(board("3x2"), left, &mut rng));
    positions
        .filter(|p| Candidates::of(p, true).lines().any(|line| truth.line_margin(p, line) < truth.margin(p)))
}

fn batches(steps: Range<usize>) -> impl Iterator<Item = Vec<usize>> {
    steps.map(|step| (0..FIT.batch).map(|row| (step * FIT.batch + row) % EXAMPLES).collect())
}

fn untrained() -> Checkpoint {
    Checkpoint::starting_from(Model::untrained(SHAPE, &mut Rng::seeded(1)))
}

fn learner(backend: Backend) -> Box<dyn Learner> {
    Libtorch.learner(untrained(), backend).unwrap()
}

fn assert_learns_lines_and_margins(backend: Backend) {
    let task = Task::new();
    let mut learner = learner(backend);

    let before = task.accuracy(&*learner);
    task.fit(&mut *learner, 0..300, 2);
    let after = task.accuracy(&*learner);
    assert!(before < 0.3 && after > 0.9, "{before} {after}");
}

#[test]
fn the_network_learns_both_lines_and_margins() {
    assert_learns_lines_and_margins(Backend::CPU_IN_F32);
}

#[test]
fn the_new_parts_of_a_grown_network_learn() {
    let grown = model().grown(NetworkShape { width: 31, layers: 3, ..SHAPE }, &mut Rng::seeded(3)).unwrap();
    let mut learner =
        Libtorch.learner(Checkpoint::starting_from(grown.clone()), Backend::CPU_IN_F32).unwrap();
    Task::new().fit(&mut *learner, 0..5, 1);

    for (spec, array) in grown.tensors().zip(learner.model().unwrap().weights).into_vec() {
        let zeros = array.values.iter().filter(|&&weight| weight == 0.0).count();
        assert!(!spec.is_hidden || zeros < array.values.len() / 10);
    }
}

#[test]
fn a_checkpoint_goes_on_exactly_and_notices_damage() {
    let task = Task::new();
    let mut unbroken = learner(Backend::CPU_IN_F32);
    task.fit(&mut *unbroken, 0..5, 2);
    let mut bytes = unbroken.checkpoint().unwrap().to_bytes().unwrap();
    let mut resumed = Libtorch.learner(Checkpoint::from_bytes(&bytes).unwrap(), Backend::CPU_IN_F32).unwrap();

    task.fit(&mut *unbroken, 5..10, 2);
    task.fit(&mut *resumed, 5..10, 2);
    assert!(unbroken.checkpoint().unwrap() == resumed.checkpoint().unwrap());

    *bytes.iter_mut().nth_back(3).unwrap() ^= 1;
    assert!(Checkpoint::from_bytes(&bytes).err().unwrap().to_string().contains("checksum"));
}

#[test]
fn every_way_of_fitting_takes_the_steps_of_autograd_and_libtorchs_optimiser() {
    let task = Task::new();
    let mut reference = TorchLearner::new(untrained(), Backend::CPU_IN_F32).unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let _ = reference.fit_prefetching(&task.examples, batches(0..7), &FIT, &pool).unwrap();

    // How far each tensor has moved, and all that the optimiser remembers.
    let state = |learner: &dyn Learner| {
        let Checkpoint { model, latest, momentum, variance, .. } = learner.checkpoint().unwrap();
        let tensors = |arrays: Weights<Array>| arrays.map(|array| Tensor::from_slice(&array.values));
        let moved = |arrays| tensors(arrays).zip(tensors(untrained().latest)).map(|(now, first)| now - first);
        [moved(model.weights), moved(latest), tensors(momentum), tensors(variance)]
            .into_iter()
            .flat_map(Weights::into_vec)
    };

    for threads in [1, 2] {
        let written = Box::new(TorchLearner::new(untrained(), Backend::CPU_IN_F32).unwrap());
        for mut learner in [learner(Backend::CPU_IN_F32), written] {
            task.fit(&mut *learner, 0..7, threads);

            for (found, expected) in state(&*learner).zip(state(&reference)) {
                let error = (&found - &expected).norm().double_value(&[]);
                assert!(error <= 0.01 * expected.norm().double_value(&[]), "{error} of {}", expected.norm());
            }
        }
    }
}

#[test]
fn the_written_backward_passes_give_the_gradients_of_autograd() {
    let example = |position: Position| {
        let lines = position.free_count();
        let margin = position.open_boxes() as i32 % 2;
        let lines = match lines % 3 {
            0 => LineLabels::Shares((0..lines).map(|line| f32::from(line == 1)).collect()),
            _ => LineLabels::Margins((0..lines as i32).map(|line| margin - 2 * (line % 4)).collect()),
        };
        Example { position, margin, value: (margin == 0).then_some(0.3), lines }
    };
    let examples: Vec<Example> = mixed_positions().into_iter().map(example).collect();
    let batch = |kind| PackedBatch::new(TrainingBatch::new(&examples, model().encoding()), kind);
    let weights = |kind| model().weights.map(|array| to_tensor(&array, tch::Device::Cpu, kind).unwrap());

    let tracked = weights(Kind::Float).map(|tensor| tensor.set_requires_grad(true));
    let Gradients { weights: expected, losses } =
        Gradients::by_autograd(tracked, &batch(Kind::Float), 20).unwrap();

    let assert_errors = |found: Weights<Tensor>, errors: Range<f64>, what: &str| {
        for (name, (found, expected)) in Weights::NAMES.zip(found.zip(expected.each_ref())).into_vec() {
            let error = ((found.view_as(expected) - expected).norm() / expected.norm()).double_value(&[]);
            assert!(errors.contains(&error), "{name} in {what}: {error}");
        }
    };

    for (kind, errors) in [(Kind::Float, 0.0..1e-4), (Kind::BFloat16, 1e-4..0.15)] {
        let found = Gradients::by_written_pass(weights(kind), &batch(kind), 20).unwrap().weights;
        assert_errors(found, errors, &format!("{kind:?}"));
    }
    for kernel in Kernel::available() {
        let learner = CpuLearner::new(Checkpoint::starting_from(model()), kernel);
        let MeanLosses { policy, margin } = learner.losses(&examples, NEVER).unwrap();
        assert!(
            (Tensor::from_slice(&[policy as f32, margin as f32]) * 20.0).allclose(&losses, 1e-4, 0.0, false)
        );

        let found = learner.gradients(&examples).map(|array| Tensor::from_slice(&array.values) / 20.0);
        assert_errors(found, 0.0..1e-4, kernel.name());
    }
}

#[test]
fn muon_brings_singular_values_close_to_one() {
    for shape in [[20, 50], [50, 20]] {
        let scales = Tensor::linspace(0.1, 5.0, shape[1], (Kind::Float, tch::Device::Cpu));
        let matrix = Tensor::from_slice(&model().weights.embed_node.values[..1000]).view(shape) * scales;

        let (_, values, _) = orthogonalise(&matrix).unwrap().svd(true, false);
        assert!(values.min().double_value(&[]) > 0.6 && values.max().double_value(&[]) < 1.25, "{values}");
    }
}

#[test]
fn adamw_takes_the_same_steps_as_libtorchs() {
    let start = Tensor::from_slice(&[1.0f32, -2.0, 0.5]);
    let store = VarStore::new(tch::Device::Cpu);
    let theirs = store.root().var_copy("w", &start);
    let mut reference =
        AdamW { beta1: 0.9, beta2: 0.99, wd: 0.1, eps: 1e-6, amsgrad: false }.build(&store, 0.05).unwrap();
    let mut ours = Parameter {
        is_hidden: false,
        average: start.zeros_like(),
        momentum: start.zeros_like(),
        variance: start.zeros_like(),
        weights: start,
    };

    for number in 1..=20 {
        reference.backward_step(&theirs.square().sum(Kind::Float));
        let step = StepSettings { number, rate: 0.05, decay: 0.1, averaging: 1.0 };
        ours.update(&(&ours.weights * 2.0), step, Kind::Float).unwrap();
    }
    assert!(ours.average.allclose(&theirs, 1e-4, 1e-5, false));
}

mod needs_cuda {
    use super::*;

    #[test]
    #[ignore = "needs a GPU"]
    fn the_network_learns_on_cuda() {
        assert_learns_lines_and_margins(find(Device::Cuda(0)).unwrap());
    }
}
