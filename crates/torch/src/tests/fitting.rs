use std::ops::Range;

use dotzero_core::game::Candidates;
use dotzero_core::search::{Evaluation, Evaluator};
use dotzero_core::stop::NEVER;
use dotzero_core::testing::BruteForce;
use dotzero_network::cpu::{CpuLearner, Kernel};
use dotzero_network::optimiser_terms::StepSettings;
use dotzero_network::{
    Array, Example, FitSettings, GraphCheckpoint, Learner, LineLabels, MeanLosses, NetworkEvaluator,
    Precision, Weights,
};
use tch::nn::{AdamW, OptimizerConfig, VarStore};
use tch::{Kind, Tensor};

use super::loss::by_autograd;
use super::*;
use crate::beyond_tch::{allow_tf32, count_operations};
use crate::device::device_of;
use crate::flat_weights::FlatWeights;
use crate::gradients::PackedBatch;
use crate::learner::TorchLearner;
use crate::optimiser::{Optimiser, orthogonalise};
use crate::tensors::NetworkTensors;
use crate::transfer::HostBuffer;

const FIT: FitSettings = FitSettings {
    batch: 64,
    rate: 0.01,
    decay: 0.0,
    average: 20,
    window: 1,
    reuse: 1.0,
    warm_up: 0,
    newest: 1.0,
    augment: false,
    optimiser: dotzero_network::Optimiser::Muon,
};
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
                worth: Default::default(),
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
        let mut evaluator = NetworkEvaluator(
            Libtorch.forward_pass(&learner.model().unwrap().graph().unwrap(), Backend::CPU_IN_F32).unwrap(),
        );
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

fn untrained() -> GraphCheckpoint {
    GraphCheckpoint::starting_from(GraphModel::untrained(SHAPE, &mut Rng::seeded(1)))
}

fn learner_from(checkpoint: GraphCheckpoint, backend: Backend) -> Box<dyn Learner> {
    if backend.is_cpu() {
        return Box::new(CpuLearner::new(checkpoint, Kernel::available()[0], backend.precision()));
    }
    Libtorch.learner(checkpoint, backend).unwrap()
}

fn learner(backend: Backend) -> Box<dyn Learner> {
    learner_from(untrained(), backend)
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
    assert_learns_lines_and_margins(Backend::CPU);
    assert_learns_lines_and_margins(Backend::CPU_IN_F32);
    assert_learns_lines_and_margins(cpu_as_gpu());
}

#[test]
fn the_new_parts_of_a_grown_network_learn() {
    let grown = model().grown(NetworkShape { width: 31, layers: 3, ..SHAPE }, &mut Rng::seeded(3)).unwrap();
    let mut learner = learner_from(GraphCheckpoint::starting_from(grown.clone()), Backend::CPU_IN_F32);
    Task::new().fit(&mut *learner, 0..5, 1);

    for (spec, array) in grown.tensors().zip(learner.model().unwrap().graph().unwrap().weights).into_vec() {
        let zeros = array.values.iter().filter(|&&weight| weight == 0.0).count();
        assert!(!spec.is_hidden || zeros < array.values.len() / 10);
    }
}

#[test]
fn a_checkpoint_goes_on_exactly_and_notices_damage() {
    let task = Task::new();

    for backend in [Backend::CPU, cpu_as_gpu()] {
        let mut unbroken = learner(backend);
        task.fit(&mut *unbroken, 0..5, 2);
        let mut bytes = unbroken.checkpoint().unwrap().to_bytes().unwrap();
        let mut resumed = learner_from(GraphCheckpoint::from_bytes(&bytes).unwrap(), backend);

        task.fit(&mut *unbroken, 5..10, 2);
        task.fit(&mut *resumed, 5..10, 2);
        assert!(
            unbroken.checkpoint().unwrap().to_bytes().unwrap()
                == resumed.checkpoint().unwrap().to_bytes().unwrap()
        );

        *bytes.iter_mut().nth_back(3).unwrap() ^= 1;
        assert!(GraphCheckpoint::from_bytes(&bytes).err().unwrap().to_string().contains("checksum"));
    }
}

