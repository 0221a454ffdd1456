use std::collections::{HashMap, HashSet};

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use tch::{Kind, Tensor};

use super::*;
use crate::base::stop::Stop;
use crate::base::testing::skip;
use crate::dataset::{Example, LineFacts, Packed, Row, Window};
use crate::game::testing::{BruteForce, board, random_position};
use crate::game::{Candidates, Game, Line, Offer, Position};
use crate::search::{Evaluator, MARGIN_BINS};
use crate::stats::Rng;

const SHAPE: Shape = Shape { width: 24, layers: 2, features: true };
const FIT: FitSettings =
    FitSettings { batch: 64, rate: 0.01, decay: 0.0, average: 20, window: 1, reuse: 1.0 };

/// With larger outputs than an untrained model has, so that differences show.
fn model() -> Model {
    let mut model = Model::untrained(SHAPE, &mut Rng::seeded(1));
    model.weights.iter_mut().flatten().for_each(|weight| *weight *= 3.0);
    model
}

fn mixed_positions() -> Vec<Position> {
    let mut rng = Rng::seeded(2);
    let sizes = ["1x1", "5x3", "4x4", "1x6", "20x20"].map(board).into_iter().cycle().take(20);
    sizes.map(|board| random_position(board, board.line_count() * 5 / 8, &mut rng)).collect()
}

fn outputs(backend: Backend, positions: &[Position]) -> Vec<f32> {
    let network = NetworkEvaluator::new(&model(), backend).unwrap();
    network.run(&network.batch(positions)).unwrap()
}

fn assert_close(a: &[f32], b: &[f32], tolerance: f32) {
    let scale = a.iter().fold(0.1, |most: f32, x| most.max(x.abs()));
    assert_eq!(a.len(), b.len());
    assert!(a.iter().zip(b).all(|(a, b)| (a - b).abs() <= tolerance * scale), "{a:?}\n{b:?}");
}

#[test]
fn every_symmetry_maps_outputs_as_it_maps_lines() {
    for position in mixed_positions() {
        let plain = outputs(Backend::CPU, &[position]);
        let (lines, margins) = plain.split_at(position.free_count());
        assert!(position.free_count() < 10 || lines.iter().any(|logit| (logit - lines[0]).abs() > 0.05));
        for symmetry in position.board().symmetries() {
            let score = [position.mover(), position.mover().other()].map(|side| position.boxes_of(side));
            let image = Position::unscored(position.board(), symmetry.free_lines(&position));
            let image = image.with_score(score, position.mover()).unwrap();
            let mirrored = outputs(Backend::CPU, &[image]);
            let by_line: HashMap<Line, f32> = image.free_lines().zip(mirrored.iter().copied()).collect();
            assert_close(
                lines,
                &position.free_lines().map(|line| by_line[&symmetry.line(line)]).collect::<Vec<_>>(),
                1e-3,
            );
            assert_close(margins, &mirrored[lines.len()..], 1e-3);
        }
    }
}

#[test]
fn a_position_gets_the_same_answer_alone_as_among_other_boards() {
    let positions = mixed_positions();
    let alone: Vec<Vec<f32>> = positions.iter().map(|&position| outputs(Backend::CPU, &[position])).collect();
    let (lines, margins): (Vec<_>, Vec<_>) =
        alone.iter().map(|all| all.split_at(all.len() - MARGIN_BINS)).unzip();
    assert_close(&outputs(Backend::CPU, &positions), &[lines.concat(), margins.concat()].concat(), 1e-4);
}

#[test]
fn lines_that_share_an_option_are_worth_the_same_where_nothing_is_on_offer() {
    let (truth, mut layout) = (BruteForce::new(board("3x2")), layout::Layout::default());
    for position in truth.positions(1).skip(1).filter(|position| position.offer() == Offer::Nothing) {
        layout.read(&position, true);
        let mut margins = HashMap::new();
        for line in position.free_lines() {
            let margin = truth.line_margin(&position, line);
            assert_eq!(*margins.entry(layout.option(line)).or_insert(margin), margin, "{position:?}");
        }
        // Otherwise the network could not tell two candidates apart.
        let options: HashSet<_> =
            Candidates::of(&position, true).lines().map(|line| layout.option(line)).collect();
        assert_eq!(options.len(), Candidates::of(&position, true).len(), "{position:?}");
    }
}

#[test]
fn the_lead_changes_the_priors_but_not_the_margin() {
    let behind = mixed_positions()[4];
    let closed = behind.board().box_count() - behind.open_boxes();
    let [ahead, behind] =
        [[closed, 0], [0, closed]].map(|score| behind.with_score(score, behind.mover()).unwrap());
    let [ahead, behind] = [ahead, behind].map(|position| outputs(Backend::CPU, &[position]));
    let lines = ahead.len() - MARGIN_BINS;
    assert!(ahead[..lines] != behind[..lines] && ahead[lines..] == behind[lines..]);
}

