//! The network against symmetry, autograd, libtorch's own optimiser and brute force.

mod fitting;
mod inference;
mod loss;

use std::sync::{Mutex, MutexGuard, PoisonError};

use dotzero_core::game::Position;
use dotzero_core::rng::Rng;
use dotzero_core::testing::{board, random_position};
use dotzero_network::{Backend, Device, GraphModel, NetworkShape, TensorLibrary};

use crate::Libtorch;
use crate::beyond_tch::allow_tf32;

const SHAPE: NetworkShape = NetworkShape { width: 24, layers: 2, features: true, ..NetworkShape::GRAPH };
/// That of the first models.
const PLAIN: NetworkShape = NetworkShape { gated: false, option_states: false, ..SHAPE };

/// The switch for TF32 holds for the whole process, so the tests that set it or depend on it take turns.
fn with_tf32_off() -> MutexGuard<'static, ()> {
    static SWITCH: Mutex<()> = Mutex::new(());
    let turn = SWITCH.lock().unwrap_or_else(PoisonError::into_inner);
    allow_tf32(false);
    turn
}

fn cpu_as_gpu() -> Backend {
    Backend::on(Device::CpuAsGpu)
}

/// With larger outputs than an untrained model has, so that differences show.
fn model() -> GraphModel {
    model_of(SHAPE)
}

fn model_of(shape: NetworkShape) -> GraphModel {
    let mut model = GraphModel::untrained(shape, &mut Rng::seeded(1));
    for weight in model.weights.each_mut().into_vec().into_iter().flat_map(|array| &mut array.values) {
        *weight *= 3.0;
    }
    model
}

fn mixed_positions() -> Vec<Position> {
    let mut rng = Rng::seeded(2);
    let sizes = ["1x1", "5x3", "4x4", "1x6", "20x20"].map(board).into_iter().cycle().take(20);
    sizes.map(|board| random_position(board, board.line_count() * 5 / 8, &mut rng)).collect()
}

#[track_caller]
fn assert_close(a: &[f32], b: &[f32], tolerance: f32) {
    let scale = a.iter().fold(0.1, |most: f32, x| most.max(x.abs()));
    assert_eq!(a.len(), b.len());
    assert!(a.iter().zip(b).all(|(a, b)| (a - b).abs() <= tolerance * scale), "{a:?}\n{b:?}");
}