#[test]
fn our_own_kernels_take_the_steps_that_a_gpu_takes() {
    let task = Task::new();
    let mut reference = learner(cpu_as_gpu());
    let expected_losses = task.fit(&mut *reference, 0..7, 3);

    // How far each tensor has moved, and all that the optimiser remembers.
    let state = |learner: &dyn Learner| {
        let GraphCheckpoint { model, latest, momentum, variance, .. } =
            GraphCheckpoint::from_bytes(&learner.checkpoint().unwrap().to_bytes().unwrap()).unwrap();
        let tensors = |arrays: Weights<Array>| arrays.map(|array| Tensor::from_slice(&array.values));
        let moved = |arrays| tensors(arrays).zip(tensors(untrained().latest)).map(|(now, first)| now - first);
        [moved(model.weights), moved(latest), tensors(momentum), tensors(variance)]
            .into_iter()
            .flat_map(Weights::into_vec)
    };

    for threads in [1, 2] {
        let mut learner = learner(Backend::CPU_IN_F32);
        assert_same_losses(task.fit(&mut *learner, 0..7, threads), expected_losses, 1e-3);

        for (found, expected) in state(&*learner).zip(state(&*reference)) {
            let error = (&found - &expected).norm().double_value(&[]);
            assert!(error <= 0.01 * expected.norm().double_value(&[]), "{error} of {}", expected.norm());
        }
    }
}

/// Of every kind, on boards large enough for rows to be cut into pieces.
fn mixed_examples() -> Vec<Example> {
    let example = |position: Position| {
        let lines = position.free_count();
        let margin = position.open_boxes() as i32 % 2;
        let lines = match lines % 3 {
            0 => LineLabels::Shares((0..lines).map(|line| f32::from(line == 1)).collect()),
            _ => LineLabels::Margins((0..lines as i32).map(|line| margin - 2 * (line % 4)).collect()),
        };
        Example { worth: Default::default(), position, margin, value: (margin == 0).then_some(0.3), lines }
    };
    mixed_positions().into_iter().map(example).collect()
}

#[track_caller]
fn assert_same_losses(found: MeanLosses, expected: MeanLosses, tolerance: f32) {
    let numbers = |losses: MeanLosses| [losses.policy as f32, losses.margin as f32];
    assert_close(&numbers(found), &numbers(expected), tolerance);
}

/// `sums` are over [`mixed_examples`].
#[track_caller]
fn assert_autograds(model: &GraphModel, sums: Weights<Array>, learner: &dyn Learner, tolerance: f32) {
    let examples = mixed_examples();
    let (expected, losses) = by_autograd(model, &examples);
    assert_same_losses(learner.losses(&examples, NEVER).unwrap(), losses, tolerance);

    for (name, (sum, expected)) in Weights::NAMES.zip(sums.zip(expected)).into_vec() {
        if sum.values.is_empty() {
            continue;
        }
        let found = Tensor::from_slice(&sum.values).view_as(&expected) / examples.len() as f64;
        let error = ((found - &expected).norm() / expected.norm()).double_value(&[]);
        assert!(error < tolerance.into(), "{name}: {error}");
    }
}

fn assert_device_gives_autograds(backend: Backend, tolerance: f32) {
    for model in [model(), model_of(NetworkShape { width: 9, layers: 1, features: false, ..PLAIN })] {
        let learner = learner_from(GraphCheckpoint::starting_from(model.clone()), backend);
        let device = device_of(backend);
        let weights = FlatWeights::from_arrays(&model.tensors(), &model.weights, device).unwrap();
        let gradients = FlatWeights::zeros(&model.tensors(), device).unwrap();
        let [network, network_gradients] =
            [&weights, &gradients].map(|flat| NetworkTensors::new(flat.views()).unwrap());

        let batch = PackedBatch::new(&mixed_examples(), model.encoding(), HostBuffer::new(device)).unwrap();
        let _ = batch.write_gradients(&network, &network_gradients).unwrap();
        assert_autograds(&model, gradients.to_arrays().unwrap(), &*learner, tolerance);
    }
}