#[test]
fn a_grown_network_gives_the_same_answers_and_its_new_parts_learn() {
    let shape = Shape { width: 31, layers: 3, ..SHAPE };
    let (grown, positions) = (model().grown(shape, &mut Rng::seeded(3)).unwrap(), mixed_positions());
    let found = NetworkEvaluator::new(&grown, Backend::CPU).unwrap().run(&Batch::new(&positions, true));
    assert_close(&outputs(Backend::CPU, &positions), &found.unwrap(), 1e-4);
    let mut learner = Learner::new(&grown, Backend::CPU).unwrap();
    fit(&mut learner, &exact_rows(&BruteForce::new(board("3x2"))), 0..5, 1).unwrap();
    let fitted = learner.model().unwrap();
    let mut hidden = shape.parts().into_iter().zip(&fitted.weights).filter(|(part, _)| part.is_hidden);
    assert!(
        hidden
            .all(|(_, weights)| weights.iter().filter(|&&weight| weight == 0.0).count() < weights.len() / 10)
    );
    assert!(grown.grown(SHAPE, &mut Rng::seeded(3)).is_err());
}

#[test]
fn padding_changes_no_answer() {
    let (network, positions) = (NetworkEvaluator::new(&model(), Backend::CPU).unwrap(), mixed_positions());
    let padded = Batch::new(&positions, true).padded_for(Kind::BFloat16);
    assert!(padded.graph.positions.len() == 32 && padded.graph.nodes.len().is_multiple_of(64));
    assert_close(&outputs(Backend::CPU, &positions), &network.run(&padded).unwrap(), 1e-5);
}

#[test]
fn bf16_is_close_to_f32_and_a_cpu_uses_it_for_large_batches_only() {
    let (positions, bf16) = (mixed_positions().repeat(3), Backend::CPU.with_precision(Precision::Bf16));
    let (exact, rough) = (outputs(Backend::CPU, &positions), outputs(bf16, &positions));
    assert_ne!(exact, rough);
    assert_close(&exact, &rough, 0.05);
    assert_eq!(outputs(Backend::CPU, &positions[..4]), outputs(bf16, &positions[..4]));
}

#[test]
fn cuda_agrees_with_the_cpu_and_learns() {
    let Ok(cuda) = Backend::find(Device::Cuda(0)) else { return skip("there is no GPU") };
    let (positions, truth) = (mixed_positions(), BruteForce::new(board("3x2")));
    assert_close(
        &outputs(Backend::CPU, &positions),
        &outputs(cuda.with_precision(Precision::F32), &positions),
        1e-3,
    );
    assert_close(&outputs(Backend::CPU, &positions[..4]), &outputs(cuda, &positions[..4]), 0.05);
    let mut learner = learner(cuda);
    fit(&mut learner, &exact_rows(&truth), 0..300, 2).unwrap();
    assert!(accuracy(&learner.model().unwrap(), &truth) > 0.9);
}

