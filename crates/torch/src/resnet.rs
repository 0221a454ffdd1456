//! The network of AlphaZero: Silver et al., "A General Reinforcement Learning Algorithm that Masters Chess, Shogi and Go
//! through Self-Play", 2018. The paper has 19 blocks of 256 filters, which here are `network.layers` and `network.width`.
//!
//! It departs from the paper in one place. The value head averages over the board where the paper flattens it, so that
//! one model plays every board.

use dotzero_network::NetworkShape;
use dotzero_network::planes::PLANES;
use tch::nn::{self, BatchNorm, BatchNormConfig, Conv2D, ConvConfig, Init, Linear, Path};
use tch::{Kind, Tensor};

use crate::autograd::{PlanesNetwork, Prediction};

const VALUE_HIDDEN: i64 = 256;

pub struct ResNet {
    stem: ConvNorm,
    tower: Vec<[ConvNorm; 2]>,
    policy_conv: ConvNorm,
    policy_out: Conv2D,
    value_conv: ConvNorm,
    value_hidden: Linear,
    value_out: Linear,
}

impl PlanesNetwork for ResNet {
    fn forward(&self, planes: &Tensor, train: bool) -> Prediction {
        let mut x = self.stem.apply(planes, train).relu();

        for [first, second] in &self.tower {
            let residual = second.apply(&first.apply(&x, train).relu(), train);
            x = (x + residual).relu();
        }

        let logits = self.policy_conv.apply(&x, train).relu().apply(&self.policy_out);

        let pooled = self.value_conv.apply(&x, train).relu().mean_dim(&[2, 3][..], false, Kind::Float);
        let value = pooled.apply(&self.value_hidden).relu().apply(&self.value_out).tanh();

        Prediction { logits, value }
    }
}

impl ResNet {
    pub fn boxed(path: &Path, shape: NetworkShape) -> Box<dyn PlanesNetwork> {
        let filters = shape.width as i64;
        let block =
            |index| [0, 1].map(|half| ConvNorm::new(path / "tower" / index / half, filters, filters, 3));

        Box::new(ResNet {
            stem: ConvNorm::new(path / "stem", PLANES as i64, filters, 3),
            tower: (0..shape.layers).map(block).collect(),
            policy_conv: ConvNorm::new(path / "policy_conv", filters, filters, 1),
            policy_out: nn::conv2d(path / "policy_out", filters, 2, 1, ConvConfig::default()),
            value_conv: ConvNorm::new(path / "value_conv", filters, filters, 1),
            value_hidden: nn::linear(path / "value_hidden", filters, VALUE_HIDDEN, Default::default()),
            value_out: nn::linear(path / "value_out", VALUE_HIDDEN, 1, Default::default()),
        })
    }
}

/// A convolution, and then batch normalisation.
struct ConvNorm {
    conv: Conv2D,
    norm: BatchNorm,
}

impl ConvNorm {
    fn new(path: Path, inputs: i64, filters: i64, size: i64) -> ConvNorm {
        // PyTorch's first weights. tch's are larger, which under batch normalisation acts as a lower learning rate.
        let bound = 1.0 / ((inputs * size * size) as f64).sqrt();
        let ws_init = Init::Uniform { lo: -bound, up: bound };
        let config = ConvConfig { padding: size / 2, bias: false, ws_init, ..ConvConfig::default() };

        ConvNorm {
            conv: nn::conv2d(&path / "conv", inputs, filters, size, config),
            norm: nn::batch_norm2d(
                &path / "norm",
                filters,
                BatchNormConfig { ws_init: Init::Const(1.0), ..Default::default() },
            ),
        }
    }

    fn apply(&self, x: &Tensor, train: bool) -> Tensor {
        x.apply(&self.conv).apply_t(&self.norm, train)
    }
}
