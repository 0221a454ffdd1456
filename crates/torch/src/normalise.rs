//! Scales each row of a matrix to a mean square of 1, in one operation.

use tch::Tensor;

use crate::TchResult;
use crate::scatter_add::Graph;

pub enum Norm {
    /// One kernel on CUDA, but slow on a CPU, and tch lacks its gradient.
    Rms,
    /// The kernels of weight normalisation, which bring each row to one of these lengths.
    ToLengths(Tensor),
}

/// For each kind of row that a batch has.
pub struct Norms {
    pub nodes: Norm,
    pub options: Norm,
    pub positions: Norm,
}

pub struct Normalised {
    pub input: Tensor,
    pub output: Tensor,
    /// Before and after. Only [`Norm::ToLengths`] knows them.
    lengths: Option<[Tensor; 2]>,
}

impl Norms {
    pub const RMS: Norms = Norms { nodes: Norm::Rms, options: Norm::Rms, positions: Norm::Rms };

    /// For rows like those of `embedding`.
    pub fn to_lengths(graph: &Graph, embedding: &Tensor) -> TchResult<Norms> {
        let length = (embedding.size2()?.1 as f64).sqrt();
        let options = (embedding.f_kind()?, embedding.device());
        let norm = |rows| Tensor::f_full([rows, 1], length, options).map(Norm::ToLengths);

        Ok(Norms {
            nodes: norm(graph.node_features.rows())?,
            options: norm(graph.option_features.rows())?,
            positions: norm(graph.position_features.rows())?,
        })
    }
}

impl Norm {
    pub fn apply(&self, input: Tensor) -> TchResult<Normalised> {
        match self {
            Norm::Rms => {
                let (output, _) =
                    input.f_internal_fused_rms_norm([input.size2()?.1], None::<Tensor>, 1e-30)?;
                Ok(Normalised { input, output, lengths: None })
            }
            Norm::ToLengths(after) => {
                let (output, before) = Tensor::f_internal_weight_norm_interface(&input, after, 0)?;
                Ok(Normalised { input, output, lengths: Some([before, after.shallow_clone()]) })
            }
        }
    }
}

impl Normalised {
    pub fn shallow_clone(&self) -> Normalised {
        let lengths = self.lengths.as_ref().map(|both| both.each_ref().map(Tensor::shallow_clone));
        Normalised { input: self.input.shallow_clone(), output: self.output.shallow_clone(), lengths }
    }

    /// The gradient of the input, from that of the output.
    pub fn backward(&self, d_output: &Tensor) -> TchResult<Tensor> {
        let [before, after] = self.lengths.as_ref().expect("fitting normalises to lengths");
        let (d_input, _) =
            Tensor::f_internal_weight_norm_interface_backward(d_output, &self.input, after, before, 0)?;
        Ok(d_input)
    }
}