#[test]
fn a_damaged_foreign_or_mismatched_file_is_refused_by_name() {
    let good = model().to_bytes().unwrap();
    assert!(Model::from_bytes(&good).unwrap() == model());
    let edited = |from: &str, to: &str| {
        let at = good.windows(from.len()).position(|window| window == from.as_bytes()).unwrap();
        [&good[..at], to.as_bytes(), &good[at + from.len()..]].concat()
    };
    let foreign =
        safetensors::serialize([("w", TensorView::new(Dtype::F32, vec![1], &[0; 4]).unwrap())], None)
            .unwrap();
    let folder = tempfile::tempdir().unwrap();
    for (bytes, cause) in [
        (vec![], "not a safetensors file"),
        (good[..good.len() - 1].to_vec(), "cut off"),
        ([&[0xff; 8], &good[8..]].concat(), "not a safetensors file"),
        (foreign, "another program"),
        (edited(r#"width\":24"#, r#"width\":25"#), "`embed.node` has the shape [233, 24], not [233, 25]"),
        (edited(r#"layers\":2"#, r#"layers\":3"#), "`node.whole` has the shape [2, 24, 48], not [3, 24, 48]"),
        (edited("margin.out", "margin.owt"), "`margin.out` is missing"),
        (edited(r#""version\":1"#, r#""version\":2"#), "newer dotzero"),
        (edited(r#"features_version\":2"#, r#"features_version\":3"#), "newer dotzero"),
        (edited(r#"features_version\":2"#, r#"features_version\":1"#), "before any release"),
        (edited("F32", "I32"), "not F32"),
        ([&good[..good.len() - 4], &f32::NAN.to_le_bytes()].concat(), "not finite"),
        (learner(Backend::CPU).checkpoint().unwrap(), "checkpoint"),
    ] {
        let path = folder.path().join("bad.safetensors");
        std::fs::write(&path, bytes).unwrap();
        let error = format!("{:#}", Model::load(&path).err().unwrap());
        assert!(error.contains("bad.safetensors") && error.contains(cause), "{error}");
    }
    assert_eq!(SafeTensors::deserialize(&good).unwrap().len(), SHAPE.parts().len());
}

#[test]
fn muon_brings_singular_values_close_to_one() {
    for shape in [[20, 50], [50, 20]] {
        let numbers = &model().weights[0][..1000];
        let matrix = Tensor::from_slice(numbers).view(shape)
            * Tensor::linspace(0.1, 5.0, shape[1], (Kind::Float, tch::Device::Cpu));
        let (_, values, _) = optimiser::orthogonalise(&matrix).unwrap().svd(true, false);
        assert!(values.min().double_value(&[]) > 0.6 && values.max().double_value(&[]) < 1.25, "{values}");
    }
}

#[test]
fn adamw_takes_the_same_steps_as_libtorchs() {
    use tch::nn::{AdamW, OptimizerConfig, VarStore};
    let (start, store) = (Tensor::from_slice(&[1.0f32, -2.0, 0.5]), VarStore::new(tch::Device::Cpu));
    let theirs = store.root().var_copy("w", &start);
    let mut reference =
        AdamW { beta1: 0.9, beta2: 0.99, wd: 0.1, eps: 1e-6, amsgrad: false }.build(&store, 0.05).unwrap();
    let [average, momentum, variance] = [(); 3].map(|()| start.zeros_like());
    let mut ours = optimiser::Parameter { is_hidden: false, weights: start, average, momentum, variance };
    for number in 1..=20 {
        reference.backward_step(&theirs.square().sum(Kind::Float));
        ours.update(
            &(&ours.weights * 2.0),
            optimiser::Step { number, rate: 0.05, decay: 0.1, kind: Kind::Float, averaging: 1.0 },
        )
        .unwrap();
    }
    assert!(ours.average.allclose(&theirs, 1e-4, 1e-5, false));
}

fn learner(backend: Backend) -> Learner {
    Learner::new(&Model::untrained(SHAPE, &mut Rng::seeded(1)), backend).unwrap()
}

/// Positions of 3x2 in which the choice matters.
fn choices(truth: &BruteForce, seed: u64) -> impl Iterator<Item = Position> {
    let mut rng = Rng::seeded(seed);
    let positions = (7..=12).cycle().map(move |left| random_position(board("3x2"), left, &mut rng));
    positions
        .filter(|p| Candidates::of(p, true).lines().any(|line| truth.line_margin(p, line) < truth.margin(p)))
}

fn exact_rows(truth: &BruteForce) -> Window {
    let (mut packed, mut window) = (Packed::default(), Window::default());
    for position in choices(truth, 1).take(2000) {
        let mut row = Row::new(Game::starting_at(position, vec![]));
        row.set_margins(
            position.free_lines().map(|line| (line, truth.line_margin(&position, line))).collect(),
        );
        packed.push(&row);
    }
    window.push(packed);
    window
}

fn batches(steps: std::ops::Range<usize>) -> impl Iterator<Item = Vec<usize>> {
    steps.map(|step| (0..FIT.batch).map(|at| (step * FIT.batch + at) % 2000).collect())
}

fn fit(
    learner: &mut Learner,
    window: &Window,
    steps: std::ops::Range<usize>,
    threads: usize,
) -> anyhow::Result<Losses> {
    learner.fit(window, batches(steps), &FIT, threads, &Stop::default())
}

/// The share of fresh positions where the first choice keeps the outcome and the margin is right.
fn accuracy(model: &Model, truth: &BruteForce) -> f64 {
    let positions: Vec<Position> = choices(truth, 2).take(400).collect();
    let evaluations = NetworkEvaluator::new(model, Backend::CPU).unwrap().evaluate(&positions).unwrap();
    let right = positions.iter().zip(evaluations).filter(|(position, evaluation)| {
        let candidates = Candidates::of(position, true);
        let (line, _) = candidates
            .lines()
            .zip(evaluation.priors(&candidates))
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .unwrap();
        let outcome = |margin: i32| (position.lead() + margin).signum();
        outcome(truth.line_margin(position, line)) == outcome(truth.margin(position))
            // With a lead that the true margin just keeps or just overturns, the value must say so.
            && [1, -1].iter().all(|&end| evaluation.value(end - truth.margin(position)) * end as f32 > 0.0)
    });
    right.count() as f64 / positions.len() as f64
}

#[test]
fn the_network_learns_both_lines_and_margins() {
    let (truth, mut learner) = (BruteForce::new(board("3x2")), learner(Backend::CPU));
    let before = accuracy(&learner.model().unwrap(), &truth);
    fit(&mut learner, &exact_rows(&truth), 0..300, 2).unwrap();
    let after = accuracy(&learner.model().unwrap(), &truth);
    assert!(before < 0.3 && after > 0.9, "{before} {after}");
}

#[test]
fn a_checkpoint_goes_on_exactly_and_notices_damage() {
    let (window, folder) = (exact_rows(&BruteForce::new(board("3x2"))), tempfile::tempdir().unwrap());
    let (mut unbroken, path) = (learner(Backend::CPU), folder.path().join("checkpoint"));
    fit(&mut unbroken, &window, 0..5, 2).unwrap();
    let mut bytes = unbroken.checkpoint().unwrap();
    std::fs::write(&path, &bytes).unwrap();
    let mut resumed = Learner::from_checkpoint(Checkpoint::read(&path).unwrap(), Backend::CPU).unwrap();
    for learner in [&mut unbroken, &mut resumed] {
        fit(learner, &window, 5..10, 2).unwrap();
    }
    assert!(unbroken.checkpoint().unwrap() == resumed.checkpoint().unwrap());
    *bytes.iter_mut().nth_back(3).unwrap() ^= 1;
    std::fs::write(&path, &bytes).unwrap();
    assert!(format!("{:#}", Checkpoint::read(&path).err().unwrap()).contains("checksum"));
}

#[test]
fn sharing_a_batch_and_feeding_a_device_take_the_same_steps() {
    let window = exact_rows(&BruteForce::new(board("3x2")));
    let [mut alone, mut shared, mut fed] = [(); 3].map(|()| learner(Backend::CPU));
    let (losses, shared_losses) =
        (fit(&mut alone, &window, 0..7, 1).unwrap(), fit(&mut shared, &window, 0..7, 2).unwrap());
    assert!(
        (losses.policy - shared_losses.policy).abs() < 1e-3
            && (losses.margin - shared_losses.margin).abs() < 1e-3
    );
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let _ = fed.fit_fed(&window, batches(0..7), &FIT, &pool).unwrap();
    assert_close(&fed.model().unwrap().weights.concat(), &alone.model().unwrap().weights.concat(), 0.01);
}

#[test]
fn the_written_backward_pass_gives_the_gradients_of_autograd() {
    let example = |position: Position| {
        let (lines, margin) = (position.free_count(), position.open_boxes() as i32 % 2);
        let lines = match lines % 3 {
            0 => LineFacts::Shares((0..lines).map(|line| f32::from(line == 1)).collect()),
            _ => LineFacts::Margins((0..lines as i32).map(|line| margin - 2 * (line % 4)).collect()),
        };
        Example { position, margin, value: (margin == 0).then_some(0.3), lines }
    };
    let lesson = || loss::Lesson::new(SHAPE, &mixed_positions().into_iter().map(example).collect::<Vec<_>>());
    let weights = |kind| forward::to_tensors(SHAPE, &model().weights, tch::Device::Cpu, kind).unwrap();
    let tracked: Vec<Tensor> = weights(Kind::Float).iter().map(|t| t.set_requires_grad(true)).collect();
    let (expected, _) = lesson().gradients(&tracked, tch::Device::Cpu, 20).unwrap();
    for (kind, errors) in [(Kind::Float, 0.0..1e-4), (Kind::BFloat16, 1e-4..0.15)] {
        let (found, _) = lesson().gradients_on_cpu(&weights(kind), 20).unwrap();
        assert_eq!(found.len(), expected.len());
        for ((found, expected), part) in found.iter().zip(&expected).zip(SHAPE.parts()) {
            let error = ((found.view_as(expected) - expected).norm() / expected.norm()).double_value(&[]);
            assert!(errors.contains(&error), "{} in {kind:?}: {error}", part.name);
        }
    }
}

#[test]
fn running_out_of_memory_names_the_setting() {
    let error = Tensor::f_empty([1 << 50], (Kind::Float, tch::Device::Cpu)).unwrap_err();
    assert_eq!(
        device::explain(&error, "fit.batch").to_string(),
        "the device ran out of memory; lower fit.batch"
    );
}
