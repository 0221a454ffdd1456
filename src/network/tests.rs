use dotzero_core::game::Position;
use dotzero_core::rng::Rng;
use dotzero_network::encoding::Batch;
use dotzero_network::{Backend, ForwardPass, Model, Network};
use serde::Deserialize;

use super::*;

#[derive(Deserialize)]
struct Pinned {
    model: String,
    position: String,
    /// Of each free line, and then of each bin of the margin.
    logits: Vec<f32>,
}

const OF_FEATURES_2: &str = include_str!("../../tests/fixtures/version-1/logits.jsonl");
const OF_FEATURES_3: &str = include_str!("../../tests/fixtures/features-3/logits.jsonl");

fn pinned(rows: &str) -> Vec<Pinned> {
    let pinned: Vec<Pinned> = rows.lines().map(|row| serde_json::from_str(row).unwrap()).collect();
    assert!(pinned.len() >= 14);
    pinned
}

fn logits(mut pass: Box<dyn ForwardPass>, position: Position) -> Vec<f32> {
    let batch = Batch::new(&[position], pass.encoding());
    let logits = pass.run(&batch).unwrap();
    logits.of_lines(&batch).chain(logits.margins.clone()).collect()
}

fn assert_keeps_the_pinned_logits(forward_pass: impl Fn(Model) -> Box<dyn ForwardPass>) {
    for Pinned { model, position, logits: expected } in pinned(&[OF_FEATURES_2, OF_FEATURES_3].concat()) {
        // The model that was built in then is a fixture now.
        let model = model.replace("models/default", "tests/fixtures/version-1/built-in");
        let found = logits(forward_pass(load_model(model.as_ref()).unwrap()), position.parse().unwrap());
        assert_eq!(found.len(), expected.len());

        // Beside a logit of -150, f32 has too few bits left for 1e-4.
        let largest = expected.iter().fold(0.0, |largest: f32, logit| largest.max(logit.abs()));
        let tolerance = 1e-4 * (largest / 25.0).max(1.0);
        for (found, expected) in found.iter().zip(&expected) {
            assert!((found - expected).abs() <= tolerance, "{model}, {position}: {found} for {expected}");
        }
    }
}

#[test]
fn released_models_keep_their_logits_on_our_own_kernels() {
    assert_keeps_the_pinned_logits(|model| {
        Network::new(model, Backend::CPU_IN_F32).unwrap().forward_pass().unwrap()
    });
}

#[test]
#[cfg(feature = "libtorch")]
fn released_models_keep_their_logits_on_libtorch() {
    use dotzero_network::TensorLibrary;

    assert_keeps_the_pinned_logits(|model| {
        dotzero_torch::Libtorch.forward_pass(&model.graph().unwrap(), Backend::CPU_IN_F32).unwrap()
    });
}

#[test]
fn a_released_model_grows_into_the_newest_features_with_the_same_answers() {
    let released =
        load_model("tests/fixtures/version-1/built-in.safetensors".as_ref()).unwrap().graph().unwrap();
    let grown = released.grown(released.shape, &mut Rng::seeded(1)).unwrap();
    assert_ne!(released.feature_version, grown.feature_version);

    let networks =
        [released, grown].map(|model| Network::new(Model::from(model), Backend::CPU_IN_F32).unwrap());
    for pinned in pinned(OF_FEATURES_2) {
        let position = pinned.position.parse().unwrap();
        let [before, after] =
            networks.each_ref().map(|network| logits(network.forward_pass().unwrap(), position));
        assert_eq!(before, after);
    }
}

#[test]
fn the_built_in_model_quantises_well() {
    let network = Network::new(built_in_model().unwrap(), Backend::CPU).unwrap();
    assert_eq!((network.backend, network.remark()), (Backend::CPU, None));
}

/// The number is that of the portable kernel. It changes only with the way of quantising, or with the order of a sum.
#[test]
fn int8_gives_the_same_bits_on_every_machine() {
    let mut hasher = crc32fast::Hasher::new();

    for pinned in pinned(OF_FEATURES_2).iter().filter(|pinned| pinned.model.starts_with("tests/fixtures")) {
        let network = Network::new(load_model(pinned.model.as_ref()).unwrap(), Backend::CPU).unwrap();
        for logit in logits(network.forward_pass().unwrap(), pinned.position.parse().unwrap()) {
            hasher.update(&logit.to_le_bytes());
        }
    }
    assert_eq!(hasher.finalize(), 675_458_181);
}

#[test]
fn a_file_that_is_no_model_is_refused_by_name() {
    let error = format!("{:#}", load_model("Cargo.toml".as_ref()).err().unwrap());
    assert!(error.contains("Cargo.toml") && error.contains("not a safetensors file"), "{error}");
}
