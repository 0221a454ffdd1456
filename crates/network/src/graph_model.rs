//! A model of our graph network: its shape and weights as plain numbers, and the bytes of its file.

use anyhow::{Result, ensure};
use dotzero_core::rng::Rng;
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::encoding::{Encoding, FeatureVersion};
use crate::header::{Header, MODEL, TrainingRecord};
use crate::tensor_file::{self, TensorFile};
use crate::weights::checksum;
use crate::{Array, NetworkShape, TensorSpec, Weights};

#[derive(Clone, PartialEq)]
pub struct GraphModel {
    pub shape: NetworkShape,
    /// A model keeps its version however long it is trained. Only growing changes it.
    pub feature_version: FeatureVersion,
    pub training: TrainingRecord,
    pub weights: Weights<Array>,
}

impl GraphModel {
    pub fn untrained(shape: NetworkShape, rng: &mut Rng) -> GraphModel {
        GraphModel::random(shape, FeatureVersion::NEWEST, rng)
    }

    pub(crate) fn random(shape: NetworkShape, feature_version: FeatureVersion, rng: &mut Rng) -> GraphModel {
        let weights = shape.tensors(feature_version).map(|spec| {
            let mut array = Array::zeros(&spec.shape);
            array.values.fill_with(|| spec.deviation * rng.sample::<f32, _>(StandardNormal));
            array
        });
        GraphModel { shape, feature_version, training: TrainingRecord::default(), weights }
    }

    /// How positions become this model's input.
    pub fn encoding(&self) -> Encoding {
        Encoding { version: self.feature_version, has_features: self.shape.features }
    }

    pub fn tensors(&self) -> Weights<TensorSpec> {
        self.shape.tensors(self.feature_version)
    }

    /// Tells models' weights apart.
    pub fn checksum(&self) -> u32 {
        checksum(self.weights.iter())
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<GraphModel> {
        let file = TensorFile::open(bytes, MODEL)?;
        let model = GraphModel::read(&file, file.header()?, "")?;

        let found = file.tensor_count();
        let expected = model.weights.iter().filter(|array| !array.values.is_empty()).count();
        ensure!(found == expected, "it has {found} tensors, but its header describes {expected}");
        Ok(model)
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        tensor_file::to_bytes(&self.header(MODEL), tensor_file::named("", &self.weights))
    }

    /// The model whose tensors have `prefix` before their names.
    pub(crate) fn read(file: &TensorFile, header: Header, prefix: &str) -> Result<GraphModel> {
        let feature_version = FeatureVersion::from_number(header.features_version)?;
        let shape = header.network;
        shape.check()?;

        let weights = file.weights(prefix, shape.tensors(feature_version))?;
        Ok(GraphModel { shape, feature_version, training: header.training, weights })
    }

    pub(crate) fn header(&self, format: &str) -> Header {
        Header::new(format, self.feature_version.number(), self.shape, &self.training)
    }
}

#[cfg(test)]
mod tests {
    use safetensors::Dtype;
    use safetensors::tensor::TensorView;

    use super::*;
    use crate::GraphCheckpoint;

    fn model() -> GraphModel {
        GraphModel::untrained(
            NetworkShape { width: 24, layers: 2, features: true, ..NetworkShape::GRAPH },
            &mut Rng::seeded(1),
        )
    }

    #[test]
    fn a_model_comes_back_from_its_bytes() {
        assert!(GraphModel::from_bytes(&model().to_bytes().unwrap()).unwrap() == model());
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
            (edited(r#"option_states\":true"#, r#"option_states\":null"#), "header is damaged"),
            (edited("margin.out", "margin.owt"), "`margin.out` is missing"),
            (edited(r#""version\":1"#, r#""version\":2"#), "newer dotzero"),
            (edited(r#"features_version\":3"#, r#"features_version\":4"#), "newer dotzero"),
            (edited(r#"features_version\":3"#, r#"features_version\":1"#), "before any release"),
            (edited("F32", "I32"), "not F32"),
            ([&good[..good.len() - 4], &f32::NAN.to_le_bytes()].concat(), "not finite"),
            (GraphCheckpoint::starting_from(model()).to_bytes().unwrap(), "checkpoint"),
        ] {
            let error = format!("{:#}", GraphModel::from_bytes(&bytes).err().unwrap());
            assert!(error.contains(cause), "{error}");
        }
    }
}
