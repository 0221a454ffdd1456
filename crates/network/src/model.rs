//! A model: a network's shape and weights as plain numbers, and the bytes of its file.

use anyhow::{Result, ensure};
use dotzero_core::rng::Rng;
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use crate::encoding::{Encoding, FeatureVersion};
use crate::tensor_file::{self, TensorFile};
use crate::weights::checksum;
use crate::{Array, NetworkShape, TensorSpec, Weights};

const FORMAT: &str = "model";
const VERSION: u64 = 1;

#[derive(Clone, PartialEq)]
pub struct Model {
    pub shape: NetworkShape,
    /// A model keeps its version however long it is trained. Only growing changes it.
    pub feature_version: FeatureVersion,
    pub training: TrainingRecord,
    pub weights: Weights<Array>,
}

/// How a model was trained.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct TrainingRecord {
    /// `backward`, `pure` or `fit`; empty before any training.
    pub method: String,
    pub boards: Vec<String>,
    /// The generations behind it, over all runs. Backward training carries on from here.
    pub stage: u32,
    /// The rows that it was fitted to, counting repeats.
    pub rows_fitted: u64,
    pub seed: u64,
    /// The rows that its last batches were drawn from, or would have been but for a new start. Older files have 0.
    pub window_rows: usize,
    /// Those that it was last trained with, for a run that starts from it. Older files lack them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settings: Option<serde_json::Value>,
}

/// What the files of models and of checkpoints say about the model.
#[derive(Deserialize, Serialize)]
pub(crate) struct Header {
    format: String,
    version: u64,
    features_version: u32,
    network: NetworkShape,
    training: TrainingRecord,
}

impl Model {
    pub fn untrained(shape: NetworkShape, rng: &mut Rng) -> Model {
        Model::random(shape, FeatureVersion::NEWEST, rng)
    }

    pub(crate) fn random(shape: NetworkShape, feature_version: FeatureVersion, rng: &mut Rng) -> Model {
        let weights = shape.tensors(feature_version).map(|spec| {
            let mut array = Array::zeros(&spec.shape);
            array.values.fill_with(|| spec.deviation * rng.sample::<f32, _>(StandardNormal));
            array
        });
        Model { shape, feature_version, training: TrainingRecord::default(), weights }
    }

    /// How positions become this model's input.
    pub fn encoding(&self) -> Encoding {
        Encoding { version: self.feature_version, has_features: self.shape.features }
    }

    pub fn tensors(&self) -> Weights<TensorSpec> {
        self.shape.tensors(self.feature_version)
    }

    /// Whether its games considered only the candidates, if it records that.
    pub fn was_trained_on_candidates(&self) -> Option<bool> {
        self.training.settings.as_ref()?["selfplay"]["reduce"].as_bool()
    }

    /// Tells models' weights apart.
    pub fn checksum(&self) -> u32 {
        checksum(self.weights.iter())
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Model> {
        let file = TensorFile::open(bytes, FORMAT, VERSION)?;
        let model = Model::read(&file, file.header()?, "")?;

        let found = file.tensor_count();
        let expected = model.weights.iter().count();
        ensure!(found == expected, "it has {found} tensors, but its header describes {expected}");
        Ok(model)
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        tensor_file::to_bytes(&self.header(FORMAT, VERSION), &[("", &self.weights)])
    }

    /// The model whose tensors have `prefix` before their names.
    pub(crate) fn read(file: &TensorFile, header: Header, prefix: &str) -> Result<Model> {
        let feature_version = FeatureVersion::from_number(header.features_version)?;
        let shape = header.network;
        shape.check()?;

        let weights = file.weights(prefix, shape.tensors(feature_version))?;
        Ok(Model { shape, feature_version, training: header.training, weights })
    }

    pub(crate) fn header(&self, format: &str, version: u64) -> Header {
        Header {
            format: format.into(),
            version,
            features_version: self.feature_version.number(),
            network: self.shape,
            training: self.training.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use safetensors::Dtype;
    use safetensors::tensor::TensorView;

    use super::*;
    use crate::Checkpoint;

    fn model() -> Model {
        Model::untrained(NetworkShape { width: 24, layers: 2, features: true }, &mut Rng::seeded(1))
    }

    #[test]
    fn a_model_comes_back_from_its_bytes() {
        assert!(Model::from_bytes(&model().to_bytes().unwrap()).unwrap() == model());
    }

    #[test]
    fn a_damaged_foreign_or_mismatched_file_is_refused_with_the_cause() {
        let good = model().to_bytes().unwrap();
        let edited = |from: &str, to: &str| {
            let at = good.windows(from.len()).position(|window| window == from.as_bytes()).unwrap();
            [&good[..at], to.as_bytes(), &good[at + from.len()..]].concat()
        };
        let tensor = TensorView::new(Dtype::F32, vec![1], &[0; 4]).unwrap();
        let foreign = safetensors::serialize([("w", tensor)], None).unwrap();

        for (bytes, cause) in [
            (vec![], "not a safetensors file"),
            (good[..good.len() - 1].to_vec(), "cut off"),
            ([&[0xff; 8], &good[8..]].concat(), "not a safetensors file"),
            (foreign, "another program"),
            (edited(r#"width\":24"#, r#"width\":25"#), "`embed.node` has the shape [377, 24], not [377, 25]"),
            (
                edited(r#"layers\":2"#, r#"layers\":3"#),
                "`node.whole` has the shape [2, 24, 48], not [3, 24, 48]",
            ),
            (edited("margin.out", "margin.owt"), "`margin.out` is missing"),
            (edited(r#""version\":1"#, r#""version\":2"#), "newer dotzero"),
            (edited(r#"features_version\":3"#, r#"features_version\":4"#), "newer dotzero"),
            (edited(r#"features_version\":3"#, r#"features_version\":1"#), "before any release"),
            (edited("F32", "I32"), "not F32"),
            ([&good[..good.len() - 4], &f32::NAN.to_le_bytes()].concat(), "not finite"),
            (Checkpoint::starting_from(model()).to_bytes().unwrap(), "checkpoint"),
        ] {
            let error = format!("{:#}", Model::from_bytes(&bytes).err().unwrap());
            assert!(error.contains(cause), "{error}");
        }
    }
}
