use dotzero_network::encoding::Batch;
use serde::Deserialize;

use super::*;

#[derive(Deserialize)]
struct Pinned {
    model: String,
    position: String,
    /// Of each free line, and then of each bin of the margin.
    logits: Vec<f32>,
}

#[test]
fn released_models_keep_their_logits() {
    let rows = include_str!("../../tests/fixtures/version-1/logits.jsonl").lines();
    assert_eq!(rows.clone().count(), 14);

    for row in rows {
        let pinned: Pinned = serde_json::from_str(row).unwrap();
        let model = load_model(pinned.model.as_ref()).unwrap();
        let mut batch = Batch::new(&[pinned.position.parse().unwrap()], model.encoding());
        let logits = Network::new(model, Backend::CPU).forward_pass().unwrap().run(&mut batch).unwrap();
        let found: Vec<f32> = logits.of_lines(&batch).chain(logits.margins.clone()).collect();

        assert_eq!(found.len(), pinned.logits.len());
        for (found, expected) in found.iter().zip(&pinned.logits) {
            // A logit of -150 has too few bits left for 1e-4, and its last ones differ between processors.
            assert!(
                (found - expected).abs() <= 1e-4 * (expected.abs() / 10.0).max(1.0),
                "{}, {}: {found} for {expected}",
                pinned.model,
                pinned.position
            );
        }
    }
}

#[test]
fn a_file_that_is_no_model_is_refused_by_name() {
    let error = format!("{:#}", load_model("Cargo.toml".as_ref()).err().unwrap());
    assert!(error.contains("Cargo.toml") && error.contains("not a safetensors file"), "{error}");
}