#[test]
fn the_written_backward_passes_give_the_gradients_of_autograd() {
    assert_device_gives_autograds(cpu_as_gpu(), 1e-4);

    for kernel in Kernel::available() {
        for (precision, tolerance) in [(Precision::F32, 1e-4), (Precision::Int8, 0.15)] {
            for model in [SHAPE, PLAIN].map(model_of) {
                let learner =
                    CpuLearner::new(GraphCheckpoint::starting_from(model.clone()), kernel, precision);
                assert_autograds(&model, learner.gradients(&mixed_examples()), &learner, tolerance);
            }
        }
    }
}

#[test]
fn a_step_of_the_default_network_takes_few_operations() {
    for (parts, most) in [(PLAIN, 410), (SHAPE, 680)] {
        let model = model_of(NetworkShape { width: 48, layers: 6, ..parts });
        let batch =
            PackedBatch::new(&mixed_examples(), model.encoding(), HostBuffer::new(tch::Device::Cpu)).unwrap();
        let mut learner = TorchLearner::new(GraphCheckpoint::starting_from(model), cpu_as_gpu()).unwrap();

        let operations = count_operations(|| _ = learner.step(&batch, &FIT).unwrap());
        println!("{operations:?}");
        assert!((100..=most).contains(&operations.calls), "{operations:?}");
    }
}

#[test]
fn libtorch_takes_the_switch_for_tf32() {
    let _turn = with_tf32_off();
    assert_eq!([true, false].map(allow_tf32), [true, false]);
}

#[test]
fn muon_brings_singular_values_close_to_one() {
    let scales = Tensor::linspace(0.1, 5.0, 50, (Kind::Float, tch::Device::Cpu));
    let matrix = Tensor::from_slice(&model().weights.embed_node.values[..1000]).view([1, 20, 50]) * scales;

    let (_, values, _) = orthogonalise(&matrix).unwrap().svd(true, false);
    assert!(values.min().double_value(&[]) > 0.6 && values.max().double_value(&[]) < 1.25, "{values}");
}

#[test]
fn adamw_takes_the_same_steps_as_libtorchs() {
    let mut ours = Optimiser::new(&untrained(), tch::Device::Cpu).unwrap();
    let mut gradient = FlatWeights::zeros(&model().tensors(), tch::Device::Cpu).unwrap();

    let store = VarStore::new(tch::Device::Cpu);
    let theirs = store.root().var_copy("w", &ours.latest.outer);
    let mut reference =
        AdamW { beta1: 0.9, beta2: 0.99, wd: 0.1, eps: 1e-6, amsgrad: false }.build(&store, 0.05).unwrap();

    for number in 1..=20 {
        reference.backward_step(&theirs.square().sum(Kind::Float));
        gradient.all.copy_(&(&ours.latest.all * 2.0));
        ours.step(&gradient, StepSettings { number, rate: 0.05, decay: 0.1, averaging: 1.0 }).unwrap();
    }
    assert!(ours.average.outer.allclose(&theirs, 1e-4, 1e-5, false));
}

mod needs_cuda {
    use super::*;

    #[test]
    #[ignore = "needs a GPU"]
    fn cuda_gives_the_gradients_of_autograd() {
        let _turn = with_tf32_off();
        let cuda = Backend::on(Device::Cuda(0));
        assert_device_gives_autograds(cuda.with_precision(Precision::F32), 1e-3);
        assert_device_gives_autograds(cuda, 0.03);
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn the_network_learns_on_cuda() {
        let _turn = with_tf32_off();
        assert_learns_lines_and_margins(Backend::on(Device::Cuda(0)));
    }
}
