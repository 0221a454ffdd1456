//! libtorch as a back end for the search: on a GPU, in bf16, and as the reference for dotzero's own kernels.

use anyhow::Result;
use dotzero_network::encoding::{Batch, Encoding};
use dotzero_network::{Backend, ForwardPass, Logits, Model};
use tch::{Kind, Tensor};

use crate::TchResult;
use crate::device::{device_of, kind_of};
use crate::forward::forward;
use crate::libtorch::{explain, prepare_thread};
use crate::scatter_add::{pad, send};
use crate::tensors::{NetworkTensors, to_array};

/// What to lower if memory runs out.
const SETTING: &str = "selfplay.parallel or --threads";
/// On a CPU, larger batches no longer fit its cache, and are slower.
const CPU_BOXES: usize = 1536;
const CPU_BOXES_IN_BF16: usize = 6144;
/// In nodes times the width squared. On a CPU each product in bf16 has a setup, which less work does not repay.
const LEAST_WORK_FOR_BF16: usize = 1 << 20;

pub struct TorchForwardPass {
    encoding: Encoding,
    width: usize,
    backend: Backend,
    network: NetworkTensors,
    /// On a CPU in bf16: the same in f32, for small batches.
    network_in_f32: Option<NetworkTensors>,
}

impl TorchForwardPass {
    pub fn new(model: &Model, backend: Backend) -> Result<TorchForwardPass> {
        let load = |kind| {
            NetworkTensors::from_arrays(&model.weights, device_of(backend), kind)
                .map_err(|error| explain(&error, SETTING))
        };
        let needs_both = backend.is_cpu() && kind_of(backend) != Kind::Float;

        prepare_thread();
        Ok(TorchForwardPass {
            encoding: model.encoding(),
            width: model.shape.width,
            backend,
            network: load(kind_of(backend))?,
            network_in_f32: if needs_both { Some(load(Kind::Float)?) } else { None },
        })
    }
}

impl ForwardPass for TorchForwardPass {
    fn encoding(&self) -> Encoding {
        self.encoding
    }

    fn best_batch_boxes(&self) -> usize {
        match kind_of(self.backend) {
            _ if !self.backend.is_cpu() => usize::MAX,
            Kind::Float => CPU_BOXES,
            _ => CPU_BOXES_IN_BF16,
        }
    }

    fn run(&mut self, batch: &mut Batch) -> Result<Logits> {
        // The engine makes its network on one thread and runs it on another.
        prepare_thread();
        self.logits(batch).map_err(|error| explain(&error, SETTING))
    }
}

impl TorchForwardPass {
    fn logits(&self, batch: &mut Batch) -> TchResult<Logits> {
        let is_small = batch.real.node * self.width.pow(2) < LEAST_WORK_FOR_BF16;
        let (network, kind) = match &self.network_in_f32 {
            Some(network) if is_small => (network, Kind::Float),
            _ => (&self.network, kind_of(self.backend)),
        };

        pad(batch, kind);
        let (graph, _) = send(&batch.graph, &[], device_of(self.backend), kind)?;
        let (outputs, _) = forward(network, &graph, false)?;

        // They come back from the device as one tensor.
        let options = outputs.options.f_select(1, 0)?.f_narrow(0, 0, batch.real.option as i64)?;
        let margins = outputs.margins.f_narrow(0, 0, batch.real.position as i64)?.f_view([-1])?;
        let mut options = to_array(&Tensor::f_cat(&[options, margins], 0)?)?.values;
        let margins = options.split_off(batch.real.option);
        Ok(Logits { options, margins })
    }
}
