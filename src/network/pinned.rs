//! Released models give the logits that they gave when they were released.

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
        let network =
            NetworkEvaluator::new(&Model::load(pinned.model.as_ref()).unwrap(), Backend::CPU).unwrap();
        let found = network.run(&network.batch(&[pinned.position.parse().unwrap()])).unwrap();

        assert_eq!(found.len(), pinned.logits.len());
        for (found, expected) in found.iter().zip(&pinned.logits) {
            assert!(
                (found - expected).abs() <= 1e-4,
                "{}, {}: {found} for {expected}",
                pinned.model,
                pinned.position
            );
        }
    }
}
